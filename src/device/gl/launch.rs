//! Gives a program a job's uniforms and resources, and launches it. Both runs go through here.

use std::borrow::Cow;

use super::resources::{Resources, Run};
use crate::device::job::Job;
use crate::glsl::builtins::unhiding_name;
use crate::glsl::unit::{FIRST_GROUP, GROUP_COUNT};
use crate::gpu::{Launch, Program};
use crate::model::{Region, UniformValue, Variable};
use crate::plan::bindings::is_needed;

pub struct Launcher<'a> {
    pub job: &'a Job<'a>,
    pub program: &'a Program,
    pub resources: &'a Resources,
    /// Whose copies of the resources are bound.
    pub run: Run,
    /// Whether the program has the names of [`unhiding_name`].
    pub is_instrumented: bool,
}

impl Launcher<'_> {
    /// Runs the whole job in one call, as the application would.
    pub fn launch_whole(&self) {
        let Job { grid, indirect, .. } = *self.job;
        self.select(&[]);
        let indirect = indirect.and_then(|(id, offset)| {
            let buffer = self.resources.get(id).copy(self.run).buffer()?;
            Some(Launch::Indirect(buffer, offset))
        });
        let direct = Launch::Groups(grid.groups, grid.local_size);
        self.program.launch(indirect.unwrap_or(direct));
    }

    /// Runs one box of the job's groups. The program must be one that was rewritten to take its
    /// ids from uniforms, so that it sees the whole dispatch.
    pub fn launch_piece(&self, piece: Region, more_uniforms: &[UniformValue]) {
        let grid = self.job.grid;
        let position = [
            UniformValue::uints(FIRST_GROUP, &piece.start),
            UniformValue::uints(GROUP_COUNT, &grid.groups),
        ];
        self.select(&[&position, more_uniforms]);
        self.program
            .launch(Launch::Groups(piece.size, grid.local_size));
    }

    fn name_of<'n>(&self, name: &'n str) -> Cow<'n, str> {
        match self.is_instrumented {
            true => unhiding_name(name),
            false => name.into(),
        }
    }

    fn as_named<'v>(&self, value: &'v UniformValue) -> Cow<'v, UniformValue> {
        match self.name_of(&value.name) {
            Cow::Borrowed(_) => Cow::Borrowed(value),
            Cow::Owned(name) => Cow::Owned(UniformValue {
                name,
                ..value.clone()
            }),
        }
    }

    fn select(&self, more_uniforms: &[&[UniformValue]]) {
        let Self { job, program, .. } = *self;
        let uniforms: Vec<_> = job
            .uniforms
            .iter()
            .map(|value| self.as_named(value))
            .collect();
        program.select(
            uniforms
                .iter()
                .map(Cow::as_ref)
                .chain(more_uniforms.iter().copied().flatten()),
        );
        // In OpenGL ES, variables may share a unit. Those that need it come last, and keep it.
        self.bind(|variable| !is_needed(variable));
        self.bind(is_needed);
    }

    fn bind(&self, is_chosen: impl Fn(&Variable) -> bool) {
        let Self { job, program, .. } = *self;
        // Both lists are in the order of the interface.
        let mut bound = job.bound.iter().peekable();
        for (index, variable) in job.interface.variables.iter().enumerate() {
            // A block's name is not among those that can hide a function.
            let name = match variable.role.texture() {
                Some(_) => self.name_of(&variable.name),
                None => Cow::from(&variable.name),
            };
            match bound.next_if(|bound| bound.index == index) {
                _ if !is_chosen(variable) => {}
                Some(bound) => {
                    let object = self.resources.get(bound.resource).copy(self.run);
                    object.bind(program, &name, bound);
                }
                None => program.unbind(&name),
            }
        }
    }
}
