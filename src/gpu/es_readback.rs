//! Reads a texture back in OpenGL ES, which has no `glGetTexImage`.
//!
//! `glReadPixels` serves only formats that can be drawn to. A sampler can read them all, so a
//! compute shader copies each texel to a buffer as four 32-bit channels, and the CPU packs those
//! into the texture's format again. Every stored value survives that.

use glow::HasContext;

use super::buffer::Buffer;
use super::context::Context;
use super::current::Current;
use super::enums;
use crate::model::es::Feature;
use crate::model::{
    Barriers, Driver, ImageKind, Region, Result, SampledFormat, Scalar, Shape, failed,
};

/// The texels of one dispatch. They keep within the least limits on groups and on a block's size.
const BAND: usize = 1 << 20;
const GROUP_SIZE: usize = 64;

/// One level of `texture`, which must be sampled by the default state. It uses texture unit 0 and
/// storage binding 0, which every dispatch binds anew.
pub(super) fn read(
    context: &Context,
    texture: glow::Texture,
    shape: &Shape,
    level: u32,
) -> Result<Vec<u8>> {
    let gl = context.gl()?;
    let size = shape.level_size(level);
    let count = Region::whole(size).count();
    let buffer = Buffer::new(context, 16 * count.min(BAND))?;
    let source = source(shape, context.driver());
    let program = context.own_program(source, |source| build(&gl, source))?;
    context.use_program(&gl, Some(program));
    context.barrier(Barriers::all());

    let location = |number| Some(glow::NativeUniformLocation(number));
    let [width, height, _] = size;
    // SAFETY: `gl` is current.
    unsafe {
        gl.active_texture(glow::TEXTURE0);
        gl.bind_texture(enums::target(shape.kind), Some(texture));
        let buffer = Some(buffer.name_in(context));
        gl.bind_buffer_base(glow::SHADER_STORAGE_BUFFER, 0, buffer);
        gl.uniform_3_u32(location(0).as_ref(), width, height, level);
    }
    let mut bytes = Vec::with_capacity(count * shape.format.texel_bytes());
    for first in (0..count).step_by(BAND) {
        let len = BAND.min(count - first);
        // SAFETY: `gl` is current. The shader writes `len` texels, and the buffer holds as many.
        unsafe {
            gl.uniform_2_u32(location(1).as_ref(), first as u32, len as u32);
            gl.dispatch_compute(len.div_ceil(GROUP_SIZE) as u32, 1, 1);
        }
        context.barrier(Barriers::all());
        buffer.inspect(0, len, |texels| pack(shape, &texels, &mut bytes))?;
    }
    Ok(bytes)
}

fn source(shape: &Shape, driver: &Driver) -> String {
    let (kind, scalar) = (shape.kind, shape.format.scalar());
    let version = driver.gl_version.min(320);
    let extension = driver
        .extension_for(Feature::CubeArrays)
        .filter(|_| kind == ImageKind::CubeArray)
        .map_or(String::new(), |name| format!("#extension {name} : require"));
    // A cube has no `texelFetch`, so it is sampled towards the texel's centre.
    let texel = match kind {
        ImageKind::Cube => "textureLod(source, towards(at), float(level))",
        ImageKind::CubeArray => "textureLod(source, vec4(towards(at), at.z / 6u), float(level))",
        ImageKind::D2 => "texelFetch(source, ivec2(at), level)",
        _ => "texelFetch(source, ivec3(at), level)",
    };
    let bits = match scalar {
        Scalar::Float => "floatBitsToUint",
        _ => "uvec4",
    };
    let sampler = format!("{}sampler{}", scalar.vector_prefix(), kind.suffix());
    format!(
        "#version {version} es
        {extension}
        layout(local_size_x = {GROUP_SIZE}) in;
        layout(binding = 0) uniform highp {sampler} source;
        layout(std430, binding = 0) writeonly buffer Texels {{ uvec4 texels[]; }};
        layout(location = 0) uniform uvec3 size_and_level;
        layout(location = 1) uniform uvec2 first_and_count;
        vec3 towards(uvec3 at) {{
            vec2 p = (vec2(at.xy) + 0.5) / vec2(size_and_level.xy) * 2.0 - 1.0;
            return vec3[](
                vec3(1, -p.y, -p.x), vec3(-1, -p.y, p.x), vec3(p.x, 1, p.y),
                vec3(p.x, -1, -p.y), vec3(p.x, -p.y, 1), vec3(-p.x, -p.y, -1))[at.z % 6u];
        }}
        void main() {{
            uint id = gl_GlobalInvocationID.x, index = first_and_count.x + id;
            uint width = size_and_level.x, height = size_and_level.y;
            int level = int(size_and_level.z);
            uvec3 at = uvec3(index % width, index / width % height, index / width / height);
            if (id < first_and_count.y) texels[id] = {bits}({texel});
        }}"
    )
}

fn build(gl: &Current, source: &str) -> Result<glow::Program> {
    let refused = |reason| failed!("the driver cannot read this texture back: {reason}");
    // SAFETY: `gl` is current, and glow passes the source with its length.
    unsafe {
        let program = gl.create_program().map_err(refused)?;
        let shader = gl.create_shader(glow::COMPUTE_SHADER).map_err(refused)?;
        gl.shader_source(shader, source);
        gl.compile_shader(shader);
        gl.attach_shader(program, shader);
        gl.link_program(program);
        let log = super::program_queries::compile_log(gl, shader);
        gl.delete_shader(shader);
        if !gl.get_program_link_status(program) {
            gl.delete_program(program);
            return Err(refused(log));
        }
        Ok(program)
    }
}

/// Appends the texels whose channels a sampler read as `sampled`.
fn pack(shape: &Shape, sampled: &[[u32; 4]], bytes: &mut Vec<u8>) {
    let format = shape.format;
    let is_srgb = shape.sampled.is_some_and(SampledFormat::is_srgb);
    let value = |bits: u32| match format.scalar() {
        Scalar::Float => f64::from(f32::from_bits(bits)),
        Scalar::Int => f64::from(bits as i32),
        _ => f64::from(bits),
    };
    let start = bytes.len();
    bytes.resize(start + sampled.len() * format.texel_bytes(), 0);
    for (channels, texel) in sampled
        .iter()
        .zip(bytes[start..].chunks_mut(format.texel_bytes()))
    {
        if format.bits()[0] == 32 {
            texel.copy_from_slice(bytemuck::cast_slice(&channels[..format.channels()]));
            continue;
        }
        let mut colour = channels.map(value);
        if is_srgb {
            colour[..3].iter_mut().for_each(|c| *c = srgb_encoded(*c));
        }
        format.store(colour, texel);
    }
}

/// Undoes the sampler's decoding (OpenGL ES 3.2, 15.1.6).
fn srgb_encoded(linear: f64) -> f64 {
    match linear < 0.003_130_8 {
        true => 12.92 * linear,
        false => 1.055 * linear.powf(1.0 / 2.4) - 0.055,
    }
}
