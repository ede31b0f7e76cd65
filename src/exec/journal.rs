//! The calls that the library's `Gpu` has had, kept as a case so that `why` can run them again.

use super::session::Session;
use super::why;
use crate::model::chain::{DEFAULT_DEPTH, Subject};
use crate::model::words::thousands;
use crate::model::{Action, Buffer, Case, Chain, Image, Result, Rules, UploadData, invalid};

const MOST_CALLS: usize = 100_000;
const MOST_UPLOADED_MIB: usize = 256;

/// How many of the latest steps a call is compared with.
const RECENT_STEPS: usize = 16;

pub struct Journal {
    /// Its steps are the calls, less those that repeat a recent one. `None` once it has grown past
    /// a limit.
    case: Option<Case>,
    /// For each call, its place among those steps.
    calls: Vec<usize>,
    uploaded_bytes: usize,
}

impl Journal {
    pub fn new(rules: Rules) -> Self {
        Self {
            case: Some(Case {
                rules,
                ..Case::default()
            }),
            calls: Vec::new(),
            uploaded_bytes: 0,
        }
    }

    pub fn add_image(&mut self, name: &str, image: Image) {
        if let Some(case) = &mut self.case {
            case.images.push((name.to_owned(), image));
        }
    }

    pub fn add_buffer(&mut self, name: &str, buffer: Buffer) {
        if let Some(case) = &mut self.case {
            case.buffers.push((name.to_owned(), buffer));
        }
    }

    /// Has `session` do one step, and keeps it.
    pub fn perform(&mut self, session: &mut Session, action: Action) -> Result<()> {
        let done_before = session.results.steps_done;
        let judged = session.perform(&action);
        if let Action::Upload(upload) = &action {
            self.uploaded_bytes += match &upload.data {
                UploadData::Bytes(bytes) => bytes.len(),
                UploadData::Pixels(pixels) => pixels.bytes.len(),
                UploadData::File(_) | UploadData::Values(_) => 0,
            };
        }
        self.case.take_if(|_| {
            self.calls.len() >= MOST_CALLS || self.uploaded_bytes > MOST_UPLOADED_MIB << 20
        });
        if let Some(case) = &mut self.case {
            // A call that changed nothing still keeps its number.
            let has_run = session.results.steps_done > done_before;
            let action = if has_run {
                action
            } else {
                Action::Each(Vec::new())
            };
            let steps = &mut case.steps;
            let mut recent = (0..steps.len()).rev().take(RECENT_STEPS);
            let repeated = recent.find(|&index| repeats(&action, &steps[index].action));
            self.calls.push(repeated.unwrap_or(steps.len()));
            steps.extend(repeated.is_none().then(|| action.into()));
        }
        judged
    }

    pub fn explain(&self, session: &mut Session, subject: &Subject) -> Result<Chain> {
        let Some(case) = &self.case else {
            let calls = thousands(MOST_CALLS);
            return Err(invalid!(
                "a chain can follow at most {calls} calls and {MOST_UPLOADED_MIB} MiB of uploads"
            ));
        };
        let steps = self.calls.iter().map(|&index| case.steps[index].clone());
        let case = Case {
            steps: steps.collect(),
            ..case.clone()
        };
        let (settings, real) = (session.settings.clone(), session.outcome().clone());
        let mut on_driver = |name: &str, level| session.read(name, level).ok();
        why::explain(
            &case,
            &settings,
            (subject, DEFAULT_DEPTH),
            &real,
            &mut on_driver,
        )
    }
}

/// Only the calls that loops are made of are compared.
fn repeats(action: &Action, earlier: &Action) -> bool {
    match (action, earlier) {
        (Action::Dispatch(now), Action::Dispatch(then)) => now == then,
        (Action::Swap(a, b), Action::Swap(c, d)) => (a, b) == (c, d),
        _ => false,
    }
}
