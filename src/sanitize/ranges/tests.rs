//! A proof that is wrong turns a check off, so most of these must not be proved.

use proptest::prelude::*;

use super::Ranges;
use super::range::Range;
use crate::glsl::ast::{Expr, ExprKind, StmtKind};
use crate::sanitize::exercise::with_shader;

fn ask<T>(code: &str, question: impl Fn(&Ranges, &[&Expr], &[&StmtKind]) -> T) -> T {
    let (functions, body) = code.split_once("main:").unwrap_or(("", code));
    let source = format!(
        "#version 430
        layout(local_size_x = 8, local_size_y = 4) in;
        layout(r32f) uniform image2D a, b;
        uniform sampler2D t;
        uniform int n; uniform uint u; uniform ivec2 p;
        float list[8];
        {functions}
        void main() {{ uint x = gl_LocalInvocationID.x; {body} }}"
    );
    let answer = with_shader(&source, |shader| {
        assert!(shader.module.faults.is_empty(), "{code}");
        let (mut expressions, mut statements) = (Vec::new(), Vec::new());
        for code in shader.usage.code(shader.module) {
            code.walk_exprs(&mut |expr| expressions.push(expr));
            code.walk(&mut |statement| statements.push(&statement.kind));
        }
        let ranges = Ranges::of(
            shader,
            [8, 4, 1],
            (0..shader.module.variables.len()).collect(),
        );
        question(&ranges, &expressions, &statements)
    });
    answer.expect(code)
}

/// Whether every index of `list`, and every texel, is proved to be in range.
fn is_proved(code: &str) -> bool {
    ask(code, |ranges, expressions, _| {
        let verdicts = expressions
            .iter()
            .filter_map(|expr| match (&expr.kind, expr.built_in()) {
                (ExprKind::Index, _) => Some(ranges.is_index(&expr.operands[1], 8)),
                (_, Some("imageLoad" | "texelFetch")) => Some(ranges.is_texel(expr)),
                _ => None,
            });
        verdicts.reduce(|a, b| a && b).expect(code)
    })
}

#[test]
fn the_usual_ways_to_stay_in_range_are_proved() {
    for code in [
        "list[x]; list[7u - x]; list[gl_LocalInvocationIndex / 4u];",
        "list[gl_LocalInvocationID.y + 4u];",
        "list[u % 8u]; list[n & 7]; list[min(u, 7u)]; list[clamp(n, 0, 7)]; list[u >> 29];",
        "for (int i = -3; i <= 4; i++) list[i + 3]; for (uint r = 4u; r > 0u; r /= 2u) list[r];",
        "float at(int i) { return list[i]; } main: at(0); at(int(x));",
        "ivec2 last = imageSize(a) - 1; imageLoad(a, clamp(p, ivec2(0), last));",
        "texelFetch(t, max(min(p, textureSize(t, 0) - 1), 0), 0);",
        "for (int i = 0; i < imageSize(a).x; i++)
            imageLoad(a, ivec2(i, u % uint(imageSize(a).y)));",
    ] {
        assert!(is_proved(code), "{code}");
    }
}

#[test]
fn what_may_leave_its_range_is_not_proved() {
    for code in [
        "list[x + 1u];",
        "list[6u - x];",
        "list[gl_LocalInvocationIndex];",
        "list[n % 8];",
        "list[min(n, 7)];",
        "list[abs(n) % 8];",
        "list[clamp(0, n, 7)];",
        "list[x >> u];",
        "list[x / u];",
        "list[uint(int(x) - 1) / 2u];",
        "list[int(pow(2.0, 3.0)) - 1 + n * 0];",
        "uint i = x; i++; list[i];",
        "void add(inout uint i) { i++; } main: uint i = x; add(i); list[i];",
        "float at(uint i) { return list[i]; } main: at(x); at(8u);",
        "float at(uint i) { i *= 2u; return list[i]; } main: at(x);",
        "switch (n) { case 0: uint i = x; case 1: list[i]; }",
        "for (int i = 0; i <= 8; i++) list[i];",
        "for (int i = 0; i < 8; i++) { i += n; list[i]; }",
        "for (int i = 0; i < 8; i += n) list[i];",
        "for (int i = 0; i < 8; i += -1) list[i];",
        "for (int i = 1; i < 8; i += 0x7FFFFFFF) list[i];",
        "for (uint i = 7u; i >= 0u; i--) list[i];",
        "for (int i = -1; i < 8; i *= 2) list[i + 1 & 15];",
        "for (int i = 0; i < 8; i += int(list[i + 1] * 0.0)) {}",
        "imageLoad(a, clamp(p, ivec2(0), imageSize(a)));",
        "imageLoad(a, clamp(p, ivec2(0), imageSize(b) - 1));",
        "imageLoad(a, clamp(p, ivec2(0), imageSize(a).yx - 1));",
        "imageLoad(a, clamp(p, ivec2(1), imageSize(a) - 1));",
        "imageLoad(a, min(p, imageSize(a) - 1));",
        "imageLoad(a, max(min(p, imageSize(a) - 1), 1));",
        "imageLoad(a, clamp(p, ivec2(0), imageSize(a) - 1) + ivec2(0, 1));",
        "texelFetch(t, clamp(p, ivec2(0), textureSize(t, 0) - 1), 1);",
    ] {
        assert!(!is_proved(code), "{code}");
    }
}

#[test]
fn only_a_loop_that_must_end_has_a_count() {
    for (head, turns) in [
        ("int i = -4; i <= 4; ++i", Some(9)),
        ("uint i = x; i < 20u; i += 8u", Some(3)),
        ("uint i = 1u; i < 64u; i <<= 1", Some(6)),
        ("uint i = 128u; i > 0u; i /= 2u", Some(8)),
        ("uint i = x; i < 64u; i *= 2u", None),
        ("uint i = 8u; i >= 0u; i >>= 1", None),
        ("uint i = 0xFFFFFFF0u; i <= 0xFFFFFFFFu; i++", None),
        ("int i = 0; i < n; i++", None),
    ] {
        let found = ask(&format!("for ({head}) {{}}"), |ranges, _, statements| {
            statements.iter().find_map(|statement| match statement {
                StmtKind::Loop(repeat) => ranges.turns(repeat),
                _ => None,
            })
        });
        assert_eq!(found, turns, "{head}");
    }
}

proptest! {
    #![proptest_config(crate::seeded(2000))]

    #[test]
    fn every_result_lies_within_its_range(
        mut left: [i8; 3],
        mut right in [-3i8..34, -3..34, -3..34],
    ) {
        left.sort_unstable();
        right.sort_unstable();
        let ([least, a, most], [low, b, high]) = (left.map(i64::from), right.map(i64::from));
        let (first, second) = (Range::between(least, most), Range::between(low, high));
        let shift = b.clamp(0, 40);
        for (operator, result) in [
            ("+", a + b), ("-", a - b), ("*", a * b), ("&", a & b), ("|", a | b), ("^", a ^ b),
            ("/", a.checked_div(b).unwrap_or(i64::MAX)),
            ("%", a.checked_rem(b).unwrap_or(i64::MAX)),
            ("<<", a << shift), (">>", a >> shift),
        ] {
            let range = first.apply(operator, second);
            prop_assert!((range.least..=range.most).contains(&result), "{a} {operator} {b}");
        }
    }
}
