//! Causes of a failed compile that drivers word badly, or that only glassay can cure.

use super::token::Token;
use super::unit::Unit;
use crate::model::Driver;

/// Advice for a source that asks for a GLSL that the driver does not have.
pub fn version(unit: &Unit, driver: &Driver) -> Option<String> {
    let (asked, supported) = (unit.version_number(), driver.glsl_version);
    if driver.is_es() {
        return (!unit.is_es() || asked > supported).then(|| {
            format!(
                "help: this is OpenGL ES, whose GLSL here stops at `#version {supported} es`; \
                 `api = \"gl\"` at the top of a case runs it on desktop GL"
            )
        });
    }
    (!unit.is_es() && asked > supported && asked <= 460).then(|| {
        format!(
            "help: the driver's GLSL stops at {supported}; unless the shader needs what {asked} \
             adds, give the step `version = {supported}`, or pass `--glsl-version {supported}`"
        )
    })
}

/// Advice for Vulkan's dialect, and for characters that a word processor leaves.
pub fn foreign_text(unit: &Unit) -> Option<String> {
    unit.tokens
        .array_windows()
        .find_map(|[before, token, after]| {
            let (text, line) = (&token.text, || unit.sources.line(token.span));
            if !text.is_ascii() && !text.starts_with('"') {
                let code = u32::from(text.chars().next()?);
                return Some(format!(
                    "help: {} has the character U+{code:04X} outside a comment",
                    line()
                ));
            }
            let cure = cure_for_vulkan(before, token, after)?;
            Some(format!(
                "help: `{text}` at {} is Vulkan-only GLSL; for OpenGL, {cure}",
                line()
            ))
        })
}

fn cure_for_vulkan(before: &Token, token: &Token, after: &Token) -> Option<&'static str> {
    let is_in_list = before.is("(") || before.is(",");
    Some(match &*token.text {
        "push_constant" if is_in_list => "use a uniform block, or plain uniforms",
        "set" if is_in_list && after.is("=") => {
            "remove it, and give each resource its own `binding`"
        }
        "constant_id" | "local_size_x_id" | "local_size_y_id" | "local_size_z_id"
            if after.is("=") =>
        {
            "use a macro"
        }
        "texture2D" | "texture3D" | "sampler" if before.is("uniform") => {
            "use a combined sampler, such as `sampler2D`"
        }
        _ => return None,
    })
}
