//! Why a dispatch that could write a location did not.
//!
//! Nothing says which invocation was *meant* to write it. The usual answer is the one whose id is
//! the texel's coordinates or the element's index. That is taken only if the nearest location that
//! was written bears it out, or if none was.

use std::rc::Rc;

use super::replay::{Replay, Replays};
use super::trace::{Role, Trace, Writer};
use crate::device::reference::history::location_bits;
use crate::device::reference::machine::code::Instruction;
use crate::device::reference::machine::memory::{Bank, Words};
use crate::model::Layout;
use crate::model::region::coordinates;
use crate::model::words::{dimensions, tuple};
use crate::plan::views::{Facts, View};

/// The reason in words, and the nodes of one invocation that show it.
pub struct Absence {
    pub reason: String,
    pub evidence: Option<Evidence>,
}

pub struct Evidence {
    pub group: u32,
    pub lane: usize,
    pub trace: Rc<Trace>,
    pub nodes: Vec<u32>,
}

/// A location that a dispatch left alone.
pub struct Gap<'a> {
    pub replay: &'a Replay,
    pub slot: usize,
    pub facts: &'a Facts,
    pub location: usize,
    pub writers: &'a Words,
}

impl Gap<'_> {
    pub fn explain(&self, replays: &mut Replays) -> Absence {
        let (grid, moment) = (&self.replay.run.grid, self.replay.run.moment);
        let nearest = self.nearest_written();
        let own_id = self.id_for(self.location);
        let is_usual = |&(location, writer): &(usize, Writer)| {
            self.id_for(location) == Some(self.global_id(writer.group, writer.lane))
        };
        let Some(id) = own_id.filter(|_| nearest.as_ref().is_none_or(is_usual)) else {
            return self.by_nearest(nearest, replays);
        };
        let Some((group, lane)) = grid.group_and_lane(id) else {
            let (groups, size) = (dimensions(grid.groups), dimensions(grid.local_size));
            let reason = format!(
                "no invocation had the id {}, as {moment} ran {groups} groups of {size}",
                tuple(id)
            );
            return Absence {
                reason,
                evidence: None,
            };
        };
        let Some(trace) = replays.trace(self.replay, group, lane) else {
            return Absence {
                reason: format!("{moment} did not store there"),
                evidence: None,
            };
        };
        let stores = (0..).zip(&trace.nodes).filter(|(_, node)| {
            matches!(node.role, Role::Stored { .. } | Role::Astray)
                && self.stores_here(node.position as usize)
        });
        let last_store = stores.map(|(index, _)| index).last();
        let passed = trace
            .turned_away
            .iter()
            .filter(|(position, _)| self.stores_here(**position));
        let mut branches: Vec<u32> = passed.map(|(_, branch)| *branch).collect();
        branches.sort_unstable();
        let (fate, nodes) = match last_store {
            None => ("was turned away before its store", branches),
            Some(store) => ("stored to another place", vec![store]),
        };
        Absence {
            reason: format!("in {moment}, invocation {} {fate}", tuple(id)),
            evidence: Some(Evidence {
                group,
                lane,
                trace,
                nodes,
            }),
        }
    }

    /// The shader has some other way from ids to locations, which the nearest store shows.
    fn by_nearest(&self, nearest: Option<(usize, Writer)>, replays: &mut Replays) -> Absence {
        let moment = self.replay.run.moment;
        let Some((_, Writer { group, lane, time })) = nearest else {
            return Absence {
                reason: format!("{moment} stored nothing to it"),
                evidence: None,
            };
        };
        let id = tuple(self.global_id(group, lane));
        let evidence = replays.trace(self.replay, group, lane).map(|trace| {
            let nodes = trace.at(time).map(|(index, _)| index).take(1).collect();
            Evidence {
                group,
                lane,
                trace,
                nodes,
            }
        });
        let reason =
            format!("no store of {moment} went there, and the nearest is by invocation {id}");
        Absence { reason, evidence }
    }

    fn stores_here(&self, position: usize) -> bool {
        let setting = self.replay.setting();
        let bank = match &setting.code.instructions[position] {
            Instruction::Store(store) => store.bank,
            Instruction::Atomic(atomic) => atomic.bank,
            _ => return false,
        };
        setting.key(bank, 0, 0).0 == setting.key(Bank::Slot(self.slot), 0, 0).0
    }

    fn nearest_written(&self) -> Option<(usize, Writer)> {
        let len = self.facts.locations();
        let around = (1..len).flat_map(|by| [self.location.wrapping_sub(by), self.location + by]);
        let location = around.into_iter().find(|at| self.writers.get(*at) != 0)?;
        let bit = location as u64 * location_bits(self.facts);
        Some((
            location,
            self.replay
                .last_writer(self.slot, bit, self.writers.get(location) - 1)?,
        ))
    }

    /// The coordinates or the index by which the shader knows a location.
    fn id_for(&self, location: usize) -> Option<[u32; 3]> {
        let run = &self.replay.run;
        let (view, role) = (
            &run.conditions.bindings[self.slot].as_ref()?.view,
            &run.interface.variables[self.slot].role,
        );
        let span = view.span(role);
        match view {
            View::Image { region, .. } => span
                .contains(&location)
                .then(|| coordinates(region.size, location - span.start)),
            View::Buffer(_) => {
                let (offset, layout) = ((4 * location).checked_sub(span.start)?, role.layout()?);
                let field = layout
                    .fields()
                    .iter()
                    .rfind(|field| field.offset <= offset)?;
                match field.layout {
                    Layout::Array { stride, .. } => {
                        Some([((offset - field.offset) / stride.max(1)) as u32, 0, 0])
                    }
                    _ => None,
                }
            }
        }
    }

    fn global_id(&self, group: u32, lane: usize) -> [u32; 3] {
        self.replay.run.grid.global_id(group as usize, lane)
    }
}
