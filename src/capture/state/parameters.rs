//! The parameters of a texture or a sampler object, in GL's own numbers.

#[derive(Clone, Copy)]
pub struct Parameters {
    pub min_filter: u32,
    pub mag_filter: u32,
    pub wrap: [u32; 3],
    pub border: [f32; 4],
    pub lod: [f32; 2],
    pub lod_bias: f32,
    pub anisotropy: f32,
    pub compares: bool,
    pub compare_function: u32,
    pub decodes_srgb: bool,
    pub is_seamless: bool,
    /// The rest belong to a texture alone.
    pub base_level: u32,
    pub max_level: u32,
    pub swizzle: [u32; 4],
    pub reads_stencil: bool,
    /// The compatibility profile's way to keep mipmaps up to date.
    pub generates_mipmaps: bool,
}

const TEXTURE_SRGB_DECODE_EXT: u32 = 0x8A48;
const GENERATE_MIPMAP: u32 = 0x8191;
const DECODE_EXT: u32 = 0x8A49;

impl Default for Parameters {
    fn default() -> Self {
        Self {
            min_filter: glow::NEAREST_MIPMAP_LINEAR,
            mag_filter: glow::LINEAR,
            wrap: [glow::REPEAT; 3],
            border: [0.0; 4],
            lod: [-1000.0, 1000.0],
            lod_bias: 0.0,
            anisotropy: 1.0,
            compares: false,
            compare_function: glow::LEQUAL,
            decodes_srgb: true,
            is_seamless: false,
            base_level: 0,
            max_level: 1000,
            swizzle: [glow::RED, glow::GREEN, glow::BLUE, glow::ALPHA],
            reads_stencil: false,
            generates_mipmaps: false,
        }
    }
}

impl Parameters {
    pub fn of_target(target: u32) -> Self {
        match target {
            glow::TEXTURE_RECTANGLE => Self {
                min_filter: glow::LINEAR,
                wrap: [glow::CLAMP_TO_EDGE; 3],
                ..Self::default()
            },
            _ => Self::default(),
        }
    }

    pub fn set(&mut self, name: u32, values: [f32; 4]) {
        let (float, number) = (values[0], values[0] as u32);
        match name {
            glow::TEXTURE_MIN_FILTER => self.min_filter = number,
            glow::TEXTURE_MAG_FILTER => self.mag_filter = number,
            glow::TEXTURE_WRAP_S => self.wrap[0] = number,
            glow::TEXTURE_WRAP_T => self.wrap[1] = number,
            glow::TEXTURE_WRAP_R => self.wrap[2] = number,
            glow::TEXTURE_BORDER_COLOR => self.border = values,
            glow::TEXTURE_MIN_LOD => self.lod[0] = float,
            glow::TEXTURE_MAX_LOD => self.lod[1] = float,
            glow::TEXTURE_LOD_BIAS => self.lod_bias = float,
            glow::TEXTURE_MAX_ANISOTROPY => self.anisotropy = float,
            glow::TEXTURE_COMPARE_MODE => self.compares = number != glow::NONE,
            glow::TEXTURE_COMPARE_FUNC => self.compare_function = number,
            TEXTURE_SRGB_DECODE_EXT => self.decodes_srgb = number == DECODE_EXT,
            glow::TEXTURE_CUBE_MAP_SEAMLESS => self.is_seamless = number != 0,
            glow::TEXTURE_BASE_LEVEL => self.base_level = number,
            glow::TEXTURE_MAX_LEVEL => self.max_level = number,
            glow::TEXTURE_SWIZZLE_R..=glow::TEXTURE_SWIZZLE_A => {
                self.swizzle[(name - glow::TEXTURE_SWIZZLE_R) as usize] = number;
            }
            glow::TEXTURE_SWIZZLE_RGBA => self.swizzle = values.map(|value| value as u32),
            glow::DEPTH_STENCIL_TEXTURE_MODE => self.reads_stencil = number == glow::STENCIL_INDEX,
            GENERATE_MIPMAP => self.generates_mipmaps = number != 0,
            _ => {}
        }
    }

    pub fn needs_mipmaps(&self) -> bool {
        !matches!(self.min_filter, glow::NEAREST | glow::LINEAR)
    }
}
