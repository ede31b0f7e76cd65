//! The interface that a shader's source declares, whether or not a driver keeps it all.

use std::collections::BTreeMap;
use std::ops::Range;

use super::addressing::Addresses;
use super::ast::{self, Module, Storage, VarId};
use super::layouts;
pub use super::layouts::tight;
use super::types::{Len, Type};
use super::unit::Unit;
use super::usage::{Handle, Usage};
use crate::model::{
    Access, Field, Interface, Layout, Leaf, Place, Role, Scalar, Uniform, Variable, bounds,
};

pub fn interface(unit: &Unit, module: &Module, usage: &Usage) -> Interface {
    let mut collector = Collector {
        unit,
        usage,
        addresses: Addresses::of(module, usage),
        interface: Interface {
            local_size: module.local_size,
            local_size_place: module
                .local_size_at
                .as_ref()
                .map(|tokens| unit.place(tokens)),
            ..Interface::default()
        },
        largest_shared: 0,
        counters: BTreeMap::new(),
    };
    for (id, variable) in module.variables.iter().enumerate() {
        match variable.storage {
            Storage::Shared if usage.is_used((id, 0)) => collector.add_shared(variable),
            Storage::UniformBlock | Storage::Buffer => collector.add_bindings(id, variable),
            Storage::Uniform if variable.ty.is_counter() => collector.add_counter(id, variable),
            Storage::Uniform => {
                collector.add_uniform(variable);
                collector.add_bindings(id, variable);
            }
            _ => {}
        }
    }
    let mut interface = collector.interface;
    interface.variables.extend(collector.counters.into_values());
    interface
}

struct Collector<'a> {
    unit: &'a Unit,
    usage: &'a Usage,
    addresses: Addresses,
    interface: Interface,
    largest_shared: u64,
    /// The counters of one binding point make one buffer.
    counters: BTreeMap<u32, Variable>,
}

impl Collector<'_> {
    fn place(&self, variable: &ast::Variable) -> Option<Place> {
        Some(self.unit.place(&(variable.token..variable.token + 1)))
    }

    fn add_shared(&mut self, variable: &ast::Variable) {
        let bytes = tight(&variable.ty).map_or(0, |layout| layout.end() as u64);
        self.interface.shared_bytes += bytes;
        if bytes > self.largest_shared {
            self.largest_shared = bytes;
            self.interface.shared_place = self.place(variable);
        }
    }

    fn add_uniform(&mut self, variable: &ast::Variable) {
        let Some(layout) = tight(&variable.ty) else {
            return;
        };
        self.interface.uniforms.push(Uniform {
            name: variable.name.to_string(),
            layout,
            active: false,
            has_initialiser: variable.has_initialiser,
            place: self.place(variable),
        });
    }

    /// Adds each block, image and sampler that the variable is or holds.
    fn add_bindings(&mut self, id: VarId, variable: &ast::Variable) {
        if !variable.is_block() && !variable.ty.holds_opaque() {
            return;
        }
        let first_binding = variable.qualifiers.number("binding");
        let instances = element_names(&variable.name, &variable.ty);
        let elements = elements(variable.outer_name(), &variable.ty);
        for (index, (name, ty)) in elements.into_iter().enumerate() {
            let Some(role) = role(variable, ty) else {
                continue;
            };
            let handle = (id, index);
            let binding = first_binding.map(|first| first.saturating_add(index as u32));
            let has_instance_name = variable.is_block() && !variable.name.is_empty();
            self.interface.variables.push(Variable {
                aliases: Vec::from_iter(has_instance_name.then(|| instances[index].clone())),
                member_access: self.member_access(variable, handle, &role),
                place: self.place(variable),
                named: self.usage.is_used(handle),
                addressing: self.addresses.of_variable(id),
                restrict: variable.is_restrict(),
                explicit_packing: variable.has_explicit_packing(),
                ..Variable::new(name, role, binding, self.usage.access(handle))
            });
        }
    }

    /// The bytes of each member of a block that is used, with what is done to them.
    fn member_access(
        &self,
        block: &ast::Variable,
        handle: Handle,
        role: &Role,
    ) -> Vec<(Range<usize>, Access)> {
        let bytes = |member: usize| {
            let name = &block.ty.innermost().members().get(member)?.name;
            let field = role.layout()?.field(name)?;
            Some(match field.layout {
                Layout::Array { len: None, .. } => field.offset..usize::MAX,
                _ => field.offset..field.offset + field.layout.end(),
            })
        };
        let used = self.usage.members(handle);
        used.filter_map(|(member, access)| Some((bytes(member?)?, access)))
            .collect()
    }

    fn add_counter(&mut self, id: VarId, counter: &ast::Variable) {
        let binding = counter.qualifiers.number("binding").unwrap_or(0);
        let (name, place) = (counter.name.to_string(), self.place(counter));
        let role = Role::Counters(Layout::Struct(Vec::new()));
        let buffer = self.counters.entry(binding).or_insert(Variable {
            place,
            ..Variable::new(name.clone(), role, Some(binding), Access::empty())
        });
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
            .extend((!fields.is_empty()).then(|| name.clone()));
        for element in 0..counter.ty.handles().min(bounds::OPAQUE_ELEMENTS) {
            buffer.access |= self.usage.access((id, element));
        }
        buffer.named = !buffer.access.is_empty();
        let layout = counter_layout(&counter.ty);
        fields.push(Field {
            name,
            offset,
            layout,
        });
    }
}

/// The role of one of a variable's elements, which is of type `ty`.
fn role(variable: &ast::Variable, ty: &Type) -> Option<Role> {
    match (variable.storage, ty.role()) {
        (Storage::Buffer, _) => layouts::of_block(variable).map(Role::Storage),
        (Storage::UniformBlock, _) => layouts::of_block(variable).map(Role::Uniform),
        (_, Some(Role::Image { kind, scalar, .. })) => Some(Role::Image {
            kind,
            scalar,
            format: variable.qualifiers.format(),
        }),
        (_, role) => role,
    }
}

/// The name of each handle of a variable, in order: `name`, `name[1]`, or `name[1].albedo`.
pub fn element_names(name: &str, ty: &Type) -> Vec<String> {
    elements(name, ty)
        .into_iter()
        .map(|(name, _)| name)
        .collect()
}

fn elements<'a>(name: &str, ty: &'a Type) -> Vec<(String, &'a Type)> {
    match ty {
        _ if ty.handles() > bounds::OPAQUE_ELEMENTS => Vec::new(),
        Type::Array(element, Len::Known(len)) => (0..*len)
            .flat_map(|index| elements(&format!("{name}[{index}]"), element))
            .collect(),
        Type::Array(..) => Vec::new(),
        Type::Struct(body) if ty.holds_opaque() => (body.members.iter())
            .filter(|member| member.ty.holds_opaque())
            .flat_map(|member| elements(&format!("{name}.{}", member.name), &member.ty))
            .collect(),
        _ => vec![(name.to_owned(), ty)],
    }
}

fn counter_layout(ty: &Type) -> Layout {
    let Type::Array(element, len) = ty else {
        return Layout::Leaf(Leaf::tight(Scalar::Uint.into()));
    };
    let element = counter_layout(element);
    Layout::Array {
        stride: element.end().min(1 << 30),
        element: Box::new(element),
        len: Some(if let Len::Known(len) = len { *len } else { 1 }),
    }
}
