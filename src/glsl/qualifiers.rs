//! What is written before a declaration's type: words such as `readonly`, and `layout(…)`.

use std::rc::Rc;

use crate::model::{Access, Format};

pub const STORAGE: [&str; 9] = [
    "const",
    "in",
    "out",
    "inout",
    "uniform",
    "buffer",
    "shared",
    "attribute",
    "varying",
];
pub const MEMORY: [&str; 5] = ["coherent", "volatile", "restrict", "readonly", "writeonly"];
pub const PRECISION: [&str; 3] = ["highp", "mediump", "lowp"];
/// Those that only the inputs and outputs of other stages take.
pub const OF_OTHER_STAGES: [&str; 7] = [
    "invariant",
    "flat",
    "smooth",
    "noperspective",
    "centroid",
    "sample",
    "patch",
];
pub const PACKINGS: [&str; 4] = ["std140", "std430", "shared", "packed"];
pub const MATRIX_ORDERS: [&str; 2] = ["row_major", "column_major"];
pub const LOCAL_SIZES: [&str; 3] = ["local_size_x", "local_size_y", "local_size_z"];

pub fn is_qualifier(word: &str) -> bool {
    let kinds: [&[&str]; 5] = [
        &STORAGE,
        &MEMORY,
        &PRECISION,
        &OF_OTHER_STAGES,
        &["precise"],
    ];
    kinds.iter().any(|kind| kind.contains(&word))
}

/// One entry of `layout(…)`.
#[derive(Clone, Debug)]
pub struct LayoutId {
    /// In lower case.
    pub name: Rc<str>,
    /// Whether `= …` follows it.
    pub has_value: bool,
    /// `None` too where it could not be evaluated.
    pub value: Option<i64>,
}

#[derive(Clone, Debug, Default)]
pub struct Qualifiers {
    pub words: Vec<Rc<str>>,
    /// A later entry overrides an earlier one.
    pub layout: Vec<LayoutId>,
}

impl Qualifiers {
    pub fn has(&self, word: &str) -> bool {
        self.words.iter().any(|present| **present == *word)
    }

    pub fn has_any(&self, words: &[&str]) -> bool {
        words.iter().any(|word| self.has(word))
    }

    pub fn has_layout(&self, name: &str) -> bool {
        self.last_of(&[name]).is_some()
    }

    /// Which of `choices` the layout names last.
    pub fn last_of<'a>(&self, choices: &[&'a str]) -> Option<&'a str> {
        let chosen = |id: &LayoutId| choices.iter().copied().find(|choice| *id.name == **choice);
        self.layout.iter().rev().find_map(chosen)
    }

    /// Adds the layout of `later`, which replaces the entries of the same names.
    pub fn override_layout(&mut self, later: Self) {
        self.layout.retain(|id| !later.has_layout(&id.name));
        self.layout.extend(later.layout);
    }

    /// How a block is laid out, if it says.
    pub fn packing(&self) -> Option<&'static str> {
        self.last_of(&PACKINGS)
    }

    pub fn number(&self, key: &str) -> Option<u32> {
        let id = self.layout.iter().rfind(|id| *id.name == *key)?;
        id.value?.try_into().ok()
    }

    pub fn format(&self) -> Option<Format> {
        self.layout
            .iter()
            .rev()
            .find_map(|id| format_named(&id.name))
    }

    pub fn is_coherent(&self) -> bool {
        self.has("coherent") || self.has("volatile")
    }

    /// What a function does to the argument of a parameter with these qualifiers.
    pub fn passing(&self) -> Access {
        match (self.has("in"), self.has("out"), self.has("inout")) {
            (true, true, _) | (_, _, true) => Access::READ | Access::WRITE,
            (false, true, _) => Access::WRITE,
            _ => Access::READ,
        }
    }
}

pub fn format_named(name: &str) -> Option<Format> {
    let found = Format::NAMED.iter().find(|(known, _)| name == *known);
    found.map(|(_, format)| *format)
}
