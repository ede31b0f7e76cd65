//! `array-bounds` and `buffer-bounds`: an index that is out of range.
//!
//! The rewriter keeps such an access from happening. This reports it, and works out from the index
//! and from who else failed which of the usual mistakes it is.

use crate::glsl::ast::{Expr, ExprKind, Loop, Storage, Tokens, VarId};
use crate::model::bounds::POISON;
use crate::model::region::linear;
use crate::model::words::{counted, thousands, tuple};
use crate::model::{Code, Finding, Scalar};
use crate::plan::groups::volume;
use crate::plan::packing;
use crate::plan::views::View;
use crate::sanitize::dependence::{Dependence, Through};
use crate::sanitize::events::{Check, Indexing};
use crate::sanitize::ids::Id;
use crate::sanitize::instrumented::{DispatchInfo, Explain, Failure};
use crate::sanitize::probes::Probes;
use crate::sanitize::shader::Shader;
use crate::sanitize::values::uvec4;

pub struct Bounds {
    /// The first of a statistic for each slot: the highest index that any site wanted of its
    /// unsized array. With it, all the sites advise one size.
    highest_of_slots: usize,
}

impl Bounds {
    pub fn new(probes: &mut Probes) -> Self {
        Self {
            highest_of_slots: probes.statistics(probes.program.setup.slots.len()),
        }
    }
}

impl Check for Bounds {
    fn index(&self, indexing: &Indexing, probes: &mut Probes) {
        let &Indexing {
            expr,
            when,
            index,
            len,
            slot,
            ..
        } = indexing;
        let statistics = Statistics {
            highest_index: probes.statistics(1),
            last_invocation: probes.statistics(1),
            highest_of_slot: self.highest_of_slots + slot.unwrap_or(0),
        };
        let explain = wording(
            probes.shader,
            expr,
            indexing.in_storage_block,
            slot,
            statistics,
        );
        let is_outside = format!("{when} && {index} >= {len}");
        let is_beyond = format!("{is_outside} && int({index}) >= 0");
        probes.keep_highest(&is_beyond, statistics.highest_index, index);
        if slot.is_some() {
            let is_wanted = format!("{is_beyond} && glassay_asked_for()");
            probes.keep_highest(&is_wanted, statistics.highest_of_slot, index);
            probes.keep_highest(
                &is_outside,
                statistics.last_invocation,
                "glassay_invocation()",
            );
        }
        let values = uvec4(&[index, len, "uint(glassay_asked_for())"]);
        probes.check(
            code(indexing.in_storage_block),
            &expr.tokens,
            &is_outside,
            &[values],
            explain,
        );
    }
}

/// The numbers of a site's statistics. Each keeps the highest value that it is given.
#[derive(Clone, Copy)]
pub struct Statistics {
    /// Of the indices that are too high, and not negative.
    pub highest_index: usize,
    /// For an unsized array: of the invocations that failed here, and of the indices that any site
    /// wanted of it in an invocation that was asked for.
    pub last_invocation: usize,
    pub highest_of_slot: usize,
}

pub fn code(in_storage_block: bool) -> Code {
    if in_storage_block {
        Code::BufferBounds
    } else {
        Code::ArrayBounds
    }
}

/// Its values are the index, the length, and whether the invocation was asked for.
pub fn wording(
    shader: Shader,
    expr: &Expr,
    in_storage_block: bool,
    slot: Option<usize>,
    statistics: Statistics,
) -> impl Explain + use<> {
    let is_shared = |id: VarId| shader.module.variables[id].storage == Storage::Shared;
    let site = Site {
        code: code(in_storage_block),
        tokens: expr.tokens.clone(),
        array: shader.unit.quote(&expr.operands[0].tokens),
        is_signed: expr.operands[1].ty.scalar() == Some(Scalar::Int),
        is_shared: expr.root_variable().is_some_and(is_shared),
        index_variable: expr.operands[1].root_variable(),
        slot,
        statistics,
    };
    move |failure: &Failure, dispatch: &DispatchInfo| site.explain(failure, dispatch)
}

struct Site {
    code: Code,
    tokens: Tokens,
    array: String,
    is_signed: bool,
    is_shared: bool,
    /// If the index is nothing but a variable.
    index_variable: Option<VarId>,

    slot: Option<usize>,
    statistics: Statistics,
}

impl Site {
    fn explain(&self, failure: &Failure, dispatch: &DispatchInfo) -> Finding {
        let [index, len, ..] = failure.values;
        let mut message = format!(
            "`{}` has {}, but was indexed out of range {}",
            self.array,
            counted(len, "element"),
            counted(failure.count, "time")
        );
        // Beneath its cause only the message is shown, so that must say it too.
        if index == u32::from_le_bytes([POISON; 4]) {
            message += ", by the poison 0xCDCDCDCD that glassay fills unwritten memory with";
        }
        let shown = if self.is_signed {
            i64::from(index as i32)
        } else {
            index.into()
        };
        let mut finding = Finding::new(self.code, message)
            .about(
                self.slot
                    .map_or(&*self.array, |slot| dispatch.resource(slot)),
            )
            .note(format!("{}: the index was {shown}", failure.first()))
            .help(self.help(failure, dispatch));
        let highest = failure.statistics[self.statistics.highest_index];
        if highest > index {
            finding = finding.note(format!("the highest index was {}", thousands(highest)));
        }
        if self.slot.is_some() {
            finding.notes.extend(dispatch.grid.inference_note());
        }
        finding
    }

    fn help(&self, failure: &Failure, dispatch: &DispatchInfo) -> String {
        let [index, len, is_asked_for, ..] = failure.values;
        let (array, as_signed) = (&self.array, index as i32);
        if index == u32::from_le_bytes([POISON; 4]) {
            return "the index is 0xCDCDCDCD, which glassay fills unwritten memory with; write \
                    what it was read from, or give that contents"
                .into();
        }
        if as_signed < 0 && self.is_signed {
            return "the index is negative; clamp it, or skip the access at the edge".into();
        }
        if as_signed < 0 && self.may_have_wrapped(dispatch) {
            return format!(
                "an unsigned index of {as_signed} wrapped around; test before subtracting"
            );
        }
        if as_signed < 0 {
            return "the index is far too large to be meant; look at where it comes from".into();
        }
        let mistake = dispatch
            .id_uses()
            .misuse(&self.tokens)
            .or_else(|| self.global_id_for_another(failure, dispatch))
            .or_else(|| self.inclusive_loop(failure, dispatch));
        if let Some(help) = mistake {
            return help;
        }
        if is_asked_for == 0 {
            return format!(
                "the last work group is only partly needed, so guard the access with \
                 `if (i < {array}.length())`"
            );
        }
        match self.slot {
            Some(slot) => self.help_with_length(slot, failure, dispatch),
            None => format!(
                "its indices run from 0 to {}; check the index's arithmetic and the loop's bounds",
                len.saturating_sub(1)
            ),
        }
    }

    /// The index is the global id itself, in an array that is sized for a group or for the groups.
    fn global_id_for_another(&self, failure: &Failure, dispatch: &DispatchInfo) -> Option<String> {
        let ([index, len, ..], grid) = (failure.values, dispatch.grid);
        let axis = (0..3).find(|&axis| {
            failure.invocation[axis] == index && grid.groups[axis] > 1 && grid.local_size[axis] > 1
        })?;
        let (groups, size) = (grid.groups[axis], grid.local_size[axis]);
        let uses = |id| dispatch.id_uses().addresses(id, &self.tokens);
        if !uses(Id::Global) || uses(Id::Group) || uses(Id::Local) {
            return None;
        }
        let array = &self.array;
        if self.is_shared {
            return Some(format!(
                "each work group has its own `{array}`, but the index is a global id; use \
                 gl_LocalInvocationID or gl_LocalInvocationIndex"
            ));
        }
        let is_one_of_each_group = index % size == 0
            && failure.statistics[self.statistics.highest_index] == (groups - 1) * size
            && failure.count < volume(grid.groups);
        (is_one_of_each_group && len >= groups && len < 2 * groups).then(|| {
            format!(
                "`{array}` has an element for each work group, but the index is a global id; use \
                 gl_WorkGroupID"
            )
        })
    }

    /// The index is the counter of a loop that ends with `<=`, and is only ever one too high.
    fn inclusive_loop(&self, failure: &Failure, dispatch: &DispatchInfo) -> Option<String> {
        let (shader, len) = (dispatch.shader, failure.values[1]);
        let is_inclusive =
            |repeat: &&Loop| match (&repeat.condition.kind, &repeat.condition.operands[..]) {
                (ExprKind::Binary(operator), [counter, _]) => {
                    &**operator == "<="
                        && counter.root_variable().is_some()
                        && counter.root_variable() == self.index_variable
                }
                _ => false,
            };
        let repeat = shader
            .loops_around(&self.tokens)
            .into_iter()
            .find(is_inclusive)?;
        (failure.statistics[self.statistics.highest_index] == len).then(|| {
            format!(
                "`{}` lets the loop run once more than there are elements; use `<`",
                shader.unit.quote(&repeat.condition.tokens)
            )
        })
    }

    /// Whether a subtraction, or anything signed, goes into the index.
    fn may_have_wrapped(&self, dispatch: &DispatchInfo) -> bool {
        let can_be_negative = |expr: &Expr| match &expr.kind {
            ExprKind::Binary(operator)
            | ExprKind::Unary(operator)
            | ExprKind::Assign(Some(operator)) => &**operator == "-",
            ExprKind::Step { operator, .. } => *operator == "-",
            _ => !expr.is_constant && expr.ty.scalar() == Some(Scalar::Int),
        };
        Dependence::on(dispatch.shader, Through::Values, &can_be_negative).addresses(&self.tokens)
    }

    /// For an unsized array, whose length is the application's choice.
    fn help_with_length(&self, slot: usize, failure: &Failure, dispatch: &DispatchInfo) -> String {
        let needed = failure.statistics[self.statistics.highest_of_slot] as usize + 1;
        let resource = dispatch.resource(slot);
        if let Some(help) = missing_padding(slot, needed, dispatch) {
            return help;
        }
        let room = format!("give `{resource}` room for {}", counted(needed, "element"));
        let invocations = dispatch.grid.threads.unwrap_or(dispatch.grid.invocations());
        let first = linear(dispatch.grid.invocations(), failure.invocation) as u64;
        let is_the_only = first == u64::from(failure.statistics[self.statistics.last_invocation]);
        // If later invocations stayed in range, something turned them away. Where each group has
        // one element, which one of its invocations takes, only a later group shows that.
        let uses = |id| dispatch.id_uses().addresses(id, &self.tokens);
        let has_later = match dispatch.grid.group_and_lane(failure.invocation) {
            Some((group, _)) if uses(Id::Group) && !uses(Id::Global) && !uses(Id::Local) => {
                u64::from(group) + 1 < volume(dispatch.grid.groups)
            }
            _ => first + 1 < volume(invocations),
        };
        if is_the_only && first > 0 && has_later {
            return format!(
                "only invocation {} goes out of range, so a guard may let one too many through, as \
                 `>` does in place of `>=`; if it is meant to get there, {room}",
                tuple(failure.invocation)
            );
        }
        format!("{room}, or guard the access with `{}.length()`", self.array)
    }
}

/// Typed contents are always padded rightly, so only raw bytes can lack it.
fn missing_padding(slot: usize, elements: usize, dispatch: &DispatchInfo) -> Option<String> {
    let bound = dispatch.bound(slot).filter(|bound| bound.holds_raw_bytes)?;
    let View::Buffer(range) = &bound.view else {
        return None;
    };
    packing::missing_padding(bound.variable.role.layout()?, range.len(), elements)
}
