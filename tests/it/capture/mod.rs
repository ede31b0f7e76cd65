//! `glassay capture`, on the C programs in tests/programs and on the real driver.

mod calls;
mod cases;
mod processes;
mod twins;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

use crate::support::{Project, Run};

const FOLDER: &str = "glassay-capture";

fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// A project that holds one compiled program, `./app`.
struct App(Project);

struct Captured {
    run: Run,
    report: Value,
}

impl App {
    fn new(name: &str) -> Self {
        Self::built(&format!("tests/programs/{name}.c"), &["-g"])
    }

    fn built(source: &str, flags: &[&str]) -> Self {
        let project = Project::new();
        let mut cc = Command::new("cc");
        cc.arg(in_repository(source))
            .arg("-o")
            .arg(project.path("app"));
        Run::of(cc.args(["-pthread", "-lEGL", "-lOpenGL"]).args(flags)).exits(0);
        Self(project)
    }

    /// Captures `./app` with these words after it, into an empty folder.
    #[track_caller]
    fn capture(&self, arguments: &str) -> Captured {
        self.capture_with("", &format!("./app {arguments}"))
    }

    #[track_caller]
    fn capture_with(&self, flags: &str, command: &str) -> Captured {
        let script = format!(
            "rm -rf {FOLDER} report.json; $GLASSAY capture --json report.json {flags} -- {command}"
        );
        let run = self.0.shell(&script);
        let Ok(report) = fs::read(self.0.path("report.json")) else {
            panic!("no report was written: {run:#?}")
        };
        let report = serde_json::from_slice(&report).unwrap();
        Captured { run, report }
    }

    /// Asserts that the capture is silent, and that each case passes from another folder.
    #[track_caller]
    fn assert_clean(&self, captured: &Captured) {
        let text = &captured.run.exits(0).stderr;
        assert!(
            captured.findings().is_empty() && !text.contains("not checked"),
            "{text}"
        );
        assert!(!captured.cases().is_empty(), "{text}");
        for case in captured.cases() {
            let file = self.0.read(case["path"].as_str().unwrap());
            assert!(file.contains("[[expect]]"), "{file}");
        }
        let moved = format!("rm -rf moved; mv {FOLDER} moved; $GLASSAY test moved --deny-warnings");
        let passed = format!("{} passed", captured.cases().len());
        self.0.shell(&moved).exits(0).says(&passed);
    }
}

impl Captured {
    fn cases(&self) -> &[Value] {
        self.report["cases"].as_array().unwrap()
    }

    /// Those about the calls, and then those of the cases.
    fn findings(&self) -> Vec<&Value> {
        let parts = [&self.report["application"]]
            .into_iter()
            .chain(self.cases());
        parts
            .flat_map(|part| part["findings"].as_array().unwrap())
            .collect()
    }

    /// Asserts that there is one finding alone, as `level code function`.
    #[track_caller]
    fn only(&self, expected: &str) -> &Value {
        let summary = |finding: &&Value| {
            let words = [
                &finding["level"],
                &finding["code"],
                &finding["call"]["function"],
            ];
            words.map(|word| word.as_str().unwrap()).join(" ")
        };
        let found: Vec<String> = self.findings().iter().map(summary).collect();
        assert_eq!(found, [expected], "{}", self.run.stderr);
        self.run.exits(i32::from(expected.starts_with("error")));
        self.findings()[0]
    }
}
