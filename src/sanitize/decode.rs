//! Reads what the instrumented shader recorded.

use std::collections::HashMap;

use super::Scene;
use super::arena::HIT_WORDS;
use super::printf::Print;
use super::probes::{Hit, Site};
use crate::glsl::Unit;
use crate::model::words::{thousands, tuple};
use crate::model::{Code, Finding};

/// Lines that one dispatch may print.
const SHOWN_PRINTS: usize = 1000;

/// A finding, with the memory and location that an `uninit-read` is about.
pub type Decoded = (Finding, Option<(usize, u32)>);

/// `None` if a site's lowest invocation did not fit among the hits.
pub fn findings(
    unit: &Unit,
    scene: &Scene,
    sites: &[u32],
    gauges: &[u32],
    hits: &[u32],
) -> Option<Vec<Decoded>> {
    let values: HashMap<(u32, u32), &[u32]> = hits
        .chunks_exact(HIT_WORDS)
        .map(|hit| ((hit[0], hit[1]), &hit[2..]))
        .collect();
    let raised = (0..)
        .zip(scene.program.sites.iter().zip(sites.chunks_exact(2)))
        .filter(|(_, (_, words))| words[1] != 0);
    let decode = |(index, (site, words)): (u32, (&Site, &[u32]))| {
        let values = (*values.get(&(index, !words[1]))?).try_into().ok()?;
        let hit = Hit {
            count: words[0].into(),
            invocation: scene.invocation(!words[1]),
            values,
            gauges,
        };
        let finding = Finding {
            count: Some(hit.count),
            invocation: Some(hit.invocation),
            ..(site.explain)(&hit, scene)
        };
        let location =
            (finding.code == Code::UninitRead).then(|| (values[1] as usize - 1, values[0]));
        Some((finding.at(&unit.place(&site.tokens)), location))
    };
    raised.map(decode).collect()
}

/// The printed lines, by invocation and then in the order that each made them.
pub fn prints(scene: &Scene, mut words: &[u32], overflowed: bool) -> Vec<String> {
    let mut records = Vec::new();
    while let [site, invocation, rest @ ..] = words
        && let Some(print) = site
            .checked_sub(1)
            .and_then(|site| scene.program.prints.get(site as usize))
        && let Some((arguments, rest)) = rest.split_at_checked(print.words())
    {
        records.push((*invocation, print, arguments));
        words = rest;
    }
    records.sort_by_key(|(invocation, ..)| *invocation);
    let line = |(invocation, print, arguments): &(u32, &Print, &[u32])| {
        format!(
            "{}: {}",
            tuple(scene.invocation(*invocation)),
            print.format(arguments)
        )
    };
    let mut lines: Vec<String> = records.iter().take(SHOWN_PRINTS).map(line).collect();
    if records.len() > SHOWN_PRINTS || overflowed {
        let more = format!(
            "{}{}",
            if overflowed { "over " } else { "" },
            thousands(records.len().saturating_sub(SHOWN_PRINTS))
        );
        lines.push(format!(
            "… and {more} more prints; choose an invocation with `--print-from X,Y,Z`"
        ));
    }
    lines
}
