//! Looking at the texels of an image that failed.

use serde_json::json;

use super::two_cases;
use crate::support::Project;

/// A case whose golden is `before`, in every texel `p`, and which now stores `after`.
fn changed(format: &str, size: [u32; 2], golden: &str, [before, after]: [&str; 2]) -> Project {
    let shader = |colour: &str| {
        format!(
            "#version 430
            layout(local_size_x = 8, local_size_y = 8) in;
            layout({format}) uniform image2D target;
            void main() {{
                ivec2 p = ivec2(gl_GlobalInvocationID.xy);
                imageStore(target, p, vec4({colour}));
            }}"
        )
    };
    let case = format!(
        "images.target.size = {size:?}\nstep = [{{ shader = 'a.comp' }}]\n\
         expect = [{{ image = 'target', golden = '{golden}' }}]"
    );
    let project = Project::new();
    project
        .write("glsl/a.case.toml", case)
        .write("glsl/a.comp", shader(before));
    project.run(&["test", "--bless", "--no-sanitize"]).exits(0);
    project.write("glsl/a.comp", shader(after));
    project
}

#[test]
#[ignore = "needs Node.js and Chromium: run `make test-browser`"]
fn the_magnifier_follows_the_pointer_until_it_is_pinned() {
    let same = |x: u32, y: u32| {
        let colour = format!("({}, {}, 0, 255)", 16 * x, 16 * y);
        json!([format!("texel ({x}, {y}): the same"), colour, colour])
    };
    let wrong = "texel (5, 2): beyond the tolerance, 1 of 1";
    let expected = json!({
        "atFirst": [wrong, "(80, 32, 0, 255)", "(80, 32, 255, 255)"],
        "magnified": [[80, 32, 0, 255], [80, 32, 255, 255], [255, 0, 255, 255]],
        "hovered": same(0, 0),
        "pinned": same(15, 7),
        "afterArrow": same(15, 6),
        "unpinned": same(0, 7),
        "wipe": "inset(0px 0px 0px 25%)",
        "floats": ["texel (4, 2): beyond the tolerance, 1 of 32", "(-0.1)", "(1e+20)"],
    });
    assert_eq!(two_cases().report(&[]).visit("point", ""), expected);
}

#[test]
#[ignore = "needs Node.js and Chromium: run `make test-browser`"]
fn floats_are_graded_as_their_png_golden_was_and_can_be_exposed() {
    let after = "p.x == 1 ? 3.0 : p.x == 2 ? uintBitsToFloat(0x7FC00000u) : \
        p.x == 3 ? uintBitsToFloat(0x7F800000u) : 0.25";
    let project = changed("r32f", [8, 1], "a.png", ["0.25", after]);
    let grey = |level: u8| [level, level, level, 255];
    let (magenta, cyan) = ([255, 0, 255, 255], [0, 255, 255, 255]);
    let expected = json!({
        "readout": ["texel (1, 0): beyond the tolerance, 1 of 3", "(0.2509804)", "(3)"],
        "atFirst": [grey(64), grey(255), magenta, cyan],
        "difference": [[26, 77, 179, 255], magenta, magenta, magenta],
        "darker": [grey(16), grey(191), magenta, cyan],
        "fitted": [grey(21), grey(255), magenta, cyan],
        "range": "black is 0, white is 3",
        "nan": [2, 0, 1, 1],
        "infinite": [3, 0, 1, 1],
    });
    assert_eq!(project.report(&[]).visit("expose", ""), expected);
}

#[test]
#[ignore = "needs Node.js and Chromium: run `make test-browser`"]
fn each_wrong_texel_of_a_large_image_is_marked_and_reached() {
    let after = "p == ivec2(1, 3) || p == ivec2(1001, 700) || p == ivec2(2047, 1151) ? 1 : 0";
    let project = changed("r8", [2048, 1152], "a.npy", ["0", after]);
    let [first, second, third] =
        [("1, 3", 1), ("1001, 700", 2), ("2047, 1151", 3)].map(|(at, number)| {
            json!([
                format!("texel ({at}): beyond the tolerance, {number} of 3"),
                "(0)",
                "(255)"
            ])
        });
    let expected = json!({
        "seen": [first, second, third, first, third],
        "elsewhere": "the page does not hold its values",
        "outline": [0, 0, 1024, 576],
    });
    assert_eq!(
        project.report(&["--no-sanitize"]).visit("stepThrough", ""),
        expected
    );
}

#[test]
#[ignore = "needs Node.js and Chromium: run `make test-browser`"]
fn an_expectation_of_one_texel_starts_on_it() {
    let at = |at: &str, wanted: &str| format!("[[expect]]\nimage = 'target'\n{at}\n{wanted}\n");
    let expectations =
        at("at = [9, 12]", "rgba8 = [1, 2, 3, 4]") + &at("rect = [3, 4, 2, 1]", "value = [1.0]");
    let project = Project::new();
    project.fill_case("a", 10, &expectations);
    let expected = json!([
        [
            "At x = 9, y = 12 it should hold (1, 2, 3, 4). 1 texel is beyond the tolerance.",
            "actual",
            "texel (9, 12): beyond the tolerance, 1 of 1",
            "(10, 10, 10, 255)",
        ],
        [
            "At x = 3..=4, y = 4 it should hold (255). 2 texels are beyond the tolerance.",
            "actual",
            "difference",
            "texel (3, 4): beyond the tolerance, 1 of 2",
            "(10, 10, 10, 255)",
        ],
    ]);
    assert_eq!(project.report(&[]).visit("starts", ""), expected);
}

#[test]
#[ignore = "needs Node.js and Chromium: run `make test-browser`"]
fn it_works_by_keyboard_by_touch_and_with_no_script() {
    let project = two_cases();
    project.failing(&"a_name_with_no_place_to_break".repeat(3));
    project.report(&["--filter", "z &"]);
    let expected = json!({
        "reached": [
            "expected colours", "actual colours", "difference colours", "expected | actual",
            "expected heights", "actual heights",
        ],
        "at": "texel (5, 3): beyond the tolerance, 10 of 32",
    });
    assert_eq!(project.visit("keyboard", ""), expected);
    assert_eq!(
        project.visit("withoutScript", ""),
        json!({ "pictures": 6, "controls": 0 })
    );
    let expected = json!({
        "tapped": "texel (8, 15): beyond the tolerance, 249 of 256",
        "inLoupe": "texel (10, 14): beyond the tolerance, 235 of 256",
        "overflowing": [],
        "broken": 0,
    });
    assert_eq!(project.report(&[]).visit("phone", ""), expected);
}

#[test]
#[ignore = "needs Node.js and Chromium: run `make test-browser`"]
fn a_property_marks_its_breaches_and_another_image_is_shown_in_this_one_s_values() {
    let case = "images.target = { size = [4, 2], format = 'r32f', grid = { step = 0.25 } }
        images.plain = { size = [4, 2], format = 'r8', fill = 0 }
        expect = [
            { image = 'target', range = [0, 0.5], rect = [1, 1, 3, 1] },
            { image = 'target', equals = 'plain' },
        ]";
    let project = Project::new();
    project.write("glsl/a.case.toml", case);
    let expected = json!([
        [
            "1 texel is not as expected.",
            "actual",
            "texel (3, 1): not as expected, 1 of 1",
            "(0.75)"
        ],
        [
            "6 texels are beyond the tolerance.",
            "expected",
            "actual",
            "difference",
            "expected | actual",
            "texel (1, 0): beyond the tolerance, 1 of 6",
            "(0)",
            "(0.25)"
        ],
    ]);
    assert_eq!(project.report(&[]).visit("starts", ""), expected);
}
