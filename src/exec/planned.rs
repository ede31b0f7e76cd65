//! A dispatch whose choices are made, ready to launch with the plain or an instrumented program.

use std::rc::Rc;

use super::build::Built;
use super::object::Object;
use crate::glsl::unit::{FIRST_GROUP, GROUP_COUNT};
use crate::gpu::{Launch, Program};
use crate::model::{Binding, Finding, Limits, Region, UniformValue};
use crate::plan::extent::Grid;
use crate::plan::views::Bound;

/// What stays the same however often a step is repeated.
pub struct Prepared {
    pub built: Rc<Built>,
    pub bindings: Vec<Option<Binding>>,
    pub uniforms: Vec<UniformValue>,
    pub findings: Vec<Finding>,
}

/// A dispatch with everything decided.
pub struct Planned<'a> {
    pub prepared: &'a Prepared,
    pub bound: Vec<Bound<'a>>,
    pub grid: Grid,
    pub limits: Limits,
}

impl Planned<'_> {
    /// Runs one box of groups, with each resource's object chosen by `object`.
    pub fn launch<'o>(
        &self,
        program: &Program,
        piece: Region,
        more: &[UniformValue],
        object: impl Fn(usize) -> &'o Object,
    ) {
        let shift = [
            UniformValue::uints(FIRST_GROUP, &piece.start),
            UniformValue::uints(GROUP_COUNT, &self.grid.groups),
        ];
        self.select(program, shift.iter().chain(more), object);
        program.launch(Launch::Groups(piece.size, self.grid.local_size));
    }

    pub fn select<'v, 'o>(
        &'v self,
        program: &Program,
        more: impl Iterator<Item = &'v UniformValue>,
        object: impl Fn(usize) -> &'o Object,
    ) {
        program.select(self.prepared.uniforms.iter().chain(more));
        let variables = self
            .prepared
            .built
            .interface
            .variables
            .iter()
            .zip(&self.prepared.bindings);
        variables
            .filter(|(_, binding)| binding.is_none())
            .for_each(|(variable, _)| program.unbind(&variable.name));
        self.bound
            .iter()
            .for_each(|bound| object(bound.resource).bind(program, bound));
    }
}
