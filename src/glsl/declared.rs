//! The interface that a shader's source declares, whether or not a driver keeps it all.

use std::collections::BTreeMap;

use super::Unit;
use super::addressing::Addresses;
use super::ast::{self, Module, Storage};
use super::layouts::{self, Rules};
use super::types::{Len, Qualifiers, Type};
use super::usage::Usage;
use crate::model::{
    Access, Field, Interface, Layout, Leaf, Role, Scalar, Uniform, Variable, bounds,
};

pub fn interface(unit: &Unit, module: &Module, usage: &Usage) -> Interface {
    let place = |variable: &ast::Variable| Some(unit.place(&(variable.token..variable.token + 1)));
    let mut interface = Interface {
        local_size: module.local_size,
        ..Interface::default()
    };
    interface.local_size_place = module
        .local_size_at
        .as_ref()
        .map(|tokens| unit.place(tokens));
    let (mut largest_shared, mut counters) = (0, BTreeMap::new());
    let addresses = Addresses::of(module, usage);
    for (id, variable) in module.variables.iter().enumerate() {
        match (variable.storage, role(variable)) {
            (Storage::Shared, _) if usage.is_used((id, 0)) => {
                let bytes = tight(&variable.ty).map_or(0, |layout| layout.end() as u64);
                interface.shared_bytes += bytes;
                if bytes > largest_shared {
                    (largest_shared, interface.shared_place) = (bytes, place(variable));
                }
            }
            (Storage::Uniform | Storage::UniformBlock | Storage::Buffer, Some(role)) => {
                let instances = element_names(&variable.name, &variable.ty);
                for (element, name) in element_names(variable.outer_name(), &variable.ty)
                    .into_iter()
                    .enumerate()
                {
                    let binding = variable
                        .qualifiers
                        .number("binding")
                        .map(|first| first.saturating_add(element as u32));
                    let mut declared =
                        Variable::new(name, role.clone(), binding, usage.access((id, element)));
                    declared.aliases.extend(
                        (variable.is_block() && !variable.name.is_empty())
                            .then(|| instances[element].clone()),
                    );
                    declared.member_access =
                        member_access(variable, &role, usage.members((id, element)));
                    interface.variables.push(Variable {
                        place: place(variable),
                        named: usage.is_used((id, element)),
                        addressing: addresses.of_variable(id),
                        ..declared
                    });
                }
            }
            (Storage::Uniform, None)
                if *variable.ty.innermost() == Type::Opaque("atomic_uint".into()) =>
            {
                let binding = variable.qualifiers.number("binding").unwrap_or(0);
                let fresh = Variable::new(
                    variable.name.to_string(),
                    Role::Counters(Layout::Struct(Vec::new())),
                    Some(binding),
                    Access::empty(),
                );
                let buffer = counters.entry(binding).or_insert(Variable {
                    place: place(variable),
                    ..fresh
                });
                let elements = variable
                    .ty
                    .elements()
                    .unwrap_or(1)
                    .min(bounds::OPAQUE_ELEMENTS);
                add_counter(
                    buffer,
                    variable,
                    (0..elements)
                        .map(|element| usage.access((id, element)))
                        .collect(),
                );
            }
            (Storage::Uniform, None) => {
                interface
                    .uniforms
                    .extend(tight(&variable.ty).map(|layout| Uniform {
                        name: variable.name.to_string(),
                        layout,
                        active: false,
                        has_initialiser: variable.has_initialiser,
                        place: place(variable),
                    }))
            }
            _ => {}
        }
    }
    interface.variables.extend(counters.into_values());
    interface
}

pub fn tight(ty: &Type) -> Option<Layout> {
    layouts::of(ty, Rules::Tight, &Qualifiers::default())
}

/// A `shared` or `packed` block is laid out as std140 here, until the driver says otherwise.
fn role(variable: &ast::Variable) -> Option<Role> {
    let qualifiers = &variable.qualifiers;
    let is_std430 = qualifiers.last_of(&["std140", "std430", "shared", "packed"]) == Some("std430");
    let layout = || {
        layouts::of(
            variable.ty.innermost(),
            if is_std430 {
                Rules::Std430
            } else {
                Rules::Std140
            },
            qualifiers,
        )
    };
    match (variable.storage, variable.ty.role()) {
        (Storage::Buffer, _) => layout().map(Role::Storage),
        (Storage::UniformBlock, _) => layout().map(Role::Uniform),
        (_, Some(Role::Image { kind, scalar, .. })) => Some(Role::Image {
            kind,
            scalar,
            format: qualifiers.format(),
        }),
        (_, role) => role,
    }
}

/// `name`, or `name[0]`, `name[1]` and so on through all dimensions.
pub fn element_names(name: &str, ty: &Type) -> Vec<String> {
    match ty {
        Type::Array(element, Len::Known(len))
            if ty
                .elements()
                .is_some_and(|count| count <= bounds::OPAQUE_ELEMENTS) =>
        {
            (0..*len)
                .flat_map(|index| element_names(&format!("{name}[{index}]"), element))
                .collect()
        }
        Type::Array(..) => Vec::new(),
        _ => vec![name.to_owned()],
    }
}

fn member_access(
    variable: &ast::Variable,
    role: &Role,
    used: impl Iterator<Item = (Option<usize>, Access)>,
) -> Vec<(std::ops::Range<usize>, Access)> {
    let range = |member: usize| {
        let field = role
            .layout()?
            .field(&variable.ty.innermost().members().get(member)?.name)?;
        let is_open = matches!(field.layout, Layout::Array { len: None, .. });
        Some(
            field.offset..if is_open {
                usize::MAX
            } else {
                field.offset + field.layout.end()
            },
        )
    };
    used.filter_map(|(member, access)| Some((range(member?)?, access)))
        .collect()
}

fn add_counter(buffer: &mut Variable, counter: &ast::Variable, access: Access) {
    fn layout(ty: &Type) -> Layout {
        match ty {
            Type::Array(element, len) => {
                let element = layout(element);
                let len = if let Len::Known(len) = len { *len } else { 1 };
                Layout::Array {
                    stride: element.end().min(1 << 30),
                    element: Box::new(element),
                    len: Some(len),
                }
            }
            _ => Layout::Leaf(Leaf::tight(Scalar::Uint.into())),
        }
    }
    let Role::Counters(Layout::Struct(fields)) = &mut buffer.role else {
        return;
    };
    let next = fields
        .last()
        .map_or(0, |last| last.offset.saturating_add(last.layout.end()));
    let offset = counter
        .qualifiers
        .number("offset")
        .map_or(next, |offset| offset as usize);
    buffer
        .aliases
        .extend((!fields.is_empty()).then(|| counter.name.to_string()));
    buffer.access |= access;
    buffer.named = !buffer.access.is_empty();
    fields.push(Field {
        name: counter.name.to_string(),
        offset,
        layout: layout(&counter.ty),
    });
}
