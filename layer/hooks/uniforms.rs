//! The calls that set uniforms.
//!
//! Only which uniform of a compute program was set is recorded. Values are read from the driver
//! where a case needs them. Single integers are recorded for any program, with their values, since
//! they may choose the unit of an image or a sampler.

use super::arguments::{Pointer, list};
use super::table::hooks;
use crate::computing;
use crate::intercept::{Hook, record};
use crate::protocol::{Call, NO_SITE};

fn describe(program: Option<u32>, location: i32, count: i32) -> Call {
    Call::SetUniform {
        program,
        location,
        count,
    }
}

#[inline]
fn set(hook: Hook<impl FnOnce()>, program: Option<u32>, location: i32, count: i32) {
    match computing::may_compute(program) {
        true => hook.state(describe(program, location, count)),
        false => (hook.real)(),
    }
}

/// # Safety
///
/// `values` must point to `count` integers, if GL accepts the call.
unsafe fn set_integers(
    hook: Hook<impl FnOnce()>,
    program: Option<u32>,
    location: i32,
    count: i32,
    values: *const i32,
) {
    /// No array of samplers is longer.
    const MOST_UNITS: i32 = 256;
    let entry = hook.entry;
    match hook.attempt() {
        ((), 0) if location < 0 => {}
        ((), 0) => {
            // SAFETY: the caller vouches for the values.
            let values = unsafe { list(count.min(MOST_UNITS), values) };
            record(
                NO_SITE,
                0,
                Call::SetIntegers {
                    program,
                    location,
                    values,
                },
            );
        }
        ((), error) => record(entry.site(), error, describe(program, location, count)),
    }
}

hooks! { hook;
    glUniform1i | glUniform1iARB(location: i32, value: i32) -> ()
        => hook.state(Call::SetInteger { program: None, location, value });
    glUniform1iv | glUniform1ivARB(location: i32, count: i32, values: *const i32) -> ()
        => set_integers(hook, None, location, count, values);
    glUniform1ui | glUniform1uiEXT(location: i32, x: u32) -> ()
        => set(hook, None, location, 1);
    glUniform2i | glUniform2iARB | glUniform2ui | glUniform2uiEXT(
        location: i32, x: u32, y: u32,
    ) -> () => set(hook, None, location, 1);
    glUniform3i | glUniform3iARB | glUniform3ui | glUniform3uiEXT(
        location: i32, x: u32, y: u32, z: u32,
    ) -> () => set(hook, None, location, 1);
    glUniform4i | glUniform4iARB | glUniform4ui | glUniform4uiEXT(
        location: i32, x: u32, y: u32, z: u32, w: u32,
    ) -> () => set(hook, None, location, 1);
    glUniform1f | glUniform1fARB(location: i32, x: f32) -> () => set(hook, None, location, 1);
    glUniform2f | glUniform2fARB(location: i32, x: f32, y: f32) -> ()
        => set(hook, None, location, 1);
    glUniform3f | glUniform3fARB(location: i32, x: f32, y: f32, z: f32) -> ()
        => set(hook, None, location, 1);
    glUniform4f | glUniform4fARB(location: i32, x: f32, y: f32, z: f32, w: f32) -> ()
        => set(hook, None, location, 1);
    glUniform1d(location: i32, x: f64) -> () => set(hook, None, location, 1);
    glUniform2d(location: i32, x: f64, y: f64) -> () => set(hook, None, location, 1);
    glUniform3d(location: i32, x: f64, y: f64, z: f64) -> () => set(hook, None, location, 1);
    glUniform4d(location: i32, x: f64, y: f64, z: f64, w: f64) -> ()
        => set(hook, None, location, 1);
    glUniform1i64ARB | glUniform1i64NV | glUniform1ui64ARB | glUniform1ui64NV
    | glUniformHandleui64ARB | glUniformHandleui64NV(
        location: i32, x: u64,
    ) -> () => set(hook, None, location, 1);
    glUniform2i64ARB | glUniform2i64NV | glUniform2ui64ARB | glUniform2ui64NV(
        location: i32, x: u64, y: u64,
    ) -> () => set(hook, None, location, 1);
    glUniform3i64ARB | glUniform3i64NV | glUniform3ui64ARB | glUniform3ui64NV(
        location: i32, x: u64, y: u64, z: u64,
    ) -> () => set(hook, None, location, 1);
    glUniform4i64ARB | glUniform4i64NV | glUniform4ui64ARB | glUniform4ui64NV(
        location: i32, x: u64, y: u64, z: u64, w: u64,
    ) -> () => set(hook, None, location, 1);
    glUniform1fv | glUniform1fvARB | glUniform2fv | glUniform2fvARB | glUniform3fv
    | glUniform3fvARB | glUniform4fv | glUniform4fvARB | glUniform2iv | glUniform2ivARB
    | glUniform3iv | glUniform3ivARB | glUniform4iv | glUniform4ivARB | glUniform1uiv
    | glUniform1uivEXT | glUniform2uiv | glUniform2uivEXT | glUniform3uiv | glUniform3uivEXT
    | glUniform4uiv | glUniform4uivEXT | glUniform1dv | glUniform2dv | glUniform3dv | glUniform4dv
    | glUniform1i64vARB | glUniform1i64vNV | glUniform2i64vARB | glUniform2i64vNV
    | glUniform3i64vARB | glUniform3i64vNV | glUniform4i64vARB | glUniform4i64vNV
    | glUniform1ui64vARB | glUniform1ui64vNV | glUniform2ui64vARB | glUniform2ui64vNV
    | glUniform3ui64vARB | glUniform3ui64vNV | glUniform4ui64vARB | glUniform4ui64vNV
    | glUniformHandleui64vARB | glUniformHandleui64vNV(
        location: i32, count: i32, values: Pointer,
    ) -> () => set(hook, None, location, count);
    glUniformMatrix2fv | glUniformMatrix2fvARB | glUniformMatrix3fv | glUniformMatrix3fvARB
    | glUniformMatrix4fv | glUniformMatrix4fvARB | glUniformMatrix2x3fv | glUniformMatrix2x3fvNV
    | glUniformMatrix2x4fv | glUniformMatrix2x4fvNV | glUniformMatrix3x2fv | glUniformMatrix3x2fvNV
    | glUniformMatrix3x4fv | glUniformMatrix3x4fvNV | glUniformMatrix4x2fv | glUniformMatrix4x2fvNV
    | glUniformMatrix4x3fv | glUniformMatrix4x3fvNV | glUniformMatrix2dv | glUniformMatrix3dv
    | glUniformMatrix4dv | glUniformMatrix2x3dv | glUniformMatrix2x4dv | glUniformMatrix3x2dv
    | glUniformMatrix3x4dv | glUniformMatrix4x2dv | glUniformMatrix4x3dv(
        location: i32, count: i32, transpose: u8, values: Pointer,
    ) -> () => set(hook, None, location, count);

    glProgramUniform1i | glProgramUniform1iEXT(program: u32, location: i32, value: i32) -> ()
        => hook.state(Call::SetInteger { program: Some(program), location, value });
    glProgramUniform1iv | glProgramUniform1ivEXT(
        program: u32, location: i32, count: i32, values: *const i32,
    ) -> () => set_integers(hook, Some(program), location, count, values);
    glProgramUniform1ui | glProgramUniform1uiEXT(program: u32, location: i32, x: u32) -> ()
        => set(hook, Some(program), location, 1);
    glProgramUniform2i | glProgramUniform2iEXT | glProgramUniform2ui | glProgramUniform2uiEXT(
        program: u32, location: i32, x: u32, y: u32,
    ) -> () => set(hook, Some(program), location, 1);
    glProgramUniform3i | glProgramUniform3iEXT | glProgramUniform3ui | glProgramUniform3uiEXT(
        program: u32, location: i32, x: u32, y: u32, z: u32,
    ) -> () => set(hook, Some(program), location, 1);
    glProgramUniform4i | glProgramUniform4iEXT | glProgramUniform4ui | glProgramUniform4uiEXT(
        program: u32, location: i32, x: u32, y: u32, z: u32, w: u32,
    ) -> () => set(hook, Some(program), location, 1);
    glProgramUniform1f | glProgramUniform1fEXT(program: u32, location: i32, x: f32) -> ()
        => set(hook, Some(program), location, 1);
    glProgramUniform2f | glProgramUniform2fEXT(program: u32, location: i32, x: f32, y: f32) -> ()
        => set(hook, Some(program), location, 1);
    glProgramUniform3f | glProgramUniform3fEXT(
        program: u32, location: i32, x: f32, y: f32, z: f32,
    ) -> () => set(hook, Some(program), location, 1);
    glProgramUniform4f | glProgramUniform4fEXT(
        program: u32, location: i32, x: f32, y: f32, z: f32, w: f32,
    ) -> () => set(hook, Some(program), location, 1);
    glProgramUniform1d | glProgramUniform1dEXT(program: u32, location: i32, x: f64) -> ()
        => set(hook, Some(program), location, 1);
    glProgramUniform2d | glProgramUniform2dEXT(program: u32, location: i32, x: f64, y: f64) -> ()
        => set(hook, Some(program), location, 1);
    glProgramUniform3d | glProgramUniform3dEXT(
        program: u32, location: i32, x: f64, y: f64, z: f64,
    ) -> () => set(hook, Some(program), location, 1);
    glProgramUniform4d | glProgramUniform4dEXT(
        program: u32, location: i32, x: f64, y: f64, z: f64, w: f64,
    ) -> () => set(hook, Some(program), location, 1);
    glProgramUniform1i64ARB | glProgramUniform1i64NV | glProgramUniform1ui64ARB
    | glProgramUniform1ui64NV | glProgramUniformHandleui64ARB | glProgramUniformHandleui64NV(
        program: u32, location: i32, x: u64,
    ) -> () => set(hook, Some(program), location, 1);
    glProgramUniform2i64ARB | glProgramUniform2i64NV | glProgramUniform2ui64ARB
    | glProgramUniform2ui64NV(
        program: u32, location: i32, x: u64, y: u64,
    ) -> () => set(hook, Some(program), location, 1);
    glProgramUniform3i64ARB | glProgramUniform3i64NV | glProgramUniform3ui64ARB
    | glProgramUniform3ui64NV(
        program: u32, location: i32, x: u64, y: u64, z: u64,
    ) -> () => set(hook, Some(program), location, 1);
    glProgramUniform4i64ARB | glProgramUniform4i64NV | glProgramUniform4ui64ARB
    | glProgramUniform4ui64NV(
        program: u32, location: i32, x: u64, y: u64, z: u64, w: u64,
    ) -> () => set(hook, Some(program), location, 1);
    glProgramUniform1fv | glProgramUniform1fvEXT | glProgramUniform2fv | glProgramUniform2fvEXT
    | glProgramUniform3fv | glProgramUniform3fvEXT | glProgramUniform4fv | glProgramUniform4fvEXT
    | glProgramUniform2iv | glProgramUniform2ivEXT | glProgramUniform3iv | glProgramUniform3ivEXT
    | glProgramUniform4iv | glProgramUniform4ivEXT | glProgramUniform1uiv | glProgramUniform1uivEXT
    | glProgramUniform2uiv | glProgramUniform2uivEXT | glProgramUniform3uiv
    | glProgramUniform3uivEXT | glProgramUniform4uiv | glProgramUniform4uivEXT
    | glProgramUniform1dv | glProgramUniform1dvEXT | glProgramUniform2dv | glProgramUniform2dvEXT
    | glProgramUniform3dv | glProgramUniform3dvEXT | glProgramUniform4dv | glProgramUniform4dvEXT
    | glProgramUniform1i64vARB | glProgramUniform1i64vNV | glProgramUniform2i64vARB
    | glProgramUniform2i64vNV | glProgramUniform3i64vARB | glProgramUniform3i64vNV
    | glProgramUniform4i64vARB | glProgramUniform4i64vNV | glProgramUniform1ui64vARB
    | glProgramUniform1ui64vNV | glProgramUniform2ui64vARB | glProgramUniform2ui64vNV
    | glProgramUniform3ui64vARB | glProgramUniform3ui64vNV | glProgramUniform4ui64vARB
    | glProgramUniform4ui64vNV | glProgramUniformHandleui64vARB | glProgramUniformHandleui64vNV(
        program: u32, location: i32, count: i32, values: Pointer,
    ) -> () => set(hook, Some(program), location, count);
    glProgramUniformMatrix2fv | glProgramUniformMatrix2fvEXT | glProgramUniformMatrix3fv
    | glProgramUniformMatrix3fvEXT | glProgramUniformMatrix4fv | glProgramUniformMatrix4fvEXT
    | glProgramUniformMatrix2x3fv | glProgramUniformMatrix2x3fvEXT | glProgramUniformMatrix2x4fv
    | glProgramUniformMatrix2x4fvEXT | glProgramUniformMatrix3x2fv | glProgramUniformMatrix3x2fvEXT
    | glProgramUniformMatrix3x4fv | glProgramUniformMatrix3x4fvEXT | glProgramUniformMatrix4x2fv
    | glProgramUniformMatrix4x2fvEXT | glProgramUniformMatrix4x3fv | glProgramUniformMatrix4x3fvEXT
    | glProgramUniformMatrix2dv | glProgramUniformMatrix2dvEXT | glProgramUniformMatrix3dv
    | glProgramUniformMatrix3dvEXT | glProgramUniformMatrix4dv | glProgramUniformMatrix4dvEXT
    | glProgramUniformMatrix2x3dv | glProgramUniformMatrix2x3dvEXT | glProgramUniformMatrix2x4dv
    | glProgramUniformMatrix2x4dvEXT | glProgramUniformMatrix3x2dv | glProgramUniformMatrix3x2dvEXT
    | glProgramUniformMatrix3x4dv | glProgramUniformMatrix3x4dvEXT | glProgramUniformMatrix4x2dv
    | glProgramUniformMatrix4x2dvEXT | glProgramUniformMatrix4x3dv | glProgramUniformMatrix4x3dvEXT(
        program: u32, location: i32, count: i32, transpose: u8, values: Pointer,
    ) -> () => set(hook, Some(program), location, count);
}
