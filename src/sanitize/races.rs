//! The CPU's half of `race` and `possible-race`: judges the log of every access to the suspect locations.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::Scene;
use super::arena::{LOG_WORDS, SUSPECT_BITS};
use super::probes::AccessSite;
use super::setup::Space;
use crate::glsl::Unit;

use crate::model::words::{counted, tuple};
use crate::model::{Access, Code, Finding, Party};
use crate::plan::groups::volume;

/// The bit by which fences name what they cover.
pub fn space_bit(space: Space) -> u32 {
    match space {
        Space::Buffer => 1,
        Space::Image => 2,
        Space::Shared => 0,
    }
}

#[derive(Clone, Copy)]
struct Entry {
    site: usize,
    group: u32,
    local: u32,
    epoch: u32,
    value: u32,
    fenced_before: bool,
    /// The epoch of the invocation's next fence.
    fenced_in: Option<u32>,
}

/// From the gravest down.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Conflict {
    Unordered,
    SameValue,
    ReadAgainstAtomics,
    HandOff,
    Unfenced,
}

struct Pair {
    conflict: Conflict,
    location: u32,
    /// The party whose line is reported, and the other.
    parties: [Entry; 2],
    locations: u64,
    last_counted: usize,
}

pub struct Judgement {
    pub findings: Vec<Finding>,
    /// The memories and locations at which a plain write races.
    pub raced: HashSet<(usize, u32)>,
}

/// Keeps the first `count` suspects, and each access's lowest, so that the log can hold their accesses.
pub fn thin(suspects: &mut [u32], lowest: &[u32], mut count: u32) {
    for word in suspects.iter_mut() {
        while word.count_ones() > count {
            *word &= !(1 << word.ilog2());
        }
        count -= word.count_ones();
    }
    lowest
        .iter()
        .filter(|word| **word != 0)
        .map(|word| !word as usize % SUSPECT_BITS)
        .for_each(|key| suspects[key / 32] |= 1 << (key % 32));
}

/// The accesses by memory, group (for shared memory) and location.
fn read_log(scene: &Scene, log: &[u32]) -> BTreeMap<(usize, u32, u32), Vec<Entry>> {
    let (program, size) = (scene.program, volume(scene.grid.local_size) as u32);
    let (mut places, mut next_fence) = (BTreeMap::<_, Vec<Entry>>::new(), HashMap::new());
    // Backwards, so that each write finds the fence that follows it.
    for words in log.rchunks_exact(LOG_WORDS) {
        let (site, fenced, [location, who, epoch, value]) =
            (words[0] & 0x3FFF_FFFF, words[0] >> 30, [words[1], words[2], words[3], words[4]]);
        let Some((site, access)) =
            site.checked_sub(1).and_then(|site| Some((site as usize, program.accesses.get(site as usize)?)))
        else {
            next_fence.extend([1, 2].into_iter().filter(|bit| location & bit != 0).map(|bit| ((who, bit), epoch)));
            continue;
        };
        let bit = space_bit(program.memories[access.memory].space);
        let entry = Entry {
            site,
            group: who / size,
            local: who % size,
            epoch,
            value,
            fenced_before: fenced & bit != 0,
            fenced_in: next_fence.get(&(who, bit)).copied(),
        };
        places.entry((access.memory, if bit == 0 { entry.group } else { 0 }, location)).or_default().push(entry);
    }
    for entries in places.values_mut() {
        entries.reverse();
        entries.sort_by_key(|entry| (entry.group, entry.epoch, entry.local));
    }
    places
}

fn classify(sites: &[AccessSite], earlier: &Entry, later: &Entry) -> Option<Conflict> {
    let (first, second) = (&sites[earlier.site], &sites[later.site]);
    let kinds = first.kind | second.kind;
    let coherent = [first, second].iter().all(|site| site.coherent || site.kind == Access::ATOMIC);
    if (earlier.group, earlier.local) == (later.group, later.local) || kinds == Access::READ || kinds == Access::ATOMIC
    {
        return None;
    }
    if earlier.group == later.group && earlier.epoch != later.epoch {
        let visible = first.slot.is_none()
            || first.kind != Access::WRITE
            || (coherent && earlier.fenced_in.is_some_and(|epoch| epoch < later.epoch));
        return (!visible).then_some(Conflict::Unfenced);
    }
    let fenced = |entry: &Entry| {
        sites[entry.site].kind != Access::WRITE
            || entry.fenced_in.is_some()
            || (entry.fenced_before && kinds != Access::WRITE)
    };
    Some(match kinds {
        _ if !kinds.contains(Access::WRITE) => Conflict::ReadAgainstAtomics,
        Access::WRITE if earlier.value == later.value => Conflict::SameValue,
        _ if earlier.group != later.group && coherent && fenced(earlier) && fenced(later) => Conflict::HandOff,
        _ => Conflict::Unordered,
    })
}

/// The few earlier accesses of one site that stand for all of them, so that judging is linear.
#[derive(Default)]
struct Witnesses {
    /// The first, and the first with another value: for other groups.
    overall: Vec<Entry>,
    /// Those, and the first by another invocation: for this group's current epoch.
    current: Vec<Entry>,
    previous: Vec<Entry>,
}

impl Witnesses {
    fn add(&mut self, entry: Entry) {
        if self.current.first().is_some_and(|first| (first.group, first.epoch) != (entry.group, entry.epoch)) {
            self.previous = std::mem::take(&mut self.current);
        }
        for kept in [&mut self.overall, &mut self.current] {
            let is_new = |differs: &dyn Fn(&Entry) -> bool| kept.iter().all(differs) && kept.len() < 4;
            if is_new(&|other| other.value != entry.value)
                || (kept.iter().all(|other| other.local == kept[0].local)
                    && is_new(&|other| other.local != entry.local))
            {
                kept.push(entry);
            }
        }
    }
}

/// `partial` tells that not every suspect is in the log.
pub fn judge(unit: &Unit, scene: &Scene, log: &[u32], partial: bool) -> Judgement {
    let sites = &scene.program.accesses;
    let (mut pairs, mut raced) = (BTreeMap::<(usize, usize), Pair>::new(), HashSet::new());
    for (index, ((memory, _, location), entries)) in read_log(scene, log).into_iter().enumerate() {
        let mut witnesses: BTreeMap<usize, Witnesses> = BTreeMap::new();
        for later in entries {
            for earlier in
                witnesses.values().flat_map(|kept| kept.overall.iter().chain(&kept.previous).chain(&kept.current))
            {
                let Some(conflict) = classify(sites, earlier, &later) else { continue };
                raced.extend((conflict == Conflict::Unordered).then_some((memory, location)));
                // The read is what goes wrong. Between writes, it is the later line.
                let mut parties = [later, *earlier];
                parties.sort_by_key(|party| {
                    (sites[party.site].kind != Access::READ, std::cmp::Reverse(sites[party.site].tokens.start))
                });
                let tokens = &sites[parties[0].site].tokens;
                let pair = pairs.entry((tokens.start, tokens.end)).or_insert(Pair {
                    conflict,
                    location,
                    parties,
                    locations: 0,
                    last_counted: usize::MAX,
                });
                if conflict < pair.conflict {
                    *pair = Pair { conflict, location, parties, locations: 0, last_counted: usize::MAX };
                }
                pair.locations +=
                    u64::from(conflict == pair.conflict && std::mem::replace(&mut pair.last_counted, index) != index);
            }
            witnesses.entry(later.site).or_default().add(later);
        }
    }
    Judgement { findings: pairs.values().map(|pair| explain(unit, scene, pair, partial)).collect(), raced }
}

fn explain(unit: &Unit, scene: &Scene, pair: &Pair, partial: bool) -> Finding {
    let [own, other] = pair.parties.map(|party| &scene.program.accesses[party.site]);
    let [own_id, other_id] = pair.parties.map(|party| scene.invocation_in_group(party.group, party.local));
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
        || scene.program.shared_variable(own.memory).map_or("", |shared| &shared.name),
        |slot| scene.resource(slot),
    );
    let extent = format!("{}{}", if partial { "at least " } else { "" }, counted(pair.locations, "location"));
    let same_group = pair.parties[0].group == pair.parties[1].group;
    let (code, message, help) = match pair.conflict {
        Conflict::Unordered => {
            let help = match (own.kind | other.kind, own.slot) {
                (Access::WRITE, _) => {
                    "give each invocation its own location, let one of them write it, or use an atomic function"
                }
                _ if own.tokens == other.tokens => "use an atomic function, such as atomicAdd",
                (_, None) => "call barrier() between the two accesses, in every iteration",
                _ if own.slot != other.slot => {
                    "one resource is bound as both source and target; use two, and swap them between steps"
                }
                _ => {
                    "read from one resource and write to another, or use two dispatches; barrier() orders only one work group"
                }
            };
            (Code::Race, format!("invocations race on {extent} of `{subject}`"), help)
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
            scene.describe_shadowed(own.memory, own.slot, pair.location)
        ))
        .note(format!("invocation {} {} it at {other_place}, {relation}", tuple(other_id), verb(other)));
    (finding.count, finding.invocation) = (Some(pair.locations), Some(own_id));
    finding.texel = own.slot.and_then(|slot| scene.texel(slot, pair.location));
    finding.other = Some(Party { place: other_place, invocation: Some(other_id) });
    finding.at(&place).help(help)
}
