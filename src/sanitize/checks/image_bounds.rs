//! `image-bounds`: a load, store, atomic or fetch outside an image.
//!
//! GL makes most of these harmless, so it is a warning. The invocations that only round a dispatch
//! up to whole groups are glassay's own doing, and are passed over.

use crate::glsl::ast::Expr;
use crate::model::words::{counted, joined, tuple};
use crate::model::{Code, Finding};
use crate::sanitize::events::{Check, TexelAccess};
use crate::sanitize::instrumented::{DispatchInfo, Explain, Failure};
use crate::sanitize::probes::Probes;

pub struct ImageBounds;

impl Check for ImageBounds {
    fn texel(&self, access: &TexelAccess, probes: &mut Probes) {
        let &TexelAccess {
            call,
            when,
            slot,
            axes,
            at,
            size,
            level,
            inside,
        } = access;
        let is_outside = format!("{when} && !{inside} && glassay_asked_for()");
        let values = [
            format!("uvec4(uvec3({at}), uint({level}))"),
            format!("uvec4({size}, 0u)"),
        ];

        let explain = wording(call, slot, axes);
        probes.check(
            Code::ImageBounds,
            &call.tokens,
            &is_outside,
            &values,
            explain,
        );
    }
}

/// Its values are the coordinates and the level, and then the size of that level.
pub fn wording(call: &Expr, slot: usize, axes: usize) -> impl Explain + use<> {
    let function = call.built_in().unwrap_or_default().to_owned();
    let tokens = call.tokens.clone();
    move |failure: &Failure, dispatch: &DispatchInfo| {
        let levels = dispatch.program.setup.slots[slot].levels;
        let level = failure.values[3] as i32;
        let lacks_level = level as u32 >= levels;
        let at = tuple(failure.values[..axes].iter().map(|&at| at as i32));
        let size = joined(&failure.values[4..][..axes], "x");
        let example = match level {
            _ if lacks_level => {
                format!("level {level}, but it has {}", counted(levels, "level"))
            }
            0 => format!("texel {at}, but it is {size}"),
            _ => format!("texel {at} of level {level}, which is {size}"),
        };
        let (effect, help) = effect_and_help(&function, lacks_level);
        let (name, times) = (dispatch.resource(slot), counted(failure.count, "time"));
        let message = format!("`{function}` went outside `{name}` {times}");
        let mut finding = Finding::new(Code::ImageBounds, message)
            .about(name)
            .note(format!("{}: {example}", failure.first()))
            .note(effect)
            .help(dispatch.id_uses().misuse(&tokens).unwrap_or(help.into()));
        finding.notes.extend(dispatch.grid.inference_note());
        finding
    }
}

fn effect_and_help(function: &str, lacks_level: bool) -> (&'static str, &'static str) {
    match function {
        "imageLoad" => (
            "such a load gives zero",
            "clamp the coordinates to `imageSize(…) - 1`",
        ),
        _ if lacks_level => (
            "such a fetch is undefined",
            "clamp the level to `textureQueryLevels(…) - 1`, or give the texture more levels",
        ),
        "texelFetch" | "texelFetchOffset" => (
            "such a fetch is undefined",
            "clamp the coordinates to `textureSize(…) - 1`",
        ),
        _ => (
            "such a store is dropped",
            "check the coordinates, or return early when they are beyond `imageSize(…)`",
        ),
    }
}
