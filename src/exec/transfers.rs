//! The steps that are GL commands, not shaders. Each is done to both copies of a resource.

use std::ops::Range;

use super::object::Object;
use super::{Session, contents};
use crate::model::words::dimensions;
use crate::model::{Barriers, Error, Place, Result, Value, Written, invalid};
use crate::plan::hazards::{MIPMAPS, Use};
use crate::plan::views::Facts;

impl Session {
    /// Orders a command's access to a whole resource, and gives the resource's id.
    fn access(
        &mut self,
        name: &str,
        also: Barriers,
        verb: &'static str,
        place: Option<&Place>,
    ) -> Result<usize> {
        let id = self.resources.make(name)?;
        let bit = self.update_bit(id);
        let needs = if bit == Barriers::TEXTURE_UPDATE {
            bit | also
        } else {
            bit
        };
        self.order(vec![(Some(name), Use::by_command(id, needs, verb))], place);
        Ok(id)
    }

    fn mark(&mut self, id: usize, locations: Range<usize>) {
        let live = self.resources.live_mut(id);
        live.changed = true;
        live.traced = live.traced.take().filter(|_| locations.start > 0);
        live.written
            .iter_mut()
            .for_each(|written| written.set(locations.clone(), true));
    }

    pub(super) fn read_as_application(&mut self, name: &str, place: Option<&Place>) -> Result<()> {
        self.access(name, Barriers::FRAMEBUFFER, "read back", place)
            .map(drop)
    }

    pub(super) fn clear(&mut self, name: &str, value: &Value, place: Option<&Place>) -> Result<()> {
        let id = self.access(name, Barriers::FRAMEBUFFER, "cleared", place)?;
        let live = self.resources.live(id);
        let about = |error: Error| error.about(format_args!("`{name}`"));
        match &live.facts {
            Facts::Image { shape, .. } => {
                let texel = contents::texel(shape.format, value).map_err(about)?;
                live.objects()
                    .filter_map(Object::texture)
                    .for_each(|texture| {
                        (0..shape.levels).for_each(|level| texture.fill(level, &texel))
                    });
            }
            Facts::Buffer { len, layout, .. } => {
                let bytes = contents::filled(layout, *len, value).map_err(about)?;
                live.objects()
                    .filter_map(Object::buffer)
                    .for_each(|buffer| buffer.write(0, &bytes));
            }
        }
        self.mark(id, 0..usize::MAX);
        Ok(())
    }

    pub(super) fn upload(
        &mut self,
        name: &str,
        offset: usize,
        bytes: &[u8],
        place: Option<&Place>,
    ) -> Result<()> {
        let id = self.access(name, Barriers::empty(), "uploaded to", place)?;
        let (live, end) = (self.resources.live(id), offset.saturating_add(bytes.len()));
        if !matches!(live.facts, Facts::Buffer { len, .. } if end <= len) {
            return Err(invalid!("`{name}` has no bytes {offset}..{end}"));
        }
        live.objects()
            .filter_map(Object::buffer)
            .for_each(|buffer| buffer.write(offset, bytes));
        self.mark(id, offset / 4..end.div_ceil(4));
        Ok(())
    }

    pub(super) fn copy(&mut self, from: &str, to: &str, place: Option<&Place>) -> Result<()> {
        self.resources.liken(from, to)?;
        let source_id = self.access(from, Barriers::empty(), "copied from", place)?;
        let target_id = self.access(to, Barriers::empty(), "copied to", place)?;
        let (source, target) = (
            self.resources.live(source_id),
            self.resources.live(target_id),
        );
        let refusal = match (&source.facts, &target.facts) {
            _ if source_id == target_id => Some("they are one resource".to_owned()),
            (Facts::Buffer { len: from, .. }, Facts::Buffer { len: to, .. }) => {
                (from > to).then(|| format!("{from} bytes do not fit in {to}"))
            }
            (Facts::Image { shape: from, .. }, Facts::Image { shape: to, .. }) => {
                let alike = (from.kind, from.size, from.format.texel_bytes())
                    == (to.kind, to.size, to.format.texel_bytes());
                let [from, to] = [from, to].map(|shape| {
                    format!("{} {} {}", shape.kind, dimensions(shape.size), shape.format)
                });
                (!alike).then(|| format!("one is {from} and the other {to}"))
            }
            _ => Some("one is an image and the other a buffer".to_owned()),
        };
        if let Some(reason) = refusal {
            return Err(invalid!("cannot copy `{from}` to `{to}`: {reason}"));
        }
        target
            .objects()
            .zip(source.objects())
            .for_each(|(target, source)| target.copy_from(source));
        let (copied, source_written) = (
            source.locations().min(target.locations()),
            source.written.clone(),
        );
        self.mark(target_id, 0..copied);
        if let Some(source_written) = source_written {
            let target = self.resources.live_mut(target_id);
            let len = target.locations();
            let written = target
                .written
                .get_or_insert_with(|| Written::everything(len));
            (0..copied)
                .filter(|&location| !source_written.get(location))
                .for_each(|location| written.set(location..location + 1, false));
        }
        Ok(())
    }

    pub(super) fn mipmaps(&mut self, name: &str, place: Option<&Place>) -> Result<()> {
        let id = self.access(
            name,
            Barriers::TEXTURE_FETCH | Barriers::FRAMEBUFFER,
            MIPMAPS,
            place,
        )?;
        self.device.context.barrier(Barriers::all());
        let shape = match self.resources.live(id).facts {
            Facts::Image { shape, .. } if shape.levels > 1 && !shape.format.is_integer() => shape,
            _ => {
                return Err(invalid!(
                    "`mipmaps` needs an image with several `levels` and a format that can be filtered, which `{name}` is not"
                ));
            }
        };
        self.resources
            .live(id)
            .objects()
            .filter_map(Object::texture)
            .for_each(|texture| texture.generate_mipmaps());
        // Levels made from a base with gaps in it are as undefined as the gaps.
        self.require_written(name, 0)?;
        self.mark(id, shape.level_start(1)..usize::MAX);
        Ok(())
    }
}
