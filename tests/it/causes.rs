//! One mistake is shown as one finding, with what follows from it beneath. The JSON keeps them all.

use serde_json::{Value, json};

use crate::support::Run;
use crate::support::sanitized::{findings, run};

const MAIN: &str = "void main() { uint i = gl_GlobalInvocationID.x;";
const IN: &str = "layout(std430) buffer In { uint data[]; };";

/// The codes of the findings that the terminal draws in full.
fn shown(run: &Run) -> Vec<&str> {
    let headline = |line| str::strip_prefix(line, "error[").or(str::strip_prefix(line, "warning["));
    let headlines = run.stdout.lines().filter_map(headline);
    headlines
        .filter_map(|rest| Some(rest.split_once(']')?.0))
        .collect()
}

fn cause(case: &Value, index: usize) -> Value {
    let cause = &case["findings"][index]["cause"];
    json!([cause["code"], cause["line"], cause["relation"]])
}

#[test]
fn an_effect_is_folded_beneath_its_cause_even_on_an_earlier_line() {
    let body = format!(
        "uint at(uint row) {{ return sums[row + 8u]; }}\n{MAIN}\n\
         uint row = min(i / sums[i], 5u);\nuint x = at(row); }}"
    );
    let (run, case) = run(&body, "", "groups = 1", &[]);
    assert_eq!(shown(&run), ["division-by-zero"]);
    run.says("it leads to error[buffer-bounds] at a.comp:4");
    assert_eq!(
        findings(&case),
        [("division-by-zero", 6), ("buffer-bounds", 4)]
    );
    assert_eq!(cause(&case, 1), json!(["division-by-zero", 6, "follows"]));
    let help = &case["findings"][1]["help"];
    assert_eq!(
        help,
        "this follows from the `division-by-zero` at a.comp:6; mend that first"
    );
}

#[test]
fn an_unwritten_index_is_the_cause_of_going_out_of_range() {
    let body = format!("{IN}\n{MAIN}\nuint slot = data[i];\nsums[slot] = 1u; }}");
    let (run, _) = run(&body, "", "threads = 4\n[buffers.In]\nlen = 4", &[]);
    assert_eq!(shown(&run), ["uninit-read"]);
    assert!(!run.stdout.contains("subtracting"));
}

#[test]
fn separate_mistakes_stay_apart() {
    for main in [
        // The value does not reach the index.
        "uint x = i / sums[i];\nsums[i + 8u] = x;",
        // It does, but in other invocations than those that go out of range.
        "uint x = 8u / (i ^ 3u);\nuint y = sums[i == 0u ? x + 8u : 0u];",
        // Two arrays, with indices that have nothing in common.
        "uint own[2] = uint[](1u, 2u), k = sums[0] + 2u;\nuint y = own[k] + sums[i + 8u];",
    ] {
        let (run, _) = run(&format!("{MAIN}\n{main} }}"), "", "groups = 1", &[]);
        assert_eq!(shown(&run).len(), 2, "{}", run.stdout);
    }
}

#[test]
fn one_invocation_too_many_is_one_finding_with_one_size() {
    let body = format!(
        "{IN}\nuint pair(uint i) {{ return data[2u * i] + data[2u * i + 1u]; }}\n\
         {MAIN}\nif (i > 8u) return;\nsums[i] = pair(i); }}"
    );
    let (run, case) = run(
        &body,
        "",
        "groups = 3\n[buffers.In]\nlen = 16\nfill = 1",
        &[],
    );
    assert_eq!((shown(&run).len(), findings(&case).len()), (1, 3));
    run.says("at a.comp:5, called from a.comp:8");
    assert!(case.to_string().contains("room for 18 elements"));
    assert!(!case.to_string().contains("room for 17"));
}

#[test]
fn one_missing_barrier_is_one_finding() {
    let body = format!(
        "shared uint tile[4];\n{MAIN}\ntile[i] = i;\nuint a = tile[i ^ 1u];\n\
         uint b = tile[i ^ 2u];\nsums[i] = a + b; }}"
    );
    let (run, case) = run(&body, "", "groups = 1", &[]);
    assert_eq!(shown(&run), ["race"]);
    assert_eq!(findings(&case), [("race", 7), ("race", 8)]);
    run.says("invocation (1, 0, 0) reads here")
        .says("invocation (0, 0, 0) writes here");
}

#[test]
fn an_effect_is_shown_when_its_cause_is_allowed() {
    let body = format!("{MAIN}\nuint x = sums[i + 8u];\nsums[i] = 8u / x; }}");
    assert_eq!(
        shown(&run(&body, "", "groups = 1", &[]).0),
        ["buffer-bounds"]
    );
    let (allowed, _) = run(&body, "allow = ['buffer-bounds']", "groups = 1", &[]);
    assert_eq!(shown(allowed.exits(1)), ["division-by-zero"]);
}

#[test]
fn a_fault_in_a_helper_names_the_calls_that_led_to_it() {
    let body = format!(
        "uint divide(uint by) {{ return 8u / by; }}\n\
         uint twice(uint by) {{ return divide(1u) +\ndivide(by); }}\n\
         {MAIN}\nuint a = twice(divide(1u));\nuint b = twice(twice(1u) * sums[i]);\n\
         sums[i] = twice(2u); }}"
    );
    let (_, case) = run(&body, "", "", &[]);
    let callers = json!([{ "file": "a.comp", "line": 6 }, { "file": "a.comp", "line": 9 }]);
    assert_eq!(case["findings"][0]["callers"], callers);
}

#[test]
fn a_value_too_large_for_a_half_float_is_one_finding() {
    let body = format!(
        "layout(rgba16f) writeonly uniform image2D half_;\n{MAIN}\n\
         imageStore(half_, ivec2(i, 0), vec4(65000.0 + 200.0 * float(i))); }}"
    );
    let (run, case) = run(&body, "", "threads = 4\n[images.half_]\nsize = [4, 1]", &[]);
    assert_eq!(
        findings(&case),
        [("clamped-store", 6), ("infinite-store", 6)]
    );
    assert_eq!(
        (shown(&run), &case["findings"][1]["count"]),
        (vec!["clamped-store"], &json!(1))
    );
}

#[test]
fn what_a_later_step_meets_is_folded_beneath_the_step_that_caused_it() {
    let body = format!(
        "layout(std430) buffer Real {{ float reals[]; }};\n{MAIN}\n\
         #ifdef LATER\nreals[i] *= 2.0;\n#else\nreals[i] = float(sums[i]) / float(sums[i]);\n\
         #endif\n}}"
    );
    let rest = "[[step]]\nshader = 'a.comp'\ndefines = { LATER = 1 }\n[buffers.Real]\nlen = 8";
    let (run, case) = run(&body, "", rest, &[]);
    assert_eq!(findings(&case), [("nan-store", 9), ("nan-store", 7)]);
    assert_eq!(
        (shown(&run).len(), cause(&case, 1)),
        (1, json!(["nan-store", 9, "follows"]))
    );
}

#[test]
fn a_gap_is_folded_beneath_the_stores_that_went_astray() {
    let body = "layout(std430) writeonly buffer Fresh { uint fresh[]; };\n\
                void main() { fresh[gl_GlobalInvocationID.x + 1u] = 1u; }";
    let rest = "threads = 4\n[buffers.Fresh]\nlen = 4\n\
                [[expect]]\nbuffer = 'Fresh'\nvalues = { fresh = [1, 1, 1, 1] }";
    let (run, case) = run(body, "", rest, &[]);
    assert_eq!(findings(&case), [("buffer-bounds", 5), ("unwritten", 4)]);
    assert_eq!(shown(&run), ["buffer-bounds"]);
}

#[test]
fn a_race_in_a_helper_names_the_call_that_reads() {
    let body = format!(
        "shared uint tile[4];\nuint get(uint at) {{ return tile[at]; }}\n{MAIN}\n\
         tile[i] = i;\nuint own = get(i);\nsums[i] = own + get(i ^ 1u); }}"
    );
    let (_, case) = run(&body, "", "groups = 1", &[]);
    assert_eq!(case["findings"][0]["callers"][0]["line"], 9, "{case:#}");
}
