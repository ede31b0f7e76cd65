//! Runs the subject in a worker process from a thread of its own, so the window never waits for a driver.

use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use super::subject::{Golden, Overrides};
use super::watch::Watch;
use super::{Preview, Subject};
use crate::model::{Action, Case, Error, Outcome, Result, Settings, Status};
use crate::suite::{Canceller, Job};

/// After this long, a glance is given up for the sanitized run, which can say why a shader hangs.
const GLANCE_TIMEOUT: Duration = Duration::from_secs(3);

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
    /// Whether a shader may run before the sanitizer has cleared it. On a GPU, a bad one can hang the desktop.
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
                let failed = |error: Error| Answer {
                    outcome: error.into(),
                    goldens: Vec::new(),
                };
                send(Event::Answered(
                    answer(&mut preview, &mut watch, &request)
                        .unwrap_or_else(failed)
                        .into(),
                ));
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

fn answer(preview: &mut Preview, watch: &mut Watch, request: &Request) -> Result<Answer> {
    watch.add(&[preview.subject.path()])?;
    let mut loaded = preview.subject.load()?;
    watch.add(&loaded.files())?;
    let goldens = loaded.goldens();
    loaded.set_uniforms(&request.overrides, &mut preview.worker);
    let mut timeout = preview.timeout;
    let mut settings = Settings {
        sanitize: preview.settings.sanitize.or(Some(true)),
        bless: request.pass == Pass::Bless,
        keep_outputs: true,
        saves_images: matches!(preview.subject, Subject::Shader(_)),
        trace: true,
        stop_after: request.stop_after,
        ..preview.settings.clone()
    };
    if !request.overrides.is_empty() {
        settings.bless_command = format!(
            "the changed uniforms written into the case, and then {}",
            settings.bless_command
        );
    }
    if request.pass == Pass::Glance {
        loaded.strip();
        timeout = timeout.min(GLANCE_TIMEOUT);
        (settings.sanitize, settings.trace) = (Some(false), false);
    }
    let outcome = preview.worker.run(&loaded.into_job(), &settings, timeout)?;
    watch.add(&outcome.inputs)?;
    if let (Subject::Shader(bare), Status::Fail, []) =
        (&preview.subject, outcome.status, &outcome.inputs[..])
    {
        // A shader that does not build never becomes a case, yet the mistake may be in a file that it includes.
        let build = Action::Build {
            shader: bare.dispatch.shader.clone(),
            succeeds: false,
        };
        let case = Case {
            steps: vec![build.into()],
            ..Case::default()
        };
        watch.add(
            &preview
                .worker
                .run(&Job::Case(case.into()), &settings, timeout)?
                .inputs,
        )?;
    }
    Ok(Answer { outcome, goldens })
}
