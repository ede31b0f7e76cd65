//! Where the application's choices and the shader's declaration disagree.

use super::views::{Bound, Facts, View};
use crate::model::{Code, Finding, Format, ImageKind, Layout, Role, Scalar};

pub fn find(bound: &Bound, facts: &Facts) -> impl Iterator<Item = Finding> {
    let found = match (
        &bound.view,
        bound.variable.role.texture(),
        bound.variable.role.layout(),
        facts,
    ) {
        (
            &View::Image {
                shape,
                layer,
                format,
                ..
            },
            Some((kind, scalar)),
            ..,
        ) => [
            format_mismatch(bound, shape.format, format, scalar),
            layer_mismatch(bound, shape.kind, layer, kind),
        ],
        (View::Buffer(range), _, Some(layout), Facts::Buffer { stride, .. }) => {
            [layout_mismatch(bound, layout, range.len(), *stride), None]
        }
        _ => [None, None],
    };
    found
        .into_iter()
        .flatten()
        .map(|finding| finding.at(&bound.variable.place))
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
            format!(
                "bind it as a format of {} bytes a texel, or make the texture {bound}",
                stored.texel_bytes()
            ),
        ),
        Role::Image {
            format: Some(declared),
            ..
        } if declared != bound => (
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
            format!(
                "declare it with the prefix for {} values, or change the texture's format",
                bound.scalar()
            ),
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
            "leave `layer` out; in the application, pass GL_TRUE as `layered` to glBindImageTexture"
                .to_owned()
        }
        () if stored.layer_kind() == Some(declared)
            && matches!(variable.role, Role::Image { .. }) =>
        {
            "choose a `layer`; in the application, pass GL_FALSE as `layered` to glBindImageTexture"
                .to_owned()
        }
        () => format!(
            "make the texture {declared}, or declare the variable as a …{}",
            stored.suffix()
        ),
    };
    Some(
        Finding::new(
            Code::LayerMismatch,
            format!(
                "`{}` is {}, but it is given {seen}",
                variable.name,
                variable.role.describe()
            ),
        )
        .help(help),
    )
}

/// Whether the bytes end before the block's fixed members do, so that the shader would stray.
pub fn is_short(bound: &Bound) -> bool {
    bound
        .variable
        .role
        .layout()
        .is_some_and(|layout| bound.view.span(&bound.variable.role).len() < layout.end())
}

fn layout_mismatch(
    bound: &Bound,
    layout: &Layout,
    len: usize,
    stated: Option<usize>,
) -> Option<Finding> {
    let (block, name) = (&bound.variable.name, bound.name);
    let array = layout
        .fields()
        .iter()
        .rev()
        .find_map(|field| match field.layout {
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
            format!(
                "`{name}` gives {len} bytes, but the members of `{block}` end at byte {}",
                layout.end()
            ),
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
