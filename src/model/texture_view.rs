//! Part of a texture, seen as a texture of its own.

use serde::{Deserialize, Serialize};

use super::{ImageKind, InternalFormat};

/// What `glTextureView` makes: some levels and layers of an image, perhaps of another kind or
/// format. It shares the image's texels. What is left unsaid is the image's own.
///
/// A sampler reads a view of some levels as it reads a texture with that base and maximum level.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[must_use]
pub struct TextureView {
    pub(crate) kind: Option<ImageKind>,
    pub(crate) format: Option<InternalFormat>,
    /// The first level. With no count, the view has all that follow.
    pub(crate) level: u32,
    pub(crate) levels: Option<u32>,
    /// The first layer or cube face. With no count, the view has as many as its kind takes.
    pub(crate) layer: u32,
    pub(crate) layers: Option<u32>,
}

impl TextureView {
    /// The whole image, as it is.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sees it as another kind, such as six layers as a cube.
    pub fn kind(mut self, kind: ImageKind) -> Self {
        self.kind = Some(kind);
        self
    }

    /// Sees its bits as another format of the same size.
    pub fn format(mut self, format: impl Into<InternalFormat>) -> Self {
        self.format = Some(format.into());
        self
    }

    /// Sees `count` levels, from `first` on.
    pub fn levels(mut self, first: u32, count: u32) -> Self {
        (self.level, self.levels) = (first, Some(count));
        self
    }

    /// Sees `count` layers or cube faces, from `first` on.
    pub fn layers(mut self, first: u32, count: u32) -> Self {
        (self.layer, self.layers) = (first, Some(count));
        self
    }
}
