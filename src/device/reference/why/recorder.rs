//! Makes the traces of some invocations as their groups run, and notes who writes what.
//!
//! A node's sources are of three kinds: the registers that it was computed from, the branch that
//! let it run, and any branch that passed over a write to one of those registers.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;

use super::control::Control;
use super::trace::{Node, Role, Source, Trace, Writer};
use crate::device::reference::machine::code::{Code, Field, Instruction, Scope, Transfer};
use crate::device::reference::machine::group::Group;
use crate::device::reference::machine::labels::Flow;
use crate::device::reference::machine::memory::{Bank, NOWHERE};
use crate::device::reference::machine::registers::Register;
use crate::device::reference::machine::sampler::Lookup;
use crate::device::reference::machine::schedule::Tracer;
use crate::device::reference::marks::Mark;

/// The nodes that one run may make.
const MOST_NODES: usize = 3_000_000;

/// Who last wrote each location. A bank that is a slot stands for all slots with its resource, and
/// a shared variable goes with its group.
pub type Writers = HashMap<(Bank, u32, u64), Writer>;

/// What a recorder needs to know of a dispatch's code.
pub struct Setting<'a> {
    pub code: &'a Code,
    pub marks: &'a [Mark],
    /// By slot: the first slot that has the same resource, and the bits of one location there.
    pub slots: &'a [(usize, u64)],
}

impl Setting<'_> {
    pub fn key(&self, bank: Bank, group: u32, bit: u64) -> (Bank, u32, u64) {
        match bank {
            Bank::Slot(slot) => (Bank::Slot(self.slots[slot].0), 0, bit / self.slots[slot].1),
            _ => (bank, group, bit / 32),
        }
    }

    /// The mark that a store, or a write to a variable, has just before it.
    pub fn mark_before(&self, position: usize) -> Option<&Mark> {
        self.code.instructions[..position]
            .iter()
            .rev()
            .find_map(|instruction| match instruction {
                Instruction::Mark(marking) => Some(&self.marks[marking.number as usize]),
                _ => None,
            })
    }
}

pub struct Recorder<'a> {
    setting: Setting<'a>,
    control: &'a mut Control,
    /// Tells the groups and lanes that get traces.
    is_wanted: &'a dyn Fn(u32, usize) -> bool,
    lanes: HashMap<(u32, usize), Lane>,
    times: HashMap<u32, u32>,
    pub writers: Writers,
    nodes: usize,
}

/// One invocation that is being traced.
#[derive(Default)]
struct Lane {
    trace: Trace,
    /// By register: the node that last wrote it.
    latest: HashMap<u32, u32>,
    /// The branches that it is within: each one's node, and its join.
    branches: Vec<(u32, usize)>,
    /// By the text that names a place in memory: the nodes of its last store there.
    stores: HashMap<String, Vec<u32>>,
}

impl<'a> Recorder<'a> {
    pub fn new(
        setting: Setting<'a>,
        control: &'a mut Control,
        is_wanted: &'a dyn Fn(u32, usize) -> bool,
    ) -> Self {
        let (lanes, times, writers) = Default::default();
        Self {
            setting,
            control,
            is_wanted,
            lanes,
            times,
            writers,
            nodes: 0,
        }
    }

    /// `None` if they grew too long.
    pub fn take_traces(&mut self) -> Option<HashMap<(u32, usize), Trace>> {
        let traces = self.lanes.drain().map(|(who, lane)| (who, lane.trace));
        (self.nodes <= MOST_NODES).then(|| traces.collect())
    }
}

impl Tracer for Recorder<'_> {
    fn after(&mut self, position: usize, group: &Group) {
        let time = self.times.entry(group.index).or_default();
        *time += 1;
        let (time, instruction) = (*time, &self.setting.code.instructions[position]);
        let mut lanes = Cow::from(&group.active.list);
        if let Instruction::Atomic(atomic) = instruction {
            lanes = atomic
                .order
                .of(lanes.len())
                .map(|index| lanes[index])
                .collect();
        }
        for &lane in lanes.iter() {
            if self.nodes <= MOST_NODES && (self.is_wanted)(group.index, lane) {
                let own = self.lanes.entry((group.index, lane)).or_default();
                let known = own.trace.nodes.len();
                let (setting, writers) = (&self.setting, &self.writers);
                Step {
                    setting,
                    writers,
                    group,
                    lane,
                    own,
                    position,
                    time,
                }
                .record(instruction, self.control);
                self.nodes += own.trace.nodes.len() - known;
            }
            for (bank, bits) in stored_bits(instruction, group, lane) {
                let writer = Writer {
                    group: group.index,
                    lane,
                    time,
                };
                for bit in bits.step_by(32) {
                    self.writers
                        .insert(self.setting.key(bank, group.index, bit), writer);
                }
            }
        }
    }
}

/// `None` where it is out of range.
fn field_bits(location: u32, unit: usize, field: &Field) -> Option<Range<u64>> {
    let start =
        8 * u64::from(location) * unit as u64 + 32 * field.word as u64 + u64::from(field.shift);
    let width = if field.register.is_wide() {
        64
    } else {
        field.bits.into()
    };
    (location != NOWHERE).then_some(start..start + width)
}

/// What one lane's store or atomic has just changed.
pub fn stored_bits(
    instruction: &Instruction,
    group: &Group,
    lane: usize,
) -> Vec<(Bank, Range<u64>)> {
    let (bank, location, unit, fields) = match instruction {
        Instruction::Store(store) => (
            store.bank,
            store.location,
            store.unit,
            Cow::from(&store.fields),
        ),
        Instruction::Atomic(atomic) => (
            atomic.bank,
            atomic.location,
            4,
            vec![Field::whole(atomic.output, atomic.word)].into(),
        ),
        _ => return Vec::new(),
    };
    let location = group.registers.words(location)[lane];
    fields
        .iter()
        .filter_map(|field| Some((bank, field_bits(location, unit, field)?)))
        .collect()
}

/// One instruction, as one lane has just run it.
struct Step<'a> {
    setting: &'a Setting<'a>,
    writers: &'a Writers,
    group: &'a Group<'a>,
    lane: usize,
    own: &'a mut Lane,
    position: usize,
    time: u32,
}

impl Step<'_> {
    fn record(&mut self, instruction: &Instruction, control: &mut Control) {
        while self
            .own
            .branches
            .pop_if(|(_, join)| *join == self.position)
            .is_some()
        {}
        match instruction {
            Instruction::Compute(computation) => {
                let mut inputs = computation.inputs[..computation.count].to_vec();
                if computation.flow == Flow::Selected {
                    inputs.remove(usize::from(self.word(inputs[2]) == 0));
                }
                self.define(computation.output, Role::Plain, self.of(&inputs));
            }
            &Instruction::Copy { to, from } => {
                self.define(to, Role::Plain, self.controlled(&[from]))
            }
            &Instruction::Declare { register, .. } => {
                self.define(register, Role::Plain, Vec::new())
            }
            Instruction::Gather { to, from } => match from.chosen(self.word(from.shift)) {
                Some(element) => self.define(*to, Role::Plain, self.of(&[element, from.shift])),
                None => self.define(*to, Role::Astray, self.of(&[from.shift])),
            },
            Instruction::Scatter { to, from } => {
                if let Some(element) = to.chosen(self.word(to.shift)) {
                    self.define(element, Role::Plain, self.controlled(&[*from, to.shift]));
                }
            }
            Instruction::Mark(marking) => {
                for (component, (&to, &from)) in (0..).zip(marking.to.iter().zip(&marking.from)) {
                    let sources = self.controlled(&[&[from], &marking.also[..]].concat());
                    self.define(
                        to,
                        Role::Marked {
                            mark: marking.number,
                            component,
                        },
                        sources,
                    );
                }
            }
            Instruction::Load(load) => self.load(load),
            Instruction::Store(store) => {
                let values: Vec<_> = store
                    .fields
                    .iter()
                    .map(|field| self.of(&[field.register]))
                    .collect();
                self.store(instruction, values);
            }
            Instruction::Atomic(atomic) => {
                let field = Field::whole(atomic.output, atomic.word);
                self.load_field(atomic.bank, atomic.location, 4, &field);
                let old = atomic.uses_old.then_some(atomic.output);
                let inputs: Vec<_> = atomic.operands.iter().copied().chain(old).collect();
                self.store(instruction, vec![self.of(&inputs)]);
            }
            Instruction::Sample {
                lookup, outputs, ..
            } => self.sample(lookup, outputs),
            Instruction::Reduce(reduction) => {
                let (lane, size) = (self.lane, self.group.around.subgroup_size);
                let takes = |other: usize| match reduction.scope {
                    Scope::Cluster(run) => other / run.clamp(1, size) == lane / run.clamp(1, size),
                    Scope::Inclusive => other / size == lane / size && other <= lane,
                    Scope::Exclusive(_) => other / size == lane / size && other < lane,
                };
                self.across(reduction.output, reduction.value, &[], takes);
            }
            &Instruction::Shuffle {
                output,
                value,
                source,
            } => {
                let size = self.group.around.subgroup_size;
                let chosen = self.lane / size * size + self.word(source) as usize;
                self.across(output, value, &[source], |other| other == chosen);
            }
            &Instruction::Branch {
                condition,
                when,
                to,
            } => self.branch(condition, when, to, control),
            Instruction::Jump(_)
            | Instruction::Repeat { .. }
            | Instruction::Iterate(_)
            | Instruction::Barrier { .. }
            | Instruction::Watch(_) => {}
        }
    }

    fn word(&self, register: Register) -> u32 {
        self.group.registers.words(register)[self.lane]
    }

    /// A constant or a built-in variable has no node.
    fn of(&self, registers: &[Register]) -> Vec<Source> {
        let latest = registers
            .iter()
            .filter_map(|register| self.own.latest.get(&register.index));
        latest.map(|&node| Source::Node(node)).collect()
    }

    /// With the branch that let this instruction run.
    fn controlled(&self, registers: &[Register]) -> Vec<Source> {
        let mut sources = self.of(registers);
        sources.extend(
            self.own
                .branches
                .last()
                .map(|&(branch, _)| Source::Node(branch)),
        );
        sources
    }

    fn add(&mut self, role: Role, bits: u64, sources: Vec<Source>) -> u32 {
        let (time, position) = (self.time, self.position as u32);
        self.own.trace.add(
            Node {
                time,
                position,
                role,
                bits,
                sources: 0..0,
            },
            sources,
        )
    }

    fn define(&mut self, register: Register, role: Role, sources: Vec<Source>) {
        let node = self.add(
            role,
            self.group.registers.bits(register, self.lane),
            sources,
        );
        self.own.latest.insert(register.index, node);
    }

    fn memory(&self, bank: Bank, bits: Range<u64>) -> Source {
        let writer = self
            .writers
            .get(&self.setting.key(bank, self.group.index, bits.start));
        Source::Memory {
            bank,
            bits,
            writer: writer.copied(),
        }
    }

    fn load(&mut self, load: &Transfer) {
        load.fields
            .iter()
            .for_each(|field| self.load_field(load.bank, load.location, load.unit, field));
    }

    fn load_field(&mut self, bank: Bank, location: Register, unit: usize, field: &Field) {
        let (mut sources, bits) = (
            self.of(&[location]),
            field_bits(self.word(location), unit, field),
        );
        let role = if bits.is_some() {
            Role::Plain
        } else {
            Role::Astray
        };
        sources.extend(
            bits.filter(|_| bank != Bank::Uniforms)
                .map(|bits| self.memory(bank, bits)),
        );
        self.define(field.register, role, sources);
    }

    /// `values` are the sources of each field. Its mark has brought in the address and the branch.
    fn store(&mut self, instruction: &Instruction, values: Vec<Vec<Source>>) {
        let stored = stored_bits(instruction, self.group, self.lane);
        let mut nodes = Vec::new();
        for (index, sources) in values.into_iter().enumerate() {
            nodes.push(match stored.get(index) {
                Some((_, bits)) => self.add(
                    Role::Stored {
                        width: (bits.end - bits.start) as u32,
                    },
                    bits.start,
                    sources,
                ),
                None => self.add(Role::Astray, 0, sources),
            });
        }
        if let Some(mark) = self.setting.mark_before(self.position) {
            self.own.stores.insert(mark.text.clone(), nodes);
        }
    }

    fn sample(&mut self, lookup: &Lookup, outputs: &[Register]) {
        let mut taps = Vec::new();
        lookup.taps(&self.group.registers, self.lane, &mut |tap| taps.push(tap));
        let (format, arguments) = (lookup.shape.format, lookup.arguments());
        for (component, &output) in outputs.iter().enumerate() {
            let channel = lookup.sampling.swizzle.0[lookup.gathered.unwrap_or(component)];
            let mut sources = self.of(&arguments);
            let own = taps
                .iter()
                .filter(|tap| lookup.gathered.is_none() || tap.component == component);
            for location in own
                .filter_map(|tap| tap.location)
                .filter(|_| channel < format.channels())
            {
                let before: u32 = format.bits()[..channel].iter().sum();
                let start = (8 * location * format.texel_bytes()) as u64 + u64::from(before);
                let bits = start..start + u64::from(format.bits()[channel]);
                sources.push(self.memory(Bank::Slot(lookup.slot), bits));
            }
            self.define(output, Role::Plain, sources);
        }
    }

    fn across(
        &mut self,
        output: Register,
        value: Register,
        more: &[Register],
        takes: impl Fn(usize) -> bool,
    ) {
        self.add(Role::Offered, 0, self.controlled(&[value]));
        let others = self.group.active.list.iter().filter(|other| takes(**other));
        let sources = self
            .of(more)
            .into_iter()
            .chain(others.map(|&other| Source::Lane(other)));
        self.define(output, Role::Plain, sources.collect());
    }

    fn branch(&mut self, condition: Register, when: bool, to: usize, control: &mut Control) {
        // A marked condition has the branch around this one among its own sources.
        let latest = self.own.latest.get(&condition.index);
        let is_marked = latest.is_some_and(|&node| {
            matches!(
                self.own.trace.nodes[node as usize].role,
                Role::Marked { .. }
            )
        });
        let sources = if is_marked {
            self.of(&[condition])
        } else {
            self.controlled(&[condition])
        };
        let (node, join) = (
            self.add(Role::Plain, 0, sources),
            control.join(self.position),
        );
        self.own.branches.pop_if(|(_, outer)| *outer == join);
        self.own.branches.push((node, join));

        let has_jumped = (self.word(condition) != 0) == when;
        let other = if has_jumped { self.position + 1 } else { to };
        let skipped = control.skipped(self.setting.code, self.position, other);
        for &(register, position) in &skipped.registers {
            if let Some(latest) = self.own.latest.get_mut(&register.index) {
                let (time, position) = (self.time, position as u32);
                let kept = Node {
                    time,
                    position,
                    role: Role::Kept,
                    bits: 0,
                    sources: 0..0,
                };
                *latest = self
                    .own
                    .trace
                    .add(kept, [Source::Node(*latest), Source::Node(node)]);
            }
        }
        for &position in &skipped.stores {
            self.own.trace.turned_away.insert(position, node);
            let same_place = self
                .setting
                .mark_before(position)
                .and_then(|mark| self.own.stores.get(&mark.text));
            for &store in same_place.into_iter().flatten() {
                self.own
                    .trace
                    .passed_over
                    .entry(store)
                    .or_default()
                    .push(node);
            }
        }
    }
}
