//! Runs a case several times, and keeps what it did.

use std::sync::{Mutex, PoisonError};

use super::Recording;
use super::format::{self, FORMAT, Manifest};
use super::objects::{Objects, Spool, sha256};
use crate::check::{self, Likeness};
use crate::files;
use crate::model::{Contents, Driver, Outcome, Output, Result, Settings, Status};
use crate::suite::{Found, Shard};

/// What a recording is of, beside its cases.
pub struct Take {
    pub driver: Driver,
    pub shard: Shard,
    pub flags: Vec<String>,
}

pub struct Recorder {
    runs: u32,
    spool: Spool,
    cases: Mutex<Vec<format::Case>>,
}

impl Recorder {
    pub fn new(runs: u32) -> Result<Self> {
        Ok(Self {
            runs,
            spool: Spool::new()?,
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
        let mut kept: Outcome = run()?;
        let mut gpu_nanoseconds = Vec::from_iter(kept.gpu_nanoseconds);
        let mut flaky = None;
        let runs = match kept.status {
            Status::Skip | Status::Error => 1,
            Status::Timeout => 2,
            Status::Pass | Status::Fail | Status::Crash => self.runs,
        };
        for _ in 1..runs {
            let again = run()?;
            gpu_nanoseconds.extend(again.gpu_nanoseconds);
            flaky = flaky.or_else(|| disagreement(&kept, &again));
            if again.status > kept.status {
                kept = again;
            }
        }
        kept.notes.extend(
            flaky
                .iter()
                .map(|how| format!("it differs from one run to the next: {how}")),
        );

        let outputs = std::mem::take(&mut kept.outputs);
        let inputs = kept.inputs.iter().chain([&case.path]);
        let entry = format::Case {
            name: case.name.clone(),
            path: case.path.display().to_string(),
            status: kept.status.to_string(),
            message: kept.message.clone(),
            flaky,
            findings: kept.findings.iter().map(Into::into).collect(),
            inputs: inputs
                .filter_map(|path| {
                    Some((path.display().to_string(), sha256(&files::read(path).ok()?)))
                })
                .collect(),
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
        Ok(kept)
    }

    fn keep(&self, output: &Output) -> Result<format::Output> {
        let bytes = match &output.contents {
            Contents::Image(pixels) => &pixels.bytes,
            Contents::Buffer { bytes, .. } => bytes,
        };
        Ok(format::Output::new(output, self.spool.put(bytes)?))
    }

    pub fn finish(
        self,
        Take {
            driver,
            shard,
            flags,
        }: Take,
    ) -> Recording {
        let mut cases = self
            .cases
            .into_inner()
            .unwrap_or_else(PoisonError::into_inner);
        cases.sort_by(|a, b| a.name.cmp(&b.name));
        let glassay = env!("CARGO_PKG_VERSION").to_owned();
        let shard = [shard.index, shard.count];
        let manifest = Manifest {
            format: FORMAT,
            glassay,
            shard,
            flags,
            driver: driver.into(),
            cases,
        };
        Recording {
            parts: vec![manifest],
            objects: Objects::Spooled(self.spool),
        }
    }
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
