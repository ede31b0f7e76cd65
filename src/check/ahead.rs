//! Decodes a large golden while the driver is still busy.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use crate::files::{self, picture};
use crate::model::{Case, Origin, Pixels, Result};

/// Below this, a thread costs more than it saves.
const LEAST_TEXELS: u64 = 1 << 18;

/// A case's first large golden picture. Only one is read ahead, so that memory stays bounded.
#[derive(Clone, Debug)]
pub struct ReadAhead(Arc<(PathBuf, Origin, OnceLock<Result<Pixels>>)>);

impl ReadAhead {
    pub fn start(case: &Case) -> Option<Self> {
        let is_large = |name: &str| {
            let mut sizes = case
                .images
                .iter()
                .filter(|(image, _)| image == name)
                .map(|(_, image)| &image.size);
            sizes.any(|size| {
                size.iter()
                    .fold(1u64, |texels, &side| texels.saturating_mul(side.into()))
                    >= LEAST_TEXELS
            })
        };
        let (_, path) = case
            .goldens()
            .find(|(resource, path)| is_large(resource) && files::extension(path) != "npy")?;
        let ahead = Self(Arc::new((
            path.to_owned(),
            case.rules.origin,
            OnceLock::new(),
        )));
        let decoder = ahead.clone();
        std::thread::Builder::new()
            .spawn(move || drop(decoder.pixels()))
            .ok()
            .map(|_| ahead)
    }

    fn pixels(&self) -> Result<Pixels> {
        let (path, origin, pixels) = &*self.0;
        pixels.get_or_init(|| picture::read(path, *origin)).clone()
    }

    /// The picture, if `path` is the one that was read ahead.
    pub(super) fn get(&self, path: &Path) -> Option<Result<Pixels>> {
        (self.0.0 == path).then(|| self.pixels())
    }
}
