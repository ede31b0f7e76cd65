//! Which source makes a program, and how it is preprocessed.
//!
//! Equal shaders build equal programs, so a [`Shader`] is also the key under which one is cached.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::region::padded;

/// One shader object's text. A program may link several.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Source {
    File(PathBuf),
    /// Text that starts on `first_line` of the file called `name`.
    Text {
        name: PathBuf,
        first_line: u32,
        text: String,
    },
}

impl Source {
    pub fn name(&self) -> &Path {
        match self {
            Self::File(name) | Self::Text { name, .. } => name,
        }
    }
}

/// GLSL source, and how to preprocess it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[must_use]
pub struct Shader {
    pub(crate) sources: Vec<Source>,
    pub(crate) defines: Vec<(String, String)>,
    pub(crate) include: Vec<PathBuf>,
    pub(crate) version: Option<String>,
    /// The `#version` for a source that has none.
    pub(crate) fallback_version: Option<String>,
    pub(crate) auto_local_size: bool,
    /// In place of the one that the source declares.
    pub(crate) local_size: Option<[u32; 3]>,
}

impl Shader {
    /// The shader in a file.
    pub fn file(path: impl Into<PathBuf>) -> Self {
        Self {
            sources: vec![Source::File(path.into())],
            ..Self::default()
        }
    }

    /// The shader in a string. Messages call it `<source>`.
    pub fn source(text: impl Into<String>) -> Self {
        let source = Source::Text {
            name: "<source>".into(),
            first_line: 1,
            text: text.into(),
        };
        Self {
            sources: vec![source],
            ..Self::default()
        }
    }

    /// Defines a macro.
    pub fn define(mut self, name: &str, value: impl ToString) -> Self {
        self.defines.retain(|(defined, _)| defined != name);
        self.defines.push((name.to_owned(), value.to_string()));
        self
    }

    /// Adds a folder for `#include` to search.
    pub fn include(mut self, folder: impl Into<PathBuf>) -> Self {
        self.include.push(folder.into());
        self
    }

    /// Supplies or replaces `#version`, as in `"450"` or `"310 es"`.
    pub fn version(self, version: impl ToString) -> Self {
        Self {
            version: Some(version.to_string()),
            ..self
        }
    }

    /// Supplies a local size that fits the limits, if the shader declares none.
    pub fn auto_local_size(self) -> Self {
        Self {
            auto_local_size: true,
            ..self
        }
    }

    /// Supplies or replaces the local size. `gl_WorkGroupSize` follows it, but no macro does.
    pub fn local_size<const N: usize>(mut self, size: [u32; N]) -> Self {
        self.local_size = Some(padded(&size));
        self
    }

    /// The file that messages about the whole program name.
    pub(crate) fn name(&self) -> &Path {
        self.sources
            .first()
            .map_or(Path::new("<source>"), Source::name)
    }
}
