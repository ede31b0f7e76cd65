//! The objects that the contexts of one share group have in common, by name.

use std::collections::VecDeque;
use std::rc::{Rc, Weak};

use foldhash::HashMap;

use super::buffer::Buffer;
use super::memory::{Shared, shared};
use super::parameters::Parameters;
use super::program::Program;
use super::texture::Texture;
use crate::capture::kernel::Sources;

/// A deleted shader can still be linked for as long as it is attached, which the layer does not
/// report. So the sources of this many are kept.
const DELETED_SHADERS: usize = 1024;

pub struct Shader {
    /// `None` if it was given SPIR-V or a vendor's binary.
    pub source: Option<Rc<str>>,
    is_deleted: bool,
}

impl Shader {
    pub fn of(source: Option<&str>) -> Self {
        Self {
            source: source.map(Rc::from),
            is_deleted: false,
        }
    }
}

#[derive(Default)]
pub struct Objects {
    pub buffers: HashMap<u32, Shared<Buffer>>,
    pub textures: HashMap<u32, Shared<Texture>>,
    pub samplers: HashMap<u32, Shared<Parameters>>,
    pub programs: HashMap<u32, Shared<Program>>,
    /// Those that are, or may be, compute shaders.
    pub shaders: HashMap<u32, Shader>,
    deleted_shaders: VecDeque<u32>,
    /// The buffers that the program reads through a persistent mapping that is not coherent.
    pub incoherent: Vec<Weak<std::cell::RefCell<Buffer>>>,
}

/// The sources of the programs whose binaries a process has saved, by the hash of those.
pub type Binaries = HashMap<u64, Sources>;

// GL makes an object when its name is first used, and so do these. Name 0 is no object.
impl Objects {
    pub fn buffer(&mut self, name: u32) -> Option<Shared<Buffer>> {
        let make = || shared(Buffer::new(name));
        (name != 0).then(|| Rc::clone(self.buffers.entry(name).or_insert_with(make)))
    }

    pub fn texture(&mut self, name: u32, target: u32) -> Option<Shared<Texture>> {
        let make = || shared(Texture::new(name, target));
        (name != 0).then(|| Rc::clone(self.textures.entry(name).or_insert_with(make)))
    }

    pub fn sampler(&mut self, name: u32) -> Option<Shared<Parameters>> {
        (name != 0).then(|| Rc::clone(self.samplers.entry(name).or_default()))
    }

    pub fn program(&mut self, name: u32) -> Option<Shared<Program>> {
        let make = || {
            shared(Program {
                name,
                ..Program::default()
            })
        };
        (name != 0).then(|| Rc::clone(self.programs.entry(name).or_insert_with(make)))
    }

    pub fn delete_shader(&mut self, name: u32) {
        let Some(shader) = self.shaders.get_mut(&name) else {
            return;
        };
        shader.is_deleted = true;
        self.deleted_shaders.push_back(name);
        if self.deleted_shaders.len() > DELETED_SHADERS
            && let Some(oldest) = self.deleted_shaders.pop_front()
            && self.shaders.get(&oldest).is_some_and(|old| old.is_deleted)
        {
            self.shaders.remove(&oldest);
        }
    }

    /// A program keeps its name for as long as it is in use.
    pub fn delete_program(&mut self, name: u32) {
        if let Some(program) = self.programs.get(&name) {
            program.borrow_mut().is_deleted = true;
        }
        self.programs
            .retain(|_, program| !program.borrow().is_deleted || Rc::strong_count(program) > 1);
    }
}
