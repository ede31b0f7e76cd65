//! Filters a texture, by the equations of OpenGL 4.6, section 8.14.
//!
//! A sample is a weighted sum of *taps*. Finding them reads no texel, so observers can ask which
//! texels a sample reaches. Anisotropy is left out, as GL allows.

use super::kernels::from_srgb;
use super::memory::Words;
use super::registers::{Register, Registers};
use super::texel_grid::{across_edge, face_of, on_face, projected, wrapped};
use crate::model::region::linear;
use crate::model::{Class, Compare, Filter, ImageKind, SampledFormat, Sampling, Scalar, Shape};

/// One call of a texture function, on one texture. Its arguments are in registers.
pub struct Lookup {
    pub slot: usize,
    /// The texture as the shader sees it, and the location at which each of its levels starts.
    pub shape: Shape,
    pub level_starts: Vec<usize>,
    pub sampling: Sampling,
    /// After any projection. The layer comes last.
    pub point: Vec<Register>,
    pub reference: Option<Register>,
    pub lod: Option<Register>,
    /// The derivatives along x and along y.
    pub gradients: Option<[Vec<Register>; 2]>,
    /// None, one, or for `textureGatherOffsets` four.
    pub offsets: Vec<Vec<Register>>,
    /// The channel that a gather takes.
    pub gathered: Option<usize>,
}

#[derive(Clone, Copy)]
pub struct Tap {
    /// `None` for the border.
    pub location: Option<usize>,
    pub level: u32,
    pub weight: f32,
    /// For a gather, the component of the result that it goes to.
    pub component: usize,
}

/// Where in a texture a sample lies.
struct Point {
    /// From 0 to 1, or in texels for a rectangle.
    along: [f32; 3],
    /// For a cube, with its face.
    layer: u32,
}

fn floats(all: &Registers, registers: &[Register], lane: usize) -> [f32; 3] {
    let float = |register: &Register| all.real(*register, lane) as f32;
    [0, 1, 2].map(|axis| registers.get(axis).map_or(0.0, float))
}

impl Lookup {
    /// The registers that choose its texels and their weights.
    pub fn arguments(&self) -> Vec<Register> {
        let vectors = self
            .gradients
            .iter()
            .flatten()
            .chain(&self.offsets)
            .chain([&self.point]);
        vectors
            .flatten()
            .copied()
            .chain(self.reference)
            .chain(self.lod)
            .collect()
    }

    /// The axes that are filtered.
    fn axes(&self) -> usize {
        match self.shape.kind {
            ImageKind::Rectangle => 2,
            kind => kind.shrinking_axes(),
        }
    }

    /// The bits of each component of the result.
    pub fn colour(&self, texels: &Words, all: &Registers, lane: usize) -> [u32; 4] {
        let mut sum = [0.0; 4];
        self.taps(all, lane, &mut |tap| {
            let mut texel = self.texel(texels, tap.location);
            if let Some(reference) = self.reference {
                texel[0] = self.compare(all.real(reference, lane), texel[0]).into();
            }
            let sources = [texel[0], texel[1], texel[2], texel[3], 0.0, 1.0];
            let swizzled = self.sampling.swizzle.0.map(|source| sources[source]);
            let weight = f64::from(tap.weight);
            match self.gathered {
                Some(channel) => sum[tap.component] += weight * swizzled[channel],
                None => (0..4).for_each(|channel| sum[channel] += weight * swizzled[channel]),
            }
        });
        sum.map(|value| match self.shape.format.scalar() {
            Scalar::Float => (value as f32).to_bits(),
            _ => value.round() as i64 as u32,
        })
    }

    fn texel(&self, texels: &Words, location: Option<usize>) -> [f64; 4] {
        let (format, sampled) = (self.shape.format, self.shape.sampled);
        let mut bytes = [0; 16];
        let bytes = &mut bytes[..format.texel_bytes()];
        let mut colour = match location {
            Some(location) => {
                texels.read_bytes(location * bytes.len(), bytes);
                format.load(bytes)
            }
            None => self.border(),
        };
        if location.is_some() && sampled.is_some_and(SampledFormat::is_srgb) {
            colour[..3]
                .iter_mut()
                .for_each(|channel| *channel = from_srgb(*channel));
        }
        if sampled.is_some_and(SampledFormat::lacks_alpha) {
            colour[3] = 1.0;
        }
        colour
    }

    /// It has the format's channels and range.
    fn border(&self) -> [f64; 4] {
        let format = self.shape.format;
        let mut colour = [0.0, 0.0, 0.0, 1.0];
        for (index, channel) in colour.iter_mut().enumerate().take(format.channels()) {
            let (least, greatest) = format.channel(index).range();
            *channel = f64::from(self.sampling.border[index]).clamp(least, greatest);
        }
        colour
    }

    fn compare(&self, reference: f64, depth: f64) -> bool {
        let is_fixed = self.shape.format.class() == Class::Unorm
            || self
                .shape
                .sampled
                .is_some_and(SampledFormat::is_fixed_depth);
        let reference = if is_fixed {
            reference.clamp(0.0, 1.0)
        } else {
            reference
        };
        match self.sampling.compare.unwrap_or(Compare::LessEqual) {
            Compare::Never => false,
            Compare::Less => reference < depth,
            Compare::Equal => reference == depth,
            Compare::LessEqual => reference <= depth,
            Compare::Greater => reference > depth,
            Compare::NotEqual => reference != depth,
            Compare::GreaterEqual => reference >= depth,
            Compare::Always => true,
        }
    }

    /// Visits each texel that has a part in the result.
    pub fn taps(&self, all: &Registers, lane: usize, visit: &mut dyn FnMut(Tap)) {
        let point = self.point(all, lane);
        let offset = |index: usize| {
            let offset = self.offsets.get(index).map_or(&[][..], Vec::as_slice);
            floats(all, offset, lane).map(|texels| texels as i64)
        };
        if self.gathered.is_some() {
            // Each of four offsets gives the first texel of its own square.
            let corners = [[0, 1, 0], [1, 1, 0], [1, 0, 0], [0, 0, 0]];
            for (component, corner) in corners.into_iter().enumerate() {
                let (corner, offset) = match self.offsets.len() {
                    4 => ([0; 3], offset(component)),
                    _ => (corner, offset(0)),
                };
                let (first, _) = self.footprint(&point, 0, offset, true);
                let tap = Tap {
                    location: None,
                    level: 0,
                    weight: 1.0,
                    component,
                };
                self.reach(&point, first, corner, tap, visit);
            }
            return;
        }
        let lod = self.level_of_detail(all, lane);
        let (minify, magnify) = self.sampling.filters(self.shape.levels);
        let filter = if lod > 0.0 { minify } else { magnify };
        let last = (self.shape.levels - 1) as f32;
        let is_linear = filter.within_level() == Filter::Linear;
        let levels = match lod.clamp(0.0, last) {
            _ if !filter.uses_mipmaps() => [(0.0, 1.0), (0.0, 0.0)],
            lod if !filter.blends_levels() => [((lod + 0.5).ceil() - 1.0, 1.0), (0.0, 0.0)],
            lod => [(lod.floor(), 1.0 - lod.fract()), (lod.ceil(), lod.fract())],
        };
        for (level, weight) in levels.into_iter().filter(|(_, weight)| *weight > 0.0) {
            let tap = Tap {
                location: None,
                level: level as u32,
                weight,
                component: 0,
            };
            self.filter_level(&point, offset(0), is_linear, tap, visit);
        }
    }

    fn point(&self, all: &Registers, lane: usize) -> Point {
        let kind = self.shape.kind;
        let given = floats(all, &self.point, lane);
        let layer = |index: usize, layers: u32| match self.point.get(index) {
            Some(layer) => ((all.real(*layer, lane) + 0.5).floor() as u32).min(layers - 1),
            None => 0,
        };
        if !kind.is_cube() {
            let layer = layer(self.axes(), self.shape.size[kind.layer_axis()]);
            return Point {
                along: given,
                layer,
            };
        }
        let face = face_of(given);
        let [s, t] = projected(face, given);
        Point {
            along: [s, t, 0.0],
            layer: 6 * layer(3, self.shape.size[2] / 6) + face as u32,
        }
    }

    /// Outside fragment shaders, a function that is given no level starts from the first.
    pub fn level_of_detail(&self, all: &Registers, lane: usize) -> f32 {
        let asked = match (self.lod, &self.gradients) {
            (Some(lod), _) => all.real(lod, lane) as f32,
            (None, Some(gradients)) => {
                let [x, y] = gradients
                    .each_ref()
                    .map(|along| self.texels_moved(all, along, lane));
                libm::log2f(x.max(y))
            }
            (None, None) => 0.0,
        };
        let [least, greatest] = self.sampling.lod;
        (asked + self.sampling.lod_bias).max(least).min(greatest)
    }

    /// The length of a derivative, in texels of the first level.
    fn texels_moved(&self, all: &Registers, gradient: &[Register], lane: usize) -> f32 {
        let mut moved = floats(all, gradient, lane);
        if self.shape.kind.is_cube() {
            let direction = floats(all, &self.point, lane);
            let face = face_of(direction);
            let ([s, t, major], [ds, dt, dm]) = (on_face(face, direction), on_face(face, moved));
            let of_ratio = |top: f32, change: f32| 0.5 * (change - top * dm / major) / major;
            moved = [of_ratio(s, ds), of_ratio(t, dt), 0.0];
        }
        let texels = (0..self.axes()).map(|axis| moved[axis] * self.scale(0, axis));
        texels.map(|length| length * length).sum::<f32>().sqrt()
    }

    fn scale(&self, level: u32, axis: usize) -> f32 {
        match self.shape.kind {
            ImageKind::Rectangle => 1.0,
            _ => self.shape.level_size(level)[axis] as f32,
        }
    }

    /// The first texel that a filter reads, and how far the point lies towards the next.
    fn footprint(
        &self,
        point: &Point,
        level: u32,
        offset: [i64; 3],
        is_linear: bool,
    ) -> ([i64; 3], [f32; 3]) {
        let (mut first, mut fractions) = ([0; 3], [0.0; 3]);
        for axis in 0..self.axes() {
            let at =
                point.along[axis] * self.scale(level, axis) - if is_linear { 0.5 } else { 0.0 };
            first[axis] = i64::from(at.floor() as i32) + offset[axis];
            if is_linear && at.is_finite() {
                fractions[axis] = at - at.floor();
            }
        }
        (first, fractions)
    }

    fn filter_level(
        &self,
        point: &Point,
        offset: [i64; 3],
        is_linear: bool,
        tap: Tap,
        visit: &mut dyn FnMut(Tap),
    ) {
        let (mut first, fractions) = self.footprint(point, tap.level, offset, is_linear);
        if self.shape.kind.is_cube() && self.sampling.seamless && !is_linear {
            let last = i64::from(self.shape.level_size(tap.level)[0]) - 1;
            first = first.map(|index| index.clamp(0, last));
        }
        for corner in 0..if is_linear { 1 << self.axes() } else { 1 } {
            let corner = [corner & 1, corner >> 1 & 1, corner >> 2];
            let share = |axis: usize| match corner[axis] {
                0 => 1.0 - fractions[axis],
                _ => fractions[axis],
            };
            let weight = tap.weight * share(0) * share(1) * share(2);
            if weight > 0.0 {
                self.reach(point, first, corner, Tap { weight, ..tap }, visit);
            }
        }
    }

    /// Visits the texel at one corner of a footprint.
    fn reach(
        &self,
        point: &Point,
        first: [i64; 3],
        corner: [i64; 3],
        tap: Tap,
        visit: &mut dyn FnMut(Tap),
    ) {
        let (kind, size) = (self.shape.kind, self.shape.level_size(tap.level));
        let index = [0, 1, 2].map(|axis| first[axis] + corner[axis]);
        let located = |at| Some(self.level_starts[tap.level as usize] + linear(size, at));
        let is_beyond = |axis: usize| !(0..i64::from(size[0])).contains(&index[axis]);
        if kind.is_cube() && self.sampling.seamless && (is_beyond(0) || is_beyond(1)) {
            if is_beyond(0) && is_beyond(1) {
                // No texel lies beyond a corner, so the three around it stand in for one.
                let inside = index.map(|index| index.clamp(0, i64::from(size[0]) - 1));
                let third = Tap {
                    weight: tap.weight / 3.0,
                    ..tap
                };
                for near in [inside, [index[0], inside[1], 0], [inside[0], index[1], 0]] {
                    self.reach(point, near, [0; 3], third, visit);
                }
                return;
            }
            let (cube, face) = (point.layer / 6, point.layer as usize % 6);
            let (face, [x, y]) = across_edge(face, [index[0], index[1]], size[0]);
            return visit(Tap {
                location: located([x, y, 6 * cube + face as u32]),
                ..tap
            });
        }
        let mut at = [0; 3];
        at[kind.layer_axis()] = point.layer;
        for axis in 0..self.axes() {
            match wrapped(index[axis], size[axis], self.sampling.wrap[axis]) {
                Some(texel) => at[axis] = texel,
                None => return visit(tap),
            }
        }
        visit(Tap {
            location: located(at),
            ..tap
        });
    }
}
