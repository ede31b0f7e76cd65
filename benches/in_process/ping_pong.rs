//! What glassay adds to each of many small steps, with the sanitizer off.

use std::convert::Infallible;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use glassay::{Dispatch, Image, Shader};

use crate::timing::{self, median, report, timed};
use crate::{Setup, raw};

const INCREMENT: &str = include_str!("../shaders/increment.comp");
const STEPS: u32 = 1000;

pub fn run(setup: &Setup) -> Result<()> {
    let side = 256 / setup.shrink.next_power_of_two();
    let theirs = raw_calls(side)?;
    let work = format!("{STEPS} ping-pong steps at {side}x{side}");
    report(
        &format!("{work}, from Rust"),
        library(side)?,
        "raw GL calls",
        theirs,
    );
    if let Some(glassay) = &setup.glassay {
        report(
            &format!("{work}, from a case file"),
            case_file(glassay, side, theirs)?,
            "raw GL calls",
            theirs,
        );
    }
    Ok(())
}

fn raw_calls(side: u32) -> Result<f64> {
    raw::with(|gl| {
        gl.use_shader(INCREMENT)?;
        let mut images = [
            gl.zeroed_texture(side, glow::R32UI)?,
            gl.zeroed_texture(side, glow::R32UI)?,
        ];
        let mut bytes = vec![0; 4 * (side * side) as usize];
        median(|run| {
            let seconds = timed(|| {
                for _ in 0..STEPS {
                    gl.dispatch(side, &images);
                    images.reverse();
                }
                gl.read(images[0], &mut bytes);
                Ok::<_, Infallible>(())
            });
            ensure!(
                bytes[..4] == (STEPS * (run as u32 + 1)).to_le_bytes(),
                "the peer lost steps"
            );
            seconds
        })
    })
}

fn library(side: u32) -> Result<f64> {
    let mut gpu = timing::open(false)?;
    gpu.image("source", Image::new([side; 2]).fill(0))?;
    gpu.image("target", Image::new([side; 2]).fill(0))?;
    let step = Dispatch::new(&Shader::source(INCREMENT));
    median(|run| {
        let seconds = timed(|| {
            (0..STEPS).try_for_each(|_| {
                gpu.dispatch(step.clone())
                    .and_then(|()| gpu.swap("source", "target"))
            })?;
            gpu.pixels("source")
        });
        gpu.pixels("source")?
            .check_texel([0, 0], STEPS * (run as u32 + 1))?;
        seconds
    })
}

/// The difference between a long case and one of a single step, which leaves out starting up.
fn case_file(glassay: &Path, side: u32, estimate: f64) -> Result<f64> {
    let folder = tempfile::tempdir()?;
    std::fs::write(folder.path().join("increment.comp"), INCREMENT)?;
    let whole_process = |steps: u32| {
        let case = format!(
            "images = {{ source = {{ size = [{side}, {side}], fill = 0 }}, \
             target = {{ size = [{side}, {side}] }} }}
             step = [{{ repeat = {steps}, steps = [{{ shader = 'increment.comp' }}, \
             {{ swap = ['source', 'target'] }}] }}]
             expect = [{{ image = 'source', value = {steps} }}]"
        );
        std::fs::write(folder.path().join("steps.case.toml"), case)?;
        median(|_| {
            timed(|| {
                let run = Command::new(glassay)
                    .args(["test", "--no-sanitize", "."])
                    .current_dir(&folder)
                    .output()?;
                ensure!(
                    run.status.success(),
                    "{}",
                    String::from_utf8_lossy(&run.stdout)
                );
                Ok(())
            })
        })
    };
    // About a second of steps, beside which the noise of starting up is small.
    let rounds = (1.0 / estimate).ceil();
    Ok((whole_process(1 + STEPS * rounds as u32)? - whole_process(1)?) / rounds)
}
