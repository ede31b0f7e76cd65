//! The names of the resources that a case declares, against which its steps are checked.

use std::collections::BTreeMap;

use super::document::{Node, Table};
use crate::model::words::suggestion;
use crate::model::{Result, invalid};

#[derive(Clone, Copy, PartialEq)]
pub enum ResourceKind {
    Image,
    Buffer,
}

impl ResourceKind {
    /// What a key called `image` or `buffer` must name.
    pub fn of_key(key: &str) -> Option<Self> {
        match key {
            "image" => Some(Self::Image),
            "buffer" => Some(Self::Buffer),
            _ => None,
        }
    }

    fn noun(self) -> &'static str {
        match self {
            Self::Image => "image",
            Self::Buffer => "buffer",
        }
    }

    pub fn with_article(self) -> &'static str {
        match self {
            Self::Image => "an image",
            Self::Buffer => "a buffer",
        }
    }
}

#[derive(Default)]
pub struct Declared(BTreeMap<String, ResourceKind>);

impl Declared {
    /// Reads each resource of `[images]` or `[buffers]`, and remembers its name.
    pub fn read<T>(
        &mut self,
        section: Option<Node>,
        kind: ResourceKind,
        read: fn(&Table) -> Result<T>,
    ) -> Result<Vec<(String, T)>> {
        let Some(section) = section else {
            return Ok(Vec::new());
        };
        let mut resources = Vec::new();
        for node in section.table()?.nodes {
            if self.0.insert(node.key.to_owned(), kind).is_some() {
                return Err(node.locate(invalid!("`{}` is both an image and a buffer", node.key)));
            }
            let form = format!("a table, as in [{}s.NAME]", kind.noun());
            let table = node.table().map_err(|_| node.wrong(&form))?;
            resources.push((node.key.to_owned(), read(&table)?));
        }
        Ok(resources)
    }

    /// The name that `node` gives, which must be of the `wanted` kind if there is one.
    pub fn name(&self, node: Node, wanted: Option<ResourceKind>) -> Result<String> {
        self.find(node, wanted).map(|(name, _)| name)
    }

    /// As [`Self::name`], with the resource's kind.
    pub fn find(&self, node: Node, wanted: Option<ResourceKind>) -> Result<(String, ResourceKind)> {
        let name = node.text()?;
        let kind = self
            .kind(name, wanted)
            .map_err(|error| node.locate(error))?;
        Ok((name.to_owned(), kind))
    }

    pub fn kind(&self, name: &str, wanted: Option<ResourceKind>) -> Result<ResourceKind> {
        match (self.0.get(name), wanted) {
            (Some(&kind), Some(wanted)) if kind != wanted => Err(invalid!(
                "`{name}` is {}, not {}",
                kind.with_article(),
                wanted.with_article()
            )),
            (Some(&kind), _) => Ok(kind),
            (None, _) => {
                let would_do = |kind| wanted.is_none_or(|wanted| wanted == kind);
                let known = self.0.iter().filter(|(_, kind)| would_do(**kind));
                let nearest = suggestion(name, known.map(|(name, _)| name));
                let noun = wanted.map_or("resource", ResourceKind::noun);
                Err(invalid!("unknown {noun} `{name}`{nearest}"))
            }
        }
    }
}
