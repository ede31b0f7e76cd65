//! Projects of one shader and one case.

use super::{Project, Run};

/// A shader that runs one invocation a group, with `p` for its id.
pub fn shader(declarations: &str, body: &str) -> String {
    let start = "#version 430\nlayout(local_size_x = 1) in;";
    format!(
        "{start}\n{declarations}\nvoid main() {{\n    ivec3 p = ivec3(gl_GlobalInvocationID);\n    \
         {body}\n}}\n"
    )
}

impl Project {
    /// `main.comp` and `main.case.toml`.
    pub fn single(shader: &str, case: &str) -> Self {
        let project = Self::new();
        project
            .write("main.comp", shader)
            .write("main.case.toml", case);
        project
    }

    /// Runs every case in the project.
    pub fn test(&self) -> Run {
        self.run(&["test", "."])
    }

    pub fn bless(&self) -> Run {
        self.run(&["test", ".", "--bless"])
    }
}
