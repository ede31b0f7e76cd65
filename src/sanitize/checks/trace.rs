//! No check, but an observer like them: records who stored each texel, for the preview.
//!
//! [`TracedImage`] says what a texel's words are.

use crate::model::TracedImage;
use crate::sanitize::events::{Check, ImageStore};
use crate::sanitize::probes::Probes;

pub struct Trace;

impl Check for Trace {
    fn image_store(&self, store: &ImageStore, probes: &mut Probes) {
        let Some(first) = first_word(store, probes) else {
            return;
        };
        let place = probes.shader.unit.place(&store.call.tokens);
        probes.program.stores.push((place, store.value.ty.scalar));
        let (when, number, value) = (
            store.when,
            probes.program.stores.len(),
            store.value.packed(),
        );
        probes.add(format!(
            "if ({when}) {{
                glassay_put({first}, uvec4(0u, {number}u, glassay_invocation(), 0u));
                glassay_put({first} + 3u, {value});
            }}\n"
        ));
    }
}

/// Marks the texel that was just stored, where `condition` holds.
pub fn flag(store: &ImageStore, condition: &str, flag: u32, probes: &mut Probes) {
    if let Some(first) = first_word(store, probes) {
        probes.add(format!(
            "if ({condition}) glassay_words[{first}] |= {flag}u;\n"
        ));
    }
}

/// `None` if the image is not traced.
fn first_word(store: &ImageStore, probes: &Probes) -> Option<String> {
    let &ImageStore {
        memory, location, ..
    } = store;
    let words = TracedImage::WORDS;
    let is_traced = probes.program.memories[memory].traced;
    is_traced.then(|| format!("glassay_shadow{memory}_trace + ({location}) * {words}u"))
}
