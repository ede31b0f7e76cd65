//! The schema of `[[expect]]`.

use serde_json::{Value, json};

use super::forms::{
    Entry, Rules, at_least, count, defined, either, flag, index, list_of, named, names_of, number,
    one_of, one_or_many, table, text, unbounded, up_to, whole,
};
use super::resources::colour;
use crate::case::file::keys;
use crate::model::Code;

pub fn expectation() -> Value {
    let all = [keys::OF_IMAGE, keys::OF_BUFFER, &[keys::OF_FINDING]].concat();
    let form = table(&all, entry)
        .needing_any(keys::SUBJECTS)
        .excluding(keys::SUBJECTS);
    form.excluding(&["at", "rect"])
        .excluding(keys::IMAGE_COMPARISONS)
        .excluding(keys::BUFFER_COMPARISONS)
}

fn entry(key: &str) -> Entry {
    Some(match key {
        "image" => (text(), "The name of an image."),
        "buffer" => (text(), "The name of a buffer."),
        "finding" => (
            named(Code::NAMED),
            "A finding that must occur, and then fails nothing.",
        ),
        "line" => (count(), "The line on which the finding must be."),
        "golden" => (
            text(),
            "A .png, .exr or .npy file to match, which --bless writes.",
        ),
        "reference" => (text(), "A file to match, which --bless never writes."),
        "value" => (
            colour(),
            "The colour of the texels, as a shader would load it.",
        ),
        "rgba8" => (
            list_of(4, 4, whole(0, 255)),
            "The four bytes that each texel is stored as.",
        ),
        "values" => (
            names_of(defined("value")),
            "The values of members, by name.",
        ),
        "range" => (
            list_of(2, 2, number()),
            "The least and the most that any value may be.",
        ),
        "finite" => (one_of([true]), "No value is NaN or infinite."),
        "sorted" => (
            one_of([json!(true), json!("ascending"), json!("descending")]),
            "The elements are in order.",
        ),
        "sum" => (one_or_many(number()), "What all the values add up to."),
        "permutation_of" => (other(), "It holds that resource's elements, in any order."),
        "equals" => (other(), "It holds what that resource does."),
        "at" => (up_to(3, index()), "Only this texel."),
        "rect" => (
            list_of(4, 4, index()),
            "Only the texels in [x, y, width, height].",
        ),
        "level" => (index(), "This mip level."),
        "layer" => (index(), "Only this layer, slice or cube face."),
        "channels" => (text(), "Only these channels, such as \"rgb\"."),
        "member" => (text(), "Only this member, such as \"items.key\"."),
        "any_order" => (flag(), "The elements of arrays may come in any order."),
        "tolerance" => (
            either([at_least(0.0), table(&[keys::TOLERANCE], of_tolerance)]),
            "How far a value may be off: in stored steps, or as a distance for floats.",
        ),
        "max_pixels" => (index(), "How many texels or scalars may differ."),
        "ignore_unwritten" => (
            flag(),
            "Compares nothing where the golden was never written.",
        ),
        _ => return None,
    })
}

fn other() -> Value {
    either([
        text(),
        table(&[keys::OTHER_IMAGE, keys::OTHER_BUFFER], entry).needing_any(&["image", "buffer"]),
    ])
}

fn of_tolerance(key: &str) -> Entry {
    Some(match key {
        "abs" => (
            at_least(0.0),
            "A distance between values as a shader loads them.",
        ),
        "rel" => (at_least(0.0), "A fraction of the expected value."),
        "ulp" => (unbounded(), "Units in the last place."),
        _ => return None,
    })
}
