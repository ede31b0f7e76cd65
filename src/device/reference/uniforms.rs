//! The uniforms that are in no block, laid out one after another in a memory of their own.

use std::collections::HashMap;

use super::machine::memory::Words;
use crate::glsl::ast::{StmtKind, Storage};
use crate::glsl::constant;
use crate::glsl::declared::tight;
use crate::model::interface::root_of;
use crate::model::{Layout, Numeric, Result, UniformValue, unsupported};
use crate::sanitize::Shader;

/// The bytes that they may take together. Any driver's limit is far lower.
const MOST_BYTES: usize = 1 << 24;

#[derive(Default)]
pub struct Uniforms {
    /// The offset and the layout of each, by name.
    all: HashMap<String, (usize, Layout)>,
    /// As their initialisers leave them.
    bytes: Vec<u8>,
}

impl Uniforms {
    pub fn of(Shader { unit, module, .. }: Shader) -> Result<Self> {
        let declared = module.globals().flat_map(|global| match &global.kind {
            StmtKind::Declare(variables) => &variables[..],
            _ => &[],
        });
        let mut uniforms = Self::default();
        for (id, initialiser) in declared {
            let variable = &module.variables[*id];
            let layout = tight(&variable.ty).filter(|_| variable.storage == Storage::Uniform);
            let Some(layout) = layout else { continue };
            let refusal = |what| {
                let place = unit.place(&(variable.token..variable.token + 1));
                unsupported!("the reference executor does not support {what}").at(&place)
            };
            let start = uniforms.bytes.len();
            let end = start.saturating_add(layout.end());
            if end > MOST_BYTES {
                return Err(refusal("more than 16 MiB of uniforms"));
            }
            uniforms.bytes.resize(end, 0);
            if let Some(initialiser) = initialiser {
                let value = constant::evaluate(module, initialiser);
                let value =
                    value.ok_or_else(|| refusal("an initialiser that it cannot evaluate"))?;
                let mut numbers = value.iter();
                layout.for_each_scalar(start, end, &mut |offset, scalar| {
                    let bits = numbers.next().map_or(0, |number| number.bits());
                    scalar.write(&mut uniforms.bytes, offset, bits);
                });
            }
            uniforms
                .all
                .insert(variable.name.to_string(), (start, layout));
        }
        Ok(uniforms)
    }

    pub fn offset_of(&self, name: &str) -> usize {
        self.all.get(name).map_or(0, |(offset, _)| *offset)
    }

    /// The offset of each component of a uniform, or of a part such as `lights[1].colour`.
    fn components(&self, path: &str, ty: Numeric) -> impl Iterator<Item = usize> + use<> {
        let root = root_of(path);
        let start = self
            .all
            .get(root)
            .and_then(|(start, layout)| Some(start + layout.resolve(&path[root.len()..])?.0));
        let from = move |start| (0..ty.components()).map(move |at| start + at * ty.scalar.bytes());
        start.into_iter().flat_map(from)
    }

    pub fn initial_value(&self, path: &str, ty: Numeric) -> Vec<u64> {
        self.components(path, ty)
            .filter_map(|offset| ty.scalar.read(&self.bytes, offset))
            .collect()
    }

    /// The memory for one dispatch.
    pub fn with(&self, values: &[UniformValue]) -> Words {
        let words = Words::filled(self.bytes.len() / 4, 0);
        words.write_bytes(0, &self.bytes);
        for UniformValue { name, ty, bits } in values {
            for (offset, bits) in self.components(name, *ty).zip(bits) {
                words.write_bytes(offset, &bits.to_le_bytes()[..ty.scalar.bytes()]);
            }
        }
        words
    }
}
