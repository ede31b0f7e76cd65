//! A recording on disk: a manifest for each shard, and a folder of objects.
//!
//! Objects are named by their contents and written first, so one rename of the manifest replaces
//! the recording.

use std::collections::{BTreeSet, HashSet};
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use serde::Deserialize;
use walkdir::WalkDir;

use super::contents::Recording;
use super::format::{FORMAT, Manifest};
use super::objects::{Objects, is_sha256, verify};
use crate::files::{self, unreadable, unwritable};
use crate::model::{Result, invalid};
use crate::suite::Shard;

const OBJECTS: &str = "objects";
/// Also marks the folder as a recording before it has a manifest.
const LOCK: &str = ".glassay-lock";
/// How far below a folder its shards are looked for.
const SHARD_DEPTH: usize = 3;

fn manifest_name([index, count]: [usize; 2]) -> String {
    if count == 1 {
        "recording.json".into()
    } else {
        format!("recording-{index}-of-{count}.json")
    }
}

fn is_manifest(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let shard = name
        .strip_prefix("recording-")
        .and_then(|rest| rest.strip_suffix(".json"));
    match shard {
        Some(shard) => shard.replace("-of-", "/").parse::<Shard>().is_ok(),
        None => name == "recording.json",
    }
}

fn read_manifest(path: &Path) -> Result<Manifest> {
    #[derive(Deserialize)]
    struct Version {
        format: u32,
    }
    let bytes = files::read(path)?;
    let damaged = |error| {
        invalid!(
            "{} is damaged, or is not a glassay recording: {error}",
            path.display()
        )
    };
    // The version is read alone first, since a later format need not parse as this one.
    let version: Version = serde_json::from_slice(&bytes).map_err(damaged)?;
    match version.format {
        FORMAT => serde_json::from_slice(&bytes).map_err(damaged),
        other => Err(invalid!(
            "{} has format {other}, and this glassay reads format {FORMAT}; update it",
            path.display()
        )),
    }
}

fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let listing =
        fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    listing.map_err(|error| unreadable(folder, error))
}

fn manifests_in(folder: &Path) -> Result<Vec<Manifest>> {
    entries(folder)?
        .iter()
        .filter(|path| is_manifest(path))
        .map(|path| read_manifest(path))
        .collect()
}

/// Refuses a folder that this shard could not be saved in. It leaves the folder as it is.
pub fn check_destination(folder: &Path, shard: Shard) -> Result<()> {
    check_contents(folder, shard)?;
    files::check_writable(folder)?;
    files::check_writable(&folder.join(OBJECTS))?;
    let lock = folder.join(LOCK);
    match File::options().write(true).open(&lock) {
        Err(error) if lock.exists() => Err(unwritable(&lock, error)),
        _ => Ok(()),
    }
}

/// Refuses a folder that holds anything but a recording which this shard can join or replace.
fn check_contents(folder: &Path, shard: Shard) -> Result<()> {
    if !folder.exists() {
        return Ok(());
    }
    let is_empty = entries(folder)?.is_empty();
    let manifests = manifests_in(folder)?;
    let advice = "record into a new folder";
    if manifests.is_empty() && !is_empty && !folder.join(LOCK).exists() {
        return Err(invalid!(
            "{} is not empty and is not a recording; {advice}",
            folder.display()
        ));
    }
    let mut counts = manifests.iter().map(|manifest| manifest.shard[1]);
    match counts.find(|count| *count != shard.count) {
        Some(1) => Err(invalid!(
            "{} holds a whole recording, which a shard cannot replace; {advice}",
            folder.display()
        )),
        Some(count) => Err(invalid!(
            "{} holds a recording in {count} shards; {advice}",
            folder.display()
        )),
        None => Ok(()),
    }
}

impl Recording {
    /// The recording in `folder`, or else the shards in the folders below it.
    pub fn open(folder: &Path) -> Result<Self> {
        let roots = folders_with_manifests(folder)?;
        // Without a lock, as in a folder that is read-only, it can still be read.
        let locks = roots
            .iter()
            .filter_map(|root| File::open(root.join(LOCK)).ok());
        let locks = locks.filter(|lock| lock.lock_shared().is_ok()).collect();
        let mut shards = Vec::new();
        for root in &roots {
            shards.append(&mut manifests_in(root)?);
        }
        if shards.is_empty() {
            return Err(invalid!(
                "{} holds no recording; `glassay record --out DIR` makes one",
                folder.display()
            ));
        }
        shards.sort_by_key(|manifest| manifest.shard);
        let mut names = HashSet::new();
        let mut cases = shards.iter().flat_map(|manifest| &manifest.cases);
        if let Some(twice) = cases.find(|case| !names.insert(&case.name)) {
            return Err(invalid!(
                "{} holds several recordings of `{}`, not the shards of one",
                folder.display(),
                twice.name
            ));
        }
        let folders: Vec<_> = roots.iter().map(|root| root.join(OBJECTS)).collect();
        // Equal outputs are compared by their names alone. Damage must show all the same, while
        // the driver that could record them again may still be there.
        let help = "help: restore it from a copy, or record it again on the driver that made it";
        for hash in shards.iter().flat_map(hashes).collect::<BTreeSet<_>>() {
            verify(&folders, hash).map_err(|error| error.with_help(Some(help.into())))?;
        }
        Ok(Self {
            shards,
            objects: Objects::Saved {
                folders,
                _locks: locks,
            },
        })
    }

    /// Writes it into `folder`. If that fails, the recording that was there stays whole.
    pub fn save(&self, folder: &Path) -> Result<()> {
        for manifest in &self.shards {
            let shard = Shard {
                index: manifest.shard[0],
                count: manifest.shard[1],
            };
            check_contents(folder, shard)?;
            let _lock = lock(folder).map_err(|error| unwritable(folder, error))?;
            // Another `record` may have held the lock.
            check_contents(folder, shard)?;
            let written = self.write(manifest, folder);
            // Also after a failure, which may leave objects that no manifest names.
            written.and(remove_unused_objects(folder))?;
        }
        Ok(())
    }

    fn write(&self, manifest: &Manifest, folder: &Path) -> Result<()> {
        for hash in hashes(manifest).collect::<HashSet<_>>() {
            let path = folder.join(OBJECTS).join(hash);
            let bytes = self.objects.get(hash)?;
            if !fs::read(&path).is_ok_and(|present| present == bytes) {
                files::write(&path, &bytes)?;
            }
        }
        let path = folder.join(manifest_name(manifest.shard));
        let json = serde_json::to_vec_pretty(manifest).map_err(|error| unwritable(&path, error))?;
        files::write(&path, &json)
    }
}

/// `folder` if it holds a manifest, and otherwise those below it that do, as CI leaves shards.
fn folders_with_manifests(folder: &Path) -> Result<Vec<PathBuf>> {
    if entries(folder)?.iter().any(|path| is_manifest(path)) {
        return Ok(vec![folder.to_owned()]);
    }
    let mut found = BTreeSet::new();
    let walk = WalkDir::new(folder)
        .follow_links(true)
        .max_depth(SHARD_DEPTH);
    for entry in walk.into_iter().flatten() {
        if is_manifest(entry.path()) {
            found.extend(entry.path().parent().map(Path::to_owned));
        }
    }
    Ok(found.into_iter().collect())
}

/// Makes the folder, and keeps other processes out of it until the file is dropped.
fn lock(folder: &Path) -> std::io::Result<File> {
    fs::create_dir_all(folder)?;
    let lock = File::create(folder.join(LOCK))?;
    lock.lock()?;
    Ok(lock)
}

fn hashes(manifest: &Manifest) -> impl Iterator<Item = &str> {
    manifest
        .cases
        .iter()
        .flat_map(|case| &case.outputs)
        .map(|output| &*output.sha256)
}

fn remove_unused_objects(folder: &Path) -> Result<()> {
    let manifests = manifests_in(folder)?;
    let used: HashSet<&str> = manifests.iter().flat_map(hashes).collect();
    files::remove_abandoned(&folder.join(OBJECTS));
    for path in entries(&folder.join(OBJECTS)).unwrap_or_default() {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        // Earlier releases left temporary files of this form when they were interrupted.
        let hidden = name.strip_prefix('.').and_then(|rest| rest.split_once('.'));
        let is_abandoned =
            hidden.is_some_and(|(hash, random)| is_sha256(hash) && random.len() == 6);
        if is_abandoned || (is_sha256(&name) && !used.contains(&*name)) {
            fs::remove_file(&path).map_err(|error| unwritable(&path, error))?;
        }
    }
    Ok(())
}
