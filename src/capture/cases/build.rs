//! A recording as a case, with no expectations yet.

use super::footprint::Footprints;
use crate::capture::record::recording::{Form, Piece, Recorded, Recording, Resource};
use crate::model::transfer::{Upload, UploadData};
use crate::model::{
    Action, Api, Barriers, Buffer, BufferContents, Bytes, Case, Class, Format, Image,
    ImageContents, InternalFormat, Layout, Pixels, Region, Role, Scalar, Value, Written,
};

/// A buffer of at most so many bytes is written out by its members' names.
const MOST_SPELT_BYTES: usize = 1024;
/// What is filled in more separate boxes than this counts as filled between them too.
const MOST_BOXES: usize = 16;

pub struct Draft {
    pub case: Case,
    /// For each piece of each resource: the cells that the case gives a value.
    pub given: Vec<Vec<Written>>,
}

pub fn build(recording: &Recording, footprints: &Footprints) -> Draft {
    let mut draft = Draft {
        case: Case::default(),
        given: Vec::new(),
    };
    draft.case.rules.manual_barriers = recording.is_run;
    draft.case.api = recording.is_es.then_some(Api::Gles);
    for resource in &recording.resources {
        draft.add_resource(resource, footprints);
    }
    for (name, role) in &recording.unbound {
        draft.add_stand_in(name, role);
    }
    for step in &recording.steps {
        match step {
            Recorded::Dispatch(recorded) => draft.push(Action::Dispatch(recorded.dispatch.clone())),
            Recorded::Barrier(bits) => draft.push(Action::Barrier(*bits)),
            &Recorded::Change {
                resource,
                piece,
                region,
                ref bytes,
            } => {
                let (given, resource) =
                    (&mut draft.given[resource], &recording.resources[resource]);
                let rows = resource.pieces[piece].grid.rows(region);
                rows.for_each(|row| given[piece].set(row, true));
                // The program's own call has been judged, and may have been of a kind that needs
                // no barrier, or another.
                draft.push(Action::Barrier(
                    Barriers::BUFFER_UPDATE | Barriers::TEXTURE_UPDATE,
                ));
                draft.push(upload(resource, piece, region, bytes.clone()));
            }
        }
    }
    draft
}

impl Draft {
    /// The resources that a shader reads, and that the case leaves partly uninitialised.
    pub fn with_garbage<'a>(&self, recording: &'a Recording) -> Vec<&'a Resource> {
        let all = recording.resources.iter().zip(&self.given);
        all.filter(|(resource, given)| resource.is_read && !given.iter().all(Written::is_complete))
            .map(|(resource, _)| resource)
            .collect()
    }

    pub fn push(&mut self, action: Action) {
        let last = self.case.steps.last_mut().map(|step| &mut step.action);
        match (last, action) {
            (Some(Action::Barrier(earlier)), Action::Barrier(bits)) => *earlier |= bits,
            (_, action) => self.case.steps.push(action.into()),
        }
    }

    /// A piece that is only partly filled starts uninitialised, and gets the rest by uploads.
    fn add_resource(&mut self, resource: &Resource, footprints: &Footprints) {
        let filled = |piece: &Piece| {
            let cells = footprints.complete(piece.grid, piece.first_filled.clone(), &piece.writers);
            match cells.is_complete() || lacks_only_padding(resource, &cells) {
                true => vec![Region::whole(piece.grid.size)],
                false => piece.grid.boxes(&cells, MOST_BOXES),
            }
        };
        let boxes: Vec<Vec<Region>> = resource.pieces.iter().map(filled).collect();
        let pieces = || resource.pieces.iter().zip(&boxes);
        let is_whole =
            |(piece, boxes): &(&Piece, &Vec<Region>)| **boxes == [Region::whole(piece.grid.size)];
        let whole = pieces().take_while(is_whole).count();
        self.declare(resource, &resource.pieces[..whole]);
        let mut given = Vec::new();
        for (index, (piece, boxes)) in pieces().enumerate() {
            let mut cells = Written::nothing(piece.grid.len());
            for &region in boxes {
                piece.grid.rows(region).for_each(|row| cells.set(row, true));
                if index >= whole {
                    let bytes = piece.grid.crop(&piece.first, region);
                    self.push(upload(resource, index, region, bytes.into()));
                }
            }
            given.push(cells);
        }
        self.given.push(given);
    }

    /// `filled` are the leading pieces that have a value throughout.
    fn declare(&mut self, resource: &Resource, filled: &[Piece]) {
        let (name, base) = (resource.name.clone(), &resource.pieces[0]);
        match &resource.form {
            Form::Buffer { layout, is_plain } => {
                let buffer = match filled {
                    [] => Buffer::with_size(base.first.len()),
                    _ => Buffer {
                        contents: contents(Some(layout).filter(|_| *is_plain), &base.first),
                        ..Buffer::new()
                    },
                };
                self.case.buffers.push((name, buffer));
            }
            &Form::Image {
                kind,
                size,
                format,
                sampling,
            } => {
                let level = |piece: &Piece| Pixels {
                    format: format.texels(),
                    size: piece.grid.size,
                    bytes: piece.first.clone(),
                };
                let image = Image {
                    size: size[..kind.axes()].to_vec(),
                    kind: Some(kind),
                    levels: Some(resource.pieces.len() as u32).filter(|levels| *levels > 1),
                    sampling: sampling.unwrap_or_default(),
                    contents: match filled {
                        [] => ImageContents::Uninitialised,
                        _ if is_compressed(format) => ImageContents::Blocks(
                            filled.iter().map(|piece| piece.first.clone()).collect(),
                        ),
                        _ => ImageContents::Levels(filled.iter().map(level).collect()),
                    },
                    ..Image::default()
                };
                self.case.images.push((name, image.internal_format(format)));
            }
        }
    }

    /// Something for a variable that had nothing. A sampler reads what GL says that it does. The
    /// others are as small as can be, and uninitialised, so that any access to them shows.
    fn add_stand_in(&mut self, name: &str, role: &Role) {
        let name = name.to_owned();
        let Some((kind, scalar)) = role.texture() else {
            let size = role.layout().map_or(4, |layout| layout.size(1).max(4));
            return self.case.buffers.push((name, Buffer::with_size(size)));
        };
        let class = match scalar {
            Scalar::Int => Class::Sint,
            Scalar::Uint => Class::Uint,
            _ => Class::Float,
        };
        let size = [1, 1, if kind.is_cube() { 6 } else { 1 }];
        let image = Image::new(size).kind(kind);
        let any = Format::with(class, 32, 4).unwrap_or(Format::Rgba32f);
        let image = match role {
            Role::Image { format, .. } => image.format(format.unwrap_or(any)),
            _ => image.format(any).fill([0, 0, 0, 1]),
        };
        self.case.images.push((name, image));
    }
}

fn is_compressed(format: InternalFormat) -> bool {
    format
        .sampled()
        .is_some_and(|format| format.block_bytes().is_some())
}

fn lacks_only_padding(resource: &Resource, filled: &Written) -> bool {
    let Form::Buffer {
        layout,
        is_plain: true,
    } = &resource.form
    else {
        return false;
    };
    // Most buffers that are not wholly filled are wholly empty, and may be large.
    if filled.count(0..filled.len) == 0 {
        return false;
    }
    let mut has_all = true;
    let len = resource.pieces[0].first.len();
    layout.for_each_scalar(0, len, &mut |offset, _| has_all &= filled.get(offset / 4));
    has_all
}

fn upload(resource: &Resource, piece: usize, region: Region, bytes: Bytes) -> Action {
    Action::Upload(match resource.form {
        Form::Buffer { .. } => {
            let offset = region.start[0] as usize * resource.pieces[piece].grid.cell_bytes;
            Upload::new(&resource.name, UploadData::Bytes(bytes)).offset(offset)
        }
        Form::Image { format, .. } if is_compressed(format) => {
            Upload::new(&resource.name, UploadData::Bytes(bytes)).level(piece as u32)
        }
        Form::Image { format, .. } => {
            let pixels = Pixels {
                format: format.texels(),
                size: region.size,
                bytes,
            };
            (Upload::pixels(&resource.name, pixels).level(piece as u32)).at(region.start)
        }
    })
}

/// Members by name, if they are few and say all that the shader can see. Otherwise the bytes.
fn contents(layout: Option<&Layout>, bytes: &Bytes) -> BufferContents {
    let spelt = layout
        .filter(|_| bytes.len() <= MOST_SPELT_BYTES)
        .and_then(|layout| {
            let value: Value = layout.unpack(bytes, 0);
            let packed = layout.pack(&value, 0).ok()?;
            let mut is_exact = layout.tail().is_none() || packed.len() == bytes.len();
            layout.for_each_scalar(0, bytes.len(), &mut |offset, scalar| {
                let (bits, again) = (scalar.read(bytes, offset), scalar.read(&packed, offset));
                // Text keeps no NaN's payload, and TOML no integer of more than 63 bits.
                let is_spellable = match bits.map(|bits| scalar.decode(bits)) {
                    Some(Value::Float(float)) => !float.is_nan(),
                    Some(Value::Int(int)) => i64::try_from(int).is_ok(),
                    _ => true,
                };
                is_exact &= bits == again && is_spellable;
            });
            is_exact.then_some(value)
        });
    spelt.map_or_else(
        || BufferContents::Bytes(bytes.clone()),
        BufferContents::Values,
    )
}
