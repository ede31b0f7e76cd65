//! A session's images and buffers, each made when it is first needed.

mod making;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::exec::object::Object;
use crate::gpu::Context;
use crate::model::image::padded;
use crate::model::words::suggestion;
use crate::model::{
    Binding, Buffer, Format, Image, ImageKind, Layout, Origin, Place, Result, Role, Sampling,
    Scalar, TracedImage, Variable, Written, invalid,
};
use crate::plan::extent::Grid;
use crate::plan::groups;
use crate::plan::views::Facts;

pub enum Spec {
    Image(Image),
    Buffer(Buffer),
}

/// What shaders have said of a resource. The first to say a thing stands.
#[derive(Clone, Default)]
struct Hints {
    format: Option<Format>,
    scalar: Option<Scalar>,
    kind: Option<ImageKind>,
    /// From a binding of one layer, which does not tell an array from a volume.
    layered_kind: Option<ImageKind>,
    layout: Option<Layout>,
}

impl Hints {
    fn learn(&mut self, other: Self) {
        self.format = self.format.or(other.format);
        self.scalar = self.scalar.or(other.scalar);
        self.kind = self.kind.or(other.kind);
        self.layered_kind = self.layered_kind.or(other.layered_kind);
        self.layout = self.layout.take().or(other.layout);
    }
}

/// A resource on the device.
pub struct Live {
    pub facts: Facts,
    pub sampling: Sampling,
    pub plain: Object,
    /// The sanitized run's own copy.
    pub twin: Option<Object>,
    /// `None` where all is written, or nothing is known.
    pub written: Option<Written>,
    pub changed: bool,
    pub traced: Option<TracedImage>,
    /// The last dispatch that could write it, with the variable's declaration and the step.
    pub last_writer: Option<(Grid, Option<Place>, usize)>,
}

impl Live {
    pub fn objects(&self) -> impl Iterator<Item = &Object> {
        std::iter::once(&self.plain).chain(&self.twin)
    }

    pub fn sanitized(&self) -> &Object {
        self.twin.as_ref().unwrap_or(&self.plain)
    }

    /// Texels or words.
    pub fn locations(&self) -> usize {
        match &self.facts {
            Facts::Image { shape, .. } => shape.texels(),
            Facts::Buffer { len, .. } => len.div_ceil(4),
        }
    }
}

struct Resource {
    spec: Spec,
    hints: Hints,
    live: Option<Live>,
}

pub struct Resources {
    context: Context,
    pub sanitize: bool,
    pub origin: Origin,
    all: Vec<Resource>,
    /// In the order of declaration. A swap exchanges what two of them refer to.
    names: Vec<String>,
    ids: HashMap<String, usize>,
    bytes: u64,
    pub inputs: Vec<PathBuf>,
}

impl Resources {
    pub fn new(context: &Context, sanitize: bool, origin: Origin) -> Self {
        let (all, names, ids, bytes, inputs) = Default::default();
        Self {
            context: context.clone(),
            sanitize,
            origin,
            all,
            names,
            ids,
            bytes,
            inputs,
        }
    }

    pub fn add(&mut self, name: &str, spec: Spec) -> Result<()> {
        if self.ids.contains_key(name) {
            return Err(invalid!("there is already a resource called `{name}`").at(spec.place()));
        }
        self.names.push(name.to_owned());
        self.ids.insert(name.to_owned(), self.all.len());
        self.all.push(Resource {
            spec,
            hints: Hints::default(),
            live: None,
        });
        Ok(())
    }

    pub fn names(&self) -> Vec<&str> {
        self.names.iter().map(String::as_str).collect()
    }

    pub fn id(&self, name: &str) -> Result<usize> {
        self.ids
            .get(name)
            .copied()
            .ok_or_else(|| invalid!("unknown resource `{name}`{}", suggestion(name, &self.names)))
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
        self.share_hints(ids);
        for (name, id) in [second, first].into_iter().zip(ids) {
            self.ids
                .get_mut(name)
                .into_iter()
                .for_each(|slot| *slot = id);
        }
        Ok(())
    }

    /// Takes note of what a variable says about the resource bound to it.
    pub fn learn(&mut self, variable: &Variable, binding: &Binding) -> Result<()> {
        let (kind, scalar) = variable.role.texture().unzip();
        let layered_kind = match kind.filter(|_| binding.layer.is_some()) {
            Some(ImageKind::D1) => Some(ImageKind::D1Array),
            Some(ImageKind::D2) => Some(ImageKind::D2Array),
            _ => None,
        };
        let format = if let Role::Image { format, .. } = variable.role {
            format.or(binding.format)
        } else {
            None
        };
        let hints = Hints {
            format,
            scalar,
            kind: kind.filter(|_| layered_kind.is_none()),
            layered_kind,
            layout: variable.role.layout().cloned(),
        };
        let id = self.id(&binding.resource)?;
        self.all[id].hints.learn(hints);
        Ok(())
    }

    /// Resources that are swapped or copied are alike, so each takes what the other knows.
    pub fn liken(&mut self, first: &str, second: &str) -> Result<()> {
        self.share_hints([self.id(first)?, self.id(second)?]);
        Ok(())
    }

    fn share_hints(&mut self, [first, second]: [usize; 2]) {
        for (learner, teacher) in [(first, second), (second, first)] {
            let mut hints = self.all[teacher].hints.clone();
            if let Spec::Image(image) = &self.all[teacher].spec {
                (hints.format, hints.kind) =
                    (image.format.or(hints.format), image.kind.or(hints.kind));
            }
            self.all[learner].hints.learn(hints);
        }
    }

    /// The resource's id, once it is on the device.
    pub fn make(&mut self, name: &str) -> Result<usize> {
        let id = self.id(name)?;
        if self.all[id].live.is_none() {
            let Resource { spec, hints, .. } = &self.all[id];
            self.inputs.extend(spec.file().map(Path::to_owned));
            let made = match spec {
                Spec::Image(image) => self.make_image(image, hints),
                Spec::Buffer(buffer) => self.make_buffer(buffer, hints),
            };
            let mut live =
                made.map_err(|error| error.about(format_args!("`{name}`")).at(spec.place()))?;
            live.written = live
                .written
                .filter(|written| self.sanitize && !written.is_complete());
            self.bytes += bytes_of(&live.facts);
            self.all[id].live = Some(live);
        }
        Ok(id)
    }

    /// Takes an id from [`Self::make`].
    pub fn live(&self, id: usize) -> &Live {
        self.all[id].live.as_ref().expect("the resource was made")
    }

    pub fn live_mut(&mut self, id: usize) -> &mut Live {
        self.all[id].live.as_mut().expect("the resource was made")
    }
}

impl Spec {
    fn file(&self) -> Option<&Path> {
        match self {
            Self::Image(image) => image.contents.file(),
            Self::Buffer(buffer) => buffer.contents.file(),
        }
    }

    fn place(&self) -> &Option<Place> {
        match self {
            Self::Image(Image { place, .. }) | Self::Buffer(Buffer { place, .. }) => place,
        }
    }
}

fn bytes_of(facts: &Facts) -> u64 {
    match facts {
        Facts::Image { shape, .. } => (shape.texels() * shape.format.texel_bytes()) as u64,
        Facts::Buffer { len, .. } => *len as u64,
    }
}
