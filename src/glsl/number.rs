//! One scalar of a constant, held in its own type so that it rounds and wraps as GLSL says.

use crate::model::Scalar;

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Number {
    Bool(bool),
    Int(i32),
    Uint(u32),
    Int64(i64),
    Uint64(u64),
    Float(f32),
    Double(f64),
}

impl Number {
    /// An integer type keeps the low bits of `value`.
    pub fn from_whole(scalar: Scalar, value: i128) -> Self {
        match scalar {
            Scalar::Bool => Self::Bool(value != 0),
            Scalar::Int => Self::Int(value as i32),
            Scalar::Uint => Self::Uint(value as u32),
            Scalar::Int64 => Self::Int64(value as i64),
            Scalar::Uint64 => Self::Uint64(value as u64),
            Scalar::Float => Self::Float(value as f32),
            Scalar::Double => Self::Double(value as f64),
        }
    }

    /// An integer type drops the fraction of `value`.
    pub fn from_real(scalar: Scalar, value: f64) -> Self {
        match scalar {
            Scalar::Bool => Self::Bool(value != 0.0),
            Scalar::Float => Self::Float(value as f32),
            Scalar::Double => Self::Double(value),
            _ => Self::from_whole(scalar, value as i128),
        }
    }

    pub fn from_bits(scalar: Scalar, bits: u64) -> Self {
        match scalar {
            Scalar::Float => Self::Float(f32::from_bits(bits as u32)),
            Scalar::Double => Self::Double(f64::from_bits(bits)),
            _ => Self::from_whole(scalar, bits.into()),
        }
    }

    pub fn scalar(self) -> Scalar {
        match self {
            Self::Bool(_) => Scalar::Bool,
            Self::Int(_) => Scalar::Int,
            Self::Uint(_) => Scalar::Uint,
            Self::Int64(_) => Scalar::Int64,
            Self::Uint64(_) => Scalar::Uint64,
            Self::Float(_) => Scalar::Float,
            Self::Double(_) => Scalar::Double,
        }
    }

    /// Its exact value, unless it is a float.
    pub fn whole(self) -> Option<i128> {
        match self {
            Self::Bool(value) => Some(value.into()),
            Self::Int(value) => Some(value.into()),
            Self::Uint(value) => Some(value.into()),
            Self::Int64(value) => Some(value.into()),
            Self::Uint64(value) => Some(value.into()),
            Self::Float(_) | Self::Double(_) => None,
        }
    }

    pub fn real(self) -> f64 {
        match self {
            Self::Float(value) => value.into(),
            Self::Double(value) => value,
            _ => self.whole().unwrap_or(0) as f64,
        }
    }

    /// Its representation, with zeros above its width.
    pub fn bits(self) -> u64 {
        match self {
            Self::Int(value) => u64::from(value as u32),
            Self::Float(value) => value.to_bits().into(),
            Self::Double(value) => value.to_bits(),
            _ => self.whole().unwrap_or(0) as u64,
        }
    }

    pub fn is_true(self) -> bool {
        self == Self::Bool(true)
    }

    /// What the constructor of `scalar` makes of it.
    pub fn to(self, scalar: Scalar) -> Self {
        match self.whole() {
            Some(whole) => Self::from_whole(scalar, whole),
            None => Self::from_real(scalar, self.real()),
        }
    }
}
