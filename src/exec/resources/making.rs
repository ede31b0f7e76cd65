//! Puts an image or a buffer on the device, with its first contents.
//!
//! What is given no contents is filled with poison, so that a shader that relies on it fails the
//! same way on every driver.

use std::path::PathBuf;

use super::hints::Hints;
use crate::device::{Change, ResourceId, Workspace};
use crate::exec::{contents, ramps};
use crate::model::image::padded;
use crate::model::words::{counted, dimensions};
use crate::model::{
    Buffer, Bytes, Format, Image, ImageContents, ImageKind, InternalFormat, Layout, Origin, Pixels,
    Region, Result, SampledFormat, Scalar, Shape, Written, bounds, invalid,
};
use crate::plan::shape;
use crate::plan::views::Facts;

pub struct Maker<'a> {
    pub workspace: &'a mut dyn Workspace,
    pub id: ResourceId,
    pub hints: &'a Hints,
    /// What the session's other resources take.
    pub earlier_bytes: u64,
}

/// What was made, and what is written of it unless all is.
type Outcome = Result<(Facts, Option<Written>)>;

impl Maker<'_> {
    pub fn image(mut self, image: &Image, origin: Origin) -> Outcome {
        let is_compressed = image.sampled.and_then(SampledFormat::block_bytes).is_some();
        if is_compressed || matches!(image.contents, ImageContents::Blocks(_)) {
            return self.compressed_image(image);
        }
        let mut levels = self.given_levels(image, origin)?;
        let shape = self.shape(image, levels.first(), levels.len())?;
        let fill = match &image.contents {
            ImageContents::Fill(colour) => Some(contents::texel(shape.format, colour)?),
            _ => None,
        };
        let facts = Facts::Image {
            shape,
            sampling: image.sampling,
        };
        self.allocate(&facts)?;
        // These are generated only now that the size is known to be within the limits.
        match image.contents {
            ImageContents::Random(seed) => {
                levels.push(contents::random_pixels(shape.format, shape.size, seed));
            }
            ImageContents::Ramp(ref ramp) => {
                levels.push(ramps::pixels(ramp, shape.format, shape.size)?)
            }
            ImageContents::Pattern => levels.push(contents::pattern(shape.format, shape.size)),
            _ => {}
        }

        let poison = vec![bounds::POISON; shape.format.texel_bytes()];
        for level in 0..shape.levels {
            match levels.get(level as usize) {
                Some(pixels) => self.write_level(&shape, level, pixels)?,
                None => {
                    let texel = fill.as_ref().unwrap_or(&poison);
                    self.workspace
                        .change(self.id, Change::FillLevel { level, texel });
                }
            }
        }
        self.workspace.check()?;

        let written_levels = if fill.is_some() {
            shape.levels
        } else {
            levels.len() as u32
        };
        Ok((facts, Some(first_levels(&shape, written_levels))))
    }

    fn compressed_image(mut self, image: &Image) -> Outcome {
        let levels: Vec<Bytes> = match &image.contents {
            ImageContents::Blocks(levels) => levels.clone(),
            ImageContents::Uninitialised | ImageContents::File(_) | ImageContents::Files(_) => {
                let files = image.contents.files().iter();
                files
                    .map(|path| contents::load_bytes(path))
                    .collect::<Result<_>>()?
            }
            _ => {
                return Err(invalid!(
                    "a compressed image takes only raw blocks, as a `file`"
                ));
            }
        };
        if image.size.is_empty() {
            return Err(invalid!(
                "raw blocks do not tell its `size`, so it needs one"
            ));
        }
        let shape = self.shape(image, None, levels.len())?;
        let facts = Facts::Image {
            shape,
            sampling: image.sampling,
        };
        self.allocate(&facts)?;
        for level in 0..shape.levels {
            let poison = || vec![bounds::POISON; shape.compressed_bytes(level).unwrap_or(0)].into();
            let blocks = &levels.get(level as usize).cloned().unwrap_or_else(poison);
            contents::check_blocks(&shape, level, blocks)?;
            self.workspace
                .change(self.id, Change::WriteBlocks { level, blocks });
        }
        self.workspace.check()?;
        Ok((facts, Some(first_levels(&shape, levels.len() as u32))))
    }

    pub fn buffer(mut self, buffer: &Buffer) -> Outcome {
        let layout = self
            .hints
            .layout
            .clone()
            .unwrap_or_else(|| Layout::words(Scalar::Uint));
        let (len, bytes) = ramps::block(buffer, &layout)?;
        let facts = Facts::Buffer {
            len,
            layout,
            stride: buffer.stride,
        };
        self.allocate(&facts)?;

        // The padding after the contents is poisoned too.
        let offset = if bytes.is_some() { len / 4 * 4 } else { 0 };
        self.workspace.change(
            self.id,
            Change::FillFrom {
                offset,
                byte: bounds::POISON,
            },
        );
        if let Some(bytes) = &bytes {
            self.workspace
                .change(self.id, Change::WriteBytes { offset: 0, bytes });
        }
        self.workspace.check()?;
        let written = bytes.is_none().then(|| Written::nothing(facts.locations()));
        Ok((facts, written))
    }

    fn allocate(&mut self, facts: &Facts) -> Result<()> {
        require_within_total(self.earlier_bytes + facts.bytes())?;
        self.workspace.make(self.id, facts)
    }

    fn suggested_kind(&self, image: &Image) -> Option<ImageKind> {
        image.kind.or(self.hints.kind).or(self.hints.layered_kind)
    }

    /// The contents that have a size and a format of their own.
    fn given_levels(&self, image: &Image, origin: Origin) -> Result<Vec<Pixels>> {
        if let ImageContents::Levels(levels) = &image.contents {
            return Ok(levels.clone());
        }
        let format = self.suggested_format(image).map(InternalFormat::texels);
        let scalar = self.hints.scalar.unwrap_or(Scalar::Float);
        let axes = self.suggested_kind(image).map_or(2, ImageKind::axes);
        let load = |path: &PathBuf| contents::load_image(path, format, scalar, axes, origin);
        image.contents.files().iter().map(load).collect()
    }

    fn suggested_format(&self, image: &Image) -> Option<InternalFormat> {
        let depth = self
            .hints
            .is_depth
            .then_some(SampledFormat::Depth32f.into());
        image
            .stated_format()
            .or(self.hints.format.map(Into::into))
            .or(depth)
    }

    /// For each property, the case comes first, then the shaders, then the contents.
    fn shape(&self, image: &Image, base: Option<&Pixels>, given_levels: usize) -> Result<Shape> {
        let suggested = self.suggested_kind(image);
        let size = size_of(image, base, suggested)?;
        let for_scalar = match self.hints.scalar {
            Some(Scalar::Int) => Format::Rgba32i,
            Some(Scalar::Uint) => Format::Rgba32ui,
            _ => Format::Rgba8,
        };
        let of_contents = base.map_or(for_scalar, Pixels::format);
        let format = self.suggested_format(image).unwrap_or(of_contents.into());
        let kind = image
            .kind
            .unwrap_or_else(|| shape::kind_for(&size, suggested));
        let levels = image.levels.unwrap_or(given_levels.max(1) as u32);
        if given_levels > levels as usize {
            let (given, levels) = (counted(given_levels, "level"), counted(levels, "level"));
            return Err(invalid!("it has contents for {given}, but only {levels}"));
        }
        shape::settle(
            &size,
            kind,
            format,
            levels,
            self.workspace.device().driver(),
        )
    }

    fn write_level(&mut self, shape: &Shape, level: u32, pixels: &Pixels) -> Result<()> {
        let size = shape.level_size(level);
        // Slices may be stacked, so beside the width only the number of texels must agree.
        let texels = |size| Region::whole(size).count();
        if texels(pixels.size) != texels(size) || (level > 0 && pixels.size[0] != size[0]) {
            let [given, size] = [pixels.size, size].map(dimensions);
            return Err(match level {
                0 => invalid!("its contents are {given}, but it is {size}"),
                _ => invalid!("the contents of level {level} are {given}, but that is {size}"),
            });
        }
        let texels = &pixels.convert(shape.format).bytes;
        self.workspace
            .change(self.id, Change::WriteLevel { level, texels });
        Ok(())
    }
}

fn first_levels(shape: &Shape, count: u32) -> Written {
    let mut written = Written::nothing(shape.texels());
    written.set(0..shape.level_start(count), true);
    written
}

pub fn require_within_total(bytes: u64) -> Result<()> {
    if bytes > bounds::TOTAL_BYTES {
        return Err(invalid!(
            "with this one, the resources are larger than the limit of {} GiB in all",
            bounds::TOTAL_BYTES >> 30
        ));
    }
    Ok(())
}

/// A picture may hold the slices of a volume, or the faces of a cube, one after another.
fn size_of(image: &Image, given: Option<&Pixels>, kind: Option<ImageKind>) -> Result<Vec<u32>> {
    let given = given.map(Pixels::size);
    if !image.size.is_empty() {
        let stated = padded(&image.size);
        if let Some(given) = given.filter(|given| given[0] != stated[0]) {
            let [given, stated] = [given, stated].map(dimensions);
            return Err(invalid!(
                "its contents are {given}, but its size is {stated}"
            ));
        }
        return Ok(image.size.clone());
    }
    let [width, height, depth] = given.ok_or_else(|| invalid!("it needs a `size` or a `file`"))?;
    let side = width.max(1);
    if kind.is_some_and(ImageKind::is_cube) && depth == 1 && height.is_multiple_of(side) {
        return Ok(vec![width, width, height / side]);
    }
    Ok(vec![width, height, depth])
}
