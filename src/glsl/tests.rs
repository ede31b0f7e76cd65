//! Tests of the tree: its types, its calls and its constants.

use proptest::prelude::*;

use super::ast::{Expr, ExprKind, ItemKind, Module, StmtKind};
use super::number::Number;
use super::parse::Cause;
use super::testing::{module, unit};
use super::{Program, Unit, constant, parse};

/// Parses `text`, and hands over the initialiser of its last declaration.
fn with_last_value<T>(text: &str, look: impl FnOnce(&Module, &Expr) -> T) -> T {
    let module = module(text);
    let Some(ItemKind::Declaration(last)) = module.items.last().map(|item| &item.kind) else {
        panic!("no declaration")
    };
    let StmtKind::Declare(variables) = &last.kind else {
        panic!("no variables")
    };
    look(&module, variables[0].1.as_ref().unwrap())
}

#[test]
fn input_past_a_limit_is_refused() {
    let doubling: String = (0..40)
        .map(|i| format!("#define M{} M{i} M{i}\n", i + 1))
        .collect();
    assert!(
        unit(&(doubling + "M40"))
            .err()
            .unwrap()
            .to_string()
            .contains("4,000,000 tokens")
    );
    for deep in [
        "(".repeat(100_000),
        "-".repeat(100_000),
        "1+".repeat(100_000),
        "a=".repeat(100_000),
        "{".repeat(100_000),
    ] {
        let unit = unit(&format!("int a = {deep} 1;")).unwrap();
        assert!(
            parse(&unit).is_err_and(|error| error.cause == Cause::PastLimit),
            "{}",
            &deep[..2]
        );
    }
}

#[test]
fn expressions_have_the_types_that_the_specification_gives() {
    for (expression, expected) in [
        ("1 + 2u", "uint"),
        ("ivec2(1) * 0.5", "vec2"),
        ("mat2x3(1) * vec2(1)", "vec3"),
        ("vec3(1) * mat2x3(1)", "vec2"),
        ("mat2x3(1) * mat4x2(1)", "mat4x3"),
        ("1u << ivec2(1).x", "uint"),
        ("step(1, vec3(1)).zx", "vec2"),
        ("mix(1, 2, true)", "int"),
        ("length(dvec2(1))", "double"),
        ("float[](1, 2, 3)", "float[3]"),
        ("imageSize(volume)", "ivec3"),
        ("imageLoad(volume, ivec3(0))", "uvec4"),
        ("f(1)", "vec2"),
        ("f(1.0lf)", "vec3"),
    ] {
        let text = format!(
            "#version 450
             uniform uimage3D volume; vec2 f(float x); vec3 f(double x); int x = {expression};"
        );
        assert_eq!(
            with_last_value(&text, |_, value| value.unconverted().ty.spelling()).as_deref(),
            Some(expected),
            "{expression}"
        );
    }
}

#[test]
fn calls_go_to_the_overload_that_the_specification_chooses() {
    // Each function of the user's has a result type of its own, which tells it apart.
    for (declarations, call, expected) in [
        ("bvec2 readCell(float i);", "readCell(1)", "bvec2"),
        (
            "bvec2 atomicAddFloat(uint i, float x);",
            "atomicAddFloat(0, 1)",
            "bvec2",
        ),
        (
            "bvec2 max3(float a, float b, float c);",
            "max3(1, 2, 3)",
            "bvec2",
        ),
        (
            "bvec2 max(float a, float b, float c);",
            "max(1, 2, 3)",
            "bvec2",
        ),
        ("bvec2 max(float a, float b, float c);", "max(1, 2)", "int"),
        ("bvec2 max(float a, float b);", "max(1, 2)", "bvec2"),
        (
            "bvec2 f(uint a, float b); bvec3 f(float a, double b);",
            "f(1, 2)",
            "bvec2",
        ),
        ("bvec2 f(double a); bvec3 f(float a);", "f(1u)", "bvec3"),
        (
            "bvec2 f(out float a); bvec3 f(out int a); double d;",
            "f(d)",
            "bvec2",
        ),
        (
            "#extension GL_AMD_shader_trinary_minmax : enable\n",
            "max3(1u, 2, 3)",
            "uint",
        ),
    ] {
        let text = format!("{declarations} int x = {call};");
        let found = with_last_value(&text, |_, value| value.unconverted().ty.to_string());
        assert_eq!(found, expected, "{text}");
    }
}

#[test]
fn every_implicit_conversion_is_a_node() {
    let mut conversions = Vec::new();
    with_last_value("uint u; double x = clamp(u, 0, -1) * 0.5;", |_, value| {
        value.walk(&mut |expr| {
            if expr.kind == ExprKind::Convert {
                conversions.push(format!("{} to {}", expr.operands[0].ty, expr.ty));
            }
        });
    });
    let expected = [
        "float to double",
        "uint to float",
        "int to uint",
        "int to uint",
    ];
    assert_eq!(conversions, expected);
}

#[test]
fn constants_are_computed_in_their_own_types() {
    for (declarations, expected) in [
        ("const float x = 16777217;", Number::Float(16_777_216.0)),
        ("const uint x = -1;", Number::Uint(u32::MAX)),
        (
            "const uint all = -1; const uint x = all / 0x1FFFFFFFu;",
            Number::Uint(8),
        ),
        ("const int x = -8 >> 1;", Number::Int(-4)),
        ("const bool x = -1 < 1u;", Number::Bool(false)),
        ("const double x = 0.1;", Number::Double(0.1_f32.into())),
        ("const int x = int(1e8 + 1.0) - 100000000;", Number::Int(0)),
        (
            "const float x = (mat2(1, 2, 3, 4) * vec2(1, 10)).y;",
            Number::Float(42.0),
        ),
        (
            "const int x = findMSB(64) + int[](1, 2, 3).length();",
            Number::Int(9),
        ),
        (
            "struct S { int a; ivec2 b; }; const int x = S(1, ivec2(2, 3)).b.y;",
            Number::Int(3),
        ),
    ] {
        let found = with_last_value(declarations, constant::evaluate);
        assert_eq!(found.as_deref(), Some(&[expected][..]), "{declarations}");
    }
}

#[test]
fn case_labels_keep_their_values() {
    let module = module("void main() { switch (1u) { case 1 + 2: case -1: default: break; } }");
    let mut labels = Vec::new();
    module.functions[0]
        .body
        .as_ref()
        .unwrap()
        .walk(&mut |statement| {
            if let StmtKind::Label(label) = &statement.kind {
                labels.push(
                    label
                        .as_ref()
                        .and_then(|label| constant::integer(&module, label)),
                );
            }
        });
    assert_eq!(labels, [Some(3), Some(u32::MAX.into()), None]);
}

/// Text with only the parentheses that precedence needs, how tightly it binds, and its value.
fn arithmetic() -> impl Strategy<Value = (String, u8, i32)> {
    type Apply = fn(i32, i32) -> i32;
    let operators: [(&str, u8, Apply); 6] = [
        ("*", 6, i32::wrapping_mul),
        ("+", 5, i32::wrapping_add),
        ("-", 5, i32::wrapping_sub),
        ("&", 3, |a, b| a & b),
        ("^", 2, |a, b| a ^ b),
        ("|", 1, |a, b| a | b),
    ];
    (0..i32::MAX)
        .prop_map(|value| (value.to_string(), 9, value))
        .prop_recursive(5, 32, 2, move |inner| {
            (inner.clone(), 0..operators.len(), inner).prop_map(move |(left, operator, right)| {
                let (symbol, level, apply) = operators[operator];
                let wrap = |text: &str, bare: bool| {
                    if bare {
                        text.to_owned()
                    } else {
                        format!("({text})")
                    }
                };
                (
                    format!(
                        "{} {symbol} {}",
                        wrap(&left.0, left.1 >= level),
                        wrap(&right.0, right.1 > level)
                    ),
                    level,
                    apply(left.2, right.2),
                )
            })
        })
}

/// Whole declarations, for the passes that cut a source up, and pieces that break them.
const FRAGMENTS: [&str; 16] = [
    "subroutine int T(int, float x[2]);",
    "subroutine(T) int f(int a, float x[2]) { return u[a](a, x); }",
    "subroutine uniform T u[2], v;",
    "subroutine",
    "struct S { int a; sampler2D s; } s, t[2];",
    "struct S { uint a; };",
    "struct { int b; } w;",
    "int a[]; int a[3], b;",
    "buffer B { S s; int c[]; };",
    "layout(row_major) uniform;",
    "void main() { v(a[1], s.a); }",
    "\n#define M(x) x##x v(\n",
    "M(",
    "(",
    ")",
    ";",
];

proptest! {
    #![proptest_config(crate::seeded(200))]

    #[test]
    fn constants_follow_precedence_and_wrap((text, _, value) in arithmetic()) {
        let found = with_last_value(&format!("const int x = {text};"), constant::integer);
        prop_assert_eq!(found, Some(value.into()));
    }

    #[test]
    fn any_mix_of_fragments_is_judged_without_a_panic(
        first in prop::collection::vec(prop::sample::select(&FRAGMENTS[..]), 0..12),
        second in prop::collection::vec(prop::sample::select(&FRAGMENTS[..]), 0..6),
    ) {
        let texts = [first, second].map(|parts| parts.join(" "));
        let units: Vec<Unit> = texts.iter().flat_map(|text| unit(text)).collect();
        for count in 1..=units.len() {
            prop_assert!(Program::new(units[..count].to_vec()).is_ok());
        }
    }

    #[test]
    fn rendering_keeps_every_token(text in "[a-c0-9.+<=*()&\n ]{0,60}") {
        let texts = |unit: &Unit| Vec::from_iter(unit.tokens.iter().map(|t| t.text.clone()));
        let first = unit(&text).unwrap();
        prop_assert_eq!(texts(&unit(&first.render(None).text).unwrap()), texts(&first));
    }
}
