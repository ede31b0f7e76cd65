//! Words a race, naming both parties.

use super::{Conflict, Pair};
use crate::glsl::Unit;
use crate::model::words::{counted, tuple};
use crate::model::{Access, Code, Finding, Party};
use crate::plan::groups::volume;
use crate::sanitize::instrumented::AccessSite;
use crate::sanitize::instrumented::DispatchInfo;

pub(super) fn explain(unit: &Unit, dispatch: &DispatchInfo, pair: &Pair, partial: bool) -> Finding {
    let [own, other] = pair
        .parties
        .map(|party| &dispatch.program.accesses[party.site]);
    let [own_id, other_id] = pair
        .parties
        .map(|party| dispatch.invocation_in_group(party.group, party.local));
    let verb = |site: &AccessSite| {
        if site.kind == Access::READ {
            "reads"
        } else if site.kind == Access::WRITE {
            "writes"
        } else {
            "atomically updates"
        }
    };
    let subject = own.slot.map_or_else(
        || {
            dispatch
                .program
                .shared_variable(own.memory)
                .map_or("", |shared| &shared.name)
        },
        |slot| dispatch.resource(slot),
    );
    let extent = format!(
        "{}{}",
        if partial { "at least " } else { "" },
        counted(pair.locations, "location")
    );
    let same_group = pair.parties[0].group == pair.parties[1].group;
    let (code, message, help) = match pair.conflict {
        Conflict::Unordered => {
            let help = cure(unit, dispatch, pair, partial);
            (
                Code::Race,
                format!("invocations race on {extent} of `{subject}`"),
                help,
            )
        }
        Conflict::SameValue => (
            Code::PossibleRace,
            format!("several invocations write the same value to {extent} of `{subject}`"),
            "let one invocation write it, or use an atomic function",
        ),
        Conflict::ReadAgainstAtomics => (
            Code::PossibleRace,
            format!("a plain read meets atomic updates at {extent} of `{subject}`"),
            "it may see any intermediate value; use the atomic's own result, or read after a barrier or in a later dispatch",
        ),
        Conflict::HandOff => (
            Code::PossibleRace,
            format!("work groups hand data over through {extent} of `{subject}`"),
            "it is coherent and fenced, but glassay cannot see that the reader waits for the writer; if it does, allow this finding",
        ),
        Conflict::Unfenced => (
            Code::PossibleRace,
            format!("barrier() alone orders a write and a later access at {extent} of `{subject}`"),
            "declare it `coherent`, and call memoryBarrierBuffer() or memoryBarrierImage() before barrier()",
        ),
    };
    let relation = match pair.conflict {
        Conflict::Unfenced => "on the other side of a barrier()",
        _ if same_group => "in the same work group, with no barrier() between them",
        _ => "in another work group",
    };
    let (place, other_place) = (unit.place(&own.tokens), unit.place(&other.tokens));
    let mut finding = Finding::new(code, message)
        .note(format!(
            "invocation {} {} {}",
            tuple(own_id),
            verb(own),
            dispatch.describe_shadowed(own.memory, own.slot, pair.location)
        ))
        .note(format!(
            "invocation {} {} it at {other_place}, {relation}",
            tuple(other_id),
            verb(other)
        ));
    (finding.count, finding.invocation) = (Some(pair.locations), Some(own_id));
    finding.texel = own
        .slot
        .and_then(|slot| dispatch.texel(slot, pair.location));
    finding.other = Some(Party {
        place: other_place,
        invocation: Some(other_id),
    });
    finding.at(&place).help(help)
}

fn cure(unit: &Unit, dispatch: &DispatchInfo, pair: &Pair, partial: bool) -> &'static str {
    let [own, other] = pair
        .parties
        .map(|party| &dispatch.program.accesses[party.site]);
    let [own_line, other_line] = [own, other].map(|site| unit.place(&site.tokens).line);
    let updates_in_place =
        own_line == other_line && unit.quote(&own.tokens) == unit.quote(&other.tokens);
    let is_within_groups = !pair.crosses_groups && (!partial || volume(dispatch.grid.groups) == 1);
    let has_atomics = dispatch
        .program
        .memories
        .iter()
        .any(|memory| memory.access.contains(Access::ATOMIC));
    match (own.kind | other.kind, own.slot) {
        (Access::WRITE, _) => {
            "give each invocation its own location, let one of them write it, or use an atomic function"
        }
        _ if updates_in_place => "use an atomic function, such as atomicAdd or atomicMax",
        (_, None) => "call barrier() between the two accesses, in every iteration",
        _ if own.slot != other.slot => {
            "one resource is bound as both source and target; use two, and swap them between steps"
        }
        _ if is_within_groups => {
            "declare it `coherent`, and call memoryBarrier() and barrier() between the two accesses, in every iteration"
        }
        _ if own.coherent && other.coherent && has_atomics => {
            "if an atomic hands it from one group to another, call memoryBarrier() between the write and that atomic; or use two dispatches"
        }
        _ => {
            "read from one resource and write to another, or use two dispatches; barrier() orders only one work group"
        }
    }
}
