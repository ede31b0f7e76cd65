//! Decides which shadows a dispatch needs, and which of them the device has room for.

use crate::exec::Session;
use crate::exec::planned::Planned;
use crate::model::words::thousands;
use crate::model::{Access, Addressing, Code, NotChecked, Role, Variable};
use crate::plan::groups;
use crate::plan::views::{Facts, View};
use crate::sanitize::arena;
use crate::sanitize::setup::{Memory, Setup, Slot, Space};

impl Session {
    /// Words that the arena may have.
    pub(super) fn arena_capacity(&self) -> usize {
        self.device
            .driver()
            .limit("GL_MAX_SHADER_STORAGE_BLOCK_SIZE")
            .min(1 << 30) as usize
            / 4
    }

    /// The setup, and the resource of each of its memories.
    pub(super) fn setup(&mut self, planned: &Planned) -> (Setup, Vec<usize>) {
        let interface = &planned.prepared.built.interface;
        let expected = |code: &Code| {
            self.rules
                .expected_findings
                .iter()
                .any(|(expected, _)| expected == code)
        };
        let silenced: Vec<Code> = self
            .rules
            .allow
            .iter()
            .copied()
            .filter(|code| !expected(code))
            .collect();
        let tracks_races =
            !(silenced.contains(&Code::Race) && silenced.contains(&Code::PossibleRace));
        let unbound = |variable: &Variable| Slot {
            name: variable.name.clone(),
            memory: None,
            format: None,
            levels: 1,
            layout: variable.role.layout().cloned(),
        };
        let (mut slots, mut memories, mut resources): (Vec<Slot>, Vec<Memory>, Vec<usize>) = (
            interface.variables.iter().map(unbound).collect(),
            Vec::new(),
            Vec::new(),
        );
        for bound in planned
            .bound
            .iter()
            .filter(|bound| !matches!(bound.variable.role, Role::Uniform(_) | Role::Counters(_)))
        {
            let live = self.resources.live(bound.resource);
            let memory = resources
                .iter()
                .position(|&id| id == bound.resource)
                .unwrap_or_else(|| {
                    let space = if matches!(live.facts, Facts::Image { .. }) {
                        Space::Image
                    } else {
                        Space::Buffer
                    };
                    let is_alone = planned
                        .bound
                        .iter()
                        .filter(|other| other.resource == bound.resource)
                        .count()
                        == 1;
                    let addressing = if is_alone {
                        bound.variable.addressing
                    } else {
                        Addressing::default()
                    };
                    let tracks_init = live.written.is_some();
                    memories.push(Memory {
                        space,
                        access: Access::empty(),
                        tracks_init,
                        tracks_races: tracks_races
                            && addressing.own_axes < groups::axes(planned.grid.invocations()),
                        // A read of what is unwritten is matched with its race by the word.
                        by_vector: addressing.whole_vectors
                            && !(tracks_init && bound.variable.access.observes()),
                        traced: false,
                    });
                    resources.push(bound.resource);
                    resources.len() - 1
                });
            memories[memory].access |= bound.variable.access;
            slots[bound.index].memory = Some(memory);
            if let View::Image { shape, format, .. } = bound.view {
                memories[memory].traced |=
                    self.settings.trace && bound.variable.access.contains(Access::WRITE);
                slots[bound.index].format = Some(format);
                slots[bound.index].levels = if matches!(bound.variable.role, Role::Sampler { .. }) {
                    shape.levels
                } else {
                    1
                };
            }
        }
        self.shed(&mut memories, &resources, planned);
        let has_shared_room =
            interface.shared_bytes * 2 < self.device.context.limits().shared_bytes.into();
        let (local_size, loop_budget, coverage) = (
            planned.grid.local_size,
            self.rules.loop_budget.clamp(1, u32::MAX - 2),
            self.settings.coverage,
        );
        (
            Setup {
                local_size,
                slots,
                memories,
                loop_budget,
                silenced,
                coverage,
                has_shared_room,
            },
            resources,
        )
    }

    /// Gives up the largest shadows until the rest fit.
    fn shed(&mut self, memories: &mut [Memory], resources: &[usize], planned: &Planned) {
        let room = self.arena_capacity().saturating_sub(arena::reserved_words(
            planned.prepared.built.interface.shared_bytes > 0,
        ));
        let locations: Vec<usize> = resources
            .iter()
            .map(|&id| self.resources.live(id).locations())
            .collect();
        let words =
            |memories: &[Memory], index: usize| memories[index].shadow_words(locations[index]);
        while (0..memories.len())
            .map(|index| words(memories, index))
            .sum::<usize>()
            > room
        {
            let optional = (0..memories.len())
                .filter(|&index| memories[index].traced || memories[index].planes().words > 0);
            let Some(largest) =
                optional.max_by_key(|&index| (memories[index].traced, words(memories, index)))
            else {
                return;
            };
            if !std::mem::take(&mut memories[largest].traced) {
                memories[largest].tracks_races = false;
                let name = planned
                    .bound
                    .iter()
                    .find(|bound| bound.resource == resources[largest])
                    .map_or("", |bound| bound.name);
                let reason = format!(
                    "the shadow of `{name}`, with {} locations, does not fit in a storage block of this device",
                    thousands(locations[largest])
                );
                self.ledger
                    .not_checked(NotChecked::new(Code::Race, reason), &self.rules);
            }
        }
    }
}
