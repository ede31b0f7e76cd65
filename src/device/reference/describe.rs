//! What the reference executor says of itself: its name, its limits and its extensions.
//!
//! The limits are those that every desktop GPU has, so that a case which needs more fails here too.

use super::machine::lanes::MOST_LANES;
use crate::model::{Api, Driver, Identity};

/// The extensions of desktop GL that it has in full, as far as a compute shader can tell.
const DESKTOP_EXTENSIONS: &str = "
    AMD_gpu_shader_int64 AMD_shader_trinary_minmax
    ARB_ES3_1_compatibility ARB_arrays_of_arrays ARB_compute_shader
    ARB_compute_variable_group_size ARB_enhanced_layouts ARB_explicit_attrib_location
    ARB_explicit_uniform_location ARB_gpu_shader5 ARB_gpu_shader_fp64 ARB_gpu_shader_int64
    ARB_seamless_cubemap_per_texture ARB_separate_shader_objects ARB_shader_atomic_counter_ops
    ARB_shader_atomic_counters ARB_shader_ballot ARB_shader_bit_encoding ARB_shader_group_vote
    ARB_shader_image_load_store ARB_shader_image_size ARB_shader_precision
    ARB_shader_storage_buffer_object ARB_shader_subroutine ARB_shading_language_420pack
    ARB_shading_language_packing ARB_texture_cube_map_array ARB_texture_gather
    ARB_texture_mirror_clamp_to_edge ARB_texture_query_levels ARB_texture_rectangle
    ARB_texture_view ARB_uniform_buffer_object EXT_shader_image_load_formatted
    INTEL_shader_atomic_float_minmax MESA_shader_integer_functions NV_shader_atomic_float
    NV_shader_atomic_float64 NV_shader_atomic_int64";

const ES_EXTENSIONS: &str = "
    EXT_gpu_shader5 EXT_texture_buffer EXT_texture_cube_map_array EXT_texture_norm16
    NV_image_formats OES_gpu_shader5 OES_shader_image_atomic OES_texture_buffer
    OES_texture_cube_map_array OES_texture_float_linear OES_texture_view";

const COMMON_EXTENSIONS: &str = "
    EXT_shader_integer_mix EXT_texture_filter_anisotropic KHR_shader_subgroup
    KHR_shader_subgroup_arithmetic KHR_shader_subgroup_ballot KHR_shader_subgroup_basic
    KHR_shader_subgroup_clustered KHR_shader_subgroup_quad KHR_shader_subgroup_shuffle
    KHR_shader_subgroup_shuffle_relative KHR_shader_subgroup_vote";

const GROUP_SIZE: [u32; 3] = [MOST_LANES as u32, MOST_LANES as u32, 64];
const GROUP_COUNT: [u32; 3] = [65_535; 3];

/// By GL's name, less `GL_`.
const LIMITS: [(&str, u32); 19] = [
    ("MAX_COMPUTE_WORK_GROUP_INVOCATIONS", MOST_LANES as u32),
    ("MAX_COMPUTE_SHARED_MEMORY_SIZE", 32_768),
    ("MAX_COMPUTE_IMAGE_UNIFORMS", 32),
    ("MAX_COMPUTE_TEXTURE_IMAGE_UNITS", 32),
    ("MAX_COMPUTE_SHADER_STORAGE_BLOCKS", 32),
    ("MAX_COMPUTE_UNIFORM_BLOCKS", 16),
    ("MAX_COMPUTE_UNIFORM_COMPONENTS", 16_384),
    ("MAX_COMPUTE_ATOMIC_COUNTERS", 4_096),
    ("MAX_COMPUTE_ATOMIC_COUNTER_BUFFERS", 16),
    ("MAX_SHADER_STORAGE_BLOCK_SIZE", 1 << 31),
    ("MAX_UNIFORM_BLOCK_SIZE", 65_536),
    ("MAX_TEXTURE_SIZE", 16_384),
    ("MAX_3D_TEXTURE_SIZE", 2_048),
    ("MAX_CUBE_MAP_TEXTURE_SIZE", 16_384),
    ("MAX_RECTANGLE_TEXTURE_SIZE", 16_384),
    ("MAX_ARRAY_TEXTURE_LAYERS", 2_048),
    ("MAX_TEXTURE_BUFFER_SIZE", 1 << 27),
    // Any range that a driver accepts must be accepted here.
    ("SHADER_STORAGE_BUFFER_OFFSET_ALIGNMENT", 4),
    ("UNIFORM_BUFFER_OFFSET_ALIGNMENT", 4),
];

fn extensions(is_es: bool) -> impl Iterator<Item = &'static str> {
    let own = if is_es {
        ES_EXTENSIONS
    } else {
        DESKTOP_EXTENSIONS
    };
    own.split_whitespace()
        .chain(COMMON_EXTENSIONS.split_whitespace())
}

pub fn driver(api: Api) -> Driver {
    let is_es = api == Api::Gles;
    let (prefix, version) = if is_es {
        ("OpenGL ES 3.2", 320)
    } else {
        ("4.6", 460)
    };
    let scalars = LIMITS.map(|(name, limit)| (format!("GL_{name}"), limit.into()));
    let by_axis = (0..3).flat_map(|axis| {
        let named = |name, limit: u32| {
            (
                format!("GL_MAX_COMPUTE_WORK_GROUP_{name}[{axis}]"),
                limit.into(),
            )
        };
        [
            named("SIZE", GROUP_SIZE[axis]),
            named("COUNT", GROUP_COUNT[axis]),
        ]
    });
    Driver {
        identity: Identity {
            vendor: "glassay".into(),
            renderer: Identity::REFERENCE.into(),
            version: format!("{prefix} glassay {}", env!("CARGO_PKG_VERSION")),
        },
        gl_version: version,
        glsl_version: version,
        limits: scalars.into_iter().chain(by_axis).collect(),
        extensions: extensions(is_es).map(|name| format!("GL_{name}")).collect(),
    }
}

/// `version` is what follows `#version`.
pub fn defines_macro(version: &str, name: &str) -> bool {
    let is_es = version.ends_with("es");
    match name.strip_prefix("GL_") {
        Some("ES" | "es_profile" | "FRAGMENT_PRECISION_HIGH") if is_es => true,
        Some("core_profile") => !is_es,
        Some("compatibility_profile") => version.ends_with("compatibility"),
        Some(extension) => extensions(is_es).any(|known| known == extension),
        None => false,
    }
}

/// The components of a built-in constant such as `gl_MaxComputeWorkGroupSize`, or of a macro.
pub fn constant(version: &str, name: &str) -> Option<Vec<i32>> {
    let limit = |words: &str| {
        let is_named =
            |(known, _): &&(&str, u32)| known.replace('_', "").eq_ignore_ascii_case(words);
        Some(LIMITS.iter().find(is_named)?.1 as i32)
    };
    Some(match name {
        "gl_MaxComputeWorkGroupSize" => GROUP_SIZE.map(u32::cast_signed).into(),
        "gl_MaxComputeWorkGroupCount" => GROUP_COUNT.map(u32::cast_signed).into(),
        "gl_MinProgramTexelOffset" => vec![-8],
        "gl_MaxProgramTexelOffset" => vec![7],
        _ if defines_macro(version, name) => vec![1],
        _ => vec![limit(name.strip_prefix("gl_")?)?],
    })
}
