//! Help must name the true cause, and must not name a false one.

use crate::support::Project;
use crate::support::sanitized::{CASE, HEAD};

/// The help of the first finding of a `main` that has `i` and `l` for its ids along x.
fn help(local_size: &str, groups: &str, main: &str) -> String {
    let head = HEAD
        .replace("local_size_x = 4", local_size)
        .replace("buffer", "coherent buffer");
    let ids = "uint i = gl_GlobalInvocationID.x, l = gl_LocalInvocationID.x;";
    let project = Project::new();
    project.write(
        "a.comp",
        format!("{head}shared uint tile[8];\nvoid main() {{ {ids} {main} }}"),
    );
    project.write(
        "a.case.toml",
        format!("{}groups = {groups}", CASE.replace("= 8", "= 64")),
    );
    let (run, report) = project.json(&["test", "a.case.toml"]);
    let help = report["cases"][0]["findings"][0]["help"].as_str();
    help.unwrap_or_else(|| panic!("no finding for `{main}`: {run:#?}"))
        .to_owned()
}

#[track_caller]
fn assert_advice(local_size: &str, groups: &str, main: &str, right: &str, wrong: &str) {
    let help = help(local_size, groups, main);
    assert!(
        help.contains(right) && !help.contains(wrong),
        "`{main}`: {help}"
    );
}

const ROW: &str = "local_size_x = 4";
const SQUARE: &str = "local_size_x = 8, local_size_y = 8";

#[test]
fn a_race_on_data_that_is_meant_to_be_shared_is_told_how_to_share_it() {
    for (groups, main, right, wrong) in [
        (
            "1",
            "if (i > sums[0]) sums[0] = i;",
            "such as atomicAdd or atomicMax",
            "index",
        ),
        (
            "1",
            "sums[i] += sums[i + 1u];",
            "call memoryBarrier() and barrier()",
            "atomic",
        ),
        (
            "1",
            "tile[l] = i; barrier(); for (uint o = 1u; o < 4u; o *= 2u) \
             { if (l >= o) tile[l] += tile[l - o]; barrier(); }",
            "read into a variable",
            "atomic",
        ),
        (
            "2",
            "sums[i] += sums[(i + 1u) % 8u];",
            "use two dispatches",
            "atomic",
        ),
        (
            "2",
            "for (int k = 0; k < 3; k++) { if (l == 0u) sums[0] += i; barrier(); }",
            "atomicAdd",
            "barrier",
        ),
    ] {
        assert_advice(ROW, groups, main, right, wrong);
    }
}

#[test]
fn a_race_from_a_wrong_id_is_not_told_to_use_an_atomic() {
    for (local_size, groups, main, right) in [
        (SQUARE, "2", "sums[i] += 1u;", "never uses the y"),
        (SQUARE, "2", "sums[i] = i;", "never uses the y"),
        (
            ROW,
            "[2, 3, 1]",
            "sums[i] += 1u;",
            "the 3 work groups along y",
        ),
        (
            SQUARE,
            "1",
            "tile[l] = gl_LocalInvocationID.y;",
            "differ only in y",
        ),
        (ROW, "4", "sums[i + l] = i;", "already includes it"),
        (
            ROW,
            "2",
            "uint base = i; for (uint k = l; k < 8u; k += 4u) sums[base + k] += 1u;",
            "already includes it",
        ),
        (
            ROW,
            "2",
            "sums[gl_WorkGroupID.x] = i;",
            "which a whole group shares",
        ),
        (ROW, "2", "sums[l] = i;", "repeats in every work group"),
    ] {
        assert_advice(local_size, groups, main, right, "atomic");
    }
}

#[test]
fn a_barrier_that_is_meant_to_order_groups_is_told_that_it_cannot() {
    for main in [
        "sums[i] = i; memoryBarrier(); barrier(); sums[7u - i] = i + 9u;",
        "sums[i] = i; memoryBarrier(); barrier(); sums[8u + i] = sums[7u - i];",
        "if (i == 0u) sums[0] = 0u; memoryBarrier(); barrier(); atomicAdd(sums[0], i);",
        "atomicAdd(sums[0], i); memoryBarrier(); barrier(); sums[1u + i] = sums[0];",
        "for (uint g = 0u; g < 2u; g++) { if (i == 4u * g) sums[0] += 1u; memoryBarrier(); \
         barrier(); }",
    ] {
        assert_advice(
            ROW,
            "2",
            main,
            "orders only the invocations of one work group",
            "atomic",
        );
    }
}

#[test]
fn a_broken_hand_off_is_told_what_it_lacks() {
    let write = "sums[1u + gl_WorkGroupID.x] = i + 1u;";
    let gather = |ticket| {
        format!("if (atomicAdd(sums[0], 1u) == {ticket}u) sums[9] = sums[2u - gl_WorkGroupID.x];")
    };
    let (last, first) = (gather(1), gather(0));
    for (main, right) in [
        (
            format!("{write} groupMemoryBarrier(); {last}"),
            "only for its own work group",
        ),
        (
            format!("memoryBarrier(); {write} {last}"),
            "only what precedes it",
        ),
        (
            format!("{write} {last}"),
            "call memoryBarrierBuffer() between",
        ),
        (format!("{write} memoryBarrier(); {first}"), "does not wait"),
    ] {
        assert_advice("local_size_x = 1", "2", &main, right, "atomicAdd");
    }
}

#[test]
fn a_bad_index_is_explained_by_how_it_arose() {
    for (groups, main, right, wrong) in [
        ("1", "sums[i - 1u] = 1u;", "wrapped around", "room"),
        ("1", "sums[~i] = 1u;", "far too large", "subtracting"),
        ("4", "tile[i] = 1u;", "gl_LocalInvocationID", "loop"),
        ("64", "if (l == 0u) sums[i] = 1u;", "gl_WorkGroupID", "room"),
        (
            "1",
            "for (uint k = 0u; k <= 64u; k++) l += sums[k];",
            "use `<`",
            "room",
        ),
        (
            "1",
            "sums[sums[i] + 0xCDCDCDCDu] = 1u;",
            "unwritten memory",
            "subtracting",
        ),
        ("8", "sums[i * 4u + l] = 1u;", "already includes it", "room"),
        (
            "20",
            "if (i > 64u) return; sums[i] = 1u;",
            "only invocation (64, 0, 0)",
            "length()",
        ),
        (
            "16",
            "sums[i + 1u] = 1u;",
            "room for 65 elements",
            "one too many",
        ),
        (
            "65",
            "if (l == 0u) sums[gl_WorkGroupID.x] = 1u;",
            "room for 65 elements",
            "one too many",
        ),
    ] {
        assert_advice(ROW, groups, main, right, wrong);
    }
}

#[test]
fn undefined_math_is_not_told_to_do_what_it_already_does() {
    for (value, right, wrong) in [
        (
            "pow(max(float(i), 0.0), -2.0)",
            "positive floor",
            "max(x, 0.0)",
        ),
        ("pow(float(i) - 0.5, 2.0)", "x * x", "positive floor"),
        (
            "smoothstep(1.0, float(i + 1u), 0.5)",
            "edges are equal",
            "falling",
        ),
        ("float(clamp(i, -1, 3))", "converted to uint", "swap"),
    ] {
        assert_advice(ROW, "1", &format!("float x = {value};"), right, wrong);
    }
}

#[test]
fn a_barrier_that_one_invocation_misses_names_that_one() {
    let main = "void main() { for (int k = 0; k < 2; k++) \
                if (k > 0 || gl_GlobalInvocationID.x > 0u) barrier(); \
                sums[gl_GlobalInvocationID.x] = 1u; }";
    let (run, _) = crate::support::sanitized::run(main, "", "groups = 1", &[]);
    run.says("3 of 4 reached it; invocation (0, 0, 0)");
}
