//! The rules of types: implicit conversions (GLSL 4.60, section 4.1.10), operators (5.9) and
//! constructors (5.4). An operand of unknown type satisfies every rule.

use super::dialect::Feature;
use super::types::{Len, Type};
use crate::model::words::counted;
use crate::model::{Numeric, Scalar};

/// What provides the implicit conversion, if any dialect has it.
pub fn scalar_conversion(from: Scalar, to: Scalar) -> Option<Feature> {
    use Scalar::{Double, Float, Int, Int64, Uint, Uint64};
    match (from, to) {
        _ if from == to => Some(Feature::ALWAYS),
        (Int, Uint) => Some(Feature::INT_TO_UINT),
        (Int | Uint, Float) | (Int | Uint | Int64 | Uint64 | Float, Double) => {
            Some(Feature::DESKTOP)
        }
        (Int, Int64) | (Int | Uint | Int64, Uint64) => Some(Feature::DESKTOP),
        (Uint, Int64) => Some(Feature("GL_NV_gpu_shader5 GL_AMD_gpu_shader_int64")),
        _ => None,
    }
}

/// The same for whole types. Arrays and structs are never converted.
pub fn conversion(from: &Type, to: &Type) -> Option<Feature> {
    match (from, to) {
        (Type::Numeric(from), Type::Numeric(to)) if from.of(to.scalar) == *to => {
            scalar_conversion(from.scalar, to.scalar)
        }
        _ => from.may_equal(to).then_some(Feature::ALWAYS),
    }
}

/// The one of two scalar types to which the other converts.
pub fn common_scalar(left: Scalar, right: Scalar) -> Option<Scalar> {
    let (lower, higher) = (left.min(right), left.max(right));
    scalar_conversion(lower, higher).map(|_| higher)
}

/// How a binary operator treats its operands.
pub struct Operation {
    /// What the components of both are converted to first.
    pub common: Option<Scalar>,
    pub result: Type,
}

/// `None` where the operator does not take these types.
pub fn binary(operator: &str, left: &Type, right: &Type) -> Option<Operation> {
    let boolean = Type::from(Scalar::Bool);
    let operation = |common, result| Some(Operation { common, result });
    let compares = matches!(operator, "==" | "!=" | "<" | ">" | "<=" | ">=");
    let (a, b) = match (operator, left, right) {
        ("||" | "^^" | "&&", ..) if left.may_equal(&boolean) && right.may_equal(&boolean) => {
            return operation(None, boolean);
        }
        ("||" | "^^" | "&&", ..) => return None,
        (_, Type::Numeric(a), Type::Numeric(b)) => (*a, *b),
        (_, Type::Unknown, _) | (_, _, Type::Unknown) if compares => {
            return operation(None, boolean);
        }
        ("<<" | ">>", _, Type::Unknown) => return operation(None, left.clone()),
        (_, Type::Unknown, _) | (_, _, Type::Unknown) => return operation(None, Type::Unknown),
        ("==" | "!=", ..) if left.may_equal(right) && left.is_copyable() => {
            return operation(None, boolean);
        }
        _ => return None,
    };
    let are_integers = a.scalar.is_integer() && b.scalar.is_integer();
    if matches!(operator, "<<" | ">>") {
        let fits = are_integers && (b.rows == 1 || b.rows == a.rows);
        return operation(None, left.clone()).filter(|_| fits);
    }
    let common = common_scalar(a.scalar, b.scalar)?;
    let (a, b) = (a.of(common), b.of(common));
    let result = match operator {
        "==" | "!=" if a == b => boolean,
        _ if common == Scalar::Bool => return None,
        _ if compares && a.rows == 1 && b.rows == 1 => boolean,
        _ if compares => return None,
        "%" | "&" | "|" | "^" if !are_integers => return None,
        _ => Type::Numeric(arithmetic(operator, a, b)?),
    };
    operation(Some(common), result)
}

fn arithmetic(operator: &str, left: Numeric, right: Numeric) -> Option<Numeric> {
    let is_linear = operator == "*" && (left.is_matrix() || right.is_matrix());
    match (left.rows, right.rows) {
        (1, _) => Some(right),
        (_, 1) => Some(left),
        _ if !is_linear => (left == right).then_some(left),
        _ if left.is_matrix() => {
            let columns = right.columns;
            (left.columns == right.rows).then_some(Numeric { columns, ..left })
        }
        _ => (left.rows == right.rows).then_some(Numeric::vector(left.scalar, right.columns)),
    }
}

/// Whether a unary operator, `++` or `--` takes this type. The result is of the same type.
pub fn takes_operand(operator: &str, ty: &Type) -> bool {
    match (operator, ty) {
        (_, Type::Unknown) => true,
        ("!", _) => *ty == Scalar::Bool.into(),
        ("~", Type::Numeric(ty)) => ty.scalar.is_integer(),
        (_, Type::Numeric(ty)) => ty.scalar != Scalar::Bool,
        _ => false,
    }
}

/// Checks the arguments of a constructor of a scalar, a vector or a matrix.
pub fn check_constructor(ty: Numeric, arguments: &[&Type]) -> Result<(), String> {
    let mut given = Vec::new();
    for argument in arguments {
        match argument {
            Type::Numeric(numeric) => given.push(*numeric),
            Type::Unknown => return Ok(()),
            _ => return Err(format!("a `{ty}` cannot be made from a `{argument}`")),
        }
    }
    let components: usize = given.iter().map(|argument| argument.components()).sum();
    let last = given.last().map_or(0, |last| last.components());
    let from_matrix = ty.is_matrix() && given.iter().any(|argument| argument.is_matrix());
    let needed = ty.components();
    match given.len() {
        1 if from_matrix || components == 1 => Ok(()),
        _ if from_matrix => Err("a matrix made from a matrix takes no other argument".into()),
        _ if components < needed || components - last >= needed => Err(format!(
            "a `{ty}` has {}, but is given {components}",
            counted(needed, "component")
        )),
        _ => Ok(()),
    }
}

/// The type of item `index` of a list in braces, or of a constructor of an array or a struct.
pub fn item_type(ty: &Type, index: usize) -> Type {
    match ty {
        Type::Struct(body) => {
            let member = body.members.get(index);
            member.map_or(Type::Unknown, |member| member.ty.clone())
        }
        _ => ty.indexed().0,
    }
}

/// How many items such a list must have, where that is known.
pub fn item_count(ty: &Type) -> Option<usize> {
    match (ty, ty.indexed().1) {
        (Type::Struct(body), _) => Some(body.members.len()),
        (_, Len::Known(len)) => Some(len),
        _ => None,
    }
}
