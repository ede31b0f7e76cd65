use std::cell::RefCell;
use std::collections::HashMap;
use std::path::PathBuf;
use std::rc::Rc;

use super::build::{self, Built};
use crate::glsl::{self, Unit};
use crate::gpu::{Context, Program};
use crate::model::{BuildLog, Driver, Interface, Phase, Result, Shader};

/// Programs kept for later cases, which often share shaders.
const KEPT_PROGRAMS: usize = 32;

/// A context, with what is worth keeping from one case to the next.
#[derive(Clone)]
pub struct Executor {
    pub(super) context: Context,
    kept: Rc<RefCell<Kept>>,
}

#[derive(Default)]
struct Kept {
    macros: HashMap<(String, String), bool>,
    /// By their sources, the latest used last.
    programs: Vec<(Vec<String>, Rc<Program>)>,
}

impl Executor {
    pub fn open(index: Option<usize>) -> Result<Self> {
        Ok(Self {
            context: Context::open(index)?,
            kept: Rc::default(),
        })
    }

    pub fn driver(&self) -> &Driver {
        self.context.driver()
    }

    pub fn on_phase(&self, listener: impl Fn(Phase) + 'static) {
        self.context.on_phase(listener);
    }

    pub fn is_lost(&self) -> bool {
        self.context.is_lost()
    }

    pub fn interface(&self, shader: &Shader) -> Result<Interface> {
        let units = self.preprocess(shader)?;
        let Built { interface, .. } =
            build::build(self, shader, build::analyse(units)?, build::natural_axes)?;
        Ok(interface)
    }

    pub fn preprocess(&self, shader: &Shader) -> Result<Vec<Unit>> {
        self.preprocess_noting(shader, &mut Vec::new())
    }

    /// Whether each source compiles, which tells a link error from a compile error.
    pub(super) fn compiles(&self, shader: &Shader) -> Result<bool> {
        let log = |unit: &Unit| Program::compile_log(&self.context, &unit.render(None).text);
        Ok(self
            .preprocess(shader)?
            .iter()
            .map(log)
            .collect::<Result<Vec<_>>>()?
            .iter()
            .all(Option::is_none))
    }

    pub(super) fn preprocess_noting(
        &self,
        shader: &Shader,
        inputs: &mut Vec<PathBuf>,
    ) -> Result<Vec<Unit>> {
        let defines = |version: &str, name: &str| {
            let probe =
                format!("#version {version}\n#ifndef {name}\n#error\n#endif\nvoid main() {{}}\n");
            let ask = || matches!(Program::compile_log(&self.context, &probe), Ok(None));
            *self
                .kept
                .borrow_mut()
                .macros
                .entry((version.to_owned(), name.to_owned()))
                .or_insert_with(ask)
        };
        shader
            .sources
            .iter()
            .map(|source| glsl::preprocess(shader, source, &defines, inputs))
            .collect()
    }

    pub(super) fn program(&self, sources: Vec<String>) -> Result<Result<Rc<Program>, BuildLog>> {
        let programs = &mut self.kept.borrow_mut().programs;
        let program = match programs.iter().position(|(kept, _)| *kept == sources) {
            Some(index) => programs.remove(index).1,
            None => match Program::build(&self.context, &sources)? {
                Ok(program) => Rc::new(program),
                Err(log) => return Ok(Err(log)),
            },
        };
        if programs.len() == KEPT_PROGRAMS {
            programs.remove(0);
        }
        programs.push((sources, Rc::clone(&program)));
        Ok(Ok(program))
    }
}
