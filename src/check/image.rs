//! Judges an expectation about an image: holds the texels that it selects to a colour, a golden,
//! another image or a property.

use super::image_golden::ImageGolden;
use super::judge::{Judge, Verdict};
use super::numbers::{Numbers, as_buffer};
use super::wanted::Wanted;
use super::{buffer, colour, poison, properties};
use crate::model::words::{counted, thousands};
use crate::model::{Expect, Expected, ImageKind, Pixels, Region, Result, Shape, failed, invalid};

/// The texels that `expect` compares, in the coordinates of its level.
pub fn image_region(expect: &Expect, shape: Shape) -> Result<Region> {
    select(expect, shape).map_err(|error| error.about(subject(expect)))
}

fn select(expect: &Expect, shape: Shape) -> Result<Region> {
    let view = shape.view(expect.level, expect.layer)?;
    let mut region = match (expect.at, expect.rect) {
        _ if expect.any_order => return Err(invalid!("`any_order` is for buffers")),
        (Some(_), Some(_)) => return Err(invalid!("give `at` or `rect`, not both")),
        (Some(at), None) => Region::texel(at),
        (None, Some([x, y, width, height])) => Region {
            start: [x, y, 0],
            size: [width, height, view.size[2]],
        },
        (None, None) => return Ok(view),
    };
    if let Some(layer) = expect.layer {
        let axis = if shape.kind == ImageKind::D1Array {
            1
        } else {
            2
        };
        if ![0, layer].contains(&region.start[axis]) || region.size[axis] > 1 {
            return Err(invalid!("{region} does not lie in layer {layer}"));
        }
        region.start[axis] = layer;
    }
    region.check_within(shape.level_size(expect.level))?;
    Ok(region)
}

/// Judges `level`, which is the whole of the level that `expect` names.
pub fn image(expect: &Expect, shape: Shape, level: &Pixels, judge: &Judge) -> Verdict {
    let verdict =
        judge_region(expect, shape, level, judge).unwrap_or_else(|error| Err(error).into());
    let (true, Ok(region)) = (judge.suspects_poison, select(expect, shape)) else {
        return verdict.about(subject(expect));
    };
    let compared = level.crop(region);
    let texels = compared.bytes.chunks(level.format.texel_bytes());
    poison::amend(verdict, expect, texels, "texel").about(subject(expect))
}

fn judge_region(expect: &Expect, shape: Shape, level: &Pixels, judge: &Judge) -> Result<Verdict> {
    let region = select(expect, shape)?;
    let takes_channels = matches!(
        expect.expected,
        Expected::Property(_) | Expected::Permutation(_)
    );
    if expect.member.is_some() && !takes_channels {
        return Err(invalid!(
            "`channels` goes only with `range`, `finite`, `sorted`, `sum` and `permutation_of`"
        ));
    }
    match &expect.expected {
        Expected::Property(property) => {
            let numbers = Numbers::of_image(expect, shape, region, level)?;
            Ok(properties::check(expect, property, &numbers).into())
        }
        Expected::Equals(_) => {
            let other = judge.other()?;
            let pair = other.compared_with(&level.crop(region), expect.tolerance)?;
            let result = other.check_equal(&pair, expect.max_pixels, region.start);
            Ok(Verdict {
                pair: Some(pair),
                ..result.into()
            })
        }
        Expected::Permutation(_) => Ok(permutation(expect, &level.crop(region), judge).into()),
        Expected::Golden(path) => {
            let (noun, actual) = (expect.file_noun(), level.crop(region));
            Ok(
                ImageGolden::new(path, noun, actual, shape.kind, judge)?
                    .judge(expect, region.start),
            )
        }
        _ => {
            let (colour, tolerance) = colour::of(expect, level.format)?.ok_or_else(|| {
                invalid!("it is an image, which takes `golden`, `value` or `rgba8`")
            })?;
            let pair = colour::pair(level, region, &colour, tolerance);
            let result = colour::check(&pair, region.start, &colour, expect.max_pixels);
            Ok(Verdict {
                pair: Some(pair),
                ..result.into()
            })
        }
    }
}

fn permutation(expect: &Expect, actual: &Pixels, judge: &Judge) -> Result<()> {
    let other = judge.other()?;
    let [actual, theirs] = other.paired_with(actual)?;
    let [count, their_count] = [&actual, &theirs].map(|it| Region::whole(it.size).count());
    if count != their_count {
        return Err(failed!(
            "it has {}, but `{}` has {}",
            counted(count, "texel"),
            other.name,
            thousands(their_count)
        ));
    }
    let (layout, actual) = as_buffer(&actual, expect.member.as_deref())?;
    let (_, theirs) = as_buffer(&theirs, None)?;
    buffer::permutation(
        expect,
        &Wanted::all(&layout, theirs.to_vec()),
        &actual,
        &other.name,
    )
}

fn subject(expect: &Expect) -> String {
    match expect.level {
        0 => format!("image `{}`", expect.resource),
        level => format!("image `{}`, level {level}", expect.resource),
    }
}
