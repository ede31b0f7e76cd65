//! `image-bounds`.

use crate::model::words::{counted, joined, tuple};
use crate::model::{Code, Finding};
use crate::sanitize::events::{Check, TexelAccess};
use crate::sanitize::probes::Probes;

pub struct ImageBounds;

impl Check for ImageBounds {
    fn texel(
        &self,
        &TexelAccess {
            call,
            when,
            slot,
            axes,
            at,
            size,
            level,
            inside,
        }: &TexelAccess,
        probes: &mut Probes,
    ) {
        let function = call.built_in().unwrap_or_default().to_owned();
        let outside = format!("{when} && !{inside} && glassay_asked_for()");
        let values = [
            format!("uvec4(uvec3({at}), uint({level}))"),
            format!("uvec4({size}, 0u)"),
        ];
        probes.check(Code::ImageBounds, &call.tokens, &outside, &values, move |failure, dispatch| {
            let (name, levels, level) =
                (dispatch.resource(slot), dispatch.program.setup.slots[slot].levels, failure.values[3] as i32);
            let (at, size) =
                (tuple(failure.values[..axes].iter().map(|&at| at as i32)), joined(&failure.values[4..][..axes], "x"));
            let example = match level {
                _ if level as u32 >= levels => format!("level {level}, but it has {}", counted(levels, "level")),
                0 => format!("texel {at}, but it is {size}"),
                _ => format!("texel {at} of level {level}, which is {size}"),
            };
            let (effect, help) = match function.as_str() {
                "imageLoad" => ("such a load gives zero", "clamp the coordinates to `imageSize(…) - 1`"),
                _ if level as u32 >= levels => (
                    "such a fetch is undefined",
                    "clamp the level to `textureQueryLevels(…) - 1`, or give the texture more levels",
                ),
                _ if function.starts_with("texel") => {
                    ("such a fetch is undefined", "clamp the coordinates to `textureSize(…) - 1`")
                }
                _ => (
                    "such a store is dropped",
                    "check the coordinates, or return early when they are beyond `imageSize(…)`",
                ),
            };
            let mut finding = Finding::new(
                Code::ImageBounds,
                format!("`{function}` went outside `{name}` {}", counted(failure.count, "time")),
            );
            finding.notes.extend(
                [format!("{}: {example}", failure.first()), effect.to_owned()]
                    .into_iter()
                    .chain(dispatch.grid.inference_note()),
            );
            finding.help(help)
        });
    }
}
