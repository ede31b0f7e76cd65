//! What a shader says of how exactly it must be computed: `precise`, and ES's `mediump`.

use std::collections::HashSet;
use std::ops::Range;

use crate::glsl::ast::{Expr, ExprKind, StmtKind, Storage, VarId};
use crate::glsl::token::Token;
use crate::glsl::types::Type;
use crate::model::Scalar;
use crate::sanitize::Shader;

pub struct Precisions {
    /// The variables that are `precise`, or go into one that is.
    precise: HashSet<VarId>,
    /// Those that keep the value that they are declared with.
    reassigned: HashSet<VarId>,
    defaults: Vec<DefaultPrecision>,
}

/// A statement such as `precision mediump float;`.
struct DefaultPrecision {
    /// From the statement to the end of its scope.
    reach: Range<usize>,
    is_of_floats: bool,
    is_narrow: bool,
}

/// `Some(true)` for `mediump` and `lowp`, and `Some(false)` for `highp`.
fn narrowness(word: &str) -> Option<bool> {
    matches!(word, "highp" | "mediump" | "lowp").then_some(word != "highp")
}

impl Precisions {
    pub fn of(shader: Shader) -> Self {
        // Each is a variable, and what is assigned to it.
        let mut flows: Vec<(VarId, &Expr)> = Vec::new();
        let mut reassigned = HashSet::new();
        for code in shader.usage.code(shader.module) {
            code.walk(&mut |statement| {
                if let StmtKind::Declare(variables) = &statement.kind {
                    let given = variables.iter();
                    flows.extend(given.filter_map(|(id, value)| Some((*id, value.as_ref()?))));
                }
            });
            code.walk_exprs(&mut |expr| {
                for (index, operand) in expr.operands.iter().enumerate() {
                    if let Some(id) = operand.root_variable()
                        && shader.module.operand_access(expr, index).changes()
                    {
                        reassigned.insert(id);
                        flows.push((id, expr));
                    }
                }
            });
        }
        let mut precise = declared_precise(shader);
        let mut known = 0;
        while known != precise.len() {
            known = precise.len();
            for (id, value) in &flows {
                if precise.contains(id) {
                    value.walk(&mut |part| precise.extend(part.root_variable()));
                }
            }
        }
        let defaults = if shader.unit.is_es() {
            defaults(&shader.unit.tokens)
        } else {
            Vec::new()
        };
        Self {
            precise,
            reassigned,
            defaults,
        }
    }

    pub fn is_precise(&self, variable: VarId) -> bool {
        self.precise.contains(&variable)
    }

    pub fn is_reassigned(&self, variable: VarId) -> bool {
        self.reassigned.contains(&variable)
    }

    /// Whether 16 bits are enough for a variable. On the desktop the qualifiers mean nothing.
    pub fn is_narrow_variable(&self, shader: Shader, id: VarId) -> bool {
        let variable = &shader.module.variables[id];
        let words = variable.qualifiers.words.iter().map(|word| &**word);
        shader.unit.is_es()
            && variable.storage != Storage::BuiltIn
            && self.declared(words, &variable.ty, variable.token) == Some(true)
    }

    fn declared<'w>(
        &self,
        mut words: impl Iterator<Item = &'w str>,
        ty: &Type,
        token: usize,
    ) -> Option<bool> {
        let scalar = ty.innermost().scalar();
        let by_default = || {
            let is_float = scalar.filter(|scalar| *scalar != Scalar::Bool)?.is_float();
            let applies = |default: &&DefaultPrecision| {
                default.is_of_floats == is_float && default.reach.contains(&token)
            };
            Some(
                self.defaults
                    .iter()
                    .rfind(applies)
                    .is_some_and(|default| default.is_narrow),
            )
        };
        words.find_map(narrowness).or_else(by_default)
    }

    /// By GLSL ES 3.20, section 4.7.3: an operation is as precise as its most precise operand.
    /// `None` for what has no precision of its own, such as a literal.
    pub fn is_narrow(&self, shader: Shader, expr: &Expr) -> Option<bool> {
        let of_operands = |operands: &[Expr]| {
            operands
                .iter()
                .filter_map(|operand| self.is_narrow(shader, operand))
                .min()
        };
        match &expr.kind {
            _ if !shader.unit.is_es() || expr.ty.scalar() == Some(Scalar::Bool) => None,
            ExprKind::Variable(id) => Some(self.is_narrow_variable(shader, *id)),
            ExprKind::Member(index) => {
                let member = &expr.operands[0].ty.members()[*index];
                let words = member.qualifiers.words.iter().map(|word| &**word);
                self.declared(words, &member.ty, member.token)
            }
            ExprKind::Call(id) => {
                let name = shader.module.functions[*id].token;
                let before = &shader.unit.tokens[name.saturating_sub(2)..name];
                self.declared(before.iter().map(|token| &*token.text), &expr.ty, name)
            }
            ExprKind::Length | ExprKind::Foreign => None,
            // What deals in bits or sizes is `highp` whatever it is given.
            ExprKind::BuiltIn(name) if is_always_wide(name) => Some(false),
            ExprKind::Binary(operator) if matches!(&**operator, "<<" | ">>") => {
                of_operands(&expr.operands[..1])
            }
            _ if expr.selects() || expr.operands.first().is_some_and(|of| of.ty.is_opaque()) => {
                of_operands(&expr.operands[..1])
            }
            _ => of_operands(&expr.operands),
        }
    }
}

fn is_always_wide(name: &str) -> bool {
    let parts = [
        "pack", "Bits", "Size", "exp", "Extended", "Carry", "Borrow", "Reverse", "tomic",
    ];
    !matches!(name, "exp" | "exp2") && parts.iter().any(|part| name.contains(part))
}

/// With those that a later `precise x, y;` names.
fn declared_precise(shader: Shader) -> HashSet<VarId> {
    let statements = shader
        .unit
        .tokens
        .split(|token| token.is(";") || token.is("{") || token.is("}"));
    let lists = statements.filter_map(|statement| match statement {
        [first, names @ ..] if first.is("precise") && names.get(1).is_none_or(|t| t.is(",")) => {
            Some(names)
        }
        _ => None,
    });
    let named: HashSet<&str> = lists.flatten().map(|name| &*name.text).collect();
    let variables = shader.module.variables.iter().enumerate();
    let is_precise = |(_, variable): &(VarId, &crate::glsl::ast::Variable)| {
        variable.qualifiers.has("precise") || named.contains(&*variable.name)
    };
    variables.filter(is_precise).map(|(id, _)| id).collect()
}

fn defaults(tokens: &[Token]) -> Vec<DefaultPrecision> {
    let mut defaults = Vec::new();
    for (start, [keyword, precision, ty]) in tokens.array_windows().enumerate() {
        let is_of_numbers = keyword.is("precision") && (ty.is("float") || ty.is("int"));
        let Some(is_narrow) = narrowness(&precision.text).filter(|_| is_of_numbers) else {
            continue;
        };
        let mut depth = 0;
        let len = tokens[start..].iter().position(|token| {
            depth += i32::from(token.is("{")) - i32::from(token.is("}"));
            depth < 0
        });
        let reach = start..len.map_or(tokens.len(), |len| start + len);
        defaults.push(DefaultPrecision {
            reach,
            is_of_floats: ty.is("float"),
            is_narrow,
        });
    }
    defaults
}
