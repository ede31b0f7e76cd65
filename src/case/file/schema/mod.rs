//! A JSON Schema of case files, with which editors complete and check them.
//!
//! Which keys a table has comes from the reader's own lists, and which names a value can be from
//! the model's enums, so neither can drift. This module adds each key's form and description. The
//! schema takes every file that the reader does. It cannot see that a name is unknown, nor every
//! rule about which keys go together. It is draft 7, the latest that TOML editors all know.

mod expect;
mod forms;
mod resources;
mod steps;

use serde_json::{Value, json};

use self::forms::{
    Entry, Rules, count, defined, either, flag, list, matching, named, names_of, number, one_of,
    one_or_many, table, text,
};
use super::keys;
use crate::model::{Api, Code, Origin};

pub fn schema() -> String {
    let mut root = table(&[keys::CASE, keys::SHARED], top_level).needing_any(&["step", "expect"]);
    root["$schema"] = "http://json-schema.org/draft-07/schema#".into();
    root["title"] = "A glassay case".into();
    root["definitions"] = json!({
        // Each of these three is also a list of itself, which spares an `anyOf` around all of them.
        "step": either([steps::step(), list(defined("step"))]),
        "expectation": either([expect::expectation(), list(defined("expectation"))]),
        "known_failure": either([known_failure(), list(defined("known_failure"))]),
        "format": resources::format(),
        "value": value(),
        "numbers": either([number(), list(defined("numbers"))]),
    });
    // Where a dependency makes serde_json keep the order of insertion, the text stays the same.
    root.sort_all_objects();
    format!("{root:#}\n")
}

fn value() -> Value {
    either([
        number(),
        flag(),
        list(defined("value")),
        names_of(defined("value")),
    ])
}

fn top_level(key: &str) -> Entry {
    Some(match key {
        "images" => (names_of(resources::image()), "The case's images, by name."),
        "buffers" => (
            names_of(resources::buffer()),
            "The case's buffers, by name.",
        ),
        "step" => (defined("step"), "What the case does, in order."),
        "expect" => (
            defined("expectation"),
            "What must hold after the last step.",
        ),
        "api" => (named(Api::NAMED), "Desktop OpenGL or OpenGL ES."),
        "requires" => (
            one_or_many(matching("^(GL|GLES|GLSL) |^!?\\w*_\\w*$")),
            "Extensions, or versions such as \"GL 4.6\". Without them, the case is skipped.",
        ),
        "allow" => (one_or_many(named(Code::NAMED)), "Findings to ignore."),
        "origin" => (
            named(Origin::NAMED),
            "Which row a picture file starts with.",
        ),
        "barriers" => (
            one_of(["auto", "manual"]),
            "\"manual\" checks the case's own barrier steps.",
        ),
        "timeout" => (forms::at_least(0.0), "How many seconds the case may take."),
        "loop_budget" => (count(), "How many loop iterations one invocation may run."),
        "known_failure" => (
            defined("known_failure"),
            "Drivers on which the case may fail.",
        ),
        "sweep" => (
            one_or_many(names_of(json!({}))),
            "Lists of values, which make one case for each combination. \"$NAME\" stands for one.",
        ),
        _ => return steps::of_shader(key),
    })
}

fn known_failure() -> Value {
    let entry = |key: &str| {
        Some(match key {
            "driver" => (
                text(),
                "Part of the driver's vendor, renderer or version, or its name.",
            ),
            "version" | "versions" => (text(), "A range of its releases, such as \">=22.1, <23\"."),
            "reason" => (text(), "Why the case fails there."),
            _ => return None,
        })
    };
    table(&[keys::KNOWN_FAILURE], entry).needing_all(&["driver", "reason"])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn undescribed(form: &Value, found: &mut Vec<String>) {
        assert!(form["allOf"].is_null(), "Taplo completes no key beside it");
        let keys = form["properties"].as_object().into_iter().flatten();
        found.extend(
            keys.filter(|(_, form)| form["description"].is_null())
                .map(|(key, _)| key.clone()),
        );
        let members = form
            .as_object()
            .into_iter()
            .flat_map(|members| members.values());
        for part in members.chain(form.as_array().into_iter().flatten()) {
            undescribed(part, found);
        }
    }

    #[test]
    fn every_key_that_the_reader_takes_is_described() {
        let mut found = Vec::new();
        undescribed(&serde_json::from_str(&schema()).unwrap(), &mut found);
        assert_eq!(found, [""; 0]);
    }
}
