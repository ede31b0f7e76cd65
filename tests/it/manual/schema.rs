//! docs/case.schema.json: that it is current, and what an editor makes of cases with it.
//!
//! Taplo is the engine of the common TOML extensions. It comes with the browser's packages.

use std::collections::BTreeSet;
use std::process::Command;

use super::case_files::examples;
use super::page::{Page, in_repository};
use crate::support::{Project, Run};

#[test]
fn the_published_schema_is_the_generated_one() {
    let published = std::fs::read_to_string(in_repository("docs/case.schema.json")).unwrap();
    assert!(
        Project::new().run(&["schema"]).exits(0).stdout == published,
        "run `cargo run -- schema > docs/case.schema.json`"
    );
}

/// The numbers of those `cases` that Taplo refuses, when it is set up as the manual says.
fn refused_by_taplo(cases: &[String]) -> (BTreeSet<usize>, String) {
    let project = Project::new();
    let mut blocks = Page::read("docs/case-files.md").blocks.into_iter();
    let configuration = blocks.find(|block| block.file.as_deref() == Some(".taplo.toml"));
    project.write(".taplo.toml", configuration.unwrap().text);
    project.write("case.schema.json", project.run(&["schema"]).stdout);
    for (number, case) in cases.iter().enumerate() {
        project.write(format!("glsl/{number}.case.toml"), case);
    }
    let mut taplo = Command::new(in_repository("tests/browser/node_modules/.bin/taplo"));
    let run = Run::of(
        taplo
            .args(["lint", "--colors=never"])
            .current_dir(project.path("")),
    );
    let printed = run.stdout + &run.stderr;
    let number = |line: &str| {
        line.split_once(".case.toml")?
            .0
            .rsplit('/')
            .next()?
            .parse()
            .ok()
    };
    (
        printed
            .lines()
            .filter(|line| line.contains("invalid file"))
            .filter_map(number)
            .collect(),
        printed,
    )
}

#[test]
#[ignore = "needs Node.js: run `make test-browser`"]
fn an_editor_accepts_every_case_of_the_repository_and_refuses_mistakes() {
    let mistakes = [
        "[[step]]\nshadr = 'a.comp'",
        "[[step]]\nshader = 'a.comp'\ngroups = [1, 1, 1, 1]",
        "[[step]]\nshader = 'a.comp'\ngroups = 1\nthreads = 1",
        "[[step]]\nshader = 'a.comp'\nfinish = true",
        "[[step]]\nbarrier = ['shader_store']",
        "[[step]]\nsteps = [{ shader = 'a.comp', bind.a.sampler.filter = 'cubic' }]",
        "images.a = { size = [4, 4], format = 'rgba9' }\nstep.finish = true",
        "images.a = { format = 'rgba8' }\nstep.finish = true",
        "images.a = { size = '4x4' }\nstep.finish = true",
        "buffers.A = { len = 0 }\nstep.finish = true",
        "buffers.A = { len = 4, fill = 0, random = 1 }\nstep.finish = true",
        "allow = ['rase']\nstep.finish = true",
        "[[expect]]\ngolden = 'a.png'",
        "images.a.size = 1\n[[expect]]\nimage = 'a'\nrgba8 = [0, 0, 0, 256]",
        "timeout = 5",
    ];
    let project = Project::new();
    for mistake in mistakes {
        project
            .write("a.case.toml", mistake)
            .run(&["test", "a.case.toml"])
            .exits(2);
    }
    let mut cases = Vec::from(mistakes.map(String::from));
    cases.extend(examples().into_iter().map(|(_, case)| case));
    for folder in ["glsl", "src", "tests"] {
        let entries = walkdir::WalkDir::new(in_repository(folder)).into_iter();
        let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().into_path()).collect();
        paths.retain(|path| path.to_string_lossy().ends_with(".case.toml"));
        cases.extend(
            paths
                .iter()
                .map(|path| std::fs::read_to_string(path).unwrap()),
        );
    }
    let (refused, printed) = refused_by_taplo(&cases);
    assert_eq!(refused, BTreeSet::from_iter(0..mistakes.len()), "{printed}");
    // It names the key, and does not only refuse all the steps.
    assert!(printed.contains("'shadr' was unexpected"), "{printed}");
}
