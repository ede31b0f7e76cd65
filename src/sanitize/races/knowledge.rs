//! What each invocation has learnt from signals, as the log is gone through.
//!
//! Suppose that A makes an atomic on X at time 5, and B makes one on X and then reads at time 9.
//! B then has a *sighting* of X at 9, so whatever was released on X before 9 can be ordered before
//! its read. If B goes on to make an atomic on Y, then Y passes that sighting on to whoever looks
//! at Y later. At a barrier, all of a group learn what any of them knows.

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use super::log::{Event, Location};
use crate::sanitize::records::Logged;

/// The last time that a signal was looked at.
#[derive(Clone, Copy)]
pub struct Sighting {
    pub time: usize,
    /// What an atomic found there, if the signal is a counter that only rises.
    pub count: Option<u32>,
}

/// The signals that have been acquired, directly or through a chain of hand-offs.
pub type Sightings = HashMap<Location, Sighting>;

/// By the place whose result told of them, since only what that decides comes after them.
pub type Knowledge = BTreeMap<Logged, Rc<Sightings>>;

#[derive(Default)]
pub struct Signal {
    /// What those who released on it had acquired.
    pub passes_on: Rc<Sightings>,
    /// Whether anything but counting has changed it, so that its values tell no order.
    pub was_set: bool,
}

#[derive(Default)]
pub struct Group {
    epoch: u32,
    /// What any of its invocations had acquired before the last barrier.
    known: Rc<Knowledge>,
    /// Those that have looked at a signal since.
    members: HashMap<u32, Member>,
}

#[derive(Default)]
struct Member {
    /// `None` while it knows only what its group does.
    known: Option<Rc<Knowledge>>,
    /// A look at a signal is logged before it is made, and only once however often it is repeated.
    /// It is sure to be over at the invocation's next entry, and takes effect then.
    pending: Option<(Logged, Location, Option<u32>)>,
}

impl Group {
    /// Notes that an invocation is about to look at a signal.
    pub fn look(&mut self, event: &Event, signal: Location, count: Option<u32>) {
        self.members.entry(event.by.local).or_default().pending = Some((event.what, signal, count));
    }

    /// What the invocation of an event knows as it makes it.
    pub fn advance(
        &mut self,
        event: &Event,
        signals: &HashMap<Location, Signal>,
        work: &mut usize,
    ) -> Rc<Knowledge> {
        let time = event.at.time;
        if event.at.epoch > self.epoch {
            self.epoch = event.at.epoch;
            let before = Rc::clone(&self.known);
            for (_, mut member) in self.members.drain() {
                for (wait, sightings) in member.settle(&before, time, signals, work).iter() {
                    let known = Rc::make_mut(&mut self.known).entry(*wait).or_default();
                    *work += merge(known, sightings);
                }
            }
        }
        match self.members.get_mut(&event.by.local) {
            Some(member) => member.settle(&self.known, time, signals, work),
            None => Rc::clone(&self.known),
        }
    }
}

impl Member {
    fn settle(
        &mut self,
        of_group: &Rc<Knowledge>,
        time: usize,
        signals: &HashMap<Location, Signal>,
        work: &mut usize,
    ) -> Rc<Knowledge> {
        let known = self.known.get_or_insert_with(|| Rc::clone(of_group));
        if let Some((wait, location, count)) = self.pending.take() {
            let signal = &signals[&location];
            let sightings = Rc::make_mut(known).entry(wait).or_default();
            *work += merge(sightings, &signal.passes_on) + sightings.len();
            let count = count.filter(|_| !signal.was_set);
            Rc::make_mut(sightings).insert(location, Sighting { time, count });
        }
        Rc::clone(known)
    }
}

/// Keeps the most that either has seen of each signal, and gives the work that it took.
pub fn merge(into: &mut Rc<Sightings>, more: &Rc<Sightings>) -> usize {
    if Rc::ptr_eq(into, more) || more.is_empty() {
        return 0;
    }
    let into = Rc::make_mut(into);
    for (signal, seen) in more.iter() {
        let kept = into.entry(*signal).or_insert(*seen);
        kept.time = kept.time.max(seen.time);
        kept.count = kept
            .count
            .zip(seen.count)
            .map(|(kept, seen)| kept.max(seen));
    }
    into.len()
}
