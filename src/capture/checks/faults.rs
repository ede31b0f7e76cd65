//! The findings so far, one for each place, with their calls not yet traced to source lines.

use std::hash::{BuildHasher, Hash};

use foldhash::{HashMap, HashSet};

use crate::capture::protocol::{NO_SITE, SiteId};
use crate::model::{Code, Finding, NotChecked};

/// A program that makes up shaders or call paths without end gets no more than this.
pub const MOST_FAULTS: usize = 10_000;

/// What later evidence may say against a finding.
#[derive(Clone, Copy, PartialEq)]
pub enum Doubt {
    /// Two dispatches write one memory, but perhaps different parts of it.
    WritesApart { memory: usize, dispatches: [u64; 2] },
    /// Nothing is bound to a variable of this kernel, but its dispatches may never touch that.
    NeverTouched { kernel: usize },
    /// The program may yet issue the barrier, and wait again, before it reads its mapping.
    BarrierFollows,
    /// An image is incomplete only by its filters, which the program may set before it samples it.
    FilteredLater { memory: usize },
}

#[derive(Clone)]
pub struct Fault {
    pub finding: Finding,
    /// The call that it is about comes first. Each has a few words on its part.
    pub calls: Vec<(SiteId, String)>,
    /// Tells apart the findings that one call can have.
    pub subject: u64,
    pub count: u64,
    pub doubt: Option<Doubt>,
}

impl Fault {
    pub fn new(finding: Finding) -> Self {
        Self {
            finding,
            calls: Vec::new(),
            subject: 0,
            count: 1,
            doubt: None,
        }
    }

    /// Adds a call, if its site is known.
    pub fn call(mut self, site: SiteId, label: impl Into<String>) -> Self {
        if site != NO_SITE {
            self.calls.push((site, label.into()));
        }
        self
    }

    pub fn doubt(self, doubt: Option<Doubt>) -> Self {
        Self { doubt, ..self }
    }
}

#[derive(Default)]
pub struct Faults {
    pub all: Vec<Fault>,
    /// `None` where a comment silences it.
    known: HashMap<(Code, SiteId, u64), Option<usize>>,
    pub not_checked: Vec<NotChecked>,
    /// Whether any context has issued `GL_CLIENT_MAPPED_BUFFER_BARRIER_BIT`.
    pub saw_mapping_barrier: bool,
    /// The images that were incomplete by their filters, and whose filters have not been set since.
    pub unfiltered: HashSet<usize>,
}

impl Faults {
    /// Counts a fault of the call at `site`. `word` is called the first time only.
    pub fn report(
        &mut self,
        code: Code,
        site: SiteId,
        subject: impl Hash,
        word: impl FnOnce() -> Option<Fault>,
    ) {
        let subject = self.known.hasher().hash_one(subject);
        match self.known.get(&(code, site, subject)) {
            Some(Some(index)) => self.all[*index].count += 1,
            Some(None) => {}
            None if self.known.len() >= MOST_FAULTS => {
                self.skip("all", "there are too many findings to keep any more".into());
            }
            None => {
                let fault = word().map(|fault| Fault { subject, ..fault });
                let index = fault.is_some().then_some(self.all.len());
                self.known.insert((code, site, subject), index);
                self.all.extend(fault);
            }
        }
    }

    pub fn skip(&mut self, check: &str, reason: String) {
        let gap = NotChecked::new(check, reason);
        if self.not_checked.len() < MOST_FAULTS && !self.not_checked.contains(&gap) {
            self.not_checked.push(gap);
        }
    }
}
