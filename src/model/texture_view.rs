//! Part of a texture, seen as a texture of its own.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::region::linear;
use super::{ImageKind, InternalFormat, Region, Shape};

/// What `glTextureView` makes: some levels and layers of an image, perhaps of another kind or
/// format. It shares the image's texels. An unsaid kind is the shader's, and all else the image's.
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

/// A [`TextureView`] with everything settled. A binding that has none sees the whole image.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SettledView {
    /// What the shader takes the texture to be.
    pub shape: Shape,
    /// The image's level and layer that are the view's first.
    pub level: u32,
    pub layer: u32,
}

impl SettledView {
    pub fn whole(shape: Shape) -> Self {
        Self {
            shape,
            level: 0,
            layer: 0,
        }
    }

    /// How many layers or cube faces it has. A volume has one.
    pub fn layers(&self) -> u32 {
        match self.shape.kind {
            ImageKind::D3 => 1,
            kind => self.shape.size[kind.layer_axis()],
        }
    }

    /// Where one of its own levels lies among the texels of `image`, counted through all levels.
    pub fn level_span(&self, image: &Shape, level: u32) -> Range<usize> {
        let mut corner = [0; 3];
        corner[image.kind.layer_axis()] = self.layer;
        let in_image = self.level + level;
        let start = image.level_start(in_image) + linear(image.level_size(in_image), corner);
        start..start + Region::whole(self.shape.level_size(level)).count()
    }
}
