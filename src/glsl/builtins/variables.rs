//! The built-in variables and constants of compute shaders.

use crate::glsl::dialect::Feature;
use crate::glsl::types::Type;
use crate::model::Numeric;

/// Each built-in variable, its type, and whether it is sure to be the same throughout a group.
pub const VARIABLES: [(&str, &str, bool); 34] = [
    ("gl_WorkGroupSize", "uvec3", true),
    ("gl_NumWorkGroups", "uvec3", true),
    ("gl_WorkGroupID", "uvec3", true),
    ("gl_LocalGroupSizeARB", "uvec3", true),
    ("gl_LocalInvocationID", "uvec3", false),
    ("gl_GlobalInvocationID", "uvec3", false),
    ("gl_LocalInvocationIndex", "uint", false),
    ("gl_SubGroupSizeARB", "uint", false),
    ("gl_SubGroupInvocationARB", "uint", false),
    ("gl_SubGroupEqMaskARB", "uint64_t", false),
    ("gl_SubGroupGeMaskARB", "uint64_t", false),
    ("gl_SubGroupGtMaskARB", "uint64_t", false),
    ("gl_SubGroupLeMaskARB", "uint64_t", false),
    ("gl_SubGroupLtMaskARB", "uint64_t", false),
    ("gl_NumSubgroups", "uint", false),
    ("gl_SubgroupID", "uint", false),
    ("gl_SubgroupSize", "uint", false),
    ("gl_SubgroupInvocationID", "uint", false),
    ("gl_SubgroupEqMask", "uvec4", false),
    ("gl_SubgroupGeMask", "uvec4", false),
    ("gl_SubgroupGtMask", "uvec4", false),
    ("gl_SubgroupLeMask", "uvec4", false),
    ("gl_SubgroupLtMask", "uvec4", false),
    ("gl_WarpSizeNV", "uint", false),
    ("gl_WarpsPerSMNV", "uint", false),
    ("gl_SMCountNV", "uint", false),
    ("gl_ThreadInWarpNV", "uint", false),
    ("gl_ThreadEqMaskNV", "uint", false),
    ("gl_ThreadGeMaskNV", "uint", false),
    ("gl_ThreadGtMaskNV", "uint", false),
    ("gl_ThreadLeMaskNV", "uint", false),
    ("gl_ThreadLtMaskNV", "uint", false),
    ("gl_WarpIDNV", "uint", false),
    ("gl_SMIDNV", "uint", false),
];

/// What provides one of [`VARIABLES`].
pub fn variable_feature(name: &str) -> Feature {
    match name {
        "gl_LocalGroupSizeARB" => Feature::VARIABLE_GROUP_SIZE,
        _ if name.ends_with("ARB") => Feature("GL_ARB_shader_ballot"),
        _ if name.ends_with("NV") => Feature("GL_NV_shader_thread_group"),
        _ if name.ends_with("Mask") => Feature("GL_KHR_shader_subgroup_ballot"),
        _ if name.contains("Subgroup") => Feature("GL_KHR_shader_subgroup_basic"),
        _ => Feature::ALWAYS,
    }
}

/// The type of a name whose value is the driver's: a limit, one of its macros, or GL's state.
pub fn driver_value(name: &str) -> Option<Type> {
    let is_integer = ["gl_Max", "gl_Min", "GL_"]
        .iter()
        .any(|stem| name.starts_with(stem));
    match name {
        "gl_MaxComputeWorkGroupCount" | "gl_MaxComputeWorkGroupSize" => {
            Some(Numeric::parse("ivec3").into())
        }
        "gl_DepthRange" | "gl_NumSamples" => Some(Type::Unknown),
        _ => is_integer.then(|| Numeric::parse("int").into()),
    }
}
