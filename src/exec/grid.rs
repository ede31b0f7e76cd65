//! How many groups a dispatch runs.
//!
//! A group count that the application gives is checked and never repaired. A number of
//! invocations is glassay's to cover: it rounds that up to whole groups, and the device splits it.

use super::prepare::PreparedDispatch;
use super::queue::Queue;
use super::resources::Resources;
use super::results::Results;
use crate::model::words::{thousands, tuple};
use crate::model::{Barriers, Code, Extent, Finding, Limits, Place, Result, bounds, invalid};
use crate::plan::extent::{self, Grid};
use crate::plan::groups;
use crate::plan::hazards::Use;
use crate::plan::views::{Bound, Facts};

pub struct GridChoice<'a> {
    pub queue: &'a mut Queue,
    pub resources: &'a mut Resources,
    pub results: &'a mut Results,
    pub limits: &'a Limits,
    /// That of the step.
    pub place: Option<&'a Place>,
}

impl GridChoice<'_> {
    /// A group count that is over the limits is added to `findings`.
    pub fn choose(
        mut self,
        prepared: &PreparedDispatch,
        bound: &[Bound],
        findings: &mut Vec<Finding>,
    ) -> Result<Grid> {
        let local_size = (prepared.built.interface.local_size)
            .or(prepared.dispatch.variable_size)
            .ok_or_else(|| invalid!("the shader has no fixed local size"))?;
        let (groups, source) = match &prepared.dispatch.extent {
            Extent::Groups(groups) => (*groups, "the dispatch".to_owned()),
            Extent::Indirect { buffer, offset } => (
                self.indirect_arguments(buffer, *offset)?,
                format!("the indirect buffer `{buffer}`"),
            ),
            Extent::Threads(threads) => return self.covering(*threads, local_size),
            Extent::Over(name) => {
                let id = self.resources.make(name, &mut *self.queue.workspace)?;
                let threads = extent::over(name, id, self.resources.facts(id), bound)?;
                return self.covering(threads, local_size);
            }
            Extent::Inferred => {
                let (name, threads) = extent::inferred(bound, local_size)?;
                let grid = self.covering(threads, local_size)?;
                return Ok(Grid {
                    inferred_from: Some(name.to_owned()),
                    ..grid
                });
            }
        };
        findings.extend(groups::check_count(
            groups,
            self.limits,
            &source,
            self.place,
        ));
        Ok(Grid {
            local_size,
            groups,
            threads: None,
            inferred_from: None,
        })
    }

    fn covering(&self, threads: [u32; 3], local_size: [u32; 3]) -> Result<Grid> {
        let groups = groups::covering(threads, local_size);
        let pieces = groups::covering(groups, self.limits.group_count);
        if groups::volume(pieces) > bounds::PIECES {
            return Err(invalid!(
                "{} invocations need more than the limit of {} dispatches",
                tuple(threads),
                thousands(bounds::PIECES)
            ));
        }
        Ok(Grid {
            local_size,
            groups,
            threads: Some(threads),
            inferred_from: None,
        })
    }

    /// Reads them back, since a count past the limit is undefined and can hang a GPU.
    fn indirect_arguments(&mut self, name: &str, offset: usize) -> Result<[u32; 3]> {
        let id = self.resources.make(name, &mut *self.queue.workspace)?;
        let part = offset..offset.saturating_add(12);
        let fits =
            matches!(*self.resources.facts(id), Facts::Buffer { len, .. } if part.end <= len);
        if !fits || !offset.is_multiple_of(4) {
            return Err(invalid!(
                "`{name}` is not a buffer with three aligned words at byte {offset}"
            ));
        }
        let access =
            Use::by_command(id, Barriers::COMMAND, "read as indirect arguments").lingering();
        self.queue.before_step(
            vec![(name, Use { part, ..access })],
            self.place,
            self.results,
        );

        if let Some(written) = &self.resources.written[id]
            && let Some(axis) = (0..3).find(|axis| !written.get(offset / 4 + axis))
        {
            let message = format!(
                "the dispatch reads its {} group count from `{name}`, where nothing has written it",
                ["x", "y", "z"][axis]
            );
            let help = "write all three counts; the unused ones must be 1";
            self.results.report(
                Finding::new(Code::UninitRead, message)
                    .at(self.place)
                    .help(help),
            );
        }
        self.queue.read_group_counts(id, offset)
    }
}
