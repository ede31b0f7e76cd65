//! Reads and writes OpenEXR files, whose channels go by name and may be any at all.
//!
//! Colours come from `R`, `G`, `B` and `A`, of which all but the first may be missing. Luminance
//! `Y` is grey, and so is a lone channel of any name, such as depth. A renderer may put a layer's
//! name in front of each, as in `Combined.R`.

use std::io::Cursor;

use anyhow::Context;
use exr::meta::MetaData;
use exr::meta::header::Header;
use exr::prelude::{
    Encoding, Image, ReadChannels, ReadLayers, ReadSpecificChannel, SpecificChannels, Vec2,
    WritableImage,
};

use crate::model::Format;
use crate::model::packing::checked_size;
use crate::model::words::joined;

/// Where the colours of a file are.
struct Channels {
    /// Red, green, blue and alpha. Only the first is sure to exist.
    names: [String; 4],
    is_grey: bool,
}

/// Its width and height, and its colours with the top row first.
pub fn decode(file: &[u8]) -> anyhow::Result<([u32; 2], Vec<[f32; 4]>)> {
    let parts = MetaData::read_from_buffered(file, false)?.headers;
    let usable = parts
        .iter()
        .filter_map(|part| Some((part, channels_of(part)?)));
    let (part, channels) = usable
        .min_by_key(|(_, channels)| channels.is_grey)
        .with_context(|| {
            let names = joined(parts.iter().flat_map(names_in), ", ");
            format!("its channels ({names}) hold neither a colour nor one value for each pixel")
        })?;

    // The picture is the display window. The stored pixels may cover more or less than that.
    let window = part.shared_attributes.display_window;
    let (width, height) = (window.size.width(), window.size.height());
    checked_size(width as u128 * height as u128 * Format::Rgba32f.texel_bytes() as u128)?;
    let stored_start = part.own_attributes.layer_position;
    let is_grey = channels.is_grey;
    let put = move |colours: &mut Vec<[f32; 4]>, at: Vec2<usize>, pixel: (f32, f32, f32, f32)| {
        let x = at.x() as i64 + i64::from(stored_start.x()) - i64::from(window.position.x());
        let y = at.y() as i64 + i64::from(stored_start.y()) - i64::from(window.position.y());
        if (0..width as i64).contains(&x) && (0..height as i64).contains(&y) {
            let (red, green, blue, alpha) = pixel;
            let colour = if is_grey {
                [red, red, red, alpha]
            } else {
                [red, green, blue, alpha]
            };
            colours[y as usize * width + x as usize] = colour;
        }
    };
    let has_alpha = names_in(part).contains(&channels.names[3]);
    let background = [0.0, 0.0, 0.0, if has_alpha { 0.0 } else { 1.0 }];

    let [red, green, blue, alpha] = channels.names.each_ref().map(String::as_str);
    let image = exr::prelude::read()
        .no_deep_data()
        .largest_resolution_level()
        .specific_channels()
        .required(red)
        .optional(green, 0.0)
        .optional(blue, 0.0)
        .optional(alpha, 1.0)
        .collect_pixels(move |_, _| vec![background; width * height], put)
        .first_valid_layer()
        .all_attributes()
        .from_buffered(Cursor::new(file))?;
    let colours = image.layer_data.channel_data.pixels;
    Ok(([width as u32, height as u32], colours))
}

/// A compressed file of `rgba32f` texels, which come with the top row first.
pub fn encode([width, height]: [usize; 2], texels: &[u8]) -> anyhow::Result<Vec<u8>> {
    let channels = SpecificChannels::rgba(|at: Vec2<usize>| {
        let texel = &texels[(at.y() * width + at.x()) * 16..][..16];
        <(f32, f32, f32, f32)>::from(bytemuck::pod_read_unaligned::<[f32; 4]>(texel))
    });
    let image = Image::from_encoded_channels((width, height), Encoding::SMALL_LOSSLESS, channels);
    let mut file = Cursor::new(Vec::new());
    image.write().to_buffered(&mut file)?;
    Ok(file.into_inner())
}

fn names_in(part: &Header) -> Vec<String> {
    let channels = part.channels.list.iter();
    channels.map(|channel| channel.name.to_string()).collect()
}

fn channels_of(part: &Header) -> Option<Channels> {
    if part.deep {
        return None;
    }
    let names = names_in(part);
    let channels = |first: &str, layer: &str, is_grey| Channels {
        names: [
            first.to_owned(),
            format!("{layer}G"),
            format!("{layer}B"),
            format!("{layer}A"),
        ],
        is_grey,
    };
    // The layer that has no name comes first.
    let layer_with = |channel: char| {
        let layers = names.iter().filter_map(|name| name.strip_suffix(channel));
        let layers = layers.filter(|layer| layer.is_empty() || layer.ends_with('.'));
        layers.min_by_key(|layer| !layer.is_empty())
    };
    let has = |layer: &str, channel: &str| names.contains(&format!("{layer}{channel}"));

    if let Some(layer) = layer_with('R') {
        return Some(channels(&format!("{layer}R"), layer, false));
    }
    // Beside X it is a coordinate, and beside RY it is only part of a colour.
    if let Some(layer) = layer_with('Y').filter(|layer| !has(layer, "X") && !has(layer, "RY")) {
        return Some(channels(&format!("{layer}Y"), layer, true));
    }
    match &names[..] {
        [only] => Some(channels(only, &format!("{only}."), true)),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use exr::prelude::{AnyChannel, AnyChannels, FlatSamples};

    use super::*;

    /// The first pixel of a file whose channels hold 2, 3, 4 and so on.
    fn first_pixel(names: &[&str]) -> anyhow::Result<[f32; 4]> {
        let channel = |(value, name): (u8, &&str)| {
            AnyChannel::new(*name, FlatSamples::F32(vec![value.into(); 2]))
        };
        let channels = AnyChannels::sort((2..).zip(names).map(channel).collect());
        let mut file = Cursor::new(Vec::new());
        Image::from_channels((2, 1), channels)
            .write()
            .to_buffered(&mut file)?;
        let (_, colours) = decode(file.get_ref())?;
        Ok(colours[0])
    }

    #[test]
    fn channels_are_taken_by_name() {
        for (names, colour) in [
            (&["R", "G", "B", "A"][..], [2.0, 3.0, 4.0, 5.0]),
            (&["R", "G"], [2.0, 3.0, 0.0, 1.0]),
            (&["Y"], [2.0, 2.0, 2.0, 1.0]),
            (&["Y", "A"], [2.0, 2.0, 2.0, 3.0]),
            (&["Z"], [2.0, 2.0, 2.0, 1.0]),
            (&["A"], [2.0, 2.0, 2.0, 1.0]),
            (
                &["Depth.Z", "Lit.R", "Lit.G", "Lit.B"],
                [3.0, 4.0, 5.0, 1.0],
            ),
            (&["Albedo.R", "R"], [3.0, 0.0, 0.0, 1.0]),
        ] {
            assert_eq!(first_pixel(names).unwrap(), colour, "{names:?}");
        }
        let refusal = first_pixel(&["X", "Y", "Z"]).unwrap_err().to_string();
        assert!(refusal.starts_with("its channels (X, Y, Z)"), "{refusal}");
    }
}
