//! Why a uniform could not be set, or a program not be used.

use super::wording::{report, word};
use crate::capture::checks::faults::Faults;
use crate::capture::state::context::Context;
use crate::capture::state::failure::{Failure, Reason};
use crate::capture::state::program::{Executable, Program};
use crate::model::{Code, Numeric, Scalar};

/// The lines of a driver's log that a finding shows.
const LOG_LINES: usize = 8;

pub fn uniform(
    context: &mut Context,
    named: Option<u32>,
    (location, count): (i32, i32),
    failure: impl Fn(Option<Reason>) -> Failure,
    function: &str,
    faults: &mut Faults,
) {
    let Some(program) = context.uniform_program(named) else {
        let reason = Reason::some(
            "no program is current",
            "call glUseProgram first, or use glProgramUniform",
        );
        context.stray_uniform = named.is_none().then(|| failure(reason));
        return;
    };
    let mut program = program.borrow_mut();
    let computes = program.computes();
    if let Some(executable) = program.executable.as_mut().filter(|_| computes) {
        let reason = of_uniform(executable, location, count, function);
        report(&failure(reason), function, faults);
        // That it then has no value would say nothing more.
        executable.set_uniform(location, count as usize, &[]);
    }
}

fn of_uniform(program: &Executable, location: i32, count: i32, function: &str) -> Option<Reason> {
    let mut opaques = program.reflection.opaques.iter();
    if let Some(opaque) = opaques.find(|opaque| opaque.location == location) {
        let (name, role) = (&opaque.name, opaque.role.describe());
        return Reason::some(
            format!("`{name}` is {role}, whose value is the number of a unit"),
            "give glUniform1i a unit from 0, not a texture's name or GL_TEXTURE0; in OpenGL ES \
             an image takes `layout(binding = …)` alone",
        );
    }
    let Some(member) = program.uniform_at(location) else {
        return Reason::some(
            format!("the program has no uniform at location {location}"),
            "a location belongs to the program that it was asked of; check which one is current",
        );
    };
    let (name, ty) = (member.name.trim_end_matches("[0]"), member.leaf.ty);
    if count > 1 && !member.name.ends_with("[0]") {
        return Reason::some(
            format!("`{name}` is no array, but the count is {count}"),
            "the count is of array elements, not of components: give 1",
        );
    }
    Reason::some(
        format!("`{name}` is {ty}"),
        format!("set it with {}", setter(ty, function)),
    )
}

/// The function of the same family as `used` that sets a uniform of this type.
fn setter(ty: Numeric, used: &str) -> String {
    let family = match used.starts_with("glProgram") {
        true => "glProgramUniform",
        false => "glUniform",
    };
    let letters = match ty.scalar {
        Scalar::Float => "f",
        Scalar::Double => "d",
        Scalar::Uint => "ui",
        Scalar::Int64 => "i64",
        Scalar::Uint64 => "ui64",
        _ => "i",
    };
    let list = if used.ends_with('v') { "v" } else { "" };
    match (ty.columns, ty.rows) {
        (1, rows) => format!("{family}{rows}{letters}{list}"),
        (columns, rows) if columns == rows => format!("{family}Matrix{rows}{letters}v"),
        (columns, rows) => format!("{family}Matrix{columns}x{rows}{letters}v"),
    }
}

/// A compute program could not be put to use.
pub fn unusable(
    program: &Program,
    failure: impl Fn(Option<Reason>) -> Failure,
    function: &str,
    faults: &mut Faults,
) {
    let Some(link) = &program.failed_link else {
        let reason = Reason::some(
            "the program is not separable",
            "set GL_PROGRAM_SEPARABLE before linking it",
        );
        let is_for_pipeline = function.starts_with("glUseProgramStages");
        return report(
            &failure(reason.filter(|_| is_for_pipeline)),
            function,
            faults,
        );
    };
    let failure = failure(Reason::some(
        "the compute program did not link",
        "mend what the driver's log says, and check GL_LINK_STATUS after each link",
    ));
    faults.report(Code::GlError, failure.site, failure.error, || {
        let mut fault = word(&failure, function).call(link.site, "this link failed");
        let lines = link.log.lines().filter(|line| !line.trim().is_empty());
        (fault.finding.notes).extend(lines.take(LOG_LINES).map(str::to_owned));
        Some(fault)
    });
}
