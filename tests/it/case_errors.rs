//! Malformed case files, down to the text and line of each refusal.

use crate::support::Project;
use crate::support::single::shader;

/// Lines 1 to 4 of each case that starts with `+`.
const RESOURCES: &str = "[images.target]\nsize = [4, 4]\n[buffers.Data]\nlen = 4\n";

#[track_caller]
fn assert_refused(cases: &[(&str, u32, &str)]) {
    let declarations = "layout(rgba8) writeonly uniform image2D target; uniform float gain;";
    let project = Project::new();
    project.write(
        "a.comp",
        shader(declarations, "imageStore(target, p.xy, vec4(gain));"),
    );
    for (index, (text, ..)) in cases.iter().enumerate() {
        let text = text
            .strip_prefix('+')
            .map_or(text.to_string(), |rest| format!("{RESOURCES}{rest}"));
        project.write(
            format!("cases/{index:02}.case.toml"),
            text.replace("a.comp", "../a.comp"),
        );
    }
    let (run, report) = project.json(&["test", "cases"]);
    run.exits(2);
    assert_eq!(report["cases"].as_array().unwrap().len(), cases.len());
    for (index, (text, line, message)) in cases.iter().enumerate() {
        let case = &report["cases"][index];
        assert_eq!(
            case["message"],
            format!("cases/{index:02}.case.toml:{line}: {message}"),
            "{text}"
        );
        assert_eq!(case["status"], "error", "{text}");
    }
}

#[test]
fn an_unknown_name_gets_the_nearest_one() {
    assert_refused(&[
        (
            "[[steps]]\nread = 'x'",
            1,
            "unknown key `steps` in a case; did you mean `step`?",
        ),
        (
            "[images.a]\nszie = [1]",
            2,
            "unknown key `szie` in an image; did you mean `size`?",
        ),
        (
            "[buffers.a]\nvalue = {}",
            2,
            "unknown key `value` in a buffer; did you mean `values`?",
        ),
        (
            "[images.a]\nsize = 1\nformat = 'rgba32'",
            3,
            "unknown format `rgba32`; did you mean `rgba32f`?",
        ),
        (
            "allow = ['races']",
            1,
            "unknown finding `races`; did you mean `race`?",
        ),
        (
            "+[[step]]\nshader = 'a.comp'\nuniform = {}",
            7,
            "unknown key `uniform` in a step; did you mean `uniforms`?",
        ),
        (
            "+[[step]]\nbarrier = ['comand']",
            6,
            "unknown barrier `comand`; did you mean `command`?",
        ),
        (
            "+[[step]]\nread = 'data'",
            6,
            "unknown resource `data`; did you mean `Data`?",
        ),
        (
            "+[[step]]\nshader = 'a.comp'\nbind = { target = 'targt' }",
            7,
            "unknown resource `targt`; did you mean `target`?",
        ),
        (
            "+[[expect]]\nimage = 'targets'\nvalue = 0",
            6,
            "unknown image `targets`; did you mean `target`?",
        ),
        (
            "+[[expect]]\nimag = 'target'",
            6,
            "unknown key `imag` in an expectation; did you mean `image`?",
        ),
        (
            "+[[expect]]\nbuffer = 'Data'\nvalue = 0",
            7,
            "unknown key `value` in an expectation of a buffer; did you mean `values`?",
        ),
        (
            "+[[step]]\nshader = 'a.comp'\neach = [\n{ groups = 1 },\n{ grups = 2 },\n]",
            9,
            "unknown key `grups` in a step; did you mean `groups`?",
        ),
    ]);
}

#[test]
fn a_wrong_value_says_what_is_wanted() {
    assert_refused(&[
        (
            "[images.a]\nsize = [4, 0]",
            2,
            "`size` must be a whole number from 1 to 4294967295, not 0",
        ),
        (
            "[images.a]\nsize = [1, 2, 3, 4]",
            2,
            "`size` must be one to three numbers, not a list of 4",
        ),
        (
            "[images.a]\nsize = 1\nfill = 'red'",
            3,
            "`fill` must be a colour of one to four numbers, not \"red\"",
        ),
        (
            "[buffers.a]\nu32 = [\n1,\n-1]",
            4,
            "`u32` must be numbers that uint holds, not -1",
        ),
        (
            "[buffers.a]\nlen = 1.5",
            2,
            "`len` must be a whole number from 1 to 4294967295, not 1.5",
        ),
        (
            "timeout = -1",
            1,
            "`timeout` must be a number of seconds, above 0 and up to a year, not -1",
        ),
        (
            "requires = ['GL4.6']",
            1,
            "`requires` must be an extension's name, or a version such as \"GL 4.6\", \
             not \"GL4.6\"",
        ),
        (
            "[[known_failure]]\ndriver = 'x'\nreason = 'y'\nversion = '~22'",
            4,
            "`version` must be a range such as \">=22.1, <23\", not \"~22\"",
        ),
        (
            "+[[step]]\nshader = 'a.comp'\ndefines = { A = \"1\\n2\" }",
            7,
            "the value of `A` must be one line",
        ),
        (
            "+[[expect]]\nimage = 'Data'\nvalue = 0",
            6,
            "`Data` is a buffer, not an image",
        ),
        (
            "+[[step]]\nswap = ['Data', 'target']",
            6,
            "`target` is an image, not a buffer",
        ),
        (
            "+[[expect]]\nimage = 'target'\nrgba8 = [0, 0, 0]",
            7,
            "`rgba8` must be four bytes, not a list of 3",
        ),
        (
            "+[[expect]]\nimage = 'target'\nvalue = 0\ntolerance = nan",
            8,
            "`tolerance` must be a number from 0 up, not nan",
        ),
    ]);
}

#[test]
fn keys_that_are_missing_or_exclude_each_other_are_named() {
    assert_refused(&[
        ("", 1, "the case does nothing: it needs a [[step]]"),
        (
            "\n[images.a]\nfill = 0",
            2,
            "an image needs `size` or `file`",
        ),
        (
            "[images.a]\nsize = 1\nfill = 0\nrandom = 1",
            4,
            "give `fill` or `random`, not both",
        ),
        (
            "+[buffers.target]",
            5,
            "`target` is both an image and a buffer",
        ),
        (
            "+[[step]]\nshader = 'a.comp'\nthreads = 1\ngroups = 1",
            8,
            "give `threads` or `groups`, not both",
        ),
        (
            "+[[step]]\nread = 'Data'\nclear = 'Data'",
            7,
            "give `read` or `clear`, not both",
        ),
        (
            "+[[expect]]\nimage = 'target'",
            5,
            "an expectation of an image needs one of `golden`, `value`, `rgba8`, `reference`, \
             `range`, `finite`, `sorted`, `sum`, `permutation_of`, `equals`",
        ),
        (
            "[[known_failure]]\ndriver = 'x'",
            1,
            "a known failure needs `reason`",
        ),
    ]);
}

#[test]
fn what_only_the_shader_can_refute_still_gets_its_line() {
    assert_refused(&[
        (
            "+[[expect]]\nbuffer = 'Data'\nvalues = {}",
            5,
            "buffer `Data`: `values` gives nothing to compare",
        ),
        (
            "+[[step]]\nshader = 'a.comp'\n[step.uniforms]\ngain = [1, 2]",
            8,
            "`gain` is float, which cannot hold [1, 2]",
        ),
        (
            "+[[step]]\nclear = 'target'\n[[expect]]\nimage = 'target'\nat = [4, 0]\nvalue = 0",
            7,
            "image `target`: x = 4, y = 0 is empty or lies outside the image, which is 4x4",
        ),
    ]);
}

#[test]
fn steps_that_multiply_past_the_limits_are_refused() {
    let nested = (0..8).fold("{ read = 'Data' }".to_owned(), |inner, _| {
        format!(
            "{{ each = [{}], steps = [{inner}] }}",
            ["{}"; 10].join(", ")
        )
    });
    assert_refused(&[
        (
            "+[[step]]\nrepeat = 100000\nsteps = [{ read = 'Data', repeat = 101 }]",
            5,
            "with repeats, the case has more than the limit of 10,000,000 steps",
        ),
        (
            &format!("+[[step]]\nsteps = [{nested}]"),
            6,
            "`each` expands to too many steps; use `repeat`, or a loop in Rust",
        ),
    ]);
}

#[test]
fn bad_toml_gets_its_line_however_deep_it_nests() {
    Project::single("", "[images.a]\nsize = [4 4]")
        .test()
        .exits(2)
        .says("main.case.toml:2: this is not valid TOML");
    let deep = format!("a = {}", "[".repeat(100_000));
    Project::single("", &deep)
        .test()
        .exits(2)
        .says("main.case.toml:1: this is not valid TOML");
}

#[test]
fn resources_past_the_total_are_refused_before_any_is_made() {
    let large: String = (0..5)
        .map(|i| format!("images.i{i} = {{ size = [16384, 16384], format = 'rgba8' }}\n"))
        .collect();
    // Making the first would fail for another reason.
    let case = format!("images.first.file = 'missing.png'\n{large}step = [{{ read = 'first' }}]");
    Project::single("", &case)
        .test()
        .exits(2)
        .says("main.case.toml:5: with this one")
        .says("limit of 4 GiB");
}

#[test]
fn a_character_that_only_looks_like_toml_s_is_named() {
    let help = |line: &str| {
        let printed = Project::single("", line).test().exits(2).stdout.clone();
        printed
            .lines()
            .find_map(|line| Some(line.split_once("has the character ")?.1.to_owned()))
    };
    assert_eq!(
        help("timeout =\u{A0}5").unwrap(),
        "U+00A0; put a plain space in its place"
    );
    assert_eq!(
        help("api = \u{201C}gl\u{201D}").unwrap(),
        "U+201C; put a plain quote in its place"
    );
    assert_eq!(
        help("timeout = \u{2212}5").unwrap(),
        "U+2212; put a plain minus in its place"
    );
    assert_eq!(help("api = '\u{201C}' 5 # \u{A0}"), None);
}
