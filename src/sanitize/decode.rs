//! Turns what the instrumented shader recorded into findings, prints and coverage.

use std::collections::HashMap;

use super::collate::Found;
use super::instrumented::{DispatchInfo, Failure, Tables};
use super::printf::Print;
use super::records::{Example, SiteTotals};
use crate::model::words::{thousands, tuple};
use crate::model::{Code, Place};

/// Lines that one dispatch may print.
const SHOWN_PRINTS: usize = 1000;

pub struct Decoded {
    pub found: Found,
    /// For an `uninit-read`: the memory and the location of its example.
    pub unwritten: Option<(usize, u32)>,
}

/// The finding of each site that failed. `None` if the example of one did not fit in the arena.
pub fn findings(
    dispatch: &DispatchInfo,
    totals: &[SiteTotals],
    statistics: &[u32],
    examples: &[Example],
) -> Option<Vec<Decoded>> {
    let examples: HashMap<(u32, u32), &Example> = examples
        .iter()
        .map(|example| ((example.site, example.invocation), example))
        .collect();
    let mut decoded = Vec::new();
    for (index, (site, totals)) in (0..).zip(dispatch.program.sites.iter().zip(totals)) {
        if totals.lowest == 0 {
            continue;
        }
        let example = examples.get(&(index, !totals.lowest))?;
        let failure = Failure {
            count: totals.count.into(),
            invocation: dispatch.invocation(example.invocation),
            values: example.values,
            statistics,
        };
        let mut finding = (site.explain)(&failure, dispatch);
        finding.count = Some(failure.count);
        finding.invocation = Some(failure.invocation);
        let [location, memory, ..] = example.values;
        let unwritten = (finding.code == Code::UninitRead).then_some((memory as usize, location));
        let mut found = Found::at(
            finding.at(&dispatch.shader.unit.place(&site.tokens)),
            &site.tokens,
        );
        found.example = Some(**example);
        found.call_path = Some(example.call_path).filter(|path| *path != Example::NO_CALL_PATH);
        found.misplaces_stores = found.finding.code == Code::ArrayBounds;
        found.makes_plain_run_unsafe |= site.makes_plain_run_unsafe;
        decoded.push(Decoded { found, unwritten });
    }
    Some(decoded)
}

/// The printed lines, by invocation and then in the order in which each made them.
pub fn prints(dispatch: &DispatchInfo, mut words: &[u32], overflowed: bool) -> Vec<String> {
    // Each print is its site plus one, its invocation and its arguments. A zero ends them.
    let mut made: Vec<(u32, &Print, &[u32])> = Vec::new();
    while let [site, invocation, rest @ ..] = words
        && let Some(site) = site.checked_sub(1)
        && let Some(print) = dispatch.program.prints.get(site as usize)
        && let Some((arguments, rest)) = rest.split_at_checked(print.words())
    {
        made.push((*invocation, print, arguments));
        words = rest;
    }
    made.sort_by_key(|(invocation, ..)| *invocation);

    let mut lines = Vec::new();
    for (invocation, print, arguments) in made.iter().take(SHOWN_PRINTS) {
        let invocation = tuple(dispatch.invocation(*invocation));
        lines.push(format!("{invocation}: {}", print.format(arguments)));
    }
    if made.len() > SHOWN_PRINTS || overflowed {
        let over = if overflowed { "over " } else { "" };
        let more = thousands(made.len().saturating_sub(SHOWN_PRINTS));
        lines.push(format!(
            "… and {over}{more} more prints; choose an invocation with `--print-from X,Y,Z`"
        ));
    }
    lines
}

/// Each line that has code, and whether it ran.
pub fn coverage(program: &Tables, bits: &[u32]) -> Vec<(Place, bool)> {
    let ran = |bit: usize| bits[bit / 32] >> (bit % 32) & 1 != 0;
    let lines = program.lines.iter().enumerate();
    lines.map(|(bit, line)| (line.clone(), ran(bit))).collect()
}
