//! The flow of control in one work group.
//!
//! A *strand* is a set of lanes that are at one instruction. A branch splits a strand, and the one
//! that is earliest in the code always runs. Code lies in the order of the source, so a strand that
//! has jumped ahead is caught up by the rest, and they go on as one: after an `if`, after a loop
//! and after a call. That is what subgroup functions rely on.
//!
//! The one exception is a strand that is *stuck*: it goes round a loop that waits on memory, and
//! nothing changes. It is put aside until the others have run, as one of them may hold the lock.

use super::code::{Code, Instruction};
use super::group::Group;
use super::lanes::Lanes;
use super::registers::Register;
use super::seen::Seen;
use super::step::step;
use crate::sanitize::divergence::Divergent;
use crate::sanitize::records::{Arrival, Example};

/// Turns of a waiting loop, with no change to memory, after which its strand counts as stuck.
const IDLE_TURNS: u32 = 4;

/// Turns after which it gives way even so, since it may be counting its own tries in memory.
const BUSY_TURNS: u32 = 1024;

/// Why a group stopped running.
#[derive(Clone, Copy, PartialEq)]
pub enum Stop {
    Finished,
    /// All of it waits, perhaps for another group. It can be run again.
    Stuck {
        changed_memory: bool,
    },
    RanAway,
}

/// Is told of each instruction once it has been carried out, with the lanes that ran it.
pub trait Tracer {
    fn after(&mut self, position: usize, group: &Group);
}

impl Tracer for () {
    #[inline]
    fn after(&mut self, _: usize, _: &Group) {}
}

#[derive(Default)]
pub struct Strands {
    /// Those that could run, each with its next instruction. The earliest is last.
    ready: Vec<(usize, Lanes)>,
    stuck: Vec<(usize, Lanes)>,
    /// Each with the position of its barrier.
    at_barriers: Vec<(usize, Lanes)>,
    /// By lane, the iterations of all loops so far.
    spent: Vec<u32>,
    idle_turns: u32,
    busy_turns: u32,
    has_progressed: bool,
}

impl Strands {
    /// Puts every lane at the first instruction.
    pub fn begin(&mut self, lanes: usize) {
        let mut spent = std::mem::take(&mut self.spent);
        spent.clear();
        spent.resize(lanes, 0);
        *self = Self {
            ready: vec![(0, Lanes::first(lanes))],
            spent,
            ..Self::default()
        };
    }

    pub fn run(
        &mut self,
        code: &Code,
        group: &mut Group,
        seen: &mut Seen,
        tracer: &mut impl Tracer,
    ) -> Stop {
        loop {
            while let Some((position, lanes)) = self.ready.pop() {
                group.active.switch_to(lanes);
                if let Some(stop) = self.run_strand(position, code, group, seen, tracer) {
                    return stop;
                }
            }
            if !self.stuck.is_empty() {
                self.wake_stuck();
            } else if !self.at_barriers.is_empty() {
                self.leave_barriers(code, group, seen);
            } else {
                return Stop::Finished;
            }
        }
    }

    /// Runs the active lanes until they end, wait, or are no longer the earliest.
    fn run_strand(
        &mut self,
        mut position: usize,
        code: &Code,
        group: &mut Group,
        seen: &mut Seen,
        tracer: &mut impl Tracer,
    ) -> Option<Stop> {
        loop {
            if self.ready.last().is_some_and(|(next, _)| *next <= position) {
                self.make_ready(position, group.active.set);
                return None;
            }
            let instruction = code.instructions.get(position)?;
            step(instruction, group, seen);
            tracer.after(position, group);
            position = match *instruction {
                Instruction::Jump(to) => to,
                Instruction::Branch {
                    condition,
                    when,
                    to,
                } => self
                    .branch(taken(condition, when, group), to, group)
                    .unwrap_or(position + 1),
                Instruction::Repeat { to, waits } if waits && self.is_stuck(group) => {
                    return self.give_way(to, group);
                }
                Instruction::Repeat { to, .. } => to,
                Instruction::Iterate(counted) if !self.iterate(counted, code, group, seen) => {
                    return Some(Stop::RanAway);
                }
                Instruction::Barrier { .. } => {
                    self.at_barriers.push((position, group.active.set));
                    return None;
                }
                _ => position + 1,
            };
        }
    }

    fn make_ready(&mut self, position: usize, lanes: Lanes) {
        match self
            .ready
            .binary_search_by(|(other, _)| position.cmp(other))
        {
            Ok(same) => self.ready[same].1 = lanes.with(&self.ready[same].1),
            Err(place) => self.ready.insert(place, (position, lanes)),
        }
    }

    /// Gives `to` if all the active lanes jump.
    fn branch(&mut self, taken: Taken, to: usize, group: &mut Group) -> Option<usize> {
        match taken {
            Taken::ByAll => return Some(to),
            Taken::ByNone => {}
            Taken::By(lanes) => {
                self.make_ready(to, lanes);
                group.active.switch_to(group.active.set.without(&lanes));
            }
        }
        None
    }

    fn is_stuck(&mut self, group: &mut Group) -> bool {
        let has_changed = std::mem::take(&mut group.has_changed_memory);
        self.has_progressed |= has_changed;
        self.idle_turns = if has_changed { 0 } else { self.idle_turns + 1 };
        self.busy_turns += 1;
        self.idle_turns >= IDLE_TURNS || self.busy_turns >= BUSY_TURNS
    }

    /// Lets the group's other strands run, or if there are none, other groups.
    fn give_way(&mut self, position: usize, group: &Group) -> Option<Stop> {
        let was_busy = self.busy_turns >= BUSY_TURNS;
        (self.idle_turns, self.busy_turns) = (0, 0);
        self.stuck.push((position, group.active.set));
        if !self.ready.is_empty() {
            return None;
        }
        self.wake_stuck();
        let changed_memory = std::mem::take(&mut self.has_progressed) && !was_busy;
        Some(Stop::Stuck { changed_memory })
    }

    fn wake_stuck(&mut self) {
        for (position, lanes) in std::mem::take(&mut self.stuck) {
            self.make_ready(position, lanes);
        }
    }

    /// Tells whether every active lane is still within its budget.
    fn iterate(&mut self, counted: usize, code: &Code, group: &mut Group, seen: &mut Seen) -> bool {
        let (budget, mut is_over) = (group.around.loop_budget, false);
        let iterations = group.registers.words_mut(code.loops[counted].iterations);
        let mut count = |iterations: &mut u32, spent: &mut u32| {
            *iterations += 1;
            *spent += 1;
            is_over |= *spent > budget;
        };
        if group.active.has_gaps() {
            for &lane in &group.active.list {
                count(&mut iterations[lane], &mut self.spent[lane]);
            }
        } else {
            // The compiler vectorises this form.
            let span = &group.active.span;
            let lanes = iterations[span.clone()]
                .iter_mut()
                .zip(&mut self.spent[span.clone()]);
            lanes.for_each(|(iterations, spent)| count(iterations, spent));
        }
        if !is_over {
            return true;
        }
        for &lane in group
            .active
            .list
            .iter()
            .filter(|lane| self.spent[**lane] > budget)
        {
            // Of the loops that it is in, the one that has run longest is to blame.
            let around = loops_around(code, Some(counted));
            let turns = |index: &usize| group.registers.words(code.loops[*index].iterations)[lane];
            let longest = around.min_by_key(|index| !turns(index)).unwrap_or(counted);
            let mut site = code.loops[longest].site;
            site.call_path = Example::NO_CALL_PATH;
            if group.is_observed {
                seen.fail(site, group, lane, [[turns(&longest), 0, 0, 0], [0; 4]]);
            }
        }
        seen.ran_away = true;
        false
    }

    /// Every lane has ended or come to a barrier. If they did not all come alike, they go on as
    /// they would on hardware that does not hang.
    fn leave_barriers(&mut self, code: &Code, group: &mut Group, seen: &mut Seen) {
        let waiting = std::mem::take(&mut self.at_barriers);
        let everyone = Lanes::first(group.registers.lanes);
        if group.is_observed && waiting[0].1 != everyone {
            let arrivals = arrivals(&waiting, code, group);
            if arrivals.iter().any(|arrival| *arrival != arrivals[0]) {
                let barrier = arrivals.iter().map(|arrival| arrival.barrier).max();
                let this = Divergent {
                    first_group: group.index,
                    groups: 1,
                };
                seen.diverge(barrier.unwrap_or(0), this, arrivals);
                group.is_observed = false;
            }
        }
        group.epoch += 1;
        for (position, lanes) in waiting {
            self.make_ready(position + 1, lanes);
        }
    }
}

/// Which of the active lanes a branch is taken by.
enum Taken {
    ByAll,
    ByNone,
    By(Lanes),
}

fn taken(condition: Register, when: bool, group: &Group) -> Taken {
    let (conditions, mut active) = (group.registers.words(condition), &group.active.list[..]);
    if group.registers.is_uniform(condition, &group.active) {
        active = active.get(..1).unwrap_or_default();
    }
    let jumps = |lane: &&usize| (conditions[**lane] != 0) == when;
    match active.iter().filter(jumps).count() {
        0 => Taken::ByNone,
        count if count == active.len() => Taken::ByAll,
        _ => {
            let mut lanes = Lanes::default();
            active
                .iter()
                .filter(jumps)
                .for_each(|&lane| lanes.insert(lane));
            Taken::By(lanes)
        }
    }
}

/// From the innermost out.
fn loops_around(code: &Code, innermost: Option<usize>) -> impl Iterator<Item = usize> {
    std::iter::successors(innermost, |index| code.loops[*index].outer)
}

/// Where each lane is. Its `way` tells the call and the iteration that brought it there.
fn arrivals(waiting: &[(usize, Lanes)], code: &Code, group: &Group) -> Vec<Arrival> {
    let mut arrivals = vec![Arrival { barrier: 0, way: 1 }; group.registers.lanes];
    let mut ways: Vec<(usize, Vec<u32>)> = Vec::new();
    for (position, lanes) in waiting {
        let Instruction::Barrier { number, within } = code.instructions[*position] else {
            continue;
        };
        lanes.for_each(|lane| {
            let turns = |index: usize| group.registers.words(code.loops[index].iterations)[lane];
            let way = (*position, loops_around(code, within).map(turns).collect());
            let known = ways
                .iter()
                .position(|known| *known == way)
                .unwrap_or(ways.len());
            ways.extend((known == ways.len()).then_some(way));
            arrivals[lane] = Arrival {
                barrier: number + 1,
                way: known as u32 + 1,
            };
        });
    }
    arrivals
}
