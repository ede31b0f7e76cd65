//! The contexts of one process, on one vendor's driver.

use std::collections::VecDeque;
use std::rc::Rc;

use foldhash::HashMap;

use super::changes;
use super::context::Context;
use super::objects::Binaries;
use crate::capture::protocol::{Call, Event};

/// A destroyed context works on for as long as it is current, so this many are kept.
const DESTROYED_CONTEXTS: usize = 16;

#[derive(Default)]
pub struct Process {
    contexts: HashMap<usize, Box<Context>>,
    /// The handle and the id of each.
    destroyed: VecDeque<(usize, usize)>,
    binaries: Binaries,
}

impl Process {
    pub fn context(&mut self, handle: usize) -> &mut Context {
        find(&mut self.contexts, handle)
    }

    /// Follows a call, if it succeeded, and gives the context in which it was made.
    pub fn apply(&mut self, event: &Event) -> &mut Context {
        match event.call {
            Call::CreateContext {
                context,
                shares_with,
            } => self.create(context, shares_with),
            Call::DestroyContext { context } => self.destroy(context),
            _ => {}
        }
        let context = find(&mut self.contexts, event.context);
        if event.error == 0 && context.lost.is_none() {
            follow(context, &mut self.binaries, &event.call, event);
        }
        context
    }

    fn create(&mut self, handle: usize, shares_with: usize) {
        let mut new = Context::new(Rc::default());
        if shares_with != 0 {
            let other = self.context(shares_with);
            (new.objects, new.lost) = (Rc::clone(&other.objects), other.lost);
        }
        self.contexts.insert(handle, Box::new(new));
    }

    fn destroy(&mut self, handle: usize) {
        let id = self.context(handle).id;
        self.destroyed.push_back((handle, id));
        if self.destroyed.len() > DESTROYED_CONTEXTS
            && let Some((handle, id)) = self.destroyed.pop_front()
            && self.contexts.get(&handle).is_some_and(|old| old.id == id)
        {
            self.contexts.remove(&handle);
        }
    }
}

fn find(contexts: &mut HashMap<usize, Box<Context>>, handle: usize) -> &mut Context {
    #[cold]
    fn unseen() -> Box<Context> {
        Box::new(Context {
            lost: Some("its context was made where glassay could not see it, as before a fork"),
            ..Context::new(Rc::default())
        })
    }
    contexts.entry(handle).or_insert_with(unseen)
}

fn follow(context: &mut Context, binaries: &mut Binaries, call: &Call, event: &Event) {
    match call {
        Call::DisplayList { begins } => context.is_in_display_list = *begins,
        // The layer does not see these again when the list is called.
        Call::ActiveTexture { .. }
        | Call::BindTexture { .. }
        | Call::TextureParameter { .. }
        | Call::UseProgram { .. }
        | Call::SetUniform { .. }
        | Call::SetInteger { .. }
        | Call::SetIntegers { .. }
        | Call::Dispatch { .. }
            if context.is_in_display_list =>
        {
            context.lost = Some("its context changes state in a display list");
        }
        _ => changes::apply(context, binaries, call, event.site),
    }
}
