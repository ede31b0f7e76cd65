//! Runs a dispatch again, and makes an image of one expression: a texel for each invocation.

use std::rc::Rc;

use super::replay::Replay;
use crate::device::reference::history::Run;
use crate::device::reference::machine::code::{Code, Instruction};
use crate::device::reference::machine::group::Group;
use crate::device::reference::machine::schedule::Tracer;
use crate::model::walk::Picture;
use crate::model::words::thousands;
use crate::model::{Format, Pixels, Place, Result, Scalar, Written, invalid};
use crate::plan::groups::volume;

const MOST_INVOCATIONS: u64 = 1 << 24;

/// Of the expressions with this text, it takes those on the nearest line, so that it is still
/// found after an edit. An invocation that computes it several times shows the last value.
pub fn picture(run: &Rc<Run>, line: &Place, text: &str) -> Result<Picture> {
    let size = run.grid.invocations();
    if volume(size) > MOST_INVOCATIONS {
        return Err(invalid!(
            "a picture has at most {} invocations",
            thousands(MOST_INVOCATIONS)
        ));
    }
    let replay = Replay::new(run)?;
    let (unit, marks) = (run.program.shader().unit, &replay.lowered.marks);
    let distances = marks.iter().map(|mark| {
        let own = unit.sources.line(unit.span(&mark.tokens));
        (mark.text == text && own.file == line.file).then(|| own.line.abs_diff(line.line))
    });
    let distances: Vec<Option<u32>> = distances.collect();
    let nearest = distances.iter().flatten().min().copied();
    let Some(first) = distances
        .iter()
        .position(|own| own.is_some() && *own == nearest)
    else {
        return Err(invalid!("{} has no `{text}`", line.file.display()));
    };
    let Some(ty) = marks[first].ty.numeric().filter(|ty| !ty.is_matrix()) else {
        return Err(invalid!("`{text}` is no scalar or vector"));
    };
    let by_channels = match ty.scalar {
        Scalar::Int => [Format::R32i, Format::Rg32i, Format::Rgba32i],
        Scalar::Uint | Scalar::Bool => [Format::R32ui, Format::Rg32ui, Format::Rgba32ui],
        _ => [Format::R32f, Format::Rg32f, Format::Rgba32f],
    };
    let (format, texels) = (by_channels[ty.rows.min(3) - 1], volume(size) as usize);
    let mut painter = Painter {
        code: &replay.lowered.code,
        is_wanted: distances.iter().map(|own| *own == nearest).collect(),
        channels: format.channels(),
        words: vec![0; texels * format.channels()],
        reached: Written::nothing(texels),
    };
    replay.run_again(None, &mut painter);
    let bytes = bytemuck::cast_slice(&painter.words).to_vec().into();
    Ok(Picture {
        pixels: Pixels {
            format,
            size,
            bytes,
        },
        reached: painter.reached,
    })
}

struct Painter<'a> {
    code: &'a Code,
    /// By mark.
    is_wanted: Vec<bool>,
    channels: usize,
    words: Vec<u32>,
    reached: Written,
}

impl Tracer for Painter<'_> {
    fn after(&mut self, position: usize, group: &Group) {
        let marking = match &self.code.instructions[position] {
            Instruction::Mark(marking) if self.is_wanted[marking.number as usize] => marking,
            _ => return,
        };
        for &lane in &group.active.list {
            let texel = group.invocation(lane) as usize;
            self.reached.set(texel..texel + 1, true);
            let words = &mut self.words[texel * self.channels..][..self.channels];
            for (word, &scalar) in words.iter_mut().zip(&marking.to) {
                *word = match scalar.is_wide() {
                    true => (group.registers.real(scalar, lane) as f32).to_bits(),
                    false => group.registers.words(scalar)[lane],
                };
            }
        }
    }
}
