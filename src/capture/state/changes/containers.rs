//! Framebuffers and vertex arrays.

use super::slots::set;
use crate::capture::protocol::{Call, VertexBuffer};
use crate::capture::state::containers::{Attachment, VertexSource};
use crate::capture::state::context::Context;
use crate::capture::state::texture::split_target;

pub fn framebuffers(context: &mut Context, call: &Call) {
    match *call {
        Call::BindFramebuffer {
            target,
            framebuffer,
        } => {
            if target != glow::READ_FRAMEBUFFER {
                context.draw_framebuffer = framebuffer;
            }
            if target != glow::DRAW_FRAMEBUFFER {
                context.read_framebuffer = framebuffer;
            }
        }
        Call::Attach {
            framebuffer,
            attachment,
            target,
            texture,
            level,
            layer,
        } => {
            let points: &[u32] = match attachment {
                glow::DEPTH_STENCIL_ATTACHMENT => {
                    &[glow::DEPTH_ATTACHMENT, glow::STENCIL_ATTACHMENT]
                }
                _ => &[attachment],
            };
            for &point in points {
                let attached = context.named_texture(texture).map(|texture| Attachment {
                    texture,
                    level: level as u32,
                    layer: layer.map(|at| at as u32).or(split_target(target).1),
                });
                let framebuffer = context.framebuffer_mut(framebuffer);
                set(&mut framebuffer.attachments, point, attached);
            }
        }
        Call::DrawBuffers {
            framebuffer,
            ref attachments,
        } => (context.framebuffer_mut(framebuffer).draw_buffers).clone_from(attachments),
        Call::ReadFrom {
            framebuffer,
            attachment,
        } => context.framebuffer_mut(framebuffer).read_buffer = attachment,
        _ => {}
    }
}

pub fn vertex_arrays(context: &mut Context, call: &Call) {
    match *call {
        Call::BindVertexArray { array } => context.vertex_array = array,
        Call::EnableAttribute {
            array,
            index,
            enabled,
        } => {
            let (bits, bit) = (
                &mut context.array_mut(array).enabled,
                1u64.unbounded_shl(index),
            );
            *bits = if enabled { *bits | bit } else { *bits & !bit };
        }
        Call::AttributePointer {
            array,
            index,
            buffer,
            offset,
            stride,
        } => {
            let bound = || context.buffers.get(&glow::ARRAY_BUFFER)?.borrow().name;
            let source = VertexBuffer {
                buffer: buffer.or_else(bound).unwrap_or(0),
                offset,
                stride,
            };
            bind_vertex_buffer(context, array, index, source);
            context.array_mut(array).bindings.remove(&index);
        }
        Call::AttributeBinding {
            array,
            index,
            binding,
        } => drop(context.array_mut(array).bindings.insert(index, binding)),
        Call::BindVertexBuffer {
            array,
            binding,
            buffer,
        } => bind_vertex_buffer(context, array, binding, buffer),
        Call::BindVertexBuffers {
            array,
            first,
            ref buffers,
        } => {
            for (binding, buffer) in (first..=u32::MAX).zip(buffers) {
                bind_vertex_buffer(context, array, binding, *buffer);
            }
        }
        Call::ElementBuffer { array, buffer } => {
            let buffer = context.objects.borrow_mut().buffer(buffer);
            context.array_mut(Some(array)).elements = buffer;
        }
        _ => {}
    }
}

fn bind_vertex_buffer(context: &mut Context, array: Option<u32>, binding: u32, new: VertexBuffer) {
    let buffer = context.objects.borrow_mut().buffer(new.buffer);
    let source = buffer.map(|buffer| VertexSource {
        buffer,
        offset: new.offset.max(0) as usize,
        stride: new.stride.max(0) as usize,
    });
    set(&mut context.array_mut(array).sources, binding, source);
}
