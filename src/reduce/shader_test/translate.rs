//! Puts a reduced case file into piglit's terms.

use super::script;
use super::support::cannot;
use crate::model::{Api, Image, Result, Swizzle};
use crate::reduce::draft::Draft;
use crate::reduce::judge::Judge;

/// The text of the `.shader_test`, or why there can be none.
pub fn translated(draft: &Draft, judge: &mut Judge) -> Result<String> {
    let listings: Vec<_> = draft.used_sources().collect();
    let ([listing], Some(shader)) = (&listings[..], draft.case.shaders().next()) else {
        return Err(cannot("more than one shader"));
    };
    let is_plain =
        |image: &Image| image.sampled.is_none() && image.sampling.swizzle == Swizzle::default();
    if !draft.case.images.iter().all(|(_, image)| is_plain(image)) {
        return Err(cannot("a swizzle, or a format that can only be sampled"));
    }
    let mut unit = listing.unit.clone();
    let commands = match judge.worker().interface(&draft.runnable_shader(shader)) {
        Ok(interface) => {
            // piglit has no `local_size = "auto"`.
            if let (Some(size), None) = (interface.local_size, &listing.module.local_size_at) {
                unit.declare_local_size(size);
            }
            let initial = judge.before_steps(draft)?.outputs;
            script::commands(&draft.case.steps, &interface, &initial)?
        }
        // A shader that does not build needs no more than this to fail.
        Err(_) => vec!["link success".to_owned()],
    };

    let version = unit.version_number();
    let context = match draft
        .case
        .api
        .unwrap_or(judge.worker().driver()?.identity.api())
    {
        Api::Gl => "GL >= 4.3\nGLSL",
        Api::Gles => "GL ES >= 3.1\nGLSL ES",
    };
    let (major, minor) = (version / 100, version % 100);
    let mut text = format!("[require]\n{context} >= {major}.{minor:02}\n");
    for requirement in &draft.case.requires {
        let requirement = requirement.replacen(' ', " >= ", 1);
        text += &format!("{}\n", requirement.replace("GLES >=", "GL ES >="));
    }
    text += &format!("\n[compute shader]\n{}", unit.plain_listing());
    text += &format!("\n[test]\n{}\n", commands.join("\n"));
    Ok(text)
}
