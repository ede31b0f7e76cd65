//! PNG, JPEG, EXR and HDR files. The slices of a volume lie one after another down the picture.

use std::io::Cursor;
use std::path::Path;

use image::codecs::hdr::HdrDecoder;
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{
    DynamicImage, ExtendedColorType, ImageDecoder, ImageEncoder, ImageFormat, ImageReader,
};

use super::disk::{self, unreadable};
use super::exr;
use super::npy::Array;
use crate::model::packing::checked_size;
use crate::model::{Class, Error, Format, Origin, Pixels, Result, bounds, failed, invalid};

/// A picture that is only looked at is compressed quickly if it has more bytes than this.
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
        // Radiance's own programs name themselves after the `#?`, and others write `RGBE` there.
        _ if file.starts_with(b"#?") => decode_hdr(file),
        Ok(file_format) => {
            decode_normalised(ImageReader::with_format(Cursor::new(file), file_format))
        }
        Err(_) => anyhow::bail!("it is not a PNG, JPEG, EXR or HDR picture"),
    }
}

/// The values are taken as stored, whatever `EXPOSURE` says, as stb_image takes them.
fn decode_hdr(file: &[u8]) -> anyhow::Result<Decoded> {
    let decoder = HdrDecoder::new_nonstrict(file)?;
    let ((width, height), format) = (decoder.dimensions(), Format::Rgba32f);
    checked_size(u128::from(width) * u128::from(height) * format.texel_bytes() as u128)?;
    let colours = DynamicImage::from_decoder(decoder)?.into_rgba32f();
    Ok(Decoded {
        format,
        size: [width, height, 1],
        bytes: bytemuck::pod_collect_to_vec(&colours),
    })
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

/// The file of what [`for_png`] shows, for someone to look at.
pub fn encode_png(pixels: &Pixels, origin: Origin) -> Result<Vec<u8>> {
    let shown = for_png(pixels);
    let compression = match shown.bytes.len() {
        ..=WELL_COMPRESSED_BYTES => CompressionType::Default,
        _ => CompressionType::Fast,
    };
    png(&shown, 4, origin, compression)
}

/// The same made small, since a golden goes into a repository. A lone channel is stored as grey,
/// and alpha only if the format has it.
pub fn encode_golden_png(pixels: &Pixels, origin: Origin) -> Result<Vec<u8>> {
    let channels = match pixels.format.channels() {
        2 => 3,
        channels => channels,
    };
    png(&for_png(pixels), channels, origin, CompressionType::Default)
}

/// A file of the first one, three or four channels.
fn png(
    shown: &Pixels,
    channels: usize,
    origin: Origin,
    compression: CompressionType,
) -> Result<Vec<u8>> {
    use ExtendedColorType::*;
    let texel = shown.format.texel_bytes();
    let colour = match (channels, shown.format == Format::Rgba8) {
        (1, true) => L8,
        (1, false) => L16,
        (3, true) => Rgb8,
        (3, false) => Rgb16,
        (_, true) => Rgba8,
        (_, false) => Rgba16,
    };
    let mut bytes = in_file_order(shown, origin);
    if channels < 4 {
        bytes = bytes
            .chunks(texel)
            .flat_map(|all| &all[..texel / 4 * channels])
            .copied()
            .collect();
    }
    let ([width, height, depth], mut file) = (shown.size, Vec::new());
    PngEncoder::new_with_quality(&mut file, compression, FilterType::Adaptive)
        .write_image(&bytes, width, height * depth, colour)
        .map_err(unencodable)?;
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
    let [width, height, depth] = pixels.size.map(|side| side as usize);
    let bytes = in_file_order(&pixels.convert(Format::Rgba32f), origin);
    exr::encode([width, height * depth], &bytes).map_err(unencodable)
}

fn in_file_order(pixels: &Pixels, origin: Origin) -> Vec<u8> {
    let mut bytes = pixels.bytes.to_vec();
    orient(
        &mut bytes,
        pixels.size[0] as usize * pixels.format.texel_bytes(),
        origin,
    );
    bytes
}

fn unencodable(error: impl std::fmt::Display) -> Error {
    failed!("cannot encode a picture: {error}")
}
