//! The worker's side: one context, and one job after another.
//!
//! One thread calls the driver, and another reads the parent's requests. The second sees the parent
//! go even while a case hangs, so no worker outlives its parent.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::io::{self, PipeWriter, Write};
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::mpsc::{self, Receiver};
use std::{env, process, thread};

use super::config::{REFERENCE_DRIVER, timeout_from_seconds};
use super::protocol::{self, CaseFacts, GREETING, Job, Reply, Request, STACK_BYTES, WORKER_FLAG};
use crate::exec::{self, Executor};
use crate::glsl::Unit;
use crate::gpu::die;

#[cfg(windows)]
use crate::gpu::reply_pipe::receive as reply_pipe;
use crate::model::{Api, Case, Error, ErrorKind, Outcome, Result, Settings};
use crate::{case, gpu};

/// The exit status of a Rust program that panics.
pub const PANICKED: i32 = 101;

/// If this process was started as a worker, serves its parent and never returns.
pub fn serve_if_asked() {
    let mut arguments = env::args_os().skip(1);
    if arguments.next().is_none_or(|first| first != WORKER_FLAG) {
        return;
    }
    let words: Vec<String> = arguments.flat_map(|word| word.into_string()).collect();
    let wanted = WantedDevice {
        is_reference: words.iter().any(|word| word == REFERENCE_DRIVER),
        index: words.iter().find_map(|word| word.parse().ok()),
        api: words.iter().find_map(|word| word.parse().ok()),
    };
    gpu::die_of_faults();
    let pipe = reply_pipe();
    let (sender, requests) = mpsc::channel();
    let with_deep_stack = || thread::Builder::new().stack_size(STACK_BYTES);
    let listener = with_deep_stack().spawn(move || {
        let mut stdin = io::stdin().lock();
        while let Some(request) = protocol::decode(&mut stdin) {
            if sender.send(request).is_err() {
                break;
            }
        }
        die()
    });
    let work = move || serve(Parent::greet(pipe?)?, wanted, &requests);
    let server = listener.and_then(|_| with_deep_stack().spawn(work));
    match server.map(thread::JoinHandle::join) {
        Ok(Ok(Ok(()))) => die(),
        Ok(Ok(Err(error))) | Err(error) => eprintln!("the worker could not start: {error}"),
        Ok(Err(_panic)) => {}
    }
    process::exit(PANICKED)
}

/// Takes over stdout. Whatever the driver prints there goes to stderr instead.
#[cfg(unix)]
fn reply_pipe() -> io::Result<PipeWriter> {
    io::stdout().flush()?;
    let pipe = std::os::fd::AsFd::as_fd(&io::stdout()).try_clone_to_owned()?;
    rustix::stdio::dup2_stdout(io::stderr())?;
    Ok(pipe.into())
}

/// The pipe that replies go into.
#[derive(Clone)]
struct Parent(Rc<RefCell<PipeWriter>>);

impl Parent {
    fn greet(mut pipe: PipeWriter) -> io::Result<Self> {
        pipe.write_all(GREETING)?;
        Ok(Self(Rc::new(RefCell::new(pipe))))
    }

    fn send(&self, reply: &Reply) {
        // A reply that cannot be encoded, as with a path that is not Unicode, becomes an error.
        let bytes = protocol::encode(reply)
            .or_else(|error| protocol::encode(&Reply::Outcome(Box::new(error.into()))));
        let mut pipe = self.0.borrow_mut();
        if !bytes.is_ok_and(|bytes| pipe.write_all(&bytes).and_then(|()| pipe.flush()).is_ok()) {
            die()
        }
    }
}

/// What the worker's arguments choose.
struct WantedDevice {
    is_reference: bool,
    index: Option<usize>,
    api: Option<Api>,
}

/// The device, and why it has no desktop GL if OpenGL ES stands in though no one chose that.
fn open(wanted: WantedDevice) -> Result<(Executor, Option<Error>)> {
    let (device, api) = (wanted.index, wanted.api);
    if wanted.is_reference {
        return Ok((Executor::reference(api.unwrap_or(Api::Gl)), None));
    }
    let error = match Executor::open(device, api.unwrap_or(Api::Gl)) {
        Ok(opened) => return Ok((opened, None)),
        Err(error) if api.is_some() || error.kind() != ErrorKind::NoDriver => return Err(error),
        Err(error) => error,
    };
    let Ok(opened) = Executor::open(device, Api::Gles) else {
        return Err(error);
    };
    let found = &opened.driver().identity;
    let help = format!("help: `--api gles` runs GLSL ES shaders on {found}");
    Ok((opened, Some(error.with_help(Some(help)))))
}

fn asks_for_es(request: &Request) -> bool {
    match request {
        // One that is malformed says so itself.
        Request::Run(Job::File(path, variant), _) => {
            case::read(path, variant.as_deref()).map_or(true, |case| case.api == Some(Api::Gles))
        }
        Request::Run(Job::Case(case), _) => case.api == Some(Api::Gles),
        _ => false,
    }
}

fn serve(parent: Parent, wanted: WantedDevice, requests: &Receiver<Request>) -> io::Result<()> {
    let is_reference = wanted.is_reference;
    let (device, no_desktop) = match open(wanted) {
        Ok(opened) => opened,
        Err(error) => {
            parent.send(&Reply::Ready(Err(error)));
            return Ok(());
        }
    };
    // Counting the devices would load a GL library.
    let device_count = if is_reference {
        1
    } else {
        exec::device_count()
    };
    parent.send(&Reply::Ready(Ok((device.driver().clone(), device_count))));
    let listener = parent.clone();
    device.on_phase(move |phase| listener.send(&Reply::Phase(phase)));
    let listener = parent.clone();
    device.on_run(move |run| listener.send(&Reply::Run(run)));
    for request in requests {
        let reply = match &no_desktop {
            Some(error) if !asks_for_es(&request) => Reply::Ready(Err(error.clone())),
            _ => answer(&device, request, &parent),
        };
        if device.is_lost() {
            parent.send(&Reply::Lost);
        }
        parent.send(&reply);
    }
    Ok(())
}

fn answer(device: &Executor, request: Request, parent: &Parent) -> Reply {
    match request {
        Request::Run(job, settings) => {
            let outcome = run(device, job, settings, parent).unwrap_or_else(Outcome::from);
            Reply::Outcome(Box::new(outcome))
        }
        Request::Interface(shader) => Reply::Interface(Box::new(device.interface(&shader))),
        Request::Listings(shader) => {
            let units = device.preprocess(&shader);
            Reply::Listings(units.map(|units| units.iter().map(Unit::listing).collect()))
        }
    }
}

fn run(device: &Executor, job: Job, mut settings: Settings, parent: &Parent) -> Result<Outcome> {
    let case = match job {
        Job::File(path, variant) => case::read(&path, variant.as_deref())?,
        Job::Case(case) => *case,
        Job::Bare(bare) => bare.case(&device.interface(&bare.dispatch.shader)?)?,
    };
    let (identity, name) = (&device.driver().identity, settings.driver_name.as_deref());
    let known_failure = case
        .known_failures
        .iter()
        .find(|known| known.applies(identity, name));
    // What a driver is known to get wrong must not become the golden.
    settings.bless &= known_failure.is_none();
    parent.send(&Reply::Read(CaseFacts {
        timeout: case.timeout.map(timeout_from_seconds).transpose()?,
        known_failure: known_failure.map(|known| known.reason.clone()),
        inputs: named_files(&case),
    }));
    Ok(device.run(&case, &settings))
}

fn named_files(case: &Case) -> Vec<PathBuf> {
    let files: BTreeSet<_> = case.source_files().chain([&*case.path]).collect();
    files
        .into_iter()
        .filter(|file| file.is_file())
        .map(Into::into)
        .collect()
}
