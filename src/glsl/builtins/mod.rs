//! GLSL's built-in functions and variables, in every version and extension that is known.
//!
//! These answers go by name alone. They hold for an `ExprKind::BuiltIn`, as the parser has
//! already told the user's own functions apart.

mod table;
mod variables;

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

pub use self::table::{Parameter, Signature};
pub use self::variables::{VARIABLES, driver_value, variable_feature};
use crate::model::Access;
use crate::model::interface::root_of;

/// Whether any dialect has a function of this name.
pub fn is_function(name: &str) -> bool {
    table::entry(name).is_some()
}

/// What generated code calls a name of the user's, or a path that starts with one. The name of a
/// built-in function gets a prefix, as it would hide that function from the generated code.
pub fn unhiding_name(path: &str) -> Cow<'_, str> {
    match is_function(root_of(path)) {
        true => format!("glassay_own_{path}").into(),
        false => path.into(),
    }
}

/// Every overload, in every dialect.
pub fn signatures(name: &str) -> Rc<[Signature]> {
    thread_local! {
        /// Spelling them out takes longer than parsing a small shader, so it is done once.
        static SPELT: RefCell<HashMap<String, Rc<[Signature]>>> = RefCell::default();
    }
    let Some(entry) = table::entry(name) else {
        return Rc::default();
    };
    SPELT.with_borrow_mut(|spelt| {
        let known = spelt.entry(name.to_owned());
        Rc::clone(known.or_insert_with(|| entry.signatures().into()))
    })
}

/// Whether the result depends on the arguments alone, so that it can be a constant.
pub fn is_pure(name: &str) -> bool {
    table::entry(name).is_some_and(|entry| entry.is_pure)
}

pub fn is_atomic(name: &str) -> bool {
    argument_access(name, 0) == Access::ATOMIC
}

/// What a call does to one of its arguments.
pub fn argument_access(name: &str, index: usize) -> Access {
    match table::entry(name) {
        Some(entry) => entry.accesses.get(index).copied().unwrap_or(Access::READ),
        // An unknown extension is taken to name its atomics as all the known ones do.
        None if index == 0 && (name.starts_with("atomic") || name.starts_with("imageAtomic")) => {
            Access::ATOMIC
        }
        None => Access::READ,
    }
}
