//! Which earlier accesses a new one is not ordered after (section 7.12.2).
//!
//! A context has one [`Timeline`], which knows when each barrier bit was last issued. A resource
//! has a [`History`] of the accesses that may still matter, each with its moment. So a barrier
//! costs the same however many resources there are, and a history goes away with its resource.

use std::ops::Range;

use super::uses::{Aftermath, Use};
use crate::model::Barriers;

/// A point in a context's commands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Moment(u64);

#[derive(Default)]
pub struct Timeline {
    now: Moment,
    /// By the number of the bit.
    issued: [Moment; 16],
    /// Whatever came before this is known to have finished.
    finished: Moment,
}

impl Timeline {
    pub fn issue(&mut self, barriers: Barriers) {
        let now = self.fence();
        for (bit, issued) in self.issued.iter_mut().enumerate() {
            if barriers.bits() >> bit & 1 == 1 {
                *issued = now;
            }
        }
    }

    /// `glFenceSync`: a moment after all the accesses so far, and before all later ones.
    pub fn fence(&mut self) -> Moment {
        self.now.0 += 1;
        self.now
    }

    pub fn wait_for(&mut self, fence: Moment) {
        self.finished = self.finished.max(fence);
    }

    /// `glFinish`.
    #[cfg(any(capture, test))]
    pub fn finish(&mut self) {
        let now = self.fence();
        self.wait_for(now);
    }

    /// The bits issued after an access that was made at `moment`.
    pub fn issued_since(&self, moment: Moment) -> Barriers {
        let bits = (0..).zip(self.issued);
        let since = bits.fold(0, |all, (bit, at)| all | u32::from(at > moment) << bit);
        Barriers::from_bits_truncate(since)
    }

    pub fn has_finished(&self, moment: Moment) -> bool {
        self.finished > moment
    }
}

/// An access that may still matter. `Who` names the step or the call that made it.
pub struct Earlier<Who> {
    pub by: Who,
    pub part: Range<usize>,
    pub writes: bool,
    pub moment: Moment,
    /// For a write: whether something has since read it, after the right barrier.
    pub was_read: bool,
}

impl<Who> Earlier<Who> {
    fn overlaps(&self, part: &Range<usize>) -> bool {
        self.part.start.max(part.start) < self.part.end.min(part.end)
    }

    fn is_ordered_before(&self, access: &Use, timeline: &Timeline) -> bool {
        // A read that has finished cannot be overtaken. A finished write may still lie in a cache.
        timeline.issued_since(self.moment).intersects(access.needs)
            || (!self.writes && timeline.has_finished(self.moment))
    }
}

pub struct History<Who>(Vec<Earlier<Who>>);

impl<Who> Default for History<Who> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<Who> History<Who> {
    /// The accesses that conflict with this one and that nothing orders before it, oldest first.
    pub fn unordered(
        &self,
        access: &Use,
        timeline: &Timeline,
    ) -> impl Iterator<Item = &Earlier<Who>> {
        self.0.iter().filter(|earlier| {
            (earlier.writes || access.writes)
                && earlier.overlaps(&access.part)
                && !earlier.is_ordered_before(access, timeline)
        })
    }

    pub fn record(&mut self, access: &Use, by: Who, timeline: &Timeline) {
        for earlier in &mut self.0 {
            earlier.was_read |= earlier.writes
                && access.observes
                && earlier.overlaps(&access.part)
                && earlier.is_ordered_before(access, timeline);
        }
        match access.aftermath {
            Aftermath::None => {}
            Aftermath::Overwrites => self.forget(&access.part),
            Aftermath::Lingers => {
                self.0.retain(|earlier| {
                    let is_replaced =
                        earlier.part == access.part && earlier.writes == access.writes;
                    !is_replaced && !timeline.issued_since(earlier.moment).is_all()
                });
                self.0.push(Earlier {
                    by,
                    part: access.part.clone(),
                    writes: access.writes,
                    moment: timeline.now,
                    was_read: false,
                });
            }
        }
    }

    /// Drops the accesses that lie wholly within `part`.
    pub fn forget(&mut self, part: &Range<usize>) {
        let is_within = |inner: &Range<usize>| part.start <= inner.start && inner.end <= part.end;
        self.0.retain(|earlier| !is_within(&earlier.part));
    }

    /// Drops all but the latest `count` accesses, for a program that may run for ever.
    #[cfg(capture)]
    pub fn keep_latest(&mut self, count: usize) {
        self.0.drain(..self.0.len().saturating_sub(count));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn by_shader(part: Range<usize>, writes: bool) -> Use {
        let access = Use::by_command(0, Barriers::SHADER_STORAGE, "accessed").lingering();
        Use {
            part,
            writes,
            ..access
        }
    }

    fn after(first: &Use, between: impl Fn(&mut Timeline), second: &Use) -> usize {
        let (mut timeline, mut history) = (Timeline::default(), History::default());
        timeline.issue(Barriers::all());
        history.record(first, (), &timeline);
        between(&mut timeline);
        history.unordered(second, &timeline).count()
    }

    #[test]
    fn only_the_bit_of_the_later_use_orders_it() {
        let (write, read) = (by_shader(0..8, true), by_shader(4..12, false));
        assert_eq!(after(&write, |_| {}, &read), 1);
        assert_eq!(after(&write, |at| at.issue(Barriers::UNIFORM), &read), 1);
        assert_eq!(after(&write, |at| at.issue(read.needs), &read), 0);
        assert_eq!(after(&write, |_| {}, &by_shader(8..12, false)), 0);
        assert_eq!(after(&read, |_| {}, &read), 0);
    }

    #[test]
    fn a_wait_orders_reads_but_not_writes() {
        let (write, read) = (by_shader(0..8, true), by_shader(0..8, false));
        assert_eq!(after(&read, |_| {}, &write), 1);
        assert_eq!(after(&read, Timeline::finish, &write), 0);
        assert_eq!(after(&write, Timeline::finish, &read), 1);
    }
}
