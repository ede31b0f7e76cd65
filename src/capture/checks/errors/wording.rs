//! A failed call as a finding.

use crate::capture::checks::faults::{Fault, Faults};
use crate::capture::state::failure::{Failure, Reason};
use crate::model::{Code, Finding};

/// `function` is the one that failed.
pub fn report(failure: &Failure, function: &str, faults: &mut Faults) {
    faults.report(Code::GlError, failure.site, failure.error, || {
        Some(word(failure, function))
    });
}

pub fn word(failure: &Failure, function: &str) -> Fault {
    let error = match failure.error {
        glow::INVALID_ENUM => "GL_INVALID_ENUM".into(),
        glow::INVALID_VALUE => "GL_INVALID_VALUE".into(),
        glow::INVALID_OPERATION => "GL_INVALID_OPERATION".into(),
        glow::OUT_OF_MEMORY => "GL_OUT_OF_MEMORY".into(),
        glow::CONTEXT_LOST => "GL_CONTEXT_LOST".into(),
        other => format!("the error {other:#06X}"),
    };
    let raised = format!("{function} raised {error}");
    let finding = match &failure.reason {
        Some(Reason { why, help }) => {
            Finding::new(Code::GlError, format!("{raised}: {why}")).help(help)
        }
        None => Finding::new(Code::GlError, raised)
            .help("the driver's debug output gives its reason: enable GL_DEBUG_OUTPUT"),
    };
    Fault::new(finding).call(failure.site, "this call does nothing")
}
