//! An expectation that one driver's output meets and the other's does not.

use crate::check::{Comparison, scalar_accepts};
use crate::model::{Contents, Expect, Expected, Layout, Output, Value};

/// Names the first texel or member in which `wrong` is too far from `right`.
pub fn witness(right: &Contents, wrong: &Contents, rules: &Output) -> Option<Expect> {
    let expect = match (right, wrong) {
        (Contents::Image(right), Contents::Image(wrong)) => {
            let at = Comparison::new(right.format, rules.tolerance)
                .run(wrong, right)?
                .first;
            let channel = |value: &f64| {
                if right.format.is_integer() {
                    Value::Int(*value as i128)
                } else {
                    (*value as f32).into()
                }
            };
            let colour: Value = right.load(at)[..right.format.channels()]
                .iter()
                .map(channel)
                .collect();
            Expect::colour(&rules.name, colour)
                .at(at)
                .level(rules.level)
        }
        (Contents::Buffer { layout, bytes }, Contents::Buffer { layout: other, .. })
            if rules.any_order || layout != other =>
        {
            let whole = Expect::new(&rules.name, Expected::Values(layout.unpack(bytes, 0)));
            Expect {
                any_order: rules.any_order,
                ..whole
            }
        }
        (Contents::Buffer { layout, bytes }, Contents::Buffer { bytes: wrong, .. }) => {
            let mut first = None;
            layout.for_each_scalar(0, bytes.len(), &mut |offset, scalar| {
                let pair = scalar.read(wrong, offset).zip(scalar.read(bytes, offset));
                if pair.is_some_and(|(wrong, right)| {
                    !scalar_accepts(rules.tolerance, scalar, wrong, right)
                }) {
                    first.get_or_insert(offset);
                }
            });
            let (path, value) = member_at(layout, bytes, first?)?;
            Expect::values(&rules.name, [(&*path, value)])
        }
        _ => return None,
    };
    Some(Expect {
        tolerance: rules.tolerance,
        ..expect
    })
}

/// The whole scalar, vector or matrix that `offset` lies in.
fn member_at(layout: &Layout, bytes: &[u8], offset: usize) -> Option<(String, Value)> {
    let mut path = layout.describe(offset);
    loop {
        if let Some((start, member)) = layout.resolve(&path) {
            return Some((path, member.unpack(bytes, start)));
        }
        path.truncate(path.rfind(['.', '['])?);
    }
}
