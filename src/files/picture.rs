//! PNG, JPEG and EXR files. The slices of a volume lie one after another down the picture.

use std::io::Cursor;
use std::path::Path;

use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{
    DynamicImage, ExtendedColorType, ImageDecoder, ImageEncoder, ImageFormat, ImageReader,
};

use super::disk::{self, unreadable};
use super::exr;
use super::npy::Array;
use crate::model::packing::checked_size;
use crate::model::{Class, Format, Origin, Pixels, Result, bounds, failed, invalid};

/// Pictures with more bytes than this are compressed quickly. Smaller ones go into repositories.
const WELL_COMPRESSED_BYTES: usize = 8 << 20;

/// The file's pixels as rgba8, rgba16 or rgba32f.
pub fn read(path: &Path, origin: Origin) -> Result<Pixels> {
    let picture = decode(&disk::read(path)?).map_err(|error| unreadable(path, error))?;
    let Decoded {
        format,
        size,
        mut bytes,
    } = picture;
    orient(&mut bytes, size[0] as usize * format.texel_bytes(), origin);
    Ok(Pixels {
        format,
        size,
        bytes: bytes.into(),
    })
}

/// A picture with its top row first.
struct Decoded {
    format: Format,
    size: [u32; 3],
    bytes: Vec<u8>,
}

/// The type of the file is told from its contents.
fn decode(file: &[u8]) -> anyhow::Result<Decoded> {
    match image::guess_format(file) {
        Ok(ImageFormat::OpenExr) => {
            let ([width, height], colours) = exr::decode(file)?;
            Ok(Decoded {
                format: Format::Rgba32f,
                size: [width, height, 1],
                bytes: bytemuck::pod_collect_to_vec(&colours),
            })
        }
        Ok(file_format) => {
            decode_normalised(ImageReader::with_format(Cursor::new(file), file_format))
        }
        Err(_) => anyhow::bail!("it is not a PNG, JPEG or EXR picture"),
    }
}

fn decode_normalised(mut reader: ImageReader<Cursor<&[u8]>>) -> anyhow::Result<Decoded> {
    let mut limits = image::Limits::no_limits();
    limits.max_alloc = Some(bounds::RESOURCE_BYTES);
    reader.limits(limits);
    let decoder = reader.into_decoder()?;
    let ((width, height), colour) = (decoder.dimensions(), decoder.color_type());
    let format = match colour.bytes_per_pixel() / colour.channel_count() {
        1 => Format::Rgba8,
        _ => Format::Rgba16,
    };
    checked_size(u128::from(width) * u128::from(height) * format.texel_bytes() as u128)?;
    let picture = DynamicImage::from_decoder(decoder)?;
    let bytes = match format {
        Format::Rgba8 => picture.into_rgba8().into_raw(),
        _ => bytemuck::pod_collect_to_vec(&picture.into_rgba16()),
    };
    Ok(Decoded {
        format,
        size: [width, height, 1],
        bytes,
    })
}

/// Turns rows between the file's order and the shader's.
pub fn orient(bytes: &mut [u8], row: usize, origin: Origin) {
    if origin == Origin::BottomLeft && row > 0 {
        let (top, bottom) = bytes.split_at_mut(bytes.len() / row / 2 * row);
        for (top, bottom) in top.chunks_mut(row).zip(bottom.rchunks_mut(row)) {
            top.swap_with_slice(bottom);
        }
    }
}

/// A picture's pixels in an image's format. An integer image takes the file's stored numbers.
pub fn fit(picture: &Pixels, format: Format) -> Result<Pixels> {
    if !format.is_integer() {
        checked_size(picture.bytes.len() / picture.format.texel_bytes() * format.texel_bytes())?;
        return Ok(picture.convert(format));
    }
    let numbers = Pixels {
        format: match picture.format {
            Format::Rgba8 => Format::Rgba8ui,
            Format::Rgba16 => Format::Rgba16ui,
            floats => floats,
        },
        ..picture.clone()
    };
    // An array refuses the numbers that the format cannot hold.
    Array::from_pixels(&numbers).to_pixels(format, 2)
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

/// The file of what [`for_png`] shows.
pub fn encode_png(pixels: &Pixels, origin: Origin) -> Result<Vec<u8>> {
    let shown = for_png(pixels);
    let colour = if shown.format == Format::Rgba8 {
        ExtendedColorType::Rgba8
    } else {
        ExtendedColorType::Rgba16
    };
    let compression = match shown.bytes.len() {
        ..=WELL_COMPRESSED_BYTES => CompressionType::Default,
        _ => CompressionType::Fast,
    };
    let mut file = Vec::new();
    let encoder = PngEncoder::new_with_quality(&mut file, compression, FilterType::Adaptive);
    encode(&shown, origin, colour, encoder)?;
    Ok(file)
}

/// A file of four 32-bit float channels.
pub fn encode_exr(pixels: &Pixels, origin: Origin) -> Result<Vec<u8>> {
    if pixels.format.is_integer() && pixels.format.bits()[0] == 32 {
        return Err(invalid!(
            "an EXR file cannot hold {} exactly; use .npy",
            pixels.format
        ));
    }
    let mut file = Cursor::new(Vec::new());
    let encoder = image::codecs::openexr::OpenExrEncoder::new(&mut file);
    let floats = pixels.convert(Format::Rgba32f);
    encode(&floats, origin, ExtendedColorType::Rgba32F, encoder)?;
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
    let row = width as usize * pixels.format.texel_bytes();
    orient(&mut bytes, row, origin);
    encoder
        .write_image(&bytes, width, height * depth, colour)
        .map_err(|error| failed!("cannot encode a picture: {error}"))
}
