//! What the calls that bind have in common.

use std::hash::Hash;

use foldhash::HashMap;

use crate::capture::protocol::{BufferRange, SiteId};
use crate::capture::state::buffer::BoundRange;
use crate::capture::state::context::{Context, Point};

pub fn set<K: Hash + Eq, V>(bindings: &mut HashMap<K, V>, key: K, value: Option<V>) {
    match value {
        Some(value) => bindings.insert(key, value),
        None => bindings.remove(&key),
    };
}

pub fn bound_range(context: &Context, range: BufferRange, site: SiteId) -> Option<BoundRange> {
    Some(BoundRange {
        buffer: context.objects.borrow_mut().buffer(range.buffer)?,
        span: range.span,
        site,
    })
}

pub fn note_bound(context: &mut Context, point: Point) {
    context.changes += 1;
    if !context.failed_binds.is_empty() {
        context.failed_binds.remove(&point);
    }
}
