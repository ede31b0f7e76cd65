//! Runs a case on the reference executor, under one behaviour after another.
//!
//! These runs serve `--portable`, and the question of which driver is right. They are not checked,
//! change no golden and leave no files.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use super::results::Additions;
use super::runner;
use super::session::Session;
use crate::device::reference::ReferenceDevice;
use crate::device::reference::behaviour::{Behaviour, Freedom, Survey, Variation};
use crate::model::{Api, Case, Outcome, Place, Rules, Settings};

pub struct Trials<'a> {
    case: &'a Case,
    settings: Settings,
    /// With the executor's default behaviour. It holds every output.
    pub plain: Outcome,
    survey: Survey,
}

impl<'a> Trials<'a> {
    /// Makes the first run, which tells what other behaviours could matter.
    pub fn begin(case: &'a Case, settings: &Settings) -> Self {
        let settings = Settings {
            keep_outputs: true,
            ..settings.for_trial()
        };
        let behaviour = Rc::new(Behaviour {
            variation: None,
            survey: Some(Default::default()),
        });
        let plain = run(case, &settings, Rc::clone(&behaviour));
        let survey = behaviour
            .survey
            .as_ref()
            .map(RefCell::take)
            .unwrap_or_default();
        Self {
            case,
            settings,
            plain,
            survey,
        }
    }

    /// The freedoms that bear on the case.
    pub fn freedoms(&self) -> impl Iterator<Item = Freedom> {
        self.survey.keys().copied()
    }

    /// Each other way of using a freedom, on all lines.
    pub fn variations(&self, freedom: Freedom) -> impl Iterator<Item = Variation> {
        let is_default = move |way: &u32| {
            freedom == Freedom::SubgroupSize && *way == self.settings.subgroup_size
        };
        let ways = freedom
            .ways()
            .iter()
            .copied()
            .filter(move |way| !is_default(way));
        ways.map(move |way| Variation {
            freedom,
            way,
            lines: None,
        })
    }

    pub fn run(&self, variation: Variation) -> Outcome {
        let behaviour = Behaviour {
            variation: Some(variation),
            survey: None,
        };
        run(self.case, &self.settings, Rc::new(behaviour))
    }

    /// Finds a line that is responsible for a variation's effect: with the variation on all lines
    /// before it `shows` does not hold, and with that line too it does. Also tells whether the
    /// line alone is enough.
    pub fn narrow(&self, variation: &Variation, shows: impl Fn(&Outcome) -> bool) -> (Place, bool) {
        let lines: Vec<(&Place, &Place)> = self.survey[&variation.freedom].iter().collect();
        if !variation.freedom.is_local() || lines.len() == 1 {
            return (lines[0].1.clone(), true);
        }
        let shows_on = |chosen: &[(&Place, &Place)]| {
            let chosen: BTreeSet<Place> = chosen.iter().map(|(line, _)| (*line).clone()).collect();
            shows(&self.run(Variation {
                lines: Some(chosen),
                ..variation.clone()
            }))
        };
        let lengths: Vec<usize> = (1..lines.len()).collect();
        let last = lengths.partition_point(|len| !shows_on(&lines[..*len]));
        (
            lines[last].1.clone(),
            last == 0 || shows_on(&lines[last..=last]),
        )
    }
}

fn run(case: &Case, settings: &Settings, behaviour: Rc<Behaviour>) -> Outcome {
    let device = ReferenceDevice::new(case.api.unwrap_or(Api::Gl), behaviour);
    runner::run(session(case, &device, settings.clone()), case, |_| {
        Additions::default()
    })
}

pub fn session(case: &Case, device: &ReferenceDevice, settings: Settings) -> Session {
    // Whatever the case expects to be found, it has been looked for in the real run.
    let mut rules = Rules {
        expected_findings: Vec::new(),
        ..case.rules.clone()
    };
    rules
        .allow
        .extend(case.rules.expected_findings.iter().map(|(code, _)| *code));
    Session::new(device, rules, settings)
}
