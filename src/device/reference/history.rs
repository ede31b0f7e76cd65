//! What each resource has been through, as far back as a chain may go.
//!
//! Each step that changes a resource makes a new *version* of it, which points to what it was made
//! from. A dispatch keeps its inputs, so that any of its groups can be run again. Versions that lie
//! too far back from every current one are forgotten, so a long case takes no more memory than a
//! short one.

use std::cell::RefCell;
use std::collections::{HashMap, VecDeque};
use std::ops::Range;
use std::rc::{Rc, Weak};

use super::lower::Conditions;
use super::machine::memory::Words;
use super::passes::{Pass, Passes};
use super::program::Program;
use super::resources::Resources;
use crate::device::job::ResourceId;
use crate::device::traits::Change;
use crate::model::chain::Moment;
use crate::model::{Interface, Region};
use crate::plan::extent::Grid;
use crate::plan::views::Facts;

/// A change that no shader makes keeps little, so this many count as one dispatch.
const CHANGES_PER_DISPATCH: u64 = 64;

pub struct History {
    /// How many dispatches back a version is kept.
    pub depth: u32,
    /// `None` while the case is being set up.
    pub moment: Option<Moment>,
    current: HashMap<ResourceId, Rc<Version>>,
    /// The dispatch that ran last.
    pub latest: Option<Rc<Run>>,
}

pub struct Version {
    pub resource: ResourceId,
    pub facts: Rc<Facts>,
    pub moment: Option<Moment>,
    pub origin: RefCell<Origin>,
    /// Its contents, while any dispatch that read them is kept.
    contents: RefCell<Weak<Words>>,
}

#[derive(Clone)]
pub enum Origin {
    /// The case, or a step that is no dispatch, gave it this part.
    Given {
        part: Part,
        previous: Option<Rc<Version>>,
    },
    Copy {
        source: Rc<Version>,
        previous: Rc<Version>,
    },
    /// `writers` has, for each location, the group that last wrote it plus one. It is `None` for
    /// atomic counters.
    Dispatch {
        run: Rc<Run>,
        writers: Option<Rc<Words>>,
        previous: Rc<Version>,
    },
    Forgotten,
}

#[derive(Clone)]
pub enum Part {
    Bytes(Range<usize>),
    Texels {
        level: u32,
        region: Option<Region>,
    },
    /// All levels but the first.
    Mipmaps,
    Everything,
}

/// A dispatch, with all that it takes to run it again.
pub struct Run {
    pub moment: Moment,
    pub program: Rc<Program>,
    pub interface: Interface,
    pub conditions: Conditions,
    pub grid: Grid,
    pub uniforms: Words,
    /// By slot.
    pub inputs: Vec<Option<Input>>,
    /// Whether a group does the same whichever others have run.
    pub has_independent_groups: bool,
}

pub struct Input {
    /// What the case called the resource then.
    pub name: String,
    pub version: Rc<Version>,
    /// `None` if the dispatch does not read it.
    pub contents: Option<Rc<Words>>,
    pub is_changed: bool,
}

impl History {
    pub fn new(depth: u32) -> Self {
        Self {
            depth,
            moment: None,
            current: HashMap::new(),
            latest: None,
        }
    }

    pub fn current(&self, resource: ResourceId) -> Rc<Version> {
        Rc::clone(&self.current[&resource])
    }

    fn advance(&mut self, resource: ResourceId, facts: Rc<Facts>, origin: Origin) {
        let (moment, origin, contents) = (self.moment, origin.into(), RefCell::default());
        self.current.insert(
            resource,
            Rc::new(Version {
                resource,
                facts,
                moment,
                origin,
                contents,
            }),
        );
    }

    pub fn made(&mut self, resource: ResourceId, facts: &Facts) {
        let origin = Origin::Given {
            part: Part::Everything,
            previous: None,
        };
        self.advance(resource, facts.clone().into(), origin);
    }

    pub fn changed(&mut self, resource: ResourceId, change: Change) {
        let previous = self.current(resource);
        let facts = Rc::clone(&previous.facts);
        let part = match change {
            Change::CopyFrom(source) => {
                let source = self.current(source);
                return self.advance(resource, facts, Origin::Copy { source, previous });
            }
            Change::WriteLevel { level, .. }
            | Change::WriteBlocks { level, .. }
            | Change::FillLevel { level, .. } => Part::Texels {
                level,
                region: None,
            },
            Change::WriteRegion { level, region, .. } => Part::Texels {
                level,
                region: Some(region),
            },
            Change::Mipmaps => Part::Mipmaps,
            Change::WriteBytes { offset, bytes } => Part::Bytes(offset..offset + bytes.len()),
            Change::FillFrom { offset, .. } => Part::Bytes(offset..usize::MAX),
        };
        self.advance(
            resource,
            facts,
            Origin::Given {
                part,
                previous: Some(previous),
            },
        );
    }

    /// What a job is about to read and change, by slot.
    pub fn inputs(&self, passes: &Passes, resources: &Resources) -> Vec<Option<Input>> {
        let job = passes.job;
        let mut inputs = Vec::from_iter(job.interface.variables.iter().map(|_| None));
        for bound in job.bound {
            let version = self.current(bound.resource);
            let mut aliases = job
                .bound
                .iter()
                .filter(|other| other.resource == bound.resource);
            let contents = aliases
                .any(|other| other.variable.access.observes())
                .then(|| {
                    let known = version.contents.borrow().upgrade();
                    known.unwrap_or_else(|| resources.get(bound.resource).words.clone().into())
                });
            if let Some(contents) = &contents {
                version.contents.replace(Rc::downgrade(contents));
            }
            let is_changed = job.changed().any(|other| other.resource == bound.resource);
            inputs[bound.index] = Some(Input {
                name: bound.name.into(),
                version,
                contents,
                is_changed,
            });
        }
        inputs
    }

    pub fn dispatched(&mut self, run: Run, passes: &Passes, pass: Pass) {
        let run = Rc::new(run);
        let mut writers: HashMap<ResourceId, Rc<Words>> = HashMap::new();
        for (of, shadow) in passes.shadowed.iter().zip(pass.shadows) {
            writers.insert(of.resource, shadow.writers.into());
        }
        let changed = run.inputs.iter().flatten().filter(|input| input.is_changed);
        for Input {
            version: previous, ..
        } in changed
        {
            let (resource, facts) = (previous.resource, Rc::clone(&previous.facts));
            let (run, writers) = (Rc::clone(&run), writers.get(&resource).cloned());
            self.advance(
                resource,
                facts,
                Origin::Dispatch {
                    run,
                    writers,
                    previous: Rc::clone(previous),
                },
            );
        }
        self.latest = Some(run);
        self.forget_distant();
    }

    fn forget_distant(&self) {
        let furthest = u64::from(self.depth) * CHANGES_PER_DISPATCH;
        let mut nearest: HashMap<*const Version, (u64, Rc<Version>)> = HashMap::new();
        let mut pending: VecDeque<_> = self
            .current
            .values()
            .map(|now| (0, Rc::clone(now)))
            .collect();
        while let Some((distance, version)) = pending.pop_front() {
            if nearest
                .get(&Rc::as_ptr(&version))
                .is_some_and(|(known, _)| *known <= distance)
            {
                continue;
            }
            if distance < furthest {
                let (cost, earlier) = version.origin.borrow().earlier();
                pending.extend(
                    earlier
                        .into_iter()
                        .map(|earlier| (distance + cost, earlier)),
                );
            }
            nearest.insert(Rc::as_ptr(&version), (distance, version));
        }
        for (distance, version) in nearest.into_values() {
            // What the case started with points to nothing that takes room.
            if distance >= furthest && version.moment.is_some() {
                version.origin.replace(Origin::Forgotten);
            }
        }
    }
}

impl Origin {
    /// The versions that it was made from, and how far back they count as.
    fn earlier(&self) -> (u64, Vec<Rc<Version>>) {
        match self {
            Self::Given { previous, .. } => (1, previous.iter().cloned().collect()),
            Self::Copy { source, previous } => (1, vec![Rc::clone(source), Rc::clone(previous)]),
            Self::Dispatch { run, .. } => {
                let inputs = run
                    .inputs
                    .iter()
                    .flatten()
                    .map(|input| Rc::clone(&input.version));
                (CHANGES_PER_DISPATCH, inputs.collect())
            }
            Self::Forgotten => (0, Vec::new()),
        }
    }
}

impl Part {
    /// Whether it holds a location of the resource.
    pub fn holds(&self, facts: &Facts, location: usize) -> bool {
        match (self, facts) {
            (Self::Bytes(bytes), _) => bytes.start < 4 * location + 4 && 4 * location < bytes.end,
            (Self::Texels { level, region }, Facts::Image { shape, .. }) => {
                let (own_level, at) = shape.locate(location);
                let is_within = |Region { start, size }| {
                    (0..3).all(|axis| at[axis].wrapping_sub(start[axis]) < size[axis])
                };
                own_level == *level && region.is_none_or(is_within)
            }
            (Self::Mipmaps, Facts::Image { shape, .. }) => shape.locate(location).0 > 0,
            _ => true,
        }
    }
}

/// The bits of one location of a resource: a texel, or a word.
pub fn location_bits(facts: &Facts) -> u64 {
    match facts {
        Facts::Image { shape, .. } => 8 * shape.format.texel_bytes() as u64,
        Facts::Buffer { .. } => 32,
    }
}
