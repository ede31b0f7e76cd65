//! Block layouts by the rules of the GL specification, section 7.6.2.2.
//!
//! Drivers may leave unused members out of reflection, yet a case still names them.

use super::types::{Len, Qualifiers, Type};
use crate::model::{Field, Layout, Leaf};

#[derive(Clone, Copy, PartialEq)]
pub enum Rules {
    Std140,
    Std430,
    /// No padding, for data that GL never lays out where an application can see it.
    Tight,
}

/// A layout, with its size and alignment.
struct Measured(Layout, usize, usize);

/// `None` where a size is unknown, or the type holds no data.
pub fn of(ty: &Type, rules: Rules, block: &Qualifiers) -> Option<Layout> {
    measure(ty, rules, is_row_major(block, false), block.number("align")).map(|measured| measured.0)
}

fn is_row_major(qualifiers: &Qualifiers, inherited: bool) -> bool {
    qualifiers
        .last_of(&["row_major", "column_major"])
        .map_or(inherited, |order| order == "row_major")
}

fn measure(
    ty: &Type,
    rules: Rules,
    row_major: bool,
    block_alignment: Option<u32>,
) -> Option<Measured> {
    let aggregate = |alignment: usize| {
        if rules == Rules::Std140 {
            alignment.next_multiple_of(16)
        } else {
            alignment
        }
    };
    let measured = match ty {
        Type::Numeric(ty) if rules == Rules::Tight => Measured(
            Layout::Leaf(Leaf::tight(*ty)),
            ty.components() * ty.scalar.bytes(),
            1,
        ),
        Type::Numeric(ty) if ty.is_matrix() => {
            let (vectors, len) = if row_major {
                (ty.rows, ty.columns)
            } else {
                (ty.columns, ty.rows)
            };
            let stride = aggregate(len.next_power_of_two() * ty.scalar.bytes());
            Measured(
                Layout::Leaf(Leaf::new(*ty, stride, row_major)),
                vectors * stride,
                stride,
            )
        }
        Type::Numeric(ty) => Measured(
            Layout::Leaf(Leaf::tight(*ty)),
            ty.rows * ty.scalar.bytes(),
            ty.rows.next_power_of_two() * ty.scalar.bytes(),
        ),
        Type::Array(element, len) => {
            let Measured(element, size, alignment) = measure(element, rules, row_major, None)?;
            let stride = size.next_multiple_of(aggregate(alignment));
            let len = match len {
                Len::Known(len) => Some(*len),
                Len::Open => None,
                Len::Unknown => return None,
            };
            Measured(
                Layout::Array {
                    element: Box::new(element),
                    len,
                    stride,
                },
                stride.checked_mul(len.unwrap_or(0))?,
                aggregate(alignment),
            )
        }
        Type::Struct(body) => {
            let (mut fields, mut end, mut widest) = (Vec::new(), 0usize, 1);
            // A struct of uniforms may hold samplers beside its data.
            for member in body.members.iter().filter(|member| !member.ty.is_opaque()) {
                let qualifiers = &member.qualifiers;
                let Measured(layout, size, natural) =
                    measure(&member.ty, rules, is_row_major(qualifiers, row_major), None)?;
                let alignment = natural
                    .max(qualifiers.number("align").or(block_alignment).unwrap_or(1) as usize);
                let offset = qualifiers
                    .number("offset")
                    .map_or(end, |offset| offset as usize)
                    .next_multiple_of(alignment);
                (end, widest) = (offset + size, widest.max(natural));
                fields.push(Field {
                    name: member.name.to_string(),
                    offset,
                    layout,
                });
            }
            Measured(
                Layout::Struct(fields),
                end.next_multiple_of(aggregate(widest)),
                aggregate(widest),
            )
        }
        _ => return None,
    };
    (measured.1 < 1 << 40).then_some(measured)
}
