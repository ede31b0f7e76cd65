//! The way to the device, with the memory barriers that each piece of work needs.
//!
//! glassay always issues every barrier that the specification asks for, so results never depend
//! on the case's own. With `barriers = "manual"`, the case's barriers are never issued: they are
//! kept in a second record, and each access is judged against that.

use super::results::Results;
use crate::device::{ResourceId, Workspace};
use crate::model::{Barriers, Contents, Finding, Place, Result};
use crate::plan::hazards::{Hazards, Use};
use crate::plan::views::Facts;

pub struct Queue {
    pub workspace: Box<dyn Workspace>,
    /// What the device has really been told.
    issued: Hazards,
    /// What the application would have told it, if the case says.
    application: Option<Hazards>,
}

impl Queue {
    pub fn new(workspace: Box<dyn Workspace>, manual_barriers: bool) -> Self {
        Self {
            workspace,
            issued: Hazards::default(),
            application: manual_barriers.then(Hazards::default),
        }
    }

    /// Takes note of the application's barrier, fence or wait. None reaches the device, which is
    /// always given what it needs.
    pub fn note(&mut self, event: impl FnOnce(&mut Hazards)) {
        if let Some(application) = &mut self.application {
            event(application);
        }
    }

    /// The finding, if the application reaches through a mapping what a shader still uses.
    pub fn judge_mapped(&self, access: &Use, coherent: bool, name: &str) -> Option<Finding> {
        self.application
            .as_ref()?
            .judge_mapped(access, coherent, name)
    }

    /// Prepares for one step's accesses, each with its resource's name: issues the barriers that
    /// they need, and reports those that the application lacks.
    pub fn before_step(
        &mut self,
        uses: Vec<(&str, Use)>,
        place: Option<&Place>,
        results: &mut Results,
    ) {
        let step = results.step;
        self.issue(
            uses.iter()
                .map(|(_, access)| self.issued.needed(access))
                .collect(),
        );
        if let Some(application) = &mut self.application {
            // A step's accesses are not ordered among themselves, so all are judged first.
            for (name, access) in &uses {
                if let Some(finding) = application.judge(access, name, place) {
                    results.report(finding);
                }
            }
            for (_, access) in &uses {
                application.record(access.clone(), step);
            }
        }
        for (_, access) in uses {
            self.issued.record(access, step);
        }
    }

    /// glassay's own readback. The application makes no such access, so it is not judged.
    pub fn read_back(&mut self, id: ResourceId, facts: &Facts, level: u32) -> Result<Contents> {
        self.before_command(id, facts.update_barrier());
        self.workspace.read(id, level)
    }

    /// The same for the arguments of an indirect dispatch.
    pub fn read_group_counts(&mut self, id: ResourceId, offset: usize) -> Result<[u32; 3]> {
        self.before_command(id, Barriers::BUFFER_UPDATE);
        self.workspace.read_group_counts(id, offset)
    }

    /// Orders one of glassay's own commands after earlier shaders.
    pub fn before_command(&mut self, id: ResourceId, bit: Barriers) {
        self.issue(self.issued.needed(&Use::by_command(id, bit, "read back")));
    }

    fn issue(&mut self, barriers: Barriers) {
        self.workspace.barrier(barriers);
        self.issued.issue(barriers);
    }
}
