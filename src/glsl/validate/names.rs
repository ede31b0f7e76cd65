//! The names that a shader may not declare (GLSL 4.60, sections 3.6 and 3.7).

use std::rc::Rc;

use crate::glsl::dialect::{Dialect, Feature};
use crate::glsl::types::Type;

/// The keywords that are not types, and the words that are set aside, by what makes them so.
const RESERVED: [(Feature, &str); 7] = [
    (
        Feature::ALWAYS,
        "attribute break case centroid const continue default discard do else false flat for \
         highp if in inout invariant layout lowp mediump noperspective out precision return \
         shared smooth struct switch true uniform varying while \
         active asm cast class common enum extern external filter fixed fvec2 fvec3 fvec4 goto \
         half hvec2 hvec3 hvec4 inline input interface long namespace noinline output partition \
         public sampler3DRect short sizeof static superp template this typedef union unsigned \
         using volatile double dvec2 dvec3 dvec4",
    ),
    (Feature::STORAGE_BLOCKS, "buffer"),
    (Feature::IMAGES, "coherent readonly restrict writeonly"),
    (Feature::GPU_SHADER_5, "precise"),
    (Feature("400 300es"), "patch sample subroutine"),
    (Feature("420 300es"), "resource"),
    (
        Feature("300es"),
        "image1D image1DArray imageBuffer sampler1D sampler1DArray sampler2DRect samplerBuffer",
    ),
];

pub fn check(name: &Rc<str>, dialect: &Dialect) -> Result<(), String> {
    let reserves = |(feature, words): &(Feature, &str)| {
        words.split(' ').any(|word| *word == **name) && dialect.has(*feature)
    };
    let is_type = Type::keyword(name).is_some_and(|ty| dialect.has(ty.feature()));
    if is_type || RESERVED.iter().any(reserves) {
        return Err(format!("`{name}` is a reserved word, and cannot be a name"));
    }
    if name.starts_with("gl_") {
        return Err(format!("`{name}` starts with `gl_`, which is reserved"));
    }
    Ok(())
}
