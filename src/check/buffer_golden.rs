//! A buffer as a `.npy` array: its scalars without padding, or its raw bytes.
//!
//! An array has one type of element, so only a buffer whose scalars share a type can be written as
//! scalars. That form is preferred, since NumPy can read it and it holds for any layout.

use std::path::Path;

use crate::files::npy::{Array, Element};
use crate::model::words::counted;
use crate::model::{Class, Layout, Result, failed};

/// The scalars of a buffer.
pub struct Census {
    pub count: usize,
    /// Their type, if they share one.
    element: Option<Element>,
}

impl Census {
    /// Of those that lie in `len` bytes.
    pub fn of(layout: &Layout, len: usize) -> Self {
        let (mut count, mut first, mut is_mixed) = (0, None, false);
        layout.for_each_scalar(0, len, &mut |_, scalar| {
            count += 1;
            is_mixed |= *first.get_or_insert(scalar) != scalar;
        });
        Self {
            count,
            element: first.filter(|_| !is_mixed).map(Element::from),
        }
    }
}

/// The bytes that the golden at `path` stands for, in a buffer of `len` bytes. `noun` is what a
/// message calls the file.
pub fn read(path: &Path, noun: &str, layout: &Layout, len: usize) -> Result<Vec<u8>> {
    let array = Array::read(path)?;
    let census = Census::of(layout, len);
    // An array may have both the buffer's size and its count. Its type then tells which is meant.
    let needs_no_converting = match census.element {
        Some(element) => element == array.element,
        None => array.element.class != Class::Float,
    };
    if array.bytes.len() == len && (array.len() != census.count || needs_no_converting) {
        return Ok(array.bytes);
    }
    let path = path.display();
    if array.len() != census.count {
        let found = counted(array.len(), "value");
        let (values, bytes) = (counted(census.count, "value"), counted(len, "byte"));
        return Err(failed!(
            "the {noun} {path} has {found}, but the buffer has {values} in {bytes}"
        ));
    }

    let (mut bytes, mut index, mut first_misfit) = (vec![0; len], 0, None);
    layout.for_each_scalar(0, len, &mut |offset, scalar| {
        let value = array.get(index);
        index += 1;
        match scalar.encode(&value) {
            Some(bits) => scalar.write(&mut bytes, offset, bits),
            None => drop(first_misfit.get_or_insert((offset, scalar, value))),
        }
    });
    let Some((offset, scalar, value)) = first_misfit else {
        return Ok(bytes);
    };
    let member = layout.describe(offset);
    Err(failed!(
        "the {noun} {path} has {value} for `{member}`, which is {scalar}"
    ))
}

/// The golden file of a buffer.
pub fn encode(layout: &Layout, bytes: &[u8]) -> Result<Vec<u8>> {
    let census = Census::of(layout, bytes.len());
    match census.element {
        Some(element) => as_scalars(layout, bytes, element, census.count).encode(),
        None => as_bytes(layout, bytes).encode(),
    }
}

fn as_scalars(layout: &Layout, bytes: &[u8], element: Element, count: usize) -> Array {
    let mut packed = Vec::new();
    layout.for_each_scalar(0, bytes.len(), &mut |offset, scalar| {
        packed.extend_from_slice(&bytes[offset..][..scalar.bytes()]);
    });
    // A block of nothing but an array of vectors or structs gets a row for each.
    let only_array = layout.tail().filter(|_| layout.fields().len() == 1);
    let rows = only_array.map_or(0, |tail| tail.len(bytes.len()));
    let has_rows = rows > 0 && count > rows && count.is_multiple_of(rows);
    Array {
        shape: if has_rows {
            vec![rows, count / rows]
        } else {
            vec![count]
        },
        element,
        bytes: packed,
    }
}

/// The padding is made zero, so that the file is the same on every run.
fn as_bytes(layout: &Layout, bytes: &[u8]) -> Array {
    let mut cleaned = vec![0; bytes.len()];
    layout.for_each_scalar(0, bytes.len(), &mut |offset, scalar| {
        let range = offset..offset + scalar.bytes();
        cleaned[range.clone()].copy_from_slice(&bytes[range]);
    });
    Array {
        shape: vec![cleaned.len()],
        element: Element::new(Class::Uint, 1),
        bytes: cleaned,
    }
}
