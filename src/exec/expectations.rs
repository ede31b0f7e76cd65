//! Reads a resource back, and has `check` judge it.

use super::Session;
use crate::check::{self, Judge, Verdict};
use crate::files;
use crate::model::region::linear;
use crate::model::{
    Class, Contents, ErrorKind, Expect, Expected, Format, Mismatch, Pixels, Place, Region, Result,
    Settings, Shape,
};
use crate::plan::views::Facts;

impl Session {
    /// A mismatch is a `Failed` error.
    pub(super) fn expect(&mut self, expect: &Expect, place: Option<&Place>) -> Result<()> {
        let name = &expect.resource;
        let id = self.resources.make(name)?;
        let live = self.resources.live(id);
        let (shape, gap) = match &live.facts {
            Facts::Image { shape, .. } => {
                let region = check::image_region(expect, *shape)?;
                (
                    Some((*shape, region)),
                    self.unwritten_texels(name, id, expect.level, region, place),
                )
            }
            Facts::Buffer { len, layout, .. } => {
                let mut offsets = Vec::new();
                if live.written.is_some() {
                    check::buffer_scalars(expect, layout, *len, &mut |offset| {
                        offsets.push(offset)
                    })?;
                }
                (None, self.unwritten_scalars(name, id, &offsets, place))
            }
        };
        // That poison differs from the expected values would say nothing more.
        if self.report_gap(gap) && !self.rules.lenient && !self.settings.trace {
            return Ok(());
        }
        let judge = self.judge(expect);
        let Verdict {
            result, blessed, ..
        } = match (self.read(name, expect.level)?, shape) {
            (Contents::Buffer { layout, bytes }, _) => {
                check::buffer(expect, &layout, &bytes, &judge)
            }
            (Contents::Image(pixels), Some((shape, region))) => {
                let verdict = check::image(expect, shape, &pixels, &judge);
                self.keep_pictures(expect, shape, region, &pixels, &verdict);
                verdict
            }
            (Contents::Image(_), None) => unreachable!("an image has a shape"),
        };
        match &expect.expected {
            _ if result.is_err() => {
                self.explain_tolerance(expect, shape.map(|(shape, _)| shape.format))
            }
            Expected::Golden(path) => self.ledger.goldens.settle(path, blessed)?,
            _ => {}
        }
        result
    }

    fn judge(&mut self, expect: &Expect) -> Judge {
        let mut judge = Judge {
            origin: self.rules.origin,
            ahead: self.ahead.clone(),
            ..Judge::default()
        };
        let Expected::Golden(path) = &expect.expected else {
            return judge;
        };
        let Settings {
            bless,
            bless_command,
            borrowed_goldens,
            artifacts,
            trace,
            ..
        } = &self.settings;
        let owner = borrowed_goldens.iter().find(|(golden, _)| golden == path);
        (judge.bless, judge.advice) = match owner {
            _ if files::find_same(path, &self.resources.inputs).is_some() => (
                false,
                "the golden is also an input, so it is never blessed".into(),
            ),
            Some((_, owner)) => (
                false,
                format!("the case `{owner}` has the same golden; give each its own"),
            ),
            None => (
                *bless,
                format!("if the new result is right, accept it with: {bless_command}"),
            ),
        };
        judge.evidence = (!trace).then(|| {
            (
                artifacts.clone(),
                self.ledger.goldens.evidence_stem(path, expect),
            )
        });
        judge
    }

    fn explain_tolerance(&mut self, expect: &Expect, format: Option<Format>) {
        let counts_steps =
            format.is_some_and(|format| matches!(format.class(), Class::Unorm | Class::Snorm));
        if let Some(steps) = expect
            .tolerance
            .map(|given| given.steps)
            .filter(|steps| counts_steps && *steps > 0.0 && *steps < 1.0)
        {
            self.ledger
                .note(format!("a tolerance of {steps} counts stored steps; for a distance, give {{ abs = {steps} }}"));
        }
    }

    fn keep_pictures(
        &mut self,
        expect: &Expect,
        shape: Shape,
        region: Region,
        pixels: &Pixels,
        verdict: &Verdict,
    ) {
        const KEPT: usize = 4;
        let outcome = &mut self.ledger.outcome;
        let failed = verdict
            .result
            .as_ref()
            .is_err_and(|error| error.kind() == ErrorKind::Failed);
        let is_golden = matches!(expect.expected, Expected::Golden(_));
        let is_new = is_golden
            || outcome
                .mismatches
                .iter()
                .all(|kept| kept.image != expect.resource);
        if failed && self.settings.keep_mismatches && is_new && outcome.mismatches.len() < KEPT {
            let (actual, expected) = if is_golden {
                (pixels.crop(region), verdict.golden.clone())
            } else {
                (pixels.clone(), None)
            };
            outcome.mismatches.push(Mismatch {
                image: expect.resource.clone(),
                start: if is_golden { region.start } else { [0; 3] },
                actual,
                expected,
                tolerance: expect.tolerance,
                origin: self.rules.origin,
            });
        }
        let golden = verdict
            .golden
            .as_ref()
            .filter(|golden| is_golden && golden.size == region.size);
        if let Some((trace, golden)) = outcome.trace.as_mut().zip(golden) {
            let (golden, mut whole) = (golden.convert(shape.format), pixels.bytes.to_vec());
            for row in 0..region.rows() {
                let bytes =
                    golden.run(Region::whole(golden.size).row(row), golden.size[0] as usize);
                whole[linear(pixels.size, region.row(row)) * shape.format.texel_bytes()..]
                    [..bytes.len()]
                    .copy_from_slice(bytes);
            }
            trace.goldens.push((
                expect.resource.clone(),
                expect.level,
                Pixels {
                    bytes: whole.into(),
                    ..pixels.clone()
                },
            ));
        }
    }
}
