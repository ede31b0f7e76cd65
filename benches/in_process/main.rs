//! The benchmarks that run within one process. `make bench` runs these and the others.
//!
//! Arguments: the names of rows (default: all), `--shrink=N` to divide the sizes, and
//! `--glassay=PATH` to time a case file too. The binary needs no other file.

mod ping_pong;
mod pixels;
mod raw;
mod reference;
mod sanitizer;
mod timing;

use std::path::PathBuf;

use anyhow::{Result, bail};

pub struct Setup {
    shrink: u32,
    glassay: Option<PathBuf>,
}

type Row = fn(&Setup) -> Result<()>;

const ROWS: [(&str, Row); 6] = [
    ("readback", pixels::readback),
    ("compare", pixels::compare),
    ("blur", sanitizer::blur),
    ("reduction", sanitizer::reduction),
    ("ping-pong", ping_pong::run),
    ("reference", reference::blur),
];

fn main() -> Result<()> {
    let (mut setup, mut rows) = (
        Setup {
            shrink: 1,
            glassay: None,
        },
        Vec::new(),
    );
    // `cargo bench` adds `--bench`.
    for argument in std::env::args()
        .skip(1)
        .filter(|argument| argument != "--bench")
    {
        match (
            argument.split_once('='),
            ROWS.iter().find(|(name, _)| *name == argument),
        ) {
            (Some(("--shrink", by)), _) => setup.shrink = by.parse::<u32>()?.clamp(1, 16),
            (Some(("--glassay", path)), _) => setup.glassay = Some(std::path::absolute(path)?),
            (_, Some(row)) => rows.push(*row),
            _ => bail!(
                "unknown argument `{argument}`; the rows are {}",
                ROWS.map(|(name, _)| name).join(", ")
            ),
        }
    }
    println!("driver: {}", glassay::Gpu::new()?.driver());
    if rows.is_empty() { ROWS.to_vec() } else { rows }
        .iter()
        .try_for_each(|(_, row)| row(&setup))
}
