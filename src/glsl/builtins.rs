//! What the front end knows of GLSL's built-in functions and variables.

use super::types::Type;
use crate::model::{Access, ImageKind, Numeric, Role, Scalar};

/// Built-in variables, and whether all invocations of a work group see one value.
pub const VARIABLES: [(&str, &str, bool); 10] = [
    ("gl_WorkGroupSize", "uvec3", true),
    ("gl_NumWorkGroups", "uvec3", true),
    ("gl_WorkGroupID", "uvec3", true),
    ("gl_LocalGroupSizeARB", "uvec3", true),
    ("gl_LocalInvocationID", "uvec3", false),
    ("gl_GlobalInvocationID", "uvec3", false),
    ("gl_LocalInvocationIndex", "uint", false),
    ("gl_SubGroupSizeARB", "uint", false),
    ("gl_SubGroupInvocationARB", "uint", false),
    ("gl_SubgroupInvocationID", "uint", false),
];

/// The type of an extension's variable that [`VARIABLES`] does not list, or of a built-in constant.
pub fn foreign_variable(name: &str) -> Type {
    Numeric::parse(match name {
        "gl_MaxComputeWorkGroupCount" | "gl_MaxComputeWorkGroupSize" => "ivec3",
        "gl_SubgroupSize" | "gl_SubgroupID" | "gl_NumSubgroups" | "gl_WarpSizeNV"
        | "gl_ThreadInWarpNV" => "uint",
        _ if name.starts_with("gl_Subgroup") => "uvec4",
        _ if name.starts_with("gl_SubGroup") => "uint64_t",
        _ if name.starts_with("gl_Max")
            || name.starts_with("gl_Min")
            || name.starts_with("GL_") =>
        {
            "int"
        }
        _ => "",
    })
    .into()
}

pub fn is_atomic(name: &str) -> bool {
    (name.starts_with("atomic") && name != "atomicCounter") || name.starts_with("imageAtomic")
}

pub fn argument_access(name: &str, index: usize) -> Access {
    match (name, index) {
        (_, 0) if is_atomic(name) => Access::ATOMIC,
        ("imageStore", 0)
        | ("modf" | "frexp", 1)
        | ("uaddCarry" | "usubBorrow", 2)
        | ("umulExtended" | "imulExtended", 2 | 3) => Access::WRITE,
        (
            "imageSize" | "imageSamples" | "textureSize" | "textureSamples" | "textureQueryLevels"
            | "textureQueryLod",
            0,
        ) => Access::empty(),
        _ => Access::READ,
    }
}

/// The type of a call whose result depends on its arguments alone, so that it can be a constant.
pub fn pure_result(name: &str, arguments: &[&Type]) -> Option<Type> {
    let numerics: Vec<Numeric> = arguments
        .iter()
        .filter_map(|argument| argument.numeric())
        .collect();
    // The widest shape in the common scalar type, as implicit conversion finds it.
    let common = |count: usize| {
        let taken = numerics
            .get(..count.min(arguments.len()))
            .filter(|_| numerics.len() == arguments.len())?;
        let widest = taken.iter().max_by_key(|numeric| numeric.components())?;
        Some(widest.of(taken.iter().map(|numeric| numeric.scalar).max()?))
    };
    let real = |count| common(count).map(|ty| ty.of(ty.scalar.max(Scalar::Float)));
    let first_as = |scalar| common(1).map(|ty| ty.of(scalar));
    let result = match name {
        "abs" | "sign" => common(1).map(|ty| {
            if ty.scalar == Scalar::Uint {
                ty.of(Scalar::Float)
            } else {
                ty
            }
        }),
        "min" | "max" | "clamp" | "min3" | "max3" | "mid3" => common(3),
        "mix"
            if numerics
                .get(2)
                .is_some_and(|selector| selector.scalar == Scalar::Bool) =>
        {
            common(2)
        }
        "radians" | "degrees" | "sin" | "cos" | "tan" | "asin" | "acos" | "atan" | "sinh"
        | "cosh" | "tanh" | "asinh" | "acosh" | "atanh" | "pow" | "exp" | "log" | "exp2"
        | "log2" | "sqrt" | "inversesqrt" | "floor" | "trunc" | "round" | "roundEven" | "ceil"
        | "fract" | "mod" | "modf" | "mix" | "step" | "smoothstep" | "fma" | "cross"
        | "normalize" | "faceforward" | "reflect" | "refract" | "matrixCompMult" | "inverse" => {
            real(3)
        }
        "frexp" | "ldexp" => real(1),
        "length" | "distance" | "dot" | "determinant" => real(2).map(|ty| ty.scalar.into()),
        "transpose" => real(1).map(|ty| Numeric {
            rows: ty.columns,
            columns: ty.rows,
            ..ty
        }),
        "outerProduct" => real(2).zip(numerics.get(1)).map(|(ty, row)| Numeric {
            rows: numerics[0].rows,
            columns: row.rows,
            ..ty
        }),
        "isnan" | "isinf" | "not" | "equal" | "notEqual" | "lessThan" | "lessThanEqual"
        | "greaterThan" | "greaterThanEqual" => first_as(Scalar::Bool),
        "floatBitsToInt" | "bitCount" | "findLSB" | "findMSB" => first_as(Scalar::Int),
        "floatBitsToUint" | "uaddCarry" | "usubBorrow" => first_as(Scalar::Uint),
        "intBitsToFloat" | "uintBitsToFloat" => first_as(Scalar::Float),
        "doubleBitsToInt64" => first_as(Scalar::Int64),
        "doubleBitsToUint64" => first_as(Scalar::Uint64),
        "int64BitsToDouble" | "uint64BitsToDouble" => first_as(Scalar::Double),
        "bitfieldExtract" | "bitfieldReverse" => common(1),
        "bitfieldInsert" => common(2),
        "umulExtended" | "imulExtended" => return Some(Type::Void),
        _ => Numeric::parse(match name {
            "any" | "all" => "bool",
            "packUnorm2x16" | "packSnorm2x16" | "packUnorm4x8" | "packSnorm4x8"
            | "packHalf2x16" => "uint",
            "unpackUnorm2x16" | "unpackSnorm2x16" | "unpackHalf2x16" => "vec2",
            "unpackUnorm4x8" | "unpackSnorm4x8" => "vec4",
            "packDouble2x32" => "double",
            "unpackDouble2x32" | "unpackUint2x32" => "uvec2",
            "unpackInt2x32" => "ivec2",
            "packInt2x32" => "int64_t",
            "packUint2x32" => "uint64_t",
            _ => return None,
        }),
    };
    Some(result.into())
}

/// The type of a call that reads or changes something beyond its arguments.
pub fn impure_result(name: &str, arguments: &[&Type]) -> Type {
    let first = arguments
        .first()
        .map_or(Type::Unknown, |&first| first.clone());
    if let Some((kind, scalar)) = first.role().as_ref().and_then(Role::texture) {
        let size_axes = if kind == ImageKind::Cube {
            2
        } else {
            kind.axes()
        };
        return match name {
            "imageStore" => Type::Void,
            "imageSize" | "textureSize" => Type::Numeric(Numeric::vector(Scalar::Int, size_axes)),
            "textureQueryLevels" => Scalar::Int.into(),
            "textureQueryLod" => Type::Numeric(Numeric::vector(Scalar::Float, 2)),
            _ if is_atomic(name) => scalar.into(),
            _ if name == "imageLoad" || name.starts_with("tex") => {
                Type::Numeric(Numeric::vector(scalar, 4))
            }
            _ => Type::Unknown,
        };
    }
    let keyword = match name {
        "barrier" | "groupMemoryBarrier" | "subgroupBarrier" | "GLASSAY_ASSERT"
        | "GLASSAY_PRINTF" => "void",
        _ if name.starts_with("memoryBarrier") || name.starts_with("subgroupMemoryBarrier") => {
            "void"
        }
        "subgroupElect"
        | "subgroupAllEqual"
        | "subgroupInverseBallot"
        | "subgroupBallotBitExtract" => "bool",
        _ if name.starts_with("anyInvocation") || name.starts_with("allInvocations") => "bool",
        "subgroupBallot" => "uvec4",
        _ if name.starts_with("atomicCounter")
            || name.starts_with("subgroupBallot")
            || name == "ballotThreadNV" =>
        {
            "uint"
        }
        "ballotARB" | "clockARB" => "uint64_t",
        "clock2x32ARB" => "uvec2",
        _ if ["atomic", "subgroup", "shuffle", "read", "dFd", "fwidth"]
            .iter()
            .any(|stem| name.starts_with(stem)) =>
        {
            return first;
        }
        _ => "",
    };
    Type::keyword(&keyword.into()).unwrap_or(Type::Unknown)
}
