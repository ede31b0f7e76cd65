//! The race log, read into events.
//!
//! An entry takes its place in the log by an atomic just before its access is made. So the log is
//! in the order of time for each invocation, and across each barrier.

use std::collections::{BTreeMap, HashMap};

use crate::plan::groups::volume;
use crate::sanitize::instrumented::DispatchInfo;
use crate::sanitize::records::{Fences, LogEntry, Logged};
use crate::sanitize::setup::Space;

/// What a log holds, of all that it could.
#[derive(Clone, Copy)]
pub struct Completeness {
    pub every_suspect: bool,
    /// Whether atomics were logged wherever they were made, so that hand-offs can be followed.
    pub atomics: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Invocation {
    pub group: u32,
    pub local: u32,
}

/// A position in the log, and the epoch of the invocation that made that entry.
#[derive(Clone, Copy)]
pub struct Moment {
    pub time: usize,
    pub epoch: u32,
}

#[derive(Clone, Copy)]
pub struct Event {
    pub what: Logged,
    pub by: Invocation,
    pub at: Moment,
    pub location: u32,
    pub value: u32,
    /// The fences that the invocation has run so far, and since its last barrier.
    pub fenced: Fences,
    pub fenced_in_epoch: Fences,
}

/// An event that is an access to a suspect location.
#[derive(Clone, Copy)]
pub struct Accessed {
    pub site: usize,
    pub event: Event,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Location {
    pub memory: usize,
    /// For shared memory, the group. The same indices are used again in each batch.
    group: u32,
    pub index: u32,
}

impl Location {
    /// Atomic counters are in no memory, and are known by their variables.
    pub fn counter(event: &Event) -> Self {
        Self {
            memory: usize::MAX,
            group: 0,
            index: event.location,
        }
    }

    pub fn of(dispatch: &DispatchInfo, memory: usize, event: &Event) -> Self {
        let is_shared = dispatch.program.memories[memory].space == Space::Shared;
        Self {
            memory,
            group: if is_shared { event.by.group } else { 0 },
            index: event.location,
        }
    }
}

pub struct Log {
    pub events: Vec<Event>,
    /// For each invocation, the fences that followed a logged write, in order.
    fences: HashMap<Invocation, Vec<(Moment, Fences)>>,
}

impl Log {
    pub fn read(dispatch: &DispatchInfo, entries: &[LogEntry]) -> Self {
        let program = dispatch.program;
        let group_size = volume(dispatch.grid.local_size) as u32;
        let mut log = Self {
            events: Vec::with_capacity(entries.len()),
            fences: HashMap::new(),
        };
        for entry in entries {
            let (what, fenced, fenced_in_epoch) = entry.unpack();
            let by = Invocation {
                group: entry.invocation / group_size,
                local: entry.invocation % group_size,
            };
            let at = Moment {
                time: log.events.len(),
                epoch: entry.epoch,
            };
            match what {
                Logged::Fence => {
                    let covered = Fences::from_bits_truncate(entry.location);
                    log.fences.entry(by).or_default().push((at, covered));
                }
                // A driver that loses an invocation can leave an entry unwritten.
                Logged::Access(site) if site >= program.accesses.len() => continue,
                Logged::Atomic(site) if site >= program.atomics.len() => continue,
                Logged::Access(_) | Logged::Atomic(_) => {}
            }
            let (location, value) = (entry.location, entry.value);
            log.events.push(Event {
                what,
                by,
                at,
                location,
                value,
                fenced,
                fenced_in_epoch,
            });
        }
        log
    }

    /// The first fence of this kind that the invocation ran after a write.
    pub fn fence_after(&self, write: &Event, kind: Fences) -> Option<Moment> {
        let fences = self.fences.get(&write.by)?;
        let later = &fences[fences.partition_point(|(at, _)| at.time < write.at.time)..];
        later
            .iter()
            .find(|(_, covered)| covered.contains(kind))
            .map(|(at, _)| *at)
    }

    /// The accesses to each location, in the order of time.
    pub fn by_location(&self, dispatch: &DispatchInfo) -> BTreeMap<Location, Vec<Accessed>> {
        let mut locations = BTreeMap::<_, Vec<_>>::new();
        for &event in &self.events {
            if let Logged::Access(site) = event.what {
                let memory = dispatch.program.accesses[site].memory;
                let location = Location::of(dispatch, memory, &event);
                locations
                    .entry(location)
                    .or_default()
                    .push(Accessed { site, event });
            }
        }
        locations
    }
}
