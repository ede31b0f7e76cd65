//! The GLSL that works out which texel a call on an image or a sampler reaches.

use crate::model::words::joined;
use crate::model::{ImageKind, Numeric, Scalar};
use crate::sanitize::values::Operand;

/// How a call names its texel.
pub enum Address {
    /// By an `ivec3` and an `int`.
    Exact { at: String, level: String },
    /// By a `vec3` of normalised coordinates and layers, and a `float`.
    Filtered { point: String, lod: String },
}

/// The axes that are not layers.
fn spatial_axes(kind: ImageKind) -> usize {
    if kind == ImageKind::Rectangle {
        2
    } else {
        kind.shrinking_axes()
    }
}

/// The types of the arguments after the first, for the calls whose texel can be worked out.
pub fn argument_types(
    name: &str,
    kind: ImageKind,
    scalar: Scalar,
    count: usize,
) -> Option<Vec<Numeric>> {
    let [at, point] = [Scalar::Int, Scalar::Float].map(|of| Numeric::vector(of, kind.axes()));
    let level = (kind.shrinking_axes() > 0).then_some(Scalar::Int.into());
    let offset = Numeric::vector(Scalar::Int, spatial_axes(kind));
    let types: Vec<Numeric> = match name {
        "imageLoad" => vec![at],
        "imageStore" => vec![at, Numeric::vector(scalar, 4)],
        _ if name.starts_with("imageAtomic") => {
            [vec![at], vec![scalar.into(); count.saturating_sub(1)]].concat()
        }
        "texelFetch" => [at].into_iter().chain(level).collect(),
        "texelFetchOffset" => [at].into_iter().chain(level).chain([offset]).collect(),
        "texture" if !kind.is_cube() => vec![point],
        "textureLod" if !kind.is_cube() => vec![point, Scalar::Float.into()],
        _ => return None,
    };
    (types.len() == count).then_some(types)
}

/// The level of detail that a sample uses, once the sampler's bias and limits are applied.
pub fn level_of_detail(asked: &str, slot: usize, levels: u32) -> String {
    let [bias, least, most] =
        [0, 1, 2].map(|index| format!("uintBitsToFloat(glassay_sampled{slot}_lod[{index}])"));
    match levels {
        1 => "0.0".to_owned(),
        _ => format!("clamp({asked} + {bias}, {least}, {most})"),
    }
}

impl Address {
    /// `arguments` have the types of [`argument_types`].
    pub fn of(name: &str, kind: ImageKind, arguments: &[Operand]) -> Self {
        let (first, last) = (widened(&arguments[0]), &arguments[arguments.len() - 1]);
        let fetched_level = || match kind.shrinking_axes() {
            0 => "0".to_owned(),
            _ => arguments[1].name.clone(),
        };
        match name {
            "texture" => Self::Filtered {
                point: first,
                lod: "0.0".into(),
            },
            "textureLod" => Self::Filtered {
                point: first,
                lod: last.name.clone(),
            },
            "texelFetch" => Self::Exact {
                at: first,
                level: fetched_level(),
            },
            "texelFetchOffset" => Self::Exact {
                at: format!("{first} + {}", widened(last)),
                level: fetched_level(),
            },
            _ => Self::Exact {
                at: first,
                level: "0".into(),
            },
        }
    }

    /// Declares `glassay_level`, `glassay_size`, `glassay_at` and `glassay_location`, and
    /// `glassay_inside`, which tells that the call is sure to reach that texel.
    pub fn statements(&self, slot: usize, kind: ImageKind, levels: u32) -> String {
        let axes = |count: usize, yes: &str, no: &str| {
            joined((0..3).map(|axis| if axis < count { yes } else { no }), ", ")
        };
        let shrinks = axes(kind.shrinking_axes(), "1u", "0u");
        let (level, at, is_certain) = match self {
            Self::Exact { at, level } => (
                level.clone(),
                format!("ivec3 glassay_at = {at};"),
                format!("uint(glassay_level) < {levels}u"),
            ),
            // Every filter reads the texel that holds the point. Near that texel's edge, or half
            // way between levels, drivers may round either way.
            Self::Filtered { point, lod } => {
                let lod = level_of_detail(lod, slot, levels);
                let scale = format!("mix(vec3(1.0), vec3(glassay_size), bvec3(uvec3({shrinks})))");
                let rounding = axes(spatial_axes(kind), "0.0", "0.5");
                let at = format!(
                    "vec3 glassay_point = {point} * {scale} + vec3({rounding});
                    ivec3 glassay_at = ivec3(floor(glassay_point));"
                );
                let is_certain = format!(
                    "all(lessThan(abs(fract(glassay_point) - 0.5), vec3(0.49)))
                        && abs(fract({lod}) - 0.5) > 0.1"
                );
                (format!("int(ceil({lod} - 0.5))"), at, is_certain)
            }
        };
        let start = match levels {
            1 => format!("glassay_view{slot}_start"),
            _ => format!("glassay_level_starts{slot}[glassay_mip]"),
        };
        let last_level = levels - 1;
        format!(
            "int glassay_level = {level};
            uint glassay_mip = min(uint(glassay_level), {last_level}u);
            uvec3 glassay_shift = uvec3({shrinks}) * glassay_mip;
            uvec3 glassay_size = max(glassay_view{slot}_size >> glassay_shift, uvec3(1u));
            {at}
            bool glassay_inside = {is_certain} && all(lessThan(uvec3(glassay_at), glassay_size));
            uint glassay_location = {start} + glassay_flatten(uvec3(glassay_at), glassay_size);\n"
        )
    }
}

/// A vector of three, with zeros for the axes that it lacks.
fn widened(operand: &Operand) -> String {
    let component = |axis| {
        if axis < operand.ty.rows {
            operand.component(axis)
        } else {
            "0".into()
        }
    };
    format!(
        "{}({})",
        Numeric::vector(operand.ty.scalar, 3),
        joined((0..3).map(component), ", ")
    )
}
