//! One small shader over one buffer, for tests of what the sanitizer says.

use serde_json::Value;

use super::{Project, Run};

pub const HEAD: &str =
    "#version 430\nlayout(local_size_x = 4) in;\nlayout(std430) buffer Out { uint sums[]; };\n";
pub const CASE: &str = "[buffers.Out]\nlen = 8\nfill = 0\n[[step]]\nshader = 'a.comp'\n";

/// Runs a shader whose own text starts on line 4. `top` and `rest` go around [`CASE`].
pub fn run(body: &str, top: &str, rest: &str, flags: &[&str]) -> (Run, Value) {
    let project = Project::new();
    project
        .write("a.comp", format!("{HEAD}{body}"))
        .write("a.case.toml", format!("{top}\n{CASE}{rest}"));
    let (run, report) = project.json(&[&["test", "a.case.toml"], flags].concat());
    (run, report["cases"][0].clone())
}

/// The code and the line of each finding of a case.
pub fn findings(case: &Value) -> Vec<(&str, u64)> {
    let all = case["findings"].as_array().into_iter().flatten();
    all.map(|finding| {
        (
            finding["code"].as_str().unwrap(),
            finding["line"].as_u64().unwrap_or(0),
        )
    })
    .collect()
}
