//! What has been run and what is to run next.
//!
//! One run is under way at a time, and only the newest request waits. Where it is safe, a change
//! first gets a *glance*: a plain run with no checks, which gives a picture soonest. The checked
//! run follows when the changes stop.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::runner::{Answer, Event, Pass, Request, Runner};
use super::scene::Snapshot;
use super::subject::{Golden, Overrides};
use crate::model::{Layout, Outcome, Status, Value};

/// Lets an editor finish a save that takes several writes.
const SETTLE: Duration = Duration::from_millis(10);
/// How long a run may go on once something better waits. Cancelling costs a new worker.
const PATIENCE: Duration = Duration::from_millis(100);
/// The same for a run that is the quickest way to a picture while the user drags a control.
const PATIENCE_WHILE_DRAGGING: Duration = Duration::from_secs(2);
/// Lets a glance reach the screen, and a drag go on, before the checks take the processor.
const BEFORE_CHECK: Duration = Duration::from_millis(100);
const PLAYED_FRAME: Duration = Duration::from_millis(33);

struct Waiting {
    pass: Pass,
    not_before: Instant,
}

struct Running {
    pass: Pass,
    since: Instant,
    /// Whether its answer is to be ignored.
    is_stale: bool,
}

pub struct Session {
    runner: Runner,
    waiting: Option<Waiting>,
    running: Option<Running>,
    /// The last run that gave any outputs.
    pub snapshot: Arc<Snapshot>,
    /// Whether a later run gave none.
    pub snapshot_is_old: bool,
    /// The last verdict, with its findings.
    pub outcome: Option<Outcome>,
    pub goldens: Vec<Golden>,
    pub uniforms: Vec<(String, Layout, Value)>,
    pub overrides: Overrides,
    pub steps: u64,
    pub stop_after: Option<u64>,
    pub playing: bool,
    /// Steps from one played frame to the next.
    pub stride: u64,
}

impl Session {
    pub fn new(runner: Runner) -> Self {
        let mut session = Self {
            runner,
            waiting: None,
            running: None,
            snapshot: Arc::default(),
            snapshot_is_old: false,
            outcome: None,
            goldens: Vec::new(),
            uniforms: Vec::new(),
            overrides: Overrides::new(),
            steps: 0,
            stop_after: None,
            playing: false,
            stride: 1,
        };
        session.rerun();
        session
    }

    /// One word for the title. A case that has not reached its expectations has not passed.
    pub fn status(&self) -> &'static str {
        let outcome = self.outcome.as_ref().filter(|_| !self.is_busy());
        match outcome.map(|outcome| outcome.status) {
            None => "running",
            Some(Status::Pass) if self.stop_after.is_some() => "paused",
            Some(status) => status.name(),
        }
    }

    pub fn is_busy(&self) -> bool {
        self.running.is_some() || self.waiting.is_some()
    }

    pub fn rerun(&mut self) {
        self.rerun_at(Instant::now());
    }

    fn rerun_at(&mut self, not_before: Instant) {
        let pass = if self.runner.glances_are_safe {
            Pass::Glance
        } else {
            Pass::Check
        };
        self.waiting = Some(Waiting { pass, not_before });
    }

    /// How many steps have run in what is shown.
    pub fn step(&self) -> u64 {
        self.stop_after.unwrap_or(self.steps)
    }

    pub fn go_to_step(&mut self, step: u64) {
        self.stop_after = Some(step.max(1)).filter(|step| *step < self.steps);
        self.playing &= self.stop_after.is_some();
        self.rerun();
    }

    pub fn play_or_pause(&mut self) {
        self.playing = !self.playing;
        self.go_to_step(self.stop_after.unwrap_or(1));
    }

    /// Why blessing would store something that `glassay test` does not produce.
    pub fn bless_refusal(&self) -> Option<&'static str> {
        if self.snapshot_is_old {
            Some("There is no result to bless.")
        } else if self.goldens.is_empty() {
            Some("There is no golden to bless: an [[expect]] in a case file names one.")
        } else if !self.overrides.is_empty() {
            Some("Reset the uniforms first: a golden is of the case as written.")
        } else if self.stop_after.is_some() {
            Some("Go to the last step first: a golden is of the whole case.")
        } else {
            None
        }
    }

    pub fn bless(&mut self) {
        self.waiting = Some(Waiting {
            pass: Pass::Bless,
            not_before: Instant::now(),
        });
    }

    /// Takes in what has happened, and starts or cancels a run if it is time to.
    pub fn update(&mut self, window: &egui::Context) {
        self.runner.window.get_or_init(|| window.clone());
        while let Ok(event) = self.runner.events.try_recv() {
            self.take_in(event);
        }
        let Some(waiting) = &self.waiting else { return };
        match &mut self.running {
            // Blessing writes the user's files, and is left to finish.
            Some(Running {
                pass: Pass::Bless, ..
            }) => {}
            Some(running) => {
                let is_worth_showing = !running.is_stale && running.pass == waiting.pass;
                let patience = match is_worth_showing {
                    true => PATIENCE_WHILE_DRAGGING,
                    false => PATIENCE,
                };
                if running.since.elapsed() >= patience {
                    running.is_stale = true;
                    self.runner.canceller.cancel();
                }
                window.request_repaint_after(PATIENCE / 2);
            }
            None if waiting.not_before > Instant::now() => {
                window.request_repaint_after(waiting.not_before - Instant::now())
            }
            None => {
                let pass = waiting.pass;
                self.runner.send(Request {
                    pass,
                    overrides: self.overrides.clone(),
                    stop_after: self.stop_after,
                });
                self.running = Some(Running {
                    pass,
                    since: Instant::now(),
                    is_stale: false,
                });
                self.waiting = None;
            }
        }
    }

    fn take_in(&mut self, event: Event) {
        match event {
            Event::Saved(when) => {
                if let Some(running) = &mut self.running {
                    // Blessing saves the goldens itself.
                    running.is_stale = running.pass != Pass::Bless;
                }
                self.rerun_at(when + SETTLE);
            }
            Event::Answered(answer) => {
                if let Some(running) = self.running.take().filter(|running| !running.is_stale) {
                    self.accept(&running, *answer);
                }
            }
        }
    }

    fn accept(&mut self, run: &Running, answer: Answer) {
        let mut outcome = answer.outcome;
        let outputs = std::mem::take(&mut outcome.outputs);
        let mut trace = outcome.trace.take();
        let has_outputs = !outputs.is_empty();
        if has_outputs {
            if let Some(trace) = &mut trace {
                self.uniforms = std::mem::take(&mut trace.uniforms);
                self.steps = trace.steps;
            }
            self.snapshot = Arc::new(self.snapshot.followed_by(outputs, trace));
            self.goldens = answer.goldens;
            self.snapshot_is_old = false;
        }
        if run.pass != Pass::Glance {
            self.outcome = Some(outcome);
            self.snapshot_is_old = !has_outputs;
            self.playing &= has_outputs;
        }
        if self.waiting.is_some() {
            return;
        }
        if self.playing && has_outputs {
            self.go_to_step(self.step().saturating_add(self.stride));
            self.rerun_at(run.since + PLAYED_FRAME);
        } else if run.pass == Pass::Glance {
            self.waiting = Some(Waiting {
                pass: Pass::Check,
                not_before: Instant::now() + BEFORE_CHECK,
            });
        }
    }
}
