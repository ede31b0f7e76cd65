//! `undefined-math`: the arguments for which GLSL (sections 5.4.1, 5.9 and 8) defines no result.

use crate::model::words::{counted, joined};
use crate::model::{Code, Finding, Scalar};
use crate::sanitize::events::{Check, Operation};
use crate::sanitize::probes::Probes;
use crate::sanitize::values::{Operand, show};

pub struct Math;

struct Rule {
    /// The operands that the test calls `A` and `B`. `T` is the type that they share.
    operands: &'static [usize],
    test: String,
    fault: &'static str,
    help: &'static str,
}

fn rule(name: &str, operands: &[Operand]) -> Option<Rule> {
    let first = operands.first()?.ty.scalar;
    let common = operands.iter().map(|operand| operand.ty.scalar).max()?;
    let bits = 8 * first.bytes();
    let (operands, test, fault, help): (&[usize], _, _, _) = match (name, operands.len()) {
        ("sqrt", 1) => (&[0], "A < T(0)", "a negative argument", "use max(x, 0.0)"),
        ("inversesqrt" | "log" | "log2", 1) => (
            &[0],
            "A <= T(0)",
            "an argument that is not positive",
            "give it a small positive floor with max()",
        ),
        ("pow", 2) => (
            &[0, 1],
            "A < T(0) || (A == T(0) && B <= T(0))",
            "a negative base, or zero to a power that is not positive",
            "use max(x, 0.0) or abs(x); for a square, write x * x",
        ),
        ("asin" | "acos", 1) => (
            &[0],
            "abs(float(A)) > 1.0",
            "an argument outside -1..1",
            "use clamp(x, -1.0, 1.0)",
        ),
        ("acosh", 1) => (&[0], "A < T(1)", "an argument below 1", "use max(x, 1.0)"),
        ("atanh", 1) => (
            &[0],
            "abs(float(A)) >= 1.0",
            "an argument that is not between -1 and 1",
            "keep it strictly inside that range",
        ),
        ("atan", 2) => (
            &[0, 1],
            "A == T(0) && B == T(0)",
            "two zeros",
            "treat the origin apart",
        ),
        ("clamp", 3) => (
            &[1, 2],
            "A > B",
            "a lower bound above the upper",
            "swap the bounds",
        ),
        ("smoothstep", 3) => (
            &[0, 1],
            "A >= B",
            "a first edge that is not below the second",
            "for a falling edge, write 1.0 - smoothstep(low, high, x)",
        ),
        ("ldexp", 2) if first == Scalar::Float => (
            &[1],
            "A > 128",
            "an exponent above 128",
            "clamp the exponent",
        ),
        ("frexp", 1..) if first == Scalar::Float => (
            &[0],
            "(floatBitsToUint(A) & 0x7F800000u) == 0x7F800000u",
            "an argument that is not finite",
            "test it with isinf() and isnan() first",
        ),
        ("bitfieldExtract", 3) | ("bitfieldInsert", 4) => {
            let operands = if operands.len() == 3 {
                &[1, 2]
            } else {
                &[2, 3]
            };
            (
                operands,
                "uint(A) > 32u || uint(B) > 32u || uint(A) + uint(B) > 32u",
                "an offset and bit count outside the 32 bits",
                "keep offset + bits within 0..32",
            )
        }
        ("%", 2) if common.is_integer() && !common.is_unsigned() => (
            &[0, 1],
            "A < T(0) || B < T(0)",
            "a negative operand",
            "add the modulus before taking it, as in (x + n) % n, or use unsigned values",
        ),
        ("<<" | ">>", 2) => (
            &[1],
            "A < T(0) || A >= T(BITS)",
            "a shift that is negative, or as wide as the type",
            "mask the amount, as in `n & 31u`",
        ),
        ("uint" | "uint64_t", 1) if first.is_float() => (
            &[0],
            "A < T(0)",
            "a negative float",
            "use max(x, 0.0) first, or go through int()",
        ),
        _ => return None,
    };
    Some(Rule {
        operands,
        test: test.replace("BITS", &bits.to_string()),
        fault,
        help,
    })
}

impl Check for Math {
    fn operation(&self, operation: &Operation, probes: &mut Probes) {
        let &Operation {
            expr,
            name,
            operands,
        } = operation;
        // A constructor converts each of its arguments, and only as many components as it needs.
        if name.starts_with("uint") && operands.len() > 1 {
            return operands.chunks(1).for_each(|operands| {
                self.operation(
                    &Operation {
                        operands,
                        ..*operation
                    },
                    probes,
                )
            });
        }
        let Some(rule) = rule(name, operands) else {
            return;
        };
        let tested: Vec<&Operand> = rule
            .operands
            .iter()
            .map(|&index| &operands[index])
            .collect();
        let common = tested
            .iter()
            .map(|operand| operand.ty.scalar)
            .max()
            .unwrap_or(Scalar::Float);
        let needed = if name.starts_with("uint") {
            expr.ty.numeric().map_or(4, |ty| ty.rows)
        } else {
            4
        };
        let fails = Operand::any(
            tested
                .iter()
                .map(|operand| operand.ty.rows)
                .max()
                .unwrap_or(1)
                .min(needed),
            |i| {
                let side = |index: usize| {
                    format!(
                        "{common}({})",
                        tested[index.min(tested.len() - 1)].component(i)
                    )
                };
                let spell = |word: &str| match word
                    .trim_end_matches(|c: char| !c.is_ascii_alphanumeric())
                {
                    "A" => side(0) + &word[1..],
                    "B" => side(1) + &word[1..],
                    "T" => format!("{common}{}", &word[1..]),
                    _ => word.to_owned(),
                };
                rule.test
                    .split_inclusive(|c: char| !c.is_ascii_alphanumeric())
                    .map(spell)
                    .collect()
            },
        );
        let (name, types): (_, Vec<_>) = (
            name.to_owned(),
            tested.iter().map(|operand| operand.ty).collect(),
        );
        let values: Vec<String> = tested.iter().map(|operand| operand.packed()).collect();
        probes.check(
            Code::UndefinedMath,
            &expr.tokens,
            &fails,
            &values,
            move |failure, _| {
                let given = types
                    .iter()
                    .zip(failure.values.chunks(4))
                    .map(|(ty, words)| show(*ty, words));
                Finding::new(
                    Code::UndefinedMath,
                    format!(
                        "`{name}` was given {} {}",
                        rule.fault,
                        counted(failure.count, "time")
                    ),
                )
                .note(format!("{}: {}", failure.first(), joined(given, " and ")))
                .note("GLSL leaves the result undefined, so drivers differ")
                .help(rule.help)
            },
        );
    }
}
