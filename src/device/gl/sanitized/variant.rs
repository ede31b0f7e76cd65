//! One way of instrumenting a program, and its compiled form.

use std::rc::Rc;

use super::obstacle::Obstacle;
use crate::device::gl::compiler::Compiler;
use crate::gpu::Program;
use crate::sanitize::Instrumented;
use crate::sanitize::recorders::Recorders;

pub struct Variant {
    pub instrumented: Instrumented,
    pub compiled: Compiled,
}

impl Variant {
    pub fn new(instrumented: Instrumented) -> Self {
        Self {
            instrumented,
            compiled: Compiled::default(),
        }
    }
}

#[derive(Default)]
pub struct Compiled {
    /// They stay enabled, as the next dispatch will probably need them too.
    recorders: Recorders,
    /// Compiled with those, on demand.
    program: Option<Rc<Program>>,
    /// How many dispatches have had their faults named without recorders.
    pub replays: usize,
}

impl Compiled {
    pub fn has_recorders(&self) -> bool {
        !self.recorders.is_empty()
    }

    /// Tells whether any of them was not yet enabled.
    pub fn enable(&mut self, recorders: &Recorders) -> bool {
        let is_new = self.recorders.add(recorders);
        if is_new {
            self.program = None;
        }
        is_new
    }

    pub fn program(
        &mut self,
        compiler: &Compiler,
        instrumented: &Instrumented,
    ) -> Result<Rc<Program>, Obstacle> {
        if let Some(program) = &self.program {
            return Ok(Rc::clone(program));
        }
        let program = compile(compiler, instrumented.source(&self.recorders))?;
        Ok(Rc::clone(self.program.insert(program)))
    }
}

/// Compiles a shader that glassay wrote. If the driver refuses it, the user's is not to blame.
pub fn compile(compiler: &Compiler, source: String) -> Result<Rc<Program>, Obstacle> {
    compiler.program(vec![source])?.map_err(|log| {
        let first_error = log.text.lines().find(|line| line.contains("error"));
        let reason = first_error.unwrap_or(&log.text).trim();
        Obstacle::not_checked(format!(
            "the driver refused the instrumented shader: {reason}"
        ))
    })
}
