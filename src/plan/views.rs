//! What a variable sees of its resource.

use std::ops::Range;

use crate::model::region::linear;
use crate::model::words::thousands;
use crate::model::{
    Barriers, Binding, Driver, Format, ImageKind, Layout, Region, Result, Role, Shape, Variable,
    invalid,
};

/// What is known of a resource without looking at its contents.
#[derive(Clone, Debug)]
pub enum Facts {
    Image {
        shape: Shape,
        filters: bool,
    },
    /// `stride` is the application's.
    Buffer {
        len: usize,
        layout: Layout,
        stride: Option<usize>,
    },
}

#[allow(dead_code, reason = "for the executor's resources")]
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

#[derive(Clone, Debug)]
pub enum View {
    Image {
        shape: Shape,
        level: u32,
        layer: Option<u32>,
        format: Format,
        region: Region,
    },
    Buffer(Range<usize>),
}

impl View {
    /// Texels counted through all levels, or bytes. A sampler sees every level.
    pub fn span(&self, role: &Role) -> Range<usize> {
        match self {
            Self::Image { shape, .. } if matches!(role, Role::Sampler { .. }) => 0..shape.texels(),
            Self::Image {
                shape,
                level,
                region,
                ..
            } => {
                let start =
                    shape.level_start(*level) + linear(shape.level_size(*level), region.start);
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
}

pub fn view(
    variable: &Variable,
    binding: &Binding,
    facts: &Facts,
    driver: &Driver,
) -> Result<View> {
    let (name, role) = (&binding.resource, &variable.role);
    let refuse = |why: &str| {
        Err(invalid!(
            "`{name}` cannot be bound to the {} `{}`: {why}",
            role.describe(),
            variable.name
        ))
    };
    let selects_texels = binding.level > 0 || binding.layer.is_some() || binding.format.is_some();
    match (facts, role) {
        (Facts::Image { .. }, Role::Sampler { .. }) if selects_texels => {
            refuse("a sampler sees all levels and layers, in the image's own format")
        }
        (
            Facts::Image {
                shape,
                filters: true,
            },
            Role::Sampler { .. },
        ) if shape.format.is_integer() => refuse("an integer format cannot be filtered"),
        (Facts::Image { .. }, _) if binding.offset > 0 || binding.size.is_some() => {
            refuse("an image takes no offset or size")
        }
        (&Facts::Image { shape, .. }, Role::Image { .. } | Role::Sampler { .. }) => {
            let region = shape
                .view(binding.level, binding.layer)
                .map_err(|error| error.about(format_args!("`{name}`")))?;
            Ok(View::Image {
                shape,
                level: binding.level,
                layer: binding.layer,
                format: binding.format.unwrap_or(shape.format),
                region,
            })
        }
        (Facts::Image { .. }, _) => refuse("it is an image"),
        (Facts::Buffer { .. }, Role::Image { .. } | Role::Sampler { .. }) => {
            refuse("it is a buffer")
        }
        (Facts::Buffer { .. }, _) if selects_texels => {
            refuse("a buffer takes no level, layer or format")
        }
        (&Facts::Buffer { len, .. }, _) => {
            let (alignment, most) = match role {
                Role::Storage(_) => (
                    driver.limit("GL_SHADER_STORAGE_BUFFER_OFFSET_ALIGNMENT"),
                    driver.limit("GL_MAX_SHADER_STORAGE_BLOCK_SIZE"),
                ),
                Role::Uniform(_) => (driver.limit("GL_UNIFORM_BUFFER_OFFSET_ALIGNMENT"), u64::MAX),
                _ => (4, u64::MAX),
            };
            let range = binding.offset
                ..binding
                    .size
                    .map_or(len, |size| binding.offset.saturating_add(size));
            if range.start > range.end || range.end > len {
                refuse(&format!("bytes {range:?} lie beyond its {len}"))
            } else if !(range.start as u64).is_multiple_of(alignment) {
                refuse(&format!(
                    "the offset {} is not a multiple of the device's alignment, {alignment}",
                    range.start
                ))
            } else if range.len() as u64 > most {
                refuse(&format!(
                    "{} bytes are over the device's limit: GL_MAX_SHADER_STORAGE_BLOCK_SIZE is {}",
                    thousands(range.len()),
                    thousands(most)
                ))
            } else {
                Ok(View::Buffer(range))
            }
        }
    }
}
