//! A stored NaN names the operation that made it, on the reference and on a driver.

use crate::support::Project;

const HEAD: &str = "#version 430
layout(local_size_x = 4) in;
layout(std430) buffer Out { float values[]; };
shared float tile[4];
#define G gl_GlobalInvocationID.x
#define L gl_LocalInvocationIndex
";

#[test]
fn a_nan_is_traced_to_its_operation() {
    for body in [
        // Only the second group makes one, and the infinity before it is not the cause.
        "float huge = exp(40.0 * float(G) * float(G / 4u));
         float ratio = (huge + values[G]) / (huge + 1.0); // here
         values[G] = 2.0 * ratio;",
        "tile[L] = normalize(vec2(values[G], L)).y; // here
         barrier();
         values[G] = tile[3u - L] + 1.0;",
        // The first NaN is dropped again.
        "float dropped = values[G] / values[G];
         float parts[2] = float[](isnan(dropped) ? 0.0 : dropped, 1.0);
         parts[1] = parts[0] / values[G]; // here
         values[G] = parts[L % 2u];",
    ] {
        let project = Project::new();
        let source = format!("{HEAD}void main() {{\n{body}\n}}");
        let line = 1 + source
            .lines()
            .position(|line| line.contains("// here"))
            .unwrap();
        project.write("a.comp", &source);
        project.write(
            "a.case.toml",
            "[buffers.Out]\nlen = 8\nfill = 0\n[[step]]\nshader = 'a.comp'",
        );
        for driver in ["default", "reference"] {
            let (_, report) = project.json(&["test", ".", "--driver", driver]);
            let finding = &report["cases"][0]["findings"][0];
            assert!(
                finding["code"] == "nan-store" && finding["other"]["line"] == line,
                "{driver}: {report:#}"
            );
        }
    }
}
