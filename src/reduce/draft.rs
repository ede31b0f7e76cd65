//! The case as far as it has been reduced.
//!
//! Its shaders are held apart from it, as [`Listing`]s, so that an edit to one reaches every step
//! that runs it. In the case, each source is a file name that stands for the listing of that name.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

use super::listing::Listing;
use crate::case::free_name;
use crate::glsl::Program;
use crate::model::interface::root_of;
use crate::model::{Action, Case, Dispatch, Result, Shader, Slot, Source, Step, Variable};
use crate::suite::Worker;

#[derive(Clone)]
pub struct Draft {
    pub case: Case,
    pub sources: Vec<Rc<Listing>>,
}

impl Draft {
    /// Has `worker` expand each shader's includes and macros, as its driver defines them.
    pub fn new(original: &Case, worker: &mut Worker) -> Result<Self> {
        let mut draft = Self {
            case: original.clone(),
            sources: Vec::new(),
        };
        let mut expanded = HashMap::new();
        for shader in original.shaders() {
            if !expanded.contains_key(shader) {
                expanded.insert(shader, Arc::new(draft.add_shader(shader, worker)?));
            }
        }
        let case = &mut draft.case;
        change_shaders(case, |shader| expanded[shader].clone());
        case.known_failures.clear();
        case.timeout = None;
        // Lines move with every edit.
        for (_, line) in &mut case.rules.expected_findings {
            *line = None;
        }
        draft.change_dispatches(Self::keep_own_of_shared);
        Ok(draft)
    }

    /// Adds a listing for each source, and gives the shader that names them.
    fn add_shader(&mut self, shader: &Shader, worker: &mut Worker) -> Result<Shader> {
        let mut named = Shader {
            auto_local_size: shader.auto_local_size,
            ..Shader::default()
        };
        for (source, text) in shader.sources.iter().zip(worker.listings(shader)?) {
            let name = free_name(source.name(), "comp", |name| self.listing(name).is_some());
            self.sources
                .push(Listing::new(name.clone(), source.clone(), &text)?);
            named.sources.push(Source::File(name));
        }
        Ok(named)
    }

    fn listing(&self, name: &Path) -> Option<&Listing> {
        let mut listings = self.sources.iter().map(Rc::as_ref);
        listings.find(|listing| listing.name == name)
    }

    fn listings<'a>(&'a self, shader: &'a Shader) -> impl Iterator<Item = &'a Listing> {
        shader
            .sources
            .iter()
            .filter_map(|source| self.listing(source.name()))
    }

    /// Whether any step that is left runs it.
    pub fn uses(&self, listing: &Listing) -> bool {
        self.case.source_files().any(|file| file == listing.name)
    }

    pub fn used_sources(&self) -> impl Iterator<Item = &Listing> {
        let listings = self.sources.iter().map(Rc::as_ref);
        listings.filter(|listing| self.uses(listing))
    }

    pub fn lines(&self) -> usize {
        self.used_sources()
            .map(|listing| listing.text.lines().count())
            .sum()
    }

    /// With the text of each listing in place of its name.
    pub fn runnable_shader(&self, shader: &Shader) -> Shader {
        let inline = |listing: &Listing| Source::Text {
            name: listing.name.clone(),
            first_line: 1,
            text: listing.text.clone(),
        };
        Shader {
            sources: self.listings(shader).map(inline).collect(),
            ..shader.clone()
        }
    }

    /// The case with its shaders as text, so that it can be run or written.
    pub fn runnable(&self) -> Case {
        let mut case = self.case.clone();
        change_shaders(&mut case, |shader| self.runnable_shader(shader).into());
        case
    }

    pub fn with_case(&self, case: Case) -> Self {
        Self {
            case,
            sources: self.sources.clone(),
        }
    }

    /// Also forgets the uniforms and bindings that the new source has no name for.
    pub fn with_source(&self, source: usize, listing: Rc<Listing>) -> Self {
        let mut draft = self.clone();
        draft.sources[source] = listing;
        draft.change_dispatches(Self::forget_unnamed);
        draft
    }

    fn change_dispatches(&mut self, change: fn(&Self, &mut Dispatch)) {
        let mut steps = std::mem::take(&mut self.case.steps);
        Step::change_leaves(&mut steps, &mut |action| {
            if let Action::Dispatch(dispatch) = action {
                change(self, dispatch);
            }
        });
        self.case.steps = steps;
    }

    /// Of what a group gave to several shaders, keeps what this one declares. The step then stands
    /// alone, so that the others can be dropped and it can be written without its group.
    fn keep_own_of_shared(&self, dispatch: &mut Dispatch) {
        if std::mem::take(&mut dispatch.shared_names).is_empty() {
            return;
        }
        let units = self
            .listings(&dispatch.shader)
            .map(|listing| listing.unit.clone());
        let program = Program::new(units.collect()).ok();
        let Some(Program { interface, .. }) = program.filter(|program| program.tree.is_ok()) else {
            return self.forget_unnamed(dispatch);
        };
        let has_uniform = |path: &str| interface.uniforms.iter().any(|it| it.name == root_of(path));
        let variables = || interface.variables.iter().flat_map(Variable::names);
        let has_slot =
            |slot: &Slot| matches!(slot, Slot::Name(name) if variables().any(|it| it == name));
        dispatch
            .uniforms
            .retain(|setting| !setting.from_group || has_uniform(&setting.name));
        dispatch
            .bindings
            .retain(|(slot, binding)| !binding.from_group || has_slot(slot));
    }

    fn forget_unnamed(&self, dispatch: &mut Dispatch) {
        let mut words = HashSet::new();
        for listing in self.listings(&dispatch.shader) {
            words.extend(listing.unit.tokens.iter().map(|token| &*token.text));
        }
        let is_named = |path: &str| words.contains(root_of(path));
        dispatch.uniforms.retain(|setting| is_named(&setting.name));
        dispatch.bindings.retain(|(slot, _)| match slot {
            Slot::Name(name) => is_named(name),
            _ => true,
        });
    }
}

/// Steps that shared a shader go on sharing one, so that it is still compiled once.
fn change_shaders(case: &mut Case, mut change: impl FnMut(&Arc<Shader>) -> Arc<Shader>) {
    let mut changed = HashMap::new();
    Step::change_leaves(&mut case.steps, &mut |action| {
        if let Action::Dispatch(Dispatch { shader, .. }) | Action::Build { shader, .. } = action {
            *shader = changed
                .entry(shader.clone())
                .or_insert_with(|| change(shader))
                .clone();
        }
    });
}
