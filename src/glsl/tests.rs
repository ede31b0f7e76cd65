use proptest::prelude::*;

use super::ast::{Expr, ItemKind, Module, StmtKind};
use super::testing::unit;
use super::token::spell;
use super::*;

fn expanded(text: &str) -> String {
    spell(&unit(text).unwrap().tokens).replace(' ', "")
}

/// Parses `text`, and hands over the initialiser of its last declaration.
fn with_last_value<T>(text: &str, look: impl FnOnce(&Module, &Expr) -> T) -> T {
    let module = parse(&unit(text).unwrap().tokens).unwrap();
    let Some(ItemKind::Declaration(last)) = module.items.last().map(|item| &item.kind) else {
        panic!("no declaration")
    };
    let StmtKind::Declare(variables) = &last.kind else {
        panic!("no variables")
    };
    look(&module, variables[0].1.as_ref().unwrap())
}

#[test]
fn macros_expand_as_in_c() {
    for (text, expected) in [
        ("#define A A + B\n#define B A\nA", "A+A"),
        ("#define F(x) G(x)\n#define G(x) (x)\nF(F(1)) F", "((1))F"),
        (
            "#define CAT(a, b) a ## b\n#define N 2\nCAT(vec, N) CAT(, N) CAT(1, 2)",
            "vecN212",
        ),
        ("#define F(a, b) a - b\nF((1, 2),\n 3) __LINE__", "(1,2)-33"),
        ("#define F (x)\nF(1)", "(x)(1)"),
        (
            "#define LONG 1 + \\\n 2 /* a\n b */ + 3\nLONG // c \\\n hidden",
            "1+2+3",
        ),
        (
            "#if defined GL_ARB_present && !defined(GL_ARB_absent) && (0 && 1 / 0 || 2 > 1)\nyes\n#else\nno\n#endif",
            "yes",
        ),
        (
            "#if 0\n#if 1\na\n#else\nb\n#endif\n#include \"none\"\n#elif __VERSION__ == 430\nc\n#else\nd\n#endif",
            "c",
        ),
    ] {
        assert_eq!(expanded(text), expected, "{text}");
    }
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
        let tokens = unit(&format!("int a = {deep} 1;")).unwrap().tokens;
        assert!(
            parse(&tokens).is_err_and(|error| error.past_limit),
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
            "uniform uimage3D volume; vec2 f(float x); vec3 f(double x); int x = {expression};"
        );
        assert_eq!(
            with_last_value(&text, |_, value| value.ty.spelling()).as_deref(),
            Some(expected),
            "{expression}"
        );
    }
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

proptest! {
    #![proptest_config(crate::seeded(200))]

    #[test]
    fn constants_follow_precedence_and_wrap((text, _, value) in arithmetic()) {
        prop_assert_eq!(with_last_value(&format!("const int x = {text};"), constant::integer), Some(value.into()));
    }

    #[test]
    fn rendering_keeps_every_token(text in "[a-c0-9.+<=*()&\n ]{0,60}") {
        let texts = |unit: &Unit| unit.tokens.iter().map(|token| token.text.clone()).collect::<Vec<_>>();
        let first = unit(&text).unwrap();
        prop_assert_eq!(texts(&unit(&first.render(None).text).unwrap()), texts(&first));
    }
}
