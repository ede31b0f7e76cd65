//! Puts an image or a buffer on the device, with its first contents.

use super::{Hints, Live, Resource, Resources, Spec, bytes_of};
use crate::exec::contents;
use crate::exec::object::Object;
use crate::model::image::padded;
use crate::model::words::dimensions;
use crate::model::{
    Buffer, Class, Filter, Format, Image, ImageContents, ImageKind, Layout, Pixels, Region, Result,
    Sampling, Scalar, Written, bounds, invalid,
};
use crate::plan::shape;
use crate::plan::views::Facts;

impl Resources {
    /// Refuses what the stated sizes already put past the limit, before anything is allocated.
    pub fn check_total(&self) -> Result<()> {
        let least = |Resource { spec, hints, .. }: &Resource| match spec {
            Spec::Image(image) => {
                let texel = image.format.or(hints.format).map_or(1, Format::texel_bytes) as u64;
                image
                    .size
                    .iter()
                    .fold(texel, |bytes, &side| bytes.saturating_mul(side.into()))
            }
            Spec::Buffer(buffer) => {
                let stride = hints
                    .layout
                    .as_ref()
                    .map_or(4, |layout| layout.tail().map_or(0, |tail| tail.stride));
                (buffer.len.unwrap_or(0) as u64).saturating_mul(stride as u64)
            }
        };
        let mut total = 0;
        // One that is too large alone is refused for that, when it is made.
        for resource in self
            .all
            .iter()
            .take_while(|resource| least(resource) <= bounds::RESOURCE_BYTES)
        {
            total += least(resource);
            within_total(total).map_err(|error| error.at(resource.spec.place()))?;
        }
        Ok(())
    }

    fn allocate(&self, facts: Facts, sampling: Sampling) -> Result<Live> {
        within_total(self.bytes + bytes_of(&facts))?;
        let object = || Object::new(&self.context, &facts, sampling);
        let (plain, twin) = (object()?, self.sanitize.then(object).transpose()?);
        Ok(Live {
            facts,
            sampling,
            plain,
            twin,
            written: None,
            changed: false,
            traced: None,
            last_writer: None,
        })
    }

    pub(super) fn make_image(&self, image: &Image, hints: &Hints) -> Result<Live> {
        let suggested = image.kind.or(hints.kind).or(hints.layered_kind);
        let (format, scalar) = (
            image.format.or(hints.format),
            hints.scalar.unwrap_or(Scalar::Float),
        );
        let mut given = match &image.contents {
            ImageContents::File(path) => {
                vec![contents::load_image(
                    path,
                    format,
                    scalar,
                    suggested.map_or(2, ImageKind::axes),
                    self.origin,
                )?]
            }
            ImageContents::Levels(levels) => levels.clone(),
            _ => Vec::new(),
        };
        let size = size_of(image, given.first(), suggested)?;
        let whole = |class| Format::with(class, 32, 4).unwrap_or(Format::Rgba8);
        let fallback = match scalar {
            Scalar::Int => whole(Class::Sint),
            Scalar::Uint => whole(Class::Uint),
            _ => Format::Rgba8,
        };
        let format = format
            .or(given.first().map(Pixels::format))
            .unwrap_or(fallback);
        let kind = image
            .kind
            .unwrap_or_else(|| shape::kind_for(&size, suggested));
        let shape = shape::settle(
            &size,
            kind,
            format,
            image.levels.unwrap_or(given.len().max(1) as u32),
            self.context.driver(),
        )?;
        let fill = if let ImageContents::Fill(colour) = &image.contents {
            Some(contents::texel(format, colour)?)
        } else {
            None
        };
        let mut live = self.allocate(
            Facts::Image {
                shape,
                filters: image.sampling.filter != Filter::Nearest,
            },
            image.sampling,
        )?;
        match image.contents {
            ImageContents::Random(seed) => {
                given.push(contents::random_pixels(format, shape.size, seed))
            }
            ImageContents::Pattern => given.push(contents::pattern(format, shape.size)),
            _ => {}
        }
        let poison = vec![bounds::POISON; format.texel_bytes()];
        for level in 0..shape.levels {
            let pixels = given
                .get(level as usize)
                .map(|pixels| pixels.convert(format));
            if let Some(pixels) = pixels.as_ref().filter(|pixels| {
                Region::whole(pixels.size).count() != Region::whole(shape.level_size(level)).count()
            }) {
                return Err(invalid!(
                    "its contents are {}, but it is {}",
                    dimensions(pixels.size),
                    dimensions(shape.level_size(level))
                ));
            }
            live.objects()
                .filter_map(Object::texture)
                .for_each(|texture| match &pixels {
                    Some(pixels) => texture.write(level, &pixels.bytes),
                    None => texture.fill(level, fill.as_ref().unwrap_or(&poison)),
                });
        }
        let mut written = Written::nothing(shape.texels());
        written.set(
            0..shape.level_start(if fill.is_some() {
                shape.levels
            } else {
                given.len() as u32
            }),
            true,
        );
        live.written = Some(written);
        self.context.check().map(|()| live)
    }

    pub(super) fn make_buffer(&self, buffer: &Buffer, hints: &Hints) -> Result<Live> {
        let layout = hints
            .layout
            .clone()
            .unwrap_or_else(|| Layout::words(Scalar::Uint));
        let (len, bytes) = contents::block(buffer, &layout)?;
        let mut live = self.allocate(
            Facts::Buffer {
                len,
                layout,
                stride: buffer.stride,
            },
            Sampling::default(),
        )?;
        for buffer in live.objects().filter_map(Object::buffer) {
            let start = if bytes.is_some() { len / 4 * 4 } else { 0 };
            buffer.fill(
                start..buffer.capacity(),
                u32::from_le_bytes([bounds::POISON; 4]),
            );
            bytes.iter().for_each(|bytes| buffer.write(0, bytes));
        }
        live.written = bytes.is_none().then(|| Written::nothing(len.div_ceil(4)));
        self.context.check().map(|()| live)
    }
}

fn within_total(bytes: u64) -> Result<()> {
    match bytes <= bounds::TOTAL_BYTES {
        true => Ok(()),
        false => Err(invalid!(
            "with this one, the resources are larger than the limit of {} GiB in all",
            bounds::TOTAL_BYTES >> 30
        )),
    }
}

/// A picture may hold the slices of a volume, or the faces of a cube, one after another.
fn size_of(image: &Image, given: Option<&Pixels>, kind: Option<ImageKind>) -> Result<Vec<u32>> {
    let stated = padded(&image.size);
    match given.map(Pixels::size) {
        None if image.size.is_empty() => Err(invalid!("it needs a `size` or a `file`")),
        Some([width, height, 1])
            if image.size.is_empty()
                && kind.is_some_and(ImageKind::is_cube)
                && height.is_multiple_of(width.max(1)) =>
        {
            Ok(vec![width, width, height / width.max(1)])
        }
        Some(size) if image.size.is_empty() => Ok(size.to_vec()),
        Some(size) if size[0] != stated[0] => Err(invalid!(
            "its contents are {}, but its size is {}",
            dimensions(size),
            dimensions(stated)
        )),
        _ => Ok(image.size.clone()),
    }
}
