//! Turns what a pass saw into a report, through the code that words a driver's findings.

use foldhash::HashSet;

use super::lower::{Lowered, MOST_PRINT_WORDS};
use super::machine::seen::Seen;
use super::passes::{Pass, Passes};
use super::race_log;
use crate::device::report::{Report, StoredTexels};
use crate::model::{Store, TracedImage, Written};
use crate::sanitize::decode::{self, Decoded};
use crate::sanitize::races::Judgement;
use crate::sanitize::records::SiteTotals;
use crate::sanitize::{DispatchInfo, Found, Shader, collate, divergence};

/// Also gives the findings as they were before they were put in order.
pub fn fill_report(
    passes: &Passes,
    shader: Shader,
    lowered: &Lowered,
    pass: &Pass,
    report: &mut Report,
) -> Vec<Found> {
    let (job, tables, seen) = (passes.job, &lowered.tables, &pass.seen);
    let dispatch = &DispatchInfo {
        shader,
        program: tables,
        bound: job.bound,
        grid: job.grid,
    };
    let (races, not_checked) = match passes.reports_races() {
        true => race_log::judge(passes, &lowered.code, dispatch, seen),
        false => (Judgement::default(), None),
    };
    report.not_checked.extend(not_checked);
    fill_shadows(passes, lowered, pass, &races.raced, report);

    let mut found = races.found;
    for (groups, arrivals) in seen.divergent.values() {
        found.extend(divergence::explain(dispatch, *groups, arrivals));
    }
    for Decoded {
        found: one,
        unwritten,
    } in failures(dispatch, seen)
    {
        // A read that merely overtook the write is the race's doing.
        if !unwritten.is_some_and(|location| races.raced.contains(&location)) {
            found.push(one);
        }
    }
    report.findings = collate(dispatch, found.clone());
    report.prints = decode::prints(dispatch, &seen.prints, seen.prints.len() > MOST_PRINT_WORDS);
    let mut lines = seen.lines.clone();
    lines.resize(tables.lines.len().div_ceil(32), 0);
    report.coverage = decode::coverage(tables, &lines);
    found
}

fn failures(dispatch: &DispatchInfo, seen: &Seen) -> Vec<Decoded> {
    let mut totals = vec![SiteTotals::default(); dispatch.program.sites.len()];
    let mut examples = Vec::new();
    for (&site, &(count, example)) in &seen.failures {
        totals[site as usize] = SiteTotals {
            count,
            lowest: !example.invocation,
        };
        examples.push(example);
    }
    let statistics = seen.statistics(dispatch.program.statistics);
    decode::findings(dispatch, &totals, &statistics, &examples).unwrap_or_default()
}

/// What outlives the dispatch: what is written, and for the preview who wrote it.
fn fill_shadows(
    passes: &Passes,
    lowered: &Lowered,
    pass: &Pass,
    raced: &HashSet<(usize, u32)>,
    report: &mut Report,
) {
    // Where invocations were stopped or went astray, gaps in the outputs mean nothing.
    let is_complete = !pass.seen.ran_away && pass.seen.divergent.is_empty();
    let grid = passes.job.grid;
    for (id, (shadowed, shadow)) in passes.shadowed.iter().zip(&pass.shadows).enumerate() {
        let memory = lowered.tables.memories[id];
        if memory.access.changes() && memory.tracks_init {
            let bitmaps = [shadow.written.to_vec(), shadow.updated.to_vec()].concat();
            let written = Written::union(&bitmaps, shadowed.locations).filter(|_| is_complete);
            report.written.push((shadowed.resource, written));
        }
        if memory.traced {
            let mut texels = shadow.trace.to_vec();
            for (_, location) in raced.iter().filter(|(memory, _)| *memory == id) {
                texels[*location as usize * TracedImage::WORDS] |= TracedImage::RACED;
            }
            let stores = lowered.tables.stores.iter().map(|(place, scalar)| Store {
                place: place.clone(),
                scalar: *scalar,
                local_size: grid.local_size,
                threads: grid.invocations(),
            });
            let image = shadowed.resource;
            report.stored_texels.push(StoredTexels {
                image,
                texels,
                stores: stores.collect(),
            });
        }
    }
}
