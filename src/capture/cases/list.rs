//! The array that a block ends with, which is what a dispatch's invocations usually share out.

use std::ops::Range;

use crate::model::Layout;

pub struct List {
    offset: usize,
    stride: usize,
    pub len: usize,
}

impl List {
    /// `bytes` is the size of the buffer.
    pub fn of(layout: &Layout, bytes: usize) -> Option<Self> {
        let last = layout.fields().last()?;
        let Layout::Array { len, stride, .. } = last.layout else {
            return None;
        };
        let room = bytes.checked_sub(last.offset)?.checked_div(stride)?;
        Some(Self {
            offset: last.offset,
            stride,
            len: len.map_or(room, |len| len.min(room)),
        })
    }

    /// The bytes of one element.
    pub fn element(&self, index: usize) -> Range<usize> {
        let start = self.offset + index * self.stride;
        start..start + self.stride
    }
}
