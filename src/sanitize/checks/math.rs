//! `undefined-math`: the arguments for which GLSL (sections 5.4.1, 5.9 and 8) defines no result.
//!
//! Each function has a row in [`rule`]. Its test is applied to every component.

use crate::glsl::ast::Expr;
use crate::glsl::constant;
use crate::model::words::{counted, joined};
use crate::model::{Code, Finding, Numeric, Scalar};
use crate::sanitize::events::{Check, Operation};
use crate::sanitize::instrumented::{DispatchInfo, Explain, Failure};
use crate::sanitize::probes::Probes;
use crate::sanitize::values::{Operand, any, number, show, types_of};

pub struct Math;

#[derive(Clone, Copy)]
pub struct Rule {
    /// The one or two operands that are tested.
    pub operands: &'static [usize],
    /// GLSL in which `$a` and `$b` are a component of each, `$T` is their type, and `$bits` the
    /// width of the first operand of all.
    test: &'static str,
    /// The same test for the reference executor, of `$a`, `$b` and `$bits`.
    pub fails: Test,
    fault: &'static str,
    help: &'static str,
}

type Test = fn(f64, f64, f64) -> bool;

/// `name` is an operator, a function, or the scalar of a constructor.
#[rustfmt::skip]
pub fn rule(name: &str, types: &[Numeric]) -> Option<Rule> {
    let first = types.first()?.scalar;
    let is_signed = types.iter().all(|ty| !ty.scalar.is_unsigned());
    let call = (name, types.len());
    let (operands, test, fails, fault, help): (&[usize], _, Test, _, _) = match call {
        ("sqrt", 1) => (&[0], "$a < $T(0)", |a, _, _| a < 0.0,
            "a negative argument", "use max(x, 0.0)"),
        ("inversesqrt" | "log" | "log2", 1) => (&[0], "$a <= $T(0)", |a, _, _| a <= 0.0,
            "an argument that is not positive", "give it a small positive floor with max()"),
        ("pow", 2) => (&[0, 1], "$a < $T(0) || ($a == $T(0) && $b <= $T(0))",
            |a, b, _| a < 0.0 || (a == 0.0 && b <= 0.0),
            "a negative base, or zero to a power that is not positive",
            "use max(x, 0.0) or abs(x); for a square, write x * x"),
        ("asin" | "acos", 1) => (&[0], "abs(float($a)) > 1.0", |a, _, _| a.abs() > 1.0,
            "an argument outside -1..1", "use clamp(x, -1.0, 1.0)"),
        ("acosh", 1) => (&[0], "$a < $T(1)", |a, _, _| a < 1.0,
            "an argument below 1", "use max(x, 1.0)"),
        ("atanh", 1) => (&[0], "abs(float($a)) >= 1.0", |a, _, _| a.abs() >= 1.0,
            "an argument that is not between -1 and 1", "keep it strictly inside that range"),
        ("atan", 2) => (&[0, 1], "$a == $T(0) && $b == $T(0)", |a, b, _| a == 0.0 && b == 0.0,
            "two zeros", "treat the origin apart"),
        ("clamp", 3) => (&[1, 2], "$a > $b", |a, b, _| a > b,
            "a lower bound above the upper", "swap the bounds"),
        ("smoothstep", 3) => (&[0, 1], "$a >= $b", |a, b, _| a >= b,
            "a first edge that is not below the second",
            "for a falling edge, write 1.0 - smoothstep(low, high, x)"),
        ("ldexp", 2) if first == Scalar::Float => (&[1], "$a > 128", |a, _, _| a > 128.0,
            "an exponent above 128", "clamp the exponent"),
        ("frexp", 1..) if first == Scalar::Float => (&[0],
            "(floatBitsToUint($a) & 0x7F800000u) == 0x7F800000u", |a, _, _| !a.is_finite(),
            "an argument that is not finite", "test it with isinf() and isnan() first"),
        ("bitfieldExtract", count @ 3) | ("bitfieldInsert", count @ 4) => (
            if count == 3 { &[1, 2] } else { &[2, 3] },
            "uint($a) > 32u || uint($b) > 32u || uint($a) + uint($b) > 32u",
            |a, b, _| a < 0.0 || b < 0.0 || a + b > 32.0,
            "an offset and bit count outside the 32 bits", "keep offset + bits within 0..32"),
        ("%", 2) if first.is_integer() && is_signed => (&[0, 1], "$a < $T(0) || $b < $T(0)",
            |a, b, _| a < 0.0 || b < 0.0, "a negative operand",
            "add the modulus before taking it, as in (x + n) % n, or use unsigned values"),
        ("<<" | ">>", 2) => (&[1], "$a < $T(0) || $a >= $T($bits)",
            |a, _, bits| a < 0.0 || a >= bits,
            "a shift that is negative, or as wide as the type",
            "mask the amount, as in `n & 31u`"),
        ("uint" | "uint64_t", 1) if first.is_float() => (&[0], "$a < $T(0)", |a, _, _| a < 0.0,
            "a negative float", "use max(x, 0.0) first, or go through int()"),
        _ => return None,
    };
    Some(Rule { operands, test, fails, fault, help })
}

impl Check for Math {
    fn operation(&self, operation: &Operation, probes: &mut Probes) {
        let &Operation {
            expr,
            name,
            operands,
        } = operation;
        if !matches!(name, "uint" | "uint64_t") {
            return check(operation, 4, probes);
        }
        // A constructor converts each of its arguments, and only as many components as it needs.
        let mut needed = expr.ty.numeric().map_or(4, |ty| ty.components());
        for operands in operands.chunks(1) {
            check(
                &Operation {
                    expr,
                    name,
                    operands,
                },
                needed.max(1),
                probes,
            );
            needed = needed.saturating_sub(operands[0].ty.rows);
        }
    }
}

fn check(operation: &Operation, most_components: usize, probes: &mut Probes) {
    let &Operation {
        expr,
        name,
        operands,
    } = operation;
    let Some(rule) = rule(name, &types_of(operands)) else {
        return;
    };
    if cannot_fail(operation, rule, probes) {
        return;
    }
    let tested: Vec<Operand> = rule
        .operands
        .iter()
        .map(|&at| operands[at].clone())
        .collect();
    let (a, b) = (&tested[0], &tested[tested.len() - 1]);
    let scalar = a.ty.scalar.max(b.ty.scalar);
    let bits = 8 * operands[0].ty.scalar.bytes();
    let test = rule
        .test
        .replace("$bits", &bits.to_string())
        .replace("$T", &scalar.to_string());
    let fails = any(a.ty.rows.max(b.ty.rows).min(most_components), |index| {
        let [a, b] = [a, b].map(|operand| format!("{scalar}({})", operand.component(index)));
        test.replace("$a", &a).replace("$b", &b)
    });
    let values: Vec<String> = tested.iter().map(Operand::packed).collect();

    let explain = wording(expr, name, rule, types_of(&tested));
    probes.check(Code::UndefinedMath, &expr.tokens, &fails, &values, explain);
}

/// Whether the source shows that the rule holds, by constants or by the ranges of integers.
fn cannot_fail(
    &Operation {
        expr,
        name,
        operands,
    }: &Operation,
    rule: Rule,
    probes: &Probes,
) -> bool {
    // A constructor is checked one argument at a time, and `++` has only one.
    if expr.operands.len() != operands.len() {
        return false;
    }
    let (given, ranges) = (&expr.operands, &probes.ranges);
    let bits = 8 * operands[0].ty.scalar.bytes() as i64;
    let constant = |at: &usize| constant::evaluate(probes.shader.module, &given[*at]);
    let constants: Option<Vec<_>> = rule.operands.iter().map(constant).collect();
    match (name, constants.as_deref()) {
        (_, Some(all @ [a, ..])) => {
            let passes = |a: f64| {
                all[all.len() - 1]
                    .iter()
                    .all(|b| !(rule.fails)(a, b.real(), bits as f64))
            };
            a.iter().all(|a| passes(a.real()))
        }
        ("%", _) => given
            .iter()
            .all(|operand| ranges.of_value(operand).least >= 0),
        ("<<" | ">>", _) => ranges.of_value(&given[1]).is_within(0, bits - 1),
        ("clamp", _) => ranges.is_at_most(&given[1], &given[2]),
        _ => false,
    }
}

/// Its values are the operands that the rule tests, which are of the types `tested`.
pub fn wording(expr: &Expr, name: &str, rule: Rule, tested: Vec<Numeric>) -> impl Explain + use<> {
    let scalar = tested[0].scalar.max(tested[tested.len() - 1].scalar);
    let name = name.to_owned();
    let is_made_unsigned = |&at: &usize| {
        let given = expr
            .operands
            .get(at)
            .and_then(|operand| operand.unconverted().ty.scalar());
        scalar.is_unsigned() && given == Some(Scalar::Int)
    };
    let is_made_unsigned = rule.operands.iter().any(is_made_unsigned);
    move |failure: &Failure, _: &DispatchInfo| {
        let given = tested.iter().zip(failure.values.chunks(4));
        let given = joined(given.map(|(ty, words)| show(*ty, words)), " and ");
        let times = counted(failure.count, "time");
        let help = help_for_example(&name, &tested, &failure.values, is_made_unsigned);
        Finding::new(
            Code::UndefinedMath,
            format!("`{name}` was given {} {times}", rule.fault),
        )
        .note(format!("{}: {given}", failure.first()))
        .note("GLSL leaves the result undefined, so drivers differ")
        .help(help.unwrap_or(rule.help))
    }
}

/// Help for the examples that the rule's own help would not mend.
fn help_for_example(
    name: &str,
    tested: &[Numeric],
    words: &[u32; 8],
    is_made_unsigned: bool,
) -> Option<&'static str> {
    let component = |operand: usize, index: usize| {
        let ty = tested[operand];
        let word = words[4 * operand + index.min(ty.rows - 1)];
        number(ty.scalar, word).number().unwrap_or(0.0)
    };
    let any = |test: &dyn Fn(usize) -> bool| (0..4).any(test);
    match name {
        "pow" if any(&|i| component(0, i) <= 0.0 && component(1, i) <= 0.0) => Some(
            "zero has no power that is not positive: give the base a small positive floor, such \
             as max(x, 1e-6), or treat zero apart",
        ),
        "smoothstep" if !any(&|i| component(0, i) > component(1, i)) => {
            Some("the edges are equal: keep them apart, or use step()")
        }
        "clamp" if is_made_unsigned && any(&|i| component(0, i) > f64::from(i32::MAX)) => Some(
            "the negative bound was converted to uint, as another argument is unsigned; clamp as \
             int, or use 0u",
        ),
        _ => None,
    }
}
