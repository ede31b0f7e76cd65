//! Supervises a worker process: starts it when needed, and turns its death or silence into an
//! outcome.
//!
//! The process is taken out of the [`Worker`] for each request, and is put back only if it answers.
//! So one that crashed, hung or lost its context is never asked again.

use std::fmt;
use std::sync::mpsc::Sender;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use super::config::DriverChoice;
use super::ending::signal_name;
use super::process::{Event, Process};
use super::protocol::{self, CaseFacts, Job, Reply, Request};
use super::serve::PANICKED;
use crate::model::{Api, Driver, Error, Outcome, Phase, Result, RunKind, Settings, Status, failed};

#[cfg(feature = "cli")]
use crate::model::{Interface, Shader};

/// How long a driver may take to start, or to build one shader outside any case.
const START_TIMEOUT: Duration = Duration::from_secs(60);

/// A process that keeps one context. It starts on first use, and again after a crash.
pub struct Worker {
    choice: DriverChoice,
    running: Option<Running>,
    canceller: Canceller,
}

#[cfg_attr(
    not(feature = "cli"),
    allow(dead_code, reason = "the harness does not ask about the driver")
)]
struct Running {
    process: Process,
    driver: Driver,
    device_count: usize,
}

/// Ends a worker's current job from another thread. That job's outcome is a skip.
#[derive(Clone, Default)]
pub struct Canceller(Arc<Mutex<Option<Sender<Event>>>>);

impl Canceller {
    fn connect(&self, events: Sender<Event>) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = Some(events);
    }

    #[cfg(feature = "preview")]
    pub fn cancel(&self) {
        if let Some(events) = &*self.0.lock().unwrap_or_else(PoisonError::into_inner) {
            let _ = events.send(Event::Cancelled);
        }
    }
}

/// How far a worker has got, by what it last said.
#[derive(Clone, Copy, Default)]
struct Position {
    phase: Phase,
    run: Option<RunKind>,
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.run {
            None => write!(f, "during {}", self.phase),
            Some(RunKind::Trial) => f.write_str("in a trial on the reference executor"),
            Some(run) => write!(f, "during {}, in the {run} run", self.phase),
        }
    }
}

/// A worker's answer, or else how it ended.
type Answer = Result<Reply, Box<Outcome>>;

impl Worker {
    pub fn new(choice: &DriverChoice) -> Self {
        Self {
            choice: choice.clone(),
            running: None,
            canceller: Canceller::default(),
        }
    }

    #[cfg(feature = "preview")]
    pub fn canceller(&self) -> Canceller {
        self.canceller.clone()
    }

    #[cfg(feature = "cli")]
    pub fn driver(&mut self) -> Result<Driver> {
        self.inspect(|running| running.driver.clone())
    }

    /// How many EGL devices there are beside and including this worker's.
    #[cfg(feature = "cli")]
    pub fn device_count(&mut self) -> Result<usize> {
        self.inspect(|running| running.device_count)
    }

    #[cfg(feature = "cli")]
    fn inspect<T>(&mut self, read: impl Fn(&Running) -> T) -> Result<T> {
        let running = self.take_ready()?;
        Ok(read(self.running.insert(running)))
    }

    #[cfg(feature = "cli")]
    pub fn interface(&mut self, shader: &Shader) -> Result<Interface> {
        let request = protocol::encode(&<Request>::Interface(Box::new(shader.clone())))?;
        match self.ask(&request, START_TIMEOUT, &mut CaseFacts::default())? {
            Ok(Reply::Interface(interface)) => *interface,
            other => Err(failed!("{}", outcome_of(other).message.unwrap_or_default())),
        }
    }

    /// Each of a shader's sources, with its includes and this driver's macros expanded.
    #[cfg(feature = "cli")]
    pub fn listings(&mut self, shader: &Shader) -> Result<Vec<String>> {
        let request = protocol::encode(&<Request>::Listings(Box::new(shader.clone())))?;
        match self.ask(&request, START_TIMEOUT, &mut CaseFacts::default())? {
            Ok(Reply::Listings(listings)) => listings,
            other => Err(failed!("{}", outcome_of(other).message.unwrap_or_default())),
        }
    }

    /// Runs a job, within the case's own timeout or else this one. Fails only if the driver cannot
    /// be started.
    pub fn run(&mut self, job: &Job, settings: &Settings, timeout: Duration) -> Result<Outcome> {
        let settings = Settings {
            driver_name: self.choice.name.clone(),
            ..settings.clone()
        };
        let request = match protocol::encode(&Request::Run(job, &settings)) {
            Ok(request) => request,
            Err(error) => return Ok(error.into()),
        };
        let mut facts = CaseFacts::default();
        let mut outcome = outcome_of(self.ask(&request, timeout, &mut facts)?);
        if let (Status::Timeout, Some(message)) = (outcome.status, &mut outcome.message) {
            let setting = if facts.timeout.is_some() {
                "the case's `timeout`"
            } else {
                "--timeout"
            };
            *message += &format!("\nhelp: if it is only slow, raise {setting}");
            if outcome.run == Some(RunKind::Sanitized) {
                *message += "; the checks take time of their own, which --no-sanitize saves";
            }
        }
        facts.inputs.retain(|file| !outcome.inputs.contains(file));
        outcome.inputs.append(&mut facts.inputs);
        match facts.known_failure {
            Some(reason) if outcome.status == Status::Pass && settings.deny_warnings => {
                outcome.fail(&failed!("unexpected pass of a known failure: {reason}"));
            }
            reason => outcome.known_failure = reason,
        }
        Ok(outcome)
    }

    /// A process that can take a request, which is started if there is none.
    fn take_ready(&mut self) -> Result<Running> {
        // One that died between two jobs is replaced, and neither job is blamed.
        self.running.take_if(|running| !running.process.is_ready());
        if let Some(running) = self.running.take() {
            return Ok(running);
        }
        self.start().map_err(|error| self.named(error))
    }

    fn named(&self, error: Error) -> Error {
        match &self.choice.name {
            Some(name) => error.about(format_args!("driver `{name}`")),
            None => error,
        }
    }

    fn start(&self) -> Result<Running> {
        let unusable = |reason| self.choice.api.unwrap_or(Api::Gl).no_driver(reason);
        let (process, interrupter) = Process::spawn(&self.choice)
            .map_err(|error| unusable(format!("cannot start a worker: {error}")))?;
        let ended = match process.next_event(Instant::now() + START_TIMEOUT) {
            Some(Event::Reply(Reply::Ready(ready))) => {
                let (driver, device_count) = ready?;
                self.canceller.connect(interrupter);
                return Ok(Running {
                    process,
                    driver,
                    device_count,
                });
            }
            Some(_) => crashed(process, Position::default()),
            None => timed_out(process, Position::default(), START_TIMEOUT),
        };
        Err(unusable(ended.message.unwrap_or_default()))
    }

    /// Sends a request, and waits for its answer. `facts` is filled in as soon as the worker has
    /// read the case, so the caller has it however the worker ends.
    fn ask(&mut self, request: &[u8], timeout: Duration, facts: &mut CaseFacts) -> Result<Answer> {
        let mut running = self.take_ready()?;
        running.process.send(request);
        let start = Instant::now();
        let mut position = Position::default();
        let ended = loop {
            let timeout = facts.timeout.unwrap_or(timeout);
            match running.process.next_event(start + timeout) {
                Some(Event::Reply(Reply::Read(read))) => *facts = read,
                Some(Event::Reply(Reply::Phase(entered))) => position.phase = entered,
                Some(Event::Reply(Reply::Run(run))) => position.run = Some(run),
                Some(Event::Reply(Reply::Ready(Err(error)))) => return Err(self.named(error)),
                Some(Event::Reply(Reply::Lost)) => {
                    break ended(
                        running.process,
                        Status::Crash,
                        position,
                        "the GPU was reset and the context lost",
                    );
                }
                Some(Event::Reply(answer)) => {
                    self.running = Some(running);
                    return Ok(Ok(answer));
                }
                Some(Event::Closed) => break crashed(running.process, position),
                #[cfg(feature = "preview")]
                Some(Event::Cancelled) => break Outcome::ended(Status::Skip, "cancelled"),
                None => break timed_out(running.process, position, timeout),
            }
        };
        Ok(Err(Box::new(ended)))
    }
}

fn outcome_of(answer: Answer) -> Outcome {
    match answer {
        Ok(Reply::Outcome(outcome)) | Err(outcome) => *outcome,
        Ok(_) => Outcome::ended(Status::Crash, "the worker answered out of turn"),
    }
}

fn crashed(mut process: Process, position: Position) -> Outcome {
    let status = process.wait();
    let signal = status.and_then(signal_name);
    let what = match (&signal, status.and_then(|status| status.code())) {
        (Some(signal), _) => format!("the worker was ended by {signal}"),
        (None, Some(PANICKED)) => "glassay itself failed".to_owned(),
        (None, Some(code)) => format!("the worker exited with status {code}"),
        (None, None) => "the worker stopped answering".to_owned(),
    };
    Outcome {
        signal,
        ..ended(process, Status::Crash, position, &what)
    }
}

fn timed_out(process: Process, position: Position, timeout: Duration) -> Outcome {
    ended(
        process,
        Status::Timeout,
        position,
        &format!("timed out after {} s", timeout.as_secs_f64()),
    )
}

/// Kills the process, and says `what` happened with the last that the driver printed.
fn ended(process: Process, status: Status, position: Position, what: &str) -> Outcome {
    let mut message = format!("{what} {position}");
    let output = process.into_output();
    // Rust's runtime gives no other sign of this cause.
    if let Some(line) = output
        .lines()
        .find(|line| line.starts_with("memory allocation of "))
    {
        message += &format!(
            "\nglassay ran out of memory: {line}\n\
             help: make the case smaller, or run fewer at once with --jobs"
        );
    } else if !output.is_empty() {
        message += &format!(
            "\nthe driver's last output:\n    {}",
            output.replace('\n', "\n    ")
        );
    }
    Outcome {
        phase: Some(position.phase),
        run: position.run,
        ..Outcome::ended(status, message)
    }
}
