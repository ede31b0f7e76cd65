//! Joins what the source declares with what the driver reflects. Where they differ, the driver is right.

use crate::model::interface::root_of;
use crate::model::{
    Access, BlockTarget, Field, Interface, Layout, Member, Reflection, Role, Uniform, Variable,
};

pub fn join(mut interface: Interface, reflection: &Reflection) -> Interface {
    interface.local_size = reflection.local_size;
    for opaque in &reflection.opaques {
        let access = if matches!(opaque.role, Role::Image { .. }) {
            Access::all()
        } else {
            Access::READ
        };
        find_or_add(
            &mut interface,
            Variable::new(opaque.name.clone(), opaque.role.clone(), None, access),
        );
    }
    for block in &reflection.blocks {
        // Members of a block with an instance name are listed as `Block.member`.
        let prefix = format!("{}.", root_of(&block.name));
        let unprefixed = |member: &Member| Member {
            name: member.name.trim_start_matches(&prefix).to_owned(),
            ..member.clone()
        };
        let members: Vec<Member> = block.members.iter().map(unprefixed).collect();
        let (role, access): (fn(Layout) -> Role, _) = match block.target {
            BlockTarget::Storage => (Role::Storage, Access::all()),
            BlockTarget::Uniform => (Role::Uniform, Access::READ),
            BlockTarget::Counters => (Role::Counters, Access::ATOMIC),
        };
        let reflected = Variable::new(
            block.name.clone(),
            role(layout_of(&members)),
            Some(block.binding),
            access,
        );
        let variable = find_or_add(&mut interface, reflected.clone());
        if !variable
            .role
            .layout()
            .is_some_and(|declared| members.iter().all(|member| agrees(declared, member)))
        {
            (variable.role, variable.member_access) = (reflected.role, Vec::new());
        }
    }
    for Field { name, layout, .. } in layout_of(&reflection.uniforms).fields() {
        match interface
            .uniforms
            .iter_mut()
            .find(|uniform| uniform.name == *name)
        {
            Some(declared) => declared.active = true,
            // Nothing is known of its initialiser, so it draws no warning.
            None => interface.uniforms.push(Uniform {
                name: name.clone(),
                layout: layout.clone(),
                active: true,
                has_initialiser: true,
                place: None,
            }),
        }
    }
    interface
}

fn find_or_add(interface: &mut Interface, reflected: Variable) -> &mut Variable {
    let same = |declared: &Variable| {
        let is_counter = matches!(reflected.role, Role::Counters(_));
        declared.role.shares_units_with(&reflected.role)
            && if is_counter {
                declared.binding == reflected.binding
            } else {
                declared.name == reflected.name
            }
    };
    let index = interface
        .variables
        .iter()
        .position(same)
        .unwrap_or_else(|| {
            interface.variables.push(reflected);
            interface.variables.len() - 1
        });
    interface.variables[index].active = true;
    &mut interface.variables[index]
}

fn agrees(declared: &Layout, member: &Member) -> bool {
    let stride_of = |path: &str| match declared.resolve(path) {
        Some((_, Layout::Array { stride, .. })) => Some(*stride),
        _ => None,
    };
    let inner = member
        .name
        .strip_suffix("[0]")
        .is_none_or(|array| stride_of(array) == Some(member.stride));
    let outer = member
        .outer
        .zip(stride_of(root_of(&member.name)))
        .is_none_or(|((_, stride), declared)| stride == 0 || stride == declared);
    inner
        && outer
        && declared.resolve(&member.name) == Some((member.offset, &Layout::Leaf(member.leaf)))
}

/// The tree that a flat list of names such as `items[0].weights[0]` stands for.
fn layout_of(members: &[Member]) -> Layout {
    let paths: Vec<Path> = members
        .iter()
        .map(|member| (member.name.split(['.', '[']).collect(), member))
        .collect();
    if paths.is_empty() {
        Layout::Struct(Vec::new())
    } else {
        tree(&paths.iter().collect::<Vec<_>>(), 0, 0)
    }
}

type Path<'a> = (Vec<&'a str>, &'a Member);

fn start(paths: &[&Path]) -> usize {
    paths
        .iter()
        .map(|(_, member)| member.offset)
        .min()
        .unwrap_or(0)
}

/// The layout of what lies at `base`, from the paths that share their first `depth` parts.
fn tree(paths: &[&Path], depth: usize, base: usize) -> Layout {
    let (first_parts, first) = paths[0];
    let mut groups: Vec<(&str, Vec<&Path>)> = Vec::new();
    for &path in paths {
        let Some(&part) = path.0.get(depth) else {
            return Layout::Leaf(first.leaf);
        };
        match groups.iter_mut().rfind(|(name, _)| *name == part) {
            Some((_, group)) => group.push(path),
            None => groups.push((part, vec![path])),
        }
    }
    let index = |part: &str| part.strip_suffix(']')?.parse::<usize>().ok();
    let Some(lowest) = index(groups[0].0) else {
        let field = |(name, group): &(&str, Vec<&Path>)| Field {
            name: (*name).to_owned(),
            offset: start(group).saturating_sub(base),
            layout: tree(group, depth + 1, start(group)),
        };
        return Layout::Struct(groups.iter().map(field).collect());
    };
    let element = tree(&groups[0].1, depth + 1, base);
    let (last_part, last_group) = &groups[groups.len() - 1];
    let highest = index(last_part).unwrap_or(lowest);
    let (len, stride) = match first.outer {
        _ if first_parts.len() == depth + 1 => (first.len, first.stride),
        Some(outer) if depth == 1 => outer,
        _ => (
            highest + 1,
            start(last_group)
                .saturating_sub(base)
                .checked_div(highest.saturating_sub(lowest))
                .unwrap_or(0),
        ),
    };
    Layout::Array {
        len: (len > 0).then_some(len),
        stride: if stride > 0 { stride } else { element.end() },
        element: Box::new(element),
    }
}
