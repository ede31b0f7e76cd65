//! The user's shader, as the front end understands it.

use std::borrow::Cow;

use crate::glsl::Unit;
use crate::glsl::ast::{Loop, Module, StmtKind, Tokens};
use crate::glsl::builtins::unhiding_name;
use crate::glsl::usage::Usage;

#[derive(Clone, Copy)]
pub struct Shader<'a> {
    pub unit: &'a Unit,
    pub module: &'a Module,
    pub usage: &'a Usage,
}

impl<'a> Shader<'a> {
    /// From the outermost in.
    pub fn loops_around(&self, code: &Tokens) -> Vec<&'a Loop> {
        let mut loops = Vec::new();
        for function in self.usage.code(self.module) {
            function.walk(&mut |statement| match &statement.kind {
                StmtKind::Loop(repeat) if statement.tokens.contains(&code.start) => {
                    loops.push(&**repeat)
                }
                _ => {}
            });
        }
        loops
    }

    /// One of the user's tokens, as generated code has it.
    pub fn token(&self, index: usize) -> Cow<'a, str> {
        let text = self.unit.plain_text(index);
        match self.module.hiding_names.contains(&index) {
            true => unhiding_name(text),
            false => text.into(),
        }
    }
}
