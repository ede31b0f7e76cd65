//! Runs groups of an earlier dispatch again, and keeps the traces that it got.
//!
//! Where groups are independent, one is run alone. Where atomics or races tie them together, the
//! whole dispatch is run, though only a few groups are traced.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::control::Control;
use super::recorder::{Recorder, Setting, Writers};
use super::trace::{Trace, Writer};
use crate::device::reference::behaviour::Behaviour;
use crate::device::reference::history::{Run, location_bits};
use crate::device::reference::lower::{self, Conditions, Lowered, Request};
use crate::device::reference::machine::group::Surroundings;
use crate::device::reference::machine::memory::{Bank, Words};
use crate::device::reference::machine::schedule;
use crate::device::reference::machine::schedule::Tracer;
use crate::model::Result;
use crate::plan::groups::volume;

/// The nodes that all traces together may have.
const MOST_NODES: usize = 12_000_000;

/// How often a dispatch whose groups depend on each other is run again.
const MOST_WHOLE_RUNS: u32 = 6;

/// How many groups such a run traces, up to the one that is asked for.
const TRACED_GROUPS: u32 = 32;

/// One dispatch, in marked code.
pub struct Replay {
    pub run: Rc<Run>,
    pub lowered: Lowered,
    slots: Vec<(usize, u64)>,
    /// By slot: a copy of what the dispatch both reads and changes. Each run leaves it as it was.
    scratch: Vec<Option<Words>>,
    state: RefCell<State>,
}

struct State {
    control: Control,
    traces: HashMap<(u32, usize), Rc<Trace>>,
    /// The groups of which some lane has been traced.
    visited: HashSet<u32>,
    /// As the dispatch left them, for the groups that have been run.
    writers: Writers,
    ran: HashSet<u32>,
    runs: u32,
}

#[derive(Default)]
pub struct Replays {
    by_run: HashMap<*const Run, Rc<Replay>>,
    nodes: usize,
}

impl Replays {
    pub fn of(&mut self, run: &Rc<Run>) -> Result<Rc<Replay>> {
        if let Some(known) = self.by_run.get(&Rc::as_ptr(run)) {
            return Ok(Rc::clone(known));
        }
        let replay = Rc::new(Replay::new(run)?);
        self.by_run.insert(Rc::as_ptr(run), Rc::clone(&replay));
        Ok(replay)
    }

    /// `None` if that would take too much memory or time.
    pub fn trace(&mut self, replay: &Replay, group: u32, lane: usize) -> Option<Rc<Trace>> {
        let state = &mut *replay.state.borrow_mut();
        let is_tied = !replay.run.has_independent_groups;
        // A chain that has come to a second lane of a group will mostly come to more.
        let nearby = |other: u32, _: usize| other <= group && group - other < TRACED_GROUPS;
        let alone = |other: u32, other_lane: usize| (other, other_lane) == (group, lane);
        let is_known = |state: &State| state.traces.contains_key(&(group, lane));
        let tries: [&dyn Fn(u32, usize) -> bool; 2] = [&nearby, &alone];
        let first = usize::from(!is_known(state) && state.visited.insert(group) && !is_tied);
        for is_wanted in &tries[first..] {
            if is_known(state)
                || self.nodes > MOST_NODES
                || (is_tied && state.runs >= MOST_WHOLE_RUNS)
            {
                break;
            }
            for (who, trace) in replay.record(state, group, is_wanted).into_iter().flatten() {
                self.nodes += trace.nodes.len();
                state.traces.entry(who).or_insert(trace.into());
            }
        }
        state.traces.get(&(group, lane)).cloned()
    }
}

impl Replay {
    pub fn new(run: &Rc<Run>) -> Result<Self> {
        let lowered = lower::lower(Request {
            shader: run.program.shader(),
            interface: &run.interface,
            uniforms: &run.program.uniforms,
            conditions: &Conditions {
                is_marked: true,
                ..run.conditions.clone()
            },
            behaviour: &Behaviour::default(),
        })?;
        let resource = |slot: usize| {
            run.inputs[slot]
                .as_ref()
                .map(|input| input.version.resource)
        };
        let (mut slots, mut scratch) = (Vec::new(), Vec::new());
        for (slot, input) in run.inputs.iter().enumerate() {
            let first = (0..slot)
                .find(|&earlier| resource(earlier) == resource(slot))
                .unwrap_or(slot);
            slots.push((
                first,
                input
                    .as_ref()
                    .map_or(32, |input| location_bits(&input.version.facts)),
            ));
            let changed = input
                .as_ref()
                .filter(|input| input.is_changed && first == slot);
            scratch.push(changed.and_then(|input| input.contents.as_deref().cloned()));
        }
        let (traces, visited, writers, ran) = Default::default();
        let state = State {
            control: Control::of(&lowered.code),
            traces,
            visited,
            writers,
            ran,
            runs: 0,
        };
        Ok(Self {
            run: Rc::clone(run),
            lowered,
            slots,
            scratch,
            state: state.into(),
        })
    }

    pub fn setting(&self) -> Setting<'_> {
        Setting {
            code: &self.lowered.code,
            marks: &self.lowered.marks,
            slots: &self.slots,
        }
    }

    /// Who last wrote a bit of a slot, given the group that did.
    pub fn last_writer(&self, slot: usize, bit: u64, group: u32) -> Option<Writer> {
        let state = &mut *self.state.borrow_mut();
        let has_run = if self.run.has_independent_groups {
            state.ran.contains(&group)
        } else {
            state.runs > 0
        };
        if !has_run {
            self.record(state, group, &|_, _| false);
        }
        state
            .writers
            .get(&self.setting().key(Bank::Slot(slot), 0, bit))
            .copied()
    }

    /// Runs a group and any that it depends on, or else all groups. It is for the caller to undo
    /// their stores.
    pub fn run_again(&self, group: Option<u32>, tracer: &mut impl Tracer) {
        let (run, nothing) = (&*self.run, Words::default());
        let words = |&(first, _): &(usize, u64)| {
            let kept = run.inputs[first]
                .as_ref()
                .and_then(|input| input.contents.as_deref());
            self.scratch[first].as_ref().or(kept).unwrap_or(&nothing)
        };
        let slots: Vec<&Words> = self.slots.iter().map(words).collect();
        let around = Surroundings::unobserved(
            &run.grid,
            &run.uniforms,
            &slots,
            run.conditions.subgroup_size,
            run.conditions.setup.loop_budget,
        );
        let groups = match group.filter(|_| run.has_independent_groups) {
            Some(group) => group as usize..group as usize + 1,
            None => 0..volume(run.grid.groups) as usize,
        };
        schedule::in_turn(&self.lowered.code, &around, groups, tracer);
    }

    fn record(
        &self,
        state: &mut State,
        group: u32,
        is_wanted: &dyn Fn(u32, usize) -> bool,
    ) -> Option<HashMap<(u32, usize), Trace>> {
        let mut recorder = Recorder::new(self.setting(), &mut state.control, is_wanted);
        self.run_again(Some(group), &mut recorder);
        let (traces, mut writers) = (recorder.take_traces(), recorder.writers);
        writers.retain(|(bank, ..), _| matches!(bank, Bank::Slot(_)));
        self.undo(&writers);
        state.writers.extend(writers);
        state.ran.insert(group);
        state.runs += 1;
        traces
    }

    fn undo(&self, writers: &Writers) {
        for &(bank, _, location) in writers.keys() {
            if let Bank::Slot(slot) = bank
                && let (Some(scratch), Some(input)) = (&self.scratch[slot], &self.run.inputs[slot])
                && let Some(before) = &input.contents
            {
                let bytes = self.slots[slot].1 as usize / 8;
                let start = location as usize * bytes;
                scratch.write_bytes(start, &before.bytes(start, bytes));
            }
        }
    }
}
