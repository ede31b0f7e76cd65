//! What each name means at the point that the parser has reached (GLSL 4.60, section 4.2).
//!
//! Variables, types and functions share one space of names. The built-in functions lie outside
//! the global scope: a variable or a type hides them, and a function adds to their overloads.

use std::collections::HashMap;
use std::rc::Rc;

use crate::glsl::ast::{FunctionId, VarId};
use crate::glsl::types::Type;

#[derive(Clone)]
pub enum Symbol {
    Variable(VarId),
    /// A member of a block that has no instance name.
    Member(VarId, usize),
    Type(Type),
    Functions(Vec<FunctionId>),
}

#[derive(Default)]
pub struct Scopes {
    global: HashMap<Rc<str>, Symbol>,
    /// The innermost is last.
    local: Vec<HashMap<Rc<str>, Symbol>>,
}

impl Scopes {
    pub fn is_global(&self) -> bool {
        self.local.is_empty()
    }

    pub fn enter(&mut self) {
        self.local.push(HashMap::new());
    }

    pub fn leave(&mut self) {
        self.local.pop();
    }

    pub fn lookup(&self, name: &str) -> Option<&Symbol> {
        let local = self.local.iter().rev().find_map(|scope| scope.get(name));
        local.or_else(|| self.global(name))
    }

    pub fn global(&self, name: &str) -> Option<&Symbol> {
        self.global.get(name)
    }

    pub fn innermost(&self, name: &str) -> Option<&Symbol> {
        self.local.last().unwrap_or(&self.global).get(name)
    }

    /// Gives what the name meant in the same scope before. Functions are always global.
    pub fn bind(&mut self, name: Rc<str>, symbol: Symbol) -> Option<Symbol> {
        match (&symbol, self.local.last_mut()) {
            (Symbol::Functions(_), _) | (_, None) => self.global.insert(name, symbol),
            (_, Some(scope)) => scope.insert(name, symbol),
        }
    }
}
