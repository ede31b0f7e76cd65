//! Whether the application's barriers order an access after earlier shaders.

use super::faults::{Doubt, Fault, Faults};
use crate::capture::kernel::Kernel;
use crate::capture::protocol::SiteId;
use crate::capture::state::context::Context;
use crate::capture::state::memory::{Actor, Part};
use crate::model::words::joined;
use crate::model::{Barriers, Code, Finding, Level, Variable};
use crate::plan::hazards::missing_barrier;
use crate::plan::ordering::Earlier;
use crate::plan::uses::Use;

/// How many accesses to one buffer or texture are remembered.
const REMEMBERED: usize = 64;

/// One access by one call.
pub struct Touch<'a> {
    pub part: Part,
    pub access: Use,
    pub by: Actor,
    /// False for a level below a sampler's base, which the shader may never read.
    pub is_sure: bool,
    /// Where it is a compute shader's.
    pub through: Option<(&'a Kernel, &'a Variable)>,
}

/// Judges the accesses of one call, and remembers them. They are not ordered among themselves.
pub fn order(context: &Context, touches: &[Touch], faults: &mut Faults) {
    for touch in touches {
        judge(context, touch, faults);
    }
    for touch in touches {
        let mut memory = touch.part.memory.borrow_mut();
        if memory.context != context.id {
            memory.context = context.id;
            memory.history.keep_latest(0);
        }
        (memory.history).record(&touch.access, touch.by, &context.timeline);
        memory.history.keep_latest(REMEMBERED);
    }
}

fn judge(context: &Context, touch: &Touch, faults: &mut Faults) {
    let (memory, access) = (touch.part.memory.borrow(), &touch.access);
    // Once a write has been read, it is over, and only that read can be overtaken.
    let is_spent = |earlier: &Earlier<Actor>| earlier.was_read && !access.observes;
    let conflicts = memory.history.unordered(access, &context.timeline);
    let worst = conflicts
        .filter(|earlier| memory.context == context.id && !is_spent(earlier))
        .max_by_key(|earlier| earlier.writes);
    let Some(earlier) = worst else {
        return;
    };
    let variable = (touch.through).map(|(kernel, variable)| (kernel.id, &variable.name));
    let subject = (access.needs.bits(), earlier.writes, touch.is_sure, variable);
    faults.report(Code::MissingBarrier, touch.by.site, subject, || {
        let finding = word(context, touch, earlier);
        let did = if earlier.writes { "written" } else { "read" };
        let verb = if earlier.writes {
            access.verb
        } else {
            "written"
        };
        let is_allowed = (touch.through).is_some_and(|(kernel, _)| kernel.allows(&finding));
        let fault = Fault::new(finding)
            .call(touch.by.site, format!("{verb} here"))
            .call(earlier.by.site, format!("{did} here"))
            .doubt(doubt(touch, earlier, memory.id));
        (!is_allowed).then_some(fault)
    });
}

fn bit_names(bits: Barriers) -> Vec<String> {
    bits.iter().map(Barriers::gl_names).collect()
}

fn word(context: &Context, touch: &Touch, earlier: &Earlier<Actor>) -> Finding {
    let (access, title) = (&touch.access, &touch.part.title);
    let who = match earlier.by.dispatch {
        Some(_) => "a dispatch",
        None => "a draw or a command",
    };
    let mut finding = missing_barrier(access, title, earlier, who, &context.timeline, bit_names);
    if !earlier.writes {
        finding.level = Level::Warning;
        finding = finding.note("many programs rely on this order, but GL does not promise it");
    }
    if !touch.is_sure {
        finding.level = Level::Warning;
        finding = finding
            .note("if the shader never samples the level that was written, no barrier is needed");
    }
    let bits = match access.is_unspecified {
        true => joined(bit_names(access.needs), " | "),
        false => bit_names(access.needs).swap_remove(0),
    };
    let place = touch
        .through
        .and_then(|(_, variable)| variable.place.as_ref());
    let help = format!("call glMemoryBarrier({bits}) between the two");
    finding.at(place).help(help)
}

/// Dispatches that each write a tile of one picture need no barrier between them.
fn doubt(touch: &Touch, earlier: &Earlier<Actor>, memory: usize) -> Option<Doubt> {
    let (first, second) = earlier.by.dispatch.zip(touch.by.dispatch)?;
    let both_write = earlier.writes && touch.access.writes;
    let start_alike = first.uses_own_id && second.uses_own_id;
    let may_differ = match first.kernel == second.kernel {
        true => first.inputs != second.inputs,
        false => !touch.access.observes,
    };
    (both_write && may_differ && !start_alike).then_some(Doubt::WritesApart {
        memory,
        dispatches: [first.number, second.number],
    })
}

/// A wait is how a program learns that it may read a persistent mapping. Unless the mapping is
/// coherent, a barrier must come first (section 6.2).
pub fn before_wait(context: &Context, site: SiteId, faults: &mut Faults) {
    let objects = context.objects.borrow();
    for buffer in objects.incoherent.iter().filter_map(|it| it.upgrade()) {
        let buffer = buffer.borrow();
        let Some(mapping) = &buffer.mapping else {
            continue;
        };
        let (memory, needs) = (buffer.memory.borrow(), Barriers::CLIENT_MAPPED_BUFFER);
        let access = Use {
            part: mapping.span.clone(),
            ..Use::by_command(memory.id, needs, "read through a persistent mapping")
        };
        let mut conflicts = memory.history.unordered(&access, &context.timeline);
        let Some(earlier) = conflicts.find(|_| memory.context == context.id) else {
            continue;
        };
        faults.report(Code::MissingBarrier, mapping.site, needs.bits(), || {
            let (title, bit) = (&buffer.title, needs.gl_names());
            let message = format!(
                "`{title}` is mapped for reading, but no {bit} follows the dispatch that wrote it"
            );
            let mut finding = Finding::new(Code::MissingBarrier, message)
                .note("without GL_MAP_COHERENT_BIT, a wait alone does not update the mapping")
                .help(format!(
                    "call glMemoryBarrier({bit}) before the fence or glFinish"
                ));
            // Whether the program does read the mapping cannot be seen.
            finding.level = Level::Warning;
            let fault = Fault::new(finding)
                .call(site, "waited for here")
                .call(earlier.by.site, "written here")
                .call(mapping.site, "mapped here");
            Some(fault.doubt(Some(Doubt::BarrierFollows)))
        });
    }
}
