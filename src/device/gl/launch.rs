//! Gives a program a job's uniforms and resources, and launches it. Both runs go through here.

use super::resources::{Resources, Run};
use crate::device::job::Job;
use crate::glsl::unit::{FIRST_GROUP, GROUP_COUNT};
use crate::gpu::{Launch, Program};
use crate::model::{Region, UniformValue};

pub struct Launcher<'a> {
    pub job: &'a Job<'a>,
    pub program: &'a Program,
    pub resources: &'a Resources,
    /// Whose copies of the resources are bound.
    pub run: Run,
}

impl Launcher<'_> {
    /// Runs the whole job in one call, as the application would.
    pub fn launch_whole(&self) {
        let Job { grid, indirect, .. } = *self.job;
        self.select(std::iter::empty());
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
        self.select(position.iter().chain(more_uniforms));
        self.program
            .launch(Launch::Groups(piece.size, grid.local_size));
    }

    fn select<'a>(&'a self, more_uniforms: impl Iterator<Item = &'a UniformValue>) {
        let Self { job, program, .. } = *self;
        program.select(job.uniforms.iter().chain(more_uniforms));
        // Both lists are in the order of the interface.
        let mut bound = job.bound.iter().peekable();
        for (index, variable) in job.interface.variables.iter().enumerate() {
            match bound.next_if(|bound| bound.index == index) {
                Some(bound) => {
                    let object = self.resources.get(bound.resource).copy(self.run);
                    object.bind(program, bound);
                }
                None => program.unbind(&variable.name),
            }
        }
    }
}
