//! A recording on disk: a manifest for each shard, and a folder of objects.
//!
//! Objects are named by their contents and written first, so one rename of the manifest replaces the recording.

use std::collections::HashSet;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use serde::Deserialize;
use walkdir::WalkDir;

use super::Recording;
use super::format::{FORMAT, Manifest};
use super::objects::{Objects, is_sha256};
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
        .strip_prefix("recording")
        .and_then(|rest| rest.strip_suffix(".json"));
    let is_shard = |shard: &str| shard.replace("-of-", "/").parse::<Shard>().is_ok();
    shard.is_some_and(|shard| shard.is_empty() || shard.strip_prefix('-').is_some_and(is_shard))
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
    match serde_json::from_slice::<Version>(&bytes)
        .map_err(damaged)?
        .format
    {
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

/// Refuses a folder that holds anything but a recording which this shard can join or replace.
pub fn check_destination(folder: &Path, shard: Shard) -> Result<()> {
    if !folder.exists() {
        return Ok(());
    }
    let (is_empty, manifests) = (entries(folder)?.is_empty(), manifests_in(folder)?);
    let advice = "record into a new folder";
    if manifests.is_empty() && !is_empty && !folder.join(LOCK).exists() {
        return Err(invalid!(
            "{} is not empty and is not a recording; {advice}",
            folder.display()
        ));
    }
    match manifests
        .iter()
        .map(|manifest| manifest.shard[1])
        .find(|count| *count != shard.count)
    {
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
        let mut roots = vec![folder.to_owned()];
        if !entries(folder)?.iter().any(|path| is_manifest(path)) {
            let below = WalkDir::new(folder)
                .follow_links(true)
                .max_depth(SHARD_DEPTH)
                .into_iter()
                .flatten();
            let manifests = below.filter(|entry| is_manifest(entry.path()));
            roots = manifests
                .filter_map(|entry| entry.path().parent().map(Into::into))
                .collect();
            roots.sort();
            roots.dedup();
        }
        let locks = roots
            .iter()
            .filter_map(|root| File::open(root.join(LOCK)).ok());
        let locks = locks.filter(|lock| lock.lock_shared().is_ok()).collect();
        let mut parts = Vec::new();
        for root in &roots {
            parts.append(&mut manifests_in(root)?);
        }
        if parts.is_empty() {
            return Err(invalid!(
                "{} holds no recording; `glassay record --out DIR` makes one",
                folder.display()
            ));
        }
        parts.sort_by_key(|part| part.shard);
        let mut names = HashSet::new();
        if let Some(twice) = parts
            .iter()
            .flat_map(|part| &part.cases)
            .find(|case| !names.insert(&case.name))
        {
            return Err(invalid!(
                "{} holds several recordings of `{}`, not the shards of one",
                folder.display(),
                twice.name
            ));
        }
        let folders = roots.iter().map(|root| root.join(OBJECTS)).collect();
        Ok(Self {
            parts,
            objects: Objects::Saved {
                folders,
                _locks: locks,
            },
        })
    }

    /// Writes it into `folder`. If that fails, the recording that was there stays whole.
    pub fn save(&self, folder: &Path) -> Result<()> {
        for part in &self.parts {
            let shard = Shard {
                index: part.shard[0],
                count: part.shard[1],
            };
            check_destination(folder, shard)?;
            let lock = fs::create_dir_all(folder).and_then(|()| File::create(folder.join(LOCK)));
            let _lock = lock
                .and_then(|lock| lock.lock().map(|()| lock))
                .map_err(|error| unwritable(folder, error))?;
            // Another `record` may have held the lock.
            check_destination(folder, shard)?;
            let written = self.write(part, folder);
            written.and(remove_unused_objects(folder))?;
        }
        Ok(())
    }

    fn write(&self, part: &Manifest, folder: &Path) -> Result<()> {
        for hash in hashes(part).collect::<HashSet<_>>() {
            let (path, bytes) = (folder.join(OBJECTS).join(hash), self.objects.get(hash)?);
            if !fs::read(&path).is_ok_and(|present| present == bytes) {
                files::write(&path, &bytes)?;
            }
        }
        let path = folder.join(manifest_name(part.shard));
        files::write(
            &path,
            &serde_json::to_vec_pretty(part).map_err(|error| unwritable(&path, error))?,
        )
    }
}

fn hashes(part: &Manifest) -> impl Iterator<Item = &str> {
    part.cases
        .iter()
        .flat_map(|case| &case.outputs)
        .map(|output| &*output.sha256)
}

fn remove_unused_objects(folder: &Path) -> Result<()> {
    let manifests = manifests_in(folder)?;
    let used: HashSet<&str> = manifests.iter().flat_map(hashes).collect();
    for path in entries(&folder.join(OBJECTS)).unwrap_or_default() {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if is_sha256(&name) && !used.contains(&*name) {
            fs::remove_file(&path).map_err(|error| unwritable(&path, error))?;
        }
    }
    Ok(())
}
