//! Tells where the NaN of a driver's `nan-store` arose, by running that one work group again here.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::device::ReferenceDevice;
use crate::device::job::{Checks, Job, ResourceId};
use crate::device::report::Report;
use crate::device::traits::{Change, Workspace};
use crate::glsl;
use crate::model::region::linear;
use crate::model::{Api, Code, Contents, Finding, Result};
use crate::plan::views::{Bound, Facts};
use crate::sanitize::checks::nan::add_origin;

/// A group that waits for others must not keep the user waiting too.
const MOST_ITERATIONS: u32 = 1 << 20;

/// A driver's resources, as they were before the dispatch.
pub trait Inputs {
    fn facts(&self, resource: ResourceId) -> &Facts;
    fn read(&self, resource: ResourceId, level: u32) -> Result<Contents>;
}

/// A finding is left as it is unless its invocation stores a NaN at the same place here too.
pub fn add_nan_origins(
    job: &Job,
    glsl: &Rc<glsl::Program>,
    inputs: &dyn Inputs,
    findings: Vec<&mut Finding>,
) {
    for finding in findings {
        let Some(invocation) = finding.invocation else {
            continue;
        };
        let group = [0, 1, 2].map(|axis| invocation[axis] / job.grid.local_size[axis]);
        let here = run_group(job, glsl, inputs, linear(job.grid.groups, group));
        let is_same =
            |own: &Finding| own.same_site(finding) && own.invocation == finding.invocation;
        let same = here.into_iter().flatten().find(is_same);
        if let Some(origin) = same.and_then(|same| same.other) {
            add_origin(finding, origin.place);
        }
    }
}

/// `None` for a shader or a resource that this executor does not support.
fn run_group(
    job: &Job,
    glsl: &Rc<glsl::Program>,
    inputs: &dyn Inputs,
    group: usize,
) -> Option<Vec<Finding>> {
    let mut workspace = ReferenceDevice::new(Api::Gl, Rc::default()).own_workspace(true);
    workspace.only_group = Some(group);
    let program = workspace.build(Rc::clone(glsl)).ok()?.ok()?;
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
            workspace.change(
                resource,
                match &contents {
                    Contents::Image(pixels) => Change::WriteLevel {
                        level,
                        texels: &pixels.bytes,
                    },
                    Contents::Buffer { bytes, .. } => Change::WriteBytes { offset: 0, bytes },
                },
            );
        }
    }
    let checks = &Checks {
        silenced: vec![Code::Race, Code::PossibleRace],
        loop_budget: job.checks.loop_budget.min(MOST_ITERATIONS),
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
    Some(report.findings)
}
