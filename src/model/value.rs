//! Numbers, lists and tables as a user writes them. They get a GLSL type only from a layout.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::words::joined;

/// A value for a uniform or a block member, before the shader gives it a type.
///
/// Numbers, arrays, slices and vectors convert with `into()`; a matrix is a list of its columns.
///
/// ```
/// use glassay::Value;
///
/// let light = Value::table([("position", [0.0, 2.0, 0.0].into()), ("lit", true.into())]);
/// assert_eq!(light.get("lit"), Some(&Value::Bool(true)));
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Value {
    /// A `bool`.
    Bool(bool),
    /// Any integer. It also serves where a float is wanted.
    Int(i128),
    /// A `float` or a `double`.
    Float(f64),
    /// A vector, a matrix or an array.
    List(Vec<Value>),
    /// A struct or a block, by member name.
    Table(Vec<(String, Value)>),
}

impl Value {
    /// As `==`, but 0.0 and -0.0 differ.
    pub(crate) fn is_identical(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Float(a), Self::Float(b)) => a.to_bits() == b.to_bits(),
            (Self::List(a), Self::List(b)) => {
                a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.is_identical(b))
            }
            (Self::Table(a), Self::Table(b)) => {
                let is_same = |(a, b): (&(String, Self), &(String, Self))| {
                    a.0 == b.0 && a.1.is_identical(&b.1)
                };
                a.len() == b.len() && a.iter().zip(b).all(is_same)
            }
            _ => self == other,
        }
    }

    /// A struct or a block, from its members.
    pub fn table<'a>(members: impl IntoIterator<Item = (&'a str, Value)>) -> Self {
        Self::Table(
            members
                .into_iter()
                .map(|(name, value)| (name.to_owned(), value))
                .collect(),
        )
    }

    /// A member of a table.
    pub fn get(&self, name: &str) -> Option<&Value> {
        let Self::Table(members) = self else {
            return None;
        };
        members
            .iter()
            .find(|(member, _)| member == name)
            .map(|(_, value)| value)
    }

    /// The number, if it is one.
    pub fn number(&self) -> Option<f64> {
        match *self {
            Self::Int(int) => Some(int as f64),
            Self::Float(float) => Some(float),
            _ => None,
        }
    }

    /// The number, if it has no fraction.
    pub(crate) fn whole(&self) -> Option<i128> {
        match *self {
            Self::Int(int) => Some(int),
            Self::Float(float) if float.fract() == 0.0 => Some(float as i128),
            _ => None,
        }
    }

    /// One to four numbers, as a colour's channels. A lone number fills all four.
    pub(crate) fn colour(&self) -> Option<Vec<f64>> {
        match self {
            Self::List(items) if (1..=4).contains(&items.len()) => {
                items.iter().map(Self::number).collect()
            }
            _ => Some(vec![self.number()?; 4]),
        }
    }
}

/// As TOML writes it.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Bool(flag) => flag.fmt(f),
            Self::Int(int) => int.fmt(f),
            Self::Float(float) if float.is_nan() => f.write_str("nan"),
            // What came from a `float` is shown with a float's digits: 0.1, not 0.10000000149.
            Self::Float(float) if f64::from(*float as f32) == *float => {
                write!(f, "{:?}", *float as f32)
            }
            Self::Float(float) => write!(f, "{float:?}"),
            Self::List(items) => write!(f, "[{}]", joined(items, ", ")),
            Self::Table(members) => {
                let pairs = members
                    .iter()
                    .map(|(name, value)| format!("{name} = {value}"));
                write!(f, "{{ {} }}", joined(pairs, ", "))
            }
        }
    }
}

macro_rules! convert {
    ($($variant:ident: $($source:ty),*;)*) => {$($(
        impl From<$source> for Value {
            fn from(value: $source) -> Self {
                Self::$variant(value.into())
            }
        }
    )*)*};
}

convert! {
    Bool: bool;
    Int: i8, u8, i16, u16, i32, u32, i64, u64;
    Float: f32, f64;
}

impl<T: Into<Value>> FromIterator<T> for Value {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }
}

impl<T: Into<Value>, const N: usize> From<[T; N]> for Value {
    fn from(items: [T; N]) -> Self {
        items.into_iter().collect()
    }
}

impl<T: Into<Value>> From<Vec<T>> for Value {
    fn from(items: Vec<T>) -> Self {
        items.into_iter().collect()
    }
}

impl<T: Into<Value> + Clone> From<&[T]> for Value {
    fn from(items: &[T]) -> Self {
        items.iter().cloned().collect()
    }
}
