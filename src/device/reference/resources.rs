//! Images and buffers in the CPU's memory, and the changes to them that no shader makes.
//!
//! An image's levels follow each other, each as `Pixels` has it.

use super::machine::memory::Words;
use super::mipmaps;
use crate::device::job::ResourceId;
use crate::device::traits::Change;
use crate::model::region::linear;
use crate::model::{Contents, Pixels, Region, Result, SampledFormat, Shape, unsupported};
use crate::plan::views::Facts;

pub struct Resource {
    pub facts: Facts,
    pub words: Words,
}

/// By id. Resources are made in any order, so there may be holes.
#[derive(Default)]
pub struct Resources(Vec<Option<Resource>>);

impl Resources {
    pub fn make(&mut self, id: ResourceId, facts: &Facts) -> Result<()> {
        if let Facts::Image {
            shape: Shape {
                sampled: Some(format),
                ..
            },
            ..
        } = facts
            && format.is_lossy()
        {
            return Err(unsupported!(
                "the reference executor does not support compressed or packed formats, such as \
                 {format}"
            ));
        }
        let words = Words::filled(facts.bytes().div_ceil(4) as usize, 0);
        self.0.resize_with(self.0.len().max(id + 1), || None);
        self.0[id] = Some(Resource {
            facts: facts.clone(),
            words,
        });
        Ok(())
    }

    pub fn get(&self, id: ResourceId) -> &Resource {
        self.0[id]
            .as_ref()
            .expect("exec makes a resource before it uses it")
    }

    pub fn change(&self, id: ResourceId, change: Change) {
        let resource = self.get(id);
        let (words, len) = (&resource.words, resource.facts.bytes() as usize);
        match (change, &resource.facts) {
            (Change::CopyFrom(source), _) => resource.copy_from(self.get(source)),
            (Change::WriteBytes { offset, bytes }, _) => words.write_bytes(offset, bytes),
            (Change::FillFrom { offset, byte }, _) => {
                for index in offset / 4..len.div_ceil(4) {
                    words.set(index, u32::from_le_bytes([byte; 4]));
                }
            }
            (Change::WriteLevel { level, texels }, Facts::Image { shape, .. }) => {
                words.write_bytes(level_bytes(shape, level).start, texels);
            }
            (
                Change::WriteRegion {
                    level,
                    region,
                    texels,
                },
                Facts::Image { shape, .. },
            ) => {
                let row_bytes = region.size[0] as usize * shape.format.texel_bytes();
                for (row, texels) in texels.chunks(row_bytes.max(1)).enumerate() {
                    words.write_bytes(byte_of(shape, level, region.row(row)), texels);
                }
            }
            (Change::FillLevel { level, texel }, Facts::Image { shape, .. }) => {
                let size = shape.level_size(level);
                let (whole, texels) = (Region::whole(size), texel.repeat(size[0] as usize));
                for row in 0..whole.rows() {
                    words.write_bytes(byte_of(shape, level, whole.row(row)), &texels);
                }
            }
            (Change::Mipmaps, Facts::Image { shape, .. }) => {
                let mut above = resource.pixels(shape, 0);
                for level in 1..shape.levels {
                    above = mipmaps::halve(&above, shape, level);
                    words.write_bytes(level_bytes(shape, level).start, &above.bytes);
                }
            }
            _ => unreachable!("exec chooses a change by the kind of the resource"),
        }
    }
}

impl Resource {
    pub fn read(&self, level: u32) -> Result<Contents> {
        Ok(match &self.facts {
            Facts::Buffer { len, layout, .. } => Contents::Buffer {
                layout: layout.clone(),
                bytes: self.words.bytes(0, *len).into(),
            },
            Facts::Image { shape, .. } => {
                // This refuses a level that the image does not have.
                shape.view(level, None)?;
                Contents::Image(self.pixels(shape, level))
            }
        })
    }

    fn pixels(&self, shape: &Shape, level: u32) -> Pixels {
        let range = level_bytes(shape, level);
        let (format, mut bytes) = (shape.format, self.words.bytes(range.start, range.len()));
        if shape.sampled.is_some_and(SampledFormat::lacks_alpha) {
            let (opaque, alpha) = (format.texel([1.0; 4]), format.texel_bytes() / 4 * 3);
            for texel in bytes.chunks_mut(format.texel_bytes()) {
                texel[alpha..].copy_from_slice(&opaque[alpha..]);
            }
        }
        Pixels {
            format,
            size: shape.level_size(level),
            bytes: bytes.into(),
        }
    }

    /// Two images are of one size, but one may have more levels.
    fn copy_from(&self, source: &Self) {
        let len = self.facts.bytes().min(source.facts.bytes()) as usize;
        self.words.write_bytes(0, &source.words.bytes(0, len));
    }
}

fn byte_of(shape: &Shape, level: u32, at: [u32; 3]) -> usize {
    (shape.level_start(level) + linear(shape.level_size(level), at)) * shape.format.texel_bytes()
}

fn level_bytes(shape: &Shape, level: u32) -> std::ops::Range<usize> {
    byte_of(shape, level, [0; 3])..byte_of(shape, level + 1, [0; 3])
}
