//! Reads `[images.NAME]` and `[buffers.NAME]`.
//!
//! What a case leaves unsaid stays `None` here, and is settled by the first shader that binds it.

use super::document::{Node, Table};
use crate::model::format::complete;
use crate::model::{
    Buffer, BufferContents, Image, ImageContents, Result, Sampling, Scalar, Value, Wrap, invalid,
};

fn seed(node: Node) -> Result<u64> {
    node.whole_in(0, u64::MAX.into())
}

pub fn image(table: &Table) -> Result<Image> {
    let keys = [
        "size", "format", "kind", "levels", "filter", "wrap", "border", "fill", "file", "random",
        "pattern",
    ];
    table.only("an image", &keys)?;
    let contents = match table
        .at_most_one(&["fill", "file", "random", "pattern"])?
        .map(|node| (node.key, node))
    {
        Some(("fill", node)) => ImageContents::Fill(node.colour()?),
        Some(("file", node)) => ImageContents::File(node.path()?),
        Some(("random", node)) => ImageContents::Random(seed(node)?),
        Some((_, node)) if node.flag()? => ImageContents::Pattern,
        _ => ImageContents::Uninitialised,
    };
    if table.get("size").is_none() && table.get("file").is_none() {
        return Err(invalid!("an image needs `size` or `file`").at(&table.place()));
    }
    let border = table
        .read("border", Node::colour)?
        .and_then(|border| border.colour());
    let sampling = Sampling {
        filter: table.read("filter", Node::named)?.unwrap_or_default(),
        wrap: table.read("wrap", wrap)?.unwrap_or_default(),
        border: border
            .map(|border| complete(&border).map(|channel| channel as f32))
            .unwrap_or_default(),
    };
    Ok(Image {
        size: table
            .read("size", |node| node.axes(Node::count))?
            .unwrap_or_default(),
        format: table.read("format", Node::named)?,
        kind: table.read("kind", Node::named)?,
        levels: table.read("levels", |node| node.whole_in(1, 32))?,
        sampling,
        contents,
        place: Some(table.place()),
    })
}

/// The last mode given serves for the axes after it.
fn wrap(node: Node) -> Result<[Wrap; 3]> {
    match node.one_or_many(Node::named)?[..] {
        [s] => Ok([s; 3]),
        [s, t] => Ok([s, t, t]),
        [s, t, r] => Ok([s, t, r]),
        _ => Err(node.wrong("one mode, or one for each axis")),
    }
}

pub fn buffer(table: &Table) -> Result<Buffer> {
    table.only(
        "a buffer",
        &[
            "values", "len", "fill", "random", "f32", "u32", "i32", "file", "stride",
        ],
    )?;
    // Raw bytes have a length of their own.
    table.at_most_one(&["len", "f32", "u32", "i32", "file"])?;
    let given = table.at_most_one(&["values", "fill", "random", "f32", "u32", "i32", "file"])?;
    let contents = match given.map(|node| (node.key, node)) {
        None => BufferContents::Uninitialised,
        Some(("values", node)) => BufferContents::Values(node.members()?),
        Some(("fill", node)) => BufferContents::Fill(scalar_fill(node)?),
        Some(("random", node)) => BufferContents::Random(seed(node)?),
        Some(("file", node)) => BufferContents::File(node.path()?),
        Some(("f32", node)) => words(node, Scalar::Float)?,
        Some(("u32", node)) => words(node, Scalar::Uint)?,
        Some((_, node)) => words(node, Scalar::Int)?,
    };
    Ok(Buffer {
        len: table.read("len", Node::count)?,
        stride: table.read("stride", Node::count)?,
        contents,
        place: Some(table.place()),
    })
}

/// What every scalar of a buffer is set to.
pub fn scalar_fill(node: Node) -> Result<Value> {
    if !node.raw().is_bool() {
        node.number()?;
    }
    node.value()
}

/// Nested lists are flattened, so that vectors can be written as such.
fn words(node: Node, scalar: Scalar) -> Result<BufferContents> {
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
    let mut bytes = Vec::new();
    append(node, scalar, &mut bytes)?;
    if bytes.is_empty() {
        Err(node.wrong("at least one number"))
    } else {
        Ok(BufferContents::Bytes(bytes.into()))
    }
}
