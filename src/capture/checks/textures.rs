//! Hands a texture, as a dispatch is given it, to the rules of completeness, format and layers.

use crate::capture::state::context::ImageBinding;
use crate::capture::state::given::{Connection, Given};
use crate::capture::state::parameters::Parameters;
use crate::capture::state::texture::{Level, Texture};
use crate::capture::state::{formats, sampling};
use crate::model::texture_view::SettledView;
use crate::model::{
    Code, Filter, Finding, Format, ImageKind, InternalFormat, Region, Role, Sampling, Shape,
    Swizzle,
};
use crate::plan::completeness::{self, ImageUnit, LevelImage, TextureState, Unfilterable};
use crate::plan::views::{Bound, Facts, View};
use crate::plan::{mismatches, samplers, units};

pub fn check(connection: &Connection) -> Vec<Finding> {
    let Some(texture) = connection.given.texture().map(|texture| texture.borrow()) else {
        return Vec::new();
    };
    let Some(kind) = texture.kind.filter(|_| !texture.is_imported) else {
        return Vec::new();
    };
    let (image, sampler) = match &connection.given {
        Given::Image(image) => (Some(*image), &texture.parameters),
        Given::Sampled(_, sampler) => (None, sampler),
        Given::Nothing | Given::Buffer(_) => return Vec::new(),
    };
    let (state, unit) = (state_of(&texture, kind, sampler), image.map(unit_of));
    let mut incomplete = completeness::judge(connection.variable, &texture.title, &state, unit);
    if incomplete.is_some()
        && state.unfilterable.is_some()
        && passes_unfiltered(connection, &state, unit)
    {
        let help = "set both GL_TEXTURE_MIN_FILTER and GL_TEXTURE_MAG_FILTER to GL_NEAREST";
        incomplete = incomplete.map(|finding| finding.help(help));
    }
    let mismatched = match image {
        Some(image) => as_image(connection, &texture, kind, image),
        None => as_sampled(connection, &texture, kind, sampler),
    };
    incomplete.into_iter().chain(mismatched).collect()
}

/// The memory of an image that would be complete if its filters were `GL_NEAREST`.
pub fn incomplete_by_filters(connection: &Connection) -> Option<usize> {
    let Given::Image(image) = connection.given else {
        return None;
    };
    let texture = image.texture.borrow();
    let state = state_of(&texture, texture.kind?, &texture.parameters);
    passes_unfiltered(connection, &state, Some(unit_of(image))).then(|| texture.memory.borrow().id)
}

fn passes_unfiltered(
    connection: &Connection,
    state: &TextureState,
    unit: Option<ImageUnit>,
) -> bool {
    let nearest = TextureState {
        min_filter: Filter::Nearest,
        mag_filter: Filter::Nearest,
        ..state.clone()
    };
    completeness::judge(connection.variable, "", &nearest, unit).is_none()
}

fn unit_of(image: &ImageBinding) -> ImageUnit {
    ImageUnit {
        level: image.level,
        layer: image.layer,
    }
}

/// The level whose format counts.
fn level_of(texture: &Texture, level: u32) -> Option<Level> {
    let of_buffer = texture.buffer.as_ref().map(|(_, format)| Level {
        size: [1; 3],
        format: *format,
        pixel_type: 0,
        faces: 0,
    });
    of_buffer.or(texture.level(level))
}

fn sampled_format(texture: &Texture) -> Option<InternalFormat> {
    let base = level_of(texture, *texture.mipmap_levels().start())?;
    formats::stand_in(&base).map(|(format, _)| format)
}

fn reads_stencil(texture: &Texture, format: InternalFormat) -> bool {
    texture.parameters.reads_stencil && format.sampled().is_some_and(|it| it.is_depth())
}

fn state_of(texture: &Texture, kind: ImageKind, sampler: &Parameters) -> TextureState {
    let faces = if kind == ImageKind::Cube { 6 } else { 1 };
    let mut images = Vec::new();
    for (level, defined) in (0..).zip(&texture.levels) {
        let Some(defined) = defined else { continue };
        let [width, height, depth] = defined.size;
        let given = (0..faces).filter(|face| defined.faces >> face & 1 == 1);
        images.extend(given.map(|face| LevelImage {
            level,
            face,
            size: [width, height, depth / faces],
            internal_format: defined.format,
        }));
    }
    let repeats = |mode: &u32| matches!(*mode, glow::REPEAT | glow::MIRRORED_REPEAT);
    TextureState {
        kind,
        images,
        immutable_levels: texture.is_immutable.then_some(texture.levels.len() as u32),
        base_level: texture.parameters.base_level,
        max_level: texture.parameters.max_level,
        min_filter: sampling::filter(sampler.min_filter),
        mag_filter: sampling::filter(sampler.mag_filter),
        repeats: sampler.wrap[..2].iter().any(repeats),
        unfilterable: sampled_format(texture).and_then(|format| {
            let is_integer = format.texels().is_integer();
            (is_integer.then_some(Unfilterable::Integer))
                .or(reads_stencil(texture, format).then_some(Unfilterable::Stencil))
        }),
    }
}

fn as_sampled(
    connection: &Connection,
    texture: &Texture,
    kind: ImageKind,
    sampler: &Parameters,
) -> Vec<Finding> {
    let Some(format) = sampled_format(texture).filter(|it| !reads_stencil(texture, *it)) else {
        return Vec::new();
    };
    let shape = shape_of(kind, format);
    let sampling = sampling::sampling(sampler, &texture.parameters, Swizzle::default(), true);
    let mut findings = compare(connection, shape, shape.format, None);
    findings.extend(samplers::comparison_mismatch(
        connection.variable,
        &texture.title,
        &shape,
        &sampling,
    ));
    findings
}

/// The size does not matter to the rules that take this.
fn shape_of(kind: ImageKind, format: InternalFormat) -> Shape {
    Shape {
        kind,
        format: format.texels(),
        sampled: format.sampled(),
        size: [1; 3],
        levels: 1,
    }
}

fn as_image(
    connection: &Connection,
    texture: &Texture,
    kind: ImageKind,
    image: &ImageBinding,
) -> Vec<Finding> {
    let Some((level, bound)) = level_of(texture, image.level).zip(formats::of_image(image.format))
    else {
        return Vec::new();
    };
    let Some(stored) = formats::of_image(level.format) else {
        let help = format!("allocate it as {}", formats::gl_name(bound));
        let finding = formats::name(level.format)
            .map(|name| units::not_an_image(connection.variable, &texture.title, &name).help(help));
        return finding.into_iter().collect();
    };
    let mut findings = compare(
        connection,
        shape_of(kind, stored.into()),
        bound,
        image.layer,
    );
    for finding in &mut findings {
        let help = help(
            finding.code,
            &connection.variable.role,
            kind,
            [stored, bound],
        );
        finding.help = help.or(finding.help.take());
    }
    findings
}

fn compare(
    connection: &Connection,
    shape: Shape,
    bound: Format,
    layer: Option<u32>,
) -> Vec<Finding> {
    let sampling = Sampling::default();
    let seen = Bound {
        index: connection.index,
        variable: connection.variable,
        name: &connection.given.title(),
        resource: 0,
        holds_raw_bytes: false,
        view: View::Image {
            shape,
            seen: SettledView::whole(shape),
            level: 0,
            layer,
            format: bound,
            region: Region::whole(shape.size),
            sampling,
        },
    };
    mismatches::find(&seen, &Facts::Image { shape, sampling }).collect()
}

/// What to change, in the application's terms. `formats` are the texture's and the unit's.
fn help(code: Code, role: &Role, kind: ImageKind, formats: [Format; 2]) -> Option<String> {
    let &Role::Image {
        kind: declared_kind,
        format: declared,
        ..
    } = role
    else {
        return None;
    };
    let [stored, bound] = formats.map(formats::gl_name);
    match (code, declared) {
        (Code::FormatMismatch, Some(declared)) => Some(format!(
            "give all three one format: the texture is {stored}, glBindImageTexture says {bound}, \
             and the shader {declared}"
        )),
        (Code::LayerMismatch, _) if kind == declared_kind => {
            Some("pass GL_TRUE as `layered` to glBindImageTexture".into())
        }
        (Code::LayerMismatch, _) if kind.layer_kind() == Some(declared_kind) => {
            Some("pass GL_FALSE as `layered` to glBindImageTexture, and choose a layer".into())
        }
        _ => None,
    }
}
