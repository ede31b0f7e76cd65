//! Splices probes into the token stream. What no check observes reaches the driver as written.
//!
//! An observed expression becomes `(operand = …, probe(), result)`. That evaluates each operand once,
//! in order and in place, so nothing is hoisted out of `&&`, `?:` or a loop's condition.

mod calls;
mod expressions;
mod memory;
mod selection;
mod statements;
mod textures;

use std::borrow::Cow;
use std::collections::HashMap;
use std::fmt::Write;

use super::checks;
use super::events::Check;
use super::instrumented::{Instrumented, Shader, SharedVariable};
use super::probes::Probes;
use super::runtime::header;
use super::setup::{Memory, Setup, Space};
use super::uniformity::Uniformity;
use crate::glsl;
use crate::glsl::addressing::Addresses;
use crate::glsl::ast::{ExprKind, Item, ItemKind, Module, Storage, Tokens, VarId};
use crate::glsl::declared::{element_names, tight};
use crate::glsl::unit::split_builtin;
use crate::glsl::usage::{Handle, Usage};
use crate::model::words::joined;
use crate::model::{Code, Error, NotChecked, Result};
use crate::plan::groups::volume;

struct Rewriter<'a> {
    module: &'a Module,
    usage: &'a Usage,
    uniformity: Uniformity<'a>,
    checks: &'a [Box<dyn Check>],
    probes: Probes<'a>,
    slots: HashMap<Handle, usize>,
    /// The memory of each shared variable.
    shared: HashMap<VarId, usize>,
    /// Whether barriers must be verified by running.
    verifies: bool,
    /// What tells one arrival at a barrier from another: the caller's path, and the loops' counters.
    path: Vec<String>,
    /// For each loop or switch around the statement, the flag that `break` must lower.
    breakable: Vec<Option<String>>,
    lines: HashMap<(u32, u32), usize>,
    /// A mistake in the use of glassay's own functions.
    error: Option<Error>,
}

/// The inner error says why the shader cannot be instrumented at all.
pub fn instrument(
    Shader {
        unit,
        module,
        usage,
    }: Shader,
    setup: &Setup,
) -> Result<Result<Instrumented, NotChecked>> {
    glsl::on_deep_stack(|| {
        let mut unresolved = None;
        usage.code(module).iter().for_each(|code| {
            code.walk_exprs(&mut |expr| {
                _ = (expr.kind == ExprKind::UnresolvedCall).then(|| unresolved.get_or_insert(expr))
            })
        });
        if let Some(call) = unresolved {
            let place = unit.sources.line(unit.span(&call.tokens));
            return Ok(Err(NotChecked::new(
                "all",
                format!(
                    "glassay cannot tell which overload `{}` calls at {place}",
                    unit.quote(&call.tokens)
                ),
            )));
        }
        let program = Instrumented {
            setup: setup.clone(),
            memories: setup.memories.clone(),
            header: header(unit),
            ..Instrumented::default()
        };
        let mut probes = Probes::new(unit, program);
        let (slots, shared) = (
            find_slots(module, setup),
            add_shared(module, usage, &mut probes),
        );
        let changes = |id| {
            slots.iter().any(|(handle, &slot)| {
                handle.0 == id
                    && setup.slots[slot]
                        .memory
                        .is_some_and(|memory| setup.memories[memory].access.changes())
            })
        };
        let uniformity = Uniformity::of(module, usage, changes);
        let checks = checks::all(module, usage, &mut probes);
        for (id, memory) in probes.program.memories.iter().enumerate() {
            probes
                .program
                .functions
                .extend(checks.iter().map(|check| check.functions(id, memory)));
        }
        probes.program.has_barriers = uniformity.has_barriers();
        let verifies = !uniformity.is_proved() && volume(setup.local_size) > 1;
        let (path, breakable, lines, error) = Default::default();
        let mut rewriter = Rewriter {
            module,
            usage,
            uniformity,
            checks: &checks,
            probes,
            slots,
            shared,
            verifies,
            path,
            breakable,
            lines,
            error,
        };
        for item in &module.items {
            let text = rewriter.item(item);
            let declarations = rewriter.probes.take_declarations();
            let _ = writeln!(rewriter.probes.program.body, "{declarations}{text}");
        }
        rewriter.error.map_or(Ok(Ok(rewriter.probes.program)), Err)
    })
}

fn find_slots(module: &Module, setup: &Setup) -> HashMap<Handle, usize> {
    let mut slots = HashMap::new();
    for (id, variable) in module.variables.iter().enumerate() {
        if variable.is_block()
            || (variable.storage == Storage::Uniform && variable.ty.holds_opaque())
        {
            let is_block = |slot: &super::setup::Slot| slot.layout.is_some() == variable.is_block();
            let find = |name: String| {
                setup
                    .slots
                    .iter()
                    .position(|slot| slot.name == name && is_block(slot))
            };
            slots.extend(
                element_names(variable.outer_name(), &variable.ty)
                    .into_iter()
                    .enumerate()
                    .filter_map(|(element, name)| Some(((id, element), find(name)?))),
            );
        }
    }
    slots
}

fn add_shared(module: &Module, usage: &Usage, probes: &mut Probes) -> HashMap<VarId, usize> {
    let (mut shared, addresses) = (HashMap::new(), Addresses::of(module, usage));
    let tracks_races = ![Code::Race, Code::PossibleRace]
        .iter()
        .all(|code| probes.program.setup.silenced.contains(code));
    for (id, variable) in module
        .variables
        .iter()
        .enumerate()
        .filter(|(id, variable)| variable.storage == Storage::Shared && usage.is_used((*id, 0)))
    {
        let Some(layout) = tight(&variable.ty) else {
            for check in [Code::Race, Code::UninitRead] {
                probes.cannot_check(
                    check,
                    &(variable.token..variable.token + 1),
                    "glassay cannot evaluate its size",
                );
            }
            continue;
        };
        shared.insert(id, probes.program.memories.len());
        probes.program.memories.push(Memory {
            space: Space::Shared,
            access: usage.access((id, 0)),
            tracks_init: true,
            tracks_races,
            by_vector: addresses.of_variable(id).whole_vectors,
            traced: false,
        });
        probes.program.shared.push(SharedVariable {
            name: variable.name.to_string(),
            layout,
        });
    }
    shared
}

impl Rewriter<'_> {
    fn token(&self, index: usize) -> Cow<'_, str> {
        let (unit, module, usage) = (self.probes.unit, self.module, self.usage);
        Shader {
            unit,
            module,
            usage,
        }
        .token(index)
    }

    /// The tokens as written, but for what splitting changes, and names that would hide a built-in.
    fn text(&self, tokens: Tokens) -> String {
        let mut text = String::new();
        for index in tokens {
            let token = &*self.token(index);
            text += split_builtin(token, self.probes.program.setup.local_size)
                .as_deref()
                .unwrap_or(token);
            text.push(if matches!(token, ";" | "{") {
                '\n'
            } else {
                ' '
            });
        }
        text
    }

    /// The tokens, with some stretches of them replaced.
    fn splice(
        &self,
        tokens: &Tokens,
        replacements: impl IntoIterator<Item = (Tokens, String)>,
    ) -> String {
        let (mut text, mut at) = (String::new(), tokens.start);
        for (replaced, replacement) in replacements {
            text.extend([&self.text(at..replaced.start), &replacement, " "]);
            at = replaced.end;
        }
        text + &self.text(at..tokens.end)
    }

    fn notify(&mut self, raise: impl Fn(&dyn Check, &mut Probes)) {
        self.checks
            .iter()
            .for_each(|check| raise(&**check, &mut self.probes));
    }

    fn item(&mut self, item: &Item) -> String {
        let (id, name, parameters, defines) = match &item.kind {
            ItemKind::Declaration(declaration) => return self.statement_text(declaration),
            ItemKind::Function {
                id,
                name,
                parameters,
                defines,
            } => (*id, *name, parameters, *defines),
        };
        let function = &self.module.functions[id];
        let body = function.body.as_ref().filter(|_| defines);
        if !self.usage.functions.contains(&id) {
            body.into_iter()
                .for_each(|body| body.walk(&mut |statement| _ = self.coverage_bit(statement)));
            return String::new();
        }
        let mut replacements = Vec::new();
        let mut hidden: Vec<String> = function
            .parameters
            .iter()
            .filter(|&&id| self.module.variables[id].ty.holds_opaque())
            .map(|id| format!("uint glassay_handle{id}"))
            .collect();
        self.path.clear();
        if &*function.name == "main" {
            replacements.push((name..name + 1, "glassay_main".to_owned()));
        } else if self.verifies && self.uniformity.is_synchronising(id) {
            hidden.push("uint glassay_path".into());
            self.path.push("glassay_path".into());
        }
        if !hidden.is_empty() {
            let written = (!function.parameters.is_empty()).then(|| self.text(parameters.clone()));
            replacements.push((
                parameters.clone(),
                joined(written.into_iter().chain(hidden), ", "),
            ));
        }
        replacements.extend(body.map(|body| (body.tokens.clone(), self.statement(body))));
        self.splice(&item.tokens, replacements)
    }
}

/// `(a, b, result)`.
fn sequence(mut steps: Vec<String>, result: impl Into<String>) -> String {
    steps.push(result.into());
    format!("({})", steps.join(", "))
}
