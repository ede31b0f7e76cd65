//! Image formats, and how a channel's stored bits relate to the value that a shader loads.
//!
//! A channel is seen in three ways. Its raw bits are what memory holds. Its value is what a shader
//! loads. Its rank counts the values that it can hold, so that "one step apart" means the same in
//! every format. The conversions are those of OpenGL 4.6, sections 2.3.4 and 2.3.5.

use half::f16;

use super::Scalar;
use super::words::named_enum;

/// How a format's bits are to be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Class {
    Unorm,
    Snorm,
    Float,
    Uint,
    Sint,
}

macro_rules! formats {
    ($($variant:ident $text:literal $class:ident [$($bits:literal),*];)*) => {
        named_enum! {
            /// An image format, named as GLSL's layout qualifiers name it.
            Format as "format" { $($variant = $text,)* }
        }

        impl Format {
            pub(crate) fn class(self) -> Class {
                match self { $(Self::$variant => Class::$class,)* }
            }

            /// The width of each channel, from the lowest bits up.
            pub(crate) fn bits(self) -> &'static [u32] {
                match self { $(Self::$variant => &[$($bits),*],)* }
            }
        }
    };
}

formats! {
    Rgba32f "rgba32f" Float [32, 32, 32, 32];
    Rgba16f "rgba16f" Float [16, 16, 16, 16];
    Rg32f "rg32f" Float [32, 32];
    Rg16f "rg16f" Float [16, 16];
    R11fG11fB10f "r11f_g11f_b10f" Float [11, 11, 10];
    R32f "r32f" Float [32];
    R16f "r16f" Float [16];
    Rgba16 "rgba16" Unorm [16, 16, 16, 16];
    Rgb10A2 "rgb10_a2" Unorm [10, 10, 10, 2];
    Rgba8 "rgba8" Unorm [8, 8, 8, 8];
    Rg16 "rg16" Unorm [16, 16];
    Rg8 "rg8" Unorm [8, 8];
    R16 "r16" Unorm [16];
    R8 "r8" Unorm [8];
    Rgba16Snorm "rgba16_snorm" Snorm [16, 16, 16, 16];
    Rgba8Snorm "rgba8_snorm" Snorm [8, 8, 8, 8];
    Rg16Snorm "rg16_snorm" Snorm [16, 16];
    Rg8Snorm "rg8_snorm" Snorm [8, 8];
    R16Snorm "r16_snorm" Snorm [16];
    R8Snorm "r8_snorm" Snorm [8];
    Rgba32i "rgba32i" Sint [32, 32, 32, 32];
    Rgba16i "rgba16i" Sint [16, 16, 16, 16];
    Rgba8i "rgba8i" Sint [8, 8, 8, 8];
    Rg32i "rg32i" Sint [32, 32];
    Rg16i "rg16i" Sint [16, 16];
    Rg8i "rg8i" Sint [8, 8];
    R32i "r32i" Sint [32];
    R16i "r16i" Sint [16];
    R8i "r8i" Sint [8];
    Rgba32ui "rgba32ui" Uint [32, 32, 32, 32];
    Rgba16ui "rgba16ui" Uint [16, 16, 16, 16];
    Rgb10A2ui "rgb10_a2ui" Uint [10, 10, 10, 2];
    Rgba8ui "rgba8ui" Uint [8, 8, 8, 8];
    Rg32ui "rg32ui" Uint [32, 32];
    Rg16ui "rg16ui" Uint [16, 16];
    Rg8ui "rg8ui" Uint [8, 8];
    R32ui "r32ui" Uint [32];
    R16ui "r16ui" Uint [16];
    R8ui "r8ui" Uint [8];
}

pub const CHANNEL_NAMES: [&str; 4] = ["red", "green", "blue", "alpha"];

/// What a shader loads from the channels that a format lacks.
const ABSENT: [f64; 4] = [0.0, 0.0, 0.0, 1.0];

impl Format {
    /// How many channels a texel has.
    pub fn channels(self) -> usize {
        self.bits().len()
    }

    /// How many bytes a texel takes.
    pub fn texel_bytes(self) -> usize {
        self.bits().iter().sum::<u32>() as usize / 8
    }

    /// The format with exactly these channels, if GL has one.
    pub(crate) fn with(class: Class, bits: u32, channels: usize) -> Option<Self> {
        let wanted = [bits; 4];
        let mut all = Self::NAMED.iter().map(|(_, format)| *format);
        all.find(|format| format.class() == class && Some(format.bits()) == wanted.get(..channels))
    }

    /// The type of the shader's view: `image`, `iimage` or `uimage`.
    pub(crate) fn scalar(self) -> Scalar {
        match self.class() {
            Class::Uint => Scalar::Uint,
            Class::Sint => Scalar::Int,
            _ => Scalar::Float,
        }
    }

    pub(crate) fn is_integer(self) -> bool {
        self.scalar() != Scalar::Float
    }

    /// Whether channels straddle bytes.
    pub(crate) fn is_packed(self) -> bool {
        !self.bits()[0].is_multiple_of(8)
    }

    pub(crate) fn channel(self, index: usize) -> Channel {
        Channel {
            class: self.class(),
            bits: self.bits()[index],
        }
    }

    /// The bits of each channel of one texel.
    pub(crate) fn unpack(self, texel: &[u8]) -> [u32; 4] {
        let mut bytes = [0; 16];
        bytes[..texel.len()].copy_from_slice(texel);
        let mut word = u128::from_le_bytes(bytes);
        let mut channels = [0; 4];
        for (channel, bits) in channels.iter_mut().zip(self.bits()) {
            *channel = word as u32 & (u32::MAX >> (32 - bits));
            word >>= bits;
        }
        channels
    }

    /// The colour that a shader loads from one texel.
    pub(crate) fn load(self, texel: &[u8]) -> [f64; 4] {
        let raw = self.unpack(texel);
        std::array::from_fn(|c| {
            if c < self.channels() {
                self.channel(c).load(raw[c])
            } else {
                ABSENT[c]
            }
        })
    }

    /// Writes the texel nearest to `colour`.
    pub(crate) fn store(self, colour: [f64; 4], texel: &mut [u8]) {
        let mut word = 0u128;
        for (index, bits) in self.bits().iter().enumerate().rev() {
            word = word << bits | u128::from(self.channel(index).store(colour[index]));
        }
        texel.copy_from_slice(&word.to_le_bytes()[..texel.len()]);
    }

    /// The bytes of the texel nearest to `colour`.
    pub(crate) fn texel(self, colour: [f64; 4]) -> Vec<u8> {
        let mut texel = vec![0; self.texel_bytes()];
        self.store(colour, &mut texel);
        texel
    }
}

/// Completes a colour of fewer than four channels as a load would.
pub fn complete(colour: &[f64]) -> [f64; 4] {
    std::array::from_fn(|c| colour.get(c).copied().unwrap_or(ABSENT[c]))
}

/// One channel of a format.
#[derive(Clone, Copy)]
pub struct Channel {
    pub class: Class,
    pub bits: u32,
}

impl Channel {
    /// As many ones as it has bits.
    fn mask(self) -> u32 {
        u32::MAX >> (32 - self.bits)
    }

    /// Stored steps in one unit of the loaded value. Floats have no fixed step.
    pub fn scale(self) -> f64 {
        match self.class {
            Class::Unorm => f64::from(self.mask()),
            Class::Snorm => f64::from(self.mask() >> 1),
            _ => 1.0,
        }
    }

    /// The lowest and highest finite value that it holds.
    pub fn range(self) -> (f64, f64) {
        let half = f64::from(self.mask() >> 1);
        match (self.class, self.bits) {
            (Class::Unorm, _) => (0.0, 1.0),
            (Class::Snorm, _) => (-1.0, 1.0),
            (Class::Uint, _) => (0.0, f64::from(self.mask())),
            (Class::Sint, _) => (-half - 1.0, half),
            (Class::Float, 32) => (f32::MIN.into(), f32::MAX.into()),
            (Class::Float, 16) => (-65504.0, 65504.0),
            (Class::Float, 11) => (0.0, 65024.0),
            (Class::Float, _) => (0.0, 64512.0),
        }
    }

    /// The position of `raw` among the values that the channel can hold. Neighbours differ by one.
    pub fn rank(self, raw: u32) -> i64 {
        let unused = 32 - self.bits;
        let sign_extended = i64::from((raw << unused) as i32 >> unused);
        let below_sign = self.mask() >> 1;
        // The 10-bit and 11-bit floats have no sign.
        let is_negative_float = self.bits >= 16 && sign_extended < 0;
        match self.class {
            Class::Sint => sign_extended,
            // The two lowest codes both mean -1.
            Class::Snorm => sign_extended.max(-i64::from(below_sign)),
            Class::Float if is_negative_float => -i64::from(raw & below_sign),
            _ => i64::from(raw),
        }
    }

    /// These bits as they are stored: steps for a normalised format, and the value for the rest.
    pub fn show(self, raw: u32) -> String {
        match self.class {
            Class::Float => format!("{:?}", self.load(raw) as f32),
            _ => self.rank(raw).to_string(),
        }
    }

    /// The value that a shader loads from these bits.
    pub fn load(self, raw: u32) -> f64 {
        match (self.class, self.bits) {
            (Class::Float, 32) => f32::from_bits(raw).into(),
            (Class::Float, 16) => f16::from_bits(raw as u16).into(),
            // The small floats are halves with no sign and a shorter mantissa.
            (Class::Float, bits) => f16::from_bits((raw << (15 - bits)) as u16).into(),
            _ => self.rank(raw) as f64 / self.scale(),
        }
    }

    /// The bits of the nearest value that it holds.
    pub fn store(self, value: f64) -> u32 {
        let (low, high) = self.range();
        match (self.class, self.bits) {
            (Class::Float, 32) => (value as f32).to_bits(),
            (Class::Float, 16) => f16::from_f64(value).to_bits().into(),
            (Class::Float, _) => self.store_small_float(value),
            _ => {
                let steps = (value.clamp(low, high) * self.scale()).round();
                steps as i64 as u32 & self.mask()
            }
        }
    }

    /// Makes a half, and rounds away the mantissa bits that a 10-bit or 11-bit float lacks.
    fn store_small_float(self, value: f64) -> u32 {
        if value.is_nan() {
            return self.mask();
        }
        let (low, high) = self.range();
        // `abs` clears the sign of -0.0, which the clamp lets through.
        let held = match value {
            f64::INFINITY => value,
            _ => value.clamp(low, high).abs(),
        };
        let half = u32::from(f16::from_f64(held).to_bits());
        let lost_bits = 15 - self.bits;
        (half + (1 << (lost_bits - 1))) >> lost_bits
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn texels_have_the_bits_that_the_specification_gives() {
        assert_eq!(
            Format::Rgba8.texel([0.0, 1.0 / 3.0, 2.0, -1.0]),
            [0, 85, 255, 0]
        );
        assert_eq!(Format::Rg8Snorm.texel([-1.0, 1.0, 0.0, 0.0]), [0x81, 0x7F]);
        assert_eq!(Format::R16f.texel([1.0; 4]), 0x3C00u16.to_le_bytes());
        assert_eq!(
            Format::Rgb10A2.texel([1.0, 0.0, 0.0, 1.0]),
            0xC000_03FFu32.to_le_bytes()
        );
        assert_eq!(
            Format::R11fG11fB10f.texel([1.0; 4]),
            0x781E_03C0u32.to_le_bytes()
        );
        assert_eq!(Format::R8i.load(&[0x80]), [-128.0, 0.0, 0.0, 1.0]);
    }

    #[test]
    fn poison_is_finite_and_survives_a_round_trip_in_every_format() {
        for (name, format) in Format::NAMED {
            let poison = vec![crate::model::bounds::POISON; format.texel_bytes()];
            let colour = format.load(&poison);
            assert!(colour.iter().all(|channel| channel.is_finite()), "{name}");
            assert_eq!(format.texel(colour), poison, "{name}");
        }
    }
}
