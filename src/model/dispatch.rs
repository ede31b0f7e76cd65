//! One run of a shader, as a case states it: what to bind, what to set, and how much to run.
//!
//! Everything is by name and much may be left unsaid. `plan` settles it against the built program.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::region::padded;
use super::{Format, Place, Sampling, Shader, Swizzle, TextureView, Value};

/// What a resource is bound to.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Slot {
    /// The variable or block of this name.
    Name(String),
    /// piglit binds by unit, as an application does.
    ImageUnit(u32),
    TextureUnit(u32),
    StorageUnit(u32),
    CounterUnit(u32),
}

/// A resource, or part of one, as a shader is to see it. A resource's name converts with `into()`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[must_use]
pub struct Binding {
    pub(crate) resource: String,
    pub(crate) level: u32,
    /// One layer of an image, or else all of them.
    pub(crate) layer: Option<u32>,
    pub(crate) format: Option<Format>,
    /// `level` and `layer` count within the view.
    pub(crate) view: Option<TextureView>,
    /// These two replace the image's own.
    pub(crate) sampler: Option<Sampling>,
    pub(crate) swizzle: Option<Swizzle>,
    /// The start of a range of a buffer, in bytes. With no `size`, it runs to the end.
    pub(crate) offset: usize,
    pub(crate) size: Option<usize>,
    pub(crate) place: Option<Place>,
    /// As for a [`Setting`].
    pub(crate) from_group: bool,
}

impl Binding {
    /// The whole of a resource, or all layers of an image's level 0.
    pub fn new(resource: &str) -> Self {
        Self {
            resource: resource.to_owned(),
            ..Self::default()
        }
    }

    /// Binds this mip level.
    pub fn level(self, level: u32) -> Self {
        Self { level, ..self }
    }

    /// Binds one layer, which makes the binding non-layered.
    pub fn layer(self, layer: u32) -> Self {
        Self {
            layer: Some(layer),
            ..self
        }
    }

    /// Reinterprets the texels as another format of the same size.
    pub fn format(self, format: Format) -> Self {
        Self {
            format: Some(format),
            ..self
        }
    }

    /// Binds a view of the image. [`Self::level`] and [`Self::layer`] then count within the view.
    pub fn view(mut self, view: TextureView) -> Self {
        self.view = Some(view);
        self
    }

    /// Samples with this state in place of the image's own, as a sampler object does.
    pub fn sampler(mut self, sampling: Sampling) -> Self {
        self.sampler = Some(sampling);
        self
    }

    /// Samples with this swizzle in place of the image's own.
    pub fn swizzle(mut self, swizzle: Swizzle) -> Self {
        self.swizzle = Some(swizzle);
        self
    }

    /// Binds `size` bytes of a buffer from `offset` on.
    pub fn range(self, offset: usize, size: usize) -> Self {
        Self {
            offset,
            size: Some(size),
            ..self
        }
    }
}

impl From<&str> for Binding {
    fn from(resource: &str) -> Self {
        Self::new(resource)
    }
}

/// How much to dispatch.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Extent {
    /// Over the first image that the shader writes.
    #[default]
    Inferred,
    /// One invocation for each texel or element of this resource.
    Over(String),
    /// At least so many invocations.
    Threads([u32; 3]),
    /// Exactly so many work groups.
    Groups([u32; 3]),
    /// As many work groups as three words of a buffer say.
    Indirect { buffer: String, offset: usize },
}

/// A value for a uniform, or for part of one such as `lights[1].colour`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Setting {
    pub name: String,
    pub value: Value,
    pub place: Option<Place>,
    /// Whether a group gave it to all its shaders, so that this one need not have the name.
    pub from_group: bool,
}

impl PartialEq for Setting {
    fn eq(&self, other: &Self) -> bool {
        (&self.name, &self.place, self.from_group) == (&other.name, &other.place, other.from_group)
            && self.value.is_identical(&other.value)
    }
}

/// The name of a uniform or a binding that a group or the case gives to several shaders. At least
/// one of them must have it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct SharedName {
    pub place: Place,
    pub name: String,
    pub is_uniform: bool,
}

/// One run of a shader.
///
/// Each variable is bound to the resource of its own name, and the dispatch covers the first image
/// that the shader writes, unless the methods here say otherwise.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[must_use]
pub struct Dispatch {
    pub(crate) shader: Arc<Shader>,
    pub(crate) uniforms: Vec<Setting>,
    pub(crate) bindings: Vec<(Slot, Binding)>,
    pub(crate) extent: Extent,
    /// The group size of a shader with `local_size_variable`.
    pub(crate) variable_size: Option<[u32; 3]>,
    /// All that it was handed, even where a later value replaced that.
    pub(crate) shared_names: Vec<SharedName>,
}

impl Dispatch {
    /// A run of `shader`. It is compiled once, however many dispatches name it.
    pub fn new(shader: &Shader) -> Self {
        let shader = Arc::new(shader.clone());
        Self {
            shader,
            uniforms: Vec::new(),
            bindings: Vec::new(),
            extent: Extent::Inferred,
            variable_size: None,
            shared_names: Vec::new(),
        }
    }

    /// Sets a uniform for this dispatch alone.
    pub fn uniform(mut self, name: &str, value: impl Into<Value>) -> Self {
        self.uniforms.retain(|setting| setting.name != name);
        self.uniforms.push(Setting {
            name: name.to_owned(),
            value: value.into(),
            place: None,
            from_group: false,
        });
        self
    }

    /// Binds a resource to the image, sampler, block or atomic counter called `variable`.
    pub fn bind(self, variable: &str, resource: impl Into<Binding>) -> Self {
        self.bind_slot(Slot::Name(variable.to_owned()), resource.into())
    }

    pub(crate) fn bind_slot(mut self, slot: Slot, binding: Binding) -> Self {
        self.bindings.retain(|(bound, _)| *bound != slot);
        self.bindings.push((slot, binding));
        self
    }

    /// Runs one invocation for each texel of an image, or each element of a buffer's unsized array.
    pub fn over(self, resource: &str) -> Self {
        Self {
            extent: Extent::Over(resource.to_owned()),
            ..self
        }
    }

    /// Runs at least this many invocations, in as many dispatches as the limits need.
    pub fn threads<const N: usize>(self, threads: [u32; N]) -> Self {
        Self {
            extent: Extent::Threads(padded(&threads)),
            ..self
        }
    }

    /// Runs the application's own group count, which is checked and never repaired.
    pub fn groups<const N: usize>(self, groups: [u32; N]) -> Self {
        Self {
            extent: Extent::Groups(padded(&groups)),
            ..self
        }
    }

    /// Takes the group count from `offset` bytes into a buffer.
    pub fn indirect(self, buffer: &str, offset: usize) -> Self {
        Self {
            extent: Extent::Indirect {
                buffer: buffer.to_owned(),
                offset,
            },
            ..self
        }
    }
}
