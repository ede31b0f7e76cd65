//! What a program needs from the application: its variables, uniforms and local size.
//!
//! `glsl` fills it in from the source, which knows qualifiers, accesses and places. `plan` then
//! corrects it by the driver's reflection, which knows what is active and where members lie.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{Format, ImageKind, Layout, Place, Scalar, Value};

bitflags::bitflags! {
    /// What a shader may do to a variable.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
    pub struct Access: u8 {
        const READ = 1;
        const WRITE = 2;
        const ATOMIC = 4;
    }
}

impl Access {
    /// Whether memory may differ afterwards.
    pub fn changes(self) -> bool {
        self.intersects(Self::WRITE | Self::ATOMIC)
    }

    /// Whether what memory held before may matter.
    pub fn observes(self) -> bool {
        self.intersects(Self::READ | Self::ATOMIC)
    }
}

/// What kind of thing a variable is, with what its declaration says of the resource.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Role {
    Image {
        kind: ImageKind,
        scalar: Scalar,
        format: Option<Format>,
    },
    Sampler {
        kind: ImageKind,
        scalar: Scalar,
        /// Whether it compares depths, as a `sampler2DShadow` does.
        shadow: bool,
    },
    Storage(Layout),
    Uniform(Layout),
    /// All the atomic counters of one binding point.
    Counters(Layout),
}

impl Role {
    pub fn layout(&self) -> Option<&Layout> {
        match self {
            Self::Storage(layout) | Self::Uniform(layout) | Self::Counters(layout) => Some(layout),
            Self::Image { .. } | Self::Sampler { .. } => None,
        }
    }

    /// The kind and the scalar of an image or a sampler.
    pub fn texture(&self) -> Option<(ImageKind, Scalar)> {
        match *self {
            Self::Image { kind, scalar, .. } | Self::Sampler { kind, scalar, .. } => {
                Some((kind, scalar))
            }
            _ => None,
        }
    }

    pub fn is_shadow_sampler(&self) -> bool {
        matches!(self, Self::Sampler { shadow: true, .. })
    }

    /// Whether the two draw their units from one set of binding points.
    pub fn shares_units_with(&self, other: &Self) -> bool {
        std::mem::discriminant(self) == std::mem::discriminant(other)
    }

    /// Its type or kind, as a message names it.
    pub fn describe(&self) -> String {
        match self {
            Self::Image { kind, scalar, .. } => {
                format!("{}image{}", scalar.vector_prefix(), kind.suffix())
            }
            Self::Sampler {
                kind,
                scalar,
                shadow,
            } => {
                let ending = if *shadow { "Shadow" } else { "" };
                format!("{}sampler{}{ending}", scalar.vector_prefix(), kind.suffix())
            }
            Self::Storage(_) => "storage block".into(),
            Self::Uniform(_) => "uniform block".into(),
            Self::Counters(_) => "atomic counter".into(),
        }
    }
}

/// What is proved of the way that a shader addresses a variable. The default proves nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Addressing {
    /// In a dispatch of at most so many axes nothing races, as each invocation keeps to the place
    /// of its own id.
    pub own_axes: usize,
    /// Whether no vector is indexed or written in part, so that its first word can stand for it.
    pub whole_vectors: bool,
}

/// Something that a resource is bound to. Each element of an array is one, named like `tiles[1]`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Variable {
    pub name: String,
    /// A block's instance name, or the other counters of a binding point.
    pub aliases: Vec<String>,
    pub role: Role,
    /// The unit that the source gives it.
    pub binding: Option<u32>,
    /// Whether the driver kept it.
    pub active: bool,
    /// Whether code that can run mentions it.
    pub named: bool,
    /// What the code that can run does to it, whatever its qualifiers would allow.
    pub access: Access,
    /// Whether it is declared `restrict`. For a block: the block, or any member of it.
    pub restrict: bool,
    /// False only for a block that is known to say neither `std140` nor `std430`.
    pub explicit_packing: bool,
    /// For a block, the bytes of each member that is used. Empty where that is unknown.
    pub member_access: Vec<(Range<usize>, Access)>,
    pub addressing: Addressing,
    pub place: Option<Place>,
}

impl Variable {
    pub fn new(name: String, role: Role, binding: Option<u32>, access: Access) -> Self {
        Self {
            name,
            aliases: Vec::new(),
            role,
            binding,
            active: false,
            named: true,
            access,
            restrict: false,
            explicit_packing: true,
            member_access: Vec::new(),
            addressing: Addressing::default(),
            place: None,
        }
    }

    /// Every name that a case may bind it by.
    pub fn names(&self) -> impl Iterator<Item = &String> {
        std::iter::once(&self.name).chain(&self.aliases)
    }
}

/// A uniform outside any block.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Uniform {
    pub name: String,
    pub layout: Layout,
    pub active: bool,
    pub has_initialiser: bool,
    pub place: Option<Place>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Interface {
    /// `None` if the source gives none, or `local_size_variable`.
    pub local_size: Option<[u32; 3]>,
    pub local_size_place: Option<Place>,
    /// Whether glassay chose it, as the source gives none.
    pub has_automatic_local_size: bool,
    /// The least that its shared variables can take, and where the largest is declared.
    pub shared_bytes: u64,
    pub shared_place: Option<Place>,
    pub variables: Vec<Variable>,
    pub uniforms: Vec<Uniform>,
    /// What the initialisers of uniforms give them. It is filled in only on request.
    pub initial_values: Vec<(String, Value)>,
}

/// The variable at the start of a path such as `lights[1].colour`.
pub fn root_of(path: &str) -> &str {
    path.split(['.', '[']).next().unwrap_or(path)
}
