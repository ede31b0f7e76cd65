//! Has the reference executor say who is right, where drivers disagree about a case.

use std::collections::HashMap;
use std::time::Duration;

use crate::model::ruling::Side;
use crate::model::{Settings, Status};
use crate::recording::{Cause, Change, Comparison, Recording};
use crate::suite::{Arbiter, CaseReport, DriverChoice, Report, Worker};

/// Rules on each case that passes on one driver and not on another, or that gives a wrong value.
/// It is run again for its outputs, since keeping those of every case would take much memory.
pub fn between_drivers(
    report: &mut Report,
    drivers: &[DriverChoice],
    settings: &Settings,
    timeout: Duration,
) {
    report.cases.sort_by(|a, b| a.name.cmp(&b.name));
    let mut arbiter = Arbiter::new(settings, timeout);
    let mut workers: HashMap<_, _> = drivers
        .iter()
        .map(|driver| (&driver.name, Worker::new(driver)))
        .collect();
    let again = Settings {
        keep_outputs: true,
        is_trial: true,
        portable: false,
        ..settings.clone()
    };
    for runs in report.cases.chunk_by_mut(|a, b| a.name == b.name) {
        if !is_disputed(runs) {
            continue;
        }
        let job = runs[0].job();
        let side = |run: &CaseReport| {
            let has_ended = matches!(run.outcome.status, Status::Pass | Status::Fail);
            let worker = workers.get_mut(&run.driver_name).filter(|_| has_ended);
            let outcome = worker.and_then(|worker| worker.run(&job, &again, timeout).ok());
            let name = format!("`{}`", run.driver_name.as_deref().unwrap_or_default());
            Side {
                name,
                outputs: outcome.unwrap_or_default().outputs,
            }
        };
        let ruling = arbiter.rule(&job, runs.iter().map(side).collect());
        for run in runs {
            run.outcome.ruling = Some(ruling.clone());
        }
    }
}

fn is_disputed(runs: &[CaseReport]) -> bool {
    let outcomes = || {
        runs.iter()
            .map(|run| &run.outcome)
            .filter(|outcome| outcome.status != Status::Skip)
    };
    let passes = outcomes()
        .filter(|outcome| outcome.status == Status::Pass)
        .count();
    let has_wrong_value = outcomes().any(|outcome| outcome.wrongs.iter().any(Option::is_some));
    outcomes().count() > 1 && passes < outcomes().count() && (passes > 0 || has_wrong_value)
}

/// Rules on each case whose result differs from a recording's, unless its files were edited.
pub fn on_changes(
    report: &mut Report,
    comparison: &mut Comparison,
    [old, new]: [&Recording; 2],
    settings: &Settings,
    timeout: Duration,
) {
    let mut arbiter = Arbiter::new(settings, timeout);
    for changed in &mut comparison.cases {
        let difference = &mut changed.difference;
        let is_disputed = matches!(
            difference.change,
            Change::Regressed | Change::Fixed | Change::Changed
        );
        let run = report.cases.iter_mut().find(|run| run.name == changed.name);
        let Some(run) = run.filter(|_| is_disputed && difference.cause != Some(Cause::Edit)) else {
            continue;
        };
        let sides =
            [("the old driver", old), ("the new driver", new)].map(|(name, recording)| Side {
                name: name.into(),
                // The comparison has already refused a recording that is damaged.
                outputs: recording
                    .outputs_of(&run.path, run.variant.as_deref(), &run.name)
                    .unwrap_or_default(),
            });
        let ruling = arbiter.rule(&run.job(), sides.into());
        difference.details.push(ruling.to_string());
        run.outcome.ruling = Some(ruling);
    }
}
