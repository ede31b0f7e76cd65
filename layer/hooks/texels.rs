//! Textures: the calls that write and read their texels.

use super::arguments::*;
use super::table::hooks;
use crate::protocol::{Call, Origin, Texels};

const RENDERBUFFER: u32 = 0x8D41;

fn write(texels: Texels, origin: Origin) -> Call {
    Call::WriteTexture { texels, origin }
}

fn read(texels: Texels, pointer: Pointer) -> Call {
    Call::ReadTexture { texels, pointer }
}

hooks! { hook;
    glClearTexImage | glClearTexImageEXT(
        texture: u32, level: i32, format: u32, kind: u32, data: Pointer,
    ) -> () => hook.sited(write(whole(by_name(texture), level), Origin::Constant));
    glClearTexSubImage | glClearTexSubImageEXT(
        texture: u32, level: i32, x: i32, y: i32, z: i32, width: i32, height: i32, depth: i32,
        format: u32, kind: u32, data: Pointer,
    ) -> () => {
        let texels = part(by_name(texture), level, [x, y, z], [width, height, depth]);
        hook.sited(write(texels, Origin::Constant))
    };
    glCopyImageSubData | glCopyImageSubDataEXT | glCopyImageSubDataOES | glCopyImageSubDataNV(
        from: u32, from_target: u32, from_level: i32, from_x: i32, from_y: i32, from_z: i32,
        to: u32, to_target: u32, to_level: i32, to_x: i32, to_y: i32, to_z: i32,
        width: i32, height: i32, depth: i32,
    ) -> () => {
        let size = [width, height, depth];
        let from = part(by_name(from), from_level, [from_x, from_y, from_z], size);
        let to = part(by_name(to), to_level, [to_x, to_y, to_z], size);
        hook.sited(Call::CopyTexture {
            from: (from_target != RENDERBUFFER).then_some(from),
            to: (to_target != RENDERBUFFER).then_some(to),
        })
    };

    glTexSubImage1D | glTexSubImage1DEXT | glCompressedTexSubImage1D | glCompressedTexSubImage1DARB(
        target: u32, level: i32, x: i32, width: i32, format: u32, kind_or_len: u32, data: Pointer,
    ) -> () => {
        let texels = part(on_target(target), level, [x, 0, 0], [width, 1, 1]);
        hook.sited(write(texels, pixels(data)))
    };
    glTextureSubImage1D | glCompressedTextureSubImage1D(
        texture: u32, level: i32, x: i32, width: i32, format: u32, kind_or_len: u32, data: Pointer,
    ) -> ()
        => hook.sited(write(part(by_name(texture), level, [x, 0, 0], [width, 1, 1]), pixels(data)));
    glTextureSubImage1DEXT | glCompressedTextureSubImage1DEXT(
        texture: u32, target: u32, level: i32, x: i32, width: i32, format: u32, kind_or_len: u32,
        data: Pointer,
    ) -> () => {
        let texels = part(by_name_as(texture, target), level, [x, 0, 0], [width, 1, 1]);
        hook.sited(write(texels, pixels(data)))
    };
    glMultiTexSubImage1DEXT | glCompressedMultiTexSubImage1DEXT(
        unit: u32, target: u32, level: i32, x: i32, width: i32, format: u32, kind_or_len: u32,
        data: Pointer,
    ) -> () => {
        let texels = part(on_unit(unit, target), level, [x, 0, 0], [width, 1, 1]);
        hook.sited(write(texels, pixels(data)))
    };
    glTexSubImage2D | glTexSubImage2DEXT | glCompressedTexSubImage2D | glCompressedTexSubImage2DARB(
        target: u32, level: i32, x: i32, y: i32, width: i32, height: i32, format: u32,
        kind_or_len: u32, data: Pointer,
    ) -> () => {
        let texels = part(on_target(target), level, [x, y, 0], [width, height, 1]);
        hook.sited(write(texels, pixels(data)))
    };
    glTextureSubImage2D | glCompressedTextureSubImage2D(
        texture: u32, level: i32, x: i32, y: i32, width: i32, height: i32, format: u32,
        kind_or_len: u32, data: Pointer,
    ) -> () => {
        let texels = part(by_name(texture), level, [x, y, 0], [width, height, 1]);
        hook.sited(write(texels, pixels(data)))
    };
    glTextureSubImage2DEXT | glCompressedTextureSubImage2DEXT(
        texture: u32, target: u32, level: i32, x: i32, y: i32, width: i32, height: i32, format: u32,
        kind_or_len: u32, data: Pointer,
    ) -> () => {
        let texels = part(by_name_as(texture, target), level, [x, y, 0], [width, height, 1]);
        hook.sited(write(texels, pixels(data)))
    };
    glMultiTexSubImage2DEXT | glCompressedMultiTexSubImage2DEXT(
        unit: u32, target: u32, level: i32, x: i32, y: i32, width: i32, height: i32, format: u32,
        kind_or_len: u32, data: Pointer,
    ) -> () => {
        let texels = part(on_unit(unit, target), level, [x, y, 0], [width, height, 1]);
        hook.sited(write(texels, pixels(data)))
    };
    glTexSubImage3D | glTexSubImage3DEXT | glTexSubImage3DOES | glCompressedTexSubImage3D
    | glCompressedTexSubImage3DARB | glCompressedTexSubImage3DOES(
        target: u32, level: i32, x: i32, y: i32, z: i32, width: i32, height: i32, depth: i32,
        format: u32, kind_or_len: u32, data: Pointer,
    ) -> () => {
        let texels = part(on_target(target), level, [x, y, z], [width, height, depth]);
        hook.sited(write(texels, pixels(data)))
    };
    glTextureSubImage3D | glCompressedTextureSubImage3D(
        texture: u32, level: i32, x: i32, y: i32, z: i32, width: i32, height: i32, depth: i32,
        format: u32, kind_or_len: u32, data: Pointer,
    ) -> () => {
        let texels = part(by_name(texture), level, [x, y, z], [width, height, depth]);
        hook.sited(write(texels, pixels(data)))
    };
    glTextureSubImage3DEXT | glCompressedTextureSubImage3DEXT(
        texture: u32, target: u32, level: i32, x: i32, y: i32, z: i32, width: i32, height: i32,
        depth: i32, format: u32, kind_or_len: u32, data: Pointer,
    ) -> () => {
        let texels = part(by_name_as(texture, target), level, [x, y, z], [width, height, depth]);
        hook.sited(write(texels, pixels(data)))
    };
    glMultiTexSubImage3DEXT | glCompressedMultiTexSubImage3DEXT(
        unit: u32, target: u32, level: i32, x: i32, y: i32, z: i32, width: i32, height: i32,
        depth: i32, format: u32, kind_or_len: u32, data: Pointer,
    ) -> () => {
        let texels = part(on_unit(unit, target), level, [x, y, z], [width, height, depth]);
        hook.sited(write(texels, pixels(data)))
    };

    glCopyTexSubImage1D | glCopyTexSubImage1DEXT(
        target: u32, level: i32, x: i32, from_x: i32, from_y: i32, width: i32,
    ) -> () => {
        let texels = part(on_target(target), level, [x, 0, 0], [width, 1, 1]);
        hook.sited(write(texels, Origin::Framebuffer))
    };
    glCopyTextureSubImage1D(
        texture: u32, level: i32, x: i32, from_x: i32, from_y: i32, width: i32,
    ) -> () => {
        let texels = part(by_name(texture), level, [x, 0, 0], [width, 1, 1]);
        hook.sited(write(texels, Origin::Framebuffer))
    };
    glCopyTextureSubImage1DEXT(
        texture: u32, target: u32, level: i32, x: i32, from_x: i32, from_y: i32, width: i32,
    ) -> () => {
        let texels = part(by_name_as(texture, target), level, [x, 0, 0], [width, 1, 1]);
        hook.sited(write(texels, Origin::Framebuffer))
    };
    glCopyMultiTexSubImage1DEXT(
        unit: u32, target: u32, level: i32, x: i32, from_x: i32, from_y: i32, width: i32,
    ) -> () => {
        let texels = part(on_unit(unit, target), level, [x, 0, 0], [width, 1, 1]);
        hook.sited(write(texels, Origin::Framebuffer))
    };
    glCopyTexSubImage2D | glCopyTexSubImage2DEXT(
        target: u32, level: i32, x: i32, y: i32, from_x: i32, from_y: i32, width: i32, height: i32,
    ) -> () => {
        let texels = part(on_target(target), level, [x, y, 0], [width, height, 1]);
        hook.sited(write(texels, Origin::Framebuffer))
    };
    glCopyTextureSubImage2D(
        texture: u32, level: i32, x: i32, y: i32, from_x: i32, from_y: i32, width: i32, height: i32,
    ) -> () => {
        let texels = part(by_name(texture), level, [x, y, 0], [width, height, 1]);
        hook.sited(write(texels, Origin::Framebuffer))
    };
    glCopyTextureSubImage2DEXT(
        texture: u32, target: u32, level: i32, x: i32, y: i32, from_x: i32, from_y: i32, width: i32,
        height: i32,
    ) -> () => {
        let texels = part(by_name_as(texture, target), level, [x, y, 0], [width, height, 1]);
        hook.sited(write(texels, Origin::Framebuffer))
    };
    glCopyMultiTexSubImage2DEXT(
        unit: u32, target: u32, level: i32, x: i32, y: i32, from_x: i32, from_y: i32, width: i32,
        height: i32,
    ) -> () => {
        let texels = part(on_unit(unit, target), level, [x, y, 0], [width, height, 1]);
        hook.sited(write(texels, Origin::Framebuffer))
    };
    glCopyTexSubImage3D | glCopyTexSubImage3DEXT | glCopyTexSubImage3DOES(
        target: u32, level: i32, x: i32, y: i32, z: i32, from_x: i32, from_y: i32, width: i32,
        height: i32,
    ) -> () => {
        let texels = part(on_target(target), level, [x, y, z], [width, height, 1]);
        hook.sited(write(texels, Origin::Framebuffer))
    };
    glCopyTextureSubImage3D(
        texture: u32, level: i32, x: i32, y: i32, z: i32, from_x: i32, from_y: i32, width: i32,
        height: i32,
    ) -> () => {
        let texels = part(by_name(texture), level, [x, y, z], [width, height, 1]);
        hook.sited(write(texels, Origin::Framebuffer))
    };
    glCopyTextureSubImage3DEXT(
        texture: u32, target: u32, level: i32, x: i32, y: i32, z: i32, from_x: i32, from_y: i32,
        width: i32, height: i32,
    ) -> () => {
        let texels = part(by_name_as(texture, target), level, [x, y, z], [width, height, 1]);
        hook.sited(write(texels, Origin::Framebuffer))
    };
    glCopyMultiTexSubImage3DEXT(
        unit: u32, target: u32, level: i32, x: i32, y: i32, z: i32, from_x: i32, from_y: i32,
        width: i32, height: i32,
    ) -> () => {
        let texels = part(on_unit(unit, target), level, [x, y, z], [width, height, 1]);
        hook.sited(write(texels, Origin::Framebuffer))
    };

    glGetTexImage(target: u32, level: i32, format: u32, kind: u32, data: Pointer) -> ()
        => hook.reading(read(whole(on_target(target), level), data));
    glGetnTexImage | glGetnTexImageARB(
        target: u32, level: i32, format: u32, kind: u32, room: i32, data: Pointer,
    ) -> () => hook.reading(read(whole(on_target(target), level), data));
    glGetTextureImage(
        texture: u32, level: i32, format: u32, kind: u32, room: i32, data: Pointer,
    ) -> () => hook.reading(read(whole(by_name(texture), level), data));
    glGetTextureImageEXT(
        texture: u32, target: u32, level: i32, format: u32, kind: u32, data: Pointer,
    ) -> () => hook.reading(read(whole(by_name_as(texture, target), level), data));
    glGetMultiTexImageEXT(
        unit: u32, target: u32, level: i32, format: u32, kind: u32, data: Pointer,
    ) -> () => hook.reading(read(whole(on_unit(unit, target), level), data));
    glGetCompressedTexImage | glGetCompressedTexImageARB(
        target: u32, level: i32, data: Pointer,
    ) -> () => hook.reading(read(whole(on_target(target), level), data));
    glGetnCompressedTexImage | glGetnCompressedTexImageARB(
        target: u32, level: i32, room: i32, data: Pointer,
    ) -> () => hook.reading(read(whole(on_target(target), level), data));
    glGetCompressedTextureImage(texture: u32, level: i32, room: i32, data: Pointer) -> ()
        => hook.reading(read(whole(by_name(texture), level), data));
    glGetCompressedTextureImageEXT(texture: u32, target: u32, level: i32, data: Pointer) -> ()
        => hook.reading(read(whole(by_name_as(texture, target), level), data));
    glGetCompressedMultiTexImageEXT(unit: u32, target: u32, level: i32, data: Pointer) -> ()
        => hook.reading(read(whole(on_unit(unit, target), level), data));
    glGetTextureSubImage(
        texture: u32, level: i32, x: i32, y: i32, z: i32, width: i32, height: i32, depth: i32,
        format: u32, kind: u32, room: i32, data: Pointer,
    ) -> () => {
        let texels = part(by_name(texture), level, [x, y, z], [width, height, depth]);
        hook.reading(read(texels, data))
    };
    glGetCompressedTextureSubImage(
        texture: u32, level: i32, x: i32, y: i32, z: i32, width: i32, height: i32, depth: i32,
        room: i32, data: Pointer,
    ) -> () => {
        let texels = part(by_name(texture), level, [x, y, z], [width, height, depth]);
        hook.reading(read(texels, data))
    };

    glGenerateMipmap | glGenerateMipmapEXT | glGenerateMipmapOES(target: u32) -> ()
        => hook.sited(Call::GenerateMipmaps { texture: on_target(target) });
    glGenerateTextureMipmap(texture: u32) -> ()
        => hook.sited(Call::GenerateMipmaps { texture: by_name(texture) });
    glGenerateTextureMipmapEXT(texture: u32, target: u32) -> ()
        => hook.sited(Call::GenerateMipmaps { texture: by_name_as(texture, target) });
    glGenerateMultiTexMipmapEXT(unit: u32, target: u32) -> ()
        => hook.sited(Call::GenerateMipmaps { texture: on_unit(unit, target) });
}
