//! What the reference executor is asked, so that the driver has less to compile or to try.
//!
//! Each answer is an extra. Where the reference cannot give one, the driver's passes do all.

use std::collections::HashSet;
use std::rc::Rc;

use crate::device::job::Job;
use crate::device::reference::{Inputs, Rehearsal};
use crate::device::shadowed::Shadowed;
use crate::glsl::Program;
use crate::glsl::ast::Tokens;
use crate::model::region::linear;
use crate::model::words::{counted, thousands};
use crate::model::{Code, Finding};
use crate::plan::groups::volume;
use crate::sanitize::setup::Setup;
use crate::sanitize::{Found, Instrumented, Shader, shared_used_alike};

/// Loop iterations of one invocation, for the rehearsals that are only meant to save time.
const QUICK_ITERATIONS: u32 = 1 << 12;
/// With so many copies of the race check in a shader, its log is slow to compile.
const MANY_WATCHES: usize = 20;
/// The invocations in which a race is looked for first.
const FIRST_INVOCATIONS: u64 = 1 << 11;

/// A shader with so many tokens, once calls are inlined, is slow to compile a second time.
const MANY_TOKENS: usize = 1000;
/// The invocations that are run again, and the iterations of each, to spare that.
const MOST_REPLAYED: u64 = 1 << 16;

/// What the driver's checking pass saw fail.
pub struct Failures {
    pub places: HashSet<Tokens>,
    pub groups: Vec<usize>,
    pub lowest_invocation: u32,
}

pub struct Rehearsals<'a> {
    pub job: &'a Job<'a>,
    pub glsl: &'a Rc<Program>,
    pub shader: Shader<'a>,
    pub inputs: &'a dyn Inputs,
}

fn is_about_shadows(finding: &Finding) -> bool {
    matches!(
        finding.code,
        Code::Race | Code::PossibleRace | Code::UninitRead
    )
}

/// Whether the invocations did not all run to their ends together.
fn is_incomplete(found: &[Found]) -> bool {
    found.iter().any(|found| {
        matches!(
            found.finding.code,
            Code::RunawayLoop | Code::DivergentBarrier
        )
    })
}

impl Rehearsals<'_> {
    fn run(&self, job: &Job, groups: u64, most_iterations: u32) -> Option<Vec<Found>> {
        let (glsl, inputs, groups) = (self.glsl, self.inputs, (0..groups as usize).collect());
        Rehearsal {
            job,
            glsl,
            inputs,
            groups,
            most_iterations,
            silenced: Vec::new(),
        }
        .run()
    }

    /// Subgroups of another size would do other things.
    fn uses_subgroups(&self) -> bool {
        let mut directives = self.shader.unit.directives.iter();
        directives.any(|line| {
            ["subgroup", "ballot", "vote"]
                .iter()
                .any(|word| line.text.contains(word))
        })
    }

    /// The shared variables that can have no race and no read of what is unwritten, on any input.
    pub fn proved_shared(&self) -> Vec<String> {
        let mut names = shared_used_alike(self.shader);
        // No resource bears on how those are used, so none need be read back.
        let unbound = Job {
            bound: &[],
            ..*self.job
        };
        let found = (!names.is_empty())
            .then(|| self.run(&unbound, 1, QUICK_ITERATIONS))
            .flatten();
        let Some(found) = found.filter(|found| !is_incomplete(found)) else {
            return Vec::new();
        };
        for Found { finding, .. } in found
            .iter()
            .filter(|found| is_about_shadows(&found.finding))
        {
            names.retain(|name| finding.subject.as_ref() != Some(name));
        }
        names
    }

    /// Looks for races in the first groups, if the driver would be slow to name them. A memory
    /// that has one is no longer watched in `setup`, and its findings are given.
    pub fn early_races(
        &self,
        program: &Instrumented,
        shadowed: &[Shadowed],
        setup: &mut Setup,
    ) -> Vec<Found> {
        let watches = program
            .race_watches
            .values()
            .fold(0, |sum: usize, more| sum.saturating_add(*more));
        let all = volume(self.job.grid.groups);
        let groups = all.min((FIRST_INVOCATIONS / volume(self.job.grid.local_size)).max(2));
        let unit = self.shader.unit;
        let found = (watches >= MANY_WATCHES && !self.uses_subgroups())
            .then(|| self.run(self.job, groups, QUICK_ITERATIONS));
        let Some(mut found) = found.flatten().filter(|found| !is_incomplete(found)) else {
            return Vec::new();
        };
        let is_shown_race = |finding: &&Finding| {
            let is_allowed = finding
                .place
                .as_ref()
                .is_some_and(|place| unit.sources.allows(Code::Race, place));
            finding.code == Code::Race && !is_allowed && !setup.silenced.contains(&Code::Race)
        };
        let races = found
            .iter()
            .map(|found| &found.finding)
            .filter(is_shown_race);
        let mut raced: Vec<String> = races
            .filter_map(|finding| finding.subject.clone())
            .collect();
        raced.retain(|name| {
            if program.shared.iter().any(|shared| shared.name == *name) {
                setup.unwatched_shared.push(name.clone());
                return true;
            }
            let mut memories = setup.memories.iter_mut().zip(shadowed);
            // Its other checks need to know which locations raced.
            let own = memories.find(|(memory, of)| {
                of.name == name
                    && !memory.traced
                    && !(memory.tracks_init && memory.access.observes())
            });
            own.map(|(memory, _)| memory.tracks_races = false).is_some()
        });
        found.retain(|Found { finding, .. }| {
            is_about_shadows(finding)
                && finding
                    .subject
                    .as_ref()
                    .is_some_and(|name| raced.contains(name))
        });
        for found in &mut found {
            // Its site has another number on the driver.
            found.example = None;
            let note = format!(
                "only the first {} of {} were examined",
                thousands(groups),
                counted(all, "work group")
            );
            found.finding.notes.extend((groups < all).then_some(note));
        }
        found
    }

    pub fn is_worth_replaying(&self, program: &Instrumented) -> bool {
        program.call_paths.inlined_tokens() >= MANY_TOKENS && !self.uses_subgroups()
    }

    /// The findings behind the driver's failures, from running only the groups that had them.
    ///
    /// They are taken only if they are about integers, lie at the very same places, and start at
    /// the same invocation. A fault in floats is left to the driver, whose rounding decides it.
    pub fn replay(&self, failures: Failures) -> Option<Vec<Found>> {
        let Self {
            job, glsl, inputs, ..
        } = *self;
        let is_changed = |resource| job.changed().any(|changed| changed.resource == resource);
        let are_tied = job
            .bound
            .iter()
            .any(|bound| bound.variable.access.observes() && is_changed(bound.resource));
        let count = if are_tied {
            volume(job.grid.groups)
        } else {
            failures.groups.len() as u64
        };
        if count * volume(job.grid.local_size) > MOST_REPLAYED {
            return None;
        }
        let groups = if are_tied {
            (0..count as usize).collect()
        } else {
            failures.groups
        };
        let silenced = [&job.checks.silenced[..], &[Code::Race, Code::PossibleRace]].concat();
        let found = Rehearsal {
            job,
            glsl,
            inputs,
            groups,
            most_iterations: MOST_REPLAYED as u32,
            silenced,
        }
        .run()?;

        let is_exact = |found: &Found| {
            use Code::{ArrayBounds, BufferBounds, DivisionByZero, ImageBounds, UninitRead};
            matches!(
                found.finding.code,
                ArrayBounds | BufferBounds | DivisionByZero | ImageBounds | UninitRead
            )
        };
        let invocations = found.iter().filter_map(|found| found.finding.invocation);
        let lowest = invocations
            .map(|id| linear(job.grid.invocations(), id) as u32)
            .min();
        let places: HashSet<Tokens> = found.iter().map(|found| found.tokens.clone()).collect();
        let is_same = places == failures.places && lowest == Some(failures.lowest_invocation);
        (is_same && found.iter().all(is_exact)).then_some(found)
    }

    /// Whether the whole dispatch runs with no divergent barrier, and no race that could steer one.
    pub fn clears_barriers(&self) -> bool {
        let found = self.run(self.job, volume(self.job.grid.groups), u32::MAX);
        found.is_some_and(|found| {
            !is_incomplete(&found) && found.iter().all(|found| found.finding.code != Code::Race)
        })
    }
}
