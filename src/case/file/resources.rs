//! `[images.NAME]` and `[buffers.NAME]`.

use std::collections::BTreeMap;

use super::document::{Node, Table};
use crate::model::format::complete;
use crate::model::words::suggestion;
use crate::model::{
    Buffer, BufferContents, Image, ImageContents, Result, Sampling, Scalar, Value, Wrap, invalid,
};

#[derive(Clone, Copy, PartialEq)]
pub enum Sort {
    Image,
    Buffer,
}

impl Sort {
    /// What a key called `image` or `buffer` must name.
    pub fn of_key(key: &str) -> Option<Self> {
        [Self::Image, Self::Buffer]
            .into_iter()
            .find(|sort| sort.noun() == key)
    }

    fn noun(self) -> &'static str {
        ["image", "buffer"][self as usize]
    }

    pub fn with_article(self) -> &'static str {
        ["an image", "a buffer"][self as usize]
    }
}

/// The resources that a case declares.
#[derive(Default)]
pub struct Names(BTreeMap<String, Sort>);

impl Names {
    pub fn declare<T>(
        &mut self,
        all: Option<Node>,
        sort: Sort,
        read: fn(&Table) -> Result<T>,
    ) -> Result<Vec<(String, T)>> {
        let nodes = all
            .map(Node::table)
            .transpose()?
            .map(|table| table.nodes)
            .unwrap_or_default();
        let declare = |node: Node| {
            if self.0.insert(node.key.to_owned(), sort).is_some() {
                return Err(node.locate(invalid!("`{}` is both an image and a buffer", node.key)));
            }
            let table = node
                .table()
                .map_err(|_| node.wrong(&format!("a table, as in [{}s.NAME]", sort.noun())))?;
            Ok((node.key.to_owned(), read(&table)?))
        };
        nodes.into_iter().map(declare).collect()
    }

    /// The resource that `node` names, which must be of the `wanted` sort if there is one.
    pub fn find(&self, node: Node, wanted: Option<Sort>) -> Result<(String, Sort)> {
        let name = node.text()?;
        self.sort(name, wanted)
            .map(|sort| (name.to_owned(), sort))
            .map_err(|error| node.locate(error))
    }

    pub fn sort(&self, name: &str, wanted: Option<Sort>) -> Result<Sort> {
        match (self.0.get(name), wanted) {
            (Some(&sort), Some(wanted)) if sort != wanted => Err(invalid!(
                "`{name}` is {}, not {}",
                sort.with_article(),
                wanted.with_article()
            )),
            (Some(&sort), _) => Ok(sort),
            (None, _) => {
                let known = self
                    .0
                    .iter()
                    .filter(|(_, sort)| wanted.is_none_or(|wanted| wanted == **sort));
                let noun = wanted.map_or("resource", Sort::noun);
                Err(invalid!(
                    "unknown {noun} `{name}`{}",
                    suggestion(name, known.map(|(name, _)| name))
                ))
            }
        }
    }
}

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
    table
        .get("size")
        .or(table.get("file"))
        .ok_or_else(|| invalid!("an image needs `size` or `file`").at(&table.place()))?;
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
    match node.each(Node::named)?[..] {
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
    let (len, stride) = (
        table.read("len", Node::count)?,
        table.read("stride", Node::count)?,
    );
    Ok(Buffer {
        len,
        stride,
        contents,
        place: Some(table.place()),
    })
}

/// What every scalar of a buffer is set to.
pub fn scalar_fill(node: Node) -> Result<Value> {
    if node.raw().is_bool() {
        node.value()
    } else {
        node.number().and_then(|_| node.value())
    }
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
