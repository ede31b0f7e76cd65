//! What a driver is, and what it allows.
//!
//! This is a copy of what GL said when the context was made, so that it can be judged, sent from a
//! worker and recorded with no context at hand.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::{Deserialize, Serialize};

use super::words::named_enum;
use super::{Error, ErrorKind};

named_enum! {
    /// The kind of context that shaders run in.
    Api as "API" {
        /// is desktop OpenGL 4.3 or later.
        Gl = "gl",
        /// is OpenGL ES 3.1 or later.
        Gles = "gles",
    }
}

impl Api {
    /// With the first version that has compute shaders.
    pub(crate) fn title(self) -> &'static str {
        match self {
            Self::Gl => "OpenGL 4.3",
            Self::Gles => "OpenGL ES 3.1",
        }
    }

    pub(crate) fn no_driver(self, reason: impl fmt::Display) -> Error {
        let message = format!(
            "no usable {} driver: {reason}\n\
             help: `--driver reference` runs shaders on the CPU, with no driver at all",
            self.title()
        );
        Error::new(ErrorKind::NoDriver, message)
    }
}

/// The strings by which a driver names itself.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Identity {
    /// `GL_VENDOR`.
    pub vendor: String,
    /// `GL_RENDERER`.
    pub renderer: String,
    /// `GL_VERSION`.
    pub version: String,
}

impl Identity {
    /// The renderer of the reference executor.
    pub(crate) const REFERENCE: &str = "reference executor";

    /// The kind of context that it describes.
    pub fn api(&self) -> Api {
        // OpenGL ES requires this start, and desktop GL a number.
        match self.version.starts_with("OpenGL ES") {
            true => Api::Gles,
            false => Api::Gl,
        }
    }

    /// The driver's own release, such as `[22, 3, 6]`: the first dotted number after GL's version.
    pub(crate) fn release(&self) -> Vec<u32> {
        let mut numbers = self
            .version
            .split_whitespace()
            .filter(|word| word.starts_with(|c: char| c.is_ascii_digit()));
        let gl_version = numbers.next();
        let release = numbers.next().or(gl_version).unwrap_or_default();
        release
            .split(['.', '-'])
            .map_while(|part| part.parse().ok())
            .collect()
    }

    /// Whether it is Mesa's software renderer.
    pub(crate) fn is_llvmpipe(&self) -> bool {
        self.renderer.contains("llvmpipe")
    }
}

impl fmt::Display for Identity {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let version = self.version.trim_start_matches("OpenGL ");
        write!(f, "{}, {}, OpenGL {version}", self.renderer, self.vendor)
    }
}

named_enum! {
    /// The least that a specification guarantees, to test against in place of the device's limits.
    Profile as "set of limits" {
        Gl43 = "gl43",
        Es31 = "es31",
    }
}

/// The limits that a dispatch must keep within.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    pub group_size: [u32; 3],
    pub group_count: [u32; 3],
    pub invocations: u32,
    pub shared_bytes: u32,
    /// Whose counts of images, samplers and blocks apply. The driver enforces its own.
    pub profile: Option<Profile>,
}

impl Limits {
    /// These limits, lowered to a profile's.
    pub fn within(self, profile: Option<Profile>) -> Self {
        let (side, shared_bytes) = match profile {
            None => return self,
            Some(Profile::Gl43) => (1024, 32_768),
            Some(Profile::Es31) => (128, 16_384),
        };
        Self {
            group_size: std::array::from_fn(|i| self.group_size[i].min([side, side, 64][i])),
            group_count: self.group_count.map(|count| count.min(65_535)),
            invocations: self.invocations.min(side),
            shared_bytes: self.shared_bytes.min(shared_bytes),
            profile,
        }
    }
}

/// All that is asked of a driver when a context is made.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Driver {
    #[serde(flatten)]
    pub identity: Identity,
    /// As in `#version`: 450 for 4.5, and 310 for OpenGL ES 3.1.
    pub gl_version: u32,
    pub glsl_version: u32,
    /// By GL's name, with `[0]` to `[2]` after those that have axes.
    pub limits: BTreeMap<String, u64>,
    pub extensions: BTreeSet<String>,
}

impl Driver {
    /// The limit of this GL name, or 0 if it was not asked for.
    pub fn limit(&self, name: &str) -> u64 {
        self.limits.get(name).copied().unwrap_or(0)
    }

    pub fn dispatch_limits(&self) -> Limits {
        let axes = |name: &str| std::array::from_fn(|i| self.limit(&format!("{name}[{i}]")) as u32);
        Limits {
            group_size: axes("GL_MAX_COMPUTE_WORK_GROUP_SIZE"),
            group_count: axes("GL_MAX_COMPUTE_WORK_GROUP_COUNT"),
            invocations: self.limit("GL_MAX_COMPUTE_WORK_GROUP_INVOCATIONS") as u32,
            shared_bytes: self.limit("GL_MAX_COMPUTE_SHARED_MEMORY_SIZE") as u32,
            profile: None,
        }
    }

    /// Whether it meets one entry of a case's `requires`.
    pub fn meets(&self, requirement: &str) -> bool {
        let at_least = |have, wanted| version_number(wanted).is_some_and(|wanted| have >= wanted);
        match (requirement.split_once(' '), self.identity.api()) {
            (Some(("GL", version)), Api::Gl) | (Some(("GLES", version)), Api::Gles) => {
                at_least(self.gl_version, version)
            }
            (Some(("GLSL", version)), Api::Gl) => at_least(self.glsl_version, version),
            _ => match requirement.strip_prefix('!') {
                Some(extension) => !self.meets(extension),
                None => self.has_extension(requirement),
            },
        }
    }

    /// The name may leave out `GL_`.
    fn has_extension(&self, name: &str) -> bool {
        self.extensions.contains(name) || self.extensions.contains(&format!("GL_{name}"))
    }
}

/// `4.5` or `4.50` as 450.
pub fn version_number(text: &str) -> Option<u32> {
    let version: f64 = text.trim().parse().ok()?;
    Some((version * 100.0).round() as u32)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_release_is_found_in_each_vendors_version_string() {
        let release = |version: &str| {
            Identity {
                version: version.into(),
                ..Identity::default()
            }
            .release()
        };
        assert_eq!(release("4.5 (Core Profile) Mesa 22.3.6"), [22, 3, 6]);
        assert_eq!(
            release("4.6 (Core Profile) Mesa 24.0.9-0ubuntu0.1 (git-1234)"),
            [24, 0, 9]
        );
        assert_eq!(release("OpenGL ES 3.2 Mesa 22.3.6"), [22, 3, 6]);
        assert_eq!(release("4.6.0 NVIDIA 580.65.06"), [580, 65, 6]);
    }
}
