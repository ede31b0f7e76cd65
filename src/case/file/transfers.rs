//! Reads the steps in which the application reaches a resource: `upload`, `read` and `draw`.

use super::declared::{Declared, ResourceKind};
use super::document::{Node, Table};
use super::keys;
use super::resources::words;
use crate::model::{Action, DrawUse, Result, Upload, UploadData, Via, invalid};

/// `node` is the step's `upload`, which names the resource.
pub fn upload(node: Node, step: &Table, declared: &Declared) -> Result<Action> {
    let (resource, kind) = declared.find(node, None)?;
    let (sources, foreign_keys) = match kind {
        ResourceKind::Image => (vec!["file"], [keys::WORDS, &["values", "offset"]].concat()),
        ResourceKind::Buffer => (
            [&["values"], keys::WORDS, &["file"]].concat(),
            vec!["level", "at"],
        ),
    };
    let what = format!("an upload to {}", kind.with_article());
    if let Some(foreign) = foreign_keys.iter().find_map(|key| step.get(key)) {
        return Err(foreign.locate(invalid!("{what} takes no `{}`", foreign.key)));
    }
    // Members know their own offsets.
    step.at_most_one(&["values", "offset"])?;
    let source = step.exactly_one(&what, &sources)?;
    let data = match source.key {
        "values" => UploadData::Values(source.members()?),
        "file" => UploadData::File(source.path()?),
        _ => UploadData::Bytes(words(source)?),
    };
    Ok(Action::Upload(Upload {
        resource,
        data,
        offset: step.read("offset", Node::index)?.unwrap_or(0),
        level: step.read("level", Node::index)?.unwrap_or(0),
        at: step.read("at", Node::coordinates)?.unwrap_or_default(),
        via: step.read("via", Node::named)?.unwrap_or_default(),
    }))
}

/// `node` is the step's `read`, which names the resource.
pub fn read(node: Node, step: &Table, declared: &Declared) -> Result<Action> {
    let Some(via) = step.get("via") else {
        return Ok(Action::Read(declared.name(node, None)?));
    };
    match via.named()? {
        Via::Call => Ok(Action::Read(declared.name(node, None)?)),
        Via::Draw => Err(via.locate(invalid!("what a draw reads belongs in a `draw` step"))),
        mapping => Ok(Action::ReadMapped {
            buffer: declared.name(node, Some(ResourceKind::Buffer))?,
            coherent: mapping == Via::CoherentMapping,
        }),
    }
}

/// `draw = { vertices = "Particles", sampled = ["glow", "noise"] }`.
pub fn draw(node: Node, declared: &Declared) -> Result<Action> {
    let form = "a table such as { vertices = \"NAME\" }";
    let table = node.table().map_err(|_| node.wrong(form))?;
    let mut uses = Vec::new();
    for entry in table.nodes {
        let purpose: DrawUse = entry.key.parse().map_err(|error| entry.locate(error))?;
        let kind = match purpose.takes_an_image() {
            true => ResourceKind::Image,
            false => ResourceKind::Buffer,
        };
        let names = entry.one_or_many(|name| declared.name(name, Some(kind)))?;
        uses.extend(names.into_iter().map(|name| (purpose, name)));
    }
    Ok(Action::Draw(uses))
}
