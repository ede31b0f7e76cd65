//! Reads piglit's `.shader_test` files that use only compute shaders.
//!
//! Such a file has `[require]`, `[compute shader]` and `[test]` sections. One that glassay cannot
//! run, such as a test that draws, is no error: it becomes a case that is skipped with the reason.

mod probes;
mod script;
mod textures;
mod words;

use std::path::Path;

use script::Script;

use crate::model::driver::version_number;
use crate::model::words::thousands;
use crate::model::{Api, Case, Place, Result, Shader, Source, bounds, invalid};

/// Words of the sections that belong to tests that draw.
const GRAPHICS: &[&str] = &[
    "vertex",
    "fragment",
    "geometry",
    "tessellation",
    "task",
    "mesh",
];

const SPIRV: &str = "it is a SPIR-V test, and glassay runs only GLSL";

struct Section<'a> {
    name: &'a str,
    /// The line of the heading.
    line: u32,
    lines: Vec<&'a str>,
}

impl<'a> Section<'a> {
    /// Each line that says something, without its comment.
    fn statements(&self, path: &Path) -> impl Iterator<Item = (Place, &'a str)> {
        let texts = self
            .lines
            .iter()
            .map(|line| line.split('#').next().unwrap_or(line).trim());
        (self.line + 1..)
            .zip(texts)
            .filter(|(_, text)| !text.is_empty())
            .map(move |(line, text)| (Place::new(path, line), text))
    }
}

fn sections(text: &str) -> Vec<Section<'_>> {
    let mut sections: Vec<Section> = Vec::new();
    for (line, text) in (1..).zip(text.lines()) {
        if let Some((name, _)) = text.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
            sections.push(Section {
                name,
                line,
                lines: Vec::new(),
            });
        } else if let Some(section) = sections.last_mut() {
            section.lines.push(text);
        }
    }
    sections
}

pub fn parse(path: &Path, text: &str) -> Result<Case> {
    if text.lines().nth(bounds::SHADER_TEST_LINES).is_some() {
        let limit = thousands(bounds::SHADER_TEST_LINES);
        return Err(invalid!(
            "{} has more than the limit of {limit} lines",
            path.display()
        ));
    }
    let sections = sections(text);
    let statements = |name| {
        sections
            .iter()
            .filter(move |section| section.name == name)
            .flat_map(|section| section.statements(path))
    };
    let mut case = Case {
        path: path.to_owned(),
        ..Case::default()
    };
    case.rules.lenient = true;
    case.unsupported =
        unsupported(&sections, statements("require").map(|(_, text)| text)).map(str::to_owned);
    if case.unsupported.is_some() {
        return Ok(case);
    }
    let mut shader = shader(path, &sections)?;
    for (place, text) in statements("require") {
        require(text, &mut case, &mut shader).map_err(|error| error.at(&place))?;
    }
    let mut script = Script::new(case, shader);
    for (place, text) in statements("test") {
        script
            .command(text, &place)
            .map_err(|error| error.at(&place))?;
    }
    Ok(script.finish())
}

/// Why no driver can run the test through glassay, if none can.
fn unsupported<'a>(
    sections: &[Section],
    mut requirements: impl Iterator<Item = &'a str>,
) -> Option<&'static str> {
    let draws = |section: &Section| GRAPHICS.iter().any(|word| section.name.starts_with(word));
    if sections.iter().any(draws) {
        return Some("it draws, and glassay runs only compute shaders");
    }
    let has_spirv = sections
        .iter()
        .any(|section| section.name.ends_with("spirv"));
    requirements
        .find_map(unsupported_requirement)
        .or(has_spirv.then_some(SPIRV))
}

fn unsupported_requirement(text: &str) -> Option<&'static str> {
    Some(match text.split_whitespace().collect::<Vec<_>>()[..] {
        ["GL", "COMPAT", ..] => {
            "it needs the compatibility profile, and glassay runs the core profile"
        }
        ["SPIRV", "YES" | "ONLY"] => SPIRV,
        ["GL_ARB_bindless_texture"] => "it needs bindless textures, which glassay does not make",
        _ => return None,
    })
}

/// Each `[compute shader]` section is one source of the same program.
fn shader(path: &Path, sections: &[Section]) -> Result<Shader> {
    let mut shader = Shader::default();
    for Section { name, line, lines } in sections {
        match *name {
            "require" | "test" => {}
            "compute shader" => {
                let text = lines.join("\n") + "\n";
                shader.sources.push(Source::Text {
                    name: path.to_owned(),
                    first_line: line + 1,
                    text,
                });
            }
            _ => {
                return Err(
                    invalid!("the section [{name}] is not understood").at(&Place::new(path, *line))
                );
            }
        }
    }
    if shader.sources.is_empty() {
        return Err(invalid!("there is no [compute shader] section").at(&Place::new(path, 1)));
    }
    Ok(shader)
}

fn require(text: &str, case: &mut Case, shader: &mut Shader) -> Result<()> {
    let not_understood = || invalid!("the requirement `{text}` is not understood");
    match text.split_whitespace().collect::<Vec<_>>()[..] {
        [api @ ("GL" | "GLSL"), ">=", version] | [api @ "GL", "CORE", ">=", version] => {
            let number = version_number(version).ok_or_else(not_understood)?;
            if api == "GLSL" {
                shader.fallback_version = Some(number.to_string());
            }
            case.requires.push(format!("{api} {version}"));
        }
        // Each version of OpenGL ES from 3.0 on has the GLSL ES of its own number.
        [language @ ("GL" | "GLSL"), "ES", ">=", version] => {
            let number = version_number(version).ok_or_else(not_understood)?;
            if language == "GLSL" {
                shader.fallback_version = Some(format!("{number} es"));
            }
            case.api = Some(Api::Gles);
            case.requires.push(format!("GLES {version}"));
        }
        [extension] if extension.trim_start_matches('!').starts_with("GL_") => {
            case.requires.push(extension.to_owned())
        }
        // These concern the window and the process.
        ["SIZE", _, _] | ["rlimit", _] | ["SPIRV", "NO"] => {}
        _ => return Err(not_understood()),
    }
    Ok(())
}
