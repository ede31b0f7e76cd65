//! Statements: line coverage, loop guards, and the points at which labels start and end.

use super::rewriter::{Purpose, Rewriter, sequence};
use super::tracking::Holder;
use crate::glsl::ast::{Expr, Loop, Part, Stmt, StmtKind, VarId};
use crate::glsl::stores::{coverage_key, coverage_place};
use crate::sanitize::events::Use;
use crate::sanitize::labels::unset::declared_in_switch;
use crate::sanitize::loops;

impl Rewriter<'_> {
    /// A statement among others. It may become several, so one that stands alone needs braces.
    pub fn statement(&mut self, statement: &Stmt) -> String {
        let mark = match self.coverage_bit(statement) {
            Some(bit) => format!("glassay_lines{} |= {}u;\n", bit / 32, 1u32 << (bit % 32)),
            None => String::new(),
        };
        mark + &self.statement_text(statement)
    }

    /// The bit of the statement's line, if it is code that runs and coverage is wanted.
    pub fn coverage_bit(&mut self, statement: &Stmt) -> Option<usize> {
        let is_computed = |(id, value): &(VarId, Option<Expr>)| {
            value.is_some() && !self.module.variables[*id].is_constant
        };
        let runs = match &statement.kind {
            StmtKind::Block(_) | StmtKind::Label(_) => false,
            StmtKind::Declare(variables) => variables.iter().any(is_computed),
            _ => true,
        };
        if !runs || !self.probes.program.setup.coverage {
            return None;
        }
        let (unit, lines) = (self.probes.shader.unit, &mut self.probes.program.lines);
        let key = coverage_key(unit, self.module, statement);
        let bit = self.lines.entry(key).or_insert_with(|| {
            lines.push(coverage_place(unit, self.module, statement));
            lines.len() - 1
        });
        Some(*bit)
    }

    pub fn statement_text(&mut self, statement: &Stmt) -> String {
        match &statement.kind {
            StmtKind::Loop(repeat) => self.repetition(statement, repeat),
            StmtKind::Declare(variables) if self.declares_tracked(statement) => {
                self.tracked_declaration(statement, variables)
            }
            StmtKind::Break => match self.position.breakable.last() {
                Some(Some(condition)) => format!("{{ {condition} = false; break; }}\n"),
                _ => "break;\n".into(),
            },
            StmtKind::Switch { body, .. } => {
                let declared = declared_in_switch(body).into_iter();
                let clear: String = declared
                    .map(|id| self.tracking.clear(Holder::Variable(id)))
                    .collect();
                self.position.breakable.push(None);
                let text = self.with_parts(statement);
                self.position.breakable.pop();
                clear + &text
            }
            _ => self.with_parts(statement),
        }
    }

    /// The statement, with its children rewritten.
    fn with_parts(&mut self, statement: &Stmt) -> String {
        let mut replacements = Vec::new();
        for part in statement.parts() {
            let text = match (part, &statement.kind) {
                (Part::Stmt(inner), StmtKind::Block(_) | StmtKind::Switch { .. }) => {
                    self.statement(inner)
                }
                (Part::Stmt(inner), _) => self.in_braces(inner),
                (Part::Expr(value), StmtKind::Expr(_)) => self.expression(value, Purpose::Discard),
                (Part::Expr(value), StmtKind::Return(_)) => self.returned(value),
                (Part::Expr(value), StmtKind::Declare(_)) => self.expression(value, Purpose::Copy),
                (Part::Expr(condition), _) => self.used(condition, Use::Branch),
            };
            replacements.push((part.tokens().clone(), text));
        }
        self.splice(&statement.tokens, replacements)
    }

    fn in_braces(&mut self, statement: &Stmt) -> String {
        format!("{{\n{}}}\n", self.statement(statement))
    }

    /// The loop counts its iterations, and afterwards tells whether its condition was still true.
    fn repetition(&mut self, statement: &Stmt, repeat: &Loop) -> String {
        let site = loops::sites(repeat, &mut self.probes);
        let (condition, iterations) = (self.probes.name(), self.probes.name());
        let is_short = loops::is_short(&self.probes.ranges, repeat);
        self.probes.program.has_guarded_loops |= !is_short;
        let guard = match is_short {
            true => "glassay_count_iteration",
            false if self.uniformity.is_together(statement) => "glassay_may_iterate_together",
            false => "glassay_may_iterate",
        };

        self.position.breakable.push(Some(condition.clone()));
        self.position.way.push(iterations.clone());
        let (mut before, mut replacements) = (String::new(), Vec::new());
        for part in statement.parts() {
            let text = match part {
                Part::Stmt(body) if std::ptr::eq(body, &repeat.body) => self.in_braces(body),
                // Such a declaration becomes several statements, which `for` has no room for.
                Part::Stmt(start) if self.declares_tracked(start) => {
                    before = self.statement_text(start);
                    ";".to_owned()
                }
                Part::Stmt(start) => self.statement_text(start),
                Part::Expr(test) if std::ptr::eq(test, &repeat.condition) => {
                    let test = match test.tokens.is_empty() {
                        true => "true".to_owned(),
                        false => self.used(test, Use::Branch),
                    };
                    format!("({condition} = ({test}) && {guard}({iterations}))")
                }
                Part::Expr(step) => self.expression(step, Purpose::Discard),
            };
            replacements.push((part.tokens().clone(), text));
        }
        self.position.way.pop();
        self.position.breakable.pop();

        let text = self.splice(&statement.tokens, replacements);
        format!(
            "{{\nbool {condition} = false;\nuint {iterations} = 0u;\n{before}{text}\n\
             glassay_leave_loop({condition}, {iterations}, {site}u);\n}}\n"
        )
    }

    /// A global's labels start with its shadow's own initialiser.
    fn declares_tracked(&self, statement: &Stmt) -> bool {
        let StmtKind::Declare(variables) = &statement.kind else {
            return false;
        };
        let is_tracked = |(id, _): &(VarId, _)| self.tracking.tracks(Holder::Variable(*id));
        self.position.function.is_some() && variables.iter().any(is_tracked)
    }

    /// A variable's labels are stored within the next initialiser, which may read it, or else
    /// after the statement.
    fn tracked_declaration(
        &mut self,
        statement: &Stmt,
        variables: &[(VarId, Option<Expr>)],
    ) -> String {
        let (mut before, mut pending, mut replacements) = (String::new(), Vec::new(), Vec::new());
        for (id, value) in variables {
            let variable = Holder::Variable(*id);
            let Some(value) = value else {
                before += &self.tracking.clear(variable);
                continue;
            };
            let mut text = self.expression(value, Purpose::Copy);
            if !value.is_constant && !self.is_braced(value) {
                text = sequence(std::mem::take(&mut pending), text);
            }
            replacements.push((value.tokens.clone(), text));

            before += &self.tracking.store_whole(variable, &[]);
            let labels = self.labels(value);
            if !labels.is_empty() {
                self.probes
                    .add(self.tracking.store_whole(variable, &labels));
                self.close_probe(&mut pending);
            }
        }
        let after: String = pending.iter().map(|call| format!("{call};\n")).collect();
        before + &self.splice(&statement.tokens, replacements) + &after
    }

    fn returned(&mut self, value: &Expr) -> String {
        let text = self.expression(value, Purpose::Copy);
        let result = self.position.function.map(Holder::Result);
        let Some(result) = result.filter(|result| self.tracking.tracks(*result)) else {
            return text;
        };
        let mut steps = Vec::new();
        let (text, labels) = match value.ty.spelling() {
            Some(ty) => (self.keep(ty, &text, &mut steps), self.labels(value)),
            None => (text, Vec::new()),
        };
        self.probes.add(self.tracking.store_whole(result, &labels));
        self.close_probe(&mut steps);
        sequence(steps, text)
    }
}
