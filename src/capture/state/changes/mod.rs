//! How each call that succeeded changes a context and its objects.

mod buffers;
mod containers;
mod names;
mod programs;
mod slots;
mod textures;
mod units;

use self::buffers::buffers;
use self::containers::{framebuffers, vertex_arrays};
use self::names::{delete, label};
use self::programs::programs;
use self::textures::textures;
use self::units::units;
use super::context::Context;
use super::objects::Binaries;
use crate::capture::protocol::{Call, SiteId};
use crate::model::Barriers;

pub fn apply(context: &mut Context, binaries: &mut Binaries, call: &Call, site: SiteId) {
    // Each of these passes over the calls that are not its own.
    buffers(context, call, site);
    textures(context, call, site);
    units(context, call, site);
    framebuffers(context, call);
    vertex_arrays(context, call);
    programs(context, binaries, call, site);
    match call {
        Call::Barrier { bits } => context.timeline.issue(Barriers::from_bits_truncate(*bits)),
        // Which fence was waited for is not reported, so all earlier work is taken to be over.
        Call::Wait => context.timeline.finish(),
        Call::Delete { kind, names } => {
            let names = names.iter().filter(|name| **name != 0);
            names.for_each(|name| delete(context, *kind, *name));
        }
        Call::Label {
            identifier,
            name,
            label: text,
        } => drop(label(context, *identifier, *name, text)),
        _ => {}
    }
}
