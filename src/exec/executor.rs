//! A device, and the requests that can be made of it.

use std::cell::OnceCell;
use std::rc::Rc;

use super::outputs;
use super::portable;
use super::programs::{self, Programs};
use super::questions;
use super::runner;
use super::session::Session;
use crate::device::reference::ReferenceDevice;
use crate::device::{Device, GlDevice};
use crate::glsl::Unit;
use crate::model::{
    Api, Case, Driver, Interface, Outcome, Phase, Result, Rules, RunKind, Settings, Shader, Status,
};

/// Runs cases, one after another, on one device.
pub struct Executor {
    device: Box<dyn Device>,
    /// Is called when a case's own steps are done, and runs on the reference executor follow.
    on_trials: OnceCell<Box<dyn Fn()>>,
}

impl Executor {
    /// Opens the GL device with this index, or else the first that is usable.
    pub fn open(index: Option<usize>, api: Api) -> Result<Self> {
        Ok(Self::on(GlDevice::open(index, api)?))
    }

    pub fn reference(api: Api) -> Self {
        Self::on(ReferenceDevice::new(api, Default::default()))
    }

    pub fn on(device: impl Device + 'static) -> Self {
        Self {
            device: Box::new(device),
            on_trials: OnceCell::new(),
        }
    }

    pub fn driver(&self) -> &Driver {
        self.device.driver()
    }

    pub fn on_phase(&self, listener: impl Fn(Phase) + 'static) {
        self.device.on_phase(Box::new(listener));
    }

    /// Tells `listener` which run the work that follows belongs to.
    pub fn on_run(&self, listener: impl Fn(RunKind) + Clone + 'static) {
        self.device.on_run(Rc::new(listener.clone()));
        _ = self
            .on_trials
            .set(Box::new(move || listener(RunKind::Trial)));
    }

    pub fn is_lost(&self) -> bool {
        self.device.is_lost()
    }

    /// Each source as this device's compiler is given it.
    pub fn preprocess(&self, shader: &Shader) -> Result<Vec<Unit>> {
        programs::preprocess(&*self.device, shader, &mut Vec::new())
    }

    /// What a shader needs to be given.
    pub fn interface(&self, shader: &Shader) -> Result<Interface> {
        let mut workspace = self.device.workspace(false);
        let built = Programs::default().build(&mut *workspace, &shader.clone().into(), None)?;
        Ok(Interface {
            initial_values: outputs::initial_values(&built, &*workspace),
            ..built.interface.clone()
        })
    }

    /// Starts a run whose steps are given one at a time.
    pub fn session(&self, rules: Rules, settings: Settings) -> Session {
        Session::new(&*self.device, rules, settings)
    }

    pub fn run(&self, case: &Case, settings: &Settings) -> Outcome {
        let device = match case.api.map_or(Ok(None), |api| self.device.for_api(api)) {
            Ok(other) => other.unwrap_or(&*self.device),
            Err(error) => {
                // The lines after the first are advice for a machine with no driver at all.
                let error = error.to_string();
                return Outcome::ended(Status::Skip, error.lines().next().unwrap_or_default());
            }
        };
        if let Some(reason) = Self::reason_to_skip(device.driver(), case, settings) {
            return Outcome::ended(Status::Skip, reason);
        }
        let run = |settings: &Settings| {
            let session = Session::new(device, case.rules.clone(), settings.clone());
            runner::run(session, case, |real| {
                let has_trials = settings.portable || settings.question.is_some();
                if let Some(announce) = self.on_trials.get().filter(|_| has_trials) {
                    announce();
                }
                portable::examine(case, settings, real)
            })
        };
        match &settings.question {
            Some(question) => questions::answer(case, settings, question, run),
            None => run(settings),
        }
    }

    fn reason_to_skip(driver: &Driver, case: &Case, settings: &Settings) -> Option<String> {
        if let Some(reason) = &case.unsupported {
            return Some(reason.clone());
        }
        if let Some(unmet) = case.requires.iter().find(|needed| !driver.meets(needed)) {
            return Some(format!("requires {unmet}"));
        }
        let mut expected = case.rules.expected_findings.iter().map(|(code, _)| code);
        let unfindable =
            expected.find(|code| code.needs_sanitizer() && settings.sanitize == Some(false))?;
        Some(format!("expects `{unfindable}`, which needs the sanitizer"))
    }
}
