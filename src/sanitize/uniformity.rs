//! Proves from the syntax tree that a whole work group reaches each `barrier()` together.
//!
//! It errs only towards "apart". What it cannot prove is verified by running.

use std::collections::HashSet;

use crate::glsl::ast::{
    Expr, ExprKind, FunctionId, ItemKind, Module, Stmt, StmtKind, Storage, VarId, Variable,
};
use crate::glsl::builtins;
use crate::glsl::usage::Usage;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Varying {
    Variable(VarId),
    /// Only some invocations call it.
    Entry(FunctionId),
    Result(FunctionId),
    /// By its first token.
    Loop(usize),
    Barrier,
}

bitflags::bitflags! {
    /// Jumps that only some invocations take.
    #[derive(Clone, Copy, Default)]
    struct Jumps: u8 {
        const RETURN = 1;
        const BREAK = 2;
        const CONTINUE = 4;
    }
}

pub struct Uniformity<'a> {
    module: &'a Module,
    varying: HashSet<Varying>,
    /// Functions that hold a barrier, or call one that does.
    synchronising: HashSet<FunctionId>,
    function: Option<FunctionId>,
}

impl<'a> Uniformity<'a> {
    /// `changes` tells whether the dispatch can write to what a storage block is bound to.
    pub fn of(module: &'a Module, usage: &Usage, changes: impl Fn(VarId) -> bool) -> Self {
        let varies = |&(id, variable): &(VarId, &Variable)| match variable.storage {
            Storage::Shared => true,
            Storage::Buffer => changes(id),
            Storage::BuiltIn => !builtins::VARIABLES[id].2,
            _ => false,
        };
        let varying = module
            .variables
            .iter()
            .enumerate()
            .filter(varies)
            .map(|(id, _)| Varying::Variable(id))
            .collect();
        let mut analysis = Self {
            module,
            varying,
            synchronising: HashSet::new(),
            function: None,
        };
        let bodies = || {
            usage
                .functions
                .iter()
                .filter_map(|&id| Some((id, module.functions[id].body.as_ref()?)))
        };
        for (id, body) in bodies().rev() {
            if analysis.synchronises(body) {
                analysis.synchronising.insert(id);
            }
        }
        let mut known = usize::MAX;
        while analysis.has_barriers()
            && std::mem::replace(&mut known, analysis.varying.len()) != analysis.varying.len()
        {
            for item in &module.items {
                if let ItemKind::Declaration(declaration) = &item.kind {
                    analysis.statement(declaration, false);
                }
            }
            for (id, body) in bodies() {
                analysis.function = Some(id);
                analysis.statement(body, analysis.varying.contains(&Varying::Entry(id)));
            }
        }
        analysis
    }

    pub fn has_barriers(&self) -> bool {
        !self.synchronising.is_empty()
    }

    pub fn is_proved(&self) -> bool {
        !self.varying.contains(&Varying::Barrier)
    }

    pub fn is_synchronising(&self, function: FunctionId) -> bool {
        self.synchronising.contains(&function)
    }

    /// Whether a whole group runs this loop alike. Only that of a shader with barriers is looked into.
    pub fn is_together(&self, repetition: &Stmt) -> bool {
        self.has_barriers()
            && !self
                .varying
                .contains(&Varying::Loop(repetition.tokens.start))
    }

    fn synchronises(&self, code: &Stmt) -> bool {
        let mut found = false;
        code.walk_exprs(&mut |expr| {
            found |= expr.built_in() == Some("barrier")
                || matches!(expr.kind, ExprKind::Call(id) if self.is_synchronising(id))
        });
        found
    }

    /// Marks it if `condition` holds, and tells whether it is marked.
    fn mark(&mut self, what: Varying, condition: bool) -> bool {
        if condition {
            self.varying.insert(what);
        }
        self.varying.contains(&what)
    }

    /// `apart` tells whether only some of the group may be here.
    fn statement(&mut self, statement: &Stmt, apart: bool) -> Jumps {
        let jump = |jump| if apart { jump } else { Jumps::empty() };
        match &statement.kind {
            StmtKind::Block(body) => body.iter().fold(Jumps::empty(), |jumps, inner| {
                jumps | self.statement(inner, apart || !jumps.is_empty())
            }),
            StmtKind::Declare(variables) => {
                for (id, value) in variables {
                    let varies = value
                        .as_ref()
                        .is_some_and(|value| self.expression(value, apart));
                    self.mark(Varying::Variable(*id), varies);
                }
                Jumps::empty()
            }
            StmtKind::Expr(value) => {
                self.expression(value, apart);
                Jumps::empty()
            }
            StmtKind::If {
                condition,
                then,
                otherwise,
            } => {
                let apart = self.expression(condition, apart) || apart;
                self.statement(then, apart)
                    | otherwise
                        .as_ref()
                        .map_or(Jumps::empty(), |otherwise| self.statement(otherwise, apart))
            }
            StmtKind::Switch { value, body } => {
                let apart = self.expression(value, apart) || apart;
                self.statement(body, apart) - Jumps::BREAK
            }
            StmtKind::Loop(repeat) => {
                let id = Varying::Loop(statement.tokens.start);
                repeat
                    .start
                    .iter()
                    .for_each(|start| _ = self.statement(start, apart));
                let inside = self.mark(id, apart);
                let varies = self.expression(&repeat.condition, inside);
                repeat
                    .condition_variable
                    .into_iter()
                    .for_each(|variable| _ = self.mark(Varying::Variable(variable), varies));
                repeat
                    .step
                    .iter()
                    .for_each(|step| _ = self.expression(step, inside));
                let jumps = self.statement(&repeat.body, inside);
                self.mark(id, varies || jumps.intersects(Jumps::BREAK | Jumps::RETURN));
                jumps & Jumps::RETURN
            }
            StmtKind::Return(value) => {
                let varies = value
                    .as_ref()
                    .is_some_and(|value| self.expression(value, apart));
                self.function
                    .into_iter()
                    .for_each(|function| _ = self.mark(Varying::Result(function), varies || apart));
                jump(Jumps::RETURN)
            }
            StmtKind::Break => jump(Jumps::BREAK),
            StmtKind::Continue => jump(Jumps::CONTINUE),
            StmtKind::Label(_) => Jumps::empty(),
        }
    }

    /// Whether its value may differ within a group.
    fn expression(&mut self, expr: &Expr, apart: bool) -> bool {
        let guards = expr.kind == ExprKind::Ternary
            || matches!(&expr.kind, ExprKind::Binary(operator) if matches!(&**operator, "&&" | "||"));
        let mut operands: Vec<bool> = Vec::new();
        for operand in &expr.operands {
            operands.push(self.expression(
                operand,
                apart || (guards && operands.first() == Some(&true)),
            ));
        }
        let any = operands.contains(&true);
        let varies = match &expr.kind {
            ExprKind::Variable(id) => self.varying.contains(&Varying::Variable(*id)),
            ExprKind::Foreign => !expr.is_constant,
            ExprKind::Length => expr.operands[0].any(&|inner| inner.kind == ExprKind::Index) && any,
            ExprKind::Call(id) => {
                self.mark(Varying::Entry(*id), apart);
                let parameters = self.module.functions[*id].parameters.iter().zip(&operands);
                let varying: Vec<bool> = parameters
                    .map(|(&parameter, &varies)| self.mark(Varying::Variable(parameter), varies))
                    .collect();
                self.assign(expr, |index| apart || varying[index]);
                return self.varying.contains(&Varying::Result(*id));
            }
            ExprKind::BuiltIn(name) => {
                self.mark(Varying::Barrier, apart && &**name == "barrier");
                any || (!builtins::is_pure(name)
                    && !matches!(&**name, "imageSize" | "textureSize" | "textureQueryLevels"))
            }
            _ => any,
        };
        self.assign(expr, |_| apart || varies);
        varies
    }

    fn assign(&mut self, expr: &Expr, varies: impl Fn(usize) -> bool) {
        for (index, operand) in expr
            .operands
            .iter()
            .enumerate()
            .filter(|(index, _)| self.module.operand_access(expr, *index).changes())
        {
            if let Some(id) = operand
                .root_variable()
                .filter(|_| !operand.ty.is_opaque() && varies(index))
            {
                self.varying.insert(Varying::Variable(id));
            }
        }
    }
}
