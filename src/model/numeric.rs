//! GLSL's scalar, vector and matrix types.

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

/// Each scalar's name, and the prefix of its vectors.
const NAMES: [(Scalar, &str, &str); 7] = [
    (Scalar::Bool, "bool", "b"),
    (Scalar::Int, "int", "i"),
    (Scalar::Uint, "uint", "u"),
    (Scalar::Int64, "int64_t", "i64"),
    (Scalar::Uint64, "uint64_t", "u64"),
    (Scalar::Float, "float", ""),
    (Scalar::Double, "double", "d"),
];

impl Scalar {
    pub fn bytes(self) -> usize {
        if matches!(self, Self::Double | Self::Int64 | Self::Uint64) {
            8
        } else {
            4
        }
    }

    pub fn is_float(self) -> bool {
        self >= Self::Float
    }

    pub fn is_integer(self) -> bool {
        self != Self::Bool && !self.is_float()
    }

    pub fn is_unsigned(self) -> bool {
        matches!(self, Self::Uint | Self::Uint64)
    }

    pub fn vector_prefix(self) -> &'static str {
        NAMES[self as usize].2
    }

    /// The bits of `value`, if this type holds it. Whole numbers serve as floats, and the reverse.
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

    pub fn write(self, bytes: &mut [u8], offset: usize, bits: u64) {
        bytes[offset..][..self.bytes()].copy_from_slice(&bits.to_le_bytes()[..self.bytes()]);
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(NAMES[*self as usize].1)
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

    pub fn of(self, scalar: Scalar) -> Self {
        Self { scalar, ..self }
    }

    /// The type that a GLSL keyword names.
    pub fn parse(name: &str) -> Option<Self> {
        let size = |digit: &u8| {
            (b'2'..=b'4')
                .contains(digit)
                .then(|| usize::from(digit - b'0'))
        };
        NAMES.iter().find_map(|&(scalar, scalar_name, prefix)| {
            if name == scalar_name {
                return Some(scalar.into());
            }
            match name.strip_prefix(prefix)?.as_bytes() {
                [b'v', b'e', b'c', rows] => Some(Self::vector(scalar, size(rows)?)),
                [b'm', b'a', b't', columns @ rows] | [b'm', b'a', b't', columns, b'x', rows]
                    if scalar.is_float() =>
                {
                    Some(Self {
                        scalar,
                        rows: size(rows)?,
                        columns: size(columns)?,
                    })
                }
                _ => None,
            }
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
