//! One worker process, as its parent sees it: its pipes, its last output and its end.
//!
//! Two threads read the worker's pipes. One turns replies into events, so that the parent can wait
//! with a deadline. The other keeps the end of what the driver prints, to show if it crashes.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdin, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};
use std::{env, thread};

use super::config::{DriverChoice, REFERENCE_DRIVER};
use super::protocol::{self, GREETING, Reply, STACK_BYTES, WORKER_FLAG};
use crate::model::Api;

const KEPT_OUTPUT_BYTES: usize = 4096;
/// How long to wait for a process to end. One that is stuck in the kernel's GPU driver may never.
const EXIT_TIMEOUT: Duration = Duration::from_secs(5);

pub enum Event {
    Reply(Reply),
    Closed,
    #[cfg(feature = "preview")]
    Cancelled,
}

/// Dropping it kills the process.
pub struct Process {
    child: Child,
    requests: ChildStdin,
    events: Receiver<Event>,
    output: Arc<Mutex<VecDeque<u8>>>,
    /// Disconnects once all output is read.
    output_end: Receiver<()>,
}

impl Process {
    /// Runs this executable again. The sender can interrupt [`Self::next_event`].
    pub fn spawn(choice: &DriverChoice) -> io::Result<(Self, Sender<Event>)> {
        let (replies, replies_end) = io::pipe()?;
        let (stderr, stderr_end) = io::pipe()?;
        #[cfg(unix)]
        let stdout = replies_end;
        #[cfg(windows)]
        let stdout = stderr_end.try_clone()?;
        let mut child = Command::new(env::current_exe()?)
            .arg(WORKER_FLAG)
            .args(choice.is_reference.then_some(REFERENCE_DRIVER))
            .args(choice.device.map(|device| device.to_string()))
            .args(choice.api.map(Api::name))
            .envs(shader_cache_switch(choice))
            .envs(huge_pages())
            .envs(&choice.env)
            .stdin(Stdio::piped())
            .stdout(stdout)
            .stderr(stderr_end)
            .spawn()?;
        let requests = child.stdin.take().ok_or(io::ErrorKind::BrokenPipe)?;
        let (sender, events) = mpsc::channel();
        let (reading, output_end) = mpsc::channel();
        let process = Self {
            child,
            requests,
            events,
            output: Arc::default(),
            output_end,
        };
        #[cfg(windows)]
        let process = {
            let mut process = process;
            let number = crate::gpu::reply_pipe::hand_over(replies_end, &process.child)?;
            process.send(number.as_ref());
            process
        };
        let (interrupter, output) = (sender.clone(), Arc::clone(&process.output));
        thread::Builder::new()
            .stack_size(STACK_BYTES)
            .spawn(move || forward(replies, &sender))?;
        thread::Builder::new().spawn(move || {
            keep_tail(stderr, &output);
            drop(reading);
        })?;
        Ok((process, interrupter))
    }

    /// Discards what came since the last request, and says whether the process can take another.
    pub fn is_ready(&mut self) -> bool {
        self.output
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .clear();
        let is_closed = self
            .events
            .try_iter()
            .any(|event| matches!(event, Event::Closed));
        !is_closed && matches!(self.child.try_wait(), Ok(None))
    }

    pub fn send(&mut self, request: &[u8]) {
        // A worker that has died shows as `Event::Closed`.
        let _ = self.requests.write_all(request);
    }

    /// `None` once the deadline has passed.
    pub fn next_event(&self, deadline: Instant) -> Option<Event> {
        let left = deadline.checked_duration_since(Instant::now())?;
        self.events.recv_timeout(left).ok()
    }

    /// How the process ended, or `None` if it has not in time. Most end at once, so the pause
    /// between polls starts short.
    pub fn wait(&mut self) -> Option<ExitStatus> {
        let (start, mut pause) = (Instant::now(), Duration::from_micros(100));
        while start.elapsed() < EXIT_TIMEOUT {
            if let Some(status) = self.child.try_wait().ok()? {
                return Some(status);
            }
            thread::sleep(pause);
            pause += pause / 4;
        }
        None
    }

    /// Kills the process, and gives the last that it printed.
    pub fn into_output(mut self) -> String {
        let _ = self.child.kill();
        let _ = self.output_end.recv_timeout(EXIT_TIMEOUT);
        let mut output = self.output.lock().unwrap_or_else(PoisonError::into_inner);
        String::from_utf8_lossy(output.make_contiguous())
            .trim()
            .to_owned()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        self.wait();
    }
}

/// Two Mesa releases resize one memory-mapped cache index, and the one that needs it larger dies of
/// SIGBUS. So a driver with an environment of its own goes without the cache, unless it is given a
/// folder for it.
fn shader_cache_switch(choice: &DriverChoice) -> Option<(&'static str, &'static str)> {
    let would_share = !choice.env.is_empty() && !choice.env.contains_key("MESA_SHADER_CACHE_DIR");
    would_share.then_some(("MESA_SHADER_CACHE_DISABLE", "true"))
}

/// Has glibc ask for huge pages. Faulting large images in by small ones takes as long as all the
/// rest.
fn huge_pages() -> Option<(&'static str, &'static str)> {
    std::env::var_os("GLIBC_TUNABLES")
        .is_none()
        .then_some(("GLIBC_TUNABLES", "glibc.malloc.hugetlb=1"))
}

/// Turns the worker's replies into events, until either end goes away.
fn forward(replies: impl Read, events: &Sender<Event>) {
    let mut replies = BufReader::with_capacity(1 << 16, replies);
    skip_to_greeting(&mut replies);
    while let Some(reply) = protocol::decode(&mut replies) {
        if events.send(Event::Reply(reply)).is_err() {
            return;
        }
    }
    let _ = events.send(Event::Closed);
}

fn skip_to_greeting(stream: &mut impl BufRead) {
    let mut printed = Vec::new();
    while let Ok(1..) = stream.read_until(b'\n', &mut printed) {
        if printed.ends_with(GREETING) {
            return;
        }
    }
}

fn keep_tail(mut stream: impl Read, tail: &Mutex<VecDeque<u8>>) {
    let mut chunk = [0; KEPT_OUTPUT_BYTES];
    while let Ok(read @ 1..) = stream.read(&mut chunk) {
        let mut tail = tail.lock().unwrap_or_else(PoisonError::into_inner);
        tail.extend(&chunk[..read]);
        let excess = tail.len().saturating_sub(KEPT_OUTPUT_BYTES);
        tail.drain(..excess);
    }
}
