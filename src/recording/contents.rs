//! What a recording holds, whether it has just been made or was opened from a folder.

use super::format::{Case, Manifest};
use super::objects::Objects;

/// One run of a suite, or all its shards together.
pub struct Recording {
    /// One manifest for each shard that is there. Never empty.
    pub(super) shards: Vec<Manifest>,
    pub(super) objects: Objects,
}

/// A recorded case, with the shard that says which driver ran it.
#[derive(Clone, Copy)]
pub struct Recorded<'a> {
    pub shard: &'a Manifest,
    pub case: &'a Case,
}

impl Recording {
    pub(super) fn cases(&self) -> impl Iterator<Item = Recorded<'_>> {
        let shards = self.shards.iter();
        shards.flat_map(|shard| shard.cases.iter().map(move |case| Recorded { shard, case }))
    }
}
