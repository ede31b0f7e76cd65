//! The `--html` report as text. The modules below use it in a real browser, through
//! tests/browser/readers.js.

mod browser_contents;
mod browser_list;
mod browser_pictures;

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
fn two_cases() -> Project {
    let project = Project::new();
    project
        .write("glsl/a.comp", SHADER)
        .write(format!("glsl/{NAME}.case.toml"), CASE);
    project.run(&["test", "--bless"]).exits(0);
    let wrong = SHADER
        .replace("0, 255)", "p == ivec2(5, 2) ? 900 : 0, 255)")
        .replace("-0.1", "1e20");
    project.write("glsl/a.comp", wrong).passing("a");
    project
}

impl Project {
    /// Runs the cases, of which some fail, with these flags too.
    #[track_caller]
    fn report(&self, flags: &[&str]) -> &Self {
        self.run(&[&["test", "--html", "report"], flags].concat())
            .exits(1);
        self
    }

    /// What one of the readers sees in the report. The page must raise no error and load nothing.
    #[track_caller]
    fn visit(&self, reader: &str, argument: &str) -> Value {
        let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/browser/visit.js");
        let mut node = Command::new("node");
        node.arg(script)
            .arg(self.path("report/index.html"))
            .args([reader, argument]);
        let mut visit: Value = serde_json::from_str(&Run::of(&mut node).exits(0).stdout).unwrap();
        assert_eq!(visit["problems"], json!([]));
        visit["seen"].take()
    }

    /// For each selector, the text of every element that it finds.
    #[track_caller]
    fn texts(&self, selectors: &[&str]) -> Value {
        self.visit("read", &json!(selectors).to_string())
    }
}

#[test]
fn it_is_one_file_with_failures_first_and_text_kept_as_text() {
    let project = two_cases();
    let page = project.report(&[]).read("report/index.html");
    assert_eq!(
        std::fs::read_dir(project.path("report")).unwrap().count(),
        1
    );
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
fn only_the_first_twenty_failures_get_a_chain_and_no_other_report_changes() {
    let project = Project::new();
    for number in 10..32 {
        project.failing(&format!("f{number}"));
    }
    let messages =
        |flags: &[&str]| crate::support::cases::column(&project.json(flags).1, "message");
    assert_eq!(messages(&["test"]), messages(&["test", "--html", "report"]));
    let page = project.read("report/index.html");
    let has_chain = page
        .split("<details")
        .skip(1)
        .map(|case| case.contains("class=\"chain\""));
    assert_eq!(
        Vec::from_iter(has_chain),
        Vec::from_iter((0..22).map(|index| index < 20))
    );
}

/// Every texel differs from the PNG by its rounding, and only one by more.
#[test]
fn the_first_wrong_texel_of_a_float_image_is_one_that_its_png_golden_rejects() {
    let shader = "#version 430
        layout(local_size_x = 4) in;
        layout(r32f) uniform image2D heights;
        void main() {
            int x = int(gl_GlobalInvocationID.x);
            imageStore(heights, ivec2(x, 0), vec4(x == 9 ? 0.9 : 0.3));
        }";
    let case = "images.heights.size = [4, 1]\nstep = [{ shader = 'a.comp' }]\n\
        expect = [{ image = 'heights', golden = 'a.png' }]";
    let project = Project::new();
    project
        .write("glsl/a.comp", shader)
        .write("glsl/a.case.toml", case);
    project.run(&["test", "--bless"]).exits(0);
    project.write("glsl/a.comp", shader.replace("x == 9", "x == 2"));
    project
        .run(&["why", "glsl/a.case.toml"])
        .exits(0)
        .says("texel (2, 0) of `heights` is 0.9");
}
