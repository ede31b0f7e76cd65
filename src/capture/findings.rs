//! The findings about an application's calls, once it has ended: with doubts settled by what the
//! cases showed, calls traced to source lines, and one finding for each place.

use foldhash::HashMap;

use super::checks::faults::{Doubt, Fault, Faults};
use super::record::cells::Grid;
use super::symbols::Symbols;
use crate::model::region::linear;
use crate::model::words::thousands;
use crate::model::{Finding, Level, Region};

/// What came to be known after a finding was raised.
pub struct Evidence<'a> {
    /// The box that each recorded dispatch changed in each memory.
    pub changes: HashMap<(u64, usize), (Grid, Region)>,
    /// For each kernel that was replayed with nothing bound to a variable: whether it touched that.
    pub touches_unbound: HashMap<usize, bool>,
    pub faults: &'a Faults,
}

impl Evidence<'_> {
    /// `None` if the finding was a false alarm.
    pub fn settle(&self, mut fault: Fault) -> Option<Fault> {
        let excuse = match fault.doubt {
            None => None,
            Some(Doubt::BarrierFollows) if self.faults.saw_mapping_barrier => return None,
            Some(Doubt::BarrierFollows) => None,
            Some(Doubt::FilteredLater { memory }) => (!self.faults.unfiltered.contains(&memory))
                .then_some(
                    "the program sets its filters later, so only the uses before that suffer",
                ),
            Some(Doubt::NeverTouched { kernel }) => (self.touches_unbound.get(&kernel)
                == Some(&false))
            .then_some("the dispatches that became cases never touched it"),
            Some(Doubt::WritesApart { memory, dispatches }) => {
                match dispatches.map(|number| self.changes.get(&(number, memory))) {
                    [Some(first), Some(second)] if are_apart(first, second) => return None,
                    [Some(_), Some(_)] => None,
                    _ => Some("if each dispatch keeps to a part of its own, no barrier is needed"),
                }
            }
        };
        if let Some(excuse) = excuse {
            fault.finding.level = Level::Warning;
            fault.finding.notes.push(excuse.into());
        }
        Some(fault)
    }
}

fn are_apart((grid, one): &(Grid, Region), (other_grid, other): &(Grid, Region)) -> bool {
    let end = |region: &Region, axis: usize| region.start[axis] + region.size[axis];
    if grid == other_grid {
        return (0..3).any(|i| end(one, i) <= other.start[i] || end(other, i) <= one.start[i]);
    }
    let [one, other] = [(grid, one), (other_grid, other)].map(|(grid, region)| {
        let last = std::array::from_fn(|axis| end(region, axis) - 1);
        grid.locations(&(linear(grid.size, region.start)..linear(grid.size, last) + 1))
    });
    one.end <= other.start || other.end <= one.start
}

/// One line may be reached by many paths, and each path is a site of its own.
pub fn trace(faults: Vec<Fault>, symbols: &mut Symbols) -> Vec<Finding> {
    let mut findings: Vec<Finding> = Vec::new();
    let mut known = std::collections::BTreeMap::new();
    for fault in faults {
        let mut finding = fault.finding;
        finding.help = finding.application_help.take().or(finding.help);
        for (index, (site, label)) in fault.calls.iter().enumerate() {
            let traced = symbols.trace(*site, label);
            let callers = traced.called_from.iter().filter(|_| index == 0);
            (finding.notes).extend(callers.map(|place| format!("called from {place}")));
            finding.calls.push(traced.call);
        }
        if (finding.calls.iter()).any(|call| symbols.allows(finding.code, call)) {
            continue;
        }
        let call = (finding.calls.first()).map(|it| (it.function.clone(), it.caller.clone()));
        let index = *known
            .entry((finding.code, finding.level, call, fault.subject))
            .or_insert(findings.len());
        if index == findings.len() {
            findings.push(finding);
        }
        *findings[index].count.get_or_insert(0) += fault.count;
    }
    for finding in &mut findings {
        if let Some(count @ 2..) = finding.count {
            finding
                .notes
                .push(format!("it happened {} times", thousands(count)));
        }
    }
    findings
}
