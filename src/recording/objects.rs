//! The bytes of outputs, each kept once under its SHA-256.
//!
//! While a suite runs they go to a temporary file, so that they take no memory and an interrupted
//! run leaves nothing. A saved recording has a file for each.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use sha2::{Digest, Sha256};

use crate::files;
use crate::model::{Error, Result, invalid};

pub fn sha256(bytes: &[u8]) -> String {
    Sha256::digest(bytes)
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect()
}

pub fn is_sha256(name: &str) -> bool {
    name.len() == 64 && name.bytes().all(|byte| byte.is_ascii_hexdigit())
}

pub enum Objects {
    /// Folders of objects, and the locks that keep `record` from changing them.
    Saved {
        folders: Vec<PathBuf>,
        _locks: Vec<File>,
    },
    Temporary(TemporaryObjects),
}

impl Objects {
    pub fn get(&self, hash: &str) -> Result<Vec<u8>> {
        let folders = match self {
            Self::Temporary(temporary) => return temporary.get(hash),
            Self::Saved { folders, .. } => folders,
        };
        // The hash comes from a file, and must not lead out of the folder.
        let path = folders
            .iter()
            .map(|folder| folder.join(hash))
            .find(|path| is_sha256(hash) && path.is_file());
        let path = path.ok_or_else(|| {
            invalid!(
                "the recording is damaged: {} is missing",
                folders[0].join(hash).display()
            )
        })?;
        let bytes = files::read(&path)?;
        if sha256(&bytes) != hash {
            return Err(invalid!(
                "the recording is damaged: {} has been altered",
                path.display()
            ));
        }
        Ok(bytes)
    }
}

/// Holds outputs while a suite runs. Its file has no name, so it vanishes however the process ends.
pub struct TemporaryObjects(Mutex<Store>);

struct Store {
    file: File,
    /// The offset and length of each object.
    index: HashMap<String, (u64, usize)>,
}

impl TemporaryObjects {
    pub fn new() -> Result<Self> {
        Ok(Self(Mutex::new(Store {
            file: tempfile::tempfile().map_err(temporary_error)?,
            index: HashMap::new(),
        })))
    }

    /// Keeps the bytes, and gives their hash.
    pub fn put(&self, bytes: &[u8]) -> Result<String> {
        let hash = sha256(bytes);
        let Store { file, index } = &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if !index.contains_key(&hash) {
            let offset = file.seek(SeekFrom::End(0)).map_err(temporary_error)?;
            file.write_all(bytes).map_err(temporary_error)?;
            index.insert(hash.clone(), (offset, bytes.len()));
        }
        Ok(hash)
    }

    fn get(&self, hash: &str) -> Result<Vec<u8>> {
        let Store { file, index } = &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let (offset, len) = index[hash];
        let mut bytes = vec![0; len];
        file.seek(SeekFrom::Start(offset))
            .and_then(|_| file.read_exact(&mut bytes))
            .map_err(temporary_error)?;
        Ok(bytes)
    }
}

fn temporary_error(error: io::Error) -> Error {
    invalid!(
        "cannot keep outputs in {}: {error}; TMPDIR chooses another folder",
        std::env::temp_dir().display()
    )
}
