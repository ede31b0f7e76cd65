//! PNG, JPEG and EXR files. The slices of a volume lie one after another down the picture.

use std::io::Cursor;
use std::path::Path;

use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{DynamicImage, ExtendedColorType, ImageDecoder, ImageEncoder, ImageReader};

use super::unreadable;
use crate::model::packing::checked_size;
use crate::model::{Class, Format, Origin, Pixels, Result, bounds, failed, invalid};

/// The file's pixels as rgba8, rgba16 or rgba32f.
pub fn read(path: &Path, origin: Origin) -> Result<Pixels> {
    let bytes = super::read(path)?;
    decode(&bytes, origin).map_err(|error| unreadable(path, error))
}

fn decode(file: &[u8], origin: Origin) -> anyhow::Result<Pixels> {
    let mut reader = ImageReader::new(Cursor::new(file)).with_guessed_format()?;
    anyhow::ensure!(
        reader.format().is_some(),
        "it is not a PNG, JPEG or EXR picture"
    );
    let mut limits = image::Limits::no_limits();
    limits.max_alloc = Some(bounds::RESOURCE_BYTES);
    reader.limits(limits);
    let decoder = reader.into_decoder()?;
    let (width, height) = decoder.dimensions();
    let depth = decoder.color_type().bytes_per_pixel() / decoder.color_type().channel_count();
    checked_size(u128::from(width) * u128::from(height) * 4 * u128::from(depth))?;
    let picture = DynamicImage::from_decoder(decoder)?;
    let (format, mut bytes) = match depth {
        1 => (Format::Rgba8, picture.into_rgba8().into_raw()),
        2 => (
            Format::Rgba16,
            bytemuck::pod_collect_to_vec(&picture.into_rgba16()),
        ),
        _ => (
            Format::Rgba32f,
            bytemuck::pod_collect_to_vec(&picture.into_rgba32f()),
        ),
    };
    orient(&mut bytes, width as usize * format.texel_bytes(), origin);
    Ok(Pixels {
        format,
        size: [width, height, 1],
        bytes: bytes.into(),
    })
}

/// Turns rows between the file's order and the shader's.
pub fn orient(bytes: &mut [u8], row: usize, origin: Origin) {
    if origin == Origin::BottomLeft && row > 0 {
        let (top, bottom) = bytes.split_at_mut(bytes.len() / row / 2 * row);
        top.chunks_mut(row)
            .zip(bottom.rchunks_mut(row))
            .for_each(|(top, bottom)| top.swap_with_slice(bottom));
    }
}

/// A picture's pixels in an image's format. An integer image takes the file's stored numbers.
pub fn fit(picture: &Pixels, format: Format) -> Result<Pixels> {
    if !format.is_integer() {
        checked_size(picture.bytes.len() / picture.format.texel_bytes() * format.texel_bytes())?;
        return Ok(picture.convert(format));
    }
    let numbers = Format::with(Class::Uint, picture.format.bits()[0], 4)
        .filter(|_| picture.format.class() == Class::Unorm);
    let numbers = Pixels {
        format: numbers.unwrap_or(picture.format),
        ..picture.clone()
    };
    super::npy::Array::from_pixels(&numbers).to_pixels(format, 2)
}

/// Whether a PNG holds every value of the format.
pub fn png_is_exact(format: Format) -> bool {
    matches!(format.class(), Class::Unorm | Class::Uint) && matches!(format.bits()[0], 8 | 16)
}

/// What a PNG shows of an image: rgba8 or rgba16, with one channel as grey.
pub fn for_png(pixels: &Pixels) -> Pixels {
    let source = pixels.format;
    let deep =
        matches!(source.class(), Class::Unorm | Class::Uint) && matches!(source.bits()[0], 10 | 16);
    let format = if deep { Format::Rgba16 } else { Format::Rgba8 };
    if source == format {
        return pixels.clone();
    }
    let scale = if source.is_integer() {
        format.channel(0).scale()
    } else {
        1.0
    };
    Pixels::from_fn(format, pixels.size, |at| {
        let [red, green, blue, alpha] = pixels.load(at).map(|value| value / scale);
        match source.channels() {
            1 => [red, red, red, 1.0],
            4 => [red, green, blue, alpha],
            _ => [red, green, blue, 1.0],
        }
    })
}

pub fn encode_png(pixels: &Pixels, origin: Origin) -> Result<Vec<u8>> {
    let shown = for_png(pixels);
    let colour = if shown.format == Format::Rgba8 {
        ExtendedColorType::Rgba8
    } else {
        ExtendedColorType::Rgba16
    };
    // Small files go into repositories, and large ones would keep the user waiting.
    let compression = if shown.bytes.len() > 8 << 20 {
        CompressionType::Fast
    } else {
        CompressionType::Default
    };
    let mut file = Vec::new();
    encode(
        &shown,
        origin,
        colour,
        PngEncoder::new_with_quality(&mut file, compression, FilterType::Adaptive),
    )?;
    Ok(file)
}

pub fn encode_exr(pixels: &Pixels, origin: Origin) -> Result<Vec<u8>> {
    if pixels.format.is_integer() && pixels.format.bits()[0] == 32 {
        return Err(invalid!(
            "an EXR file cannot hold {} exactly; use .npy",
            pixels.format
        ));
    }
    let mut file = Cursor::new(Vec::new());
    let encoder = image::codecs::openexr::OpenExrEncoder::new(&mut file);
    encode(
        &pixels.convert(Format::Rgba32f),
        origin,
        ExtendedColorType::Rgba32F,
        encoder,
    )?;
    Ok(file.into_inner())
}

fn encode(
    pixels: &Pixels,
    origin: Origin,
    colour: ExtendedColorType,
    encoder: impl ImageEncoder,
) -> Result<()> {
    let [width, height, depth] = pixels.size;
    let mut bytes = pixels.bytes.to_vec();
    orient(
        &mut bytes,
        width as usize * pixels.format.texel_bytes(),
        origin,
    );
    encoder
        .write_image(&bytes, width, height * depth, colour)
        .map_err(|error| failed!("cannot encode a picture: {error}"))
}
