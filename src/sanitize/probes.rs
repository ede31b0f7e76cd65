//! The means by which checks add code, and the record of what was added.

use std::fmt::Write;

use super::printf::Print;
use super::scene::Scene;
use super::setup::{Memory, Setup};
use super::switch::Switch;
use super::values::uvec4;
use crate::glsl::Unit;
use crate::glsl::ast::Tokens;

use crate::model::words::tuple;
use crate::model::{Access, Code, Finding, Layout, NotChecked, Place, Scalar};

/// What a site recorded.
pub struct Hit<'a> {
    pub count: u64,
    /// The lowest invocation, and the two `uvec4`s that it sent.
    pub invocation: [u32; 3],
    pub values: [u32; 8],
    pub gauges: &'a [u32],
}

impl Hit<'_> {
    /// How a note about the example begins.
    pub fn first(&self) -> String {
        format!(
            "{}at invocation {}",
            if self.count > 1 { "first " } else { "" },
            tuple(self.invocation)
        )
    }
}

type Explain = Box<dyn Fn(&Hit, &Scene) -> Finding>;

pub struct Site {
    pub tokens: Tokens,
    pub explain: Explain,
}

/// A place where memory is accessed, for the race log.
pub struct AccessSite {
    pub tokens: Tokens,
    pub kind: Access,
    pub memory: usize,
    pub slot: Option<usize>,
    pub coherent: bool,
}

pub struct SharedVariable {
    pub name: String,
    pub layout: Layout,
}

impl SharedVariable {
    /// Rounded up, so that each group has whole words of a bitmap.
    pub fn locations(&self) -> usize {
        (self.layout.end() / 4).next_multiple_of(32)
    }
}

/// An instrumented shader, and what it takes to read its reports.
#[derive(Default)]
pub struct Instrumented {
    pub setup: Setup,
    /// The setup's memories, and then one for each of `shared`.
    pub memories: Vec<Memory>,
    pub shared: Vec<SharedVariable>,
    pub sites: Vec<Site>,
    pub gauges: usize,
    pub accesses: Vec<AccessSite>,
    /// Each `barrier()`, if they could not all be proved uniform.
    pub barriers: Vec<Tokens>,
    pub prints: Vec<Print>,
    /// Each `imageStore`, if any image is traced.
    pub stores: Vec<(Place, Scalar)>,
    /// The line of each coverage bit.
    pub lines: Vec<Place>,
    pub gaps: Vec<NotChecked>,
    /// Variables that are sampled by position.
    pub sampled: Vec<(usize, Sight)>,
    pub has_barriers: bool,
    pub has_loops: bool,
    /// `#version` and its like; declarations that checks need; and the user's code.
    pub(super) header: String,
    pub(super) functions: String,
    pub(super) body: String,
}

impl Instrumented {
    fn switch(&self, site: usize) -> Switch {
        Switch::of_site(site, self.memories.len())
    }

    /// The words of a mask of switches.
    pub fn switch_words(&self) -> usize {
        self.switch(self.sites.len()).words()
    }

    pub fn shared_variable(&self, memory: usize) -> Option<&SharedVariable> {
        self.shared
            .get(memory.checked_sub(self.setup.memories.len())?)
    }
}

/// How much a probe knows of what a sample reads.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sight {
    Nothing,
    Level,
    CentralTexel,
}

/// Collects the statements that run at one point of the shader.
pub struct Probes<'a> {
    pub unit: &'a Unit,
    pub program: Instrumented,
    code: String,
    /// What must be declared before the user's current function.
    declarations: String,
    names: usize,
}

impl<'a> Probes<'a> {
    pub fn new(unit: &'a Unit, program: Instrumented) -> Self {
        Self {
            unit,
            program,
            code: String::new(),
            declarations: String::new(),
            names: 0,
        }
    }

    pub fn name(&mut self) -> String {
        self.names += 1;
        format!("glassay_{}", self.names)
    }

    pub fn declare(&mut self, ty: impl std::fmt::Display, name: &str) {
        let _ = writeln!(self.declarations, "{ty} {name};");
    }

    /// A variable for one site alone. It is global, as GLSL has no recursion.
    pub fn temporary(&mut self, ty: impl std::fmt::Display) -> String {
        let name = self.name();
        self.declare(ty, &name);
        name
    }

    pub fn add(&mut self, statements: impl AsRef<str>) {
        self.code += statements.as_ref();
    }

    pub fn is_empty(&self) -> bool {
        self.code.is_empty()
    }

    /// Makes a function of the statements so far, and gives the call, which fits in any expression.
    pub fn call(&mut self) -> String {
        self.call_returning("bool", "true")
    }

    pub fn call_returning(&mut self, ty: &str, result: &str) -> String {
        let (name, code) = (self.name(), std::mem::take(&mut self.code));
        let _ = writeln!(
            self.declarations,
            "{ty} {name}() {{\n{code}return {result};\n}}"
        );
        format!("{name}()")
    }

    pub fn take_declarations(&mut self) -> String {
        std::mem::take(&mut self.declarations)
    }

    /// Whether a finding here would be shown. The unsafe ones must be known of even when they are not.
    pub fn wants(&self, code: Code, tokens: &Tokens) -> bool {
        let silenced = self.program.setup.silenced.contains(&code)
            || self
                .unit
                .sources
                .allows(code, &self.unit.sources.line(self.unit.span(tokens)));
        !silenced || code.makes_plain_run_unsafe()
    }

    pub fn site(
        &mut self,
        tokens: &Tokens,
        explain: impl Fn(&Hit, &Scene) -> Finding + 'static,
    ) -> usize {
        self.program.sites.push(Site {
            tokens: tokens.clone(),
            explain: Box::new(explain),
        });
        self.program.sites.len() - 1
    }

    /// The statement that reports a site, with up to two `uvec4`s.
    pub fn report(&self, site: usize, condition: &str, values: &[String]) -> String {
        let value = |index: usize| values.get(index).cloned().unwrap_or_else(|| uvec4(&[]));
        let switch = self.program.switch(site);
        let record = switch.guard(&format!(
            "if (glassay_on) glassay_record({site}u, {}, {});",
            value(0),
            value(1)
        ));
        format!(
            "{{\nbool glassay_on = ({condition}) && GLASSAY_SOUND;\n{}{record}}}\n",
            switch.ask_if("glassay_on")
        )
    }

    /// Raises a finding wherever `condition` holds.
    pub fn check(
        &mut self,
        code: Code,
        tokens: &Tokens,
        condition: &str,
        values: &[String],
        explain: impl Fn(&Hit, &Scene) -> Finding + 'static,
    ) {
        if self.wants(code, tokens) {
            let site = self.site(tokens, explain);
            self.add(self.report(site, condition, values));
        }
    }

    /// Reserves words for `glassay_count` and `glassay_most`, and gives the first.
    pub fn gauges(&mut self, count: usize) -> usize {
        self.program.gauges += count;
        self.program.gauges - count
    }

    /// Adds statements that feed the gauges of the next site.
    pub fn measure(&mut self, statements: &str) {
        self.add(
            self.program
                .switch(self.program.sites.len())
                .guard(statements),
        );
    }

    pub fn cannot_check(&mut self, check: impl ToString, tokens: &Tokens, reason: &str) {
        let place = self.unit.sources.line(self.unit.span(tokens));
        self.program.gaps.push(NotChecked::new(
            check,
            format!("`{}` at {place}: {reason}", self.unit.quote(tokens)),
        ));
    }
}
