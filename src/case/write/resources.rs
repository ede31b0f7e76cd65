//! Writes `[images.NAME]` and `[buffers.NAME]`.

use super::folder::Folder;
use crate::case::toml_text::{
    Table, list, members_table, quoted, quoted_list, unless, value, wrapped_list,
};
use crate::files::npy::Array;
use crate::model::{
    Buffer, BufferContents, Image, ImageContents, Pixels, Result, Sampling, Value, invalid,
};

/// Raw bytes go into a file of their own beyond this length, as nobody would read them.
const MOST_INLINE_BYTES: usize = 1024;

pub fn image(name: &str, image: &Image, folder: &mut Folder) -> Result<Table> {
    let table = Table::default()
        .maybe("size", (!image.size.is_empty()).then(|| list(&image.size)))
        .maybe("format", image.format.map(quoted))
        .maybe("kind", image.kind.map(quoted))
        .maybe("levels", image.levels);
    let table = with_sampling(table, &image.sampling);
    Ok(match &image.contents {
        ImageContents::Uninitialised => table,
        ImageContents::Fill(colour) => table.with("fill", colour),
        ImageContents::File(path) => table.with("file", folder.copy(path)?),
        ImageContents::Random(seed) => table.with("random", seed),
        ImageContents::Pattern => table.with("pattern", true),
        ImageContents::Levels(levels) => match &levels[..] {
            [pixels] => table.with("file", texels(name, pixels, folder)?),
            _ => return Err(invalid!("a case file holds the texels of level 0 alone")),
        },
    })
}

fn texels(name: &str, pixels: &Pixels, folder: &mut Folder) -> Result<String> {
    folder.data(name, "npy", &Array::from_pixels(pixels).encode()?)
}

fn with_sampling(table: Table, sampling: &Sampling) -> Table {
    let default = Sampling::default();
    let wrap = unless(default.wrap, sampling.wrap).and_then(|wrap| quoted_list(&wrap));
    let border = unless(default.border, sampling.border).map(Value::from);
    table
        .maybe(
            "filter",
            unless(default.filter, sampling.filter).map(quoted),
        )
        .maybe("wrap", wrap)
        .maybe("border", border)
}

pub fn buffer(name: &str, buffer: &Buffer, folder: &mut Folder) -> Result<Table> {
    let table = Table::default()
        .maybe("len", buffer.len)
        .maybe("stride", buffer.stride);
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
fn with_bytes(table: Table, name: &str, bytes: &[u8], folder: &mut Folder) -> Result<Table> {
    match bytes.as_chunks() {
        (words @ [_, ..], []) if bytes.len() <= MOST_INLINE_BYTES => {
            let words = words.iter().map(|word| u32::from_le_bytes(*word));
            Ok(table.with("u32", wrapped_list(words)))
        }
        _ => Ok(table.with("file", folder.data(name, "bin", bytes)?)),
    }
}
