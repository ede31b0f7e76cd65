//! The means by which checks add code to the shader.
//!
//! A *probe* is a small GLSL function that holds the checks of one point in the user's code. It
//! takes no arguments: the values that it looks at are first put in global temporaries. Checks
//! append statements to the current probe, and the rewriter then closes it and gets its call.

use std::collections::HashSet;
use std::fmt::{Display, Write};

use super::instrumented::{DispatchInfo, Failure, Instrumented, Site};
use super::ranges::Ranges;
use super::settled::settled_reads;
use super::shader::Shader;
use super::tallies::Measure;
use crate::glsl::ast::Tokens;
use crate::model::{Code, Finding, NotChecked};

pub struct Probes<'a> {
    pub shader: Shader<'a>,
    pub ranges: Ranges<'a>,
    /// The first token of each read of a shared variable that nothing changes in its epoch.
    settled: HashSet<usize>,
    /// The variable that numbers the calls to the current function, if it has several.
    pub call_path: Option<String>,
    /// What has been built so far.
    pub program: Instrumented,
    /// The statements of the current probe.
    statements: String,
    /// What must be declared before the user's current function.
    declarations: String,
    names: usize,
}

impl<'a> Probes<'a> {
    pub fn new(shader: Shader<'a>, program: Instrumented, ranges: Ranges<'a>) -> Self {
        Self {
            shader,
            ranges,
            settled: settled_reads(shader)
                .iter()
                .map(|mention| mention.start)
                .collect(),
            call_path: None,
            program,
            statements: String::new(),
            declarations: String::new(),
            names: 0,
        }
    }

    /// Raises a finding wherever `condition` holds.
    ///
    /// `values` are up to two `uvec4` expressions. Those of the lowest invocation for which the
    /// condition held come back to `explain`, in [`Failure::values`].
    pub fn check(
        &mut self,
        code: Code,
        tokens: &Tokens,
        condition: &str,
        values: &[String],
        explain: impl Fn(&Failure, &DispatchInfo) -> Finding + 'static,
    ) {
        if self.wants(code, tokens) {
            let site = self.site(tokens, explain);
            self.add(self.report(site, condition, values));
        }
    }

    pub fn wants(&self, code: Code, tokens: &Tokens) -> bool {
        self.program.wants(self.shader.unit, code, tokens)
    }

    /// The first half of [`Self::check`], for a check that places its own statements.
    pub fn site(
        &mut self,
        tokens: &Tokens,
        explain: impl Fn(&Failure, &DispatchInfo) -> Finding + 'static,
    ) -> usize {
        self.program.sites.push(Site {
            tokens: tokens.clone(),
            explain: Box::new(explain),
            makes_plain_run_unsafe: false,
        });
        self.program.sites.len() - 1
    }

    /// The second half: the statement that reports a site where `condition` holds.
    pub fn report(&self, site: usize, condition: &str, values: &[String]) -> String {
        let value = |index: usize| {
            values
                .get(index)
                .cloned()
                .unwrap_or_else(|| "uvec4(0u)".into())
        };
        let (first, second) = (value(0), value(1));
        let recorder = self.program.recorder(site);
        let request = recorder.request_if("glassay_fails");
        let path = self.call_path.as_deref().unwrap_or("0u");
        let record = format!("GLASSAY_TALLY{site}({path}, {first}, {second})\n");
        format!("{{\nbool glassay_fails = ({condition}) && GLASSAY_TRUSTED;\n{request}{record}}}\n")
    }

    /// Reserves words for [`Self::count`] and [`Self::keep_highest`], and gives the first. They
    /// come back in [`Failure::statistics`].
    pub fn statistics(&mut self, count: usize) -> usize {
        self.program.statistics += count;
        self.program.statistics - count
    }

    /// Counts in a statistic wherever `when` holds. Like [`Self::keep_highest`], it runs with the
    /// recorder of the next site.
    pub fn count(&mut self, when: &str, statistic: usize) {
        self.measure(when, statistic, None);
    }

    pub fn keep_highest(&mut self, when: &str, statistic: usize, value: &str) {
        self.measure(when, statistic, Some(value));
    }

    fn measure(&mut self, when: &str, statistic: usize, value: Option<&str>) {
        let (recorder, is_count) = (
            self.program.recorder(self.program.sites.len()),
            value.is_none(),
        );
        let (index, value) = (self.program.measures.len(), value.unwrap_or("1u"));
        self.program.measures.push(Measure {
            recorder,
            statistic,
            is_count,
        });
        self.add(format!("GLASSAY_MEASURE{index}({when}, {value})\n"));
    }

    /// Whether a read of a shared variable lies in an epoch in which nothing changes that.
    pub fn is_settled(&self, read: &Tokens) -> bool {
        let name = read
            .clone()
            .find(|token| self.shader.unit.plain_text(*token) != "(");
        name.is_some_and(|name| self.settled.contains(&name))
    }

    /// Tells the user that a check cannot be made here.
    pub fn cannot_check(&mut self, check: impl ToString, tokens: &Tokens, reason: &str) {
        let place = self.shader.unit.sources.line(self.shader.unit.span(tokens));
        let reason = format!("`{}` at {place}: {reason}", self.shader.unit.quote(tokens));
        self.program
            .not_checked
            .push(NotChecked::new(check, reason));
    }

    /// The user's text, for a message.
    pub fn quote(&self, tokens: &Tokens) -> String {
        self.shader.unit.quote(tokens)
    }

    /// Appends to the current probe.
    pub fn add(&mut self, statements: impl AsRef<str>) {
        self.statements += statements.as_ref();
    }

    pub fn is_empty(&self) -> bool {
        self.statements.is_empty()
    }

    /// Closes the current probe, and gives its call, which fits in any expression.
    pub fn call(&mut self) -> String {
        self.call_returning("bool", "true")
    }

    pub fn call_returning(&mut self, ty: &str, result: &str) -> String {
        let name = self.name();
        let statements = std::mem::take(&mut self.statements);
        let _ = writeln!(
            self.declarations,
            "{ty} {name}() {{\n{statements}return {result};\n}}"
        );
        format!("{name}()")
    }

    /// A name that nothing else has.
    pub fn name(&mut self) -> String {
        self.names += 1;
        format!("glassay_{}", self.names)
    }

    pub fn declare(&mut self, ty: impl Display, name: &str) {
        let _ = writeln!(self.declarations, "{ty} {name};");
    }

    /// A variable for one place alone. It can be global, as GLSL has no recursion.
    pub fn temporary(&mut self, ty: impl Display) -> String {
        let name = self.name();
        self.declare(ty, &name);
        name
    }

    pub fn take_declarations(&mut self) -> String {
        std::mem::take(&mut self.declarations)
    }
}
