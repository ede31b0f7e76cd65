//! What happens around a hooked call.
//!
//! Each hook is given a [`Hook`], which holds the real call, and chooses one of its methods. They
//! differ in what they spend: reading the error flag, finding the call's site, and pausing.

use crate::protocol::{Call, Event, Groups, Message, NO_SITE, SiteId};
use crate::sites::{self, Caller};
use crate::{context, pause, stream};

/// Which function was called, and from where.
#[derive(Clone, Copy)]
pub struct Entry {
    pub function: &'static str,
    pub caller: Caller,
}

impl Entry {
    pub fn site(self) -> SiteId {
        sites::site(self.function, self.caller)
    }
}

pub struct Hook<F> {
    pub entry: Entry,
    /// Makes the real call, with the program's arguments.
    pub real: F,
}

fn event(site: SiteId, error: u32, call: Call) -> Event {
    Event {
        context: context::current(),
        site,
        error,
        call,
    }
}

pub fn record(site: SiteId, error: u32, call: Call) {
    let event = event(site, error, call);
    stream::send(&Message::Happened { event });
}

impl<R, F: FnOnce() -> R> Hook<F> {
    /// Makes the call, and gives the error that it raised.
    #[inline]
    pub fn attempt(self) -> (R, u32) {
        context::keep_error();
        let result = (self.real)();
        (result, context::keep_error())
    }

    /// A call that a finding names only if it fails.
    #[inline]
    pub fn state(self, call: Call) -> R {
        let entry = self.entry;
        let (result, error) = self.attempt();
        record(if error == 0 { NO_SITE } else { entry.site() }, error, call);
        result
    }

    /// A call that a finding may name.
    #[inline]
    pub fn sited(self, call: Call) -> R {
        let site = self.entry.site();
        let (result, error) = self.attempt();
        record(site, error, call);
        result
    }

    /// A call that a finding may name, but whose errors are not about compute shaders. It may also
    /// be one after which the flag must not be read, such as `glBegin`.
    #[inline]
    pub fn unchecked(self, call: Call) -> R {
        record(self.entry.site(), 0, call);
        (self.real)()
    }

    /// A call that frees a name. It is recorded first, as another thread may reuse it at once.
    pub fn deleting(self, call: Call) -> R {
        record(NO_SITE, 0, call);
        (self.real)()
    }

    /// A call that reads a buffer or a texture back.
    pub fn reading(self, call: Call) -> R {
        if pause::is_wanted_at_reads() {
            pause::before_read(event(self.entry.site(), 0, call.clone()));
        }
        self.sited(call)
    }

    pub fn dispatching(self, groups: Groups) -> R {
        let site = self.entry.site();
        let pauses_after = pause::before_dispatch(|| event(site, 0, Call::Dispatch { groups }));
        let (result, error) = self.attempt();
        record(site, error, Call::Dispatch { groups });
        if pauses_after {
            pause::after_dispatch();
        }
        result
    }
}
