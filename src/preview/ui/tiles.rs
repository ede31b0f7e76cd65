//! The picture as textures. Only the tiles in sight are coloured, so an image may be of any size.

use std::collections::HashMap;

use egui::{
    Color32, ColorImage, Pos2, Rect, TextureFilter, TextureHandle, TextureId, TextureOptions, vec2,
};
use rayon::prelude::*;

use crate::preview::look::{Look, Mark};
use crate::preview::scene::{Scene, Side};

/// Samples along the edge of a tile.
const EDGE: u32 = 256;
const SHARP: TextureOptions = TextureOptions {
    minification: TextureFilter::Linear,
    ..TextureOptions::NEAREST
};

/// All that a tile's colours depend on, but for the scene.
#[derive(Clone, Copy, PartialEq)]
pub struct Style {
    pub look: Look,
    pub marks: u8,
    pub stride: u32,
}

#[derive(Default)]
pub struct Tiles {
    style: Option<Style>,
    textures: HashMap<(Side, [u32; 2]), TextureHandle>,
}

impl Tiles {
    /// The textures that cover `visible`, each with the part of the picture that it shows.
    pub fn cover(
        &mut self,
        window: &egui::Context,
        scene: &Scene,
        side: Side,
        style: Style,
        visible: Rect,
    ) -> Vec<(TextureId, Rect)> {
        if self.style.replace(style) != Some(style) {
            self.textures.clear();
        }
        let span = EDGE * style.stride;
        let starts = |low: f32, high: f32| {
            (low as u32 / span * span..high.ceil() as u32).step_by(span as usize)
        };
        let corners: Vec<[u32; 2]> = starts(visible.top(), visible.bottom())
            .flat_map(|row| {
                starts(visible.left(), visible.right()).map(move |column| [column, row])
            })
            .collect();
        self.textures
            .retain(|(_, corner), _| corners.contains(corner));
        let tile = |corner: [u32; 2]| {
            let load = || window.load_texture("tile", colour(scene, side, style, corner), SHARP);
            let texture = self.textures.entry((side, corner)).or_insert_with(load);
            let start = Pos2::ZERO + vec2(corner[0] as f32, corner[1] as f32);
            (
                texture.id(),
                Rect::from_min_size(start, texture.resolution_vec2() * style.stride as f32),
            )
        };
        corners.into_iter().map(tile).collect()
    }
}

/// The colours of the tile whose top left is at `corner`.
fn colour(scene: &Scene, side: Side, style: Style, corner: [u32; 2]) -> ColorImage {
    let stride = style.stride;
    let (pixels, look) = scene.side(side, style.look);
    let marks = if side == Side::Actual { style.marks } else { 0 };
    let samples_left = |axis: usize| (pixels.size[axis] - corner[axis]).div_ceil(stride);
    let size = [0, 1].map(|axis| samples_left(axis).min(EDGE) as usize);
    let mark_at = |column, row| match marks {
        0 => None,
        _ => Mark::among(scene.marks_in([column, row], stride) & marks).next(),
    };
    let texel_bytes = pixels.format.texel_bytes();
    let mut colours = vec![Color32::BLACK; size[0] * size[1]];
    let lines = colours.par_chunks_mut(size[0]).enumerate();
    lines.for_each(|(index, line)| {
        let row = corner[1] + index as u32 * stride;
        let texels = pixels.run([0, scene.flip(row), 0], pixels.size[0] as usize);
        for (colour, column) in line.iter_mut().zip((corner[0]..).step_by(stride as usize)) {
            let texel = &texels[column as usize * texel_bytes..][..texel_bytes];
            let [red, green, blue, alpha] = match mark_at(column, row) {
                Some(mark) => mark.colour(),
                None => look.colour(pixels.format, texel),
            };
            *colour = Color32::from_rgba_unmultiplied(red, green, blue, alpha);
        }
    });
    ColorImage::new(size, colours)
}
