//! Adds one dispatch to a recording: its resources as they are, its bindings and its uniforms.

use std::ops::Range;
use std::rc::Rc;

use super::binding::{binding, is_whole};
use super::needs::{Need, Object};
use super::reading::Reading;
use super::recording::{Form, Piece, Recorded, RecordedDispatch, Recording, Resource};
use super::uniforms;
use crate::capture::paused::Paused;
use crate::capture::protocol::{Groups, SiteId};
use crate::capture::source::Order;
use crate::capture::state::context::Context;
use crate::capture::state::given::{self, Connection};
use crate::capture::state::running::Running;
use crate::model::words::thousands;
use crate::model::{Access, Binding, Dispatch, Extent, Region, Shader, Slot, Source};

/// A piece that the dispatch may change, to be read again after it.
pub struct Output {
    pub resource: usize,
    pub piece: usize,
    pub reading: Reading,
}

pub struct Taking<'a> {
    pub recording: &'a mut Recording,
    pub context: &'a Context,
    pub running: &'a Running<'a>,
    pub paused: &'a mut Paused,
    /// The most that the recording may take.
    pub most_bytes: usize,
}

/// Each `Err` says why the dispatch cannot be recorded.
impl Taking<'_> {
    /// Gives `None` for a dispatch of no groups, which does nothing.
    pub fn take(
        mut self,
        number: u64,
        (groups, site): (Groups, SiteId),
    ) -> Result<Option<Vec<Output>>, String> {
        let (running, kernel) = (self.running, self.running.kernel);
        if let Some(obstacle) = &kernel.obstacle {
            return Err(obstacle.clone());
        }
        if let Some(name) = running.executable.reflection.unsupported.first() {
            return Err(format!("no case can bind the type of `{name}`"));
        }
        let (groups, variable_size) = self.groups(groups)?;
        if groups.contains(&0) {
            return Ok(None);
        }
        self.recording.is_es = running.is_es();
        let sources = kernel
            .files
            .iter()
            .map(|(path, _)| Source::File(path.clone()));
        let mut dispatch = Dispatch::new(&Shader {
            sources: sources.collect(),
            ..Shader::default()
        });
        (dispatch.extent, dispatch.variable_size) = (Extent::Groups(groups), variable_size);
        dispatch.uniforms =
            uniforms::read(running, self.paused).ok_or("its uniforms cannot be read")?;
        let outputs = self.bind_all(&mut dispatch)?;
        let fixed_size = running.executable.reflection.local_size;
        let recorded = RecordedDispatch {
            number,
            site,
            kernel: Rc::clone(kernel),
            dispatch,
            groups,
            local_size: fixed_size.or(variable_size).unwrap_or([1; 3]),
        };
        self.recording
            .steps
            .push(Recorded::Dispatch(Box::new(recorded)));
        Ok(Some(outputs))
    }

    fn groups(&mut self, groups: Groups) -> Result<([u32; 3], Option<[u32; 3]>), &'static str> {
        let offset = match groups {
            Groups::Count { count } => return Ok((count, None)),
            Groups::Sized { count, size } => return Ok((count, Some(size))),
            Groups::Indirect { offset } => offset as usize,
        };
        let buffer = self.context.bound_buffer(glow::DISPATCH_INDIRECT_BUFFER);
        let bytes = (buffer.and_then(|buffer| buffer.borrow().name)).and_then(|name| {
            self.paused
                .read_buffer(name, &(offset..offset.checked_add(12)?))
        });
        let bytes = bytes.ok_or("its group counts cannot be read")?;
        Ok((bytemuck::pod_read_unaligned(&bytes), None))
    }

    fn bind_all(&mut self, dispatch: &mut Dispatch) -> Result<Vec<Output>, String> {
        let running = self.running;
        let mut connections =
            given::connections(self.context, running.executable, running.analysed);
        connections.retain(|connection| connection.variable.named);
        let needs: Vec<Option<Need>> = connections.iter().map(|it| Need::of(&it.given)).collect();
        let all: Vec<Need> = needs.iter().flatten().cloned().collect();
        let (mut read, mut used) = (Vec::new(), Vec::new());
        for (connection, need) in connections.iter().zip(&needs) {
            let variable = connection.variable;
            let binding = match need {
                Some(need) => {
                    let title = connection.given.title();
                    let resource = (self.resource(connection, need, &all, &mut read))
                        .map_err(|problem| format!("`{title}` {problem}"))?;
                    used.push((connection, need, resource));
                    let is_seamless = self.is_seamless(need);
                    binding(
                        connection,
                        need,
                        &mut self.recording.resources[resource],
                        is_seamless,
                    )
                }
                None => {
                    let name = self.free_name(&variable.name);
                    (self.recording.unbound).push((name.clone(), variable.role.clone()));
                    Binding::new(&name)
                }
            };
            if binding.resource != variable.name || !is_whole(&binding) {
                (dispatch.bindings).push((Slot::Name(variable.name.clone()), binding));
            }
        }
        self.outputs(&used)
    }

    fn free_name(&self, wanted: &str) -> String {
        let Recording {
            resources, unbound, ..
        } = &*self.recording;
        let is_taken = |name: &String| {
            let names = resources.iter().map(|resource| &resource.name);
            let mut names = names.chain(unbound.iter().map(|(name, _)| name));
            // Goldens are named after resources, and some file systems ignore case.
            names.any(|taken| taken.eq_ignore_ascii_case(name))
        };
        let numbered = (2..).map(|number| format!("{wanted}-{number}"));
        let mut names = [wanted.to_owned()].into_iter().chain(numbered);
        names.find(|name| !is_taken(name)).unwrap_or_default()
    }

    /// The resource that holds what is needed, up to date. `read` lists those that already are.
    fn resource(
        &mut self,
        connection: &Connection,
        need: &Need,
        all: &[Need],
        read: &mut Vec<usize>,
    ) -> Result<usize, String> {
        let resources = &self.recording.resources;
        let known = (resources.iter()).position(|it| need.lies_in(it.object, &it.range));
        let index = known.unwrap_or(resources.len());
        if known.is_none() {
            let wide = need.clone().merged(all);
            let wide = if self.recording.is_run {
                wide.widened()
            } else {
                wide
            };
            self.add(connection, &wide)?;
        } else if !read.contains(&index) {
            self.refresh(index, need)?;
        }
        read.push(index);
        Ok(index)
    }

    fn spend(&mut self, bytes: usize) -> Result<(), String> {
        self.recording.bytes += bytes;
        if self.recording.bytes > self.most_bytes {
            let most = thousands(self.most_bytes >> 20);
            return Err(format!(
                "takes it past the {most} MiB that are left to it; see --max-size"
            ));
        }
        Ok(())
    }

    fn add(&mut self, connection: &Connection, need: &Need) -> Result<(), String> {
        let readings = need.readings(need.range.clone(), self.running.is_es())?;
        self.spend(readings.iter().map(Reading::len).sum())?;
        let form = match (connection.variable.role.layout(), need.image_form()) {
            (Some(layout), _) => Form::Buffer {
                layout: layout.clone(),
                is_plain: true,
            },
            (None, Some((kind, format, _))) => Form::Image {
                kind,
                size: readings[0].size(),
                format,
                sampling: None,
            },
            (None, None) => return Err("is of a kind that no case can hold".into()),
        };
        let mut pieces = Vec::new();
        for reading in readings {
            let (bytes, filled) = (reading.read(self.paused)?, reading.filled());
            pieces.push(Piece {
                grid: reading.grid,
                first: bytes.clone(),
                latest: bytes,
                first_filled: filled.clone(),
                latest_filled: filled,
                writers: reading.memory.borrow().writers.clone(),
                is_output: false,
            });
        }
        self.recording.resources.push(Resource {
            name: self.free_name(&connection.variable.name),
            object: need.id,
            range: need.range.clone(),
            form,
            pieces,
            is_read: false,
            allocated_at: connection.given.allocated_at(),
            order: Order::Irrelevant,
            stored: Vec::new(),
        });
        Ok(())
    }

    /// Adds a step for whatever the program has changed or filled since the last dispatch.
    fn refresh(&mut self, resource: usize, need: &Need) -> Result<(), String> {
        let range = self.recording.resources[resource].range.clone();
        for (index, reading) in need
            .readings(range, self.running.is_es())?
            .iter()
            .enumerate()
        {
            let (bytes, filled) = (reading.read(self.paused)?, reading.filled());
            let piece = &mut self.recording.resources[resource].pieces[index];
            if piece.grid != reading.grid {
                return Err("has got other storage in the middle of the run".into());
            }
            let grid = piece.grid;
            let newly_filled = (filled.words != piece.latest_filled.words).then(|| {
                let new = grid.choose(|cell| filled.get(cell) && !piece.latest_filled.get(cell));
                grid.boxes(&new, 1)
            });
            let regions = newly_filled.into_iter().flatten();
            let region = regions
                .chain(grid.difference(&piece.latest, &bytes))
                .reduce(Region::union);
            // Compressed blocks are uploaded a level at a time.
            let whole = reading.is_compressed().then(|| Region::whole(grid.size));
            let region = region.map(|region| whole.unwrap_or(region));
            let change = region.map(|region| (region, grid.crop(&bytes, region)));
            (piece.latest, piece.latest_filled) = (bytes, filled);
            if let Some((region, bytes)) = change {
                grid.rows(region)
                    .for_each(|row| piece.latest_filled.set(row, true));
                self.spend(bytes.len())?;
                self.recording.steps.push(Recorded::Change {
                    resource,
                    piece: index,
                    region,
                    bytes: bytes.into(),
                });
            }
        }
        Ok(())
    }

    /// Whether the context filters across a cube's edges. OpenGL ES always does.
    fn is_seamless(&mut self, need: &Need) -> bool {
        let is_cube = need.image_form().is_some_and(|(kind, ..)| kind.is_cube());
        !is_cube || self.running.is_es() || self.paused.is_enabled(glow::TEXTURE_CUBE_MAP_SEAMLESS)
    }

    /// Marks what the dispatch may change, and how far that depends on the order of invocations.
    fn outputs(&mut self, used: &[(&Connection, &Need, usize)]) -> Result<Vec<Output>, String> {
        let is_es = self.running.is_es();
        let resources = &mut self.recording.resources;
        let reads_unordered = used.iter().any(|(connection, _, index)| {
            let resource = &resources[*index];
            let is_fixed = resource.order == Order::Irrelevant
                || (resource.order < Order::Decisive && resource.stored.is_empty());
            connection.variable.access.contains(Access::READ) && !is_fixed
        });
        let order = match reads_unordered {
            true => Order::Decisive,
            false => self.running.kernel.order(),
        };
        let mut outputs: Vec<Output> = Vec::new();
        for &(connection, need, index) in used {
            resources[index].is_read |= connection.variable.access.observes();
            if !connection.variable.access.changes() {
                continue;
            }
            let resource = &mut resources[index];
            let start = need.range.start - resource.range.start;
            resource.order = resource.order.max(order);
            for range in stored(connection, start) {
                if !resource.stored.contains(&range) {
                    resource.stored.push(range);
                }
            }
            let (piece, range) = match need.object {
                Object::Buffer(_) => (0, resource.range.clone()),
                Object::Texture(_) => (start, need.range.clone()),
            };
            resource.pieces[piece].is_output = true;
            if !outputs
                .iter()
                .any(|it| (it.resource, it.piece) == (index, piece))
            {
                let readings = need.readings(range, is_es)?.into_iter();
                outputs.extend(readings.map(|reading| Output {
                    resource: index,
                    piece,
                    reading,
                }));
            }
        }
        Ok(outputs)
    }
}

/// What a variable stores to other than by atomics, in a resource in which it starts at `start`.
fn stored(connection: &Connection, start: usize) -> Vec<Range<usize>> {
    let variable = connection.variable;
    let whole = (variable.member_access.is_empty()).then_some((0..usize::MAX, variable.access));
    let members = variable.member_access.iter().cloned().chain(whole);
    let stored = members.filter(|(_, access)| access.contains(Access::WRITE));
    (stored.map(|(range, _)| start + range.start..start.saturating_add(range.end))).collect()
}
