//! Block layouts by the rules of the GL specification, section 7.6.2.2.
//!
//! Drivers may leave unused members out of reflection, yet a case still names them.

use super::ast::{Storage, Variable};
use super::qualifiers::{MATRIX_ORDERS, Qualifiers};
use super::types::{Len, Member, Type};
use crate::model::{Field, Layout, Leaf, Numeric};

#[derive(Clone, Copy, PartialEq)]
enum Packing {
    Std140,
    Std430,
    /// No padding, for data that GL never lays out where an application can see it.
    Tight,
}

#[derive(Clone, Copy)]
struct Rules {
    packing: Packing,
    row_major: bool,
}

struct Measured {
    layout: Layout,
    size: usize,
    alignment: usize,
}

/// `None` where a size is unknown, or the type holds no data.
pub fn tight(ty: &Type) -> Option<Layout> {
    let rules = Rules {
        packing: Packing::Tight,
        row_major: false,
    };
    Some(rules.measure(ty)?.layout)
}

/// A `shared` or `packed` block gets the tightest standard layout that its kind may have, until
/// the driver says otherwise.
pub fn of_block(block: &Variable) -> Option<Layout> {
    let (members, alignment) = (
        block.ty.innermost().members(),
        block.qualifiers.number("align"),
    );
    Some(Rules::of(block).measure_members(members, alignment)?.layout)
}

/// The first member whose stated offset is not aligned, or overlaps the member before it.
pub fn misplaced_member(block: &Variable) -> Option<&Member> {
    let (rules, layout, mut end) = (Rules::of(block), of_block(block)?, 0);
    for member in block.ty.innermost().members() {
        let measured = rules.within(&member.qualifiers).measure(&member.ty)?;
        let stated = member
            .qualifiers
            .number("offset")
            .map(|offset| offset as usize);
        if stated.is_some_and(|offset| offset < end || offset % measured.alignment != 0) {
            return Some(member);
        }
        end = layout.field(&member.name)?.offset + measured.size;
    }
    None
}

impl Rules {
    fn of(block: &Variable) -> Self {
        let packing = match block.qualifiers.packing() {
            Some("std140") => Packing::Std140,
            Some("std430") => Packing::Std430,
            _ if block.storage == Storage::Buffer => Packing::Std430,
            _ => Packing::Std140,
        };
        let row_major = false;
        Self { packing, row_major }.within(&block.qualifiers)
    }

    /// The rules inside something with these qualifiers.
    fn within(self, qualifiers: &Qualifiers) -> Self {
        let order = qualifiers.last_of(&MATRIX_ORDERS);
        let row_major = order.map_or(self.row_major, |order| order == "row_major");
        Self { row_major, ..self }
    }

    /// The alignment of an array, a matrix or a struct whose parts have this alignment.
    fn aggregate(self, alignment: usize) -> usize {
        match self.packing {
            Packing::Std140 => alignment.next_multiple_of(16),
            _ => alignment,
        }
    }

    fn measure(self, ty: &Type) -> Option<Measured> {
        let measured = match ty {
            Type::Numeric(ty) => self.measure_numeric(*ty),
            Type::Array(element, len) => self.measure_array(element, *len)?,
            Type::Struct(body) => self.measure_members(&body.members, None)?,
            _ => return None,
        };
        (measured.size < 1 << 40).then_some(measured)
    }

    fn measure_numeric(self, ty: Numeric) -> Measured {
        // A vector of three is aligned as one of four.
        let vector_alignment = |len: usize| len.next_power_of_two() * ty.scalar.bytes();
        let is_tight = self.packing == Packing::Tight;
        if is_tight || !ty.is_matrix() {
            return Measured {
                layout: Layout::Leaf(Leaf::tight(ty)),
                size: ty.components() * ty.scalar.bytes(),
                alignment: if is_tight {
                    1
                } else {
                    vector_alignment(ty.rows)
                },
            };
        }
        let (vectors, len) = match self.row_major {
            true => (ty.rows, ty.columns),
            false => (ty.columns, ty.rows),
        };
        let stride = self.aggregate(vector_alignment(len));
        Measured {
            layout: Layout::Leaf(Leaf::new(ty, stride, self.row_major)),
            size: vectors * stride,
            alignment: stride,
        }
    }

    fn measure_array(self, element: &Type, len: Len) -> Option<Measured> {
        let element = self.measure(element)?;
        let alignment = self.aggregate(element.alignment);
        let stride = element.size.next_multiple_of(alignment);
        let len = match len {
            Len::Known(len) => Some(len),
            Len::Open => None,
            Len::Unknown => return None,
        };
        let element = Box::new(element.layout);
        Some(Measured {
            layout: Layout::Array {
                element,
                len,
                stride,
            },
            size: stride.checked_mul(len.unwrap_or(0))?,
            alignment,
        })
    }

    fn measure_members(self, members: &[Member], block_alignment: Option<u32>) -> Option<Measured> {
        let (mut fields, mut end, mut widest) = (Vec::new(), 0, 1);
        // A struct of uniforms may hold samplers beside its data.
        for member in members.iter().filter(|member| !member.ty.is_opaque()) {
            let qualifiers = &member.qualifiers;
            let measured = self.within(qualifiers).measure(&member.ty)?;
            let stated_alignment = qualifiers.number("align").or(block_alignment).unwrap_or(1);
            let start = qualifiers
                .number("offset")
                .map_or(end, |offset| offset as usize);
            let offset = start.next_multiple_of(measured.alignment.max(stated_alignment as usize));
            end = offset + measured.size;
            widest = widest.max(measured.alignment);
            fields.push(Field {
                name: member.name.to_string(),
                offset,
                layout: measured.layout,
            });
        }
        let alignment = self.aggregate(widest);
        Some(Measured {
            layout: Layout::Struct(fields),
            size: end.next_multiple_of(alignment),
            alignment,
        })
    }
}
