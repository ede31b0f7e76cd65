//! One whole capture: the program's run, the replays, and the verdict.

use std::ffi::OsString;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::ExitStatus;
use std::sync::Arc;
use std::time::{Duration, Instant};

use foldhash::HashMap;

use super::cases::{self, Footprints, Replay, Replayer};
use super::findings::{self, Evidence};
use super::observer::{Observer, Seen};
use super::record::Choice;
use super::record::recording::Recording;
use super::server;
use super::supervise::Supervisor;
use super::symbols::Symbols;
use crate::model::words::{counted, joined, tuple};
use crate::model::{Code, Error, Level, NotChecked, Outcome, Result, Role, Settings, Status};
use crate::suite::{Application, CaseReport, Worker, shell_word};

pub struct Capture<'a> {
    pub command: &'a [OsString],
    /// Where the cases go. It must be empty.
    pub folder: &'a Path,
    pub settings: &'a Settings,
    /// For each replay.
    pub timeout: Duration,
}

pub struct Captured {
    pub application: Application,
    pub cases: Vec<CaseReport>,
    /// What cut the replays short. The findings about the calls stand all the same.
    pub obstacle: Option<Error>,
}

/// What the replays gave.
#[derive(Default)]
struct Replays {
    cases: Vec<CaseReport>,
    not_checked: Vec<NotChecked>,
    touches_unbound: HashMap<usize, bool>,
    obstacle: Option<Error>,
}

impl Capture<'_> {
    /// Fails only if the program cannot be started. `announce` is told how many cases will be run.
    pub fn run(
        &self,
        choice: Choice,
        worker: &mut Worker,
        announce: impl FnOnce(usize),
    ) -> Result<Captured> {
        let start = Instant::now();
        let mut observer = Observer::new(self.folder, choice, self.settings.limits);
        let supervisor = Arc::new(Supervisor::default());
        let status = server::run(self.command, &supervisor, &mut observer)?;
        let seconds = start.elapsed().as_secs_f64();
        let mut seen = observer.seen;
        seen.recorder.close();
        announce(seen.recorder.finished.len());

        let command: Vec<String> = (self.command.iter())
            .map(|word| word.to_string_lossy().into_owned())
            .collect();
        let (mut outcome, replays) = self.examine(&mut seen, &command, worker, &supervisor);
        self.give_verdict(&mut outcome, &seen, status);
        let application = Application {
            exit: status.code(),
            dispatches: seen.dispatches,
            report: CaseReport {
                variant: None,
                name: command[0].clone(),
                path: self.command[0].clone().into(),
                driver_name: None,
                outcome,
                seconds,
            },
            command,
        };
        Ok(Captured {
            application,
            cases: replays.cases,
            obstacle: replays.obstacle,
        })
    }

    fn examine(
        &self,
        seen: &mut Seen,
        command: &[String],
        worker: &mut Worker,
        supervisor: &Supervisor,
    ) -> (Outcome, Replays) {
        let mut symbols = Symbols::new(&seen.sites);
        let faults = std::mem::take(&mut seen.faults.all);
        let mut evidence = Evidence {
            changes: std::mem::take(&mut seen.recorder.changes),
            touches_unbound: HashMap::default(),
            faults: &seen.faults,
        };
        let lacks_barriers = (faults.iter().filter_map(|it| evidence.settle(it.clone())))
            .any(|it| (it.finding.code, it.finding.level) == (Code::MissingBarrier, Level::Error));
        let mut replayer = Replayer {
            worker,
            settings: self.settings,
            timeout: self.timeout,
            folder: self.folder,
            command: &joined(command.iter().map(|word| shell_word(word)), " "),
            lacks_barriers,
            footprints: Footprints::default(),
            unsanitizable: HashMap::default(),
        };
        let mut replays = Replays::default();
        for recording in std::mem::take(&mut seen.recorder.finished) {
            if supervisor.must_hurry() {
                let reason = "the remaining cases, since their replay was interrupted";
                replays.not_checked.push(NotChecked::new("all", reason));
                break;
            }
            match replayer.replay(&recording, &mut symbols) {
                Ok(replay) => replays.add(&recording, replay),
                Err(error) => {
                    replays.obstacle = Some(error);
                    break;
                }
            }
        }

        evidence.changes.extend(replayer.footprints.changes());
        evidence.touches_unbound = std::mem::take(&mut replays.touches_unbound);
        let read_backs = seen.recorder.read_backs.iter();
        let gaps = read_backs.filter_map(|read| cases::unwritten(read, &replayer.footprints));
        let faults = (faults.into_iter().filter_map(|it| evidence.settle(it))).chain(gaps);
        let mut outcome = Outcome {
            findings: findings::trace(faults.collect(), &mut symbols),
            not_checked: seen.faults.not_checked.clone(),
            ..Outcome::default()
        };
        for kernel in &seen.kernels.all {
            if let Some((site, groups)) = kernel.idle.get().filter(|_| !kernel.has_run.get()) {
                let (name, call) = (&kernel.name, symbols.trace(site, "").call);
                let reason = format!("`{name}` never ran: {call} has {} groups", tuple(groups));
                outcome.not_checked.push(NotChecked::new("all", reason));
            }
            if let Err(reason) = &kernel.understood {
                let what = match kernel.obstacle {
                    Some(_) => "all but the limits",
                    None => "the bindings and barriers",
                };
                let reason = format!("{what} of the dispatches of `{}`: {reason}", kernel.name);
                outcome.not_checked.push(NotChecked::new("all", reason));
            }
            let mut places = outcome.findings.iter().filter_map(|it| it.place.as_ref());
            let is_named = places.any(|at| kernel.files.iter().any(|(path, _)| *path == at.file));
            if is_named || kernel.understood.is_err() {
                replays.obstacle = replays.obstacle.or(cases::save_sources(kernel).err());
            }
        }
        outcome
            .not_checked
            .extend(seen.recorder.not_checked.clone());
        outcome.not_checked.append(&mut replays.not_checked);
        (outcome, replays)
    }

    fn give_verdict(&self, outcome: &mut Outcome, seen: &Seen, status: ExitStatus) {
        let mut reasons = Vec::new();
        if let Some(number) = status.signal() {
            let name = signal_hook::low_level::signal_name(number);
            let name = name.map_or_else(|| format!("signal {number}"), str::to_owned);
            reasons.push(format!("the program was ended by {name}"));
            (outcome.status, outcome.signal) = (Status::Crash, Some(name));
        } else if let Some(code @ 1..) = status.code() {
            reasons.push(format!("the program exited with status {code}"));
        }
        let count = |level| (outcome.findings.iter().filter(|it| it.level == level)).count();
        let mut objections = vec![(count(Level::Error), "error")];
        if self.settings.deny_warnings {
            objections.push((count(Level::Warning), "denied warning"));
            objections.push((outcome.not_checked.len(), "missed check"));
        }
        objections.retain(|(count, _)| *count > 0);
        if !objections.is_empty() {
            let parts = objections.iter().map(|(count, noun)| counted(*count, noun));
            reasons.push(format!("found {} in its calls", joined(parts, ", ")));
        }
        if let Some(reason) = nothing_to_show(seen) {
            outcome.status = Status::Error;
            reasons.push(reason);
        }
        if !reasons.is_empty() {
            outcome.status = outcome.status.max(Status::Fail);
            outcome.message = Some(reasons.join("\n"));
        }
    }
}

/// Why the capture was in vain, if it was.
fn nothing_to_show(seen: &Seen) -> Option<String> {
    let run = seen.recorder.choice.run.as_ref();
    Some(match (seen.has_seen_gl, seen.dispatches, &seen.link_log) {
        (false, ..) => "GL never came through glassay: the program made no context, or its GL is \
                        not libglvnd's, or a launcher reset its environment"
            .to_owned(),
        (true, 0, None) => "no compute shader ran, though the program used GL".to_owned(),
        (true, 0, Some(log)) => format!("no compute shader ran; one did not link:\n{}", log.trim()),
        (true, count, _) => {
            let first = run.map(|run| run.start).filter(|first| *first >= count)?;
            format!("there is no dispatch {first}: the program made {count}, counted from 0")
        }
    })
}

impl Replays {
    fn add(&mut self, recording: &Recording, replay: Replay) {
        let is_strict = |(_, role): &(String, Role)| !matches!(role, Role::Sampler { .. });
        let touches = !matches!(replay, Replay::Case(_));
        if recording.unbound.iter().any(is_strict) {
            for dispatch in recording.dispatches() {
                *self.touches_unbound.entry(dispatch.kernel.id).or_default() |= touches;
            }
        }
        let reason = match replay {
            Replay::Case(case) => return self.cases.push(*case),
            Replay::TouchesUnbound => {
                format!("its `{}` must be mended first", Code::UnboundResource)
            }
            Replay::Refused(reason) => format!("it does not replay: {reason}"),
        };
        let subject = match recording.dispatches().next().filter(|_| !recording.is_run) {
            Some(only) => format!("dispatch {} (`{}`)", only.number, only.kernel.name),
            None => "the run".to_owned(),
        };
        let reason = format!("{subject} was not made a case: {reason}");
        self.not_checked.push(NotChecked::new("all", reason));
    }
}
