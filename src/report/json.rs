//! `--json`. These structs are format 1: keys may be added, and none may change.
//!
//! They mirror the model's types, and are kept apart from them so that a change to the model cannot
//! change the format by accident. A key with nothing to say is left out.

use std::borrow::Cow;
use std::path::Path;

use serde::Serialize;

use crate::model::ruling::Ruling;
use crate::model::{
    Caller, Code, Finding, Identity, Level, NotChecked, Phase, Place, RunKind, Status,
};
use crate::recording::{CaseChange, Comparison};
use crate::suite::{self, CaseReport, Report, Verdict};

const FORMAT: u32 = 1;

#[derive(Serialize)]
struct Document<T> {
    format: u32,
    #[serde(flatten)]
    body: T,
}

/// The results of `run`, `test` and `capture`.
#[derive(Serialize)]
struct Run<'a> {
    /// The first driver.
    #[serde(skip_serializing_if = "Option::is_none")]
    driver: Option<&'a Identity>,
    /// Every driver that `--driver` named.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    drivers: Vec<NamedDriver<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    application: Option<Application<'a>>,
    cases: Vec<Case<'a>>,
}

#[derive(Serialize)]
struct Application<'a> {
    command: &'a [String],
    /// Null if a signal ended it.
    exit: Option<i32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    signal: Option<&'a str>,
    dispatches: u64,
    status: Status,
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<&'a str>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    not_checked: &'a [NotChecked],
    findings: Vec<Found<'a>>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    notes: &'a [String],
}

#[derive(Serialize)]
struct NamedDriver<'a> {
    name: &'a str,
    #[serde(flatten)]
    identity: &'a Identity,
}

#[derive(Serialize)]
struct Case<'a> {
    name: &'a str,
    path: Cow<'a, str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    driver: Option<&'a str>,
    status: Status,
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    phase: Option<Phase>,
    #[serde(skip_serializing_if = "Option::is_none")]
    run: Option<RunKind>,
    #[serde(skip_serializing_if = "Option::is_none")]
    signal: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    known_failure: Option<&'a str>,
    #[serde(skip_serializing_if = "is_false")]
    unexpected_pass: bool,
    #[serde(skip_serializing_if = "is_false")]
    plain_run_withheld: bool,
    seconds: f64,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    not_checked: &'a [NotChecked],
    findings: Vec<Found<'a>>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    prints: &'a [String],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    notes: &'a [String],
    #[serde(skip_serializing_if = "Option::is_none")]
    reference: Option<&'a Ruling>,
    #[serde(flatten)]
    against_baseline: Option<&'a crate::recording::Difference>,
}

#[derive(Serialize)]
pub(super) struct Found<'a> {
    code: Code,
    level: Level,
    message: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    step: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    step_line: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    iteration: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    count: Option<u64>,
    #[serde(flatten)]
    site: Site<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    other: Option<Site<'a>>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    notes: &'a [String],
    #[serde(skip_serializing_if = "Option::is_none")]
    help: Option<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    callers: Vec<Site<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cause: Option<Cause<'a>>,
    #[serde(skip_serializing_if = "is_false")]
    expected: bool,
}

/// The finding that another is shown beneath.
#[derive(Serialize)]
struct Cause<'a> {
    code: Code,
    relation: crate::model::Relation,
    #[serde(flatten)]
    site: Site<'a>,
}

/// Where something happened, and to which invocation.
#[derive(Serialize)]
struct Site<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<Cow<'a, str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    invocation: Option<[u32; 3]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    call: Option<Call<'a>>,
}

#[derive(Serialize)]
struct Call<'a> {
    function: &'a str,
    #[serde(flatten)]
    from: CallFrom<'a>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum CallFrom<'a> {
    Source {
        file: Cow<'a, str>,
        line: u32,
    },
    Binary {
        module: Cow<'a, str>,
        symbol: &'a str,
    },
}

fn is_false(flag: &bool) -> bool {
    !flag
}

/// `body`'s keys, after the format's number.
pub fn document(body: impl Serialize) -> String {
    let text = serde_json::to_string_pretty(&Document {
        format: FORMAT,
        body,
    });
    text.expect("reports hold only strings as keys and paths") + "\n"
}

/// With a baseline, each case also says how it differs from that.
pub fn render(report: &Report, baseline: Option<&Comparison>) -> String {
    let named_drivers = report.drivers.iter().filter_map(|(name, driver)| {
        Some(NamedDriver {
            name: name.as_deref()?,
            identity: &driver.identity,
        })
    });
    let cases = report.cases.iter().map(|each| {
        let change = baseline.and_then(|all| all.case(&each.name));
        case(each, change)
    });
    document(Run {
        driver: report.drivers.first().map(|(_, driver)| &driver.identity),
        drivers: named_drivers.collect(),
        application: report.application.as_ref().map(application),
        cases: cases.collect(),
    })
}

fn application(application: &suite::Application) -> Application<'_> {
    let outcome = &application.report.outcome;
    Application {
        command: &application.command,
        exit: application.exit,
        signal: outcome.signal.as_deref(),
        dispatches: application.dispatches,
        status: outcome.status,
        message: outcome.message.as_deref(),
        not_checked: &outcome.not_checked,
        findings: outcome.findings.iter().map(finding).collect(),
        notes: &outcome.notes,
    }
}

fn case<'a>(case: &'a CaseReport, change: Option<&'a CaseChange>) -> Case<'a> {
    let outcome = &case.outcome;
    Case {
        name: &case.name,
        path: case.path.to_string_lossy(),
        driver: case.driver_name.as_deref(),
        status: outcome.status,
        message: outcome.message.as_deref(),
        phase: outcome.phase,
        run: outcome.run,
        signal: outcome.signal.as_deref(),
        known_failure: outcome.known_failure.as_deref(),
        unexpected_pass: matches!(Verdict::of(outcome), Verdict::UnexpectedPass { .. }),
        plain_run_withheld: outcome.plain_run_withheld,
        seconds: (case.seconds * 1e4).round() / 1e4,
        not_checked: &outcome.not_checked,
        findings: outcome.findings.iter().map(finding).collect(),
        prints: &outcome.prints,
        notes: &outcome.notes,
        reference: outcome.ruling.as_ref(),
        against_baseline: change.map(|change| &change.difference),
    }
}

pub(super) fn finding(finding: &Finding) -> Found<'_> {
    let (party, other_call) = (finding.other.as_ref(), finding.calls.get(1));
    let other = Site {
        call: other_call.map(call),
        ..site(
            party.map(|party| &party.place),
            party.and_then(|party| party.invocation),
        )
    };
    Found {
        code: finding.code,
        level: finding.level,
        message: &finding.message,
        step: finding.step,
        step_line: finding.step_line,
        iteration: finding.iteration,
        count: finding.count,
        site: Site {
            call: finding.calls.first().map(call),
            ..site(finding.place.as_ref(), finding.invocation)
        },
        other: (party.is_some() || other_call.is_some()).then_some(other),
        notes: &finding.notes,
        help: finding.help.as_deref(),
        callers: finding
            .callers
            .iter()
            .map(|call| site(Some(call), None))
            .collect(),
        cause: finding.cause.as_ref().map(|cause| Cause {
            code: cause.code,
            relation: cause.relation,
            site: site(cause.place.as_ref(), None),
        }),
        expected: finding.expected,
    }
}

fn site(place: Option<&Place>, invocation: Option<[u32; 3]>) -> Site<'_> {
    Site {
        file: place.map(|place| Path::to_string_lossy(&place.file)),
        line: place.map(|place| place.line),
        invocation,
        call: None,
    }
}

fn call(call: &crate::model::Call) -> Call<'_> {
    let from = match &call.caller {
        Caller::Source(place) => CallFrom::Source {
            file: place.file.to_string_lossy(),
            line: place.line,
        },
        Caller::Binary { module, symbol } => CallFrom::Binary {
            module: module.to_string_lossy(),
            symbol,
        },
    };
    Call {
        function: &call.function,
        from,
    }
}
