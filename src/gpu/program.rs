//! A compute program: building it, binding by name, and dispatching.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ops::Range;

use glow::HasContext;

use super::reflect::reflect;
use super::uniforms::Uniforms;
use super::{Buffer, Context, Texture, enums};
use crate::model::{
    BlockTarget, BuildLog, Format, Numeric, Phase, Reflection, Result, Role, UniformValue, failed,
};

#[derive(Clone, Copy)]
pub enum Launch<'a> {
    /// Groups, and the size of each, which matters for `local_size_variable`.
    Groups([u32; 3], [u32; 3]),
    Indirect(&'a Buffer, usize),
}

#[derive(Clone, Copy)]
enum Unit {
    Image(u32),
    Sampler(u32, u32),
    Block(BlockTarget, u32),
}

pub struct Program {
    context: Context,
    name: glow::Program,
    reflection: Reflection,
    /// Every variable has a unit to itself, whatever the source says.
    units: HashMap<String, Unit>,
    uniforms: RefCell<Uniforms>,
}

impl Program {
    /// The compiler's complaint about one source, without linking it.
    pub fn compile_log(context: &Context, source: &str) -> Result<Option<String>> {
        Ok(compile(context, source)?
            .map(|shader| unsafe { context.gl().delete_shader(shader) })
            .err())
    }

    pub fn build(context: &Context, sources: &[String]) -> Result<Result<Self, BuildLog>> {
        let gl = context.gl();
        let name = unsafe { gl.create_program() }.map_err(|error| failed!("{error}"))?;
        let (reflection, units, uniforms) = Default::default();
        let mut program = Self {
            context: context.clone(),
            name,
            reflection,
            units,
            uniforms,
        };
        for (index, source) in sources.iter().enumerate() {
            match compile(context, source)? {
                Ok(shader) => unsafe {
                    gl.attach_shader(name, shader);
                    gl.delete_shader(shader);
                },
                Err(text) => {
                    return Ok(Err(BuildLog {
                        source: Some(index),
                        text,
                    }));
                }
            }
        }
        context.enter(Phase::Link);
        unsafe {
            gl.link_program(name);
            if !gl.get_program_link_status(name) {
                return Ok(Err(BuildLog {
                    source: None,
                    text: gl.get_program_info_log(name),
                }));
            }
        }
        context.check()?;
        program.reflection = reflect(context, name);
        program.assign_units();
        context.check().map(|()| Ok(program))
    }

    fn assign_units(&mut self) {
        let gl = self.context.gl();
        let (mut images, mut samplers) = (0.., 0..);
        self.context.use_program(Some(self.name));
        unsafe {
            for opaque in &self.reflection.opaques {
                let unit
                @ (Unit::Image(number) | Unit::Sampler(number, _) | Unit::Block(_, number)) =
                    match opaque.role {
                        Role::Sampler { kind, .. } => {
                            Unit::Sampler(samplers.next().unwrap_or(0), enums::target(kind))
                        }
                        _ => Unit::Image(images.next().unwrap_or(0)),
                    };
                gl.uniform_1_i32(
                    Some(&glow::NativeUniformLocation(opaque.location as u32)),
                    number as i32,
                );
                self.units.insert(opaque.name.clone(), unit);
            }
            for block in &self.reflection.blocks {
                match block.target {
                    BlockTarget::Storage => {
                        gl.shader_storage_block_binding(self.name, block.index, block.index)
                    }
                    BlockTarget::Uniform => {
                        gl.uniform_block_binding(self.name, block.index, block.index)
                    }
                    BlockTarget::Counters => continue,
                }
                self.units
                    .insert(block.name.clone(), Unit::Block(block.target, block.index));
            }
        }
    }

    pub fn reflection(&self) -> &Reflection {
        &self.reflection
    }

    /// Makes it the program in use, with these uniforms and no others.
    pub fn select<'a>(&self, uniforms: impl Iterator<Item = &'a UniformValue>) {
        self.context.use_program(Some(self.name));
        self.uniforms
            .borrow_mut()
            .set(&self.context, self.name.0.get(), uniforms);
    }

    /// The bits of each component of a uniform, as its initialiser left them.
    pub fn initial_value(&self, name: &str, ty: Numeric) -> Vec<u64> {
        self.uniforms
            .borrow_mut()
            .initial(&self.context, self.name.0.get(), name, ty)
    }

    /// Binds an image or a sampler. A variable that the driver dropped is passed over.
    pub fn bind_texture(
        &self,
        variable: &str,
        texture: &Texture,
        level: u32,
        layer: Option<u32>,
        format: Format,
    ) {
        let (gl, format) = (self.context.gl(), enums::internal_format(format));
        let (layered, layer) = (layer.is_none(), layer.unwrap_or(0) as i32);
        unsafe {
            match self.units.get(variable) {
                Some(&Unit::Image(unit)) => {
                    gl.bind_image_texture(
                        unit,
                        Some(texture.name),
                        level as i32,
                        layered,
                        layer,
                        glow::READ_WRITE,
                        format,
                    );
                }
                Some(&Unit::Sampler(unit, _)) => {
                    gl.active_texture(glow::TEXTURE0 + unit);
                    texture.bound();
                }
                _ => {}
            }
        }
    }

    pub fn bind_block(&self, variable: &str, buffer: &Buffer, range: Range<usize>) {
        if let Some(&Unit::Block(target, unit)) = self.units.get(variable) {
            self.bind_range(target, unit, buffer, range);
        }
    }

    /// Counters keep the binding point that the source gives them.
    pub fn bind_range(&self, target: BlockTarget, unit: u32, buffer: &Buffer, range: Range<usize>) {
        // GL refuses an empty range. One byte holds no element either.
        let (offset, size) = (range.start as i32, range.len().max(1) as i32);
        unsafe {
            self.context
                .gl()
                .bind_buffer_range(target.gl(), unit, Some(buffer.name), offset, size)
        }
    }

    /// Leaves nothing of an earlier dispatch on a variable's unit.
    pub fn unbind(&self, variable: &str) {
        let gl = self.context.gl();
        unsafe {
            match self.units.get(variable) {
                Some(&Unit::Image(unit)) => {
                    gl.bind_image_texture(unit, None, 0, false, 0, glow::READ_ONLY, glow::R8)
                }
                Some(&Unit::Sampler(unit, target)) => {
                    gl.active_texture(glow::TEXTURE0 + unit);
                    gl.bind_texture(target, None);
                }
                Some(&Unit::Block(target, unit)) => gl.bind_buffer_base(target.gl(), unit, None),
                None => {}
            }
        }
    }

    pub fn launch(&self, launch: Launch) {
        self.context.enter(Phase::Dispatch);
        let gl = self.context.gl();
        unsafe {
            match launch {
                // A program has a variable size only where the extension exists.
                Launch::Groups([x, y, z], _) if self.reflection.local_size.is_some() => {
                    gl.dispatch_compute(x, y, z)
                }
                Launch::Groups([x, y, z], [w, h, d]) => {
                    (self.context.extra().dispatch_group_size)(x, y, z, w, h, d)
                }
                Launch::Indirect(buffer, offset) => {
                    buffer.bound(glow::DISPATCH_INDIRECT_BUFFER);
                    gl.dispatch_compute_indirect(offset as i32);
                }
            }
        }
    }
}

fn compile(context: &Context, source: &str) -> Result<Result<glow::Shader, String>> {
    context.enter(Phase::Compile);
    let gl = context.gl();
    unsafe {
        let shader = gl
            .create_shader(glow::COMPUTE_SHADER)
            .map_err(|error| failed!("{error}"))?;
        gl.shader_source(shader, source);
        gl.compile_shader(shader);
        if gl.get_shader_compile_status(shader) {
            return Ok(Ok(shader));
        }
        let log = gl.get_shader_info_log(shader);
        gl.delete_shader(shader);
        // Some drivers also send the log as debug output.
        let _ = context.check();
        Ok(Err(log))
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        self.context.use_program(None);
        unsafe { self.context.gl().delete_program(self.name) }
    }
}
