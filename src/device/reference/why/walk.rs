//! Runs one invocation again, and notes its variables after each line.
//!
//! Marks tell where the invocation is. A line is over when a mark of another line comes, or one of
//! its own comes again. A variable changes only after the mark of its new value, so its registers
//! still hold what that line left.

use std::collections::VecDeque;
use std::rc::Rc;

use super::links::show;
use super::recorder::stored_bits;
use super::replay::Replay;
use crate::device::reference::history::Run;
use crate::device::reference::machine::code::Instruction;
use crate::device::reference::machine::group::Group;
use crate::device::reference::machine::memory::Bank;
use crate::device::reference::machine::registers::Register;
use crate::device::reference::machine::schedule::Tracer;
use crate::model::walk::{SharedStore, Stop, Walk};
use crate::model::words::tuple;
use crate::model::{LinkKind, Place, Result, invalid};

/// The lines that are kept on either side of the time that was asked for.
const STOPS_AROUND: usize = 5_000;
const MOST_SHARED_STORES: usize = 1 << 20;

pub fn walk(run: &Rc<Run>, invocation: [u32; 3], time: u32) -> Result<Walk> {
    let Some((group, lane)) = run.grid.group_and_lane(invocation) else {
        return Err(invalid!(
            "{} has no invocation {}",
            run.moment,
            tuple(invocation)
        ));
    };
    let replay = Replay::new(run)?;
    let unit = run.program.shader().unit;
    let lines = replay
        .lowered
        .marks
        .iter()
        .map(|mark| unit.sources.line(unit.span(&mark.tokens)));
    let mut walker = Walker {
        replay: &replay,
        lines: lines.collect(),
        group,
        lane,
        wanted_time: time,
        time: 0,
        line: None,
        stops: VecDeque::new(),
        later_stops: 0,
        shared_stores: Vec::new(),
        is_cut: false,
    };
    replay.run_again(Some(group), &mut walker);
    let shared = replay.lowered.tables.shared.iter();
    Ok(Walk {
        moment: run.moment,
        invocation,
        shared: shared
            .map(|variable| (variable.name.clone(), variable.layout.clone()))
            .collect(),
        stops: walker.stops.into(),
        shared_stores: walker.shared_stores,
        is_cut: walker.is_cut,
    })
}

struct Walker<'a> {
    replay: &'a Replay,
    /// By mark.
    lines: Vec<Place>,
    group: u32,
    lane: usize,
    wanted_time: u32,
    /// How many instructions the group has run, as a trace counts them.
    time: u32,
    /// The marks of the last stop, and the position of the latest of them.
    line: Option<(Vec<u32>, usize)>,
    stops: VecDeque<Stop>,
    later_stops: usize,
    shared_stores: Vec<SharedStore>,
    is_cut: bool,
}

impl Tracer for Walker<'_> {
    fn after(&mut self, position: usize, group: &Group) {
        if group.index != self.group || self.later_stops > STOPS_AROUND {
            return;
        }
        self.time += 1;
        let code = &self.replay.lowered.code;
        let instruction = &code.instructions[position];
        self.note_shared_stores(instruction, group);
        if group.active.list.binary_search(&self.lane).is_err() {
            return;
        }
        match instruction {
            Instruction::Mark(marking) => self.meet(marking.number, &marking.to, position, group),
            // No later mark may come to show what these have done.
            Instruction::Copy { .. }
            | Instruction::Scatter { .. }
            | Instruction::Store(_)
            | Instruction::Atomic(_) => {
                let next = code.instructions.get(position + 1);
                if !matches!(
                    next,
                    Some(Instruction::Copy { .. } | Instruction::Scatter { .. })
                ) {
                    self.update_last_stop(group);
                }
            }
            _ => {}
        }
    }
}

impl Walker<'_> {
    fn note_shared_stores(&mut self, instruction: &Instruction, group: &Group) {
        for &lane in &group.active.list {
            for (bank, bits) in stored_bits(instruction, group, lane) {
                let Bank::Shared(variable) = bank else { return };
                if self.shared_stores.len() >= MOST_SHARED_STORES {
                    (self.is_cut, self.later_stops) = (true, usize::MAX);
                    return;
                }
                for word in bits.start as usize / 32..bits.end as usize / 32 {
                    let (time, bits) = (self.time, group.bank(bank).get(word));
                    self.shared_stores.push(SharedStore {
                        time,
                        variable,
                        word,
                        bits,
                    });
                }
            }
        }
    }

    fn meet(&mut self, number: u32, value: &[Register], position: usize, group: &Group) {
        let (mark, line) = (
            &self.replay.lowered.marks[number as usize],
            &self.lines[number as usize],
        );
        let goes_on =
            self.line
                .as_ref()
                .zip(self.stops.back())
                .is_some_and(|((marks, _), stop)| {
                    !marks.contains(&number) && stop.line == *line && stop.depth == mark.depth
                });
        if !goes_on && !self.begin_stop(line.clone(), mark.depth) {
            return;
        }
        let (marks, latest) = self.line.get_or_insert_default();
        marks.push(number);
        *latest = position;
        let value = match mark.kind {
            LinkKind::Unset => "never set".into(),
            _ => self.show(value, group),
        };
        if let Some(stop) = self.stops.back_mut() {
            stop.values.push((mark.text.clone(), value));
        }
        self.update_last_stop(group);
    }

    /// False once there are enough.
    fn begin_stop(&mut self, line: Place, depth: u32) -> bool {
        if self.time > self.wanted_time {
            self.later_stops += 1;
        } else if self.stops.len() == STOPS_AROUND {
            self.stops.pop_front();
            self.is_cut = true;
        }
        if self.later_stops > STOPS_AROUND {
            self.is_cut = true;
            return false;
        }
        self.line = None;
        self.stops.push_back(Stop {
            line,
            depth,
            time: self.time,
            values: Vec::new(),
            variables: Vec::new(),
        });
        true
    }

    fn update_last_stop(&mut self, group: &Group) {
        let (Some((_, position)), Some(depth)) =
            (&self.line, self.stops.back().map(|stop| stop.depth))
        else {
            return;
        };
        let module = self.replay.run.program.shader().module;
        let visible = self.replay.lowered.lifetimes.iter().filter(|lifetime| {
            lifetime.positions.contains(position) && lifetime.depth.is_none_or(|own| own == depth)
        });
        let variables = visible.map(|lifetime| {
            let name = module.variables[lifetime.variable].name.to_string();
            (name, self.show(&lifetime.registers, group))
        });
        let variables = variables.collect();
        if let Some(stop) = self.stops.back_mut() {
            (stop.variables, stop.time) = (variables, self.time);
        }
    }

    fn show(&self, value: &[Register], group: &Group) -> String {
        let numbers: Vec<_> = value
            .iter()
            .map(|scalar| group.registers.number(*scalar, self.lane))
            .collect();
        show(numbers.iter())
    }
}
