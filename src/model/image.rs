//! What a case says of an image, and the shape that it has on the device.
//!
//! An [`Image`] may leave its format and kind to the shader; a [`Shape`] has everything settled.
//! Every kind of texture is treated as a box of width, height and depth, with its layers or faces
//! along the axis after its last true one.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::region::coordinates;

pub use super::region::padded;
use super::sampled_format::BLOCK_SIDE;
use super::words::{counted, named_enum};
use super::{
    Bytes, Filter, Format, InternalFormat, Pixels, Place, Ramp, Region, Result, SampledFormat,
    Sampling, Swizzle, Value, Wrap, invalid,
};

named_enum! {
    /// The shape of a texture.
    ImageKind as "image kind" {
        D1 = "1d",
        D2 = "2d",
        D3 = "3d",
        D1Array = "1d-array",
        D2Array = "2d-array",
        Cube = "cube",
        CubeArray = "cube-array",
        Rectangle = "rectangle",
        Buffer = "buffer",
    }
}

impl ImageKind {
    /// How GLSL's type names end, as in `image2DArray`.
    pub(crate) fn suffix(self) -> &'static str {
        match self {
            Self::D1 => "1D",
            Self::D2 => "2D",
            Self::D3 => "3D",
            Self::D1Array => "1DArray",
            Self::D2Array => "2DArray",
            Self::Cube => "Cube",
            Self::CubeArray => "CubeArray",
            Self::Rectangle => "2DRect",
            Self::Buffer => "Buffer",
        }
    }

    /// Components of a texel coordinate.
    pub(crate) fn axes(self) -> usize {
        match self {
            Self::D1 | Self::Buffer => 1,
            Self::D2 | Self::D1Array | Self::Rectangle => 2,
            Self::D3 | Self::D2Array | Self::Cube | Self::CubeArray => 3,
        }
    }

    /// The leading axes that halve from one mip level to the next.
    pub(crate) fn shrinking_axes(self) -> usize {
        match self {
            Self::Rectangle | Self::Buffer => 0,
            Self::D1 | Self::D1Array => 1,
            Self::D2 | Self::D2Array | Self::Cube | Self::CubeArray => 2,
            Self::D3 => 3,
        }
    }

    /// The kind of one layer, for kinds that have layers.
    pub(crate) fn layer_kind(self) -> Option<Self> {
        match self {
            Self::D1Array => Some(Self::D1),
            _ => (self.axes() == 3).then_some(Self::D2),
        }
    }

    /// The axis along which its layers, faces or slices lie.
    pub(crate) fn layer_axis(self) -> usize {
        if self == Self::D1Array { 1 } else { 2 }
    }

    pub(crate) fn is_cube(self) -> bool {
        matches!(self, Self::Cube | Self::CubeArray)
    }
}

named_enum! {
    /// Which row a picture file starts with. Texel coordinates never change with it.
    #[derive(Default)]
    Origin as "origin" {
        #[default]
        BottomLeft = "bottom-left",
        TopLeft = "top-left",
    }
}

/// What an image holds before the first step.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub enum ImageContents {
    /// Poison.
    #[default]
    Uninitialised,
    Fill(Value),
    File(PathBuf),
    /// One file a mip level.
    Files(Vec<PathBuf>),
    /// Noise from this seed.
    Random(u64),
    /// The test pattern of `glassay run`.
    Pattern,
    Ramp(Ramp),
    /// One entry a mip level.
    Levels(Vec<Pixels>),
    /// The blocks of a compressed format, one entry a mip level.
    Blocks(Vec<Bytes>),
}

impl ImageContents {
    /// The files that it is read from, one a mip level.
    pub fn files(&self) -> &[PathBuf] {
        match self {
            Self::File(path) => std::slice::from_ref(path),
            Self::Files(paths) => paths,
            _ => &[],
        }
    }
}

/// An image to be made. What is left unsaid comes from the first shader that binds it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[must_use]
pub struct Image {
    pub(crate) size: Vec<u32>,
    pub(crate) format: Option<Format>,
    /// The texture's true format, if no image can have it. `format` then stands in for it.
    pub(crate) sampled: Option<SampledFormat>,
    pub(crate) kind: Option<ImageKind>,
    pub(crate) levels: Option<u32>,
    pub(crate) sampling: Sampling,
    pub(crate) contents: ImageContents,
    pub(crate) place: Option<Place>,
}

impl Image {
    /// An uninitialised image of `[width]`, `[width, height]` or `[width, height, depth]`.
    pub fn new<const N: usize>(size: [u32; N]) -> Self {
        Self {
            size: size.to_vec(),
            ..Self::default()
        }
    }

    /// An image with the size and contents of a PNG, JPEG, EXR, HDR or `.npy` file.
    pub fn file(path: impl Into<PathBuf>) -> Self {
        Self {
            contents: ImageContents::File(path.into()),
            ..Self::default()
        }
    }

    /// An image with the size, format and contents of `pixels`.
    pub fn pixels(pixels: Pixels) -> Self {
        Self {
            format: Some(pixels.format),
            contents: ImageContents::Levels(vec![pixels]),
            ..Self::default()
        }
    }

    /// An image with a file for each mip level, from level 0 on.
    pub fn files<P: Into<PathBuf>>(paths: impl IntoIterator<Item = P>) -> Self {
        Self {
            contents: ImageContents::Files(paths.into_iter().map(Into::into).collect()),
            ..Self::default()
        }
    }

    /// An image with the contents of each mip level, from level 0 on.
    pub fn mip_chain(levels: impl IntoIterator<Item = Pixels>) -> Self {
        let levels: Vec<Pixels> = levels.into_iter().collect();
        Self {
            format: levels.first().map(Pixels::format),
            contents: ImageContents::Levels(levels),
            ..Self::default()
        }
    }

    /// Sets the texture's format, in place of the shader's qualifier.
    pub fn format(self, format: Format) -> Self {
        self.internal_format(format.into())
    }

    /// Gives the texture a format that can only be sampled: RGB, sRGB, depth or compressed.
    pub fn sampled_format(self, format: SampledFormat) -> Self {
        self.internal_format(format.into())
    }

    pub(crate) fn internal_format(self, format: InternalFormat) -> Self {
        Self {
            format: Some(format.texels()),
            sampled: format.sampled(),
            ..self
        }
    }

    /// The texture's true format, if the case gives one.
    pub(crate) fn stated_format(&self) -> Option<InternalFormat> {
        let sampled = self.sampled.map(InternalFormat::Sampled);
        sampled.or(self.format.map(InternalFormat::Image))
    }

    /// Sets the texture's kind, in place of the shader's.
    pub fn kind(self, kind: ImageKind) -> Self {
        Self {
            kind: Some(kind),
            ..self
        }
    }

    /// Sets the number of mip levels.
    pub fn levels(self, levels: u32) -> Self {
        Self {
            levels: Some(levels),
            ..self
        }
    }

    /// Sets the sampler's filter. The default is the nearest texel of the nearest level.
    pub fn filter(mut self, filter: Filter) -> Self {
        self.sampling.filter = Some(filter);
        self
    }

    /// Sets the sampler's wrap mode on every axis. The default is [`Wrap::ClampToEdge`].
    pub fn wrap(mut self, wrap: Wrap) -> Self {
        self.sampling.wrap = [wrap; 3];
        self
    }

    /// Sets the colour that [`Wrap::ClampToBorder`] gives.
    pub fn border(mut self, colour: [f32; 4]) -> Self {
        self.sampling.border = colour;
        self
    }

    /// Sets all the state that a sampler obeys.
    pub fn sampling(mut self, sampling: Sampling) -> Self {
        self.sampling = Sampling {
            swizzle: self.sampling.swizzle,
            ..sampling
        };
        self
    }

    /// Rearranges the channels that a sampler reads.
    pub fn swizzle(mut self, swizzle: Swizzle) -> Self {
        self.sampling.swizzle = swizzle;
        self
    }

    /// Gives a compressed texture its blocks, for each mip level from level 0 on.
    pub fn blocks(self, levels: impl IntoIterator<Item = Vec<u8>>) -> Self {
        Self {
            contents: ImageContents::Blocks(levels.into_iter().map(Bytes::from).collect()),
            ..self
        }
    }

    /// Fills every level with a colour, given as a shader would load it.
    pub fn fill(self, colour: impl Into<Value>) -> Self {
        Self {
            contents: ImageContents::Fill(colour.into()),
            ..self
        }
    }

    /// Fills level 0 with the same noise on every machine.
    pub fn random(self, seed: u64) -> Self {
        Self {
            contents: ImageContents::Random(seed),
            ..self
        }
    }

    /// Fills level 0 with colours that rise evenly along one axis.
    pub fn ramp(mut self, ramp: Ramp) -> Self {
        self.contents = ImageContents::Ramp(ramp);
        self
    }

    /// Fills level 0 so that red rises along x, green along y and blue along z.
    pub fn grid(self, spacing: Ramp) -> Self {
        self.ramp(spacing.on_grid(&[]))
    }

    /// Fills level 0 with the test pattern of `glassay run`.
    pub fn pattern(self) -> Self {
        Self {
            contents: ImageContents::Pattern,
            ..self
        }
    }
}

/// An image with everything settled. Layers and cube faces lie along the last axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Shape {
    pub kind: ImageKind,
    pub format: Format,
    /// The texture's true format, if no image can have it. `format` then stands in for it.
    pub sampled: Option<SampledFormat>,
    pub size: [u32; 3],
    pub levels: u32,
}

impl Shape {
    /// The texture's true format.
    pub fn internal_format(&self) -> InternalFormat {
        self.sampled.map_or(self.format.into(), Into::into)
    }

    pub fn is_compressed(&self) -> bool {
        self.compressed_bytes(0).is_some()
    }

    /// The bytes of a level's blocks, if the format is compressed.
    pub fn compressed_bytes(&self, level: u32) -> Option<usize> {
        let [width, height, depth] = self.level_size(level);
        let blocks = [
            width.div_ceil(BLOCK_SIDE),
            height.div_ceil(BLOCK_SIDE),
            depth,
        ];
        Some(Region::whole(blocks).count() * self.sampled?.block_bytes()?)
    }

    /// The size of a mip level. Layers do not shrink.
    pub fn level_size(&self, level: u32) -> [u32; 3] {
        let mut size = self.size;
        for side in &mut size[..self.kind.shrinking_axes()] {
            *side = side.unbounded_shr(level).max(1);
        }
        size
    }

    /// Texels in all the levels before `level`.
    pub fn level_start(&self, level: u32) -> usize {
        (0..level)
            .map(|level| Region::whole(self.level_size(level)).count())
            .sum()
    }

    /// Texels in all its levels.
    pub fn texels(&self) -> usize {
        self.level_start(self.levels)
    }

    /// The level and coordinates of a texel, counted through all levels.
    pub fn locate(&self, index: usize) -> (u32, [u32; 3]) {
        let level = (0..self.levels)
            .rfind(|&level| self.level_start(level) <= index)
            .unwrap_or(0);
        let within_level = index - self.level_start(level);
        (level, coordinates(self.level_size(level), within_level))
    }

    /// The texels of one layer of a level, or of the whole level.
    pub fn view(&self, level: u32, layer: Option<u32>) -> Result<Region> {
        if level >= self.levels {
            let levels = counted(self.levels, "level");
            return Err(invalid!("there is no level {level}: it has {levels}"));
        }
        let mut region = Region::whole(self.level_size(level));
        let Some(layer) = layer else {
            return Ok(region);
        };
        let axis = self.kind.layer_axis();
        if layer >= region.size[axis] {
            let layers = counted(region.size[axis], "layer");
            return Err(invalid!("there is no layer {layer}: it has {layers}"));
        }
        region.start[axis] = layer;
        region.size[axis] = 1;
        Ok(region)
    }
}
