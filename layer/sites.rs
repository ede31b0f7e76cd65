//! Where in the program a call comes from.
//!
//! The return address alone would often name a binding's wrapper, such as glow's, so a site is the
//! innermost few frames. Unwinding takes microseconds, so it is done once for each path. The layer
//! notes where on the stack each return address lay: a later call that finds the same addresses in
//! the same places came by the same path.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ffi::{c_int, c_void};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::os::unix::ffi::OsStringExt;

use crate::protocol::wire::Blob;
use crate::protocol::{Frame, Message, NO_SITE, SiteId};
use crate::{loader, stream};

const DEPTH: usize = 8;
/// Past either of these counts, paths are forgotten and found again.
const MOST_CALLERS: usize = 16_384;
const MOST_PATHS_TO_A_CALLER: usize = 256;
/// A larger step between frames is a change of stack, as in a signal handler.
const LARGEST_FRAME: usize = 1 << 20;

/// The call that entered a hook.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Caller {
    return_address: usize,
    frame: usize,
    /// One call instruction may reach several hooks, by the address of the function's name.
    function: usize,
}

impl Caller {
    /// # Safety
    ///
    /// It must be called in the body of the hook itself, into which it is inlined.
    #[inline(always)]
    pub unsafe fn of_this_hook(function: &'static str) -> Self {
        let frame: *const usize;
        // SAFETY: the layer is built with frame pointers. On both processors a frame starts with
        // the caller's frame pointer, and then the return address.
        let return_address = unsafe {
            #[cfg(target_arch = "x86_64")]
            std::arch::asm!("mov {}, rbp", out(reg) frame);
            #[cfg(target_arch = "aarch64")]
            std::arch::asm!("mov {}, x29", out(reg) frame);
            *frame.add(1)
        };
        Self {
            return_address,
            frame: frame as usize,
            function: function.as_ptr() as usize,
        }
    }
}

struct Return {
    slot: *const usize,
    address: usize,
}

struct Path {
    /// Innermost first.
    returns: Vec<Return>,
    site: SiteId,
}

impl Path {
    fn is_current(&self) -> bool {
        // SAFETY: the first slot lies in the hook's own frame. While the addresses match, the same
        // functions are on the stack, so the next slot lies in a live frame too.
        let matches = |known: &Return| unsafe { known.slot.read_volatile() } == known.address;
        self.returns.iter().all(matches)
    }
}

#[derive(Default)]
struct Known {
    stream: u32,
    paths: BTreeMap<Caller, Vec<Path>>,
}

thread_local! {
    static KNOWN: RefCell<Known> = RefCell::default();
}

pub fn site(function: &'static str, caller: Caller) -> SiteId {
    let remembered = KNOWN.try_with(|known| {
        let mut known = known.try_borrow_mut().ok()?;
        if known.stream != stream::generation() || known.paths.len() > MOST_CALLERS {
            known.stream = stream::generation();
            known.paths.clear();
        }
        let paths = known.paths.entry(caller).or_default();
        if let Some(path) = paths.iter().find(|path| path.is_current()) {
            return Some(path.site);
        }
        if paths.len() == MOST_PATHS_TO_A_CALLER {
            paths.clear();
        }
        paths.push(announce(function, caller));
        paths.last().map(|path| path.site)
    });
    // A thread that is ending has lost its memory, but may still call GL.
    let remembered = remembered.ok().flatten();
    remembered.unwrap_or_else(|| announce(function, caller).site)
}

/// Unwinds the stack, and tells glassay of the site.
#[cold]
fn announce(function: &'static str, caller: Caller) -> Path {
    let returns = unwind(caller);
    let addresses: Vec<usize> = returns.iter().map(|found| found.address).collect();
    let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one((function, &addresses));
    let site = hash.max(NO_SITE + 1);
    let frame = |address| {
        let located = loader::locate(address)?;
        Some(Frame {
            module: Blob(located.file.into_os_string().into_vec()),
            address: located.address as u64,
        })
    };
    stream::send(&Message::Site {
        id: site,
        function: function.to_owned(),
        frames: addresses.into_iter().map_while(frame).collect(),
    });
    Path { returns, site }
}

type Visit = extern "C" fn(*mut c_void, &mut Unwinding) -> c_int;
const GO_ON: c_int = 0;
const STOP: c_int = 5;

#[allow(improper_ctypes, reason = "the unwinder only passes the pointer on")]
unsafe extern "C" {
    fn _Unwind_Backtrace(visit: Visit, unwinding: &mut Unwinding) -> c_int;
    fn _Unwind_GetIP(frame: *mut c_void) -> usize;
    fn _Unwind_GetCFA(frame: *mut c_void) -> usize;
}

struct Unwinding {
    caller: Caller,
    /// Where the last visited frame starts, once the layer's own frames are behind.
    stack: Option<usize>,
    returns: Vec<Return>,
}

fn unwind(caller: Caller) -> Vec<Return> {
    let first = Return {
        slot: (caller.frame + size_of::<usize>()) as *const usize,
        address: caller.return_address,
    };
    let mut unwinding = Unwinding {
        caller,
        stack: None,
        returns: vec![first],
    };
    // SAFETY: `visit` takes the state that it is given here.
    unsafe { _Unwind_Backtrace(visit, &mut unwinding) };
    unwinding.returns
}

extern "C" fn visit(frame: *mut c_void, unwinding: &mut Unwinding) -> c_int {
    // SAFETY: the unwinder gave the frame.
    let (address, stack) = unsafe { (_Unwind_GetIP(frame), _Unwind_GetCFA(frame)) };
    let Some(callee) = unwinding.stack else {
        unwinding.stack = (address == unwinding.caller.return_address).then_some(stack);
        return GO_ON;
    };
    if address == 0 || stack < callee || stack - callee > LARGEST_FRAME {
        return STOP;
    }
    // The return address was saved somewhere in the callee's frame: on x86-64, at its very top.
    let mut slots = (callee..stack).step_by(size_of::<usize>()).rev();
    // SAFETY: the callee's frame is live.
    let holds = |slot: &usize| unsafe { (*slot as *const usize).read_volatile() } == address;
    let Some(slot) = slots.find(holds) else {
        return STOP;
    };
    unwinding.stack = Some(stack);
    unwinding.returns.push(Return {
        slot: slot as *const usize,
        address,
    });
    if unwinding.returns.len() < DEPTH {
        GO_ON
    } else {
        STOP
    }
}
