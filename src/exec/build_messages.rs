//! Words what a compiler and the front end have to say of a program, at the user's own lines.

use crate::glsl::rendered::Rendered;
use crate::glsl::{Program, Source, hints, log};
use crate::model::{BuildLog, Code, Driver, Error, Finding, Shader, failed};

/// The error for a program that the device refused. `text` gives what the log's lines count in.
pub fn refusal(
    shader: &Shader,
    source: &Source,
    text: &Rendered,
    refused: &BuildLog,
    driver: &Driver,
) -> Error {
    let verb = refused.source.map_or("link", |_| "compile");
    let explained = log::explain(source, text, &refused.text);
    failed!("{} does not {verb}\n{explained}", shader.name().display())
        .with_help(hints::version(&source.unit, driver))
}

/// The findings for a program that the device accepted, with these logs.
pub fn warnings(program: &Program, logs: &[BuildLog]) -> Vec<Finding> {
    let faults = program.sources.iter().flat_map(|source| &source.faults);
    let invalid = faults.map(|(place, fault)| {
        Finding::new(Code::InvalidGlsl, fault)
            .at(place)
            .note("this driver accepts it, but GLSL forbids it, so another will refuse it")
    });
    let mut findings: Vec<Finding> = invalid.collect();

    for BuildLog { source, text } in logs {
        let warnings = match (source, &program.sources[..]) {
            (Some(index), sources) => {
                log::warnings(&sources[*index], &sources[*index].written, text)
            }
            (None, [only]) => log::warnings(only, &only.unit.render(None), text),
            // A link log does not say which source its lines count in.
            (None, sources) => log::warnings(&sources[0], &Rendered::default(), text),
        };
        for (place, warning) in warnings {
            let finding = Finding::new(Code::DriverWarning, warning).at(&place);
            // A link log may repeat the compile log, and a driver may warn of what is invalid.
            let repeats = |known: &Finding| {
                let is_same = known.code == Code::InvalidGlsl || known.message == finding.message;
                let has_same_line =
                    (known.file(), known.line()) == (finding.file(), finding.line());
                is_same && (has_same_line || place.is_none() && known.code == finding.code)
            };
            if !findings.iter().any(repeats) {
                findings.push(finding);
            }
        }
    }
    findings
}
