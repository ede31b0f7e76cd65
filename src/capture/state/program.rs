//! Shader and program objects, and the state that a linked program holds.

use std::cell::OnceCell;
use std::ops::Range;
use std::rc::Rc;

use foldhash::HashMap;

use crate::capture::kernel::{Analysed, Sources};
use crate::capture::protocol::{DriverFacts, Linked, Resource, SiteId};
use crate::gpu::{self, ProgramResources};
use crate::model::{BlockTarget, Driver, Identity, Limits, Member, Reflection, Uniform};

/// No more names than this are kept of those that a program was asked for in vain.
const MOST_MISSING_NAMES: usize = 64;

#[derive(Default)]
pub struct Program {
    pub name: u32,
    pub label: Option<String>,
    pub is_deleted: bool,
    /// What the last link that succeeded made. It stays in use when a later one fails.
    pub executable: Option<Executable>,
    pub failed_link: Option<FailedLink>,
}

impl Program {
    pub fn computes(&self) -> bool {
        match (&self.executable, &self.failed_link) {
            (_, Some(failed)) => failed.computes,
            (Some(executable), None) => executable.sources.is_some(),
            (None, None) => false,
        }
    }
}

pub struct FailedLink {
    pub site: SiteId,
    pub log: String,
    pub computes: bool,
}

/// The unit or binding point of an image, a sampler or a block.
#[derive(Clone, Copy)]
pub struct Unit {
    pub index: u32,
    /// Whether a call chose it.
    pub is_assigned: bool,
}

/// A uniform in no block that is no image or sampler, or an array of them.
pub struct LooseUniform {
    pub member: Member,
    pub locations: Range<i32>,
    /// For each element.
    pub are_set: Vec<bool>,
}

impl LooseUniform {
    /// The name of each element, and whether a call has set it.
    pub fn elements(&self) -> impl Iterator<Item = (String, bool)> {
        let name = |index| match self.member.name.strip_suffix("[0]") {
            Some(array) => format!("{array}[{index}]"),
            None => self.member.name.clone(),
        };
        (0..).map(name).zip(self.are_set.iter().copied())
    }
}

#[derive(Clone, Copy)]
enum AtLocation {
    Unit(usize),
    Uniform(usize),
}

pub struct Executable {
    /// `None` for a program that draws.
    pub sources: Option<Sources>,
    pub driver: Option<Rc<Driver>>,
    pub limits: Option<Limits>,
    pub reflection: Reflection,
    /// For each of the reflection's images and samplers, and then each of its blocks.
    pub units: Vec<Unit>,
    pub uniforms: Vec<LooseUniform>,
    /// The uniforms, or parts of them, that lack a value. Setting another one empties the cell.
    pub unset: OnceCell<Vec<Uniform>>,
    locations: HashMap<i32, AtLocation>,
    /// Counts the calls that set a uniform.
    pub changes: u64,
    /// The names for which `glGetUniformLocation` gave -1.
    pub missing_names: Vec<(String, SiteId)>,
    /// The link that made it, if that undid the uniforms of an earlier one.
    pub reset_at: Option<SiteId>,
    /// The locations of its vertex attributes.
    pub inputs: Vec<u32>,
    /// Filled in when it first runs.
    pub analysed: OnceCell<Rc<Analysed>>,
}

impl Executable {
    pub fn new(linked: &Linked, sources: Option<Sources>) -> Self {
        let resources = Resources::of(linked);
        let reflection = gpu::reflect(&resources, linked.local_size);
        let mut locations = HashMap::default();
        let mut indices = Vec::new();
        for opaque in &reflection.opaques {
            locations.insert(opaque.location, AtLocation::Unit(indices.len()));
            indices.push(resources.first_unit(&opaque.name));
        }
        indices.extend(reflection.blocks.iter().map(|block| block.binding));
        let mut uniforms = Vec::new();
        for member in &reflection.uniforms {
            let first = resources.location(&member.name);
            let own = first..first.saturating_add(member.len.max(1) as i32);
            locations.extend((own.clone()).map(|at| (at, AtLocation::Uniform(uniforms.len()))));
            uniforms.push(LooseUniform {
                member: member.clone(),
                are_set: vec![false; own.len()],
                locations: own,
            });
        }
        let inputs = (0..resources.count(glow::PROGRAM_INPUT))
            .map(|index| resources.property(glow::PROGRAM_INPUT, index, glow::LOCATION));
        let driver = linked.driver.as_ref().map(driver);
        let unassigned = |index| Unit {
            index,
            is_assigned: false,
        };
        Self {
            sources,
            limits: driver.as_ref().map(Driver::dispatch_limits),
            driver: driver.map(Rc::new),
            units: indices.into_iter().map(unassigned).collect(),
            uniforms,
            unset: OnceCell::new(),
            locations,
            changes: 0,
            missing_names: Vec::new(),
            reset_at: None,
            inputs: inputs.filter_map(|at| at.try_into().ok()).collect(),
            reflection,
            analysed: OnceCell::new(),
        }
    }

    /// `integers` are the values, where the call is one that can choose units.
    pub fn set_uniform(&mut self, location: i32, count: usize, integers: &[i32]) {
        self.changes += 1;
        if let Some(&AtLocation::Uniform(index)) = self.locations.get(&location) {
            let uniform = &mut self.uniforms[index];
            let first = (location - uniform.locations.start) as usize;
            for is_set in uniform.are_set.iter_mut().skip(first).take(count) {
                if !std::mem::replace(is_set, true) {
                    self.unset.take();
                }
            }
            return;
        }
        for (location, &unit) in (location..=i32::MAX).zip(integers) {
            match self.locations.get(&location) {
                Some(&AtLocation::Unit(index)) => self.assign(index, unit as u32),
                _ => break,
            }
        }
    }

    pub fn bind_block(&mut self, interface: u32, index: u32, binding: u32) {
        let target = match interface {
            glow::UNIFORM_BLOCK => BlockTarget::Uniform,
            _ => BlockTarget::Storage,
        };
        let mut blocks = self.reflection.blocks.iter();
        if let Some(at) = blocks.position(|block| (block.target, block.index) == (target, index)) {
            self.assign(self.reflection.opaques.len() + at, binding);
        }
    }

    fn assign(&mut self, slot: usize, index: u32) {
        self.units[slot] = Unit {
            index,
            is_assigned: true,
        };
    }

    pub fn uniform_at(&self, location: i32) -> Option<&Member> {
        match *self.locations.get(&location)? {
            AtLocation::Uniform(index) => Some(&self.uniforms[index].member),
            AtLocation::Unit(_) => None,
        }
    }

    pub fn note_missing(&mut self, name: &str, site: SiteId) {
        let is_new = self.missing_names.iter().all(|(known, _)| *known != name);
        if is_new && self.missing_names.len() < MOST_MISSING_NAMES {
            self.missing_names.push((name.to_owned(), site));
        }
    }
}

fn driver(facts: &DriverFacts) -> Driver {
    let limits = facts.limits.iter();
    Driver {
        identity: Identity {
            vendor: facts.vendor.clone(),
            renderer: facts.renderer.clone(),
            version: facts.version.clone(),
        },
        limits: limits.map(|at| (at.name.clone(), at.value)).collect(),
        extensions: facts.extensions.iter().cloned().collect(),
        ..Driver::default()
    }
}

/// The answers that the layer got to GL's program interface queries.
struct Resources<'a> {
    by_interface: HashMap<u32, Vec<&'a Resource>>,
    /// An array is listed without its `[0]`.
    uniforms: HashMap<&'a str, &'a Resource>,
}

fn property_of(resource: &Resource, name: u32) -> i32 {
    let found = resource.properties.iter().find(|found| found.name == name);
    found.map_or(-1, |found| found.value)
}

impl<'a> Resources<'a> {
    fn of(linked: &'a Linked) -> Self {
        let mut by_interface: HashMap<u32, Vec<_>> = HashMap::default();
        let mut uniforms = HashMap::default();
        for resource in &linked.resources {
            let list = by_interface.entry(resource.interface).or_default();
            list.push(resource);
            if resource.interface == glow::UNIFORM {
                let name = &resource.name;
                uniforms.insert(name.strip_suffix("[0]").unwrap_or(name), resource);
            }
        }
        Self {
            by_interface,
            uniforms,
        }
    }

    fn get(&self, interface: u32, index: u32) -> Option<&Resource> {
        let list = self.by_interface.get(&interface)?;
        list.get(index as usize).copied()
    }

    /// The uniform that a name such as `maps[2]` is part of, and which element it is.
    fn element(&self, name: &str) -> Option<(&Resource, usize)> {
        let (array, index) = match name.strip_suffix(']').and_then(|at| at.rsplit_once('[')) {
            Some((array, index)) => (array, index.parse().ok()?),
            None => (name, 0),
        };
        Some((self.uniforms.get(array)?, index))
    }

    /// The unit that an image or a sampler has right after the link.
    fn first_unit(&self, name: &str) -> u32 {
        let unit = self
            .element(name)
            .and_then(|(uniform, index)| uniform.list.get(index));
        unit.map_or(0, |unit| *unit as u32)
    }
}

impl ProgramResources for Resources<'_> {
    fn count(&self, interface: u32) -> u32 {
        self.by_interface.get(&interface).map_or(0, Vec::len) as u32
    }

    fn property(&self, interface: u32, index: u32, property: u32) -> i32 {
        let resource = self.get(interface, index);
        resource.map_or(-1, |resource| property_of(resource, property))
    }

    fn name(&self, interface: u32, index: u32) -> String {
        let resource = self.get(interface, index);
        resource.map_or_else(String::new, |resource| resource.name.clone())
    }

    fn members(&self, interface: u32, index: u32) -> Vec<u32> {
        let members = self.get(interface, index).into_iter();
        let members = members.flat_map(|block| &block.list);
        members.map(|member| *member as u32).collect()
    }

    fn location(&self, name: &str) -> i32 {
        self.element(name).map_or(-1, |(uniform, index)| {
            property_of(uniform, glow::LOCATION) + index as i32
        })
    }
}
