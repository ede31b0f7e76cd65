//! Joins what the source declares with what the driver reflects.
//!
//! The source knows more: qualifiers, places, and the members that the driver dropped. So it is
//! kept, and only marked as active. Where the two differ, the driver is right.

use super::reflected_layout::layout_of;
use crate::model::interface::root_of;
use crate::model::reflection::Block;
use crate::model::{
    Access, BlockTarget, Field, Interface, Layout, Member, Reflection, Role, Uniform, Variable,
};

pub fn join(mut interface: Interface, reflection: &Reflection) -> Interface {
    interface.local_size = reflection.local_size;
    for opaque in &reflection.opaques {
        let access = match opaque.role {
            Role::Image { .. } => Access::all(),
            _ => Access::READ,
        };
        let reflected = Variable::new(opaque.name.clone(), opaque.role.clone(), None, access);
        activate(&mut interface, reflected);
    }
    for block in &reflection.blocks {
        join_block(&mut interface, block);
    }
    for field in layout_of(&reflection.uniforms).fields() {
        join_uniform(&mut interface, field);
    }
    interface
}

fn join_block(interface: &mut Interface, block: &Block) {
    // Members of a block with an instance name are listed as `Block.member`.
    let prefix = format!("{}.", root_of(&block.name));
    let unprefixed = |member: &Member| Member {
        name: member.name.trim_start_matches(&prefix).to_owned(),
        ..member.clone()
    };
    let members: Vec<Member> = block.members.iter().map(unprefixed).collect();
    let layout = layout_of(&members);
    // Of a block that the source does not show, whatever its kind allows must be assumed.
    let (role, access) = match block.target {
        BlockTarget::Storage => (Role::Storage(layout), Access::all()),
        BlockTarget::Uniform => (Role::Uniform(layout), Access::READ),
        BlockTarget::Counters => (Role::Counters(layout), Access::ATOMIC),
    };
    let reflected = Variable::new(
        block.name.clone(),
        role.clone(),
        Some(block.binding),
        access,
    );
    let variable = activate(interface, reflected);
    let is_confirmed = |declared| members.iter().all(|member| agrees(declared, member));
    if !variable.role.layout().is_some_and(is_confirmed) {
        variable.role = role;
        variable.member_access.clear();
    }
}

fn join_uniform(interface: &mut Interface, Field { name, layout, .. }: &Field) {
    let mut declared = interface.uniforms.iter_mut();
    match declared.find(|uniform| uniform.name == *name) {
        Some(declared) => declared.active = true,
        None => interface.uniforms.push(Uniform {
            name: name.clone(),
            layout: layout.clone(),
            active: true,
            // Nothing is known of its initialiser, so it draws no warning.
            has_initialiser: true,
            place: None,
        }),
    }
}

/// Marks a variable as active, and adds it first if the source did not show it.
fn activate(interface: &mut Interface, reflected: Variable) -> &mut Variable {
    let is_same = |declared: &Variable| match reflected.role {
        _ if !declared.role.shares_units_with(&reflected.role) => false,
        // The driver may have dropped the counter that gave a binding point its name.
        Role::Counters(_) => declared.binding == reflected.binding,
        _ => declared.name == reflected.name,
    };
    let variables = &mut interface.variables;
    let index = variables
        .iter()
        .position(is_same)
        .unwrap_or(variables.len());
    if index == variables.len() {
        variables.push(reflected);
    }
    variables[index].active = true;
    &mut variables[index]
}

/// Whether the driver puts a member where the source's layout does.
fn agrees(declared: &Layout, member: &Member) -> bool {
    let stride_of = |path: &str| match declared.resolve(path) {
        Some((_, Layout::Array { stride, .. })) => Some(*stride),
        _ => None,
    };
    let inner_agrees = match member.name.strip_suffix("[0]") {
        Some(array) => stride_of(array) == Some(member.stride),
        None => true,
    };
    let outer_agrees = match (member.outer, stride_of(root_of(&member.name))) {
        (Some((_, stride)), Some(declared)) => stride == 0 || stride == declared,
        _ => true,
    };
    let reflected = (member.offset, &Layout::Leaf(member.leaf));
    inner_agrees && outer_agrees && declared.resolve(&member.name) == Some(reflected)
}
