//! What a recording holds, whether it has just been made or was opened from a folder.

use std::path::Path;

use super::format::{Case, Manifest};
use super::objects::Objects;
use crate::model::{self, Result};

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
    /// What a case wrote. It is found by its path, or else by its name, as a comparison does.
    pub fn outputs_of(
        &self,
        path: &Path,
        variant: Option<&str>,
        name: &str,
    ) -> Result<Vec<model::Output>> {
        let cases = || self.cases().map(|recorded| recorded.case);
        let by_path =
            cases().find(|case| Path::new(&case.path) == path && case.sweep.as_deref() == variant);
        let case = by_path.or_else(|| cases().find(|case| case.name == name));
        let outputs = case.into_iter().flat_map(|case| &case.outputs);
        outputs
            .map(|output| output.to_model(self.objects.get(&output.sha256)?.into()))
            .collect()
    }

    pub(super) fn cases(&self) -> impl Iterator<Item = Recorded<'_>> {
        let shards = self.shards.iter();
        shards.flat_map(|shard| shard.cases.iter().map(move |case| Recorded { shard, case }))
    }
}
