//! What desktop GL 4.3 always has, and OpenGL ES 3.1 only sometimes.

use super::driver::{Api, Driver};
use super::words::joined;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Feature {
    BorderClamp,
    BufferTextures,
    CopyImage,
    CubeArrays,
    Debug,
    ResetStatus,
    Bptc,
    FloatFilters,
    Normalised16,
    Rgtc,
    S3tcSrgb,
    TextureViews,
}

impl Feature {
    /// Whether OpenGL ES 3.2 has it, and the extensions that give it otherwise.
    fn sources(self) -> (bool, &'static [&'static str]) {
        match self {
            Self::BorderClamp => (
                true,
                &["GL_OES_texture_border_clamp", "GL_EXT_texture_border_clamp"],
            ),
            Self::BufferTextures => (true, &["GL_OES_texture_buffer", "GL_EXT_texture_buffer"]),
            Self::CopyImage => (true, &["GL_OES_copy_image", "GL_EXT_copy_image"]),
            Self::CubeArrays => (
                true,
                &[
                    "GL_OES_texture_cube_map_array",
                    "GL_EXT_texture_cube_map_array",
                ],
            ),
            Self::Debug => (true, &["GL_KHR_debug"]),
            Self::ResetStatus => (true, &["GL_KHR_robustness", "GL_EXT_robustness"]),
            Self::Bptc => (false, &["GL_EXT_texture_compression_bptc"]),
            Self::FloatFilters => (false, &["GL_OES_texture_float_linear"]),
            Self::Normalised16 => (false, &["GL_EXT_texture_norm16"]),
            Self::Rgtc => (false, &["GL_EXT_texture_compression_rgtc"]),
            Self::S3tcSrgb => (false, &["GL_EXT_texture_compression_s3tc_srgb"]),
            Self::TextureViews => (false, &["GL_OES_texture_view", "GL_EXT_texture_view"]),
        }
    }

    /// What would provide it, as a message lists it.
    pub fn providers(self) -> String {
        let (is_in_32, extensions) = self.sources();
        let version = is_in_32.then_some(&"OpenGL ES 3.2");
        joined(version.into_iter().chain(extensions), " or ")
    }
}

impl Driver {
    pub fn is_es(&self) -> bool {
        self.identity.api() == Api::Gles
    }

    pub fn has(&self, feature: Feature) -> bool {
        self.has_in_core(feature) || self.extension_for(feature).is_some()
    }

    /// The extension through which it has a feature that its version lacks.
    pub fn extension_for(&self, feature: Feature) -> Option<&'static str> {
        let (_, extensions) = feature.sources();
        let offered = extensions.iter().copied().find(|name| self.meets(name));
        offered.filter(|_| !self.has_in_core(feature))
    }

    fn has_in_core(&self, feature: Feature) -> bool {
        let (is_in_32, _) = feature.sources();
        !self.is_es() || (is_in_32 && self.gl_version >= 320)
    }
}
