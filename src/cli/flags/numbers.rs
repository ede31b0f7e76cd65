//! Parses flags that take a number for each axis, such as `640x480` and `8,8,1`.

use crate::model::image::padded;
use crate::model::{Result, invalid};

/// One to three whole numbers, between commas or `x`.
fn numbers(text: &str) -> Result<Vec<u32>> {
    let parts = text.split([',', 'x', 'X']);
    let numbers: Option<Vec<u32>> = parts.map(|part| part.trim().parse().ok()).collect();
    match numbers {
        Some(numbers) if numbers.len() <= 3 => Ok(numbers),
        _ => Err(invalid!("expected one to three whole numbers")),
    }
}

/// An image's sides, with as many axes as were given.
pub fn sides(text: &str) -> Result<Vec<u32>> {
    let sides = numbers(text)?;
    if sides.contains(&0) {
        return Err(invalid!("each must be at least 1"));
    }
    Ok(sides)
}

/// A count along each axis. Those left out are 1.
pub fn counts(text: &str) -> Result<[u32; 3]> {
    Ok(padded(&sides(text)?))
}

/// A position. Coordinates that are left out are 0.
pub fn coordinates(text: &str) -> Result<[u32; 3]> {
    let given = numbers(text)?;
    Ok(std::array::from_fn(|axis| {
        given.get(axis).copied().unwrap_or(0)
    }))
}
