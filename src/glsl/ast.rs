//! The typed syntax tree. Every node knows its tokens, so rewriting leaves the rest as written.
//!
//! Names are resolved, and every implicit conversion is a node. So in a valid shader the operands
//! of an operator share one scalar type, and the arguments of a call have exactly the types of
//! one signature. The exceptions are a shift, and an `out` argument, which is converted as it is
//! copied back.

use std::collections::HashSet;
use std::ops::Range;
use std::rc::Rc;

use super::builtins;
use super::number::Number;
use super::qualifiers::Qualifiers;
use super::token::Fault;
use super::types::Type;
use crate::model::Access;

pub type Tokens = Range<usize>;
/// An index into [`Module::variables`].
pub type VarId = usize;
/// An index into [`Module::functions`].
pub type FunctionId = usize;

#[derive(Default)]
pub struct Module {
    pub variables: Vec<Variable>,
    pub functions: Vec<Function>,
    pub items: Vec<Item>,
    /// `None` too where it could not be evaluated.
    pub local_size: Option<[u32; 3]>,
    /// The declaration of the local size, fixed or variable.
    pub local_size_at: Option<Tokens>,
    /// What the parser read past, though GLSL forbids it.
    pub faults: Vec<Fault>,
    /// The tokens that name something of the user's by the name of a built-in function.
    pub hiding_names: HashSet<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Storage {
    Private,
    Parameter,
    Shared,
    Uniform,
    UniformBlock,
    /// A storage block.
    Buffer,
    BuiltIn,
}

pub struct Variable {
    /// For a block, its instance name, which may be empty.
    pub name: Rc<str>,
    pub block_name: Option<Rc<str>>,
    pub ty: Type,
    pub storage: Storage,
    pub qualifiers: Qualifiers,
    pub token: usize,
    pub has_initialiser: bool,
    pub is_constant: bool,
    /// A constant's scalars, where they could be evaluated.
    pub value: Option<Rc<[Number]>>,
}

impl Variable {
    pub fn is_block(&self) -> bool {
        self.block_name.is_some()
    }

    /// Whether it, or any member of it, promises that nothing else reaches its memory.
    pub fn is_restrict(&self) -> bool {
        let members = self.ty.innermost().members();
        self.qualifiers.has("restrict")
            || members
                .iter()
                .any(|member| member.qualifiers.has("restrict"))
    }

    /// False only for a block whose offsets are the driver's choice.
    pub fn has_explicit_packing(&self) -> bool {
        !self.is_block() || matches!(self.qualifiers.packing(), Some("std140" | "std430"))
    }

    /// The names that it brings into scope: its own, or else those of its members.
    pub fn declared_names(&self) -> impl Iterator<Item = &Rc<str>> {
        let is_anonymous = self.name.is_empty();
        let members = if is_anonymous { self.ty.members() } else { &[] };
        let own = (!is_anonymous).then_some(&self.name);
        members.iter().map(|member| &member.name).chain(own)
    }

    /// The name that the application knows it by.
    pub fn outer_name(&self) -> &Rc<str> {
        self.block_name.as_ref().unwrap_or(&self.name)
    }
}

pub struct Function {
    pub name: Rc<str>,
    pub result: Type,
    pub parameters: Vec<VarId>,
    pub body: Option<Stmt>,
    /// Its name in its definition, or else in its first prototype.
    pub token: usize,
    /// Whether it has the very signature of a built-in function, and so hides all of that name.
    pub replaces_built_in: bool,
}

/// One declaration at the top level.
pub struct Item {
    pub tokens: Tokens,
    pub kind: ItemKind,
}

pub enum ItemKind {
    Declaration(Stmt),
    /// A prototype or the definition, with the token of its name and those of its parameter list.
    Function {
        id: FunctionId,
        name: usize,
        parameters: Tokens,
        defines: bool,
    },
}

pub struct Stmt {
    pub tokens: Tokens,
    pub kind: StmtKind,
}

pub enum StmtKind {
    Block(Vec<Stmt>),
    /// Variables with their initialisers. Empty for whatever declares no variable.
    Declare(Vec<(VarId, Option<Expr>)>),
    Expr(Expr),
    If {
        condition: Expr,
        then: Box<Stmt>,
        otherwise: Option<Box<Stmt>>,
    },
    Loop(Box<Loop>),
    Switch {
        value: Expr,
        body: Box<Stmt>,
    },
    /// `case`, with its value, or `default`.
    Label(Option<Expr>),
    Return(Option<Expr>),
    Break,
    Continue,
}

pub struct Loop {
    pub start: Option<Stmt>,
    /// Has no tokens in `for (;;)`.
    pub condition: Expr,
    /// The variable of `while (bool more = …)`.
    pub condition_variable: Option<VarId>,
    pub step: Option<Expr>,
    pub body: Stmt,
    /// From `for` or `while` to its `)`.
    pub header: Tokens,
}

#[derive(Clone)]
pub struct Expr {
    pub tokens: Tokens,
    pub kind: ExprKind,
    pub operands: Vec<Expr>,
    pub ty: Type,
    /// Whether GLSL counts it as a constant expression.
    pub is_constant: bool,
    pub depth: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ExprKind {
    Literal(Number),
    /// A quoted string, a value that is the driver's, or a name that nothing declares.
    Foreign,
    /// For a block with no instance name, it has no tokens.
    Variable(VarId),
    Parentheses,
    /// An implicit conversion. It has the tokens of its one operand.
    Convert,
    Index,
    Member(usize),
    Swizzle(Vec<usize>),
    Length,
    Call(FunctionId),
    /// A call of a user's function that fits no overload or several.
    UnresolvedCall,
    BuiltIn(Rc<str>),
    /// A constructor, or a list in braces.
    Construct,
    Unary(Rc<str>),
    /// `++` or `--`, as the operator that it applies.
    Step {
        operator: &'static str,
        prefix: bool,
    },
    Binary(Rc<str>),
    /// With the operator of a compound assignment.
    Assign(Option<Rc<str>>),
    Ternary,
    Sequence,
}

/// How tightly a binary operator binds, from 1.
pub fn precedence(operator: &str) -> Option<u8> {
    Some(match operator {
        "||" => 1,
        "^^" => 2,
        "&&" => 3,
        "|" => 4,
        "^" => 5,
        "&" => 6,
        "==" | "!=" => 7,
        "<" | ">" | "<=" | ">=" => 8,
        "<<" | ">>" => 9,
        "+" | "-" => 10,
        "*" | "/" | "%" => 11,
        _ => return None,
    })
}

impl Expr {
    /// Whether it picks part of its first operand, and so can be assigned to if that can.
    pub fn selects(&self) -> bool {
        matches!(
            self.kind,
            ExprKind::Index | ExprKind::Member(_) | ExprKind::Swizzle(_) | ExprKind::Parentheses
        )
    }

    /// What a chain of selections starts from, and the selections in order.
    pub fn chain(&self) -> (&Expr, Vec<&Expr>) {
        let (mut root, mut selections) = (self, Vec::new());
        while root.selects() {
            selections.extend((root.kind != ExprKind::Parentheses).then_some(root));
            root = &root.operands[0];
        }
        selections.reverse();
        (root, selections)
    }

    pub fn root_variable(&self) -> Option<VarId> {
        match self.kind {
            ExprKind::Variable(id) => Some(id),
            _ if self.selects() => self.operands[0].root_variable(),
            _ => None,
        }
    }

    /// The expression as the user wrote it, before any implicit conversion.
    pub fn unconverted(&self) -> &Expr {
        match self.kind {
            ExprKind::Convert => &self.operands[0],
            _ => self,
        }
    }

    pub fn built_in(&self) -> Option<&str> {
        if let ExprKind::BuiltIn(name) = &self.kind {
            Some(name)
        } else {
            None
        }
    }

    /// Visits it and everything in it, parents first.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        visit(self);
        self.operands.iter().for_each(|operand| operand.walk(visit));
    }

    pub fn any(&self, test: &impl Fn(&Expr) -> bool) -> bool {
        test(self) || self.operands.iter().any(|operand| operand.any(test))
    }
}

/// A direct child of a statement.
#[derive(Clone, Copy)]
pub enum Part<'a> {
    Expr(&'a Expr),
    Stmt(&'a Stmt),
}

impl Part<'_> {
    pub fn tokens(&self) -> &Tokens {
        match self {
            Self::Expr(Expr { tokens, .. }) | Self::Stmt(Stmt { tokens, .. }) => tokens,
        }
    }
}

impl Stmt {
    /// Its children, in the order of the source.
    pub fn parts(&self) -> Vec<Part<'_>> {
        match &self.kind {
            StmtKind::Block(body) => body.iter().map(Part::Stmt).collect(),
            StmtKind::Declare(variables) => variables
                .iter()
                .filter_map(|(_, value)| value.as_ref().map(Part::Expr))
                .collect(),
            StmtKind::Expr(value) | StmtKind::Return(Some(value)) => vec![Part::Expr(value)],
            StmtKind::If {
                condition,
                then,
                otherwise,
            } => [Part::Expr(condition), Part::Stmt(then)]
                .into_iter()
                .chain(otherwise.as_deref().map(Part::Stmt))
                .collect(),
            StmtKind::Switch { value, body } => vec![Part::Expr(value), Part::Stmt(body)],
            StmtKind::Loop(repeat) => {
                let mut parts = vec![Part::Expr(&repeat.condition), Part::Stmt(&repeat.body)];
                parts.extend(
                    repeat
                        .start
                        .as_ref()
                        .map(Part::Stmt)
                        .into_iter()
                        .chain(repeat.step.as_ref().map(Part::Expr)),
                );
                parts.sort_by_key(|part| part.tokens().start);
                parts
            }
            // A label's value is a constant that only its switch looks at.
            StmtKind::Label(_) | StmtKind::Return(None) | StmtKind::Break | StmtKind::Continue => {
                Vec::new()
            }
        }
    }

    /// Visits it and every statement in it, parents first.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Stmt)) {
        visit(self);
        for part in self.parts() {
            if let Part::Stmt(inner) = part {
                inner.walk(visit);
            }
        }
    }

    /// Visits every expression in it that is not part of another.
    pub fn walk_roots<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        for part in self.parts() {
            match part {
                Part::Expr(expr) => visit(expr),
                Part::Stmt(inner) => inner.walk_roots(visit),
            }
        }
    }

    pub fn walk_exprs<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        self.walk_roots(&mut |root| root.walk(visit));
    }
}

impl Module {
    pub fn main(&self) -> Option<FunctionId> {
        self.functions
            .iter()
            .position(|function| &*function.name == "main" && function.body.is_some())
    }

    /// The declarations outside functions.
    pub fn globals(&self) -> impl Iterator<Item = &Stmt> {
        self.items.iter().filter_map(|item| match &item.kind {
            ItemKind::Declaration(declaration) => Some(declaration),
            ItemKind::Function { .. } => None,
        })
    }

    pub fn global_variables(&self) -> impl Iterator<Item = &Variable> {
        let declared = self.globals().flat_map(|global| match &global.kind {
            StmtKind::Declare(variables) => &variables[..],
            _ => &[],
        });
        declared.map(|(id, _)| &self.variables[*id])
    }

    /// What an expression that is no selection does to one of its operands.
    pub fn operand_access(&self, expr: &Expr, index: usize) -> Access {
        match &expr.kind {
            ExprKind::Assign(None) if index == 0 => Access::WRITE,
            ExprKind::Assign(_) | ExprKind::Step { .. } if index == 0 => {
                Access::READ | Access::WRITE
            }
            ExprKind::Length => Access::empty(),
            // A function that the front end does not know may have `out` parameters.
            ExprKind::BuiltIn(name)
                if expr.ty == Type::Unknown
                    && !builtins::is_function(name)
                    && self.is_own_variable(&expr.operands[index]) =>
            {
                Access::READ | Access::WRITE
            }
            ExprKind::BuiltIn(name) => builtins::argument_access(name, index),
            // What becomes of an image is up to the function's body.
            ExprKind::Call(_) if expr.operands[index].ty.holds_opaque() => Access::empty(),
            ExprKind::Sequence
                if index + 1 < expr.operands.len() && expr.operands[index].ty.is_opaque() =>
            {
                Access::empty()
            }
            ExprKind::Call(id) => self.variables[self.functions[*id].parameters[index]]
                .qualifiers
                .passing(),
            _ => Access::READ,
        }
    }

    /// Whether it is part of a variable that belongs to the invocation, and can be assigned to.
    fn is_own_variable(&self, expr: &Expr) -> bool {
        expr.root_variable().is_some_and(|id| {
            let variable = &self.variables[id];
            matches!(variable.storage, Storage::Private | Storage::Parameter)
                && !variable.qualifiers.has("const")
                && !variable.ty.is_opaque()
        })
    }

    /// Whether evaluating it may change anything.
    pub fn has_effects(&self, expr: &Expr) -> bool {
        expr.any(&|inner| {
            matches!(inner.kind, ExprKind::Call(_) | ExprKind::UnresolvedCall)
                || (0..inner.operands.len())
                    .any(|index| self.operand_access(inner, index).changes())
        })
    }
}
