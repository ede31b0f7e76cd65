//! `--portable`: looks for a behaviour that the specification allows, and that changes the result.
//!
//! Each freedom is tried alone, in a few ways and on all lines at once. One that breaks the case is
//! then narrowed down to a line.

use super::arbitration::leaves_undefined;
use super::results::Additions;
use super::trials::Trials;
use crate::check::{self, Likeness};
use crate::device::reference::behaviour::{Freedom, Variation};
use crate::model::words::counted;
use crate::model::{Case, Code, Finding, NotChecked, Outcome, Settings, Status};

/// `real` is the outcome of the case so far, on its own device.
pub fn examine(case: &Case, settings: &Settings, real: &Outcome) -> Additions {
    if !settings.portable {
        return Additions::default();
    }
    let not_checked = |reason: String| Additions {
        not_checked: Some(NotChecked::new(Code::NotPortable, reason)),
        ..Additions::default()
    };
    if let Some(finding) = leaves_undefined(real) {
        return not_checked(format!(
            "`{}` already leaves the result undefined",
            finding.code
        ));
    }
    let trials = Trials::begin(case, settings);
    if trials.plain.outputs.is_empty() && trials.plain.status != Status::Pass {
        let reason = trials.plain.details().join("\n");
        return not_checked(format!(
            "the reference executor did not run the case: {reason}"
        ));
    }

    let judge = Judge {
        plain: &trials.plain,
        by_expectations: case.expectations().next().is_some()
            && trials.plain.status == Status::Pass,
    };
    let (mut findings, mut tried) = (Vec::<Finding>::new(), 0);
    for freedom in trials.freedoms() {
        let mut variations = trials.variations(freedom).inspect(|_| tried += 1);
        let breaks = |way: Variation| Some((judge.objection(&trials.run(way.clone()))?, way));
        let Some((objection, variation)) = variations.find_map(breaks) else {
            continue;
        };
        let (place, is_alone) = trials.narrow(&variation, |tried| judge.objection(tried).is_some());
        let is_here =
            |known: &Finding| known.file() == Some(&place.file) && known.line() == Some(place.line);
        if !findings.iter().any(is_here) {
            findings.push(explain(&variation, is_alone, &objection).at(&place));
        }
    }
    // A golden that is being blessed is not on disk yet.
    let only_fails_here = trials.plain.status == Status::Fail && real.status == Status::Pass;
    if findings.is_empty() && only_fails_here && !settings.bless {
        findings.push(unexplained(&trials.plain));
    }
    let note = format!(
        "--portable tried {} on the reference executor; that is a sample of what drivers may do, \
         and no proof",
        counted(tried + 1, "behaviour")
    );
    Additions {
        findings,
        not_checked: None,
        note: Some(note),
    }
}

struct Judge<'a> {
    plain: &'a Outcome,
    /// Otherwise each resource that is written must stay within its tolerance of the plain run's.
    by_expectations: bool,
}

impl Judge<'_> {
    /// What is wrong with a trial, if anything is.
    fn objection(&self, trial: &Outcome) -> Option<String> {
        let was_cut_short = trial.outputs.len() < self.plain.outputs.len();
        if trial.status == Status::Fail && (self.by_expectations || was_cut_short) {
            // Advice on blessing would be wrong here, and comes after the evidence.
            let lines = trial.message.iter().flat_map(|message| message.lines());
            return Some(lines.take(2).map(str::trim).collect::<Vec<_>>().join("\n"));
        }
        let mut pairs = self.plain.outputs.iter().zip(&trial.outputs);
        pairs.find_map(|(plain, tried)| match check::outputs(plain, tried) {
            Likeness::Beyond(difference) if !self.by_expectations && tried.changed => {
                Some(format!("`{}` changes: {difference}", tried.name))
            }
            _ => None,
        })
    }
}

fn explain(variation: &Variation, is_alone: bool, objection: &str) -> Finding {
    let &Variation { freedom, way, .. } = variation;
    let (behaviour, label, help) = match freedom {
        Freedom::SubgroupSize => (
            format!("subgroups have {way} invocations"),
            "the first use of subgroups",
            "vendors have 4 to 64; use gl_SubgroupSize, gl_SubgroupID and gl_NumSubgroups in place \
             of any constant that stands for them",
        ),
        Freedom::InvocationOrder | Freedom::GroupOrder => (
            match freedom {
                Freedom::GroupOrder => "work groups run in another order".into(),
                _ => "invocations reach an atomic in another order".into(),
            },
            "what this does depends on who came first",
            "nothing orders invocations or groups; sort the result, or compute each position with \
             a prefix sum; if any order will do, expect it with `any_order = true`",
        ),
        Freedom::Mediump => (
            "`mediump` has 16 bits".into(),
            "16 bits are too few here",
            "a 16-bit float has three decimal digits and ends at 65504; declare these values \
             `highp`",
        ),
        Freedom::Fusion => (
            "a product is fused with a sum".into(),
            "a driver may leave a product here unrounded",
            "declare the result `precise`, or compare with a margin in place of an exact value",
        ),
        Freedom::Error => (
            "an operation is as inexact as GLSL allows".into(),
            "its error decides the result",
            "sin and cos may be off by 0.0005, and `/`, sqrt, pow, exp and log by a few units in \
             the last place; do not magnify that, hash with integers, or widen the tolerance",
        ),
        Freedom::Denormals => (
            "denormal floats become zero".into(),
            "a value here is below 1.2e-38",
            "scale the values up, or keep their bits in an integer",
        ),
        Freedom::StoreRounding => (
            format!(
                "normalised stores round {}",
                if way == 0 { "down" } else { "up" }
            ),
            "this may round either way",
            "allow one step for each store, or use an integer or a float format",
        ),
    };
    let mut finding = Finding::new(
        Code::NotPortable,
        format!("the result changes if {behaviour}"),
    )
    .label(label)
    .note(format!(
        "on the reference executor, with that behaviour: {objection}"
    ))
    .help(help);
    if !is_alone {
        finding = finding.note("it takes this line together with earlier ones");
    }
    finding
}

/// The driver and the reference differ, in a way that no trial reproduced.
fn unexplained(plain: &Outcome) -> Finding {
    let first_line = plain
        .message
        .iter()
        .flat_map(|message| message.lines())
        .take(1);
    Finding::new(
        Code::NotPortable,
        "the case passes on this driver, but not on the reference executor",
    )
    .note(first_line.collect::<String>())
    .help("run it with `--driver reference` to see how it fails")
}
