//! What `glassay run` says of the inputs that it made up, so that a pass is not overrated.
//!
//! Zeros keep a shader within bounds, but they also steer it past its stores, and make NaN where it
//! divides or normalises. So the inputs are listed, with each store that they did not reach. A
//! `nan-store` is tried again on ordinary numbers, and is only a warning if it then goes away.

use std::time::Duration;

use crate::case::{self, BareShader};
use crate::model::words::{counted, joined};
use crate::model::{
    Action, BufferContents, Case, Code, Finding, ImageContents, Interface, Layout, Level, Outcome,
    Place, Result, Settings, Status, Step, Value,
};
use crate::plan::uniforms;
use crate::suite::{Job, Worker};

/// Stores that a note lists. The rest are counted.
const LISTED_STORES: usize = 8;

/// A shader with no case, and what runs it.
pub struct BareRun<'a> {
    pub bare: &'a BareShader,
    pub worker: &'a mut Worker,
    pub settings: &'a Settings,
    pub timeout: Duration,
}

impl BareRun<'_> {
    /// Adds to `outcome` what it owes to made-up inputs.
    pub fn qualify(mut self, outcome: &mut Outcome) -> Result<()> {
        // Without outputs, the shader never ran.
        if outcome.outputs.is_empty() {
            return Ok(());
        }
        let interface = self.worker.interface(&self.bare.dispatch.shader)?;
        let mut case = self.bare.case(&interface)?;
        case.rules.nans_from_zeros = self.nans_from_zeros(&case, &interface, outcome)?;
        if !case.rules.nans_from_zeros.is_empty() {
            *outcome = self.run(case.clone(), self.settings)?;
        }
        for finding in &mut outcome.findings {
            if finding.code == Code::NanStore && finding.level == Level::Warning {
                finding.notes.push(
                    "it comes of zeros that glassay made up: with other numbers in their \
                     place, this store gets no NaN"
                        .into(),
                );
                finding.help = Some(
                    "give real inputs with --input and --uniform; if they can be zero, \
                     guard against that"
                        .into(),
                );
            }
        }
        outcome.notes.extend(inputs_note(&case));
        // After any other error, the run may not have gone as the shader would.
        let is_effect =
            |found: &Finding| found.level != Level::Error || found.code == Code::Unwritten;
        if outcome.findings.iter().all(is_effect) {
            outcome.notes.extend(stores_note(&outcome.idle_stores));
        }
        Ok(())
    }

    fn run(&mut self, case: Case, settings: &Settings) -> Result<Outcome> {
        self.worker
            .run(&Job::Case(Box::new(case)), settings, self.timeout)
    }

    /// The places of the `nan-store` findings whose stores run on other numbers too, with no NaN.
    fn nans_from_zeros(
        &mut self,
        case: &Case,
        interface: &Interface,
        outcome: &Outcome,
    ) -> Result<Vec<Option<Place>>> {
        let places = |outcome: &Outcome| -> Vec<Option<Place>> {
            let nans = outcome
                .findings
                .iter()
                .filter(|found| found.code == Code::NanStore);
            nans.map(|finding| finding.place.clone()).collect()
        };
        let mut nans = places(outcome);
        let is_safe = !nans.is_empty() && outcome.not_checked.is_empty();
        let Some(other) = is_safe.then(|| without_zeros(case, interface)).flatten() else {
            return Ok(Vec::new());
        };
        let findings_only = Settings {
            keep_outputs: false,
            saves_images: false,
            portable: false,
            ..self.settings.clone()
        };
        let second = self.run(other, &findings_only)?;
        let has_run =
            matches!(second.status, Status::Pass | Status::Fail) && second.not_checked.is_empty();
        let (still, ran) = (places(&second), |place: &Place| has_stored(&second, place));
        nans.retain(|place| has_run && !still.contains(place) && place.as_ref().is_some_and(ran));
        Ok(nans)
    }
}

/// Whether the store that `place` is part of is known to have run.
fn has_stored(outcome: &Outcome, place: &Place) -> bool {
    // A statement may span lines, and is counted on its first.
    let lines = outcome.coverage.get(&place.file);
    let Some((&line, &runs)) = lines.and_then(|lines| lines.range(..=place.line).next_back())
    else {
        return false;
    };
    runs > 0
        && !outcome
            .idle_stores
            .iter()
            .any(|idle| idle.file == place.file && idle.line == line)
}

/// The case with ordinary numbers in place of made-up zeros, if it has any.
fn without_zeros(case: &Case, interface: &Interface) -> Option<Case> {
    let (mut case, mut had_zeros) = (case.clone(), false);
    let mut numbers = Ordinary(0.0);
    for (name, buffer) in &mut case.buffers {
        let variable = interface
            .variables
            .iter()
            .find(|variable| variable.name == *name);
        if let (BufferContents::Fill(_), Some(layout)) =
            (&buffer.contents, variable.and_then(|it| it.role.layout()))
        {
            let bytes = numbers.block(layout, layout.size(buffer.len.unwrap_or(0)));
            buffer.contents = BufferContents::Bytes(bytes.into());
            had_zeros = true;
        }
    }
    Step::change_leaves(&mut case.steps, &mut |action| {
        let Action::Dispatch(dispatch) = action else {
            return;
        };
        for uniform in uniforms::left_at_zero(interface, &dispatch.clone()) {
            *dispatch = dispatch
                .clone()
                .uniform(&uniform.name, numbers.like(case::example(&uniform.layout)));
            had_zeros = true;
        }
    });
    had_zeros.then_some(case)
}

/// Floats from a quarter up to 1 that all differ, so that no difference of two is zero either.
/// Integers are 1, since they may be counts or indices.
struct Ordinary(f64);

impl Ordinary {
    fn float(&mut self) -> Value {
        self.0 = (self.0 + std::f64::consts::GOLDEN_RATIO).fract();
        (0.25 + 0.75 * self.0).into()
    }

    fn block(&mut self, layout: &Layout, len: usize) -> Vec<u8> {
        let mut bytes = vec![0; len];
        layout.for_each_scalar(0, len, &mut |offset, scalar| {
            let value = if scalar.is_float() {
                self.float()
            } else {
                1.into()
            };
            scalar.write(&mut bytes, offset, scalar.encode(&value).unwrap_or(0));
        });
        bytes
    }

    /// `example` with each float replaced.
    fn like(&mut self, example: Value) -> Value {
        match example {
            Value::Float(_) => self.float(),
            Value::List(items) => items.into_iter().map(|item| self.like(item)).collect(),
            Value::Table(members) => Value::Table(
                members
                    .into_iter()
                    .map(|(name, it)| (name, self.like(it)))
                    .collect(),
            ),
            other => other,
        }
    }
}

/// A uniform that was given no value has a finding of its own.
fn inputs_note(case: &Case) -> Option<String> {
    let images = case
        .images
        .iter()
        .filter(|(_, image)| matches!(image.contents, ImageContents::Pattern));
    let buffers = case
        .buffers
        .iter()
        .filter(|(_, it)| matches!(it.contents, BufferContents::Fill(_)));
    let groups: [(&str, Vec<&String>); 2] = [
        ("a test pattern", images.map(|(name, _)| name).collect()),
        ("zeros", buffers.map(|(name, _)| name).collect()),
    ];
    let groups = groups.iter().filter(|(_, names)| !names.is_empty());
    let listed = joined(
        groups.map(|(what, names)| format!("{what} in `{}`", joined(names, "`, `"))),
        ", and ",
    );
    (!listed.is_empty())
        .then(|| format!("these inputs were made up: {listed}; --input NAME=FILE gives real ones"))
}

fn stores_note(idle: &[Place]) -> Option<String> {
    let (verb, them) = match idle.len() {
        0 => return None,
        1 => ("was", "it"),
        _ => ("were", "they"),
    };
    let mut note = format!(
        "{} never ran with these inputs, so {them} {verb} not checked",
        counted(idle.len(), "store")
    );
    for place in idle.iter().take(LISTED_STORES) {
        let text = place.excerpt.as_ref().map_or("", |excerpt| &excerpt.marked);
        note += &format!("\n  = {place}: `{text}`");
    }
    if idle.len() > LISTED_STORES {
        note += &format!(
            "\n  = and {} more; --lcov lists every line",
            idle.len() - LISTED_STORES
        );
    }
    Some(note)
}
