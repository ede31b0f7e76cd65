//! Each rule in `rules.txt` against a shader that breaks it, and against its cure.

use crate::glsl::testing::program;

const PRELUDE: &str = "layout(local_size_x = 1) in;
    uniform int n;
    uniform sampler2D picture;
    layout(r32f) writeonly uniform highp image2D target;
    layout(r32f) uniform highp image2D both;
    buffer Words { int words[4]; readonly int given[4]; writeonly int results[4]; };";

fn faults(source: &str) -> Vec<String> {
    let (version, source) = source
        .strip_prefix("ES ")
        .map_or(("430", source), |s| ("310 es", s));
    let body = match source.contains("main") {
        true => source.replace("\\n", "\n"),
        false => format!("void main() {{ {source} }}"),
    };
    let mut program = program(&[&format!("#version {version}\n{PRELUDE}\n{body}")]);
    let faults = program.sources.remove(0).faults;
    faults.into_iter().map(|(_, message)| message).collect()
}

/// The source with each `«bad|good»` replaced by one side.
fn choose(source: &str, side: usize) -> String {
    let parts = source.split(['«', '»']).enumerate();
    let chosen = parts.map(|(index, part)| match index % 2 {
        0 => part,
        _ => part.split('|').nth(side).unwrap(),
    });
    chosen.collect()
}

#[test]
fn each_rule_refuses_its_fault_and_accepts_the_cure() {
    let lines = include_str!("rules.txt").lines();
    for rule in lines.filter(|line| !line.is_empty() && !line.starts_with("//")) {
        let (source, message) = rule.split_once(" => ").unwrap();
        let (bad, good) = (faults(&choose(source, 0)), faults(&choose(source, 1)));
        assert!(
            bad.len() == 1 && bad[0].contains(message),
            "{rule}\n{bad:?}"
        );
        assert!(good.is_empty(), "{rule}\n{good:?}");
    }
}

#[test]
fn nothing_is_called_invalid_under_an_unknown_extension() {
    let faults = |extension: &str| {
        let source = format!("#extension {extension} : enable\nvoid main() {{ novel(1); }}");
        program(&[&source]).sources[0].faults.len()
    };
    assert_eq!(
        [faults("GL_ACME_novelty"), faults("GL_ARB_gpu_shader5")],
        [0, 1]
    );
}
