//! Shaders, programs, pipelines and uniforms.

use super::slots::set;
use crate::capture::kernel::Sources;
use crate::capture::protocol::{Call, Ingredients, Linked, SiteId};
use crate::capture::state::context::Context;
use crate::capture::state::objects::{Binaries, Shader};
use crate::capture::state::program::{Executable, FailedLink};

pub fn programs(context: &mut Context, binaries: &mut Binaries, call: &Call, site: SiteId) {
    let program = |name| context.objects.borrow_mut().program(name);
    let change = |name, change: &mut dyn FnMut(&mut Executable)| {
        if let Some(program) = context.uniform_program(name) {
            program.borrow_mut().executable.as_mut().map(change);
        }
    };
    match *call {
        Call::Compile {
            shader,
            stage,
            ref source,
        } => {
            let compiled = (stage == glow::COMPUTE_SHADER).then(|| Shader::of(Some(source)));
            set(&mut context.objects.borrow_mut().shaders, shader, compiled);
        }
        Call::ShaderBinary { ref shaders } => {
            let known = &mut context.objects.borrow_mut().shaders;
            known.extend(shaders.iter().map(|name| (*name, Shader::of(None))));
        }
        Call::Link {
            program,
            ref from,
            ref linked,
        } => drop(link(context, binaries, program, from, linked, site)),
        Call::SaveBinary { program, hash } => change(Some(program), &mut |executable| {
            binaries.extend(executable.sources.clone().map(|sources| (hash, sources)));
        }),
        Call::UseProgram { program: name } => context.program = program(name),
        Call::BindPipeline { pipeline } => context.pipeline = pipeline,
        Call::UseStages {
            pipeline,
            stages,
            program: name,
        } => {
            let program = program(name);
            let pipeline = context.pipelines.entry(pipeline).or_default();
            pipeline.use_stages(stages, program);
        }
        Call::ActiveProgram {
            pipeline,
            program: name,
        } => context.pipelines.entry(pipeline).or_default().active = program(name),
        Call::BlockBinding {
            program,
            interface,
            index,
            binding,
        } => change(Some(program), &mut |it| {
            it.bind_block(interface, index, binding)
        }),
        Call::SetUniform {
            program,
            location,
            count,
        } => change(program, &mut |it| {
            it.set_uniform(location, count as usize, &[])
        }),
        Call::SetInteger {
            program,
            location,
            value,
        } => change(program, &mut |it| it.set_uniform(location, 1, &[value])),
        Call::SetIntegers {
            program,
            location,
            ref values,
        } => change(program, &mut |it| {
            it.set_uniform(location, values.len(), values)
        }),
        Call::NoSuchUniform { program, ref name } => {
            change(Some(program), &mut |it| it.note_missing(name, site));
        }
        _ => {}
    }
}

fn link(
    context: &Context,
    binaries: &Binaries,
    name: u32,
    from: &Ingredients,
    linked: &Linked,
    site: SiteId,
) -> Option<()> {
    let mut objects = context.objects.borrow_mut();
    let program = objects.program(name)?;
    let mut program = program.borrow_mut();
    // The layer asks about the driver for a compute program alone.
    let computes = linked.driver.is_some();
    if !linked.succeeded {
        program.failed_link = Some(FailedLink {
            site,
            log: linked.log.clone(),
            computes,
        });
        return None;
    }
    let source_of = |name: &u32| objects.shaders.get(name)?.source.clone();
    let sources: Sources = match from {
        Ingredients::Shaders { names } => (names.iter().map(source_of))
            .collect::<Option<_>>()
            .ok_or("it was built from SPIR-V or from a binary shader"),
        Ingredients::Source { source, .. } => Ok(vec![source.as_str().into()]),
        Ingredients::Binary { hash } => (binaries.get(hash).cloned())
            .unwrap_or(Err("it was loaded from a binary, with no source")),
    };
    if std::mem::take(&mut program.is_deleted) {
        (program.label, program.executable) = (None, None);
    }
    let had_values = program
        .executable
        .as_ref()
        .is_some_and(|old| old.changes > 0);
    let mut executable = Executable::new(linked, computes.then_some(sources));
    executable.reset_at = had_values.then_some(site);
    (program.executable, program.failed_link) = (Some(executable), None);
    Some(())
}
