//! Words the links of a chain: a marked value, a named constant, and a place in a resource.

use std::collections::BTreeMap;
use std::ops::Range;

use super::replay::Replay;
use crate::device::reference::history::location_bits;
use crate::device::reference::machine::memory::Words;
use crate::device::reference::marks::Mark;
use crate::glsl::ast::VarId;
use crate::glsl::number::Number;
use crate::model::Scalar;
use crate::model::bounds::POISON;
use crate::model::chain::{Link, LinkKind};
use crate::model::element::{Element, Position, one_or_tuple};
use crate::model::words::joined;
use crate::plan::views::Facts;
use crate::sanitize::labels::origins::path;

/// Components of one value that are spelt out.
const SHOWN_COMPONENTS: usize = 16;

/// A marked value, before it is known which of its components matter.
pub fn of_mark(replay: &Replay, number: u32, (group, lane): (u32, usize), time: u32) -> Link {
    let (run, mark) = (&replay.run, &replay.lowered.marks[number as usize]);
    let shader = run.program.shader();
    let file_of = |token: usize| shader.unit.span(&(token..token + 1)).file;
    let main = shader
        .module
        .main()
        .map(|main| file_of(shader.module.functions[main].token));
    Link {
        moment: Some(run.moment),
        invocation: Some(run.grid.global_id(group as usize, lane)),
        place: Some(shader.unit.place(&mark.tokens)),
        mark: Some(number),
        time,
        depth: mark.depth,
        is_in_library: mark.depth > 0 && main != Some(file_of(mark.tokens.start)),
        ..Link::outside(mark.kind, mark.text.clone(), String::new())
    }
}

/// Gives a link the value of these components, and makes its expression select them.
pub fn fill_in(link: &mut Link, mark: &Mark, components: &BTreeMap<u32, Number>) {
    link.value = match mark.kind {
        LinkKind::Unset => "never set".into(),
        _ => show(components.values()),
    };
    let indices = || components.keys().map(|&index| index as usize);
    let is_vector = mark.ty.numeric().is_some_and(|ty| !ty.is_matrix());
    let selection = match components.len() {
        count if mark.ty.scalars().is_none_or(|all| count >= all) => return,
        _ if is_vector => format!(
            ".{}",
            String::from_iter(indices().map(|at| &"xyzw"[at..=at]))
        ),
        1 => joined(indices().map(|index| path(&mark.ty, index)), ""),
        count => return link.expression += &format!(" ({count} of its scalars)"),
    };
    // An operator would bind less tightly than the selection.
    let mut depth = 0;
    let is_compound = link.expression.chars().any(|character| {
        depth += i32::from("([".contains(character)) - i32::from(")]".contains(character));
        depth == 0 && " +-*/%<>=!&|^?".contains(character)
    });
    link.expression = match is_compound {
        true => format!("({}){selection}", link.expression),
        false => format!("{}{selection}", link.expression),
    };
}

pub fn show<'a>(numbers: impl ExactSizeIterator<Item = &'a Number>) -> String {
    let more = (numbers.len() > SHOWN_COMPONENTS).then(|| "…".to_owned());
    let shown = numbers.take(SHOWN_COMPONENTS).map(|number| match number {
        Number::Float(value) => format!("{value:?}"),
        _ => number.scalar().decode(number.bits()).to_string(),
    });
    one_or_tuple(shown.chain(more).collect())
}

pub fn of_constant(replay: &Replay, id: VarId) -> Link {
    let shader = replay.run.program.shader();
    let variable = &shader.module.variables[id];
    let value = show(variable.value.as_deref().unwrap_or_default().iter());
    Link {
        moment: Some(replay.run.moment),
        place: Some(shader.unit.place(&(variable.token..variable.token + 1))),
        ..Link::outside(LinkKind::Constant, variable.name.to_string(), value)
    }
}

/// The channels or the scalar that some bits of a resource belong to.
pub fn element_at(name: &str, facts: &Facts, bits: &Range<u64>) -> Element {
    let location = (bits.start / location_bits(facts)) as usize;
    match facts {
        Facts::Buffer { layout, .. } => {
            let scalar = layout
                .vector_at(4 * location)
                .map_or(Scalar::Uint, |vector| vector.scalar);
            Element::of_scalars(name, layout, vec![(4 * location, scalar)])
        }
        &Facts::Image { shape, .. } => {
            let (level, at) = shape.locate(location);
            let texel = |channels| Element {
                resource: name.to_owned(),
                position: Position::Texel {
                    shape,
                    level,
                    at,
                    channels,
                },
            };
            let overlaps = |channel: &usize| {
                let own = texel(vec![*channel]).bits().remove(0);
                own.start < bits.end && bits.start < own.end
            };
            texel((0..shape.format.channels()).filter(overlaps).collect())
        }
    }
}

/// An element's value in some contents, or `None` if its whole location holds poison.
pub fn value_in(element: &Element, contents: &Words) -> Option<String> {
    let (start, len) = match &element.position {
        Position::Scalars { scalars, .. } => (scalars[0].0, scalars[0].1.bytes()),
        Position::Texel { shape, .. } => {
            let len = shape.format.texel_bytes();
            (element.bits()[0].start as usize / 8 / len * len, len)
        }
    };
    let bytes = contents.bytes(start, len);
    let value = match &element.position {
        _ if bytes.iter().all(|byte| *byte == POISON) => return None,
        Position::Scalars { scalars, .. } => {
            let scalar = scalars[0].1;
            show([Number::from_bits(scalar, scalar.read(&bytes, 0)?)].iter())
        }
        Position::Texel {
            shape, channels, ..
        } => {
            let colour = shape.format.load(&bytes);
            element.show(&Vec::from_iter(
                channels.iter().map(|&channel| colour[channel]),
            ))
        }
    };
    Some(value)
}
