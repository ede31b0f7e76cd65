//! Reads a large golden on another thread, while the driver is still busy.
//!
//! One that has a [`PngDigest`] is decoded only once the image has turned out to differ from it.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use crate::files::png_digest::PngDigest;
use crate::files::{self, picture};
use crate::model::{Case, Origin, Pixels, Result};

/// Below this, a thread costs more than it saves.
pub(super) const LEAST_TEXELS: u64 = 1 << 18;

/// A case's first large golden picture. Only one is read ahead, so that memory stays bounded.
#[derive(Clone, Debug)]
pub struct ReadAhead(Arc<Picture>);

#[derive(Debug)]
struct Picture {
    path: PathBuf,
    origin: Origin,
    /// Whoever asks first for either reads it, and the other waits.
    digest: OnceLock<Option<PngDigest>>,
    pixels: OnceLock<Result<Pixels>>,
}

impl ReadAhead {
    pub fn start(case: &Case) -> Option<Self> {
        let is_worth_it = |(resource, path): &(&str, &Path)| {
            stated_texels(case, resource) >= LEAST_TEXELS && files::extension(path) != "npy"
        };
        let (_, path) = case.goldens().find(is_worth_it)?;
        let ahead = Self(Arc::new(Picture {
            path: path.to_owned(),
            origin: case.rules.origin,
            digest: OnceLock::new(),
            pixels: OnceLock::new(),
        }));
        let decoder = ahead.clone();
        let spawned = std::thread::Builder::new().spawn(move || {
            if decoder.digest().is_none() {
                drop(decoder.pixels());
            }
        });
        spawned.is_ok().then_some(ahead)
    }

    fn digest(&self) -> Option<&PngDigest> {
        let read = || PngDigest::read(&files::read(&self.0.path).ok()?);
        self.0.digest.get_or_init(read).as_ref()
    }

    /// Whether the file at `path` is known to hold exactly these texels.
    pub(super) fn holds(&self, path: &Path, pixels: &Pixels) -> bool {
        let is_of_them = |digest: &PngDigest| digest.is_of(pixels, self.0.origin);
        self.0.path == path && self.digest().is_some_and(is_of_them)
    }

    fn pixels(&self) -> Result<Pixels> {
        let read = || picture::read(&self.0.path, self.0.origin);
        self.0.pixels.get_or_init(read).clone()
    }

    /// The picture, if `path` is the one that was read ahead.
    pub(super) fn get(&self, path: &Path) -> Option<Result<Pixels>> {
        (self.0.path == path).then(|| self.pixels())
    }
}

/// The size that the case gives the image of this name, if there is one.
fn stated_texels(case: &Case, name: &str) -> u64 {
    let Some((_, image)) = case.images.iter().find(|(image, _)| image == name) else {
        return 0;
    };
    let sides = image.size.iter().map(|&side| u64::from(side));
    sides.fold(1, u64::saturating_mul)
}
