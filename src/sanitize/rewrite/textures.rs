//! Calls on images and samplers. The call stays in place, as an image may be a parameter.

use super::expressions::Purpose;
use super::selection::is_chosen;
use super::{Rewriter, sequence};
use crate::glsl::ast::Expr;
use crate::glsl::builtins::argument_access;
use crate::glsl::usage::Handle;
use crate::model::words::joined;
use crate::model::{Access, Code, ImageKind, Numeric, Scalar};
use crate::sanitize::events::{ImageStore, MemoryAccess, Sample, TexelAccess};
use crate::sanitize::footprint::Footprint;
use crate::sanitize::instrumented::SampleDetail;
use crate::sanitize::values::{self, Operand};

/// How a call names its texel.
enum Address {
    /// An `ivec3`, and an `int` level.
    Exact(String, String),
    /// A `vec3` of normalised coordinates and layers, and a `float` level.
    Filtered(String, String),
}

impl Rewriter<'_> {
    pub(super) fn texture_call(&mut self, call: &Expr, name: &str, purpose: Purpose) -> String {
        let mut steps = Vec::new();
        let texture = &call.operands[0];
        let (text, number) = self.select_numbered(texture, Some(&mut steps));
        let (access, handles) = (
            argument_access(name, 0),
            self.usage.handles(self.module, texture),
        );
        let slots: Vec<_> = handles
            .iter()
            .filter_map(|&handle| Some((handle, *self.slots.get(&handle)?)))
            .collect();
        let Some((kind, scalar)) = texture.ty.role().and_then(|role| role.texture()) else {
            return self.text(call.tokens.clone());
        };
        // A shadow sampler's coordinates have the reference among them.
        let is_shadow = texture
            .ty
            .role()
            .is_some_and(|role| role.is_shadow_sampler());
        let types = argument_types(name, kind, scalar, call.operands.len() - 1)
            .filter(|_| !slots.is_empty() && !is_shadow);
        let Some(types) = types else {
            if !access.is_empty() && slots.is_empty() {
                self.probes.cannot_check(
                    Code::ImageBounds,
                    &call.tokens,
                    "glassay cannot tell which texture it uses",
                );
            }
            let rest = match access.is_empty() || slots.is_empty() {
                true => call.operands[1..]
                    .iter()
                    .map(|argument| self.expression(argument, Purpose::Compute))
                    .collect(),
                false => self.sample_without_texel(call, name, &number, &slots, &mut steps),
            };
            return sequence(steps, self.around(call, std::iter::once(text).chain(rest)));
        };
        let keep = |(argument, ty): (&Expr, Numeric)| {
            let text = self.expression(
                argument,
                if name == "imageStore" && ty.rows == 4 {
                    Purpose::Copy
                } else {
                    Purpose::Compute
                },
            );
            Operand {
                name: self.keep(ty, &text, &mut steps),
                ty,
            }
        };
        let arguments: Vec<Operand> = call.operands[1..].iter().zip(types).map(keep).collect();
        let chosen = self.keep("uint", &number, &mut steps);
        let address = address(name, kind, &arguments);
        for &(handle, slot) in &slots {
            let Some(memory) = self.probes.program.setup.slots[slot].memory else {
                continue;
            };
            let mut when = is_chosen(&chosen, handle, &slots);
            if let Address::Filtered(_, lod) = &address {
                let blank = self.sample(call, &when, slot, Some(lod), SampleDetail::CentralTexel);
                when = format!("{when} && !({blank})");
            }
            self.locate_texel(call, &address, slot, kind, &when);
            let (when, location) = (&format!("{when} && glassay_inside"), "glassay_location");
            let format = self.probes.program.setup.slots[slot].format;
            let stored = arguments
                .last()
                .zip(format)
                .filter(|_| access == Access::WRITE);
            let hash = stored.map(|(value, format)| {
                values::hash((0..format.channels()).map(|c| format!("{}[{c}]", value.packed())))
            });
            let (coherent, overwrites) = (
                self.module.variables[handle.0].qualifiers.is_coherent(),
                name == "imageAtomicExchange" && purpose == Purpose::Discard,
            );
            let (tokens, footprint, value) = (&call.tokens, &Footprint::Texel, hash.as_deref());
            let event = MemoryAccess {
                tokens,
                kind: access,
                when,
                memory,
                slot: Some(slot),
                coherent,
                start: location,
                footprint,
                value,
                copies: false,
                overwrites,
            };
            self.notify(|check, probes| check.access(&event, probes));
            if let Some((value, format)) = stored {
                self.notify(|check, probes| {
                    check.image_store(
                        &ImageStore {
                            call,
                            when,
                            slot,
                            memory,
                            format,
                            location,
                            value,
                        },
                        probes,
                    )
                });
            }
            self.probes.add("}\n");
        }
        steps.push(self.probes.call());
        // An offset must stay a constant expression.
        let used = call.operands[1..]
            .iter()
            .zip(arguments)
            .map(|(source, kept)| {
                if source.is_constant {
                    self.text(source.tokens.clone())
                } else {
                    kept.name
                }
            });
        sequence(steps, self.around(call, std::iter::once(text).chain(used)))
    }

    /// The arguments after the first, for a call such as `textureGather` or one on a cube map.
    fn sample_without_texel(
        &mut self,
        call: &Expr,
        name: &str,
        number: &str,
        slots: &[(Handle, usize)],
        steps: &mut Vec<String>,
    ) -> Vec<String> {
        let rest = &call.operands[1..];
        let (mut arguments, mut lod) = (Vec::new(), None);
        if let [point, level, ..] = rest
            && name.contains("Lod")
            && let Some(ty) = point.ty.numeric()
        {
            arguments = vec![
                self.keep_value(ty.of(Scalar::Float), point, steps),
                self.keep_value("float", level, steps),
            ];
            lod = arguments.last().cloned();
        } else if name.starts_with("texture") && !name.contains("Lod") && !name.contains("Grad") {
            // Outside fragment shaders, the implicit level is the first.
            lod = Some("0.0".to_owned());
        }
        arguments.extend(
            rest[arguments.len()..]
                .iter()
                .map(|argument| self.expression(argument, Purpose::Compute)),
        );
        let (chosen, detail) = (
            self.keep("uint", number, steps),
            if lod.is_some() {
                SampleDetail::Level
            } else {
                SampleDetail::Nothing
            },
        );
        for &(handle, slot) in slots {
            self.sample(
                call,
                &is_chosen(&chosen, handle, slots),
                slot,
                lod.as_deref(),
                detail,
            );
        }
        steps.push(self.probes.call());
        arguments
    }

    /// Gives the condition under which the sample reads a level of which nothing is written.
    fn sample(
        &mut self,
        call: &Expr,
        when: &str,
        slot: usize,
        lod: Option<&str>,
        detail: SampleDetail,
    ) -> String {
        let program = &mut self.probes.program;
        program.sampled.push((slot, detail));
        let Some(memory) = program.setup.slots[slot]
            .memory
            .filter(|&memory| program.memories[memory].tracks_init)
        else {
            return "false".into();
        };
        let lod = lod.map(|lod| level_of_detail(lod, slot, program.setup.slots[slot].levels));
        let lod = lod.as_deref();
        let blank = match lod {
            Some(lod) => format!(
                "glassay_samples_blank(glassay_sampled{slot}_blank, glassay_sampled{slot}_blends, glassay_sampled{slot}_count, {lod})"
            ),
            None => {
                format!("bitCount(glassay_sampled{slot}_blank) == int(glassay_sampled{slot}_count)")
            }
        };
        let event = Sample {
            call,
            when,
            slot,
            memory,
            lod: lod.unwrap_or("0.0"),
            blank: &blank,
        };
        self.notify(|check, probes| check.sample(&event, probes));
        blank
    }

    /// Opens a block that declares `glassay_inside` and `glassay_location`.
    fn locate_texel(
        &mut self,
        call: &Expr,
        address: &Address,
        slot: usize,
        kind: ImageKind,
        when: &str,
    ) {
        let (levels, view) = (
            self.probes.program.setup.slots[slot].levels,
            format!("glassay_view{slot}"),
        );
        let axes = |count: usize, yes: &str, no: &str| {
            joined((0..3).map(|axis| if axis < count { yes } else { no }), ", ")
        };
        let (level, shrinks) = match address {
            Address::Exact(_, level) => (level.clone(), axes(kind.shrinking_axes(), "1u", "0u")),
            Address::Filtered(_, level) => (
                format!("int(ceil({} - 0.5))", level_of_detail(level, slot, levels)),
                axes(kind.shrinking_axes(), "1u", "0u"),
            ),
        };
        self.probes.add(format!(
            "{{\nint glassay_level = {level};\nuint glassay_mip = min(uint(glassay_level), {}u);\n\
             uvec3 glassay_size = max({view}_size >> (uvec3({shrinks}) * glassay_mip), uvec3(1u));\n",
            levels - 1
        ));
        let certain = match address {
            Address::Exact(at, _) => {
                self.probes.add(format!("ivec3 glassay_at = {at};\n"));
                format!("uint(glassay_level) < {levels}u")
            }
            // Every filter reads the texel that holds the point. Near its edge, drivers may round either way.
            Address::Filtered(at, level) => {
                let level = level_of_detail(level, slot, levels);
                let spatial = if kind == ImageKind::Rectangle {
                    2
                } else {
                    kind.shrinking_axes()
                };
                let scale = format!(
                    "mix(vec3(1.0), vec3(glassay_size), bvec3({}))",
                    axes(kind.shrinking_axes(), "true", "false")
                );
                self.probes.add(format!("vec3 glassay_point = {at} * {scale} + vec3({});\nivec3 glassay_at = ivec3(floor(glassay_point));\n", axes(spatial, "0.0", "0.5")));
                format!(
                    "all(lessThan(abs(fract(glassay_point) - 0.5), vec3(0.49))) && abs(fract({level}) - 0.5) > 0.1"
                )
            }
        };
        let start = if levels > 1 {
            format!("glassay_level_starts{slot}[glassay_mip]")
        } else {
            format!("{view}_start")
        };
        self.probes.add(format!(
            "bool glassay_inside = {certain} && all(lessThan(uvec3(glassay_at), glassay_size));\n\
             uint glassay_location = {start} + glassay_flatten(uvec3(glassay_at), glassay_size);\n"
        ));
        if matches!(address, Address::Exact(..)) {
            let event = TexelAccess {
                call,
                when,
                slot,
                axes: kind.axes(),
                at: "glassay_at",
                size: "glassay_size",
                level: "glassay_level",
                inside: "glassay_inside",
            };
            self.notify(|check, probes| check.texel(&event, probes));
        }
    }
}

/// The level of detail that a sample uses, once the sampler's bias and limits are applied.
fn level_of_detail(asked: &str, slot: usize, levels: u32) -> String {
    let part = |index: usize| format!("uintBitsToFloat(glassay_sampled{slot}_lod[{index}])");
    match levels {
        1 => "0.0".to_owned(),
        _ => format!("clamp({asked} + {}, {}, {})", part(0), part(1), part(2)),
    }
}

/// The types of the arguments after the first, for the calls whose texel can be worked out.
fn argument_types(
    name: &str,
    kind: ImageKind,
    scalar: Scalar,
    count: usize,
) -> Option<Vec<Numeric>> {
    let [at, point] =
        [Scalar::Int, Scalar::Float].map(|scalar| Numeric::vector(scalar, kind.axes()));
    let level = (kind.shrinking_axes() > 0).then_some(Scalar::Int.into());
    let offset = Numeric::vector(
        Scalar::Int,
        if kind == ImageKind::Rectangle {
            2
        } else {
            kind.shrinking_axes()
        },
    );
    let types: Vec<Numeric> = match name {
        "imageLoad" => vec![at],
        "imageStore" => vec![at, Numeric::vector(scalar, 4)],
        _ if name.starts_with("imageAtomic") => std::iter::once(at)
            .chain(std::iter::repeat_n(scalar.into(), count.saturating_sub(1)))
            .collect(),
        "texelFetch" => [at].into_iter().chain(level).collect(),
        "texelFetchOffset" => [at].into_iter().chain(level).chain([offset]).collect(),
        "texture" if !kind.is_cube() => vec![point],
        "textureLod" if !kind.is_cube() => vec![point, Scalar::Float.into()],
        _ => return None,
    };
    (types.len() == count).then_some(types)
}

fn address(name: &str, kind: ImageKind, arguments: &[Operand]) -> Address {
    let widen = |operand: &Operand, filler: &str| {
        let components = (0..3).map(|axis| {
            if axis < operand.ty.rows {
                operand.component(axis)
            } else {
                filler.to_owned()
            }
        });
        format!(
            "{}({})",
            Numeric::vector(operand.ty.scalar, 3),
            joined(components, ", ")
        )
    };
    let has_level =
        name == "textureLod" || (name.starts_with("texelFetch") && kind.shrinking_axes() > 0);
    let level = |default: &str| {
        if has_level {
            arguments[1].name.clone()
        } else {
            default.to_owned()
        }
    };
    match name {
        "texture" | "textureLod" => Address::Filtered(widen(&arguments[0], "0.0"), level("0.0")),
        "texelFetchOffset" => Address::Exact(
            format!(
                "{} + {}",
                widen(&arguments[0], "0"),
                widen(&arguments[arguments.len() - 1], "0")
            ),
            level("0"),
        ),
        _ => Address::Exact(widen(&arguments[0], "0"), level("0")),
    }
}
