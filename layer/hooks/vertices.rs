//! Vertex arrays: which buffers a draw will fetch from.

use super::arguments::*;
use super::table::hooks;
use crate::protocol::{Call, ObjectKind, VertexBuffer};

/// The bytes from one vertex to the next. A stride of 0 stands for tight packing.
fn step(stride: i32, components: i32, kind: u32) -> i32 {
    match kind {
        _ if stride != 0 => stride,
        // GL_BGRA in place of a number.
        _ if !(1..=4).contains(&components) => 4,
        0x1400 | 0x1401 => components,                       // bytes
        0x1402 | 0x1403 | 0x140B | 0x8D61 => components * 2, // shorts and halves
        0x1404..=0x1406 | 0x140C => components * 4,          // integers, floats and fixed point
        0x140A => components * 8,                            // doubles
        _ => 4,                                              // packed into one word
    }
}

fn enable(array: Option<u32>, index: u32, enabled: bool) -> Call {
    Call::EnableAttribute {
        array,
        index,
        enabled,
    }
}

fn pointer(index: u32, offset: isize, stride: i32) -> Call {
    let (array, buffer) = (None, None);
    Call::AttributePointer {
        array,
        index,
        buffer,
        offset,
        stride,
    }
}

fn pointer_in(array: u32, buffer: u32, index: u32, offset: isize, stride: i32) -> Call {
    let (array, buffer) = (Some(array), Some(buffer));
    Call::AttributePointer {
        array,
        index,
        buffer,
        offset,
        stride,
    }
}

fn bind(array: Option<u32>, binding: u32, buffer: u32, offset: isize, stride: i32) -> Call {
    let buffer = VertexBuffer {
        buffer,
        offset,
        stride,
    };
    Call::BindVertexBuffer {
        array,
        binding,
        buffer,
    }
}

/// # Safety
///
/// `buffers` must be null, or each list must have `count` items.
unsafe fn bind_many(
    array: Option<u32>,
    first: u32,
    count: i32,
    buffers: *const u32,
    offsets: *const isize,
    strides: *const i32,
) -> Call {
    let given = if buffers.is_null() { 0 } else { count };
    // SAFETY: the caller vouches for the lists.
    let (names, offsets, strides) = unsafe {
        (
            slots(count, buffers),
            slots(given, offsets),
            slots(given, strides),
        )
    };
    let buffer = |index: usize| VertexBuffer {
        buffer: names[index],
        offset: offsets.get(index).copied().unwrap_or(0),
        stride: strides.get(index).copied().unwrap_or(0),
    };
    let buffers = (0..names.len()).map(buffer).collect();
    Call::BindVertexBuffers {
        array,
        first,
        buffers,
    }
}

hooks! { hook;
    glDeleteVertexArrays | glDeleteVertexArraysOES(count: i32, names: *const u32) -> ()
        => hook.deleting(delete(ObjectKind::VertexArray, count, names));
    glBindVertexArray | glBindVertexArrayOES(array: u32) -> ()
        => hook.state(Call::BindVertexArray { array });
    glVertexArrayElementBuffer(array: u32, buffer: u32) -> ()
        => hook.state(Call::ElementBuffer { array, buffer });

    glEnableVertexAttribArray | glEnableVertexAttribArrayARB(index: u32) -> ()
        => hook.state(enable(None, index, true));
    glDisableVertexAttribArray | glDisableVertexAttribArrayARB(index: u32) -> ()
        => hook.state(enable(None, index, false));
    glEnableVertexArrayAttrib | glEnableVertexArrayAttribEXT(array: u32, index: u32) -> ()
        => hook.state(enable(Some(array), index, true));
    glDisableVertexArrayAttrib | glDisableVertexArrayAttribEXT(array: u32, index: u32) -> ()
        => hook.state(enable(Some(array), index, false));

    glVertexAttribPointer | glVertexAttribPointerARB(
        index: u32, size: i32, kind: u32, normalised: u8, stride: i32, offset: isize,
    ) -> () => hook.state(pointer(index, offset, step(stride, size, kind)));
    glVertexAttribIPointer | glVertexAttribIPointerEXT | glVertexAttribLPointer
    | glVertexAttribLPointerEXT(index: u32, size: i32, kind: u32, stride: i32, offset: isize) -> ()
        => hook.state(pointer(index, offset, step(stride, size, kind)));
    glVertexArrayVertexAttribOffsetEXT(
        array: u32, buffer: u32, index: u32, size: i32, kind: u32, normalised: u8, stride: i32,
        offset: isize,
    ) -> () => hook.state(pointer_in(array, buffer, index, offset, step(stride, size, kind)));
    glVertexArrayVertexAttribIOffsetEXT | glVertexArrayVertexAttribLOffsetEXT(
        array: u32, buffer: u32, index: u32, size: i32, kind: u32, stride: i32, offset: isize,
    ) -> () => hook.state(pointer_in(array, buffer, index, offset, step(stride, size, kind)));

    glVertexAttribBinding(index: u32, binding: u32) -> ()
        => hook.state(Call::AttributeBinding { array: None, index, binding });
    glVertexArrayAttribBinding | glVertexArrayVertexAttribBindingEXT(
        array: u32, index: u32, binding: u32,
    ) -> () => hook.state(Call::AttributeBinding { array: Some(array), index, binding });
    glBindVertexBuffer(binding: u32, buffer: u32, offset: isize, stride: i32) -> ()
        => hook.state(bind(None, binding, buffer, offset, stride));
    glVertexArrayVertexBuffer | glVertexArrayBindVertexBufferEXT(
        array: u32, binding: u32, buffer: u32, offset: isize, stride: i32,
    ) -> () => hook.state(bind(Some(array), binding, buffer, offset, stride));
    glBindVertexBuffers(
        first: u32, count: i32, buffers: *const u32, offsets: *const isize, strides: *const i32,
    ) -> () => hook.state(bind_many(None, first, count, buffers, offsets, strides));
    glVertexArrayVertexBuffers(
        array: u32, first: u32, count: i32, buffers: *const u32, offsets: *const isize,
        strides: *const i32,
    ) -> () => hook.state(bind_many(Some(array), first, count, buffers, offsets, strides));
}
