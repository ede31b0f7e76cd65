//! Finds and loads the files of a shader, each once.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use crate::files;
use crate::glsl::sources::Sources;
use crate::glsl::token::Lexed;
use crate::model::words::joined;
use crate::model::{Result, bounds, failed};

/// glassay does the including, so drivers need not know these.
pub const EXTENSIONS: [&str; 3] = [
    "GL_GOOGLE_include_directive",
    "GL_GOOGLE_cpp_style_line_directive",
    "GL_ARB_shading_language_include",
];

/// A file's number in its [`Sources`], and its tokens.
pub type Loaded = (u32, Rc<Lexed>);

pub struct Includes<'a> {
    folders: &'a [PathBuf],
    /// Every file that was read, or would have been.
    inputs: &'a mut Vec<PathBuf>,
    loaded: HashMap<PathBuf, Loaded>,
    /// The files that are being read, outermost first.
    pub open: Vec<u32>,
    /// Those that have said `#pragma once`.
    pub once: HashSet<u32>,
}

impl<'a> Includes<'a> {
    pub fn new(folders: &'a [PathBuf], inputs: &'a mut Vec<PathBuf>) -> Self {
        Self {
            folders,
            inputs,
            loaded: HashMap::new(),
            open: Vec::new(),
            once: HashSet::new(),
        }
    }

    pub fn load(&mut self, path: &Path, sources: &mut Sources) -> Result<Loaded> {
        let identity = files::resolved(path);
        if !self.loaded.contains_key(&identity) {
            self.inputs.push(path.to_owned());
            let file = sources.paths().count() as u32;
            let text = files::read_text(path, bounds::SOURCE_BYTES)?;
            let lexed = sources.add(path.to_owned(), 1, &text)?;
            self.loaded.insert(identity.clone(), (file, Rc::new(lexed)));
        }
        Ok(self.loaded[&identity].clone())
    }

    /// The file that `#include written` names in the file `from`. `None` if it adds nothing.
    pub fn find(
        &mut self,
        written: &str,
        from: u32,
        sources: &mut Sources,
    ) -> Result<Option<Loaded>> {
        let between = |open, close| written.strip_prefix(open)?.strip_suffix(close);
        let quoted = between('"', '"');
        let Some(name) = quoted.or(between('<', '>')) else {
            return Err(failed!("#include needs \"file\" or <file>"));
        };
        let name = name.replace('\\', "/");
        let mut candidates = self.candidates(&name, quoted.is_some(), sources.path(from), sources);
        let Some(path) = candidates.iter().find(|candidate| candidate.is_file()) else {
            candidates.dedup();
            let tried = joined(candidates.iter().map(|candidate| candidate.display()), ", ");
            self.inputs.extend(candidates);
            return Err(failed!("cannot find the include `{name}`; tried {tried}"));
        };
        let (file, lexed) = self.load(path, sources)?;
        if self.once.contains(&file) {
            return Ok(None);
        }
        self.check_nesting(file, sources)?;
        Ok(Some((file, lexed)))
    }

    /// A quoted name is looked for beside its includer first, and any other after the folders.
    fn candidates(&self, name: &str, is_quoted: bool, from: &Path, all: &Sources) -> Vec<PathBuf> {
        // GL's named strings start with a slash, and stand for the include folders.
        let relative = name.trim_start_matches('/');
        let mut paths: Vec<_> = self
            .folders
            .iter()
            .map(|folder| folder.join(relative))
            .collect();
        let position = if is_quoted { 0 } else { paths.len() };
        paths.insert(position, files::beside(from, relative));
        paths.extend([
            files::beside(all.path(0), relative),
            files::beside(from, name),
        ]);
        paths
    }

    fn check_nesting(&self, file: u32, sources: &Sources) -> Result<()> {
        // A guarded file may be entered a second time, and then includes nothing more.
        let mut entries = (0..self.open.len()).filter(|&depth| self.open[depth] == file);
        if let (Some(first), Some(second)) = (entries.next(), entries.next()) {
            let cycle = self.open[first..=second].iter();
            let cycle = joined(cycle.map(|&file| sources.path(file).display()), " -> ");
            return Err(failed!("the includes form a cycle: {cycle}"));
        }
        if self.open.len() > bounds::INCLUDE_DEPTH {
            let limit = bounds::INCLUDE_DEPTH;
            return Err(failed!("includes nest deeper than the limit of {limit}"));
        }
        Ok(())
    }
}
