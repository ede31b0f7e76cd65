//! The way in from a plain `#[test]`.

use crate::exec::{Executor, Journal, Session};
use crate::files;
use crate::model::chain::Subject;
use crate::model::settings::{WhyCommand, bless_requested, subgroup_size};
use crate::model::{
    Action, Api, Barriers, Buffer, Bytes, Chain, Code, Contents, Dispatch, DrawUse, Expect,
    Finding, Identity, Image, Layout, NotChecked, Origin, Pixels, Profile, Result, Rules, Settings,
    Shader, Upload, Value, invalid,
};
use crate::suite::{Config, REFERENCE_DRIVER, cargo_test_with};

/// How a [`Gpu`] runs and judges. The defaults are those of a case file.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Options {
    device: Option<usize>,
    api: Option<Api>,
    is_reference: bool,
    rules: Rules,
    settings: Settings,
}

impl Options {
    /// The defaults: the first usable device, with the sanitizer on.
    pub fn new() -> Self {
        Self::default()
    }

    /// Uses this device, as `glassay doctor` numbers them.
    pub fn device(self, index: usize) -> Self {
        Self {
            device: Some(index),
            ..self
        }
    }

    /// Runs on OpenGL ES, or on desktop GL as by default.
    pub fn api(self, api: Api) -> Self {
        Self {
            api: Some(api),
            ..self
        }
    }

    /// Runs shaders on the CPU with the reference executor, and opens no GL library.
    /// `GLASSAY_DRIVER=reference` does the same for every test.
    pub fn reference(self) -> Self {
        Self {
            is_reference: true,
            ..self
        }
    }

    /// Sets how many invocations a subgroup of the reference executor has: a power of two from 1
    /// to 128. The default is 32.
    pub fn subgroup_size(mut self, size: u32) -> Self {
        self.settings.subgroup_size = size;
        self
    }

    /// Turns the sanitizer on or off.
    pub fn sanitize(mut self, on: bool) -> Self {
        self.settings.sanitize = Some(on);
        self
    }

    /// Checks and splits dispatches against a specification's least limits.
    pub fn limits(mut self, profile: Profile) -> Self {
        self.settings.limits = Some(profile);
        self
    }

    /// Fails on warnings too, and on checks that could not be made.
    pub fn deny_warnings(mut self) -> Self {
        self.settings.deny_warnings = true;
        self
    }

    /// Ignores a kind of finding.
    pub fn allow(mut self, code: Code) -> Self {
        self.rules.allow.push(code);
        self
    }

    /// Says which row picture files start with.
    pub fn origin(mut self, origin: Origin) -> Self {
        self.rules.origin = origin;
        self
    }

    /// Makes [`Gpu::barrier`] stand for the application's barriers, and reports those that are
    /// missing.
    pub fn manual_barriers(mut self) -> Self {
        self.rules.manual_barriers = true;
        self
    }

    /// Sets how many loop iterations one invocation may run.
    pub fn loop_budget(mut self, iterations: u32) -> Self {
        self.rules.loop_budget = iterations;
        self
    }

    /// Shows `GLASSAY_PRINTF` from this invocation alone.
    pub fn print_from(mut self, invocation: [u32; 3]) -> Self {
        self.settings.print_from = Some(invocation);
        self
    }

    /// Opens a context with these options.
    pub fn open(mut self) -> Result<Gpu> {
        self.settings.bless = bless_requested();
        self.settings.why_command = Some(WhyCommand::Library);
        self.settings.bless_command = cargo_test_with(&[("GLASSAY_BLESS", "1")]);
        // The test runner names each thread after its test, which keeps tests' pictures apart.
        self.settings.artifacts.push(files::safe_name(
            &std::thread::current()
                .name()
                .unwrap_or("test")
                .replace("::", "-"),
        ));
        let api = self.api.unwrap_or(Api::Gl);
        subgroup_size(self.settings.subgroup_size)?;
        let device = match self.is_reference || environment_chooses_reference()? {
            true => Executor::reference(api),
            false => Executor::open(self.device, api)?,
        };
        Ok(Gpu {
            journal: Journal::new(self.rules.clone()),
            session: device.session(self.rules, self.settings),
            device,
        })
    }
}

/// A driver of that name in `glassay.toml` is another one, which only a worker can be started on.
fn environment_chooses_reference() -> Result<bool> {
    match Config::named_by_environment() {
        Some(name) if name == REFERENCE_DRIVER => Ok(Config::find()?.driver(&name)?.is_reference),
        _ => Ok(false),
    }
}

/// A headless GL context, with named images and buffers to run shaders on.
///
/// Each method is one step of a case file. It returns an error for whatever would fail the case,
/// and prints warnings to standard error. Every test may have its own `Gpu`, on its own thread.
///
/// ```
/// use glassay::{Buffer, Dispatch, Gpu, Shader};
///
/// let double = Shader::source(
///     "#version 430
///      layout(local_size_x = 64) in;
///      layout(std430) buffer Numbers { uint numbers[]; };
///      void main() {
///          uint i = gl_GlobalInvocationID.x;
///          if (i < numbers.length()) numbers[i] *= 2u;
///      }",
/// );
/// let mut gpu = Gpu::new()?;
/// gpu.buffer("Numbers", Buffer::slice(&[1u32, 2, 3]))?;
/// gpu.dispatch(Dispatch::new(&double))?;
/// assert_eq!(gpu.slice::<u32>("Numbers")?, [2, 4, 6]);
/// # Ok::<(), glassay::Error>(())
/// ```
pub struct Gpu {
    session: Session,
    journal: Journal,
    device: Executor,
}

impl Gpu {
    /// Opens a context with the default [`Options`].
    pub fn new() -> Result<Self> {
        Options::new().open()
    }

    /// The driver behind the context.
    pub fn driver(&self) -> &Identity {
        &self.device.driver().identity
    }

    /// Whether the driver has an extension, or a version such as `"GL 4.6"`.
    pub fn supports(&self, requirement: &str) -> bool {
        self.device.driver().meets(requirement)
    }

    /// Compiles and links a shader. [`Self::dispatch`] does so too, the first time that it meets
    /// one.
    pub fn compile(&mut self, shader: &Shader) -> Result<()> {
        self.perform(Action::Build {
            shader: shader.clone().into(),
            succeeds: true,
        })
    }

    /// Declares an image. It is made when it is first used.
    pub fn image(&mut self, name: &str, image: Image) -> Result<()> {
        self.session.add_image(name, image.clone())?;
        self.journal.add_image(name, image);
        Ok(())
    }

    /// Declares a buffer. It is made when it is first used.
    pub fn buffer(&mut self, name: &str, buffer: Buffer) -> Result<()> {
        self.session.add_buffer(name, buffer.clone())?;
        self.journal.add_buffer(name, buffer);
        Ok(())
    }

    /// Runs a shader, after the barriers that it needs.
    pub fn dispatch(&mut self, dispatch: Dispatch) -> Result<()> {
        self.perform(Action::Dispatch(dispatch))
    }

    /// Stands for the application's `glMemoryBarrier`, with bits such as `"shader_storage"` or
    /// `"all"`.
    pub fn barrier(&mut self, bits: &[&str]) -> Result<()> {
        self.perform(Action::Barrier(
            bits.iter()
                .map(|bit| bit.parse::<Barriers>())
                .collect::<Result<_>>()?,
        ))
    }

    /// Stands for the application reading a resource back here, so that its barrier is checked.
    pub fn read(&mut self, resource: &str) -> Result<()> {
        self.perform(Action::Read(resource.into()))
    }

    /// Fills an image with a colour, or a buffer with a number.
    pub fn clear(&mut self, resource: &str, value: impl Into<Value>) -> Result<()> {
        self.perform(Action::Clear {
            resource: resource.into(),
            value: value.into(),
        })
    }

    /// Copies one resource to another of its shape.
    pub fn copy(&mut self, from: &str, to: &str) -> Result<()> {
        self.perform(Action::Copy {
            from: from.into(),
            to: to.into(),
        })
    }

    /// Overwrites part of a buffer, from byte `offset` on.
    pub fn upload<T: bytemuck::NoUninit>(
        &mut self,
        buffer: &str,
        offset: usize,
        items: &[T],
    ) -> Result<()> {
        self.write(Upload::slice(buffer, items).offset(offset))
    }

    /// Overwrites part of a buffer or an image.
    pub fn write(&mut self, upload: Upload) -> Result<()> {
        self.perform(Action::Upload(upload))
    }

    /// Stands for a draw that uses these resources, so that its barriers are checked.
    pub fn draw(&mut self, uses: &[(DrawUse, &str)]) -> Result<()> {
        let uses = uses.iter().map(|&(purpose, name)| (purpose, name.into()));
        self.perform(Action::Draw(uses.collect()))
    }

    /// Stands for the application reading a buffer through a persistent mapping.
    pub fn read_mapped(&mut self, buffer: &str, coherent: bool) -> Result<()> {
        let buffer = buffer.into();
        self.perform(Action::ReadMapped { buffer, coherent })
    }

    /// Stands for the application's `glFinish`.
    pub fn finish(&mut self) -> Result<()> {
        self.perform(Action::Finish)
    }

    /// Stands for the application's `glFenceSync`, and gives the fence a name.
    pub fn fence(&mut self, name: &str) -> Result<()> {
        self.perform(Action::Fence(name.into()))
    }

    /// Stands for `glClientWaitSync` on the latest fence of this name, if there is one yet.
    pub fn wait(&mut self, fence: &str) -> Result<()> {
        self.perform(Action::Wait(fence.into()))
    }

    /// Makes an image's mip levels from level 0.
    pub fn mipmaps(&mut self, image: &str) -> Result<()> {
        self.perform(Action::Mipmaps(image.into()))
    }

    /// Exchanges what two names refer to.
    pub fn swap(&mut self, first: &str, second: &str) -> Result<()> {
        self.perform(Action::Swap(first.into(), second.into()))
    }

    /// Checks a resource against colours, values or a golden.
    pub fn expect(&mut self, expect: Expect) -> Result<()> {
        self.perform(Action::Expect(expect))
    }

    /// Reads level 0 of an image back. It is an error if part of it was never written.
    pub fn pixels(&mut self, image: &str) -> Result<Pixels> {
        self.level(image, 0)
    }

    /// Reads one mip level of an image back.
    pub fn level(&mut self, image: &str, level: u32) -> Result<Pixels> {
        self.session.require_written(image, level)?;
        match self.session.read(image, level)? {
            Contents::Image(pixels) => Ok(pixels),
            Contents::Buffer { .. } => Err(invalid!("`{image}` is a buffer, not an image")),
        }
    }

    /// Reads a buffer back by member name.
    pub fn values(&mut self, buffer: &str) -> Result<Value> {
        self.block(buffer)
            .map(|(layout, bytes)| layout.unpack(&bytes, 0))
    }

    /// Reads a buffer's bytes back as plain values, padding included.
    pub fn slice<T: bytemuck::Pod>(&mut self, buffer: &str) -> Result<Vec<T>> {
        self.block(buffer)
            .map(|(_, bytes)| bytemuck::pod_collect_to_vec(&bytes))
    }

    fn block(&mut self, buffer: &str) -> Result<(Layout, Bytes)> {
        match self.session.read(buffer, 0)? {
            Contents::Buffer { layout, bytes } => Ok((layout, bytes)),
            Contents::Image(_) => Err(invalid!("`{buffer}` is an image, not a buffer")),
        }
    }

    fn perform(&mut self, action: Action) -> Result<()> {
        self.journal.perform(&mut self.session, action)
    }

    /// Traces the first wrong value of the latest [`Self::expect`] that failed back to the lines
    /// that made it. The calls so far are run again on the reference executor.
    pub fn why(&mut self) -> Result<Chain> {
        let latest = self
            .session
            .outcome()
            .wrongs
            .iter()
            .rposition(Option::is_some);
        self.journal
            .explain(&mut self.session, &Subject::Failure(latest.unwrap_or(0)))
    }

    /// Does the same for a texel of level 0 of an image, as it now is.
    pub fn why_texel<const N: usize>(&mut self, image: &str, at: [u32; N]) -> Result<Chain> {
        let at = std::array::from_fn(|axis| at.get(axis).copied().unwrap_or(0));
        self.journal.explain(
            &mut self.session,
            &Subject::Texel {
                image: Some(image.into()),
                level: 0,
                at,
            },
        )
    }

    /// Does the same for a member of a buffer, such as `items[3].position`.
    pub fn why_member(&mut self, buffer: &str, path: &str) -> Result<Chain> {
        self.journal.explain(
            &mut self.session,
            &Subject::Member {
                buffer: Some(buffer.into()),
                path: path.into(),
            },
        )
    }

    /// Every finding so far, warnings included.
    pub fn findings(&self) -> &[Finding] {
        &self.session.outcome().findings
    }

    /// The checks that could not be made so far.
    pub fn not_checked(&self) -> &[NotChecked] {
        &self.session.outcome().not_checked
    }
}
