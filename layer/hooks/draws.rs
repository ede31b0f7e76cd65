//! Draws and dispatches.

use super::arguments::{Pointer, list};
use super::table::hooks;
use crate::protocol::{Call, Draw, Groups, Vertices};

/// A draw that fetches from no buffer.
const BARE: Draw = Draw {
    vertices: Vertices::None,
    indices: None,
    indirect: None,
    draw_count: None,
};

fn arrays(vertices: Vertices) -> Call {
    let draw = Draw { vertices, ..BARE };
    Call::Draw { draw }
}

fn elements(indices: Pointer, base_vertex: i32) -> Call {
    let draw = Draw {
        vertices: Vertices::From { first: base_vertex },
        indices: Some(indices),
        ..BARE
    };
    Call::Draw { draw }
}

/// What an indirect draw fetches is in a buffer, so it is taken to start at the beginning.
fn indirect(indexed: bool, offset: Pointer, draw_count: Option<Pointer>) -> Call {
    let draw = Draw {
        vertices: Vertices::From { first: 0 },
        indices: indexed.then_some(0),
        indirect: Some(offset),
        draw_count,
    };
    Call::Draw { draw }
}

/// What a list holds for the first of several draws.
///
/// # Safety
///
/// `items` must be null, or have `count` items.
unsafe fn first_of<T: Copy + Default>(count: i32, items: *const T) -> T {
    // SAFETY: the caller vouches for the items.
    unsafe { list(count.min(1), items) }
        .pop()
        .unwrap_or_default()
}

hooks! { hook;
    glDispatchCompute(x: u32, y: u32, z: u32) -> ()
        => hook.dispatching(Groups::Count { count: [x, y, z] });
    glDispatchComputeIndirect(offset: isize) -> () => hook.dispatching(Groups::Indirect { offset });
    glDispatchComputeGroupSizeARB(x: u32, y: u32, z: u32, width: u32, height: u32, depth: u32) -> ()
        => hook.dispatching(Groups::Sized { count: [x, y, z], size: [width, height, depth] });

    glDrawArrays | glDrawArraysEXT(mode: u32, first: i32, count: i32) -> ()
        => hook.unchecked(arrays(Vertices::Run { first, count }));
    glDrawArraysInstanced | glDrawArraysInstancedARB | glDrawArraysInstancedEXT
    | glDrawArraysInstancedNV(mode: u32, first: i32, count: i32, instances: i32) -> ()
        => hook.unchecked(arrays(Vertices::From { first }));
    glDrawArraysInstancedBaseInstance | glDrawArraysInstancedBaseInstanceEXT(
        mode: u32, first: i32, count: i32, instances: i32, base_instance: u32,
    ) -> () => hook.unchecked(arrays(Vertices::From { first }));
    glMultiDrawArrays | glMultiDrawArraysEXT(
        mode: u32, firsts: *const i32, counts: Pointer, draws: i32,
    ) -> () => hook.unchecked(arrays(Vertices::From { first: first_of(draws, firsts) }));
    glDrawTransformFeedback | glDrawTransformFeedbackNV(mode: u32, feedback: u32) -> ()
        => hook.unchecked(arrays(Vertices::From { first: 0 }));
    glDrawTransformFeedbackInstanced | glDrawTransformFeedbackStream(
        mode: u32, feedback: u32, instances_or_stream: u32,
    ) -> () => hook.unchecked(arrays(Vertices::From { first: 0 }));
    glDrawTransformFeedbackStreamInstanced(
        mode: u32, feedback: u32, stream: u32, instances: i32,
    ) -> () => hook.unchecked(arrays(Vertices::From { first: 0 }));

    glDrawElements(mode: u32, count: i32, kind: u32, indices: Pointer) -> ()
        => hook.unchecked(elements(indices, 0));
    glDrawElementsBaseVertex | glDrawElementsBaseVertexEXT | glDrawElementsBaseVertexOES(
        mode: u32, count: i32, kind: u32, indices: Pointer, base: i32,
    ) -> () => hook.unchecked(elements(indices, base));
    glDrawElementsInstanced | glDrawElementsInstancedARB | glDrawElementsInstancedEXT
    | glDrawElementsInstancedNV(
        mode: u32, count: i32, kind: u32, indices: Pointer, instances: i32,
    ) -> () => hook.unchecked(elements(indices, 0));
    glDrawElementsInstancedBaseInstance | glDrawElementsInstancedBaseInstanceEXT(
        mode: u32, count: i32, kind: u32, indices: Pointer, instances: i32, base_instance: u32,
    ) -> () => hook.unchecked(elements(indices, 0));
    glDrawElementsInstancedBaseVertex | glDrawElementsInstancedBaseVertexEXT
    | glDrawElementsInstancedBaseVertexOES(
        mode: u32, count: i32, kind: u32, indices: Pointer, instances: i32, base: i32,
    ) -> () => hook.unchecked(elements(indices, base));
    glDrawElementsInstancedBaseVertexBaseInstance
    | glDrawElementsInstancedBaseVertexBaseInstanceEXT(
        mode: u32, count: i32, kind: u32, indices: Pointer, instances: i32, base: i32,
        base_instance: u32,
    ) -> () => hook.unchecked(elements(indices, base));
    glDrawRangeElements | glDrawRangeElementsEXT(
        mode: u32, start: i32, end: u32, count: i32, kind: u32, indices: Pointer,
    ) -> () => hook.unchecked(elements(indices, start));
    glDrawRangeElementsBaseVertex | glDrawRangeElementsBaseVertexEXT
    | glDrawRangeElementsBaseVertexOES(
        mode: u32, start: i32, end: u32, count: i32, kind: u32, indices: Pointer, base: i32,
    ) -> () => hook.unchecked(elements(indices, start.saturating_add(base)));
    glMultiDrawElements | glMultiDrawElementsEXT(
        mode: u32, counts: Pointer, kind: u32, indices: *const Pointer, draws: i32,
    ) -> () => hook.unchecked(elements(first_of(draws, indices), 0));
    glMultiDrawElementsBaseVertex | glMultiDrawElementsBaseVertexEXT(
        mode: u32, counts: Pointer, kind: u32, indices: *const Pointer, draws: i32,
        bases: *const i32,
    ) -> () => hook.unchecked(elements(first_of(draws, indices), first_of(draws, bases)));

    glDrawArraysIndirect(mode: u32, offset: Pointer) -> ()
        => hook.unchecked(indirect(false, offset, None));
    glDrawElementsIndirect(mode: u32, kind: u32, offset: Pointer) -> ()
        => hook.unchecked(indirect(true, offset, None));
    glMultiDrawArraysIndirect | glMultiDrawArraysIndirectAMD | glMultiDrawArraysIndirectEXT(
        mode: u32, offset: Pointer, draws: i32, stride: i32,
    ) -> () => hook.unchecked(indirect(false, offset, None));
    glMultiDrawElementsIndirect | glMultiDrawElementsIndirectAMD | glMultiDrawElementsIndirectEXT(
        mode: u32, kind: u32, offset: Pointer, draws: i32, stride: i32,
    ) -> () => hook.unchecked(indirect(true, offset, None));
    glMultiDrawArraysIndirectCount | glMultiDrawArraysIndirectCountARB(
        mode: u32, offset: Pointer, draws: Pointer, most: i32, stride: i32,
    ) -> () => hook.unchecked(indirect(false, offset, Some(draws)));
    glMultiDrawElementsIndirectCount | glMultiDrawElementsIndirectCountARB(
        mode: u32, kind: u32, offset: Pointer, draws: Pointer, most: i32, stride: i32,
    ) -> () => hook.unchecked(indirect(true, offset, Some(draws)));

    glDrawMeshTasksNV(first: u32, count: u32) -> () => hook.unchecked(Call::Draw { draw: BARE });
    glDrawMeshTasksIndirectNV(offset: Pointer) -> ()
        => hook.unchecked(Call::Draw { draw: Draw { indirect: Some(offset), ..BARE } });
    glMultiDrawMeshTasksIndirectNV(offset: Pointer, draws: i32, stride: i32) -> ()
        => hook.unchecked(Call::Draw { draw: Draw { indirect: Some(offset), ..BARE } });
    glBegin | glCallList(mode_or_list: u32) -> () => hook.unchecked(Call::Draw { draw: BARE });
    glCallLists(count: i32, kind: u32, lists: Pointer) -> ()
        => hook.unchecked(Call::Draw { draw: BARE });
    glDrawPixels(width: i32, height: i32, format: u32, kind: u32, data: Pointer) -> ()
        => hook.unchecked(Call::Draw { draw: BARE });
    glCopyPixels(x: i32, y: i32, width: i32, height: i32, kind: u32) -> ()
        => hook.unchecked(Call::Draw { draw: BARE });
    glRectf(x0: f32, y0: f32, x1: f32, y1: f32) -> () => hook.unchecked(Call::Draw { draw: BARE });
    glRecti(x0: i32, y0: i32, x1: i32, y1: i32) -> () => hook.unchecked(Call::Draw { draw: BARE });
}
