//! Says which driver's result agrees with the specification.
//!
//! A result that is not the reference's may still be allowed. So each freedom that bears on the
//! case is tried, to see how far it can move each output. Those trials are a sample, and so a
//! result is said to depart only if it lies several times further off than all of them together.

use super::trials::Trials;
use crate::check::{self, Likeness};
use crate::device::reference::behaviour::Freedom;
use crate::model::ruling::{Ruling, Side, SideRuling, Standing};
use crate::model::words::joined;
use crate::model::{Case, Code, Finding, Level, Outcome, Output, Settings};

const MARGIN: f64 = 4.0;

/// `checked` is the case's outcome on the reference executor, with its checks on.
pub fn rule(case: &Case, settings: &Settings, checked: &Outcome, sides: &[Side]) -> Ruling {
    if let Some(finding) = leaves_undefined(checked) {
        let place = joined(finding.place.iter().map(|place| format!(" at {place}")), "");
        let message = format!(
            "no driver is at fault: `{}`{place} leaves the result undefined",
            finding.code
        );
        return Ruling::for_all(sides, Standing::Undefined, message);
    }
    let trials = Trials::begin(case, settings);
    if trials.plain.outputs.is_empty() {
        return Ruling::unknown(sides, &trials.plain.details().join("\n"));
    }
    let mut claims: Vec<Claim> = sides
        .iter()
        .map(|side| Claim::new(side, &trials.plain))
        .collect();
    for freedom in trials.freedoms() {
        if claims.iter().all(|claim| claim.differences.is_empty()) {
            break;
        }
        for variation in trials.variations(freedom) {
            let tried = trials.run(variation);
            for difference in claims.iter_mut().flat_map(|claim| &mut claim.differences) {
                difference.weigh(freedom, &tried);
            }
        }
    }
    let (sides, sentences): (Vec<_>, Vec<_>) = claims.iter().map(Claim::conclude).unzip();
    let is_allowed =
        |side: &SideRuling| matches!(side.standing, Standing::Agrees | Standing::Allowed);
    let mut message = sentences.join("; ");
    if sides.len() > 1 && sides.iter().all(is_allowed) {
        let all = if sides.len() == 2 { "both" } else { "all" };
        message = format!("{all} are within what the specification allows: {message}");
    }
    Ruling { message, sides }
}

/// The first finding after which drivers may give any result.
pub fn leaves_undefined(outcome: &Outcome) -> Option<&Finding> {
    // A NaN may itself come of a behaviour that is allowed.
    let is_undefined = |finding: &&Finding| {
        finding.level == Level::Error
            && finding.code.lets_drivers_differ()
            && finding.code != Code::NanStore
    };
    outcome.findings.iter().find(is_undefined)
}

/// One side, and the outputs in which it is not the reference's.
struct Claim<'a> {
    name: &'a str,
    has_result: bool,
    differences: Vec<Difference<'a>>,
}

struct Difference<'a> {
    plain: &'a Output,
    theirs: &'a Output,
    /// How far each freedom has moved the output, at most.
    spreads: Vec<(Freedom, f64)>,
    /// The freedom under which the reference gives this very result.
    met_by: Option<Freedom>,
}

fn same_output<'a>(outputs: &'a [Output], like: &Output) -> Option<&'a Output> {
    outputs
        .iter()
        .find(|output| output.name == like.name && output.level == like.level)
}

/// By the tolerance of `own`, which is the case's.
fn is_beyond(theirs: &Output, own: &Output) -> bool {
    matches!(check::outputs(theirs, own), Likeness::Beyond(_))
}

impl<'a> Claim<'a> {
    fn new(side: &'a Side, plain: &'a Outcome) -> Self {
        let changed = plain.outputs.iter().filter(|output| output.changed);
        let pairs = changed.filter_map(|plain| Some((plain, same_output(&side.outputs, plain)?)));
        let pairs: Vec<_> = pairs.collect();
        let different = pairs
            .iter()
            .filter(|(plain, theirs)| is_beyond(theirs, plain));
        let difference = |&(plain, theirs)| Difference {
            plain,
            theirs,
            spreads: Vec::new(),
            met_by: None,
        };
        Self {
            name: &side.name,
            has_result: !pairs.is_empty(),
            differences: different.map(difference).collect(),
        }
    }

    fn conclude(&self) -> (SideRuling, String) {
        let gravest = |standing: &Standing| (*standing == Standing::Departs, *standing);
        let worst = self
            .differences
            .iter()
            .map(Difference::conclude)
            .max_by_key(|(own, _)| gravest(own));
        let (standing, predicate) = worst.unwrap_or_else(|| match self.has_result {
            true => (Standing::Agrees, "agrees with the specification".into()),
            false => (Standing::Unknown, "gave no result".into()),
        });
        let name = self.name.to_owned();
        (
            SideRuling { name, standing },
            format!("{} {predicate}", self.name),
        )
    }
}

impl Difference<'_> {
    fn weigh(&mut self, freedom: Freedom, tried: &Outcome) {
        let output = same_output(&tried.outputs, self.plain);
        if output.is_some_and(|output| !is_beyond(self.theirs, output)) {
            self.met_by.get_or_insert(freedom);
        }
        // A trial that did not finish shows that the freedom can do anything.
        let moved = output.map_or(f64::INFINITY, |output| check::distance(self.plain, output));
        match self.spreads.last_mut() {
            Some((last, spread)) if *last == freedom => *spread = spread.max(moved),
            _ => self.spreads.push((freedom, moved)),
        }
    }

    fn conclude(&self) -> (Standing, String) {
        let name = &self.plain.name;
        if let Some(freedom) = self.met_by {
            return (
                Standing::Allowed,
                format!("differs in `{name}` only by {}", freedom.name()),
            );
        }
        let distance = check::distance(self.plain, self.theirs);
        let spread: f64 = self.spreads.iter().map(|(_, spread)| spread).sum();
        let widest = self.spreads.iter().max_by(|a, b| a.1.total_cmp(&b.1));
        match widest.map(|(freedom, _)| freedom.name()) {
            Some(freedom) if distance <= spread && spread.is_finite() => (
                Standing::Allowed,
                format!("differs in `{name}` by no more than {freedom} can"),
            ),
            Some(freedom) if distance <= MARGIN * spread => (
                Standing::Unknown,
                format!("differs in `{name}`, perhaps only by {freedom}"),
            ),
            _ => {
                let shown = distance as f32;
                (
                    Standing::Departs,
                    format!("departs from the specification: `{name}` is off by up to {shown}"),
                )
            }
        }
    }
}
