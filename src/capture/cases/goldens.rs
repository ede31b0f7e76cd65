//! The expectation for one output: what the application got, as far as another run must get it too.

use std::path::Path;

use super::list::List;
use crate::capture::record::recording::{Form, Piece, Resource};
use crate::capture::source::Order;
use crate::check::{self, Judge};
use crate::files::npy::Array;
use crate::files::{self, picture};
use crate::model::{
    Contents, Expect, Expected, Layout, Origin, Output, Pixels, Region, Result, Shape, Value,
    Written, bounds,
};

/// A member of more bytes than this is not written out as values.
const MOST_SPELT_BYTES: usize = 1024;

pub struct Produced<'a> {
    pub resource: &'a Resource,
    pub level: u32,
    pub piece: &'a Piece,
    /// What the replay got, if it ran to its end.
    pub replayed: Option<&'a Output>,
    given: &'a Written,
    /// The cells that have a value afterwards.
    pub written: Written,
}

pub enum Golden {
    Agreed(Box<Expect>),
    /// The replay got something else, or nothing.
    Disputed,
    /// Nothing in it is the same in every order of the invocations.
    Unordered,
    Unwritten,
}

fn bytes_of(output: &Output) -> &[u8] {
    match &output.contents {
        Contents::Image(pixels) => &pixels.bytes,
        Contents::Buffer { bytes, .. } => bytes,
    }
}

impl<'a> Produced<'a> {
    /// `given` are the cells that the case fills itself. Of the rest, one is unwritten if the
    /// replay left it as poison, unless the application's holds those very bytes. What else the
    /// application's holds proves nothing: on NVIDIA, garbage differs from one read to the next.
    pub fn new(
        resource: &'a Resource,
        level: usize,
        given: &'a Written,
        outputs: &'a [Output],
    ) -> Self {
        let (piece, level) = (&resource.pieces[level], level as u32);
        let replayed = (outputs.iter()).find(|it| it.name == resource.name && it.level == level);
        let is_poison = |bytes: &[u8], at| {
            let cell = piece.grid.bytes(bytes, at..at + 1);
            cell.iter().all(|byte| *byte == bounds::POISON)
        };
        let is_written = |at| {
            given.get(at)
                || !is_poison(replayed.map_or(&[], bytes_of), at)
                || is_poison(&piece.latest, at)
        };
        let written = match given.is_complete() {
            true => given.clone(),
            false => piece.grid.choose(is_written),
        };
        Self {
            given,
            resource,
            level,
            piece,
            replayed,
            written,
        }
    }

    /// The application's contents, with poison where nothing has been written.
    fn expected_bytes(&self) -> Vec<u8> {
        let mut bytes = self.piece.latest.to_vec();
        let cells = bytes.chunks_mut(self.piece.grid.cell_bytes).enumerate();
        for (_, cell) in cells.filter(|(at, _)| !self.written.get(*at)) {
            cell.fill(bounds::POISON);
        }
        bytes
    }

    /// Writes the golden's file into `folder`, if the expectation has one.
    pub fn golden(&self, folder: &Path, has_race: bool) -> Result<Golden> {
        let len = self.piece.grid.len();
        if self.written.count(0..len) == 0 {
            return Ok(Golden::Unwritten);
        }
        let order = if has_race {
            Order::Decisive
        } else {
            self.resource.order
        };
        let is_fixed = match order {
            Order::Irrelevant => true,
            Order::Appends | Order::Tallies => self.resource.stored.is_empty(),
            Order::Decisive => return Ok(Golden::Unordered),
        };
        let Form::Buffer { layout, is_plain } = &self.resource.form else {
            return match is_fixed {
                true => Ok(self.judged(self.save(folder)?)),
                false => Ok(Golden::Unordered),
            };
        };
        if is_fixed {
            return Ok(self.judged(self.save(folder)?));
        }
        // Once a list is full, the order decides which elements got in.
        if order == Order::Appends && *is_plain && self.has_room(layout) {
            let golden = self.judged(self.save(folder)?.any_order());
            if matches!(golden, Golden::Agreed(_)) {
                return Ok(golden);
            }
        }
        Ok(self
            .totals(layout)
            .filter(|_| *is_plain)
            .map_or(Golden::Unordered, |it| self.judged(it)))
    }

    /// Whether the dispatch left the last element as it was.
    fn has_room(&self, layout: &Layout) -> bool {
        let Piece { first, latest, .. } = self.piece;
        let Some(list) = List::of(layout, latest.len()) else {
            return false;
        };
        let last = list.element(list.len.saturating_sub(1));
        self.written.count(last.start / 4..last.end / 4) == 0
            || first.get(last.clone()) == latest.get(last)
    }

    /// The box around the cells that the dispatch filled, or changed.
    pub fn changed(&self) -> Option<Region> {
        let Piece {
            grid,
            first,
            latest,
            ..
        } = self.piece;
        if self.given.is_complete() {
            return grid.difference(first, latest);
        }
        let is_changed = |at| match self.given.get(at) {
            true => grid.bytes(first, at..at + 1) != grid.bytes(latest, at..at + 1),
            false => self.written.get(at),
        };
        grid.boxes(&grid.choose(is_changed), 1).pop()
    }

    /// The members that only atomics change.
    fn totals(&self, layout: &Layout) -> Option<Expect> {
        let (bytes, stored) = (&self.piece.latest, &self.resource.stored);
        let fields = layout.fields().iter().filter(|field| {
            let range = field.offset..field.offset + field.layout.end();
            let is_stored = (stored.iter()).any(|it| it.start < range.end && range.start < it.end);
            let words = range.start / 4..range.end / 4;
            (1..=MOST_SPELT_BYTES).contains(&range.len())
                && !is_stored
                && self.written.count(words.clone()) == words.len()
        });
        let members: Vec<(&str, Value)> = fields
            .map(|field| (&*field.name, field.layout.unpack(bytes, field.offset)))
            .collect();
        (!members.is_empty()).then(|| Expect::values(&self.resource.name, members))
    }

    fn save(&self, folder: &Path) -> Result<Expect> {
        let (name, mut bytes) = (&self.resource.name, self.expected_bytes());
        let path = match &self.resource.form {
            Form::Buffer { layout, .. } => {
                // A block of fixed size takes no more of its buffer than that.
                let replayed = self.replayed.map(|output| bytes_of(output).len());
                bytes.resize(replayed.unwrap_or(bytes.len()), 0);
                check::save_buffer(layout, &bytes, folder, &files::safe_name(name))?.remove(0)
            }
            Form::Image { format, .. } => {
                let pixels = Pixels {
                    format: format.texels(),
                    size: self.piece.grid.size,
                    bytes: bytes.into(),
                };
                let (ending, file) =
                    match picture::png_is_exact(pixels.format) && pixels.size[2] == 1 {
                        true => (
                            "png",
                            picture::encode_golden_png(&pixels, Origin::default())?,
                        ),
                        false => ("npy", Array::from_pixels(&pixels).encode()?),
                    };
                let level = Some(self.level).filter(|level| *level > 0);
                let level = level.map(|level| format!("@{level}")).unwrap_or_default();
                let path = folder.join(format!("{}{level}.{ending}", files::safe_name(name)));
                files::write(&path, &file).map(|()| path)?
            }
        };
        let expect = Expect::golden(name, path).level(self.level);
        Ok(match self.written.is_complete() {
            true => expect,
            false => expect.ignore_unwritten(),
        })
    }

    /// Holds the replay to the expectation, as `glassay test` will. If it fails, it is dropped.
    fn judged(&self, expect: Expect) -> Golden {
        let judge = Judge::default();
        let verdict = match (self.replayed.map(|it| &it.contents), &self.resource.form) {
            (Some(Contents::Buffer { layout, bytes }), _) => {
                Some(check::buffer(&expect, layout, bytes, &judge))
            }
            (
                Some(Contents::Image(pixels)),
                &Form::Image {
                    kind, size, format, ..
                },
            ) => {
                let shape = Shape {
                    kind,
                    format: format.texels(),
                    sampled: format.sampled(),
                    size,
                    levels: self.resource.pieces.len() as u32,
                };
                Some(check::image(&expect, shape, pixels, &judge))
            }
            _ => None,
        };
        if verdict.is_some_and(|verdict| verdict.result.is_ok()) {
            return Golden::Agreed(Box::new(expect));
        }
        discard(&expect);
        Golden::Disputed
    }
}

/// Removes the file of a golden that no case will name, and its folder if that is then empty.
fn discard(expect: &Expect) {
    if let Expected::Golden(path) = &expect.expected {
        // A file that stays does no harm.
        let _ = std::fs::remove_file(path);
        let _ = path.parent().map(std::fs::remove_dir);
    }
}
