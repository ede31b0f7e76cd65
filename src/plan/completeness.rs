//! `incomplete-texture`: GL's rules for when a texture can be used (OpenGL 4.6, 8.17 and 8.26).
//!
//! Breaking one raises no error. A sampler then gives (0, 0, 0, 1), even for `texelFetch`. An image
//! loads as zero, and its stores are dropped. An image is judged by the texture's own filters,
//! though it never filters; a sampler by those of the sampler object, if one is bound.

use crate::model::words::{counted, dimensions};
use crate::model::{Code, Filter, Finding, ImageKind, Shape, Variable};

const FACE_NAMES: [&str; 6] = ["+X", "-X", "+Y", "-Y", "+Z", "-Z"];

/// All that decides whether a texture is complete.
#[derive(Clone, Debug)]
pub struct TextureState {
    pub kind: ImageKind,
    /// Every image that has been specified, in any order.
    pub images: Vec<LevelImage>,
    /// `GL_TEXTURE_IMMUTABLE_LEVELS`, for a texture from `glTexStorage*` or a view.
    pub immutable_levels: Option<u32>,
    pub base_level: u32,
    pub max_level: u32,
    pub min_filter: Filter,
    pub mag_filter: Filter,
    /// Whether it wraps by `GL_REPEAT` or `GL_MIRRORED_REPEAT` in s or t.
    pub repeats: bool,
    /// Why its format allows only nearest filters, if it does.
    pub unfilterable: Option<Unfilterable>,
}

/// One level of a texture, or of one face of a cube.
#[derive(Clone, Copy, Debug)]
pub struct LevelImage {
    pub level: u32,
    /// In GL's order. It is 0 for any other kind, a cube array included.
    pub face: u32,
    /// As in a [`Shape`], but a cube's face has a depth of 1.
    pub size: [u32; 3],
    /// It is only compared with those of the other images.
    pub internal_format: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unfilterable {
    Integer,
    /// A stencil format, or a depth and stencil one whose stencil is sampled.
    #[allow(dead_code, reason = "only a captured application has it")]
    Stencil,
    /// In OpenGL ES: 32-bit floats without `OES_texture_float_linear`, or depth with no comparison.
    InEs,
}

/// What `glBindImageTexture` selects.
#[derive(Clone, Copy, Debug)]
pub struct ImageUnit {
    pub level: u32,
    /// `None` if it is layered.
    pub layer: Option<u32>,
}

/// The rule that is broken.
#[derive(Debug, PartialEq)]
enum Flaw {
    NoBaseLevel,
    /// It is missing, or is not square, or differs from the first.
    UnlikeFace(u32),
    NotCubes([u32; 3]),
    BaseAboveMax,
    MissingLevel(u32),
    WrongSize {
        level: u32,
        found: [u32; 3],
        wanted: [u32; 3],
    },
    WrongFormat(u32),
    Filtered(Unfilterable),
    RectangleSampling,
    LevelOutside {
        level: u32,
        last: u32,
    },
    LayerOutside {
        layer: u32,
        layers: u32,
    },
}

/// The finding, if `variable` can make no use of the texture called `name`. `unit` is `None` for a
/// sampler.
pub fn judge(
    variable: &Variable,
    name: &str,
    texture: &TextureState,
    unit: Option<ImageUnit>,
) -> Option<Finding> {
    let (cause, help) = texture.explain(texture.check(unit).err()?);
    let message = format!("`{name}` is incomplete: {cause}");
    let effect = match unit {
        Some(_) => "GL makes loads from such an image zero, and drops stores to it",
        None => "GL makes every sample of such a texture (0, 0, 0, 1), even with texelFetch",
    };
    let finding = Finding::new(Code::IncompleteTexture, message).at(&variable.place);
    Some(finding.note(effect).help(help))
}

impl TextureState {
    /// A texture with immutable storage and GL's default range of levels, as a case makes it.
    pub fn of(shape: Shape, min_filter: Filter, mag_filter: Filter) -> Self {
        let faces = faces_of(shape.kind);
        let mut images = Vec::new();
        for level in 0..shape.levels {
            let [width, height, depth] = shape.level_size(level);
            images.extend((0..faces).map(|face| LevelImage {
                level,
                face,
                size: [width, height, depth / faces],
                internal_format: 0,
            }));
        }
        Self {
            kind: shape.kind,
            images,
            immutable_levels: Some(shape.levels),
            base_level: 0,
            max_level: 1000,
            min_filter,
            mag_filter,
            repeats: false,
            unfilterable: shape.format.is_integer().then_some(Unfilterable::Integer),
        }
    }

    fn check(&self, unit: Option<ImageUnit>) -> Result<(), Flaw> {
        // A buffer texture has neither levels nor filters.
        if self.kind == ImageKind::Buffer {
            return Ok(());
        }
        let base = self.image(self.base(), 0).ok_or(Flaw::NoBaseLevel)?;
        self.check_cube(base)?;
        if self.kind == ImageKind::Rectangle && (self.needs_mipmaps() || self.repeats) {
            return Err(Flaw::RectangleSampling);
        }
        if self.needs_mipmaps() {
            self.check_mipmaps(base)?;
        }
        self.check_filters()?;
        unit.map_or(Ok(()), |unit| self.check_unit(base, unit))
    }

    /// The base level, which immutable storage clamps to the levels that it has.
    fn base(&self) -> u32 {
        match self.immutable_levels {
            Some(levels) => self.base_level.min(levels.saturating_sub(1)),
            None => self.base_level,
        }
    }

    /// The maximum level, clamped in the same way.
    fn max(&self) -> u32 {
        match self.immutable_levels {
            Some(levels) => self
                .max_level
                .min(levels.saturating_sub(1))
                .max(self.base()),
            None => self.max_level,
        }
    }

    /// The last level that a chain from `base` needs.
    fn last(&self, base: &LevelImage) -> u32 {
        let longest = base.size[..self.kind.shrinking_axes()].iter().max();
        let halvings = longest.map_or(0, |side| side.ilog2());
        self.max().min(base.level.saturating_add(halvings))
    }

    /// An image with no texels counts as missing.
    fn image(&self, level: u32, face: u32) -> Option<&LevelImage> {
        let mut images = self.images.iter();
        images.find(|image| (image.level, image.face) == (level, face) && !image.size.contains(&0))
    }

    fn needs_mipmaps(&self) -> bool {
        !matches!(self.min_filter, Filter::Nearest | Filter::Linear)
    }

    fn check_cube(&self, base: &LevelImage) -> Result<(), Flaw> {
        let [width, height, depth] = base.size;
        match self.kind {
            ImageKind::Cube => {
                let is_like = |image: &LevelImage| {
                    image.size == [width, width, 1] && image.internal_format == base.internal_format
                };
                let unlike =
                    (0..6).find(|&face| !self.image(base.level, face).is_some_and(is_like));
                unlike.map_or(Ok(()), |face| Err(Flaw::UnlikeFace(face)))
            }
            ImageKind::CubeArray if width != height || !depth.is_multiple_of(6) => {
                Err(Flaw::NotCubes(base.size))
            }
            _ => Ok(()),
        }
    }

    fn check_mipmaps(&self, base: &LevelImage) -> Result<(), Flaw> {
        if base.level > self.max() {
            return Err(Flaw::BaseAboveMax);
        }
        let mut wanted = base.size;
        for level in (base.level..=self.last(base)).skip(1) {
            for side in &mut wanted[..self.kind.shrinking_axes()] {
                *side = (*side / 2).max(1);
            }
            for face in 0..faces_of(self.kind) {
                let image = self.image(level, face).ok_or(Flaw::MissingLevel(level))?;
                if image.size != wanted {
                    return Err(Flaw::WrongSize {
                        level,
                        found: image.size,
                        wanted,
                    });
                }
                if image.internal_format != base.internal_format {
                    return Err(Flaw::WrongFormat(level));
                }
            }
        }
        Ok(())
    }

    fn minifies_by_nearest(&self) -> bool {
        matches!(
            self.min_filter,
            Filter::Nearest | Filter::NearestMipmapNearest
        )
    }

    fn check_filters(&self) -> Result<(), Flaw> {
        let is_nearest = self.minifies_by_nearest() && self.mag_filter == Filter::Nearest;
        match self.unfilterable {
            Some(reason) if !is_nearest => Err(Flaw::Filtered(reason)),
            _ => Ok(()),
        }
    }

    fn check_unit(
        &self,
        base: &LevelImage,
        ImageUnit { level, layer }: ImageUnit,
    ) -> Result<(), Flaw> {
        let last = self.last(base);
        let image = self
            .image(level, 0)
            .filter(|_| (base.level..=last).contains(&level));
        let image = image.ok_or(Flaw::LevelOutside { level, last })?;
        let layers = match self.kind {
            ImageKind::Cube => 6,
            ImageKind::D1Array => image.size[1],
            ImageKind::D2Array | ImageKind::D3 | ImageKind::CubeArray => image.size[2],
            // GL ignores the layer of a texture that has none.
            _ => return Ok(()),
        };
        match layer {
            Some(layer) if layer >= layers => Err(Flaw::LayerOutside { layer, layers }),
            _ => Ok(()),
        }
    }

    /// The cause, and the help.
    fn explain(&self, flaw: Flaw) -> (String, &'static str) {
        const MIPMAPS: &str = "set GL_TEXTURE_MIN_FILTER to GL_NEAREST or GL_LINEAR, call \
                               glGenerateMipmap, or allocate it with glTexStorage*";
        const CUBES: &str = "give all six faces of a cube one square size and one format";
        let (base, min_filter) = (self.base(), gl_name(self.min_filter));
        let needs_levels = format!("its minification filter {min_filter} needs mipmaps, but");
        match flaw {
            Flaw::NoBaseLevel => (
                format!("its base level, {base}, has no texels"),
                "give it storage before the dispatch, and check GL_TEXTURE_BASE_LEVEL",
            ),
            Flaw::UnlikeFace(face) => {
                let state = match self.image(base, face) {
                    Some(_) => "is not square, or differs from the first in size or format",
                    None => "was never given texels",
                };
                (
                    format!("the cube's {} face {state}", FACE_NAMES[face as usize]),
                    CUBES,
                )
            }
            Flaw::NotCubes(size) => (format!("{} is no array of cubes", dimensions(size)), CUBES),
            Flaw::BaseAboveMax => (
                format!("{needs_levels} its base level is above its maximum level"),
                "set GL_TEXTURE_MAX_LEVEL to at least GL_TEXTURE_BASE_LEVEL",
            ),
            Flaw::MissingLevel(level) => {
                (format!("{needs_levels} level {level} is missing"), MIPMAPS)
            }
            Flaw::WrongSize {
                level,
                found,
                wanted,
            } => {
                let (found, wanted) = (dimensions(found), dimensions(wanted));
                (
                    format!("{needs_levels} level {level} is {found}, not {wanted}"),
                    MIPMAPS,
                )
            }
            Flaw::WrongFormat(level) => (
                format!("{needs_levels} level {level} has another format than the base"),
                MIPMAPS,
            ),
            Flaw::Filtered(reason) => (
                self.explain_filter(reason),
                "use `filter = \"nearest\"`; in the application, set both GL_TEXTURE_MIN_FILTER \
                 and GL_TEXTURE_MAG_FILTER to GL_NEAREST",
            ),
            Flaw::RectangleSampling => (
                "a rectangle texture can neither repeat nor have a mipmap filter".to_owned(),
                "give its sampler GL_CLAMP_TO_EDGE, and GL_NEAREST or GL_LINEAR",
            ),
            Flaw::LevelOutside { level, last } => (
                format!("level {level} is bound, but is missing or not among {base}..={last}"),
                "bind a level that has texels, from GL_TEXTURE_BASE_LEVEL to GL_TEXTURE_MAX_LEVEL",
            ),
            Flaw::LayerOutside { layer, layers } => (
                format!(
                    "layer {layer} is bound, but that level has {}",
                    counted(layers, "layer")
                ),
                "layers count from 0, and the slices of a 3D texture halve with each level",
            ),
        }
    }

    fn explain_filter(&self, reason: Unfilterable) -> String {
        let rule = match reason {
            Unfilterable::Integer => "an integer format cannot be filtered",
            Unfilterable::Stencil => "stencil values cannot be filtered",
            Unfilterable::InEs => "OpenGL ES cannot filter its format",
        };
        match self.minifies_by_nearest() {
            true => format!(
                "{rule}, but its magnification filter is {}",
                gl_name(self.mag_filter)
            ),
            false => format!(
                "{rule}, but its minification filter is {}",
                gl_name(self.min_filter)
            ),
        }
    }
}

/// How many images each level is specified as.
fn faces_of(kind: ImageKind) -> u32 {
    if kind == ImageKind::Cube { 6 } else { 1 }
}

fn gl_name(filter: Filter) -> String {
    format!("GL_{}", filter.name().to_uppercase())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Access, Format, Role, Scalar};

    /// As `glTexImage*` leaves it, with GL's default filters.
    fn mutable(kind: ImageKind, sizes: &[[u32; 3]]) -> TextureState {
        let faces = |(level, &size): (u32, &[u32; 3])| {
            (0..faces_of(kind)).map(move |face| LevelImage {
                level,
                face,
                size,
                internal_format: 1,
            })
        };
        TextureState {
            kind,
            images: (0..).zip(sizes).flat_map(faces).collect(),
            immutable_levels: None,
            base_level: 0,
            max_level: 1000,
            min_filter: Filter::NearestMipmapLinear,
            mag_filter: Filter::Linear,
            repeats: true,
            unfilterable: None,
        }
    }

    const CHAIN: [[u32; 3]; 3] = [[5, 2, 1], [2, 1, 1], [1, 1, 1]];

    fn flaw(mut texture: TextureState, change: impl FnOnce(&mut TextureState)) -> Option<Flaw> {
        change(&mut texture);
        texture.check(None).err()
    }

    #[test]
    fn a_mipmap_filter_needs_the_whole_chain() {
        let whole = || mutable(ImageKind::D2, &CHAIN);
        let base_only = || mutable(ImageKind::D2, &CHAIN[..1]);
        assert_eq!(flaw(whole(), |_| {}), None);
        assert_eq!(flaw(base_only(), |_| {}), Some(Flaw::MissingLevel(1)));
        assert_eq!(flaw(base_only(), |it| it.min_filter = Filter::Linear), None);
        assert_eq!(flaw(base_only(), |it| it.max_level = 0), None);
        assert_eq!(flaw(base_only(), |it| it.immutable_levels = Some(1)), None);
        assert_eq!(
            flaw(base_only(), |it| it.base_level = 1),
            Some(Flaw::NoBaseLevel)
        );
        assert_eq!(
            flaw(whole(), |it| it.images[0].size[0] = 0),
            Some(Flaw::NoBaseLevel)
        );
        assert_eq!(
            flaw(whole(), |it| it.images[2].internal_format = 2),
            Some(Flaw::WrongFormat(2))
        );
        let rounded_up = flaw(whole(), |it| it.images[1].size[0] = 3);
        assert!(matches!(rounded_up, Some(Flaw::WrongSize { level: 1, .. })));

        let crossed = TextureState {
            base_level: 2,
            max_level: 1,
            ..whole()
        };
        assert_eq!(flaw(crossed.clone(), |_| {}), Some(Flaw::BaseAboveMax));
        assert_eq!(flaw(crossed, |it| it.immutable_levels = Some(3)), None);
        assert_eq!(
            flaw(mutable(ImageKind::D2Array, &[[2, 2, 9], [1, 1, 9]]), |_| {}),
            None
        );
    }

    #[test]
    fn cubes_and_rectangles_have_rules_of_their_own() {
        let cube = || mutable(ImageKind::Cube, &[[2, 2, 1], [1, 1, 1]]);
        assert_eq!(flaw(cube(), |_| {}), None);
        assert_eq!(
            flaw(cube(), |it| it.images.truncate(3)),
            Some(Flaw::UnlikeFace(3))
        );
        assert_eq!(
            flaw(cube(), |it| it.images[5].internal_format = 2),
            Some(Flaw::UnlikeFace(5))
        );
        assert_eq!(
            flaw(cube(), |it| it.images.truncate(11)),
            Some(Flaw::MissingLevel(1))
        );
        let five_faces = mutable(ImageKind::CubeArray, &[[1, 1, 5]]);
        assert_eq!(flaw(five_faces, |_| {}), Some(Flaw::NotCubes([1, 1, 5])));
        let rectangle = mutable(ImageKind::Rectangle, &CHAIN[..1]);
        assert_eq!(flaw(rectangle, |_| {}), Some(Flaw::RectangleSampling));
        assert_eq!(flaw(mutable(ImageKind::Buffer, &[]), |_| {}), None);
    }

    #[test]
    fn only_two_pairs_of_filters_serve_a_format_that_cannot_be_filtered() {
        for reason in [
            Unfilterable::Integer,
            Unfilterable::Stencil,
            Unfilterable::InEs,
        ] {
            let mut legal = Vec::new();
            for &(min_name, min_filter) in Filter::NAMED {
                for mag_filter in [Filter::Nearest, Filter::Linear] {
                    let texture = TextureState {
                        min_filter,
                        mag_filter,
                        ..mutable(ImageKind::D2, &CHAIN)
                    };
                    if flaw(texture, |it| it.unfilterable = Some(reason)).is_none() {
                        legal.push((min_name, mag_filter.name()));
                    }
                }
            }
            assert_eq!(
                legal,
                [
                    ("nearest", "nearest"),
                    ("nearest_mipmap_nearest", "nearest")
                ]
            );
        }
    }

    #[test]
    fn an_image_unit_needs_its_level_and_layer() {
        let (kind, format) = (ImageKind::D3, Format::R32ui);
        let shape = Shape {
            kind,
            format,
            size: [4; 3],
            levels: 2,
            sampled: None,
        };
        let texture = TextureState::of(shape, Filter::Nearest, Filter::Nearest);
        let role = Role::Image {
            kind,
            scalar: Scalar::Uint,
            format: None,
        };
        let variable = Variable::new("cells".into(), role, None, Access::READ);
        let message = |level, layer| {
            let finding = judge(
                &variable,
                "grid",
                &texture,
                Some(ImageUnit { level, layer }),
            );
            finding.map_or(String::new(), |finding| finding.message)
        };
        assert_eq!([message(0, Some(3)), message(1, None)], ["", ""]);
        assert!(message(1, Some(3)).ends_with("layer 3 is bound, but that level has 2 layers"));
        assert!(message(2, None).ends_with("not among 0..=1"));
    }
}
