//! Where the chain of a wrong value first parts from that of a right one.
//!
//! Two links answer to each other if they are the same mark of the same dispatch, met for the same
//! time in its chain. Nearly all their values differ, as their ids do, so only a different *way*
//! counts: a branch that went otherwise, or a line that only the wrong value depends on.

use std::collections::HashMap;

use crate::model::chain::{Link, LinkKind, Parting};
use crate::model::element::Element;

/// A dispatch, a mark, and how often that mark came before.
type Key = (u64, u32, usize);

/// Each marked link's index and key, from the earliest on.
fn in_order(links: &[Link]) -> Vec<(usize, Key)> {
    let marked = links.iter().enumerate();
    let marked = marked.filter_map(|(index, link)| {
        Some((
            link.moment?.steps_before,
            link.time,
            link.invocation,
            link.mark?,
            index,
        ))
    });
    let mut marked: Vec<_> = marked.collect();
    marked.sort_unstable();
    let mut counts = HashMap::new();
    let keyed = marked.into_iter().map(|(step, _, _, mark, index)| {
        let count = counts.entry((step, mark)).or_insert(0);
        *count += 1;
        (index, (step, mark, *count))
    });
    keyed.collect()
}

/// `None` if the chains cannot be compared.
pub fn find(wrong: &[Link], right: &[Link], neighbour: &Element) -> Option<Parting> {
    let own = in_order(wrong);
    let is_cut = wrong
        .iter()
        .chain(right)
        .any(|link| link.kind == LinkKind::Cut);
    if own.is_empty() || is_cut {
        return None;
    }
    let theirs: HashMap<Key, &Link> = in_order(right)
        .into_iter()
        .map(|(index, key)| (key, &right[index]))
        .collect();
    let other_way = own.iter().find_map(|&(index, key)| {
        let (link, other) = (&wrong[index], theirs.get(&key)?);
        let differs = match link.kind {
            LinkKind::Branch => link.value != other.value,
            _ => link.is_out_of_range && !other.is_out_of_range,
        };
        let value = if link.is_out_of_range {
            "within range".into()
        } else {
            other.value.clone()
        };
        differs.then_some((index, Some(value)))
    });
    let only_here = || {
        own.iter()
            .find(|(_, key)| !theirs.contains_key(key))
            .map(|&(index, _)| (index, None))
    };
    let at = other_way.or_else(only_here);
    // A neighbour that depends on more is no proof that the two ran alike.
    (at.is_some() || own.len() == theirs.len()).then(|| Parting {
        neighbour: neighbour.clone(),
        at,
    })
}
