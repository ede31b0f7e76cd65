//! What may be done to each variable: assigning, reading, passing and indexing it.

use crate::glsl::ast::{Expr, ExprKind, Module, Storage, Variable};
use crate::glsl::constant;
use crate::glsl::dialect::{Dialect, Feature};
use crate::glsl::types::{Len, Type};
use crate::model::Access;

type Verdict = Result<(), String>;

/// Checks one whole chain of selections, or any other node, to which `access` is done.
pub fn check(module: &Module, dialect: &Dialect, expr: &Expr, access: Access) -> Verdict {
    let (root, selections) = expr.chain();
    for index in selections
        .iter()
        .filter(|selection| selection.kind == ExprKind::Index)
    {
        check_index(module, dialect, index)?;
    }
    let variable = match root.kind {
        ExprKind::Variable(id) => &module.variables[id],
        ExprKind::Call(id) => {
            let parameters = module.functions[id].parameters.iter();
            for (argument, &parameter) in root.operands.iter().zip(parameters) {
                check_passed_image(module, argument, &module.variables[parameter])?;
            }
            return check_value(expr, access);
        }
        _ => return check_value(expr, access),
    };
    // A block's qualifiers hold for its members too.
    let member = selections
        .iter()
        .find_map(|selection| match selection.kind {
            ExprKind::Member(index) => selection.operands[0].ty.members().get(index),
            _ => None,
        });
    let is = |word| variable.qualifiers.has(word) || member.is_some_and(|m| m.qualifiers.has(word));
    let name = match member {
        Some(member) if variable.is_block() => &member.name,
        _ => &variable.name,
    };
    if variable.is_block() && member.is_none() && !access.is_empty() {
        return Err(format!(
            "`{name}` is a block, and only its members have values"
        ));
    }
    if access.observes() && is("writeonly") {
        return Err(format!("`{name}` is `writeonly`, but is read here"));
    }
    if access.changes() && is("readonly") {
        return Err(format!("`{name}` is `readonly`, but is written here"));
    }
    if access.changes() && !expr.ty.is_opaque() {
        check_target(variable, name, &selections, access)?;
    }
    if access == Access::ATOMIC && expr.ty.is_image() {
        check_atomic_format(variable)?;
    }
    Ok(())
}

fn check_value(expr: &Expr, access: Access) -> Verdict {
    match access.changes() && !expr.ty.is_opaque() && expr.ty != Type::Unknown {
        true => Err("this is written to, but is not a variable".into()),
        false => Ok(()),
    }
}

fn check_target(variable: &Variable, name: &str, path: &[&Expr], access: Access) -> Verdict {
    let repeats = |selection: &&Expr| match &selection.kind {
        ExprKind::Swizzle(picks) => (1..picks.len()).any(|at| picks[..at].contains(&picks[at])),
        _ => false,
    };
    Err(match variable.storage {
        Storage::BuiltIn => format!("`{name}` is built in, and cannot be written"),
        Storage::Uniform | Storage::UniformBlock => {
            format!("`{name}` is a uniform, and cannot be written")
        }
        _ if variable.qualifiers.has("const") => {
            format!("`{name}` is `const`, and cannot be written")
        }
        Storage::Private | Storage::Parameter if access == Access::ATOMIC => {
            format!("an atomic function needs `shared` or buffer memory, which `{name}` is not")
        }
        _ if path.iter().any(repeats) => "a swizzle that repeats a component is written".into(),
        _ => return Ok(()),
    })
}

fn check_atomic_format(image: &Variable) -> Verdict {
    match image.qualifiers.format() {
        Some(format) if !format.name().starts_with("r32") => Err(format!(
            "an atomic function needs an image of one 32-bit channel, but `{}` is `{format}`",
            image.name
        )),
        _ => Ok(()),
    }
}

/// A parameter may add memory qualifiers to its argument's, but drop only `restrict`.
fn check_passed_image(module: &Module, argument: &Expr, parameter: &Variable) -> Verdict {
    let Some(id) = argument.root_variable().filter(|_| argument.ty.is_image()) else {
        return Ok(());
    };
    let image = &module.variables[id];
    let is_dropped = |word: &&str| image.qualifiers.has(word) && !parameter.qualifiers.has(word);
    match ["readonly", "writeonly", "coherent", "volatile"]
        .into_iter()
        .find(is_dropped)
    {
        Some(word) => Err(format!(
            "`{}` is `{word}`, but the parameter that it is passed to is not",
            image.name
        )),
        None => Ok(()),
    }
}

fn check_index(module: &Module, dialect: &Dialect, selection: &Expr) -> Verdict {
    let (array, index) = (&selection.operands[0], &selection.operands[1]);
    match (constant::integer(module, index), array.ty.indexed().1) {
        (Some(at @ ..0), _) => return Err(format!("the index {at} is negative")),
        (Some(at), Len::Known(len)) if at as usize >= len => {
            return Err(format!(
                "the index {at} is past the end of a `{}`",
                array.ty
            ));
        }
        _ if index.is_constant || index.ty == Type::Unknown => return Ok(()),
        _ => {}
    }
    let Some(variable) = array.root_variable().map(|id| &module.variables[id]) else {
        return Ok(());
    };
    let is_block = variable.is_block() && array.ty.innermost() == variable.ty.innermost();
    let is_sized_by_buffer = variable.storage == Storage::Buffer && !is_block;
    if matches!(array.ty, Type::Array(_, Len::Open)) && !is_sized_by_buffer {
        return Err("an array that was given no size takes only constant indices".into());
    }
    let is_sampler = matches!(array.ty.innermost(), Type::Opaque(word) if word.contains("sampler"));
    let feature = match variable.storage {
        _ if array.ty.is_image() => Feature::DESKTOP,
        Storage::Buffer if is_block => Feature::DESKTOP,
        _ if is_block || is_sampler => Feature::GPU_SHADER_5,
        _ => return Ok(()),
    };
    dialect.require(
        feature,
        format_args!("indexing a `{}` at run time", array.ty),
    )
}
