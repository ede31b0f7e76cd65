//! Carries out the instructions that compute, load and store, for a group's active lanes.

use bytemuck::cast_slice_mut;

use super::code::{Atomic, Computation, Element, Field, Instruction, Reduction, Scope, Transfer};
use super::group::Group;
use super::kernels::{self, MOST_INPUTS};
use super::labels::Operation;
use super::lanes::Active;
use super::memory::{Bank, NOWHERE, Words};
use super::registers::{self, Register, Registers};
use super::sampler::Lookup;
use super::seen::Seen;
use crate::sanitize::labels::origins::{DELIBERATE, FIRST_UNSET};

/// Any instruction that changes the flow of control is left to `strands`.
#[inline]
pub fn step(instruction: &Instruction, group: &mut Group, seen: &mut Seen) {
    match instruction {
        Instruction::Compute(computation) => compute(computation, group),
        &Instruction::Copy { to, from } => {
            let Group {
                registers,
                labels,
                active,
                ..
            } = group;
            registers.copy(to, from, active);
            match labels.has_any(from) {
                true => labels.assign(to, active, |labels, lane| labels.get(from, lane)),
                false => labels.clear(to, active),
            }
        }
        &Instruction::Declare { register, label } => {
            group.registers.fill(register, &group.active, 0);
            group.labels.assign(register, &group.active, |_, _| label);
        }
        Instruction::Gather { to, from } => gather(*to, from, group),
        Instruction::Scatter { to, from } => scatter(to, *from, group),
        Instruction::Load(transfer) => load(transfer, group),
        Instruction::Store(transfer) => store(transfer, group),
        Instruction::Atomic(update) => atomic(update, group),
        Instruction::Sample {
            lookup,
            outputs,
            origin,
        } => sample(lookup, outputs, *origin, group),
        Instruction::Reduce(reduction) => reduce(reduction, group),
        &Instruction::Shuffle {
            output,
            value,
            source,
        } => shuffle(output, value, source, group),
        Instruction::Mark(marking) => {
            for (&to, &from) in marking.to.iter().zip(&marking.from) {
                group.registers.copy(to, from, &group.active);
            }
        }
        Instruction::Watch(watch) if group.is_observed => watch(group, seen),
        _ => {}
    }
}

#[inline]
fn compute(computation: &Computation, group: &mut Group) {
    let &Computation {
        kernel,
        output,
        inputs: [a, b, c, d],
        count,
        flow,
        origin,
    } = computation;
    let Group {
        registers,
        labels,
        active,
        ..
    } = group;
    registers.make(output, active, |all, result| {
        let inputs = [all.column(a), all.column(b), all.column(c), all.column(d)];
        kernel(result, inputs, active.span.clone());
    });
    let has_labels =
        labels.has_any(a) || labels.has_any(b) || labels.has_any(c) || labels.has_any(d);
    let is_non_finite = |lane: &usize| !registers.real(output, *lane).is_finite();
    if has_labels || (origin != 0 && active.list.iter().any(is_non_finite)) {
        let inputs = &computation.inputs[..count];
        let operation = Operation {
            output,
            inputs,
            flow,
            own: origin,
        };
        labels.assign(output, active, |labels, lane| {
            labels.of_result(registers, &operation, lane)
        });
    } else {
        labels.clear(output, active);
    }
}

fn gather(to: Register, from: &Element, group: &mut Group) {
    let Group {
        registers,
        labels,
        active,
        ..
    } = group;
    labels.clear(to, active);
    registers.make(to, active, |all, result| {
        let shifts = all.words(from.shift);
        for &lane in &active.list {
            let element = from.chosen(shifts[lane]);
            let bits = element.map_or(0, |element| all.bits(element, lane));
            registers::set(result, to.is_wide(), lane, bits);
            if let Some(element) = element.filter(|element| labels.has_any(*element)) {
                labels.set(to, lane, labels.get(element, lane));
            }
        }
    });
}

fn scatter(to: &Element, from: Register, group: &mut Group) {
    let Group {
        registers,
        labels,
        active,
        ..
    } = group;
    for &lane in &active.list {
        if let Some(element) = to.chosen(registers.words(to.shift)[lane]) {
            registers.set(element, lane, registers.bits(from, lane));
            labels.set(element, lane, labels.get(from, lane));
        }
    }
}

/// The word in which a field starts, and its first bit there. Small texels share a word.
#[inline]
fn position(location: u32, unit: usize, field: &Field) -> (usize, u32) {
    let byte = (location as usize).saturating_mul(unit);
    (byte / 4 + field.word, byte as u32 % 4 * 8 + field.shift)
}

#[inline]
fn read_field(words: &Words, location: u32, unit: usize, field: &Field) -> u32 {
    let (word, shift) = position(location, unit, field);
    words.get(word) >> shift & u32::MAX >> (32 - field.bits)
}

fn read_wide(words: &Words, word: usize) -> u64 {
    u64::from(words.get(word + 1)) << 32 | u64::from(words.get(word))
}

fn load(transfer: &Transfer, group: &mut Group) {
    let &Transfer {
        bank,
        location,
        unit,
        ..
    } = transfer;
    let Group {
        around,
        shared,
        registers,
        labels,
        active,
        ..
    } = group;
    let (words, shared_labels) = match bank {
        Bank::Uniforms => (around.uniforms, None),
        Bank::Shared(variable) => (&shared[variable].0, Some(&shared[variable].1.labels)),
        Bank::Slot(slot) => (around.slots[slot], None),
    };
    for fields in transfer
        .fields
        .chunk_by(|a, b| a.word == b.word && a.bits < 32)
    {
        let [field, ..] = fields else { continue };
        let output = field.register;
        let read = |location: u32, field: &Field| match field.register.is_wide() {
            true => read_wide(words, position(location, unit, field).0),
            false => read_field(words, location, unit, field).into(),
        };
        if transfer.is_uniform {
            for field in fields {
                let bits = read(registers.words(location)[0], field);
                registers.fill(field.register, active, bits);
            }
        } else if output.is_wide() {
            registers.make(output, active, |all, result| {
                for &lane in &active.list {
                    result[lane] = read(all.words(location)[lane], field);
                }
            });
        } else {
            let lanes = || active.span.clone();
            registers.make(output, active, |all, result| {
                let result = &mut cast_slice_mut(result)[lanes()];
                words.gather(&all.words(location)[lanes()], unit, field.word, result);
            });
            // The first field's register holds the whole word, so it is cut down last.
            for field in fields.iter().rev().filter(|field| field.bits < 32) {
                cut_out(field, output, registers, active);
            }
        }
    }
    for field in &transfer.fields {
        let output = field.register;
        if transfer.origin == 0 {
            labels.clear(output, active);
            continue;
        }
        labels.assign(output, active, |_, lane| {
            let label = of_input(registers.real(output, lane), transfer.origin);
            let word = position(registers.words(location)[lane], unit, field).0;
            let kept = shared_labels.map_or(0, |labels| labels.get(word));
            if label != 0 && kept != 0 { kept } else { label }
        });
    }
}

fn cut_out(field: &Field, whole: Register, registers: &mut Registers, active: &Active) {
    let (shift, mask) = (field.shift, u32::MAX >> (32 - field.bits));
    registers.make(field.register, active, |all, result| {
        let result = &mut cast_slice_mut::<u64, u32>(result)[active.span.clone()];
        for (result, word) in result
            .iter_mut()
            .zip(&all.words(whole)[active.span.clone()])
        {
            *result = word >> shift & mask;
        }
    });
}

/// The label of a value from outside. An infinity there is taken as meant.
fn of_input(value: f64, origin: u32) -> u32 {
    match value {
        _ if value.is_nan() => origin,
        _ if value.is_infinite() => DELIBERATE,
        _ => 0,
    }
}

fn store(transfer: &Transfer, group: &mut Group) {
    let (words, active) = (group.bank(transfer.bank), &group.active.list);
    let locations = group.registers.words(transfer.location);
    let mut has_changed = false;
    for fields in transfer.fields.chunk_by(|a, b| a.word == b.word) {
        for &lane in active {
            if locations[lane] == NOWHERE {
                continue;
            }
            let (mut word, mut value, mut mask) = (0, 0, 0);
            for field in fields {
                let (ones, shift);
                (word, shift) = position(locations[lane], transfer.unit, field);
                ones = u32::MAX >> (32 - field.bits) << shift;
                let bits = group.registers.bits(field.register, lane);
                (value, mask) = (value | (bits as u32) << shift & ones, mask | ones);
                if field.register.is_wide() {
                    has_changed |= words.set(word + 1, (bits >> 32) as u32);
                }
            }
            has_changed |= match mask {
                u32::MAX => words.set(word, value),
                _ => words.update(word, |old| old & !mask | value) & mask != value,
            };
            if let (Bank::Shared(variable), true) = (transfer.bank, transfer.origin != 0) {
                // A value that was never set has been judged by this store.
                let label = Some(group.labels.get(fields[0].register, lane));
                let label = label.filter(|label| *label < FIRST_UNSET).unwrap_or(0);
                group.shared[variable].1.labels.set(word, label);
            }
        }
    }
    group.has_changed_memory |= has_changed;
}

fn atomic(update: &Atomic, group: &mut Group) {
    let (output, scalar) = (update.output, update.output.scalar);
    for index in update.order.of(group.active.list.len()) {
        let lane = group.active.list[index];
        let mut inputs = [(scalar, 0); MOST_INPUTS];
        for (input, operand) in inputs[1..].iter_mut().zip(&update.operands) {
            input.1 = group.registers.bits(*operand, lane);
        }
        let changed = |old: u64| {
            let mut inputs = inputs;
            inputs[0].1 = old;
            kernels::once(update.kernel, &inputs, scalar)
        };
        let words = group.bank(update.bank);
        let word =
            (group.registers.words(update.location)[lane] as usize).saturating_add(update.word);
        // Code with a wide atomic runs on one thread.
        let old = match output.is_wide() {
            true => {
                let old = read_wide(words, word);
                words.set(word, changed(old) as u32);
                words.set(word + 1, (changed(old) >> 32) as u32);
                old
            }
            false => words.update(word, |old| changed(old.into()) as u32).into(),
        };
        group.has_changed_memory = group.has_changed_memory || changed(old) != old;
        group.registers.set(output, lane, old);
    }
    group.labels.clear(output, &group.active);
}

fn sample(lookup: &Lookup, outputs: &[Register], origin: u32, group: &mut Group) {
    let Group {
        around,
        registers,
        labels,
        active,
        ..
    } = group;
    for &lane in &active.list {
        let colour = lookup.colour(around.slots[lookup.slot], registers, lane);
        for (&output, bits) in outputs.iter().zip(colour) {
            registers.set(output, lane, bits.into());
        }
    }
    for &output in outputs {
        match origin {
            0 => labels.clear(output, active),
            _ => labels.assign(output, active, |_, lane| {
                of_input(registers.real(output, lane), origin)
            }),
        }
    }
}

fn reduce(reduction: &Reduction, group: &mut Group) {
    let &Reduction {
        kernel,
        output,
        value,
        scope,
    } = reduction;
    let Group {
        around,
        registers,
        labels,
        active,
        ..
    } = group;
    let width = match scope {
        Scope::Cluster(size) => size.clamp(1, around.subgroup_size),
        Scope::Inclusive | Scope::Exclusive(_) => around.subgroup_size,
    };
    let scalar = output.scalar;
    for lanes in active.list.chunk_by(|a, b| a / width == b / width) {
        let mut so_far = None;
        for &lane in lanes {
            let own = registers.bits(value, lane);
            let add = |below| kernels::once(kernel, &[(scalar, below), (scalar, own)], scalar);
            let with_own = so_far.map_or(own, add);
            let result = match scope {
                Scope::Exclusive(identity) => so_far.unwrap_or(identity),
                Scope::Inclusive | Scope::Cluster(_) => with_own,
            };
            registers.set(output, lane, result);
            so_far = Some(with_own);
        }
        if let (Scope::Cluster(_), Some(all)) = (scope, so_far) {
            lanes
                .iter()
                .for_each(|&lane| registers.set(output, lane, all));
        }
    }
    labels.clear(output, active);
}

/// A lane that is not active, or does not exist, gives zero.
fn shuffle(output: Register, value: Register, source: Register, group: &mut Group) {
    let Group {
        around,
        registers,
        labels,
        active,
        ..
    } = group;
    let width = around.subgroup_size;
    for &lane in &active.list {
        let within = registers.words(source)[lane] as usize;
        let other = (within < width).then(|| lane / width * width + within);
        let other = other.filter(|other| active.list.binary_search(other).is_ok());
        registers.set(
            output,
            lane,
            other.map_or(0, |other| registers.bits(value, other)),
        );
    }
    labels.clear(output, active);
}
