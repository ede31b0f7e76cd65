//! Calls on images and samplers.
//!
//! The call stays in place, since an image may be a parameter, which a probe cannot see. The probe
//! runs just before it, once for each slot that the first argument may stand for.

use super::rewriter::{Purpose, Rewriter, sequence};
use super::texel_address::{Address, argument_types, level_of_detail};
use super::variables::Candidate;
use crate::glsl::ast::Expr;
use crate::glsl::builtins::argument_access;
use crate::model::{Access, Code, ImageKind, Numeric, Scalar};
use crate::sanitize::events::{AccessDetails, ImageStore, MemoryAccess, Sample, TexelAccess, Use};
use crate::sanitize::footprint::Footprint;
use crate::sanitize::instrumented::SampleDetail;
use crate::sanitize::values::{self, Operand};

/// A call whose texel can be worked out, once its arguments are in temporaries.
struct TexelCall<'a> {
    call: &'a Expr,
    access: Access,
    kind: ImageKind,
    address: Address,
    /// For `imageStore`.
    stored: Option<&'a Operand>,
    /// Whether it is an atomic that replaces the texel and ignores the old one.
    overwrites: bool,
}

impl Rewriter<'_> {
    pub fn texture_call(&mut self, call: &Expr, name: &str, purpose: Purpose) -> String {
        let (texture, rest) = (&call.operands[0], &call.operands[1..]);
        let role = texture.ty.role();
        let Some((kind, scalar)) = role.as_ref().and_then(|role| role.texture()) else {
            return self.text(call.tokens.clone());
        };
        let mut steps = Vec::new();
        let (text, number) = self.select_numbered(texture, Some(&mut steps));
        let chosen = self.probes.name();
        let candidates = self
            .variables
            .candidates(self.probes.shader, texture, &chosen);
        if candidates.len() > 1 {
            self.probes.declare("uint", &chosen);
            steps.push(format!("{chosen} = {number}"));
        }

        let access = argument_access(name, 0);
        if candidates.is_empty() && !access.is_empty() {
            let reason = "glassay cannot tell which texture it uses";
            self.probes
                .cannot_check(Code::ImageBounds, &call.tokens, reason);
        }
        // A shadow sampler's coordinates have the reference among them.
        let is_shadow = role.is_some_and(|role| role.is_shadow_sampler());
        let arguments = match argument_types(name, kind, scalar, rest.len()) {
            _ if candidates.is_empty() || access.is_empty() => self.coordinates(rest),
            _ if access == Access::READ && self.needs_no_probe(call, name, &candidates) => {
                self.coordinates(rest)
            }
            Some(types) if !is_shadow => {
                let (texts, kept) = self.texel_arguments(call, types, &mut steps);
                let texel_call = TexelCall {
                    call,
                    access,
                    kind,
                    address: Address::of(name, kind, &kept),
                    stored: kept.last().filter(|_| access == Access::WRITE),
                    overwrites: name == "imageAtomicExchange" && purpose == Purpose::Discard,
                };
                for candidate in &candidates {
                    self.raise_texel(&texel_call, candidate);
                }
                texts
            }
            _ => self.sample_without_texel(call, name, &candidates, &mut steps),
        };
        self.close_probe(&mut steps);
        sequence(
            steps,
            self.around(call, std::iter::once(text).chain(arguments)),
        )
    }

    /// Whether a read cannot go out of range, and nothing is kept about what it reads.
    fn needs_no_probe(&self, call: &Expr, name: &str, candidates: &[Candidate]) -> bool {
        let program = &self.probes.program;
        let mut memories = candidates
            .iter()
            .filter_map(|candidate| program.setup.slots[candidate.slot].memory);
        let is_watched =
            |id: usize| program.memories[id].tracks_init || program.memories[id].access.changes();
        let has_bounds = name == "imageLoad" || name.starts_with("texelFetch");
        !memories.any(is_watched) && (!has_bounds || self.probes.ranges.is_texel(call))
    }

    fn coordinates(&mut self, arguments: &[Expr]) -> Vec<String> {
        arguments
            .iter()
            .map(|argument| self.used(argument, Use::Coordinate))
            .collect()
    }

    /// Evaluates the arguments after the first into temporaries. Gives their new text, and those.
    fn texel_arguments(
        &mut self,
        call: &Expr,
        types: Vec<Numeric>,
        steps: &mut Vec<String>,
    ) -> (Vec<String>, Vec<Operand>) {
        let access = self.module.operand_access(call, 0);
        let (mut texts, mut kept) = (Vec::new(), Vec::new());
        for (index, (argument, ty)) in call.operands[1..].iter().zip(types).enumerate() {
            let text = match access {
                Access::WRITE if index > 0 => self.expression(argument, Purpose::Copy),
                Access::ATOMIC if index > 0 => self.used(argument, Use::AtomicOperand),
                _ => self.used(argument, Use::Coordinate),
            };
            let name = self.keep(ty, &text, steps);
            // An offset must stay a constant expression.
            texts.push(if argument.is_constant {
                text
            } else {
                name.clone()
            });
            kept.push(Operand { name, ty });
        }
        (texts, kept)
    }

    /// Adds a block with the checks of a call, for one of the slots that it may use.
    fn raise_texel(&mut self, texel_call: &TexelCall, candidate: &Candidate) {
        let &TexelCall { call, kind, .. } = texel_call;
        let (slot, mut when) = (candidate.slot, candidate.when.clone());
        let setup = &self.probes.program.setup.slots[slot];
        let (Some(memory), levels, format) = (setup.memory, setup.levels, setup.format) else {
            return;
        };
        if let Address::Filtered { lod, .. } = &texel_call.address {
            let is_blank =
                self.raise_sample(call, candidate, Some(lod), SampleDetail::CentralTexel);
            when = format!("{when} && !({is_blank})");
        }
        self.probes.add(format!(
            "{{\n{}",
            texel_call.address.statements(slot, kind, levels)
        ));
        if matches!(texel_call.address, Address::Exact { .. }) && !self.probes.ranges.is_texel(call)
        {
            let event = TexelAccess {
                call,
                when: &when,
                slot,
                axes: kind.axes(),
                at: "glassay_at",
                size: "glassay_size",
                level: "glassay_level",
                inside: "glassay_inside",
            };
            self.notify(|check, probes| check.texel(&event, probes));
        }

        let (when, location) = (&format!("{when} && glassay_inside"), "glassay_location");
        let stored = texel_call.stored.zip(format);
        let hash = stored.map(|(value, format)| {
            values::hash((0..format.channels()).map(|c| format!("{}[{c}]", value.packed())))
        });
        let event = MemoryAccess {
            tokens: &call.tokens,
            kind: texel_call.access,
            when,
            memory,
            slot: Some(slot),
            coherent: self.module.variables[candidate.handle.0]
                .qualifiers
                .is_coherent(),
            start: location,
            footprint: &Footprint::Texel,
            details: AccessDetails {
                value: hash.as_deref(),
                copies: false,
                atomic: (texel_call.access == Access::ATOMIC).then_some(call),
                overwrites: texel_call.overwrites,
            },
        };
        self.notify(|check, probes| check.access(&event, probes));
        if let Some((value, format)) = stored {
            let event = ImageStore {
                call,
                when,
                slot,
                memory,
                format,
                location,
                value,
            };

            let labels = self.labels(&call.operands[call.operands.len() - 1]);
            let purpose = Use::Store {
                memory,
                slot: Some(slot),
                is_struct: false,
            };
            self.raise_use(
                event.value_tokens(),
                &labels,
                format.channels(),
                purpose,
                when,
            );
            self.notify(|check, probes| check.image_store(&event, probes));
        }
        self.probes.add("}\n");
    }

    /// The arguments after the first, for a call such as `textureGather` or one on a cube map.
    fn sample_without_texel(
        &mut self,
        call: &Expr,
        name: &str,
        candidates: &[Candidate],
        steps: &mut Vec<String>,
    ) -> Vec<String> {
        let mut arguments = self.coordinates(&call.operands[1..]);
        let point_type = call.operands.get(1).and_then(|point| point.ty.numeric());
        let lod = match (&mut arguments[..], point_type) {
            ([point, lod, ..], Some(ty)) if name.contains("Lod") => {
                *point = self.keep(ty.of(Scalar::Float), point, steps);
                *lod = self.keep("float", lod, steps);
                Some(lod.clone())
            }
            _ if name.contains("Lod") || name.contains("Grad") => None,
            // Outside fragment shaders, the implicit level is the first.
            _ => name.starts_with("texture").then(|| "0.0".to_owned()),
        };
        let detail = if lod.is_some() {
            SampleDetail::Level
        } else {
            SampleDetail::Nothing
        };
        for candidate in candidates {
            self.raise_sample(call, candidate, lod.as_deref(), detail);
        }
        arguments
    }

    /// Gives the condition under which the sample reads a level of which nothing is written.
    fn raise_sample(
        &mut self,
        call: &Expr,
        &Candidate { slot, ref when, .. }: &Candidate,
        lod: Option<&str>,
        detail: SampleDetail,
    ) -> String {
        let program = &mut self.probes.program;
        program.sampled.push((slot, detail));
        let setup = &program.setup.slots[slot];
        let Some(memory) = setup
            .memory
            .filter(|&memory| program.memories[memory].tracks_init)
        else {
            return "false".into();
        };
        let lod = lod.map(|lod| level_of_detail(lod, slot, setup.levels));
        let [levels, blends, count] =
            ["blank", "blends", "count"].map(|field| format!("glassay_sampled{slot}_{field}"));
        let blank = match &lod {
            Some(lod) => format!("glassay_samples_blank({levels}, {blends}, {count}, {lod})"),
            None => format!("bitCount({levels}) == int({count})"),
        };
        let lod = lod.as_deref().unwrap_or("0.0");
        let event = Sample {
            call,
            when,
            slot,
            memory,
            lod,
            blank: &blank,
        };
        self.notify(|check, probes| check.sample(&event, probes));
        blank
    }
}
