//! A workspace's resources, each with one copy for the plain run and one for the sanitized run.

use super::object::Object;
use crate::device::job::ResourceId;
use crate::device::reference::Inputs;
use crate::device::traits::Change;
use crate::gpu::Context;
use crate::model::{Contents, Result};
use crate::plan::views::Facts;

/// One of the two runs of a dispatch.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Run {
    Plain,
    Sanitized,
}

pub struct Resource {
    pub facts: Facts,
    plain: Object,
    /// `None` when the sanitizer is off.
    sanitized: Option<Object>,
}

impl Resource {
    pub fn copy(&self, run: Run) -> &Object {
        match (run, &self.sanitized) {
            (Run::Sanitized, Some(sanitized)) => sanitized,
            _ => &self.plain,
        }
    }
}

pub struct Resources {
    context: Context,
    sanitize: bool,
    /// By id. Resources are made in any order, so there may be holes.
    all: Vec<Option<Resource>>,
}

impl Resources {
    pub fn new(context: &Context, sanitize: bool) -> Self {
        Self {
            context: context.clone(),
            sanitize,
            all: Vec::new(),
        }
    }

    pub fn make(&mut self, id: ResourceId, facts: &Facts) -> Result<()> {
        let object = || Object::new(&self.context, facts);
        let resource = Resource {
            facts: facts.clone(),
            plain: object()?,
            sanitized: self.sanitize.then(object).transpose()?,
        };
        if self.all.len() <= id {
            self.all.resize_with(id + 1, || None);
        }
        self.all[id] = Some(resource);
        Ok(())
    }

    pub fn get(&self, id: ResourceId) -> &Resource {
        self.all[id]
            .as_ref()
            .expect("exec makes a resource before it uses it")
    }

    /// Makes the change to each copy.
    pub fn change(&self, id: ResourceId, change: Change) {
        self.change_copy(id, Run::Plain, change);
        if self.sanitize {
            self.change_copy(id, Run::Sanitized, change);
        }
    }

    fn change_copy(&self, id: ResourceId, run: Run, change: Change) {
        match (self.get(id).copy(run), change) {
            (target, Change::CopyFrom(source)) => target.copy_from(self.get(source).copy(run)),
            (Object::Texture(texture), Change::WriteLevel { level, texels }) => {
                texture.write(level, texels);
            }
            (
                Object::Texture(texture),
                Change::WriteRegion {
                    level,
                    region,
                    texels,
                },
            ) => {
                texture.write_region(level, region, texels);
            }
            (Object::Texture(texture), Change::WriteBlocks { level, blocks }) => {
                texture.write_blocks(level, blocks);
            }
            (Object::Texture(texture), Change::FillLevel { level, texel }) => {
                texture.fill(level, texel);
            }
            (Object::Texture(texture), Change::Mipmaps) => texture.generate_mipmaps(),
            (Object::Buffer(buffer), Change::WriteBytes { offset, bytes }) => {
                buffer.write(offset, bytes);
            }
            (Object::Buffer(buffer), Change::FillFrom { offset, byte }) => {
                buffer.fill(offset..buffer.capacity(), u32::from_le_bytes([byte; 4]));
            }
            _ => unreachable!("exec chooses a change by the kind of the resource"),
        }
    }
}

/// One run's copies of the resources, for the reference executor to start from.
pub struct Copies<'a> {
    pub resources: &'a Resources,
    pub run: Run,
}

impl Inputs for Copies<'_> {
    fn facts(&self, resource: ResourceId) -> &Facts {
        &self.resources.get(resource).facts
    }

    fn read(&self, resource: ResourceId, level: u32) -> Result<Contents> {
        let resource = self.resources.get(resource);
        resource.copy(self.run).read(&resource.facts, level)
    }
}
