//! Writes TOML as a person would lay out a case file.

use crate::model::Value;
use crate::model::words::joined;

/// The entries of a table, each as `key = value`.
#[derive(Default)]
pub struct Table(pub Vec<String>);

impl Table {
    pub fn with(mut self, name: &str, value: impl ToString) -> Self {
        self.0
            .push(format!("{} = {}", key(name), value.to_string()));
        self
    }

    pub fn maybe(self, name: &str, value: Option<impl ToString>) -> Self {
        value
            .into_iter()
            .fold(self, |table, value| table.with(name, value))
    }

    pub fn inline(self) -> String {
        format!("{{ {} }}", self.0.join(", "))
    }

    pub fn under(self, heading: &str) -> String {
        format!("\n{heading}\n{}\n", self.0.join("\n"))
    }
}

pub fn quoted(text: impl ToString) -> String {
    toml::Value::String(text.to_string()).to_string()
}

pub fn key(name: &str) -> String {
    let is_bare = !name.is_empty()
        && name
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "_-".contains(c));
    if is_bare {
        name.to_owned()
    } else {
        quoted(name)
    }
}

pub fn list<T: std::fmt::Display>(items: impl IntoIterator<Item = T>) -> String {
    format!("[{}]", joined(items, ", "))
}

pub fn names<T: ToString>(items: &[T]) -> Option<String> {
    (!items.is_empty()).then(|| list(items.iter().map(|item| quoted(item.to_string()))))
}

/// Unlike `Display`, it quotes a key such as `items[3]`.
pub fn value(given: &Value) -> String {
    match given {
        Value::List(items) => list(items.iter().map(value)),
        Value::Table(members) => members
            .iter()
            .fold(Table::default(), |table, (name, member)| {
                table.with(name, value(member))
            })
            .inline(),
        scalar => scalar.to_string(),
    }
}
