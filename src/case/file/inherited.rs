//! What a shader step is handed from outside: by the case, its sweep, and the groups around it.
//!
//! There are two kinds. *Defaults* are the keys of the case and of groups, which the step's own
//! replace. *Overrides* come from a sweep or from an entry of `each`, and replace the step's own.
//! Within each kind, the innermost comes last and so wins.

use super::document::Node;
use crate::model::{Result, SharedName};

#[derive(Clone, Default)]
pub struct Inherited<'a> {
    pub defaults: Vec<Node<'a>>,
    pub overrides: Vec<Node<'a>>,
}

impl<'a> Inherited<'a> {
    /// How many of the defaults have this key.
    pub fn defaults_of(&self, key: &str) -> usize {
        self.defaults.iter().filter(|node| node.key == key).count()
    }

    /// The name of each uniform and binding, with the place where it is given.
    pub fn shared_names(&self) -> Result<Vec<SharedName>> {
        let mut names = Vec::new();
        let all = self.defaults.iter().chain(&self.overrides);
        for given in all.filter(|node| ["uniforms", "bind"].contains(&node.key)) {
            names.extend(given.table()?.nodes.iter().map(|node| SharedName {
                place: node.place(),
                name: node.key.to_owned(),
                is_uniform: given.key == "uniforms",
            }));
        }
        Ok(names)
    }
}
