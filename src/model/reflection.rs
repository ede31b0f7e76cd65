//! What a device says of a program that it was asked to build.

use super::{Leaf, Role};

/// What the driver's compiler or linker wrote about a program.
#[derive(Debug)]
pub struct BuildLog {
    /// The index of the source that was being compiled, or `None` for the link.
    pub source: Option<usize>,
    pub text: String,
}

/// The set of binding points that a block draws from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BlockTarget {
    Storage,
    Uniform,
    Counters,
}

/// An active uniform or block member, under the driver's name for it.
#[derive(Clone, Debug)]
pub struct Member {
    pub name: String,
    pub leaf: Leaf,
    pub offset: usize,
    /// Elements of the innermost array; 0 if it is unsized.
    pub len: usize,
    pub stride: usize,
    /// The length and stride of a storage block's outermost array, which is listed by its first
    /// element alone.
    pub outer: Option<(usize, usize)>,
}

/// An active block, or the atomic counters of one binding point.
#[derive(Clone, Debug)]
pub struct Block {
    pub name: String,
    pub target: BlockTarget,
    /// Its place among the program's blocks of this target.
    pub index: u32,
    pub binding: u32,
    pub members: Vec<Member>,
}

/// One image or sampler, or one element of an array of them.
#[derive(Clone, Debug)]
pub struct Opaque {
    pub name: String,
    pub role: Role,
    pub location: i32,
}

/// Everything that is active in a linked program.
#[derive(Clone, Debug, Default)]
pub struct Reflection {
    /// `None` for `local_size_variable`.
    pub local_size: Option<[u32; 3]>,
    pub uniforms: Vec<Member>,
    pub blocks: Vec<Block>,
    pub opaques: Vec<Opaque>,
    /// Uniforms of types that glassay cannot bind.
    pub unsupported: Vec<String>,
}
