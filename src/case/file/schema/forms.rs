//! The shapes that a value in a case file can have, as pieces of JSON Schema.
//!
//! Each stands for one of the ways in which `Node` reads a value. In a file with a sweep, any value
//! may also be a string that names one of the sweep's, so every form takes a string with a `$`.

use std::collections::BTreeSet;

use serde_json::{Map, Value, json};

use crate::model::words::joined;

const SWEPT: &str = "\\$";

/// A form of a type that is no string. `pattern` says nothing about other types.
fn typed(name: &str, mut form: Value) -> Value {
    form["type"] = json!([name, "string"]);
    form["pattern"] = SWEPT.into();
    form
}

/// Forms of different types become one where they can. A validator then points at the very key
/// that is wrong, whereas under `anyOf` it can only say that nothing fits the whole.
pub fn either<const N: usize>(forms: [Value; N]) -> Value {
    merged(&forms).unwrap_or_else(|| json!({ "anyOf": forms.to_vec() }))
}

/// Every keyword here bears on one type alone, and only strings are common to several forms.
fn merged(forms: &[Value]) -> Option<Value> {
    let (mut all, mut types, mut patterns) = (Map::new(), Vec::new(), Vec::new());
    for form in forms {
        for name in form["type"]
            .as_array()?
            .iter()
            .filter(|name| *name != "string")
        {
            if types.contains(name) {
                return None;
            }
            types.push(name.clone());
        }
        patterns.push(form["pattern"].as_str());
        all.extend(form.as_object()?.clone());
    }
    types.push("string".into());
    all.insert("type".into(), types.into());
    match patterns.into_iter().collect::<Option<BTreeSet<&str>>>() {
        Some(patterns) => all.insert("pattern".into(), joined(patterns, "|").into()),
        None => all.remove("pattern"),
    };
    Some(all.into())
}

/// One of the schema's `definitions`.
pub fn defined(name: &str) -> Value {
    json!({ "$ref": format!("#/definitions/{name}") })
}

pub fn text() -> Value {
    json!({ "type": ["string"] })
}

pub fn matching(pattern: &str) -> Value {
    json!({ "type": ["string"], "pattern": format!("{pattern}|{SWEPT}") })
}

pub fn one_of<T: Into<Value>>(choices: impl IntoIterator<Item = T>) -> Value {
    let choices: Value = choices.into_iter().collect();
    either([
        json!({ "enum": choices }),
        json!({ "type": "string", "pattern": SWEPT }),
    ])
}

/// The names of one of the model's enums.
pub fn named<T>(names: &[(&str, T)]) -> Value {
    one_of(names.iter().map(|(name, _)| *name))
}

pub fn flag() -> Value {
    typed("boolean", json!({}))
}

/// JSON has no `inf` or `nan`, so editors give a validator `null` for them. TOML has no other.
pub fn number() -> Value {
    json!({ "type": ["number", "null", "string"], "pattern": SWEPT })
}

pub fn at_least(least: f64) -> Value {
    let mut form = number();
    form["minimum"] = least.into();
    form
}

pub fn whole(least: u64, most: u64) -> Value {
    typed("integer", json!({ "minimum": least, "maximum": most }))
}

pub fn index() -> Value {
    whole(0, u32::MAX.into())
}

pub fn count() -> Value {
    whole(1, u32::MAX.into())
}

pub fn unbounded() -> Value {
    typed("integer", json!({ "minimum": 0 }))
}

pub fn list(item: Value) -> Value {
    typed("array", json!({ "items": item }))
}

pub fn list_of(least: usize, most: usize, item: Value) -> Value {
    typed(
        "array",
        json!({ "items": item, "minItems": least, "maxItems": most }),
    )
}

pub fn one_or_many(item: Value) -> Value {
    either([item.clone(), list(item)])
}

pub fn up_to(most: usize, item: Value) -> Value {
    either([item.clone(), list_of(1, most, item)])
}

/// A table whose keys are the user's own names.
pub fn names_of(item: Value) -> Value {
    typed("object", json!({ "additionalProperties": item }))
}

/// A key's form, and the words that an editor shows for it.
pub type Entry = Option<(Value, &'static str)>;

/// A table with the very keys that the reader takes. One that has no entry is allowed, and left
/// without a description, which fails a test.
pub fn table(keys: &[&[&str]], entry: impl Fn(&str) -> Entry) -> Value {
    let described = |key: &str| match entry(key) {
        Some((mut form, description)) => {
            form["description"] = description.into();
            form
        }
        None => json!({}),
    };
    let properties: Map<_, _> = keys
        .concat()
        .into_iter()
        .map(|key| (key.to_owned(), described(key)))
        .collect();
    typed(
        "object",
        json!({ "properties": properties, "additionalProperties": false }),
    )
}

/// Rules about which keys of a table go together. None puts an `allOf` beside the table's
/// `properties`, because Taplo then stops completing its keys.
pub trait Rules {
    fn needing_all(self, keys: &[&str]) -> Self;
    /// Needs at least one of `keys`. A table can have only one such rule.
    fn needing_any(self, keys: &[&str]) -> Self;
    /// Takes at most one of `keys`.
    fn excluding(self, keys: &[&str]) -> Self;
}

impl Rules for Value {
    fn needing_all(mut self, keys: &[&str]) -> Self {
        self["required"] = keys.into();
        self
    }

    fn needing_any(mut self, keys: &[&str]) -> Self {
        self["anyOf"] = each_present(keys).collect();
        self
    }

    fn excluding(mut self, keys: &[&str]) -> Self {
        for (index, key) in keys.iter().enumerate().skip(1) {
            let earlier = &mut self["dependencies"][*key]["not"]["anyOf"];
            let mut all = earlier.as_array().cloned().unwrap_or_default();
            all.extend(each_present(&keys[..index]));
            *earlier = all.into();
        }
        self
    }
}

fn each_present(keys: &[&str]) -> impl Iterator<Item = Value> {
    keys.iter().map(|key| json!({ "required": [key] }))
}
