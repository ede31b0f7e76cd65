//! Words a race, naming both parties.

use super::advice;
use super::conflicts::{Conflict, Race};
use crate::model::words::{counted, tuple};
use crate::model::{Access, Code, Finding, Party};
use crate::sanitize::collate::Found;
use crate::sanitize::instrumented::{AccessSite, DispatchInfo};

/// `is_partial` tells that not every suspect location was examined.
pub fn explain(dispatch: &DispatchInfo, race: &Race, is_partial: bool) -> Found {
    let unit = dispatch.shader.unit;
    let [own, other] = race
        .parties
        .map(|party| &dispatch.program.accesses[party.site]);
    let [own_by, other_by] = race.parties.map(|party| party.event.by);
    let [own_id, other_id] =
        [own_by, other_by].map(|by| dispatch.invocation_in_group(by.group, by.local));

    let at_least = if is_partial { "at least " } else { "" };
    let locations = counted(race.locations, "location");
    let name = dispatch.memory_name(own.memory, own.slot);
    let (code, message) = headline(race.conflict, &format!("{at_least}{locations} of `{name}`"));
    let relation = match race.conflict {
        _ if own_by.group != other_by.group => "in another work group",
        Conflict::Unfenced => "on the other side of a barrier()",
        _ => "in the same work group, with no barrier() between them",
    };
    let location = dispatch.describe_shadowed(own.memory, own.slot, race.location.index);
    let own_act = format!("invocation {} {}", tuple(own_id), verb(own));
    let other_act = format!("invocation {} {}", tuple(other_id), verb(other));
    let other_place = unit.place(&other.tokens);

    let mut finding = Finding::new(code, message)
        .at(&unit.place(&own.tokens))
        .note(format!("{own_act} {location}"))
        .note(format!("{other_act} it at {other_place}, {relation}"))
        .labelled(format!("{own_act} here"), format!("{other_act} here"))
        .help(advice::help(dispatch, race, is_partial));
    finding.count = Some(race.locations);
    finding.invocation = Some(own_id);
    finding.texel = own
        .slot
        .and_then(|slot| dispatch.texel(slot, race.location.index));
    finding.other = Some(Party {
        place: other_place,
        invocation: Some(other_id),
    });
    let mut found = Found::at(finding.about(name), &own.tokens);
    found.call_path = (own.kind == Access::READ).then_some(race.parties[0].event.value);
    found.misplaces_stores = own.kind == Access::WRITE;
    found
}

fn headline(conflict: Conflict, locations: &str) -> (Code, String) {
    let message = match conflict {
        Conflict::Race(_) => {
            return (Code::Race, format!("invocations race on {locations}"));
        }
        Conflict::SameValue => format!("several invocations write the same value to {locations}"),
        Conflict::ReadAgainstAtomics => format!("a plain read meets atomic updates at {locations}"),
        Conflict::PlainFlag => format!("a plain write signals to a waiting reader at {locations}"),
        Conflict::UnfollowedHandOff => format!("invocations hand data over through {locations}"),
        Conflict::UnfencedAtomic => {
            format!("atomic updates are handed over with no fence, at {locations}")
        }
        Conflict::Unfenced => {
            format!("barrier() alone orders a write and a later access at {locations}")
        }
    };
    (Code::PossibleRace, message)
}

fn verb(site: &AccessSite) -> &'static str {
    match site.kind {
        Access::READ => "reads",
        Access::WRITE => "writes",
        _ => "atomically updates",
    }
}
