//! What each label stands for.

use crate::glsl::ast::Tokens;
use crate::glsl::types::Type;

/// An infinity that is a constant, or that came from outside the shader. Zero is no label at all.
pub const DELIBERATE: u32 = 1;

/// The labels from here up are of values that were never set. They are the highest, so they win.
pub const FIRST_UNSET: u32 = 1 << 30;

#[derive(Clone, Copy, PartialEq)]
pub enum Holder {
    Variable,
    OutParameter,
    /// Of a function that ended without `return`.
    Result,
}

/// Something that starts with no value. Each of its scalars has a label of its own.
pub struct Unset {
    pub holder: Holder,
    pub name: String,
    /// Its name in its declaration.
    pub tokens: Tokens,
    pub ty: Type,
}

#[derive(Default)]
pub struct Origins {
    /// Each with the label of its first scalar.
    unset: Vec<(u32, Unset)>,
    /// The operations that can make an infinity.
    operations: Vec<Tokens>,
}

impl Origins {
    /// Gives the label of its first scalar.
    pub fn add_unset(&mut self, unset: Unset) -> u32 {
        let after = |(first, last): &(u32, Unset)| first + last.ty.scalars().unwrap_or(0) as u32;
        let first = self.unset.last().map_or(FIRST_UNSET, after);
        self.unset.push((first, unset));
        first
    }

    pub fn add_operation(&mut self, operation: &Tokens) -> u32 {
        self.operations.push(operation.clone());
        DELIBERATE + self.operations.len() as u32
    }

    /// With the members and indices that lead to the label's scalar.
    pub fn unset(&self, label: u32) -> Option<(&Unset, String)> {
        let (first, unset) = self.unset.iter().rfind(|(first, _)| *first <= label)?;
        Some((unset, path(&unset.ty, (label - first) as usize)))
    }

    pub fn operation(&self, label: u32) -> Option<&Tokens> {
        self.operations
            .get(label.checked_sub(DELIBERATE + 1)? as usize)
    }
}

pub fn path(ty: &Type, mut scalar: usize) -> String {
    match ty {
        Type::Struct(body) => {
            for member in &body.members {
                let scalars = member.ty.scalars().unwrap_or(0);
                if scalar < scalars {
                    return format!(".{}{}", member.name, path(&member.ty, scalar));
                }
                scalar -= scalars;
            }
            String::new()
        }
        Type::Numeric(ty) if ty.components() == 1 => String::new(),
        Type::Numeric(ty) if !ty.is_matrix() => format!(".{}", ["x", "y", "z", "w"][scalar % 4]),
        _ => {
            let element = ty.indexed().0;
            let each = element.scalars().unwrap_or(1).max(1);
            format!("[{}]{}", scalar / each, path(&element, scalar % each))
        }
    }
}
