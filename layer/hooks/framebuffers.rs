//! Framebuffers: their attachments, and the calls other than draws that use them.

use super::arguments::*;
use super::table::hooks;
use crate::protocol::{Call, ObjectKind, Which};

const READ: Which = Which::Bound { target: 0x8CA8 };
const DRAW: Which = Which::Bound { target: 0x8CA9 };
const COLOR: u32 = 0x1800;
const COLOR_BUFFER_BIT: u32 = 0x4000;

/// All layers of a level, or the cube's face that `target` names.
fn attach(framebuffer: Which, attachment: u32, target: u32, texture: u32, level: i32) -> Call {
    let layer = None;
    Call::Attach {
        framebuffer,
        attachment,
        target,
        texture,
        level,
        layer,
    }
}

fn attach_layer(framebuffer: Which, attachment: u32, texture: u32, level: i32, layer: i32) -> Call {
    let (target, layer) = (0, Some(layer));
    Call::Attach {
        framebuffer,
        attachment,
        target,
        texture,
        level,
        layer,
    }
}

fn draw_buffers(framebuffer: Which, attachments: Vec<u32>) -> Call {
    Call::DrawBuffers {
        framebuffer,
        attachments,
    }
}

fn clear_one(framebuffer: Which, kind: u32, index: i32) -> Call {
    let (colour, only) = (kind == COLOR, Some(index));
    Call::Clear {
        framebuffer,
        colour,
        only,
    }
}

fn blit(from: Which, to: Which, mask: u32) -> Call {
    let colour = mask & COLOR_BUFFER_BIT != 0;
    Call::Blit { from, to, colour }
}

fn read_pixels(start: [i32; 2], size: [i32; 2], format: u32, pointer: Pointer) -> Call {
    Call::ReadPixels {
        start,
        size,
        format,
        pointer,
    }
}

hooks! { hook;
    glDeleteFramebuffers | glDeleteFramebuffersEXT(count: i32, names: *const u32) -> ()
        => hook.deleting(delete(ObjectKind::Framebuffer, count, names));
    glBindFramebuffer | glBindFramebufferEXT(target: u32, framebuffer: u32) -> ()
        => hook.state(Call::BindFramebuffer { target, framebuffer });

    glFramebufferTexture | glFramebufferTextureARB | glFramebufferTextureEXT
    | glFramebufferTextureOES(target: u32, point: u32, texture: u32, level: i32) -> ()
        => hook.state(attach(bound(target), point, 0, texture, level));
    glNamedFramebufferTexture | glNamedFramebufferTextureEXT(
        name: u32, point: u32, texture: u32, level: i32,
    ) -> () => hook.state(attach(named(name), point, 0, texture, level));
    glFramebufferTexture1D | glFramebufferTexture1DEXT | glFramebufferTexture2D
    | glFramebufferTexture2DEXT(target: u32, point: u32, face: u32, texture: u32, level: i32) -> ()
        => hook.state(attach(bound(target), point, face, texture, level));
    glNamedFramebufferTexture1DEXT | glNamedFramebufferTexture2DEXT(
        name: u32, point: u32, face: u32, texture: u32, level: i32,
    ) -> () => hook.state(attach(named(name), point, face, texture, level));
    glFramebufferTexture2DMultisampleEXT(
        target: u32, point: u32, face: u32, texture: u32, level: i32, samples: i32,
    ) -> () => hook.state(attach(bound(target), point, face, texture, level));
    glFramebufferTextureMultiviewOVR(
        target: u32, point: u32, texture: u32, level: i32, first: i32, views: i32,
    ) -> () => hook.state(attach_layer(bound(target), point, texture, level, first));
    glFramebufferTexture3D | glFramebufferTexture3DEXT | glFramebufferTexture3DOES(
        target: u32, point: u32, kind: u32, texture: u32, level: i32, layer: i32,
    ) -> () => hook.state(attach_layer(bound(target), point, texture, level, layer));
    glNamedFramebufferTexture3DEXT(
        name: u32, point: u32, kind: u32, texture: u32, level: i32, layer: i32,
    ) -> () => hook.state(attach_layer(named(name), point, texture, level, layer));
    glFramebufferTextureLayer | glFramebufferTextureLayerARB | glFramebufferTextureLayerEXT(
        target: u32, point: u32, texture: u32, level: i32, layer: i32,
    ) -> () => hook.state(attach_layer(bound(target), point, texture, level, layer));
    glNamedFramebufferTextureLayer | glNamedFramebufferTextureLayerEXT(
        name: u32, point: u32, texture: u32, level: i32, layer: i32,
    ) -> () => hook.state(attach_layer(named(name), point, texture, level, layer));
    glFramebufferRenderbuffer | glFramebufferRenderbufferEXT(
        target: u32, point: u32, kind: u32, renderbuffer: u32,
    ) -> () => hook.state(attach(bound(target), point, 0, 0, 0));
    glNamedFramebufferRenderbuffer | glNamedFramebufferRenderbufferEXT(
        name: u32, point: u32, kind: u32, renderbuffer: u32,
    ) -> () => hook.state(attach(named(name), point, 0, 0, 0));

    glDrawBuffer(point: u32) -> () => hook.state(draw_buffers(DRAW, vec![point]));
    glNamedFramebufferDrawBuffer | glFramebufferDrawBufferEXT(name: u32, point: u32) -> ()
        => hook.state(draw_buffers(named(name), vec![point]));
    glDrawBuffers | glDrawBuffersARB | glDrawBuffersEXT(count: i32, points: *const u32) -> ()
        => hook.state(draw_buffers(DRAW, slots(count, points)));
    glNamedFramebufferDrawBuffers | glFramebufferDrawBuffersEXT(
        name: u32, count: i32, points: *const u32,
    ) -> () => hook.state(draw_buffers(named(name), slots(count, points)));
    glReadBuffer(attachment: u32) -> ()
        => hook.state(Call::ReadFrom { framebuffer: READ, attachment });
    glNamedFramebufferReadBuffer | glFramebufferReadBufferEXT(name: u32, attachment: u32) -> ()
        => hook.state(Call::ReadFrom { framebuffer: named(name), attachment });

    glClear(mask: u32) -> () => {
        let colour = mask & COLOR_BUFFER_BIT != 0;
        hook.unchecked(Call::Clear { framebuffer: DRAW, colour, only: None })
    };
    glClearBufferfv | glClearBufferiv | glClearBufferuiv(
        kind: u32, index: i32, value: Pointer,
    ) -> () => hook.unchecked(clear_one(DRAW, kind, index));
    glClearBufferfi(kind: u32, index: i32, depth: f32, stencil: i32) -> ()
        => hook.unchecked(clear_one(DRAW, kind, index));
    glClearNamedFramebufferfv | glClearNamedFramebufferiv | glClearNamedFramebufferuiv(
        name: u32, kind: u32, index: i32, value: Pointer,
    ) -> () => hook.unchecked(clear_one(named(name), kind, index));
    glClearNamedFramebufferfi(name: u32, kind: u32, index: i32, depth: f32, stencil: i32) -> ()
        => hook.unchecked(clear_one(named(name), kind, index));

    glBlitFramebuffer | glBlitFramebufferEXT | glBlitFramebufferNV(
        from_x0: i32, from_y0: i32, from_x1: i32, from_y1: i32, x0: i32, y0: i32, x1: i32, y1: i32,
        mask: u32, filter: u32,
    ) -> () => hook.sited(blit(READ, DRAW, mask));
    glBlitNamedFramebuffer(
        from: u32, to: u32, from_x0: i32, from_y0: i32, from_x1: i32, from_y1: i32, x0: i32,
        y0: i32, x1: i32, y1: i32, mask: u32, filter: u32,
    ) -> () => hook.sited(blit(named(from), named(to), mask));
    glReadPixels(
        x: i32, y: i32, width: i32, height: i32, format: u32, kind: u32, data: Pointer,
    ) -> () => hook.reading(read_pixels([x, y], [width, height], format, data));
    glReadnPixels | glReadnPixelsARB | glReadnPixelsEXT | glReadnPixelsKHR(
        x: i32, y: i32, width: i32, height: i32, format: u32, kind: u32, room: i32, data: Pointer,
    ) -> () => hook.reading(read_pixels([x, y], [width, height], format, data));
}
