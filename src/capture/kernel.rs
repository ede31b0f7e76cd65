//! The compute shaders that a program dispatches.
//!
//! A kernel is a source text, however often it is linked and in however many processes. So a
//! program that builds its shaders anew for each level gets no more cases or findings for that.

use std::cell::Cell;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use foldhash::{HashMap, HashSet};

use super::protocol::SiteId;
use super::source::{self, Order, Understood};
use crate::model::{BlockTarget, Driver, Finding, Interface, Reflection, Role, Variable};
use crate::plan;

/// The text of each compute shader of a program, or why it is not known.
pub type Sources = Result<Vec<Rc<str>>, &'static str>;

/// With these, a shader reaches memory that is bound nowhere.
const BINDLESS: [&str; 4] = [
    "GL_ARB_bindless_texture",
    "GL_NV_bindless_texture",
    "GL_NV_shader_buffer_load",
    "GL_NV_shader_buffer_store",
];
const LONGEST_NAME: usize = 60;

pub struct Kernel {
    pub id: usize,
    /// The program's label, or else a number. Its files and cases are named after it.
    pub name: String,
    /// Where each source is saved, if a case or a finding needs it.
    pub files: Vec<(PathBuf, Rc<str>)>,
    /// Without this, what it does to each variable is unknown, and its bindings are not judged.
    pub understood: Result<Understood, String>,
    /// Why no case can be made of it.
    pub obstacle: Option<String>,
    /// Whether any of its dispatches may have had groups to run.
    pub has_run: Cell<bool>,
    /// The last dispatch that had none, and its counts.
    pub idle: Cell<Option<(SiteId, [u32; 3])>>,
}

impl Kernel {
    pub fn allows(&self, finding: &Finding) -> bool {
        (self.understood.as_ref()).is_ok_and(|source| source.allows(finding))
    }

    /// What is not understood is taken to need no order. A replay then checks its outputs.
    pub fn order(&self) -> Order {
        (self.understood.as_ref()).map_or(Order::Irrelevant, |source| source.order)
    }
}

pub struct Kernels {
    folder: PathBuf,
    pub all: Vec<Rc<Kernel>>,
    by_source: HashMap<Vec<Rc<str>>, usize>,
    names: HashSet<String>,
}

impl Kernels {
    pub fn new(folder: &Path) -> Self {
        Self {
            folder: folder.to_owned(),
            all: Vec::new(),
            by_source: HashMap::default(),
            names: HashSet::default(),
        }
    }

    pub fn find(&mut self, sources: &Sources, label: Option<&str>, driver: &Driver) -> Rc<Kernel> {
        let known = sources.as_ref().ok();
        if let Some(&id) = known.and_then(|texts| self.by_source.get(texts)) {
            return Rc::clone(&self.all[id]);
        }
        let (id, name) = (self.all.len(), self.free_name(label));
        self.by_source
            .extend(known.map(|texts| (texts.clone(), id)));
        let path = |index| match index {
            0 => self.folder.join(format!("{name}.comp")),
            _ => self.folder.join(format!("{name}.{index}.comp")),
        };
        let texts = known.into_iter().flatten().cloned();
        let files: Vec<_> = (0..).map(path).zip(texts).collect();
        let uses = |extension: &&str| {
            let mut texts = files.iter().map(|(_, text)| text);
            driver.extensions.contains(*extension) && texts.any(|text| text.contains(extension))
        };
        let obstacle = match sources {
            Err(reason) => Some((*reason).to_owned()),
            Ok(_) => (BINDLESS.into_iter().find(uses)).map(|name| format!("it uses {name}")),
        };
        let understood = match &obstacle {
            Some(obstacle) => Err(obstacle.clone()),
            None => source::understand(&files, driver),
        };
        self.all.push(Rc::new(Kernel {
            id,
            name,
            files,
            understood,
            obstacle,
            has_run: Cell::new(false),
            idle: Cell::new(None),
        }));
        Rc::clone(&self.all[id])
    }

    /// A name that is safe in a path, and that no other kernel has in any case of letters.
    fn free_name(&mut self, label: Option<&str>) -> String {
        let words = label
            .unwrap_or_default()
            .split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
        let mut stem = words.join("-");
        stem.truncate(LONGEST_NAME);
        let mut name = match stem.is_empty() {
            true => format!("shader-{}", self.all.len() + 1),
            false => stem,
        };
        while !self.names.insert(name.to_lowercase()) {
            name = format!("{name}-{}", self.all.len() + 1);
        }
        name
    }
}

/// A linked program's variables, with all that is known of them.
pub struct Analysed {
    /// `None` for a program that draws.
    pub kernel: Option<Rc<Kernel>>,
    pub interface: Interface,
    /// For each variable that is active: its place among the reflection's images and samplers,
    /// and after those its blocks.
    pub slots: Vec<Option<usize>>,
}

impl Analysed {
    pub fn new(kernel: Option<Rc<Kernel>>, reflection: &Reflection) -> Self {
        let understood = kernel.as_ref().and_then(|it| it.understood.as_ref().ok());
        let declared = understood.map(|source| source.declared.clone());
        let interface = plan::interface::join(declared.unwrap_or_default(), reflection);
        let variables = interface.variables.iter();
        Self {
            slots: variables.map(|it| slot_of(it, reflection)).collect(),
            kernel,
            interface,
        }
    }
}

fn slot_of(variable: &Variable, reflection: &Reflection) -> Option<usize> {
    let target = match variable.role {
        Role::Image { .. } | Role::Sampler { .. } => {
            let mut opaques = reflection.opaques.iter();
            return opaques.position(|opaque| opaque.name == variable.name);
        }
        Role::Storage(_) => BlockTarget::Storage,
        Role::Uniform(_) => BlockTarget::Uniform,
        Role::Counters(_) => BlockTarget::Counters,
    };
    let block = reflection.blocks.iter().position(|block| {
        block.target == target
            && match target {
                BlockTarget::Counters => Some(block.binding) == variable.binding,
                _ => block.name == variable.name,
            }
    });
    Some(reflection.opaques.len() + block?)
}
