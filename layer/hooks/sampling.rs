//! Texture and image units, and the parameters of textures and samplers.

use super::arguments::*;
use super::table::hooks;
use crate::protocol::{Call, ImageUnit, ObjectKind, WhichTexture};

const TEXTURE_BORDER_COLOR: u32 = 0x1004;
const TEXTURE_SWIZZLE_RGBA: u32 = 0x8E46;

/// A parameter's values. A float holds every enumerant exactly.
type Values = [f32; 4];

fn of_texture(texture: WhichTexture, name: u32, values: Values) -> Call {
    Call::TextureParameter {
        texture,
        name,
        values,
    }
}

fn of_sampler(sampler: u32, name: u32, values: Values) -> Call {
    Call::SamplerParameter {
        sampler,
        name,
        values,
    }
}

fn one(value: f32) -> Values {
    [value, 0.0, 0.0, 0.0]
}

/// # Safety
///
/// `values` must be null, or point to as many values as the parameter has.
unsafe fn given<T: Copy + Default>(name: u32, values: *const T) -> [T; 4] {
    let has_four = matches!(name, TEXTURE_BORDER_COLOR | TEXTURE_SWIZZLE_RGBA);
    // SAFETY: the caller vouches for the values.
    let values = unsafe { list(if has_four { 4 } else { 1 }, values) };
    std::array::from_fn(|index| values.get(index).copied().unwrap_or_default())
}

/// # Safety
///
/// As for [`given`].
unsafe fn integers(name: u32, values: *const i32) -> Values {
    // SAFETY: the caller vouches for the values.
    unsafe { given(name, values) }.map(|value| value as f32)
}

/// Plain integers give a border colour as fractions of the largest one.
///
/// # Safety
///
/// As for [`given`].
unsafe fn normalised(name: u32, values: *const i32) -> Values {
    let largest = if name == TEXTURE_BORDER_COLOR {
        i32::MAX
    } else {
        1
    };
    // SAFETY: the caller vouches for the values.
    unsafe { integers(name, values) }.map(|value| value / largest as f32)
}

hooks! { hook;
    glActiveTexture | glActiveTextureARB(unit: u32) -> ()
        => hook.state(Call::ActiveTexture { unit: unit.wrapping_sub(TEXTURE0) });
    glBindTexture | glBindTextureEXT(target: u32, texture: u32) -> ()
        => hook.state(Call::BindTexture { unit: None, target, texture });
    glBindMultiTextureEXT(unit: u32, target: u32, texture: u32) -> () => {
        let unit = Some(unit.wrapping_sub(TEXTURE0));
        hook.state(Call::BindTexture { unit, target, texture })
    };
    glBindTextureUnit(unit: u32, texture: u32) -> ()
        => hook.state(Call::BindTextureUnit { unit, texture });
    glBindTextures(first: u32, count: i32, textures: *const u32) -> ()
        => hook.state(Call::BindTextureUnits { first, textures: slots(count, textures) });
    glBindSampler(unit: u32, sampler: u32) -> () => hook.state(Call::BindSampler { unit, sampler });
    glBindSamplers(first: u32, count: i32, samplers: *const u32) -> ()
        => hook.state(Call::BindSamplers { first, samplers: slots(count, samplers) });
    glDeleteSamplers(count: i32, names: *const u32) -> ()
        => hook.deleting(delete(ObjectKind::Sampler, count, names));

    glBindImageTexture | glBindImageTextureEXT(
        unit: u32, texture: u32, level: i32, layered: u8, layer: i32, access: u32, format: u32,
    ) -> () => {
        let layer = (layered == 0).then_some(layer);
        let image = ImageUnit { texture, level, layer, access, format };
        hook.sited(Call::BindImage { unit, image })
    };
    glBindImageTextures(first: u32, count: i32, textures: *const u32) -> ()
        => hook.sited(Call::BindImages { first, textures: slots(count, textures) });

    glTexParameteri(target: u32, name: u32, value: i32) -> ()
        => hook.state(of_texture(on_target(target), name, one(value as f32)));
    glTextureParameteri(texture: u32, name: u32, value: i32) -> ()
        => hook.state(of_texture(by_name(texture), name, one(value as f32)));
    glTextureParameteriEXT(texture: u32, target: u32, name: u32, value: i32) -> ()
        => hook.state(of_texture(by_name_as(texture, target), name, one(value as f32)));
    glMultiTexParameteriEXT(unit: u32, target: u32, name: u32, value: i32) -> ()
        => hook.state(of_texture(on_unit(unit, target), name, one(value as f32)));
    glSamplerParameteri(sampler: u32, name: u32, value: i32) -> ()
        => hook.state(of_sampler(sampler, name, one(value as f32)));

    glTexParameterf(target: u32, name: u32, value: f32) -> ()
        => hook.state(of_texture(on_target(target), name, one(value)));
    glTextureParameterf(texture: u32, name: u32, value: f32) -> ()
        => hook.state(of_texture(by_name(texture), name, one(value)));
    glTextureParameterfEXT(texture: u32, target: u32, name: u32, value: f32) -> ()
        => hook.state(of_texture(by_name_as(texture, target), name, one(value)));
    glMultiTexParameterfEXT(unit: u32, target: u32, name: u32, value: f32) -> ()
        => hook.state(of_texture(on_unit(unit, target), name, one(value)));
    glSamplerParameterf(sampler: u32, name: u32, value: f32) -> ()
        => hook.state(of_sampler(sampler, name, one(value)));

    glTexParameteriv(target: u32, name: u32, values: *const i32) -> ()
        => hook.state(of_texture(on_target(target), name, normalised(name, values)));
    glTextureParameteriv(texture: u32, name: u32, values: *const i32) -> ()
        => hook.state(of_texture(by_name(texture), name, normalised(name, values)));
    glTextureParameterivEXT(texture: u32, target: u32, name: u32, values: *const i32) -> ()
        => hook.state(of_texture(by_name_as(texture, target), name, normalised(name, values)));
    glMultiTexParameterivEXT(unit: u32, target: u32, name: u32, values: *const i32) -> ()
        => hook.state(of_texture(on_unit(unit, target), name, normalised(name, values)));
    glSamplerParameteriv(sampler: u32, name: u32, values: *const i32) -> ()
        => hook.state(of_sampler(sampler, name, normalised(name, values)));

    glTexParameterfv(target: u32, name: u32, values: *const f32) -> ()
        => hook.state(of_texture(on_target(target), name, given(name, values)));
    glTextureParameterfv(texture: u32, name: u32, values: *const f32) -> ()
        => hook.state(of_texture(by_name(texture), name, given(name, values)));
    glTextureParameterfvEXT(texture: u32, target: u32, name: u32, values: *const f32) -> ()
        => hook.state(of_texture(by_name_as(texture, target), name, given(name, values)));
    glMultiTexParameterfvEXT(unit: u32, target: u32, name: u32, values: *const f32) -> ()
        => hook.state(of_texture(on_unit(unit, target), name, given(name, values)));
    glSamplerParameterfv(sampler: u32, name: u32, values: *const f32) -> ()
        => hook.state(of_sampler(sampler, name, given(name, values)));

    glTexParameterIiv | glTexParameterIivEXT | glTexParameterIivOES(
        target: u32, name: u32, values: *const i32,
    ) -> () => hook.state(of_texture(on_target(target), name, integers(name, values)));
    glTextureParameterIiv(texture: u32, name: u32, values: *const i32) -> ()
        => hook.state(of_texture(by_name(texture), name, integers(name, values)));
    glTextureParameterIivEXT(texture: u32, target: u32, name: u32, values: *const i32) -> ()
        => hook.state(of_texture(by_name_as(texture, target), name, integers(name, values)));
    glMultiTexParameterIivEXT(unit: u32, target: u32, name: u32, values: *const i32) -> ()
        => hook.state(of_texture(on_unit(unit, target), name, integers(name, values)));
    glSamplerParameterIiv | glSamplerParameterIivEXT | glSamplerParameterIivOES(
        sampler: u32, name: u32, values: *const i32,
    ) -> () => hook.state(of_sampler(sampler, name, integers(name, values)));

    glTexParameterIuiv | glTexParameterIuivEXT | glTexParameterIuivOES(
        target: u32, name: u32, values: *const i32,
    ) -> () => hook.state(of_texture(on_target(target), name, integers(name, values)));
    glTextureParameterIuiv(texture: u32, name: u32, values: *const i32) -> ()
        => hook.state(of_texture(by_name(texture), name, integers(name, values)));
    glTextureParameterIuivEXT(texture: u32, target: u32, name: u32, values: *const i32) -> ()
        => hook.state(of_texture(by_name_as(texture, target), name, integers(name, values)));
    glMultiTexParameterIuivEXT(unit: u32, target: u32, name: u32, values: *const i32) -> ()
        => hook.state(of_texture(on_unit(unit, target), name, integers(name, values)));
    glSamplerParameterIuiv | glSamplerParameterIuivEXT | glSamplerParameterIuivOES(
        sampler: u32, name: u32, values: *const i32,
    ) -> () => hook.state(of_sampler(sampler, name, integers(name, values)));
}
