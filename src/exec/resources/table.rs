//! The resources by name and by id.

use std::path::PathBuf;

use foldhash::HashMap;

use super::hints::Hints;
use super::made::Made;
use super::making::{Maker, require_within_total};
use super::spec::Spec;
use crate::device::{ResourceId, Workspace};
use crate::model::image::padded;
use crate::model::words::suggestion;
use crate::model::{
    Binding, Buffer, Expect, Image, Origin, Result, Variable, Written, bounds, invalid,
};
use crate::plan::groups;
use crate::plan::views::Facts;

struct Resource {
    spec: Spec,
    hints: Hints,
    made: Option<Made>,
}

pub struct Resources {
    /// By id: what is written of each. `None` where all is, or where that is not known.
    pub written: Vec<Option<Written>>,
    /// The files that contents were read from.
    pub files: Vec<PathBuf>,
    /// By id.
    all: Vec<Resource>,
    /// In the order of declaration.
    names: Vec<String>,
    /// A swap exchanges the ids of two names.
    ids: HashMap<String, ResourceId>,
    /// Only the sanitizer sees what a shader writes.
    tracks_writes: bool,
    pub origin: Origin,
    total_bytes: u64,
}

impl Resources {
    pub fn new(tracks_writes: bool, origin: Origin) -> Self {
        Self {
            written: Vec::new(),
            files: Vec::new(),
            all: Vec::new(),
            names: Vec::new(),
            ids: HashMap::default(),
            tracks_writes,
            origin,
            total_bytes: 0,
        }
    }

    pub fn add_image(&mut self, name: &str, image: Image) -> Result<()> {
        self.add(name, Spec::Image(image))
    }

    pub fn add_buffer(&mut self, name: &str, buffer: Buffer) -> Result<()> {
        self.add(name, Spec::Buffer(buffer))
    }

    fn add(&mut self, name: &str, spec: Spec) -> Result<()> {
        if self.ids.contains_key(name) {
            return Err(invalid!("there is already a resource called `{name}`").at(spec.place()));
        }
        self.names.push(name.to_owned());
        self.ids.insert(name.to_owned(), self.all.len());
        self.all.push(Resource {
            spec,
            hints: Hints::default(),
            made: None,
        });
        self.written.push(None);
        Ok(())
    }

    pub fn names(&self) -> Vec<&str> {
        self.names.iter().map(String::as_str).collect()
    }

    pub fn id(&self, name: &str) -> Result<ResourceId> {
        let unknown = || invalid!("unknown resource `{name}`{}", suggestion(name, &self.names));
        self.ids.get(name).copied().ok_or_else(unknown)
    }

    /// The axes of a resource, where its description gives them.
    pub fn stated_axes(&self, name: &str) -> Result<Option<usize>> {
        Ok(match &self.all[self.id(name)?].spec {
            Spec::Image(image) if image.size.is_empty() => None,
            Spec::Image(image) => Some(groups::axes(padded(&image.size))),
            Spec::Buffer(_) => Some(1),
        })
    }

    pub fn swap(&mut self, first: &str, second: &str) -> Result<()> {
        let ids = [self.id(first)?, self.id(second)?];
        self.share_hints_between(ids);
        for (name, id) in [(first, ids[1]), (second, ids[0])] {
            if let Some(slot) = self.ids.get_mut(name) {
                *slot = id;
            }
        }
        Ok(())
    }

    /// Takes note of what a variable says about the resource bound to it.
    pub fn learn(&mut self, variable: &Variable, binding: &Binding) -> Result<()> {
        let id = self.id(&binding.resource)?;
        self.all[id].hints.learn(Hints::of(variable, binding));
        Ok(())
    }

    /// Resources that are swapped or copied are alike, so each takes what the other knows.
    pub fn share_hints(&mut self, first: &str, second: &str) -> Result<()> {
        self.share_hints_between([self.id(first)?, self.id(second)?]);
        Ok(())
    }

    /// Takes note of what an expectation compares with. A reference counts as an input, which
    /// nothing replaces. A resource that no shader binds takes the format or the layout of the
    /// result, unless it is raw bytes, which may stand for one member alone.
    pub fn prepare_for(&mut self, expect: &Expect) -> Result<()> {
        let reference = expect
            .file()
            .filter(|_| expect.is_reference)
            .map(PathBuf::from);
        self.files
            .extend(reference.filter(|path| !self.files.contains(path)));
        let Some(other) = expect.other() else {
            return Ok(());
        };
        let (from, to) = (self.id(&expect.resource)?, self.id(&other.resource)?);
        let hints = self.hints_from(from);
        let borrower = &mut self.all[to];
        if borrower.made.is_none() && borrower.hints.is_blank() && !borrower.spec.gives_raw_bytes()
        {
            borrower.hints.learn(hints);
        }
        Ok(())
    }

    /// Whether it is bytes that no shader has given a layout.
    pub fn is_raw(&self, id: ResourceId) -> bool {
        self.all[id].spec.gives_raw_bytes() && self.all[id].hints.layout.is_none()
    }

    /// What shaders and the case together say of a resource.
    fn hints_from(&self, id: ResourceId) -> Hints {
        let mut hints = self.all[id].hints.clone();
        if let Spec::Image(image) = &self.all[id].spec {
            hints.format = image.format.or(hints.format);
            hints.kind = image.kind.or(hints.kind);
        }
        hints
    }

    fn share_hints_between(&mut self, [first, second]: [ResourceId; 2]) {
        for (to, from) in [(first, second), (second, first)] {
            if self.all[to].made.is_some() && self.all[from].made.is_some() {
                continue;
            }
            let hints = self.hints_from(from);
            self.all[to].hints.learn(hints);
        }
    }

    /// Puts every resource on the device. Stated sizes that are past the limit together are
    /// refused before anything is allocated.
    pub fn make_all(&mut self, workspace: &mut dyn Workspace) -> Result<()> {
        let mut total = 0;
        for Resource { spec, hints, .. } in &self.all {
            let bytes = spec.least_bytes(hints);
            // One that is too large alone is refused for that, when it is made.
            if bytes > bounds::RESOURCE_BYTES {
                break;
            }
            total += bytes;
            require_within_total(total).map_err(|error| error.at(spec.place()))?;
        }
        for name in self.names.clone() {
            self.make(&name, workspace)?;
        }
        Ok(())
    }

    /// The resource's id, once it is on the device.
    pub fn make(&mut self, name: &str, workspace: &mut dyn Workspace) -> Result<ResourceId> {
        let id = self.id(name)?;
        let Resource { spec, hints, made } = &mut self.all[id];
        if made.is_some() {
            return Ok(id);
        }
        self.files.extend(spec.files());
        let maker = Maker {
            workspace,
            id,
            hints,
            earlier_bytes: self.total_bytes,
        };
        let (facts, written) = match spec {
            Spec::Image(image) => maker.image(image, self.origin),
            Spec::Buffer(buffer) => maker.buffer(buffer),
        }
        .map_err(|error| error.about(format_args!("`{name}`")).at(spec.place()))?;

        let partly_written = written.filter(|written| !written.is_complete());
        self.total_bytes += facts.bytes();
        *made = Some(Made {
            began_as_poison: partly_written.is_some(),
            holds_raw_bytes: spec.gives_raw_bytes(),
            ..Made::new(facts)
        });
        self.written[id] = partly_written.filter(|_| self.tracks_writes);
        Ok(id)
    }

    /// This and the next two take an id from [`Self::make`].
    pub fn made(&self, id: ResourceId) -> &Made {
        self.all[id].made.as_ref().expect("the resource was made")
    }

    pub fn made_mut(&mut self, id: ResourceId) -> &mut Made {
        self.all[id].made.as_mut().expect("the resource was made")
    }

    pub fn facts(&self, id: ResourceId) -> &Facts {
        &self.made(id).facts
    }
}
