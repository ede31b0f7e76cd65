//! What one invocation did: a node for each scalar that it made, with what that was made from.

use std::collections::HashMap;
use std::ops::Range;

use crate::device::reference::machine::memory::Bank;

#[derive(Default)]
pub struct Trace {
    /// In the order of time.
    pub nodes: Vec<Node>,
    pub sources: Vec<Source>,
    /// For the node of a store: later branches that passed over a store to the same place.
    pub passed_over: HashMap<u32, Vec<u32>>,
    /// For the position of a store: the branch that last passed over it.
    pub turned_away: HashMap<usize, u32>,
}

pub struct Node {
    /// How many instructions its group had run.
    pub time: u32,
    pub position: u32,
    pub role: Role,
    pub bits: u64,
    /// Its part of [`Trace::sources`].
    pub sources: Range<u32>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Plain,
    /// A component of the mark with this number.
    Marked {
        mark: u32,
        component: u32,
    },
    /// A variable kept its value, as a branch passed over the write at the node's position.
    Kept,
    /// What it gave to a subgroup function.
    Offered,
    /// It changed so many bits of memory, from the node's `bits` on.
    Stored {
        width: u32,
    },
    /// A load or a store that was out of range.
    Astray,
}

#[derive(Clone)]
pub enum Source {
    /// Of the same trace.
    Node(u32),
    /// What another lane of the group offered at the same time.
    Lane(usize),
    /// Bits of memory, with whoever in this dispatch last wrote them.
    Memory {
        bank: Bank,
        bits: Range<u64>,
        writer: Option<Writer>,
    },
}

#[derive(Clone, Copy, PartialEq)]
pub struct Writer {
    pub group: u32,
    pub lane: usize,
    pub time: u32,
}

impl Trace {
    pub fn add(&mut self, mut node: Node, sources: impl IntoIterator<Item = Source>) -> u32 {
        node.sources.start = self.sources.len() as u32;
        self.sources.extend(sources);
        node.sources.end = self.sources.len() as u32;
        self.nodes.push(node);
        self.nodes.len() as u32 - 1
    }

    pub fn sources_of(&self, node: u32) -> &[Source] {
        let range = &self.nodes[node as usize].sources;
        &self.sources[range.start as usize..range.end as usize]
    }

    /// The nodes of one instruction, with their indices.
    pub fn at(&self, time: u32) -> impl Iterator<Item = (u32, &Node)> {
        let first = self.nodes.partition_point(|node| node.time < time);
        (first as u32..)
            .zip(&self.nodes[first..])
            .take_while(move |(_, node)| node.time == time)
    }
}
