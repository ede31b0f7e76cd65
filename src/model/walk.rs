//! What the preview's debugger shows: one invocation line by line, and one expression as an image.

use serde::{Deserialize, Serialize};

use super::chain::Moment;
use super::layout::Layout;
use super::pixels::Pixels;
use super::place::Place;
use super::written::Written;

/// The way of one invocation through its shader.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Walk {
    pub moment: Moment,
    pub invocation: [u32; 3],
    pub stops: Vec<Stop>,
    /// Each shared variable, and every store of the group to any of them.
    pub shared: Vec<(String, Layout)>,
    pub shared_stores: Vec<SharedStore>,
    /// Whether it ran so long that only a part is here.
    pub is_cut: bool,
}

/// One run of one line.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Stop {
    pub line: Place,
    /// How many calls it is within.
    pub depth: u32,
    /// When it ended, on the clock of a chain's links.
    pub time: u32,
    /// Each expression of the line, with its value.
    pub values: Vec<(String, String)>,
    /// Each variable in scope, as the line left it.
    pub variables: Vec<(String, String)>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct SharedStore {
    pub time: u32,
    pub variable: usize,
    pub word: usize,
    pub bits: u32,
}

/// The value of one expression in each invocation.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Picture {
    pub pixels: Pixels,
    /// The invocations that computed it.
    pub reached: Written,
}

#[cfg(feature = "preview")]
impl Walk {
    /// The stop that a link of this time belongs to.
    pub fn stop_at(&self, time: u32) -> usize {
        let later = self.stops.partition_point(|stop| stop.time < time);
        later.min(self.stops.len().saturating_sub(1))
    }

    /// The next stop in one direction. With `over`, the lines of calls are passed over.
    pub fn step(&self, from: usize, by: isize, over: bool) -> usize {
        let Some(depth) = self.stops.get(from).map(|stop| stop.depth) else {
            return from;
        };
        let next = |index: &usize| {
            index
                .checked_add_signed(by)
                .filter(|next| *next < self.stops.len())
        };
        let mut others = std::iter::successors(next(&from), next);
        others
            .find(|&index| !over || self.stops[index].depth <= depth)
            .unwrap_or(from)
    }

    /// A shared variable's bytes at a time, and which of its words had been written.
    pub fn shared_at(&self, variable: usize, time: u32) -> (Vec<u8>, Written) {
        let len = self.shared[variable].1.end().div_ceil(4);
        let (mut words, mut written) = (vec![0; len], Written::nothing(len));
        let earlier = self
            .shared_stores
            .iter()
            .take_while(|store| store.time <= time);
        for store in earlier.filter(|store| store.variable == variable && store.word < len) {
            words[store.word] = store.bits;
            written.set(store.word..store.word + 1, true);
        }
        (bytemuck::cast_slice(&words).to_vec(), written)
    }
}
