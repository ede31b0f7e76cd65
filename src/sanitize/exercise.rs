//! Takes any text through the front end and the rewriter, with no driver, for fuzzing and tests.

use super::recorders::Recorders;
use super::rewrite::instrument;
use super::setup::{Memory, Setup, Slot, Space};
use super::shader::Shader;
use crate::glsl::{self, Program};
use crate::model::{self, Format, Interface};

/// The instrumented source, where the text gets that far.
pub fn exercise(text: &str) -> Option<String> {
    let program = program(text)?;
    for source in &program.sources {
        glsl::log::explain(
            source,
            &source.unit.render(Some([1; 3])),
            "0:2(3): error: a log",
        );
        glsl::log::warnings(source, &source.written, "0:4(3): warning: a log");
    }
    let instrumented = instrument(shader(&program)?, &setup(&program.interface))
        .ok()?
        .ok()?;
    Some(instrumented.source(&Recorders::default()))
}

#[cfg(test)]
pub fn with_shader<T>(text: &str, look: impl FnOnce(Shader) -> T) -> Option<T> {
    shader(&program(text)?).map(look)
}

/// A form feed parts the sources of one program.
fn program(text: &str) -> Option<Program> {
    let preprocess = |text: &str| {
        let shader = model::Shader::source(text);
        glsl::preprocess(&shader, &shader.sources[0], &|_, _| false, &mut Vec::new()).ok()
    };
    Program::new(text.split('\x0c').map(preprocess).collect::<Option<_>>()?).ok()
}

fn shader(program: &Program) -> Option<Shader<'_>> {
    let (module, usage) = program.tree.as_ref().ok()?;
    Some(Shader {
        unit: program.unit(),
        module,
        usage,
    })
}

/// Every check is on, and every variable has a resource of its own.
fn setup(interface: &Interface) -> Setup {
    let mut setup = Setup {
        local_size: [8; 3],
        loop_budget: 1,
        coverage: true,
        follows_infinities: true,
        ..Setup::default()
    };
    for variable in &interface.variables {
        setup.slots.push(Slot {
            memory: Some(setup.memories.len()),
            format: Some(Format::Rgba8),
            levels: 2,
            ..Slot::unbound(variable)
        });
        setup.memories.push(Memory {
            space: variable
                .role
                .layout()
                .map_or(Space::Image, |_| Space::Buffer),
            access: variable.access,
            tracks_init: true,
            tracks_races: true,
            reads_can_race: true,
            by_vector: variable.addressing.whole_vectors,
            traced: true,
        });
    }
    setup
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::Index;

    use super::exercise;
    use crate::glsl::token::{Span, tokens_at};
    use crate::model::words::joined;

    /// Valid shaders of every kind, with their macros left as unknown names.
    fn samples() -> Vec<Vec<String>> {
        let code = |text: &str| {
            text.lines()
                .filter(|line| !line.starts_with('#'))
                .collect::<Vec<_>>()
                .join("\n")
        };
        let prelude = code(include_str!("../../tests/twins/prelude.glsl"))
            + "\nconst int BAD = 0; uint G, L; ivec2 P;\n";
        let files = [
            include_str!("../../tests/twins/values.glsl"),
            include_str!("../../tests/twins/memory.glsl"),
            include_str!("../../tests/twins/control.glsl"),
            include_str!("../../tests/twins/unset.glsl"),
            include_str!("../../tests/twins/infinities.glsl"),
        ];
        let words = |twin: &str| {
            tokens_at(&format!("{prelude}//{}", code(twin)), Span::default())
                .iter()
                .map(|token| token.text.to_string())
                .collect()
        };
        files
            .iter()
            .flat_map(|file| file.split("////").skip(1))
            .map(words)
            .collect()
    }

    #[test]
    fn damaged_shaders_never_panic() {
        let samples = samples();
        assert!(
            samples
                .iter()
                .all(|words| exercise(&joined(words, " ")).is_some())
        );
        let edits = prop::collection::vec(any::<(Index, Index, bool)>(), 1..4);
        proptest!(crate::seeded(600), |(sample in any::<Index>(), edits in edits)| {
            let mut words = sample.get(&samples).clone();
            for (at, from, replaces) in edits {
                let (at, word) = (at.index(words.len()), from.get(&words).clone());
                words[at] = if replaces { word } else { String::new() };
            }
            exercise(&joined(words, " "));
        });
    }
}
