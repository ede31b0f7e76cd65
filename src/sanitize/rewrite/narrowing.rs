//! What each member, index or swizzle leaves of a stretch of memory.

use crate::glsl::ast::{Expr, ExprKind};
use crate::model::Layout;
use crate::sanitize::footprint::Footprint;

/// How a selection moves the start of a footprint.
pub enum Move {
    /// In bytes.
    By(usize),
    /// `len` is `None` for an unsized array.
    Strided { len: Option<usize>, stride: usize },
    /// To one of a vector's components, which a swizzle or a row-major matrix may have scattered.
    ToOneOf(Vec<usize>),
}

impl Move {
    /// For an index: how many there are, if that is fixed.
    pub fn len(&self) -> Option<usize> {
        match self {
            Self::By(_) => None,
            Self::Strided { len, .. } => *len,
            Self::ToOneOf(offsets) => Some(offsets.len()),
        }
    }

    /// The GLSL that adds its words to a location.
    pub fn words(&self, index: &str) -> String {
        match self {
            Self::By(bytes) => format!(" + {}u", bytes / 4),
            Self::Strided { stride, .. } => format!(" + {index} * {}u", stride / 4),
            Self::ToOneOf(offsets) => {
                let term = |(at, bytes): (usize, &usize)| {
                    format!(" + uint({index} == {at}u) * {}u", bytes / 4)
                };
                offsets.iter().enumerate().map(term).collect()
            }
        }
    }
}

/// What is left after all the selections, and the move of each. `None` if they do not fit.
pub fn narrow_all(layout: Layout, selections: &[&Expr]) -> Option<(Footprint, Vec<Move>)> {
    let (mut footprint, mut moves) = (Footprint::Whole(layout), Vec::new());
    for selection in selections {
        let (part, moved) = narrow(&footprint, selection)?;
        footprint = part;
        moves.push(moved);
    }
    Some((footprint, moves))
}

fn narrow(footprint: &Footprint, selection: &Expr) -> Option<(Footprint, Move)> {
    use Footprint::{Components, Whole};
    Some(match (footprint, &selection.kind) {
        (Whole(layout), ExprKind::Member(member)) => {
            let field = layout.field(&selection.operands[0].ty.members()[*member].name)?;
            (Whole(field.layout.clone()), Move::By(field.offset))
        }
        (
            Whole(Layout::Array {
                element,
                len,
                stride,
            }),
            ExprKind::Index,
        ) => (
            Whole((**element).clone()),
            Move::Strided {
                len: *len,
                stride: *stride,
            },
        ),
        (Whole(Layout::Leaf(leaf)), ExprKind::Index) if leaf.ty.is_matrix() => {
            let column = Components(leaf.ty.scalar, leaf.offsets().take(leaf.ty.rows).collect());
            (
                column,
                Move::Strided {
                    len: Some(leaf.ty.columns),
                    stride: leaf.column_stride,
                },
            )
        }
        (Whole(Layout::Leaf(leaf)), _) => narrow(
            &Components(leaf.ty.scalar, leaf.offsets().collect()),
            selection,
        )?,
        (Components(scalar, offsets), ExprKind::Index) => {
            (Components(*scalar, vec![0]), Move::ToOneOf(offsets.clone()))
        }
        (Components(scalar, offsets), ExprKind::Swizzle(picks)) => {
            let picked = picks.iter().map(|&pick| offsets.get(pick).copied());
            (
                Components(*scalar, picked.collect::<Option<_>>()?),
                Move::By(0),
            )
        }
        _ => return None,
    })
}
