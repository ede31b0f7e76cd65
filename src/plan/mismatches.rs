//! Where the application's choices and the shader's declaration disagree: `format-mismatch`,
//! `layer-mismatch` and `layout-mismatch`.

use super::packing;
use super::views::{Bound, Facts, View};
use crate::model::words::counted;
use crate::model::{Code, Finding, Format, ImageKind, Layout, Role, Scalar};

/// Members of a block that a finding lists.
const LISTED_MEMBERS: usize = 32;

pub fn find(bound: &Bound, facts: &Facts) -> impl Iterator<Item = Finding> {
    let role = &bound.variable.role;
    let mut findings = Vec::new();
    if let &View::Image {
        seen,
        layer,
        format,
        ..
    } = &bound.view
        && let Some((kind, scalar)) = role.texture()
    {
        findings.extend(format_mismatch(bound, seen.shape.format, format, scalar));
        findings.extend(layer_mismatch(bound, seen.shape.kind, layer, kind));
    }
    if let (View::Buffer(range), Facts::Buffer { stride, .. }) = (&bound.view, facts)
        && let Some(layout) = role.layout()
    {
        findings.extend(layout_mismatch(bound, layout, range.len(), *stride));
    }
    findings
        .into_iter()
        .map(|finding| finding.at(&bound.variable.place))
}

/// `stored` is the texture's format, and `bound` the one that it is bound as.
fn format_mismatch(
    Bound { variable, name, .. }: &Bound,
    stored: Format,
    bound: Format,
    scalar: Scalar,
) -> Option<Finding> {
    let (message, help) = match variable.role {
        _ if stored.texel_bytes() != bound.texel_bytes() => (
            format!(
                "`{name}` is {stored}, but is bound to `{}` as {bound}, \
                 whose texels have another size",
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
                    "write `layout({bound})`, or make the texture {declared}; \
                     to reinterpret its bits, bind it with format = \"{declared}\""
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
    let is_image = matches!(variable.role, Role::Image { .. });
    let (variable, role) = (&variable.name, variable.role.describe());
    let message = format!("`{variable}` is {role}, but it is given {seen}");
    let finding = Finding::new(Code::LayerMismatch, message);
    let pass = |layered| format!("pass {layered} as `layered` to glBindImageTexture");
    Some(if stored == declared {
        finding.help_each("leave `layer` out", &pass("GL_TRUE"))
    } else if is_image && stored.layer_kind() == Some(declared) {
        finding.help_each("choose a `layer`", &pass("GL_FALSE"))
    } else {
        let suffix = stored.suffix();
        finding.help(format!(
            "make the texture {declared}, or declare the variable as a …{suffix}"
        ))
    })
}

/// Whether the bytes end before the block's fixed members do, so that the shader would stray.
pub fn is_short(bound: &Bound) -> bool {
    let role = &bound.variable.role;
    role.layout()
        .is_some_and(|layout| bound.view.span(role).len() < layout.end())
}

/// `stated` is the application's stride, which is held to that of the block's last array.
fn layout_mismatch(
    bound: &Bound,
    layout: &Layout,
    len: usize,
    stated: Option<usize>,
) -> Option<Finding> {
    let (block, name) = (&bound.variable.name, bound.name);
    let last_array = layout
        .fields()
        .iter()
        .rev()
        .find_map(|field| match &field.layout {
            Layout::Array {
                element, stride, ..
            } => Some((&field.name, element, *stride)),
            _ => None,
        });
    let (message, help) = match stated.zip(last_array) {
        Some((stated, (array, element, stride))) if stated != stride => (
            format!(
                "the elements of `{name}` are {} apart, \
                 but `{block}` has those of `{array}` {stride} bytes apart",
                counted(stated, "byte")
            ),
            packing::stride_advice(element, stated, stride),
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
    let mut finding = Finding::new(Code::LayoutMismatch, message).help(help);
    finding
        .notes
        .extend(layout.listing().into_iter().take(LISTED_MEMBERS));
    Some(finding)
}
