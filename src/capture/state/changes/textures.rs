//! Textures: their storage, and their parameters and those of samplers.

use super::slots::bound_range;
use crate::capture::protocol::{Call, SiteId, WhichTexture};
use crate::capture::state::context::Context;
use crate::capture::state::memory::{Shared, shared, unique};
use crate::capture::state::texture::{ALL_FACES, Level, Texture};

pub fn textures(context: &mut Context, call: &Call, site: SiteId) -> Option<()> {
    match *call {
        Call::CreateTextures { target, ref names } => {
            let textures = &mut context.objects.borrow_mut().textures;
            textures.extend((names.iter()).map(|&name| (name, shared(Texture::new(name, target)))));
        }
        Call::DefineLevel {
            texels,
            format,
            pixel_type,
            ..
        } => {
            let (texture, face) = context.texture(texels.texture)?;
            let level = Level {
                size: unsigned(texels.size?),
                format,
                pixel_type,
                faces: ALL_FACES,
            };
            (texture.borrow_mut()).define(texels.level as u32, face, level, site);
        }
        Call::AllocateTexture {
            texture,
            levels,
            format,
            size,
        } => {
            let texture = whole_texture(context, texture)?;
            (texture.borrow_mut()).allocate(levels as u32, format, unsigned(size), site);
        }
        Call::WriteTexture { texels, .. } => {
            let texture = whole_texture(context, texels.texture)?;
            texture.borrow_mut().failure = None;
        }
        Call::ImportTexture { texture } => {
            let texture = whole_texture(context, texture)?;
            let mut texture = texture.borrow_mut();
            (texture.is_imported, texture.levels) = (true, Vec::new());
        }
        Call::ExposeTexture { texture } => {
            let texture = context.named_texture(texture)?;
            texture.borrow().memory.borrow_mut().fill(0..usize::MAX);
        }
        Call::ViewTexture {
            texture,
            of,
            format,
            levels,
            layers,
        } => {
            let (view, of) = (whole_texture(context, texture)?, context.named_texture(of)?);
            let mut view = view.borrow_mut();
            view.view(&*of.try_borrow().ok()?, format, levels, layers, site);
        }
        Call::TextureBuffer {
            texture,
            format,
            range,
        } => {
            let texture = whole_texture(context, texture)?;
            let mut texture = texture.borrow_mut();
            texture.buffer = bound_range(context, range, site).map(|range| (range, format));
            (texture.id, texture.allocated_at) = (unique(), site);
        }
        Call::GenerateMipmaps { texture } => {
            (whole_texture(context, texture)?.borrow_mut()).generate_mipmaps();
        }
        Call::TextureParameter {
            texture,
            name,
            values,
        } => {
            let texture = whole_texture(context, texture)?;
            texture.borrow_mut().parameters.set(name, values);
        }
        Call::SamplerParameter {
            sampler,
            name,
            values,
        } => {
            let sampler = context.objects.borrow_mut().sampler(sampler)?;
            sampler.borrow_mut().set(name, values);
        }
        _ => {}
    }
    Some(())
}

fn unsigned(size: [i32; 3]) -> [u32; 3] {
    size.map(|side| side.max(0) as u32)
}

fn whole_texture(context: &mut Context, which: WhichTexture) -> Option<Shared<Texture>> {
    context.texture(which).map(|(texture, _)| texture)
}
