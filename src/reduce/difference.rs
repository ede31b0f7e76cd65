//! Turns a difference between two drivers into an expectation that only one of them meets.
//!
//! With it, the reduced case shows its symptom to someone who has only the wrong driver.

use crate::check::{Comparison, scalar_accepts};
use crate::model::{Contents, Expect, Expected, Layout, Output, Pixels, Value};

/// Names the first texel or member in which `wrong` is too far from `right`.
pub fn telling_expectation(right: &Contents, wrong: &Contents, rules: &Output) -> Option<Expect> {
    let mut expect = match (right, wrong) {
        (Contents::Image(right), Contents::Image(wrong)) => first_texel(right, wrong, rules)?,
        // No one member can be named where they may lie in other places.
        (Contents::Buffer { layout, bytes }, Contents::Buffer { layout: other, .. })
            if rules.any_order || layout != other =>
        {
            let mut whole = Expect::new(&rules.name, Expected::Values(layout.unpack(bytes, 0)));
            whole.any_order = rules.any_order;
            whole
        }
        (Contents::Buffer { layout, bytes }, Contents::Buffer { bytes: wrong, .. }) => {
            first_member(layout, bytes, wrong, rules)?
        }
        _ => return None,
    };
    expect.tolerance = rules.tolerance;
    Some(expect)
}

fn first_texel(right: &Pixels, wrong: &Pixels, rules: &Output) -> Option<Expect> {
    let comparison = Comparison::new(right.format, rules.tolerance);
    let at = comparison.run(wrong, right)?.first;
    let channel = |value: &f64| {
        if right.format.is_integer() {
            Value::Int(*value as i128)
        } else {
            (*value as f32).into()
        }
    };
    let loaded = right.load(at);
    let colour: Value = loaded[..right.format.channels()]
        .iter()
        .map(channel)
        .collect();
    Some(
        Expect::colour(&rules.name, colour)
            .at(at)
            .level(rules.level),
    )
}

fn first_member(layout: &Layout, right: &[u8], wrong: &[u8], rules: &Output) -> Option<Expect> {
    let mut first = None;
    layout.for_each_scalar(0, right.len(), &mut |offset, scalar| {
        if let Some(right) = scalar.read(right, offset)
            && let Some(wrong) = scalar.read(wrong, offset)
            && !scalar_accepts(rules.tolerance, scalar, wrong, right)
        {
            first.get_or_insert(offset);
        }
    });
    let (path, value) = member_at(layout, right, first?)?;
    Some(Expect::values(&rules.name, [(&*path, value)]))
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
