//! Labels, and the deletion of objects.

use std::rc::Rc;

use crate::capture::protocol::ObjectKind;
use crate::capture::state::context::Context;

pub fn label(context: &Context, identifier: u32, name: u32, text: &str) -> Option<()> {
    let text = Some(text).filter(|text| !text.is_empty())?;
    let mut objects = context.objects.borrow_mut();
    match identifier {
        glow::BUFFER => objects.buffer(name)?.borrow_mut().title = text.into(),
        glow::TEXTURE => objects.textures.get(&name)?.borrow_mut().title = text.into(),
        glow::PROGRAM => objects.program(name)?.borrow_mut().label = Some(text.into()),
        _ => {}
    }
    Some(())
}

/// Frees a name, and unbinds its object in this context alone (section 5.1.2).
pub fn delete(context: &mut Context, kind: ObjectKind, name: u32) {
    let objects = Rc::clone(&context.objects);
    let mut objects = objects.borrow_mut();
    match kind {
        ObjectKind::Buffer => {
            let Some(gone) = objects.buffers.remove(&name) else {
                return;
            };
            let stays = |buffer: &_| !Rc::ptr_eq(buffer, &gone);
            context.buffers.retain(|_, buffer| stays(buffer));
            context.ranges.retain(|_, range| stays(&range.buffer));
            let array = context.array_mut(None);
            array.sources.retain(|_, source| stays(&source.buffer));
            array.elements = array.elements.take().filter(stays);
            let mut gone = gone.borrow_mut();
            (gone.name, gone.mapping) = (None, None);
            objects.incoherent.retain(|old| old.strong_count() > 0);
        }
        ObjectKind::Texture => {
            let Some(gone) = objects.textures.remove(&name) else {
                return;
            };
            let stays = |texture: &_| !Rc::ptr_eq(texture, &gone);
            context.units.bound.retain(|_, texture| stays(texture));
            context.images.retain(|_, image| stays(&image.texture));
            for bound in [context.draw_framebuffer, context.read_framebuffer] {
                if let Some(framebuffer) = context.framebuffers.get_mut(&bound) {
                    (framebuffer.attachments).retain(|_, attached| stays(&attached.texture));
                }
            }
            gone.borrow_mut().name = None;
        }
        ObjectKind::Sampler => {
            if let Some(gone) = objects.samplers.remove(&name) {
                (context.samplers).retain(|_, sampler| !Rc::ptr_eq(sampler, &gone));
            }
        }
        ObjectKind::Framebuffer => {
            context.framebuffers.remove(&name);
            unbind(&mut context.draw_framebuffer, name);
            unbind(&mut context.read_framebuffer, name);
        }
        ObjectKind::VertexArray => {
            context.vertex_arrays.remove(&name);
            unbind(&mut context.vertex_array, name);
        }
        ObjectKind::Pipeline => {
            context.pipelines.remove(&name);
            unbind(&mut context.pipeline, name);
        }
        ObjectKind::Shader => objects.delete_shader(name),
        ObjectKind::Program => objects.delete_program(name),
    }
}

fn unbind(bound: &mut u32, deleted: u32) {
    if *bound == deleted {
        *bound = 0;
    }
}
