//! Chooses the dispatches that become cases, and keeps their inputs and outputs.
//!
//! The program is paused before and after each of them. Everything is held in memory, within
//! limits, and nothing is replayed until the program has ended.

mod binding;
pub mod cells;
mod dispatch;
mod needs;
mod read_backs;
mod reading;
pub mod recording;
mod uniforms;

use std::ops::Range;

use foldhash::HashMap;

use self::cells::Grid;
use self::dispatch::{Output, Taking};
use self::recording::{ReadBack, Recorded, Recording};
use super::paused::Paused;
use super::protocol::{Event, Groups, Resume, SiteId, Skip};
use super::state::context::Context;
use super::state::running::Running;
use crate::model::{Barriers, Code, NotChecked, Region};

/// By default, so many dispatches of each shader become cases.
const CASES_OF_A_KERNEL: u32 = 2;
/// Dispatches of no groups make no case. After so many pauses, a shader is left alone.
const PAUSES_OF_A_KERNEL: u32 = 32;
/// After so many pauses before a read, reads are left alone.
const PAUSES_AT_READS: u32 = 64;
/// All cases together may take this many times the size of one.
const TOTAL_SIZE_FACTOR: usize = 4;

/// A context's id. A context makes one call at a time.
pub type Thread = usize;

pub struct Choice {
    /// The dispatches of the one case to make, in place of the first of each shader.
    pub run: Option<Range<u64>>,
    pub most_cases: usize,
    /// For the inputs of one case.
    pub most_bytes: usize,
}

/// A dispatch between its two pauses.
struct Open {
    number: u64,
    kernel: usize,
    /// What messages call it.
    title: String,
    /// `None` if it is part of the run.
    recording: Option<Recording>,
    outputs: Vec<Output>,
}

#[derive(Default)]
struct Tally {
    cases: u32,
    pauses: u32,
}

pub struct Recorder {
    pub choice: Choice,
    /// In the order in which they ended.
    pub finished: Vec<Recording>,
    /// `None` once it cannot be completed.
    pub run: Option<Recording>,
    pub read_backs: Vec<ReadBack>,
    /// The box that each dispatch changed in each memory.
    pub changes: HashMap<(u64, usize), (Grid, Region)>,
    pub not_checked: Vec<NotChecked>,
    open: HashMap<Thread, Open>,
    /// By kernel.
    tallies: HashMap<usize, Tally>,
    bytes: usize,
    /// The number of the last dispatch that was paused before.
    latest: u64,
    reads_left: u32,
    has_open_memory: bool,
    is_es: bool,
}

impl Recorder {
    pub fn new(choice: Choice) -> Self {
        let run = Recording {
            is_run: true,
            ..Recording::default()
        };
        Self {
            run: choice.run.is_some().then_some(run),
            choice,
            finished: Vec::new(),
            read_backs: Vec::new(),
            changes: HashMap::default(),
            not_checked: Vec::new(),
            open: HashMap::default(),
            tallies: HashMap::default(),
            bytes: 0,
            latest: 0,
            reads_left: PAUSES_AT_READS,
            has_open_memory: false,
            is_es: false,
        }
    }

    pub fn resume(&self) -> Resume {
        Resume {
            pause_at_reads: self.has_open_memory && self.reads_left > 0,
            ..Resume::default()
        }
    }

    pub fn is_recording(&self, thread: Thread) -> bool {
        self.open.contains_key(&thread)
    }

    /// `running` is `None` if GL will refuse the dispatch, or if its context is not followed.
    pub fn before_dispatch(
        &mut self,
        context: &Context,
        running: Option<Running>,
        number: u64,
        call: (Groups, SiteId),
        paused: &mut Paused,
    ) -> Resume {
        self.latest = number;
        let skip = self.skip(running.as_ref(), number);
        if let (Skip::None, Some(running)) = (skip, running) {
            self.take(context, &running, number, call, paused);
        }
        Resume {
            skip,
            pause_after: self.is_recording(context.id),
            ..self.resume()
        }
    }

    /// Which dispatches need no pause, from this one on.
    fn skip(&mut self, running: Option<&Running>, number: u64) -> Skip {
        let next = |count| Skip::Next { count };
        match (&self.choice.run, running) {
            (Some(run), _) if number >= run.end || self.run.is_none() => next(u64::MAX),
            (Some(run), _) if number < run.start => next(run.start - number - 1),
            (Some(_), _) => Skip::None,
            (None, None) => Skip::ThisProgram,
            // The report names every kernel that cannot be read, recorded or not.
            (None, Some(running)) if running.kernel.obstacle.is_some() => Skip::ThisProgram,
            (None, Some(running)) => {
                let tally = self.tallies.entry(running.kernel.id).or_default();
                tally.pauses += 1;
                if tally.cases >= CASES_OF_A_KERNEL || tally.pauses > PAUSES_OF_A_KERNEL {
                    return Skip::ThisProgram;
                }
                let (most, is_first) = (self.choice.most_cases, tally.cases == 0);
                if self.finished.len() + self.open.len() < most {
                    return Skip::None;
                }
                tally.cases = CASES_OF_A_KERNEL;
                // With --max-cases 0 the user has asked for the checks of calls alone.
                if is_first && most > 0 {
                    let reason = format!("{most} have been made; see --max-cases");
                    self.give_up(&title(running, number), &reason);
                }
                Skip::ThisProgram
            }
        }
    }

    fn take(
        &mut self,
        context: &Context,
        running: &Running,
        number: u64,
        call: (Groups, SiteId),
        paused: &mut Paused,
    ) {
        let most = self.choice.most_bytes;
        let left = most
            .saturating_mul(TOTAL_SIZE_FACTOR)
            .saturating_sub(self.bytes);
        let mut own = self.run.is_none().then(Recording::default);
        let Some(recording) = own.as_mut().or(self.run.as_mut()) else {
            return;
        };
        let taking = Taking {
            recording,
            context,
            running,
            paused,
            most_bytes: most.min(left),
        };
        let taken = taking.take(number, call).transpose();
        let title = title(running, number);
        let tally = self.tallies.entry(running.kernel.id).or_default();
        match taken {
            None => {}
            Some(Ok(outputs)) => {
                tally.cases += 1;
                self.is_es = running.is_es();
                let open = Open {
                    number,
                    kernel: running.kernel.id,
                    title,
                    recording: own,
                    outputs,
                };
                self.open.insert(context.id, open);
            }
            Some(Err(reason)) => {
                tally.cases = CASES_OF_A_KERNEL;
                self.give_up(&title, &reason);
            }
        }
    }

    fn give_up(&mut self, title: &str, reason: &str) {
        let reason = match self.run.take() {
            Some(_) => format!("the run was not made a case, because of {title}: {reason}"),
            None => format!("{title} was not made a case: {reason}"),
        };
        self.not_checked.push(NotChecked::new("all", reason));
    }

    /// The dispatch has a fault that leaves its results undefined, so they are no goldens.
    pub fn abandon(&mut self, thread: Thread, code: Code) {
        if let Some(open) = self.open.remove(&thread) {
            self.give_up(&open.title, &format!("its `{code}` must be mended first"));
            self.tallies.entry(open.kernel).or_default().cases = CASES_OF_A_KERNEL;
        }
    }

    pub fn after(&mut self, thread: Thread, paused: &mut Paused) {
        let Some(mut open) = self.open.remove(&thread) else {
            return;
        };
        let Some(recording) = open.recording.as_mut().or(self.run.as_mut()) else {
            return;
        };
        for output in &open.outputs {
            let bytes = match output.reading.read(paused) {
                Ok(bytes) => bytes,
                Err(problem) => return self.give_up(&open.title, &format!("an output {problem}")),
            };
            let piece = &mut recording.resources[output.resource].pieces[output.piece];
            if let Some(region) = piece.grid.difference(&piece.latest, &bytes) {
                // Garbage may change by itself, so there only a replay tells what was written.
                if piece.latest_filled.is_complete() {
                    (self.changes).insert((open.number, piece.grid.memory), (piece.grid, region));
                }
                piece.latest = bytes;
            }
            self.has_open_memory |= !recording.is_run && !piece.first_filled.is_complete();
        }
        if let Some(recording) = open.recording {
            self.bytes += recording.bytes;
            self.finished.push(recording);
        }
    }

    pub fn barrier(&mut self, bits: Barriers) {
        let is_within = (self.choice.run.as_ref()).is_some_and(|run| self.latest + 1 < run.end);
        let run = self
            .run
            .as_mut()
            .filter(|run| is_within && !run.steps.is_empty());
        match run.map(|run| (run.steps.pop(), &mut run.steps)) {
            Some((Some(Recorded::Barrier(before)), steps)) => {
                steps.push(Recorded::Barrier(before | bits));
            }
            Some((last, steps)) => steps.extend(last.into_iter().chain([Recorded::Barrier(bits)])),
            None => {}
        }
    }

    pub fn before_read(&mut self, context: &mut Context, event: &Event, paused: &mut Paused) {
        self.reads_left = self.reads_left.saturating_sub(1);
        let Some(intent) = read_backs::intent(context, &event.call, self.is_es) else {
            return;
        };
        let (grid, len) = (intent.reading.grid, intent.reading.len());
        let is_known = (self.read_backs.iter()).any(|it| (it.site, it.grid) == (event.site, grid));
        let most = self.choice.most_bytes.saturating_mul(TOTAL_SIZE_FACTOR);
        if !is_known && self.bytes + len <= most {
            self.bytes += len;
            self.read_backs.extend(intent.fetch(event, paused));
        }
    }

    /// Ends the recording. A dispatch that is still open never returned.
    pub fn close(&mut self) {
        let mut open: Vec<Open> = self.open.drain().map(|(_, open)| open).collect();
        open.sort_by_key(|open| open.number);
        for open in open {
            self.give_up(&open.title, "the program ended before it returned");
        }
        let run = self.run.take().filter(|run| !run.steps.is_empty());
        self.finished.extend(run);
    }
}

fn title(running: &Running, number: u64) -> String {
    format!("dispatch {number} (`{}`)", running.kernel.name)
}
