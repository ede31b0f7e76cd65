//! `restrict-alias`: a `restrict` variable whose memory is also reached through another.
//!
//! `restrict` promises the compiler that no other variable reaches that memory, so it may keep or
//! reorder accesses as it likes. The promise only matters where one of the two writes. Memory is
//! compared by what the shader uses: an image's level and layers, and a block's members.

use std::ops::Range;

use super::views::{Bound, View};
use crate::model::interface::root_of;
use crate::model::{Access, Code, Finding, Party, Role, Variable};

/// A variable, with the memory that is bound to it.
pub struct Reach<'a> {
    pub variable: &'a Variable,
    /// The name of the resource, and a number that only it has.
    pub name: &'a str,
    pub resource: usize,
    /// Texels counted through all levels, or bytes.
    pub span: Range<usize>,
}

/// The findings for a case's dispatch.
pub fn find(bound: &[Bound]) -> Vec<Finding> {
    if !bound.iter().any(|bound| bound.variable.restrict) {
        return Vec::new();
    }
    // Sampling one level while storing to the next is how mipmaps are made, and which levels are
    // sampled is not known beforehand.
    let is_known = |bound: &&Bound| match (&bound.variable.role, &bound.view) {
        (Role::Sampler { .. }, View::Image { seen, .. }) => seen.shape.levels == 1,
        _ => true,
    };
    let reaches = bound.iter().filter(is_known).map(|bound| Reach {
        variable: bound.variable,
        name: bound.name,
        resource: bound.resource,
        span: bound.view.span(&bound.variable.role),
    });
    among(&reaches.collect::<Vec<_>>())
}

/// One finding for each pair of variables.
pub fn among(reaches: &[Reach]) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (index, restricted) in reaches.iter().enumerate() {
        if !restricted.variable.restrict {
            continue;
        }
        for (other_index, other) in reaches.iter().enumerate() {
            let is_judged_already = other.variable.restrict && other_index <= index;
            if !is_judged_already && conflict(restricted, other) {
                findings.push(describe(restricted, other));
            }
        }
    }
    findings
}

fn conflict(first: &Reach, second: &Reach) -> bool {
    // The elements of one array are one variable.
    let is_one_variable = root_of(&first.variable.name) == root_of(&second.variable.name);
    if first.resource != second.resource || is_one_variable {
        return false;
    }
    let second = used_parts(second);
    used_parts(first).iter().any(|(part, access)| {
        second.iter().any(|(other_part, other_access)| {
            let overlaps = part.start.max(other_part.start) < part.end.min(other_part.end);
            overlaps && (*access | *other_access).changes()
        })
    })
}

/// The texels or bytes of the resource that the shader is known to use through one variable.
fn used_parts(Reach { variable, span, .. }: &Reach) -> Vec<(Range<usize>, Access)> {
    let mut members = variable.member_access.clone();
    if members.is_empty() {
        let end = match variable.role.layout() {
            Some(layout) if layout.tail().is_none() => layout.end(),
            _ => usize::MAX,
        };
        members.push((0..end, variable.access));
    }
    members.retain(|(_, access)| !access.is_empty());
    let within = |offset: usize| span.start.saturating_add(offset).min(span.end);
    let placed = members.into_iter();
    placed
        .map(|(part, access)| (within(part.start)..within(part.end), access))
        .collect()
}

fn describe(restricted: &Reach, other: &Reach) -> Finding {
    let (first, second) = (&restricted.variable.name, &other.variable.name);
    let message = format!(
        "`{first}` is `restrict`, but `{second}` is bound to the same memory of `{}`",
        restricted.name
    );
    let role = |reach: &Reach| match reach.variable.access.changes() {
        true => "written through this",
        false => "read through this",
    };
    let mut finding = Finding::new(Code::RestrictAlias, message)
        .at(&restricted.variable.place)
        .labelled(role(restricted), role(other))
        .note("the compiler may assume that the two never meet, so the results are undefined")
        .help("give each a resource or a range of its own, or remove `restrict`");
    finding.other = other.variable.place.clone().map(|place| Party {
        place,
        invocation: None,
    });
    finding
}
