//! A compute program: building it, binding by name, and dispatching.
//!
//! A case binds resources by name, so the units in the source do not matter, and may even collide.
//! After linking, every active image, sampler and block is given a unit to itself. OpenGL ES
//! cannot move images or storage blocks, so there they stay where the source puts them.

use std::cell::{Cell, RefCell};
use std::ops::Range;

use foldhash::HashMap;
use glow::HasContext;

use super::buffer::Buffer;
use super::context::Context;
use super::current::Current;
use super::enums;
use super::program_queries::{ProgramQueries, compile_log};
use super::reflect::reflect;
use super::texture::Texture;
use super::uniforms::Uniforms;
use crate::model::{
    BlockTarget, BuildLog, Format, Numeric, Phase, Reflection, Result, Role, UniformValue, failed,
};

/// How many work groups to run.
#[derive(Clone, Copy)]
pub enum Launch<'a> {
    /// Groups, and the size of each, which matters for `local_size_variable`.
    Groups([u32; 3], [u32; 3]),
    /// As many as a buffer says at this offset.
    Indirect(&'a Buffer, usize),
}

/// Where a variable's resource is bound.
#[derive(Clone, Copy)]
enum Unit {
    Image(u32),
    Sampler { unit: u32, target: u32 },
    Block { target: BlockTarget, index: u32 },
}

pub struct Program {
    context: Context,
    name: glow::Program,
    reflection: Reflection,
    logs: Vec<BuildLog>,
    /// By the driver's name for each variable.
    units: HashMap<String, Unit>,
    uniforms: RefCell<Uniforms>,
    has_been_launched: Cell<bool>,
}

impl Program {
    /// Whether one source compiles, and the compiler's log. Nothing is linked.
    pub fn compile(context: &Context, source: &str) -> Result<(bool, String)> {
        let gl = context.gl()?;
        let shader = Shader::compile(context, &gl, source)?;
        Ok((shader.compiled, shader.log()))
    }

    /// The inner error is the driver's refusal of the sources.
    pub fn build(context: &Context, sources: &[String]) -> Result<Result<Self, BuildLog>> {
        let gl = context.gl()?;
        // SAFETY: `gl` is current.
        let name = unsafe { gl.create_program() }.map_err(|error| failed!("{error}"))?;
        let mut program = Self {
            context: context.clone(),
            name,
            reflection: Reflection::default(),
            logs: Vec::new(),
            units: HashMap::default(),
            has_been_launched: Cell::new(false),
            uniforms: RefCell::new(Uniforms::new(name)),
        };
        for (index, source) in sources.iter().enumerate() {
            let shader = Shader::compile(context, &gl, source)?;
            let log = BuildLog {
                source: Some(index),
                text: shader.log(),
            };
            if !shader.compiled {
                return Ok(Err(log));
            }
            program.logs.push(log);
            // SAFETY: `gl` is current.
            unsafe { gl.attach_shader(name, shader.name) };
        }

        context.enter(Phase::Link);
        // SAFETY: `gl` is current.
        let linked = unsafe {
            gl.link_program(name);
            gl.get_program_link_status(name)
        };
        let queries = ProgramQueries {
            gl: &gl,
            program: name,
        };
        let log = BuildLog {
            source: None,
            text: queries.link_log(),
        };
        if !linked {
            return Ok(Err(log));
        }
        program.logs.push(log);
        program.logs.retain(|log| !log.text.trim().is_empty());
        context.check()?;

        let local_size = queries.local_size();
        // The query is an error for a variable size, which is how that shows.
        let is_fixed = context.check().is_ok() && local_size[0] > 0;
        program.reflection = reflect(&queries, is_fixed.then_some(local_size));
        program.assign_texture_units(&gl);
        program.assign_block_units(&gl);
        context.check().map(|()| Ok(program))
    }

    fn assign_texture_units(&mut self, gl: &Current) {
        self.context.use_program(gl, Some(self.name));
        // Images and samplers each have their own units.
        let (mut images, mut samplers) = (0, 0);
        for opaque in &self.reflection.opaques {
            let location = glow::NativeUniformLocation(opaque.location as u32);
            if self.context.driver().is_es() && matches!(opaque.role, Role::Image { .. }) {
                let mut unit = [0];
                // SAFETY: `gl` is current, and an image's value is one integer.
                unsafe { gl.get_uniform_i32(self.name, &location, &mut unit) };
                self.units
                    .insert(opaque.name.clone(), Unit::Image(unit[0] as u32));
                continue;
            }
            let (next, unit) = match opaque.role {
                Role::Sampler { kind, .. } => {
                    let unit = Unit::Sampler {
                        unit: samplers,
                        target: enums::target(kind),
                    };
                    (&mut samplers, unit)
                }
                _ => {
                    let unit = Unit::Image(images);
                    (&mut images, unit)
                }
            };
            // SAFETY: `gl` is current.
            unsafe { gl.uniform_1_i32(Some(&location), *next as i32) };
            *next += 1;
            self.units.insert(opaque.name.clone(), unit);
        }
    }

    /// A block's index serves as its binding point.
    fn assign_block_units(&mut self, gl: &Current) {
        for block in &self.reflection.blocks {
            let (target, mut index) = (block.target, block.index);
            // SAFETY: `gl` is current.
            unsafe {
                match target {
                    BlockTarget::Storage if self.context.driver().is_es() => index = block.binding,
                    BlockTarget::Storage => {
                        gl.shader_storage_block_binding(self.name, index, index)
                    }
                    BlockTarget::Uniform => gl.uniform_block_binding(self.name, index, index),
                    // GL has no call that moves them.
                    BlockTarget::Counters => continue,
                }
            }
            self.units
                .insert(block.name.clone(), Unit::Block { target, index });
        }
    }

    pub fn reflection(&self) -> &Reflection {
        &self.reflection
    }

    /// What the compiler and the linker had to say, though they accepted it.
    pub fn logs(&self) -> &[BuildLog] {
        &self.logs
    }

    /// Makes it the program in use, with these uniforms and no others.
    pub fn select<'a>(&self, uniforms: impl Iterator<Item = &'a UniformValue>) {
        let Ok(gl) = self.context.gl() else { return };
        self.context.use_program(&gl, Some(self.name));
        self.uniforms.borrow_mut().set(&gl, uniforms);
    }

    /// The bits of each component of a uniform, as its initialiser left them.
    pub fn initial_value(&self, name: &str, ty: Numeric) -> Vec<u64> {
        match self.context.gl() {
            Ok(gl) => self.uniforms.borrow_mut().initial(&gl, name, ty),
            Err(_) => vec![0; ty.components()],
        }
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
        let name = Some(texture.name_in(&self.context));
        let Ok(gl) = self.context.gl() else { return };
        let (level, format) = (level as i32, enums::internal_format(format));
        let (layered, layer) = (layer.is_none(), layer.unwrap_or(0) as i32);
        let access = glow::READ_WRITE;
        // SAFETY: `gl` is current.
        unsafe {
            match self.units.get(variable) {
                Some(&Unit::Image(unit)) => {
                    gl.bind_image_texture(unit, name, level, layered, layer, access, format)
                }
                Some(&Unit::Sampler { unit, .. }) => {
                    gl.active_texture(glow::TEXTURE0 + unit);
                    gl.bind_texture(enums::target(texture.shape().kind), name);
                }
                Some(Unit::Block { .. }) | None => {}
            }
        }
    }

    /// Binds a storage or uniform block. One that the driver dropped is passed over.
    pub fn bind_block(&self, variable: &str, buffer: &Buffer, range: Range<usize>) {
        if let Some(&Unit::Block { target, index }) = self.units.get(variable) {
            self.bind_range(target, index, buffer, range);
        }
    }

    /// Binds by number, for counters, which keep the binding point that the source gives them.
    pub fn bind_range(&self, target: BlockTarget, unit: u32, buffer: &Buffer, range: Range<usize>) {
        let name = Some(buffer.name_in(&self.context));
        let Ok(gl) = self.context.gl() else { return };
        // GL refuses an empty range. One byte holds no element either.
        let (offset, size) = (range.start as i32, range.len().max(1) as i32);
        // SAFETY: `gl` is current.
        unsafe { gl.bind_buffer_range(enums::block_target(target), unit, name, offset, size) }
    }

    /// Leaves nothing of an earlier dispatch on a variable's unit.
    pub fn unbind(&self, variable: &str) {
        let Ok(gl) = self.context.gl() else { return };
        // SAFETY: `gl` is current.
        unsafe {
            match self.units.get(variable) {
                Some(&Unit::Image(unit)) => {
                    gl.bind_image_texture(unit, None, 0, false, 0, glow::READ_ONLY, glow::R32UI)
                }
                Some(&Unit::Sampler { unit, target }) => {
                    gl.active_texture(glow::TEXTURE0 + unit);
                    gl.bind_texture(target, None);
                }
                Some(&Unit::Block { target, index }) => {
                    gl.bind_buffer_base(enums::block_target(target), index, None)
                }
                None => {}
            }
        }
    }

    /// Dispatches it, after [`Self::select`]. It does not wait.
    pub fn launch(&self, launch: Launch) {
        if !self.has_been_launched.replace(true)
            && let Err(error) = self.finish_compiling()
        {
            self.context.fail_next_check(&error);
        }
        self.context.enter(Phase::Dispatch);
        self.issue(launch);
    }

    /// llvmpipe makes its machine code in a program's first dispatch, which can take minutes. An
    /// indirect dispatch of no groups has it do only that, so that the time counts as compiling.
    fn finish_compiling(&self) -> Result<()> {
        // A variable size cannot be dispatched indirectly.
        if self.context.driver().identity.is_llvmpipe() && self.reflection.local_size.is_some() {
            let no_groups = Buffer::new(&self.context, 12)?;
            no_groups.write(0, &[0; 12]);
            self.context.enter(Phase::Compile);
            self.issue(Launch::Indirect(&no_groups, 0));
        }
        Ok(())
    }

    fn issue(&self, launch: Launch) {
        let Ok(gl) = self.context.gl() else { return };
        let has_fixed_size = self.reflection.local_size.is_some();
        // SAFETY: `gl` is current. A program has a variable size only where the extension exists.
        unsafe {
            match launch {
                Launch::Groups([x, y, z], _) if has_fixed_size => gl.dispatch_compute(x, y, z),
                Launch::Groups([x, y, z], [width, height, depth]) => {
                    (gl.extra().dispatch_group_size)(x, y, z, width, height, depth)
                }
                Launch::Indirect(buffer, offset) => {
                    let name = Some(buffer.name_in(&self.context));
                    gl.bind_buffer(glow::DISPATCH_INDIRECT_BUFFER, name);
                    gl.dispatch_compute_indirect(offset as i32);
                }
            }
        }
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        let Ok(gl) = self.context.gl() else { return };
        // GL may give the name to the next program, which would then seem to be in use already.
        self.context.use_program(&gl, None);
        // SAFETY: `gl` is current.
        unsafe { gl.delete_program(self.name) }
    }
}

/// A shader object. Once attached, GL keeps it for as long as its program.
struct Shader<'a> {
    gl: &'a Current<'a>,
    name: glow::Shader,
    compiled: bool,
}

impl<'a> Shader<'a> {
    fn compile(context: &Context, gl: &'a Current, source: &str) -> Result<Self> {
        context.enter(Phase::Compile);
        // SAFETY: `gl` is current, and glow passes the source with its length.
        let (name, compiled) = unsafe {
            let name = gl
                .create_shader(glow::COMPUTE_SHADER)
                .map_err(|error| failed!("{error}"))?;
            gl.shader_source(name, source);
            gl.compile_shader(name);
            (name, gl.get_shader_compile_status(name))
        };
        if !compiled {
            // Some drivers also send the log as debug output, which is no error of ours.
            let _ = context.check();
        }
        Ok(Self { gl, name, compiled })
    }

    fn log(&self) -> String {
        compile_log(self.gl, self.name)
    }
}

impl Drop for Shader<'_> {
    fn drop(&mut self) {
        // SAFETY: `gl` is current.
        unsafe { self.gl.delete_shader(self.name) }
    }
}
