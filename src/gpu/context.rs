//! A headless context, and the errors that it reports.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::mem::ManuallyDrop;
use std::rc::Rc;
use std::sync::{Arc, Mutex, PoisonError};

use glow::HasContext;
use glutin::context::PossiblyCurrentContext;
use glutin::display::GetGlDisplay;
use glutin::prelude::*;

use super::display;
use super::extra::Extra;
use super::staging::Staging;
use crate::model::driver::version_number;
use crate::model::{Barriers, Driver, Error, ErrorKind, Identity, Limits, Phase, Result, failed};

thread_local! {
    /// The address of the context that is current on this thread.
    static CURRENT: Cell<usize> = const { Cell::new(0) };
}

/// A shared handle to one context. Objects hold one, so it outlives them all.
#[derive(Clone)]
pub struct Context(Rc<Inner>);

struct Inner {
    gl: ManuallyDrop<glow::Context>,
    context: ManuallyDrop<PossiblyCurrentContext>,
    extra: Extra,
    driver: Driver,
    limits: Limits,
    runs_on_cpu: bool,
    debug_errors: Arc<Mutex<Vec<String>>>,
    staging: RefCell<Staging>,
    program: Cell<Option<glow::Program>>,
    phase: Cell<Phase>,
    on_phase: RefCell<Box<dyn Fn(Phase)>>,
    lost: Cell<bool>,
}

impl Context {
    pub fn open(device: Option<usize>) -> Result<Self> {
        let mut guard = display::lifecycle();
        let context = display::open(device, &mut guard)?;
        CURRENT.set(0);
        let unusable = |error| {
            Error::new(
                ErrorKind::NoDriver,
                format!("no usable OpenGL 4.3 driver: {error}"),
            )
        };
        display::make_current(&context).map_err(unusable)?;
        let display = context.display();
        let debug_errors = Arc::new(Mutex::new(Vec::new()));
        let sink = Arc::clone(&debug_errors);
        // SAFETY: the context is current.
        let (gl, driver) = unsafe {
            let mut gl =
                glow::Context::from_loader_function_cstr(|name| display.get_proc_address(name));
            gl.enable(glow::DEBUG_OUTPUT);
            gl.enable(glow::DEBUG_OUTPUT_SYNCHRONOUS);
            gl.debug_message_callback(move |source, kind, _, _, message| {
                if source == glow::DEBUG_SOURCE_API && kind == glow::DEBUG_TYPE_ERROR {
                    sink.lock()
                        .unwrap_or_else(PoisonError::into_inner)
                        .push(message.to_owned());
                }
            });
            gl.pixel_store_i32(glow::PACK_ALIGNMENT, 1);
            gl.pixel_store_i32(glow::UNPACK_ALIGNMENT, 1);
            gl.enable(glow::TEXTURE_CUBE_MAP_SEAMLESS);
            let driver = describe(&gl);
            (gl, driver)
        };
        drop(guard);
        let treat_as_gpu =
            std::env::var_os("GLASSAY_TREAT_AS_GPU").is_some_and(|value| value == "1");
        let context = Self(Rc::new(Inner {
            gl: ManuallyDrop::new(gl),
            context: ManuallyDrop::new(context),
            extra: Extra::load(|name| display.get_proc_address(name)),
            limits: driver.dispatch_limits(),
            runs_on_cpu: driver.identity.is_llvmpipe() && !treat_as_gpu,
            driver,
            debug_errors,
            staging: RefCell::default(),
            program: Cell::default(),
            phase: Cell::default(),
            on_phase: RefCell::new(Box::new(drop)),
            lost: Cell::new(false),
        }));
        context.check()?;
        Ok(context)
    }

    /// GL, with this context current.
    pub(super) fn gl(&self) -> &glow::Context {
        if CURRENT.replace(Rc::as_ptr(&self.0) as usize) != Rc::as_ptr(&self.0) as usize {
            self.0.make_current();
        }
        &self.0.gl
    }

    pub(super) fn extra(&self) -> &Extra {
        self.gl();
        &self.0.extra
    }

    pub(super) fn staging(&self) -> &RefCell<Staging> {
        &self.0.staging
    }

    pub(super) fn use_program(&self, program: Option<glow::Program>) {
        if self.0.program.replace(program) != program {
            unsafe { self.gl().use_program(program) }
        }
    }

    pub fn driver(&self) -> &Driver {
        &self.0.driver
    }

    /// Whether the device is this machine's processor, where a stuck barrier harms nothing and a
    /// plain readback is already fast.
    ///
    /// `GLASSAY_TREAT_AS_GPU=1` denies it, so that tests can take a GPU's paths on llvmpipe.
    pub fn runs_on_cpu(&self) -> bool {
        self.0.runs_on_cpu
    }

    pub fn limits(&self) -> &Limits {
        &self.0.limits
    }

    /// Tells `listener` whenever the driver is given another kind of work.
    pub fn on_phase(&self, listener: impl Fn(Phase) + 'static) {
        *self.0.on_phase.borrow_mut() = Box::new(listener);
    }

    pub fn enter(&self, phase: Phase) {
        if self.0.phase.replace(phase) != phase {
            self.0.on_phase.borrow()(phase);
        }
    }

    /// Whether a reset has made this context useless.
    pub fn is_lost(&self) -> bool {
        self.0.lost.get()
    }

    pub fn barrier(&self, barriers: Barriers) {
        if !barriers.is_empty() {
            // The highest bits are GL 4.4's, and order nothing that glassay reads.
            let known = barriers - Barriers::CLIENT_MAPPED_BUFFER - Barriers::QUERY_BUFFER;
            unsafe { self.gl().memory_barrier(known.bits()) }
        }
    }

    /// Waits for all work, so that a crash or a hang in it is not blamed on what comes next.
    pub fn finish(&self) -> Result<()> {
        unsafe { self.gl().finish() };
        if self.driver().gl_version >= 450
            && unsafe { (self.extra().reset_status)() } != glow::NO_ERROR
        {
            self.0.lost.set(true);
        }
        self.check()
    }

    /// Fails if any call since the last check raised an error.
    pub fn check(&self) -> Result<()> {
        let code = unsafe { self.gl().get_error() };
        if code == glow::CONTEXT_LOST || self.is_lost() {
            self.0.lost.set(true);
            return Err(failed!("the driver reset the GPU, and the context is lost"));
        }
        let messages = std::mem::take(
            &mut *self
                .0
                .debug_errors
                .lock()
                .unwrap_or_else(PoisonError::into_inner),
        );
        match messages.first() {
            Some(message) => Err(failed!("the driver reported an error: {message}")),
            None if code != glow::NO_ERROR => Err(failed!("the driver reported error {code:#06x}")),
            None => Ok(()),
        }
    }
}

impl Inner {
    fn make_current(&self) {
        if display::make_current(&self.context).is_err() {
            self.lost.set(true);
        }
    }
}

impl Drop for Inner {
    fn drop(&mut self) {
        let _guard = display::lifecycle();
        CURRENT.set(0);
        self.make_current();
        // SAFETY: neither field is used again, and glow's drop finds its own context current.
        unsafe {
            self.gl.finish();
            ManuallyDrop::drop(&mut self.gl);
            let _ = self.context.make_not_current_in_place();
            // Pixels that still point into mapped memory keep the context that owns it.
            if !self.staging.get_mut().is_lent() {
                ManuallyDrop::drop(&mut self.context);
            }
        }
    }
}

macro_rules! named {
    ($($name:ident),*) => { [$((concat!("GL_", stringify!($name)), glow::$name)),*] };
}

unsafe fn describe(gl: &glow::Context) -> Driver {
    let scalars = named![
        MAX_COMPUTE_WORK_GROUP_INVOCATIONS,
        MAX_COMPUTE_SHARED_MEMORY_SIZE,
        MAX_COMPUTE_IMAGE_UNIFORMS,
        MAX_COMPUTE_TEXTURE_IMAGE_UNITS,
        MAX_COMPUTE_SHADER_STORAGE_BLOCKS,
        MAX_COMPUTE_UNIFORM_BLOCKS,
        MAX_COMPUTE_UNIFORM_COMPONENTS,
        MAX_COMPUTE_ATOMIC_COUNTERS,
        MAX_COMPUTE_ATOMIC_COUNTER_BUFFERS,
        MAX_SHADER_STORAGE_BLOCK_SIZE,
        MAX_UNIFORM_BLOCK_SIZE,
        MAX_TEXTURE_SIZE,
        MAX_3D_TEXTURE_SIZE,
        MAX_CUBE_MAP_TEXTURE_SIZE,
        MAX_RECTANGLE_TEXTURE_SIZE,
        MAX_ARRAY_TEXTURE_LAYERS,
        MAX_TEXTURE_BUFFER_SIZE,
        SHADER_STORAGE_BUFFER_OFFSET_ALIGNMENT,
        UNIFORM_BUFFER_OFFSET_ALIGNMENT
    ];
    let mut limits = BTreeMap::new();
    unsafe {
        for (name, parameter) in scalars {
            limits.insert(
                name.to_owned(),
                u64::from(gl.get_parameter_i32(parameter) as u32),
            );
        }
        for (name, parameter) in named![MAX_COMPUTE_WORK_GROUP_SIZE, MAX_COMPUTE_WORK_GROUP_COUNT] {
            for axis in 0..3 {
                limits.insert(
                    format!("{name}[{axis}]"),
                    u64::from(gl.get_parameter_indexed_i32(parameter, axis) as u32),
                );
            }
        }
        let [vendor, renderer, version, glsl] = [
            glow::VENDOR,
            glow::RENDERER,
            glow::VERSION,
            glow::SHADING_LANGUAGE_VERSION,
        ]
        .map(|name| gl.get_parameter_string(name));
        Driver {
            identity: Identity {
                vendor,
                renderer,
                version,
            },
            gl_version: gl.version().major * 100 + gl.version().minor * 10,
            glsl_version: glsl
                .split(' ')
                .next()
                .and_then(version_number)
                .unwrap_or(430),
            limits,
            extensions: gl.supported_extensions().iter().cloned().collect(),
        }
    }
}
