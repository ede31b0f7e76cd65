//! The steps that are GL commands, not shaders: reads, draws, clears, uploads, copies and mipmaps.
//!
//! Each is ordered after earlier shaders, made on the device, and then marked as written.

use std::ops::Range;

use super::programs::Programs;
use super::queue::Queue;
use super::resources::Resources;
use super::results::Results;
use super::unwritten::Gaps;
use super::{contents, uploads};
use crate::device::{Change, ResourceId};
use crate::model::words::dimensions;
use crate::model::{
    Barriers, DrawUse, Error, Place, Result, SampledFormat, Shape, TracedImage, Upload, UploadData,
    Value, Via, Written, invalid,
};
use crate::plan::es;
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
        let mut access = self.by_command(name, Barriers::FRAMEBUFFER, "read back")?;
        // OpenGL ES has only glReadPixels for a texture.
        if self.queue.workspace.device().driver().is_es()
            && self.resources.facts(access.resource).update_barrier() == Barriers::TEXTURE_UPDATE
        {
            access = Use::by_command(access.resource, Barriers::FRAMEBUFFER, "read back");
        }
        self.order(name, access);
        Ok(())
    }

    /// The same through a persistent mapping.
    pub fn read_mapped(&mut self, name: &str, coherent: bool) -> Result<()> {
        let id = self.mappable(name)?;
        self.judge_mapped(name, &Use::by_mapping(id, 0..usize::MAX, false), coherent);
        Ok(())
    }

    /// Only a draw's barriers matter, so nothing is drawn.
    pub fn draw(&mut self, uses: &[(DrawUse, String)]) -> Result<()> {
        let mut accesses = Vec::new();
        for (purpose, name) in uses {
            let id = self.resources.make(name, &mut *self.queue.workspace)?;
            let is_image = matches!(self.resources.facts(id), Facts::Image { .. });
            if is_image != purpose.takes_an_image() {
                let wanted = if is_image { "a buffer" } else { "an image" };
                return Err(invalid!(
                    "a draw's `{purpose}` takes {wanted}, which `{name}` is not"
                ));
            }
            accesses.push((name.as_str(), Use::by_draw(id, *purpose)));
        }
        self.queue.before_step(accesses, self.place, self.results);
        Ok(())
    }

    pub fn clear(&mut self, name: &str, value: &Value) -> Result<()> {
        let access = self.by_command(name, Barriers::FRAMEBUFFER, "cleared")?;
        let id = self.order(name, access.overwriting());
        let about = |error: Error| error.about(format_args!("`{name}`"));
        let workspace = &mut self.queue.workspace;
        match self.resources.facts(id) {
            Facts::Image { shape, .. } if shape.is_compressed() => {
                return Err(invalid!("`{name}` is compressed, so GL cannot clear it"));
            }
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

    pub fn upload(&mut self, upload: &Upload) -> Result<()> {
        let name = &upload.resource;
        let whole = self.by_command(name, Barriers::empty(), "uploaded to")?;
        let id = whole.resource;
        self.resources
            .files
            .extend(upload.source_file().map(Into::into));
        let facts = self.resources.facts(id);
        let is_image = matches!(facts, Facts::Image { .. });
        let patches = uploads::patches(upload, facts, self.resources.origin)?;
        let parts: Vec<Range<usize>> = patches
            .iter()
            .flat_map(|patch| patch.parts(facts))
            .collect();

        // Whatever the application does, glassay uploads by a call.
        self.queue.before_command(id, whole.needs);
        for part in &parts {
            let access = Use {
                part: part.clone(),
                ..whole.clone()
            }
            .overwriting();
            match upload.via {
                Via::Call => _ = self.order(name, access),
                Via::Draw => {
                    let needs = match is_image {
                        true => Barriers::FRAMEBUFFER,
                        false => Barriers::TRANSFORM_FEEDBACK,
                    };
                    self.order(
                        name,
                        Use {
                            needs,
                            verb: "drawn to",
                            ..access
                        },
                    );
                }
                Via::Mapping | Via::CoherentMapping => {
                    let access = Use::by_mapping(self.mappable(name)?, part.clone(), true);
                    self.judge_mapped(name, &access, upload.via == Via::CoherentMapping);
                }
            }
        }
        for patch in &patches {
            self.queue.workspace.change(id, patch.change());
        }
        for part in parts {
            let locations = if is_image {
                part
            } else {
                part.start / 4..part.end.div_ceil(4)
            };
            self.mark_written(id, locations);
        }
        let is_raw = matches!(upload.data, UploadData::Bytes(_) | UploadData::File(_));
        self.resources.made_mut(id).holds_raw_bytes |= is_raw && !is_image;
        Ok(())
    }

    pub fn copy(&mut self, from: &str, to: &str) -> Result<()> {
        self.resources.share_hints(from, to)?;
        let read = self.by_command(from, Barriers::empty(), "copied from")?;
        let source = self.order(from, read.lingering());
        let write = self.by_command(to, Barriers::empty(), "copied to")?;
        let part = match self.resources.facts(source) {
            Facts::Image { shape, .. } => 0..shape.texels(),
            Facts::Buffer { len, .. } => 0..*len,
        };
        let target = self.order(to, Use { part, ..write }.overwriting());
        let [source_facts, target_facts] = [source, target].map(|id| self.resources.facts(id));
        let refusal = match source == target {
            true => Some("they are one resource".to_owned()),
            false => reason_not_to_copy(source_facts, target_facts),
        };
        if let Some(reason) = refusal {
            return Err(invalid!("cannot copy `{from}` to `{to}`: {reason}"));
        }
        if let [
            Facts::Image { shape: from, .. },
            Facts::Image { shape: to, .. },
        ] = [source_facts, target_facts]
        {
            es::check_copy(from, to, self.queue.workspace.device().driver())?;
        }
        self.queue
            .workspace
            .change(target, Change::CopyFrom(source));

        // A copy of what was never written is as undefined as the original.
        let target_len = target_facts.locations();
        let copied = source_facts.locations().min(target_len);
        self.mark_written(target, 0..copied);
        let is_raw = self.resources.made(source).holds_raw_bytes;
        self.resources.made_mut(target).holds_raw_bytes |= is_raw;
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
            Facts::Image { shape, .. } if can_make_mipmaps(&shape) => shape,
            _ => {
                return Err(invalid!(
                    "`mipmaps` needs an image with several `levels` and a format that can be \
                     filtered and drawn to, which `{name}` is not"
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

    /// A command's access to a whole resource. An application may have other ways to do the same
    /// to a texture, whose bits are `also_for_textures`.
    fn by_command(
        &mut self,
        name: &str,
        also_for_textures: Barriers,
        verb: &'static str,
    ) -> Result<Use> {
        let id = self.resources.make(name, &mut *self.queue.workspace)?;
        let mut needs = self.resources.facts(id).update_barrier();
        if needs == Barriers::TEXTURE_UPDATE {
            needs |= also_for_textures;
        }
        Ok(Use::by_command(id, needs, verb))
    }

    /// Orders an access after earlier shaders, and gives its resource.
    fn order(&mut self, name: &str, access: Use) -> ResourceId {
        let id = access.resource;
        self.queue
            .before_step(vec![(name, access)], self.place, self.results);
        id
    }

    fn mappable(&mut self, name: &str) -> Result<ResourceId> {
        let id = self.resources.make(name, &mut *self.queue.workspace)?;
        match self.resources.facts(id) {
            Facts::Buffer { .. } => Ok(id),
            Facts::Image { .. } => Err(invalid!("`{name}` is an image, which GL cannot map")),
        }
    }

    fn judge_mapped(&mut self, name: &str, access: &Use, coherent: bool) {
        if let Some(finding) = self.queue.judge_mapped(access, coherent, name) {
            self.results.report(finding.at(self.place));
        }
    }

    fn mark_written(&mut self, id: ResourceId, locations: Range<usize>) {
        let made = self.resources.made_mut(id);
        made.changed = true;
        made.aftermath = Default::default();
        // The stores that the preview would show there are overwritten.
        if let Some(traced) = &mut made.traced {
            let texels = traced.texels.chunks_mut(TracedImage::WORDS);
            let overwritten = texels.skip(locations.start).take(locations.len());
            overwritten.for_each(|words| words.fill(0));
        }
        if let Some(written) = &mut self.resources.written[id] {
            written.set(locations, true);
        }
    }
}

fn can_make_mipmaps(shape: &Shape) -> bool {
    let is_depth = shape.sampled.is_some_and(SampledFormat::is_depth);
    shape.levels > 1 && !shape.format.is_integer() && !is_depth && !shape.is_compressed()
}

fn reason_not_to_copy(source: &Facts, target: &Facts) -> Option<String> {
    match (source, target) {
        (Facts::Buffer { len: from, .. }, Facts::Buffer { len: to, .. }) => {
            (from > to).then(|| format!("{from} bytes do not fit in {to}"))
        }
        (Facts::Image { shape: from, .. }, Facts::Image { shape: to, .. }) => {
            let (from_format, to_format) = (from.internal_format(), to.internal_format());
            let is_alike = (from.kind, from.size) == (to.kind, to.size)
                && from_format.can_be_viewed_as(to_format);
            let show = |shape: &Shape| {
                format!(
                    "{} {} {}",
                    shape.kind,
                    dimensions(shape.size),
                    shape.internal_format()
                )
            };
            (!is_alike).then(|| format!("one is {} and the other {}", show(from), show(to)))
        }
        _ => Some("one is an image and the other a buffer".to_owned()),
    }
}
