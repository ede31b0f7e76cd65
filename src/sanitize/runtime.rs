//! Puts an instrumented shader together: the runtime's GLSL, the checks' functions and the user's code.

use std::fmt::Write;

use super::switch::Switch;
use super::{Instrumented, arena};
use crate::glsl::unit::split_declarations;
use crate::model::words::joined;
use crate::plan::groups::volume;

impl Instrumented {
    /// `switches` says what is recorded in detail. Words that it lacks are zero.
    pub fn source(&self, switches: &[u32]) -> String {
        let setup = &self.setup;
        let mut source = format!("{}{}\n", self.header, split_declarations());
        let numbers = [
            ("FLAGS", arena::FLAGS),
            ("HIT_COUNT", arena::HIT_COUNT),
            ("LOG_COUNT", arena::LOG_COUNT),
            ("PRINT_COUNT", arena::PRINT_COUNT),
            ("RUNAWAY", arena::RUNAWAY),
            ("FAULT", arena::FAULT as usize),
            ("SUSPECT", arena::SUSPECT as usize),
            ("UNFENCED", arena::UNFENCED as usize),
            ("PARKED", arena::PARKED as usize),
            ("HIT_WORDS", arena::HIT_WORDS),
            ("MOST_HITS", arena::MOST_HITS),
            ("SUSPECT_BITS", arena::SUSPECT_BITS),
            ("LOG_WORDS", arena::LOG_WORDS),
            ("MOST_LOGGED", arena::MOST_LOGGED),
            ("PRINT_WORDS", arena::PRINT_WORDS),
            ("GROUP_WORDS", arena::GROUP_WORDS),
            ("BUDGET", setup.loop_budget as usize),
            ("GROUP_SIZE", volume(setup.local_size) as usize),
        ];
        let options = [
            ("VERIFIES", !self.barriers.is_empty()),
            ("GATES_INVOCATIONS", self.has_loops && !self.has_barriers),
            (
                "GATES_GROUPS",
                self.has_loops && self.has_barriers && setup.has_shared_room,
            ),
        ];
        let lines = (numbers.iter().map(|(name, value)| format!("#define GLASSAY_{name} {value}u")))
            .chain(options.iter().map(|(name, on)| format!("#define GLASSAY_{name} {}", u8::from(*on))))
            .chain([format!("#define GLASSAY_LOCAL_SIZE uvec3({})", joined(setup.local_size, ", "))])
            .chain(include_str!("runtime.glsl").lines().map(|line| line.split("//").next().unwrap_or(line).to_owned()))
            .chain(
                (0..self.memories.len())
                    .map(|id| format!("uniform uvec4 glassay_shadow{id}; uniform uint glassay_trace{id};")),
            )
            .chain(setup.slots.iter().enumerate().map(|(id, slot)| {
                format!("uniform uvec4 glassay_view{id}; uniform uvec3 glassay_blank{id}; uniform uint glassay_levels{id}[{}];", slot.levels)
            }))
            .chain((0..self.lines.len().div_ceil(32)).map(|word| format!("uint glassay_lines{word} = 0u;")))
            .chain((0..self.switch_words()).map(|word| {
                let on = switches.get(word).unwrap_or(&0);
                format!("uint glassay_asks{word} = 0u; const uint glassay_switches{word} = {on}u;")
            }));
        lines.for_each(|line| source.extend([&line, "\n"]));
        source.extend([
            &self.functions,
            &self.body,
            "\nvoid main() {\nif (glassay_begin()) glassay_main();\n",
        ]);
        source += &Switch::LOOPS.ask_if("glassay_fault_in_loop()");
        source += &Switch::LOOPS.guard("if (glassay_fault_in_loop()) glassay_record_loop();");
        source.extend(
            (0..self.switch_words()).map(|word| Switch::raise_flags(word, self.memories.len())),
        );
        let asks = (0..self.switch_words()).map(|word| format!("glassay_asks{word}"));
        let lines = (0..self.lines.len().div_ceil(32)).map(|word| format!("glassay_lines{word}"));
        for (word, bits) in (arena::HEADER..).zip(asks.chain(lines)) {
            let _ = writeln!(source, "glassay_set({word}u, {bits});");
        }
        source + "glassay_end();\n}\n"
    }
}
