//! Which GLSL a source is written in: its version and the extensions that it enables.
//!
//! Whatever not every dialect has is a [`Feature`], a list of what provides it. A source that
//! enables an extension which is not listed here may mean things that the front end does not
//! know, so nothing in it is called invalid.

use std::collections::BTreeSet;

use super::unit::Unit;

/// What provides something: `compatibility` or the first desktop version, the first ES version
/// such as `310es`, and extensions, with spaces between them. Any one of them is enough.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Feature(pub &'static str);

impl Feature {
    pub const ALWAYS: Self = Self("110 100es");
    pub const DESKTOP: Self = Self("110");
    pub const COMPATIBILITY: Self = Self("compatibility");
    pub const COMPUTE: Self = Self("430 310es GL_ARB_compute_shader");
    pub const ARRAYS_OF_ARRAYS: Self = Self("430 310es GL_ARB_arrays_of_arrays");
    pub const ATOMIC_COUNTERS: Self = Self("420 310es GL_ARB_shader_atomic_counters");
    pub const BINDING: Self = Self(
        "420 310es GL_ARB_shading_language_420pack GL_ARB_shader_atomic_counters \
         GL_ARB_shader_image_load_store GL_ARB_shader_storage_buffer_object",
    );
    pub const BUFFER_TEXTURES: Self = Self("140 320es GL_OES_texture_buffer GL_EXT_texture_buffer");
    pub const CUBE_ARRAYS: Self = Self(
        "400 320es GL_ARB_texture_cube_map_array GL_OES_texture_cube_map_array \
         GL_EXT_texture_cube_map_array GL_ARB_shader_image_load_store",
    );
    pub const DERIVATIVES: Self = Self("GL_NV_compute_shader_derivatives");
    pub const DOUBLES: Self = Self("400 GL_ARB_gpu_shader_fp64");
    pub const ENHANCED_LAYOUTS: Self = Self("440 GL_ARB_enhanced_layouts");
    pub const EXTRA_IMAGE_FORMATS: Self = Self("110 GL_NV_image_formats");
    /// Initialisers in braces, swizzles of scalars, and `const` locals with run-time values.
    pub const GLSL_420: Self = Self("420 GL_ARB_shading_language_420pack");
    /// `precise`, and arrays of samplers indexed at run time.
    pub const GPU_SHADER_5: Self =
        Self("400 320es GL_ARB_gpu_shader5 GL_EXT_gpu_shader5 GL_OES_gpu_shader5");
    pub const IMAGES: Self = Self("420 310es GL_ARB_shader_image_load_store");
    pub const INT_TO_UINT: Self = Self("400 GL_ARB_gpu_shader5 GL_MESA_shader_integer_functions");
    pub const INT64: Self =
        Self("GL_ARB_gpu_shader_int64 GL_AMD_gpu_shader_int64 GL_NV_gpu_shader5");
    pub const LOAD_WITHOUT_FORMAT: Self = Self("GL_EXT_shader_image_load_formatted");
    pub const MULTISAMPLE_ARRAYS: Self =
        Self("150 320es GL_ARB_texture_multisample GL_OES_texture_storage_multisample_2d_array");
    pub const STORAGE_BLOCKS: Self = Self("430 310es GL_ARB_shader_storage_buffer_object");
    pub const STRAY_SEMICOLONS: Self = Self("460");
    pub const SUBROUTINES: Self = Self("400 GL_ARB_shader_subroutine");
    pub const UNIFORM_LOCATIONS: Self = Self("430 310es GL_ARB_explicit_uniform_location");
    pub const VARIABLE_GROUP_SIZE: Self = Self("GL_ARB_compute_variable_group_size");
    pub const VECTOR_LENGTH: Self = Self("420 310es GL_ARB_shading_language_420pack");
}

/// The extensions whose whole effect on a compute shader the front end knows, without `GL_`.
const KNOWN_EXTENSIONS: &str = "
    AMD_gpu_shader_int64 AMD_shader_trinary_minmax
    ARB_ES3_1_compatibility ARB_arrays_of_arrays ARB_compute_shader
    ARB_compute_variable_group_size ARB_derivative_control ARB_enhanced_layouts
    ARB_explicit_attrib_location ARB_explicit_uniform_location ARB_gpu_shader5
    ARB_gpu_shader_fp64 ARB_gpu_shader_int64 ARB_separate_shader_objects
    ARB_shader_atomic_counter_ops ARB_shader_atomic_counters ARB_shader_ballot
    ARB_shader_bit_encoding ARB_shader_clock ARB_shader_group_vote ARB_shader_image_load_store
    ARB_shader_image_size ARB_shader_precision ARB_shader_storage_buffer_object
    ARB_shader_subroutine ARB_shader_texture_image_samples ARB_shading_language_420pack
    ARB_shading_language_packing ARB_texture_cube_map_array ARB_texture_gather
    ARB_texture_multisample ARB_texture_query_levels ARB_texture_rectangle
    ARB_uniform_buffer_object
    EXT_gpu_shader5 EXT_shader_image_load_formatted EXT_shader_integer_mix
    EXT_shader_realtime_clock EXT_shader_samples_identical EXT_texture_buffer
    EXT_texture_cube_map_array INTEL_shader_atomic_float_minmax INTEL_shader_integer_functions2
    KHR_shader_subgroup_arithmetic KHR_shader_subgroup_ballot KHR_shader_subgroup_basic
    KHR_shader_subgroup_clustered KHR_shader_subgroup_quad KHR_shader_subgroup_shuffle
    KHR_shader_subgroup_shuffle_relative KHR_shader_subgroup_vote MESA_shader_integer_functions
    NV_compute_shader_derivatives NV_image_formats NV_shader_atomic_float
    NV_shader_atomic_float64 NV_shader_atomic_int64 NV_shader_subgroup_partitioned
    NV_shader_thread_group NV_shader_thread_shuffle OES_gpu_shader5 OES_shader_image_atomic
    OES_texture_buffer OES_texture_cube_map_array OES_texture_storage_multisample_2d_array";

/// Those that change nothing in a compute shader. A header that all stages share may enable them.
const EXTENSIONS_OF_OTHER_STAGES: &str = "
    AMD_conservative_depth AMD_shader_stencil_export AMD_vertex_shader_layer
    ARB_conservative_depth ARB_cull_distance ARB_draw_buffers ARB_draw_instanced
    ARB_fragment_coord_conventions ARB_fragment_layer_viewport ARB_sample_shading
    ARB_shader_draw_parameters ARB_shader_stencil_export ARB_shader_viewport_layer_array
    ARB_tessellation_shader ARB_vertex_attrib_64bit ARB_viewport_array
    EXT_separate_shader_objects EXT_shader_io_blocks OES_sample_variables OES_shader_io_blocks
    OES_standard_derivatives";

const SUBGROUP_BASIC: &str = "GL_KHR_shader_subgroup_basic";

#[derive(Clone, Debug, Default)]
pub struct Dialect {
    version: u32,
    pub is_es: bool,
    is_compatibility: bool,
    extensions: BTreeSet<String>,
}

impl Dialect {
    pub fn of(unit: &Unit) -> Self {
        let mut dialect = Self {
            version: unit.version_number(),
            is_es: unit.is_es(),
            is_compatibility: unit.version.ends_with("compatibility"),
            extensions: BTreeSet::new(),
        };
        for directive in &unit.directives {
            match directive.extension() {
                // A later `disable` leaves the code before it as it was.
                Some((_, "disable")) if directive.before > 0 => {}
                Some(("all", "disable")) => dialect.extensions.clear(),
                Some((name, "disable")) => drop(dialect.extensions.remove(name)),
                Some((name, _)) => dialect.enable(name),
                None => {}
            }
        }
        dialect
    }

    fn enable(&mut self, extension: &str) {
        self.extensions.insert(extension.to_owned());
        // Each subgroup extension brings the basic one with it.
        if extension.contains("_shader_subgroup_") {
            self.extensions.insert(SUBGROUP_BASIC.to_owned());
        }
    }

    /// Whether the front end knows all that the dialect allows, and so can tell what it forbids.
    pub fn is_known(&self) -> bool {
        let is_listed = |extension: &String| {
            let name = extension.strip_prefix("GL_");
            let lists = [KNOWN_EXTENSIONS, EXTENSIONS_OF_OTHER_STAGES].into_iter();
            lists
                .flat_map(str::split_whitespace)
                .any(|known| Some(known) == name)
        };
        let latest = if self.is_es { 320 } else { 460 };
        self.version <= latest && self.extensions.iter().all(is_listed)
    }

    pub fn has(&self, feature: Feature) -> bool {
        self.first_version(feature)
            .is_some_and(|first| first <= self.version)
            || (feature.0.starts_with(Feature::COMPATIBILITY.0) && self.keeps_old_features())
            || extensions_of(feature).any(|extension| self.extensions.contains(extension))
    }

    fn keeps_old_features(&self) -> bool {
        self.is_compatibility || (!self.is_es && self.version < 420)
    }

    /// An error that says what `subject` needs, unless the dialect has the feature.
    pub fn require(&self, feature: Feature, subject: impl std::fmt::Display) -> Result<(), String> {
        if self.has(feature) {
            return Ok(());
        }
        let suffix = if self.is_es { " es" } else { "" };
        let version = self.first_version(feature);
        let version = version.map(|first| format!("`#version {first}{suffix}`"));
        let suits = |extension: &&str| match self.is_es {
            true => !extension.starts_with("GL_ARB_"),
            false => !extension.starts_with("GL_OES_"),
        };
        let extension = extensions_of(feature).find(suits);
        let extension = extension.map(|name| format!("`#extension {name} : enable`"));
        let ways: Vec<String> = version.into_iter().chain(extension).collect();
        Err(match ways.is_empty() {
            true if self.is_es => format!("{subject} is not part of GLSL ES"),
            true => format!("{subject} is not part of the core profile"),
            false => format!("{subject} needs {}", ways.join(" or ")),
        })
    }

    /// The first version of this dialect's family, desktop or ES, that has the feature.
    fn first_version(&self, feature: Feature) -> Option<u32> {
        feature
            .0
            .split(' ')
            .find_map(|word| match word.strip_suffix("es") {
                Some(number) if self.is_es => number.parse().ok(),
                None if !self.is_es => word.parse().ok(),
                _ => None,
            })
    }
}

fn extensions_of(feature: Feature) -> impl Iterator<Item = &'static str> {
    feature.0.split(' ').filter(|word| word.starts_with("GL_"))
}

/// Whether an extension changes nothing in a compute shader.
pub fn is_for_other_stages(extension: &str) -> bool {
    let mut listed = EXTENSIONS_OF_OTHER_STAGES.split_whitespace();
    listed.any(|known| Some(known) == extension.strip_prefix("GL_"))
}
