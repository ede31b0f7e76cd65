//! GLSL's scalar, vector and matrix types.
//!
//! A scalar's value travels as its bits in a `u64`, so that one code path serves every type and
//! nothing is rounded on the way.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::Value;

/// In order of implicit conversion: the greater of two is their common type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Scalar {
    Bool,
    Int,
    Uint,
    Int64,
    Uint64,
    Float,
    Double,
}

impl Scalar {
    const ALL: [Self; 7] = [
        Self::Bool,
        Self::Int,
        Self::Uint,
        Self::Int64,
        Self::Uint64,
        Self::Float,
        Self::Double,
    ];

    fn keyword(self) -> &'static str {
        match self {
            Self::Bool => "bool",
            Self::Int => "int",
            Self::Uint => "uint",
            Self::Int64 => "int64_t",
            Self::Uint64 => "uint64_t",
            Self::Float => "float",
            Self::Double => "double",
        }
    }

    /// Its size in a block, where a `bool` takes a whole word.
    pub fn bytes(self) -> usize {
        match self {
            Self::Bool | Self::Int | Self::Uint | Self::Float => 4,
            Self::Int64 | Self::Uint64 | Self::Double => 8,
        }
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::Float | Self::Double)
    }

    pub fn is_integer(self) -> bool {
        self != Self::Bool && !self.is_float()
    }

    pub fn is_unsigned(self) -> bool {
        matches!(self, Self::Uint | Self::Uint64)
    }

    /// The `i` of `ivec2` and `iimage2D`.
    pub fn vector_prefix(self) -> &'static str {
        match self {
            Self::Bool => "b",
            Self::Int => "i",
            Self::Uint => "u",
            Self::Int64 => "i64",
            Self::Uint64 => "u64",
            Self::Float => "",
            Self::Double => "d",
        }
    }

    /// The bits of `value`, if this type holds it. Whole numbers and floats serve for each other.
    pub fn encode(self, value: &Value) -> Option<u64> {
        let whole = value.whole();
        match self {
            Self::Bool => match value {
                Value::Bool(flag) => Some(u64::from(*flag)),
                _ => whole
                    .filter(|whole| matches!(whole, 0 | 1))
                    .map(|whole| whole as u64),
            },
            Self::Int => i32::try_from(whole?).ok().map(|int| u64::from(int as u32)),
            Self::Uint => u32::try_from(whole?).ok().map(u64::from),
            Self::Int64 => i64::try_from(whole?).ok().map(|int| int as u64),
            Self::Uint64 => u64::try_from(whole?).ok(),
            Self::Float => Some((value.number()? as f32).to_bits().into()),
            Self::Double => Some(value.number()?.to_bits()),
        }
    }

    /// The inverse of [`Self::encode`].
    pub fn decode(self, bits: u64) -> Value {
        match self {
            Self::Bool => Value::Bool(bits != 0),
            Self::Int => (bits as i32).into(),
            Self::Int64 => (bits as i64).into(),
            Self::Uint | Self::Uint64 => bits.into(),
            Self::Float => f32::from_bits(bits as u32).into(),
            Self::Double => f64::from_bits(bits).into(),
        }
    }

    /// The bits at `offset`, if they lie within `bytes`.
    pub fn read(self, bytes: &[u8], offset: usize) -> Option<u64> {
        let mut word = [0; 8];
        word[..self.bytes()].copy_from_slice(bytes.get(offset..offset.checked_add(self.bytes())?)?);
        Some(u64::from_le_bytes(word))
    }

    /// Stores `bits` at `offset`, which must lie within `bytes`.
    pub fn write(self, bytes: &mut [u8], offset: usize, bits: u64) {
        bytes[offset..][..self.bytes()].copy_from_slice(&bits.to_le_bytes()[..self.bytes()]);
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.keyword())
    }
}

/// A scalar, a vector of `rows`, or a matrix of `columns` such vectors.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Numeric {
    pub scalar: Scalar,
    pub rows: usize,
    pub columns: usize,
}

impl Numeric {
    pub const fn vector(scalar: Scalar, rows: usize) -> Self {
        Self {
            scalar,
            rows,
            columns: 1,
        }
    }

    pub fn components(self) -> usize {
        self.rows * self.columns
    }

    pub fn is_matrix(self) -> bool {
        self.columns > 1
    }

    /// The same shape, of another scalar.
    pub fn of(self, scalar: Scalar) -> Self {
        Self { scalar, ..self }
    }

    /// The type that a GLSL keyword names.
    pub fn parse(name: &str) -> Option<Self> {
        Scalar::ALL
            .into_iter()
            .find_map(|scalar| Self::parse_as(scalar, name))
    }

    fn parse_as(scalar: Scalar, name: &str) -> Option<Self> {
        if name == scalar.keyword() {
            return Some(scalar.into());
        }
        let size = |digit: &u8| matches!(digit, b'2'..=b'4').then(|| usize::from(digit - b'0'));
        let shape = name.strip_prefix(scalar.vector_prefix())?;
        if let Some([rows]) = shape.strip_prefix("vec").map(str::as_bytes) {
            return Some(Self::vector(scalar, size(rows)?));
        }
        let (columns, rows) = match shape.strip_prefix("mat")?.as_bytes() {
            [side] => (size(side)?, size(side)?),
            [columns, b'x', rows] => (size(columns)?, size(rows)?),
            _ => return None,
        };
        scalar.is_float().then_some(Self {
            scalar,
            rows,
            columns,
        })
    }
}

impl From<Scalar> for Numeric {
    fn from(scalar: Scalar) -> Self {
        Self::vector(scalar, 1)
    }
}

impl fmt::Display for Numeric {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let prefix = self.scalar.vector_prefix();
        match (self.columns, self.rows) {
            (1, 1) => self.scalar.fmt(f),
            (1, rows) => write!(f, "{prefix}vec{rows}"),
            (columns, rows) if columns == rows => write!(f, "{prefix}mat{rows}"),
            (columns, rows) => write!(f, "{prefix}mat{columns}x{rows}"),
        }
    }
}
