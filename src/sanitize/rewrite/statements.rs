//! Statements: loop guards and line coverage.

use super::Rewriter;
use super::expressions::Purpose;
use crate::glsl::ast::{Loop, Part, Stmt, StmtKind};
use crate::sanitize::loops;

impl Rewriter<'_> {
    /// The bit of the statement's line, if it is code that runs.
    pub(super) fn coverage_bit(&mut self, statement: &Stmt) -> Option<usize> {
        let runs = match &statement.kind {
            StmtKind::Block(_) | StmtKind::Label(_) => false,
            StmtKind::Declare(variables) => variables
                .iter()
                .any(|(id, value)| value.is_some() && !self.module.variables[*id].is_constant),
            _ => true,
        };
        let (unit, lines) = (self.probes.unit, &mut self.probes.program.lines);
        let span = unit.span(&statement.tokens);
        (runs && self.probes.program.setup.coverage).then(|| {
            *self.lines.entry((span.file, span.line)).or_insert_with(|| {
                lines.push(unit.sources.line(span));
                lines.len() - 1
            })
        })
    }

    /// A statement among others. Where one stands alone, it needs braces.
    pub(super) fn statement(&mut self, statement: &Stmt) -> String {
        let mark = self
            .coverage_bit(statement)
            .map(|bit| format!("glassay_lines{} |= {}u;\n", bit / 32, 1u32 << (bit % 32)));
        mark.unwrap_or_default() + &self.statement_text(statement)
    }

    pub(super) fn statement_text(&mut self, statement: &Stmt) -> String {
        match &statement.kind {
            StmtKind::Loop(repeat) => self.repetition(statement, repeat),
            StmtKind::Break => self
                .breakable
                .last()
                .cloned()
                .flatten()
                .map_or("break;\n".into(), |open| {
                    format!("{{ {open} = false; break; }}\n")
                }),
            StmtKind::Switch { .. } => {
                self.breakable.push(None);
                let text = self.parts(statement, |_, text| text);
                self.breakable.pop();
                text
            }
            _ => self.parts(statement, |_, text| text),
        }
    }

    /// The statement with its children rewritten, and then adjusted.
    fn parts(&mut self, statement: &Stmt, adjust: impl Fn(Part, String) -> String) -> String {
        let purpose = if matches!(statement.kind, StmtKind::Expr(_)) {
            Purpose::Discard
        } else {
            Purpose::Copy
        };
        let rewrite = |part: Part| {
            let text = match (part, &statement.kind) {
                (Part::Expr(expr), _) => self.expression(expr, purpose),
                (Part::Stmt(inner), StmtKind::Loop(repeat))
                    if !std::ptr::eq(inner, &repeat.body) =>
                {
                    self.statement_text(inner)
                }
                (Part::Stmt(inner), StmtKind::Block(_) | StmtKind::Switch { .. }) => {
                    self.statement(inner)
                }
                (Part::Stmt(inner), _) => format!("{{\n{}}}\n", self.statement(inner)),
            };
            (part.tokens().clone(), adjust(part, text))
        };
        let replacements: Vec<_> = statement.parts().into_iter().map(rewrite).collect();
        self.splice(&statement.tokens, replacements)
    }

    fn repetition(&mut self, statement: &Stmt, repeat: &Loop) -> String {
        let (site, open, count) = (
            loops::sites(self.module, repeat, &mut self.probes),
            self.probes.name(),
            self.probes.name(),
        );
        let tick = match () {
            () if loops::is_short(self.module, repeat) => "count_iteration",
            () if self.uniformity.is_together(statement) => "may_iterate_together",
            () => "may_iterate",
        };
        self.probes.program.has_guarded_loops |= tick != "count_iteration";
        self.breakable.push(Some(open.clone()));
        self.path.push(count.clone());
        let text = self.parts(statement, |part, text| match part {
            Part::Expr(condition) if std::ptr::eq(condition, &repeat.condition) => {
                format!(
                    "({open} = ({}) && glassay_{tick}({count}))",
                    if condition.tokens.is_empty() {
                        "true"
                    } else {
                        &text
                    }
                )
            }
            _ => text,
        });
        self.path.pop();
        self.breakable.pop();
        format!(
            "{{\nbool {open} = false;\nuint {count} = 0u;\n{text}\nglassay_leave_loop({open}, {count}, {site}u);\n}}\n"
        )
    }
}
