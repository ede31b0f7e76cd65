//! A buffer as a list of its scalars, vectors and matrices.
//!
//! A buffer may have millions, so any one is found by arithmetic, without visiting those before it.

use crate::model::{Field, Layout};

pub struct Members<'a> {
    pub layout: &'a Layout,
    pub bytes: usize,
}

pub struct Member<'a> {
    pub path: String,
    pub offset: usize,
    pub layout: &'a Layout,
}

impl<'a> Members<'a> {
    pub fn count(&self) -> usize {
        self.count_in(self.layout)
    }

    fn count_in(&self, layout: &Layout) -> usize {
        match layout {
            Layout::Leaf(_) => 1,
            Layout::Array { element, len, .. } => {
                let unsized_len = || self.layout.tail().map_or(0, |tail| tail.len(self.bytes));
                len.unwrap_or_else(unsized_len)
                    .saturating_mul(self.count_in(element))
            }
            Layout::Struct(fields) => fields
                .iter()
                .map(|field| self.count_in(&field.layout))
                .sum(),
        }
    }

    /// The field that has the member `index`, and that member's index within it.
    fn field_holding(&self, fields: &'a [Field], mut index: usize) -> Option<(&'a Field, usize)> {
        for field in fields {
            match index.checked_sub(self.count_in(&field.layout)) {
                Some(rest) => index = rest,
                None => return Some((field, index)),
            }
        }
        None
    }

    pub fn get(&self, mut index: usize) -> Option<Member<'a>> {
        let mut member = Member {
            path: String::new(),
            offset: 0,
            layout: self.layout,
        };
        loop {
            let (selector, offset, layout) = match member.layout {
                Layout::Leaf(_) => return Some(member),
                Layout::Array {
                    element, stride, ..
                } => {
                    let each = self.count_in(element);
                    let position = index.checked_div(each)?;
                    index %= each;
                    (format!("[{position}]"), position * stride, &**element)
                }
                Layout::Struct(fields) => {
                    let field;
                    (field, index) = self.field_holding(fields, index)?;
                    let dot = if member.path.is_empty() { "" } else { "." };
                    (format!("{dot}{}", field.name), field.offset, &field.layout)
                }
            };
            member = Member {
                path: member.path + &selector,
                offset: member.offset + offset,
                layout,
            };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Leaf, Numeric, Scalar};

    #[test]
    fn members_are_named_and_placed_as_the_shader_has_them() {
        let field = |name: &str, offset, layout| Field {
            name: name.into(),
            offset,
            layout,
        };
        let vector = |rows| Layout::Leaf(Leaf::tight(Numeric::vector(Scalar::Float, rows)));
        let item = Layout::Struct(vec![
            field("position", 0, vector(3)),
            field("mass", 12, vector(1)),
        ]);
        let items = Layout::Array {
            element: item.into(),
            len: None,
            stride: 16,
        };
        let layout = Layout::Struct(vec![field("time", 0, vector(1)), field("items", 16, items)]);
        let members = Members {
            layout: &layout,
            bytes: 48,
        };
        let all: Vec<_> = (0..9)
            .map_while(|index| members.get(index))
            .map(|found| format!("{} {}", found.path, found.offset))
            .collect();
        assert_eq!(
            all,
            [
                "time 0",
                "items[0].position 16",
                "items[0].mass 28",
                "items[1].position 32",
                "items[1].mass 44"
            ]
        );
        assert_eq!(members.count(), all.len());
    }
}
