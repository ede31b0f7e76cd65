//! Puts the findings of one dispatch in order, and tells which come from one cause.
//!
//! One mistake often fails many checks. A finding is put beneath another only on evidence:
//!
//! - It *follows* from the other if that had already failed in the same invocation, and the source
//!   lets the other's undefined value reach it.
//! - It is *alike* if it is the same fault on the same array or resource, or if the same
//!   invocations go out of range at both, by one variable.

use std::cmp::Reverse;
use std::collections::HashSet;

use super::dependence::{Dependence, Through};
use super::instrumented::DispatchInfo;
use super::records::Example;
use super::shader::Shader;
use crate::glsl::ast::{Expr, ExprKind, Storage, Tokens};
use crate::model::words::thousands;
use crate::model::{Code, Finding, Relation};

/// Causes are looked for among this many findings, as each takes a walk over the shader.
const MOST_COMPARED: usize = 128;

/// A finding, with what it takes to relate it to others.
#[derive(Clone)]
pub struct Found {
    pub finding: Finding,
    pub tokens: Tokens,
    /// For the finding of a site.
    pub example: Option<Example>,
    /// The number of the calls that led there, where it is known.
    pub call_path: Option<u32>,
    /// Whether stores went to one location, or to none, that were meant for others.
    pub misplaces_stores: bool,
    /// Whether the uninstrumented shader could hang or fault the GPU.
    pub makes_plain_run_unsafe: bool,
}

impl Found {
    pub fn at(finding: Finding, tokens: &Tokens) -> Self {
        let makes_plain_run_unsafe = finding.code.makes_plain_run_unsafe();
        Self {
            finding,
            tokens: tokens.clone(),
            example: None,
            call_path: None,
            misplaces_stores: false,
            makes_plain_run_unsafe,
        }
    }

    /// Whether the other's check had failed before this one did, in its example.
    fn comes_after(&self, other: &Self) -> bool {
        let examples = self.example.zip(other.example);
        examples.is_some_and(|(own, other)| {
            own.had_failed(other.site) && other.invocation <= own.invocation
        })
    }
}

/// One finding for each place. Each cause comes before what is beneath it.
pub fn collate(dispatch: &DispatchInfo, mut found: Vec<Found>) -> Vec<Finding> {
    found.sort_by_cached_key(|Found { finding, .. }| {
        let invocation = finding.invocation.map(|[x, y, z]| [z, y, x]);
        (
            finding.place.clone(),
            finding.code,
            invocation,
            Reverse(finding.count),
        )
    });
    let places = found.chunk_by(|a, b| a.finding.same_site(&b.finding));
    let found: Vec<Found> = places.map(merged).collect();
    let parents = parents(dispatch.shader, &found);

    let mut findings = Vec::new();
    for index in 0..found.len() {
        let mut finding = found[index].finding.clone();
        let path = found[index].call_path;
        let callers = dispatch
            .program
            .call_paths
            .callers(&found[index].tokens, path);
        finding.callers = callers
            .iter()
            .map(|call| dispatch.shader.unit.place(call))
            .collect();

        let (leader, relation) = leader(&parents, index);
        if let Some(relation) = relation {
            finding.put_beneath(found[leader].finding.as_cause(relation));
        }
        findings.push(((leader, relation.is_some()), finding));
    }
    findings.sort_by_key(|(order, _)| *order);
    findings.into_iter().map(|(_, finding)| finding).collect()
}

/// The accesses of one macro all have the place of its use.
fn merged(at_one_place: &[Found]) -> Found {
    let mut first = at_one_place[0].clone();
    let more: u64 = at_one_place[1..]
        .iter()
        .filter_map(|other| other.finding.count)
        .sum();
    // Races count locations, which the accesses share.
    if more > 0 && !matches!(first.finding.code, Code::Race | Code::PossibleRace) {
        let note = format!("and {} more elsewhere in this macro", thousands(more));
        first.finding.notes.push(note);
    }
    first
}

type Parent = Option<(usize, Relation)>;

/// The finding that another is beneath in the end, and how, unless it is its own.
fn leader(parents: &[Parent], mut index: usize) -> (usize, Option<Relation>) {
    let mut relation = None;
    while let Some((parent, step)) = parents[index] {
        relation = relation.max(Some(step));
        index = parent;
    }
    (index, relation)
}

fn parents(shader: Shader, found: &[Found]) -> Vec<Parent> {
    let mut parents: Vec<Parent> = vec![None; found.len()];
    let mut adopt = |parent: usize, relation, belongs: &mut dyn FnMut(&Found) -> bool| {
        for child in 0..found.len() {
            // In a loop, each of two faults can come before the other.
            let is_free = parents[child].is_none() && leader(&parents, parent).0 != child;
            if is_free && belongs(&found[child]) {
                parents[child] = Some((parent, relation));
            }
        }
    };
    let compared = || found.iter().enumerate().take(MOST_COMPARED);
    for (index, cause) in compared().filter(|(_, cause)| cause.finding.code.leaves_a_bad_value()) {
        let mut value = None;
        adopt(index, Relation::Follows, &mut |effect| {
            let follow = || Dependence::on_expression(shader, Through::Values, &cause.tokens);
            effect.comes_after(cause) && is_reached(effect, value.get_or_insert_with(follow))
        });
    }
    for (index, first) in compared() {
        adopt(index, Relation::Alike, &mut |other| {
            is_the_same_fault(first, other)
                || is_its_countdown(first, other)
                || leaves_the_gap(first, other)
                || goes_out_of_range_with(shader, first, other)
        });
    }
    parents
}

fn is_out_of_range(code: Code) -> bool {
    matches!(
        code,
        Code::BufferBounds | Code::ArrayBounds | Code::ImageBounds
    )
}

/// Whether a value reaches the part of an effect that its check looks at.
fn is_reached(effect: &Found, value: &Dependence) -> bool {
    match effect.finding.code {
        code if is_out_of_range(code) => value.addresses(&effect.tokens),
        Code::UninitRead => value.addresses(&effect.tokens),
        // These have their cause in a declaration, whatever else goes into the value.
        Code::UninitValue => false,
        _ => value.feeds(&effect.tokens),
    }
}

fn is_the_same_fault(first: &Found, other: &Found) -> bool {
    let (first, other) = (&first.finding, &other.finding);
    let overflows = (first.code, other.code) == (Code::ClampedStore, Code::InfiniteStore);
    if overflows && other.other.is_none() {
        return first.place == other.place;
    }
    let is_same = first.code == other.code && first.subject == other.subject;
    let origin = |finding: &Finding| finding.other.as_ref().map(|origin| origin.place.clone());
    match first.code {
        code if is_out_of_range(code) => is_same,
        Code::UninitRead => is_same,
        Code::Race | Code::PossibleRace => is_same && first.help == other.help,
        Code::UninitValue | Code::InfiniteStore => {
            first.code == other.code && origin(first).is_some() && origin(first) == origin(other)
        }
        _ => false,
    }
}

/// Whether a shared array has unwritten elements because its stores went astray.
fn leaves_the_gap(stores: &Found, read: &Found) -> bool {
    stores.misplaces_stores
        && stores.tokens.start < read.tokens.start
        && read.finding.code == Code::UninitRead
        && read.finding.subject == stores.finding.subject
}

/// Whether a loop does not end because the counter in its head wraps.
fn is_its_countdown(repetition: &Found, wrap: &Found) -> bool {
    matches!(
        repetition.finding.code,
        Code::RunawayLoop | Code::LoopTruncated
    ) && wrap.finding.code == Code::UnsignedWrap
        && repetition.tokens.contains(&wrap.tokens.start)
}

/// Whether two accesses to different arrays fail for the same invocations, by one variable.
fn goes_out_of_range_with(shader: Shader, first: &Found, other: &Found) -> bool {
    let outline = |found: &Found| (found.finding.invocation, found.finding.count);
    let are_ranges = is_out_of_range(first.finding.code) && is_out_of_range(other.finding.code);
    if !are_ranges || outline(first) != outline(other) {
        return false;
    }
    let mut variables = HashSet::new();
    for code in shader.usage.code(shader.module) {
        code.walk_exprs(&mut |expr| {
            if let ExprKind::Variable(id) = expr.kind
                && first.tokens.contains(&expr.tokens.start)
                && !expr.is_constant
                && matches!(
                    shader.module.variables[id].storage,
                    Storage::Private | Storage::Parameter | Storage::BuiltIn
                )
            {
                variables.insert(id);
            }
        });
    }
    let is_one =
        |expr: &Expr| matches!(expr.kind, ExprKind::Variable(id) if variables.contains(&id));
    Dependence::on(shader, Through::Values, &is_one).addresses(&other.tokens)
}
