//! Calls on samplers (GLSL 4.60, section 8.9).
//!
//! A function's name says which arguments it has: `Proj`, `Lod`, `Grad`, `Offset` and `Gather`
//! each add their own, always in that order.

use std::sync::Arc;

use super::images::Level;
use super::lowerer::{Binding, Lowerer, Purpose, Value, scalars_of};
use crate::device::reference::machine::code::Instruction;
use crate::device::reference::machine::registers::Register;
use crate::device::reference::machine::sampler::Lookup;
use crate::device::reference::observers::events::{Details, Reach};
use crate::glsl::ast::Expr;
use crate::model::{Access, ImageKind, Role, SampledFormat, Sampling, Scalar, Shape};
use crate::plan::views::View;
use crate::sanitize::events::Use;

/// A texture as one sampler sees it.
struct Texture {
    slot: usize,
    shape: Shape,
    level_starts: Vec<usize>,
    sampling: Sampling,
    blank_levels: u32,
}

impl Lowerer<'_> {
    pub fn texture_call(&mut self, name: &str, call: &Expr) -> Value {
        let (sampler, result) = (self.place(&call.operands[0]), scalars_of(&call.ty));
        let Some(Role::Sampler { kind, shadow, .. }) = call.operands[0].ty.role() else {
            return Vec::new();
        };
        let arguments = self.operands(&call.operands[1..], Purpose::Compute);
        for (given, value) in call.operands[1..].iter().zip(&arguments) {
            self.note_use(&given.tokens, value, Use::Coordinate);
        }
        // The last component tells whether any texture was there.
        let with_flag = [&result[..], &[Scalar::Bool]].concat();
        let mut value = self.per_slot(&sampler, &with_flag, &mut |lowerer, slot| {
            // A struct may hold samplers of other kinds too.
            let Some(texture) = lowerer
                .texture(slot)
                .filter(|_| lowerer.is_of_kind(slot, kind))
            else {
                return lowerer.zeros(&with_flag);
            };
            let mut value = match name {
                "textureQueryLevels" => vec![lowerer.uint(texture.shape.levels as usize)],
                "textureSize" => {
                    let size = lowerer.level(&texture, arguments.first()).size;
                    lowerer.size_as_queried(kind, size, result.len())
                }
                "texelFetch" | "texelFetchOffset" => lowerer.fetch(call, &texture, &arguments),
                _ => lowerer.sample(name, call, (texture, shadow), &arguments),
            };
            value.push(lowerer.real(Scalar::Bool, 1.0));
            value
                .iter()
                .zip(&with_flag)
                .map(|(register, scalar)| register.read_as(*scalar))
                .collect()
        });
        // A texture that is missing or incomplete reads as (0, 0, 0, 1).
        if let (Some(is_there), [.., _, _, _, alpha]) = (value.pop(), &mut value[..])
            && self.allocator.bits_of(is_there) != Some(1)
        {
            let one = self.real(alpha.scalar, 1.0);
            *alpha = self.select(one, *alpha, is_there);
        }
        value
    }

    fn is_of_kind(&self, slot: usize, kind: ImageKind) -> bool {
        let role = &self.request.interface.variables[slot].role;
        matches!(role, Role::Sampler { kind: own, .. } if *own == kind)
    }

    fn texture(&self, slot: usize) -> Option<Texture> {
        let &Binding {
            view:
                View::Image {
                    shape,
                    seen,
                    sampling,
                    ..
                },
            blank_levels,
        } = self.binding(slot)?
        else {
            return None;
        };
        let level_starts = (0..seen.shape.levels).map(|level| seen.level_span(&shape, level).start);
        Some(Texture {
            slot,
            shape: seen.shape,
            level_starts: level_starts.collect(),
            sampling,
            blank_levels,
        })
    }

    /// The level with a number, or else the first.
    fn level(&mut self, texture: &Texture, number: Option<&Value>) -> Level {
        let number = number.map_or(self.uint(0), |number| number[0].read_as(Scalar::Uint));
        let mut of_level = |entry: &dyn Fn(u32) -> usize| {
            let table: Value = (0..texture.shape.levels)
                .map(|at| self.uint(entry(at)))
                .collect();
            self.gather(&table, number)
        };
        Level {
            number,
            start: of_level(&|level| texture.level_starts[level as usize]),
            size: [0, 1, 2].map(|axis| of_level(&|at| texture.shape.level_size(at)[axis] as usize)),
        }
    }

    fn fetch(&mut self, call: &Expr, texture: &Texture, arguments: &[Value]) -> Value {
        let (shape, mut rest) = (texture.shape, arguments[1..].iter());
        let declared = call.operands[0].ty.role().and_then(|role| role.texture());
        let has_levels = declared.is_some_and(|(kind, _)| kind.shrinking_axes() > 0);
        let level = self.level(texture, has_levels.then(|| rest.next()).flatten());
        let mut at = arguments[0].clone();
        for (coordinate, &offset) in at.iter_mut().zip(rest.flatten()) {
            *coordinate = self.compute("+", &[*coordinate, offset], Scalar::Int);
        }
        let target = self.address(call, texture.slot, &level, &at);
        let mut colour = self.load_texel(call, (target, false), shape.format);

        let [zero, one] = [0.0, 1.0].map(|value| self.real(shape.format.scalar(), value));
        if shape.sampled.is_some_and(SampledFormat::is_srgb) {
            for channel in &mut colour[..3] {
                *channel = self.compute("from sRGB", &[*channel], Scalar::Float);
            }
        }
        if shape.sampled.is_some_and(SampledFormat::lacks_alpha) {
            colour[3] = one;
        }
        colour.extend([zero, one]);
        texture
            .sampling
            .swizzle
            .0
            .map(|source| colour[source])
            .into()
    }

    fn sample(
        &mut self,
        name: &str,
        call: &Expr,
        (texture, is_shadow): (Texture, bool),
        arguments: &[Value],
    ) -> Value {
        let Texture {
            slot,
            shape,
            level_starts,
            sampling,
            blank_levels,
        } = texture;
        let (mut point, mut rest) = (arguments[0].clone(), arguments[1..].iter().cloned());
        if name.contains("Proj")
            && let Some(divisor) = point.pop()
        {
            point = self.apply_each("/", &[&point, &[divisor]]);
        }
        let declared = call.operands[0].ty.role().and_then(|role| role.texture());
        let kind = declared.map_or(shape.kind, |(kind, _)| kind);
        let (is_gather, axes) = (
            name.contains("Gather"),
            kind.axes() + usize::from(kind == ImageKind::CubeArray),
        );
        let mut next_if = |is_there: bool| is_there.then(|| rest.next()).flatten();
        // The reference lies in the point where there is room, and never before its third place.
        let reference = match is_gather || kind == ImageKind::CubeArray {
            true => next_if(is_shadow).map(|reference| reference[0]),
            false => point.get(axes.max(2)).copied().filter(|_| is_shadow),
        };
        point.truncate(axes);
        let lod = next_if(name.contains("Lod")).map(|lod| lod[0]);
        let gradients = next_if(name.contains("Grad")).zip(next_if(name.contains("Grad")));
        let offsets = next_if(name.contains("Offset")).unwrap_or_default();
        let each_offset = if name.ends_with("Offsets") { 2 } else { 3 };
        let channel = next_if(is_gather).and_then(|channel| self.allocator.bits_of(channel[0]));
        if rest.next().is_some() || name == "textureQueryLod" {
            self.refuse("derivatives in compute shaders");
        }
        let lookup = Arc::new(Lookup {
            slot,
            shape,
            level_starts,
            sampling,
            point,
            reference,
            lod,
            gradients: gradients.map(Into::into),
            offsets: offsets
                .chunks(each_offset)
                .map(<[Register]>::to_vec)
                .collect(),
            gathered: is_gather.then_some(channel.unwrap_or(0).min(3) as usize),
        });
        let outputs = self.fresh(&scalars_of(&call.ty));
        let origin = self.origin(outputs[0].scalar);
        self.emit(Instruction::Sample {
            lookup: Arc::clone(&lookup),
            outputs: outputs.clone(),
            origin,
        });
        let (nowhere, details) = (
            self.uint(0),
            Details {
                blank_levels,
                ..Details::default()
            },
        );
        let target = self.target_in(slot, nowhere);
        self.note_access(
            &call.tokens,
            Access::READ,
            (target, false),
            Reach::Taps(lookup),
            details,
        );
        outputs
    }
}
