//! The reference executor beside the driver, on the same blur.

use anyhow::Result;
use glassay::{Dispatch, Format, Image, Options, Shader};

use crate::Setup;
use crate::timing::{self, report};

pub fn blur(setup: &Setup) -> Result<()> {
    let side = 1024 / setup.shrink;
    let dispatch = Dispatch::new(&Shader::source(include_str!("../shaders/blur.comp")));
    let measure = |options: Options| {
        let mut gpu = timing::open_with(options)?;
        let image = || Image::new([side; 2]).format(Format::Rgba8);
        gpu.image("source", image().random(1))?;
        timing::median_of_dispatch(&mut gpu, &dispatch, |gpu, name| gpu.image(name, image()))
    };
    let on_driver = measure(Options::new().sanitize(false))?;
    for (checks, sanitize) in [("off", false), ("on", true)] {
        let ours = measure(Options::new().reference().sanitize(sanitize))?;
        let work = format!("{side}x{side} 9x9 blur on the reference, checks {checks}");
        report(&work, ours, "the driver's plain dispatch", on_driver);
    }
    Ok(())
}
