//! Takes any text through the front end and the rewriter, with no driver, for fuzzing and property tests.

use super::setup::{Memory, Setup, Slot, Space};
use crate::glsl::{self, Program};
use crate::model::{Format, Shader};

/// The instrumented source, where the text gets that far.
pub fn exercise(text: &str) -> Option<String> {
    // A form feed parts the sources of one program.
    let preprocess = |text: &str| {
        let shader = Shader::source(text);
        glsl::preprocess(&shader, &shader.sources[0], &|_, _| false, &mut Vec::new()).ok()
    };
    let program = Program::new(text.split('\x0c').map(preprocess).collect::<Option<_>>()?).ok()?;
    for source in &program.sources {
        glsl::log::explain(
            source,
            &source.unit.render(Some([1; 3])),
            "0:2(3): error: a log",
        );
        glsl::log::warnings(source, &source.written, "0:4(3): warning: a log");
    }
    glsl::on_deep_stack(|| {
        let (module, usage) = program.tree.as_ref().ok()?;
        let mut setup = Setup {
            local_size: [8; 3],
            loop_budget: 1,
            coverage: true,
            ..Setup::default()
        };
        for variable in program.interface.variables.clone() {
            let (layout, memory) = (variable.role.layout().cloned(), Some(setup.memories.len()));
            let space = if layout.is_some() {
                Space::Buffer
            } else {
                Space::Image
            };
            setup.memories.push(Memory {
                space,
                access: variable.access,
                tracks_init: true,
                tracks_races: true,
                by_vector: variable.addressing.whole_vectors,
                traced: true,
            });
            setup.slots.push(Slot {
                name: variable.name,
                memory,
                format: Some(Format::Rgba8),
                levels: 2,
                layout,
            });
        }
        Some(
            super::instrument(
                super::Shader {
                    unit: program.unit(),
                    module,
                    usage,
                },
                &setup,
            )
            .ok()?
            .ok()?
            .source(&Default::default()),
        )
    })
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
        proptest!(crate::seeded(600), |(sample: Index, edits in prop::collection::vec(any::<(Index, Index, bool)>(), 1..4))| {
            let mut words = sample.get(&samples).clone();
            for (at, from, replaces) in edits {
                let (at, word) = (at.index(words.len()), from.get(&words).clone());
                words[at] = if replaces { word } else { String::new() };
            }
            exercise(&joined(words, " "));
        });
    }
}
