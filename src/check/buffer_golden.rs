//! A buffer as a `.npy` array: its scalars without padding, or its raw bytes.

use std::path::Path;

use crate::files::npy::{Array, Element};
use crate::model::words::counted;
use crate::model::{Class, Layout, Result, failed};

/// How many scalars lie in `len` bytes, and their element type if they share one.
pub fn census(layout: &Layout, len: usize) -> (usize, Option<Element>) {
    let (mut count, mut first, mut is_mixed) = (0, None, false);
    layout.for_each_scalar(0, len, &mut |_, scalar| {
        count += 1;
        is_mixed |= *first.get_or_insert(scalar) != scalar;
    });
    (count, first.filter(|_| !is_mixed).map(Element::from))
}

/// The bytes that the golden at `path` stands for, in a buffer of `len` bytes.
pub fn read(path: &Path, layout: &Layout, len: usize) -> Result<Vec<u8>> {
    let array = Array::read(path)?;
    let (count, element) = census(layout, len);
    let is_bits = element.map_or(array.element.0 != Class::Float, |element| {
        element == array.element
    });
    if array.bytes.len() == len && (array.len() != count || is_bits) {
        return Ok(array.bytes);
    }
    if array.len() != count {
        let (path, found) = (path.display(), counted(array.len(), "value"));
        let (values, bytes) = (counted(count, "value"), counted(len, "byte"));
        return Err(failed!(
            "the golden {path} has {found}, but the buffer has {values} in {bytes}"
        ));
    }
    let (mut bytes, mut index, mut misfit) = (vec![0; len], 0, None);
    layout.for_each_scalar(0, len, &mut |offset, scalar| {
        let value = array.get(index);
        index += 1;
        match scalar.encode(&value) {
            Some(bits) => scalar.write(&mut bytes, offset, bits),
            None => drop(misfit.get_or_insert((offset, scalar, value))),
        }
    });
    let Some((offset, scalar, value)) = misfit else {
        return Ok(bytes);
    };
    Err(failed!(
        "the golden {} has {value} for `{}`, which is {scalar}",
        path.display(),
        layout.describe(offset)
    ))
}

/// Scalars of one type are written as such. Mixed ones are written as bytes, with the padding zero.
pub fn encode(layout: &Layout, bytes: &[u8]) -> Result<Vec<u8>> {
    let (count, element) = census(layout, bytes.len());
    let mut data = if element.is_some() {
        Vec::new()
    } else {
        vec![0; bytes.len()]
    };
    layout.for_each_scalar(0, bytes.len(), &mut |offset, scalar| {
        let range = offset..offset + scalar.bytes();
        match element {
            Some(_) => data.extend_from_slice(&bytes[range]),
            None => data[range.clone()].copy_from_slice(&bytes[range]),
        }
    });
    let Some(element) = element else {
        return Array {
            shape: vec![data.len()],
            element: Element(Class::Uint, 1),
            bytes: data,
        }
        .encode();
    };
    let rows = layout
        .tail()
        .filter(|_| layout.fields().len() == 1)
        .map_or(0, |tail| tail.len(bytes.len()));
    let has_rows = rows > 0 && count > rows && count.is_multiple_of(rows);
    Array {
        shape: if has_rows {
            vec![rows, count / rows]
        } else {
            vec![count]
        },
        element,
        bytes: data,
    }
    .encode()
}
