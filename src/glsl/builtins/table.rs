//! Reads `signatures.txt`, the table of built-in functions.
//!
//! A heading, `since …`, gives the [`Feature`] that provides the rows below it, and `pure` marks
//! those whose result depends on their arguments alone. A row is `result names (parameters)`, and
//! stands for every signature that these placeholders can make of it:
//!
//! | placeholder | stands for |
//! | --- | --- |
//! | `$` | each scalar prefix in the row's `[…]`, where `f` is float's, which is empty |
//! | `#` | each size from 1 to 4; a vector of 1 is a scalar |
//! | `%`, `@` | each size from 2 to 4 |
//! | `a\|b` | either type |
//! | `IMAGE_PARAMS` | each kind of image, with its coordinates |
//!
//! A word before a parameter says what the function does to it, where that is not reading it.

use std::collections::HashMap;
use std::rc::Rc;
use std::sync::LazyLock;

use crate::glsl::dialect::Feature;
use crate::glsl::types::{Len, Type};
use crate::model::Access;

const IMAGE_PARAMS: [&str; 11] = [
    "image1D, int",
    "imageBuffer, int",
    "image2D, ivec2",
    "image2DRect, ivec2",
    "image1DArray, ivec2",
    "image3D, ivec3",
    "imageCube, ivec3",
    "image2DArray, ivec3",
    "imageCubeArray, ivec3",
    "image2DMS, ivec2, int",
    "image2DMSArray, ivec3, int",
];

#[derive(Clone, Debug, PartialEq)]
pub struct Parameter {
    pub ty: Type,
    pub access: Access,
    pub must_be_constant: bool,
}

/// One overload of a built-in function.
#[derive(Clone, Debug, PartialEq)]
pub struct Signature {
    pub result: Type,
    pub parameters: Vec<Parameter>,
    pub feature: Feature,
}

#[derive(Clone, Copy)]
struct Row {
    feature: Feature,
    prefixes: &'static str,
    result: &'static str,
    parameters: &'static str,
}

/// All that the table holds of one name.
#[derive(Default)]
pub struct Entry {
    rows: Vec<Row>,
    pub is_pure: bool,
    /// What it does to each argument. All overloads agree.
    pub accesses: Vec<Access>,
}

pub fn entry(name: &str) -> Option<&'static Entry> {
    TABLE.get(name)
}

static TABLE: LazyLock<HashMap<&str, Entry>> = LazyLock::new(|| {
    let mut table: HashMap<&str, Entry> = HashMap::new();
    let (mut feature, mut is_pure) = (Feature::ALWAYS, false);
    for line in include_str!("signatures.txt").lines() {
        if let Some((mark, providers)) = line.split_once("since ") {
            (feature, is_pure) = (Feature(providers), mark == "pure ");
        } else if let Some((names, row)) = read_row(line, feature) {
            for name in names.split(' ') {
                table.entry(name).or_default().add(row, is_pure);
            }
        }
    }
    table
});

fn read_row(line: &'static str, feature: Feature) -> Option<(&'static str, Row)> {
    let (head, parameters) = line.strip_suffix(')')?.split_once(" (")?;
    let listed = head
        .strip_prefix('[')
        .and_then(|head| head.split_once("] "));
    let (prefixes, head) = listed.unwrap_or(("f", head));
    let (result, names) = head.split_once(' ')?;
    let row = Row {
        feature,
        prefixes,
        result,
        parameters,
    };
    Some((names, row))
}

impl Entry {
    fn add(&mut self, row: Row, is_pure: bool) {
        self.rows.push(row);
        self.is_pure = is_pure;
        let parameters = row.parameters.split(", ").skip(self.accesses.len());
        self.accesses.extend(parameters.map(access_of));
    }

    pub fn signatures(&self) -> Vec<Signature> {
        let mut signatures = Vec::new();
        for row in &self.rows {
            let prefixes: Vec<&str> = row.prefixes.split(' ').collect();
            let prefixes: Vec<&str> = prefixes.iter().map(|p| p.trim_matches('f')).collect();
            let mut texts = vec![format!("{}, {}", row.result, row.parameters)];
            texts = substituted(texts, "$", &prefixes);
            texts = substituted(texts, "#", &["1", "2", "3", "4"]);
            texts = substituted(texts, "%", &["2", "3", "4"]);
            texts = substituted(texts, "@", &["2", "3", "4"]);
            texts = substituted(texts, "IMAGE_PARAMS", &IMAGE_PARAMS);
            for signature in texts
                .iter()
                .flat_map(|text| read_signatures(text, row.feature))
            {
                // A type with no `$` comes out once for each prefix.
                if !signatures.contains(&signature) {
                    signatures.push(signature);
                }
            }
        }
        signatures
    }
}

fn substituted(texts: Vec<String>, placeholder: &str, choices: &[&str]) -> Vec<String> {
    if !texts.iter().any(|text| text.contains(placeholder)) {
        return texts;
    }
    let each = |text: &String| -> Vec<String> {
        choices
            .iter()
            .map(|choice| text.replace(placeholder, choice))
            .collect()
    };
    texts.iter().flat_map(each).collect()
}

/// Reads `result, parameter, …`, in which only `|` is left to choose.
fn read_signatures(text: &str, feature: Feature) -> Vec<Signature> {
    let mut parts = text.split(", ").filter(|part| !part.is_empty());
    let mut signatures = vec![Signature {
        result: read_type(parts.next().unwrap_or_default()),
        parameters: Vec::new(),
        feature,
    }];
    for part in parts {
        let choices = part.rsplit(' ').next().unwrap_or(part).split('|');
        let mut longer = Vec::new();
        for choice in choices {
            let parameter = Parameter {
                ty: read_type(choice),
                access: access_of(part),
                must_be_constant: part.starts_with("const "),
            };
            for mut signature in signatures.iter().cloned() {
                signature.parameters.push(parameter.clone());
                longer.push(signature);
            }
        }
        signatures = longer;
    }
    signatures
}

fn access_of(parameter: &str) -> Access {
    match parameter.split_once(' ') {
        Some(("out" | "written", _)) => Access::WRITE,
        Some(("atomic", _)) => Access::ATOMIC,
        Some(("queried", _)) => Access::empty(),
        _ => Access::READ,
    }
}

fn read_type(text: &str) -> Type {
    if let Some(element) = text.strip_suffix("[4]") {
        return Type::Array(Rc::new(read_type(element)), Len::Known(4));
    }
    match text.strip_suffix("vec1") {
        Some(prefix) => read_type(&format!("{prefix}vec2")).indexed().0,
        None => Type::keyword(&text.into()).unwrap_or(Type::Unknown),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_row_is_read_and_names_only_real_types() {
        let text = include_str!("signatures.txt").lines();
        let mut rows = text.filter(|line| !line.is_empty() && !line.starts_with("//"));
        assert!(rows.all(|row| row.contains("since ") || read_row(row, Feature::ALWAYS).is_some()));
        for (name, entry) in TABLE.iter() {
            for Signature {
                result, parameters, ..
            } in entry.signatures()
            {
                assert_ne!(result, Type::Unknown, "{name}");
                for (index, parameter) in parameters.iter().enumerate() {
                    assert_ne!(parameter.ty, Type::Unknown, "{name}");
                    let by_name = entry.accesses.get(index).copied().unwrap_or(Access::READ);
                    assert_eq!(parameter.access, by_name, "{name}");
                }
            }
        }
    }
}
