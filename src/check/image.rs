//! Judges an expectation about an image: holds the texels that it selects to a colour or a golden.

use super::image_golden::ImageGolden;
use super::judge::{Judge, Verdict};
use super::{colour, poison};
use crate::model::{Expect, Expected, ImageKind, Pixels, Region, Result, Shape, invalid};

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
    if let Expected::Golden(path) = &expect.expected {
        let golden = ImageGolden::new(path, level.crop(region), shape.kind, judge)?;
        return Ok(golden.judge(expect, region.start));
    }
    let (colour, tolerance) = colour::of(expect, level.format)?
        .ok_or_else(|| invalid!("it is an image, which takes `golden`, `value` or `rgba8`"))?;
    let pair = colour::pair(level, region, &colour, tolerance);
    let result = colour::check(&pair, region.start, &colour, expect.max_pixels);
    Ok(Verdict {
        pair: Some(pair),
        ..result.into()
    })
}

fn subject(expect: &Expect) -> String {
    match expect.level {
        0 => format!("image `{}`", expect.resource),
        level => format!("image `{}`, level {level}", expect.resource),
    }
}
