//! Judges a case's steps by the rules in [`super::ordering`], which running cannot check.

use foldhash::HashMap;

use super::ordering::{Earlier, History, Moment, Timeline};
pub use super::uses::Use;
use crate::model::words::joined;
use crate::model::{Barriers, Code, Finding, Level, Place, StepName};

/// What steps have touched, and the barriers issued since.
#[derive(Default)]
pub struct Hazards {
    timeline: Timeline,
    /// By resource.
    histories: HashMap<usize, History<StepName>>,
    /// The latest fence of each name.
    fences: HashMap<String, Fence>,
    /// When the bit for mappings was last issued.
    mapping_barrier: Moment,
    /// A mapping that is not coherent shows the stores from before this moment.
    shown_in_mappings: Moment,
}

#[derive(Clone, Copy)]
struct Fence {
    moment: Moment,
    /// The last barrier for mappings before it.
    mapping_barrier: Moment,
}

impl Hazards {
    pub fn issue(&mut self, barriers: Barriers) {
        if barriers.contains(Barriers::CLIENT_MAPPED_BUFFER) {
            self.mapping_barrier = self.timeline.fence();
        }
        self.timeline.issue(barriers);
    }

    /// `glFenceSync`.
    pub fn fence(&mut self, name: &str) {
        let fence = self.new_fence();
        self.fences.insert(name.to_owned(), fence);
    }

    /// `glClientWaitSync`. In the first turn of a loop there may be no such fence yet.
    pub fn wait(&mut self, name: &str) {
        if let Some(&fence) = self.fences.get(name) {
            self.wait_for(fence);
        }
    }

    /// `glFinish`.
    pub fn finish(&mut self) {
        let fence = self.new_fence();
        self.wait_for(fence);
    }

    fn new_fence(&mut self) -> Fence {
        Fence {
            moment: self.timeline.fence(),
            mapping_barrier: self.mapping_barrier,
        }
    }

    fn wait_for(&mut self, fence: Fence) {
        self.timeline.wait_for(fence.moment);
        self.shown_in_mappings = self.shown_in_mappings.max(fence.mapping_barrier);
    }

    /// Judges the CPU's access through a persistent mapping (section 6.2). No command takes part,
    /// so no barrier makes it wait: only a fence does.
    pub fn judge_mapped(&self, access: &Use, coherent: bool, name: &str) -> Option<Finding> {
        let history = self.histories.get(&access.resource)?;
        let mut conflicts = history.unordered(access, &self.timeline);
        let needs_bit = |earlier: &Earlier<_>| {
            !coherent && !access.writes && earlier.moment >= self.shown_in_mappings
        };
        let is_running = |earlier: &Earlier<_>| !self.timeline.has_finished(earlier.moment);
        let earlier = conflicts.find(|earlier| is_running(earlier) || needs_bit(earlier))?;
        let (verb, step) = (access.verb, earlier.by);
        let message = match (is_running(earlier), earlier.writes) {
            (true, true) => format!("`{name}` is {verb} while {step} may still be writing it"),
            (true, false) => format!("`{name}` is {verb} while {step} may still be reading it"),
            (false, _) => format!(
                "`{name}` is {verb} after {step} wrote it, with no {} before the wait",
                Barriers::CLIENT_MAPPED_BUFFER.gl_names()
            ),
        };
        let wait = "a `fence` and a `wait`, or `finish = true`";
        let help = match needs_bit(earlier) {
            true => {
                format!("after that step put `barrier = [\"client_mapped_buffer\"]`, then {wait}")
            }
            false => format!("after that step put {wait}"),
        };
        let help = format!("{help}, and do the same in the application");
        Some(Finding::new(Code::MissingBarrier, message).help(help))
    }

    pub fn record(&mut self, access: Use, step: StepName) {
        let history = self.histories.entry(access.resource).or_default();
        history.record(&access, step, &self.timeline);
    }

    fn unordered(&self, access: &Use) -> Option<&Earlier<StepName>> {
        let history = self.histories.get(&access.resource)?;
        let conflicts = history.unordered(access, &self.timeline);
        conflicts.max_by_key(|earlier| earlier.writes)
    }

    /// The bits to issue before `access`.
    pub fn needed(&self, access: &Use) -> Barriers {
        match self.unordered(access) {
            Some(_) => access.needs,
            None => Barriers::empty(),
        }
    }

    /// The finding, if the application's barriers leave `access` unordered.
    pub fn judge(&self, access: &Use, name: &str, place: Option<&Place>) -> Option<Finding> {
        let earlier = self.unordered(access)?;
        let step = earlier.by.to_string();
        let bit = match access.is_unspecified {
            true => "all".to_owned(),
            false => access.needs.names().swap_remove(0),
        };
        let finding = missing_barrier(
            access,
            name,
            earlier,
            &step,
            &self.timeline,
            Barriers::names,
        );
        Some(finding.at(place).help(format!(
            "put `barrier = [\"{bit}\"]` before this step, and that glMemoryBarrier in the \
             application"
        )))
    }
}

/// Words a conflict, for a case or an application. `who` names the earlier party, and `spell`
/// writes bits as the reader does.
pub fn missing_barrier<Who>(
    access: &Use,
    name: &str,
    earlier: &Earlier<Who>,
    who: &str,
    timeline: &Timeline,
    spell: fn(Barriers) -> Vec<String>,
) -> Finding {
    let (verb, did) = match earlier.writes {
        true => (access.verb, "wrote"),
        false => ("written", "read"),
    };
    let bits = access.needs.gl_names();
    let message = format!("`{name}` is {verb} after {who} {did} it, with no {bits} between them");
    let mut finding = Finding::new(Code::MissingBarrier, message);
    let issued = timeline.issued_since(earlier.moment);
    if !issued.is_empty() {
        finding = finding.note(format!(
            "issued since: {}; a bit names the later use, not the earlier one",
            joined(spell(issued), ", ")
        ));
    }
    if access.is_unspecified {
        finding.level = Level::Warning;
        finding = finding.note("the specification names no bit for glGenerateMipmap");
    }
    if timeline.has_finished(earlier.moment) {
        finding.level = Level::Warning;
        finding = finding.note(
            "a wait between them lets the shader finish, but the specification makes a shader's \
             stores visible only with the bit",
        );
    }
    finding
}
