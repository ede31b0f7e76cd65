//! What a case says of a buffer.
//!
//! Nothing here knows its size in bytes: that follows from the layout of the first block that it is
//! bound to, unless it is given as raw bytes.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Bytes, Place, Ramp, Value};

/// What a buffer holds before the first step.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub enum BufferContents {
    /// Poison.
    #[default]
    Uninitialised,
    /// A table of members, packed by the block's layout.
    Values(Value),
    /// One number for every scalar.
    Fill(Value),
    /// Noise from this seed.
    Random(u64),
    /// The application's own packing, which the shader's layout may not match.
    Bytes(Bytes),
    File(PathBuf),
}

impl BufferContents {
    /// The file that it is read from.
    pub fn file(&self) -> Option<&Path> {
        match self {
            Self::File(path) => Some(path),
            _ => None,
        }
    }
}

/// A buffer to be made. The first shader that binds it gives its layout.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[must_use]
pub struct Buffer {
    /// Elements of the unsized array at the end of the block.
    pub(crate) len: Option<usize>,
    /// The size of one such element in the application.
    pub(crate) stride: Option<usize>,
    /// Its length in bytes, in place of `len`.
    pub(crate) size: Option<usize>,
    pub(crate) contents: BufferContents,
    /// Each overwrites its own member of the contents, which are zero if there are none.
    pub(crate) ramps: Vec<Ramp>,
    pub(crate) place: Option<Place>,
}

impl Buffer {
    /// An uninitialised block of fixed size.
    pub fn new() -> Self {
        Self::default()
    }

    /// An uninitialised block whose trailing unsized array has `len` elements.
    pub fn with_len(len: usize) -> Self {
        Self {
            len: Some(len),
            ..Self::default()
        }
    }

    /// So many uninitialised bytes, as `glBufferData` with no data leaves them.
    pub fn with_size(bytes: usize) -> Self {
        Self {
            size: Some(bytes),
            ..Self::default()
        }
    }

    /// A block packed by member name. Members left out are zero.
    pub fn values<'a>(members: impl IntoIterator<Item = (&'a str, Value)>) -> Self {
        Self::new().holding(BufferContents::Values(Value::table(members)))
    }

    /// Bytes exactly as an application uploads them.
    pub fn slice<T: bytemuck::NoUninit>(items: &[T]) -> Self {
        Self::new().holding(BufferContents::Bytes(
            bytemuck::cast_slice(items).to_vec().into(),
        ))
    }

    /// The bytes of a file, or the data of a `.npy` file.
    pub fn file(path: impl Into<PathBuf>) -> Self {
        Self::new().holding(BufferContents::File(path.into()))
    }

    /// Sets every scalar to `number`.
    pub fn fill(self, number: impl Into<Value>) -> Self {
        self.holding(BufferContents::Fill(number.into()))
    }

    /// Fills every scalar with the same noise on every machine.
    pub fn random(self, seed: u64) -> Self {
        self.holding(BufferContents::Random(seed))
    }

    /// Gives a member evenly spaced numbers. The others keep what else is given, or are zero.
    pub fn ramp(mut self, ramp: Ramp) -> Self {
        self.ramps.push(ramp);
        self
    }

    /// Gives an array of vectors the points of a grid with these sides, x running fastest.
    pub fn grid<const N: usize>(self, sides: [u32; N], spacing: Ramp) -> Self {
        self.ramp(spacing.on_grid(&sides))
    }

    /// States the application's element size in bytes, to be checked against the shader's.
    pub fn stride(self, bytes: usize) -> Self {
        Self {
            stride: Some(bytes),
            ..self
        }
    }

    fn holding(self, contents: BufferContents) -> Self {
        Self { contents, ..self }
    }
}
