//! One layer of one level of an image, with its golden and all that is known of its texels.
//!
//! A [`Snapshot`] is all that a run gave. A [`Scene`] is cut from it whenever the selection
//! changes, so that drawing and hovering only look things up.

use std::sync::{Arc, OnceLock};

use rayon::prelude::*;

use super::look::{Look, Mark};
use super::subject::Golden;
use crate::check;
use crate::model::pixels::show_stored;
use crate::model::region::{coordinates, linear, show_coordinates};
use crate::model::words::{joined, tuple};
use crate::model::{
    Class, Contents, Origin, Output, Pixels, Region, Tolerance, Trace, TracedImage,
};

/// Every resource after one run.
#[derive(Default)]
pub struct Snapshot {
    pub outputs: Vec<Output>,
    trace: Trace,
}

impl Snapshot {
    /// A run with no trace reads no goldens, so it keeps the earlier ones.
    pub fn followed_by(&self, outputs: Vec<Output>, trace: Option<Trace>) -> Self {
        let trace = trace.unwrap_or_else(|| Trace {
            goldens: self.trace.goldens.clone(),
            ..Trace::default()
        });
        Self { outputs, trace }
    }

    pub fn levels<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Output> {
        self.outputs
            .iter()
            .filter(move |output| output.name == name)
    }

    pub fn names(&self) -> Vec<&str> {
        self.outputs
            .iter()
            .filter(|output| output.level == 0)
            .map(|output| &*output.name)
            .collect()
    }

    /// What the user most likely came for: something written, an image, and one with a golden.
    pub fn foremost(&self, goldens: &[Golden]) -> Option<&Output> {
        self.outputs.iter().min_by_key(|output| {
            let has_golden = goldens.iter().any(|golden| golden.resource == output.name);
            (
                !output.changed,
                !matches!(output.contents, Contents::Image(_)),
                !has_golden,
            )
        })
    }

    /// The golden of a level, if it has that level's size and format.
    fn golden(&self, output: &Output, level: &Pixels) -> Option<&Pixels> {
        let mut goldens = self.trace.goldens.iter();
        let (.., golden) = goldens.find(|(name, number, golden)| {
            let is_its_own = *name == output.name && *number == output.level;
            is_its_own && golden.size == level.size && golden.format == level.format
        })?;
        Some(golden)
    }

    /// The texels in an image's levels before this one.
    fn texels_before(&self, output: &Output) -> usize {
        let texels = |earlier: &Output| match &earlier.contents {
            Contents::Image(pixels) if earlier.level < output.level => {
                Region::whole(pixels.size).count()
            }
            _ => 0,
        };
        self.levels(&output.name).map(texels).sum()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    Actual,
    Golden,
    Difference,
}

pub struct Scene {
    pub snapshot: Arc<Snapshot>,
    /// The layer alone, as are `golden` and `difference`.
    pub actual: Pixels,
    pub golden: Option<Pixels>,
    difference: OnceLock<Pixels>,
    tolerance: Option<Tolerance>,
    origin: Origin,
    pub level_size: [u32; 3],
    layer: u32,
    /// The image's place in the trace, and the layer's first texel in that.
    traced: Option<(usize, usize)>,
    /// The bits of each texel's [`Mark`]s.
    marks: Vec<u8>,
    pub mark_counts: [usize; 4],
}

impl Scene {
    /// `None` for a buffer.
    pub fn new(snapshot: &Arc<Snapshot>, output: &Output, layer: u32) -> Option<Self> {
        let Contents::Image(level) = &output.contents else {
            return None;
        };
        let layer = layer.min(level.size[2] - 1);
        let region = Region {
            start: [0, 0, layer],
            size: [level.size[0], level.size[1], 1],
        };
        let first = snapshot.texels_before(output) + linear(level.size, region.start);
        let images = &snapshot.trace.images;
        let traced = images.iter().position(|image| image.name == output.name);
        let actual = level.crop(region);
        let marks = marks(&actual, traced.map(|index| &images[index]), first);
        let marked: Vec<u8> = marks.iter().copied().filter(|bits| *bits != 0).collect();
        Some(Self {
            snapshot: snapshot.clone(),
            actual,
            golden: snapshot
                .golden(output, level)
                .map(|golden| golden.crop(region)),
            difference: OnceLock::new(),
            tolerance: output.tolerance,
            origin: output.origin,
            level_size: level.size,
            layer,
            traced: traced.map(|index| (index, first)),
            mark_counts: Mark::ALL
                .map(|mark| marked.iter().filter(|bits| *bits & mark.bit() != 0).count()),
            marks,
        })
    }

    pub fn size(&self) -> egui::Vec2 {
        egui::vec2(self.actual.size[0] as f32, self.actual.size[1] as f32)
    }

    /// Turns a row counted from the top of the screen into a y coordinate, and back.
    pub fn flip(&self, row: u32) -> u32 {
        if self.origin == Origin::BottomLeft {
            (self.actual.size[1] - 1).saturating_sub(row)
        } else {
            row
        }
    }

    /// The coordinates of the texel in a column and a row.
    pub fn texel(&self, [column, row]: [u32; 2]) -> [u32; 3] {
        [column, self.flip(row), self.layer]
    }

    /// What to draw for a side, and how. With no golden, every side is the actual image.
    pub fn side(&self, side: Side, look: Look) -> (&Pixels, Look) {
        match (side, &self.golden) {
            (Side::Golden, Some(golden)) => (golden, look),
            (Side::Difference, Some(golden)) => {
                let compare = || check::difference(&self.actual, golden, self.tolerance);
                (self.difference.get_or_init(compare), Look::PLAIN)
            }
            _ => (&self.actual, look),
        }
    }

    /// The marks of all the texels in a square, so that none is lost when the picture is small.
    pub fn marks_in(&self, [column, row]: [u32; 2], side: u32) -> u8 {
        let [width, height, _] = self.actual.size;
        let rows = (row..height.min(row + side))
            .map(|row| linear(self.actual.size, [column, self.flip(row), 0]));
        let runs = rows.flat_map(|start| &self.marks[start..][..side.min(width - column) as usize]);
        runs.fold(0, |all, bits| all | bits)
    }

    fn trace(&self) -> Option<(&TracedImage, usize)> {
        self.traced
            .map(|(index, first)| (&self.snapshot.trace.images[index], first))
    }

    /// The local size of the last dispatch that stores to the image.
    pub fn local_size(&self) -> Option<[u32; 3]> {
        Some(self.trace()?.0.stores.last()?.local_size)
    }

    /// The store that wrote a texel last, its invocation, and the value that it was given.
    fn describe_writer(&self, index: usize) -> Option<Vec<(&'static str, String)>> {
        let (image, first) = self.trace()?;
        let words = image.texels.chunks(TracedImage::WORDS).nth(first + index)?;
        let [_, store, invocation, given @ ..] = words else {
            return None;
        };
        let store = image.stores.get(store.checked_sub(1)? as usize)?;
        let invocation = coordinates(store.threads, *invocation as usize);
        let given = given.iter().take(self.actual.format.channels());
        let given = given.map(|&bits| store.scalar.decode(bits.into()));
        let group = tuple((0..3).map(|i| invocation[i] / store.local_size[i].max(1)));
        let local = tuple((0..3).map(|i| invocation[i] % store.local_size[i].max(1)));
        let mut lines = vec![
            ("unclamped", tuple(given)),
            ("invocation", tuple(invocation)),
            ("work group", format!("{group}, local {local}")),
            ("written at", store.place.to_string()),
        ];
        if let Some(line) = &store.place.excerpt {
            let source = [&*line.before, &line.marked, &line.after].concat();
            lines.push(("", shortened(source.trim())));
        }
        Some(lines)
    }

    /// What hovering over a column and row says, as labels and their texts.
    pub fn describe(&self, [column, row]: [u32; 2]) -> Vec<(&'static str, String)> {
        let at = [column, self.flip(row), 0];
        let index = linear(self.actual.size, at);
        let texel = show_coordinates(self.level_size, [at[0], at[1], self.layer]);
        let mut lines = vec![("texel", texel), ("stored", show_value(&self.actual, at))];
        if let Some(golden) = &self.golden {
            lines.push(("golden", show_value(golden, at)));
        }
        lines.extend(self.describe_writer(index).unwrap_or_default());
        if self.marks[index] != 0 {
            let names = Mark::among(self.marks[index]).map(Mark::name);
            lines.push(("flagged", joined(names, ", ")));
        }
        lines
    }
}

/// A texel as it is stored, and as a shader loads it where that differs.
fn show_value(pixels: &Pixels, at: [u32; 3]) -> String {
    let format = pixels.format;
    let stored = show_stored(format, pixels.run(at, 1));
    if !matches!(format.class(), Class::Unorm | Class::Snorm) {
        return stored;
    }
    let loaded = pixels.load(at).map(|value| format!("{value:.3}"));
    format!("{stored} = {}", tuple(&loaded[..format.channels()]))
}

fn shortened(line: &str) -> String {
    const WIDTH: usize = 80;
    line.char_indices()
        .nth(WIDTH)
        .map_or_else(|| line.to_owned(), |(end, _)| format!("{}…", &line[..end]))
}

/// The marks of each texel. `first` is the index in `traced` of the first of them.
fn marks(pixels: &Pixels, traced: Option<&TracedImage>, first: usize) -> Vec<u8> {
    let format = pixels.format;
    if traced.is_none() && format.class() != Class::Float {
        return vec![0; Region::whole(pixels.size).count()];
    }
    let of = |(index, texel): (usize, &[u8])| {
        let flags = traced
            .and_then(|image| image.texels.get((first + index) * TracedImage::WORDS))
            .map_or(0, |word| *word);
        let written = traced
            .and_then(|image| image.written.as_ref())
            .is_none_or(|written| written.get(first + index));
        let holds_nan =
            format.class() == Class::Float && format.load(texel).iter().any(|value| value.is_nan());
        let bit = |mark: Mark, applies: bool| if applies { mark.bit() } else { 0 };
        bit(Mark::Nan, holds_nan || flags & TracedImage::NAN != 0)
            | bit(Mark::Raced, flags & TracedImage::RACED != 0)
            | bit(Mark::Unwritten, !written)
            | bit(Mark::Clamped, flags & TracedImage::CLAMPED != 0)
    };
    pixels
        .bytes
        .par_chunks(format.texel_bytes())
        .enumerate()
        .map(of)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Format, Place, Scalar, Store, Written};

    /// Layer 1 of level 1 of an 8x8x2 array. Only its texel (3, 0) has been written, with 2.5.
    fn scene(origin: Origin) -> Scene {
        let level = |level: u32| Output {
            name: "target".into(),
            level,
            contents: Contents::Image(Pixels::from_fn(
                Format::R8,
                [8 >> level, 8 >> level, 2],
                |[.., z]| [z.into(); 4],
            )),
            changed: true,
            tolerance: None,
            max_pixels: 0,
            any_order: false,
            origin,
        };
        let (texels, index) = (128 + 32, 128 + 16 + 3);
        let mut words = vec![0; texels * TracedImage::WORDS];
        words[index * TracedImage::WORDS..][..4].copy_from_slice(&[
            TracedImage::CLAMPED,
            1,
            19,
            2.5f32.to_bits(),
        ]);
        let mut written = Written::nothing(texels);
        written.set(index..index + 1, true);
        let store = Store {
            place: Place::new("a.comp", 7),
            scalar: Scalar::Float,
            local_size: [2, 2, 1],
            threads: [4, 4, 2],
        };
        let image = TracedImage {
            name: "target".into(),
            texels: words,
            stores: vec![store],
            written: Some(written),
        };
        let trace = Trace {
            images: vec![image],
            ..Trace::default()
        };
        let snapshot = Arc::new(Snapshot {
            outputs: vec![level(0), level(1)],
            trace,
        });
        Scene::new(&snapshot, &snapshot.outputs[1], 1).unwrap()
    }

    #[test]
    fn a_texel_names_its_writer_in_any_level_and_layer() {
        let lines = scene(Origin::BottomLeft)
            .describe([3, 3])
            .into_iter()
            .map(|(label, text)| format!("{label} {text}"));
        assert_eq!(
            joined(lines, "\n"),
            "texel (3, 0, 1)\nstored (255) = (1.000)\nunclamped (2.5)\ninvocation (3, 0, 1)\n\
             work group (1, 0, 1), local (1, 0, 0)\nwritten at a.comp:7\nflagged clamped"
        );
    }

    #[test]
    fn a_lone_mark_survives_zooming_out() {
        let scene = scene(Origin::TopLeft);
        assert_eq!(scene.mark_counts, [0, 0, 15, 1]);
        let clamped = [[0, 0], [2, 0], [2, 2]]
            .map(|corner| scene.marks_in(corner, 2) & Mark::Clamped.bit() != 0);
        assert_eq!(clamped, [false, true, false]);
    }
}
