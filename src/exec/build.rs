//! From source to a program, with everything that is known about it.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use super::Executor;
use super::sanitized::Variant;
use crate::glsl::ast::Module;
use crate::glsl::usage::Usage;
use crate::glsl::{self, Unit, declared};
use crate::gpu::Program;
use crate::model::{
    Access, BuildLog, Code, Error, Finding, Interface, Result, Role, Shader, failed, invalid,
};
use crate::plan::{self, groups};
use crate::sanitize::setup::Setup;

/// One source, as far as the front end understands it.
pub struct Analysed {
    pub unit: Unit,
    /// The reason, where there is no tree. The driver may still accept the source.
    pub tree: Result<(Module, Usage), String>,
    declared: Interface,
}

pub struct Built {
    pub sources: Vec<Analysed>,
    pub interface: Interface,
    /// The findings, for a program that is beyond the device.
    pub program: Result<Rc<Program>, Vec<Finding>>,
    split_program: OnceCell<Rc<Program>>,
    pub variants: RefCell<HashMap<Setup, Rc<Variant>>>,
}

pub fn analyse(units: Vec<Unit>) -> Result<Vec<Analysed>> {
    let one = |unit: Unit| match glsl::parse(&unit.tokens) {
        Ok(module) => {
            let usage = Usage::of(&module);
            Ok(Analysed {
                declared: declared::interface(&unit, &module, &usage),
                tree: Ok((module, usage)),
                unit,
            })
        }
        Err(error) if error.past_limit => {
            Err(failed!("{}", error.message).at(&unit.sources.place(error.span)))
        }
        Err(error) => {
            let reason = format!(
                "glassay cannot read {}: {}",
                unit.sources.line(error.span),
                error.message
            );
            Ok(Analysed {
                unit,
                tree: Err(reason),
                declared: Interface::default(),
            })
        }
    };
    glsl::on_deep_stack(|| units.into_iter().map(one).collect())
}

/// The axes of the first image that a shader writes, or one.
pub fn natural_axes(interface: &Interface) -> usize {
    let mut written = interface
        .variables
        .iter()
        .filter(|variable| variable.access.changes());
    written
        .find_map(|variable| {
            if let Role::Image { kind, .. } = variable.role {
                Some(kind.axes())
            } else {
                None
            }
        })
        .unwrap_or(1)
}

/// `axes` tells how many a supplied local size should have.
pub fn build(
    device: &Executor,
    shader: &Shader,
    mut sources: Vec<Analysed>,
    axes: impl Fn(&Interface) -> usize,
) -> Result<Built> {
    let has_size = |source: &Analysed| {
        ["x", "y", "z", "variable"]
            .iter()
            .any(|axis| source.unit.mentions(&format!("local_size_{axis}")))
    };
    let has_size = sources.iter().any(has_size);
    if shader.auto_local_size && !has_size && !sources.is_empty() {
        let local_size = groups::automatic_local_size(axes(&sources[0].declared));
        let mut units: Vec<Unit> = sources.into_iter().map(|source| source.unit).collect();
        units[0].declare_local_size(local_size);
        sources = analyse(units)?;
    }
    let declared = combine(&sources);
    let mut over_limit = groups::check_program(&declared, &device.driver().dispatch_limits());
    if over_limit.is_empty() {
        match device.program(
            sources
                .iter()
                .map(|source| source.unit.render(None).text)
                .collect(),
        )? {
            Ok(program) => {
                if let Some(name) = program.reflection().unsupported.first() {
                    return Err(invalid!(
                        "{}: glassay cannot bind `{name}`: multisample and shadow types are not supported",
                        shader.name().display()
                    ));
                }
                let interface = plan::interface::join(declared, program.reflection());
                return Ok(Built {
                    sources,
                    interface,
                    program: Ok(program),
                    split_program: OnceCell::new(),
                    variants: RefCell::default(),
                });
            }
            // Only the driver knows how it pads shared variables.
            Err(log) if log.text.to_lowercase().contains("shared memory") => {
                let message = "the shared variables, as the driver pads them, exceed GL_MAX_COMPUTE_SHARED_MEMORY_SIZE";
                over_limit.push(
                    Finding::new(Code::OverLimit, message)
                        .at(&declared.shared_place)
                        .note(log.text.trim()),
                );
            }
            Err(log) => {
                return Err(refusal(
                    shader,
                    &sources,
                    &log,
                    has_size || shader.auto_local_size,
                ));
            }
        }
    }
    Ok(Built {
        sources,
        interface: declared,
        program: Err(over_limit),
        split_program: OnceCell::new(),
        variants: RefCell::default(),
    })
}

fn combine(sources: &[Analysed]) -> Interface {
    let mut interface = sources
        .first()
        .map(|first| first.declared.clone())
        .unwrap_or_default();
    if sources.len() > 1 {
        for later in &sources[1..] {
            let is_new = |name: &str| {
                interface
                    .uniforms
                    .iter()
                    .all(|uniform| uniform.name != name)
            };
            interface.uniforms.extend(
                later
                    .declared
                    .uniforms
                    .iter()
                    .filter(|uniform| is_new(&uniform.name))
                    .cloned()
                    .collect::<Vec<_>>(),
            );
            let is_new = |name: &str| interface.variable(name).is_none();
            interface.variables.extend(
                later
                    .declared
                    .variables
                    .iter()
                    .filter(|variable| is_new(&variable.name))
                    .cloned()
                    .collect::<Vec<_>>(),
            );
        }
        // Calls between sources are not followed, so anything may happen to anything.
        for variable in &mut interface.variables {
            (variable.access, variable.named, variable.member_access) =
                (Access::all(), true, Vec::new());
        }
    }
    interface
}

fn refusal(shader: &Shader, sources: &[Analysed], log: &BuildLog, has_size: bool) -> Error {
    let name = shader.name().display();
    let Some(Analysed { unit, .. }) = sources.get(log.source.unwrap_or(0)) else {
        return failed!("the program has no source");
    };
    let verb = if log.source.is_some() {
        "compile"
    } else {
        "link"
    };
    let help = if has_size {
        ""
    } else {
        "\nhelp: it declares no local size; add `layout(local_size_x = …) in;`, or `local_size = \"auto\"` to the step"
    };
    failed!(
        "{name} does not {verb}\n{}{help}",
        glsl::log::explain(unit, &unit.render(None), &log.text)
    )
}

impl Built {
    /// The program that runs as one piece of a dispatch too large for the device.
    pub fn split_program(&self, device: &Executor, local_size: [u32; 3]) -> Result<Rc<Program>> {
        if let Some(program) = self.split_program.get() {
            return Ok(Rc::clone(program));
        }
        let texts = self
            .sources
            .iter()
            .map(|source| source.unit.render(Some(local_size)).text)
            .collect();
        let program = device
            .program(texts)?
            .map_err(|log| failed!("the dispatch could not be split: {}", log.text))?;
        Ok(Rc::clone(self.split_program.get_or_init(|| program)))
    }

    /// Whether a comment in the source silences the finding.
    pub fn allows(&self, finding: &Finding) -> bool {
        let mut places = finding
            .place
            .iter()
            .chain(finding.other.as_ref().map(|other| &other.place));
        places.any(|place| {
            self.sources
                .iter()
                .any(|source| source.unit.sources.allows(finding.code, place))
        })
    }
}
