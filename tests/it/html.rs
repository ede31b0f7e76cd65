//! The `--html` report: as text, and in a real browser.

use std::process::Command;

use serde_json::{Value, json};

use crate::support::{Project, Run};

const SHADER: &str = "#version 430
layout(local_size_x = 4, local_size_y = 4) in;
layout(rgba8) uniform image2D colours;
layout(r32f) uniform image2D heights;
void main() {
    ivec2 p = ivec2(gl_GlobalInvocationID.xy);
    imageStore(colours, p, vec4(vec2(p) * 16.0, 0, 255) / 255.0); // </pre><script>alert(1)</script>
    imageStore(heights, p, vec4(-0.1));
}
";

const CASE: &str = r#"images = { colours = { size = [16, 8] }, heights = { size = [16, 8] } }
step = [{ shader = "a.comp" }]
expect = [{ image = "colours", golden = "c.png" },
    { image = "heights", golden = "h.npy", rect = [4, 2, 8, 4] }]
"#;

const NAME: &str = "z & <b>";

/// A case that passes, and after it one whose blue is clamped at (5, 2) and whose heights are all
/// wrong.
fn reported() -> Project {
    let project = Project::new();
    project
        .write("glsl/a.comp", SHADER)
        .write(format!("glsl/{NAME}.case.toml"), CASE);
    project.run(&["test", "--bless"]).exits(0);
    project.write(
        "glsl/a.comp",
        SHADER
            .replace("0, 255)", "p == ivec2(5, 2) ? 900 : 0, 255)")
            .replace("-0.1", "1e20"),
    );
    project.write(
        "glsl/b.comp",
        "#version 430\nlayout(local_size_x = 1) in;\nvoid main() {}\n",
    );
    project.write(
        "glsl/a.case.toml",
        "[[step]]\nshader = \"b.comp\"\nthreads = [1]\n",
    );
    project.run(&["test", "--html", "report"]).exits(1);
    project
}

#[test]
fn it_is_one_file_with_failures_first_and_text_kept_as_text() {
    let project = reported();
    assert_eq!(
        std::fs::read_dir(project.path("report")).unwrap().count(),
        1
    );
    let page = project.read("report/index.html");
    assert!(page.find(">z &amp; &lt;b&gt;<").unwrap() < page.find(">a</b>").unwrap());
    assert!(
        page.contains("&lt;/pre&gt;&lt;script&gt;alert(1)") && page.matches("<script").count() == 1
    );
    assert_eq!(
        [
            page.matches(" src=\"").count(),
            page.matches(" src=\"data:image/png").count()
        ],
        [6, 6]
    );
}

#[test]
#[ignore = "needs Node.js and Chromium: run `make test-browser`"]
fn a_browser_shows_pictures_texel_values_and_findings() {
    let project = reported();
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/browser/visit.js");
    let run = Run::of(
        Command::new("node")
            .arg(script)
            .arg(project.path("report/index.html")),
    );
    let seen: Value = serde_json::from_str(&run.exits(0).stdout).unwrap();
    let expected = json!({
        "problems": [],
        "cases": [[NAME, true], ["a", false]],
        "line": "imageStore(colours, p, vec4(vec2(p) * 16.0, p == ivec2(5, 2) ? 900 : 0, \
         255) / 255.0); \
            // </pre><script>alert(1)</script>",
        "atFirst": ["(80, 32, 0, 255)", "(80, 32, 255, 255)", "", "texel (5, 2)"],
        "magnified": [[80, 32, 0, 255], [80, 32, 255, 255], [255, 0, 255, 255]],
        "atTopRight": ["(240, 112, 0, 255)", "(240, 112, 0, 255)", "", "texel (15, 7)"],
        "afterArrow": ["(240, 96, 0, 255)", "(240, 96, 0, 255)", "", "texel (15, 6)"],
        "wipe": "inset(0px 0px 0px 25%)",
        "floats": ["(-0.1)", "(100000000000000000000)", "", "texel (4, 2)"],
    });
    assert_eq!(seen, expected);
}
