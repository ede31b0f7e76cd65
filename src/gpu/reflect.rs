//! What the driver says of a linked program.
//!
//! GL lists a program's active resources by interface: uniforms, uniform blocks, storage blocks and
//! their variables, and counter buffers. Each has an index, and properties that are integers. This
//! file only puts the answers together, so they may come from any program, ours or not.

use super::enums;
use crate::model::interface::root_of;
use crate::model::reflection::{Block, Opaque};
use crate::model::{BlockTarget, Leaf, Member, Reflection, Role, Scalar};

/// GL's program interface queries, for one program.
pub trait ProgramResources {
    /// `GL_ACTIVE_RESOURCES`.
    fn count(&self, interface: u32) -> u32;
    /// A property that has one value.
    fn property(&self, interface: u32, index: u32, property: u32) -> i32;
    fn name(&self, interface: u32, index: u32) -> String;
    /// `GL_ACTIVE_VARIABLES`: the indices of a block's members.
    fn members(&self, interface: u32, index: u32) -> Vec<u32>;
    /// A uniform's location, or a negative number if it has none.
    fn location(&self, name: &str) -> i32;
}

/// `local_size` is `None` for `local_size_variable`.
pub fn reflect(program: &impl ProgramResources, local_size: Option<[u32; 3]>) -> Reflection {
    let mut reflection = Reflection {
        local_size,
        ..Reflection::default()
    };
    for index in 0..program.count(glow::UNIFORM) {
        add_uniform(program, index, &mut reflection);
    }
    for target in [
        BlockTarget::Storage,
        BlockTarget::Uniform,
        BlockTarget::Counters,
    ] {
        let indices = 0..program.count(interfaces(target).blocks);
        reflection
            .blocks
            .extend(indices.map(|index| block(program, target, index)));
    }
    reflection
}

fn add_uniform(program: &impl ProgramResources, index: u32, reflection: &mut Reflection) {
    let property = |property| program.property(glow::UNIFORM, index, property);
    // Members of blocks, counters and built-ins have no location.
    if property(glow::LOCATION) < 0 {
        return;
    }
    let name = program.name(glow::UNIFORM, index);
    if let Some(role) = enums::opaque_role(property(glow::TYPE) as u32) {
        let elements = 0..property(glow::ARRAY_SIZE);
        let active = elements.filter_map(|element| opaque(program, &name, element, &role));
        reflection.opaques.extend(active);
    } else if let Some(member) = member(program, glow::UNIFORM, index) {
        reflection.uniforms.push(member);
    } else {
        reflection.unsupported.push(name);
    }
}

/// One element of an image or a sampler. GL names an array after its first element.
fn opaque(
    program: &impl ProgramResources,
    name: &str,
    element: i32,
    role: &Role,
) -> Option<Opaque> {
    let name = match name.strip_suffix("[0]") {
        Some(array) => format!("{array}[{element}]"),
        None => name.to_owned(),
    };
    let location = program.location(&name);
    (location >= 0).then(|| Opaque {
        name,
        role: role.clone(),
        location,
    })
}

/// Where GL lists the blocks of one target, and where their members.
struct Interfaces {
    blocks: u32,
    members: u32,
}

fn interfaces(target: BlockTarget) -> Interfaces {
    let (blocks, members) = match target {
        BlockTarget::Storage => (glow::SHADER_STORAGE_BLOCK, glow::BUFFER_VARIABLE),
        BlockTarget::Uniform => (glow::UNIFORM_BLOCK, glow::UNIFORM),
        BlockTarget::Counters => (glow::ATOMIC_COUNTER_BUFFER, glow::UNIFORM),
    };
    Interfaces { blocks, members }
}

fn block(program: &impl ProgramResources, target: BlockTarget, index: u32) -> Block {
    let interfaces = interfaces(target);
    let indices = program.members(interfaces.blocks, index).into_iter();
    let mut members: Vec<Member> = indices
        .filter_map(|index| member(program, interfaces.members, index))
        .collect();
    members.sort_by_key(|member| member.offset);
    let name = match (target, members.first()) {
        // A counter buffer has no name, so it goes by that of its first counter.
        (BlockTarget::Counters, Some(first)) => root_of(&first.name).to_owned(),
        (BlockTarget::Counters, None) => String::new(),
        _ => program.name(interfaces.blocks, index),
    };
    let binding = program.property(interfaces.blocks, index, glow::BUFFER_BINDING) as u32;
    Block {
        name,
        target,
        index,
        binding,
        members,
    }
}

/// `None` for a type that is no scalar, vector, matrix or counter.
fn member(program: &impl ProgramResources, interface: u32, index: u32) -> Option<Member> {
    // GL answers -1 for what does not apply, such as the offset of a uniform in no block.
    let property = |property| program.property(interface, index, property).max(0) as usize;
    let ty = match property(glow::TYPE) as u32 {
        glow::UNSIGNED_INT_ATOMIC_COUNTER => Scalar::Uint.into(),
        other => enums::numeric(other)?,
    };
    let leaf = match property(glow::MATRIX_STRIDE) {
        0 => Leaf::tight(ty),
        stride => Leaf::new(ty, stride, property(glow::IS_ROW_MAJOR) != 0),
    };
    let outer = (interface == glow::BUFFER_VARIABLE).then(|| {
        (
            property(glow::TOP_LEVEL_ARRAY_SIZE),
            property(glow::TOP_LEVEL_ARRAY_STRIDE),
        )
    });
    Some(Member {
        name: program.name(interface, index),
        leaf,
        offset: property(glow::OFFSET),
        len: property(glow::ARRAY_SIZE),
        stride: property(glow::ARRAY_STRIDE),
        outer,
    })
}
