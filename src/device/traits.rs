//! What an executor of shaders must provide.
//!
//! A [`Device`] lives as long as a worker. Each case gets a [`Workspace`] of its own, so nothing
//! that one case makes is seen by the next.

use std::any::Any;
use std::rc::Rc;

use super::job::{Job, ProgramId, ResourceId};
use super::report::Report;
use crate::glsl::{Program, Unit};
use crate::model::{
    Api, Barriers, BuildLog, Contents, Driver, Limits, Moment, Numeric, Phase, Reflection, Region,
    Result, RunKind,
};
use crate::plan::views::Facts;

/// Something that can run compute shaders.
pub trait Device {
    /// Its name, version and extensions.
    fn driver(&self) -> &Driver;

    fn limits(&self) -> &Limits;

    /// The device that runs a case written for `api`. `None` if that is this one.
    fn for_api(&self, _api: Api) -> Result<Option<&dyn Device>> {
        Ok(None)
    }

    /// Whether its compiler predefines a macro, in a shader with this `#version`.
    fn defines_macro(&self, version: &str, name: &str) -> bool;

    /// Whether one source compiles. Nothing is linked.
    fn compiles(&self, unit: &Unit) -> Result<bool>;

    /// Starts a case. With `sanitize`, its dispatches are checked as they run.
    fn workspace(&self, sanitize: bool) -> Box<dyn Workspace>;

    /// Tells `listener` of each new kind of work, so that a crash can be blamed on the right one.
    fn on_phase(&self, listener: Box<dyn Fn(Phase)>);

    /// Tells `listener` which run the work belongs to, on a device that runs a dispatch twice.
    fn on_run(&self, _listener: Rc<dyn Fn(RunKind)>) {}

    /// Whether a reset has made it useless.
    fn is_lost(&self) -> bool;
}

/// The programs and resources of one case. Dropping it frees them.
///
/// `exec` has validated every argument, and issues the barriers between calls. Work may be
/// queued, so an error can surface as late as the next [`Self::check`].
pub trait Workspace {
    fn device(&self) -> &dyn Device;

    /// Says which step the calls that follow belong to.
    fn begin_step(&mut self, _moment: Moment) {}

    /// Compiles and links.
    fn build(&mut self, glsl: Rc<Program>) -> Result<Result<ProgramId, Refusal>>;

    /// What the compiler said of each source as written, and what the linker said.
    fn logs(&self, program: ProgramId) -> &[BuildLog];

    fn reflection(&self, program: ProgramId) -> &Reflection;

    /// The bits of each component of a uniform, as its initialiser left them.
    fn initial_value(&self, program: ProgramId, uniform: &str, ty: Numeric) -> Vec<u64>;

    /// Makes a resource under an id of the caller's choice. Its contents are undefined.
    fn make(&mut self, resource: ResourceId, facts: &Facts) -> Result<()>;

    fn change(&mut self, resource: ResourceId, change: Change);

    fn barrier(&mut self, barriers: Barriers);

    /// Runs a job. What it adds to `report` stands even if it then fails.
    fn dispatch(&mut self, job: &Job, report: &mut Report) -> Result<()>;

    /// Reads back a buffer, or one level of an image.
    fn read(&mut self, resource: ResourceId, level: u32) -> Result<Contents>;

    /// The same as the sanitized run left it, on a device that runs each dispatch twice.
    fn read_sanitized(&mut self, _resource: ResourceId, _level: u32) -> Result<Option<Contents>> {
        Ok(None)
    }

    /// Reads back the three group counts that lie `offset` bytes into a buffer.
    fn read_group_counts(&mut self, buffer: ResourceId, offset: usize) -> Result<[u32; 3]>;

    /// Keeps the device ready for work until the result is dropped, which makes each piece of work
    /// cheaper. Meanwhile this thread must run none of the user's code, and use no other GL device.
    fn hold(&self) -> Option<Box<dyn Any>> {
        None
    }

    /// Fails if any work since the last check went wrong. It does not wait.
    fn check(&mut self) -> Result<()>;

    /// Waits for all work, and then checks it.
    fn finish(&mut self) -> Result<()>;
}

/// Why a program was not built.
pub enum Refusal {
    /// It does not compile or link.
    Invalid(BuildLog),
    /// It compiles once glassay has expanded it, but not as the application would pass it.
    InvalidAsWritten(BuildLog),
    /// Its shared variables do not fit once the device has padded them. It holds the log.
    SharedMemory(String),
}

/// A change to a resource that no shader makes.
#[derive(Clone, Copy)]
pub enum Change<'a> {
    /// Replaces a whole level of an image.
    WriteLevel { level: u32, texels: &'a [u8] },
    /// Replaces a box of texels.
    WriteRegion {
        level: u32,
        region: Region,
        texels: &'a [u8],
    },
    /// Replaces a whole level of a compressed image.
    WriteBlocks { level: u32, blocks: &'a [u8] },
    /// Sets every texel of a level to one.
    FillLevel { level: u32, texel: &'a [u8] },
    /// Makes an image's other levels from level 0.
    Mipmaps,
    /// Replaces part of a buffer.
    WriteBytes { offset: usize, bytes: &'a [u8] },
    /// Repeats a byte from `offset`, a multiple of 4, to the end of a buffer and its padding.
    FillFrom { offset: usize, byte: u8 },
    /// Copies as much as both hold from another resource of the same kind.
    CopyFrom(ResourceId),
}
