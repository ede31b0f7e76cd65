//! Where the members of a block lie in its bytes.
//!
//! A layout is a tree of structs and arrays whose leaves are scalars, vectors and matrices. It
//! holds offsets and strides as they were worked out or reported, and knows no packing rule itself.
//! An offset counts from the start of the struct or the element that holds the member.

use serde::{Deserialize, Serialize};

use super::{Numeric, Scalar};

/// A block, or any member of one.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Layout {
    Leaf(Leaf),
    /// `len` is `None` for the array that runs to the end of the buffer.
    Array {
        element: Box<Layout>,
        len: Option<usize>,
        stride: usize,
    },
    Struct(Vec<Field>),
}

/// A member of a struct or a block.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Field {
    pub name: String,
    pub offset: usize,
    pub layout: Layout,
}

/// A scalar, vector or matrix, with the bytes between its rows and between its columns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Leaf {
    pub ty: Numeric,
    pub row_stride: usize,
    pub column_stride: usize,
}

impl Leaf {
    /// `matrix_stride` and `row_major` are as GL reports them, and matter only to a matrix.
    pub fn new(ty: Numeric, matrix_stride: usize, row_major: bool) -> Self {
        let scalar = ty.scalar.bytes();
        let (row_stride, column_stride) = match (ty.is_matrix(), row_major) {
            (false, _) => (scalar, 0),
            (true, false) => (scalar, matrix_stride),
            (true, true) => (matrix_stride, scalar),
        };
        Self {
            ty,
            row_stride,
            column_stride,
        }
    }

    /// With no padding, column by column.
    pub fn tight(ty: Numeric) -> Self {
        Self::new(ty, ty.rows * ty.scalar.bytes(), false)
    }

    /// The offset of each component, column by column.
    pub fn offsets(self) -> impl Iterator<Item = usize> {
        (0..self.ty.components()).map(move |index| {
            let (column, row) = (index / self.ty.rows, index % self.ty.rows);
            column * self.column_stride + row * self.row_stride
        })
    }

    /// How GLSL selects component `index`, such as `.y` or `[1][2]`.
    pub fn selector(self, index: usize) -> String {
        match (self.ty.columns, self.ty.rows) {
            (1, 1) => String::new(),
            (1, _) => format!(".{}", &"xyzw"[index..=index]),
            (_, rows) => format!("[{}][{}]", index / rows, index % rows),
        }
    }
}

/// A scalar, vector or matrix, where it lies in a buffer.
pub struct Located {
    /// Of each component.
    pub offsets: Vec<usize>,
    pub scalar: Scalar,
    /// That of the outermost array around it, or zero.
    pub stride: usize,
}

/// The unsized array at the end of a block.
#[derive(Clone, Copy)]
pub struct Tail<'a> {
    pub name: &'a str,
    pub offset: usize,
    pub stride: usize,
}

impl Tail<'_> {
    /// What `length()` gives in a buffer of `bytes`.
    pub fn len(self, bytes: usize) -> usize {
        bytes.saturating_sub(self.offset) / self.stride.max(1)
    }
}

impl Layout {
    /// A block of nothing but `scalar data[]`, for bytes that no shader describes.
    pub fn words(scalar: Scalar) -> Self {
        let element = Box::new(Self::Leaf(Leaf::tight(scalar.into())));
        let layout = Self::Array {
            element,
            len: None,
            stride: scalar.bytes(),
        };
        Self::Struct(vec![Field {
            name: "data".into(),
            offset: 0,
            layout,
        }])
    }

    /// The members of a struct. Anything else has none.
    pub fn fields(&self) -> &[Field] {
        match self {
            Self::Struct(fields) => fields,
            _ => &[],
        }
    }

    pub fn field(&self, name: &str) -> Option<&Field> {
        self.fields().iter().find(|field| field.name == name)
    }

    /// The unsized array that a block ends with, if it has one.
    pub fn tail(&self) -> Option<Tail<'_>> {
        let Field {
            name,
            offset,
            layout,
        } = self.fields().last()?;
        match layout {
            Self::Array {
                len: None, stride, ..
            } => Some(Tail {
                name,
                offset: *offset,
                stride: *stride,
            }),
            _ => None,
        }
    }

    /// Where the last fixed member's data ends, padding not counted.
    pub fn end(&self) -> usize {
        match self {
            Self::Leaf(leaf) => leaf.offsets().max().unwrap_or(0) + leaf.ty.scalar.bytes(),
            Self::Array {
                element,
                len,
                stride,
            } => match len {
                None | Some(0) => 0,
                Some(len) => {
                    let last_start = (len - 1).saturating_mul(*stride);
                    last_start.saturating_add(element.end())
                }
            },
            Self::Struct(fields) => {
                let end_of = |field: &Field| match field.layout.end() {
                    0 => 0,
                    end => field.offset.saturating_add(end),
                };
                fields.iter().map(end_of).max().unwrap_or(0)
            }
        }
    }

    /// Bytes of a buffer whose unsized array has `len` elements.
    pub fn size(&self, len: usize) -> usize {
        match self.tail() {
            Some(tail) => tail.offset.saturating_add(len.saturating_mul(tail.stride)),
            None => self.end(),
        }
    }

    /// Visits the offset and type of every scalar, in member order. The layout starts at `base` in
    /// a buffer of `bytes`, and scalars that do not fit in that are passed over.
    pub fn for_each_scalar(
        &self,
        base: usize,
        bytes: usize,
        visit: &mut impl FnMut(usize, Scalar),
    ) {
        let fits = |offset: usize, scalar: Scalar| offset + scalar.bytes() <= bytes;
        match self {
            // Long arrays of plain scalars are common, and this spares them a division each.
            Self::Leaf(Leaf { ty, .. }) if ty.components() == 1 => {
                if fits(base, ty.scalar) {
                    visit(base, ty.scalar);
                }
            }
            Self::Leaf(leaf) => {
                for offset in leaf.offsets() {
                    if fits(base + offset, leaf.ty.scalar) {
                        visit(base + offset, leaf.ty.scalar);
                    }
                }
            }
            Self::Array {
                element,
                len,
                stride,
            } => {
                let starts = (base..bytes).step_by((*stride).max(1));
                for start in starts.take(len.unwrap_or(usize::MAX)) {
                    element.for_each_scalar(start, bytes, visit);
                }
            }
            Self::Struct(fields) => {
                for Field { offset, layout, .. } in fields {
                    layout.for_each_scalar(base + offset, bytes, visit);
                }
            }
        }
    }

    /// The member at `offset`, such as `items[3].position.y`.
    pub fn describe(&self, offset: usize) -> String {
        match self.path_to(offset) {
            Some(path) => path.trim_start_matches('.').to_owned(),
            None => format!("byte {offset}"),
        }
    }

    /// The selectors that lead to the scalar at `offset`, such as `.items[3].y`. Padding has none.
    pub fn path_to(&self, offset: usize) -> Option<String> {
        match self {
            Self::Leaf(leaf) => {
                let holds =
                    |start: usize| (start..start + leaf.ty.scalar.bytes()).contains(&offset);
                leaf.offsets()
                    .position(holds)
                    .map(|index| leaf.selector(index))
            }
            Self::Array {
                element,
                len,
                stride,
            } => {
                let index = offset
                    .checked_div(*stride)
                    .filter(|index| len.is_none_or(|len| *index < len))?;
                Some(format!("[{index}]{}", element.path_to(offset % stride)?))
            }
            Self::Struct(fields) => fields.iter().find_map(|field| {
                let rest = field.layout.path_to(offset.checked_sub(field.offset)?)?;
                Some(format!(".{}{rest}", field.name))
            }),
        }
    }

    /// The scalar, vector or matrix that the byte at `offset` is part of.
    pub fn vector_at(&self, offset: usize) -> Option<Located> {
        let shifted = |found: Located, by: usize| Located {
            offsets: found.offsets.iter().map(|own| own + by).collect(),
            ..found
        };
        match self {
            Self::Leaf(leaf) => {
                self.path_to(offset)?;
                Some(Located {
                    offsets: leaf.offsets().collect(),
                    scalar: leaf.ty.scalar,
                    stride: 0,
                })
            }
            Self::Array {
                element,
                len,
                stride,
            } => {
                let index = offset
                    .checked_div(*stride)
                    .filter(|index| len.is_none_or(|len| *index < len))?;
                let found = shifted(element.vector_at(offset % stride)?, index * stride);
                Some(Located {
                    stride: *stride,
                    ..found
                })
            }
            Self::Struct(fields) => fields.iter().find_map(|field| {
                let found = field.layout.vector_at(offset.checked_sub(field.offset)?)?;
                Some(shifted(found, field.offset))
            }),
        }
    }

    /// The member that a path such as `lights[1].colour` leads to, and its offset.
    pub fn resolve(&self, path: &str) -> Option<(usize, &Layout)> {
        let (mut offset, mut layout) = (0, self);
        for selector in path.split(['.', '[']).filter(|part| !part.is_empty()) {
            let (within, inner) = layout.select(selector)?;
            offset += within;
            layout = inner;
        }
        Some((offset, layout))
    }

    /// One step of a path: a field's name, or an index with its closing bracket.
    fn select(&self, selector: &str) -> Option<(usize, &Layout)> {
        let Self::Array {
            element,
            len,
            stride,
        } = self
        else {
            return self
                .field(selector)
                .map(|field| (field.offset, &field.layout));
        };
        let index = selector.strip_suffix(']')?.parse::<u32>().ok()? as usize;
        let exists = len.is_none_or(|len| index < len);
        exists.then_some((index * stride, &**element))
    }

    /// The type as GLSL would write it, with `struct` for any struct.
    pub fn type_name(&self) -> String {
        let mut sizes = String::new();
        let mut layout = self;
        while let Self::Array { element, len, .. } = layout {
            sizes += &len.map_or("[]".into(), |len| format!("[{len}]"));
            layout = element;
        }
        match layout {
            Self::Leaf(leaf) => format!("{}{sizes}", leaf.ty),
            _ => format!("struct{sizes}"),
        }
    }

    /// One line a member, with its offset and strides.
    pub fn listing(&self) -> Vec<String> {
        let mut lines = Vec::new();
        self.list("", 0, &mut lines);
        lines
    }

    fn list(&self, prefix: &str, base: usize, lines: &mut Vec<String>) {
        for field in self.fields() {
            let (offset, mut inner) = (base + field.offset, &field.layout);
            let mut path = format!("{prefix}{}", field.name);
            let mut line = format!("{} {path}: offset {offset}", inner.type_name());
            while let Self::Array {
                element, stride, ..
            } = inner
            {
                line += &format!(", stride {stride}");
                path += "[0]";
                inner = element;
            }
            if let Self::Leaf(leaf) = inner
                && leaf.ty.is_matrix()
            {
                line += &format!(
                    ", column stride {}, row stride {}",
                    leaf.column_stride, leaf.row_stride
                );
            }
            lines.push(line);
            inner.list(&(path + "."), offset, lines);
        }
    }
}
