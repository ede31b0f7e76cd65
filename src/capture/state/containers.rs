//! The objects that only refer to others: framebuffers, vertex arrays and program pipelines.
//! Contexts do not share them.

use foldhash::HashMap;

use super::buffer::Buffer;
use super::memory::{Part, Shared};
use super::program::Program;
use super::texture::Texture;

pub struct Attachment {
    pub texture: Shared<Texture>,
    pub level: u32,
    pub layer: Option<u32>,
}

impl Attachment {
    pub fn part(&self) -> Option<Part> {
        self.texture.borrow().layer(self.level, self.layer)
    }
}

pub struct Framebuffer {
    /// Renderbuffers are left out, since no shader can see one.
    pub attachments: HashMap<u32, Attachment>,
    pub draw_buffers: Vec<u32>,
    pub read_buffer: u32,
}

impl Default for Framebuffer {
    fn default() -> Self {
        Self {
            attachments: HashMap::default(),
            draw_buffers: vec![glow::COLOR_ATTACHMENT0],
            read_buffer: glow::COLOR_ATTACHMENT0,
        }
    }
}

impl Framebuffer {
    /// What colour is drawn to: one of the draw buffers, or all.
    pub fn colour(&self, only: Option<i32>) -> impl Iterator<Item = &Attachment> {
        let chosen = (0..).zip(&self.draw_buffers);
        chosen
            .filter(move |(index, _)| only.is_none_or(|only| only == *index))
            .filter_map(|(_, point)| self.attachments.get(point))
    }

    pub fn depth_and_stencil(&self) -> impl Iterator<Item = &Attachment> {
        let points = [glow::DEPTH_ATTACHMENT, glow::STENCIL_ATTACHMENT].into_iter();
        points.filter_map(|point| self.attachments.get(&point))
    }

    pub fn read(&self) -> Option<&Attachment> {
        self.attachments.get(&self.read_buffer)
    }
}

pub struct VertexSource {
    pub buffer: Shared<Buffer>,
    pub offset: usize,
    pub stride: usize,
}

#[derive(Default)]
pub struct VertexArray {
    /// A bit for each attribute.
    pub enabled: u64,
    /// The binding of each attribute, where that is not its own index.
    pub bindings: HashMap<u32, u32>,
    pub sources: HashMap<u32, VertexSource>,
    pub elements: Option<Shared<Buffer>>,
}

impl VertexArray {
    /// Where an attribute is fetched from, if it is enabled.
    pub fn source(&self, attribute: u32) -> Option<&VertexSource> {
        let binding = self.bindings.get(&attribute).unwrap_or(&attribute);
        let source = self.sources.get(binding);
        source.filter(|_| self.enabled.unbounded_shr(attribute) & 1 == 1)
    }
}

#[derive(Default)]
pub struct Pipeline {
    /// The program of each stage, by the number of its bit.
    pub stages: [Option<Shared<Program>>; 8],
    /// The one that `glUniform` changes.
    pub active: Option<Shared<Program>>,
}

impl Pipeline {
    pub const VERTEX: usize = glow::VERTEX_SHADER_BIT.ilog2() as usize;
    pub const COMPUTE: usize = glow::COMPUTE_SHADER_BIT.ilog2() as usize;

    /// A stage that the program lacks is left empty.
    pub fn use_stages(&mut self, bits: u32, program: Option<Shared<Program>>) {
        for (stage, used) in self.stages.iter_mut().enumerate() {
            let computes = stage == Self::COMPUTE;
            if bits >> stage & 1 == 1 {
                *used = program
                    .clone()
                    .filter(|program| program.borrow().computes() == computes);
            }
        }
    }
}
