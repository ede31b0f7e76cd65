//! What is previewed, and the job that runs it with the user's changes.
//!
//! The file is read afresh for each run. Uniforms changed in the window go into that copy alone.

use std::collections::BTreeMap;
use std::path::PathBuf;

use crate::case::{self, BareShader};
use crate::model::interface::root_of;
use crate::model::{Action, Case, Dispatch, Layout, Result, Step, Uniform, Value};
use crate::suite::{Job, Worker};

/// Values that the user has given to uniforms in the window, by name.
pub type Overrides = BTreeMap<String, Value>;

pub struct Golden {
    pub resource: String,
    pub path: PathBuf,
}

#[derive(Clone)]
pub enum Subject {
    /// With the label of one case of its sweep, if it has one.
    Case(PathBuf, Option<String>),
    Shader(Box<BareShader>),
}

/// A subject as its file now reads.
pub enum Loaded {
    Case(Box<Case>),
    Shader(Box<BareShader>),
}

impl Subject {
    pub fn path(&self) -> PathBuf {
        match self {
            Self::Case(path, _) => path.clone(),
            Self::Shader(bare) => bare.dispatch.shader.name().to_owned(),
        }
    }

    pub fn name(&self) -> String {
        let variant = match self {
            Self::Case(_, variant) => variant.as_deref(),
            Self::Shader(_) => None,
        };
        case::with_variant(&self.path().display().to_string(), variant)
    }

    pub fn load(&self) -> Result<Loaded> {
        match self {
            Self::Case(path, variant) => {
                case::read(path, variant.as_deref()).map(|case| Loaded::Case(case.into()))
            }
            Self::Shader(bare) => Ok(Loaded::Shader(bare.clone())),
        }
    }
}

impl Loaded {
    pub fn goldens(&self) -> Vec<Golden> {
        let Self::Case(case) = self else {
            return Vec::new();
        };
        case.goldens()
            .map(|(resource, path)| Golden {
                resource: resource.into(),
                path: path.into(),
            })
            .collect()
    }

    /// The files that it names, which are watched before a run that may never end.
    pub fn files(&self) -> Vec<PathBuf> {
        match self {
            Self::Shader(bare) => bare.inputs.iter().map(|(_, path)| path.clone()).collect(),
            Self::Case(case) => {
                let goldens = case.goldens().map(|(_, path)| path);
                goldens
                    .chain(case.source_files())
                    .chain(case.data_files())
                    .map(PathBuf::from)
                    .collect()
            }
        }
    }

    /// Leaves only what makes the outputs: no expectation, and no timeout of its own.
    pub fn strip(&mut self) {
        let Self::Case(case) = self else { return };
        case.timeout = None;
        case.rules.expected_findings.clear();
        Step::change_leaves(&mut case.steps, &mut |action| {
            if let Action::Expect(_) = action {
                *action = Action::Each(Vec::new());
            }
        });
    }

    /// Gives each value to every dispatch whose shader has a uniform of that name and type.
    pub fn set_uniforms(&mut self, overrides: &Overrides, worker: &mut Worker) {
        if overrides.is_empty() {
            return;
        }
        let mut known = std::collections::HashMap::new();
        let mut set = |dispatch: &mut Dispatch| {
            // A shader that does not build has no uniforms, and the run will say why.
            let reflect = || {
                worker
                    .interface(&dispatch.shader)
                    .map(|found| found.uniforms)
                    .unwrap_or_default()
            };
            let uniforms = known.entry(dispatch.shader.clone()).or_insert_with(reflect);
            set_in(dispatch, uniforms, overrides);
        };
        match self {
            Self::Shader(bare) => set(&mut bare.dispatch),
            Self::Case(case) => Step::change_leaves(&mut case.steps, &mut |action| {
                if let Action::Dispatch(dispatch) = action {
                    set(dispatch);
                }
            }),
        }
    }

    pub fn into_job(self) -> Job {
        match self {
            Self::Case(case) => Job::Case(case),
            Self::Shader(bare) => Job::Bare(bare),
        }
    }
}

/// The user's value for a uniform, unless an edit has since given the uniform another type.
pub fn fitting_override<'a>(
    overrides: &'a Overrides,
    name: &str,
    layout: &Layout,
) -> Option<&'a Value> {
    let value = overrides.get(name)?;
    layout
        .place(name, value, &mut |_| {})
        .is_ok()
        .then_some(value)
}

fn set_in(dispatch: &mut Dispatch, uniforms: &[Uniform], overrides: &Overrides) {
    for Uniform { name, layout, .. } in uniforms {
        if let Some(value) = fitting_override(overrides, name, layout) {
            dispatch
                .uniforms
                .retain(|setting| root_of(&setting.name) != name);
            *dispatch = dispatch.clone().uniform(name, value.clone());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Leaf, Scalar, Shader};

    #[test]
    fn an_override_reaches_only_a_uniform_that_can_hold_it() {
        let layout = Layout::Leaf(Leaf::tight(Scalar::Int.into()));
        let int = |name: &str| Uniform {
            name: name.into(),
            layout: layout.clone(),
            active: true,
            has_initialiser: false,
            place: None,
        };
        let mut dispatch = Dispatch::new(&Shader::default())
            .uniform("count", 1)
            .uniform("retyped", 2);
        let overrides = [
            ("count", Value::Int(7)),
            ("retyped", Value::Float(0.5)),
            ("elsewhere", Value::Int(3)),
        ];
        let overrides = overrides
            .map(|(name, value)| (name.to_owned(), value))
            .into();
        set_in(&mut dispatch, &[int("count"), int("retyped")], &overrides);
        let set: Vec<_> = dispatch
            .uniforms
            .iter()
            .map(|setting| format!("{} {}", setting.name, setting.value))
            .collect();
        assert_eq!(set, ["retyped 2", "count 7"]);
    }
}
