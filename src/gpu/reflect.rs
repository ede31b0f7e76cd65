//! What the driver says of a linked program.

use super::{Context, enums};
use crate::model::reflection::{Block, Opaque};
use crate::model::{BlockTarget, Leaf, Member, Reflection, Scalar};

struct Asker<'a> {
    context: &'a Context,
    program: u32,
}

impl Asker<'_> {
    fn indices(&self, interface: u32) -> std::ops::Range<u32> {
        let mut count = 0;
        unsafe {
            (self.context.extra().get_interface)(
                self.program,
                interface,
                glow::ACTIVE_RESOURCES,
                &raw mut count,
            )
        };
        0..count as u32
    }

    fn ask<const N: usize>(&self, interface: u32, index: u32, properties: [u32; N]) -> [i32; N] {
        let (mut values, len) = ([0; N], N as i32);
        // SAFETY: both arrays have the length that GL is told.
        unsafe {
            let get = self.context.extra().get_resource;
            get(
                self.program,
                interface,
                index,
                len,
                properties.as_ptr(),
                len,
                std::ptr::null_mut(),
                values.as_mut_ptr(),
            );
        }
        values
    }

    fn name(&self, interface: u32, index: u32) -> String {
        let [room] = self.ask(interface, index, [glow::NAME_LENGTH]);
        let (mut name, mut len) = (vec![0; room.max(0) as usize], 0);
        // SAFETY: `name` has the room that GL is told.
        unsafe {
            (self.context.extra().get_resource_name)(
                self.program,
                interface,
                index,
                name.len() as i32,
                &raw mut len,
                name.as_mut_ptr(),
            )
        };
        name.truncate(len as usize);
        String::from_utf8_lossy(&name).into_owned()
    }

    fn member(&self, interface: u32, index: u32) -> Option<Member> {
        use glow::{ARRAY_SIZE, ARRAY_STRIDE, IS_ROW_MAJOR, MATRIX_STRIDE, OFFSET, TYPE};
        let properties = [
            TYPE,
            OFFSET,
            ARRAY_SIZE,
            ARRAY_STRIDE,
            MATRIX_STRIDE,
            IS_ROW_MAJOR,
        ];
        let [gl_type, offset, len, stride, matrix_stride, row_major] = self
            .ask(interface, index, properties)
            .map(|v| v.max(0) as usize);
        let ty = match gl_type as u32 {
            glow::UNSIGNED_INT_ATOMIC_COUNTER => Scalar::Uint.into(),
            other => enums::numeric(other)?,
        };
        let outer = (interface == glow::BUFFER_VARIABLE).then(|| {
            let [len, stride] = self.ask(
                interface,
                index,
                [glow::TOP_LEVEL_ARRAY_SIZE, glow::TOP_LEVEL_ARRAY_STRIDE],
            );
            (len as usize, stride as usize)
        });
        let leaf = if matrix_stride == 0 {
            Leaf::tight(ty)
        } else {
            Leaf::new(ty, matrix_stride, row_major != 0)
        };
        Some(Member {
            name: self.name(interface, index),
            leaf,
            offset,
            len,
            stride,
            outer,
        })
    }

    fn blocks(&self, target: BlockTarget, interface: u32, members: u32) -> Vec<Block> {
        let block = |index| {
            let [binding, count] = self.ask(
                interface,
                index,
                [glow::BUFFER_BINDING, glow::NUM_ACTIVE_VARIABLES],
            );
            let mut indices = vec![0; count.max(0) as usize];
            // SAFETY: `indices` has the room that GL is told.
            unsafe {
                let (get, property) = (self.context.extra().get_resource, glow::ACTIVE_VARIABLES);
                get(
                    self.program,
                    interface,
                    index,
                    1,
                    &raw const property,
                    indices.len() as i32,
                    std::ptr::null_mut(),
                    indices.as_mut_ptr(),
                );
            }
            let mut members: Vec<_> = indices
                .into_iter()
                .filter_map(|member| self.member(members, member as u32))
                .collect();
            members.sort_by_key(|member| member.offset);
            let name = match target {
                BlockTarget::Counters => members
                    .first()
                    .map_or("", |first| first.name.split('[').next().unwrap_or(""))
                    .to_owned(),
                _ => self.name(interface, index),
            };
            Block {
                name,
                target,
                index,
                binding: binding as u32,
                members,
            }
        };
        self.indices(interface).map(block).collect()
    }

    fn default_block(&self, reflection: &mut Reflection) {
        for index in self.indices(glow::UNIFORM) {
            let [location, gl_type, len] = self.ask(
                glow::UNIFORM,
                index,
                [glow::LOCATION, glow::TYPE, glow::ARRAY_SIZE],
            );
            // Members of blocks, counters and built-ins have no location.
            if location < 0 {
                continue;
            }
            let name = self.name(glow::UNIFORM, index);
            let Some(role) = enums::opaque_role(gl_type as u32) else {
                match self.member(glow::UNIFORM, index) {
                    Some(member) => reflection.uniforms.push(member),
                    None => reflection.unsupported.push(name),
                }
                continue;
            };
            for element in 0..len {
                let name = name
                    .strip_suffix("[0]")
                    .map_or(name.clone(), |stem| format!("{stem}[{element}]"));
                let location = super::uniforms::locate(self.context, self.program, &name);
                if location >= 0 {
                    reflection.opaques.push(Opaque {
                        name,
                        role: role.clone(),
                        location,
                    });
                }
            }
        }
    }
}

pub(super) fn reflect(context: &Context, program: glow::Program) -> Reflection {
    let asker = Asker {
        context,
        program: program.0.get(),
    };
    let mut size = [0; 3];
    // SAFETY: the size is three integers.
    unsafe {
        (context.extra().get_program)(
            asker.program,
            glow::COMPUTE_WORK_GROUP_SIZE,
            size.as_mut_ptr(),
        )
    };
    // The query is an error for a variable size, which is how that shows.
    let fixed = context.check().is_ok() && size[0] > 0;
    let mut reflection = Reflection {
        local_size: fixed.then(|| size.map(|side| side as u32)),
        ..Reflection::default()
    };
    asker.default_block(&mut reflection);
    reflection.blocks = [
        asker.blocks(
            BlockTarget::Storage,
            glow::SHADER_STORAGE_BLOCK,
            glow::BUFFER_VARIABLE,
        ),
        asker.blocks(BlockTarget::Uniform, glow::UNIFORM_BLOCK, glow::UNIFORM),
        asker.blocks(
            BlockTarget::Counters,
            glow::ATOMIC_COUNTER_BUFFER,
            glow::UNIFORM,
        ),
    ]
    .concat();
    reflection
}
