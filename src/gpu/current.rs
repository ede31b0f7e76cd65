//! Proof that a context is current on this thread.
//!
//! Nothing can be remembered about that between calls: the user's own code may make any context
//! current at any time. So the window system is asked when a context is pinned. While it stays
//! pinned, no other context of ours can be made current and the user's code is never called, so
//! pinning it again costs nothing.

use std::cell::Cell;
use std::ffi::{CStr, c_void};
use std::marker::PhantomData;
use std::mem::ManuallyDrop;
use std::ops::Deref;

use anyhow::bail;
use glutin::context::PossiblyCurrentContext;
use glutin::display::GetGlDisplay;
use glutin::prelude::*;

use super::describe::describe;
use super::es_names::function_name;
use super::extra::Extra;
use super::native::Native;
use crate::model::Driver;
use crate::model::es::Feature;

thread_local! {
    /// The context that is pinned on this thread. It is only ever compared.
    static PINNED: Cell<*const PossiblyCurrentContext> = const { Cell::new(std::ptr::null()) };
    /// How many pins hold it. They may be dropped in any order.
    static PINS: Cell<usize> = const { Cell::new(0) };
}

/// Keeps one context current on this thread.
pub(super) struct Pin<'a>(PhantomData<&'a PossiblyCurrentContext>);

impl<'a> Pin<'a> {
    /// Calls `make_current` only if the context is not current already.
    pub fn new(
        context: &'a PossiblyCurrentContext,
        make_current: impl FnOnce(&PossiblyCurrentContext) -> glutin::error::Result<()>,
    ) -> anyhow::Result<Self> {
        if PINS.get() == 0 {
            if !context.is_current() {
                make_current(context)?;
            }
            PINNED.set(context);
        } else if !std::ptr::eq(PINNED.get(), context) {
            bail!("another context is in use on this thread");
        }
        PINS.set(PINS.get() + 1);
        Ok(Self(PhantomData))
    }
}

impl Drop for Pin<'_> {
    fn drop(&mut self) {
        PINS.set(PINS.get() - 1);
    }
}

/// A context that draws to no window, with its GL functions.
pub(super) struct Headless {
    native: Native,
    functions: Functions,
}

/// The entry points of one context. On Windows they may not serve any other.
struct Functions {
    glow: glow::Context,
    extra: Extra,
}

impl Headless {
    /// Loads the functions. GL gives each of the context's errors to `on_error` as it is raised.
    pub fn new(
        native: Native,
        on_error: impl Fn(&str) + Send + Sync + 'static,
    ) -> anyhow::Result<(Self, Driver)> {
        use glow::HasContext;
        let pin = pin(&native)?;
        let display = native.context.display();
        let plain_address = |name: &CStr| -> *const c_void { display.get_proc_address(name) };
        // SAFETY: the context is pinned, and the addresses are those of its own display. glow owns
        // the callback, and `close` has it removed from the context before it is freed.
        let (functions, driver) = unsafe {
            let mut glow = glow::Context::from_loader_function_cstr(plain_address);
            let driver = describe(&glow);
            let address = |name: &CStr| plain_address(&function_name(name, &driver));
            if driver.is_es() {
                glow = glow::Context::from_loader_function_cstr(address);
            }
            if driver.has(Feature::Debug) {
                glow.enable(glow::DEBUG_OUTPUT);
                glow.enable(glow::DEBUG_OUTPUT_SYNCHRONOUS);
                glow.debug_message_callback(move |source, kind, _, _, message| {
                    if source == glow::DEBUG_SOURCE_API && kind == glow::DEBUG_TYPE_ERROR {
                        on_error(message);
                    }
                });
            }
            let extra = Extra::load(address);
            (Functions { glow, extra }, driver)
        };
        drop(pin);
        Ok((Self { native, functions }, driver))
    }

    pub fn current(&self) -> anyhow::Result<Current<'_>> {
        Ok(Current {
            _pin: pin(&self.native)?,
            glow: &self.functions.glow,
            extra: &self.functions.extra,
        })
    }

    /// Waits for its work, and leaves it current nowhere. If that cannot be done, it is leaked.
    ///
    /// This must stand in for dropping it, as glow's own drop makes a GL call.
    pub fn close(self) -> Option<Closed> {
        use glow::HasContext;
        let Self { native, functions } = self;
        let (native, functions) = (ManuallyDrop::new(native), ManuallyDrop::new(functions));
        let pin = pin(&native).ok()?;
        // SAFETY: the context is pinned.
        unsafe { functions.glow.finish() };
        drop(ManuallyDrop::into_inner(functions));
        drop(pin);
        native.context.make_not_current_in_place().ok()?;
        Some(Closed {
            _native: ManuallyDrop::into_inner(native),
        })
    }
}

fn pin(native: &Native) -> anyhow::Result<Pin<'_>> {
    Pin::new(&native.context, |_| native.make_current())
}

/// A context that can only be dropped. Until then its objects and their mappings remain.
pub(super) struct Closed {
    _native: Native,
}

// SAFETY: a context is tied to a thread only while it is current there, which this never again is.
unsafe impl Send for Closed {}

/// The GL functions of a context that is current, and stays so for as long as this lives.
pub(super) struct Current<'a> {
    _pin: Pin<'a>,
    glow: &'a glow::Context,
    extra: &'a Extra,
}

impl Current<'_> {
    /// The pin alone, for a caller that itself keeps the context alive.
    ///
    /// # Safety
    /// The context must outlive the pin. Another one at its address would be taken for current.
    pub unsafe fn into_pin(self) -> Pin<'static> {
        // The count that this pin held passes to the new one.
        std::mem::forget(self._pin);
        Pin(PhantomData)
    }

    pub fn extra(&self) -> &Extra {
        self.extra
    }
}

impl Deref for Current<'_> {
    type Target = glow::Context;

    fn deref(&self) -> &glow::Context {
        self.glow
    }
}
