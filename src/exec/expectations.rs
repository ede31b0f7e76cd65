//! Reads a resource back, and has `check` judge it.

use super::counterparts;
use super::cross_check::{CrossCheck, PlainResult};
use super::programs::Programs;
use super::queue::Queue;
use super::resources::Resources;
use super::results::Results;
use super::unwritten::{self, Gaps};
use crate::check::{self, Counterpart, Judge, Pair, ReadAhead, Verdict};
use crate::device::ResourceId;
use crate::files;
use crate::model::region::linear;
use crate::model::{
    Class, Code, Contents, Error, ErrorKind, Expect, Expected, Finding, Format, Pixels, Place,
    Region, Result, Rules, Settings, Shape, Wrong, invalid,
};
use crate::plan::views::Facts;

/// Failed comparisons whose pictures are kept for the HTML report.
const KEPT_MISMATCHES: usize = 8;
/// Failed expectations that `why` can be asked about.
const KEPT_WRONGS: usize = 1000;

pub struct Expectations<'a> {
    pub queue: &'a mut Queue,
    pub resources: &'a mut Resources,
    pub results: &'a mut Results,
    pub cross_check: &'a mut CrossCheck,
    pub programs: &'a Programs,
    pub rules: &'a Rules,
    pub settings: &'a Settings,
    /// Goldens that are already being decoded.
    pub ahead: Option<&'a ReadAhead>,
}

/// What a result should have been, where that is not in the expectation itself.
#[derive(Clone, Copy)]
struct Right<'a> {
    pair: Option<&'a Pair>,
    other: Option<&'a Counterpart>,
}

impl Expectations<'_> {
    /// A mismatch is a `Failed` error. `place` is that of the step.
    pub fn check(&mut self, expect: &Expect, place: Option<&Place>) -> Result<()> {
        self.resources.prepare_for(expect)?;
        let id = self
            .resources
            .make(&expect.resource, &mut *self.queue.workspace)?;
        let other = self.select_other(expect, id)?;
        let other_gap = match &other {
            Some((turned, other_id)) => self.find_gap(turned, *other_id, place)?,
            None => None,
        };
        let other_has_gap = unwritten::report(other_gap, self.programs, self.results);
        let other = other
            .map(|(turned, id)| self.read_other(&turned, id))
            .transpose()?;
        let gap = self.find_gap(expect, id, place)?;
        let gap = gap.filter(|_| !expect.ignore_unwritten);
        let has_gap = unwritten::report(gap, self.programs, self.results);
        // That poison differs from the expected values would say nothing more. But piglit's
        // verdict is the comparison's, and the preview shows the golden.
        if (has_gap || other_has_gap) && !self.rules.lenient && !self.settings.trace {
            // A result is not wrong for differing from poison.
            let wrong = if other_has_gap {
                None
            } else {
                self.wrong_in_gap(expect, id, other)?
            };
            if let Some(advice) = self.keep_wrong(wrong) {
                self.results.note(advice);
            }
            return Ok(());
        }

        let contents = self.read(expect, id)?;
        let judge = Judge {
            suspects_poison: self.suspects_poison(expect, id),
            other,
            ..self.judge(expect)
        };
        let verdict = match (&contents, self.resources.facts(id)) {
            (Contents::Buffer { layout, bytes }, _) => check::buffer(expect, layout, bytes, &judge),
            (Contents::Image(pixels), &Facts::Image { shape, .. }) => {
                let verdict = check::image(expect, shape, pixels, &judge);
                let region = check::image_region(expect, shape)?;
                if verdict.result.is_err() {
                    self.explain_tolerance(expect, shape.format);
                }
                self.keep_mismatch(expect, (shape, region), pixels, &verdict);
                self.keep_golden_for_preview(expect, region, pixels, &verdict);
                verdict
            }
            (Contents::Image(_), Facts::Buffer { .. }) => unreachable!("a buffer has no texels"),
        };
        if let Err(error) = verdict.result {
            let right = Right {
                pair: verdict.pair.as_ref(),
                other: judge.other.as_ref(),
            };
            return Err(self.with_why_command(error, expect, id, &contents, right));
        }
        match &expect.expected {
            Expected::Golden(path) => self.results.goldens.settle(path, verdict.blessed),
            _ => Ok(()),
        }
    }

    fn with_why_command(
        &mut self,
        error: Error,
        expect: &Expect,
        id: ResourceId,
        contents: &Contents,
        right: Right,
    ) -> Error {
        let is_wanted = self.settings.why_command.is_some() || self.settings.question.is_some();
        if error.kind() != ErrorKind::Failed || !is_wanted {
            return error;
        }
        let wrong = self.first_wrong(expect, id, contents, right);
        error.with_help(self.keep_wrong(wrong).map(|advice| format!("  = {advice}")))
    }

    /// The first element that differs from what is expected, where part was never written.
    fn wrong_in_gap(
        &mut self,
        expect: &Expect,
        id: ResourceId,
        other: Option<Counterpart>,
    ) -> Result<Option<Wrong>> {
        let Settings {
            why_command,
            question,
            keep_mismatches,
            ..
        } = self.settings;
        if why_command.is_none() && question.is_none() && !keep_mismatches {
            return Ok(None);
        }
        let contents = self
            .queue
            .read_back(id, self.resources.facts(id), expect.level)?;
        let pair = match (&contents, self.resources.facts(id)) {
            (Contents::Image(pixels), &Facts::Image { shape, .. }) => {
                let judge = Judge {
                    origin: self.rules.origin,
                    other: other.clone(),
                    ..Judge::default()
                };
                let verdict = check::image(expect, shape, pixels, &judge);
                let region = check::image_region(expect, shape)?;
                self.keep_mismatch(expect, (shape, region), pixels, &verdict);
                verdict.pair
            }
            _ => None,
        };
        let right = Right {
            pair: pair.as_ref(),
            other: other.as_ref(),
        };
        Ok(self.first_wrong(expect, id, &contents, right))
    }

    fn first_wrong(
        &self,
        expect: &Expect,
        id: ResourceId,
        contents: &Contents,
        right: Right,
    ) -> Option<Wrong> {
        let wrong = match (contents, self.resources.facts(id)) {
            (Contents::Image(level), &Facts::Image { shape, .. }) => {
                let region = check::image_region(expect, shape).ok()?;
                check::first_wrong_texel(expect, (shape, region), level, right.pair)?
            }
            (Contents::Buffer { layout, bytes }, _) => {
                check::first_wrong_scalar(expect, layout, bytes, right.other)?
            }
            (Contents::Image(_), Facts::Buffer { .. }) => return None,
        };
        Some(Wrong {
            steps: self.results.steps_done,
            ..wrong
        })
    }

    /// Notes a failed expectation, and says how to have its wrong element explained.
    fn keep_wrong(&mut self, wrong: Option<Wrong>) -> Option<String> {
        let wrongs = &mut self.results.outcome.wrongs;
        let (number, is_explicable) = (wrongs.len() + 1, wrong.is_some());
        if number > KEPT_WRONGS {
            return None;
        }
        wrongs.push(wrong);
        let command = self
            .settings
            .why_command
            .as_ref()
            .filter(|_| is_explicable)?;
        Some(format!(
            "to see where the first wrong value came from: {}",
            command.for_failure(number)
        ))
    }

    /// The resource that `expect` compares with, if any, and an expectation that selects its part.
    fn select_other(
        &mut self,
        expect: &Expect,
        id: ResourceId,
    ) -> Result<Option<(Expect, ResourceId)>> {
        let Some(other) = expect.other() else {
            return Ok(None);
        };
        let other_id = self
            .resources
            .make(&other.resource, &mut *self.queue.workspace)?;
        let [own, theirs] = [id, other_id].map(|id| self.resources.facts(id));
        let mut turned = counterparts::turned(expect, other, own, theirs)?;
        if self.resources.is_raw(other_id) {
            turned.member = None;
        }
        let has_own_part = other.member.is_some() && turned.member != expect.member;
        if other_id == id
            && !has_own_part
            && (turned.level, turned.layer) == (expect.level, expect.layer)
        {
            return Err(invalid!(
                "`{}` is compared with itself; to keep what it held, `copy` it before the \
                 step that changes it",
                expect.resource
            ));
        }
        Ok(Some((turned, other_id)))
    }

    fn read_other(&mut self, turned: &Expect, id: ResourceId) -> Result<Counterpart> {
        let name = turned.resource.clone();
        let contents = match (self.read(turned, id)?, self.resources.facts(id)) {
            (Contents::Image(pixels), &Facts::Image { shape, .. }) => {
                Contents::Image(pixels.crop(check::image_region(turned, shape)?))
            }
            (Contents::Buffer { layout, bytes }, _) => {
                let part = check::compared_part(turned, &layout);
                let layout = part.map_err(|error| error.about(format_args!("buffer `{name}`")))?;
                Contents::Buffer { layout, bytes }
            }
            (Contents::Image(_), Facts::Buffer { .. }) => unreachable!("a buffer has no texels"),
        };
        Ok(Counterpart {
            name,
            contents,
            is_raw: self.resources.is_raw(id),
        })
    }

    fn read(&mut self, expect: &Expect, id: ResourceId) -> Result<Contents> {
        let (name, level) = (&expect.resource, expect.level);
        let contents = self.queue.read_back(id, self.resources.facts(id), level)?;
        let plain = PlainResult {
            name,
            id,
            level,
            contents: &contents,
            expect: expect.compares_values().then_some(expect),
        };
        self.cross_check.compare(plain, self.queue, self.results)?;
        Ok(contents)
    }

    /// Whether the resource could have gaps that the sanitizer has not seen, and nobody meant.
    fn suspects_poison(&self, expect: &Expect, id: ResourceId) -> bool {
        let mut expected = self.rules.expected_findings.iter();
        let gaps_are_meant = expect.ignore_unwritten
            || self.rules.lenient
            || self.results.allows(Code::Unwritten)
            || self.programs.allow_anywhere(Code::Unwritten)
            || expected.any(|(code, _)| *code == Code::Unwritten);
        self.resources.made(id).began_as_poison && !self.cross_check.is_clean() && !gaps_are_meant
    }

    /// The finding, if part of what is compared was never written.
    fn find_gap(
        &self,
        expect: &Expect,
        id: ResourceId,
        place: Option<&Place>,
    ) -> Result<Option<Finding>> {
        let gaps = Gaps::of(&expect.resource, id, self.resources);
        Ok(match self.resources.facts(id) {
            Facts::Image { shape, .. } => {
                gaps.in_texels(expect.level, check::image_region(expect, *shape)?, place)
            }
            Facts::Buffer { len, layout, .. } if gaps.are_possible() => {
                let mut offsets = Vec::new();
                check::buffer_scalars(expect, layout, *len, &mut |offset| offsets.push(offset))?;
                gaps.in_scalars(&offsets, place)
            }
            Facts::Buffer { .. } => None,
        })
    }

    /// How this expectation's golden is to be treated, if it has one.
    fn judge(&mut self, expect: &Expect) -> Judge {
        let settings = self.settings;
        let mut judge = Judge {
            origin: self.rules.origin,
            ahead: self.ahead.cloned(),
            ..Judge::default()
        };
        let Expected::Golden(path) = &expect.expected else {
            return judge;
        };
        let is_among = |inputs| files::find_same(path, inputs).is_some();
        let mut borrowed = settings.borrowed_goldens.iter();
        if expect.is_reference {
            judge.advice =
                "a reference is an independent answer, which glassay never writes".into();
        } else if is_among(&self.resources.files) || is_among(&self.programs.files) {
            judge.advice = "the golden is also an input, so it is never blessed".into();
        } else if let Some((_, owner)) = borrowed.find(|(golden, _)| golden == path) {
            judge.advice = format!("the case `{owner}` has the same golden; give each its own");
        } else {
            let command = &settings.bless_command;
            judge.advice = format!("if the new result is right, accept it with: {command}");
            judge.bless = settings.bless;
        }
        // The preview runs on every save, and must not litter.
        if !settings.trace && !settings.is_trial {
            let stem = self.results.goldens.evidence_stem(path, expect);
            judge.evidence = Some((settings.artifacts.clone(), stem));
        }
        judge
    }

    /// A fraction of a step allows nothing, so it was probably meant as a distance.
    fn explain_tolerance(&mut self, expect: &Expect, format: Format) {
        let steps = expect.tolerance.map_or(0.0, |tolerance| tolerance.steps);
        if matches!(format.class(), Class::Unorm | Class::Snorm) && steps > 0.0 && steps < 1.0 {
            self.results.note(format!(
                "a tolerance of {steps} counts stored steps; for a distance, give \
                 {{ abs = {steps} }}"
            ));
        }
    }

    fn keep_mismatch(
        &mut self,
        expect: &Expect,
        part: (Shape, Region),
        pixels: &Pixels,
        verdict: &Verdict,
    ) {
        let failed = matches!(&verdict.result, Err(error) if error.kind() == ErrorKind::Failed);
        if !failed || !self.settings.keep_mismatches {
            return;
        }
        let outcome = &mut self.results.outcome;
        if outcome.mismatches.len() == KEPT_MISMATCHES {
            outcome.mismatches_left_out += 1;
            return;
        }
        let (pair, origin) = (verdict.pair.as_ref(), self.rules.origin);
        let mismatch = check::mismatch::of_expectation(expect, part, pixels, pair, origin);
        outcome.mismatches.push(mismatch);
    }

    /// The preview flips between whole levels, so the golden is pasted over the result.
    fn keep_golden_for_preview(
        &mut self,
        expect: &Expect,
        region: Region,
        pixels: &Pixels,
        verdict: &Verdict,
    ) {
        let (Some(trace), Some(pair), Expected::Golden(_) | Expected::Equals(_)) = (
            &mut self.results.outcome.trace,
            &verdict.pair,
            &expect.expected,
        ) else {
            return;
        };
        let golden = pair.expected.convert(pixels.format);
        let mut bytes = pixels.bytes.to_vec();
        for row in 0..region.rows() {
            let texels = golden.run(Region::whole(golden.size).row(row), golden.size[0] as usize);
            let start = linear(pixels.size, region.row(row)) * pixels.format.texel_bytes();
            bytes[start..][..texels.len()].copy_from_slice(texels);
        }
        let whole = Pixels {
            bytes: bytes.into(),
            ..pixels.clone()
        };
        trace
            .goldens
            .push((expect.resource.clone(), expect.level, whole));
    }
}
