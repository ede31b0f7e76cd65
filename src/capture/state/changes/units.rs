//! Texture units and image units.

use super::slots::{note_bound, set};
use crate::capture::protocol::{Call, ImageUnit, SiteId};
use crate::capture::state::context::{Context, ImageBinding, Point};
use crate::model::Access;

/// The bit with which `glPushAttrib` saves the texture units.
const TEXTURE_BIT: u32 = 0x0004_0000;

pub fn units(context: &mut Context, call: &Call, site: SiteId) {
    let from = |first: u32| first..=u32::MAX;
    match *call {
        Call::ActiveTexture { unit } => context.units.active = unit,
        Call::BindTexture {
            unit,
            target,
            texture,
        } => {
            let unit = unit.unwrap_or(context.units.active);
            let texture = context.objects.borrow_mut().texture(texture, target);
            set(&mut context.units.bound, (unit, target), texture);
            note_bound(context, Point::Texture { unit });
        }
        Call::BindTextureUnit { unit, texture } => bind_texture_unit(context, unit, texture),
        Call::BindTextureUnits {
            first,
            ref textures,
        } => {
            for (unit, texture) in from(first).zip(textures) {
                bind_texture_unit(context, unit, *texture);
            }
        }
        Call::BindSampler { unit, sampler } => bind_sampler(context, unit, sampler),
        Call::BindSamplers {
            first,
            ref samplers,
        } => {
            for (unit, sampler) in from(first).zip(samplers) {
                bind_sampler(context, unit, *sampler);
            }
        }
        Call::BindImage { unit, image } => bind_image(context, unit, image, site),
        Call::BindImages {
            first,
            ref textures,
        } => {
            for (unit, texture) in from(first).zip(textures) {
                bind_image(context, unit, whole_image(context, *texture), site);
            }
        }
        Call::PushAttributes { mask } => {
            let saved = (mask & TEXTURE_BIT != 0).then(|| context.units.clone());
            context.pushed.push(saved);
        }
        Call::PopAttributes => {
            if let Some(Some(saved)) = context.pushed.pop() {
                context.units = saved;
            }
        }
        _ => {}
    }
}

/// A texture goes on its own target. Name 0 empties all the targets of the unit.
fn bind_texture_unit(context: &mut Context, unit: u32, name: u32) {
    match context.named_texture(name) {
        Some(texture) => {
            let target = texture.borrow().target;
            context.units.bound.insert((unit, target), texture);
        }
        None if name == 0 => context.units.bound.retain(|(on, _), _| *on != unit),
        None => return,
    }
    note_bound(context, Point::Texture { unit });
}

fn bind_sampler(context: &mut Context, unit: u32, name: u32) {
    let sampler = context.objects.borrow_mut().sampler(name);
    set(&mut context.samplers, unit, sampler);
}

/// What `glBindImageTextures` binds: all of level 0, in its own format.
fn whole_image(context: &Context, texture: u32) -> ImageUnit {
    let format = context.named_texture(texture).and_then(|texture| {
        let texture = texture.borrow();
        let of_buffer = texture.buffer.as_ref().map(|(_, format)| *format);
        of_buffer.or(texture.level(0).map(|level| level.format))
    });
    ImageUnit {
        texture,
        level: 0,
        layer: None,
        access: glow::READ_WRITE,
        format: format.unwrap_or(glow::NONE),
    }
}

fn bind_image(context: &mut Context, unit: u32, image: ImageUnit, site: SiteId) {
    let binding = |texture| ImageBinding {
        texture,
        level: image.level as u32,
        layer: image.layer.map(|layer| layer as u32),
        access: match image.access {
            glow::READ_ONLY => Access::READ,
            glow::WRITE_ONLY => Access::WRITE,
            _ => Access::all(),
        },
        format: image.format,
        site,
    };
    let binding = context.named_texture(image.texture).map(binding);
    set(&mut context.images, unit, binding);
    note_bound(context, Point::Image { unit });
}
