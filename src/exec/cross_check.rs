//! Holds the plain run's results to the sanitized run's.
//!
//! The two run one shader on the same inputs. If nothing was found and their results still differ,
//! one was compiled wrongly, and the user must not take either on trust. That reasoning ends with
//! the first finding, the first check that is not made, and the first shader whose results may
//! depend on the order of its invocations. From then on nothing is compared.
//!
//! Each level that a shader could write is compared once: when it is read anyway, or else as late
//! as possible.

use std::collections::BTreeSet;

use super::programs::Built;
use super::queue::Queue;
use super::resources::Resources;
use super::results::Results;
use crate::check;
use crate::device::{Checks, Report, ResourceId};
use crate::model::{Code, Contents, Expect, Result};
use crate::plan::views::Facts;

pub struct CrossCheck {
    /// Whether every dispatch so far was checked in full, and nothing was found.
    is_clean: bool,
    /// Whether every dispatch so far has only one right result.
    is_repeatable: bool,
    /// The levels that shaders may have written since they were last compared.
    pending: BTreeSet<(ResourceId, u32)>,
}

/// One level of a resource, as the plain run left it.
pub struct PlainResult<'a> {
    pub name: &'a str,
    pub id: ResourceId,
    pub level: u32,
    pub contents: &'a Contents,
    /// The expectation that it was read for, whose tolerance then applies.
    pub expect: Option<&'a Expect>,
}

impl CrossCheck {
    pub fn new(sanitize: bool, checks: &Checks) -> Self {
        Self {
            is_clean: sanitize && !checks.silenced.iter().any(|code| code.needs_sanitizer()),
            is_repeatable: true,
            pending: BTreeSet::new(),
        }
    }

    /// Whether the sanitizer vouches that each store it saw was of a defined value, and was made.
    pub fn is_clean(&self) -> bool {
        self.is_clean
    }

    fn applies(&self) -> bool {
        self.is_clean && self.is_repeatable
    }

    /// Compares what is pending now, if this program will make that impossible.
    pub fn before_dispatch(
        &mut self,
        built: &Built,
        queue: &mut Queue,
        resources: &Resources,
        results: &mut Results,
    ) -> Result<()> {
        if self.applies() && !built.is_repeatable {
            self.compare_pending(queue, resources, results)?;
            self.is_repeatable = false;
        }
        // A check that a comment silences leaves no finding behind.
        self.is_clean &= !built.allows_anywhere(Code::needs_sanitizer);
        Ok(())
    }

    /// `changed` are the resources that the dispatch could write.
    pub fn after_dispatch<'a>(
        &mut self,
        report: &Report,
        changed: impl Iterator<Item = (ResourceId, &'a Facts)>,
    ) {
        self.is_clean &= report.findings.is_empty() && report.not_checked.is_empty();
        if !self.applies() {
            return;
        }
        for (id, facts) in changed {
            let levels = match facts {
                Facts::Image { shape, .. } => shape.levels,
                Facts::Buffer { .. } => 1,
            };
            self.pending.extend((0..levels).map(|level| (id, level)));
        }
    }

    /// Compares every level that has not been.
    pub fn compare_pending(
        &mut self,
        queue: &mut Queue,
        resources: &Resources,
        results: &mut Results,
    ) -> Result<()> {
        for name in resources.names() {
            let id = resources.id(name)?;
            let levels = self.pending.range((id, 0)..=(id, u32::MAX));
            for (_, level) in levels.copied().collect::<Vec<_>>() {
                if !self.applies() {
                    return Ok(());
                }
                let contents = &queue.read_back(id, resources.facts(id), level)?;
                let expect = None;
                self.compare(
                    PlainResult {
                        name,
                        id,
                        level,
                        contents,
                        expect,
                    },
                    queue,
                    results,
                )?;
            }
        }
        Ok(())
    }

    /// `plain` has only just been read, so the barrier for reading has been issued.
    pub fn compare(
        &mut self,
        plain: PlainResult,
        queue: &mut Queue,
        results: &mut Results,
    ) -> Result<()> {
        if !self.pending.remove(&(plain.id, plain.level)) || !self.applies() {
            return Ok(());
        }
        let Some(sanitized) = queue.workspace.read_sanitized(plain.id, plain.level)? else {
            return Ok(());
        };
        let Some(difference) = check::disagreement(plain.contents, &sanitized, plain.expect) else {
            return Ok(());
        };
        // Whatever else differs may follow from this.
        self.is_clean = false;
        let subject = match plain.level {
            0 => format!("`{}`", plain.name),
            level => format!("level {level} of `{}`", plain.name),
        };
        results.note(format!(
            "the sanitized run and the plain run disagree on {subject}, with no finding: \
             {difference}\
             \n  = the plain run's value comes first, and the sanitized run's is shown as expected\
             \n  = help: this is a fault in the driver's compiler or in glassay, so try another \
             driver; but if the shader magnifies rounding, as a fractal does, declare its values \
             `precise`"
        ));
        Ok(())
    }
}
