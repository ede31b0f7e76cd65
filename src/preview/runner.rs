//! Runs the subject in a worker process, from a thread of its own so that the window never waits.
//!
//! The window sends requests, and gets events back: an answer to each request, and word of every
//! save. The same thread keeps the watch up to date, as each run tells which files it read.

use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use super::subject::{Golden, Overrides, Subject};
use super::watch::Watch;
use crate::model::{Action, Case, Outcome, Result, Settings, Shader, Status};
use crate::suite::{Canceller, Job, Worker};

/// After this long, a glance is given up for the sanitized run, which can say why a shader hangs.
const GLANCE_TIMEOUT: Duration = Duration::from_secs(3);

/// What to run, and how.
pub struct Preview {
    pub subject: Subject,
    pub worker: Worker,
    pub settings: Settings,
    pub timeout: Duration,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pass {
    /// Only the outputs, as soon as may be.
    Glance,
    /// What `glassay test` does, and a trace.
    Check,
    Bless,
}

pub struct Request {
    pub pass: Pass,
    pub overrides: Overrides,
    pub stop_after: Option<u64>,
}

pub struct Answer {
    pub outcome: Outcome,
    pub goldens: Vec<Golden>,
}

pub enum Event {
    Saved(Instant),
    Answered(Box<Answer>),
}

pub struct Runner {
    requests: Sender<Request>,
    pub events: Receiver<Event>,
    pub canceller: Canceller,
    /// Whether a shader may run before the sanitizer has cleared it. On a GPU, a bad one can hang
    /// the desktop.
    pub glances_are_safe: bool,
    /// The window to wake when there is an event.
    pub window: Arc<OnceLock<egui::Context>>,
}

impl Runner {
    pub fn start(mut preview: Preview) -> Result<Self> {
        let glances_are_safe = preview.worker.driver()?.identity.is_llvmpipe();
        let canceller = preview.worker.canceller();
        let (requests, queue) = mpsc::channel();
        let (sender, events) = mpsc::channel();
        let window = Arc::new(OnceLock::<egui::Context>::new());
        let to_wake = window.clone();
        let send = move |event| {
            if let (Ok(()), Some(window)) = (sender.send(event), to_wake.get()) {
                window.request_repaint();
            }
        };
        let send_saved = send.clone();
        let mut watch = Watch::new(move || send_saved(Event::Saved(Instant::now())))?;
        std::thread::spawn(move || {
            for request in queue {
                let answer = preview
                    .answer(&request, &mut watch)
                    .unwrap_or_else(|error| Answer {
                        outcome: error.into(),
                        goldens: Vec::new(),
                    });
                send(Event::Answered(answer.into()));
            }
        });
        Ok(Self {
            requests,
            events,
            canceller,
            glances_are_safe,
            window,
        })
    }

    /// Each request gets one [`Event::Answered`], even if it is cancelled.
    pub fn send(&self, request: Request) {
        // The thread listens for as long as this end exists.
        let _ = self.requests.send(request);
    }
}

impl Drop for Runner {
    fn drop(&mut self) {
        self.canceller.cancel();
    }
}

impl Preview {
    fn answer(&mut self, request: &Request, watch: &mut Watch) -> Result<Answer> {
        watch.add(&[self.subject.path()])?;
        let mut loaded = self.subject.load()?;
        watch.add(&loaded.files())?;
        let goldens = loaded.goldens();
        loaded.set_uniforms(&request.overrides, &mut self.worker);
        let settings = self.settings_for(request);
        let mut timeout = self.timeout;
        if request.pass == Pass::Glance {
            loaded.strip();
            timeout = timeout.min(GLANCE_TIMEOUT);
        }
        let outcome = self.worker.run(&loaded.into_job(), &settings, timeout)?;
        watch.add(&outcome.inputs)?;

        // A shader that does not build never becomes a case, so its run names no inputs. Yet the
        // mistake may be in a file that it includes.
        if let Subject::Shader(bare) = &self.subject
            && outcome.status == Status::Fail
            && outcome.inputs.is_empty()
        {
            let build = failing_build(bare.dispatch.shader.clone());
            watch.add(&self.worker.run(&build, &settings, timeout)?.inputs)?;
        }
        Ok(Answer { outcome, goldens })
    }

    fn settings_for(&self, request: &Request) -> Settings {
        let is_checked = request.pass != Pass::Glance;
        let mut settings = Settings {
            sanitize: Some(is_checked && self.settings.sanitize != Some(false)),
            bless: request.pass == Pass::Bless,
            keep_outputs: true,
            saves_images: matches!(self.subject, Subject::Shader(_)),
            trace: is_checked,
            stop_after: request.stop_after,
            ..self.settings.clone()
        };
        if !request.overrides.is_empty() {
            let first = "the changed uniforms written into the case, and then ";
            settings.bless_command.insert_str(0, first);
        }
        settings
    }
}

fn failing_build(shader: Arc<Shader>) -> Job {
    let build = Action::Build {
        shader,
        succeeds: false,
    };
    let case = Case {
        steps: vec![build.into()],
        ..Case::default()
    };
    Job::Case(case.into())
}
