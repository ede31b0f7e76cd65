//! Puts an instrumented shader together.
//!
//! In order: the user's `#version`, the constants and uniforms that Rust defines, the functions of
//! runtime.glsl, the checks' own functions, the user's code with its probes, and a new `main`.

use std::fmt::Write;

use super::arena;
use super::instrumented::Instrumented;
use super::labels::origins::FIRST_UNSET;
use super::recorders::{Recorder, Recorders};
use super::records::{
    ArenaParts, Arrival, DispatchSize, Example, Flags, GroupTrial, Header, LogEntry, PassOptions,
    Record, SampledLevels, ShadowParts, SiteTotals, ViewSize,
};
use super::setup::Setup;
use super::shader::Shader;
use super::tallies::Tallies;
use crate::glsl::Unit;
use crate::glsl::unit::{GROUP_COUNT, split_builtin, split_declarations};
use crate::model::words::joined;
use crate::plan::groups::volume;

impl Instrumented {
    /// The shader's text, with these recorders compiled in.
    pub fn source(&self, enabled: &Recorders) -> String {
        let mut source = format!("{}{}\n", self.header, split_declarations());
        // The probes' own variables stand among the user's, and need all 32 bits.
        source += "#define lowp highp\n#define mediump highp\n";
        source += &self.constants();
        source += &self.variables(enabled);
        for line in include_str!("runtime.glsl").lines() {
            let (code, _comment) = line.split_once("//").unwrap_or((line, ""));
            source.extend([code, "\n"]);
        }
        let sites: Vec<_> = (0..self.sites.len())
            .map(|site| self.recorder(site))
            .collect();
        let tallies = Tallies::new(&sites, &self.measures, enabled);
        source + &tallies.declarations + &self.functions + &self.body + &self.main(&tallies.sending)
    }

    fn constants(&self) -> String {
        let setup = &self.setup;
        let mut glsl = [
            Header::offsets(),
            SiteTotals::offsets(),
            Example::offsets(),
            LogEntry::offsets(),
            GroupTrial::offsets(),
            Arrival::offsets(),
        ]
        .concat();
        let numbers = [
            ("MOST_EXAMPLES", arena::MOST_EXAMPLES),
            ("SUSPECT_BITS", arena::SUSPECT_BITS),
            ("MOST_LOGGED", arena::MOST_LOGGED),
            ("PRINT_WORDS", arena::PRINT_WORDS),
            ("FENCED_SHIFT", LogEntry::FENCED_SHIFT as usize),
            (
                "FENCED_IN_EPOCH_SHIFT",
                LogEntry::FENCED_IN_EPOCH_SHIFT as usize,
            ),
            ("NO_CALL_PATH", Example::NO_CALL_PATH as usize),
            ("FIRST_UNSET", FIRST_UNSET as usize),
            ("LOOP_BUDGET", setup.loop_budget as usize),
            ("ARENA_BINDING", setup.arena_binding as usize),
            ("GROUP_SIZE", volume(setup.local_size) as usize),
        ];
        let flags = Flags::all()
            .iter_names()
            .map(|(name, flag)| (name, flag.bits() as usize));
        for (name, value) in numbers.into_iter().chain(flags) {
            let _ = writeln!(glsl, "#define GLASSAY_{name} {value}u");
        }

        // After a runaway, a group with barriers must be stopped whole or not at all.
        let stops_groups = self.has_guarded_loops && self.has_barriers && setup.has_shared_room;
        let options = [
            ("HAS_TRIALS", !self.barriers.is_empty()),
            (
                "STOPS_INVOCATIONS",
                self.has_guarded_loops && !self.has_barriers,
            ),
            ("STOPS_GROUPS", stops_groups),
        ];
        for (name, is_on) in options {
            let _ = writeln!(glsl, "#define GLASSAY_{name} {}", u8::from(is_on));
        }
        let local_size = joined(setup.local_size, ", ");
        let _ = writeln!(glsl, "#define GLASSAY_LOCAL_SIZE uvec3({local_size})");
        glsl
    }

    /// The uniforms, and the masks that each invocation gathers.
    fn variables(&self, enabled: &Recorders) -> String {
        let mut glsl = PassOptions::declaration("");
        glsl += &ArenaParts::declaration("");
        glsl += &DispatchSize::declaration("");
        for memory in 0..self.memories.len() {
            glsl += &ShadowParts::declaration(memory);
        }
        for (index, slot) in self.setup.slots.iter().enumerate() {
            glsl += &ViewSize::declaration(index);
            glsl += &SampledLevels::declaration(index);
            let _ = writeln!(
                glsl,
                "uniform uint glassay_level_starts{index}[{}];",
                slot.levels
            );
        }
        for variable in self.call_paths.variables() {
            let _ = writeln!(glsl, "uint {variable} = 0u;");
        }
        let mut of_races = (0..self.memories.len()).map(Recorder::of_races);
        let records_races = of_races.any(|of| enabled.has(of));
        for (memory, screen) in &self.screens {
            let is_kept = screen
                .reads
                .iter()
                .any(|site| enabled.has(self.recorder(*site)));
            let keeps = u8::from(is_kept);
            let _ = writeln!(glsl, "#define GLASSAY_KEEPS_WRITTEN{memory} {keeps}");
        }
        let _ = writeln!(glsl, "const bool glassay_records_races = {records_races};");
        for word in 0..self.coverage_words() {
            let _ = writeln!(glsl, "uint glassay_lines{word} = 0u;");
        }
        for word in 0..self.recorder_words() {
            let _ = writeln!(glsl, "uint glassay_requested{word} = 0u;");
        }
        for recorder in Recorder::up_to(self.recorder(self.sites.len())) {
            let _ = writeln!(
                glsl,
                "#define {} {}",
                recorder.macro_name(),
                u8::from(enabled.has(recorder))
            );
        }
        glsl
    }

    /// Runs the user's `main`, and then adds what the invocation gathered to the arena.
    fn main(&self, sending: &str) -> String {
        let mut glsl = String::from("\nvoid main() {\n");
        if !self.screens.is_empty() {
            glsl.extend(self.screens.values().map(|screen| screen.fill.as_str()));
            glsl += "barrier();\n";
        }
        glsl += "if (glassay_begin()) glassay_main();\n";
        glsl += sending;
        glsl += &Recorder::LOOPS.request_if("glassay_fault_in_loop()");
        glsl += &Recorder::LOOPS.if_enabled("if (glassay_fault_in_loop()) glassay_record_loop();");
        for word in 0..self.recorder_words() {
            let of_races = (0..self.memories.len()).map(Recorder::of_races);
            let in_word = of_races.filter(|recorder| recorder.word() == word);
            let race_bits: u32 = in_word.map(Recorder::bit).sum();
            for (bits, flag) in [
                (race_bits, "GLASSAY_SUSPECT"),
                (!race_bits, "GLASSAY_FAULT"),
            ] {
                let is_requested = format!("(glassay_requested{word} & {bits}u) != 0u");
                let _ = writeln!(glsl, "glassay_flags |= {is_requested} ? {flag} : 0u;");
            }
        }
        for word in 0..self.recorder_words() {
            let (bits, at) = (format!("glassay_requested{word}"), Header::WORDS + word);
            let _ = writeln!(
                glsl,
                "if ({bits} != 0u) atomicOr(glassay_words[{at}u], {bits});"
            );
        }
        for word in 0..self.coverage_words() {
            let at = Header::WORDS + self.recorder_words() + word;
            let _ = writeln!(glsl, "glassay_set({at}u, glassay_lines{word});");
        }
        glsl + "glassay_end();\n}\n"
    }
}

/// The user's `#version` and directives. The arena is a storage block, so older desktop versions
/// are raised to 4.30.
pub(super) fn header(unit: &Unit) -> String {
    let is_too_old = unit.version_number() < 430 && !unit.version.ends_with("es");
    let version = if is_too_old { "430" } else { &unit.version };
    let directives = unit.directives.iter().map(|directive| &directive.text);
    format!("#version {version}\n{}\n", joined(directives, "\n"))
}

/// The uninstrumented shader, which counts the invocations that can still finish a short loop at
/// their end. One whose loops the driver has cut short cannot.
///
/// Probes can keep a driver from unrolling, so only this tells whether the user's own shader is
/// cut short.
pub fn truncation_probe(shader: Shader, setup: &Setup) -> String {
    let (unit, local_size, binding) = (shader.unit, setup.local_size, setup.arena_binding);
    let token = |index: usize| match &*shader.token(index) {
        "main" => "glassay_main".to_owned(),
        text => split_builtin(text, local_size).unwrap_or_else(|| text.to_owned()),
    };
    let body = joined((0..unit.tokens.len()).map(token), " ");
    let preamble = [header(unit), Header::offsets(), split_declarations()].concat();
    let block = arena::BLOCK;
    // The step is 1, but the compiler cannot know that, and so cannot unroll the loop.
    format!(
        "{preamble}
        {body}
        layout(std430, binding = {binding}) buffer {block} {{ highp uint glassay_words[]; }};
        void main() {{
            glassay_main();
            uint glassay_step = {GROUP_COUNT}.x != 0u ? 1u : {GROUP_COUNT}.y, glassay_done = 0u;
            while (glassay_done < 3u) glassay_done += glassay_step;
            if (glassay_done == 3u) atomicAdd(glassay_words[GLASSAY_header_untruncated], 1u);
        }}\n"
    )
}
