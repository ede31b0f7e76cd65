//! Runs some groups of a driver's dispatch here, to learn what is dear to learn on the driver.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::device::ReferenceDevice;
use crate::device::job::{Checks, Job, ResourceId};
use crate::device::report::Report;
use crate::device::traits::{Change, Workspace};
use crate::glsl;
use crate::model::{Api, Code, Contents, Result};
use crate::plan::views::{Bound, Facts};
use crate::sanitize::Found;

/// A driver's resources, as they are before the dispatch.
pub trait Inputs {
    fn facts(&self, resource: ResourceId) -> &Facts;
    fn read(&self, resource: ResourceId, level: u32) -> Result<Contents>;
}

pub struct Rehearsal<'a> {
    pub job: &'a Job<'a>,
    pub glsl: &'a Rc<glsl::Program>,
    pub inputs: &'a dyn Inputs,
    pub groups: Vec<usize>,
    /// Loop iterations of one invocation, after which it stops with a `runaway-loop`.
    pub most_iterations: u32,
    pub silenced: Vec<Code>,
}

impl Rehearsal<'_> {
    /// `None` for a shader or a resource that this executor does not support, and if it had to
    /// give up a check.
    pub fn run(self) -> Option<Vec<Found>> {
        let Self { job, inputs, .. } = self;
        let mut workspace = ReferenceDevice::new(Api::Gl, Rc::default()).own_workspace(true);
        workspace.only_groups = Some(self.groups);
        let program = workspace.build(Rc::clone(self.glsl)).ok()?.ok()?;
        for resource in job
            .bound
            .iter()
            .map(|bound| bound.resource)
            .collect::<BTreeSet<_>>()
        {
            let facts = inputs.facts(resource);
            workspace.make(resource, facts).ok()?;
            let is_read =
                |bound: &Bound| bound.resource == resource && bound.variable.access.observes();
            let levels = match facts {
                _ if !job.bound.iter().any(is_read) => 0,
                Facts::Image { shape, .. } => shape.levels,
                Facts::Buffer { .. } => 1,
            };
            for level in 0..levels {
                let contents = inputs.read(resource, level).ok()?;
                let change = match &contents {
                    Contents::Image(pixels) => Change::WriteLevel {
                        level,
                        texels: &pixels.bytes,
                    },
                    Contents::Buffer { bytes, .. } => Change::WriteBytes { offset: 0, bytes },
                };
                workspace.change(resource, change);
            }
        }
        let checks = &Checks {
            silenced: self.silenced,
            loop_budget: job.checks.loop_budget.min(self.most_iterations),
            coverage: false,
            traces_stores: false,
            print_from: None,
        };
        let mut report = Report::default();
        workspace
            .dispatch(
                &Job {
                    program,
                    checks,
                    ..*job
                },
                &mut report,
            )
            .ok()?;
        report.not_checked.is_empty().then_some(workspace.found)
    }
}
