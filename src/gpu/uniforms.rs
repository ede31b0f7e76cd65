//! Sets uniforms so that nothing carries over from one dispatch to the next.

use std::collections::HashMap;

use glow::HasContext;

use super::Context;
use crate::model::{Numeric, Scalar, UniformValue};

/// Room for the largest uniform, a `dmat4`.
type Raw = [u64; 16];

struct Known {
    location: i32,
    ty: Numeric,
    initial: Raw,
    current: Raw,
    /// The last call of `set` that named it.
    named_in: u64,
}

#[derive(Default)]
pub(super) struct Uniforms {
    known: HashMap<String, Known>,
    calls: u64,
}

pub(super) fn locate(context: &Context, program: u32, name: &str) -> i32 {
    let program = std::num::NonZeroU32::new(program)
        .map(glow::NativeProgram)
        .filter(|_| !name.contains('\0'));
    program
        .and_then(|program| unsafe { context.gl().get_uniform_location(program, name) })
        .map_or(-1, |found| found.0 as i32)
}

/// Indexes the tables of functions. Booleans go as integers.
fn family(scalar: Scalar) -> usize {
    (scalar as usize).saturating_sub(1)
}

impl Uniforms {
    fn find(&mut self, context: &Context, program: u32, name: &str, ty: Numeric) -> &mut Known {
        if !self.known.contains_key(name) {
            let (location, mut initial) = (locate(context, program, name), Raw::default());
            if location >= 0 {
                // SAFETY: `Raw` holds any uniform in any component type.
                unsafe {
                    (context.extra().get_uniform[family(ty.scalar)])(
                        program,
                        location,
                        initial.as_mut_ptr().cast(),
                    )
                };
            }
            self.known.insert(
                name.to_owned(),
                Known {
                    location,
                    ty,
                    initial,
                    current: initial,
                    named_in: 0,
                },
            );
        }
        self.known.get_mut(name).expect("it was just inserted")
    }

    /// Each component's bits before anything was set.
    pub fn initial(
        &mut self,
        context: &Context,
        program: u32,
        name: &str,
        ty: Numeric,
    ) -> Vec<u64> {
        let bytes = bytemuck::cast_slice(&self.find(context, program, name, ty).initial);
        (0..ty.components())
            .filter_map(|i| ty.scalar.read(bytes, i * ty.scalar.bytes()))
            .collect()
    }

    /// Gives the program in use these values, and every other uniform its initial one.
    pub fn set<'a>(
        &mut self,
        context: &Context,
        program: u32,
        values: impl Iterator<Item = &'a UniformValue>,
    ) {
        self.calls += 1;
        let call = self.calls;
        for UniformValue { name, ty, bits } in values {
            let mut raw = Raw::default();
            for (i, bits) in bits.iter().enumerate() {
                ty.scalar.write(
                    bytemuck::cast_slice_mut(&mut raw),
                    i * ty.scalar.bytes(),
                    *bits,
                );
            }
            let known = self.find(context, program, name, *ty);
            known.named_in = call;
            known.update(context, raw);
        }
        self.known
            .values_mut()
            .filter(|known| known.named_in != call)
            .for_each(|known| known.update(context, known.initial));
    }
}

impl Known {
    fn update(&mut self, context: &Context, raw: Raw) {
        if self.location < 0 || std::mem::replace(&mut self.current, raw) == raw {
            return;
        }
        let (
            Numeric {
                scalar,
                rows,
                columns,
            },
            extra,
            data,
        ) = (self.ty, context.extra(), raw.as_ptr().cast());
        // SAFETY: `raw` holds one uniform of any type.
        unsafe {
            match columns {
                1 => extra.uniform_vector[family(scalar)][rows - 1](self.location, 1, data),
                _ => extra.uniform_matrix[usize::from(scalar == Scalar::Double)][columns - 2]
                    [rows - 2](self.location, 1, 0, data),
            }
        }
    }
}
