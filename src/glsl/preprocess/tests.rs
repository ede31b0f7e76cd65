//! What the preprocessor makes of valid sources, and which it refuses.

use crate::glsl::testing::unit;
use crate::glsl::token::spell;

fn expanded(text: &str) -> String {
    spell(&unit(text).unwrap().tokens).replace(' ', "")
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
            "#if defined GL_ARB_present && !defined(GL_ARB_absent) && (0 && 1 / 0 || 2 > 1)
             yes\n#else\nno\n#endif",
            "yes",
        ),
        (
            "#if 0\n#if 1\na\n#else\nb\n#endif\n#include \"none\"
             #elif __VERSION__ == 430\nc\n#else\nd\n#endif",
            "c",
        ),
        ("a +\\\n= 1 /\\\n* b *\\\n/ __LINE__", "a+=14"),
        (
            "#define P 0\n#define HAS defined(P)\n#if HAS\nyes\n#endif",
            "yes",
        ),
        ("#define F(x) x\n#if F || NOTHING\nno\n#endif", ""),
        (
            "#version 310 es\n#if 0 && NOTHING\n#endif\n__VERSION__",
            "310",
        ),
        (
            "#define A 1 + 2\n#define A 1  +/**/2\n#line 7 (1 + 1)\n__LINE__ __FILE__",
            "72",
        ),
        (
            "#if 0\n#version 450\n#if\n#endif it is skipped\n#endif\n__VERSION__",
            "430",
        ),
    ] {
        assert_eq!(expanded(text), expected, "{text}");
    }
}

#[test]
fn what_compilers_refuse_is_refused_at_its_line() {
    for (text, line, reason) in [
        ("#define A 2u+1u\n#define A 2u + 1u", 2, "already defined"),
        ("#define F(a) a\n#define F(b) b", 2, "already defined"),
        ("#define GL_TILE 8", 1, "start with `GL_`"),
        ("#undef GL_core_profile", 1, "start with `GL_`"),
        ("#define defined 1", 1, "an operator"),
        ("#version 310 es\n#undef __LINE__", 2, "cannot be undefined"),
        ("#undef", 1, "needs the name"),
        ("#undef A B", 1, "only a comment"),
        ("#ifdef 1\n#endif", 1, "needs the name"),
        ("#ifdef A && B\n#endif", 1, "only a comment"),
        ("#if 0\n#else X\n#endif", 2, "only a comment"),
        ("#if 0\n#endif X", 2, "only a comment"),
        ("#if 1\n#else\n#else\n#endif", 3, "cannot follow #else"),
        (
            "#if 0\n#if 1\n#else\n#elif 1\n#endif\n#endif",
            4,
            "cannot follow #else",
        ),
        ("#define A\n#version 430", 2, "before everything"),
        ("#version 430\n#version 430", 2, "stand once"),
        ("#version", 1, "needs a number"),
        (
            "#version 310 es\n#if WIDE\n#endif",
            2,
            "`WIDE` is not a macro",
        ),
        ("#if 1 ^^ 0\n#endif", 1, "`^^` cannot stand here"),
        ("#if 1.0\n#endif", 1, "`1.0` cannot stand here"),
        ("#if 1l\n#endif", 1, "`1l` cannot stand here"),
        ("#if defined(1)\n#endif", 1, "`1` cannot stand here"),
        ("#if (1\n#endif", 1, "incomplete"),
        ("#if 1 % 0\n#endif", 1, "divides by zero"),
        ("#define F(a, a) a", 1, "already has this parameter"),
        ("#define F(a b) a", 1, "a comma must follow"),
        ("#define F(a,) a", 1, "the name of a parameter"),
        ("#define F(n) n ##\nF(1)", 1, "a token on each side"),
        (
            "#define F(v, f) v.##f\nF(a, b)",
            2,
            "does not give one token",
        ),
        (
            "#define F(a, b) a##b\nF(/, /)",
            2,
            "does not give one token",
        ),
        ("#define S(x) #x\nS(1)", 2, "can only start a directive"),
        ("#line", 1, "needs a line number"),
        ("#line one", 1, "`one` is not a macro"),
        ("#line 1 2 3", 1, "`3` cannot stand here"),
        ("#line 1 \"a.glsl\"", 1, "cannot stand here"),
    ] {
        let error = unit(text).err().expect(text).to_string();
        let is_at_line = error.contains(&format!("<source>:{line}"));
        assert!(error.contains(reason) && is_at_line, "{text}\n{error}");
    }
}

#[test]
fn the_written_text_keeps_what_the_drivers_preprocessor_must_judge() {
    let source = "#version 430
        #define UNSIGNED(n) n ## u // a comment
        #line 70
        #if 0
        skipped
        #endif
        GLASSAY_PRINTF(\"%u\", UNSIGNED(1));";
    let rendered = unit(source).unwrap().render_written();
    let lines: Vec<&str> = rendered.text.lines().map(str::trim).collect();
    let expected = [
        "#version 430",
        "#define GLASSAY_PRINTF",
        "#define GLASSAY 1",
        "#define UNSIGNED(n) n ## u",
        "#line 70",
        "#line 7",
        "#if 0",
        "#endif",
        "GLASSAY_PRINTF(0, UNSIGNED(1));",
    ];
    assert_eq!(lines, expected);
    assert_eq!(rendered.origin(9, Some(1)).unwrap().line, 7);
}
