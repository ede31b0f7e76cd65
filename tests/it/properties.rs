//! Expectations of a range, an order, a sum or another resource, and references.

use glassay::{Buffer, Dispatch, Expect, Gpu, Shader};

use crate::support::Project;
use crate::support::single::shader;

const BLOCKS: &str = "struct Item { int key; vec2 at; };
    layout(std430) buffer In { uint n; Item items[]; } a;
    layout(std430) buffer Out { uint n; Item items[]; } b;
    layout(std430) buffer Keys { int keys[]; };";
/// Reverses the items, which sorts them.
const REVERSE: &str =
    "b.items[p.x] = a.items[3 - p.x]; keys[p.x] = a.items[3 - p.x].key; if (p.x == 0) b.n = a.n;";
const START: &str = "step = [{ shader = 'main.comp', groups = 4 }]
    [buffers]
    In.values = { n = 4, items = [
        { key = 9, at = [0.1, 1] }, { key = 2, at = [0, 2] },
        { key = 2, at = [-0.1, 3] }, { key = -5, at = [0, 4] },
    ] }
    Out.len = 4
    Keys.len = 4
    Wanted.i32 = [-5, 2, 2, 9]
    ";

fn reversal(body: &str, expect: &str) -> Project {
    Project::single(
        &shader(BLOCKS, body),
        &format!("expect = [{expect}]\n{START}"),
    )
}

#[test]
fn what_holds_of_a_buffer_passes() {
    let project = reversal(
        REVERSE,
        "{ buffer = 'Keys', sorted = true, range = [-5, 9], sum = 8, equals = 'Typed' },
        { buffer = 'Keys', equals = 'Wanted' },
        { buffer = 'Keys', permutation_of = { buffer = 'In', member = 'items.key' } },
        { buffer = 'In', member = 'items.key', sorted = 'descending' },
        { buffer = 'In', member = 'items[..2].at.y', sum = 3 },
        { buffer = 'Out', finite = true },
        { buffer = 'Out', member = 'items', permutation_of = 'In' },
        { buffer = 'Out', member = 'n', equals = 'In', range = [4, inf] },
        { buffer = 'Out', member = 'items.key', equals = 'Keys' },
        { buffer = 'Out', member = 'items.key', equals = 'Wanted' },
        { buffer = 'Out', member = 'items.at.x', range = [-0.1, 0.1] },
        { buffer = 'Out', member = 'items.at', sum = [0, 10] },
        { buffer = 'Out', member = 'items[0].at', range = [0, 3.9], tolerance = 0.2 },
        { buffer = 'Keys', range = [0, 9], max_pixels = 1 }",
    );
    // No shader binds it, so it takes the layout of the buffer that is compared with it.
    let case = project.read("main.case.toml") + "Typed.values.keys = [-5, 2, 2, 9]";
    project.write("main.case.toml", case);
    for flags in [
        &["--deny-warnings"][..],
        &["--no-sanitize"],
        &["--driver", "reference", "--portable"],
    ] {
        project.run(&[&["test", "."], flags].concat()).exits(0);
    }
}

#[test]
fn what_does_not_hold_is_named_by_its_element() {
    for (change, expect, message) in [
        (
            "",
            "buffer = 'Keys', range = [0, 8]",
            "2 of 4 values lie outside [0, 8]\n  = first: `keys[0]` is -5",
        ),
        (
            "",
            "buffer = 'Keys', sum = 9",
            "its 4 values add up to 8, expected 9",
        ),
        (
            "",
            "buffer = 'Out', member = 'items.at', sum = [0, 10.001]",
            "expected (0, 10.001)",
        ),
        (
            "",
            "buffer = 'In', member = 'items.key', sorted = true",
            "`items[1].key` is 2, expected at least the one before it: `items[0].key` is 9",
        ),
        (
            "",
            "buffer = 'Out', equals = 'In'",
            "differ from `In`\n  = first: `items[0].key` is -5, expected 9",
        ),
        (
            "",
            "buffer = 'Out', member = 'n', equals = 'Keys'",
            "it has 1 value, but `Keys` has 4 values",
        ),
        (
            "if (p.x == 2) b.items[2].at.y = uintBitsToFloat(0x7F800000u);",
            "buffer = 'Out', finite = true",
            "`items[2].at.y` is inf",
        ),
        // Each column alone is still a permutation.
        (
            "b.items[p.x].key = a.items[p.x].key;",
            "buffer = 'Out', member = 'items', permutation_of = 'In'",
            "not a permutation of `In`",
        ),
        (
            "if (p.x == 1) keys[1] = 9;",
            "buffer = 'Keys', permutation_of = 'Wanted'",
            "such as the expected 2",
        ),
    ] {
        let run = reversal(&format!("{REVERSE}{change}"), &format!("{{ {expect} }}")).test();
        let lines: Vec<&str> = run.exits(1).stdout.lines().map(str::trim).collect();
        assert!(lines.join("\n  ").contains(message), "{}", run.stdout);
    }
}

#[test]
fn a_property_that_means_nothing_is_refused() {
    for (expect, refusal) in [
        (
            "buffer = 'Out', range = [0, 1]",
            "`member` must name one of `n`, `items`",
        ),
        (
            "buffer = 'Out', member = 'items', sorted = true",
            "such as `member = \"items.key\"`",
        ),
        (
            "buffer = 'Out', member = 'n', sorted = true",
            "needs an array",
        ),
        (
            "buffer = 'Out', member = 'itmes', finite = true",
            "did you mean `items`?",
        ),
        (
            "buffer = 'Out', member = 'items[4]', finite = true",
            "no value to check",
        ),
        ("buffer = 'Keys', range = [1, 0]", "[least, most]"),
        ("buffer = 'Keys', sorted = false", "must be true"),
        ("buffer = 'Keys', equals = 'Keys'", "compared with itself"),
        (
            "buffer = 'Keys', equals = 'Out'",
            "`Out` has no `keys`; name one of `n`, `items`",
        ),
        (
            "buffer = 'Keys', equals = 'Wnated'",
            "did you mean `Wanted`?",
        ),
    ] {
        reversal(REVERSE, &format!("{{ {expect} }}"))
            .test()
            .exits(2)
            .says(refusal);
    }
}

#[test]
fn what_was_never_written_has_no_property() {
    let body = "if (p.x < 2) { keys[p.x] = 1; b.items[p.x].key = 1; } ";
    for expect in [
        "buffer = 'Keys', finite = true",
        "buffer = 'Out', member = 'items.key', equals = 'Keys'",
    ] {
        let project = reversal(body, &format!("{{ {expect} }}"));
        project
            .test()
            .exits(1)
            .says("2 of 4 values of `Keys` were never written");
        project
            .run(&["test", ".", "--no-sanitize"])
            .exits(1)
            .says("never written");
    }
    reversal(body, "{ buffer = 'Keys', member = 'keys[..2]', sum = 2 }")
        .test()
        .exits(0);
}

#[test]
fn why_explains_the_first_value_that_breaks_a_property() {
    for (expect, headline) in [
        (
            "buffer = 'Keys', range = [-5, 8]",
            "`keys[3]` of `Keys` is 9, expected from -5 to 8",
        ),
        (
            "buffer = 'Out', member = 'items.key', equals = 'In'",
            "`items[0].key` of `Out` is -5, expected 9",
        ),
    ] {
        reversal(REVERSE, &format!("{{ {expect} }}"))
            .run(&["why", "main.case.toml"])
            .exits(0)
            .says(headline);
    }
}

fn two_images(fast: &str, expect: &str) -> Project {
    let images = "layout(rgba8) writeonly uniform image2D fast; \
        layout(rgba32f) writeonly uniform image2D plain;";
    let body = format!(
        "vec4 c = vec4(vec2(p.xy) / 5.0, 0.5, 1);
        imageStore(plain, p.xy, c); imageStore(fast, {fast}, c);"
    );
    let case = format!(
        "images = {{ fast.size = [6, 2], plain.size = [6, 2] }}
        step = [{{ shader = 'main.comp' }}]
        expect = [{expect}]"
    );
    Project::single(&shader(images, &body), &case)
}

#[test]
fn an_image_has_properties_and_can_equal_one_of_another_format() {
    let holding = "{ image = 'fast', equals = 'plain', finite = true, range = [0, 1] },
        { image = 'plain', equals = 'fast' },
        { image = 'fast', channels = 'b', range = [0.5, 0.5] },
        { image = 'fast', channels = 'r', rect = [0, 1, 6, 1], sorted = true },
        { image = 'fast', sum = [6, 1.2, 6, 12] }";
    two_images("p.xy", holding).test().exits(0);
    let mirrored = "ivec2(5 - p.x, p.y)";
    two_images(
        mirrored,
        "{ image = 'fast', channels = 'rg', permutation_of = 'plain' }",
    )
    .test()
    .exits(0);
    for (expect, message) in [
        ("equals = 'plain'", "12 of 12 texels differ from `plain`"),
        ("channels = 'rg', range = [0, 0.8]", "red at (0, 0) is 1.0"),
        ("channels = 'a', sum = 11.99", "add up to 12.0"),
    ] {
        two_images(mirrored, &format!("{{ image = 'fast', {expect} }}"))
            .test()
            .exits(1)
            .says(message);
    }
}

#[test]
fn a_reference_is_compared_like_a_golden_and_never_written() {
    let keys = |key: &str| format!("{{ buffer = 'Keys', {key} = 'answer.npy' }}");
    let project = reversal(REVERSE, &keys("reference"));
    project
        .bless()
        .exits(1)
        .says("the reference answer.npy does not exist");
    let rewrite = |body: &str, expect: &str| {
        let case = format!("expect = [{expect}]\n{START}");
        project
            .write("main.case.toml", case)
            .write("main.comp", shader(BLOCKS, body))
    };
    rewrite(REVERSE, &keys("golden")).bless().exits(0);
    let answer = std::fs::read(project.path("answer.npy")).unwrap();
    let of_member = "{ buffer = 'Out', member = 'items.key', reference = 'answer.npy' }";
    rewrite(REVERSE, &format!("{}, {of_member}", keys("reference")))
        .test()
        .exits(0);
    assert_eq!(
        project
            .run(&["unused-goldens", ".", "--in", "."])
            .stdout
            .matches("answer.npy")
            .count(),
        0
    );

    let wrong = format!("{REVERSE} keys[p.x] += 1;");
    let run = rewrite(&wrong, &keys("reference")).test();
    assert!(
        !run.exits(1)
            .says("`keys[0]` is -4, expected -5")
            .stdout
            .contains("--bless"),
        "{run:?}"
    );
    project.bless().exits(1);
    // Nor does a golden of the same file write it, in this case or in another.
    rewrite(&wrong, &format!("{}, {of_member}", keys("golden")))
        .bless()
        .exits(1);
    rewrite(&wrong, of_member).write(
        "a.case.toml",
        format!("expect = [{}]\n{START}", keys("golden")),
    );
    project.bless().exits(1);
    assert_eq!(std::fs::read(project.path("answer.npy")).unwrap(), answer);
}

#[test]
fn the_tolerance_of_a_sum_does_not_hide_a_change_from_a_recording() {
    let project = reversal(REVERSE, "{ buffer = 'Keys', sum = 8, tolerance = 100 }");
    project.run(&["record", ".", "--out", "old"]).exits(0);
    project.write(
        "main.comp",
        shader(BLOCKS, &format!("{REVERSE} keys[p.x] += 1;")),
    );
    project
        .run(&["test", ".", "--baseline", "old"])
        .exits(1)
        .says("1 changed");
}

#[test]
fn the_library_expects_properties() -> glassay::Result<()> {
    let blocks = "layout(std430) buffer A { uint a[]; }; layout(std430) buffer B { uint b[]; };";
    let mut gpu = Gpu::new()?;
    gpu.buffer("A", Buffer::slice(&[u32::MAX, 7, 1]))?;
    gpu.buffer("B", Buffer::with_len(3))?;
    gpu.dispatch(Dispatch::new(&Shader::source(shader(
        blocks,
        "b[p.x] = a[2 - p.x];",
    ))))?;
    gpu.expect(Expect::sorted("B"))?;
    gpu.expect(Expect::sorted_descending("A").member("a"))?;
    gpu.expect(Expect::permutation_of("B", "A"))?;
    gpu.expect(Expect::sum("B", (1u64 << 32) + 7))?;
    gpu.expect(Expect::equals("B", "A").member("b[0]").other_member("a[2]"))?;
    let error = gpu
        .expect(Expect::range("B", 2, u32::MAX))
        .unwrap_err()
        .to_string();
    assert!(error.contains("`b[0]` is 1"), "{error}");
    Ok(())
}
