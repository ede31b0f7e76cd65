//! Waits for the program, and passes signals on to it.
//!
//! An interrupt must end the program but not glassay, which has yet to report. A launcher may also
//! exit while what it started runs on, and those processes need the layer's folder for as long as
//! they use GL. So glassay adopts them, and waits for that too.

use std::collections::BTreeSet;
use std::io;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, ExitStatus};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use rustix::process::{self, Pid, Signal, WaitOptions};
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
use signal_hook::iterator::SignalsInfo;
use signal_hook::iterator::exfiltrator::WithRawSiginfo;

/// How long the processes that a launcher leaves behind have, to start using GL.
const GRACE: Duration = Duration::from_secs(3);
const ECHO: Duration = Duration::from_millis(500);
const POLL: Duration = Duration::from_millis(20);

#[derive(Default)]
pub struct Supervisor {
    /// The processes that signals go to: the program, and those that have loaded the layer.
    running: Mutex<BTreeSet<i32>>,
    has_seen_gl: AtomicBool,
    times: Mutex<Times>,
    must_hurry: AtomicBool,
}

#[derive(Default)]
struct Times {
    interrupted: Option<Instant>,
    ended: Option<Instant>,
}

impl Supervisor {
    fn running(&self) -> MutexGuard<'_, BTreeSet<i32>> {
        self.running.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn times(&self) -> MutexGuard<'_, Times> {
        self.times.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Gives the id of the program's process.
    pub fn start(self: &Arc<Self>, command: &mut Command) -> io::Result<Pid> {
        let mut signals = SignalsInfo::<WithRawSiginfo>::new([SIGINT, SIGTERM, SIGHUP, SIGQUIT])?;
        process::set_child_subreaper(Some(process::getpid()))?;
        let program = Pid::from_child(&command.spawn()?);
        self.running().insert(program.as_raw_pid());
        let this = Arc::clone(self);
        thread::spawn(move || {
            for signal in &mut signals {
                this.pass_on(signal.si_signo, signal.si_code == libc::SI_KERNEL);
            }
        });
        Ok(program)
    }

    /// Notes a process that has loaded the layer.
    pub fn follow(&self, process: i32) {
        self.has_seen_gl.store(true, Ordering::Relaxed);
        self.running().insert(process);
    }

    /// Each interrupt goes one step further: it ends the program, kills it, skips the replays that
    /// are left, and at last ends glassay.
    fn pass_on(&self, number: i32, is_from_terminal: bool) {
        let now = Instant::now();
        let (last_interrupt, ended) = {
            let mut times = self.times();
            (times.interrupted.replace(now), times.ended)
        };
        // One interrupt may come twice, or be handled after the program has already died of it.
        let is_echo = |earlier: Option<Instant>| earlier.is_some_and(|at| now - at < ECHO);
        if is_echo(last_interrupt) || is_echo(ended) {
            return;
        }
        if ended.is_some() {
            if self.must_hurry.swap(true, Ordering::Relaxed) {
                // If this fails, glassay only finishes its report.
                let _ = signal_hook::low_level::emulate_default_handler(number);
            }
            return;
        }
        let signal = match last_interrupt {
            // The terminal has sent it to the program too.
            None if is_from_terminal => None,
            None => Signal::from_named_raw(number),
            Some(_) => Some(Signal::KILL),
        };
        let descendants = self.living().into_iter().filter_map(Pid::from_raw);
        for (process, signal) in descendants.zip(signal.into_iter().cycle()) {
            // It may have ended just now.
            let _ = process::kill_process(process, signal);
        }
    }

    /// Forgets the processes that have ended, since their ids may go to strangers.
    fn living(&self) -> BTreeSet<i32> {
        let mut running = self.running();
        running.retain(|process| is_living_descendant(*process));
        running.clone()
    }

    /// Gives how the program ended, once nothing that it started uses GL any more.
    pub fn wait(&self, program: Pid) -> io::Result<ExitStatus> {
        let status = loop {
            match process::wait(WaitOptions::empty()) {
                Ok(Some((ended, status))) if ended == program => break Ok(status),
                Ok(_) | Err(rustix::io::Errno::INTR) => {}
                Err(error) => break Err(error),
            }
        };
        let ended = Instant::now();
        // This also reaps them, and fails once there are none.
        while process::wait(WaitOptions::NOHANG).is_ok() {
            let may_start = !self.has_seen_gl.load(Ordering::Relaxed)
                && self.times().interrupted.is_none()
                && ended.elapsed() < GRACE;
            if self.living().is_empty() && !may_start {
                break;
            }
            thread::sleep(POLL);
        }
        self.times().ended = Some(Instant::now());
        Ok(ExitStatus::from_raw(status?.as_raw()))
    }

    pub fn is_over(&self) -> bool {
        self.times().ended.is_some()
    }

    /// Whether an interrupt came after the program had ended.
    pub fn must_hurry(&self) -> bool {
        self.must_hurry.load(Ordering::Relaxed)
    }
}

fn is_living_descendant(mut process: i32) -> bool {
    let own = process::getpid().as_raw_pid();
    while process != own {
        let stat = std::fs::read(format!("/proc/{process}/stat")).unwrap_or_default();
        // The state and the parent follow the name, which may hold anything.
        let stat = String::from_utf8_lossy(&stat);
        let mut fields = stat
            .rsplit(')')
            .next()
            .unwrap_or_default()
            .split_whitespace();
        match (fields.next(), fields.next().and_then(|id| id.parse().ok())) {
            (Some(state), Some(parent)) if state != "Z" => process = parent,
            _ => return false,
        }
    }
    true
}
