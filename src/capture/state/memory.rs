//! The memory behind a buffer or a texture: what has filled it, and which shaders have touched it.
//!
//! A location is a byte of a buffer, or a texel of a texture. Views share the memory of their
//! texture, and a buffer texture that of its buffer.

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;
use std::sync::atomic::{AtomicUsize, Ordering};

use rangemap::RangeSet;

use crate::capture::protocol::SiteId;
use crate::plan::ordering::History;

/// GL's objects outlive their names for as long as anything refers to them, and so do these.
pub type Shared<T> = Rc<RefCell<T>>;

/// Past this many separate ranges, the gaps between them count as filled too.
const MOST_RANGES: usize = 1 << 16;

pub fn shared<T>(object: T) -> Shared<T> {
    Rc::new(RefCell::new(object))
}

/// A number that stands for one object, though GL reuses its name.
pub fn unique() -> usize {
    static NEXT: AtomicUsize = AtomicUsize::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

/// The dispatch or draw that made an access.
#[derive(Clone, Copy)]
pub struct Actor {
    pub site: SiteId,
    /// `None` for a draw or another command.
    pub dispatch: Option<Dispatcher>,
}

#[derive(Clone, Copy)]
pub struct Dispatcher {
    /// Counted through the whole run, from 0.
    pub number: u64,
    pub kernel: usize,
    /// Differs between two dispatches if a uniform, a binding or a buffer was changed between them.
    pub inputs: u64,
    /// Whether each invocation keeps to the place of its own id, in the variable concerned.
    pub uses_own_id: bool,
}

/// The dispatches that may have written a range since it was allocated, all alike.
#[derive(Clone, PartialEq)]
pub struct Writers {
    pub kernel: usize,
    pub span: Range<usize>,
    pub groups: Option<[u32; 3]>,
    /// The numbers of those that were recorded. A replay tells what each really wrote.
    pub recorded: Vec<u64>,
    pub has_unrecorded: bool,
}

pub struct Memory {
    pub id: usize,
    /// What the program may have given a value, apart from `writers`.
    pub filled: RangeSet<usize>,
    pub writers: Vec<Writers>,
    /// A dispatch that would have written it, had it had any groups, and its counts.
    pub idle_writer: Option<(SiteId, [u32; 3])>,
    /// Barriers order the commands of one context, so only the last one's history is kept.
    pub context: usize,
    pub history: History<Actor>,
}

impl Memory {
    pub fn new() -> Shared<Self> {
        shared(Self {
            id: unique(),
            filled: RangeSet::new(),
            writers: Vec::new(),
            idle_writer: None,
            context: 0,
            history: History::default(),
        })
    }

    pub fn is_filled(&self, span: &Range<usize>) -> bool {
        let around = self.filled.get(&span.start);
        span.is_empty() || around.is_some_and(|around| around.end >= span.end)
    }

    pub fn fill(&mut self, span: Range<usize>) {
        if self.is_filled(&span) {
            return;
        }
        self.filled.insert(span);
        if self.filled.len() > MOST_RANGES {
            self.filled.insert(0..usize::MAX);
        }
    }

    /// The range gets new storage, with nothing in it.
    pub fn renew(&mut self, span: Range<usize>) {
        self.history.forget(&span);
        let is_apart = |writers: &Writers| !span.contains(&writers.span.start);
        self.writers.retain(is_apart);
        if !span.is_empty() {
            self.filled.remove(span);
        }
    }

    /// Notes that a dispatch may have written `span`. `recorded` is its number, if it was recorded.
    pub fn written_by(
        &mut self,
        kernel: usize,
        span: Range<usize>,
        groups: Option<[u32; 3]>,
        recorded: Option<u64>,
    ) {
        if self.is_filled(&span) {
            return;
        }
        let alike = self.writers.iter_mut().find(|known| {
            (known.kernel, &known.span, known.groups) == (kernel, &span, groups) && groups.is_some()
        });
        match (alike, recorded) {
            (Some(alike), Some(number)) => alike.recorded.push(number),
            (Some(alike), None) => alike.has_unrecorded = true,
            (None, Some(number)) => self.writers.push(Writers {
                kernel,
                span,
                groups,
                recorded: vec![number],
                has_unrecorded: false,
            }),
            (None, None) => self.fill(span),
        }
    }
}

/// Some locations of one object's memory.
#[derive(Clone)]
pub struct Part {
    pub memory: Shared<Memory>,
    pub span: Range<usize>,
    /// What messages call the object.
    pub title: Rc<str>,
}

impl Part {
    pub fn fill(&self) {
        self.memory.borrow_mut().fill(self.span.clone());
    }
}
