//! Part of a block, as a `member` names it.
//!
//! The part is itself a [`Layout`]: the block's, with everything else cut away and no offset
//! changed. So whatever can be done with a whole buffer can be done with a member.

use super::error::{Result, invalid};
use super::layout::{Field, Layout, Leaf};
use super::numeric::Scalar;
use super::words::{joined, suggestion};

/// Scalars as a table, with a row for each element of the outermost array.
pub struct Rows {
    start: usize,
    stride: usize,
    pub count: usize,
    /// The offset within a row, and the type, of each of its scalars.
    pub columns: Vec<(usize, Scalar)>,
    /// Otherwise there is one row.
    pub is_array: bool,
}

impl Rows {
    /// The offset and type of each scalar in a row.
    pub fn row(&self, index: usize) -> impl Iterator<Item = (usize, Scalar)> + Clone {
        let start = self.start + index * self.stride;
        self.columns
            .iter()
            .map(move |&(offset, scalar)| (start + offset, scalar))
    }
}

/// A part of a layout, on its way to becoming a field.
struct Part {
    /// An index that was chosen, such as `[3]`, which joins the name of the field.
    index: String,
    offset: usize,
    layout: Layout,
}

impl Layout {
    /// Only what a path such as `items.position.xy`, `items[3]` or `items[..100]` leads to. An
    /// array that is given no index stands for all its elements.
    pub fn member(&self, path: &str) -> Result<Layout> {
        let cut = self.cut(&path.replace("[0..", "[:").replace("[..", "[:"));
        cut.map(|part| part.layout)
            .map_err(|error| error.about(format_args!("`{path}`")))
    }

    /// As [`Self::member`]. With no path, the block must have only one member.
    pub fn member_or_only(&self, path: Option<&str>) -> Result<Layout> {
        match (path, self.fields()) {
            (Some(path), _) => self.member(path),
            (None, [] | [_]) => Ok(self.clone()),
            (None, fields) => Err(invalid!(
                "it has several members, so `member` must name one of `{}`",
                joined(fields.iter().map(|field| &field.name), "`, `")
            )),
        }
    }

    fn cut(&self, path: &str) -> Result<Part> {
        let in_place = |layout| {
            Ok(Part {
                index: String::new(),
                offset: 0,
                layout,
            })
        };
        let dotless = path.strip_prefix('.').unwrap_or(path);
        let (name, rest) = dotless.split_at(dotless.find(['.', '[']).unwrap_or(dotless.len()));
        match self {
            _ if path.is_empty() => in_place(self.clone()),
            Self::Array {
                element,
                len,
                stride,
            } => cut_array(element, *len, *stride, path),
            Self::Struct(fields) => {
                let known = || suggestion(name, fields.iter().map(|field| &field.name));
                let field = self
                    .field(name)
                    .ok_or_else(|| invalid!("there is no member `{name}`{}", known()))?;
                let Part {
                    index,
                    offset,
                    layout,
                } = field.layout.cut(rest)?;
                let (name, offset) = (format!("{name}{index}"), field.offset + offset);
                in_place(Self::Struct(vec![Field {
                    name,
                    offset,
                    layout,
                }]))
            }
            Self::Leaf(leaf) => match components(*leaf, name).filter(|_| rest.is_empty()) {
                Some(fields) => in_place(Self::Struct(fields)),
                None => Err(invalid!("a {} has no part `{dotless}`", leaf.ty)),
            },
        }
    }

    /// Its scalars in a buffer of `bytes`. An element that is not whole is left out.
    pub fn rows(&self, bytes: usize) -> Rows {
        let (mut start, mut inner) = (0, self);
        while let [only] = inner.fields() {
            (start, inner) = (start + only.offset, &only.layout);
        }
        let (row, len, stride) = match inner {
            Self::Array {
                element,
                len,
                stride,
            } => (&**element, *len, (*stride).max(1)),
            _ => (inner, Some(1), 1),
        };
        let mut columns = Vec::new();
        row.for_each_scalar(0, bytes.saturating_sub(start), &mut |at, scalar| {
            columns.push((at, scalar))
        });
        let fitting = bytes
            .checked_sub(start.saturating_add(row.end()))
            .map_or(0, |room| room / stride + 1);
        Rows {
            start,
            stride,
            count: fitting.min(len.unwrap_or(usize::MAX)),
            columns,
            is_array: matches!(inner, Self::Array { .. }),
        }
    }
}

/// `[:N]` stands for the first N elements here.
fn cut_array(element: &Layout, len: Option<usize>, stride: usize, path: &str) -> Result<Part> {
    let bracket = path.strip_prefix('[').and_then(|rest| rest.split_once(']'));
    let (selector, rest) = bracket.unwrap_or(("", path));
    let inner = element.cut(rest)?;
    let number = |text: &str, most: Option<usize>| {
        let number = text
            .trim()
            .parse::<u32>()
            .map_err(|_| invalid!("an array takes `[N]`, `[..N]` for its start, or no index"))?
            as usize;
        match most.is_none_or(|most| number <= most) {
            true => Ok(number),
            false => Err(invalid!("the array has only {} elements", len.unwrap_or(0))),
        }
    };
    let len = match selector.strip_prefix(':') {
        _ if selector.is_empty() => len,
        Some(end) => Some(number(end, len)?),
        None => {
            let chosen = number(selector, len.map(|len| len.saturating_sub(1)))?;
            let index = format!("[{chosen}]{}", inner.index);
            return Ok(Part {
                index,
                offset: chosen * stride + inner.offset,
                ..inner
            });
        }
    };
    if !inner.index.is_empty() {
        return Err(invalid!(
            "an inner array takes an index only if the outer one has one"
        ));
    }
    let layout = Layout::Array {
        element: Box::new(inner.layout),
        len,
        stride,
    };
    Ok(Part {
        index: String::new(),
        offset: 0,
        layout,
    })
}

/// The components of a vector that letters such as `xy` or `rgb` choose, as fields.
fn components(leaf: Leaf, letters: &str) -> Option<Vec<Field>> {
    let field = |letter: char| {
        let index = ["xyzw", "rgba"].iter().find_map(|set| set.find(letter))?;
        (index < leaf.ty.rows && !leaf.ty.is_matrix()).then(|| Field {
            name: letter.to_string(),
            offset: index * leaf.row_stride,
            layout: Layout::Leaf(Leaf::tight(leaf.ty.scalar.into())),
        })
    };
    letters
        .chars()
        .map(field)
        .collect::<Option<Vec<_>>>()
        .filter(|fields| !fields.is_empty())
}
