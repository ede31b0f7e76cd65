//! Reads buffers, textures and uniforms for glassay, and leaves GL's state as it was.
//!
//! Desktop GL has a call for each. OpenGL ES has neither `glGetBufferSubData` nor `glGetTexImage`,
//! so there a buffer is copied to one that can be mapped, and a texture is read as a framebuffer.

use std::ffi::CString;

use crate::driver::*;
use crate::inspect::{COMPUTE_SHADER, is_es, is_nvidia};
use crate::protocol::{LevelRead, Span, UNIFORM_BYTES, UniformKind, UniformRead};

const ALL_BARRIER_BITS: u32 = u32::MAX;
/// The two copy targets are also the names of their bindings.
const COPY_READ_BUFFER: u32 = 0x8F36;
const COPY_WRITE_BUFFER: u32 = 0x8F37;
const PIXEL_PACK_BUFFER: u32 = 0x88EB;
const PIXEL_PACK_BUFFER_BINDING: u32 = 0x88ED;
const READ_FRAMEBUFFER: u32 = 0x8CA8;
const READ_FRAMEBUFFER_BINDING: u32 = 0x8CAA;
const STREAM_READ: u32 = 0x88E1;
const MAP_READ_BIT: u32 = 1;
const COLOR_ATTACHMENT0: u32 = 0x8CE0;
const DEPTH_ATTACHMENT: u32 = 0x8D00;
const DEPTH_COMPONENT: u32 = 0x1902;
const TEXTURE_2D: u32 = 0x0DE1;
const TEXTURE_CUBE_MAP: u32 = 0x8513;
const TEXTURE_COMPRESSED_IMAGE_SIZE: u32 = 0x86A0;
const FIRST_CUBE_FACE: u32 = 0x8515;
/// `GL_TEXTURE_WIDTH`, `GL_TEXTURE_HEIGHT` and `GL_TEXTURE_DEPTH`.
const TEXTURE_SIZE: [u32; 3] = [0x1000, 0x1001, 0x8071];

/// Each texture target, with the name of its binding.
const TEXTURE_BINDINGS: [(u32, u32); 8] = [
    (0x0DE0, 0x8068), // 1D
    (TEXTURE_2D, 0x8069),
    (0x806F, 0x806A), // 3D
    (0x8C18, 0x8C1C), // 1D array
    (0x8C1A, 0x8C1D), // 2D array
    (TEXTURE_CUBE_MAP, 0x8514),
    (0x9009, 0x900A), // cube array
    (0x84F5, 0x84F6), // rectangle
];

/// The values of `glPixelStore` under which texels are packed with no gaps.
const TIGHT_PACKING: [(u32, i32); 8] = [
    (0x0D00, 0), // GL_PACK_SWAP_BYTES
    (0x0D02, 0), // GL_PACK_ROW_LENGTH
    (0x0D03, 0), // GL_PACK_SKIP_ROWS
    (0x0D04, 0), // GL_PACK_SKIP_PIXELS
    (0x0D05, 1), // GL_PACK_ALIGNMENT
    (0x806B, 0), // GL_PACK_SKIP_IMAGES
    (0x806C, 0), // GL_PACK_IMAGE_HEIGHT
    (0x8758, 0), // GL_PACK_INVERT_MESA
];

/// A binding that the layer has changed. Dropping it puts the program's object back.
struct Rebound {
    bind: unsafe fn(u32, u32),
    target: u32,
    before: u32,
}

impl Rebound {
    fn new(bind: unsafe fn(u32, u32), target: u32, binding: u32, object: u32) -> Self {
        let before = integer(binding) as u32;
        // SAFETY: binding takes no pointer.
        unsafe { bind(target, object) };
        Self {
            bind,
            target,
            before,
        }
    }
}

impl Drop for Rebound {
    fn drop(&mut self) {
        // SAFETY: binding takes no pointer.
        unsafe { (self.bind)(self.target, self.before) };
    }
}

/// The pixel-store settings that the layer has changed, with the program's values.
struct TightPacking(Vec<(u32, i32)>);

impl TightPacking {
    fn new() -> Self {
        let mut changed = Vec::new();
        for (name, tight) in TIGHT_PACKING {
            let before = integer(name);
            // A context that lacks a setting answers with an error.
            if take_error() == 0 && before != tight {
                // SAFETY: it takes no pointer.
                unsafe { glPixelStorei(name, tight) };
                changed.push((name, before));
            }
        }
        Self(changed)
    }
}

impl Drop for TightPacking {
    fn drop(&mut self) {
        for &(name, before) in &self.0 {
            // SAFETY: it takes no pointer.
            unsafe { glPixelStorei(name, before) };
        }
    }
}

/// `None` where memory is short, which must not end the program.
fn zeroed(len: usize) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(len).ok()?;
    bytes.resize(len, 0);
    Some(bytes)
}

pub fn buffer(buffer: u32, Span { offset, size }: Span) -> Option<Vec<u8>> {
    let mut bytes = zeroed(size as usize)?;
    // SAFETY: `bytes` has the size that is read, and so has the mapping that it is copied from.
    unsafe {
        // Binding a name that is no longer in use would make a new buffer.
        if glIsBuffer(buffer) == 0 {
            return None;
        }
        glMemoryBarrier(ALL_BARRIER_BITS);
        let _source = Rebound::new(glBindBuffer, COPY_READ_BUFFER, COPY_READ_BUFFER, buffer);
        // NVIDIA moves a buffer that is read directly to the host's memory, and logs that.
        if !is_es() && !is_nvidia() {
            glGetBufferSubData(COPY_READ_BUFFER, offset, size, bytes.as_mut_ptr());
            return Some(bytes);
        }
        let mut copy = 0;
        glGenBuffers(1, &raw mut copy);
        let _copy = Rebound::new(glBindBuffer, COPY_WRITE_BUFFER, COPY_WRITE_BUFFER, copy);
        glBufferData(COPY_WRITE_BUFFER, size, std::ptr::null(), STREAM_READ);
        glCopyBufferSubData(COPY_READ_BUFFER, COPY_WRITE_BUFFER, offset, 0, size);
        let mapped = glMapBufferRange(COPY_WRITE_BUFFER, 0, size, MAP_READ_BIT);
        if !mapped.is_null() {
            mapped.copy_to_nonoverlapping(bytes.as_mut_ptr(), bytes.len());
            glUnmapBuffer(COPY_WRITE_BUFFER);
        }
        glDeleteBuffers(1, &raw const copy);
    }
    Some(bytes)
}

pub fn level(read: &LevelRead) -> Option<Vec<u8>> {
    let [width, height, depth] = read.size.map(|side| side as usize);
    let slice_bytes = match read.compressed_bytes {
        Some(_) if is_es() => return None,
        Some(bytes) => bytes.checked_div(depth)?,
        None => width * height * read.texel_bytes,
    };
    let mut bytes = zeroed(slice_bytes * depth).filter(|bytes| !bytes.is_empty())?;
    let (_, binding) = TEXTURE_BINDINGS
        .into_iter()
        .find(|(target, _)| *target == read.target)?;
    // SAFETY: neither takes a pointer.
    unsafe {
        if glIsTexture(read.texture) == 0 {
            return None;
        }
        glMemoryBarrier(ALL_BARRIER_BITS);
    }
    let _packing = TightPacking::new();
    let _pack = Rebound::new(
        glBindBuffer,
        PIXEL_PACK_BUFFER,
        PIXEL_PACK_BUFFER_BINDING,
        0,
    );
    if is_es() {
        read_as_framebuffer(read, bytes.chunks_mut(slice_bytes));
        return Some(bytes);
    }
    let _texture = Rebound::new(glBindTexture, read.target, binding, read.texture);
    if read.target == TEXTURE_CUBE_MAP {
        for (face, slice) in (FIRST_CUBE_FACE..).zip(bytes.chunks_mut(slice_bytes)) {
            get_image(read, face, slice)?;
        }
    } else {
        get_image(read, read.target, &mut bytes)?;
    }
    Some(bytes)
}

fn get_image(read: &LevelRead, target: u32, bytes: &mut [u8]) -> Option<()> {
    let side = |name| {
        let mut side = 0;
        // SAFETY: the answer is one integer.
        unsafe { glGetTexLevelParameteriv(target, read.level, name, &raw mut side) };
        side as usize
    };
    // GL is told of no room, so the size that glassay believes in is checked.
    if read.compressed_bytes.is_some() {
        // SAFETY: the packing is tight, and `bytes` has the size that GL gives the image.
        return (side(TEXTURE_COMPRESSED_IMAGE_SIZE) == bytes.len())
            .then(|| unsafe { glGetCompressedTexImage(target, read.level, bytes.as_mut_ptr()) });
    }
    let texels: usize = TEXTURE_SIZE.map(side).iter().product();
    // SAFETY: the packing is tight, and `bytes` has room for every texel of the level.
    (texels * read.texel_bytes == bytes.len()).then(|| unsafe {
        glGetTexImage(
            target,
            read.level,
            read.pixel_format,
            read.pixel_type,
            bytes.as_mut_ptr(),
        )
    })
}

fn read_as_framebuffer<'a>(read: &LevelRead, slices: impl Iterator<Item = &'a mut [u8]>) {
    let &LevelRead {
        texture,
        level,
        pixel_format,
        pixel_type,
        ..
    } = read;
    let [width, height, _] = read.size.map(|side| side as i32);
    let point = match pixel_format {
        DEPTH_COMPONENT => DEPTH_ATTACHMENT,
        _ => COLOR_ATTACHMENT0,
    };
    let mut framebuffer = 0;
    // SAFETY: one name is made and deleted. The packing is tight, and each slice has room for the
    // rectangle that is read.
    unsafe {
        glGenFramebuffers(1, &raw mut framebuffer);
        let target = READ_FRAMEBUFFER;
        let _bound = Rebound::new(
            glBindFramebuffer,
            target,
            READ_FRAMEBUFFER_BINDING,
            framebuffer,
        );
        for (layer, slice) in (0..).zip(slices) {
            match read.target {
                TEXTURE_2D => glFramebufferTexture2D(target, point, TEXTURE_2D, texture, level),
                TEXTURE_CUBE_MAP => {
                    glFramebufferTexture2D(target, point, FIRST_CUBE_FACE + layer, texture, level)
                }
                _ => glFramebufferTextureLayer(target, point, texture, level, layer as i32),
            }
            glReadPixels(
                0,
                0,
                width,
                height,
                pixel_format,
                pixel_type,
                slice.as_mut_ptr(),
            );
        }
        glDeleteFramebuffers(1, &raw const framebuffer);
    }
}

pub fn uniforms(program: u32, uniforms: &[UniformRead]) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    for uniform in uniforms {
        let get = match uniform.kind {
            UniformKind::Float => glGetUniformfv,
            UniformKind::Double => glGetUniformdv,
            UniformKind::Int => glGetUniformiv,
            UniformKind::Uint => glGetUniformuiv,
            UniformKind::Int64 => glGetUniformi64vARB,
            UniformKind::Uint64 => glGetUniformui64vARB,
        };
        let mut words = [0u64; UNIFORM_BYTES / 8];
        // SAFETY: there is room for a uniform of any type.
        unsafe { get(program, uniform.location, words.as_mut_ptr().cast()) };
        bytes.extend(words.into_iter().flat_map(u64::to_ne_bytes));
    }
    Some(bytes)
}

/// The place among `functions` of the one that a subroutine uniform selects.
pub fn subroutine(program: u32, uniform: &str, functions: &[String]) -> Option<Vec<u8>> {
    let uniform = CString::new(uniform).ok()?;
    // SAFETY: the name is a C string.
    let location =
        unsafe { glGetSubroutineUniformLocation(program, COMPUTE_SHADER, uniform.as_ptr()) };
    if location < 0 {
        return Some(Vec::new());
    }
    let mut selected = 0;
    // SAFETY: the answer is one integer.
    unsafe { glGetUniformSubroutineuiv(COMPUTE_SHADER, location, &raw mut selected) };
    let index_of = |function: &String| {
        let name = CString::new(function.as_str()).ok()?;
        // SAFETY: the name is a C string.
        Some(unsafe { glGetSubroutineIndex(program, COMPUTE_SHADER, name.as_ptr()) })
    };
    let place = (functions.iter()).position(|function| index_of(function) == Some(selected))?;
    Some((place as u32).to_ne_bytes().to_vec())
}
