//! What an enabled recorder keeps in private variables, and how that reaches the arena.
//!
//! A function is compiled once for each call, so a memory operation in a probe is paid for many
//! times over. A recorder therefore only counts, and keeps its first values. The invocation sends
//! those when it ends. Where it has many, a loop sends one a turn, so that they share its code.

use std::fmt::Write;

use super::recorders::{Recorder, Recorders};
use crate::model::words::joined;

/// How many tallies one loop chooses among. Fewer than `FEWEST_IN_LOOP` are sent one by one.
const MOST_IN_LOOP: usize = 24;
const FEWEST_IN_LOOP: usize = 3;

/// A number that a site's check gathers for its message.
pub struct Measure {
    pub recorder: Recorder,
    pub statistic: usize,
    /// Otherwise it keeps the highest value.
    pub is_count: bool,
}

/// The macros that probes use, with the variables behind those that are enabled, and the
/// statements that send them.
#[derive(Default)]
pub struct Tallies {
    pub declarations: String,
    pub sending: String,
}

/// The arguments of `glassay_record`, and of `glassay_measure`. The first is zero once it is sent.
const OF_SITE: [&str; 6] = ["uint", "uint", "uint", "uvec4", "uvec4", "uvec2"];
const OF_MEASURE: [&str; 3] = ["uint", "uint", "bool"];

impl Tallies {
    /// `sites` has the recorder of each site.
    pub fn new(sites: &[Recorder], measures: &[Measure], enabled: &Recorders) -> Self {
        let mut tallies = Self::default();
        let kept = (sites.iter().enumerate())
            .filter_map(|(site, of)| tallies.site(site, enabled.has(*of)));
        let of_sites: Vec<_> = kept.collect();
        let kept = (measures.iter().enumerate())
            .filter_map(|(index, of)| tallies.measure(index, of, enabled.has(of.recorder)));
        let of_measures: Vec<_> = kept.collect();
        // After llvmpipe has cut a loop short, no later loop takes a second turn.
        let may_loop = !enabled.has(Recorder::LOOPS);
        tallies.send("glassay_record", &OF_SITE, &of_sites, may_loop);
        tallies.send("glassay_measure", &OF_MEASURE, &of_measures, may_loop);
        tallies
    }

    /// Gives the arguments that send it, if it is enabled.
    fn site(&mut self, site: usize, is_enabled: bool) -> Option<Vec<String>> {
        let _ = write!(
            self.declarations,
            "#define GLASSAY_TALLY{site}(path, first, second)"
        );
        if !is_enabled {
            self.declarations.push('\n');
            return None;
        }
        let [count, path, first, second, failed] = ["count", "path", "first", "second", "failed"]
            .map(|part| format!("glassay_tally{site}_{part}"));
        let _ = writeln!(
            self.declarations,
            " if (glassay_fails && {count} == 0u) {{ {path} = path; {first} = first; \
             {second} = second; {failed} = glassay_failed; }} {count} += uint(glassay_fails); \
             glassay_failed |= uvec2(glassay_fails) * uvec2({}u, {}u);
             uint {count} = 0u, {path} = 0u;
             uvec4 {first} = uvec4(0u), {second} = uvec4(0u);
             uvec2 {failed} = uvec2(0u);",
            1u32 << (site % 31),
            1u32 << (site % 32)
        );
        Some(vec![count, format!("{site}u"), path, first, second, failed])
    }

    fn measure(
        &mut self,
        index: usize,
        measure: &Measure,
        is_enabled: bool,
    ) -> Option<Vec<String>> {
        let Measure {
            statistic,
            is_count,
            ..
        } = measure;
        let name = format!("glassay_measure{index}");
        let statement = match (is_enabled, is_count) {
            (false, _) => String::new(),
            (true, true) => format!("{name} += uint(when);\nuint {name} = 0u;"),
            (true, false) => {
                format!("{name} = max({name}, (when) ? (value) : 0u);\nuint {name} = 0u;")
            }
        };
        let _ = writeln!(
            self.declarations,
            "#define GLASSAY_MEASURE{index}(when, value) {statement}"
        );
        is_enabled.then(|| vec![name, format!("{statistic}u"), is_count.to_string()])
    }

    fn send(&mut self, function: &str, types: &[&str], tallies: &[Vec<String>], may_loop: bool) {
        let glsl = &mut self.sending;
        for chunk in tallies.chunks(MOST_IN_LOOP) {
            if !may_loop || chunk.len() < FEWEST_IN_LOOP {
                for arguments in chunk {
                    let _ = writeln!(
                        glsl,
                        "if ({} != 0u) {function}({});",
                        arguments[0],
                        arguments.join(", ")
                    );
                }
                continue;
            }
            let names: Vec<_> = (0..types.len())
                .map(|index| format!("glassay_sent{index}"))
                .collect();
            let pending = joined(chunk.iter().map(|arguments| &arguments[0]), " | ");
            let _ = writeln!(glsl, "while (({pending}) != 0u) {{\nbool glassay_is_next;");
            for (ty, name) in types.iter().zip(&names) {
                let _ = writeln!(glsl, "{ty} {name} = {ty}(0);");
            }
            for arguments in chunk {
                let _ = writeln!(
                    glsl,
                    "glassay_is_next = {} == 0u && {} != 0u;",
                    names[0], arguments[0]
                );
                for (name, argument) in names.iter().zip(arguments) {
                    let _ = writeln!(glsl, "{name} = glassay_is_next ? {argument} : {name};");
                }
                let _ = writeln!(glsl, "{0} = glassay_is_next ? 0u : {0};", arguments[0]);
            }
            let _ = writeln!(glsl, "{function}({});\n}}", names.join(", "));
        }
    }
}
