//! The plain run: the user's shader as written, split only if the dispatch is too large.

use std::rc::Rc;

use super::compiler::Compiler;
use super::launch::Launcher;
use super::resources::{Resources, Run};
use crate::device::job::Job;
use crate::device::traits::Refusal;
use crate::glsl;
use crate::gpu::Program;
use crate::model::{BuildLog, Result, failed};
use crate::plan::groups;

pub struct PlainProgram {
    pub glsl: Rc<glsl::Program>,
    /// As [`crate::device::Workspace::logs`] gives them.
    pub logs: Vec<BuildLog>,
    pub whole: Rc<Program>,
    /// The program that runs as one piece of a larger dispatch, once one has needed it.
    piece: Option<Rc<Program>>,
}

impl PlainProgram {
    pub fn build(compiler: &Compiler, glsl: Rc<glsl::Program>) -> Result<Result<Self, Refusal>> {
        // The expanded text comes first, as the columns in its log lead to the very token.
        let linked = match compiler.program(render(&glsl, None))? {
            Err(log) if log.source.is_some() => return Ok(Err(refusal(log))),
            linked => linked,
        };
        let mut logs = Vec::new();
        for (index, source) in glsl.sources.iter().enumerate() {
            let (compiles, text) = compiler.compile_afresh(&source.written.text)?;
            let source = Some(index);
            if !compiles {
                return Ok(Err(Refusal::InvalidAsWritten(BuildLog { source, text })));
            }
            logs.push(BuildLog { source, text });
        }
        let whole = match linked {
            Ok(whole) => whole,
            Err(log) => return Ok(Err(refusal(log))),
        };
        if let Some(BuildLog { source: None, text }) = whole.logs().last() {
            logs.push(BuildLog {
                source: None,
                text: text.clone(),
            });
        }
        let piece = None;
        Ok(Ok(Self {
            glsl,
            logs,
            whole,
            piece,
        }))
    }

    /// Compiles what [`Self::run`] needs for this job, so that running can be timed alone.
    pub fn prepare(&mut self, compiler: &Compiler, job: &Job) -> Result<()> {
        if must_split(job) && self.piece.is_none() {
            let piece = compiler
                .program(render(&self.glsl, Some(job.grid.local_size)))?
                .map_err(|log| failed!("the dispatch could not be split: {}", log.text))?;
            self.piece = Some(piece);
        }
        Ok(())
    }

    pub fn run(&self, job: &Job, resources: &Resources, run: Run) {
        let launcher = |program| Launcher {
            job,
            program,
            resources,
            is_instrumented: false,
            run,
        };
        match &self.piece {
            Some(program) if must_split(job) => {
                for piece in groups::split(job.grid.groups, job.limits.group_count) {
                    launcher(program).launch_piece(piece, &[]);
                }
            }
            _ => launcher(&self.whole).launch_whole(),
        }
    }
}

fn refusal(log: BuildLog) -> Refusal {
    // GL gives no other sign of this cause.
    match log.text.to_lowercase().contains("shared memory") {
        true => Refusal::SharedMemory(log.text),
        false => Refusal::Invalid(log),
    }
}

/// Only a group count that glassay computed is split. The application's own is run as it is.
fn must_split(job: &Job) -> bool {
    let is_over = |axis: usize| job.grid.groups[axis] > job.limits.group_count[axis];
    job.grid.threads.is_some() && (0..3).any(is_over)
}

fn render(glsl: &glsl::Program, split: Option<[u32; 3]>) -> Vec<String> {
    let text = |source: &glsl::Source| source.unit.render(split).text;
    glsl.sources.iter().map(text).collect()
}
