//! Builds the typed tree, resolving names and types as it goes, since GLSL declares before use.
//!
//! A driver may accept what GLSL forbids, and such a shader should still be sanitized. So only
//! what cannot be read at all ends the parse. Every other fault is noted in the module, and an
//! expression whose type it spoils has the unknown type, which satisfies every later rule.

mod calls;
mod declarations;
mod expressions;
mod functions;
mod literals;
mod parser;
mod primaries;
mod qualifiers;
mod scopes;
mod statements;
mod types;

use self::parser::Parser;
pub use self::parser::{Cause, ParseError};
use super::ast::Module;
use super::stack::on_deep_stack;
use super::unit::Unit;

pub fn parse(unit: &Unit) -> Result<Module, ParseError> {
    on_deep_stack(|| {
        let mut parser = Parser::new(unit);
        parser.declare_built_in_variables();
        while parser.at < unit.tokens.len() {
            let item = parser.item()?;
            parser.module.items.push(item);
        }
        Ok(parser.module)
    })
}
