//! Short cuts from text to the front end's results, for its unit tests.

use super::ast::Module;
use super::parse::parse;
use super::preprocess::preprocess;
use super::program::Program;
use super::unit::Unit;
use crate::model::{Result, Shader};

/// Preprocesses as for a driver whose only macro is `GL_ARB_present`.
pub fn unit(text: &str) -> Result<Unit> {
    let shader = Shader::source(text);
    let driver = |_: &str, name: &str| name == "GL_ARB_present";
    preprocess(&shader, &shader.sources[0], &driver, &mut Vec::new())
}

pub fn program(sources: &[&str]) -> Program {
    Program::new(sources.iter().map(|text| unit(text).unwrap()).collect()).unwrap()
}

pub fn module(text: &str) -> Module {
    parse(&unit(text).unwrap()).unwrap()
}
