//! A quick test that sixteen bytes of texels are surely within a tolerance.
//!
//! Drivers differ by one step in many texels, and users' test builds are not optimised. So the
//! channels are compared side by side in one wide integer, and only what fails here is decoded.

use crate::model::{Class, Format, Tolerance};

/// The bytes of one piece.
pub const WIDTH: usize = 16;

/// Every other channel is taken at a time, which leaves room above each for a guard bit.
pub struct Sieve {
    /// The width of a channel.
    bits: u32,
    /// A mask of every other channel.
    channels: u128,
    /// The top bit of the room above each of those.
    guards: u128,
    /// In each of those, how many steps two values may be apart.
    steps: u128,
    /// Flipping the sign bits puts signed values in the order of unsigned ones.
    signs: u128,
    /// Adding `exponent_ones` carries out of `exponents` only in an infinity or a NaN.
    exponents: u128,
    exponent_ones: u128,
}

impl Sieve {
    pub fn new(format: Format, tolerance: Tolerance) -> Self {
        let bits = if format.is_packed() {
            32
        } else {
            format.bits()[0]
        };
        let every = |period: u32, value: u128| {
            (0..128 / period).fold(0, |word, i| word | value << (i * period))
        };
        let (mask, sign) = ((1u128 << bits) - 1, 1u128 << (bits - 1));
        let is_float = format.class() == Class::Float && !format.is_packed();
        let exponent_one = match (is_float, bits) {
            (false, _) => sign,
            (true, 16) => 1 << 10,
            (true, _) => 1 << 23,
        };
        Self {
            bits,
            channels: every(2 * bits, mask),
            guards: every(2 * bits, 1 << (2 * bits - 1)),
            steps: every(
                2 * bits,
                u128::from(sure_steps(format, tolerance)).min(mask),
            ),
            signs: if matches!(format.class(), Class::Sint | Class::Snorm) {
                every(bits, sign)
            } else {
                0
            },
            exponents: every(bits, sign - exponent_one),
            exponent_ones: if is_float {
                every(bits, exponent_one)
            } else {
                0
            },
        }
    }

    /// The index of the first piece from `start` on that may hold a difference.
    pub fn next_doubt(
        &self,
        actual: &[[u8; WIDTH]],
        expected: &[[u8; WIDTH]],
        start: usize,
    ) -> usize {
        let Self {
            bits,
            channels,
            guards,
            steps,
            signs,
            exponents,
            exponent_ones,
        } = *self;
        let (carries, end) = ((exponents + exponent_ones) & !exponents, actual.len());
        let mut index = start;
        // No iterator and no helper: each would be a call in an unoptimised build.
        while index < end {
            let (a, b) = (
                u128::from_le_bytes(actual[index]) ^ signs,
                u128::from_le_bytes(expected[index]) ^ signs,
            );
            if a != b {
                let (a0, b0, a1, b1) = (
                    a & channels,
                    b & channels,
                    a >> bits & channels,
                    b >> bits & channels,
                );
                // A guard survives a subtraction only if the difference is within `steps`.
                let lead = guards + steps;
                let near = (lead + a0 - b0)
                    & (lead + b0 - a0)
                    & (lead + a1 - b1)
                    & (lead + b1 - a1)
                    & guards;
                let special = (((a & exponents) + exponent_ones)
                    | ((b & exponents) + exponent_ones))
                    & carries;
                if near != guards || special != 0 {
                    break;
                }
            }
            index += 1;
        }
        index
    }
}

/// A distance between stored values that the tolerance accepts wherever they lie.
fn sure_steps(format: Format, tolerance: Tolerance) -> u64 {
    let steps = match format.class() {
        _ if format.is_packed() => return 0,
        // A step is at most 2^-22 of a normal value, and `abs` covers those nearer to zero.
        Class::Float if format.bits()[0] == 32 && tolerance.abs >= 1e-30 => {
            tolerance.rel.min(0.25) * f64::from(1 << 22)
        }
        Class::Float => 0.0,
        _ => tolerance.steps,
    };
    let steps = (steps as u64).max(tolerance.ulp);
    // More steps could lead from the largest float to negative zero.
    if format.class() == Class::Float {
        steps.min(if format.bits()[0] == 32 {
            1 << 20
        } else {
            1 << 9
        })
    } else {
        steps
    }
}
