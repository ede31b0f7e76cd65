//! No check, but an observer like them: records who stored each texel, for the preview.

use crate::model::TracedImage;
use crate::sanitize::events::{Check, ImageStore};
use crate::sanitize::probes::Probes;

pub struct Trace;

impl Check for Trace {
    fn image_store(&self, store: &ImageStore, probes: &mut Probes) {
        if let Some(at) = first_word(store, probes) {
            probes
                .program
                .stores
                .push((probes.unit.place(&store.call.tokens), store.value.ty.scalar));
            let (when, site, value) = (
                store.when,
                probes.program.stores.len(),
                store.value.packed(),
            );
            probes.add(format!("if ({when}) {{\nglassay_put({at}, uvec4(0u, {site}u, glassay_invocation(), 0u));\nglassay_put({at} + 3u, {value});\n}}\n"));
        }
    }
}

fn first_word(
    &ImageStore {
        memory, location, ..
    }: &ImageStore,
    probes: &Probes,
) -> Option<String> {
    probes.program.memories[memory].traced.then(|| {
        format!(
            "glassay_shadow{memory}_trace + ({location}) * {}u",
            TracedImage::WORDS
        )
    })
}

/// Marks the texel that was just stored, where `condition` holds.
pub fn flag(store: &ImageStore, condition: &str, flag: u32, probes: &mut Probes) {
    if let Some(at) = first_word(store, probes) {
        probes.add(format!(
            "if ({condition}) glassay_words[{at}] |= {flag}u;\n"
        ));
    }
}
