//! The schema of `[[step]]`.

use serde_json::Value;

use super::forms::{
    Entry, Rules, count, defined, either, flag, index, list, list_of, matching, named, names_of,
    number, one_of, one_or_many, table, text, unbounded, up_to,
};
use super::resources::{colour, of_data, of_sampler};
use crate::case::file::keys;
use crate::model::{Barriers, DrawUse, Format, ImageKind, Via};

/// An entry of `each` has the same form, and need not say what kind of step it is.
pub fn step() -> Value {
    table(keys::STEP, of_step)
        .excluding(keys::STEP_KINDS)
        .excluding(keys::EXTENTS)
}

fn of_step(key: &str) -> Entry {
    let two_names = || list_of(2, 2, text());
    Some(match key {
        "barrier" => (
            one_or_many(barrier()),
            "Stands for the application's glMemoryBarrier.",
        ),
        "read" => (
            text(),
            "Stands for the application reading this resource back.",
        ),
        "clear" => (
            either([text(), clear()]),
            "Fills this resource with `fill`, or with 0.",
        ),
        "copy" => (
            either([two_names(), copy()]),
            "Copies one resource to another.",
        ),
        "mipmaps" => (text(), "Makes this image's mip levels from level 0."),
        "swap" => (two_names(), "Exchanges what two names refer to."),
        "expect" => (defined("expectation"), "What must hold at this point."),
        "steps" => (defined("step"), "A group of steps."),
        "upload" => (text(), "Replaces part of this resource."),
        "draw" => (draw(), "Stands for a draw that uses these resources."),
        "finish" => (one_of([true]), "Stands for glFinish."),
        "fence" => (text(), "Stands for glFenceSync, and names the fence."),
        "wait" => (
            text(),
            "Stands for glClientWaitSync on the fence of this name.",
        ),
        "repeat" => (unbounded(), "How many times the step runs."),
        "each" => (
            list(defined("step")),
            "Runs the step once for each entry, with its keys.",
        ),
        "fill" | "value" => (
            either([colour(), flag()]),
            "What `clear` fills the resource with.",
        ),
        "file" => (
            text(),
            "The file that `upload` takes its texels or bytes from.",
        ),
        "offset" => (index(), "The byte at which `upload` starts."),
        "level" => (index(), "The mip level that `upload` writes."),
        "at" => (up_to(3, index()), "The texel at which `upload` starts."),
        "via" => (named(Via::NAMED), "How the application uploads or reads."),
        _ => return of_shader(key).or_else(|| of_data(key)),
    })
}

pub fn of_shader(key: &str) -> Entry {
    let counts = || up_to(3, count());
    Some(match key {
        "shader" => (
            one_or_many(text()),
            "The shader to run, or several files to link.",
        ),
        "defines" => (
            either([
                one_or_many(text()),
                names_of(either([text(), number(), flag()])),
            ]),
            "Macros, such as { N = 64 }.",
        ),
        "include" => (one_or_many(text()), "Folders for #include to search."),
        "version" => (
            either([number(), matching("^\\s*\\d{3}\\b")]),
            "Supplies or replaces #version, such as 450 or \"310 es\".",
        ),
        "local_size" => (
            either([one_of(["auto"]), counts()]),
            "Supplies or replaces the shader's local size.",
        ),
        "group_size" => (
            counts(),
            "The local size of a shader with local_size_variable.",
        ),
        "uniforms" => (
            names_of(defined("value")),
            "The values of uniforms, by name.",
        ),
        "bind" => (
            names_of(either([text(), binding()])),
            "For a name in the shader, the resource that it gets.",
        ),
        "over" => (
            text(),
            "Runs an invocation for each texel or element of this resource.",
        ),
        "threads" => (counts(), "Runs at least so many invocations."),
        "groups" => (counts(), "Runs exactly so many work groups."),
        "indirect" => (
            either([text(), indirect()]),
            "Takes the group counts from this buffer.",
        ),
        _ => return None,
    })
}

fn barrier() -> Value {
    one_of(Barriers::all().names().into_iter().chain(["all".into()]))
}

fn binding() -> Value {
    let entry = |key: &str| {
        Some(match key {
            "image" => (text(), "The image to bind."),
            "buffer" => (text(), "The buffer to bind."),
            "level" => (index(), "The mip level to bind."),
            "layer" => (index(), "The one layer to bind."),
            "format" => (named(Format::NAMED), "The format to bind it with."),
            "view" => (
                table(&[keys::VIEW], of_view),
                "Part of the image, as a texture of its own.",
            ),
            "sampler" => (
                table(&[keys::SAMPLER], of_sampler),
                "Replaces the image's sampler state.",
            ),
            "offset" => (index(), "The first byte of the range to bind."),
            "size" => (count(), "How many bytes to bind."),
            _ => return of_sampler(key),
        })
    };
    table(&[keys::IMAGE_BINDING, keys::BUFFER_BINDING], entry).excluding(&["image", "buffer"])
}

fn of_view(key: &str) -> Entry {
    Some(match key {
        "kind" => (named(ImageKind::NAMED), "The view's kind."),
        "format" => (defined("format"), "Another format of the same size."),
        "level" => (index(), "Its first mip level."),
        "levels" => (count(), "How many mip levels it has."),
        "layer" => (index(), "Its first layer or cube face."),
        "layers" => (count(), "How many layers it has."),
        _ => return None,
    })
}

fn indirect() -> Value {
    let entry = |key: &str| match key {
        "buffer" => Some((text(), "The buffer that holds the three counts.")),
        "offset" => Some((index(), "The byte at which they start.")),
        _ => None,
    };
    table(&[keys::INDIRECT], entry).needing_all(&["buffer"])
}

fn clear() -> Value {
    let entry = |key: &str| match keys::CLEARED.contains(&key) {
        true => Some((text(), "The resource to fill.")),
        false => of_step(key),
    };
    table(&[keys::CLEARED, keys::FILLS], entry).needing_any(keys::CLEARED)
}

fn copy() -> Value {
    let entry = |_: &str| Some((text(), "The name of a resource."));
    table(&[&keys::COPY], entry).needing_all(&keys::COPY)
}

fn draw() -> Value {
    let uses: Vec<&str> = DrawUse::NAMED.iter().map(|(name, _)| *name).collect();
    table(&[&uses], |key| {
        let description = match key.parse::<DrawUse>().ok()?.takes_an_image() {
            true => "The images that the draw uses in this way.",
            false => "The buffers that the draw uses in this way.",
        };
        Some((one_or_many(text()), description))
    })
}
