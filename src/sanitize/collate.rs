//! Puts the findings of one dispatch in order, one for each place, and tells which may follow from another.

use std::cmp::Reverse;

use crate::model::words::thousands;
use crate::model::{Code, Finding};

pub fn collate(mut findings: Vec<Finding>) -> Vec<Finding> {
    findings.sort_by_cached_key(|finding| {
        let invocation = finding.invocation.map(|[x, y, z]| [z, y, x]);
        (
            finding.place.clone(),
            finding.code,
            invocation,
            Reverse(finding.count),
        )
    });
    let mut findings: Vec<Finding> = findings.chunk_by(Finding::same_site).map(merged).collect();
    let is_stray =
        |finding: &&Finding| matches!(finding.code, Code::BufferBounds | Code::ArrayBounds);
    let strays: Vec<_> = findings
        .iter()
        .filter(is_stray)
        .filter_map(|stray| stray.invocation.zip(stray.place.clone()))
        .collect();
    for finding in findings
        .iter_mut()
        .filter(|finding| is_about_a_value(finding.code))
    {
        let stray = strays
            .iter()
            .find(|(invocation, _)| finding.invocation == Some(*invocation));
        finding.notes.extend(stray.map(|(_, place)| {
            format!(
                "that invocation also went out of range at {place}; mend that first, as the value may come from there"
            )
        }));
    }
    findings
}

/// The accesses of one macro all have the place of its use.
fn merged(alike: &[Finding]) -> Finding {
    let (first, more) = (
        alike[0].clone(),
        alike[1..]
            .iter()
            .filter_map(|finding| finding.count)
            .sum::<u64>(),
    );
    // Races count locations, which the accesses share.
    match more == 0 || matches!(first.code, Code::Race | Code::PossibleRace) {
        true => first,
        false => first.note(format!(
            "and {} more elsewhere in this macro",
            thousands(more)
        )),
    }
}

fn is_about_a_value(code: Code) -> bool {
    use Code::*;
    matches!(
        code,
        DivisionByZero | UndefinedMath | NanStore | ClampedStore | UnsignedWrap | AssertFailed
    )
}
