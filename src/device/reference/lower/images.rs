//! Calls that name a texel by its coordinates: those on images, and `texelFetch`.
//!
//! Out of range, a load gives zero and a store is dropped (OpenGL 4.6, section 8.26).

use super::lowerer::{Lowerer, Purpose, Value, scalars_of};
use super::memory::Target;
use crate::device::reference::machine::code::{Field, Instruction};
use crate::device::reference::machine::memory::NOWHERE;
use crate::device::reference::machine::registers::Register;
use crate::device::reference::observers::events::{Details, ImageStore, Reach, TexelAccess};
use crate::glsl::ast::Expr;
use crate::model::{Access, Format, ImageKind, Scalar};
use crate::plan::views::View;
use crate::sanitize::events::Use;

/// One level of a texture, which may differ from lane to lane.
pub struct Level {
    pub number: Register,
    /// The location of its first texel.
    pub start: Register,
    /// Zero if there is no such level.
    pub size: [Register; 3],
}

impl Lowerer<'_> {
    pub fn image_call(&mut self, name: &str, call: &Expr, purpose: Purpose) -> Value {
        let (image, result) = (self.place(&call.operands[0]), scalars_of(&call.ty));
        let Some((kind, _)) = call.operands[0].ty.role().and_then(|role| role.texture()) else {
            self.refuse("multisample images");
            return Vec::new();
        };
        if name == "imageSize" {
            return self.per_slot(&image, &result, &mut |lowerer, slot| {
                let size = lowerer.image_level(slot).map(|(level, _)| level.size);
                size.map_or(Vec::new(), |size| {
                    lowerer.size_as_queried(kind, size, result.len())
                })
            });
        }
        let mut at = self.expression(&call.operands[1], Purpose::Compute);
        self.note_use(&call.operands[1].tokens, &at, Use::Coordinate);
        if call.operands[2..]
            .iter()
            .any(|later| self.module.has_effects(later))
        {
            at = self.copied(&at);
        }
        let colour =
            (name == "imageStore").then(|| self.expression(&call.operands[2], Purpose::Copy));
        let is_atomic = name.starts_with("imageAtomic");
        let update = is_atomic.then(|| self.update(name, call, &call.operands[2..], purpose));
        self.per_slot(&image, &result, &mut |lowerer, slot| {
            let Some((level, format)) = lowerer.image_level(slot) else {
                return lowerer.zeros(&result);
            };
            let target = lowerer.address(call, slot, &level, &at);
            let address = [image.address(), vec![target.location]].concat();
            if let Some(colour) = &colour {
                let colour = lowerer.mark_stored(call, 2, colour.clone(), &address);
                lowerer.store_texel(call, (target, image.coherent), format, &colour);
                return Vec::new();
            }
            let Some(update) = &update else {
                let colour = lowerer.load_texel(call, (target, image.coherent), format);
                return colour
                    .iter()
                    .map(|channel| channel.read_as(result[0]))
                    .collect();
            };
            let old = lowerer.emit_atomic(update, target, 0, &address);
            let (reach, details) = (
                Reach::Texel(target.location, update.operands.clone()),
                update.details(old),
            );
            lowerer.note_access(
                &call.tokens,
                Access::ATOMIC,
                (target, image.coherent),
                reach,
                details,
            );
            vec![old]
        })
    }

    /// The part of an image that is bound to a slot, and its format there. `None` if that format is
    /// of another size than the image's, which makes every access invalid.
    fn image_level(&mut self, slot: usize) -> Option<(Level, Format)> {
        let (view, role) = (
            &self.binding(slot)?.view,
            &self.request.interface.variables[slot].role,
        );
        let &View::Image {
            shape,
            format,
            region,
            ..
        } = view
        else {
            return None;
        };
        let level = Level {
            number: self.uint(0),
            start: self.uint(view.span(role).start),
            size: region.size.map(|side| self.uint(side as usize)),
        };
        (format.texel_bytes() == shape.format.texel_bytes()).then_some((level, format))
    }

    /// What `imageSize` and `textureSize` give: a cube array counts in cubes.
    pub fn size_as_queried(
        &mut self,
        kind: ImageKind,
        mut size: [Register; 3],
        axes: usize,
    ) -> Value {
        if kind == ImageKind::CubeArray {
            let faces = self.uint(6);
            size[2] = self.compute("/", &[size[2], faces], Scalar::Uint);
        }
        size[..axes]
            .iter()
            .map(|side| side.read_as(Scalar::Int))
            .collect()
    }

    pub fn address(&mut self, call: &Expr, slot: usize, level: &Level, at: &[Register]) -> Target {
        let (mut location, mut stride) = (level.start, self.uint(1));
        for (coordinate, side) in at.iter().zip(level.size) {
            let inputs = [location, coordinate.read_as(Scalar::Uint), side, stride];
            location = self.compute("element", &inputs, Scalar::Uint);
            stride = self.compute("*", &[stride, side], Scalar::Uint);
        }
        let access = TexelAccess {
            call,
            slot,
            at,
            level: level.number,
            size: &level.size,
            location,
        };
        self.notify(|observer, watches| observer.texel(&access, watches));
        self.target_in(slot, location)
    }

    /// With the channels that the format lacks filled in.
    pub fn load_texel(
        &mut self,
        call: &Expr,
        (target, coherent): (Target, bool),
        format: Format,
    ) -> Value {
        let is_float = format.scalar() == Scalar::Float && format.bits()[0] == 32;
        let raw = self.fresh(&vec![
            if is_float {
                Scalar::Float
            } else {
                Scalar::Uint
            };
            format.channels()
        ]);
        let load = self.transfer(target, format.texel_bytes(), fields(format, &raw));
        self.emit(Instruction::Load(load));
        let reach = Reach::Texel(target.location, Vec::new());
        self.note_access(
            &call.tokens,
            Access::READ,
            (target, coherent),
            reach,
            Details::default(),
        );

        // An infinity that a texel holds is an input, and did not arise in decoding it.
        let follows_origins = std::mem::take(&mut self.code.follows_origins);
        let decode = |(index, bits)| self.decode(format.channel(index), bits);
        let mut colour: Value = raw.into_iter().enumerate().map(decode).collect();
        self.code.follows_origins = follows_origins;
        if colour.len() < 4 {
            let [zero, one] = [0.0, 1.0].map(|value| self.real(format.scalar(), value));
            let nowhere = self.uint(NOWHERE as usize);
            let is_outside = self.compute("==", &[target.location, nowhere], Scalar::Bool);
            colour.resize(3, zero);
            colour.push(self.select(one, zero, is_outside));
        }
        colour
    }

    fn store_texel(
        &mut self,
        call: &Expr,
        (target, coherent): (Target, bool),
        format: Format,
        colour: &[Register],
    ) {
        let (Some(memory), Some(slot), Ok(all)) = (target.memory, target.slot, colour.try_into())
        else {
            return;
        };
        let kept = &colour[..format.channels()];
        let encode = |(index, &value)| self.encode(format.channel(index), value, true);
        let raw: Value = kept.iter().enumerate().map(encode).collect();
        let store = self.transfer(target, format.texel_bytes(), fields(format, &raw));

        self.emit(Instruction::Store(store));

        let reach = Reach::Texel(target.location, kept.to_vec());
        self.note_access(
            &call.tokens,
            Access::WRITE,
            (target, coherent),
            reach,
            Details::default(),
        );
        let store = ImageStore {
            call,
            slot,
            memory,
            format,
            location: target.location,
            colour: all,
        };
        self.note_stored(store.colour_tokens(), kept, target, false);
        self.notify(|observer, watches| observer.image_store(&store, watches));
    }
}

/// Where each channel lies in a texel, from the lowest bits up.
fn fields(format: Format, channels: &[Register]) -> Vec<Field> {
    let mut first = 0;
    let field = |(&register, &bits): (&Register, &u32)| {
        let (word, shift) = (first as usize / 32, first % 32);
        first += bits;
        Field {
            register,
            word,
            shift,
            bits,
        }
    };
    channels.iter().zip(format.bits()).map(field).collect()
}
