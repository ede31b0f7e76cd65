//! Makes a recording: runs each case several times, and keeps what it did.
//!
//! The runs are compared with each other, so that a case which differs from itself is marked flaky,
//! and is never blamed on a driver later.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use super::contents::Recording;
use super::format::{self, FORMAT, Manifest};
use super::objects::{Objects, TemporaryObjects, sha256_of_file};
use crate::check::{self, Likeness};
use crate::files;
use crate::model::{Contents, Driver, Outcome, Output, Result, Settings, Status};
use crate::suite::{Found, Shard};

/// What a recording is of, beside its cases.
pub struct Conditions {
    pub driver: Driver,
    pub shard: Shard,
    pub flags: Vec<String>,
}

pub struct Recorder {
    runs: u32,
    objects: TemporaryObjects,
    cases: Mutex<Vec<format::Case>>,
}

impl Recorder {
    pub fn new(runs: u32) -> Result<Self> {
        Ok(Self {
            runs,
            objects: TemporaryObjects::new()?,
            cases: Mutex::default(),
        })
    }

    /// Records what `run` gives each time, and returns the worst outcome.
    pub fn record(
        &self,
        case: &Found,
        settings: &Settings,
        mut run: impl FnMut(&Settings) -> Result<Outcome>,
    ) -> Result<Outcome> {
        let settings = Settings {
            keep_outputs: true,
            measure_time: true,
            ..settings.clone()
        };
        let mut run = || {
            let mut outcome = run(&settings)?;
            outcome.outputs.retain(|output| output.changed);
            Ok(outcome)
        };
        let mut worst: Outcome = run()?;
        let mut gpu_nanoseconds = Vec::from_iter(worst.gpu_nanoseconds);
        let mut flaky = None;
        // Only a case that ran can differ from itself, and each timeout is a long wait.
        let runs = match worst.status {
            Status::Skip | Status::Error => 1,
            Status::Timeout => 2,
            Status::Pass | Status::Fail | Status::Crash => self.runs,
        };
        for _ in 1..runs {
            let again = run()?;
            gpu_nanoseconds.extend(again.gpu_nanoseconds);
            flaky = flaky.or_else(|| disagreement(&worst, &again));
            if again.status > worst.status {
                worst = again;
            }
        }
        if let Some(how) = &flaky {
            worst
                .notes
                .push(format!("it differs from one run to the next: {how}"));
        }

        let outputs = std::mem::take(&mut worst.outputs);
        let entry = format::Case {
            name: case.name.clone(),
            path: case.path.display().to_string(),
            sweep: case.variant.clone(),
            status: worst.status.to_string(),
            message: worst.message.clone(),
            flaky,
            findings: worst.findings.iter().map(Into::into).collect(),
            inputs: hashes(worst.inputs.iter().chain([&case.path])),
            outputs: outputs
                .iter()
                .map(|output| self.keep(output))
                .collect::<Result<_>>()?,
            gpu_nanoseconds,
        };
        self.cases
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .push(entry);
        Ok(worst)
    }

    fn keep(&self, output: &Output) -> Result<format::Output> {
        let bytes = match &output.contents {
            Contents::Image(pixels) => &pixels.bytes,
            Contents::Buffer { bytes, .. } => bytes,
        };
        Ok(format::Output::new(output, self.objects.put(bytes)?))
    }

    pub fn finish(self, conditions: Conditions) -> Recording {
        let mut cases = self
            .cases
            .into_inner()
            .unwrap_or_else(PoisonError::into_inner);
        cases.sort_by(|a, b| a.name.cmp(&b.name));
        let manifest = Manifest {
            format: FORMAT,
            glassay: env!("CARGO_PKG_VERSION").to_owned(),
            shard: [conditions.shard.index, conditions.shard.count],
            flags: conditions.flags,
            driver: conditions.driver.into(),
            cases,
        };
        Recording {
            shards: vec![manifest],
            objects: Objects::Temporary(self.objects),
        }
    }
}

/// The hash of each file that can be read, by which a comparison tells that it was edited.
fn hashes<'a>(paths: impl Iterator<Item = &'a PathBuf>) -> BTreeMap<String, String> {
    let mut hashes = BTreeMap::new();
    for path in paths {
        // A file that was refused for its size is not read now either.
        let is_usable = path
            .metadata()
            .is_ok_and(|it| it.is_file() && it.len() <= files::MOST_BYTES);
        if is_usable && let Ok(hash) = sha256_of_file(path) {
            hashes.insert(path.display().to_string(), hash);
        }
    }
    hashes
}

/// How two runs of one case differ, beyond its tolerance.
fn disagreement(first: &Outcome, again: &Outcome) -> Option<String> {
    if first.status != again.status {
        return Some(format!(
            "{} in one run and {} in another",
            first.status, again.status
        ));
    }
    first
        .outputs
        .iter()
        .zip(&again.outputs)
        .find_map(|(first, again)| match check::outputs(first, again) {
            Likeness::Beyond(how) => Some(format!("`{}`: {how}", first.name)),
            Likeness::Same | Likeness::Within(_) => None,
        })
}
