//! The macro that turns a table of signatures into hooks.

/// Defines `install`, which gives the hook for a function's name.
///
/// The first word names the [`Hook`](crate::intercept::Hook) in every row. A row lists the names
/// that share a signature and a meaning, then the signature, and then the hook's body. Each name
/// gets a hook of its own, since a driver may tell aliases apart. A body may use `unsafe`
/// functions to read what the arguments point to: GL's contract makes the program vouch for that.
macro_rules! hooks {
    ($hook:ident; $($($name:ident)|+ ($($arguments:tt)*) -> $result:ty => $body:expr;)*) => {
        pub fn install(name: &str, real: *mut std::ffi::c_void) -> Option<*mut std::ffi::c_void> {
            $(hooks!(@row $hook name real [$($name)+] ($($arguments)*) -> $result => $body);)*
            None
        }
    };
    (
        @row $hook:ident $wanted:ident $real:ident [$($name:ident)+] $arguments:tt
        -> $result:ty => $body:expr
    ) => {
        $(if $wanted == stringify!($name) {
            return Some(hooks!(@one $hook $real $name $arguments -> $result => $body));
        })+
    };
    (
        @one $hook:ident $real:ident $name:ident ($($argument:ident: $type:ty),* $(,)?)
        -> $result:ty => $body:expr
    ) => {{
        use std::ffi::c_void;
        use std::sync::atomic::{AtomicPtr, Ordering};

        use $crate::intercept::{Entry, Hook};

        static REAL: AtomicPtr<c_void> = AtomicPtr::new(std::ptr::null_mut());

        unsafe extern "C" fn replacement($($argument: $type),*) -> $result {
            type Real = unsafe extern "C" fn($($type),*) -> $result;
            let function = stringify!($name);
            // SAFETY: `REAL` is stored before the hook is given out, and has this signature.
            unsafe {
                let real = std::mem::transmute::<*mut c_void, Real>(REAL.load(Ordering::Acquire));
                let caller = $crate::sites::Caller::of_this_hook(function);
                let $hook = Hook {
                    entry: Entry { function, caller },
                    real: || real($($argument),*),
                };
                $body
            }
        }

        REAL.store($real, Ordering::Release);
        replacement as *mut c_void
    }};
}

pub(super) use hooks;
