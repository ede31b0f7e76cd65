//! A buffer object.

use std::ops::Range;
use std::rc::Rc;

use super::failure::Failure;
use super::memory::{Memory, Part, Shared};
use crate::capture::protocol::{NO_SITE, SiteId, Span};

#[derive(Clone)]
pub struct Mapping {
    /// The bits of `glMapBufferRange`.
    pub access: u32,
    pub span: Range<usize>,
    pub site: SiteId,
}

impl Mapping {
    pub fn has(&self, bit: u32) -> bool {
        self.access & bit != 0
    }
}

pub struct Buffer {
    /// `None` once it is deleted, when it can no longer be read back.
    pub name: Option<u32>,
    pub title: Rc<str>,
    pub size: usize,
    pub memory: Shared<Memory>,
    pub allocated_at: SiteId,
    /// The last allocation or upload, if it failed.
    pub failure: Option<Failure>,
    pub mapping: Option<Mapping>,
    /// Whether something that the layer does not follow may write it.
    is_exposed: bool,
}

impl Buffer {
    pub fn new(name: u32) -> Self {
        Self {
            name: Some(name),
            title: format!("buffer {name}").into(),
            size: 0,
            memory: Memory::new(),
            allocated_at: NO_SITE,
            failure: None,
            mapping: None,
            is_exposed: false,
        }
    }

    pub fn allocate(&mut self, size: usize, filled: bool, site: SiteId) {
        self.memory = Memory::new();
        (self.size, self.allocated_at) = (size, site);
        (self.mapping, self.failure) = (None, None);
        if filled || self.is_exposed {
            self.part(None).fill();
        }
    }

    pub fn expose(&mut self) {
        self.is_exposed = true;
        self.part(None).fill();
    }

    /// The bytes of `span` that the buffer has. With no span, all of them.
    pub fn range(&self, span: Option<Span>) -> Range<usize> {
        let Some(Span { offset, size }) = span else {
            return 0..self.size;
        };
        let within = |at: isize| (at.max(0) as usize).min(self.size);
        within(offset)..within(offset.saturating_add(size.max(0)))
    }

    pub fn part(&self, span: Option<Span>) -> Part {
        self.bytes(self.range(span))
    }

    pub fn bytes(&self, span: Range<usize>) -> Part {
        Part {
            memory: Rc::clone(&self.memory),
            span,
            title: Rc::clone(&self.title),
        }
    }

    /// Whether it is mapped in the way that keeps GL from using it.
    pub fn is_locked(&self) -> bool {
        let mapping = self.mapping.as_ref();
        mapping.is_some_and(|mapping| !mapping.has(glow::MAP_PERSISTENT_BIT))
    }
}

/// A buffer on an indexed binding point, or under a buffer texture. With no span, all of it,
/// whatever size it has by then.
#[derive(Clone)]
pub struct BoundRange {
    pub buffer: Shared<Buffer>,
    pub span: Option<Span>,
    pub site: SiteId,
}

impl BoundRange {
    pub fn part(&self) -> Part {
        self.buffer.borrow().part(self.span)
    }
}
