//! Labels as the GLSL expressions that give them at run time.

use std::collections::BTreeMap;

use crate::sanitize::labels::scalars::{self, Label};

/// The labels that one scalar may have: GLSL expressions, of which the highest counts. Each tells
/// whether it may be that of an unset value, and not only of an infinity.
#[derive(Clone, Default)]
pub struct Labels(BTreeMap<String, bool>);

impl Label for Labels {
    fn join(&mut self, other: &Self) {
        self.0.extend(other.0.clone());
    }
}

impl Labels {
    pub fn one(expression: String, may_be_unset: bool) -> Self {
        Self(BTreeMap::from([(expression, may_be_unset)]))
    }

    pub fn chosen(condition: &str, if_true: &Self, if_false: &Self) -> Self {
        if if_true.is_empty() && if_false.is_empty() {
            return Self::default();
        }
        let chosen = format!("({condition} ? {} : {})", if_true.glsl(), if_false.glsl());
        Self::one(chosen, if_true.may_be_unset() || if_false.may_be_unset())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn may_be_unset(&self) -> bool {
        self.0.values().any(|may_be_unset| *may_be_unset)
    }

    /// For a scalar that is no float, and so no infinity.
    pub fn only_unset(&self) -> Self {
        let unset = Self(
            self.0
                .clone()
                .into_iter()
                .filter(|(_, may_be)| *may_be)
                .collect(),
        );
        match unset.is_empty() {
            true => unset,
            false => Self::one(format!("glassay_if_unset({})", unset.glsl()), true),
        }
    }

    pub fn glsl(&self) -> String {
        // In pairs, so that a long list nests only a little.
        let mut terms: Vec<String> = self.0.keys().cloned().collect();
        while terms.len() > 1 {
            let higher = |pair: &[String]| match pair {
                [a, b] => format!("max({a}, {b})"),
                _ => pair[0].clone(),
            };
            terms = terms.chunks(2).map(higher).collect();
        }
        terms.pop().unwrap_or("0u".into())
    }
}

/// The words that hold the labels of part of a variable.
pub struct LabelledPart {
    pub words: Vec<String>,
    /// False if only some one of them is meant.
    pub is_exact: bool,
}

impl LabelledPart {
    /// The statements that give it these labels.
    pub fn store(&self, labels: &[Labels]) -> String {
        let labels = if self.is_exact { labels } else { &[] };
        let store = |(at, word)| format!("{word} = {};\n", scalars::at(labels, at).glsl());
        self.words.iter().enumerate().map(store).collect()
    }
}
