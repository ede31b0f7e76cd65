//! The sizes past which input is refused. docs/limits.md lists them for users.

/// Bytes of one shader with its includes.
pub const SOURCE_BYTES: usize = 16 << 20;
/// Tokens of one shader with its includes, before macros are expanded.
pub const SOURCE_TOKENS: usize = 4_000_000;
/// Tokens of one case file. Spaces and the ends of lines count too, as the parser keeps them.
pub const CASE_TOKENS: usize = 10_000_000;
/// Lines of one `.shader_test`.
pub const SHADER_TEST_LINES: usize = 1_000_000;
/// Cases that one sweep makes.
pub const SWEEP_CASES: usize = 1_000;
/// Bytes of one case file or `.shader_test`.
pub const CASE_BYTES: usize = 64 << 20;
/// Files that include each other in one chain.
pub const INCLUDE_DEPTH: usize = 64;
/// Tokens that macro expansion may produce in one shader.
pub const MACRO_TOKENS: usize = 4_000_000;
/// Depth of expressions, statements, types and macro calls.
pub const NESTING: usize = 1_000;
/// Bytes of one image or buffer.
pub const RESOURCE_BYTES: u64 = 2 << 30;
/// Bytes of all the images and buffers of one case.
pub const TOTAL_BYTES: u64 = 4 << 30;
/// Steps of one case, with repeats multiplied out.
pub const STEPS: u64 = 10_000_000;
/// Pieces that one dispatch may be split into.
pub const PIECES: u64 = 1 << 20;
/// Elements of one array of images, samplers or blocks.
pub const OPAQUE_ELEMENTS: usize = 4_096;

/// The byte that fills whatever has no contents, so that a value that was never written looks the
/// same on every driver, and can be recognised. It is finite in every float format.
pub const POISON: u8 = 0xCD;
