//! `unwritten`: the program reads back what nothing has written.
//!
//! Only recorded dispatches have footprints. Later ones with the same shader, range and group count
//! are taken to write the same places, but only if the recorded ones did, and if all that they left
//! out still holds the same bytes when it is read.

use super::footprint::{self, Footprint, Footprints};
use crate::capture::checks::faults::Fault;
use crate::capture::record::cells::runs;
use crate::capture::record::recording::ReadBack;
use crate::model::words::{counted, thousands, tuple};
use crate::model::{Code, Finding, Level, Written};
use crate::plan::groups;

pub fn unwritten(read: &ReadBack, footprints: &Footprints) -> Option<Fault> {
    let grid = read.grid;
    let (mut reached, mut accounted) = (Written::nothing(grid.len()), read.filled.clone());
    let mut last = None;
    for writers in (read.writers.iter()).filter(|it| !grid.cells(&it.span).is_empty()) {
        let known = footprints.of(writers, grid.memory)?;
        let are_alike = known.len() > 1
            && (known.iter()).all(|it| it.accounted.words == known[0].accounted.words);
        if writers.has_unrecorded && !are_alike {
            return None;
        }
        reached.set(grid.cells(&writers.span), true);
        (known.iter()).for_each(|it| footprint::add(&mut accounted, grid, it.grid, &it.accounted));
        last = known.last().copied();
    }
    let last = last.filter(|last| last.grid.cell_bytes == grid.cell_bytes)?;
    let mut asked = Written::nothing(grid.len());
    grid.rows(read.region).for_each(|row| asked.set(row, true));
    let gaps = grid.choose(|cell| asked.get(cell) && reached.get(cell) && !accounted.get(cell));
    let is_as_it_was = runs(&gaps, 0..grid.len()).all(|gap| {
        let then = last.grid.cells(&grid.locations(&gap));
        then.len() != gap.len()
            || last.grid.bytes(&last.after, then) == grid.bytes(&read.bytes, gap)
    });
    let is_guessed = read.writers.iter().any(|writers| writers.has_unrecorded);
    (is_as_it_was || !is_guessed).then(|| word(read, &gaps, last))?
}

fn word(read: &ReadBack, gaps: &Written, last: &Footprint) -> Option<Fault> {
    let (grid, title) = (read.grid, &read.title);
    let around = grid.boxes(gaps, 1).pop()?;
    let (missing, all) = (gaps.count(0..grid.len()), read.region.count());
    let (message, note) = match grid.cell_locations {
        1 => (
            format!("{} of the {}", thousands(missing), counted(all, "texel")),
            format!("they lie within {around}"),
        ),
        size => {
            let start = around.start[0] as usize;
            let bytes = grid.locations(&(start..start + around.count()));
            (
                format!(
                    "{} of the {}",
                    thousands(missing * size),
                    counted(all * size, "byte")
                ),
                format!("they lie within bytes {bytes:?}"),
            )
        }
    };
    let message = format!("{message} read back from `{title}` were never written");
    let reach: [u32; 3] =
        std::array::from_fn(|i| last.groups[i].saturating_mul(last.local_size[i]));
    let help = match (0..3).any(|i| reach[i] < last.extent[i]) {
        true if groups::volume(reach) < groups::volume(last.extent) => format!(
            "at one invocation each, {} groups would cover it: round the division up",
            tuple(groups::covering(last.extent, last.local_size))
        ),
        _ => "look at the store's position and at the conditions around it; if the gaps are \
              meant, clear it first or read less"
            .to_owned(),
    };
    let mut finding = Finding::new(Code::Unwritten, message)
        .note(note)
        .note(format!(
            "{} groups of {} invocations were dispatched, which reach {}",
            tuple(last.groups),
            tuple(last.local_size),
            tuple(reach)
        ))
        .help(help);
    if read.is_mapping {
        finding.level = Level::Warning;
        finding = finding.note("which bytes of a mapping the program looks at cannot be seen");
    }
    let fault = Fault::new(finding).call(read.site, "read back here");
    Some(fault.call(last.site, "written in part here"))
}
