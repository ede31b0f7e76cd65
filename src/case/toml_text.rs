//! Lays out TOML as a person would write a case file.
//!
//! The `toml` crate's serialiser gives every table a section of its own. A case reads better with
//! short tables on one line, so values are put into text here, and only the quoting is the crate's.

use std::fmt::Display;

use crate::model::Value;
use crate::model::words::joined;

/// A table or a list that would make a line longer than this is spread over several.
const WIDTH: usize = 100;

/// A table being written. Its entries keep the order in which they were added.
#[derive(Default)]
pub struct Table(Vec<(String, Entry)>);

enum Entry {
    Text(String),
    Table(Table),
}

impl Table {
    /// Adds a value that is already TOML.
    pub fn with(mut self, name: &str, value: impl ToString) -> Self {
        self.0.push((key(name), Entry::Text(value.to_string())));
        self
    }

    pub fn maybe(self, name: &str, value: Option<impl ToString>) -> Self {
        match value {
            Some(value) => self.with(name, value),
            None => self,
        }
    }

    /// Adds a table, unless it is empty.
    pub fn with_table(mut self, name: &str, table: Table) -> Self {
        if !table.0.is_empty() {
            self.0.push((key(name), Entry::Table(table)));
        }
        self
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// `{ a = 1, b = 2 }`.
    pub fn inline(&self) -> String {
        if self.0.is_empty() {
            return "{}".to_owned();
        }
        let entries = self.0.iter().map(|(key, entry)| entry.assigned_to(key));
        format!("{{ {} }}", joined(entries, ", "))
    }

    /// One line for each entry.
    pub fn lines(&self) -> String {
        let lines = self.0.iter().map(|(key, entry)| entry.assigned_to(key));
        lines.map(|line| line + "\n").collect()
    }

    /// The table under `[path]`.
    pub fn section(self, path: &str) -> String {
        format!("\n[{path}]\n{}", self.body(path))
    }

    /// The table under `[[path]]`.
    pub fn list_section(self, path: &str) -> String {
        format!("\n[[{path}]]\n{}", self.body(path))
    }

    /// Tables that are too long for a line become sections, which TOML wants after all other keys.
    fn body(self, path: &str) -> String {
        let mut lines = String::new();
        let mut sections = String::new();
        for (key, entry) in self.0 {
            let line = entry.assigned_to(&key);
            match entry {
                Entry::Table(table) if line.chars().count() > WIDTH => {
                    sections += &table.section(&format!("{path}.{key}"));
                }
                _ => lines += &(line + "\n"),
            }
        }
        lines + &sections
    }
}

impl Entry {
    fn assigned_to(&self, key: &str) -> String {
        match self {
            Self::Text(text) => format!("{key} = {text}"),
            Self::Table(table) => format!("{key} = {}", table.inline()),
        }
    }
}

pub fn quoted(text: impl ToString) -> String {
    toml::Value::String(text.to_string()).to_string()
}

/// A name as a key, quoted only if it must be.
pub fn key(name: &str) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "_-".contains(c);
    if !name.is_empty() && name.chars().all(is_plain) {
        name.to_owned()
    } else {
        quoted(name)
    }
}

/// A list on one line.
pub fn list<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    format!("[{}]", joined(items, ", "))
}

/// A list on one line if it is short, and otherwise with as many items on each line as fit.
pub fn wrapped_list<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    const ROOM_FOR_KEY: usize = 20;
    let items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    let one_line = list(&items);
    if one_line.len() + ROOM_FOR_KEY <= WIDTH {
        return one_line;
    }
    let mut lines: Vec<String> = Vec::new();
    for item in items {
        match lines.last_mut() {
            Some(line) if line.len() + item.len() + 2 <= WIDTH => *line += &format!(" {item},"),
            _ => lines.push(format!("    {item},")),
        }
    }
    format!("[\n{}\n]", lines.join("\n"))
}

/// A list of strings, or `None` in place of an empty one.
pub fn quoted_list<T: Display>(items: &[T]) -> Option<String> {
    (!items.is_empty()).then(|| list(items.iter().map(quoted)))
}

/// A uniform's or a member's value. Unlike `Display`, this quotes a key such as `items[3]`.
pub fn value(given: &Value) -> String {
    match given {
        Value::List(items) => list(items.iter().map(value)),
        Value::Table(members) => members_table(members).inline(),
        scalar => scalar.to_string(),
    }
}

/// The members of a struct or a block.
pub fn members_table(members: &[(String, Value)]) -> Table {
    let mut table = Table::default();
    for (name, member) in members {
        let text = match member {
            Value::List(items) => wrapped_list(items.iter().map(value)),
            _ => value(member),
        };
        table = table.with(name, text);
    }
    table
}

/// `given`, unless it is what the reader assumes for a key that is left out.
pub fn unless<T: PartialEq>(default: T, given: T) -> Option<T> {
    (given != default).then_some(given)
}
