//! The built-in variables of compute shaders. The scheduler fills them in for each group.
//!
//! A subgroup is a run of consecutive `gl_LocalInvocationIndex`, which is the usual choice.

use super::lowerer::{Lowerer, Value, scalars_of};
use crate::device::reference::behaviour::Freedom;
use crate::device::reference::machine::code::Input;
use crate::device::reference::machine::group::Group;
use crate::glsl::types::Type;

impl Lowerer<'_> {
    pub fn built_in_variable(&mut self, name: &str, ty: &Type) -> Value {
        let scalars = scalars_of(ty);
        let Some(input) = input(name) else {
            self.refuse(format!("`{name}`"));
            return self.zeros(&scalars);
        };
        let registers: Value = scalars
            .iter()
            .map(|&of| self.allocator.lasting(of))
            .collect();
        let inputs = registers.iter().enumerate();
        self.code
            .inputs
            .extend(inputs.map(|(component, &register)| (register, input, component)));
        registers
    }

    /// Notes that the current operation depends on how wide a subgroup is.
    pub fn note_subgroup_use(&mut self, name: &str) {
        self.varies(Freedom::SubgroupSize);
        if name.ends_with("ARB") && self.request.conditions.subgroup_size > 64 {
            self.refuse(format!(
                "`{name}` with subgroups of more than 64 invocations"
            ));
        }
    }
}

fn input(name: &str) -> Option<Input> {
    Some(match name {
        "gl_WorkGroupSize" | "gl_LocalGroupSizeARB" => {
            |group, _, axis| group.around.grid.local_size[axis].into()
        }
        "gl_NumWorkGroups" => |group, _, axis| group.around.grid.groups[axis].into(),
        "gl_WorkGroupID" => |group, _, axis| group.id[axis].into(),
        "gl_LocalInvocationID" => |group, lane, axis| group.local_ids[lane][axis].into(),
        "gl_GlobalInvocationID" => |group, lane, axis| {
            let first = group.id[axis] * group.around.grid.local_size[axis];
            (first + group.local_ids[lane][axis]).into()
        },
        "gl_LocalInvocationIndex" => |_, lane, _| lane as u64,
        "gl_SubgroupSize" | "gl_SubGroupSizeARB" => |group, _, _| width(group) as u64,
        "gl_NumSubgroups" => |group, _, _| group.registers.lanes.div_ceil(width(group)) as u64,
        "gl_SubgroupID" => |group, lane, _| (lane / width(group)) as u64,
        "gl_SubgroupInvocationID" | "gl_SubGroupInvocationARB" => {
            |group, lane, _| (lane % width(group)) as u64
        }
        // A 64-bit register takes the two words from its component on.
        "gl_SubgroupEqMask" | "gl_SubGroupEqMaskARB" => |g, lane, at| mask(g, lane, at, usize::eq),
        "gl_SubgroupGeMask" | "gl_SubGroupGeMaskARB" => |g, lane, at| mask(g, lane, at, usize::ge),
        "gl_SubgroupGtMask" | "gl_SubGroupGtMaskARB" => |g, lane, at| mask(g, lane, at, usize::gt),
        "gl_SubgroupLeMask" | "gl_SubGroupLeMaskARB" => |g, lane, at| mask(g, lane, at, usize::le),
        "gl_SubgroupLtMask" | "gl_SubGroupLtMaskARB" => |g, lane, at| mask(g, lane, at, usize::lt),
        _ => return None,
    })
}

fn width(group: &Group) -> usize {
    group.around.subgroup_size
}

/// A bit for each lane of the subgroup that stands so to this one, from one word on.
fn mask(group: &Group, lane: usize, word: usize, stands: fn(&usize, &usize) -> bool) -> u64 {
    let others = (32 * word..width(group)).take(64);
    let bits = others.filter(|other| stands(other, &(lane % width(group))));
    bits.map(|other| 1 << (other - 32 * word)).sum()
}
