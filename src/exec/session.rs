//! Resources and programs that steps are run on, one step at a time.

use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use super::Executor;
use super::build::Built;
use super::ledger::Ledger;
use super::object::Object;
use super::resources::{Resources, Spec};
use crate::check::ReadAhead;
use crate::gpu;
use crate::model::words::joined;
use crate::model::{
    Action, Barriers, Buffer, Contents, ErrorKind, Finding, Image, ImageKind, Outcome, Place,
    Result, Rules, Settings, Shader, failed,
};
use crate::plan::hazards::{Hazards, Use};
use crate::plan::views::Facts;

pub struct Session {
    pub(super) device: Executor,
    pub rules: Rules,
    pub settings: Settings,
    pub(super) resources: Resources,
    pub(super) ledger: Ledger,
    /// By shader, and by the axes that a supplied local size must have.
    pub(super) programs: HashMap<(Arc<Shader>, Option<usize>), Rc<Built>>,
    /// The barriers that glassay issues, and those that stand for the application's.
    issued: Hazards,
    manual: Hazards,
    /// Whether a dispatch was refused, which makes the later steps meaningless.
    pub(super) stopped: bool,
    pub(super) ahead: Option<ReadAhead>,
    /// The sanitizer's buffer, kept from one dispatch to the next.
    pub(super) arena: Option<gpu::Buffer>,
}

impl Session {
    pub fn new(device: &Executor, rules: Rules, settings: Settings) -> Self {
        let resources = Resources::new(
            &device.context,
            settings.sanitize.unwrap_or(!rules.lenient),
            rules.origin,
        );
        let (ledger, programs, issued, manual, stopped) = Default::default();
        Self {
            device: device.clone(),
            rules,
            settings,
            resources,
            ledger,
            programs,
            issued,
            manual,
            stopped,
            ahead: None,
            arena: None,
        }
    }

    pub fn add_image(&mut self, name: &str, image: Image) -> Result<()> {
        self.resources.add(name, Spec::Image(image))
    }

    pub fn add_buffer(&mut self, name: &str, buffer: Buffer) -> Result<()> {
        self.resources.add(name, Spec::Buffer(buffer))
    }

    /// Runs one step on its own, and fails on whatever would fail a case.
    pub fn perform(&mut self, action: &Action) -> Result<()> {
        let done = self.judging(|session| session.act(action, None));
        self.ledger.step += 1;
        done
    }

    pub fn judging(&mut self, work: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let printed = self.ledger.outcome.details();
        self.stopped = false;
        // A fault fails each call that meets it, so earlier findings must not absorb it.
        let earlier = std::mem::take(&mut self.ledger.outcome.findings);
        let done = work(self);
        let objections = self.ledger.objections(self.settings.deny_warnings);
        let news: Vec<String> = self
            .ledger
            .outcome
            .details()
            .into_iter()
            .filter(|detail| objections.is_some() || !printed.contains(detail))
            .collect();
        let fresh = std::mem::replace(&mut self.ledger.outcome.findings, earlier);
        fresh.into_iter().for_each(|finding| self.report(finding));
        self.ledger.outcome.prints.clear();
        match objections {
            Some(objections) => {
                self.ledger.goldens.blessed.clear();
                Err(failed!("found {objections}\n{}", news.join("\n")))
            }
            None if self.ledger.objections(false).is_some()
                && !std::mem::take(&mut self.ledger.goldens.blessed).is_empty() =>
            {
                Err(failed!(
                    "no golden was written, since an earlier step had an error"
                ))
            }
            None => {
                news.iter().for_each(|detail| eprintln!("{detail}"));
                done.and_then(|()| self.ledger.write_goldens())
            }
        }
    }

    pub fn outcome(&self) -> &Outcome {
        &self.ledger.outcome
    }

    /// Does one step that is no group.
    pub(super) fn act(&mut self, action: &Action, place: Option<&Place>) -> Result<()> {
        match action {
            Action::Dispatch(dispatch) => self
                .prepare(dispatch)
                .and_then(|prepared| self.dispatch(dispatch, &prepared, place)),
            Action::Build { shader, succeeds } => match self.build(shader, None) {
                Err(error) if *succeeds || error.kind() != ErrorKind::Failed => Err(error),
                Ok(built) => match (&built.program, succeeds) {
                    (Ok(_), false) => {
                        Err(failed!("the program was expected not to link, but it did"))
                    }
                    (Err(findings), true) => Err(failed!("{}", joined(findings, "\n"))),
                    _ => Ok(()),
                },
                Err(error) if !self.device.compiles(shader)? => Err(error),
                Err(_) => Ok(()),
            },
            Action::Barrier(barriers) => {
                self.manual.issue(*barriers);
                Ok(())
            }
            Action::Read(name) => self.read_as_application(name, place),
            Action::Clear { resource, value } => self.clear(resource, value, place),
            Action::Copy { from, to } => self.copy(from, to, place),
            Action::Upload {
                buffer,
                offset,
                bytes,
            } => self.upload(buffer, *offset, bytes, place),
            Action::Mipmaps(image) => self.mipmaps(image, place),
            // It makes no GL call, so there is none to check.
            Action::Swap(first, second) => return self.resources.swap(first, second),
            Action::Expect(expect) => self.expect(expect, place),
            Action::Repeat { .. } | Action::Each(_) => {
                unreachable!("groups are opened by the runner")
            }
        }
        .and_then(|()| self.device.context.check())
    }

    pub(super) fn report(&mut self, finding: Finding) {
        self.ledger.report(finding, &self.rules);
    }

    /// Issues the barriers that one step's accesses need. Those with a resource's name are the application's, and are judged.
    pub(super) fn order(&mut self, uses: Vec<(Option<&str>, Use)>, place: Option<&Place>) {
        let needed = uses
            .iter()
            .map(|(_, access)| self.issued.needed(access))
            .collect();
        self.device.context.barrier(needed);
        self.issued.issue(needed);
        if self.rules.manual_barriers {
            let missing: Vec<Finding> = uses
                .iter()
                .filter_map(|(name, access)| self.manual.judge(access, (*name)?, place))
                .collect();
            missing.into_iter().for_each(|finding| self.report(finding));
            uses.iter()
                .for_each(|(_, access)| self.manual.record(access.clone(), self.ledger.step));
        }
        uses.into_iter()
            .for_each(|(_, access)| self.issued.record(access, self.ledger.step));
    }

    /// The bit that orders a command's access to a resource after shaders.
    pub(super) fn update_bit(&self, id: usize) -> Barriers {
        match &self.resources.live(id).facts {
            Facts::Image { shape, .. } if shape.kind != ImageKind::Buffer => {
                Barriers::TEXTURE_UPDATE
            }
            _ => Barriers::BUFFER_UPDATE,
        }
    }

    /// The copy that outputs are judged from.
    pub(super) fn judged(&self, id: usize) -> &Object {
        let live = self.resources.live(id);
        if self.ledger.outcome.plain_run_withheld {
            live.sanitized()
        } else {
            &live.plain
        }
    }

    /// glassay's own readback, which is not judged as an access.
    pub fn read(&mut self, name: &str, level: u32) -> Result<Contents> {
        let id = self.resources.make(name)?;
        self.order(
            vec![(None, Use::by_command(id, self.update_bit(id), "read back"))],
            None,
        );
        self.judged(id).read(&self.resources.live(id).facts, level)
    }
}
