//! Tells where the NaN of a driver's `nan-store` arose, by running that one work group again here.

use std::rc::Rc;

use super::rehearsal::{Inputs, Rehearsal};
use crate::device::job::Job;
use crate::glsl;
use crate::model::{Code, Finding};
use crate::sanitize::checks::nan::add_origin;

/// A group that waits for others must not keep the user waiting too.
const MOST_ITERATIONS: u32 = 1 << 20;

/// A finding is left as it is unless its invocation stores a NaN at the same place here too.
pub fn add_nan_origins(
    job: &Job,
    glsl: &Rc<glsl::Program>,
    inputs: &dyn Inputs,
    findings: Vec<&mut Finding>,
) {
    for finding in findings {
        let Some((group, _)) = finding
            .invocation
            .and_then(|id| job.grid.group_and_lane(id))
        else {
            continue;
        };
        let rehearsal = Rehearsal {
            job,
            glsl,
            inputs,
            groups: vec![group as usize],
            most_iterations: MOST_ITERATIONS,
            silenced: vec![Code::Race, Code::PossibleRace],
        };
        let mut here = rehearsal
            .run()
            .into_iter()
            .flatten()
            .map(|found| found.finding);
        let same = here.find(|own| own.same_site(finding) && own.invocation == finding.invocation);
        if let Some(origin) = same.and_then(|same| same.other) {
            add_origin(finding, origin.place);
        }
    }
}
