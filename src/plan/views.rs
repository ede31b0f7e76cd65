//! What a variable sees of its resource, and whether the two agree.

use std::ops::Range;

use crate::model::pixels::linear;
use crate::model::words::thousands;
use crate::model::{
    Binding, Code, Driver, Finding, Format, ImageKind, Layout, Region, Result, Role, Scalar, Shape, Variable, invalid,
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

#[derive(Clone, Debug)]
pub enum View {
    Image { shape: Shape, level: u32, layer: Option<u32>, format: Format, region: Region },
    Buffer(Range<usize>),
}

impl View {
    /// Texels counted through all levels, or bytes. A sampler sees every level.
    pub fn span(&self, role: &Role) -> Range<usize> {
        match self {
            Self::Image { shape, .. } if matches!(role, Role::Sampler { .. }) => 0..shape.texels(),
            Self::Image { shape, level, region, .. } => {
                let start = shape.level_start(*level) + linear(shape.level_size(*level), region.start);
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

pub fn view(variable: &Variable, binding: &Binding, facts: &Facts, driver: &Driver) -> Result<View> {
    let (name, role) = (&binding.resource, &variable.role);
    let refuse =
        |why: &str| Err(invalid!("`{name}` cannot be bound to the {} `{}`: {why}", role.describe(), variable.name));
    let selects_texels = binding.level > 0 || binding.layer.is_some() || binding.format.is_some();
    match (facts, role) {
        (Facts::Image { .. }, Role::Sampler { .. }) if selects_texels => {
            refuse("a sampler sees all levels and layers, in the image's own format")
        }
        (Facts::Image { shape, filters: true }, Role::Sampler { .. }) if shape.format.is_integer() => {
            refuse("an integer format cannot be filtered")
        }
        (Facts::Image { .. }, _) if binding.offset > 0 || binding.size.is_some() => {
            refuse("an image takes no offset or size")
        }
        (&Facts::Image { shape, .. }, Role::Image { .. } | Role::Sampler { .. }) => {
            let region =
                shape.view(binding.level, binding.layer).map_err(|error| error.about(format_args!("`{name}`")))?;
            Ok(View::Image {
                shape,
                level: binding.level,
                layer: binding.layer,
                format: binding.format.unwrap_or(shape.format),
                region,
            })
        }
        (Facts::Image { .. }, _) => refuse("it is an image"),
        (Facts::Buffer { .. }, Role::Image { .. } | Role::Sampler { .. }) => refuse("it is a buffer"),
        (Facts::Buffer { .. }, _) if selects_texels => refuse("a buffer takes no level, layer or format"),
        (&Facts::Buffer { len, .. }, _) => {
            let (alignment, most) = match role {
                Role::Storage(_) => (
                    driver.limit("GL_SHADER_STORAGE_BUFFER_OFFSET_ALIGNMENT"),
                    driver.limit("GL_MAX_SHADER_STORAGE_BLOCK_SIZE"),
                ),
                Role::Uniform(_) => (driver.limit("GL_UNIFORM_BUFFER_OFFSET_ALIGNMENT"), u64::MAX),
                _ => (4, u64::MAX),
            };
            let range = binding.offset..binding.size.map_or(len, |size| binding.offset.saturating_add(size));
            if range.start > range.end || range.end > len {
                refuse(&format!("bytes {range:?} lie beyond its {len}"))
            } else if !(range.start as u64).is_multiple_of(alignment) {
                refuse(&format!("the offset {} is not a multiple of the device's alignment, {alignment}", range.start))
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

/// Where the application's choices and the shader's declaration disagree.
pub fn mismatches(bound: &Bound, facts: &Facts) -> impl Iterator<Item = Finding> {
    let found = match (&bound.view, bound.variable.role.texture(), bound.variable.role.layout(), facts) {
        (&View::Image { shape, layer, format, .. }, Some((kind, scalar)), ..) => {
            [format_mismatch(bound, shape.format, format, scalar), layer_mismatch(bound, shape.kind, layer, kind)]
        }
        (View::Buffer(range), _, Some(layout), Facts::Buffer { stride, .. }) => {
            [layout_mismatch(bound, layout, range.len(), *stride), None]
        }
        _ => [None, None],
    };
    found.into_iter().flatten().map(|finding| finding.at(&bound.variable.place))
}

fn format_mismatch(
    Bound { variable, name, .. }: &Bound,
    stored: Format,
    bound: Format,
    scalar: Scalar,
) -> Option<Finding> {
    let (message, help) = match variable.role {
        _ if stored.texel_bytes() != bound.texel_bytes() => (
            format!(
                "`{name}` is {stored}, but is bound to `{}` as {bound}, whose texels have another size",
                variable.name
            ),
            format!("bind it as a format of {} bytes a texel, or make the texture {bound}", stored.texel_bytes()),
        ),
        Role::Image { format: Some(declared), .. } if declared != bound => (
            format!(
                "the shader declares `{}` as {declared}, but `{name}` is {}{bound}",
                variable.name,
                if bound == stored { "" } else { "bound as " }
            ),
            match declared.texel_bytes() == stored.texel_bytes() {
                true => format!(
                    "write `layout({bound})`, or make the texture {declared}; to reinterpret its bits, bind it with format = \"{declared}\""
                ),
                false => format!("write `layout({bound})`, or make the texture {declared}"),
            },
        ),
        _ if scalar != bound.scalar() => (
            format!(
                "`{}` is {}, which holds {scalar} values, but `{name}` is {bound}",
                variable.name,
                variable.role.describe()
            ),
            format!("declare it with the prefix for {} values, or change the texture's format", bound.scalar()),
        ),
        _ => return None,
    };
    Some(
        Finding::new(Code::FormatMismatch, message)
            .note("GL leaves its accesses undefined, and vendors differ")
            .help(help),
    )
}

fn layer_mismatch(
    Bound { variable, name, .. }: &Bound,
    stored: ImageKind,
    layer: Option<u32>,
    declared: ImageKind,
) -> Option<Finding> {
    let one_layer = layer.and(stored.layer_kind());
    if one_layer.unwrap_or(stored) == declared {
        return None;
    }
    let seen = if one_layer.is_some() {
        format!("one layer of the {stored} image `{name}`")
    } else {
        format!("the {stored} image `{name}`")
    };
    let help = match () {
        () if stored == declared => {
            "leave `layer` out; in the application, pass GL_TRUE as `layered` to glBindImageTexture".to_owned()
        }
        () if stored.layer_kind() == Some(declared) && matches!(variable.role, Role::Image { .. }) => {
            "choose a `layer`; in the application, pass GL_FALSE as `layered` to glBindImageTexture".to_owned()
        }
        () => format!("make the texture {declared}, or declare the variable as a …{}", stored.suffix()),
    };
    Some(
        Finding::new(
            Code::LayerMismatch,
            format!("`{}` is {}, but it is given {seen}", variable.name, variable.role.describe()),
        )
        .help(help),
    )
}

/// Whether the bytes end before the block's fixed members do, so that the shader would stray.
pub fn is_short(bound: &Bound) -> bool {
    bound.variable.role.layout().is_some_and(|layout| bound.view.span(&bound.variable.role).len() < layout.end())
}

fn layout_mismatch(bound: &Bound, layout: &Layout, len: usize, stated: Option<usize>) -> Option<Finding> {
    let (block, name) = (&bound.variable.name, bound.name);
    let array = layout.fields().iter().rev().find_map(|field| match field.layout {
        Layout::Array { stride, .. } => Some((&field.name, stride)),
        _ => None,
    });
    let (message, help) = match stated.zip(array) {
        Some((stated, (array, stride))) if stated != stride => (
            format!(
                "the elements of `{name}` are {stated} bytes apart, but `{block}` has those of `{array}` {stride} bytes apart"
            ),
            format!(
                "lay each element out in {stride} bytes, or change the shader's types; a vec3 is aligned as a vec4, and std140 rounds strides up to 16"
            ),
        ),
        _ if is_short(bound) => (
            format!("`{name}` gives {len} bytes, but the members of `{block}` end at byte {}", layout.end()),
            "upload each member at the offset listed here".to_owned(),
        ),
        _ => return None,
    };
    Some(
        layout
            .listing()
            .into_iter()
            .take(32)
            .fold(Finding::new(Code::LayoutMismatch, message), Finding::note)
            .help(help),
    )
}
