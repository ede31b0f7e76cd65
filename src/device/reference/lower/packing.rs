//! Between values and the bits that hold them: a texel's channels, and the packing functions.
//!
//! The conversions are those of OpenGL 4.6, sections 2.3.4 and 2.3.5.

use super::lowerer::{Lowerer, Value};
use crate::device::reference::behaviour::Freedom;
use crate::device::reference::machine::registers::Register;
use crate::model::format::Channel;
use crate::model::{Class, Numeric, Scalar};

impl Lowerer<'_> {
    /// The value that a shader loads from a channel's bits.
    pub fn decode(&mut self, channel: Channel, mut bits: Register) -> Register {
        let Channel { class, bits: width } = channel;
        if matches!(class, Class::Snorm | Class::Sint) && width < 32 {
            let field = [
                bits.read_as(Scalar::Int),
                self.uint(0),
                self.uint(width as usize),
            ];
            bits = self.compute("bitfieldExtract", &field, Scalar::Int);
        }
        match (class, width) {
            (Class::Uint, _) => bits,
            (Class::Sint, _) => bits.read_as(Scalar::Int),
            (Class::Float, 32) => bits.read_as(Scalar::Float),
            (Class::Float, 16) => self.compute("from half", &[bits], Scalar::Float),
            // The small floats are halves with no sign and a shorter mantissa.
            (Class::Float, _) => {
                let by = self.uint(15 - width as usize);
                let half = self.compute("<<", &[bits, by], Scalar::Uint);
                self.compute("from half", &[half], Scalar::Float)
            }
            (Class::Unorm | Class::Snorm, _) => {
                let steps = self.convert(bits.read_as(Scalar::Int), Scalar::Float);
                let [scale, least] = [channel.scale(), -1.0].map(|of| self.real(Scalar::Float, of));
                let value = self.compute("/", &[steps, scale], Scalar::Float);
                match class {
                    Class::Snorm => self.compute("max", &[value, least], Scalar::Float),
                    _ => value,
                }
            }
        }
    }

    /// The bits of the nearest value that a channel holds. Those above its width mean nothing.
    /// A store to an image `may_round` either way.
    pub fn encode(&mut self, channel: Channel, value: Register, may_round: bool) -> Register {
        let (least, greatest) = channel.range();
        let float = value.read_as(Scalar::Float);
        let bits = match (channel.class, channel.bits) {
            (_, 32) => value,
            (Class::Float, 16) => self.compute("to half", &[float], Scalar::Uint),
            (Class::Float, width) => {
                let width = self.uint(width as usize);
                self.compute("to small float", &[float, width], Scalar::Uint)
            }
            (Class::Uint | Class::Sint, _) => {
                let scalar = if channel.class == Class::Uint {
                    Scalar::Uint
                } else {
                    Scalar::Int
                };
                let [least, greatest] = [least, greatest].map(|bound| self.real(scalar, bound));
                let raised = self.compute("max", &[value.read_as(scalar), least], scalar);
                self.compute("min", &[raised, greatest], scalar)
            }
            (Class::Unorm | Class::Snorm, _) => {
                let name = match may_round
                    .then(|| self.varies(Freedom::StoreRounding))
                    .flatten()
                {
                    None => "to steps",
                    Some(0) => "to steps below",
                    Some(_) => "to steps above",
                };
                let [least, scale] =
                    [least, channel.scale()].map(|of| self.real(Scalar::Float, of));
                self.compute(name, &[float, least, scale], Scalar::Int)
            }
        };
        bits.read_as(Scalar::Uint)
    }

    /// `packUnorm4x8` and its kin. The first component goes into the lowest bits.
    pub fn pack(&mut self, name: &str, components: &[Register], result: Scalar) -> Register {
        let Some(channel) = packed_channel(name) else {
            return self
                .compute(
                    "join halves",
                    &[0, 1].map(|at| components[at].read_as(Scalar::Uint)),
                    Scalar::Uint64,
                )
                .read_as(result);
        };
        let (width, mut word) = (channel.bits as usize, self.uint(0));
        for (index, &component) in components.iter().enumerate() {
            let field = self.encode(channel, component, false);
            let [mask, by] = [(1 << width) - 1, index * width].map(|value| self.uint(value));
            let field = self.compute("&", &[field, mask], Scalar::Uint);
            let field = self.compute("<<", &[field, by], Scalar::Uint);
            word = self.compute("|", &[word, field], Scalar::Uint);
        }
        word
    }

    pub fn unpack(&mut self, name: &str, word: Register, result: Numeric) -> Value {
        let Some(channel) = packed_channel(name) else {
            let half = |name| self.compute(name, &[word], result.scalar);
            return ["low half", "high half"].map(half).into();
        };
        let width = channel.bits as usize;
        let component = |index: usize| {
            let field = [word, self.uint(index * width), self.uint(width)];
            let bits = self.compute("bitfieldExtract", &field, Scalar::Uint);
            self.decode(channel, bits)
        };
        (0..result.rows).map(component).collect()
    }
}

/// `None` for the functions that only join or part the halves of 64 bits.
fn packed_channel(name: &str) -> Option<Channel> {
    let classes = [
        ("Unorm", Class::Unorm),
        ("Snorm", Class::Snorm),
        ("Half", Class::Float),
    ];
    let (_, class) = classes.into_iter().find(|(word, _)| name.contains(word))?;
    Some(Channel {
        class,
        bits: if name.ends_with("x8") { 8 } else { 16 },
    })
}
