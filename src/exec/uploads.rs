//! Works out what an upload changes: runs of a buffer's bytes, or a box of an image's texels.
//!
//! Everything is read and checked here first, so that a refused upload changes nothing.

use std::ops::Range;

use super::contents;
use crate::device::Change;
use crate::model::region::linear;
use crate::model::{
    Bytes, Layout, Origin, Region, Result, Shape, Upload, UploadData, Value, invalid,
};
use crate::plan::views::Facts;

/// One call's worth of an upload.
pub enum Patch {
    Bytes {
        offset: usize,
        bytes: Bytes,
    },
    Texels {
        level: u32,
        region: Region,
        bytes: Bytes,
    },
    /// A whole level of a compressed image.
    Blocks {
        level: u32,
        bytes: Bytes,
    },
}

impl Patch {
    pub fn change(&self) -> Change<'_> {
        match *self {
            Self::Bytes { offset, ref bytes } => Change::WriteBytes { offset, bytes },
            Self::Texels {
                level,
                region,
                ref bytes,
            } => Change::WriteRegion {
                level,
                region,
                texels: bytes,
            },
            Self::Blocks { level, ref bytes } => Change::WriteBlocks {
                level,
                blocks: bytes,
            },
        }
    }

    /// The runs that it replaces: of bytes, or of texels counted through all levels.
    pub fn parts(&self, facts: &Facts) -> Vec<Range<usize>> {
        let run = |start: usize, len: usize| start..start + len;
        match (self, facts) {
            (Self::Bytes { offset, bytes }, _) => vec![run(*offset, bytes.len())],
            (&Self::Texels { level, region, .. }, Facts::Image { shape, .. }) => {
                let (first, size) = (shape.level_start(level), shape.level_size(level));
                let row = |row| {
                    run(
                        first + linear(size, region.row(row)),
                        region.size[0] as usize,
                    )
                };
                joined_runs((0..region.rows()).map(row))
            }
            (&Self::Blocks { level, .. }, Facts::Image { shape, .. }) => {
                let texels = Region::whole(shape.level_size(level)).count();
                vec![run(shape.level_start(level), texels)]
            }
            (_, Facts::Buffer { .. }) => unreachable!("a patch is made for its resource"),
        }
    }
}

fn joined_runs(runs: impl Iterator<Item = Range<usize>>) -> Vec<Range<usize>> {
    let mut joined: Vec<Range<usize>> = Vec::new();
    for run in runs {
        match joined.last_mut() {
            Some(last) if last.end == run.start => last.end = run.end,
            _ => joined.push(run),
        }
    }
    joined
}

pub fn patches(upload: &Upload, facts: &Facts, origin: Origin) -> Result<Vec<Patch>> {
    let name = &upload.resource;
    let about = |error: crate::model::Error| error.about(format_args!("`{name}`"));
    let (len, patches) = match facts {
        Facts::Image { shape, .. } => {
            return Ok(vec![of_image(upload, shape, origin).map_err(about)?]);
        }
        Facts::Buffer { len, layout, .. } => (*len, of_buffer(upload, layout).map_err(about)?),
    };
    for patch in &patches {
        if let Patch::Bytes { offset, bytes } = patch {
            let end = offset.saturating_add(bytes.len());
            if end > len {
                return Err(invalid!(
                    "`{name}` has no bytes {offset}..{end}: it has {len}"
                ));
            }
        }
    }
    Ok(patches)
}

fn of_buffer(upload: &Upload, layout: &Layout) -> Result<Vec<Patch>> {
    if upload.level > 0 || upload.at != [0; 3] {
        return Err(invalid!("`level` and `at` are for images"));
    }
    let bytes = match &upload.data {
        UploadData::Bytes(bytes) => bytes.clone(),
        UploadData::File(path) => contents::load_bytes(path)?,
        UploadData::Values(members) if upload.offset == 0 => return of_members(members, layout),
        UploadData::Values(_) => return Err(invalid!("members take no `offset`")),
        UploadData::Pixels(_) => return Err(invalid!("it is a buffer, which has no texels")),
    };
    Ok(vec![Patch::Bytes {
        offset: upload.offset,
        bytes,
    }])
}

/// One patch for each run of scalars, so that what lies between them is kept.
fn of_members(members: &Value, layout: &Layout) -> Result<Vec<Patch>> {
    let mut runs: Vec<(usize, Vec<u8>)> = Vec::new();
    layout.place("", members, &mut |placed| {
        for (offset, bits) in placed.components() {
            let scalar = &bits.to_le_bytes()[..placed.leaf.ty.scalar.bytes()];
            match runs.last_mut() {
                Some((start, bytes)) if *start + bytes.len() == offset => bytes.extend(scalar),
                _ => runs.push((offset, scalar.to_vec())),
            }
        }
    })?;
    let patch = |(offset, bytes): (usize, Vec<u8>)| Patch::Bytes {
        offset,
        bytes: bytes.into(),
    };
    Ok(runs.into_iter().map(patch).collect())
}

fn of_image(upload: &Upload, shape: &Shape, origin: Origin) -> Result<Patch> {
    let level = upload.level;
    let whole = shape.view(level, None)?;
    if upload.offset > 0 {
        return Err(invalid!("`offset` is for buffers"));
    }
    if shape.is_compressed() {
        let bytes = match &upload.data {
            UploadData::Bytes(bytes) if upload.at == [0; 3] => bytes.clone(),
            UploadData::File(path) if upload.at == [0; 3] => contents::load_bytes(path)?,
            _ => {
                return Err(invalid!(
                    "a compressed image takes the blocks of a whole level"
                ));
            }
        };
        contents::check_blocks(shape, level, &bytes)?;
        return Ok(Patch::Blocks { level, bytes });
    }
    let format = shape.format;
    let pixels = match &upload.data {
        UploadData::Pixels(pixels) => pixels.convert(format),
        UploadData::File(path) => contents::load_image(
            path,
            Some(format),
            format.scalar(),
            shape.kind.axes(),
            origin,
        )?,
        _ => return Err(invalid!("it is an image, which takes pixels or a file")),
    };
    let mut region = Region {
        start: upload.at,
        size: pixels.size,
    };
    // A picture may hold whole slices or faces, one after another.
    let [width, height, _] = whole.size;
    if let [given_width, rows, 1] = pixels.size
        && given_width == width
        && rows.is_multiple_of(height)
        && whole.size[2] > 1
    {
        region.size = [width, height, rows / height];
    }
    region.check_within(whole.size)?;
    Ok(Patch::Texels {
        level,
        region,
        bytes: pixels.bytes,
    })
}
