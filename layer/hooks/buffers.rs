//! Buffers: their storage, contents and bindings.

use super::arguments::*;
use super::table::hooks;
use crate::protocol::{BufferRange, Call, ObjectKind, Span, Which};

const TRANSFORM_FEEDBACK_BUFFER: u32 = 0x8C8E;
const READ_ONLY: u32 = 0x88B8;

fn allocate(buffer: Which, size: isize, filled: bool) -> Call {
    Call::AllocateBuffer {
        buffer,
        size,
        filled,
    }
}

fn write(buffer: Which, span: Option<Span>) -> Call {
    Call::WriteBuffer { buffer, span }
}

fn read(buffer: Which, offset: isize, size: isize) -> Call {
    let span = Span { offset, size };
    Call::ReadBuffer { buffer, span }
}

fn copy(from: Which, to: Which, from_offset: isize, offset: isize, size: isize) -> Call {
    let source = Span {
        offset: from_offset,
        size,
    };
    Call::CopyBuffer {
        from,
        to,
        source,
        offset,
    }
}

fn map(buffer: Which, span: Option<Span>, access: u32) -> Call {
    Call::MapBuffer {
        buffer,
        span,
        access,
    }
}

/// `GL_READ_ONLY`, `GL_WRITE_ONLY` and `GL_READ_WRITE` follow each other, as their bits do.
fn access_bits(access: u32) -> u32 {
    access.wrapping_sub(READ_ONLY - 1) & 3
}

fn bind(target: u32, index: u32, range: BufferRange) -> Call {
    Call::BindBufferRange {
        target,
        index,
        range,
    }
}

/// With no offsets or sizes, whole buffers are bound.
fn bind_many(target: u32, first: u32, buffers: &[u32], offsets: &[isize], sizes: &[isize]) -> Call {
    let span_at = |index: usize| span(*offsets.get(index)?, *sizes.get(index)?);
    let ranges = buffers.iter().enumerate();
    let ranges = ranges
        .map(|(index, &buffer)| range(buffer, span_at(index)))
        .collect();
    Call::BindBufferRanges {
        target,
        first,
        ranges,
    }
}

hooks! { hook;
    glDeleteBuffers | glDeleteBuffersARB(count: i32, names: *const u32) -> ()
        => hook.deleting(delete(ObjectKind::Buffer, count, names));

    glBindBuffer | glBindBufferARB(target: u32, buffer: u32) -> ()
        => hook.state(Call::BindBuffer { target, buffer });
    glBindBufferBase | glBindBufferBaseEXT | glBindBufferBaseNV(
        target: u32, index: u32, buffer: u32,
    ) -> () => hook.sited(bind(target, index, range(buffer, None)));
    glBindBufferRange | glBindBufferRangeEXT | glBindBufferRangeNV(
        target: u32, index: u32, buffer: u32, offset: isize, size: isize,
    ) -> () => hook.sited(bind(target, index, range(buffer, span(offset, size))));
    glBindBufferOffsetEXT | glBindBufferOffsetNV(
        target: u32, index: u32, buffer: u32, offset: isize,
    ) -> () => hook.state(bind(TRANSFORM_FEEDBACK_BUFFER, index, range(buffer, None)));
    glBindBuffersBase(target: u32, first: u32, count: i32, buffers: *const u32) -> ()
        => hook.sited(bind_many(target, first, &slots(count, buffers), &[], &[]));
    glBindBuffersRange(
        target: u32, first: u32, count: i32, buffers: *const u32, offsets: *const isize,
        sizes: *const isize,
    ) -> () => {
        // With no buffers, GL ignores the other two lists.
        let given = if buffers.is_null() { 0 } else { count };
        let (offsets, sizes) = (slots(given, offsets), slots(given, sizes));
        hook.sited(bind_many(target, first, &slots(count, buffers), &offsets, &sizes))
    };

    glBufferData | glBufferDataARB | glBufferStorage | glBufferStorageEXT(
        target: u32, size: isize, data: Pointer, usage: u32,
    ) -> () => hook.sited(allocate(bound(target), size, data != 0));
    glNamedBufferData | glNamedBufferDataEXT | glNamedBufferStorage | glNamedBufferStorageEXT(
        buffer: u32, size: isize, data: Pointer, usage: u32,
    ) -> () => hook.sited(allocate(named(buffer), size, data != 0));
    glBufferStorageMemEXT(target: u32, size: isize, memory: u32, offset: u64) -> ()
        => hook.sited(allocate(bound(target), size, true));
    glNamedBufferStorageMemEXT(buffer: u32, size: isize, memory: u32, offset: u64) -> ()
        => hook.sited(allocate(named(buffer), size, true));
    glBufferStorageExternalEXT(
        target: u32, offset: isize, size: isize, memory: Pointer, flags: u32,
    ) -> () => hook.sited(allocate(bound(target), size, true));
    glNamedBufferStorageExternalEXT(
        buffer: u32, offset: isize, size: isize, memory: Pointer, flags: u32,
    ) -> () => hook.sited(allocate(named(buffer), size, true));

    glBufferSubData | glBufferSubDataARB(
        target: u32, offset: isize, size: isize, data: Pointer,
    ) -> () => hook.sited(write(bound(target), span(offset, size)));
    glNamedBufferSubData | glNamedBufferSubDataEXT(
        buffer: u32, offset: isize, size: isize, data: Pointer,
    ) -> () => hook.sited(write(named(buffer), span(offset, size)));
    glClearBufferData(target: u32, stored: u32, format: u32, kind: u32, data: Pointer) -> ()
        => hook.sited(write(bound(target), None));
    glClearNamedBufferData | glClearNamedBufferDataEXT(
        buffer: u32, stored: u32, format: u32, kind: u32, data: Pointer,
    ) -> () => hook.sited(write(named(buffer), None));
    glClearBufferSubData(
        target: u32, stored: u32, offset: isize, size: isize, format: u32, kind: u32, data: Pointer,
    ) -> () => hook.sited(write(bound(target), span(offset, size)));
    glClearNamedBufferSubData | glClearNamedBufferSubDataEXT(
        buffer: u32, stored: u32, offset: isize, size: isize, format: u32, kind: u32, data: Pointer,
    ) -> () => hook.sited(write(named(buffer), span(offset, size)));
    glCopyBufferSubData | glCopyBufferSubDataNV(
        from: u32, to: u32, from_offset: isize, to_offset: isize, size: isize,
    ) -> () => hook.sited(copy(bound(from), bound(to), from_offset, to_offset, size));
    glCopyNamedBufferSubData | glNamedCopyBufferSubDataEXT(
        from: u32, to: u32, from_offset: isize, to_offset: isize, size: isize,
    ) -> () => hook.sited(copy(named(from), named(to), from_offset, to_offset, size));

    glGetBufferSubData | glGetBufferSubDataARB(
        target: u32, offset: isize, size: isize, data: Pointer,
    ) -> () => hook.reading(read(bound(target), offset, size));
    glGetNamedBufferSubData | glGetNamedBufferSubDataEXT(
        buffer: u32, offset: isize, size: isize, data: Pointer,
    ) -> () => hook.reading(read(named(buffer), offset, size));
    glMapBuffer | glMapBufferARB | glMapBufferOES(target: u32, access: u32) -> Pointer
        => hook.reading(map(bound(target), None, access_bits(access)));
    glMapNamedBuffer | glMapNamedBufferEXT(buffer: u32, access: u32) -> Pointer
        => hook.reading(map(named(buffer), None, access_bits(access)));
    glMapBufferRange | glMapBufferRangeEXT(
        target: u32, offset: isize, size: isize, access: u32,
    ) -> Pointer => hook.reading(map(bound(target), span(offset, size), access));
    glMapNamedBufferRange | glMapNamedBufferRangeEXT(
        buffer: u32, offset: isize, size: isize, access: u32,
    ) -> Pointer => hook.reading(map(named(buffer), span(offset, size), access));
    glUnmapBuffer | glUnmapBufferARB | glUnmapBufferOES(target: u32) -> u8
        => hook.state(Call::UnmapBuffer { buffer: bound(target) });
    glUnmapNamedBuffer | glUnmapNamedBufferEXT(buffer: u32) -> u8
        => hook.state(Call::UnmapBuffer { buffer: named(buffer) });

    glMakeBufferResidentNV(target: u32, access: u32) -> ()
        => hook.state(Call::ExposeBuffer { buffer: bound(target) });
    glMakeNamedBufferResidentNV(buffer: u32, access: u32) -> ()
        => hook.state(Call::ExposeBuffer { buffer: named(buffer) });
    glTransformFeedbackBufferBase(feedback: u32, index: u32, buffer: u32) -> ()
        => hook.state(Call::ExposeBuffer { buffer: named(buffer) });
    glTransformFeedbackBufferRange(
        feedback: u32, index: u32, buffer: u32, offset: isize, size: isize,
    ) -> () => hook.state(Call::ExposeBuffer { buffer: named(buffer) });
    glBindTransformFeedback | glBindTransformFeedbackNV(target: u32, feedback: u32) -> ()
        => hook.state(Call::BindFeedback);
    glBeginTransformFeedback | glBeginTransformFeedbackEXT | glBeginTransformFeedbackNV(
        mode: u32,
    ) -> () => hook.sited(Call::BeginFeedback);
    glGetQueryBufferObjectiv | glGetQueryBufferObjectuiv | glGetQueryBufferObjecti64v
    | glGetQueryBufferObjectui64v(query: u32, buffer: u32, name: u32, offset: isize) -> ()
        => hook.sited(Call::StoreQuery { buffer: named(buffer), offset });
}
