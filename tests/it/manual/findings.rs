//! Each section of docs/findings.md: its example raises that finding alone, its fix raises none,
//! and `glassay explain` prints both.

use std::collections::BTreeSet;

use serde_json::Value;

use super::page::{Block, Page, in_repository};
use crate::support::Project;

/// What docs/findings.md says that its examples in C start with.
const APPLICATION: &str = r#"#include "common.h"
int main(void) {
    open_context();
    GLuint program = compute_program(SHADER), textures[2], buffer;
    static const float zeros[64 * 64];
    glUseProgram(program);
    glCreateTextures(GL_TEXTURE_2D, 2, textures);
    for (int i = 0; i < 2; i++) {
        glTextureStorage2D(textures[i], 1, GL_RGBA8, 64, 1);
        glTextureSubImage2D(textures[i], 0, 0, 0, 64, 1, GL_RGBA, GL_UNSIGNED_BYTE, zeros);
    }
    glCreateBuffers(1, &buffer);
    glNamedBufferStorage(buffer, 64 * sizeof(float), zeros, 0);
    CALLS
}
"#;

/// Every code with its level, as the command lists them.
fn codes() -> Vec<(String, String)> {
    let run = Project::new().run(&["explain"]);
    let entry = |line: &str| {
        let (code, level) = line
            .strip_suffix(')')
            .filter(|_| !line.starts_with(' '))?
            .split_once(" (")?;
        Some((code.to_owned(), level.to_owned()))
    };
    run.exits(0).stdout.lines().filter_map(entry).collect()
}

struct Example(Vec<Block>);

impl Example {
    fn of(code: &str) -> Self {
        let mut blocks = Page::read("docs/findings.md").blocks;
        blocks.retain(|block| block.heading == code);
        Self(blocks)
    }

    fn text(&self, language: &str) -> Option<&str> {
        self.0
            .iter()
            .find(|block| block.language == language)
            .map(|block| &*block.text)
    }

    fn fixed(&self) -> Self {
        let (diffs, mut files): (Vec<_>, Vec<_>) = self
            .0
            .iter()
            .cloned()
            .partition(|block| block.language == "diff");
        for diff in diffs {
            let patched = files
                .iter_mut()
                .find_map(|file| Some((diff.patch(&file.text)?, file)));
            let (text, file) =
                patched.unwrap_or_else(|| panic!("this fits no file:\n{}", diff.text));
            file.text = text;
        }
        Self(files)
    }

    /// Its exit status, the findings that stand beneath no other, and all that it printed.
    fn run(&self) -> (i32, BTreeSet<String>, String) {
        let (project, shader) = (Project::new(), self.text("glsl").unwrap());
        project.write("example.comp", shader);
        let mut command = "glassay run example.comp --size 64x64";
        if let Some(case) = self.text("toml") {
            project.write("example.case.toml", case);
            command = "glassay test example.case.toml";
        }
        if let Some(calls) = self.text("c") {
            let source = APPLICATION
                .replace("SHADER", &format!("{shader:?}"))
                .replace("CALLS", calls);
            let common = std::fs::read(in_repository("tests/programs/common.h")).unwrap();
            project.write("app.c", source).write("common.h", common);
            project.shell("cc -g app.c -o app -lEGL -lOpenGL").exits(0);
            command = "glassay capture -- ./app";
        }
        let words: Vec<&str> = self
            .text("sh")
            .unwrap_or(command)
            .split_whitespace()
            .collect();
        let run = project.run(&[&words[1..2], &["--json", "found.json"], &words[2..]].concat());
        let report: Value = serde_json::from_str(&project.read("found.json")).unwrap();
        let parts = report["cases"]
            .as_array()
            .unwrap()
            .iter()
            .chain(report.get("application"));
        let findings = parts.flat_map(|part| part["findings"].as_array().unwrap());
        let findings = findings.filter(|found| found["cause"].is_null());
        let name = |found: &Value| {
            format!(
                "{}[{}]",
                found["level"].as_str().unwrap(),
                found["code"].as_str().unwrap()
            )
        };
        (
            run.code,
            findings.map(name).collect(),
            run.stdout + &run.stderr,
        )
    }
}

#[test]
fn each_example_raises_its_finding_alone_and_each_fix_none() {
    let caps_loops = Project::new().run(&["doctor"]).stdout.contains("limited");
    let mut faults = Vec::new();
    for (code, level) in codes() {
        let example = Example::of(&code);
        if example.text("c").is_some() && !cfg!(capture) {
            continue;
        }
        let (status, found, printed) = example.run();
        let expected = (
            i32::from(level == "error"),
            BTreeSet::from([format!("{level}[{code}]")]),
        );
        if (status, found) != expected && (caps_loops || code != "loop-truncated") {
            faults.push(format!("the example of {code}:\n{printed}"));
        }
        let (status, found, printed) = example.fixed().run();
        if status != 0 || !found.is_empty() || printed.contains("not checked") {
            faults.push(format!("the fix of {code}:\n{printed}"));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn explain_prints_the_section_of_each_code_and_no_other() {
    let (project, codes) = (Project::new(), codes());
    for (code, level) in &codes {
        let run = project.run(&["explain", code]);
        let article = if level == "error" { "An" } else { "A" };
        let printed = &run.exits(0).stdout;
        assert!(
            printed.starts_with(&format!("{code}\n\n{article} {level}. ")),
            "{printed}"
        );
        assert_eq!(printed.matches("void main()").count(), 1, "{printed}");
        for line in Example::of(code)
            .0
            .iter()
            .flat_map(|block| block.text.lines())
        {
            run.says(line);
        }
    }
    let readme = std::fs::read_to_string(in_repository("README.md")).unwrap();
    assert!(readme.contains(&format!("{} kinds of fault", codes.len())));
    project
        .run(&["explain", "nan-stor"])
        .exits(2)
        .says("nan-store");
}

#[test]
fn the_example_of_printing_prints() {
    let project = Project::new();
    project.write(
        "a.comp",
        Example::of("Asserting, printing and coverage")
            .text("glsl")
            .unwrap(),
    );
    project
        .run(&["run", "a.comp", "--threads", "2"])
        .exits(0)
        .says("1: (1.00, 0.50, 2.00)");
}
