//! Finds and loads the files of a shader, each once.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::Reader;
use crate::files;
use crate::glsl::token::{Kind, Lexed, Span, Token, spell};
use crate::model::words::joined;
use crate::model::{Result, bounds, failed};

impl Reader<'_> {
    pub(super) fn load(&mut self, path: &Path) -> Result<(u32, Rc<Lexed>)> {
        let identity = files::resolved(path);
        if !self.files.contains_key(&identity) {
            self.inputs.push(path.to_owned());
            let file = self.unit.sources.paths().count() as u32;
            let lexed = self.unit.sources.add(
                path.to_owned(),
                1,
                &files::read_text(path, bounds::SOURCE_BYTES)?,
            )?;
            self.files.insert(identity.clone(), (file, Rc::new(lexed)));
        }
        Ok(self.files[&identity].clone())
    }

    pub(super) fn include(&mut self, span: Span, rest: &[Token]) -> Result<()> {
        let place = self.unit.sources.place(span);
        let computed = rest.first().is_some_and(|first| first.kind == Kind::Word);
        let written = spell(&if computed {
            self.macros
                .expand(rest.to_vec())
                .map_err(|fault| self.fault(fault))?
        } else {
            rest.to_vec()
        });
        let quoted = written
            .strip_prefix('"')
            .and_then(|name| name.strip_suffix('"'));
        let name = quoted.or(written
            .strip_prefix('<')
            .and_then(|name| name.strip_suffix('>')));
        let name = name
            .ok_or_else(|| failed!("#include needs \"file\" or <file>").at(&place))?
            .replace('\\', "/");
        // GL's named strings start with a slash, and stand for the include folders.
        let relative = name.trim_start_matches('/');
        let mut candidates: Vec<PathBuf> = self
            .shader
            .include
            .iter()
            .map(|folder| folder.join(relative))
            .collect();
        candidates.insert(
            if quoted.is_some() {
                0
            } else {
                candidates.len()
            },
            files::beside(&place.file, relative),
        );
        candidates.extend([
            files::beside(self.unit.sources.path(0), relative),
            files::beside(&place.file, &name),
        ]);
        let Some(path) = candidates.iter().find(|candidate| candidate.is_file()) else {
            candidates.dedup();
            let tried = joined(candidates.iter().map(|candidate| candidate.display()), ", ");
            self.inputs.extend(candidates);
            return Err(failed!("cannot find the include `{name}`; tried {tried}").at(&place));
        };
        let (file, lexed) = self.load(path).map_err(|error| error.at(&place))?;
        if self.once.contains(&file) {
            return Ok(());
        }
        // A guarded file may be entered a second time, and then includes nothing more.
        if let Some(first) = self.chain.iter().position(|&open| open == file)
            && let Some(second) = self
                .chain
                .iter()
                .rposition(|&open| open == file)
                .filter(|&second| second > first)
        {
            let cycle = self.chain[first..=second]
                .iter()
                .map(|&file| self.unit.sources.path(file).display());
            return Err(failed!("the includes form a cycle: {}", joined(cycle, " -> ")).at(&place));
        }
        if self.chain.len() > bounds::INCLUDE_DEPTH {
            return Err(failed!(
                "includes nest deeper than the limit of {}",
                bounds::INCLUDE_DEPTH
            )
            .at(&place));
        }
        self.read_file(file, &lexed)
    }
}
