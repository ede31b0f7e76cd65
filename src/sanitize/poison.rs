//! Fills a shared variable with a rare value, so that a read of what is unwritten shows by itself.
//!
//! A bitmap of what is written costs a memory operation at every access, and llvmpipe's compile
//! time grows faster than their number. Comparing a loaded value with the poison costs none. What
//! is unwritten always holds it, so this *screen* cannot miss. A read that meets it requests its
//! recorder, and the bitmap then tells for certain.

use std::fmt::Write;

use super::instrumented::SharedVariable;
use crate::glsl::builtins::unhiding_name;
use crate::model::{Layout, Scalar};

/// As a float it is nearly zero, so that a race leads to no more faults than it would without it.
const FLOAT_POISON: &str = "0x00CDCDCDu";
const INTEGER_POISON: &str = "0xCDCDCDCDu";
/// Loops spend llvmpipe's iteration cap, so the fill may take only so many turns.
const MOST_TURNS: usize = 64;
/// The scalars, vectors and matrices that one element may have.
const MOST_LEAVES: usize = 16;

/// Every word of an unwritten scalar.
pub fn word(scalar: Scalar) -> &'static str {
    if scalar.is_float() {
        FLOAT_POISON
    } else {
        INTEGER_POISON
    }
}

/// The statements with which a group of this size fills a variable. `None` if it cannot be
/// screened, as a `bool` has no value to spare.
pub fn fill(variable: &SharedVariable, group_size: usize) -> Option<String> {
    let (mut element, mut lens) = (&variable.layout, Vec::new());
    while let Layout::Array {
        element: inner,
        len,
        ..
    } = element
    {
        lens.push((*len)?);
        element = inner;
    }
    let count: usize = lens.iter().product();
    let (mut path, mut each) = (unhiding_name(&variable.name).into_owned(), count);
    for len in lens {
        each /= len.max(1);
        let _ = write!(path, "[glassay_i / {each}u % {len}u]");
    }
    let mut stores = Vec::new();
    add_stores(element, path, &mut stores)?;
    let stores = stores.concat();
    (count.div_ceil(group_size) <= MOST_TURNS).then(|| match count <= group_size {
        true => format!(
            "{{\nuint glassay_i = gl_LocalInvocationIndex;\n\
             if (glassay_i < {count}u) {{\n{stores}}}\n}}\n"
        ),
        false => format!(
            "for (uint glassay_i = gl_LocalInvocationIndex; glassay_i < {count}u; \
             glassay_i += GLASSAY_GROUP_SIZE) {{\n{stores}}}\n"
        ),
    })
}

fn add_stores(layout: &Layout, path: String, stores: &mut Vec<String>) -> Option<()> {
    match layout {
        Layout::Leaf(leaf) => {
            let (ty, word) = (leaf.ty, word(leaf.ty.scalar));
            let scalar = match ty.scalar {
                Scalar::Float => format!("uintBitsToFloat({word})"),
                Scalar::Int | Scalar::Uint => format!("{}({word})", ty.scalar),
                _ => return None,
            };
            stores.push(format!(
                "{path} = {ty}({});\n",
                vec![scalar; ty.components()].join(", ")
            ));
        }
        Layout::Array { element, len, .. } => {
            (0..(*len)?)
                .try_for_each(|index| add_stores(element, format!("{path}[{index}]"), stores))?;
        }
        Layout::Struct(fields) => {
            fields.iter().try_for_each(|field| {
                add_stores(&field.layout, format!("{path}.{}", field.name), stores)
            })?;
        }
    }
    (stores.len() <= MOST_LEAVES).then_some(())
}
