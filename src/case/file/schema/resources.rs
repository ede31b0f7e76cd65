//! The schema of `[images.NAME]` and `[buffers.NAME]`.

use serde_json::Value;

use super::forms::{
    Entry, Rules, at_least, count, defined, either, flag, list, list_of, matching, named, names_of,
    number, one_of, table, text, unbounded, up_to, whole,
};
use crate::case::file::keys;
use crate::model::{Compare, Filter, Format, ImageKind, SampledFormat, Wrap};

pub fn format() -> Value {
    let images = Format::NAMED.iter().map(|(name, _)| *name);
    one_of(images.chain(SampledFormat::spellings().map(|(name, _)| name)))
}

pub fn colour() -> Value {
    up_to(4, number())
}

pub fn image() -> Value {
    let entry = |key: &str| {
        Some(match key {
            "size" => (
                up_to(3, count()),
                "Its width, height and depth. Layers count as depth.",
            ),
            "format" => (
                defined("format"),
                "Its format. The default is the shader's.",
            ),
            "kind" => (
                named(ImageKind::NAMED),
                "Its kind. The default is the shader's.",
            ),
            "levels" => (whole(1, 32), "How many mip levels it has."),
            "fill" => (
                colour(),
                "One colour for every texel, as a shader would load it.",
            ),
            "file" => (
                up_to(32, text()),
                "A picture or a .npy file, or one for each mip level.",
            ),
            "random" => (unbounded(), "The seed of random contents."),
            "pattern" => (flag(), "Fills it with the test pattern."),
            "ramp" => (
                ramp(keys::IMAGE_RAMP),
                "Colours that rise evenly along one axis.",
            ),
            "grid" => (
                either([one_of([true]), spacing(&[])]),
                "Red rises along x, green along y and blue along z.",
            ),
            _ => return of_sampler(key),
        })
    };
    table(keys::IMAGE, entry)
        .needing_any(&["size", "file"])
        .excluding(keys::IMAGE_CONTENTS)
}

pub fn of_sampler(key: &str) -> Entry {
    Some(match key {
        "filter" => (named(Filter::NAMED), "How a sampler filters it."),
        "mag_filter" => (
            one_of([Filter::Nearest, Filter::Linear].map(Filter::name)),
            "The filter for magnifying.",
        ),
        "wrap" => (
            up_to(3, named(Wrap::NAMED)),
            "What lies beyond its edges: one mode, or one for each axis.",
        ),
        "border" => (colour(), "The colour of clamp_to_border."),
        "compare" => (
            named(Compare::NAMED),
            "How a shadow sampler compares depths.",
        ),
        "lod" => (
            list_of(2, 2, number()),
            "The least and the greatest level of detail.",
        ),
        "lod_bias" => (number(), "What is added to the level of detail."),
        "anisotropy" => (at_least(1.0), "The greatest degree of anisotropy."),
        "seamless" => (
            flag(),
            "Whether a cube is filtered across the edges of its faces.",
        ),
        "swizzle" => (
            matching("^[rgba01]{4}$"),
            "Where a sampler takes each channel from, such as \"rrr1\".",
        ),
        _ => return None,
    })
}

pub fn buffer() -> Value {
    let entry = |key: &str| {
        let grid = spacing(keys::BUFFER_GRID).needing_all(&["size"]);
        Some(match key {
            "len" => (
                up_to(3, count()),
                "How many elements its unsized array has.",
            ),
            "size" => (count(), "Its length in bytes, in place of `len`."),
            "stride" => (
                count(),
                "The application's size of an element in bytes, to be checked.",
            ),
            "fill" => (either([number(), flag()]), "One number for every scalar."),
            "random" => (unbounded(), "The seed of random contents."),
            "file" => (text(), "A file of raw bytes, or a .npy file."),
            "ramp" => (
                either([ramp(keys::BUFFER_RAMP), list(spacing(keys::BUFFER_RAMP))]),
                "Evenly spaced numbers for a member.",
            ),
            "grid" => (
                either([up_to(3, count()), grid.clone(), list(grid)]),
                "The points of a grid, for a member.",
            ),
            _ => return of_data(key),
        })
    };
    let form = table(keys::BUFFER, entry)
        .excluding(&[keys::BUFFER_LENGTHS, keys::WORDS, &["file"]].concat());
    form.excluding(&[keys::PACKED, keys::WORDS, &["file"]].concat())
}

/// The keys that a buffer shares with an upload.
pub fn of_data(key: &str) -> Entry {
    Some(match key {
        "values" => (names_of(defined("value")), "Members of the block, by name."),
        "f32" | "u32" | "i32" => (
            defined("numbers"),
            "Raw bytes, as an application uploads them.",
        ),
        _ => return None,
    })
}

fn ramp(other_keys: &[&str]) -> Value {
    either([
        one_of([true]),
        list_of(2, 2, defined("value")),
        spacing(other_keys),
    ])
}

fn spacing(other_keys: &[&str]) -> Value {
    let entry = |key: &str| {
        Some(match key {
            "from" => (defined("value"), "The first value."),
            "to" => (defined("value"), "The last value."),
            "step" => (defined("value"), "The difference between neighbours."),
            "along" => (one_of(["x", "y", "z"]), "The axis along which it rises."),
            "member" => (text(), "The member to fill, such as \"points.position\"."),
            "size" => (up_to(3, count()), "The sides of the grid."),
            _ => return None,
        })
    };
    table(&[keys::SPACING, other_keys], entry).excluding(&["to", "step"])
}
