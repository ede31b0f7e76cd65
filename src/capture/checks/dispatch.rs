//! All the checks of one dispatch.

use super::accesses::{self, Command};
use super::barriers::{self, Touch};
use super::bindings::Review;
use super::faults::{Fault, Faults};
use super::{errors, uniforms};
use crate::capture::kernel::{Kernel, Kernels};
use crate::capture::protocol::{Groups, SiteId};
use crate::capture::sites::Sites;
use crate::capture::state::containers::Pipeline;
use crate::capture::state::context::Context;
use crate::capture::state::failure::Failure;
use crate::capture::state::given::{self, Connection};
use crate::capture::state::memory::{Actor, Dispatcher};
use crate::capture::state::running::Running;
use crate::model::{Code, Profile};
use crate::plan::groups;
use crate::plan::uses::Use;

pub struct DispatchCheck<'a> {
    pub number: u64,
    pub groups: Groups,
    pub site: SiteId,
    /// The GL error that it raised, or 0.
    pub error: u32,
    pub is_recorded: bool,
    pub profile: Option<Profile>,
    pub sites: &'a Sites,
    pub faults: &'a mut Faults,
}

impl DispatchCheck<'_> {
    /// Gives the code of a finding that leaves the dispatch's results undefined, if there is one.
    pub fn run(mut self, context: &mut Context, kernels: &mut Kernels) -> Option<Code> {
        let stray_uniform = context.stray_uniform.take();
        let context = &*context;
        let program = context.program_of(Pipeline::COMPUTE).map(|it| it.borrow());
        let running = program.as_ref().and_then(|it| Running::of(it, kernels));
        let is_over_limit = running.as_ref().is_some_and(|it| self.limits(it));
        if self.error != 0 {
            if is_over_limit {
                return Some(Code::OverLimit);
            }
            let failure = Failure {
                site: self.site,
                error: self.error,
                reason: errors::of_dispatch(context, self.groups),
            };
            errors::report(&failure, self.sites.function(self.site), self.faults);
            return Some(Code::GlError);
        }
        let running = running?;
        if let Some(failure) = stray_uniform {
            errors::report(&failure, self.sites.function(failure.site), self.faults);
        }
        let connections = given::connections(context, running.executable, running.analysed);
        if let Some(count) = self.count().filter(|count| count.contains(&0)) {
            note_idle(&running, &connections, (self.site, count));
            return None;
        }
        running.kernel.has_run.set(true);
        self.order(context, &running, &connections);
        running.kernel.understood.as_ref().ok()?;
        uniforms::check(&running, self.site, self.faults);
        let mut review = Review {
            context,
            kernel: running.kernel,
            connections: &connections,
            site: self.site,
            sites: self.sites,
            faults: self.faults,
            undefined_by: None,
        };
        review.run();
        review.undefined_by
    }

    /// The group count, unless it lies in a buffer.
    fn count(&self) -> Option<[u32; 3]> {
        match self.groups {
            Groups::Count { count } | Groups::Sized { count, .. } => Some(count),
            Groups::Indirect { .. } => None,
        }
    }

    fn report(&mut self, kernel: &Kernel, subject: &str, fault: Fault) {
        let (code, is_allowed) = (fault.finding.code, kernel.allows(&fault.finding));
        let word = || (!is_allowed).then_some(fault);
        self.faults
            .report(code, self.site, (kernel.id, subject), word);
    }

    /// Whether the group count is over the limit.
    fn limits(&mut self, running: &Running) -> bool {
        let Some(limits) = running.executable.limits else {
            return false;
        };
        let (limits, site) = (limits.within(self.profile), self.site);
        let dispatched = |finding| Fault::new(finding).call(site, "dispatched here");
        // The driver has held the program to its own limits.
        if self.profile.is_some() {
            for finding in groups::check_program(&running.analysed.interface, &limits) {
                let subject = finding.message.clone();
                self.report(running.kernel, &subject, dispatched(finding));
            }
        }
        let excess = (self.count())
            .and_then(|count| groups::check_count(count, &limits, "the dispatch", None));
        let Some(finding) = excess else {
            return false;
        };
        let finding = finding.help("use larger groups or another axis, or split the dispatch");
        self.report(running.kernel, "groups", dispatched(finding));
        true
    }

    /// Judges the barriers before the dispatch, and notes what it may write.
    fn order(&mut self, context: &Context, running: &Running, connections: &[Connection]) {
        let mut command = Command {
            by: Actor {
                site: self.site,
                dispatch: None,
            },
            touches: Vec::with_capacity(connections.len() + 1),
        };
        if let Groups::Indirect { offset } = self.groups {
            let target = glow::DISPATCH_INDIRECT_BUFFER;
            let arguments = accesses::bound_bytes(context, target, offset as usize, 12);
            command.touch(arguments, accesses::indirect_arguments());
        }
        let kernel = &**running.kernel;
        for connection in connections {
            if kernel.understood.is_err() {
                command.run_unread(connection);
                continue;
            }
            let variable = connection.variable;
            let by = Actor {
                site: self.site,
                dispatch: Some(Dispatcher {
                    number: self.number,
                    kernel: kernel.id,
                    inputs: context.changes + running.executable.changes,
                    uses_own_id: variable.addressing.own_axes > 0,
                }),
            };
            let mut is_base = true;
            connection.given.for_each_part(|part, has_levels| {
                let is_sure = std::mem::take(&mut is_base);
                if variable.access.changes() {
                    let recorded = self.is_recorded.then_some(self.number);
                    let mut memory = part.memory.borrow_mut();
                    memory.written_by(kernel.id, part.span.clone(), self.count(), recorded);
                }
                let uses = Use::by_variable(variable, 0, part.span.clone(), has_levels);
                command.touches.extend(uses.map(|access| Touch {
                    part: part.clone(),
                    access,
                    by,
                    is_sure,
                    through: Some((kernel, variable)),
                }));
            });
        }
        barriers::order(context, &command.touches, self.faults);
    }
}

/// A dispatch of no groups is legal, but may be why something is found empty later.
fn note_idle(running: &Running, connections: &[Connection], dispatch: (SiteId, [u32; 3])) {
    running.kernel.idle.set(Some(dispatch));
    for connection in connections.iter().filter(|it| it.variable.access.changes()) {
        (connection.given)
            .for_each_part(|part, _| part.memory.borrow_mut().idle_writer = Some(dispatch));
    }
}
