//! Buffers: their storage, mappings and bindings.

use std::rc::Rc;

use super::slots::{bound_range, note_bound, set};
use crate::capture::protocol::{BufferRange, Call, SiteId};
use crate::capture::state::buffer::Mapping;
use crate::capture::state::context::{Context, Point};

pub fn buffers(context: &mut Context, call: &Call, site: SiteId) -> Option<()> {
    match *call {
        Call::BindBuffer { target, buffer } => bind_buffer(context, target, buffer),
        Call::BindBufferRange {
            target,
            index,
            range,
        } => {
            bind_buffer(context, target, range.buffer);
            bind_range(context, target, index, range, site);
        }
        Call::BindBufferRanges {
            target,
            first,
            ref ranges,
        } => {
            for (index, range) in (first..=u32::MAX).zip(ranges) {
                bind_range(context, target, index, *range, site);
            }
        }
        Call::BindFeedback => {
            let ranges = &mut context.ranges;
            ranges.retain(|(target, _), _| *target != glow::TRANSFORM_FEEDBACK_BUFFER);
        }
        Call::AllocateBuffer {
            buffer,
            size,
            filled,
        } => {
            context.changes += 1;
            let buffer = context.buffer(buffer)?;
            (buffer.borrow_mut()).allocate(size.max(0) as usize, filled, site);
        }
        Call::WriteBuffer { buffer, .. } | Call::CopyBuffer { to: buffer, .. } => {
            context.changes += 1;
            context.buffer(buffer)?.borrow_mut().failure = None;
        }
        Call::MapBuffer {
            buffer,
            span,
            access,
        } => {
            let buffer = context.buffer(buffer)?;
            let span = buffer.borrow().range(span);
            let mapping = Mapping { access, span, site };
            if mapping.has(glow::MAP_PERSISTENT_BIT)
                && mapping.has(glow::MAP_READ_BIT)
                && !mapping.has(glow::MAP_COHERENT_BIT)
            {
                let incoherent = &mut context.objects.borrow_mut().incoherent;
                incoherent.push(Rc::downgrade(&buffer));
            }
            buffer.borrow_mut().mapping = Some(mapping);
            context.changes += 1;
        }
        Call::UnmapBuffer { buffer } => {
            let buffer = context.buffer(buffer)?;
            buffer.borrow_mut().mapping = None;
            let incoherent = &mut context.objects.borrow_mut().incoherent;
            incoherent.retain(|old| old.upgrade().is_some_and(|old| !Rc::ptr_eq(&old, &buffer)));
        }
        Call::ExposeBuffer { buffer } => context.buffer(buffer)?.borrow_mut().expose(),
        _ => {}
    }
    Some(())
}

fn bind_buffer(context: &mut Context, target: u32, name: u32) {
    let buffer = context.objects.borrow_mut().buffer(name);
    if let (Some(buffer), glow::QUERY_BUFFER) = (&buffer, target) {
        buffer.borrow_mut().expose();
    }
    match target {
        glow::ELEMENT_ARRAY_BUFFER => context.array_mut(None).elements = buffer,
        _ => set(&mut context.buffers, target, buffer),
    }
}

fn bind_range(context: &mut Context, target: u32, index: u32, range: BufferRange, site: SiteId) {
    let bound = bound_range(context, range, site);
    if let (Some(bound), glow::TRANSFORM_FEEDBACK_BUFFER) = (&bound, target) {
        bound.buffer.borrow_mut().expose();
    }
    set(&mut context.ranges, (target, index), bound);
    note_bound(context, Point::Buffer { target, index });
}
