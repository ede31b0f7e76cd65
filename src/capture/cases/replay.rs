//! Runs one recording in a worker, and writes it as a case file.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use foldhash::HashMap;

use super::build::{Draft, build};
use super::footprint::{Footprint, Footprints};
use super::goldens::{Golden, Produced};
use super::list::List;
use crate::capture::kernel::Kernel;
use crate::capture::record::recording::{Form, RecordedDispatch, Recording};
use crate::capture::source::Order;
use crate::capture::symbols::Symbols;
use crate::model::{
    Action, Barriers, Code, Contents, Level, NotChecked, Outcome, Output, Result, Role, Settings,
    Status, Written, bounds,
};
use crate::suite::{CaseReport, Job, Worker};
use crate::{case, files};

pub struct Replayer<'a> {
    pub worker: &'a mut Worker,
    pub settings: &'a Settings,
    pub timeout: Duration,
    pub folder: &'a Path,
    /// The command that was captured, for each file's heading.
    pub command: &'a str,
    /// Whether the application's own calls have an error of `missing-barrier`.
    pub lacks_barriers: bool,
    pub footprints: Footprints,
    /// Why the sanitizer gave out on each kernel, so that it is not waited for twice.
    pub unsanitizable: HashMap<usize, String>,
}

pub enum Replay {
    Case(Box<CaseReport>),
    /// The dispatch touches a variable that had nothing bound, or may.
    TouchesUnbound,
    /// Why the recording does not run as a case.
    Refused(String),
}

/// Saves a kernel's sources, which cases and findings name.
pub fn save_sources(kernel: &Kernel) -> Result<()> {
    let mut unsaved = kernel.files.iter().filter(|(path, _)| !path.exists());
    unsaved.try_for_each(|(path, text)| files::write(path, text.as_bytes()))
}

impl Replayer<'_> {
    /// Fails only if the driver cannot be started, or a file cannot be written.
    pub fn replay(&mut self, recording: &Recording, symbols: &mut Symbols) -> Result<Replay> {
        let start = Instant::now();
        let dispatches: Vec<&RecordedDispatch> = recording.dispatches().collect();
        (dispatches.iter()).try_for_each(|dispatch| save_sources(&dispatch.kernel))?;
        let (name, heading) = self.describe(&dispatches, symbols);
        let mut draft = build(recording, &self.footprints);
        draft.case.path = self.folder.join(format!("{name}.case.toml"));
        let mut outcome = self.run(&mut draft, dispatches[0].kernel.id)?;
        let outputs = std::mem::take(&mut outcome.outputs);
        if self.touches_unbound(recording, &outcome, &outputs) {
            return Ok(Replay::TouchesUnbound);
        }
        if outcome.status != Status::Pass && outputs.is_empty() && !has_error(&outcome) {
            return Ok(Replay::Refused(outcome.message.unwrap_or_default()));
        }
        add_calls(&mut outcome, &draft, &dispatches, symbols);
        add_allocations(&mut outcome, recording, symbols);
        let remarks = self.expect(recording, &name, &mut draft, &mut outcome, &outputs)?;
        let comment = [heading].into_iter().chain(remarks).collect::<Vec<_>>();
        case::write(&draft.case, &comment.join("\n"), &draft.case.path)?;
        if self.settings.deny_warnings && !outcome.not_checked.is_empty() {
            outcome.status = outcome.status.max(Status::Fail);
        }
        Ok(Replay::Case(Box::new(CaseReport {
            variant: None,
            name,
            path: draft.case.path,
            driver_name: None,
            outcome,
            seconds: start.elapsed().as_secs_f64(),
        })))
    }

    /// The case's name, and the comment that its file starts with.
    fn describe(
        &self,
        dispatches: &[&RecordedDispatch],
        symbols: &mut Symbols,
    ) -> (String, String) {
        let command = self.command;
        match dispatches {
            [first, .., last] => {
                let (first, last) = (first.number, last.number);
                let heading = format!("Dispatches {first} to {last} of: {command}");
                (format!("dispatches-{first}-to-{last}"), heading)
            }
            _ => {
                let only = dispatches[0];
                let (number, call) = (only.number, symbols.trace(only.site, "").call);
                let heading = format!("Dispatch {number} of: {command}\nThe call is {call}.");
                (format!("{}-dispatch-{number}", only.kernel.name), heading)
            }
        }
    }

    /// Runs the case under the sanitizer, or without it if that crashes or takes too long.
    fn run(&mut self, draft: &mut Draft, kernel: usize) -> Result<Outcome> {
        let sanitize = self.settings.sanitize;
        if !self.unsanitizable.contains_key(&kernel) {
            let outcome = self.run_excusing(draft, sanitize)?;
            if sanitize == Some(false) || !matches!(outcome.status, Status::Crash | Status::Timeout)
            {
                return Ok(outcome);
            }
            self.unsanitizable
                .insert(kernel, outcome.message.unwrap_or_default());
        }
        let mut outcome = self.run_excusing(draft, Some(false))?;
        let reason = format!(
            "this shader ran only without the sanitizer: {}",
            self.unsanitizable[&kernel]
        );
        outcome.not_checked.push(NotChecked::new("all", reason));
        Ok(outcome)
    }

    /// Allows in the case what is no fault of the application's. That asks the driver where a
    /// block's members lie, and its barriers have been judged with more to go by.
    fn run_excusing(&mut self, draft: &mut Draft, sanitize: Option<bool>) -> Result<Outcome> {
        let settings = Settings {
            keep_outputs: true,
            sanitize,
            ..self.settings.clone()
        };
        let job = Job::Case(Box::new(draft.case.clone()));
        let outcome = self.worker.run(&job, &settings, self.timeout)?;
        let allowed = &mut draft.case.rules.allow;
        let mut codes = outcome.findings.iter().map(|finding| finding.code);
        let excused = codes.find(|code| match code {
            _ if allowed.contains(code) => false,
            Code::MissingBarrier => !self.lacks_barriers,
            code => *code == Code::UnspecifiedLayout,
        });
        match excused {
            Some(code) => allowed.push(code),
            None => return Ok(outcome),
        }
        self.run_excusing(draft, sanitize)
    }

    /// A stand-in is tiny and uninitialised, so an access is out of bounds, reads poison or
    /// replaces it.
    fn touches_unbound(
        &self,
        recording: &Recording,
        outcome: &Outcome,
        outputs: &[Output],
    ) -> bool {
        let may_stray = self.settings.sanitize == Some(false)
            || !outcome.not_checked.is_empty()
            || (outcome.findings.iter()).any(|finding| {
                matches!(
                    finding.code,
                    Code::UninitRead | Code::BufferBounds | Code::ImageBounds
                )
            });
        let is_intact = |name: &str| {
            let output = outputs.iter().find(|output| output.name == name);
            output.is_some_and(|output| {
                let bytes = match &output.contents {
                    Contents::Image(pixels) => &pixels.bytes,
                    Contents::Buffer { bytes, .. } => bytes,
                };
                bytes.iter().all(|byte| *byte == bounds::POISON)
            })
        };
        recording.unbound.iter().any(|(name, role)| match role {
            Role::Sampler { .. } => false,
            Role::Uniform(_) => true,
            _ => may_stray || !is_intact(name),
        })
    }

    /// Adds the expectations, and gives a line on each output that has none.
    fn expect(
        &mut self,
        recording: &Recording,
        name: &str,
        draft: &mut Draft,
        outcome: &mut Outcome,
        outputs: &[Output],
    ) -> Result<Vec<String>> {
        let folder: PathBuf = self.folder.join("golden").join(name);
        let has_race = outcome.findings.iter().any(|it| it.code == Code::Race);
        let reads_garbage = outcome
            .findings
            .iter()
            .any(|it| it.code == Code::UninitRead);
        let with_garbage = draft.with_garbage(recording);
        let (mut remarks, mut expectations) = (Vec::new(), Vec::new());
        for (resource, given) in recording.resources.iter().zip(&draft.given) {
            for level in (0..given.len()).filter(|level| resource.pieces[*level].is_output) {
                let produced = Produced::new(resource, level, &given[level], outputs);
                let subject = format!("`{}` is not compared", resource.name);
                let golden = produced.golden(&folder, has_race)?;
                if !recording.is_run
                    && produced.replayed.is_some()
                    && !matches!(golden, Golden::Disputed)
                {
                    // Poison that was copied from elsewhere looks like poison that was left.
                    let may_copy =
                        reads_garbage || with_garbage.iter().any(|it| it.name != resource.name);
                    self.note_footprint(recording, produced, may_copy);
                }
                match golden {
                    Golden::Agreed(expect) => expectations.push(*expect),
                    Golden::Disputed => {
                        let reason = format!("{subject}: the replay differs from the application");
                        remarks.push(format!("{reason}."));
                        // An error is reason enough for the two to differ.
                        if !has_error(outcome) {
                            outcome.not_checked.push(NotChecked::new("golden", reason));
                        }
                    }
                    Golden::Unordered => {
                        remarks.push(format!(
                            "{subject}: it depends on the order of invocations."
                        ));
                    }
                    Golden::Unwritten => remarks.push(format!("{subject}: nothing wrote it.")),
                }
            }
        }
        if recording.is_run {
            // The expectations are glassay's reads, not the application's.
            draft.push(Action::Barrier(Barriers::all()));
        }
        (expectations.into_iter()).for_each(|expect| draft.push(Action::Expect(expect)));
        Ok(remarks)
    }

    fn note_footprint(&mut self, recording: &Recording, produced: Produced, may_copy_poison: bool) {
        let Some(dispatch) = recording.dispatches().next() else {
            return;
        };
        let (grid, resource) = (produced.piece.grid, produced.resource);
        let everything = Written::everything(grid.len());
        let (accounted, extent) = match &resource.form {
            _ if may_copy_poison || resource.order != Order::Irrelevant => (everything, grid.size),
            Form::Image { .. } => (produced.written.clone(), grid.size),
            Form::Buffer { layout, is_plain } => {
                let list = List::of(layout, produced.piece.latest.len()).filter(|_| *is_plain);
                let len = list.as_ref().map_or(0, |list| list.len);
                let elements = list.iter().flat_map(|it| (0..len).map(|at| it.element(at)));
                let mut accounted = everything;
                for words in elements.map(|bytes| bytes.start / 4..bytes.end / 4) {
                    accounted.set(words.clone(), produced.written.count(words) > 0);
                }
                (accounted, [len as u32, 1, 1])
            }
        };
        let changed = produced.changed();
        // Which places an unordered dispatch wrote in the application, the replay cannot tell.
        let written = match resource.order {
            Order::Irrelevant => produced.written,
            _ => Written::everything(grid.len()),
        };
        let known = self.footprints.0.entry((dispatch.number, grid.memory));
        known.or_default().push(Footprint {
            grid,
            written,
            accounted,
            changed,
            after: produced.piece.latest.clone(),
            site: dispatch.site,
            groups: dispatch.groups,
            local_size: dispatch.local_size,
            extent,
        });
    }
}

fn has_error(outcome: &Outcome) -> bool {
    (outcome.findings.iter()).any(|finding| finding.level == Level::Error)
}

/// Gives each finding the call of the dispatch that it arose in.
fn add_calls(
    outcome: &mut Outcome,
    draft: &Draft,
    dispatches: &[&RecordedDispatch],
    symbols: &mut Symbols,
) {
    let steps = &draft.case.steps;
    for finding in &mut outcome.findings {
        let so_far = steps.iter().take(finding.step.unwrap_or(0) + 1);
        let count = (so_far.filter(|step| matches!(step.action, Action::Dispatch(_)))).count();
        let site = dispatches[count.saturating_sub(1)].site;
        finding.calls = vec![symbols.trace(site, "dispatched here").call];
    }
}

/// The sanitizer's help for `uninit-read` is about the case. This says what the application lacks.
fn add_allocations(outcome: &mut Outcome, recording: &Recording, symbols: &mut Symbols) {
    let findings = outcome.findings.iter_mut();
    for finding in findings.filter(|finding| finding.code == Code::UninitRead) {
        let mut resources = recording.resources.iter();
        let Some(resource) = resources.find(|it| Some(&it.name) == finding.subject.as_ref()) else {
            continue;
        };
        let (name, call) = (
            &resource.name,
            symbols.trace(resource.allocated_at, "").call,
        );
        (finding.notes).push(format!("`{name}` got its storage from {call}"));
        let mut help =
            "new storage is undefined: clear it, upload to it or write it in an earlier \
                        dispatch"
                .to_owned();
        if resource.pieces.len() > 1 {
            help += "; glGenerateMipmap fills the levels below the base";
        }
        finding.help = Some(help);
    }
}
