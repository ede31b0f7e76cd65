//! Shaders, programs and pipelines.
//!
//! A program's shaders may be changed or deleted once it is linked, so a source is sent when it is
//! compiled, and a program's resources when it is linked.

use std::collections::BTreeSet;
use std::ffi::c_char;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::arguments::{Pointer, delete, list};
use super::table::hooks;
use crate::context::unnoticed;
use crate::intercept::{Entry, Hook, record};
use crate::protocol::{Call, Ingredients, NO_SITE, ObjectKind};
use crate::{computing, driver, inspect, pause};

const UNIFORM: u32 = 0x92E1;
const UNIFORM_BLOCK: u32 = 0x92E2;
const SHADER_STORAGE_BLOCK: u32 = 0x92E6;

/// The hashes of the binaries that this process has saved. glassay knows their sources.
fn saved_binaries() -> MutexGuard<'static, BTreeSet<u64>> {
    static SAVED: Mutex<BTreeSet<u64>> = Mutex::new(BTreeSet::new());
    SAVED.lock().unwrap_or_else(PoisonError::into_inner)
}

fn hash(binary: &[u8]) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(binary)
}

fn compile(hook: Hook<impl FnOnce()>, shader: u32) {
    if let ((), 0) = hook.attempt() {
        let (stage, source) = unnoticed(|| (inspect::stage(shader), inspect::source(shader)));
        record(
            NO_SITE,
            0,
            Call::Compile {
                shader,
                stage,
                source,
            },
        );
    }
}

fn record_link(entry: Entry, error: u32, program: u32, from: Ingredients) {
    pause::forget_program(program);
    let stage = match from {
        Ingredients::Source { stage, .. } => Some(stage),
        Ingredients::Shaders { .. } | Ingredients::Binary { .. } => None,
    };
    let linked = Box::new(unnoticed(|| inspect::linked(program, stage)));
    if linked.driver.is_some() {
        computing::add(program);
    }
    record(
        entry.site(),
        error,
        Call::Link {
            program,
            from,
            linked,
        },
    );
}

fn link(hook: Hook<impl FnOnce()>, program: u32) {
    let entry = hook.entry;
    let ((), error) = hook.attempt();
    let names = unnoticed(|| inspect::attached_shaders(program));
    record_link(entry, error, program, Ingredients::Shaders { names });
}

/// # Safety
///
/// `texts` must hold `count` C strings, if GL accepts the call.
unsafe fn create_from_source(
    hook: Hook<impl FnOnce() -> u32>,
    stage: u32,
    count: i32,
    texts: *const *const c_char,
) -> u32 {
    let entry = hook.entry;
    let (program, error) = hook.attempt();
    if program != 0 {
        // SAFETY: the caller vouches for the texts.
        let source = unsafe {
            list(count, texts)
                .into_iter()
                .map(|text| driver::text_at(text))
        };
        let source = source.collect();
        record_link(entry, error, program, Ingredients::Source { stage, source });
    }
    program
}

/// # Safety
///
/// The arguments must be those of the call.
unsafe fn save_binary(hook: Hook<impl FnOnce()>, program: u32, room: i32, binary: *const u8) {
    if let ((), 0) = hook.attempt() {
        let len = unnoticed(|| inspect::binary_length(program)).min(room);
        // SAFETY: GL has written so many bytes.
        let hash = hash(&unsafe { list(len, binary) });
        saved_binaries().insert(hash);
        record(NO_SITE, 0, Call::SaveBinary { program, hash });
    }
}

/// A compute program from an earlier run's binary has no source to check. GL may refuse any
/// binary, as it does after a driver update, and programs then build from source. So the layer
/// has the driver refuse it.
fn load_binary(hook: Hook<impl FnOnce()>, program: u32, format: u32, binary: &[u8]) {
    let (entry, hash) = (hook.entry, hash(binary));
    let ((), error) = hook.attempt();
    if error == 0 && !saved_binaries().contains(&hash) {
        unnoticed(|| {
            if inspect::local_size(program).is_some() {
                let spoilt = vec![0; binary.len()];
                // SAFETY: the binary has the length that GL is told.
                unsafe {
                    driver::glProgramBinary(program, format, spoilt.as_ptr(), spoilt.len() as i32)
                };
            }
        });
    }
    record_link(entry, error, program, Ingredients::Binary { hash });
}

/// # Safety
///
/// `name` must be a C string.
unsafe fn locate(hook: Hook<impl FnOnce() -> i32>, program: u32, name: *const c_char) -> i32 {
    let location = (hook.real)();
    if location == -1 {
        // SAFETY: the caller vouches for the name.
        let name = unsafe { driver::text_at(name) };
        record(hook.entry.site(), 0, Call::NoSuchUniform { program, name });
    }
    location
}

fn use_program(hook: Hook<impl FnOnce()>, program: u32) {
    let entry = hook.entry;
    let ((), error) = hook.attempt();
    if error == 0 {
        computing::set_current(program);
    }
    let site = if error == 0 { NO_SITE } else { entry.site() };
    record(site, error, Call::UseProgram { program });
}

fn block_binding(program: u32, interface: u32, index: u32, binding: u32) -> Call {
    Call::BlockBinding {
        program,
        interface,
        index,
        binding,
    }
}

hooks! { hook;
    glCompileShader | glCompileShaderARB(shader: u32) -> () => compile(hook, shader);
    glCompileShaderIncludeARB(shader: u32, count: i32, paths: Pointer, lens: Pointer) -> ()
        => compile(hook, shader);
    glShaderBinary(count: i32, shaders: *const u32, format: u32, binary: Pointer, len: i32) -> ()
        => hook.state(Call::ShaderBinary { shaders: list(count, shaders) });
    glDeleteShader(shader: u32) -> () => hook.deleting(delete(ObjectKind::Shader, 1, &shader));

    glLinkProgram | glLinkProgramARB(program: u32) -> () => link(hook, program);
    glCreateShaderProgramv | glCreateShaderProgramvEXT(
        stage: u32, count: i32, texts: *const *const c_char,
    ) -> u32 => create_from_source(hook, stage, count, texts);
    glGetProgramBinary | glGetProgramBinaryOES(
        program: u32, room: i32, len: Pointer, format: Pointer, binary: *mut u8,
    ) -> () => save_binary(hook, program, room, binary);
    glProgramBinary | glProgramBinaryOES(
        program: u32, format: u32, binary: *const u8, len: i32,
    ) -> () => load_binary(hook, program, format, &list(len, binary));
    glDeleteProgram(program: u32) -> () => {
        pause::forget_program(program);
        hook.deleting(delete(ObjectKind::Program, 1, &program))
    };

    glUseProgram | glUseProgramObjectARB(program: u32) -> () => use_program(hook, program);
    glBindProgramPipeline | glBindProgramPipelineEXT(pipeline: u32) -> ()
        => hook.state(Call::BindPipeline { pipeline });
    glUseProgramStages | glUseProgramStagesEXT(pipeline: u32, stages: u32, program: u32) -> ()
        => hook.state(Call::UseStages { pipeline, stages, program });
    glActiveShaderProgram | glActiveShaderProgramEXT(pipeline: u32, program: u32) -> ()
        => hook.state(Call::ActiveProgram { pipeline, program });
    glDeleteProgramPipelines | glDeleteProgramPipelinesEXT(count: i32, names: *const u32) -> ()
        => hook.deleting(delete(ObjectKind::Pipeline, count, names));

    glUniformBlockBinding(program: u32, index: u32, binding: u32) -> ()
        => hook.state(block_binding(program, UNIFORM_BLOCK, index, binding));
    glShaderStorageBlockBinding(program: u32, index: u32, binding: u32) -> ()
        => hook.state(block_binding(program, SHADER_STORAGE_BLOCK, index, binding));
    glGetUniformLocation | glGetUniformLocationARB(program: u32, name: *const c_char) -> i32
        => locate(hook, program, name);
    glGetProgramResourceLocation(program: u32, interface: u32, name: *const c_char) -> i32
        => if interface == UNIFORM { locate(hook, program, name) } else { (hook.real)() };
}
