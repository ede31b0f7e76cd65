//! What all the checks add to a dispatch: a sanitized step, less the plain run that it ends with.

use anyhow::Result;
use glassay::{Buffer, Dispatch, Format, Gpu, Image, Shader};

use crate::Setup;
use crate::timing::{self, report};

const ROUNDS: usize = 3;

pub fn blur(setup: &Setup) -> Result<()> {
    let side = 2048 / setup.shrink;
    let image = || Image::new([side; 2]).format(Format::Rgba8);
    compare(
        &format!("{side}x{side} 9x9 blur"),
        &Dispatch::new(&Shader::source(include_str!("../shaders/blur.comp"))),
        |gpu| gpu.image("source", image().random(1)),
        |gpu, target| gpu.image(target, image()),
    )
}

pub fn reduction(setup: &Setup) -> Result<()> {
    let groups = 16_384 / setup.shrink as usize;
    compare(
        &format!("shared-memory reduction of {} elements", 256 * groups),
        &Dispatch::new(&Shader::source(include_str!("../shaders/reduction.comp"))).over("source"),
        |gpu| gpu.buffer("source", Buffer::slice(&vec![1f32; 256 * groups])),
        |gpu, target| gpu.buffer(target, Buffer::with_len(groups)),
    )
}

fn compare(
    work: &str,
    dispatch: &Dispatch,
    add_source: impl Fn(&mut Gpu) -> glassay::Result<()>,
    add_target: impl Fn(&mut Gpu, &str) -> glassay::Result<()>,
) -> Result<()> {
    let measure = |sanitize| {
        let mut gpu = timing::open(sanitize)?;
        add_source(&mut gpu)?;
        timing::median_of_dispatch(&mut gpu, dispatch, &add_target)
    };
    // The middle one of several rounds, as a machine's speed drifts between the two measurements.
    let mut rounds = (0..ROUNDS)
        .map(|_| Ok((measure(true)?, measure(false)?)))
        .collect::<Result<Vec<_>>>()?;
    rounds.sort_by(|a, b| f64::total_cmp(&(a.0 / a.1), &(b.0 / b.1)));
    let (sanitized, plain) = rounds[ROUNDS / 2];
    report(
        &format!("{work}, the sanitizer's passes"),
        sanitized - plain,
        "the plain dispatch",
        plain,
    );
    Ok(())
}
