//! Values to bytes and back, by a layout.
//!
//! [`Layout::place`] walks a value and a layout side by side, and hands over each leaf with its
//! offset and bits. Packing a buffer, setting uniforms and comparing with expected values all build
//! on that one walk, so they accept and refuse the same values.

use std::fmt::Write;

use super::words::{counted, suggestion};
use super::{Field, Layout, Leaf, Result, Value, bounds, invalid};

/// One scalar, vector or matrix of a value, typed and placed.
pub struct Placed<'a> {
    pub path: &'a str,
    pub offset: usize,
    pub leaf: Leaf,
    /// Each component's bits, column by column.
    pub bits: &'a [u64],
}

impl Placed<'_> {
    /// Each component's offset and bits.
    pub fn components(&self) -> impl Iterator<Item = (usize, u64)> {
        self.leaf
            .offsets()
            .map(|offset| self.offset + offset)
            .zip(self.bits.iter().copied())
    }
}

impl Layout {
    /// Checks `value` against this layout, and visits its parts. `name` starts each path.
    pub fn place(&self, name: &str, value: &Value, visit: &mut impl FnMut(Placed)) -> Result<()> {
        self.place_at(&mut name.to_owned(), 0, value, visit)
    }

    /// `path` leads to `self`. One string is extended and cut back, as arrays can be very long.
    fn place_at(
        &self,
        path: &mut String,
        offset: usize,
        value: &Value,
        visit: &mut impl FnMut(Placed),
    ) -> Result<()> {
        let stem = path.len();
        match (self, value) {
            (Self::Leaf(leaf), _) => {
                let bits = encode(*leaf, value).ok_or_else(|| self.wrong_type(path, value))?;
                visit(Placed {
                    path,
                    offset,
                    leaf: *leaf,
                    bits: &bits[..leaf.ty.components()],
                });
            }
            (
                Self::Array {
                    element,
                    len,
                    stride,
                },
                Value::List(items),
            ) => {
                if len.is_some_and(|len| items.len() > len) {
                    let given = counted(items.len(), "element");
                    return Err(invalid!(
                        "`{path}` is {}, but {given} were given",
                        self.type_name()
                    ));
                }
                for (index, item) in items.iter().enumerate() {
                    let _ = write!(path, "[{index}]");
                    element.place_at(path, offset + index * stride, item, visit)?;
                    path.truncate(stem);
                }
            }
            (Self::Struct(fields), Value::Table(members)) => {
                for (name, member) in members {
                    let _ = write!(path, "{}{name}", if stem > 0 { "." } else { "" });
                    let known = || suggestion(name, fields.iter().map(|field| &field.name));
                    let (inner, layout) = self
                        .resolve(name)
                        .ok_or_else(|| invalid!("unknown member `{path}`{}", known()))?;
                    layout.place_at(path, offset + inner, member, visit)?;
                    path.truncate(stem);
                }
            }
            _ => return Err(self.wrong_type(path, value)),
        }
        Ok(())
    }

    fn wrong_type(&self, path: &str, value: &Value) -> super::Error {
        let shown: String = value.to_string().chars().take(80).collect();
        invalid!(
            "`{path}` is {}, which cannot hold {shown}",
            self.type_name()
        )
    }

    /// The bytes of a block that holds `value`, with zero for what it leaves out. Its unsized array
    /// gets `least_len` elements, or as many more as `value` needs.
    pub fn pack(&self, value: &Value, least_len: usize) -> Result<Vec<u8>> {
        let len = self.tail_len(value)?.max(least_len);
        let mut bytes = vec![0; checked_size(self.size(len))?];
        self.place("", value, &mut |placed| {
            for (offset, bits) in placed.components() {
                placed.leaf.ty.scalar.write(&mut bytes, offset, bits);
            }
        })?;
        Ok(bytes)
    }

    /// How many elements of the unsized array `value` needs.
    fn tail_len(&self, value: &Value) -> Result<usize> {
        let tail = self.tail();
        let mut len = match tail.and_then(|tail| value.get(tail.name)) {
            Some(Value::List(items)) => items.len(),
            _ => 0,
        };
        // A key such as `items[7].mass` names an element without listing those before it.
        self.place("", value, &mut |placed| {
            if let Some(tail) = tail.filter(|tail| placed.offset >= tail.offset) {
                len = len.max(tail.len(placed.offset) + 1);
            }
        })?;
        Ok(len)
    }

    /// The value that lies at `offset`. Bytes past the end read as zero.
    pub fn unpack(&self, bytes: &[u8], offset: usize) -> Value {
        match self {
            Self::Leaf(leaf) => {
                let scalar = leaf.ty.scalar;
                let read = |at| scalar.decode(scalar.read(bytes, offset + at).unwrap_or(0));
                let mut components: Vec<Value> = leaf.offsets().map(read).collect();
                match (leaf.ty.columns, leaf.ty.rows) {
                    (1, 1) => components.remove(0),
                    (1, _) => Value::List(components),
                    (_, rows) => components.chunks(rows).collect(),
                }
            }
            Self::Array {
                element,
                len,
                stride,
            } => {
                let len = len.unwrap_or(bytes.len().saturating_sub(offset) / (*stride).max(1));
                (0..len)
                    .map(|index| element.unpack(bytes, offset + index * stride))
                    .collect()
            }
            Self::Struct(fields) => {
                let value_of = |field: &Field| field.layout.unpack(bytes, offset + field.offset);
                Value::table(fields.iter().map(|field| (&*field.name, value_of(field))))
            }
        }
    }
}

/// Refuses a resource past the stated limit, before anything is allocated for it.
pub fn checked_size(bytes: impl TryInto<u64>) -> Result<usize> {
    match bytes.try_into() {
        Ok(bytes) if bytes <= bounds::RESOURCE_BYTES => Ok(bytes as usize),
        _ => Err(invalid!(
            "it is larger than the limit of {} GiB for one resource",
            bounds::RESOURCE_BYTES >> 30
        )),
    }
}

/// The bits of each component, column by column. A matrix may be its columns or one flat list.
fn encode(leaf: Leaf, value: &Value) -> Option<[u64; 16]> {
    let ty = leaf.ty;
    let mut bits = [0; 16];
    let mut fill = |start: usize, items: &[Value]| {
        for (item, bits) in items.iter().zip(&mut bits[start..]) {
            *bits = ty.scalar.encode(item)?;
        }
        Some(())
    };
    match value {
        Value::List(items) if items.len() == ty.components() && ty.rows > 1 => fill(0, items)?,
        Value::List(columns) if ty.is_matrix() && columns.len() == ty.columns => {
            for (index, column) in columns.iter().enumerate() {
                match column {
                    Value::List(items) if items.len() == ty.rows => fill(index * ty.rows, items)?,
                    _ => return None,
                }
            }
        }
        _ if ty.components() == 1 => fill(0, std::slice::from_ref(value))?,
        _ => return None,
    }
    Some(bits)
}
