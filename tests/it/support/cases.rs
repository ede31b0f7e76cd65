//! Small cases for tests of what surrounds a case: discovery, workers, reports and recordings.

use std::collections::BTreeMap;

use serde_json::Value;

use super::Project;

/// Fills `target` with `grey`, plus `BIAS` steps on a driver that lacks the extension.
pub const FILL: &str = "#version 430
layout(local_size_x = 8, local_size_y = 8) in;
layout(rgba8) writeonly uniform image2D target;
uniform float grey;
void main() {
    float steps = grey;
#if defined(BIAS) && !defined(GL_ARB_shader_group_vote)
    steps += BIAS;
#endif
    imageStore(target, ivec2(gl_GlobalInvocationID.xy), vec4(vec3(steps / 255.0), 1.0));
}
";

/// For glassay.toml: Mesa without the extension that [`FILL`] looks for.
pub const OTHER_DRIVER: &str =
    "[drivers.other]\nenv = { MESA_EXTENSION_OVERRIDE = '-GL_ARB_shader_group_vote' }\n";

/// For glassay.toml: the Mesa that `make test-mesas` installs, as the driver `next`.
pub fn next_mesa() -> String {
    let prefix = std::env::var("NEW_MESA_PREFIX").unwrap();
    let vendor = format!(
        "__EGL_VENDOR_LIBRARY_FILENAMES = '{prefix}/share/glvnd/egl_vendor.d/50_mesa.json'"
    );
    format!("[drivers.next]\nenv = {{ {vendor}, LD_LIBRARY_PATH = '{prefix}/lib' }}")
}

pub const GOLDEN: &str = "[[expect]]\nimage = 'target'\ngolden = '../golden/fill.png'\n";

pub fn expect_grey(grey: u8) -> String {
    format!("[[expect]]\nimage = 'target'\nrgba8 = [{grey}, {grey}, {grey}, 255]\n")
}

impl Project {
    /// Writes glsl/NAME.case.toml, which fills 16x16 texels. `rest` continues its step.
    pub fn fill_case(&self, name: &str, grey: u8, rest: &str) -> &Self {
        let path = self.path(format!("glsl/{name}.case.toml"));
        let step = format!("[[step]]\nshader = 'fill.comp'\nuniforms = {{ grey = {grey} }}");
        self.write(path.with_file_name("fill.comp"), FILL);
        self.write(
            path,
            format!("[images.target]\nsize = [16, 16]\n{step}\n{rest}"),
        )
    }

    pub fn passing(&self, name: &str) -> &Self {
        self.fill_case(name, 10, &expect_grey(10))
    }

    pub fn failing(&self, name: &str) -> &Self {
        self.fill_case(name, 10, &expect_grey(99))
    }

    /// Puts top-level keys in front of a case.
    pub fn prepend(&self, name: &str, top: &str) -> &Self {
        let path = format!("glsl/{name}.case.toml");
        self.write(&path, format!("{top}\n{}", self.read(&path)))
    }

    /// The contents of every file below a folder, by path.
    pub fn snapshot(&self, folder: &str) -> BTreeMap<String, Vec<u8>> {
        let root = self.path(folder);
        let files = walkdir::WalkDir::new(&root)
            .into_iter()
            .map(|entry| entry.unwrap().into_path());
        let named =
            |path: &std::path::Path| path.strip_prefix(&root).unwrap().display().to_string();
        files
            .filter(|path| path.is_file())
            .map(|path| (named(&path), std::fs::read(&path).unwrap()))
            .collect()
    }
}

/// `name=value` for one key of each case in a report, in order.
pub fn column(report: &Value, key: &str) -> Vec<String> {
    let cell = |case: &Value| {
        format!(
            "{}={}",
            case["name"].as_str().unwrap(),
            case[key].as_str().unwrap_or("-")
        )
    };
    report["cases"]
        .as_array()
        .unwrap()
        .iter()
        .map(cell)
        .collect()
}
