//! A case on its way down, with each shader held as one self-contained source.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use super::definedness;
use super::edits::Edit;
use crate::case::free_name;
use crate::glsl::ast::Module;
use crate::glsl::token::{Kind, Span, tokens_at};
use crate::glsl::types::Type;
use crate::glsl::{self, Unit};
use crate::model::interface::root_of;
use crate::model::{Action, Case, Dispatch, Extent, Result, Shader, Slot, Source, Step};
use crate::suite::Worker;

/// One source, with its includes and macros expanded.
pub struct Listing {
    pub name: PathBuf,
    pub original: Source,
    pub unit: Unit,
    pub text: String,
    /// Empty where the source cannot be parsed, so that nothing in it is edited.
    pub module: Module,
}

impl Listing {
    pub fn new(name: PathBuf, original: Source, text: &str) -> Result<Rc<Self>> {
        let shader = Shader::source(text);
        let unit = glsl::preprocess(&shader, &shader.sources[0], &|_, _| false, &mut Vec::new())?;
        let module = glsl::parse(&unit.tokens).unwrap_or_default();
        Ok(Rc::new(Self {
            name,
            original,
            text: unit.listing(),
            unit,
            module,
        }))
    }

    /// With edits that do not overlap, in the order of the source. `None` if the result does not parse.
    pub fn spliced(&self, edits: &[Edit]) -> Option<Rc<Self>> {
        let mut unit = self.unit.clone();
        for Edit {
            tokens: range,
            with,
        } in edits.iter().rev()
        {
            let mut tokens = tokens_at(with, Span::default());
            if let Some((first, replaced)) =
                tokens.first_mut().zip(unit.tokens[range.clone()].first())
            {
                first.spaced = replaced.spaced;
            }
            for directive in unit
                .directives
                .iter_mut()
                .filter(|directive| directive.before > range.start)
            {
                directive.before = directive.before.max(range.end) - range.len() + tokens.len();
            }
            unit.tokens.splice(range.clone(), tokens);
        }
        let module = glsl::parse(&unit.tokens).ok()?;
        Some(Rc::new(Self {
            name: self.name.clone(),
            original: self.original.clone(),
            text: unit.listing(),
            unit,
            module,
        }))
    }

    /// `None` unless the edit makes it simpler and leaves nothing undefined, which needs no driver to tell.
    pub fn edited(&self, edit: &Edit) -> Option<Rc<Self>> {
        let edited = self.spliced(std::slice::from_ref(edit))?;
        (edited.weight() < self.weight() && definedness::is_kept(&self.module, &edited.module))
            .then_some(edited)
    }

    /// Names count first, since a constant in place of a name lets a declaration go.
    fn weight(&self) -> (usize, usize) {
        let words = self
            .unit
            .tokens
            .iter()
            .filter(|token| token.kind == Kind::Word);
        let names = words.filter(|word| {
            Type::keyword(&word.text).is_none() && !word.is("true") && !word.is("false")
        });
        (names.count(), self.unit.tokens.len())
    }
}

/// The case's shaders name their sources as files, which stand for the listings of those names.
#[derive(Clone)]
pub struct Draft {
    pub case: Case,
    pub sources: Vec<Rc<Listing>>,
}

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

impl Draft {
    pub fn new(original: &Case, worker: &mut Worker) -> Result<Self> {
        let (mut sources, mut flat) = (Vec::<Rc<Listing>>::new(), HashMap::new());
        for shader in original.shaders() {
            if flat.contains_key(shader) {
                continue;
            }
            let mut names = Vec::new();
            for (source, text) in shader.sources.iter().zip(worker.listings(shader)?) {
                let name = free_name(source.name(), "comp", |name| {
                    sources.iter().any(|taken| taken.name == name)
                });
                sources.push(Listing::new(name.clone(), source.clone(), &text)?);
                names.push(Source::File(name));
            }
            let auto_local_size = shader.auto_local_size;
            flat.insert(
                shader.clone(),
                Arc::new(Shader {
                    sources: names,
                    auto_local_size,
                    ..Shader::default()
                }),
            );
        }
        let mut case = Case {
            known_failures: Vec::new(),
            timeout: None,
            ..original.clone()
        };
        case.rules
            .expected_findings
            .iter_mut()
            .for_each(|(_, line)| *line = None);
        change_shaders(&mut case, |shader| flat[shader].clone());
        Ok(Self { case, sources })
    }

    pub fn listings<'a>(&'a self, shader: &'a Shader) -> impl Iterator<Item = &'a Listing> {
        let named = |source: &Source| {
            self.sources
                .iter()
                .find(|listing| listing.name == source.name())
        };
        shader.sources.iter().filter_map(named).map(Rc::as_ref)
    }

    pub fn uses(&self, source: usize) -> bool {
        self.case
            .source_files()
            .any(|file| file == self.sources[source].name)
    }

    pub fn used_sources(&self) -> impl Iterator<Item = &Listing> {
        (0..self.sources.len())
            .filter(|source| self.uses(*source))
            .map(|source| &*self.sources[source])
    }

    pub fn lines(&self) -> usize {
        self.used_sources()
            .map(|listing| listing.text.lines().count())
            .sum()
    }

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
        let mut steps = std::mem::take(&mut draft.case.steps);
        Step::change_leaves(&mut steps, &mut |action| {
            let Action::Dispatch(Dispatch {
                shader,
                uniforms,
                bindings,
                ..
            }) = action
            else {
                return;
            };
            let words: HashSet<&str> = draft
                .listings(shader)
                .flat_map(|listing| &listing.unit.tokens)
                .map(|token| &*token.text)
                .collect();
            uniforms.retain(|setting| words.contains(root_of(&setting.name)));
            bindings.retain(
                |(slot, _)| !matches!(slot, Slot::Name(name) if !words.contains(root_of(name))),
            );
        });
        draft.case.steps = steps;
        draft
    }
}

/// Whether a dispatch takes its size from a resource.
pub fn is_sized_by_resource(dispatch: &Dispatch) -> bool {
    matches!(dispatch.extent, Extent::Inferred | Extent::Over(_))
}

#[cfg(test)]
pub fn listing(body: &str) -> Rc<Listing> {
    Listing::new(
        "a.comp".into(),
        Source::File("a.comp".into()),
        &format!("#version 430\n{body}"),
    )
    .unwrap()
}
