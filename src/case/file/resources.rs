//! Reads `[images.NAME]` and `[buffers.NAME]`.
//!
//! What a case leaves unsaid stays `None` here, and is settled by the first shader that binds it.

use super::document::{Node, Table};
use super::keys;
use super::{ramps, sampling};
use crate::model::{
    Buffer, BufferContents, Bytes, Image, ImageContents, InternalFormat, Result, Scalar, Value,
    invalid,
};

fn seed(node: Node) -> Result<u64> {
    node.whole_in(0, u64::MAX.into())
}

pub fn image(table: &Table) -> Result<Image> {
    table.only("an image", &keys::IMAGE.concat())?;
    let contents = match table
        .at_most_one(keys::IMAGE_CONTENTS)?
        .map(|node| (node.key, node))
    {
        Some(("fill", node)) => ImageContents::Fill(node.colour()?),
        Some(("file", node)) => level_files(node)?,
        Some(("random", node)) => ImageContents::Random(seed(node)?),
        Some(("ramp" | "grid", node)) => ImageContents::Ramp(ramps::of_image(node)?),
        Some((_, node)) if node.flag()? => ImageContents::Pattern,
        _ => ImageContents::Uninitialised,
    };
    if table.get("size").is_none() && table.get("file").is_none() {
        return Err(invalid!("an image needs `size` or `file`").at(&table.place()));
    }
    let size = table.read("size", |node| node.axes(Node::count))?;
    let format: Option<InternalFormat> = table.read("format", Node::named)?;
    Ok(Image {
        size: size.unwrap_or_default(),
        format: format.map(InternalFormat::texels),
        sampled: format.and_then(InternalFormat::sampled),
        kind: table.read("kind", Node::named)?,
        levels: table.read("levels", |node| node.whole_in(1, 32))?,
        sampling: sampling::read(table)?,
        contents,
        place: Some(table.place()),
    })
}

fn level_files(node: Node) -> Result<ImageContents> {
    if !node.raw().is_array() {
        return node.path().map(ImageContents::File);
    }
    let files = node.one_or_many(Node::path)?;
    if !(1..=32).contains(&files.len()) {
        return Err(node.wrong("a file, or one for each mip level"));
    }
    Ok(ImageContents::Files(files))
}

pub fn buffer(table: &Table) -> Result<Buffer> {
    let raw = &[keys::WORDS, &["file"]].concat()[..];
    table.only("a buffer", &keys::BUFFER.concat())?;
    // Raw bytes have a length of their own.
    table.at_most_one(&[keys::BUFFER_LENGTHS, raw].concat())?;
    let given = table.at_most_one(&[keys::PACKED, raw].concat())?;
    let contents = match given.map(|node| (node.key, node)) {
        None => BufferContents::Uninitialised,
        Some(("values", node)) => BufferContents::Values(node.members()?),
        Some(("fill", node)) => BufferContents::Fill(scalar_fill(node)?),
        Some(("random", node)) => BufferContents::Random(seed(node)?),
        Some(("file", node)) => BufferContents::File(node.path()?),
        Some((_, node)) => BufferContents::Bytes(words(node)?),
    };
    Ok(Buffer {
        len: table.read("len", element_count)?,
        ramps: ramps::of_buffer(table)?,
        stride: table.read("stride", Node::count)?,
        size: table.read("size", byte_count)?,
        contents,
        place: Some(table.place()),
    })
}

/// The sides of an image give one element for each texel.
fn element_count(node: Node) -> Result<usize> {
    let sides = node.axes(Node::count)?.into_iter();
    Ok(sides.fold(1, |all, side| all.saturating_mul(side as usize)))
}

fn byte_count(node: Node) -> Result<usize> {
    // Someone who writes an image's `size` here means `len`.
    if node.raw().is_array() {
        return Err(node.wrong("a number of bytes (`len` counts elements)"));
    }
    node.count()
}

/// What every scalar of a buffer is set to.
pub fn scalar_fill(node: Node) -> Result<Value> {
    if !node.raw().is_bool() {
        node.number()?;
    }
    node.value()
}

/// The bytes under one of [`keys::WORDS`]. Nested lists are flattened, so vectors can stay vectors.
pub fn words(node: Node) -> Result<Bytes> {
    fn append(node: Node, scalar: Scalar, bytes: &mut Vec<u8>) -> Result<()> {
        if node.raw().is_array() {
            return node
                .list()?
                .into_iter()
                .try_for_each(|item| append(item, scalar, bytes));
        }
        let bits = node.value().ok().and_then(|value| scalar.encode(&value));
        let bits = bits.ok_or_else(|| node.wrong(&format!("numbers that {scalar} holds")))?;
        bytes.extend((bits as u32).to_le_bytes());
        Ok(())
    }
    let scalar = match node.key {
        "f32" => Scalar::Float,
        "u32" => Scalar::Uint,
        _ => Scalar::Int,
    };
    let mut bytes = Vec::new();
    append(node, scalar, &mut bytes)?;
    if bytes.is_empty() {
        Err(node.wrong("at least one number"))
    } else {
        Ok(bytes.into())
    }
}
