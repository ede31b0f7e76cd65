//! What a run keeps for recordings and the preview: each resource, and the values of uniforms.

use super::Session;
use super::planned::Prepared;
use crate::model::{Case, Layout, Output, Result, TracedImage, Value};
use crate::plan::views::Facts;

impl Session {
    pub(super) fn keep_outputs(&mut self, case: &Case) -> Result<()> {
        let expectations: Vec<_> = case.expectations().collect();
        for name in self
            .resources
            .names()
            .into_iter()
            .map(str::to_owned)
            .collect::<Vec<_>>()
        {
            let id = self.resources.id(&name)?;
            let live = self.resources.live(id);
            let (changed, shape) = (
                live.changed,
                if let Facts::Image { shape, .. } = live.facts {
                    Some(shape)
                } else {
                    None
                },
            );
            if changed && self.settings.saves_images {
                self.require_written(&name, 0)?;
            }
            let live = self.resources.live_mut(id);
            if let Some(trace) =
                self.ledger.outcome.trace.as_mut().filter(|_| {
                    shape.is_some() && (live.traced.is_some() || live.written.is_some())
                })
            {
                let mut traced = live.traced.take().unwrap_or_default();
                traced.texels.resize(
                    live.locations() * TracedImage::WORDS * usize::from(!traced.stores.is_empty()),
                    0,
                );
                trace.images.push(TracedImage {
                    name: name.clone(),
                    written: live.written.clone(),
                    ..traced
                });
            }
            for level in 0..shape.map_or(1, |shape| shape.levels) {
                let own = expectations
                    .iter()
                    .filter(|expect| expect.resource == name && expect.level == level);
                let output = Output {
                    contents: self.read(&name, level)?,
                    name: name.clone(),
                    level,
                    changed,
                    tolerance: own
                        .clone()
                        .filter_map(|expect| expect.tolerance)
                        .next_back(),
                    max_pixels: own
                        .clone()
                        .map(|expect| expect.max_pixels)
                        .max()
                        .unwrap_or(0),
                    any_order: own.clone().any(|expect| expect.any_order),
                    origin: case.rules.origin,
                };
                self.ledger.outcome.outputs.push(output);
            }
        }
        Ok(())
    }
}

/// Lists each active uniform for the preview, with the value that its first dispatch gives it.
pub fn note_uniforms(session: &mut Session, prepared: &Prepared) {
    fn value(prepared: &Prepared, path: &str, layout: &Layout) -> Value {
        match layout {
            Layout::Leaf(leaf) => {
                let set = prepared
                    .uniforms
                    .iter()
                    .rfind(|set| set.name == path)
                    .map(|set| set.bits.clone());
                let initial = || {
                    prepared
                        .built
                        .program
                        .as_ref()
                        .map(|program| program.initial_value(path, leaf.ty))
                        .unwrap_or_default()
                };
                let mut bytes = vec![0; layout.end()];
                leaf.offsets()
                    .zip(set.unwrap_or_else(initial))
                    .for_each(|(offset, bits)| leaf.ty.scalar.write(&mut bytes, offset, bits));
                layout.unpack(&bytes, 0)
            }
            Layout::Array { element, len, .. } => (0..len.unwrap_or(0))
                .map(|index| value(prepared, &format!("{path}[{index}]"), element))
                .collect(),
            Layout::Struct(fields) => Value::table(fields.iter().map(|field| {
                (
                    &*field.name,
                    value(prepared, &format!("{path}.{}", field.name), &field.layout),
                )
            })),
        }
    }
    let Some(trace) = &mut session.ledger.outcome.trace else {
        return;
    };
    for uniform in prepared
        .built
        .interface
        .uniforms
        .iter()
        .filter(|uniform| uniform.active)
    {
        if trace
            .uniforms
            .iter()
            .all(|(name, ..)| *name != uniform.name)
        {
            trace.uniforms.push((
                uniform.name.clone(),
                uniform.layout.clone(),
                value(prepared, &uniform.name, &uniform.layout),
            ));
        }
    }
}
