//! From source to a program, with everything that is known about it.
//!
//! What a program needs comes from two places. The source tells how each variable is used and
//! where it is declared. The device tells which variables survived, and has the last word.

use std::collections::HashMap;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use crate::device::{Device, ProgramId, Refusal, Source, Workspace};
use crate::glsl::usage::Usage;
use crate::glsl::{self, Unit, declared};
use crate::model::{
    Access, BuildLog, Code, Error, Finding, Interface, Result, Role, Shader, failed, invalid,
};
use crate::plan::{self, groups};

pub struct Built {
    pub sources: Rc<[Source]>,
    pub interface: Interface,
    /// The findings, for a program that is beyond the device.
    pub program: Result<ProgramId, Vec<Finding>>,
}

impl Built {
    /// Whether a comment in the source silences the finding.
    pub fn allows(&self, finding: &Finding) -> bool {
        let other = finding.other.as_ref().map(|other| &other.place);
        finding.place.iter().chain(other).any(|place| {
            let mut units = self.sources.iter().map(|source| &source.unit);
            units.any(|unit| unit.sources.allows(finding.code, place))
        })
    }
}

/// The programs of one session, each built once.
#[derive(Default)]
pub struct Programs {
    /// By shader, and by the axes that a supplied local size must have.
    built: HashMap<(Arc<Shader>, Option<usize>), Rc<Built>>,
    /// Every file that was read, even for a shader that did not compile.
    pub files: Vec<PathBuf>,
}

impl Programs {
    /// `axes` is that of the dispatch, where it does not follow from the shader. It shapes the
    /// local size of a shader that leaves that to glassay.
    pub fn build(
        &mut self,
        workspace: &mut dyn Workspace,
        shader: &Arc<Shader>,
        axes: Option<usize>,
    ) -> Result<Rc<Built>> {
        let key = (Arc::clone(shader), axes.filter(|_| shader.auto_local_size));
        if let Some(built) = self.built.get(&key) {
            return Ok(Rc::clone(built));
        }
        let mut units = preprocess(workspace.device(), shader, &mut self.files)?;
        if shader.auto_local_size && !units.iter().any(has_local_size) {
            supply_local_size(&mut units, axes)?;
        }
        let built = Rc::new(build(workspace, shader, units)?);
        self.built.insert(key, Rc::clone(&built));
        Ok(built)
    }

    /// Whether a comment in any of the programs silences the finding.
    pub fn allow(&self, finding: &Finding) -> bool {
        self.built.values().any(|built| built.allows(finding))
    }
}

/// Each source of a shader. The files that are read are added to `files`.
pub fn preprocess(
    device: &dyn Device,
    shader: &Shader,
    files: &mut Vec<PathBuf>,
) -> Result<Vec<Unit>> {
    let defines = |version: &str, name: &str| device.defines_macro(version, name);
    let one = |source| glsl::preprocess(shader, source, &defines, files);
    shader.sources.iter().map(one).collect()
}

/// Whether each source compiles, which tells a link error from a compile error.
pub fn compiles(device: &dyn Device, shader: &Shader) -> Result<bool> {
    for unit in preprocess(device, shader, &mut Vec::new())? {
        if !device.compiles(&unit)? {
            return Ok(false);
        }
    }
    Ok(true)
}

fn has_local_size(unit: &Unit) -> bool {
    [
        "local_size_x",
        "local_size_y",
        "local_size_z",
        "local_size_variable",
    ]
    .iter()
    .any(|qualifier| unit.mentions(qualifier))
}

fn supply_local_size(units: &mut [Unit], axes: Option<usize>) -> Result<()> {
    let Some(first) = units.first_mut() else {
        return Ok(());
    };
    let axes = match axes {
        Some(axes) => axes,
        None => axes_of_output(&analyse(first.clone())?.1),
    };
    first.declare_local_size(groups::automatic_local_size(axes));
    Ok(())
}

/// The axes of the first image that a shader writes, or one.
fn axes_of_output(interface: &Interface) -> usize {
    let axes = interface
        .variables
        .iter()
        .find_map(|variable| match variable.role {
            Role::Image { kind, .. } if variable.access.changes() => Some(kind.axes()),
            _ => None,
        });
    axes.unwrap_or(1)
}

/// Parses a source, and tells what it declares.
fn analyse(unit: Unit) -> Result<(Source, Interface)> {
    glsl::on_deep_stack(|| match glsl::parse(&unit.tokens) {
        Ok(module) => {
            let usage = Usage::of(&module);
            let declared = declared::interface(&unit, &module, &usage);
            Ok((
                Source {
                    unit,
                    tree: Ok((module, usage)),
                },
                declared,
            ))
        }
        Err(error) if error.past_limit => {
            Err(failed!("{}", error.message).at(&unit.sources.place(error.span)))
        }
        // The device may know syntax that glassay does not, so it still gets its turn.
        Err(error) => {
            let line = unit.sources.line(error.span);
            let tree = Err(format!("glassay cannot read {line}: {}", error.message));
            Ok((Source { unit, tree }, Interface::default()))
        }
    })
}

fn build(workspace: &mut dyn Workspace, shader: &Shader, units: Vec<Unit>) -> Result<Built> {
    let (sources, declared): (Vec<Source>, Vec<Interface>) =
        units.into_iter().map(analyse).collect::<Result<_>>()?;
    let (sources, declared): (Rc<[Source]>, _) = (sources.into(), combine(declared));

    // The device would refuse these too, but with no advice.
    let over_limit = groups::check_program(&declared, workspace.device().limits());
    if !over_limit.is_empty() {
        return Ok(Built {
            sources,
            interface: declared,
            program: Err(over_limit),
        });
    }
    match workspace.build(Rc::clone(&sources))? {
        Ok(program) => {
            let reflection = workspace.reflection(program);
            if let Some(name) = reflection.unsupported.first() {
                return Err(invalid!(
                    "{}: glassay cannot bind `{name}`: multisample and shadow types are not \
                     supported",
                    shader.name().display()
                ));
            }
            let interface = plan::interface::join(declared, reflection);
            Ok(Built {
                sources,
                interface,
                program: Ok(program),
            })
        }
        Err(Refusal::SharedMemory(log)) => {
            let message = "the shared variables, as the driver pads them, exceed \
                           GL_MAX_COMPUTE_SHARED_MEMORY_SIZE";
            let finding = Finding::new(Code::OverLimit, message)
                .at(&declared.shared_place)
                .note(log.trim());
            Ok(Built {
                sources,
                interface: declared,
                program: Err(vec![finding]),
            })
        }
        Err(Refusal::Invalid(log)) => Err(explain_refusal(shader, &sources, &log)),
    }
}

/// What several sources declare together. The first to declare a name stands.
fn combine(declared: Vec<Interface>) -> Interface {
    let mut declared = declared.into_iter();
    let mut all = declared.next().unwrap_or_default();
    for later in declared {
        for uniform in later.uniforms {
            if all.uniforms.iter().all(|known| known.name != uniform.name) {
                all.uniforms.push(uniform);
            }
        }
        for variable in later.variables {
            if all.variable(&variable.name).is_none() {
                all.variables.push(variable);
            }
        }
        // Calls between sources are not followed, so anything may happen to anything.
        for variable in &mut all.variables {
            variable.access = Access::all();
            variable.named = true;
            variable.member_access.clear();
        }
    }
    all
}

fn explain_refusal(shader: &Shader, sources: &[Source], log: &BuildLog) -> Error {
    let Some(Source { unit, .. }) = sources.get(log.source.unwrap_or(0)) else {
        return failed!("the program has no source");
    };
    let verb = if log.source.is_some() {
        "compile"
    } else {
        "link"
    };
    let explained = glsl::log::explain(unit, &unit.render(None), &log.text);
    let lacks_size = !sources.iter().any(|source| has_local_size(&source.unit));
    let help = "help: it declares no local size; add `layout(local_size_x = …) in;`, or \
                `local_size = \"auto\"` to the step";
    failed!("{} does not {verb}\n{explained}", shader.name().display())
        .with_help(lacks_size.then(|| help.to_owned()))
}
