//! Reading a large image back, and comparing two.

use std::convert::Infallible;
use std::hint::black_box;

use anyhow::{Result, ensure};
use glassay::{Dispatch, Format, Image, Pixels, Shader};

use crate::timing::{self, median, report, timed};
use crate::{Setup, raw};

const GRADIENT: &str = include_str!("../../glsl/gradient.comp");

pub fn readback(setup: &Setup) -> Result<()> {
    let side = 4096 / setup.shrink;
    let mut bytes = vec![1; 4 * (side * side) as usize];
    let theirs = raw::with(|gl| {
        gl.use_shader(GRADIENT)?;
        let target = gl.zeroed_texture(side, glow::RGBA8)?;
        median(|_| {
            gl.dispatch(side, &[target]);
            gl.finish();
            timed(|| {
                gl.read(target, &mut bytes);
                Ok::<_, Infallible>(())
            })
        })
    })?;
    let mut gpu = timing::open(false)?;
    gpu.image("target", Image::new([side; 2]))?;
    let ours = median(|_| {
        gpu.dispatch(Dispatch::new(&Shader::source(GRADIENT)))?;
        timing::wait(&mut gpu)?;
        timed(|| gpu.pixels("target"))
    })?;
    ensure!(
        gpu.pixels("target")?.bytes() == bytes,
        "the two readbacks differ"
    );
    report(
        &format!("{side}x{side} readback"),
        ours,
        "glGetTexImage to client memory",
        theirs,
    );
    Ok(())
}

pub fn compare(setup: &Setup) -> Result<()> {
    let side = 4096 / setup.shrink;
    let image = |steps: u32| {
        let channel = |at: u32| f64::from(at % 255 + steps) / 255.0;
        Pixels::from_fn(Format::Rgba8, [side; 2], |[x, y, _]| {
            [channel(x), channel(y), channel(x + y), 1.0]
        })
    };
    let actual = image(0);
    let mut copy = vec![1; actual.bytes().len()];
    let theirs = median(|_| {
        timed(|| {
            black_box(&mut copy).copy_from_slice(actual.bytes());
            Ok::<_, Infallible>(())
        })
    })?;
    for (steps, likeness) in [(0, "equal"), (1, "one step apart in every texel")] {
        let expected = image(steps);
        let ours = median(|_| timed(|| actual.check_matches(&expected)))?;
        report(
            &format!("comparing two {side}x{side} images, {likeness}"),
            ours,
            "memcpy of one",
            theirs,
        );
    }
    Ok(())
}
