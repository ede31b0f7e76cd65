//! Ties a finding to one of an earlier dispatch, where that left the resource spoilt.
//!
//! The device relates the findings of one dispatch. Between dispatches only the resources carry a
//! fault on, so each remembers what its last writer did wrong to it.

use crate::model::{Access, Cause, Code, Finding, Relation};
use crate::plan::views::Bound;

/// What the last dispatch that could change a resource did wrong to it.
#[derive(Clone, Default)]
pub struct Aftermath {
    /// It stored NaN there.
    nan: Option<Cause>,
    /// Its stores went astray, which is the reason for any gaps.
    pub misplaced_stores: Option<Cause>,
}

impl Aftermath {
    pub fn of(bound: &Bound, findings: &[Finding]) -> Self {
        let first = |is_one: fn(Code) -> bool| {
            let mut own = findings
                .iter()
                .filter(|it| it.subject.as_deref() == Some(bound.name));
            own.find(|finding| is_one(finding.code))
                .map(|it| it.as_cause(Relation::Follows))
        };
        // Where the shader also reads it, the fault may have been a read's.
        let only_stores = bound.variable.access == Access::WRITE;
        let strays = first(|code| {
            matches!(
                code,
                Code::BufferBounds | Code::ImageBounds | Code::Race | Code::PossibleRace
            )
        });
        Self {
            nan: first(|code| code == Code::NanStore),
            misplaced_stores: strays.filter(|_| only_stores),
        }
    }

    /// Puts a finding beneath its cause, if it comes of reading this resource.
    pub fn explain(&self, read: &Bound, finding: &mut Finding) {
        let cause = match finding.code {
            Code::NanStore => &self.nan,
            Code::UninitRead if finding.subject.as_deref() == Some(read.name) => {
                &self.misplaced_stores
            }
            _ => &None,
        };
        // A step that is repeated meets its own NaN again.
        let is_own = |cause: &&Cause| cause.code == finding.code && cause.place == finding.place;
        if let (Some(cause), None) = (cause.as_ref().filter(|it| !is_own(it)), &finding.cause) {
            finding.put_beneath(cause.clone());
        }
    }
}

/// A buffer that is not laid out as its block is has another length than the shader expects.
pub fn explain_by_layout(earlier: &[Finding], finding: &mut Finding) {
    let is_cause = |it: &&Finding| it.code == Code::LayoutMismatch && it.subject == finding.subject;
    if let (Code::BufferBounds, Some(mismatch)) = (finding.code, earlier.iter().find(is_cause)) {
        finding.put_beneath(mismatch.as_cause(Relation::Follows));
    }
}
