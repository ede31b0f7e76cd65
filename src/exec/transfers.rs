//! The steps that are GL commands, not shaders: reads, clears, uploads, copies and mipmaps.
//!
//! Each is ordered after earlier shaders, made on the device, and then marked as written.

use std::ops::Range;

use super::contents;
use super::programs::Programs;
use super::queue::Queue;
use super::resources::Resources;
use super::results::Results;
use super::unwritten::Gaps;
use crate::device::{Change, ResourceId};
use crate::model::words::dimensions;
use crate::model::{Barriers, Error, Place, Result, Shape, Value, Written, invalid};
use crate::plan::hazards::Use;
use crate::plan::views::Facts;

pub struct Transfers<'a> {
    pub queue: &'a mut Queue,
    pub resources: &'a mut Resources,
    pub results: &'a mut Results,
    /// That of the step.
    pub place: Option<&'a Place>,
}

impl Transfers<'_> {
    /// The application's readback. Only its barrier matters, so nothing is read.
    pub fn read(&mut self, name: &str) -> Result<()> {
        self.access(name, Barriers::FRAMEBUFFER, "read back")
            .map(drop)
    }

    pub fn clear(&mut self, name: &str, value: &Value) -> Result<()> {
        let id = self.access(name, Barriers::FRAMEBUFFER, "cleared")?;
        let about = |error: Error| error.about(format_args!("`{name}`"));
        let workspace = &mut self.queue.workspace;
        match self.resources.facts(id) {
            Facts::Image { shape, .. } => {
                let texel = &contents::texel(shape.format, value).map_err(about)?;
                for level in 0..shape.levels {
                    workspace.change(id, Change::FillLevel { level, texel });
                }
            }
            Facts::Buffer { len, layout, .. } => {
                let bytes = &contents::filled(layout, *len, value).map_err(about)?;
                workspace.change(id, Change::WriteBytes { offset: 0, bytes });
            }
        }
        self.mark_written(id, 0..usize::MAX);
        Ok(())
    }

    pub fn upload(&mut self, name: &str, offset: usize, bytes: &[u8]) -> Result<()> {
        let id = self.access(name, Barriers::empty(), "uploaded to")?;
        let end = offset.saturating_add(bytes.len());
        if !matches!(*self.resources.facts(id), Facts::Buffer { len, .. } if end <= len) {
            return Err(invalid!("`{name}` has no bytes {offset}..{end}"));
        }
        self.queue
            .workspace
            .change(id, Change::WriteBytes { offset, bytes });
        self.mark_written(id, offset / 4..end.div_ceil(4));
        Ok(())
    }

    pub fn copy(&mut self, from: &str, to: &str) -> Result<()> {
        self.resources.share_hints(from, to)?;
        let source = self.access(from, Barriers::empty(), "copied from")?;
        let target = self.access(to, Barriers::empty(), "copied to")?;
        let [source_facts, target_facts] = [source, target].map(|id| self.resources.facts(id));
        let refusal = match source == target {
            true => Some("they are one resource".to_owned()),
            false => reason_not_to_copy(source_facts, target_facts),
        };
        if let Some(reason) = refusal {
            return Err(invalid!("cannot copy `{from}` to `{to}`: {reason}"));
        }
        self.queue
            .workspace
            .change(target, Change::CopyFrom(source));

        // A copy of what was never written is as undefined as the original.
        let target_len = target_facts.locations();
        let copied = source_facts.locations().min(target_len);
        self.mark_written(target, 0..copied);
        if let Some(original) = self.resources.written[source].clone() {
            let copy = self.resources.written[target]
                .get_or_insert_with(|| Written::everything(target_len));
            for location in (0..copied).filter(|&location| !original.get(location)) {
                copy.set(location..location + 1, false);
            }
        }
        Ok(())
    }

    /// `programs` may have a comment that allows a gap in the base level.
    pub fn mipmaps(&mut self, name: &str, programs: &Programs) -> Result<()> {
        let id = self.resources.make(name, &mut *self.queue.workspace)?;
        let access = Use::by_mipmapping(id);
        self.queue
            .before_step(vec![(name, access)], self.place, self.results);
        let shape = match *self.resources.facts(id) {
            Facts::Image { shape, .. } if shape.levels > 1 && !shape.format.is_integer() => shape,
            _ => {
                return Err(invalid!(
                    "`mipmaps` needs an image with several `levels` and a format that can be \
                     filtered, which `{name}` is not"
                ));
            }
        };
        // The specification names no bit for this, so only all of them are sure to serve.
        self.queue.workspace.barrier(Barriers::all());
        self.queue.workspace.change(id, Change::Mipmaps);
        // Levels made from a base with gaps in it are as undefined as the gaps.
        Gaps::of(name, id, self.resources).require_level(0, programs, self.results)?;
        self.mark_written(id, shape.level_start(1)..usize::MAX);
        Ok(())
    }

    /// Orders a command's access to a whole resource, and gives the resource's id. An application
    /// may have other ways to do the same to a texture, whose bits are `also_for_textures`.
    fn access(
        &mut self,
        name: &str,
        also_for_textures: Barriers,
        verb: &'static str,
    ) -> Result<ResourceId> {
        let id = self.resources.make(name, &mut *self.queue.workspace)?;
        let mut needs = self.resources.facts(id).update_barrier();
        if needs == Barriers::TEXTURE_UPDATE {
            needs |= also_for_textures;
        }
        let access = Use::by_command(id, needs, verb);
        self.queue
            .before_step(vec![(name, access)], self.place, self.results);
        Ok(id)
    }

    fn mark_written(&mut self, id: ResourceId, locations: Range<usize>) {
        let made = self.resources.made_mut(id);
        made.changed = true;
        // The stores that the preview would show for level 0 are overwritten.
        if locations.start == 0 {
            made.traced = None;
        }
        if let Some(written) = &mut self.resources.written[id] {
            written.set(locations, true);
        }
    }
}

fn reason_not_to_copy(source: &Facts, target: &Facts) -> Option<String> {
    match (source, target) {
        (Facts::Buffer { len: from, .. }, Facts::Buffer { len: to, .. }) => {
            (from > to).then(|| format!("{from} bytes do not fit in {to}"))
        }
        (Facts::Image { shape: from, .. }, Facts::Image { shape: to, .. }) => {
            let must_match = |shape: &Shape| (shape.kind, shape.size, shape.format.texel_bytes());
            let show = |shape: &Shape| {
                format!("{} {} {}", shape.kind, dimensions(shape.size), shape.format)
            };
            (must_match(from) != must_match(to))
                .then(|| format!("one is {} and the other {}", show(from), show(to)))
        }
        _ => Some("one is an image and the other a buffer".to_owned()),
    }
}
