//! A headless context, and the errors that it reports.
//!
//! A context that was reset, or could not be made current, is lost for good: some of its calls
//! have done nothing, so every check fails from then on.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::mem::ManuallyDrop;
use std::rc::Rc;
use std::sync::{Arc, Mutex, PoisonError};

use glow::HasContext;

use super::current::{Current, Headless, Pin};
use super::display;
use super::staging::Staging;
use crate::model::es::Feature;
use crate::model::sampling::SEAMLESS_PER_TEXTURE;
use crate::model::{Api, Barriers, Bytes, Driver, Error, Limits, Phase, Result, failed};

/// A shared handle to one context. Objects hold one, so it outlives them all.
#[derive(Clone)]
pub struct Context(Rc<Inner>);

/// Keeps a context current. Asking whether it is takes a system call in libglvnd, which a whole
/// step then makes only once.
pub struct Held {
    _pin: Pin<'static>,
    _context: Context,
}

struct Inner {
    /// Taken only by `drop`, to be closed.
    headless: ManuallyDrop<Headless>,
    /// The index of its EGL device, if it is on one.
    device: Option<usize>,
    driver: Driver,
    limits: Limits,
    runs_on_cpu: bool,
    /// The text of the first GL error since the last check.
    first_error: Arc<Mutex<Option<String>>>,
    /// Why the context is lost, once it is.
    loss: RefCell<Option<Error>>,
    staging: RefCell<Staging>,
    /// The program in use, kept so that it is not set again for each dispatch.
    program: Cell<Option<glow::Program>>,
    /// The programs that this module runs for its own ends, by source. They end with the context.
    own_programs: RefCell<HashMap<String, glow::Program>>,
    phase: Cell<Phase>,
    on_phase: RefCell<Box<dyn Fn(Phase)>>,
}

impl Context {
    /// A context on the given device, or on the first that has compute shaders in `api`.
    pub fn open(device: Option<usize>, api: Api) -> Result<Self> {
        let treat_as_gpu =
            std::env::var_os("GLASSAY_TREAT_AS_GPU").is_some_and(|value| value == "1");
        Self::open_as(device, api, treat_as_gpu)
    }

    pub(super) fn open_as(device: Option<usize>, api: Api, treat_as_gpu: bool) -> Result<Self> {
        let unusable = |error: anyhow::Error| api.no_driver(error);
        let first_error = Arc::new(Mutex::new(None));
        let sink = Arc::clone(&first_error);
        let keep_first = move |message: &str| {
            let mut first = sink.lock().unwrap_or_else(PoisonError::into_inner);
            first.get_or_insert_with(|| message.to_owned());
        };

        let mut lifecycle = display::lifecycle();
        let (native, device) = display::open(device, api, &mut lifecycle)?;
        let (headless, driver) = Headless::new(native, keep_first).map_err(unusable)?;
        let headless = ManuallyDrop::new(headless);
        let gl = headless.current().map_err(unusable)?;
        // SAFETY: `gl` is current.
        unsafe {
            // Every transfer of texels counts on rows having no padding.
            gl.pixel_store_i32(glow::PACK_ALIGNMENT, 1);
            gl.pixel_store_i32(glow::UNPACK_ALIGNMENT, 1);
        }
        // In OpenGL ES they always are.
        if !driver.is_es() && !driver.meets(SEAMLESS_PER_TEXTURE) {
            // SAFETY: `gl` is current.
            unsafe { gl.enable(glow::TEXTURE_CUBE_MAP_SEAMLESS) };
        }
        drop((gl, lifecycle));

        let context = Self(Rc::new(Inner {
            headless,
            device,
            limits: driver.dispatch_limits(),
            runs_on_cpu: driver.identity.is_llvmpipe() && !treat_as_gpu,
            driver,
            first_error,
            loss: RefCell::default(),
            staging: RefCell::default(),
            program: Cell::default(),
            own_programs: RefCell::default(),
            phase: Cell::default(),
            on_phase: RefCell::new(Box::new(drop)),
        }));
        context.check()?;
        Ok(context)
    }

    /// GL, with this context current. After a failure every check fails too, so a caller that has
    /// no error of its own to return may simply stop.
    pub(super) fn gl(&self) -> Result<Current<'_>> {
        let current = self.0.headless.current();
        current.map_err(|error| self.lose(failed!("the context cannot be made current: {error}")))
    }

    pub fn hold(&self) -> Result<Held> {
        Ok(Held {
            // SAFETY: the next field keeps the context alive, and is dropped after this one.
            _pin: unsafe { self.gl()?.into_pin() },
            _context: self.clone(),
        })
    }

    /// An object's name means something else, or nothing, in another context.
    pub(super) fn assert_same(&self, other: &Self) {
        assert!(
            Rc::ptr_eq(&self.0, &other.0),
            "objects of two contexts were used together"
        );
    }

    pub(super) fn use_program(&self, gl: &Current, program: Option<glow::Program>) {
        if self.0.program.replace(program) != program {
            // SAFETY: `gl` is current.
            unsafe { gl.use_program(program) }
        }
    }

    /// The program with this source, which `build` makes the first time.
    pub(super) fn own_program(
        &self,
        source: String,
        build: impl FnOnce(&str) -> Result<glow::Program>,
    ) -> Result<glow::Program> {
        let mut programs = self.0.own_programs.borrow_mut();
        if let Some(&program) = programs.get(&source) {
            return Ok(program);
        }
        let program = build(&source)?;
        programs.insert(source, program);
        Ok(program)
    }

    /// The `len` bytes that `pack` writes to the pixel pack buffer, left in mapped memory.
    /// `None` where a plain read must do, or is as fast.
    pub(super) fn read_staged(&self, len: usize, pack: impl FnOnce()) -> Result<Option<Bytes>> {
        if self.runs_on_cpu() || !self.driver().meets("GL_ARB_buffer_storage") {
            return Ok(None);
        }
        let bytes = self.0.staging.borrow_mut().read(&self.gl()?, len, pack)?;
        self.check_for_reset().map(|()| bytes)
    }

    /// The index of its EGL device, if it is on one.
    pub fn device(&self) -> Option<usize> {
        self.0.device
    }

    pub fn driver(&self) -> &Driver {
        &self.0.driver
    }

    pub fn limits(&self) -> &Limits {
        &self.0.limits
    }

    /// Whether the device is this machine's processor, where a stuck barrier harms nothing and a
    /// plain readback is already fast.
    ///
    /// `GLASSAY_TREAT_AS_GPU=1` denies it, so that tests can take a GPU's paths on llvmpipe.
    pub fn runs_on_cpu(&self) -> bool {
        self.0.runs_on_cpu
    }

    /// Tells `listener` whenever the driver is given another kind of work.
    pub fn on_phase(&self, listener: impl Fn(Phase) + 'static) {
        *self.0.on_phase.borrow_mut() = Box::new(listener);
    }

    /// Says what kind of work comes next, so that a crash or a hang can be put down to it.
    pub fn enter(&self, phase: Phase) {
        if self.0.phase.replace(phase) != phase {
            self.0.on_phase.borrow()(phase);
        }
    }

    /// Whether this context has become useless, so that another must be opened.
    pub fn is_lost(&self) -> bool {
        self.0.loss.borrow().is_some()
    }

    /// Keeps the first reason, and returns it.
    fn lose(&self, reason: Error) -> Error {
        self.0.loss.borrow_mut().get_or_insert(reason).clone()
    }

    /// `glMemoryBarrier`.
    pub fn barrier(&self, barriers: Barriers) {
        // These two bits are GL 4.4's, and order nothing that glassay reads.
        let known = barriers - Barriers::CLIENT_MAPPED_BUFFER - Barriers::QUERY_BUFFER;
        if !known.is_empty()
            && let Ok(gl) = self.gl()
        {
            // SAFETY: `gl` is current.
            unsafe { gl.memory_barrier(known.bits()) }
        }
    }

    /// Waits for all work, so that a crash or a hang in it is not blamed on what comes next.
    pub fn finish(&self) -> Result<()> {
        let gl = self.gl()?;
        // SAFETY: `gl` is current.
        unsafe { gl.finish() };
        self.check_for_reset()
    }

    /// A check that also sees a reset which no call has yet run into.
    fn check_for_reset(&self) -> Result<()> {
        let gl = self.gl()?;
        let driver = self.driver();
        if driver.gl_version >= 450 || (driver.is_es() && driver.has(Feature::ResetStatus)) {
            // SAFETY: `gl` is current, and has the function.
            if unsafe { (gl.extra().reset_status)() } != glow::NO_ERROR {
                self.lose(was_reset());
            }
        }
        self.check()
    }

    /// For a caller that has met an error, and has no result to put it in.
    pub(super) fn fail_next_check(&self, error: &Error) {
        let first_error = self.0.first_error.lock();
        let mut first_error = first_error.unwrap_or_else(PoisonError::into_inner);
        first_error.get_or_insert_with(|| error.to_string());
    }

    /// Fails if any call since the last check raised an error, or if the context is lost.
    pub fn check(&self) -> Result<()> {
        let gl = self.gl()?;
        // SAFETY: `gl` is current.
        let code = unsafe { gl.get_error() };
        if code == glow::CONTEXT_LOST {
            self.lose(was_reset());
        }
        if let Some(reason) = &*self.0.loss.borrow() {
            return Err(reason.clone());
        }
        let mut first_error = self
            .0
            .first_error
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        match first_error.take() {
            Some(message) => Err(failed!("the driver reported an error: {message}")),
            None if code != glow::NO_ERROR => Err(failed!("the driver reported error {code:#06x}")),
            None => Ok(()),
        }
    }
}

fn was_reset() -> Error {
    failed!("the driver reset the GPU, and the context is lost")
}

impl Drop for Inner {
    fn drop(&mut self) {
        // SAFETY: the field is not used again.
        let headless = unsafe { ManuallyDrop::take(&mut self.headless) };
        let lifecycle = display::lifecycle();
        let closed = headless.close();
        drop(lifecycle);
        // Pixels may still point into memory that the context mapped.
        self.staging.get_mut().keep_while_lent(closed);
    }
}
