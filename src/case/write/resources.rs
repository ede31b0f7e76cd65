//! Writes `[images.NAME]` and `[buffers.NAME]`.

use super::folder::Folder;
use crate::case::toml_text::{
    Table, list, members_table, quoted, quoted_list, unless, value, wrapped_list,
};
use crate::files::npy::Array;
use crate::model::{
    Buffer, BufferContents, Course, Image, ImageContents, Pixels, Ramp, Result, Sampling, Swizzle,
    Value,
};

/// Raw bytes go into a file of their own beyond this length, as nobody would read them.
const MOST_INLINE_BYTES: usize = 1024;

pub fn image(name: &str, image: &Image, folder: &mut Folder) -> Result<Table> {
    let table = Table::default()
        .maybe("size", (!image.size.is_empty()).then(|| list(&image.size)))
        .maybe("format", image.stated_format().map(quoted))
        .maybe("kind", image.kind.map(quoted))
        .maybe("levels", image.levels);
    let swizzle = unless(Swizzle::default(), image.sampling.swizzle);
    let table = with_sampling(table, &image.sampling).maybe("swizzle", swizzle.map(quoted));
    Ok(match &image.contents {
        ImageContents::Uninitialised => table,
        ImageContents::Fill(colour) => table.with("fill", colour),
        ImageContents::Random(seed) => table.with("random", seed),
        ImageContents::Pattern => table.with("pattern", true),
        ImageContents::Ramp(ramp) => table.with(ramp_key(ramp), ramp_table(ramp)),
        ImageContents::File(path) => table.with("file", folder.copy(path)?),
        ImageContents::Files(paths) => {
            with_levels(table, name, paths, |_, path| folder.copy(path))?
        }
        ImageContents::Levels(levels) => with_levels(table, name, levels, |stem, pixels| {
            texels(stem, pixels, folder)
        })?,
        ImageContents::Blocks(levels) => with_levels(table, name, levels, |stem, blocks| {
            folder.data(stem, "bin", blocks)
        })?,
    })
}

/// Adds `file`. `save` is given a stem for each level's file, and gives the file's path.
fn with_levels<T>(
    table: Table,
    name: &str,
    levels: &[T],
    mut save: impl FnMut(&str, &T) -> Result<String>,
) -> Result<Table> {
    if let [only] = levels {
        return Ok(table.with("file", save(name, only)?));
    }
    let mut paths = Vec::new();
    for (level, contents) in levels.iter().enumerate() {
        paths.push(save(&format!("{name}-level{level}"), contents)?);
    }
    Ok(table.maybe("file", (!paths.is_empty()).then(|| wrapped_list(paths))))
}

/// Writes a `.npy` file, and gives its path.
pub fn texels(stem: &str, pixels: &Pixels, folder: &mut Folder) -> Result<String> {
    // With all four axes, one slice of one channel cannot be taken for a volume.
    let [width, height, depth] = pixels.size.map(|side| side as usize);
    let array = Array {
        shape: vec![depth, height, width, pixels.format.channels()],
        ..Array::from_pixels(pixels)
    };
    folder.data(stem, "npy", &array.encode()?)
}

/// Adds the keys that an image and a binding's `sampler` share.
pub fn with_sampling(table: Table, sampling: &Sampling) -> Table {
    let default = Sampling::default();
    let wrap = unless(default.wrap, sampling.wrap).and_then(|wrap| quoted_list(&wrap));
    let border = unless(default.border, sampling.border);
    let lod_bias = unless(default.lod_bias, sampling.lod_bias);
    let anisotropy = unless(default.anisotropy, sampling.anisotropy);
    table
        .maybe("filter", sampling.filter.map(quoted))
        .maybe("mag_filter", sampling.mag_filter.map(quoted))
        .maybe("wrap", wrap)
        .maybe("border", border.map(Value::from))
        .maybe("compare", sampling.compare.map(quoted))
        .maybe("lod", unless(default.lod, sampling.lod).map(Value::from))
        .maybe("lod_bias", lod_bias.map(Value::from))
        .maybe("anisotropy", anisotropy.map(Value::from))
        .maybe("seamless", unless(default.seamless, sampling.seamless))
}

fn ramp_key(ramp: &Ramp) -> &'static str {
    match ramp.course {
        Course::Along(_) => "ramp",
        Course::Grid(_) => "grid",
    }
}

fn ramp_table(ramp: &Ramp) -> String {
    let table = match &ramp.course {
        Course::Along(axis @ (1 | 2)) => {
            Table::default().with("along", quoted(&"xyz"[*axis..=*axis]))
        }
        Course::Grid(sides) if !sides.is_empty() => Table::default().with("size", list(sides)),
        _ => Table::default(),
    };
    table
        .maybe("member", ramp.member.as_ref().map(quoted))
        .maybe("from", ramp.from.as_ref().map(value))
        .maybe("to", ramp.to.as_ref().map(value))
        .maybe("step", ramp.step.as_ref().map(value))
        .inline()
}

pub fn buffer(name: &str, buffer: &Buffer, folder: &mut Folder) -> Result<Table> {
    let mut table = Table::default()
        .maybe("len", buffer.len)
        .maybe("size", buffer.size)
        .maybe("stride", buffer.stride);
    // A later one may overwrite an earlier one, so the key of the first comes first.
    let mut keys = ["ramp", "grid"];
    keys.sort_by_key(|key| buffer.ramps.first().map(ramp_key) != Some(key));
    for key in keys {
        let ramps: Vec<_> = buffer
            .ramps
            .iter()
            .filter(|it| ramp_key(it) == key)
            .map(ramp_table)
            .collect();
        table = table.maybe(key, (!ramps.is_empty()).then(|| list(ramps)));
    }
    Ok(match &buffer.contents {
        BufferContents::Uninitialised => table,
        BufferContents::Values(members) => with_values(table, members),
        BufferContents::Fill(number) => table.with("fill", number),
        BufferContents::Random(seed) => table.with("random", seed),
        BufferContents::File(path) => table.with("file", folder.copy(path)?),
        BufferContents::Bytes(bytes) => with_bytes(table, name, bytes, folder)?,
    })
}

/// Adds `values`, the members of a block.
pub fn with_values(table: Table, values: &Value) -> Table {
    match values {
        Value::Table(members) if !members.is_empty() => {
            table.with_table("values", members_table(members))
        }
        _ => table.with("values", value(values)),
    }
}

/// Adds raw bytes: as `u32` if they are a few whole words, and otherwise as `file`.
pub fn with_bytes(table: Table, name: &str, bytes: &[u8], folder: &mut Folder) -> Result<Table> {
    match bytes.as_chunks() {
        (words @ [_, ..], []) if bytes.len() <= MOST_INLINE_BYTES => {
            let words = words.iter().map(|word| u32::from_le_bytes(*word));
            Ok(table.with("u32", wrapped_list(words)))
        }
        _ => Ok(table.with("file", folder.data(name, "bin", bytes)?)),
    }
}
