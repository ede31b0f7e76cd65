//! Corners of the language, each with the value that the specification gives it. The driver runs
//! them too, as a check on that reading.

use glassay::{Options, Result};

use super::{reference, words};

const HEAD: &str = "#version 450
layout(local_size_x = 1) in;
layout(std430) buffer Out { uint result; int zero; };
struct Pair { vec2 v; int n[2]; };
int count = 0;
int next() { return ++count; }
void halves(int x, out int low, inout int high) { low = x & 15; high += x >> 4; }
int first_even(int a[4]) { for (int i = 0; i < 4; i++) if (a[i] % 2 == 0) return a[i]; return -1; }
int digits(int a, int b) { return 10 * a + b; }
";

/// Each ends with an expression, which must have the value beside it.
const CORNERS: &[(&str, i32)] = &[
    (
        "ivec2 v = ivec2(1, 2) + zero; v = v.yx; => digits(v.x, v.y)",
        21,
    ),
    ("int a = 3 + zero; int b = a + (a = 5); => b", 8),
    ("int a = zero; int b = a++ + 10 * a; => b", 10),
    ("=> digits(next(), digits(next(), next()))", 33),
    (
        "bool b = zero == 1 && next() > 0; b = zero == 0 || next() > 0; => count",
        0,
    ),
    (
        "int a[3] = int[](0, 0, 0); a[next()] += 7; => digits(a[1], count)",
        71,
    ),
    (
        "int low, high = 1; halves(0x25 + zero, low, high); => digits(high, low)",
        35,
    ),
    (
        "ivec4 v = ivec4(1, 2, 3, 4); v.wzx[zero + 1] = 9; => v.z",
        9,
    ),
    (
        "Pair p[2]; p[zero + 1].n[zero] = 4; p[1].n[1] = 2; => digits(p[1].n[0], p[1].n[zero + 1])",
        42,
    ),
    (
        "Pair p = Pair(vec2(1, zero), int[](2, 3)), q = p; q.n[1] = 4; => int(p == q) + 2 * int(p != q)",
        2,
    ),
    ("=> first_even(int[](1, 3, 8 + zero, 6))", 8),
    (
        "int s = 0; switch (2 + zero) { case 1: s += 1; case 2: s += 2; default: s += 4; break; case 3: s += 8; } => s",
        6,
    ),
    (
        "int s = 0; for (int i = 0; i < 5; i++) { switch (i) { case 1: continue; case 3: break; default: s += i; } s += 10; } => s",
        46,
    ),
    ("int i = zero; do i += 3; while (i < 0); => i", 3),
    (
        "mat2x3 m = mat2x3(1, 2, 3, 4, 5, 6 + zero); => int((m * vec2(1, 10)).z + (vec3(1, 0, 100) * m).y)",
        667,
    ),
    (
        "mat3 m = mat3(mat2(2 + zero)); m[2][zero] = 5.0; => int(determinant(m) + 8.0 * inverse(m)[2][0])",
        -16,
    ),
    (
        "=> bitfieldExtract(0xF0 + zero, 4, 4) + findMSB(-2 + zero) + bitfieldInsert(zero, 3, 8, 1)",
        255,
    ),
    (
        "uint high, low, carry; umulExtended(0x80000000u + zero, 6u, high, low); uaddCarry(~low, 1u, carry); => int(10u * high + carry)",
        31,
    ),
    (
        "int e; float m = frexp(24.0 + zero, e); => int(100.0 * m) + e + int(ldexp(1.5, 2 + zero))",
        86,
    ),
    (
        "=> int(packUnorm4x8(vec4(0.5 + zero, 2.0, -1.0, 0.0)))",
        0xFF80,
    ),
    (
        "=> int(4.0 * unpackHalf2x16(0xC1000000u + zero).y + unpackSnorm4x8(0x80u + zero).x)",
        -11,
    ),
    (
        "double d = 1.0lf + zero + 1e-12lf; => int((d - 1.0lf) * 1e14lf + 0.5lf)",
        100,
    ),
    (
        "=> int(mod(-1.0 + zero, 4.0) + 10.0 * roundEven(2.5 + zero) + 100.0 * smoothstep(0.0, 2.0, 1.0 + zero))",
        73,
    ),
];

#[test]
fn each_corner_has_its_value() -> Result<()> {
    for (corner, expected) in CORNERS {
        let (statements, value) = corner.split_once("=>").unwrap();
        let source = format!("{HEAD}void main() {{ {statements} result = uint({value}); }}");
        assert_eq!(
            words(reference(), &source, 1, 2)?[0] as i32,
            *expected,
            "{corner}"
        );
        // Mesa reads a variable only when its operator is applied, which GLSL leaves open.
        if !corner.contains("(a = 5)") && !corner.contains("a++ +") {
            let on_driver = words(Options::new().sanitize(false), &source, 1, 2)?;
            assert_eq!(on_driver[0] as i32, *expected, "on the driver: {corner}");
        }
    }
    Ok(())
}

#[test]
fn lanes_that_part_keep_their_own_values() -> Result<()> {
    let source = "#version 430
        layout(local_size_x = 100) in;
        layout(std430) buffer Out { uint steps[]; };
        uint collatz(uint n) {
            for (uint count = 0u; ; count++) {
                if (n == 1u) return count;
                if (n % 2u == 0u) { n /= 2u; continue; }
                n = 3u * n + 1u;
            }
        }
        void main() { steps[gl_GlobalInvocationID.x] = collatz(gl_GlobalInvocationID.x + 1u); }";
    let steps = |start: u32| {
        let next = |&n: &u32| (n != 1).then_some(if n % 2 == 0 { n / 2 } else { 3 * n + 1 });
        std::iter::successors(Some(start), next).count() as u32 - 1
    };
    assert_eq!(
        words(reference(), source, 3, 300)?,
        Vec::from_iter((1..=300).map(steps))
    );
    Ok(())
}
