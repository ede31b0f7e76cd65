//! Saves the picture as it is shown, with one pixel for each texel.

use std::path::{Path, PathBuf};

use super::view::Mode;
use crate::files::{self, picture};
use crate::model::{Format, Origin, Pixels, Result};
use crate::preview::look::Look;
use crate::preview::scene::{Scene, Side};

/// Writes `NAME-1.png`, or the first such name that is still free.
pub fn save_png(
    scene: &Scene,
    mode: Mode,
    look: Look,
    folder: &Path,
    name: &str,
) -> Result<PathBuf> {
    let side = match mode {
        Mode::Actual | Mode::Wipe => Side::Actual,
        Mode::Golden => Side::Golden,
        Mode::Difference => Side::Difference,
    };
    let (pixels, look) = scene.side(side, look);
    let shown = Pixels::from_fn(Format::Rgba8, pixels.size, |[x, row, _]| {
        let colour = look.colour(pixels.format, pixels.run([x, scene.flip(row), 0], 1));
        colour.map(|byte| f64::from(byte) / 255.0)
    });
    let stem = files::safe_name(name);
    let mut paths = (1..u32::MAX).map(|number| folder.join(format!("{stem}-{number}.png")));
    let path = paths.find(|path| !path.exists()).unwrap_or_default();
    files::write(&path, &picture::encode_png(&shown, Origin::TopLeft)?)?;
    Ok(path)
}
