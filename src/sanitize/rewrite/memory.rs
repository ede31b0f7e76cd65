//! Accesses to storage blocks and shared variables.
//!
//! The access itself moves into the probe, where it is skipped if an index is out of range.

use super::expressions::Purpose;
use super::selection::{handle_number, is_chosen};
use super::{Rewriter, sequence};
use crate::glsl::ast::{Expr, ExprKind, Storage};
use crate::glsl::builtins::unhiding_name;
use crate::glsl::constant;
use crate::glsl::usage::Handle;
use crate::model::words::joined;
use crate::model::{Access, Code, Layout};
use crate::sanitize::events::{Indexing, MemoryAccess};
use crate::sanitize::footprint::Footprint;

/// A memory that an access goes to, when its condition holds.
struct Target {
    when: String,
    memory: usize,
    slot: Option<usize>,
    /// The location of the variable's first word.
    start: String,
}

/// Part of a storage block or shared variable, with its indices in temporaries.
pub(super) struct Located<'e> {
    expr: &'e Expr,
    /// What evaluates and checks the indices.
    pub steps: Vec<String>,
    /// Names it from outside any function.
    pub path: String,
    pub ty: String,
    /// Whether every index is in range.
    pub within: String,
    targets: Vec<Target>,
    /// In words, as a sum that starts with `+`.
    offset: String,
    footprint: Footprint,
    coherent: bool,
}

/// The parts of an access that checks need to know.
#[derive(Default)]
pub(super) struct AccessDetails<'a> {
    pub value: Option<&'a str>,
    pub copies: bool,
    pub overwrites: bool,
}

impl Rewriter<'_> {
    /// `None` for what has no shadow, and for what cannot be followed, which is then reported.
    pub(super) fn locate<'e>(&mut self, expr: &'e Expr) -> Option<Located<'e>> {
        let (root, selections) = expr.chain();
        let ExprKind::Variable(id) = root.kind else {
            return None;
        };
        let variable = &self.module.variables[id];
        if !self.shared.contains_key(&id)
            && (variable.storage != Storage::Buffer || self.is_block(expr))
        {
            return None;
        }
        let block_indices = selections
            .iter()
            .take_while(|selection| variable.is_block() && selection.kind == ExprKind::Index)
            .count();
        let block = selections[..block_indices].last().copied().unwrap_or(root);
        let slots: Vec<_> = self
            .usage
            .handles(self.module, block)
            .into_iter()
            .filter_map(|handle| Some((handle, *self.slots.get(&handle)?)))
            .collect();
        let program = &self.probes.program;
        let layout = match self.shared.get(&id) {
            Some(&memory) => program
                .shared_variable(memory)
                .map(|shared| shared.layout.clone()),
            None => slots
                .first()
                .and_then(|&(_, slot)| program.setup.slots[slot].layout.clone()),
        };
        let known = |layout: &Layout| {
            selections[block_indices..]
                .iter()
                .try_fold(Footprint::Whole(layout.clone()), |part, selection| {
                    narrow(&part, selection).map(|(part, _)| part)
                })
        };
        let (Some(layout), Some(ty)) = (
            layout.filter(|layout| known(layout).is_some()),
            expr.ty.spelling(),
        ) else {
            for check in [Code::Race, Code::UninitRead] {
                self.probes.cannot_check(
                    check,
                    &expr.tokens,
                    "glassay does not know its type or layout",
                );
            }
            return None;
        };
        let mut steps = Vec::new();
        let (mut path, number) = self.select_numbered(block, Some(&mut steps));
        let chosen = self.probes.temporary("uint");
        steps.extend((slots.len() > 1).then(|| format!("{chosen} = {number}")));
        if block_indices > 0 {
            // A constant index may name a local constant, which the probe cannot see.
            path = self.block_path(block, &chosen, &slots);
        }
        let program = &self.probes.program;
        let of_slot = |&(handle, slot): &(_, usize)| {
            Some(Target {
                when: is_chosen(&chosen, handle, &slots),
                memory: program.setup.slots[slot].memory?,
                slot: Some(slot),
                start: format!("glassay_view{slot}_start"),
            })
        };
        let of_shared = |&memory: &usize| {
            let start = format!(
                "glassay_group_in_batch() * {}u",
                program.shared_variable(memory)?.locations()
            );
            Some(Target {
                when: "true".into(),
                memory,
                slot: None,
                start,
            })
        };
        let targets = slots
            .iter()
            .filter_map(of_slot)
            .chain(self.shared.get(&id).and_then(of_shared))
            .collect();
        let (within, coherent) = (
            self.probes.temporary("bool"),
            variable.qualifiers.is_coherent(),
        );
        let mut located = Located {
            expr,
            steps,
            path,
            ty,
            within,
            targets,
            offset: String::new(),
            footprint: Footprint::Whole(layout),
            coherent,
        };
        self.follow(
            &mut located,
            &selections[block_indices..],
            variable.is_block(),
        );
        Some(located)
    }

    /// An element of an array of blocks, by the number of its handle.
    fn block_path(&self, block: &Expr, chosen: &str, slots: &[(Handle, usize)]) -> String {
        let Some(&((id, element), _)) = slots.first() else {
            return String::new();
        };
        let flat = if slots.len() > 1 {
            format!("({chosen} - {})", handle_number((id, 0)))
        } else {
            format!("{element}u")
        };
        let index = |selection: &Expr| {
            let (each, all) = (
                selection.ty.elements().unwrap_or(1),
                selection.operands[0].ty.elements().unwrap_or(1),
            );
            format!("[{flat} % {all}u / {each}u]")
        };
        format!(
            "{}{}",
            unhiding_name(&self.module.variables[id].name),
            block.chain().1.into_iter().map(index).collect::<String>()
        )
    }

    /// Evaluates the indices, then checks them in one probe.
    fn follow(&mut self, located: &mut Located, selections: &[&Expr], in_storage_block: bool) {
        let evaluate = |selection: &&Expr| {
            let index = selection.operands.get(1)?;
            let name = self.probes.temporary("uint");
            located.steps.push(format!(
                "{name} = uint({})",
                self.expression(index, Purpose::Compute)
            ));
            Some(name)
        };
        let indices: Vec<Option<String>> = selections.iter().map(evaluate).collect();
        let within = located.within.clone();
        self.probes.add(format!(
            "{within} = {};\n",
            joined(
                located
                    .targets
                    .iter()
                    .map(|target| target.when.as_str())
                    .chain(["false"]),
                " || "
            )
        ));
        for (selection, index) in selections.iter().zip(indices) {
            let Some((part, step)) = narrow(&located.footprint, selection) else {
                continue;
            };
            located.footprint = part;
            let (Some(index), Step::Indexed { len, offsets }) = (index, &step) else {
                let name = self.token(selection.tokens.end - 1);
                located.path +=
                    &format!("{}{name}", if located.path.is_empty() { "" } else { "." });
                located.offset += &format!(
                    " + {}u",
                    if let Step::Fixed(offset) = step {
                        offset / 4
                    } else {
                        0
                    }
                );
                located.coherent |= matches!(selection.kind, ExprKind::Member(member) if selection.operands[0].ty.members()[member].qualifiers.is_coherent());
                continue;
            };
            let constant =
                constant::integer(self.module, &selection.operands[1]).filter(|_| len.is_some());
            let lengths: Vec<(&str, String, Option<usize>)> = match len {
                _ if constant.is_some() => Vec::new(),
                Some(len) => vec![("true", format!("{len}u"), None)],
                None => located
                    .targets
                    .iter()
                    .filter_map(|target| {
                        Some((
                            &*target.when,
                            format!("glassay_view{}_size.x", target.slot?),
                            target.slot,
                        ))
                    })
                    .collect(),
            };
            for (when, len, slot) in lengths {
                let event = Indexing {
                    expr: selection,
                    when: &format!("{within} && {when}"),
                    index: &index,
                    len: &len,
                    in_storage_block,
                    slot,
                };
                self.notify(|check, probes| check.index(&event, probes));
                self.probes.add(format!(
                    "{within} = {within} && (!({when}) || {index} < {len});\n"
                ));
            }
            located.path += &format!(
                "[{}]",
                constant.map_or(index.clone(), |constant| constant.to_string())
            );
            located.offset += &match offsets {
                Offsets::Stride(stride) => format!(" + {index} * {}u", stride / 4),
                Offsets::Listed(offsets) => offsets
                    .iter()
                    .enumerate()
                    .map(|(lane, offset)| format!(" + uint({index} == {lane}u) * {}u", offset / 4))
                    .collect(),
            };
        }
        located.steps.push(self.probes.call());
    }

    /// Adds the checks of one access to the current probe.
    pub(super) fn touch(
        &mut self,
        located: &Located,
        kind: Access,
        AccessDetails {
            value,
            copies,
            overwrites,
        }: AccessDetails,
    ) {
        for &Target {
            ref when,
            memory,
            slot,
            ref start,
        } in &located.targets
        {
            let (when, start) = (
                format!("{} && {when}", located.within),
                format!("{start}{}", located.offset),
            );
            let (tokens, footprint, coherent) =
                (&located.expr.tokens, &located.footprint, located.coherent);
            let event = MemoryAccess {
                tokens,
                kind,
                when: &when,
                memory,
                slot,
                coherent,
                start: &start,
                footprint,
                value,
                copies,
                overwrites,
            };
            self.notify(|check, probes| check.access(&event, probes));
        }
    }

    /// The call that reads the place into `value`. Out of range, a number reads as zero.
    pub(super) fn read_into(&mut self, located: &Located, value: &str, copies: bool) -> String {
        self.touch(
            located,
            Access::READ,
            AccessDetails {
                copies,
                ..AccessDetails::default()
            },
        );
        let zero = located
            .expr
            .ty
            .numeric()
            .map_or(String::new(), |ty| format!("{value} = {ty}(0);\n"));
        self.probes.add(format!(
            "{zero}if ({}) {value} = {};\n",
            located.within, located.path
        ));
        self.probes.call()
    }

    /// The call that writes `value` to the place.
    pub(super) fn write_from(&mut self, located: &Located, value: &str) -> String {
        self.touch(
            located,
            Access::WRITE,
            AccessDetails {
                value: Some(value),
                ..AccessDetails::default()
            },
        );
        self.probes.add(format!(
            "if ({}) {} = {value};\n",
            located.within, located.path
        ));
        self.probes.call()
    }

    pub(super) fn load(&mut self, located: Located, purpose: Purpose) -> String {
        let value = self.probes.temporary(&located.ty);
        let read = self.read_into(&located, &value, purpose != Purpose::Compute);
        sequence([located.steps, vec![read]].concat(), value)
    }

    /// Has `apply` make an assignment to a stand-in, and then stores that.
    pub(super) fn update(
        &mut self,
        located: Located,
        reads: bool,
        apply: impl Fn(&Self, &str) -> String,
    ) -> String {
        let (value, result) = (
            self.probes.temporary(&located.ty),
            self.probes.temporary(&located.ty),
        );
        let read = reads.then(|| self.read_into(&located, &value, false));
        let write = self.write_from(&located, &value);
        let assign = format!("{result} = ({})", apply(self, &value));
        sequence(
            located
                .steps
                .into_iter()
                .chain(read)
                .chain([assign, write])
                .collect(),
            result,
        )
    }
}

enum Step {
    Fixed(usize),
    Indexed {
        len: Option<usize>,
        offsets: Offsets,
    },
}

enum Offsets {
    Stride(usize),
    Listed(Vec<usize>),
}

/// What a selection leaves of a footprint, and how it moves its start.
fn narrow(footprint: &Footprint, selection: &Expr) -> Option<(Footprint, Step)> {
    let indexed = |len, offsets| Step::Indexed { len, offsets };
    Some(match (footprint, &selection.kind) {
        (Footprint::Whole(layout), ExprKind::Member(member)) => {
            let field = layout.field(&selection.operands[0].ty.members()[*member].name)?;
            (
                Footprint::Whole(field.layout.clone()),
                Step::Fixed(field.offset),
            )
        }
        (
            Footprint::Whole(Layout::Array {
                element,
                len,
                stride,
            }),
            ExprKind::Index,
        ) => (
            Footprint::Whole((**element).clone()),
            indexed(*len, Offsets::Stride(*stride)),
        ),
        (Footprint::Whole(Layout::Leaf(leaf)), ExprKind::Index) if leaf.ty.is_matrix() => {
            let column =
                Footprint::Lanes(leaf.ty.scalar, leaf.offsets().take(leaf.ty.rows).collect());
            (
                column,
                indexed(Some(leaf.ty.columns), Offsets::Stride(leaf.column_stride)),
            )
        }
        (Footprint::Whole(Layout::Leaf(leaf)), _) => narrow(
            &Footprint::Lanes(leaf.ty.scalar, leaf.offsets().collect()),
            selection,
        )?,
        (Footprint::Lanes(scalar, offsets), ExprKind::Index) => (
            Footprint::Lanes(*scalar, vec![0]),
            indexed(Some(offsets.len()), Offsets::Listed(offsets.clone())),
        ),
        (Footprint::Lanes(scalar, offsets), ExprKind::Swizzle(picks)) => (
            Footprint::Lanes(
                *scalar,
                picks
                    .iter()
                    .map(|&pick| offsets.get(pick).copied())
                    .collect::<Option<_>>()?,
            ),
            Step::Fixed(0),
        ),
        _ => return None,
    })
}
