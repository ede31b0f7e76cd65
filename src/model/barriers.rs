//! The bits of `glMemoryBarrier`, and their names.
//!
//! A bit names how memory is used after the barrier, not how it was written before.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::words::{choose, joined};
use super::{Error, Result};

bitflags::bitflags! {
    /// The bits of `glMemoryBarrier`, with GL's values.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
    pub struct Barriers: u32 {
        const VERTEX_ATTRIB_ARRAY = 0x1;
        const ELEMENT_ARRAY = 0x2;
        const UNIFORM = 0x4;
        const TEXTURE_FETCH = 0x8;
        const SHADER_IMAGE_ACCESS = 0x20;
        const COMMAND = 0x40;
        const PIXEL_BUFFER = 0x80;
        const TEXTURE_UPDATE = 0x100;
        const BUFFER_UPDATE = 0x200;
        const FRAMEBUFFER = 0x400;
        const TRANSFORM_FEEDBACK = 0x800;
        const ATOMIC_COUNTER = 0x1000;
        const SHADER_STORAGE = 0x2000;
        const CLIENT_MAPPED_BUFFER = 0x4000;
        const QUERY_BUFFER = 0x8000;
    }
}

impl Barriers {
    /// The names that case files use.
    pub fn names(self) -> Vec<String> {
        self.iter_names()
            .map(|(name, _)| name.to_lowercase())
            .collect()
    }

    /// The names that an application uses, as alternatives.
    pub fn gl_names(self) -> String {
        let names = self
            .iter_names()
            .map(|(name, _)| format!("GL_{name}_BARRIER_BIT"));
        joined(names, " or ")
    }
}

impl FromStr for Barriers {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let names = Self::all().names();
        let mut choices: Vec<_> = names
            .iter()
            .map(String::as_str)
            .zip(Self::all().iter())
            .collect();
        choices.push(("all", Self::all()));
        choose("barrier", name, &choices)
    }
}
