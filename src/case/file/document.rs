//! TOML values that know their key and line, so that every refusal can say where.
//!
//! A [`Node`] is one value, with a method for each type that it can be read as. A [`Table`] is a
//! list of nodes, which may hold a key twice: an entry of `each` is merged into its step by
//! appending. Nested `each` lists multiply, so the [`Document`] keeps a budget that all reading is
//! charged to.

use std::cell::Cell;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::files;
use crate::model::words::{joined, suggestion};
use crate::model::{Error, Place, Result, Value, invalid};

/// Values that reading may make beyond one for each byte of the file.
const EXPANSION: usize = 1 << 24;
/// About how many values take the memory of one that is copied as TOML.
const COPY_WEIGHT: usize = 4;

pub struct Document<'a> {
    path: &'a Path,
    line_starts: Vec<usize>,
    budget: Cell<usize>,
}

impl<'a> Document<'a> {
    pub fn new(path: &'a Path, text: &str) -> Self {
        let line_starts = std::iter::once(0)
            .chain(text.match_indices('\n').map(|(at, _)| at + 1))
            .collect();
        Self {
            path,
            line_starts,
            budget: Cell::new(text.len() + EXPANSION),
        }
    }

    pub fn place(&self, offset: usize) -> Place {
        let line = self.line_starts.partition_point(|&start| start <= offset);
        Place::new(self.path, line as u32)
    }

    pub fn table(&'a self, table: &'a DeTable<'a>, offset: usize) -> Table<'a> {
        let nodes = table.iter().map(|(key, value)| Node {
            document: self,
            key: key.get_ref(),
            value,
        });
        Table {
            document: self,
            offset,
            nodes: nodes.collect(),
        }
    }

    pub fn node(&'a self, key: &'a str, value: &'a Spanned<DeValue<'a>>) -> Node<'a> {
        Node {
            document: self,
            key,
            value,
        }
    }

    /// Counts a value that a sweep has copied.
    pub fn spend_on_copy(&self, value: &DeValue, offset: usize) -> Result<()> {
        let spend_on = |item: &Spanned<DeValue>| self.spend_on_copy(item.get_ref(), offset);
        match value {
            DeValue::Array(items) => items.iter().try_for_each(spend_on),
            DeValue::Table(table) => table.values().try_for_each(spend_on),
            DeValue::String(text) => self.spend(COPY_WEIGHT + text.len() / 16, offset),
            _ => self.spend(COPY_WEIGHT, offset),
        }
    }

    fn spend(&self, values: usize, offset: usize) -> Result<()> {
        let Some(left) = self.budget.get().checked_sub(values) else {
            let refusal =
                invalid!("`each` expands to too many steps; use `repeat`, or a loop in Rust");
            return Err(refusal.at(&self.place(offset)));
        };
        self.budget.set(left);
        Ok(())
    }
}

/// A value, or an item of a list, under its key.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    document: &'a Document<'a>,
    pub key: &'a str,
    value: &'a Spanned<DeValue<'a>>,
}

impl<'a> Node<'a> {
    pub fn place(self) -> Place {
        self.document.place(self.value.span().start)
    }

    pub fn raw(self) -> &'a DeValue<'a> {
        self.value.get_ref()
    }

    pub fn spanned(self) -> &'a Spanned<DeValue<'a>> {
        self.value
    }

    /// Places an error at this value.
    pub fn locate(self, error: Error) -> Error {
        error.at(&self.place())
    }

    /// Says what the value should have been, and what it is.
    pub fn wrong(self, wanted: &str) -> Error {
        let found = match self.raw() {
            DeValue::String(text) => format!("{:?}", text.chars().take(60).collect::<String>()),
            DeValue::Integer(int) => int.to_string(),
            DeValue::Float(float) => float.to_string(),
            DeValue::Boolean(flag) => flag.to_string(),
            DeValue::Datetime(_) => "a date".into(),
            DeValue::Array(items) => format!("a list of {}", items.len()),
            DeValue::Table(_) => "a table".into(),
        };
        self.locate(invalid!("`{}` must be {wanted}, not {found}", self.key))
    }

    pub fn text(self) -> Result<&'a str> {
        self.raw().as_str().ok_or_else(|| self.wrong("a string"))
    }

    pub fn flag(self) -> Result<bool> {
        self.raw()
            .as_bool()
            .ok_or_else(|| self.wrong("true or false"))
    }

    /// One of the names of an enum.
    pub fn named<T: FromStr<Err = Error>>(self) -> Result<T> {
        self.text()?.parse().map_err(|error| self.locate(error))
    }

    /// A path, as seen from the case file.
    pub fn path(self) -> Result<PathBuf> {
        Ok(files::beside(self.document.path, self.text()?))
    }

    fn scalar(self) -> Option<Value> {
        match self.raw() {
            DeValue::Integer(int) => i128::from_str_radix(int.as_str(), int.radix())
                .ok()
                .map(Value::Int),
            DeValue::Float(float) => float.as_str().parse().ok().map(Value::Float),
            DeValue::Boolean(flag) => Some(Value::Bool(*flag)),
            _ => None,
        }
    }

    pub fn number(self) -> Result<f64> {
        self.scalar()
            .and_then(|value| value.number())
            .ok_or_else(|| self.wrong("a number"))
    }

    /// A whole number from `low` to `high`.
    pub fn whole_in<T: TryFrom<i128>>(self, low: i128, high: i128) -> Result<T> {
        let whole = self
            .scalar()
            .and_then(|value| value.whole())
            .filter(|whole| (low..=high).contains(whole));
        let whole = whole.and_then(|whole| T::try_from(whole).ok());
        whole.ok_or_else(|| self.wrong(&format!("a whole number from {low} to {high}")))
    }

    /// A whole number from 0 up.
    pub fn index<T: TryFrom<i128>>(self) -> Result<T> {
        self.whole_in(0, u32::MAX.into())
    }

    /// A whole number from 1 up.
    pub fn count<T: TryFrom<i128>>(self) -> Result<T> {
        self.whole_in(1, u32::MAX.into())
    }

    pub fn list(self) -> Result<Vec<Self>> {
        let items = self.raw().as_array().ok_or_else(|| self.wrong("a list"))?;
        self.document.spend(items.len(), self.value.span().start)?;
        Ok(items.iter().map(|value| Self { value, ..self }).collect())
    }

    /// Reads each item of a list. A lone value stands for a list of one.
    pub fn one_or_many<T>(self, read: impl FnMut(Self) -> Result<T>) -> Result<Vec<T>> {
        let items = if self.raw().is_array() {
            self.list()?
        } else {
            vec![self]
        };
        items.into_iter().map(read).collect()
    }

    /// Reads a list of exactly `N` items.
    pub fn array<T, const N: usize>(
        self,
        form: &str,
        read: impl FnMut(Self) -> Result<T>,
    ) -> Result<[T; N]> {
        let items = if self.raw().is_array() {
            self.one_or_many(read)?
        } else {
            Vec::new()
        };
        items.try_into().map_err(|_| self.wrong(form))
    }

    /// Reads one number for each of up to three axes.
    pub fn axes(self, read: impl FnMut(Self) -> Result<u32>) -> Result<Vec<u32>> {
        let axes = self.one_or_many(read)?;
        if (1..=3).contains(&axes.len()) {
            Ok(axes)
        } else {
            Err(self.wrong("one to three numbers"))
        }
    }

    /// A texel's coordinates. Those left out are 0.
    pub fn coordinates(self) -> Result<[u32; 3]> {
        let given = self.axes(Self::index)?;
        Ok(std::array::from_fn(|axis| {
            given.get(axis).copied().unwrap_or(0)
        }))
    }

    pub fn table(self) -> Result<Table<'a>> {
        let table = self.raw().as_table().ok_or_else(|| self.wrong("a table"))?;
        self.document.spend(table.len(), self.value.span().start)?;
        Ok(self.document.table(table, self.value.span().start))
    }

    /// A value for a uniform or a member, which has no type until the shader gives it one.
    pub fn value(self) -> Result<Value> {
        match self.raw() {
            DeValue::Array(_) => self.one_or_many(Self::value).map(Value::List),
            DeValue::Table(_) => {
                let mut members = Vec::new();
                for node in self.table()?.nodes {
                    members.push((node.key.to_owned(), node.value()?));
                }
                Ok(Value::Table(members))
            }
            _ => self
                .scalar()
                .ok_or_else(|| self.wrong("a number, a boolean, a list or a table")),
        }
    }

    pub fn colour(self) -> Result<Value> {
        let value = self.value().ok().filter(|value| value.colour().is_some());
        value.ok_or_else(|| self.wrong("a colour of one to four numbers"))
    }

    /// A table of a block's members.
    pub fn members(self) -> Result<Value> {
        if self.raw().is_table() {
            self.value()
        } else {
            Err(self.wrong("a table such as { member = [1, 2] }"))
        }
    }
}

/// The entries of a table in the file's order. Where tables were merged, a later key wins.
#[derive(Clone)]
pub struct Table<'a> {
    document: &'a Document<'a>,
    offset: usize,
    pub nodes: Vec<Node<'a>>,
}

impl<'a> Table<'a> {
    pub fn place(&self) -> Place {
        self.document.place(self.offset)
    }

    /// Counts the making of something as large as `values` values against the file's budget.
    pub fn spend(&self, values: usize) -> Result<()> {
        self.document.spend(values, self.offset)
    }

    /// Every value of `key`: the step's own first, and then those merged over it.
    pub fn all(&self, key: &str) -> impl DoubleEndedIterator<Item = Node<'a>> {
        self.nodes
            .iter()
            .copied()
            .filter(move |node| node.key == key)
    }

    /// The value of `key` that wins.
    pub fn get(&self, key: &str) -> Option<Node<'a>> {
        self.all(key).next_back()
    }

    /// Reads the value of `key`, if there is one.
    pub fn read<T>(
        &self,
        key: &str,
        read: impl FnOnce(Node<'a>) -> Result<T>,
    ) -> Result<Option<T>> {
        self.get(key).map(read).transpose()
    }

    /// Reads a list, which may be a lone value or be left out.
    pub fn read_list<T>(
        &self,
        key: &str,
        read: impl FnMut(Node<'a>) -> Result<T>,
    ) -> Result<Vec<T>> {
        match self.get(key) {
            Some(node) => node.one_or_many(read),
            None => Ok(Vec::new()),
        }
    }

    pub fn require(&self, key: &str, what: &str) -> Result<Node<'a>> {
        self.get(key)
            .ok_or_else(|| invalid!("{what} needs `{key}`").at(&self.place()))
    }

    /// Refuses any key but those `known`.
    pub fn only(&self, what: &str, known: &[&str]) -> Result<()> {
        let Some(node) = self.nodes.iter().find(|node| !known.contains(&node.key)) else {
            return Ok(());
        };
        Err(node.locate(invalid!(
            "unknown key `{}` in {what}{}",
            node.key,
            suggestion(node.key, known)
        )))
    }

    /// The one of `keys` that is given, if any is.
    pub fn at_most_one(&self, keys: &[&str]) -> Result<Option<Node<'a>>> {
        let mut given = self.nodes.iter().filter(|node| keys.contains(&node.key));
        let Some(first) = given.next() else {
            return Ok(None);
        };
        match given.find(|node| node.key != first.key) {
            Some(other) => Err(other.locate(invalid!(
                "give `{}` or `{}`, not both",
                first.key,
                other.key
            ))),
            None => Ok(self.get(first.key)),
        }
    }

    pub fn exactly_one(&self, what: &str, keys: &[&str]) -> Result<Node<'a>> {
        let missing =
            || invalid!("{what} needs one of `{}`", joined(keys, "`, `")).at(&self.place());
        self.at_most_one(keys)?.ok_or_else(missing)
    }
}
