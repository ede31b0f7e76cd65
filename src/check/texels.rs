//! Compares two images of one size and format.
//!
//! Nearly all texels are equal or nearly so, and decoding one is slow. So batches that have the
//! same bytes are passed over, then whatever the `sieve` is sure of, and only the rest is decoded.

use rayon::prelude::*;

use super::sieve::{Sieve, WIDTH};
use crate::model::pixels::show_stored;
use crate::model::region::coordinates;
use crate::model::words::{counted, thousands, tuple};
use crate::model::{Class, Format, Pixels, Region, Tolerance};

/// Bytes that one thread takes at a time.
const BATCH: usize = 1 << 16;

/// Texels and those that they are held to, in one format and size.
#[derive(Debug)]
pub struct Pair {
    pub actual: Pixels,
    pub expected: Pixels,
    pub comparison: Comparison,
}

/// What makes two texels the same.
#[derive(Clone, Copy, Debug)]
pub struct Comparison {
    pub format: Format,
    pub tolerance: Tolerance,
    /// How many channels count, from red on.
    pub channels: usize,
}

/// The texels that lie beyond a tolerance.
#[derive(Clone, Copy, Debug)]
pub struct Differences {
    pub count: u64,
    pub bounds: Region,
    pub first: [u32; 3],
    pub worst: [u32; 3],
    /// How far off the worst is: in stored steps, or as a value for floats.
    pub distance: f64,
}

impl Comparison {
    pub fn new(format: Format, tolerance: Option<Tolerance>) -> Self {
        Self {
            format,
            tolerance: tolerance.unwrap_or(Tolerance::of_format(format)),
            channels: format.channels(),
        }
    }

    /// The largest distance among the channels that lie beyond the tolerance.
    pub fn excess(&self, actual: &[u8], expected: &[u8]) -> Option<f64> {
        let (actual, expected) = (self.format.unpack(actual), self.format.unpack(expected));
        let differing = (0..self.channels).filter(|&c| actual[c] != expected[c]);
        differing
            .filter_map(|c| self.channel_excess(c, actual[c], expected[c]))
            .reduce(f64::max)
    }

    /// The distance between the stored bits of one channel, if it lies beyond the tolerance.
    pub fn channel_excess(&self, c: usize, actual: u32, expected: u32) -> Option<f64> {
        let (channel, is_float) = (self.format.channel(c), self.format.class() == Class::Float);
        let ranks = channel.rank(actual).abs_diff(channel.rank(expected));
        let (actual, expected) = (channel.load(actual), channel.load(expected));
        let distance = match (actual - expected).abs() {
            _ if !is_float => ranks as f64,
            distance if distance.is_nan() => f64::INFINITY,
            distance => distance,
        };
        (!self.tolerance.accepts(actual, expected, ranks, is_float)).then_some(distance)
    }

    /// `None` if every texel is within the tolerance.
    pub fn run(&self, actual: &Pixels, expected: &Pixels) -> Option<Differences> {
        let sieve = Sieve::new(self.format, self.tolerance);
        let batches = actual
            .bytes
            .par_chunks(BATCH)
            .zip(expected.bytes.par_chunks(BATCH));
        batches
            .enumerate()
            .filter(|(_, (actual, expected))| actual != expected)
            .filter_map(|(index, bytes)| self.run_batch(&sieve, actual.size, index * BATCH, bytes))
            .reduce_with(Differences::followed_by)
    }

    /// The differences, if there are more than `max_pixels` of them.
    pub fn beyond(
        &self,
        max_pixels: u64,
        actual: &Pixels,
        expected: &Pixels,
    ) -> Option<Differences> {
        self.run(actual, expected)
            .filter(|found| found.count > max_pixels)
    }

    /// The batch starts `base` bytes into images of `size`.
    fn run_batch(
        &self,
        sieve: &Sieve,
        size: [u32; 3],
        base: usize,
        (actual, expected): (&[u8], &[u8]),
    ) -> Option<Differences> {
        // What is left over after the whole pieces is always in doubt.
        let ((actual_pieces, _), (expected_pieces, _)) = (actual.as_chunks(), expected.as_chunks());
        let texel = self.format.texel_bytes();
        let mut found: Option<Differences> = None;
        let mut piece = 0;
        while piece * WIDTH < actual.len() {
            piece = sieve.next_doubt(actual_pieces, expected_pieces, piece);
            let in_doubt = piece * WIDTH..actual.len().min((piece + 1) * WIDTH);
            for at in in_doubt.step_by(texel) {
                let excess = self.excess(&actual[at..at + texel], &expected[at..at + texel]);
                let Some(distance) = excess else { continue };
                let one = Differences::one(coordinates(size, (base + at) / texel), distance);
                found = Some(found.map_or(one, |earlier| earlier.followed_by(one)));
            }
            piece += 1;
        }
        found
    }
}

impl Differences {
    fn one(at: [u32; 3], distance: f64) -> Self {
        Self {
            count: 1,
            bounds: Region::texel(at),
            first: at,
            worst: at,
            distance,
        }
    }

    fn followed_by(self, later: Self) -> Self {
        let worse = if later.distance > self.distance {
            later
        } else {
            self
        };
        Self {
            count: self.count + later.count,
            bounds: self.bounds.union(later.bounds),
            first: self.first,
            ..worse
        }
    }

    /// `3 steps`, or a value for floats.
    pub fn show_distance(&self, format: Format) -> String {
        match format.class() {
            Class::Float => format!("{:?}", self.distance as f32),
            _ => counted(self.distance as u64, "step"),
        }
    }

    /// `12 of 64 texels`.
    pub fn share(&self, of: &Pixels) -> String {
        format!(
            "{} of {} texels",
            thousands(self.count),
            thousands(Region::whole(of.size).count())
        )
    }

    /// The lines below a headline, for images that were cut out of a larger one at `start`.
    pub fn details(&self, actual: &Pixels, expected: &Pixels, start: [u32; 3]) -> String {
        let moved = |at: [u32; 3]| -> [u32; 3] { std::array::from_fn(|i| at[i] + start[i]) };
        let axes = if actual.size[2] > 1 || start[2] > 0 {
            3
        } else {
            2
        };
        let texel = |at| {
            let [actual, expected] =
                [actual, expected].map(|pixels| show_stored(pixels.format, pixels.run(at, 1)));
            format!(
                "at {}: {actual}, expected {expected}",
                tuple(&moved(at)[..axes])
            )
        };
        if self.count == 1 {
            return format!("\n  = {}", texel(self.first));
        }
        let bounds = Region {
            start: moved(self.bounds.start),
            ..self.bounds
        };
        let (first, worst) = (texel(self.first), texel(self.worst));
        let distance = self.show_distance(actual.format);
        format!(
            "\n  = they lie within {bounds}\
             \n  = first {first}\
             \n  = worst {worst}, off by {distance}"
        )
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn tolerances() -> impl Strategy<Value = Option<Tolerance>> {
        let exact = Tolerance::exact();
        let all = [
            Tolerance::steps(2.0),
            Tolerance::steps(1e9),
            exact,
            exact.ulp(3),
            exact.ulp(1 << 40),
            exact.rel(0.1),
        ];
        prop::option::of(prop::sample::select(all.to_vec()))
    }

    /// Bytes that make zeros, signs, infinities and the ends of ranges.
    const EDGES: &[u8] = &[0, 1, 0x3C, 0x7B, 0x7C, 0x7F, 0x80, 0xFF];

    proptest! {
        #![proptest_config(crate::seeded(2000))]

        #[test]
        fn the_quick_path_counts_what_a_texel_by_texel_comparison_counts(
            (_, format) in prop::sample::select(Format::NAMED),
            tolerance in tolerances(),
            bytes in prop::collection::vec(prop::sample::select(EDGES), 80),
            nudges in prop::collection::vec((0..80usize, -3..=3i8), 0..6),
        ) {
            let len = 5 * format.texel_bytes();
            let mut nudged = bytes[..len].to_vec();
            for (at, by) in nudges {
                nudged[at % len] = nudged[at % len].wrapping_add_signed(by);
            }
            let row = |bytes: Vec<u8>| Pixels { format, size: [5, 1, 1], bytes: bytes.into() };
            let (a, b) = (row(bytes[..len].to_vec()), row(nudged));
            let comparison = Comparison::new(format, tolerance);
            let excess = |x| comparison.excess(a.run([x, 0, 0], 1), b.run([x, 0, 0], 1));
            let slow = (0..5).filter_map(excess).count() as u64;
            prop_assert_eq!(comparison.run(&a, &b).map_or(0, |found| found.count), slow);
        }
    }

    #[test]
    fn differences_in_several_batches_add_up_in_order() {
        let marks = |at: [u32; 3]| match at {
            [7, 3, 0] => 5.0,
            [2, 400, 0] | [290, 499, 0] => 9.0,
            _ => 0.0,
        };
        let actual = Pixels::from_fn(Format::R32ui, [300, 500], |at| [marks(at); 4]);
        let expected = Pixels::from_fn(Format::R32ui, [300, 500], |_| [0.0; 4]);
        let found = Comparison::new(Format::R32ui, None)
            .run(&actual, &expected)
            .unwrap();
        assert_eq!(
            (found.count, found.first, found.worst),
            (3, [7, 3, 0], [2, 400, 0])
        );
        assert_eq!(found.bounds.to_string(), "x = 2..=290, y = 3..=499");
    }
}
