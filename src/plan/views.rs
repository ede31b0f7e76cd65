//! What a variable sees of its resource.

use std::ops::Range;

use super::{es, samplers, texture_views};
use crate::model::region::linear;
use crate::model::words::thousands;
use crate::model::{
    Barriers, Binding, Driver, Error, Format, ImageKind, InternalFormat, Layout, Region, Result,
    Role, SampledFormat, Sampling, SettledView, Shape, Variable, invalid,
};

/// What is known of a resource without looking at its contents.
#[derive(Clone, Debug)]
pub enum Facts {
    Image {
        shape: Shape,
        sampling: Sampling,
    },
    /// `stride` is the application's.
    Buffer {
        len: usize,
        layout: Layout,
        stride: Option<usize>,
    },
}

impl Facts {
    /// How many texels, through all levels, or 32-bit words it has.
    pub fn locations(&self) -> usize {
        match self {
            Self::Image { shape, .. } => shape.texels(),
            Self::Buffer { len, .. } => len.div_ceil(4),
        }
    }

    /// The memory that it takes.
    pub fn bytes(&self) -> u64 {
        match self {
            Self::Image { shape, .. } => (shape.texels() * shape.format.texel_bytes()) as u64,
            Self::Buffer { len, .. } => *len as u64,
        }
    }

    /// The bit that orders an upload, a copy or a readback of it after earlier shaders.
    pub fn update_barrier(&self) -> Barriers {
        match self {
            Self::Image { shape, .. } if shape.kind != ImageKind::Buffer => {
                Barriers::TEXTURE_UPDATE
            }
            _ => Barriers::BUFFER_UPDATE,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum View {
    Image {
        /// That of the whole image.
        shape: Shape,
        /// The part of it that is the variable's texture. The next four are within that.
        seen: SettledView,
        level: u32,
        layer: Option<u32>,
        format: Format,
        region: Region,
        /// The binding's own, or else the image's.
        sampling: Sampling,
    },
    Buffer(Range<usize>),
}

impl View {
    /// Texels counted through all levels, or bytes. A sampler's reach from its first level to its
    /// last.
    pub fn span(&self, role: &Role) -> Range<usize> {
        match self {
            Self::Image { shape, seen, .. } if matches!(role, Role::Sampler { .. }) => {
                let last = seen.shape.levels - 1;
                seen.level_span(shape, 0).start..seen.level_span(shape, last).end
            }
            Self::Image {
                shape,
                seen,
                level,
                region,
                ..
            } => {
                let within_level = linear(seen.shape.level_size(*level), region.start);
                let start = seen.level_span(shape, *level).start + within_level;
                start..start + region.count()
            }
            Self::Buffer(range) => range.clone(),
        }
    }

    /// The size that the shader finds.
    pub fn size(&self, role: &Role) -> Option<[u32; 3]> {
        match self {
            Self::Image { region, .. } => Some(region.size),
            Self::Buffer(range) => Some([role.layout()?.tail()?.len(range.len()) as u32, 1, 1]),
        }
    }
}

/// A variable, by its index in the interface, with the resource that it is given.
#[derive(Clone, Debug)]
pub struct Bound<'a> {
    pub index: usize,
    pub variable: &'a Variable,
    pub name: &'a str,
    pub resource: usize,
    pub view: View,
    /// Whether it is a buffer that the application packed, and glassay did not.
    pub holds_raw_bytes: bool,
}

pub fn view(
    variable: &Variable,
    binding: &Binding,
    facts: &Facts,
    driver: &Driver,
) -> Result<View> {
    let role = &variable.role;
    let view = match (facts, role.texture()) {
        (&Facts::Image { shape, sampling }, Some(_)) => {
            image_view(role, binding, shape, sampling, driver)
        }
        (Facts::Image { .. }, None) => Err(invalid!("it is an image")),
        (Facts::Buffer { .. }, Some(_)) => Err(invalid!("it is a buffer")),
        (&Facts::Buffer { len, .. }, None) => buffer_view(role, binding, len, driver),
    };
    view.map_err(|why| {
        let (name, role, variable) = (&binding.resource, role.describe(), &variable.name);
        why.about(format_args!(
            "`{name}` cannot be bound to the {role} `{variable}`"
        ))
    })
}

fn selects_texels(binding: &Binding) -> bool {
    binding.level > 0 || binding.layer.is_some() || binding.format.is_some()
}

fn has_sampler_state(binding: &Binding) -> bool {
    binding.sampler.is_some() || binding.swizzle.is_some()
}

fn image_view(
    role: &Role,
    binding: &Binding,
    shape: Shape,
    own: Sampling,
    driver: &Driver,
) -> Result<View> {
    let is_sampler = matches!(role, Role::Sampler { .. });
    if is_sampler && selects_texels(binding) {
        return Err(invalid!(
            "a sampler sees all levels and layers, in the image's own format; to change that, \
             give it a `view`"
        ));
    }
    if binding.offset > 0 || binding.size.is_some() {
        return Err(invalid!("an image takes no offset or size"));
    }
    if has_sampler_state(binding) && (!is_sampler || shape.kind == ImageKind::Buffer) {
        return Err(invalid!("GL applies no `sampler` or `swizzle` to it"));
    }
    let seen = match &binding.view {
        Some(view) => {
            // The type of a variable that is given one layer says nothing of the view's.
            let declared = role.texture().filter(|_| binding.layer.is_none());
            texture_views::settle(view, shape, declared.map(|(kind, _)| kind))?
        }
        None => SettledView::whole(shape),
    };
    if let Some(sampled) = seen.shape.sampled.filter(|_| !is_sampler) {
        return Err(not_an_image(sampled));
    }
    let sampling = Sampling {
        swizzle: binding.swizzle.unwrap_or(own.swizzle),
        ..binding.sampler.unwrap_or(own)
    };
    samplers::check_state(&sampling, seen.shape.kind, driver)?;
    if seen != SettledView::whole(shape) || sampling != own {
        es::check_texture(seen.shape.kind, seen.shape.internal_format(), driver)?;
        es::check_view(driver)?;
    }
    Ok(View::Image {
        shape,
        seen,
        level: binding.level,
        layer: binding.layer,
        format: binding.format.unwrap_or(seen.shape.format),
        region: seen.shape.view(binding.level, binding.layer)?,
        sampling,
    })
}

fn not_an_image(format: SampledFormat) -> Error {
    let stand_in = format.texels();
    let can_be_viewed = InternalFormat::from(format).can_be_viewed_as(stand_in.into());
    let way_round =
        format!("to keep the texture, bind it with view = {{ format = \"{stand_in}\" }}");
    invalid!("{}", format.why_not_an_image()).with_help(can_be_viewed.then_some(way_round))
}

fn buffer_view(role: &Role, binding: &Binding, len: usize, driver: &Driver) -> Result<View> {
    if selects_texels(binding) {
        return Err(invalid!("a buffer takes no level, layer or format"));
    }
    if has_sampler_state(binding) || binding.view.is_some() {
        return Err(invalid!("a buffer takes no view, sampler or swizzle"));
    }
    let (alignment, most) = match role {
        Role::Storage(_) => (
            driver.limit("GL_SHADER_STORAGE_BUFFER_OFFSET_ALIGNMENT"),
            driver.limit("GL_MAX_SHADER_STORAGE_BLOCK_SIZE"),
        ),
        Role::Uniform(_) => (driver.limit("GL_UNIFORM_BUFFER_OFFSET_ALIGNMENT"), u64::MAX),
        _ => (4, u64::MAX),
    };
    let start = binding.offset;
    let range = start..binding.size.map_or(len, |size| start.saturating_add(size));
    if range.start > range.end || range.end > len {
        Err(invalid!("bytes {range:?} lie beyond its {len}"))
    } else if !(start as u64).is_multiple_of(alignment) {
        Err(invalid!(
            "the offset {start} is not a multiple of the device's alignment, {alignment}"
        ))
    } else if range.len() as u64 > most {
        Err(invalid!(
            "{} bytes are over the device's limit: GL_MAX_SHADER_STORAGE_BLOCK_SIZE is {}",
            thousands(range.len()),
            thousands(most)
        ))
    } else {
        Ok(View::Buffer(range))
    }
}
