//! Turns a shader's typed tree into the machine's flat code.
//!
//! A value is the list of the registers of its scalars: arrays and structs in order, matrices
//! column by column. So a swizzle or a constructor costs nothing, and an operation on a vector
//! becomes one instruction for each component. Every call is inlined, since GLSL has no recursion.
//!
//! The [`Lowerer`] walks the tree once, and each file here has its methods for one kind of node.
//! What is bound is known by then, so sizes and formats are constants in the code.

mod allocator;
mod arithmetic;
mod atomics;
mod built_in_variables;
mod calls;
mod expressions;
mod functions;
mod geometry;
mod images;
mod lowerer;
mod marks;
mod memory;
mod packing;
mod places;
mod precision;
mod statements;
mod subgroups;
mod textures;
mod variations;

pub use self::calls::MOST_PRINT_WORDS;
use self::lowerer::Lowerer;

pub use self::lowerer::{Binding, Conditions, Request};
use super::machine::code::Code;
use super::marks::{Lifetime, Mark};
use crate::glsl;
use crate::model::Result;
use crate::sanitize::instrumented::Tables;
use std::mem::take;

/// A shader that is ready to run, and the tables that its findings are worded from.
pub struct Lowered {
    pub code: Code,
    pub tables: Tables,
    /// These two are empty unless the code is marked.
    pub marks: Vec<Mark>,
    pub lifetimes: Vec<Lifetime>,
}

pub fn lower(request: Request) -> Result<Lowered> {
    glsl::on_deep_stack(|| {
        let mut lowerer = Lowerer::new(request);
        lowerer.whole_shader();
        let (marks, lifetimes) = (take(&mut lowerer.marks), take(&mut lowerer.lifetimes));
        let (code, tables) = lowerer.finish()?;
        Ok(Lowered {
            code,
            tables,
            marks,
            lifetimes,
        })
    })
}
