//! Traces a value back to all that it depended on: a *dynamic slice* of the case.
//!
//! `history` tells which group of which dispatch last wrote the value. `replay` runs that group
//! again with its code marked, and `recorder` notes what each result of one invocation was made
//! from. `slice` follows those notes backwards from mark to mark. Where they lead to another
//! invocation, or to an earlier dispatch, that is run again in turn. So the cost is that of the
//! groups on the chain, whatever the size of the dispatch.
//!
//! The preview's debugger uses the same replays: `walk` for one invocation, and `picture` for one
//! expression.

mod absence;
mod control;
mod links;
mod parting;
mod picture;
mod recorder;
mod replay;
mod slice;
mod trace;
mod walk;

use self::replay::Replays;
use self::slice::Slice;
use super::history::History;
use crate::device::job::ResourceId;
use crate::model::Result;
use crate::model::chain::{Link, Parting};
use crate::model::element::Element;

pub use self::picture::picture;
pub use self::walk::walk;

/// The links of an element's chain, and how that of a neighbour differs. Both are in `resource`.
pub fn trace_back(
    history: &History,
    resource: ResourceId,
    element: &Element,
    neighbour: Option<&Element>,
) -> Result<(Vec<Link>, Option<Parting>)> {
    let mut replays = Replays::default();
    let mut links_of = |element| Slice::of(history, resource, element, &mut replays);
    let links = links_of(element)?;
    let Some(neighbour) = neighbour else {
        return Ok((links, None));
    };
    let parting = parting::find(&links, &links_of(neighbour)?, neighbour);
    Ok((links, parting))
}
