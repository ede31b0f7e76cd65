//! Follows traces backwards, and gathers the marked nodes that it meets into links.
//!
//! All the components of one mark, in one invocation at one time, make one link. A link holds only
//! the components that were reached, which is what keeps the chain exact.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::ops::Range;
use std::rc::Rc;

use super::absence::{Evidence, Gap};
use super::links;
use super::replay::{Replay, Replays};
use super::trace::{Role, Source, Trace, Writer};
use crate::device::job::ResourceId;
use crate::device::reference::history::{History, Origin, Part, Run, Version, location_bits};
use crate::device::reference::machine::code::Instruction;
use crate::device::reference::machine::memory::{Bank, Words};
use crate::glsl::ast::{ExprKind, StmtKind, VarId};
use crate::glsl::number::Number;
use crate::model::Result;
use crate::model::chain::{Link, LinkKind};
use crate::model::element::Element;
use crate::model::words::{counted, thousands};

const MOST_LINKS: usize = 100_000;

/// The nodes that may be passed through between links, in all.
const MOST_VISITS: usize = 20_000_000;

/// A node of some invocation's trace.
#[derive(Clone)]
struct Found {
    replay: Rc<Replay>,
    group: u32,
    lane: usize,
    trace: Rc<Trace>,
    node: u32,
}

impl Found {
    fn beside(&self, node: u32) -> Self {
        Self {
            node,
            ..self.clone()
        }
    }

    fn identity(&self) -> (*const Trace, u32) {
        (Rc::as_ptr(&self.trace), self.node)
    }
}

/// Where a value came from.
enum Lead {
    Node(Found),
    /// A link that is complete.
    Link(usize),
}

/// Bits of a version, as someone read them.
struct Read<'a> {
    name: &'a str,
    bits: Range<u64>,
    /// `None` for the value that was asked about.
    contents: Option<&'a Words>,
    /// How many steps had run.
    steps_before: u64,
}

/// The marked components that a link has been reached by.
struct Reached {
    replay: Rc<Replay>,
    components: BTreeMap<u32, Number>,
}

pub struct Slice<'a> {
    depth: u32,
    replays: &'a mut Replays,
    links: Vec<Link>,
    reached: HashMap<usize, Reached>,
    /// The link of each mark that ran, by its trace and its time.
    marked: HashMap<(*const Trace, u32), usize>,
    /// The other links, by what they say.
    unmarked: HashMap<String, usize>,
    /// Marked nodes whose sources have yet to be followed, each with its link.
    pending: VecDeque<(usize, Found)>,
    visits: usize,
    /// For the link of a branch, the line of an assignment that it passed over.
    passed_lines: HashMap<usize, u32>,
}

impl<'a> Slice<'a> {
    pub fn of(
        history: &History,
        resource: ResourceId,
        element: &Element,
        replays: &'a mut Replays,
    ) -> Result<Vec<Link>> {
        let (links, reached, marked, unmarked, pending) = Default::default();
        let mut slice = Self {
            depth: history.depth,
            replays,
            links,
            reached,
            marked,
            unmarked,
            pending,
            visits: 0,
            passed_lines: HashMap::new(),
        };
        for bits in element.bits() {
            let read = Read {
                name: &element.resource,
                bits,
                contents: None,
                steps_before: 0,
            };
            let leads = slice.in_version(history.current(resource), &read)?;
            slice.follow(leads, None)?;
        }
        // Breadth first, so that what is cut is what lies furthest from the store.
        while let Some((link, found)) = slice.pending.pop_front() {
            let leads = match slice.links.len() < MOST_LINKS && slice.visits < MOST_VISITS {
                true => slice.sources_of(&found)?,
                false => vec![slice.too_long()],
            };
            slice.follow(leads, Some(link))?;
        }
        for (&index, Reached { replay, components }) in &slice.reached {
            let link = &mut slice.links[index];
            let mark = &replay.lowered.marks[link.mark.unwrap_or(0) as usize];
            links::fill_in(link, mark, components);
        }
        for link in &mut slice.links {
            link.from = BTreeSet::from_iter(link.from.drain(..))
                .into_iter()
                .collect();
        }
        slice.note_passed_lines();
        Ok(slice.links)
    }

    /// A line that is on the chain did run at some time, as a loop's body does before it ends.
    fn note_passed_lines(&mut self) {
        let run_of = |link: &Link| {
            (
                link.moment.map(|moment| moment.steps_before),
                link.invocation,
            )
        };
        let lines = self
            .links
            .iter()
            .filter_map(|link| Some((run_of(link), link.line()?.1)));
        let on_chain: HashSet<_> = lines.collect();
        for (&index, &line) in &self.passed_lines {
            let link = &mut self.links[index];
            if !on_chain.contains(&(run_of(link), line)) {
                link.note
                    .get_or_insert(format!("so line {line} did not run"));
            }
        }
    }

    /// Goes through unmarked nodes to the nearest links, which `user` then comes from.
    fn follow(&mut self, leads: Vec<Lead>, user: Option<usize>) -> Result<()> {
        // Each goes with the line that was passed over, if it leads to the branch that did that.
        let mut pending: Vec<(Lead, Option<u32>)> =
            leads.into_iter().rev().map(|lead| (lead, None)).collect();
        let mut visited = HashSet::new();
        while let Some((lead, passed_line)) = pending.pop() {
            let found = match lead {
                Lead::Node(found) if !visited.insert(found.identity()) => continue,
                Lead::Node(found) => found,
                Lead::Link(link) => {
                    user.into_iter()
                        .for_each(|user| self.links[user].from.push(link));
                    continue;
                }
            };
            self.visits += 1;
            let node = &found.trace.nodes[found.node as usize];
            if let Role::Marked { mark, component } = node.role {
                let link = self.link_of(&found, mark, component);
                if let Some(line) = passed_line {
                    self.passed_lines.entry(link).or_insert(line);
                }
                pending.push((Lead::Link(link), None));
                continue;
            }
            if let (Role::Astray, Some(user)) = (node.role, user) {
                self.links[user].is_out_of_range = true;
                self.links[user]
                    .note
                    .get_or_insert("it is out of range".into());
            }
            let own_line = (node.role == Role::Kept)
                .then(|| passed_assignment(&found))
                .flatten();
            let is_branch = matches!(
                found.replay.lowered.code.instructions[node.position as usize],
                Instruction::Branch { .. }
            );
            for (index, lead) in self.sources_of(&found)?.into_iter().enumerate().rev() {
                // The second source of a value that was kept is the branch.
                pending.push((
                    lead,
                    own_line
                        .filter(|_| index == 1)
                        .or(passed_line.filter(|_| is_branch)),
                ));
            }
        }
        Ok(())
    }

    fn link_of(&mut self, found: &Found, mark: u32, component: u32) -> usize {
        let (node, replay) = (&found.trace.nodes[found.node as usize], &found.replay);
        let next = self.links.len();
        let link = *self
            .marked
            .entry((Rc::as_ptr(&found.trace), node.time))
            .or_insert(next);
        if link == next {
            self.links.push(links::of_mark(
                replay,
                mark,
                (found.group, found.lane),
                node.time,
            ));
            for &id in &replay.lowered.marks[mark as usize].constants {
                let constant = self.constant(replay, id);
                self.links[link].from.push(constant);
            }
        }
        let Instruction::Mark(marking) = &replay.lowered.code.instructions[node.position as usize]
        else {
            return link;
        };
        let number = Number::from_bits(marking.to[component as usize].scalar, node.bits);
        let nothing = || Reached {
            replay: Rc::clone(replay),
            components: BTreeMap::new(),
        };
        if self
            .reached
            .entry(link)
            .or_insert_with(nothing)
            .components
            .insert(component, number)
            .is_none()
        {
            self.pending.push_back((link, found.clone()));
        }
        link
    }

    /// With the constants that it is made of.
    fn constant(&mut self, replay: &Replay, id: VarId) -> usize {
        let key = format!("constant {id} of {}", replay.run.moment.steps_before);
        let (link, is_new) = self.unmarked_link(key, || links::of_constant(replay, id));
        let (shader, mut parts) = (replay.run.program.shader(), Vec::new());
        for code in shader
            .usage
            .code(shader.module)
            .into_iter()
            .filter(|_| is_new)
        {
            code.walk(&mut |statement| {
                let StmtKind::Declare(variables) = &statement.kind else {
                    return;
                };
                let own = variables.iter().filter(|(declared, _)| *declared == id);
                for value in own.flat_map(|(_, value)| value) {
                    value.walk(&mut |part| match part.kind {
                        ExprKind::Variable(named)
                            if shader.module.variables[named].has_initialiser =>
                        {
                            parts.push(named)
                        }
                        _ => {}
                    });
                }
            });
        }
        for part in parts {
            let part = self.constant(replay, part);
            self.links[link].from.push(part);
        }
        link
    }

    /// Also tells whether it is new.
    fn unmarked_link(&mut self, key: String, make: impl FnOnce() -> Link) -> (usize, bool) {
        let next = self.links.len();
        let link = *self.unmarked.entry(key).or_insert(next);
        self.links.extend((link == next).then(make));
        (link, link == next)
    }

    fn end(
        &mut self,
        kind: LinkKind,
        expression: String,
        value: String,
        note: String,
    ) -> (usize, bool) {
        let key = format!("{expression}: {note}");
        self.unmarked_link(key, || Link {
            note: Some(note),
            ..Link::outside(kind, expression, value)
        })
    }

    fn too_long(&mut self) -> Lead {
        let note = format!(
            "it has passed {} links, or its invocations ran too long to record; ask about a value \
             that lies further back",
            thousands(MOST_LINKS)
        );
        Lead::Link(
            self.end(
                LinkKind::Cut,
                "the chain is cut".into(),
                String::new(),
                note,
            )
            .0,
        )
    }

    fn sources_of(&mut self, found: &Found) -> Result<Vec<Lead>> {
        let (replay, time) = (&found.replay, found.trace.nodes[found.node as usize].time);
        let mut leads = Vec::new();
        for source in found.trace.sources_of(found.node) {
            match source {
                &Source::Node(node) => leads.push(Lead::Node(found.beside(node))),
                &Source::Lane(lane) => {
                    let offerer = Writer {
                        group: found.group,
                        lane,
                        time,
                    };
                    leads.extend(self.in_trace(
                        replay,
                        offerer,
                        |role, _| role == Role::Offered,
                        0,
                    ));
                }
                Source::Memory {
                    bits,
                    writer: Some(writer),
                    ..
                } => {
                    // Another group's times say nothing of this one's.
                    let until = if writer.group == found.group {
                        time
                    } else {
                        u32::MAX
                    };
                    leads.extend(self.stores_of(replay, *writer, bits, until));
                }
                &Source::Memory {
                    bank: Bank::Slot(slot),
                    ref bits,
                    ..
                } => {
                    let Some(input) = &replay.run.inputs[slot] else {
                        continue;
                    };
                    let read = Read {
                        name: &input.name,
                        bits: bits.clone(),
                        contents: input.contents.as_deref(),
                        steps_before: replay.run.moment.steps_before,
                    };
                    leads.extend(self.in_version(Rc::clone(&input.version), &read)?);
                }
                &Source::Memory {
                    bank: Bank::Shared(variable),
                    ref bits,
                    ..
                } => {
                    let shared = &replay.lowered.tables.shared[variable];
                    let part = shared
                        .layout
                        .path_to(bits.start as usize / 8)
                        .unwrap_or_default();
                    let (name, note) = (
                        format!("`{}{part}`", shared.name),
                        "no invocation of the group had written it",
                    );
                    leads.push(Lead::Link(
                        self.end(LinkKind::Unwritten, name, String::new(), note.into())
                            .0,
                    ));
                }
                Source::Memory {
                    bank: Bank::Uniforms,
                    ..
                } => {}
            }
        }
        Ok(leads)
    }

    fn stores_of(
        &mut self,
        replay: &Rc<Replay>,
        writer: Writer,
        bits: &Range<u64>,
        until: u32,
    ) -> Vec<Lead> {
        let overlaps = |role, start: u64| match role {
            Role::Stored { width } => start < bits.end && bits.start < start + u64::from(width),
            _ => false,
        };
        self.in_trace(replay, writer, overlaps, until)
    }

    /// The nodes of one instruction that pass a test. A store comes with the branches that kept
    /// it from being replaced, before the time `until`.
    fn in_trace(
        &mut self,
        replay: &Rc<Replay>,
        Writer { group, lane, time }: Writer,
        is_wanted: impl Fn(Role, u64) -> bool,
        until: u32,
    ) -> Vec<Lead> {
        let Some(trace) = self.replays.trace(replay, group, lane) else {
            return vec![self.too_long()];
        };
        let wanted = trace
            .at(time)
            .filter(|(_, node)| is_wanted(node.role, node.bits));
        let with_branches = wanted.flat_map(|(index, _)| {
            let branches = trace.passed_over.get(&index).into_iter().flatten().copied();
            std::iter::once(index)
                .chain(branches.filter(|at| trace.nodes[*at as usize].time < until))
        });
        let found = |node| Found {
            replay: Rc::clone(replay),
            group,
            lane,
            trace: Rc::clone(&trace),
            node,
        };
        with_branches.map(found).map(Lead::Node).collect()
    }

    /// Goes back through a resource's versions to the one that made these bits.
    fn in_version(&mut self, mut version: Rc<Version>, read: &Read) -> Result<Vec<Lead>> {
        let facts = Rc::clone(&version.facts);
        let location = (read.bits.start / location_bits(&facts)) as usize;
        // The latest dispatch that could have written them.
        let mut passed_by = None;
        loop {
            let origin = version.origin.borrow().clone();
            version = match origin {
                Origin::Given {
                    part,
                    previous: Some(previous),
                } if !part.holds(&facts, location) => previous,
                Origin::Given { part, .. } => return self.given(&version, &part, read, passed_by),
                Origin::Copy { source, previous } => {
                    if read.bits.start < 8 * source.facts.bytes() {
                        source
                    } else {
                        previous
                    }
                }
                Origin::Dispatch {
                    run,
                    writers,
                    previous,
                } => {
                    let group = writers
                        .as_ref()
                        .map_or(Some(0), |all| all.get(location).checked_sub(1));
                    let slots = (0..run.inputs.len()).filter(|&slot| {
                        run.inputs[slot]
                            .as_ref()
                            .is_some_and(|input| input.version.resource == version.resource)
                    });
                    let slot = slots
                        .max_by_key(|&slot| run.interface.variables[slot].access.changes())
                        .unwrap_or(0);
                    if let Some(group) = group {
                        let replay = self.replays.of(&run)?;
                        if let Some(writer) = replay.last_writer(slot, read.bits.start, group) {
                            return Ok(self.stores_of(&replay, writer, &read.bits, u32::MAX));
                        }
                    }
                    passed_by = passed_by.or(writers.map(|writers| (run, slot, writers)));
                    previous
                }
                Origin::Forgotten => return Ok(vec![self.forgotten(&version, read)]),
            };
        }
    }

    fn given(
        &mut self,
        version: &Version,
        part: &Part,
        read: &Read,
        passed_by: Option<(Rc<Run>, usize, Rc<Words>)>,
    ) -> Result<Vec<Lead>> {
        let facts = &*version.facts;
        let location = (read.bits.start / location_bits(facts)) as usize;
        let whole =
            location as u64 * location_bits(facts)..(location as u64 + 1) * location_bits(facts);
        let value = read.contents.map(|contents| {
            links::value_in(&links::element_at(read.name, facts, &read.bits), contents)
        });
        let is_unwritten = value == Some(None) || (value.is_none() && passed_by.is_some());
        let element = links::element_at(
            read.name,
            facts,
            if value.is_none() || is_unwritten {
                &whole
            } else {
                &read.bits
            },
        );
        if !is_unwritten {
            let note = match (part, version.moment) {
                (Part::Mipmaps, _) => "it was averaged from the first level".into(),
                (_, Some(moment)) => format!("{moment} put it there"),
                (_, None) if value.is_none() => "no step changes it".into(),
                (_, None) => "the case starts with it".into(),
            };
            let (link, _) = self.end(
                LinkKind::Input,
                element.to_string(),
                value.flatten().unwrap_or_default(),
                note,
            );
            return Ok(vec![Lead::Link(link)]);
        }
        let key = format!(
            "{element} after {:?}",
            passed_by.as_ref().map(|(run, ..)| run.moment)
        );
        let (link, is_new) = self.unmarked_link(key, || {
            Link::outside(LinkKind::Unwritten, element.to_string(), String::new())
        });
        let Some((run, slot, writers)) = passed_by.filter(|_| is_new) else {
            self.links[link]
                .note
                .get_or_insert("nothing wrote it".into());
            return Ok(vec![Lead::Link(link)]);
        };
        let replay = self.replays.of(&run)?;
        let absence = Gap {
            replay: &replay,
            slot,
            facts,
            location,
            writers: &writers,
        }
        .explain(self.replays);
        self.links[link].note = Some(format!("no shader wrote it: {}", absence.reason));
        self.links[link].moment = Some(run.moment);
        if let Some(Evidence {
            group,
            lane,
            trace,
            nodes,
        }) = absence.evidence
        {
            let found = |node| Found {
                replay: Rc::clone(&replay),
                group,
                lane,
                trace: Rc::clone(&trace),
                node,
            };
            self.follow(
                nodes.into_iter().map(found).map(Lead::Node).collect(),
                Some(link),
            )?;
        }
        Ok(vec![Lead::Link(link)])
    }

    fn forgotten(&mut self, version: &Version, read: &Read) -> Lead {
        let element = links::element_at(read.name, &version.facts, &read.bits);
        let value = read
            .contents
            .and_then(|contents| links::value_in(&element, contents));
        let note = format!(
            "the chain is cut here, {} back; raise `--depth`, or go on with `--steps {} {}`",
            counted(self.depth, "dispatch"),
            read.steps_before,
            element.flags()
        );
        Lead::Link(
            self.end(
                LinkKind::Cut,
                element.to_string(),
                value.unwrap_or_default(),
                note,
            )
            .0,
        )
    }
}

/// The line of the assignment that a kept value was spared.
fn passed_assignment(found: &Found) -> Option<u32> {
    let (setting, unit) = (
        found.replay.setting(),
        found.replay.run.program.shader().unit,
    );
    let mark = setting.mark_before(found.trace.nodes[found.node as usize].position as usize)?;
    mark.assigns_variable
        .then(|| unit.sources.line(unit.span(&mark.tokens)).line)
}
