//! The operations on scalars, each as a loop over a run of lanes.
//!
//! A kernel also meets the stale values of lanes that are not active, so none may panic. Where
//! GLSL defines no result, they give one that common hardware gives. Functions such as `sin` are
//! computed in double precision and rounded once, so the result is as near as a float can be.

use std::ops::Range;

use bytemuck::{cast_slice, cast_slice_mut};
use half::f16;

use super::memory::NOWHERE;
use super::registers::{Column, get, set};
use crate::model::format::Channel;
use crate::model::{Class, Scalar};

pub const MOST_INPUTS: usize = 4;

/// It is given the output, the inputs, and the lanes to compute.
pub type Kernel = fn(&mut Column, [&Column; MOST_INPUTS], Range<usize>);

/// Makes a [`Kernel`] of what looks like a closure on one lane. An iterator would be several
/// times slower in the unoptimised builds that `cargo test` makes.
macro_rules! kernel {
    (|$($input:ident: $ty:ty),*| -> $output:ty $body:block) => {
        |output: &mut Column, [$($input),*, ..]: [&Column; MOST_INPUTS], lanes: Range<usize>| {
            $(let $input = &cast_slice::<u64, $ty>($input)[lanes.start..lanes.end];)*
            let output = &mut cast_slice_mut::<u64, $output>(output)[lanes];
            let mut lane = 0;
            while lane < output.len() {
                $(let $input = $input[lane];)*
                output[lane] = $body;
                lane += 1;
            }
        }
    };
}

/// Applies a kernel to the bits of one lane.
pub fn once(kernel: Kernel, inputs: &[(Scalar, u64)], output: Scalar) -> u64 {
    let (mut columns, mut result) = ([[0]; MOST_INPUTS], [0]);
    for (column, (scalar, bits)) in columns.iter_mut().zip(inputs) {
        set(column, scalar.bytes() == 8, 0, *bits);
    }
    kernel(
        &mut result,
        columns.each_ref().map(|column| &column[..]),
        0..1,
    );
    get(&result, output.bytes() == 8, 0)
}

/// The kernel of an operator or a function whose first input is of this type.
pub fn find(name: &str, scalar: Scalar) -> Option<Kernel> {
    match scalar {
        Scalar::Float => of_float(name).or_else(|| of_float_alone(name)),
        Scalar::Double => of_double(name).or_else(|| of_wide_bits(name)),
        Scalar::Int => of_int(name).or_else(|| of_int_alone(name)),
        Scalar::Uint | Scalar::Bool => of_uint(name).or_else(|| of_uint_alone(name)),
        Scalar::Int64 => of_int64(name).or_else(|| of_wide_bits(name)),
        Scalar::Uint64 => of_uint64(name).or_else(|| of_wide_bits(name)),
    }
}

macro_rules! of_any_type {
    ($name:ident, $T:ty) => {
        match $name {
            "==" => kernel!(|a: $T, b: $T| -> u32 { (a == b) as u32 }),
            "!=" => kernel!(|a: $T, b: $T| -> u32 { (a != b) as u32 }),
            "<" => kernel!(|a: $T, b: $T| -> u32 { (a < b) as u32 }),
            "<=" => kernel!(|a: $T, b: $T| -> u32 { (a <= b) as u32 }),
            ">" => kernel!(|a: $T, b: $T| -> u32 { (a > b) as u32 }),
            ">=" => kernel!(|a: $T, b: $T| -> u32 { (a >= b) as u32 }),
            "min" => kernel!(|a: $T, b: $T| -> $T { a.min(b) }),
            "max" => kernel!(|a: $T, b: $T| -> $T { a.max(b) }),
            "select" => {
                kernel!(|a: $T, b: $T, second: u32| -> $T { if second != 0 { b } else { a } })
            }
            "exchange" => kernel!(|_old: $T, new: $T| -> $T { new }),
            "compareAndSwap" => kernel!(|old: $T, compared: $T, new: $T| -> $T {
                if old == compared { new } else { old }
            }),
            "to bool" => kernel!(|a: $T| -> u32 { (a != <$T>::default()) as u32 }),
            "to int" => kernel!(|a: $T| -> i32 { a as i32 }),
            "to uint" => kernel!(|a: $T| -> u32 { a as u32 }),
            "to int64_t" => kernel!(|a: $T| -> i64 { a as i64 }),
            "to uint64_t" => kernel!(|a: $T| -> u64 { a as u64 }),
            "to float" => kernel!(|a: $T| -> f32 { a as f32 }),
            "to double" => kernel!(|a: $T| -> f64 { a as f64 }),
            _ => return None,
        }
    };
}

macro_rules! of_integers {
    ($($function:ident $T:ty),*) => {$(
        #[allow(clippy::unnecessary_cast, reason = "one text serves every type")]
        fn $function(name: &str) -> Option<Kernel> {
            Some(match name {
                "+" => kernel!(|a: $T, b: $T| -> $T { a.wrapping_add(b) }),
                "-" => kernel!(|a: $T, b: $T| -> $T { a.wrapping_sub(b) }),
                "*" => kernel!(|a: $T, b: $T| -> $T { a.wrapping_mul(b) }),
                "/" => kernel!(|a: $T, b: $T| -> $T {
                    if b == 0 { !0 } else { a.wrapping_div(b) }
                }),
                "%" => kernel!(|a: $T, b: $T| -> $T {
                    if b == 0 { !0 } else { a.wrapping_rem(b) }
                }),
                "&" => kernel!(|a: $T, b: $T| -> $T { a & b }),
                "|" => kernel!(|a: $T, b: $T| -> $T { a | b }),
                "^" => kernel!(|a: $T, b: $T| -> $T { a ^ b }),
                "<<" => kernel!(|a: $T, by: u32| -> $T { a.wrapping_shl(by) }),
                ">>" => kernel!(|a: $T, by: u32| -> $T { a.wrapping_shr(by) }),
                "~" => kernel!(|a: $T| -> $T { !a }),
                "negate" => kernel!(|a: $T| -> $T { a.wrapping_neg() }),
                "abs" => kernel!(|a: $T| -> $T { a.abs_diff(0) as $T }),
                "sign" => kernel!(|a: $T| -> $T { a.cmp(&0) as i8 as $T }),
                "bitCount" => kernel!(|a: $T| -> i32 { a.count_ones() as i32 }),
                "bitfieldReverse" => kernel!(|a: $T| -> $T { a.reverse_bits() }),
                "findLSB" => kernel!(|a: $T| -> i32 {
                    if a == 0 { -1 } else { a.trailing_zeros() as i32 }
                }),
                // Shifting down brings in the sign, if the type has one.
                "bitfieldExtract" => kernel!(|a: $T, offset: u32, bits: u32| -> $T {
                    let above = <$T>::BITS.wrapping_sub(offset).wrapping_sub(bits);
                    let field = a.wrapping_shl(above).wrapping_shr(above.wrapping_add(offset));
                    if bits == 0 { 0 } else { field }
                }),
                "bitfieldInsert" => kernel!(|base: $T, new: $T, offset: u32, bits: u32| -> $T {
                    let mask = (!<$T>::unbounded_shl(!0, bits)).wrapping_shl(offset);
                    base & !mask | new.wrapping_shl(offset) & mask
                }),
                _ => of_any_type!(name, $T),
            })
        }
    )*};
}

of_integers!(of_int i32, of_uint u32, of_int64 i64, of_uint64 u64);

macro_rules! of_floats {
    ($($function:ident $T:ty),*) => {$(
        #[allow(clippy::unnecessary_cast, reason = "one text serves both types")]
        fn $function(name: &str) -> Option<Kernel> {
            Some(match name {
                "+" => kernel!(|a: $T, b: $T| -> $T { a + b }),
                "-" => kernel!(|a: $T, b: $T| -> $T { a - b }),
                "*" => kernel!(|a: $T, b: $T| -> $T { a * b }),
                "/" => kernel!(|a: $T, b: $T| -> $T { a / b }),
                "fma" => kernel!(|a: $T, b: $T, c: $T| -> $T { a.mul_add(b, c) }),
                "negate" => kernel!(|a: $T| -> $T { -a }),
                "abs" => kernel!(|a: $T| -> $T { a.abs() }),
                "sign" => kernel!(|a: $T| -> $T { ((a > 0.0) as i32 - (a < 0.0) as i32) as $T }),
                "floor" => kernel!(|a: $T| -> $T { a.floor() }),
                "ceil" => kernel!(|a: $T| -> $T { a.ceil() }),
                "trunc" => kernel!(|a: $T| -> $T { a.trunc() }),
                "round" | "roundEven" => kernel!(|a: $T| -> $T { a.round_ties_even() }),
                "fract" => kernel!(|a: $T| -> $T { a - a.floor() }),
                "step" => kernel!(|edge: $T, a: $T| -> $T { if a < edge { 0.0 } else { 1.0 } }),
                "sqrt" => kernel!(|a: $T| -> $T { a.sqrt() }),
                "inversesqrt" => kernel!(|a: $T| -> $T { (1.0 / (a as f64).sqrt()) as $T }),
                "isnan" => kernel!(|a: $T| -> u32 { a.is_nan() as u32 }),
                "isinf" => kernel!(|a: $T| -> u32 { a.is_infinite() as u32 }),
                "ldexp" => kernel!(|a: $T, exponent: i32| -> $T {
                    libm::ldexp(a as f64, exponent) as $T
                }),
                "significand" => kernel!(|a: $T| -> $T { libm::frexp(a as f64).0 as $T }),
                "exponent" => kernel!(|a: $T| -> i32 { libm::frexp(a as f64).1 }),
                "fraction" => kernel!(|a: $T| -> $T { libm::modf(a as f64).0 as $T }),
                _ => of_any_type!(name, $T),
            })
        }
    )*};
}

of_floats!(of_float f32, of_double f64);

/// `libm` gives the same bits on every system, which the standard library does not promise.
fn of_float_alone(name: &str) -> Option<Kernel> {
    macro_rules! rounded {
        ($function:path) => {
            kernel!(|a: f32| -> f32 { $function(a as f64) as f32 })
        };
    }
    Some(match name {
        "radians" => rounded!(f64::to_radians),
        "degrees" => rounded!(f64::to_degrees),
        "sin" => rounded!(libm::sin),
        "cos" => rounded!(libm::cos),
        "tan" => rounded!(libm::tan),
        "asin" => rounded!(libm::asin),
        "acos" => rounded!(libm::acos),
        "atan" => rounded!(libm::atan),
        "sinh" => rounded!(libm::sinh),
        "cosh" => rounded!(libm::cosh),
        "tanh" => rounded!(libm::tanh),
        "asinh" => rounded!(libm::asinh),
        "acosh" => rounded!(libm::acosh),
        "atanh" => rounded!(libm::atanh),
        "exp" => rounded!(libm::exp),
        "exp2" => rounded!(libm::exp2),
        "log" => rounded!(libm::log),
        "log2" => rounded!(libm::log2),
        "from sRGB" => rounded!(from_srgb),
        "atan2" => kernel!(|y: f32, x: f32| -> f32 { libm::atan2(y as f64, x as f64) as f32 }),
        // Hardware goes through `log2`, and so has no power of a negative base.
        "pow" => kernel!(|a: f32, b: f32| -> f32 {
            if a < 0.0 {
                f32::NAN
            } else {
                libm::pow(a as f64, b as f64) as f32
            }
        }),
        _ => return conversion_of_float(name).or_else(|| variation_of_float(name)),
    })
}

pub fn from_srgb(encoded: f64) -> f64 {
    match encoded <= 0.04045 {
        true => encoded / 12.92,
        false => libm::pow((encoded + 0.055) / 1.055, 2.4),
    }
}

/// To the bits that an image or a packing function holds.
fn conversion_of_float(name: &str) -> Option<Kernel> {
    Some(match name {
        "to half" => kernel!(|a: f32| -> u32 { f16::from_f32(a).to_bits().into() }),
        "to small float" => kernel!(|a: f32, bits: u32| -> u32 {
            Channel {
                class: Class::Float,
                bits,
            }
            .store(a.into())
        }),
        // Adding and taking away 1.5 × 2²³ rounds to the nearest whole number, and to even.
        "to steps" => kernel!(|a: f32, least: f32, scale: f32| -> i32 {
            const ROUNDER: f32 = 12_582_912.0;
            (a.clamp(least, 1.0) * scale + ROUNDER - ROUNDER) as i32
        }),
        _ => return None,
    })
}

/// What `--portable` puts in, to get results that other hardware may give.
fn variation_of_float(name: &str) -> Option<Kernel> {
    Some(match name {
        "flush" => kernel!(|a: f32| -> f32 { if a.is_subnormal() { 0.0 * a } else { a } }),
        "as half" => kernel!(|a: f32| -> f32 { f16::from_f32(a).to_f32() }),
        // A value that is within a float's own error of a step counts as that step.
        "to steps below" => kernel!(|a: f32, least: f32, scale: f32| -> i32 {
            (a.clamp(least, 1.0) * scale + 1.0 / 128.0).floor() as i32
        }),
        "to steps above" => kernel!(|a: f32, least: f32, scale: f32| -> i32 {
            (a.clamp(least, 1.0) * scale - 1.0 / 128.0).ceil() as i32
        }),
        // Moves a result by whole units in the last place, or else by a distance.
        "err" => kernel!(|a: f32, units: f32, distance: f32| -> f32 {
            let moved = f32::from_bits(a.to_bits().wrapping_add_signed(units as i32)) + distance;
            if a.is_normal() && moved.is_finite() {
                moved
            } else {
                a
            }
        }),
        _ => return None,
    })
}

fn of_int_alone(name: &str) -> Option<Kernel> {
    Some(match name {
        // Of a negative number, it is the highest bit that is clear.
        "findMSB" => kernel!(|a: i32| -> i32 { 31 - a.max(!a).leading_zeros() as i32 }),
        "high product" => kernel!(|a: i32, b: i32| -> i32 { ((a as i64 * b as i64) >> 32) as i32 }),
        "as half" => kernel!(|a: i32| -> i32 { a as i16 as i32 }),
        _ => return None,
    })
}

fn of_uint_alone(name: &str) -> Option<Kernel> {
    Some(match name {
        "findMSB" => kernel!(|a: u32| -> i32 { 31 - a.leading_zeros() as i32 }),
        "high product" => kernel!(|a: u32, b: u32| -> u32 { ((a as u64 * b as u64) >> 32) as u32 }),
        "as half" => kernel!(|a: u32| -> u32 { a as u16 as u32 }),
        "from half" => kernel!(|a: u32| -> f32 { f16::from_bits(a as u16).to_f32() }),
        "join halves" => kernel!(|low: u32, high: u32| -> u64 { (high as u64) << 32 | low as u64 }),
        // The location of an element. Once an index is out of range, it stays `NOWHERE`.
        "element" => kernel!(|start: u32, index: u32, len: u32, stride: u32| -> u32 {
            let location = start.wrapping_add(index.wrapping_mul(stride));
            if start == NOWHERE || index >= len {
                NOWHERE
            } else {
                location
            }
        }),
        _ => return None,
    })
}

fn of_wide_bits(name: &str) -> Option<Kernel> {
    Some(match name {
        "low half" => kernel!(|a: u64| -> u32 { a as u32 }),
        "high half" => kernel!(|a: u64| -> u32 { (a >> 32) as u32 }),
        _ => return None,
    })
}
