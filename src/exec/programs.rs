//! From source to a program, with everything that is known about it.
//!
//! What a program needs comes from two places. The source tells how each variable is used and
//! where it is declared. The device tells which variables survived, and has the last word.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use super::build_messages;
use crate::device::{Device, ProgramId, Refusal, Workspace};
use crate::glsl::repeatable::is_repeatable;
use crate::glsl::{self, Program, Unit};
use crate::model::{Code, Error, Finding, Interface, Place, Result, Role, Shader, invalid};
use crate::plan::{self, groups, resource_limits};

pub struct Built {
    pub glsl: Rc<Program>,
    pub interface: Interface,
    /// The findings, for a program that is beyond the device.
    pub program: Result<ProgramId, Vec<Finding>>,
    /// What GLSL forbids in it, and what the driver warned of.
    pub warnings: Vec<Finding>,
    /// Whether its results are known not to depend on the order of its invocations, or on the
    /// precision that the driver chooses.
    pub is_repeatable: bool,
    stores: OnceCell<BTreeSet<Place>>,
}

impl Built {
    /// The statements that store to a resource, in the functions that can run.
    pub fn stores(&self) -> &BTreeSet<Place> {
        self.stores.get_or_init(|| glsl::stores::places(&self.glsl))
    }

    /// Whether a comment anywhere in the source silences a code that passes `test`.
    pub fn allows_anywhere(&self, test: impl Fn(Code) -> bool) -> bool {
        let units = self.glsl.sources.iter().map(|source| &source.unit);
        units
            .flat_map(|unit| unit.sources.allowed_codes())
            .any(test)
    }

    /// Whether a comment in the source silences the finding.
    pub fn allows(&self, finding: &Finding) -> bool {
        let other = finding.other.as_ref().map(|other| &other.place);
        finding.place.iter().chain(other).any(|place| {
            let mut units = self.glsl.sources.iter().map(|source| &source.unit);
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
        let lacks_local_size = shader.auto_local_size && !units.iter().any(has_local_size);
        if lacks_local_size {
            supply_local_size(&mut units, axes)?;
        }
        let mut built = build(workspace, shader, units)?;
        built.interface.has_automatic_local_size = lacks_local_size;
        let built = Rc::new(built);
        self.built.insert(key, Rc::clone(&built));
        Ok(built)
    }

    /// Whether a comment in any of the programs silences the finding.
    pub fn allow(&self, finding: &Finding) -> bool {
        self.built.values().any(|built| built.allows(finding))
    }

    /// Whether a comment in any of them silences this code, on whatever line.
    pub fn allow_anywhere(&self, code: Code) -> bool {
        let mut all = self.built.values();
        all.any(|built| built.allows_anywhere(|allowed| allowed == code))
    }
}

/// Each source of a shader. The files that are read are added to `files`.
pub fn preprocess(
    device: &dyn Device,
    shader: &Shader,
    files: &mut Vec<PathBuf>,
) -> Result<Vec<Unit>> {
    let defines = |version: &str, name: &str| device.defines_macro(version, name);
    let mut shader = Cow::Borrowed(shader);
    if device.driver().is_es() && shader.fallback_version.is_none() {
        shader.to_mut().fallback_version = Some("310 es".into());
    }
    let one = |source| glsl::preprocess(&shader, source, &defines, files);
    let mut units: Vec<Unit> = shader.sources.iter().map(one).collect::<Result<_>>()?;
    if let Some(size) = shader.local_size {
        let mut is_declared = false;
        for unit in &mut units {
            is_declared |= unit.replace_local_size(size);
        }
        if let (Some(first), false) = (units.first_mut(), is_declared) {
            first.declare_local_size(size);
        }
    }
    Ok(units)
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
    unit.tokens.iter().any(glsl::unit::is_local_size)
}

fn supply_local_size(units: &mut [Unit], axes: Option<usize>) -> Result<()> {
    let axes = match axes {
        Some(axes) => axes,
        None => axes_of_output(&Program::new(units.to_vec())?.interface),
    };
    if let Some(first) = units.first_mut() {
        first.declare_local_size(groups::automatic_local_size(axes));
    }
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

fn build(workspace: &mut dyn Workspace, shader: &Shader, units: Vec<Unit>) -> Result<Built> {
    let glsl = Rc::new(Program::new(units)?);
    let declared = &glsl.interface;
    let beyond_device = |findings| Built {
        glsl: Rc::clone(&glsl),
        interface: declared.clone(),
        program: Err(findings),
        warnings: Vec::new(),
        is_repeatable: false,
        stores: OnceCell::new(),
    };

    // The device would refuse these too, but with no advice.
    let over_limit = groups::check_program(declared, workspace.device().limits());
    if !over_limit.is_empty() {
        return Ok(beyond_device(over_limit));
    }
    let built = workspace.build(Rc::clone(&glsl))?;
    let driver = workspace.device().driver();
    let program = match built {
        Ok(program) => program,
        Err(Refusal::SharedMemory(log)) => {
            let message = "the shared variables, as the driver pads them, exceed \
                           GL_MAX_COMPUTE_SHARED_MEMORY_SIZE";
            let finding = Finding::new(Code::OverLimit, message).at(&declared.shared_place);
            return Ok(beyond_device(vec![finding.note(log.trim())]));
        }
        Err(Refusal::Invalid(log)) => {
            let too_many = resource_limits::check_refused(declared, driver);
            if !too_many.is_empty() && glsl.is_valid() {
                let with_log = |finding: Finding| finding.note(log.text.trim());
                return Ok(beyond_device(too_many.into_iter().map(with_log).collect()));
            }
            let source = &glsl.sources[log.source.unwrap_or(0)];
            let text = source.unit.render(None);
            let error = build_messages::refusal(shader, source, &text, &log, driver);
            return Err(with_local_size_help(error, &glsl));
        }
        Err(Refusal::InvalidAsWritten(log)) => {
            let source = &glsl.sources[log.source.unwrap_or(0)];
            return Err(build_messages::refusal(
                shader,
                source,
                &source.written,
                &log,
                driver,
            ));
        }
    };
    let reflection = workspace.reflection(program);
    if let Some(name) = reflection.unsupported.first() {
        return Err(invalid!(
            "{}: glassay cannot bind `{name}`: multisample and shadow types are not supported",
            shader.name().display()
        ));
    }
    Ok(Built {
        interface: plan::interface::join(declared.clone(), reflection),
        program: Ok(program),
        warnings: build_messages::warnings(&glsl, workspace.logs(program)),
        is_repeatable: matches!(&glsl.tree, Ok((module, usage)) if is_repeatable(module, usage))
            && !glsl.unit().has_low_precision(),
        stores: OnceCell::new(),
        glsl,
    })
}

fn with_local_size_help(error: Error, glsl: &Program) -> Error {
    let lacks_size = !glsl
        .sources
        .iter()
        .any(|source| has_local_size(&source.unit));
    let help = "help: it declares no local size; add `layout(local_size_x = …) in;`, or \
                `local_size = \"auto\"` to the step";
    error.with_help(lacks_size.then(|| help.to_owned()))
}
