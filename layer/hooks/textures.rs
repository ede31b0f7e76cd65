//! Textures: the calls that give them storage.

use super::arguments::*;
use super::table::hooks;
use crate::intercept::record;
use crate::protocol::{Call, NO_SITE, ObjectKind, Origin, Span, Texels, WhichTexture};

const TEXTURE_2D: u32 = 0x0DE1;
const TEXTURE_RECTANGLE: u32 = 0x84F5;
const EGL_GL_TEXTURE_2D: u32 = 0x30B1;
const EGL_GL_TEXTURE_CUBE_MAP_NEGATIVE_Z: u32 = 0x30B8;

fn sized(texture: WhichTexture, level: i32, size: [i32; 3]) -> Texels {
    part(texture, level, [0; 3], size)
}

fn define(texels: Texels, format: u32, pixel_type: u32, origin: Origin) -> Call {
    Call::DefineLevel {
        texels,
        format,
        pixel_type,
        origin,
    }
}

fn allocate(texture: WhichTexture, levels: i32, format: u32, size: [i32; 3]) -> Call {
    Call::AllocateTexture {
        texture,
        levels,
        format,
        size,
    }
}

fn over_buffer(texture: WhichTexture, format: u32, buffer: u32, span: Option<Span>) -> Call {
    let range = range(buffer, span);
    Call::TextureBuffer {
        texture,
        format,
        range,
    }
}

fn import(texture: WhichTexture) -> Call {
    Call::ImportTexture { texture }
}

hooks! { hook;
    glCreateTextures(target: u32, count: i32, names: *mut u32) -> () => {
        if let ((), 0) = hook.attempt() {
            record(NO_SITE, 0, Call::CreateTextures { target, names: list(count, names) });
        }
    };
    glDeleteTextures | glDeleteTexturesEXT(count: i32, names: *const u32) -> ()
        => hook.deleting(delete(ObjectKind::Texture, count, names));
    glTextureView | glTextureViewEXT | glTextureViewOES(
        texture: u32, target: u32, of: u32, format: u32, first_level: u32, levels: u32,
        first_layer: u32, layers: u32,
    ) -> () => {
        let texture = by_name_as(texture, target);
        let (levels, layers) = ([first_level, levels], [first_layer, layers]);
        hook.sited(Call::ViewTexture { texture, of, format, levels, layers })
    };

    glTexImage1D(
        target: u32, level: i32, stored: u32, width: i32, border: i32, format: u32, kind: u32,
        data: Pointer,
    ) -> () => {
        let texels = sized(on_target(target), level, [width, 1, 1]);
        hook.sited(define(texels, stored, kind, pixels(data)))
    };
    glTextureImage1DEXT(
        texture: u32, target: u32, level: i32, stored: u32, width: i32, border: i32, format: u32,
        kind: u32, data: Pointer,
    ) -> () => {
        let texels = sized(by_name_as(texture, target), level, [width, 1, 1]);
        hook.sited(define(texels, stored, kind, pixels(data)))
    };
    glMultiTexImage1DEXT(
        unit: u32, target: u32, level: i32, stored: u32, width: i32, border: i32, format: u32,
        kind: u32, data: Pointer,
    ) -> () => {
        let texels = sized(on_unit(unit, target), level, [width, 1, 1]);
        hook.sited(define(texels, stored, kind, pixels(data)))
    };
    glTexImage2D(
        target: u32, level: i32, stored: u32, width: i32, height: i32, border: i32, format: u32,
        kind: u32, data: Pointer,
    ) -> () => {
        let texels = sized(on_target(target), level, [width, height, 1]);
        hook.sited(define(texels, stored, kind, pixels(data)))
    };
    glTextureImage2DEXT(
        texture: u32, target: u32, level: i32, stored: u32, width: i32, height: i32, border: i32,
        format: u32, kind: u32, data: Pointer,
    ) -> () => {
        let texels = sized(by_name_as(texture, target), level, [width, height, 1]);
        hook.sited(define(texels, stored, kind, pixels(data)))
    };
    glMultiTexImage2DEXT(
        unit: u32, target: u32, level: i32, stored: u32, width: i32, height: i32, border: i32,
        format: u32, kind: u32, data: Pointer,
    ) -> () => {
        let texels = sized(on_unit(unit, target), level, [width, height, 1]);
        hook.sited(define(texels, stored, kind, pixels(data)))
    };
    glTexImage3D | glTexImage3DEXT | glTexImage3DOES(
        target: u32, level: i32, stored: u32, width: i32, height: i32, depth: i32, border: i32,
        format: u32, kind: u32, data: Pointer,
    ) -> () => {
        let texels = sized(on_target(target), level, [width, height, depth]);
        hook.sited(define(texels, stored, kind, pixels(data)))
    };
    glTextureImage3DEXT(
        texture: u32, target: u32, level: i32, stored: u32, width: i32, height: i32, depth: i32,
        border: i32, format: u32, kind: u32, data: Pointer,
    ) -> () => {
        let texels = sized(by_name_as(texture, target), level, [width, height, depth]);
        hook.sited(define(texels, stored, kind, pixels(data)))
    };
    glMultiTexImage3DEXT(
        unit: u32, target: u32, level: i32, stored: u32, width: i32, height: i32, depth: i32,
        border: i32, format: u32, kind: u32, data: Pointer,
    ) -> () => {
        let texels = sized(on_unit(unit, target), level, [width, height, depth]);
        hook.sited(define(texels, stored, kind, pixels(data)))
    };

    glCompressedTexImage1D | glCompressedTexImage1DARB(
        target: u32, level: i32, stored: u32, width: i32, border: i32, len: i32, data: Pointer,
    ) -> () => {
        let texels = sized(on_target(target), level, [width, 1, 1]);
        hook.sited(define(texels, stored, 0, pixels(data)))
    };
    glCompressedTextureImage1DEXT(
        texture: u32, target: u32, level: i32, stored: u32, width: i32, border: i32, len: i32,
        data: Pointer,
    ) -> () => {
        let texels = sized(by_name_as(texture, target), level, [width, 1, 1]);
        hook.sited(define(texels, stored, 0, pixels(data)))
    };
    glCompressedMultiTexImage1DEXT(
        unit: u32, target: u32, level: i32, stored: u32, width: i32, border: i32, len: i32,
        data: Pointer,
    ) -> () => {
        let texels = sized(on_unit(unit, target), level, [width, 1, 1]);
        hook.sited(define(texels, stored, 0, pixels(data)))
    };
    glCompressedTexImage2D | glCompressedTexImage2DARB(
        target: u32, level: i32, stored: u32, width: i32, height: i32, border: i32, len: i32,
        data: Pointer,
    ) -> () => {
        let texels = sized(on_target(target), level, [width, height, 1]);
        hook.sited(define(texels, stored, 0, pixels(data)))
    };
    glCompressedTextureImage2DEXT(
        texture: u32, target: u32, level: i32, stored: u32, width: i32, height: i32, border: i32,
        len: i32, data: Pointer,
    ) -> () => {
        let texels = sized(by_name_as(texture, target), level, [width, height, 1]);
        hook.sited(define(texels, stored, 0, pixels(data)))
    };
    glCompressedMultiTexImage2DEXT(
        unit: u32, target: u32, level: i32, stored: u32, width: i32, height: i32, border: i32,
        len: i32, data: Pointer,
    ) -> () => {
        let texels = sized(on_unit(unit, target), level, [width, height, 1]);
        hook.sited(define(texels, stored, 0, pixels(data)))
    };
    glCompressedTexImage3D | glCompressedTexImage3DARB | glCompressedTexImage3DOES(
        target: u32, level: i32, stored: u32, width: i32, height: i32, depth: i32, border: i32,
        len: i32, data: Pointer,
    ) -> () => {
        let texels = sized(on_target(target), level, [width, height, depth]);
        hook.sited(define(texels, stored, 0, pixels(data)))
    };
    glCompressedTextureImage3DEXT(
        texture: u32, target: u32, level: i32, stored: u32, width: i32, height: i32, depth: i32,
        border: i32, len: i32, data: Pointer,
    ) -> () => {
        let texels = sized(by_name_as(texture, target), level, [width, height, depth]);
        hook.sited(define(texels, stored, 0, pixels(data)))
    };
    glCompressedMultiTexImage3DEXT(
        unit: u32, target: u32, level: i32, stored: u32, width: i32, height: i32, depth: i32,
        border: i32, len: i32, data: Pointer,
    ) -> () => {
        let texels = sized(on_unit(unit, target), level, [width, height, depth]);
        hook.sited(define(texels, stored, 0, pixels(data)))
    };

    glCopyTexImage1D | glCopyTexImage1DEXT(
        target: u32, level: i32, stored: u32, x: i32, y: i32, width: i32, border: i32,
    ) -> () => {
        let texels = sized(on_target(target), level, [width, 1, 1]);
        hook.sited(define(texels, stored, 0, Origin::Framebuffer))
    };
    glCopyTextureImage1DEXT(
        texture: u32, target: u32, level: i32, stored: u32, x: i32, y: i32, width: i32, border: i32,
    ) -> () => {
        let texels = sized(by_name_as(texture, target), level, [width, 1, 1]);
        hook.sited(define(texels, stored, 0, Origin::Framebuffer))
    };
    glCopyMultiTexImage1DEXT(
        unit: u32, target: u32, level: i32, stored: u32, x: i32, y: i32, width: i32, border: i32,
    ) -> () => {
        let texels = sized(on_unit(unit, target), level, [width, 1, 1]);
        hook.sited(define(texels, stored, 0, Origin::Framebuffer))
    };
    glCopyTexImage2D | glCopyTexImage2DEXT(
        target: u32, level: i32, stored: u32, x: i32, y: i32, width: i32, height: i32, border: i32,
    ) -> () => {
        let texels = sized(on_target(target), level, [width, height, 1]);
        hook.sited(define(texels, stored, 0, Origin::Framebuffer))
    };
    glCopyTextureImage2DEXT(
        texture: u32, target: u32, level: i32, stored: u32, x: i32, y: i32, width: i32, height: i32,
        border: i32,
    ) -> () => {
        let texels = sized(by_name_as(texture, target), level, [width, height, 1]);
        hook.sited(define(texels, stored, 0, Origin::Framebuffer))
    };
    glCopyMultiTexImage2DEXT(
        unit: u32, target: u32, level: i32, stored: u32, x: i32, y: i32, width: i32, height: i32,
        border: i32,
    ) -> () => {
        let texels = sized(on_unit(unit, target), level, [width, height, 1]);
        hook.sited(define(texels, stored, 0, Origin::Framebuffer))
    };

    glTexStorage1D | glTexStorage1DEXT(target: u32, levels: i32, stored: u32, width: i32) -> ()
        => hook.sited(allocate(on_target(target), levels, stored, [width, 1, 1]));
    glTextureStorage1D(texture: u32, levels: i32, stored: u32, width: i32) -> ()
        => hook.sited(allocate(by_name(texture), levels, stored, [width, 1, 1]));
    glTextureStorage1DEXT(texture: u32, target: u32, levels: i32, stored: u32, width: i32) -> ()
        => hook.sited(allocate(by_name_as(texture, target), levels, stored, [width, 1, 1]));
    glTexStorage2D | glTexStorage2DEXT(
        target: u32, levels: i32, stored: u32, width: i32, height: i32,
    ) -> () => hook.sited(allocate(on_target(target), levels, stored, [width, height, 1]));
    glTextureStorage2D(texture: u32, levels: i32, stored: u32, width: i32, height: i32) -> ()
        => hook.sited(allocate(by_name(texture), levels, stored, [width, height, 1]));
    glTextureStorage2DEXT(
        texture: u32, target: u32, levels: i32, stored: u32, width: i32, height: i32,
    ) -> ()
        => hook.sited(allocate(by_name_as(texture, target), levels, stored, [width, height, 1]));
    glTexStorage3D | glTexStorage3DEXT(
        target: u32, levels: i32, stored: u32, width: i32, height: i32, depth: i32,
    ) -> () => hook.sited(allocate(on_target(target), levels, stored, [width, height, depth]));
    glTextureStorage3D(
        texture: u32, levels: i32, stored: u32, width: i32, height: i32, depth: i32,
    ) -> () => hook.sited(allocate(by_name(texture), levels, stored, [width, height, depth]));
    glTextureStorage3DEXT(
        texture: u32, target: u32, levels: i32, stored: u32, width: i32, height: i32, depth: i32,
    ) -> () => {
        let texture = by_name_as(texture, target);
        hook.sited(allocate(texture, levels, stored, [width, height, depth]))
    };

    glTexBuffer | glTexBufferARB | glTexBufferEXT | glTexBufferOES(
        target: u32, stored: u32, buffer: u32,
    ) -> () => hook.sited(over_buffer(on_target(target), stored, buffer, None));
    glTextureBuffer(texture: u32, stored: u32, buffer: u32) -> ()
        => hook.sited(over_buffer(by_name(texture), stored, buffer, None));
    glTextureBufferEXT(texture: u32, target: u32, stored: u32, buffer: u32) -> ()
        => hook.sited(over_buffer(by_name_as(texture, target), stored, buffer, None));
    glMultiTexBufferEXT(unit: u32, target: u32, stored: u32, buffer: u32) -> ()
        => hook.sited(over_buffer(on_unit(unit, target), stored, buffer, None));
    glTexBufferRange | glTexBufferRangeEXT | glTexBufferRangeOES(
        target: u32, stored: u32, buffer: u32, offset: isize, size: isize,
    ) -> () => {
        let texture = on_target(target);
        hook.sited(over_buffer(texture, stored, buffer, span(offset, size)))
    };
    glTextureBufferRange(texture: u32, stored: u32, buffer: u32, offset: isize, size: isize) -> ()
        => {
        let texture = by_name(texture);
        hook.sited(over_buffer(texture, stored, buffer, span(offset, size)))
    };
    glTextureBufferRangeEXT(
        texture: u32, target: u32, stored: u32, buffer: u32, offset: isize, size: isize,
    ) -> () => {
        let texture = by_name_as(texture, target);
        hook.sited(over_buffer(texture, stored, buffer, span(offset, size)))
    };

    glTexStorageMem1DEXT(
        target: u32, levels: i32, stored: u32, width: i32, memory: u32, offset: u64,
    ) -> () => hook.state(import(on_target(target)));
    glTextureStorageMem1DEXT(
        texture: u32, levels: i32, stored: u32, width: i32, memory: u32, offset: u64,
    ) -> () => hook.state(import(by_name(texture)));
    glTexStorageMem2DEXT(
        target: u32, levels: i32, stored: u32, width: i32, height: i32, memory: u32, offset: u64,
    ) -> () => hook.state(import(on_target(target)));
    glTextureStorageMem2DEXT(
        texture: u32, levels: i32, stored: u32, width: i32, height: i32, memory: u32, offset: u64,
    ) -> () => hook.state(import(by_name(texture)));
    glTexStorageMem3DEXT(
        target: u32, levels: i32, stored: u32, width: i32, height: i32, depth: i32, memory: u32,
        offset: u64,
    ) -> () => hook.state(import(on_target(target)));
    glTextureStorageMem3DEXT(
        texture: u32, levels: i32, stored: u32, width: i32, height: i32, depth: i32, memory: u32,
        offset: u64,
    ) -> () => hook.state(import(by_name(texture)));
    glEGLImageTargetTexture2DOES(target: u32, image: Pointer) -> ()
        => hook.state(import(on_target(target)));
    glEGLImageTargetTexStorageEXT(target: u32, image: Pointer, list: Pointer) -> ()
        => hook.state(import(on_target(target)));
    glEGLImageTargetTextureStorageEXT(texture: u32, image: Pointer, list: Pointer) -> ()
        => hook.state(import(by_name(texture)));
    eglBindTexImage(display: Pointer, surface: Pointer, buffer: i32) -> u32
        => hook.unchecked(import(on_target(TEXTURE_2D)));
    glXBindTexImageEXT(display: Pointer, drawable: Pointer, buffer: i32, list: Pointer) -> () => {
        // The drawable decides which of the two it is.
        record(NO_SITE, 0, import(on_target(TEXTURE_RECTANGLE)));
        hook.unchecked(import(on_target(TEXTURE_2D)))
    };
    glVDPAURegisterVideoSurfaceNV | glVDPAURegisterOutputSurfaceNV(
        surface: Pointer, target: u32, count: i32, textures: *const u32,
    ) -> Pointer => {
        for texture in list(count, textures) {
            record(NO_SITE, 0, import(by_name_as(texture, target)));
        }
        (hook.real)()
    };

    eglCreateImage | eglCreateImageKHR(
        display: Pointer, context: Pointer, target: u32, buffer: Pointer, list: Pointer,
    ) -> Pointer => match target {
        EGL_GL_TEXTURE_2D..=EGL_GL_TEXTURE_CUBE_MAP_NEGATIVE_Z
            => hook.unchecked(Call::ExposeTexture { texture: buffer as u32 }),
        _ => (hook.real)(),
    };
    glGetTextureHandleARB | glGetTextureHandleNV(texture: u32) -> u64
        => hook.state(Call::ExposeTexture { texture });
    glGetImageHandleARB | glGetImageHandleNV(
        texture: u32, level: i32, layered: u8, layer: i32, format: u32,
    ) -> u64 => hook.state(Call::ExposeTexture { texture });
}
