//! Keeps what a report needs of an image that failed.
//!
//! Each texel is graded by the very comparison that gave the verdict, so that a picture cannot
//! disagree with the message beside it.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use super::numbers::Numbers;
use super::properties;
use super::texels::Pair;
use crate::model::bounds::POISON;
use crate::model::mismatch::{Against, Grade, Kept};
use crate::model::region::{coordinates, linear};
use crate::model::words::tuple;
use crate::model::{Class, Expect, Expected, Format, Mismatch, Origin, Pixels, Region, Shape};

/// The largest picture that is kept whole.
const MOST_TEXELS: usize = 1920 * 1200;
/// No browser draws a canvas with a longer side everywhere.
const LONGEST_SIDE: u32 = 16_384;
const OVERVIEW_TEXELS: usize = 1024 * 1024;
const TILE_SIDE: u32 = 32;
const MOST_TILES: usize = 512;

/// `level` is the whole level, of which `pair` holds `region`.
pub fn of_expectation(
    expect: &Expect,
    (shape, region): (Shape, Region),
    level: &Pixels,
    pair: Option<&Pair>,
    origin: Origin,
) -> Mismatch {
    let is_colour = matches!(expect.expected, Expected::Colour(_) | Expected::Rgba8(_));
    // A few texels of one colour make sense only among their neighbours.
    let shown = match is_colour || pair.is_none() {
        true => Region::whole(level.size),
        false => region,
    };
    let compared = match pair {
        Some(pair) => Some(graded(pair, expect.ignore_unwritten)),
        None => graded_by_property(expect, (shape, region), level),
    };
    let against = match pair {
        None if compared.is_some() => Against::Property,
        None => Against::Nothing,
        Some(pair) if is_colour => Against::Colour(colour_of(pair)),
        // A PNG's values are not those of a narrow float format, and must not be rounded to them.
        Some(pair)
            if level.format.class() == Class::Float && pair.expected.format != level.format =>
        {
            Against::Golden(pair.expected.convert(Format::Rgba32f))
        }
        Some(pair) => Against::Golden(pair.expected.convert(level.format)),
    };
    let mut grades = vec![Grade::Uncompared; shown.count()];
    if let Some(compared) = compared {
        for (row, compared) in compared.chunks(region.size[0] as usize).enumerate() {
            let at = std::array::from_fn(|axis| region.row(row)[axis] - shown.start[axis]);
            grades[linear(shown.size, at)..][..compared.len()].copy_from_slice(compared);
        }
    }
    let whole = Whole {
        actual: &level.crop(shown),
        against,
        grades,
        shown,
        compared: region,
    };
    whole.cut_down(&expect.resource, expect.level, origin)
}

/// An image beside what it was in a recording. `None` if it is a buffer, or has not changed.
#[cfg(feature = "cli")]
pub fn of_change(
    old: &crate::model::Output,
    new: &crate::model::Output,
    origin: Origin,
) -> Option<Mismatch> {
    use crate::model::Contents::Image;

    let (Image(before), Image(after)) = (&old.contents, &new.contents) else {
        return None;
    };
    if before == after {
        return None;
    }
    let shown = Region::whole(after.size);
    let mut whole = Whole {
        actual: after,
        against: Against::Nothing,
        grades: vec![Grade::Uncompared; shown.count()],
        shown,
        compared: shown,
    };
    if (before.format, before.size) == (after.format, after.size) {
        let comparison = super::Comparison::new(after.format, new.tolerance);
        let pair = Pair {
            actual: after.clone(),
            expected: before.clone(),
            comparison,
        };
        whole.grades = graded(&pair, false);
        whole.against = Against::Baseline(pair.expected);
    }
    Some(whole.cut_down(&new.name, new.level, origin))
}

/// The channels that are compared, as they are stored.
fn colour_of(
    Pair {
        expected,
        comparison,
        ..
    }: &Pair,
) -> String {
    let (format, raw) = (
        expected.format,
        expected.format.unpack(expected.run([0; 3], 1)),
    );
    tuple((0..comparison.channels).map(|c| format.channel(c).show(raw[c])))
}

fn graded(pair: &Pair, ignores_poison: bool) -> Vec<Grade> {
    let Pair {
        actual,
        expected,
        comparison,
    } = pair;
    let (format, channels) = (comparison.format, comparison.channels);
    let grade = |(actual, expected): (&[u8], &[u8])| {
        if ignores_poison && expected.iter().all(|&byte| byte == POISON) {
            Grade::Uncompared
        } else if actual == expected
            || format.unpack(actual)[..channels] == format.unpack(expected)[..channels]
        {
            Grade::Same
        } else if comparison.excess(actual, expected).is_some() {
            Grade::Beyond
        } else {
            Grade::Within
        }
    };
    let texel = format.texel_bytes();
    actual
        .bytes
        .par_chunks(texel)
        .zip(expected.bytes.par_chunks(texel))
        .map(grade)
        .collect()
}

/// `None` unless the expectation is a property that single texels can break.
fn graded_by_property(
    expect: &Expect,
    (shape, region): (Shape, Region),
    level: &Pixels,
) -> Option<Vec<Grade>> {
    let Expected::Property(property) = &expect.expected else {
        return None;
    };
    let numbers = Numbers::of_image(expect, shape, region, level).ok()?;
    let breaches = properties::breaches(property, expect.tolerance, &numbers).ok()??;
    let grade = |is_breach| {
        if is_breach {
            Grade::Beyond
        } else {
            Grade::Same
        }
    };
    Some(breaches.rows.into_iter().map(grade).collect())
}

/// A comparison with every texel of `shown`.
struct Whole<'a> {
    actual: &'a Pixels,
    against: Against,
    grades: Vec<Grade>,
    shown: Region,
    compared: Region,
}

impl Whole<'_> {
    fn cut_down(self, image: &str, level: u32, origin: Origin) -> Mismatch {
        let Region { start, size } = self.shown;
        let is_wrong = |grade: &&Grade| **grade == Grade::Beyond;
        let first = self.grades.iter().position(|grade| is_wrong(&grade));
        let first = first.unwrap_or_else(|| {
            linear(
                size,
                std::array::from_fn(|axis| self.compared.start[axis] - start[axis]),
            )
        });
        let (kept, indices) = keep([size[0], size[1] * size[2]], first, |index| {
            self.interest(index)
        });
        let gather = |pixels: &Pixels| {
            let texel = pixels.format.texel_bytes();
            let mut bytes = Vec::with_capacity(indices.len() * texel);
            for index in &indices {
                bytes.extend_from_slice(&pixels.bytes[index * texel..][..texel]);
            }
            Pixels {
                format: pixels.format,
                size: [indices.len() as u32, 1, 1],
                bytes: bytes.into(),
            }
        };
        let grades: Vec<u8> = indices
            .iter()
            .map(|&index| self.grades[index] as u8)
            .collect();
        Mismatch {
            image: image.to_owned(),
            level,
            origin,
            shown: self.shown,
            compared: self.compared,
            wrong: self.grades.iter().filter(is_wrong).count() as u64,
            first: std::array::from_fn(|axis| coordinates(size, first)[axis] + start[axis]),
            kept,
            actual: gather(self.actual),
            against: match self.against {
                Against::Golden(texels) => Against::Golden(gather(&texels)),
                Against::Baseline(texels) => Against::Baseline(gather(&texels)),
                other @ (Against::Nothing | Against::Colour(_) | Against::Property) => other,
            },
            grades: grades.into(),
        }
    }

    /// How much a reader needs to see a texel. Nothing is lost with one of 0.
    fn interest(&self, index: usize) -> u8 {
        let format = self.actual.format;
        let texel = &self.actual.bytes[index * format.texel_bytes()..][..format.texel_bytes()];
        let is_finite = format.class() != Class::Float
            || format.load(texel).iter().all(|value| value.is_finite());
        2 * u8::from(self.grades[index] == Grade::Beyond) + u8::from(!is_finite)
    }
}

/// Chooses the texels to keep of a picture, and gives the index of each.
fn keep(
    [width, rows]: [u32; 2],
    first: usize,
    interest: impl Fn(usize) -> u8,
) -> (Kept, Vec<usize>) {
    let index =
        |x: u32, y: u32| y.min(rows - 1) as usize * width as usize + x.min(width - 1) as usize;
    let step = step_for([width, rows]);
    let overview = [width.div_ceil(step), rows.div_ceil(step)];
    let tile = [width.min(TILE_SIDE), rows.min(TILE_SIDE)];
    let mut indices: Vec<usize> = positions(overview)
        .map(|[x, y]| index(x * step, y * step))
        .collect();
    let mut tiles = Vec::new();
    if step > 1 {
        let tile_of = |[x, y]: [u32; 2]| [x / tile[0], y / tile[1]];
        let mut counts = BTreeMap::<[u32; 2], u32>::new();
        for [x, y] in positions([width, rows]).filter(|&[x, y]| interest(index(x, y)) > 0) {
            *counts.entry(tile_of([x, y])).or_default() += 1;
            // A texel of the overview is the most interesting of those that it stands for.
            let standing = &mut indices[(y / step * overview[0] + x / step) as usize];
            if interest(index(x, y)) > interest(*standing) {
                *standing = index(x, y);
            }
        }
        let [x, y, _] = coordinates([width, rows, 1], first);
        counts.insert(tile_of([x, y]), 0);
        tiles = choose_tiles(&counts, tile_of([width - 1, rows - 1]));
    }
    for [column, row] in &tiles {
        indices
            .extend(positions(tile).map(|[x, y]| index(column * tile[0] + x, row * tile[1] + y)));
    }
    (
        Kept {
            step,
            overview,
            tile,
            tiles,
        },
        indices,
    )
}

fn positions([width, height]: [u32; 2]) -> impl Iterator<Item = [u32; 2]> {
    (0..height).flat_map(move |y| (0..width).map(move |x| [x, y]))
}

fn step_for(size: [u32; 2]) -> u32 {
    let fits = |step: &u32| {
        let [width, rows] = size.map(|side| side.div_ceil(*step));
        let most = if *step == 1 {
            MOST_TEXELS
        } else {
            OVERVIEW_TEXELS
        };
        width.max(rows) <= LONGEST_SIDE && width as usize * rows as usize <= most
    };
    (1..u32::MAX).find(fits).unwrap_or(u32::MAX)
}

/// Lone texels come first, since a large patch shows in the overview. Whatever room is left goes
/// to the tiles around them, which a magnifier reaches into.
fn choose_tiles(counts: &BTreeMap<[u32; 2], u32>, last: [u32; 2]) -> Vec<[u32; 2]> {
    let mut wanted: Vec<[u32; 2]> = counts.keys().copied().collect();
    wanted.sort_by_key(|tile| counts[tile]);
    let around = wanted.iter().flat_map(|&[column, row]| {
        positions([3, 3]).map(move |[x, y]| {
            [
                (column + x).saturating_sub(1).min(last[0]),
                (row + y).saturating_sub(1).min(last[1]),
            ]
        })
    });
    let mut seen = BTreeSet::new();
    let all = wanted.iter().copied().chain(around);
    all.filter(|tile| seen.insert(*tile))
        .take(MOST_TILES)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_picture_of_a_screen_s_size_is_kept_whole_and_a_long_one_is_not() {
        assert_eq!(step_for([1920, 1080]), 1);
        assert_eq!(step_for([4096, 4096]), 4);
        assert_eq!(step_for([65_536, 1]), 4);
    }

    #[test]
    fn a_lone_texel_is_kept_beside_more_wrong_ones_than_there_is_room_for() {
        let lone = 1501 * 1600 + 1599;
        let (kept, indices) = keep([1600, 1600], 0, |index| {
            u8::from(index < 1600 * 640 || index == lone)
        });
        assert_eq!((kept.step, kept.tiles.len()), (2, MOST_TILES));
        assert_eq!(kept.tiles[..2], [[0, 0], [49, 46]]);
        assert_eq!(indices[750 * 800 + 799], lone);
        assert_eq!(indices[800 * 800 + 1024 + 29 * 32 + 31], lone);
    }
}
