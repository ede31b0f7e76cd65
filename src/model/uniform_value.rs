//! A uniform's value in the form that a device takes it: typed, and flattened to bits.

use super::{Numeric, Scalar};

/// One scalar, vector or matrix, under its full name.
#[derive(Clone, Debug)]
pub struct UniformValue {
    pub name: String,
    pub ty: Numeric,
    pub bits: Vec<u64>,
}

impl UniformValue {
    pub fn uints(name: &str, values: &[u32]) -> Self {
        Self {
            name: name.to_owned(),
            ty: Numeric::vector(Scalar::Uint, values.len()),
            bits: values.iter().map(|&value| value.into()).collect(),
        }
    }
}
