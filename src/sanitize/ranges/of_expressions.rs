//! The ranges of a shader's variables and expressions.

use std::collections::{HashMap, HashSet};

use super::counters;
use super::range::{Range, Side};
use crate::glsl::ast::{Expr, ExprKind, Loop, Stmt, StmtKind, Storage, Tokens, VarId};
use crate::glsl::constant;
use crate::sanitize::shader::Shader;

/// No device has a longer side. It leaves room for offsets.
const LONGEST_SIDE: i64 = 1 << 30;

/// A range for each component of a vector. Any other value has none.
type Components = Vec<Range>;

pub struct Ranges<'a> {
    shader: Shader<'a>,
    local_size: [u32; 3],
    /// The images and samplers that are bound, and so have no side of zero.
    bound: HashSet<VarId>,
    /// Variables that never change.
    fixed: HashMap<VarId, Components>,
    /// Each loop's counter, with the body in which it has its range, and the most turns.
    counters: HashMap<VarId, (Tokens, Range)>,
    turns: HashMap<Tokens, usize>,
}

impl<'a> Ranges<'a> {
    pub fn of(shader: Shader<'a>, local_size: [u32; 3], bound: HashSet<VarId>) -> Self {
        let (fixed, counters, turns) = Default::default();
        let mut ranges = Self {
            shader,
            local_size,
            bound,
            fixed,
            counters,
            turns,
        };
        let Shader { module, usage, .. } = shader;
        let mut has_called = false;
        for global in module.globals() {
            global.walk_exprs(&mut |expr| has_called |= matches!(expr.kind, ExprKind::Call(_)));
            // A function that an initialiser calls may read a later global before that is set.
            if !has_called {
                ranges.learn_declarations(global);
            }
            global.walk_exprs(&mut |expr| ranges.learn_parameters(expr));
        }
        // Callers come first, so a parameter is known before its function is looked at.
        for body in usage
            .functions
            .iter()
            .filter_map(|&id| module.functions[id].body.as_ref())
        {
            ranges.learn_declarations(body);
            body.walk_exprs(&mut |expr| ranges.learn_parameters(expr));
        }
        ranges
    }

    /// One range that holds all the components.
    pub fn of_value(&self, expr: &Expr) -> Range {
        self.components(expr)
            .into_iter()
            .reduce(Range::union)
            .unwrap_or(Range::UNKNOWN)
    }

    pub fn is_index(&self, index: &Expr, len: usize) -> bool {
        self.of_value(index).is_within(0, len as i64 - 1)
    }

    /// Whether a call that takes an image or a sampler, and then coordinates, names a texel of it.
    pub fn is_texel(&self, call: &Expr) -> bool {
        let (texture, at) = match (call.built_in(), &call.operands[..]) {
            (Some("texelFetchOffset"), _) => return false,
            (Some("texelFetch"), [_, _, level]) if self.of_value(level).constant() != Some(0) => {
                return false;
            }
            (
                _,
                [
                    Expr {
                        kind: ExprKind::Variable(texture),
                        ..
                    },
                    at,
                    ..,
                ],
            ) => (*texture, self.components(at)),
            _ => return false,
        };
        let is_index = |(axis, range): (usize, &Range)| range.is_index_of(Side { texture, axis });
        !at.is_empty() && at.iter().enumerate().all(is_index)
    }

    /// Whether no component of one is above the same component of the other.
    pub fn is_at_most(&self, low: &Expr, high: &Expr) -> bool {
        let low = self.of_value(low);
        low != Range::UNKNOWN && low.most <= self.of_value(high).least
    }

    /// The most turns that a loop can take, if it counts and those are few.
    pub fn turns(&self, repeat: &Loop) -> Option<usize> {
        self.turns.get(&repeat.header).copied()
    }

    fn never_changes(&self, id: VarId) -> bool {
        !self.shader.usage.access((id, 0)).changes()
    }

    fn learn_declarations(&mut self, code: &Stmt) {
        let module = self.shader.module;
        // A jump to a label passes over the initialisers that stand directly in its switch.
        let mut skippable = HashSet::new();
        code.walk(&mut |statement| match &statement.kind {
            StmtKind::Switch { body, .. } => {
                skippable.extend(body.parts().iter().map(|part| part.tokens().start))
            }
            StmtKind::Declare(variables) if !skippable.contains(&statement.tokens.start) => {
                for (id, value) in variables {
                    let is_fixed = module.variables[*id].storage == Storage::Private
                        && self.never_changes(*id);
                    if let Some(value) = value.as_ref().filter(|_| is_fixed) {
                        self.fixed.insert(*id, self.components(value));
                    }
                }
            }
            StmtKind::Loop(repeat) => {
                if let Some(counter) =
                    counters::counter(module, repeat, &|expr| self.of_value(expr))
                {
                    self.counters.insert(
                        counter.variable,
                        (repeat.body.tokens.clone(), counter.range),
                    );
                    self.turns
                        .extend(counter.turns.map(|turns| (repeat.header.clone(), turns)));
                }
            }
            _ => {}
        });
    }

    /// A parameter holds whatever any call gives it.
    fn learn_parameters(&mut self, call: &Expr) {
        let ExprKind::Call(function) = call.kind else {
            return;
        };
        let module = self.shader.module;
        for (argument, &parameter) in call
            .operands
            .iter()
            .zip(&module.functions[function].parameters)
        {
            if !module.variables[parameter].qualifiers.passing().changes()
                && self.never_changes(parameter)
            {
                let given = self.components(argument);
                let known = self.fixed.entry(parameter).or_insert_with(|| given.clone());
                known
                    .iter_mut()
                    .zip(given)
                    .for_each(|(known, given)| *known = known.union(given));
            }
        }
    }

    fn components(&self, expr: &Expr) -> Components {
        let Some(ty) = expr.ty.numeric().filter(|ty| !ty.is_matrix()) else {
            return Vec::new();
        };
        let derived = match Range::whole(ty.scalar) {
            Range::UNKNOWN => None,
            _ => self.derive(expr),
        };
        // A scalar stands for every component.
        let range = |index: usize| match derived.as_deref() {
            Some(&[only]) => only,
            all => all
                .and_then(|all| all.get(index).copied())
                .unwrap_or(Range::UNKNOWN),
        };
        (0..ty.rows)
            .map(|index| range(index).held_by(ty.scalar))
            .collect()
    }

    fn derive(&self, expr: &Expr) -> Option<Components> {
        // What a driver makes of a constant float may be off by a little.
        let has_float = |part: &Expr| part.ty.scalar().is_some_and(|scalar| scalar.is_float());
        if expr.is_constant
            && !expr.any(&has_float)
            && let Some(numbers) = constant::evaluate(self.shader.module, expr)
        {
            let exact = numbers
                .iter()
                .map(|number| number.whole().and_then(|whole| whole.try_into().ok()));
            return exact
                .map(|value| Some(Range::between(value?, value?)))
                .collect();
        }
        let operand = |index: usize| self.components(&expr.operands[index]);
        match (&expr.kind, &expr.operands[..]) {
            (ExprKind::Variable(id), _) => self.of_variable(*id, expr.tokens.start),
            (ExprKind::Parentheses | ExprKind::Convert, _) => Some(operand(0)),
            (ExprKind::Swizzle(picks), _) => {
                let whole = operand(0);
                picks.iter().map(|&pick| whole.get(pick).copied()).collect()
            }
            (ExprKind::Construct, parts) => {
                let parts = parts
                    .iter()
                    .map(|part| Some(self.components(part)).filter(|all| !all.is_empty()));
                Some(parts.collect::<Option<Vec<_>>>()?.concat())
            }
            (ExprKind::Ternary, _) => pairwise(operand(1), operand(2), Range::union),
            (ExprKind::Unary(operator), _) if &**operator == "-" => Some(
                operand(0)
                    .into_iter()
                    .map(|range| Range::between(0, 0).apply("-", range))
                    .collect(),
            ),
            (ExprKind::Binary(operator), _) => {
                pairwise(operand(0), operand(1), |a, b| a.apply(operator, b))
            }
            (ExprKind::BuiltIn(name), arguments) => self.of_call(name, arguments, expr),
            _ => None,
        }
    }

    fn of_variable(&self, id: VarId, at: usize) -> Option<Components> {
        let variable = &self.shader.module.variables[id];
        let below = |count: u32| Range::between(0, i64::from(count) - 1);
        match (variable.storage, &*variable.name) {
            (Storage::BuiltIn, "gl_LocalInvocationID") => Some(self.local_size.map(below).into()),
            (Storage::BuiltIn, "gl_LocalInvocationIndex") => {
                Some(vec![below(self.local_size.iter().product())])
            }
            _ => {
                let counter = self
                    .counters
                    .get(&id)
                    .filter(|(body, _)| body.contains(&at));
                counter
                    .map(|(_, range)| vec![*range])
                    .or_else(|| self.fixed.get(&id).cloned())
            }
        }
    }

    fn of_call(&self, name: &str, arguments: &[Expr], call: &Expr) -> Option<Components> {
        let all = |expr: &Expr| self.components(expr);
        match (name, arguments) {
            ("abs", [x]) => Some(all(x).into_iter().map(Range::abs).collect()),
            ("min", [x, y]) => pairwise(all(x), all(y), Range::min),
            ("max", [x, y]) => pairwise(all(x), all(y), Range::max),
            ("clamp", [_, low, high]) if self.is_at_most(low, high) => {
                pairwise(all(low), all(high), |low, high| Range {
                    least: low.least,
                    ..high
                })
            }
            ("textureSize", [_, level]) if self.of_value(level).constant() != Some(0) => None,
            (
                "imageSize" | "textureSize",
                [
                    Expr {
                        kind: ExprKind::Variable(texture),
                        ..
                    },
                    ..,
                ],
            ) if self.bound.contains(texture) => {
                let side = |axis| Range {
                    least: 1,
                    most: LONGEST_SIDE,
                    cap: Some((
                        Side {
                            texture: *texture,
                            axis,
                        },
                        0,
                    )),
                };
                Some((0..call.ty.numeric()?.rows).map(side).collect())
            }
            _ => None,
        }
    }
}

fn pairwise(
    left: Components,
    right: Components,
    combine: impl Fn(Range, Range) -> Range,
) -> Option<Components> {
    let at = |all: &Components, index: usize| all.get(index).or(all.last()).copied();
    (0..left.len().max(right.len()))
        .map(|index| Some(combine(at(&left, index)?, at(&right, index)?)))
        .collect()
}
