//! Recognises a wrong picture as the right one mirrored, transposed, shifted, with its channels
//! swapped, or encoded as sRGB.
//!
//! Nothing is guessed. A [`Mistake`] is named only if making it of the expected picture gives the
//! actual one, texel for texel. Each is first tried on a few of the texels that differ, which
//! dismisses nearly all at once. Where a picture is too plain to tell two mistakes apart, both are
//! named, and where more than two fit, none is.

use std::collections::BTreeSet;

use super::mistake::{Mistake, Orientation, moved_channels, srgb_decoded};
use super::texels::{Comparison, Differences};
use crate::model::region::coordinates;
use crate::model::words::joined;
use crate::model::{Pixels, Region};

/// Texels along each axis of the lattice that is searched for samples.
const LATTICE_SIDE: u32 = 12;
const LONGEST_SHIFT: i32 = 32;
/// Shifts that are tried on the whole picture.
const VERIFIED_SHIFTS: usize = 6;
/// In linear values. It covers the rounding of 8 bits, and `pow(x, 2.2)` in place of the curve.
const SRGB_TOLERANCE: f64 = 0.015;

/// The one or two mistakes that would each give the actual picture.
#[derive(Debug, PartialEq)]
pub struct Resemblance(Vec<Mistake>);

impl Resemblance {
    fn of(mistakes: Vec<Mistake>) -> Option<Self> {
        (1..=2).contains(&mistakes.len()).then_some(Self(mistakes))
    }

    /// The lines to add to a failure, which calls the expected picture `expected`.
    pub fn lines(&self, expected: &str, has_origin: bool) -> String {
        let ways = joined(self.0.iter().map(|mistake| mistake.describe()), ", or ");
        let mut lines = format!("\n  = the image is {expected} {ways}");
        if self.0.len() > 1 {
            lines += "; on this picture the two look the same";
        }
        let mut helps: Vec<&str> = self
            .0
            .iter()
            .map(|mistake| mistake.help(has_origin))
            .collect();
        helps.dedup();
        lines + "\n  = help: " + &helps.join("; or ")
    }
}

/// `found` is how the two differ, and `max_pixels` how many texels may.
pub fn find(
    actual: &Pixels,
    expected: &Pixels,
    comparison: Comparison,
    found: &Differences,
    max_pixels: u64,
) -> Option<Resemblance> {
    let differs = |&at: &[u32; 3]| {
        comparison
            .excess(actual.run(at, 1), expected.run(at, 1))
            .is_some()
    };
    let mut samples = vec![found.worst, found.first];
    samples.extend(lattice(found.bounds).filter(differs));
    let search = Search {
        actual,
        expected,
        comparison,
        samples,
        // A mistake must explain far more texels than it leaves wrong.
        unexplained: max_pixels.min(found.count / 8),
    };
    let mut mistakes = search.orientations();
    mistakes.extend(search.swizzle());
    mistakes.extend(search.srgb());
    if let Some(shift) = search.shift() {
        mistakes.push(shift);
        mistakes.extend(search.offset());
    }
    Resemblance::of(mistakes)
}

/// The same for an expected picture whose width and height are those of `size` exchanged.
/// `matches` compares the actual picture with one of its own size.
pub fn find_turned(
    size: [u32; 3],
    expected: &Pixels,
    matches: impl Fn(&Pixels) -> bool,
) -> Option<Resemblance> {
    if is_flat(expected) {
        return None;
    }
    let fits = |orientation: &Orientation| {
        orientation.size(expected.size) == size && matches(&reoriented(expected, *orientation))
    };
    Resemblance::of(simplest(Orientation::all().filter(fits).collect()))
}

struct Search<'a> {
    actual: &'a Pixels,
    expected: &'a Pixels,
    comparison: Comparison,
    /// Some of the texels that differ.
    samples: Vec<[u32; 3]>,
    /// How many texels may still differ after a mistake is allowed for.
    unexplained: u64,
}

impl Search<'_> {
    /// Whether few enough of the samples are left wrong.
    fn explains_samples(&self, is_explained: impl Fn([u32; 3]) -> bool) -> bool {
        // The worst and the first texel may each be there twice or more.
        let allowed = if self.unexplained > 0 {
            3 + self.samples.len() / 4
        } else {
            0
        };
        let mut wrong = self.samples.iter().filter(|&&at| !is_explained(at));
        wrong.nth(allowed).is_none()
    }

    fn agree(&self, in_actual: [u32; 3], in_expected: [u32; 3]) -> bool {
        let (actual, expected) = (
            self.actual.run(in_actual, 1),
            self.expected.run(in_expected, 1),
        );
        self.comparison.excess(actual, expected).is_none()
    }

    fn matches(&self, actual: &Pixels, expected: &Pixels) -> bool {
        self.comparison
            .beyond(self.unexplained, actual, expected)
            .is_none()
    }

    /// Whether `change` makes each colour of `from` that of `to`.
    fn recolours(
        &self,
        comparison: Comparison,
        [from, to]: [&Pixels; 2],
        change: impl Fn([f64; 4]) -> [f64; 4] + Sync,
    ) -> bool {
        let is_explained = |at| {
            let changed = from.format.texel(change(from.load(at)));
            comparison.excess(&changed, to.run(at, 1)).is_none()
        };
        if !self.explains_samples(is_explained) {
            return false;
        }
        let changed = Pixels::from_fn(from.format, from.size, |at| change(from.load(at)));
        comparison.beyond(self.unexplained, &changed, to).is_none()
    }

    fn orientations(&self) -> Vec<Mistake> {
        let size = self.actual.size;
        let fits = |orientation: &Orientation| {
            orientation.size(size) == size
                && self.explains_samples(|at| self.agree(at, orientation.source(size, at)))
                && self.matches(self.actual, &reoriented(self.expected, *orientation))
        };
        simplest(Orientation::all().filter(fits).collect())
    }

    fn swizzle(&self) -> Option<Mistake> {
        // One pure colour for another is more likely to be just another colour.
        let [red, green, blue, _] = self.expected.load([0; 3]);
        if (red == green || green == blue || blue == red) && is_flat(self.expected) {
            return None;
        }
        let channels = self.comparison.channels;
        let is_possible = |sources: &[usize; 4]| {
            let moved = moved_channels(*sources);
            let keeps_all = (0..4).all(|channel| sources.contains(&channel));
            keeps_all && moved.last().is_some_and(|&last| last < channels)
        };
        let every_choice = (0..256).map(|bits| [0, 2, 4, 6].map(|shift| bits >> shift & 3));
        let mut orders: Vec<[usize; 4]> = every_choice.filter(is_possible).collect();
        orders.sort_by_key(|&sources| moved_channels(sources).len());
        let fits = |sources: &[usize; 4]| {
            let swizzled = |colour: [f64; 4]| sources.map(|channel| colour[channel]);
            self.recolours(self.comparison, [self.expected, self.actual], swizzled)
        };
        orders.into_iter().find(fits).map(Mistake::Swizzled)
    }

    /// Both ways are judged in linear values, where rounding matters least.
    fn srgb(&self) -> Option<Mistake> {
        if self.actual.format.is_integer() {
            return None;
        }
        let tolerance = self.comparison.tolerance;
        let comparison = Comparison {
            tolerance: tolerance.abs(tolerance.abs.max(SRGB_TOLERANCE)),
            ..self.comparison
        };
        let decodes_to = |encoded: &Pixels, linear: &Pixels| {
            // The curve leaves black and white as they are, so only the tones between can show it.
            self.middle_tones(linear) >= 3
                && self.recolours(comparison, [encoded, linear], srgb_decoded)
        };
        if decodes_to(self.actual, self.expected) {
            Some(Mistake::SrgbEncoded)
        } else {
            decodes_to(self.expected, self.actual).then_some(Mistake::SrgbDecoded)
        }
    }

    /// How many clearly different values between black and white the samples have.
    fn middle_tones(&self, picture: &Pixels) -> usize {
        let values = self
            .samples
            .iter()
            .flat_map(|&at| picture.load(at).into_iter().take(3));
        let middle = values.filter(|value| (0.02..0.9).contains(value));
        let tones: BTreeSet<u32> = middle
            .map(|value| (value / SRGB_TOLERANCE / 2.0) as u32)
            .collect();
        tones.len()
    }

    /// What moves in at the edge may be anything.
    fn shift(&self) -> Option<Mistake> {
        // A longer shift would leave nothing between the edges.
        let [x, y, _] = self
            .actual
            .size
            .map(|side| LONGEST_SHIFT.min((side as i32 - 1) / 2));
        let every_shift = (-y..=y).flat_map(|y| (-x..=x).map(move |x| [x, y]));
        let mut shifts: Vec<[i32; 2]> = every_shift
            .filter(|&shift| self.shift_explains_samples(shift))
            .collect();
        // On a gentle gradient several fit within the tolerance. The true one fits exactly.
        shifts
            .sort_by_cached_key(|&shift @ [x, y]| (self.inexact_samples(shift), x.abs() + y.abs()));
        shifts.truncate(VERIFIED_SHIFTS);
        shifts
            .into_iter()
            .find(|&shift| self.is_shifted_by(shift))
            .map(Mistake::Shifted)
    }

    /// The texel that lies `shift` on from `at`, unless that is outside.
    fn moved(&self, [x, y, z]: [u32; 3], shift: [i32; 2]) -> Option<[u32; 3]> {
        let [width, height, _] = self.actual.size;
        let (x, y) = (
            x.checked_add_signed(shift[0])?,
            y.checked_add_signed(shift[1])?,
        );
        (x < width && y < height).then_some([x, y, z])
    }

    fn shift_explains_samples(&self, shift @ [x, y]: [i32; 2]) -> bool {
        self.explains_samples(|at| {
            self.moved(at, [-x, -y])
                .is_none_or(|from| self.agree(at, from))
                && self.moved(at, shift).is_none_or(|to| self.agree(to, at))
        })
    }

    fn inexact_samples(&self, [x, y]: [i32; 2]) -> usize {
        let is_inexact = |&&at: &&[u32; 3]| {
            let from = self.moved(at, [-x, -y]);
            from.is_some_and(|from| self.actual.run(at, 1) != self.expected.run(from, 1))
        };
        self.samples.iter().filter(is_inexact).count()
    }

    fn is_shifted_by(&self, [x, y]: [i32; 2]) -> bool {
        let [width, height, depth] = self.actual.size;
        let (across, up) = (x.unsigned_abs(), y.unsigned_abs());
        let overlap = |x: i32, y: i32| Region {
            start: [x.max(0) as u32, y.max(0) as u32, 0],
            size: [width - across, height - up, depth],
        };
        // A shift would also hide any change along an edge, so it must explain something else.
        let inner = Region {
            start: [across, up, 0],
            size: [width - 2 * across, height - 2 * up, depth],
        };
        let (actual, expected) = (self.actual, self.expected);
        !self.matches(&actual.crop(inner), &expected.crop(inner))
            && self.matches(&actual.crop(overlap(x, y)), &expected.crop(overlap(-x, -y)))
    }

    fn offset(&self) -> Option<Mistake> {
        let worst = self.samples[0];
        let (actual, expected) = (self.actual.load(worst), self.expected.load(worst));
        let add = |colour: [f64; 4]| std::array::from_fn(|c| colour[c] + actual[c] - expected[c]);
        let fits = self.recolours(self.comparison, [self.expected, self.actual], add);
        fits.then_some(Mistake::Offset)
    }
}

/// Texels that are spread evenly over a region.
fn lattice(region: Region) -> impl Iterator<Item = [u32; 3]> {
    let [width, height, depth] = region.size;
    let counts = [
        width.min(LATTICE_SIDE),
        height.min(LATTICE_SIDE),
        depth.min(2),
    ];
    (0..Region::whole(counts).count()).map(move |index| {
        let point = coordinates(counts, index);
        std::array::from_fn(|axis| {
            let along = u64::from(point[axis]) * u64::from(region.size[axis]);
            region.start[axis] + (along / u64::from(counts[axis])) as u32
        })
    })
}

/// On a symmetric picture, an orientation may fit with or without a further step.
fn simplest(fitting: Vec<Orientation>) -> Vec<Mistake> {
    let fewest = fitting.iter().map(|orientation| orientation.steps()).min();
    let simplest = fitting
        .into_iter()
        .filter(|orientation| Some(orientation.steps()) == fewest);
    simplest.map(Mistake::Reoriented).collect()
}

fn reoriented(picture: &Pixels, orientation: Orientation) -> Pixels {
    let size = orientation.size(picture.size);
    let colour = |at| picture.load(orientation.source(size, at));
    Pixels::from_fn(picture.format, size, colour)
}

fn is_flat(picture: &Pixels) -> bool {
    let mut texels = picture.bytes.chunks(picture.format.texel_bytes());
    let first = texels.next();
    texels.all(|texel| Some(texel) == first)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Format;

    const SIDE: i32 = 40;
    const LAST: i32 = SIDE - 1;

    fn picture(colour: impl Fn(i32, i32) -> [f64; 4] + Sync) -> Pixels {
        let size = [SIDE as u32; 2];
        Pixels::from_fn(Format::Rgba8, size, |[x, y, _]| colour(x as i32, y as i32))
    }

    /// It has no symmetry and no period.
    fn scene(x: i32, y: i32) -> [f64; 4] {
        let wave = |value: i32| 0.5 + 0.5 * f64::from(value).sin();
        [
            wave(x * x + y),
            wave(3 * x - y * y),
            wave(x * y + 2 * x),
            1.0,
        ]
    }

    fn gradient(x: i32, y: i32) -> [f64; 4] {
        [
            f64::from(x + 20) / 255.0,
            f64::from(y + 20) / 255.0,
            0.0,
            1.0,
        ]
    }

    fn grey(value: f64) -> [f64; 4] {
        [value, value, value, 1.0]
    }

    #[track_caller]
    fn named(
        expected: impl Fn(i32, i32) -> [f64; 4] + Sync,
        actual: impl Fn(i32, i32) -> [f64; 4] + Sync,
    ) -> String {
        let (actual, expected) = (picture(actual), picture(expected));
        let comparison = Comparison::new(Format::Rgba8, None);
        let found = comparison
            .run(&actual, &expected)
            .expect("the pictures differ");
        let mistakes =
            find(&actual, &expected, comparison, &found, 0).map_or(vec![], |found| found.0);
        joined(mistakes.into_iter().map(Mistake::describe), " | ")
    }

    #[test]
    fn each_rearrangement_is_named() {
        let of = |source: fn(i32, i32) -> (i32, i32)| {
            named(scene, |x, y| scene(source(x, y).0, source(x, y).1))
        };
        assert_eq!(of(|x, y| (LAST - x, y)), "mirrored left to right");
        assert!(of(|x, y| (x, LAST - y)).starts_with("mirrored top to bottom"));
        assert!(of(|x, y| (LAST - x, LAST - y)).starts_with("turned by 180"));
        assert_eq!(of(|x, y| (y, x)), "transposed (x and y exchanged)");
        assert!(of(|x, y| (y, LAST - x)).ends_with("mirrored in x)"));
        assert_eq!(
            of(|x, y| ((x - 1).max(0), y)),
            "shifted by 1 texel towards +x"
        );
        assert_eq!(
            of(|x, y| ((x + 8) % SIDE, y - 2)),
            "shifted by 8 texels towards -x and 2 texels towards +y"
        );
    }

    #[test]
    fn each_change_of_colour_is_named() {
        let of = |change: fn([f64; 4]) -> [f64; 4]| named(scene, |x, y| change(scene(x, y)));
        assert_eq!(
            of(|[r, g, b, a]| [b, g, r, a]),
            "with its red and blue channels swapped"
        );
        assert!(of(|[r, g, b, a]| [a, r, g, b]).ends_with("the order argb"));
        assert!(of(|colour| colour.map(|value| value.powf(1.0 / 2.2))).starts_with("encoded as"));
        assert!(of(|colour| colour.map(|value| value.powf(2.2))).starts_with("decoded from"));
        assert_eq!(of(|colour| colour.map(|value| value.powf(1.5))), "");
    }

    #[test]
    fn mistakes_that_look_the_same_are_both_named() {
        assert_eq!(
            named(gradient, |x, y| gradient(y, x)),
            "transposed (x and y exchanged) | with its red and green channels swapped"
        );
        assert_eq!(
            named(gradient, |x, y| gradient(x - 4, y)),
            "shifted by 4 texels towards +x | with one colour added to every texel"
        );
    }

    #[test]
    fn plain_and_symmetric_pictures_draw_no_guess() {
        assert_eq!(named(|_, _| grey(0.5), |_, _| grey(0.735)), "");
        assert_eq!(
            named(|_, _| [1.0, 0.0, 0.0, 1.0], |_, _| [0.0, 0.0, 1.0, 1.0]),
            ""
        );
        let checks = |x: i32, y: i32| grey(f64::from((x / 4 + y / 4) % 2));
        assert_eq!(named(checks, |x, y| checks(x + 4, y)), "");
        assert_eq!(named(checks, |x, y| grey(checks(x, y)[0].max(0.04))), "");

        // Any shift along y would hide the row that was lost.
        let ramp = |x: i32, _| grey(f64::from(x) / 64.0);
        assert_eq!(
            named(|x, y| if y == LAST { grey(1.0) } else { ramp(x, y) }, ramp),
            ""
        );
        let spoilt = |x, y| {
            if (x, y) == (7, 9) {
                grey(0.0)
            } else {
                scene(LAST - x, y)
            }
        };
        assert_eq!(named(scene, spoilt), "");
    }
}
