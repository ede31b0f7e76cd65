//! A picture that is its golden rearranged is told so, and is not told to `--bless`.

use crate::support::single::shader;
use crate::support::{Project, Run};

/// Blesses a 12x`height` picture with no symmetry, and then tests it with its position or its
/// colour changed.
fn changed(golden: &str, height: u32, position: &str, colour: &str) -> Run {
    let painter = |position: &str, colour: &str| {
        let body = format!(
            "ivec2 q = {position};
             vec3 c = vec3(ivec3(q.x * q.x + q.y, 3 * q.x + q.y * q.y, q.x * q.y) * 37 & 255);
             c /= 255.0;
             imageStore(target, p.xy, vec4({colour}, 1.0));"
        );
        shader("layout(rgba8) writeonly uniform image2D target;", &body)
    };
    let case = |width: u32, height: u32| {
        format!(
            "[images.target]\nsize = [{width}, {height}]\n[[step]]\nshader = 'main.comp'\n\
             [[expect]]\nimage = 'target'\ngolden = '{golden}'"
        )
    };
    let project = Project::single(&painter("p.xy", "c"), &case(height, 12));
    project.bless().exits(0);
    project.write("main.comp", painter(position, colour));
    project.write("main.case.toml", case(12, height));
    let run = project.test();
    run.exits(1);
    run
}

#[test]
fn the_rearrangement_is_named_in_place_of_the_advice_to_bless() {
    for (height, position, colour, words) in [
        (12, "ivec2(11 - p.x, p.y)", "c", "mirrored left to right"),
        (
            12,
            "ivec2(p.x, 11 - p.y)",
            "c",
            "change the case's `origin`",
        ),
        (12, "p.yx", "c", "the image is the golden transposed"),
        (7, "p.yx", "c", "the image is the golden transposed"),
        (
            12,
            "p.xy + ivec2(0, 1)",
            "c",
            "shifted by 1 texel towards -y",
        ),
        (12, "p.xy", "c.bgr", "red and blue channels swapped"),
        (12, "p.xy", "pow(c, vec3(1.0 / 2.2))", "encoded as sRGB"),
    ] {
        let run = changed("golden.png", height, position, colour);
        assert!(!run.says(words).stdout.contains("--bless"), "{run:?}");
    }
}

#[test]
fn an_array_has_no_origin_to_blame() {
    let run = changed("golden.npy", 12, "ivec2(p.x, 11 - p.y)", "c");
    assert!(!run.says("mirrored top to bottom").stdout.contains("origin"));
}

#[test]
fn any_other_change_may_be_blessed() {
    let run = changed("golden.png", 12, "p.xy", "c * 0.5");
    assert!(
        !run.says("--bless")
            .stdout
            .contains("the image is the golden")
    );
}
