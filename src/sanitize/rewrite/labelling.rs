//! Carries labels through expressions, and raises an event where a labelled value is used.
//!
//! With nothing to track, every method here leaves the text as it is.

use std::collections::BTreeSet;

use super::label_terms::{LabelledPart, Labels};
use super::rewriter::{Purpose, Rewriter, sequence};
use super::tracking::Holder;
use crate::glsl::ast::{Expr, ExprKind, Tokens};
use crate::glsl::{builtins, constant};
use crate::model::Leaf;
use crate::model::words::joined;
use crate::sanitize::events::{LabelledUse, Use};
use crate::sanitize::labels::origins::{DELIBERATE, FIRST_UNSET};
use crate::sanitize::labels::scalars::{self, Label, Selected};
use crate::sanitize::values::{Operand, is_infinite};

/// A copy of more scalars than this counts as set, as each would take a statement.
const MOST_COPIED: usize = 1024;

impl Rewriter<'_> {
    /// The labels of an expression that has been rewritten. They are valid once it is evaluated.
    /// The list is empty if it can have none.
    pub fn labels(&self, expr: &Expr) -> Vec<Labels> {
        if self.tracking.is_idle() {
            return Vec::new();
        }
        let mut labels = match (&expr.kind, self.tracking.captured.get(&expr.tokens)) {
            _ if expr.is_constant => self.labels_of_constant(expr),
            (_, Some(captured)) => captured.clone(),
            (ExprKind::Index | ExprKind::Member(_) | ExprKind::Swizzle(_), _) => {
                self.labels_of_selection(expr)
            }
            _ => {
                let operands: Vec<_> = expr.operands.iter().map(|of| self.labels(of)).collect();
                scalars::of_result(self.module, expr, &operands)
            }
        };
        if self.tracking.follows_infinities && expr.ty.scalar().is_some_and(|of| !of.is_float()) {
            labels = labels.iter().map(Labels::only_unset).collect();
        }
        if labels.iter().all(Labels::is_empty) {
            Vec::new()
        } else {
            labels
        }
    }

    fn labels_of_constant(&self, expr: &Expr) -> Vec<Labels> {
        let Some(ty) = expr
            .ty
            .numeric()
            .filter(|_| self.tracking.follows_infinities)
        else {
            return Vec::new();
        };
        // What the front end cannot evaluate, such as `1.0 / 0.0`, may well be infinite.
        let values = constant::evaluate(self.module, expr);
        let label = |at: usize| match values
            .as_ref()
            .is_none_or(|all| all[at].real().is_infinite())
        {
            true => Labels::one(format!("{DELIBERATE}u"), false),
            false => Labels::default(),
        };
        (0..ty.components()).map(label).collect()
    }

    /// For part of a result. Which part a varying index picks is not followed.
    fn labels_of_selection(&self, chain: &Expr) -> Vec<Labels> {
        let all = self.labels(chain.chain().0);
        let selected = (!all.is_empty()).then(|| self.selected(chain)).flatten();
        let fixed = selected.filter(|selected| selected.is_exact && selected.indices.is_empty());
        let offsets = fixed.into_iter().flat_map(|selected| selected.offsets);
        offsets.map(|offset| scalars::at(&all, offset)).collect()
    }

    fn selected<'e>(&self, chain: &'e Expr) -> Option<Selected<'e>> {
        Selected::of(chain, |index| constant::integer(self.module, index))
    }

    /// Reads anything that is neither a buffer nor shared memory.
    pub fn read_private(&mut self, chain: &Expr) -> String {
        let tracking = &self.tracking;
        let is_wanted = tracking.follows_infinities || tracking.doubted.contains_key(&chain.tokens);
        if !is_wanted || !tracking.tracks_root_of(chain) {
            return self.select(chain, None);
        }
        let mut steps = Vec::new();
        let text = self.select(chain, Some(&mut steps));
        if let Some(part) = self.labelled_part(chain, &mut steps) {
            self.capture(chain, &part);
            self.close_probe(&mut steps);
        }
        sequence(steps, text)
    }

    /// Where the labels of a chain lie, once it has been selected with these `steps`.
    pub fn labelled_part(&mut self, chain: &Expr, steps: &mut Vec<String>) -> Option<LabelledPart> {
        let holder = Holder::Variable(chain.root_variable()?);
        let selected = self
            .tracking
            .tracks(holder)
            .then(|| self.selected(chain))??;
        let mut shift = String::new();
        for index in &selected.indices {
            let kept = match self.tracking.kept_indices.get(&index.selection.tokens) {
                Some(kept) => kept.clone(),
                // It is a constant that only the driver can evaluate.
                None => {
                    let text = self.text(index.selection.operands[1].tokens.clone());
                    self.keep("uint", &format!("uint({text})"), steps)
                }
            };
            shift += &format!(" + {kept} * {}u", index.stride);
        }
        let words = self.tracking.words(holder, &selected.offsets, &shift)?;
        Some(LabelledPart {
            words,
            is_exact: selected.is_exact,
        })
    }

    /// Adds the statements that copy a value's labels, as they are when it is read.
    pub fn capture(&mut self, value: &Expr, part: &LabelledPart) {
        if !part.is_exact || part.words.len() > MOST_COPIED {
            return;
        }
        let doubted = self
            .tracking
            .doubted
            .get(&value.tokens)
            .cloned()
            .unwrap_or_default();
        let mut labels = vec![Labels::default(); part.words.len()];
        for (at, word) in part.words.iter().enumerate() {
            let may_be_unset = scalars::at(&doubted, at);
            if may_be_unset || self.tracking.follows_infinities {
                let copy = self.probes.temporary("uint");
                self.probes.add(format!("{copy} = {word};\n"));
                labels[at] = Labels::one(copy, may_be_unset);
            }
        }
        self.tracking.captured.insert(value.tokens.clone(), labels);
    }

    /// Gives a `?:`, `&&` or `||` the labels of whichever operand it evaluates. For that its
    /// condition is kept, so this gives the condition's new text.
    pub fn choose_labels(&mut self, choice: &Expr, condition: String) -> String {
        let of = |index: usize| self.labels(&choice.operands[index]);
        let [if_true, if_false] = match &choice.kind {
            ExprKind::Binary(operator) if &**operator == "&&" => [of(1), Vec::new()],
            ExprKind::Binary(_) => [Vec::new(), of(1)],
            _ => [of(1), of(2)],
        };
        let len = if_true.len().max(if_false.len());
        let kept = (len > 0).then(|| self.probes.temporary("bool"));
        let label = |at: usize| {
            let condition = kept.as_deref().unwrap_or_default();
            Labels::chosen(
                condition,
                &scalars::at(&if_true, at),
                &scalars::at(&if_false, at),
            )
        };
        if !self.tracking.is_idle() {
            self.tracking
                .captured
                .insert(choice.tokens.clone(), (0..len).map(label).collect());
        }
        kept.map_or(condition.clone(), |kept| {
            format!("({kept} = ({condition}))")
        })
    }

    /// The same for a `mix` with a boolean selector, which leaves what it does not select unused.
    pub fn select_labels(&mut self, mix: &Expr, selector: String) -> String {
        let [if_false, if_true, of_selector] =
            [0, 1, 2].map(|index| self.labels(&mix.operands[index]));
        let Some(ty) = mix.operands[2]
            .ty
            .numeric()
            .filter(|_| !if_false.is_empty() || !if_true.is_empty())
        else {
            return selector;
        };
        let kept = Operand {
            name: self.probes.temporary(ty),
            ty,
        };
        let label = |at: usize| {
            let mut label = Labels::chosen(
                &kept.component(at),
                &scalars::at(&if_true, at),
                &scalars::at(&if_false, at),
            );
            label.join(&scalars::at(&of_selector, at));
            label
        };
        self.tracking
            .captured
            .insert(mix.tokens.clone(), (0..ty.rows).map(label).collect());
        format!("({} = ({selector}))", kept.name)
    }

    /// Labels each infinite component of a float: as its operands are, or else as its own doing.
    pub fn follow_infinities(&mut self, expr: &Expr, text: String) -> String {
        let ty = expr.ty.numeric().filter(|ty| ty.scalar.is_float());
        let Some(ty) = ty.filter(|_| self.tracking.follows_infinities) else {
            return text;
        };
        let computes = match &expr.kind {
            ExprKind::BuiltIn(name) => builtins::is_pure(name),
            kind => matches!(
                kind,
                ExprKind::Binary(_) | ExprKind::Assign(_) | ExprKind::Construct
            ),
        };
        // One that is read, or made from bits, did not arise here.
        let is_float = |operand: &Expr| operand.ty.scalar().is_some_and(|of| of.is_float());
        let can_arise = computes && expr.operands.iter().any(is_float);
        let own = match can_arise && !self.tracking.is_fixed(expr) {
            true => self.probes.program.origins.add_operation(&expr.tokens),
            false => DELIBERATE,
        };

        let (inherited, mut labels, mut steps) = (self.labels(expr), Vec::new(), Vec::new());
        let value = self.keep(ty, &text, &mut steps);
        for at in 0..ty.components() {
            let component = format!("{value}{}", Leaf::tight(ty).selector(at));
            let test = is_infinite(ty.scalar, &component).unwrap_or_default();
            let (inherited, label) = (scalars::at(&inherited, at), self.probes.temporary("uint"));
            let mut given = inherited.glsl();
            let tie = self.tie_with_deliberate(expr, at, &component);
            if let Some(is_tie) = tie.filter(|_| !inherited.may_be_unset()) {
                given = format!("({is_tie} ? {DELIBERATE}u : {given})");
            }
            self.probes.add(format!(
                "{label} = glassay_label_float({test}, {given}, {own}u);\n"
            ));
            labels.push(Labels::one(label, inherited.may_be_unset()));
        }
        self.tracking.captured.insert(expr.tokens.clone(), labels);
        self.close_probe(&mut steps);
        sequence(steps, value)
    }

    /// `min(x, INFINITY)` is infinite only if both are, and it is then the constant that is meant.
    fn tie_with_deliberate(&self, call: &Expr, at: usize, result: &str) -> Option<String> {
        let sign = match call.built_in()? {
            "min" => ">",
            "max" => "<",
            _ => return None,
        };
        let is_deliberate = |operand: &Expr| {
            let labels = self.labels(operand);
            let label = scalars::at(&labels, if labels.len() == 1 { 0 } else { at });
            format!("{} == {DELIBERATE}u", label.glsl())
        };
        let either = joined(call.operands.iter().map(is_deliberate), " || ");
        Some(format!("{result} {sign} 0.0 && ({either})"))
    }

    /// Rewrites a value that is used in some way other than being stored.
    pub fn used(&mut self, expr: &Expr, purpose: Use) -> String {
        let text = self.expression(expr, Purpose::Compute);
        let labels = self.labels(expr);
        let Some(ty) = expr
            .ty
            .numeric()
            .filter(|_| labels.iter().any(Labels::may_be_unset))
        else {
            return text;
        };
        let mut steps = Vec::new();
        let value = self.keep(ty, &text, &mut steps);
        self.raise_use(&expr.tokens, &labels, ty.components(), purpose, "true");
        self.close_probe(&mut steps);
        sequence(steps, value)
    }

    /// Adds the checks of a use of the first `len` scalars of a value to the current probe.
    pub fn raise_use(
        &mut self,
        tokens: &Tokens,
        labels: &[Labels],
        len: usize,
        purpose: Use,
        when: &str,
    ) {
        let labels = &labels[..len.min(labels.len())];
        if labels.iter().all(Labels::is_empty) {
            return;
        }
        let (highest, lowest) = ("glassay_highest", "glassay_lowest");
        self.probes.add(format!(
            "{{\nuint {highest} = 0u, {lowest} = 0xFFFFFFFFu;\n"
        ));
        for label in (0..len)
            .map(|at| scalars::at(labels, at).glsl())
            .collect::<BTreeSet<_>>()
        {
            self.probes
                .add(format!("{highest} = max({highest}, {label});\n"));
            self.probes
                .add(format!("{lowest} = min({lowest}, {label});\n"));
        }
        let may_be_unset = labels.iter().any(Labels::may_be_unset);
        let event = LabelledUse {
            tokens,
            when,
            purpose,
            highest,
            lowest,
            may_be_unset,
        };
        self.notify(|check, probes| check.labelled_use(&event, probes));
        if let Use::Store { memory, .. } = purpose
            && let Some(statistic) = self.tracking.statistic_of(memory)
        {
            let is_infinity = format!("{when} && {highest} < {FIRST_UNSET}u");
            self.probes.add(format!(
                "glassay_keep_highest({is_infinity}, {statistic}u, {highest});\n"
            ));
        }
        self.probes.add("}\n");
    }
}
