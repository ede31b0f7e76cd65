//! Finds the part of another resource that `equals` and `permutation_of` compare a result with.

use crate::model::interface::root_of;
use crate::model::words::joined;
use crate::model::{Expect, Expected, Layout, Other, Result, Shape, invalid};
use crate::plan::views::Facts;

/// The same expectation, turned to the other resource, so that it selects the part of that.
pub fn turned(expect: &Expect, other: &Other, own: &Facts, theirs: &Facts) -> Result<Expect> {
    let name = &other.resource;
    let mut turned = Expect {
        resource: name.clone(),
        expected: Expected::Equals(Other::new(&expect.resource)),
        ..expect.clone()
    };
    match (own, theirs) {
        (Facts::Image { .. }, Facts::Image { shape, .. }) => {
            turned.level = other
                .level
                .unwrap_or(if shape.levels > 1 { expect.level } else { 0 });
            turned.layer = other.layer.or(expect.layer.filter(|_| has_layers(shape)));
        }
        (Facts::Buffer { layout: own, .. }, Facts::Buffer { layout, .. }) => {
            turned.member = match &other.member {
                Some(stated) => Some(stated.clone()),
                None => like_member(expect.member.as_deref(), own, layout, name)?,
            };
        }
        (Facts::Image { .. }, _) => return Err(invalid!("`{name}` is a buffer, not an image")),
        (Facts::Buffer { .. }, _) => return Err(invalid!("`{name}` is an image, not a buffer")),
    }
    Ok(turned)
}

fn has_layers(shape: &Shape) -> bool {
    shape.size[shape.kind.layer_axis()] > 1
}

/// The member of that name in the other block, or else the only one that it has.
fn like_member(
    member: Option<&str>,
    own: &Layout,
    theirs: &Layout,
    name: &str,
) -> Result<Option<String>> {
    let path = match (member, own.fields()) {
        (Some(path), _) => path,
        (None, [only]) => &only.name,
        (None, _) => return Ok(None),
    };
    match theirs.fields() {
        _ if theirs.member(path).is_ok() => Ok(Some(path.to_owned())),
        [only] => {
            let renamed = format!("{}{}", only.name, &path[root_of(path).len()..]);
            Ok(theirs.member(&renamed).is_ok().then_some(renamed))
        }
        fields => Err(invalid!(
            "`{name}` has no `{path}`; name one of `{}` with \
             {{ buffer = \"{name}\", member = … }}",
            joined(fields.iter().map(|field| &field.name), "`, `")
        )),
    }
}
