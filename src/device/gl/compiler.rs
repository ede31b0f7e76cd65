//! The driver's compiler, with a memory of its answers.
//!
//! Cases often share shaders, and compiling is most of a small case's time.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;
use std::time::SystemTime;

use crate::gpu::{Context, Program};
use crate::model::{BuildLog, Result};

const KEPT_PROGRAMS: usize = 32;

pub struct Compiler {
    context: Context,
    /// By `#version` and name.
    macros: RefCell<HashMap<(String, String), bool>>,
    /// The last source that was compiled afresh, and the verdict on it.
    last_fresh: RefCell<Option<(String, (bool, String))>>,
    /// With their sources. The latest used is last.
    programs: RefCell<Vec<(Vec<String>, Rc<Program>)>>,
}

impl Compiler {
    pub fn new(context: &Context) -> Self {
        Self {
            context: context.clone(),
            macros: RefCell::default(),
            last_fresh: RefCell::default(),
            programs: RefCell::default(),
        }
    }

    pub fn compiles(&self, source: &str) -> Result<bool> {
        Ok(Program::compile(&self.context, source)?.0)
    }

    /// Whether it compiles, and the log. A driver's cache keeps no log, so a comment that is
    /// never the same keeps the source from being found there.
    pub fn compile_afresh(&self, source: &str) -> Result<(bool, String)> {
        let mut last = self.last_fresh.borrow_mut();
        if let Some((_, verdict)) = last.as_ref().filter(|(known, _)| known == source) {
            return Ok(verdict.clone());
        }
        let unique = format!("{source}// {:?}\n", SystemTime::now());
        let verdict = Program::compile(&self.context, &unique)?;
        *last = Some((source.to_owned(), verdict.clone()));
        Ok(verdict)
    }

    /// GL has no query for this, so it compiles a shader that fails without the macro.
    pub fn defines_macro(&self, version: &str, name: &str) -> bool {
        let mut macros = self.macros.borrow_mut();
        let known = macros.entry((version.to_owned(), name.to_owned()));
        *known.or_insert_with(|| {
            // Before 4.30, no compute shader compiles without the extension.
            let test = format!(
                "#version {version}\n#extension GL_ARB_compute_shader : enable\n\
                 #ifndef {name}\n#error\n#endif\nvoid main() {{}}\n"
            );
            self.compiles(&test).unwrap_or(false)
        })
    }

    pub fn program(&self, sources: Vec<String>) -> Result<Result<Rc<Program>, BuildLog>> {
        let mut programs = self.programs.borrow_mut();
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
