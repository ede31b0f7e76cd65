//! Which scalars of its operands each scalar of an expression comes from.
//!
//! A value is the list of its scalars: arrays and structs in order, matrices column by column.
//! A list of labels may be shorter than its value, and the rest then have none.

use crate::glsl::ast::{Expr, ExprKind, Module};
use crate::glsl::types::Len;
use crate::glsl::{builtins, constant};
use crate::model::Numeric;

/// Variables of more scalars than this are not tracked.
pub const MOST_SCALARS: usize = 1 << 14;

/// What is known of one scalar. The default is that it has no label.
pub trait Label: Clone + Default {
    /// Makes it also have whatever label `other` may have.
    fn join(&mut self, other: &Self);
}

/// For the proof: whether it may be unset.
impl Label for bool {
    fn join(&mut self, other: &Self) {
        *self |= other;
    }
}

pub fn at<L: Label>(labels: &[L], index: usize) -> L {
    labels.get(index).cloned().unwrap_or_default()
}

pub fn join_all<'a, L: Label + 'a>(labels: impl IntoIterator<Item = &'a L>) -> L {
    let mut joined = L::default();
    for label in labels {
        joined.join(label);
    }
    joined
}

/// The labels of an operator's, constructor's or built-in function's result.
pub fn of_result<L: Label>(module: &Module, expr: &Expr, operands: &[Vec<L>]) -> Vec<L> {
    let Some(len) = expr
        .ty
        .scalars()
        .filter(|_| operands.iter().any(|list| !list.is_empty()))
    else {
        return Vec::new();
    };
    let rule = Rule {
        expr,
        operands,
        len,
    };
    match &expr.kind {
        ExprKind::Parentheses | ExprKind::Convert | ExprKind::Sequence | ExprKind::Assign(None) => {
            operands.last().cloned().unwrap_or_default()
        }
        ExprKind::Construct => rule.constructed(),
        ExprKind::Unary(_) | ExprKind::Step { .. } => rule.componentwise(),
        ExprKind::Binary(operator) | ExprKind::Assign(Some(operator)) => match &**operator {
            "==" | "!=" => rule.of_everything(),
            "*" => rule.product().unwrap_or_else(|| rule.componentwise()),
            "&" if expr
                .operands
                .iter()
                .any(|side| constant::integer(module, side) == Some(0)) =>
            {
                Vec::new()
            }
            _ => rule.componentwise(),
        },
        // A texel, or a value from another invocation, is as set as that is.
        ExprKind::BuiltIn(name) if !builtins::is_pure(name) => Vec::new(),
        ExprKind::BuiltIn(name) => rule.called(module, name),
        _ => Vec::new(),
    }
}

struct Rule<'a, L> {
    expr: &'a Expr,
    operands: &'a [Vec<L>],
    /// The scalars of the result.
    len: usize,
}

impl<L: Label> Rule<'_, L> {
    fn numeric(&self, operand: usize) -> Option<Numeric> {
        self.expr.operands.get(operand)?.ty.numeric()
    }

    /// A scalar operand stands for every component.
    fn component(&self, operand: usize, index: usize) -> L {
        let is_scalar = self.numeric(operand).is_some_and(|ty| ty.components() == 1);
        at(&self.operands[operand], if is_scalar { 0 } else { index })
    }

    fn each(&self, label: impl Fn(usize) -> L) -> Vec<L> {
        (0..self.len).map(label).collect()
    }

    fn of_operands(&self, operands: std::ops::Range<usize>) -> Vec<L> {
        self.each(|index| {
            let labels: Vec<L> = operands
                .clone()
                .map(|of| self.component(of, index))
                .collect();
            join_all(&labels)
        })
    }

    fn componentwise(&self) -> Vec<L> {
        self.of_operands(0..self.operands.len())
    }

    fn of_everything(&self) -> Vec<L> {
        vec![join_all(self.operands.iter().flatten()); self.len]
    }

    /// A product of linear algebra. `None` for any other.
    fn product(&self) -> Option<Vec<L>> {
        let (left, right) = (self.numeric(0)?, self.numeric(1)?);
        if !(left.is_matrix() || right.is_matrix()) || left.rows == 1 || right.rows == 1 {
            return None;
        }
        // A vector on the left is one row.
        let rows = if left.is_matrix() { left.rows } else { 1 };
        Some(self.each(|index| {
            let (column, row) = (index / rows, index % rows);
            let mut label = L::default();
            for term in 0..right.rows {
                label.join(&at(&self.operands[0], term * rows + row));
                label.join(&at(&self.operands[1], column * right.rows + term));
            }
            label
        }))
    }

    fn constructed(&self) -> Vec<L> {
        let mut given = Vec::new();
        for (operand, labels) in self.expr.operands.iter().zip(self.operands) {
            given.extend((0..operand.ty.scalars().unwrap_or(0)).map(|index| at(labels, index)));
        }
        let (Some(ty), Some(source)) = (self.expr.ty.numeric(), self.numeric(0)) else {
            return given;
        };
        self.each(|index| {
            let (column, row) = (index / ty.rows, index % ty.rows);
            match given.len() {
                1 if ty.is_matrix() && column != row => L::default(),
                1 => at(&given, 0),
                _ if !ty.is_matrix() || !source.is_matrix() => at(&given, index),
                _ if column >= source.columns || row >= source.rows => L::default(),
                _ => at(&given, column * source.rows + row),
            }
        })
    }

    fn called(&self, module: &Module, name: &str) -> Vec<L> {
        let rows = self.expr.ty.numeric().map_or(1, |ty| ty.rows);
        match name {
            "transpose" => {
                let columns = self.len / rows;
                self.each(|index| at(&self.operands[0], index % rows * columns + index / rows))
            }
            // An integer is often filled field by field, so its old bits do not count.
            "bitfieldInsert" => self.of_operands(1..self.operands.len()),
            // What a constant weight leaves out does not count.
            "mix" if self.operands.len() == 3 => {
                match constant::evaluate(module, &self.expr.operands[2]).as_deref() {
                    Some(weights) => {
                        self.each(|index| match weights[index % weights.len()].real() {
                            0.0 => self.component(0, index),
                            1.0 => self.component(1, index),
                            _ => join_all(&[self.component(0, index), self.component(1, index)]),
                        })
                    }
                    None => self.componentwise(),
                }
            }
            "normalize" | "cross" | "reflect" | "refract" | "faceforward" | "inverse"
            | "outerProduct" => self.of_everything(),
            _ => {
                let fits =
                    |operand: &Expr| [Some(1), Some(self.len)].contains(&operand.ty.scalars());
                match self.expr.operands.iter().all(fits) {
                    true => self.componentwise(),
                    false => self.of_everything(),
                }
            }
        }
    }
}

/// The scalars that a chain of selections picks from what it starts at.
pub struct Selected<'a> {
    /// Where they lie if every one of `indices` is zero.
    pub offsets: Vec<usize>,
    /// The indices that are not known, in order.
    pub indices: Vec<VaryingIndex<'a>>,
    /// False after a varying index into a swizzle, which picks some one of `offsets`.
    pub is_exact: bool,
}

pub struct VaryingIndex<'a> {
    pub selection: &'a Expr,
    pub stride: usize,
    pub len: usize,
}

impl<'a> Selected<'a> {
    /// `known` gives the value of an index, where there is just one.
    pub fn of(chain: &'a Expr, known: impl Fn(&Expr) -> Option<i64>) -> Option<Self> {
        let (root, selections) = chain.chain();
        let mut run = 0..root.ty.scalars().filter(|len| *len <= MOST_SCALARS)?;
        // After a swizzle, the scalars are no longer a run.
        let mut picked: Option<Vec<usize>> = None;
        let (mut indices, mut is_exact) = (Vec::new(), true);
        for selection in selections {
            let (base, each) = (&selection.operands[0].ty, selection.ty.scalars()?);
            let first = match &selection.kind {
                ExprKind::Swizzle(picks) => {
                    let all = picked.unwrap_or_else(|| run.clone().collect());
                    let picks = picks.iter().map(|&pick| all.get(pick).copied());
                    picked = Some(picks.collect::<Option<_>>()?);
                    continue;
                }
                ExprKind::Member(member) => {
                    let before = base.members().get(..*member)?.iter();
                    before
                        .map(|member| member.ty.scalars())
                        .sum::<Option<usize>>()?
                }
                _ => {
                    let Len::Known(len) = base.indexed().1 else {
                        return None;
                    };
                    let index = known(&selection.operands[1]).and_then(|at| at.try_into().ok());
                    match index.filter(|index: &usize| *index < len) {
                        Some(index) => index * each,
                        None if picked.is_some() => {
                            is_exact = false;
                            continue;
                        }
                        None => {
                            indices.push(VaryingIndex {
                                selection,
                                stride: each,
                                len,
                            });
                            0
                        }
                    }
                }
            };
            run = run.start + first..run.start + first + each;
            picked = picked.map(|all| all.into_iter().skip(first).take(each).collect());
        }
        Some(Self {
            offsets: picked.unwrap_or_else(|| run.collect()),
            indices,
            is_exact,
        })
    }

    /// Every amount that the varying indices can add to the offsets.
    pub fn shifts(&self) -> Vec<usize> {
        let mut shifts = vec![0];
        for &VaryingIndex { stride, len, .. } in &self.indices {
            let further = |shift: usize| (0..len).map(move |index| shift + index * stride);
            shifts = shifts.into_iter().flat_map(further).collect();
        }
        shifts
    }
}
