//! The reference executor. `twins` and `planted` run every check on it too.

mod choosing;
mod language;
mod origins;
mod portable;
mod rulings;
mod scheduling;
mod subgroups;

use glassay::{Buffer, Dispatch, Gpu, Options, Result, Shader};

/// Runs a shader whose block `Out` has `len` words, and gives those. Nothing may be found.
fn words(options: Options, source: &str, groups: u32, len: usize) -> Result<Vec<u32>> {
    let mut gpu = run(options, source, groups, len)?;
    assert_eq!(gpu.findings(), []);
    assert_eq!(gpu.not_checked(), []);
    gpu.slice("Out")
}

fn run(options: Options, source: &str, groups: u32, len: usize) -> Result<Gpu> {
    let mut gpu = options.open()?;
    gpu.buffer("Out", Buffer::slice(&vec![0u32; len]))?;
    gpu.dispatch(Dispatch::new(&Shader::source(source)).groups([groups]))?;
    Ok(gpu)
}

fn reference() -> Options {
    Options::new().reference()
}
