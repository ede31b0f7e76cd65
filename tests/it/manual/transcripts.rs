//! Follows a page as a reader would: saves its files, applies its diffs, and types its commands.
//!
//! A block is a file if its fence names one after the language. In a `console` block, a command's
//! output must be the lines beneath it, where `...` stands for any lines and times do not count.

use super::page::{Page, in_repository};
use crate::support::Project;

fn follow(page: &str, project: &Project) {
    let mut commands = 0;
    for block in Page::read(page).blocks {
        match (&*block.language, &block.file) {
            ("diff", Some(file)) => {
                project.write(file, block.patch(&project.read(file)).unwrap());
            }
            (_, Some(file)) => {
                project.write(file, &block.text);
            }
            ("console", None) => {
                for exchange in format!("\n{}", block.text).split("\n$ ").skip(1) {
                    let (command, shown) = exchange.split_once('\n').unwrap_or((exchange, ""));
                    let script =
                        format!("glassay() {{ \"$GLASSAY\" \"$@\"; }}\nexec 2>&1\n{command}");
                    let printed = project.shell(&script).stdout;
                    assert!(
                        fits(&lines(shown), &lines(&printed)),
                        "{page}: {command}\n{printed}"
                    );
                    commands += 1;
                }
            }
            _ => {}
        }
    }
    assert!(commands > 0);
}

/// Without the number before each ` s`, which is a time.
fn lines(text: &str) -> Vec<String> {
    let timeless = |line: &str| {
        let is_digit = |letter: char| letter.is_ascii_digit() || letter == '.';
        match line.split_once(" s)").or(line.split_once(" s:")) {
            Some((before, after)) => format!("{}{after}", before.trim_end_matches(is_digit)),
            None => line.trim_end().to_owned(),
        }
    };
    text.trim_end().lines().map(timeless).collect()
}

fn fits(shown: &[String], printed: &[String]) -> bool {
    match shown.split_first() {
        None => printed.is_empty(),
        Some((line, rest)) if line == "..." => {
            (0..=printed.len()).any(|skipped| fits(rest, &printed[skipped..]))
        }
        Some((line, rest)) => printed.first() == Some(line) && fits(rest, &printed[1..]),
    }
}

#[test]
fn the_tutorial() {
    follow("docs/tutorial.md", &Project::new());
}

#[test]
#[cfg(capture)]
fn the_readme() {
    let project = Project::new();
    let [examples, bugs] = ["examples", "tests/bugs/coords-as-colour"].map(in_repository);
    let copy = format!("mkdir -p tests/bugs && cp -R {examples:?} . && cp -R {bugs:?} tests/bugs");
    project.shell(&copy).exits(0);
    follow("README.md", &project);
}

#[test]
fn the_example_of_glassay_toml_is_read() {
    let mut blocks = Page::read("docs/commands.md").blocks.into_iter();
    let example = blocks.find(|block| block.file.as_deref() == Some("glassay.toml"));
    let project = Project::new();
    project
        .write("glassay.toml", example.unwrap().text)
        .passing("a");
    project.run(&["test"]).exits(0);
    assert!(project.read("results.json").contains("\"pass\""));
}
