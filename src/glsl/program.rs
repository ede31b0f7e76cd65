//! All that the front end makes of a program's sources.
//!
//! A driver may know syntax that the front end does not, so a program with no tree can still run.

use super::ast::Module;
use super::dialect::Dialect;
use super::parse::{Cause, ParseError, parse};
use super::rendered::Rendered;
use super::stack::on_deep_stack;
use super::subroutines::Selector;
use super::token::Fault;
use super::unit::Unit;
use super::usage::Usage;
use super::{declared, link, subroutines, validate};
use crate::model::{Interface, Place, Result, failed};

/// Faults that are kept of one source. Later ones tend to follow from these.
const KEPT_FAULTS: usize = 10;

pub struct Program {
    pub sources: Vec<Source>,
    /// Where there are several sources and a tree, the one source that they make together.
    joined: Option<Unit>,
    /// The tree of [`Self::unit`], or the reason that there is none.
    pub tree: Result<(Module, Usage), String>,
    /// What the sources declare. It is empty where there is no tree.
    pub interface: Interface,
    /// The subroutine uniforms. The interface lists each as a `uint`.
    pub selectors: Vec<Selector>,
    /// What GLSL forbids in several sources together.
    pub link_fault: Option<String>,
}

pub struct Source {
    pub unit: Unit,
    /// The text that an application would give the driver.
    pub written: Rendered,
    /// What GLSL forbids in it, by line. Under an unknown extension, only directives are judged.
    pub faults: Vec<(Place, String)>,
}

impl Program {
    /// Whether it could be read, and has nothing that GLSL forbids.
    pub fn is_valid(&self) -> bool {
        let has_faults = self.sources.iter().any(|source| !source.faults.is_empty());
        self.tree.is_ok() && self.link_fault.is_none() && !has_faults
    }

    /// It fails only for a program that must not reach the driver.
    pub fn new(units: Vec<Unit>) -> Result<Self> {
        on_deep_stack(|| {
            let is_alone = units.len() == 1;
            let (mut sources, mut modules, mut selectors) = (Vec::new(), Vec::new(), Vec::new());
            for mut unit in units {
                let written = unit.render_written();
                if is_alone {
                    selectors = subroutines::lower(&mut unit);
                }
                let parsed = parse(&unit);
                let faults = faults_of(&unit, &parsed)?;
                modules.push(parsed.map_err(|error| unreadable(&unit, &error)));
                sources.push(Source {
                    unit,
                    written,
                    faults,
                });
            }
            if sources.is_empty() {
                return Err(failed!("the program has no source"));
            }
            let modules: Result<Vec<Module>, String> = modules.into_iter().collect();
            let link_fault = modules
                .as_deref()
                .ok()
                .filter(|_| !is_alone)
                .and_then(link::fault);
            let (joined, module) = match modules {
                Ok(mut modules) if is_alone => (None, Ok(modules.remove(0))),
                Ok(modules) => join(&sources, &modules),
                Err(reason) => (None, Err(reason)),
            };
            let tree = module.map(|module| {
                let usage = Usage::of(&module);
                (module, usage)
            });
            let interface = Interface::default();
            let mut program = Self {
                sources,
                joined,
                tree,
                interface,
                selectors,
                link_fault,
            };
            program.describe_interface();
            Ok(program)
        })
    }

    /// The tokens that the tree refers to.
    pub fn unit(&self) -> &Unit {
        self.joined.as_ref().unwrap_or(&self.sources[0].unit)
    }

    fn describe_interface(&mut self) {
        if let Ok((module, usage)) = &self.tree {
            self.interface = declared::interface(self.unit(), module, usage);
        }
        // A subroutine uniform selects a function even when it is unset.
        for uniform in &mut self.interface.uniforms {
            uniform.has_initialiser |= self.selectors.iter().any(|it| *it.name == uniform.name);
        }
    }
}

fn join(sources: &[Source], modules: &[Module]) -> (Option<Unit>, Result<Module, String>) {
    let joined = link::join(sources.iter().map(|source| &source.unit).zip(modules));
    match parse(&joined) {
        Ok(module) if link::keeps_meaning(modules, &module) => (Some(joined), Ok(module)),
        _ => (
            None,
            Err("its sources give different meanings to one name".into()),
        ),
    }
}

fn unreadable(unit: &Unit, ParseError { fault, .. }: &ParseError) -> String {
    let line = unit.sources.line(fault.span);
    format!("glassay cannot read {line}: {}", fault.message)
}

fn faults_of(unit: &Unit, parsed: &Result<Module, ParseError>) -> Result<Vec<(Place, String)>> {
    let mut faults = match parsed {
        Err(error) if error.cause == Cause::PastLimit => {
            let place = unit.sources.place(error.fault.span);
            return Err(failed!("{}", error.fault.message).at(&place));
        }
        _ if !Dialect::of(unit).is_known() => Vec::new(),
        Ok(module) => validate::faults(unit, module),
        Err(error) if error.cause == Cause::Invalid => vec![error.fault.clone()],
        Err(_) => Vec::new(),
    };
    faults.splice(0..0, unit.faults.clone());
    // The first fault on a line is the innermost, and the others tend to follow from it.
    faults.sort_by_key(|fault| (fault.span.file, fault.span.line));
    faults.dedup_by_key(|fault| (fault.span.file, fault.span.line));
    let placed = |fault: Fault| (unit.sources.place(fault.span), fault.message);
    Ok(faults.into_iter().take(KEPT_FAULTS).map(placed).collect())
}
