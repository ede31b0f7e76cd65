//! What in a shader may depend on some of its values.
//!
//! Given the expressions that are *sources*, it finds those that *carry* them, since they may be
//! computed from one, and those that they *control*, since one may decide whether they run. The
//! order of statements is ignored, so a variable that carries a source anywhere does so
//! everywhere. It therefore errs only towards "may depend".

use foldhash::HashSet;

use super::shader::Shader;
use crate::glsl;
use crate::glsl::ast::{Expr, ExprKind, FunctionId, Loop, Module, Stmt, StmtKind, Tokens, VarId};
use crate::model::Access;

/// How far a source's effect is followed. Each includes those before it.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Through {
    Values,
    /// What is assigned under a condition that carries a source carries it too.
    Conditions,
    /// A loop whose end a source decides also controls all that comes after it.
    Waits,
}

#[derive(Default)]
pub struct Dependence {
    carrying: HashSet<Tokens>,
    /// Selections with an index, and image calls with coordinates, that carry a source.
    addressed: HashSet<Tokens>,
    /// What is assigned a value that carries a source.
    fed: HashSet<Tokens>,
    /// Expressions, and the loops whose iterations a source decides.
    controlled: HashSet<Tokens>,
    decides: bool,
}

impl Dependence {
    pub fn on(shader: Shader, through: Through, is_source: &dyn Fn(&Expr) -> bool) -> Self {
        Self::except_through(shader, through, is_source, &HashSet::default())
    }

    /// `unaffected` are mentions of variables that carry nothing, whatever was assigned to them.
    pub fn except_through(
        shader: Shader,
        through: Through,
        is_source: &dyn Fn(&Expr) -> bool,
        unaffected: &HashSet<Tokens>,
    ) -> Self {
        let mut walk = Walk {
            unaffected,
            module: shader.module,
            through,
            is_source,
            facts: HashSet::default(),
            function: None,
            found: Self::default(),
        };
        // Facts only grow, so this ends once a round adds none.
        glsl::on_deep_stack(|| {
            let mut known = None;
            while known != Some(walk.facts.len()) {
                known = Some(walk.facts.len());
                walk.round(&shader.usage.functions);
            }
        });
        walk.found
    }

    /// With one expression as the source.
    pub fn on_expression(shader: Shader, through: Through, source: &Tokens) -> Self {
        Self::on(shader, through, &|expr| expr.tokens == *source)
    }

    pub fn carries(&self, expr: &Tokens) -> bool {
        self.carrying.contains(expr)
    }

    /// Whether a source may choose the element or texel that an access goes to.
    pub fn addresses(&self, access: &Tokens) -> bool {
        self.addressed.contains(access)
    }

    /// Whether it is a source, is computed from one, or is the target of an assignment of one.
    pub fn feeds(&self, expr: &Tokens) -> bool {
        self.carrying.contains(expr) || self.fed.contains(expr)
    }

    /// For an expression, or a whole loop statement.
    pub fn controls(&self, code: &Tokens) -> bool {
        self.controlled.contains(code)
    }

    /// Whether the condition of any branch or loop carries a source.
    pub fn decides_a_branch(&self) -> bool {
        self.decides
    }
}

/// What is learnt in one place and used in another.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Fact {
    /// A variable, or a member of a block, carries a source.
    Holds(VarId, Option<usize>),
    /// A source controls a call of the function.
    Entered(FunctionId),
    /// Its result carries a source.
    Returns(FunctionId),
    /// It holds a loop whose end a source decides.
    Waits(FunctionId),
    /// A source decides the iterations of the loop that starts at this token.
    Repeats(usize),
}

bitflags::bitflags! {
    /// The ways in which a source decides whether the code after a statement runs.
    #[derive(Clone, Copy, Default)]
    struct Exits: u8 {
        const RETURN = 1;
        const BREAK = 2;
        const CONTINUE = 4;
        const WAIT = 8;
    }
}

struct Walk<'a> {
    module: &'a Module,
    through: Through,
    is_source: &'a dyn Fn(&Expr) -> bool,
    unaffected: &'a HashSet<Tokens>,
    facts: HashSet<Fact>,
    function: Option<FunctionId>,
    found: Dependence,
}

impl Walk<'_> {
    fn round(&mut self, functions: &[FunctionId]) {
        let module = self.module;
        self.function = None;
        for declaration in module.globals() {
            self.statement(declaration, false);
        }
        for &id in functions {
            let Some(body) = &module.functions[id].body else {
                continue;
            };
            self.function = Some(id);
            let exits = self.statement(body, self.facts.contains(&Fact::Entered(id)));
            self.learn(Fact::Waits(id), exits.contains(Exits::WAIT));
        }
    }

    /// Notes a fact if `holds`, and tells whether it is known, from now or from before.
    fn learn(&mut self, fact: Fact, holds: bool) -> bool {
        if holds {
            self.facts.insert(fact);
        }
        self.facts.contains(&fact)
    }

    /// `controlled` tells that a source may decide whether the statement runs.
    fn statement(&mut self, statement: &Stmt, controlled: bool) -> Exits {
        let jump = |exit| if controlled { exit } else { Exits::empty() };
        match &statement.kind {
            StmtKind::Block(body) => {
                let mut exits = Exits::empty();
                for inner in body {
                    exits |= self.statement(inner, controlled || !exits.is_empty());
                }
                exits
            }
            StmtKind::Declare(variables) => {
                let mut exits = Exits::empty();
                for (id, value) in variables {
                    let Some(value) = value else { continue };
                    let carries = self.expression(value, controlled);
                    self.learn(Fact::Holds(*id, None), carries);
                    exits |= self.waits_in(value);
                }
                exits
            }
            StmtKind::Expr(value) => {
                self.expression(value, controlled);
                self.waits_in(value)
            }
            StmtKind::If {
                condition,
                then,
                otherwise,
            } => {
                let mut exits = self.waits_in(condition);
                let inside = self.condition(condition, controlled) || controlled;
                for branch in std::iter::once(then).chain(otherwise) {
                    exits |= self.statement(branch, inside || exits.contains(Exits::WAIT));
                }
                exits
            }
            StmtKind::Switch { value, body } => {
                let inside = self.condition(value, controlled) || controlled;
                self.statement(body, inside) - Exits::BREAK
            }
            StmtKind::Loop(repeat) => self.repetition(statement, repeat, controlled),
            StmtKind::Return(value) => {
                let (Some(value), Some(function)) = (value, self.function) else {
                    return jump(Exits::RETURN);
                };
                let carries = self.expression(value, controlled);
                self.learn(Fact::Returns(function), carries || controlled);
                jump(Exits::RETURN) | self.waits_in(value)
            }
            StmtKind::Break => jump(Exits::BREAK),
            StmtKind::Continue => jump(Exits::CONTINUE),
            StmtKind::Label(_) => Exits::empty(),
        }
    }

    fn repetition(&mut self, statement: &Stmt, repeat: &Loop, controlled: bool) -> Exits {
        if let Some(start) = &repeat.start {
            self.statement(start, controlled);
        }
        let repeats = Fact::Repeats(statement.tokens.start);
        let inside = self.learn(repeats, controlled);
        let decides = self.condition(&repeat.condition, inside);
        if let Some(variable) = repeat.condition_variable {
            self.learn(Fact::Holds(variable, None), decides);
        }
        if let Some(step) = &repeat.step {
            self.expression(step, inside);
        }
        let mut exits = self.statement(&repeat.body, inside);

        // A later iteration comes after whatever happened in this one.
        let leaves = exits.intersects(Exits::BREAK | Exits::RETURN | Exits::WAIT);
        if self.learn(repeats, decides || leaves) {
            self.found.controlled.insert(statement.tokens.clone());
        }
        if self.through == Through::Waits && (decides || leaves) {
            exits |= Exits::WAIT;
        }
        exits & (Exits::RETURN | Exits::WAIT)
    }

    /// Whether a condition puts what it guards under a source's control.
    fn condition(&mut self, condition: &Expr, controlled: bool) -> bool {
        let carries = self.expression(condition, controlled);
        self.guards(carries)
    }

    fn guards(&mut self, condition_carries: bool) -> bool {
        self.found.decides |= condition_carries;
        condition_carries && self.through >= Through::Conditions
    }

    fn waits_in(&self, expr: &Expr) -> Exits {
        let waits = |inner: &Expr| match inner.kind {
            ExprKind::Call(id) => self.facts.contains(&Fact::Waits(id)),
            _ => false,
        };
        match self.through == Through::Waits && expr.any(&waits) {
            true => Exits::WAIT,
            false => Exits::empty(),
        }
    }

    /// Tells whether its value carries a source.
    fn expression(&mut self, expr: &Expr, controlled: bool) -> bool {
        let short_circuits = match &expr.kind {
            ExprKind::Binary(operator) => matches!(&**operator, "&&" | "||"),
            kind => *kind == ExprKind::Ternary,
        };
        let mut operands = Vec::with_capacity(expr.operands.len());
        let mut inside = controlled;
        for operand in &expr.operands {
            operands.push(self.expression(operand, inside));
            if short_circuits && operands.len() == 1 {
                inside |= self.guards(operands[0]);
            }
        }
        let derived = self.derive(expr, &mut operands, controlled);
        self.assign(expr, &operands, derived, controlled);

        let carries = derived || (self.is_source)(expr);
        let is_addressed = self.is_addressed(expr, &operands);
        let found = &mut self.found;
        for (set, belongs) in [
            (&mut found.carrying, carries),
            (&mut found.addressed, is_addressed),
            (&mut found.controlled, controlled),
        ] {
            if belongs {
                set.insert(expr.tokens.clone());
            }
        }
        carries
    }

    /// Whether the value comes from anything that carries a source. For a call, `operands` is
    /// left telling the same of the parameters.
    fn derive(&mut self, expr: &Expr, operands: &mut [bool], controlled: bool) -> bool {
        let any = operands.contains(&true);
        match expr.kind {
            ExprKind::Variable(_) | ExprKind::Member(_)
                if self.unaffected.contains(&expr.chain().0.tokens) =>
            {
                any
            }
            ExprKind::Variable(_) | ExprKind::Member(_) => {
                any || self
                    .holder(expr)
                    .is_some_and(|fact| self.facts.contains(&fact))
            }
            // A length does not depend on the contents, only on which array is meant.
            ExprKind::Length => self.found.addresses(&expr.operands[0].tokens),
            ExprKind::Call(id) => {
                self.learn(Fact::Entered(id), controlled);
                for (carries, &parameter) in operands
                    .iter_mut()
                    .zip(&self.module.functions[id].parameters)
                {
                    *carries = self.learn(Fact::Holds(parameter, None), *carries);
                }
                self.facts.contains(&Fact::Returns(id))
            }
            _ => any,
        }
    }

    /// Follows the value into each operand that the expression changes.
    fn assign(&mut self, expr: &Expr, operands: &[bool], derived: bool, controlled: bool) {
        for (index, target) in expr.operands.iter().enumerate() {
            if !self.module.operand_access(expr, index).changes() || target.ty.is_opaque() {
                continue;
            }
            // An atomic's result is what it found, and is not what it leaves.
            let is_atomic = self.module.operand_access(expr, index) == Access::ATOMIC;
            let is_source = !is_atomic && (self.is_source)(expr);
            let (is_given, may_change) = match expr.kind {
                ExprKind::Call(_) => (operands[index], operands[index]),
                _ => (operands[1..].contains(&true), derived),
            };
            if let Some(fact) = self.holder(target) {
                self.learn(fact, may_change || is_source || controlled);
            }
            if is_given || is_source {
                self.found.fed.insert(target.tokens.clone());
            }
        }
    }

    fn is_addressed(&self, expr: &Expr, operands: &[bool]) -> bool {
        let Some(first) = expr.operands.first() else {
            return false;
        };
        let takes_address =
            expr.kind == ExprKind::Index || (expr.built_in().is_some() && first.ty.is_opaque());
        (takes_address && operands.get(1) == Some(&true))
            || (expr.selects() && self.found.addresses(&first.tokens))
    }

    /// The variable that a selection is part of. A block's members are kept apart.
    fn holder(&self, expr: &Expr) -> Option<Fact> {
        let (root, selections) = expr.chain();
        let ExprKind::Variable(id) = root.kind else {
            return None;
        };
        let member = selections
            .iter()
            .find_map(|selection| match selection.kind {
                ExprKind::Member(member) if self.module.variables[id].is_block() => Some(member),
                _ => None,
            });
        Some(Fact::Holds(id, member))
    }
}
