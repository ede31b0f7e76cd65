//! The keys that each table of a case file may have. The reader refuses any other, and the JSON
//! Schema is made from the same lists.

pub const SWEEP: &str = "sweep";
pub const CASE: &[&str] = &[
    "images",
    "buffers",
    "step",
    "expect",
    "api",
    "requires",
    "allow",
    "origin",
    "barriers",
    "timeout",
    "loop_budget",
    "known_failure",
    SWEEP,
];
/// Those of a shader step that the case may give for all of them.
pub const SHARED: &[&str] = &["version", "include", "defines", "uniforms", "local_size"];
pub const KNOWN_FAILURE: &[&str] = &["driver", "version", "versions", "reason"];

// Images and buffers.

pub const IMAGE: &[&[&str]] = &[
    &["size", "format", "kind", "levels"],
    SAMPLER,
    &["swizzle"],
    IMAGE_CONTENTS,
];
pub const IMAGE_CONTENTS: &[&str] = &["fill", "file", "random", "pattern", "ramp", "grid"];
pub const SAMPLER: &[&str] = &[
    "filter",
    "mag_filter",
    "wrap",
    "border",
    "compare",
    "lod",
    "lod_bias",
    "anisotropy",
    "seamless",
];
pub const BUFFER: &[&[&str]] = &[PACKED, WORDS, &["file"], RAMPS, BUFFER_LENGTHS, &["stride"]];
pub const BUFFER_LENGTHS: &[&str] = &["len", "size"];
/// Contents that the block's layout places.
pub const PACKED: &[&str] = &["values", "fill", "random"];
/// Raw bytes, given as numbers.
pub const WORDS: &[&str] = &["f32", "u32", "i32"];
pub const RAMPS: &[&str] = &["ramp", "grid"];
/// What every ramp and grid has. The next three are what each kind adds.
pub const SPACING: &[&str] = &["from", "to", "step"];
pub const IMAGE_RAMP: &[&str] = &["along"];
pub const BUFFER_RAMP: &[&str] = &["member"];
pub const BUFFER_GRID: &[&str] = &["size", "member"];

// Steps.

pub const STEP: &[&[&str]] = &[STEP_KINDS, DISPATCH.split_at(1).1, LOOPS, FILLS, UPLOAD];
pub const STEP_KINDS: &[&str] = &[
    "shader", "barrier", "read", "clear", "copy", "mipmaps", "swap", "expect", "steps", "upload",
    "draw", "finish", "fence", "wait",
];
pub const LOOPS: &[&str] = &["repeat", "each"];
pub const FILLS: &[&str] = &["fill", "value"];
pub const CLEARED: &[&str] = &["image", "buffer", "resource"];
pub const COPY: [&str; 2] = ["from", "to"];
pub const UPLOAD: &[&str] = &[
    "values", "f32", "u32", "i32", "file", "offset", "level", "at", "via",
];
pub const DISPATCH: &[&str] = &[
    "shader",
    "defines",
    "include",
    "version",
    "local_size",
    "group_size",
    "uniforms",
    "bind",
    "over",
    "threads",
    "groups",
    "indirect",
];
pub const EXTENTS: &[&str] = &["over", "threads", "groups", "indirect"];
pub const INDIRECT: &[&str] = &["buffer", "offset"];
pub const IMAGE_BINDING: &[&str] = &[
    "image", "level", "layer", "format", "view", "sampler", "swizzle",
];
pub const BUFFER_BINDING: &[&str] = &["buffer", "offset", "size"];
pub const VIEW: &[&str] = &["kind", "format", "level", "levels", "layer", "layers"];

// Expectations.

pub const SUBJECTS: &[&str] = &["image", "buffer", "finding"];
pub const OF_IMAGE: &[&[&str]] = &[
    &["image", "at", "rect", "level", "layer", "channels"],
    IMAGE_COMPARISONS,
    PROPERTIES,
    LENIENCY,
];
pub const OF_BUFFER: &[&[&str]] = &[
    &["buffer", "member", "any_order"],
    BUFFER_COMPARISONS,
    PROPERTIES,
    LENIENCY,
];
pub const OF_FINDING: &[&str] = &["finding", "line"];
/// What each kind of resource can be compared with. It takes at most one.
pub const IMAGE_COMPARISONS: &[&str] = &["golden", "value", "rgba8", "reference"];
pub const BUFFER_COMPARISONS: &[&str] = &["golden", "values", "reference"];
/// What either kind can be asked for, in any number.
pub const PROPERTIES: &[&str] = &[
    "range",
    "finite",
    "sorted",
    "sum",
    "permutation_of",
    "equals",
];
const LENIENCY: &[&str] = &["tolerance", "max_pixels", "ignore_unwritten"];
/// The part of another resource that `equals` or `permutation_of` names.
pub const OTHER_IMAGE: &[&str] = &["image", "level", "layer"];
pub const OTHER_BUFFER: &[&str] = &["buffer", "member"];
pub const TOLERANCE: &[&str] = &["abs", "rel", "ulp"];
