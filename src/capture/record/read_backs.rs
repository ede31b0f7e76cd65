//! Looks at what the program is about to read back, where only dispatches can have filled that.

use std::rc::Rc;

use super::reading::Reading;
use super::recording::ReadBack;
use crate::capture::checks::draws::{READ, is_colour};
use crate::capture::paused::Paused;
use crate::capture::protocol::{Call, Event};
use crate::capture::state::context::{Context, Selection};
use crate::model::Region;

/// A read, before its contents are fetched.
pub struct Intent {
    pub reading: Reading,
    title: Rc<str>,
    region: Region,
}

/// `None` unless the call reads something that a recorded dispatch may have left unwritten.
pub fn intent(context: &mut Context, call: &Call, is_es: bool) -> Option<Intent> {
    let of_buffer = |which, span| {
        let buffer = context.buffer(which)?;
        let buffer = buffer.borrow();
        let range = buffer.range(span);
        // Whole words alone, so that its cells are those of a dispatch's.
        let words = range.start.next_multiple_of(4)..range.end / 4 * 4;
        let reading = Reading::of_buffer(&buffer, Some(words).filter(|it| !it.is_empty())?).ok()?;
        Some(Intent {
            region: Region::whole(reading.grid.size),
            title: Rc::clone(&buffer.title),
            reading,
        })
    };
    let intent = match *call {
        Call::ReadBuffer { buffer, span } => of_buffer(buffer, Some(span)),
        Call::MapBuffer {
            buffer,
            span,
            access,
        } if access & (glow::MAP_READ_BIT | glow::MAP_WRITE_BIT | glow::MAP_PERSISTENT_BIT)
            == glow::MAP_READ_BIT =>
        {
            of_buffer(buffer, span)
        }
        Call::ReadTexture { texels, .. } => of_texels(context.select(texels)?, is_es),
        Call::ReadPixels {
            start,
            size,
            format,
            ..
        } if is_colour(format) => of_texels(pixels(context, start, size)?, is_es),
        _ => None,
    }?;
    let grid = intent.reading.grid;
    let memory = intent.reading.memory.borrow();
    let is_open = !memory.is_filled(&grid.locations(&(0..grid.len())))
        && (memory.writers.iter()).any(|writers| !grid.cells(&writers.span).is_empty());
    drop(memory);
    is_open.then_some(intent)
}

fn pixels(context: &Context, start: [i32; 2], size: [i32; 2]) -> Option<Selection> {
    let attached = context.framebuffer(READ)?.read()?;
    let layer = attached.layer.or(Some(0));
    let mut region = attached
        .texture
        .borrow()
        .layer_region(attached.level, layer)?;
    for axis in 0..2 {
        region.start[axis] += u32::try_from(start[axis]).ok()?;
        region.size[axis] = size[axis].try_into().ok()?;
    }
    Some(Selection {
        texture: attached.texture.clone(),
        level: attached.level,
        region,
    })
}

fn of_texels(texels: Selection, is_es: bool) -> Option<Intent> {
    let texture = texels.texture.borrow();
    let reading = Reading::of_level(&texture, texels.level, is_es).ok()?;
    let is_within = texels.region.check_within(reading.grid.size).is_ok();
    if reading.is_compressed() || !is_within {
        return None;
    }
    Some(Intent {
        reading,
        title: Rc::clone(&texture.title),
        region: texels.region,
    })
}

impl Intent {
    pub fn fetch(self, event: &Event, paused: &mut Paused) -> Option<ReadBack> {
        let writers = self.reading.memory.borrow().writers.clone();
        Some(ReadBack {
            site: event.site,
            grid: self.reading.grid,
            region: self.region,
            bytes: self.reading.read(paused).ok()?,
            filled: self.reading.filled(),
            title: self.title,
            writers,
            is_mapping: matches!(event.call, Call::MapBuffer { .. }),
        })
    }
}
