//! The bytes of outputs, each kept once under its SHA-256.
//!
//! While a suite runs they go to a temporary file, so that they take no memory and an interrupted
//! run leaves nothing. A saved recording has a file for each.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use sha2::{Digest, Sha256};

use crate::files;
use crate::model::{Error, Result, invalid};

fn sha256(bytes: &[u8]) -> String {
    hexadecimal(&Sha256::digest(bytes))
}

/// It holds only a small part of the file at a time.
pub fn sha256_of_file(path: &Path) -> io::Result<String> {
    let (mut file, mut hasher) = (
        BufReader::with_capacity(1 << 16, File::open(path)?),
        Sha256::new(),
    );
    while let chunk @ [_, ..] = file.fill_buf()? {
        hasher.update(chunk);
        let len = chunk.len();
        file.consume(len);
    }
    Ok(hexadecimal(&hasher.finalize()))
}

fn hexadecimal(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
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
        let path = find(folders, hash)?;
        let bytes = files::read(&path)?;
        if sha256(&bytes) != hash {
            return Err(altered(&path));
        }
        Ok(bytes)
    }
}

/// Fails unless one of the folders holds the object, whole.
pub fn verify(folders: &[PathBuf], hash: &str) -> Result<()> {
    let path = find(folders, hash)?;
    match sha256_of_file(&path) {
        Ok(found) if found == hash => Ok(()),
        // That has a message of its own.
        Ok(_) if files::is_lfs_pointer(&path) => files::read(&path).map(drop),
        Ok(_) => Err(altered(&path)),
        Err(error) => Err(files::unreadable(&path, error)),
    }
}

fn find(folders: &[PathBuf], hash: &str) -> Result<PathBuf> {
    // The hash comes from a file, and must not lead out of the folder.
    let mut paths = folders.iter().map(|folder| folder.join(hash));
    paths
        .find(|path| is_sha256(hash) && path.is_file())
        .ok_or_else(|| {
            invalid!(
                "the recording is damaged: {} is missing",
                folders[0].join(hash).display()
            )
        })
}

fn altered(path: &Path) -> Error {
    invalid!(
        "the recording is damaged: {} has been altered or cut short",
        path.display()
    )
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
