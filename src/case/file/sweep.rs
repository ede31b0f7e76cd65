//! Reads `sweep`, which makes several cases of one file.
//!
//! A *variant* is one choice of a value for each of the sweep's names. It is applied to the TOML
//! before anything else is read: each `$name` is replaced, and the keys that say how a shader is
//! built or set are handed to every shader step. So the rest of the reader knows nothing of sweeps.

use std::collections::{BTreeSet, HashSet};

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::document::{Document, Node};
use super::shader::is_identifier;
use crate::model::words::{joined, suggestion, thousands};
use crate::model::{Result, bounds, invalid};

/// Keys of a step whose entries a sweep may vary one by one.
const SECTIONS: [&str; 2] = ["defines", "uniforms"];
/// Keys of a step that a sweep may vary whole.
const STEP_KEYS: [&str; 2] = ["local_size", "version"];

/// The value that one of the sweep's names has in a variant.
#[derive(Clone, Copy)]
struct Choice<'a> {
    /// One of [`SECTIONS`], if the name is an entry of that.
    section: Option<&'a str>,
    value: Node<'a>,
}

impl Choice<'_> {
    fn name(&self) -> &str {
        self.value.key
    }

    fn reaches_shaders(&self) -> bool {
        self.section.is_some() || STEP_KEYS.contains(&self.name())
    }
}

pub struct Variant<'a> {
    /// Such as `size=65x33,N=2`.
    pub label: String,
    choices: Vec<Choice<'a>>,
}

/// A table gives every combination of its lists. A list gives one variant for each of its tables.
pub fn variants(sweep: Node) -> Result<Vec<Variant>> {
    let too_many = || {
        let limit = thousands(bounds::SWEEP_CASES);
        sweep.locate(invalid!(
            "the sweep makes more than the limit of {limit} cases"
        ))
    };
    let mut all = vec![Vec::new()];
    if sweep.raw().is_array() {
        all = sweep.one_or_many(choices)?;
    } else {
        for axis in choices(sweep)? {
            let values = axis
                .value
                .one_or_many(|value| Ok(Choice { value, ..axis }))?;
            if values.is_empty() {
                return Err(axis.value.wrong("a list of at least one value"));
            }
            if all.len() * values.len() > bounds::SWEEP_CASES {
                return Err(too_many());
            }
            let with_each = |earlier: &Vec<_>| -> Vec<_> {
                values
                    .iter()
                    .map(|value| [&earlier[..], &[*value]].concat())
                    .collect()
            };
            all = all.iter().flat_map(with_each).collect();
        }
    }
    match all.len() {
        0 => Err(sweep.wrong("a table of lists, or a list of tables")),
        1..=bounds::SWEEP_CASES => labelled(all),
        _ => Err(too_many()),
    }
}

/// The names in one table. There is at least one.
fn choices(node: Node) -> Result<Vec<Choice>> {
    let form = "a table such as { size = [64, 65], defines.N = [1, 2] }";
    let mut choices = Vec::new();
    for value in node.table().map_err(|_| node.wrong(form))?.nodes {
        if SECTIONS.contains(&value.key) {
            let section = Some(value.key);
            let entries = value
                .table()
                .map_err(|_| value.wrong("a table, as in { N = [1, 2] }"))?;
            choices.extend(
                entries
                    .nodes
                    .into_iter()
                    .map(|value| Choice { section, value }),
            );
        } else if is_identifier(value.key) {
            choices.push(Choice {
                section: None,
                value,
            });
        } else {
            return Err(value.locate(invalid!("a sweep's names are of letters, digits and `_`")));
        }
    }
    if choices.is_empty() {
        return Err(node.locate(invalid!("the sweep varies nothing; it takes {form}")));
    }
    Ok(choices)
}

fn labelled(all: Vec<Vec<Choice>>) -> Result<Vec<Variant>> {
    let (mut variants, mut labels) = (Vec::new(), HashSet::new());
    for choices in all {
        let part = |choice: &Choice| format!("{}={}", choice.name(), spelt(choice.value.raw()));
        let label = joined(choices.iter().map(part), ",");
        if !labels.insert(label.clone()) {
            return Err(choices[0].value.locate(invalid!(
                "the sweep has `{label}` twice; a value of several numbers is a list within the \
                 list, as in [[64, 64]]"
            )));
        }
        variants.push(Variant { label, choices });
    }
    Ok(variants)
}

/// A value as part of a name: `640x480` for a list.
fn spelt(value: &DeValue) -> String {
    match value {
        DeValue::String(text) => text.to_string(),
        DeValue::Integer(int) => int.to_string(),
        DeValue::Float(float) => float.to_string(),
        DeValue::Boolean(flag) => flag.to_string(),
        DeValue::Datetime(date) => date.to_string(),
        DeValue::Array(items) => joined(items.iter().map(|item| spelt(item.get_ref())), "x"),
        DeValue::Table(table) => joined(table.values().map(|item| spelt(item.get_ref())), "+"),
    }
}

impl<'a> Variant<'a> {
    /// The keys that it hands to every shader step.
    pub fn overrides(&self) -> DeTable<'a> {
        let mut keys = DeTable::new();
        for choice in self
            .choices
            .iter()
            .filter(|choice| choice.reaches_shaders())
        {
            let value = choice.value.spanned().clone();
            let key = |name: &'a str| Spanned::new(choice.value.spanned().span(), name.into());
            let Some(section) = choice.section else {
                keys.insert(key(choice.value.key), value);
                continue;
            };
            let empty = Spanned::new(value.span(), DeValue::Table(DeTable::new()));
            if let DeValue::Table(entries) = keys.entry(key(section)).or_insert(empty).get_mut() {
                entries.insert(key(choice.value.key), value);
            }
        }
        keys
    }

    /// Replaces each `$name` in the case. A name that then has had no effect is a mistake.
    pub fn substitute(&self, case: &mut DeTable<'a>, document: &Document) -> Result<()> {
        let mut used = BTreeSet::new();
        for (_, value) in case.iter_mut() {
            self.substitute_in(value, document, &mut used)?;
        }
        let is_idle = |it: &&Choice| !it.reaches_shaders() && !used.contains(it.name());
        let Some(idle) = self.choices.iter().find(is_idle) else {
            return Ok(());
        };
        let name = idle.name();
        Err(idle.value.locate(invalid!(
            "nothing uses the sweep's `{name}`; write \"${name}\" where its value belongs, as in \
             size = \"${name}\", or sweep a macro as `defines.{name}`"
        )))
    }

    fn substitute_in(
        &self,
        value: &mut Spanned<DeValue<'a>>,
        document: &Document,
        used: &mut BTreeSet<String>,
    ) -> Result<()> {
        let start = value.span().start;
        let mut inner = |item| self.substitute_in(item, document, used);
        match value.get_mut() {
            DeValue::Array(items) => items.iter_mut().try_for_each(inner),
            DeValue::Table(table) => table.iter_mut().try_for_each(|(_, item)| inner(item)),
            DeValue::String(text) if text.contains('$') => {
                let expanded = self.expand(text, used);
                let expanded = expanded.map_err(|error| error.at(&document.place(start)))?;
                document.spend_on_copy(&expanded, start)?;
                *value.get_mut() = expanded;
                Ok(())
            }
            _ => Ok(()),
        }
    }

    /// A string that is one name becomes its value, of whatever type. Any other stays a string.
    fn expand(&self, text: &str, used: &mut BTreeSet<String>) -> Result<DeValue<'a>> {
        let (mut expanded, mut rest) = (String::new(), text);
        while let Some((before, after)) = rest.split_once('$') {
            expanded += before;
            if let Some(after) = after.strip_prefix('$') {
                expanded.push('$');
                rest = after;
                continue;
            }
            let (name, component, after) = mention(after);
            let value = self.value_of(name, component)?;
            used.insert(name.to_owned());
            if rest.len() == text.len() && before.is_empty() && after.is_empty() {
                return Ok(value.clone());
            }
            expanded += &spelt(value);
            if expanded.len() > bounds::CASE_BYTES {
                return Err(invalid!("with the sweep's values, this text is too long"));
            }
            rest = after;
        }
        Ok(DeValue::String((expanded + rest).into()))
    }

    fn value_of(&self, name: &str, component: Option<usize>) -> Result<&'a DeValue<'a>> {
        let Some(choice) = self.choices.iter().find(|choice| choice.name() == name) else {
            let nearest = suggestion(name, self.choices.iter().map(Choice::name));
            return Err(invalid!(
                "the sweep has no `{name}` (`$$` is a plain `$`){nearest}"
            ));
        };
        let value = choice.value.raw();
        let part = match (component, value) {
            (Some(index), DeValue::Array(items)) => items.get(index).map(Spanned::get_ref),
            (None | Some(0), _) => Some(value),
            _ => None,
        };
        part.ok_or_else(|| invalid!("`{name}` is {}, which has no such component", spelt(value)))
    }
}

/// What follows a `$`: a name, perhaps with a component as in `size.y`, and perhaps in braces.
/// The third part is the text after it.
fn mention(text: &str) -> (&str, Option<usize>, &str) {
    fn word(text: &str) -> (&str, &str) {
        let end = text.find(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        text.split_at(end.unwrap_or(text.len()))
    }
    let braced = text.strip_prefix('{');
    let (name, mut rest) = word(braced.unwrap_or(text));
    let (letter, after) = rest.strip_prefix('.').map_or(("", rest), word);
    let component = ["x", "y", "z", "w"]
        .iter()
        .position(|known| *known == letter);
    if component.is_some() {
        rest = after;
    }
    (
        name,
        component,
        braced.and(rest.strip_prefix('}')).unwrap_or(rest),
    )
}
