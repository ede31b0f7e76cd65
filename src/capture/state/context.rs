//! One context: what is bound where, and how a call finds the object that it means.

use std::rc::Rc;

use foldhash::HashMap;

use super::buffer::{BoundRange, Buffer};
use super::containers::{Framebuffer, Pipeline, VertexArray};
use super::failure::Failure;
use super::memory::{Shared, shared, unique};
use super::objects::Objects;
use super::parameters::Parameters;
use super::program::Program;
use super::texture::{Texture, split_target};
use crate::capture::protocol::{SiteId, Texels, Which, WhichTexture};
use crate::model::{Access, Region};
use crate::plan::ordering::Timeline;

/// A place where something is bound for a shader.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Point {
    Buffer { target: u32, index: u32 },
    Image { unit: u32 },
    Texture { unit: u32 },
}

#[derive(Clone)]
pub struct ImageBinding {
    pub texture: Shared<Texture>,
    pub level: u32,
    /// `None` if it is layered.
    pub layer: Option<u32>,
    pub access: Access,
    pub format: u32,
    pub site: SiteId,
}

#[derive(Clone, Default)]
pub struct TextureUnits {
    pub active: u32,
    /// By unit and target.
    pub bound: HashMap<(u32, u32), Shared<Texture>>,
}

#[derive(Default)]
pub struct Context {
    pub id: usize,
    pub objects: Shared<Objects>,
    /// Why its state is no longer known, after which nothing in it is checked.
    pub lost: Option<&'static str>,
    pub is_in_display_list: bool,

    pub buffers: HashMap<u32, Shared<Buffer>>,
    /// By target and index.
    pub ranges: HashMap<(u32, u32), BoundRange>,
    pub images: HashMap<u32, ImageBinding>,
    pub units: TextureUnits,
    /// The texture of name 0 on each target, which is an object like any other.
    pub default_textures: HashMap<u32, Shared<Texture>>,
    pub samplers: HashMap<u32, Shared<Parameters>>,
    /// What each `glPushAttrib` saved of the texture units.
    pub pushed: Vec<Option<TextureUnits>>,

    pub program: Option<Shared<Program>>,
    pub pipeline: u32,
    pub pipelines: HashMap<u32, Pipeline>,
    pub draw_framebuffer: u32,
    pub read_framebuffer: u32,
    pub framebuffers: HashMap<u32, Framebuffer>,
    pub vertex_array: u32,
    pub vertex_arrays: HashMap<u32, VertexArray>,

    pub timeline: Timeline,
    /// Counts the calls that may give a shader other values to read: binds and uploads.
    pub changes: u64,
    /// The last call that failed to bind to each point, until one succeeds.
    pub failed_binds: HashMap<Point, Failure>,
    /// A `glUniform` that failed for want of a current program, until the next draw or dispatch.
    pub stray_uniform: Option<Failure>,
}

/// The texels that a call names.
pub struct Selection {
    pub texture: Shared<Texture>,
    pub level: u32,
    pub region: Region,
}

impl Context {
    pub fn new(objects: Shared<Objects>) -> Self {
        Self {
            id: unique(),
            objects,
            ..Self::default()
        }
    }

    pub fn buffer(&self, which: Which) -> Option<Shared<Buffer>> {
        match which {
            Which::Named { name } => self.objects.borrow_mut().buffer(name),
            Which::Bound { target } => self.bound_buffer(target).cloned(),
        }
    }

    pub fn bound_buffer(&self, target: u32) -> Option<&Shared<Buffer>> {
        match target {
            glow::ELEMENT_ARRAY_BUFFER => self.current_array()?.elements.as_ref(),
            _ => self.buffers.get(&target),
        }
    }

    pub fn current_array(&self) -> Option<&VertexArray> {
        self.vertex_arrays.get(&self.vertex_array)
    }

    /// The array of that name, or else the current one.
    pub fn array_mut(&mut self, name: Option<u32>) -> &mut VertexArray {
        let name = name.unwrap_or(self.vertex_array);
        self.vertex_arrays.entry(name).or_default()
    }

    pub fn named_texture(&self, name: u32) -> Option<Shared<Texture>> {
        self.objects.borrow().textures.get(&name).cloned()
    }

    pub fn bound_texture(&self, unit: u32, target: u32) -> Option<&Shared<Texture>> {
        let bound = self.units.bound.get(&(unit, target));
        bound.or_else(|| self.default_textures.get(&target))
    }

    /// The texture that a call changes or reads, and the face of a cube that it names.
    pub fn texture(&mut self, which: WhichTexture) -> Option<(Shared<Texture>, Option<u32>)> {
        let (unit, target) = match which {
            WhichTexture::Named { name } => return Some((self.named_texture(name)?, None)),
            WhichTexture::NamedAs { name, target } => {
                let (target, face) = split_target(target);
                return Some((self.objects.borrow_mut().texture(name, target)?, face));
            }
            WhichTexture::Bound { target } => (self.units.active, target),
            WhichTexture::OnUnit { unit, target } => (unit, target),
        };
        let (target, face) = split_target(target);
        let texture = match self.units.bound.get(&(unit, target)) {
            Some(bound) => bound,
            None => (self.default_textures.entry(target))
                .or_insert_with(|| shared(Texture::new(0, target))),
        };
        Some((Rc::clone(texture), face))
    }

    pub fn select(&mut self, texels: Texels) -> Option<Selection> {
        let (texture, face) = self.texture(texels.texture)?;
        let level = texels.level as u32;
        let mut region = texture.borrow().layer_region(level, face)?;
        if let Some(size) = texels.size {
            region.size = size.map(|side| side as u32);
            region.start = texels.start.map(|at| at as u32);
            region.start[2] = face.unwrap_or(region.start[2]);
        }
        Some(Selection {
            texture,
            level,
            region,
        })
    }

    pub fn framebuffer_name(&self, which: Which) -> u32 {
        match which {
            Which::Named { name } => name,
            Which::Bound {
                target: glow::READ_FRAMEBUFFER,
            } => self.read_framebuffer,
            Which::Bound { .. } => self.draw_framebuffer,
        }
    }

    pub fn framebuffer(&self, which: Which) -> Option<&Framebuffer> {
        self.framebuffers.get(&self.framebuffer_name(which))
    }

    pub fn framebuffer_mut(&mut self, which: Which) -> &mut Framebuffer {
        let name = self.framebuffer_name(which);
        self.framebuffers.entry(name).or_default()
    }

    /// The program of one stage. `glUseProgram` overrides the pipeline.
    pub fn program_of(&self, stage: usize) -> Option<&Shared<Program>> {
        let of_pipeline = || self.pipelines.get(&self.pipeline)?.stages[stage].as_ref();
        self.program.as_ref().or_else(of_pipeline)
    }

    /// The program that a call names, or else the one that `glUniform` changes.
    pub fn uniform_program(&self, name: Option<u32>) -> Option<Shared<Program>> {
        let active = || self.pipelines.get(&self.pipeline)?.active.clone();
        match name {
            Some(name) => self.objects.borrow().programs.get(&name).cloned(),
            None => self.program.clone().or_else(active),
        }
    }
}
