//! Sets uniforms so that nothing carries over from one dispatch to the next.
//!
//! GL keeps a uniform's value in its program, but a step's uniforms are for that step alone. So the
//! initial value of each is read before it is first set, and put back when a step leaves it out.

use std::collections::HashMap;

use super::current::Current;
use super::program_queries::ProgramQueries;
use super::reflect::ProgramResources;
use crate::model::{Numeric, UniformValue};

/// Tightly packed components, with room for the largest uniform, a `dmat4`.
type Components = [u64; 16];

/// A uniform that has been set or asked about.
struct Known {
    /// Negative if the driver dropped it.
    location: i32,
    ty: Numeric,
    initial: Components,
    current: Components,
    /// The last call of `set` that named it.
    named_in: u64,
}

/// The uniforms of one program.
pub(super) struct Uniforms {
    program: glow::Program,
    known: HashMap<String, Known>,
    /// How often `set` has been called.
    calls: u64,
}

impl Uniforms {
    pub fn new(program: glow::Program) -> Self {
        Self {
            program,
            known: HashMap::new(),
            calls: 0,
        }
    }

    /// Each component's bits before anything was set.
    pub fn initial(&mut self, gl: &Current, name: &str, ty: Numeric) -> Vec<u64> {
        let bytes = bytemuck::cast_slice(&self.find(gl, name, ty).initial);
        let offsets = (0..ty.components()).map(|index| index * ty.scalar.bytes());
        offsets
            .filter_map(|offset| ty.scalar.read(bytes, offset))
            .collect()
    }

    /// Gives the program, which must be in use, these values, and every other uniform its initial
    /// one.
    pub fn set<'a>(&mut self, gl: &Current, values: impl Iterator<Item = &'a UniformValue>) {
        self.calls += 1;
        let call = self.calls;
        for value in values {
            let known = self.find(gl, &value.name, value.ty);
            known.named_in = call;
            known.update(gl, packed(value));
        }
        for left_out in self
            .known
            .values_mut()
            .filter(|known| known.named_in != call)
        {
            left_out.update(gl, left_out.initial);
        }
    }

    fn find(&mut self, gl: &Current, name: &str, ty: Numeric) -> &mut Known {
        // `entry` would allocate the name on every call.
        if !self.known.contains_key(name) {
            self.known
                .insert(name.to_owned(), Known::read(gl, self.program, name, ty));
        }
        self.known.get_mut(name).expect("it was just inserted")
    }
}

fn packed(UniformValue { ty, bits, .. }: &UniformValue) -> Components {
    let mut components = Components::default();
    let bytes = bytemuck::cast_slice_mut(&mut components);
    for (index, bits) in bits.iter().enumerate() {
        ty.scalar.write(bytes, index * ty.scalar.bytes(), *bits);
    }
    components
}

impl Known {
    fn read(gl: &Current, program: glow::Program, name: &str, ty: Numeric) -> Self {
        let location = ProgramQueries { gl, program }.location(name);
        let mut initial = Components::default();
        if location >= 0 {
            let get = gl.extra().uniforms.of(ty.scalar).get;
            // SAFETY: `gl` is current. A location is one element, never a whole array, and
            // `initial` has room for any such uniform in any type of component.
            unsafe { get(program.0.get(), location, initial.as_mut_ptr().cast()) };
        }
        Self {
            location,
            ty,
            initial,
            current: initial,
            named_in: 0,
        }
    }

    /// Calls GL only if the value changes.
    fn update(&mut self, gl: &Current, value: Components) {
        if self.location < 0 || self.current == value {
            return;
        }
        self.current = value;
        let Numeric {
            scalar,
            rows,
            columns,
        } = self.ty;
        let (functions, data) = (&gl.extra().uniforms, value.as_ptr().cast());
        let (count, transpose) = (1, glow::FALSE);
        // SAFETY: `gl` is current, and `value` is as large as any one uniform.
        unsafe {
            match columns {
                1 => functions.of(scalar).set_vector[rows - 1](self.location, count, data),
                _ => functions.set_matrix(scalar, columns, rows)(
                    self.location,
                    count,
                    transpose,
                    data,
                ),
            }
        }
    }
}
