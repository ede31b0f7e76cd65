//! Contexts, errors, synchronisation, and the compatibility profile's ways to change state.

use std::ffi::c_char;

use super::arguments::{Pointer, list};
use super::table::hooks;
use crate::intercept::record;
use crate::protocol::{Call, NO_SITE};
use crate::{computing, context, driver};

fn created(context: Pointer, shares_with: Pointer) -> Pointer {
    if context != 0 {
        context::forget(context);
        record(
            NO_SITE,
            0,
            Call::CreateContext {
                context,
                shares_with,
            },
        );
    }
    context
}

fn made_current(succeeded: u32, context: Pointer) -> u32 {
    if succeeded != 0 {
        context::switch_to(context);
        computing::set_current(0);
    }
    succeeded
}

/// # Safety
///
/// `text` must be null, or have `len` bytes, or be a C string where `len` is negative.
unsafe fn label(identifier: u32, name: u32, len: i32, text: *const c_char) -> Call {
    // SAFETY: the caller vouches for the text.
    let label = unsafe {
        match len {
            ..0 => driver::text_at(text),
            _ => String::from_utf8_lossy(&list(len, text.cast())).into_owned(),
        }
    };
    Call::Label {
        identifier,
        name,
        label,
    }
}

hooks! { hook;
    eglCreateContext(display: Pointer, config: Pointer, share: Pointer, list: Pointer) -> Pointer
        => created((hook.real)(), share);
    glXCreateContext(display: Pointer, visual: Pointer, share: Pointer, direct: i32) -> Pointer
        => created((hook.real)(), share);
    glXCreateNewContext | glXCreateContextWithConfigSGIX(
        display: Pointer, config: Pointer, kind: i32, share: Pointer, direct: i32,
    ) -> Pointer => created((hook.real)(), share);
    glXCreateContextAttribsARB(
        display: Pointer, config: Pointer, share: Pointer, direct: i32, list: Pointer,
    ) -> Pointer => created((hook.real)(), share);
    eglDestroyContext(display: Pointer, context: Pointer) -> u32
        => hook.deleting(Call::DestroyContext { context });
    glXDestroyContext(display: Pointer, context: Pointer) -> ()
        => hook.deleting(Call::DestroyContext { context });
    eglMakeCurrent | glXMakeContextCurrent | glXMakeCurrentReadSGI(
        display: Pointer, draw: Pointer, read: Pointer, context: Pointer,
    ) -> u32 => made_current((hook.real)(), context);
    glXMakeCurrent(display: Pointer, drawable: Pointer, context: Pointer) -> u32
        => made_current((hook.real)(), context);
    eglReleaseThread() -> u32 => made_current((hook.real)(), 0);

    glGetError() -> u32 => context::error_for_program((hook.real)());
    glObjectLabel | glObjectLabelKHR(kind: u32, name: u32, len: i32, text: *const c_char) -> ()
        => hook.state(label(kind, name, len, text));

    glMemoryBarrier | glMemoryBarrierEXT | glMemoryBarrierByRegion(bits: u32) -> ()
        => hook.state(Call::Barrier { bits });
    glFinish() -> () => hook.sited(Call::Wait);
    glClientWaitSync(sync: Pointer, flags: u32, timeout: u64) -> u32 => hook.sited(Call::Wait);
    glWaitSync(sync: Pointer, flags: u32, timeout: u64) -> () => hook.sited(Call::Wait);
    glGetSynciv(sync: Pointer, name: u32, room: i32, len: Pointer, values: Pointer) -> ()
        => hook.sited(Call::Wait);

    glPushAttrib(mask: u32) -> () => hook.state(Call::PushAttributes { mask });
    glPopAttrib() -> () => hook.state(Call::PopAttributes);
    glNewList(list: u32, mode: u32) -> () => hook.state(Call::DisplayList { begins: true });
    glEndList() -> () => hook.unchecked(Call::DisplayList { begins: false });
}
