//! The CPU's half of `race` and `possible-race`: judges the log of every access to the suspect locations.

mod explain;
mod log;
mod suspects;

use std::collections::{BTreeMap, HashSet};

use self::explain::explain;
pub use self::log::space_bit;
use self::log::{Entry, read_log};
pub use self::suspects::Suspects;
use crate::model::{Access, Finding};
use crate::sanitize::instrumented::AccessSite;
use crate::sanitize::instrumented::DispatchInfo;
use crate::sanitize::records::LogEntry;

/// From the gravest down.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Conflict {
    Unordered,
    SameValue,
    ReadAgainstAtomics,
    HandOff,
    Unfenced,
}

struct Pair {
    conflict: Conflict,
    location: u32,
    /// The party whose line is reported, and the other.
    parties: [Entry; 2],
    locations: u64,
    last_counted: usize,
    /// Whether work groups meet here too, so that no barrier() can help.
    crosses_groups: bool,
}

#[derive(Default)]
pub struct Judgement {
    pub findings: Vec<Finding>,
    /// The memories and locations at which a plain write races.
    pub raced: HashSet<(usize, u32)>,
}

fn classify(sites: &[AccessSite], earlier: &Entry, later: &Entry) -> Option<Conflict> {
    let (first, second) = (&sites[earlier.site], &sites[later.site]);
    let kinds = first.kind | second.kind;
    let coherent = [first, second]
        .iter()
        .all(|site| site.coherent || site.kind == Access::ATOMIC);
    if (earlier.group, earlier.local) == (later.group, later.local)
        || kinds == Access::READ
        || kinds == Access::ATOMIC
    {
        return None;
    }
    if earlier.group == later.group && earlier.epoch != later.epoch {
        let visible = first.slot.is_none()
            || first.kind != Access::WRITE
            || (coherent && earlier.fenced_in.is_some_and(|epoch| epoch < later.epoch));
        return (!visible).then_some(Conflict::Unfenced);
    }
    let fenced = |entry: &Entry| {
        sites[entry.site].kind != Access::WRITE
            || entry.fenced_in.is_some()
            || (entry.fenced_before && kinds != Access::WRITE)
    };
    Some(match kinds {
        _ if !kinds.contains(Access::WRITE) => Conflict::ReadAgainstAtomics,
        Access::WRITE if earlier.value == later.value => Conflict::SameValue,
        _ if earlier.group != later.group && coherent && fenced(earlier) && fenced(later) => {
            Conflict::HandOff
        }
        _ => Conflict::Unordered,
    })
}

/// The few earlier accesses of one site that stand for all of them, so that judging is linear.
#[derive(Default)]
struct Witnesses {
    /// The first, and the first with another value: for other groups.
    overall: Vec<Entry>,
    /// Those, and the first by another invocation: for this group's current epoch.
    current: Vec<Entry>,
    previous: Vec<Entry>,
}

impl Witnesses {
    fn add(&mut self, entry: Entry) {
        if self
            .current
            .first()
            .is_some_and(|first| (first.group, first.epoch) != (entry.group, entry.epoch))
        {
            self.previous = std::mem::take(&mut self.current);
        }
        for kept in [&mut self.overall, &mut self.current] {
            let is_new =
                |differs: &dyn Fn(&Entry) -> bool| kept.iter().all(differs) && kept.len() < 4;
            if is_new(&|other| other.value != entry.value)
                || (kept.iter().all(|other| other.local == kept[0].local)
                    && is_new(&|other| other.local != entry.local))
            {
                kept.push(entry);
            }
        }
    }
}

/// `partial` tells that not every suspect is in the log.
pub fn judge(dispatch: &DispatchInfo, log: &[LogEntry], partial: bool) -> Judgement {
    let sites = &dispatch.program.accesses;
    let (mut pairs, mut raced) = (BTreeMap::<(usize, usize), Pair>::new(), HashSet::new());
    for (index, ((memory, _, location), entries)) in read_log(dispatch, log).into_iter().enumerate()
    {
        let mut witnesses: BTreeMap<usize, Witnesses> = BTreeMap::new();
        for later in entries {
            for earlier in witnesses.values().flat_map(|kept| {
                kept.overall
                    .iter()
                    .chain(&kept.previous)
                    .chain(&kept.current)
            }) {
                let Some(conflict) = classify(sites, earlier, &later) else {
                    continue;
                };
                raced.extend((conflict == Conflict::Unordered).then_some((memory, location)));
                // The read is what goes wrong. Between writes, it is the later line.
                let mut parties = [later, *earlier];
                parties.sort_by_key(|party| {
                    (
                        sites[party.site].kind != Access::READ,
                        std::cmp::Reverse(sites[party.site].tokens.start),
                    )
                });
                let tokens = &sites[parties[0].site].tokens;
                let fresh = || Pair {
                    conflict,
                    location,
                    parties,
                    locations: 0,
                    last_counted: usize::MAX,
                    crosses_groups: false,
                };
                let pair = pairs
                    .entry((tokens.start, tokens.end))
                    .or_insert_with(fresh);
                if conflict < pair.conflict {
                    *pair = fresh();
                }
                pair.crosses_groups |= earlier.group != later.group;
                pair.locations += u64::from(
                    conflict == pair.conflict
                        && std::mem::replace(&mut pair.last_counted, index) != index,
                );
            }
            witnesses.entry(later.site).or_default().add(later);
        }
    }
    Judgement {
        findings: pairs
            .values()
            .map(|pair| explain(dispatch.shader.unit, dispatch, pair, partial))
            .collect(),
        raced,
    }
}
