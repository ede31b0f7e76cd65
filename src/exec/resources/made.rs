//! What is remembered of a resource once it is on the device.

use crate::device::StoredTexels;
use crate::exec::aftermath::Aftermath;
use crate::model::{Place, StepName, TracedImage};
use crate::plan::extent::Grid;
use crate::plan::views::Facts;

pub struct Made {
    pub facts: Facts,
    /// Whether any step may have changed it.
    pub changed: bool,
    /// Whether any of it was given no contents.
    pub began_as_poison: bool,
    /// Whether it is a buffer that the application packed, and glassay did not.
    pub holds_raw_bytes: bool,
    /// Who last stored each texel, for the preview.
    pub traced: Option<TracedImage>,
    /// Who is to blame for a gap in it.
    pub last_writer: Option<LastWriter>,
    pub aftermath: Aftermath,
}

/// The last dispatch that could write a resource.
pub struct LastWriter {
    pub grid: Grid,
    /// That of the variable that the resource was bound to.
    pub declaration: Option<Place>,
    pub step: StepName,
}

impl Made {
    pub fn new(facts: Facts) -> Self {
        Self {
            facts,
            changed: false,
            began_as_poison: false,
            holds_raw_bytes: false,
            traced: None,
            last_writer: None,
            aftermath: Aftermath::default(),
        }
    }

    /// Takes over the texels that one dispatch stored. The rest keep their earlier stores.
    pub fn add_stores(&mut self, fresh: StoredTexels) {
        let traced = self.traced.get_or_insert_default();
        let earlier_stores = traced.stores.len() as u32;
        traced.stores.extend(fresh.stores);
        traced.texels.resize(fresh.texels.len(), 0);
        let kept = traced.texels.chunks_exact_mut(TracedImage::WORDS);
        for (kept, fresh) in kept.zip(fresh.texels.chunks_exact(TracedImage::WORDS)) {
            if fresh[TracedImage::STORE] != 0 {
                kept.copy_from_slice(fresh);
                kept[TracedImage::STORE] += earlier_stores;
            }
        }
    }
}
