//! What is wrong with a case, in a form that can be looked for in a smaller one.

use crate::check::{self, Likeness};
use crate::model::{Case, Code, Level, Outcome, Output, Phase, Status};

/// Drivers are counted in the order that they were named.
pub struct Symptom {
    /// The driver that shows it.
    pub suspect: usize,
    pub kind: Kind,
}

pub enum Kind {
    Crash {
        signal: Option<String>,
        phase: Option<Phase>,
    },
    Timeout {
        phase: Option<Phase>,
    },
    /// An output differs from the other driver's. `rules` is the original one, for its tolerance.
    Difference {
        reference: usize,
        rules: Box<Output>,
    },
    Finding(Code),
    /// The driver would not build or run it, and gave this reason.
    Refusal(String),
    /// An expectation fails. Almost any shader would fail it, so the outputs that it checks must
    /// stay as they are.
    WrongResult(Vec<Output>),
}

/// The output of `outcome` with the name and level of `like`.
pub fn output<'a>(outcome: &'a Outcome, like: &Output) -> Option<&'a Output> {
    outcome
        .outputs
        .iter()
        .find(|output| output.name == like.name && output.level == like.level)
}

/// Whether two runs differ in one output by more than `rules` allows.
pub fn differ(first: &Outcome, second: &Outcome, rules: &Output) -> bool {
    let (Some(first), Some(second)) = (output(first, rules), output(second, rules)) else {
        return false;
    };
    // The second output gives the tolerance. A smaller case may have lost the expectation that set
    // it.
    let second = Output {
        contents: second.contents.clone(),
        ..rules.clone()
    };
    matches!(check::outputs(first, &second), Likeness::Beyond(_))
}

/// The driver's first complaint, without the place that it moves with.
fn reason(outcome: &Outcome) -> &str {
    let line = outcome
        .message
        .as_deref()
        .unwrap_or_default()
        .lines()
        .take(2)
        .last()
        .unwrap_or_default();
    line.rsplit(": ").next().unwrap_or(line)
}

fn has(outcome: &Outcome, code: Code) -> bool {
    outcome.findings.iter().any(|finding| finding.code == code)
}

impl Symptom {
    /// The gravest thing that one run of each driver shows. A finding fails a case from `failing`
    /// up.
    pub fn find(outcomes: &[Outcome], failing: Level) -> Option<Self> {
        // The last is the suspect if nothing tells them apart: `--driver old --driver new`.
        let (suspect, worst) = outcomes
            .iter()
            .enumerate()
            .max_by_key(|(_, outcome)| (outcome.status, has(outcome, Code::LoopTruncated)))?;
        let difference = outcomes.iter().enumerate().find_map(|(reference, other)| {
            let rules = worst
                .outputs
                .iter()
                .find(|rules| differ(other, worst, rules))?;
            Some(Kind::Difference {
                reference,
                rules: rules.clone().into(),
            })
        });
        // Reversed, so that the first of the gravest findings wins.
        let error = worst
            .findings
            .iter()
            .rev()
            .filter(|finding| finding.level >= failing && !finding.expected)
            .max_by_key(|finding| finding.level);
        let kind = match (worst.status, difference, error) {
            (Status::Crash, ..) => Kind::Crash {
                signal: worst.signal.clone(),
                phase: worst.phase,
            },
            (Status::Timeout, ..) => Kind::Timeout { phase: worst.phase },
            (_, Some(difference), _) => difference,
            (Status::Fail, _, Some(finding)) => Kind::Finding(finding.code),
            (Status::Fail, ..) if worst.outputs.is_empty() => {
                Kind::Refusal(reason(worst).to_owned())
            }
            (Status::Fail, ..) => Kind::WrongResult(worst.outputs.clone()),
            _ => return None,
        };
        Some(Self { suspect, kind })
    }

    /// Whether the suspect's run alone leaves it possible, which spares the other drivers most
    /// trials.
    pub fn fits(&self, case: &Case, outcome: &Outcome) -> bool {
        match &self.kind {
            Kind::Crash { signal, phase } => {
                (outcome.status, &outcome.signal, &outcome.phase) == (Status::Crash, signal, phase)
            }
            Kind::Timeout { phase } => (outcome.status, &outcome.phase) == (Status::Timeout, phase),
            Kind::Difference { rules, .. } => output(outcome, rules).is_some(),
            Kind::Finding(code) => outcome.status == Status::Fail && has(outcome, *code),
            Kind::Refusal(given) => {
                outcome.status == Status::Fail
                    && outcome.outputs.is_empty()
                    && reason(outcome) == given
            }
            Kind::WrongResult(outputs) => {
                outcome.status == Status::Fail && checks_same_contents(case, outcome, outputs)
            }
        }
    }

    pub fn describe(&self, drivers: &[&str]) -> String {
        let during = |phase: &Option<Phase>| {
            phase
                .map(|phase| format!(" in the {phase} phase"))
                .unwrap_or_default()
        };
        let what = match &self.kind {
            Kind::Crash { signal, phase } => match signal {
                Some(signal) => format!("a crash with {signal}{}", during(phase)),
                None => format!("a crash{}", during(phase)),
            },
            Kind::Timeout { phase } => format!("a timeout{}", during(phase)),
            Kind::Difference { reference, rules } => {
                return format!(
                    "`{}` differs between {} and {}",
                    rules.name, drivers[self.suspect], drivers[*reference]
                );
            }
            Kind::Finding(code) => format!("the finding `{code}`"),
            Kind::Refusal(reason) => format!("the error \"{reason}\""),
            Kind::WrongResult(_) => "the same wrong result".into(),
        };
        format!("{what} on {}", drivers[self.suspect])
    }
}

/// Whether `now` has a kind of finding that `then` had not, or leaves out a check that could have
/// found one.
pub fn has_new_finding(then: &Outcome, now: &Outcome) -> bool {
    let was_left_out = |check: &String| then.not_checked.iter().any(|left| left.check == *check);
    now.findings.iter().any(|finding| !has(then, finding.code))
        || now
            .not_checked
            .iter()
            .any(|left| !was_left_out(&left.check))
}

/// Whether the case still expects something, and all that it looks at is as it was in `original`.
fn checks_same_contents(case: &Case, outcome: &Outcome, original: &[Output]) -> bool {
    let is_checked = |output: &&Output| {
        case.expectations()
            .any(|expect| expect.resource == output.name)
    };
    let is_unchanged = |now: &Output| {
        let then = original
            .iter()
            .find(|then| then.name == now.name && then.level == now.level);
        then.is_some_and(|then| check::outputs(then, now) == Likeness::Same)
    };
    let mut checked = outcome.outputs.iter().filter(is_checked).peekable();
    checked.peek().is_some() && checked.all(is_unchanged)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Action, Contents, Expect, Finding, Format, Origin, Pixels};

    fn crash(signal: &str, phase: Phase) -> Outcome {
        Outcome {
            signal: Some(signal.into()),
            phase: Some(phase),
            ..Outcome::ended(Status::Crash, "")
        }
    }

    fn grey(status: Status, steps: u8) -> Outcome {
        let contents = Contents::Image(Pixels::from_fn(Format::R8, [1], |_| {
            [f64::from(steps) / 255.0; 4]
        }));
        let (name, origin) = ("target".into(), Origin::default());
        let output = Output {
            name,
            level: 0,
            contents,
            changed: true,
            tolerance: None,
            max_pixels: 0,
            any_order: false,
            origin,
        };
        Outcome {
            status,
            outputs: vec![output],
            ..Outcome::default()
        }
    }

    #[test]
    fn another_signal_or_phase_is_another_crash() {
        let symptom = Symptom::find(
            &[crash("SIGSEGV", Phase::Link), Outcome::default()],
            Level::Error,
        )
        .unwrap();
        assert_eq!(
            symptom.describe(&["old", "new"]),
            "a crash with SIGSEGV in the link phase on old"
        );
        let runs = [
            crash("SIGSEGV", Phase::Link),
            crash("SIGABRT", Phase::Link),
            crash("SIGSEGV", Phase::Dispatch),
        ];
        assert_eq!(
            runs.map(|outcome| symptom.fits(&Case::default(), &outcome)),
            [true, false, false]
        );
    }

    #[test]
    fn only_a_difference_beyond_the_tolerance_counts() {
        assert!(
            Symptom::find(
                &[grey(Status::Pass, 127), grey(Status::Pass, 128)],
                Level::Error
            )
            .is_none()
        );
        let symptom = Symptom::find(
            &[grey(Status::Fail, 126), grey(Status::Pass, 128)],
            Level::Error,
        )
        .unwrap();
        assert_eq!(
            symptom.describe(&["old", "new"]),
            "`target` differs between old and new"
        );
    }

    #[test]
    fn another_wrong_result_is_another_failure() {
        let symptom = Symptom::find(&[grey(Status::Fail, 7)], Level::Error).unwrap();
        let runs = [
            grey(Status::Fail, 7),
            grey(Status::Fail, 0),
            grey(Status::Pass, 7),
        ];
        let case = Case {
            steps: vec![Action::Expect(Expect::colour("target", 1)).into()],
            ..Case::default()
        };
        assert_eq!(
            runs.map(|outcome| symptom.fits(&case, &outcome)),
            [true, false, false]
        );
    }

    #[test]
    fn findings_may_go_but_not_come() {
        let raced = Outcome {
            findings: vec![Finding::new(Code::Race, "")],
            ..Outcome::default()
        };
        assert!(
            has_new_finding(&Outcome::default(), &raced)
                && !has_new_finding(&raced, &Outcome::default())
        );
    }
}
