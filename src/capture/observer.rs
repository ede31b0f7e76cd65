//! Takes each message of the layer: follows it in the state, checks it, and at a pause lets the
//! recorder look.

use std::path::Path;

use foldhash::HashMap;

use super::checks::dispatch::DispatchCheck;
use super::checks::faults::Faults;
use super::checks::{barriers, commands, errors};
use super::kernel::Kernels;
use super::paused::Paused;
use super::protocol::{Call, Event, Groups, Message, NO_SITE, Resume};
use super::record::{Choice, Recorder, Thread};
use super::sites::{Site, Sites};
use super::state::containers::Pipeline;
use super::state::context::Context;
use super::state::process::Process;
use super::state::running::Running;
use crate::model::{Barriers, Profile};

pub struct Observer {
    /// By the name of the spool.
    processes: HashMap<String, Process>,
    pub seen: Seen,
}

/// All that outlasts the processes.
pub struct Seen {
    pub has_seen_gl: bool,
    pub dispatches: u64,
    pub sites: Sites,
    pub kernels: Kernels,
    pub faults: Faults,
    pub recorder: Recorder,
    /// The log of the last compute program that did not link.
    pub link_log: Option<String>,
    profile: Option<Profile>,
    /// The number of each dispatch that has been announced, but not yet made.
    announced: HashMap<Thread, u64>,
}

impl Observer {
    pub fn new(folder: &Path, choice: Choice, profile: Option<Profile>) -> Self {
        Self {
            processes: HashMap::default(),
            seen: Seen {
                has_seen_gl: false,
                dispatches: 0,
                sites: Sites::default(),
                kernels: Kernels::new(folder),
                faults: Faults::default(),
                recorder: Recorder::new(choice),
                link_log: None,
                profile,
                announced: HashMap::default(),
            },
        }
    }

    /// Only the last message can be a pause, and `paused` is the way to answer it.
    pub fn observe(
        &mut self,
        spool: &str,
        messages: impl Iterator<Item = Message>,
        mut paused: Option<Paused>,
    ) {
        let (process, seen) = (
            self.processes.entry(spool.into()).or_default(),
            &mut self.seen,
        );
        seen.has_seen_gl = true;
        for message in messages {
            match message {
                Message::Site {
                    id,
                    function,
                    frames,
                } => drop(seen.sites.0.insert(id, Site { function, frames })),
                Message::Happened { event } => seen.happened(process, &event),
                Message::Before { event } => {
                    if let Some(mut paused) = paused.take() {
                        let resume =
                            seen.before(process.context(event.context), &event, &mut paused);
                        paused.resume(resume);
                    }
                }
                Message::After { context } => {
                    if let Some(mut paused) = paused.take() {
                        seen.recorder
                            .after(process.context(context).id, &mut paused);
                        paused.resume(seen.recorder.resume());
                    }
                }
            }
        }
    }
}

impl Seen {
    fn happened(&mut self, process: &mut Process, event: &Event) {
        let context = process.apply(event);
        // With no current context, a call does nothing.
        if event.context == 0 {
            return;
        }
        match event.call {
            Call::Dispatch { groups } => self.dispatch(context, event, groups),
            _ if context.lost.is_some() => {}
            _ if event.error != 0 => {
                let function = self.sites.function(event.site);
                errors::note(context, event, function, &mut self.faults);
            }
            Call::Barrier { bits } => {
                let bits = Barriers::from_bits_truncate(bits);
                self.faults.saw_mapping_barrier |= bits.contains(Barriers::CLIENT_MAPPED_BUFFER);
                self.recorder.barrier(bits);
            }
            Call::TextureParameter {
                texture,
                name: glow::TEXTURE_MIN_FILTER | glow::TEXTURE_MAG_FILTER,
                ..
            } => {
                if let Some((texture, _)) = context.texture(texture) {
                    (self.faults.unfiltered).remove(&texture.borrow().memory.borrow().id);
                }
            }
            Call::Wait => barriers::before_wait(context, event.site, &mut self.faults),
            Call::Link { ref linked, .. } if linked.driver.is_some() && !linked.succeeded => {
                // The layer has the driver refuse binaries, and those have no log.
                self.link_log = Some(linked.log.clone()).filter(|log| !log.trim().is_empty());
            }
            // Only a call that a finding may name can touch memory.
            ref call if event.site != NO_SITE => {
                commands::check(context, call, event.site, &mut self.faults)
            }
            _ => {}
        }
    }

    fn next_number(&mut self) -> u64 {
        self.dispatches += 1;
        self.dispatches - 1
    }

    fn dispatch(&mut self, context: &mut Context, event: &Event, groups: Groups) {
        let announced = self.announced.remove(&context.id);
        let number = announced.unwrap_or_else(|| self.next_number());
        if let Some(reason) = context.lost {
            return self
                .faults
                .skip("all", format!("a dispatch, since {reason}"));
        }
        let check = DispatchCheck {
            number,
            groups,
            site: event.site,
            error: event.error,
            is_recorded: announced.is_some() && self.recorder.is_recording(context.id),
            profile: self.profile,
            sites: &self.sites,
            faults: &mut self.faults,
        };
        if let Some(code) = check.run(context, &mut self.kernels) {
            self.recorder.abandon(context.id, code);
        }
    }

    fn before(&mut self, context: &mut Context, event: &Event, paused: &mut Paused) -> Resume {
        let Call::Dispatch { groups } = event.call else {
            self.recorder.before_read(context, event, paused);
            return self.recorder.resume();
        };
        let number = self.next_number();
        self.announced.insert(context.id, number);
        let program = context.program_of(Pipeline::COMPUTE).map(|it| it.borrow());
        let program = program.as_ref().filter(|_| context.lost.is_none());
        let running = program.and_then(|program| Running::of(program, &mut self.kernels));
        (self.recorder).before_dispatch(context, running, number, (groups, event.site), paused)
    }
}
