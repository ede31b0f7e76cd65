//! Rebuilds a block's layout from the flat list of members that a driver reflects.
//!
//! A name such as `items[0].weights[0]` is a path of parts. The paths that share their first parts
//! make one node of the tree, which is an array if their next part is an index.

use crate::model::{Field, Layout, Member};

struct Path<'a> {
    /// An index keeps its closing bracket, as in `0]`.
    parts: Vec<&'a str>,
    member: &'a Member,
}

/// The paths that also share their next part.
struct Branch<'a> {
    part: &'a str,
    paths: Vec<&'a Path<'a>>,
}

impl Branch<'_> {
    fn index(&self) -> Option<usize> {
        self.part.strip_suffix(']')?.parse().ok()
    }

    /// Its offset in the block.
    fn start(&self) -> usize {
        let offsets = self.paths.iter().map(|path| path.member.offset);
        offsets.min().unwrap_or(0)
    }
}

pub fn layout_of(members: &[Member]) -> Layout {
    if members.is_empty() {
        return Layout::Struct(Vec::new());
    }
    let paths = members.iter().map(|member| Path {
        parts: member.name.split(['.', '[']).collect(),
        member,
    });
    let paths: Vec<Path> = paths.collect();
    node(&paths.iter().collect::<Vec<_>>(), 0, 0)
}

/// The layout of what lies at `base`, from the paths that share their first `depth` parts.
fn node(paths: &[&Path], depth: usize, base: usize) -> Layout {
    let mut branches: Vec<Branch> = Vec::new();
    for &path in paths {
        let Some(&part) = path.parts.get(depth) else {
            return Layout::Leaf(paths[0].member.leaf);
        };
        match branches.iter_mut().rfind(|branch| branch.part == part) {
            Some(branch) => branch.paths.push(path),
            None => branches.push(Branch {
                part,
                paths: vec![path],
            }),
        }
    }
    if branches[0].index().is_some() {
        return array(&branches, depth, base);
    }
    let field = |branch: &Branch| Field {
        name: branch.part.to_owned(),
        offset: branch.start().saturating_sub(base),
        layout: node(&branch.paths, depth + 1, branch.start()),
    };
    Layout::Struct(branches.iter().map(field).collect())
}

/// GL gives the length and stride of the innermost array and of a storage block's outermost. Any
/// other is listed element by element.
fn array(elements: &[Branch], depth: usize, base: usize) -> Layout {
    let (first, last) = (&elements[0], &elements[elements.len() - 1]);
    let Path { parts, member } = first.paths[0];
    let (len, stride) = match member.outer {
        _ if parts.len() == depth + 1 => (member.len, member.stride),
        Some(outer) if depth == 1 => outer,
        _ => {
            let lowest = first.index().unwrap_or(0);
            let highest = last.index().unwrap_or(lowest);
            let distance = last.start().saturating_sub(base);
            (
                highest + 1,
                distance
                    .checked_div(highest.saturating_sub(lowest))
                    .unwrap_or(0),
            )
        }
    };
    let element = node(&first.paths, depth + 1, base);
    Layout::Array {
        len: (len > 0).then_some(len),
        stride: if stride > 0 { stride } else { element.end() },
        element: Box::new(element),
    }
}
