//! Answers a question about one value of a case.
//!
//! The case has run on its own device, which tells what is wrong and what was found. It now runs
//! on the reference executor, up to the same step, with a history. That is then traced back.

use std::cell::RefCell;
use std::rc::Rc;

use super::runner;
use super::session::Session;
use super::trials;
use crate::device::reference::{History, ReferenceDevice, trace_back};
use crate::model::chain::{Chain, Link, Subject};
use crate::model::element::{Element, Position, Wrong};
use crate::model::interface::root_of;
use crate::model::words::{counted, dimensions, joined};
use crate::model::{
    Action, Api, Case, Class, Code, Contents, Finding, Layout, LinkKind, Outcome, Result, Scalar,
    Settings, Step, Tolerance, invalid,
};
use crate::plan::views::Facts;

/// Runs the case's steps on the reference executor, and leaves its expectations out.
pub fn run_with_history(
    case: &Case,
    settings: &Settings,
    stop_after: Option<u64>,
    depth: u32,
) -> Result<(Session, Rc<RefCell<History>>)> {
    let history = Rc::new(RefCell::new(History::new(depth)));
    let device = ReferenceDevice::keeping(case.api.unwrap_or(Api::Gl), Rc::clone(&history));
    let mut session = trials::session(
        case,
        &device,
        Settings {
            stop_after,
            ..settings.for_trial()
        },
    );
    let mut case = case.clone();
    Step::change_leaves(&mut case.steps, &mut |action| {
        if let Action::Expect(_) = action {
            *action = Action::Each(Vec::new());
        }
    });
    runner::run_steps(&mut session, &case)?;
    Ok((session, history))
}

/// `real` is what the case's own device made of it. `on_driver` reads a level of a resource there.
pub fn explain(
    case: &Case,
    settings: &Settings,
    (subject, depth): (&Subject, u32),
    real: &Outcome,
    on_driver: &mut dyn FnMut(&str, u32) -> Option<Contents>,
) -> Result<Chain> {
    let (subject, wrong) = choose(subject, real)?;
    let stop_after = wrong.map(|wrong| wrong.steps).or(settings.stop_after);
    let (mut session, history) = run_with_history(case, settings, stop_after, depth)?;

    let element = match wrong {
        Some(wrong) => wrong.element.clone(),
        None => locate(&subject, &session)?,
    };
    let values = element.values(&session.read(&element.resource, element.level())?);
    let on_driver = match wrong {
        Some(wrong) => Some(wrong.actual.clone()),
        None => {
            on_driver(&element.resource, element.level()).map(|contents| element.values(&contents))
        }
    };
    let differs = |theirs: &Vec<f64>| !agree(&element, &values, theirs, wrong);
    let neighbour = wrong.and_then(|wrong| wrong.right_neighbour.as_ref());
    let resource = session.resources.id(&element.resource)?;
    let (links, parting) = trace_back(&history.borrow(), resource, &element, neighbour)?;
    Ok(Chain {
        value: element.show(&values),
        expected: wrong.map(|wrong| {
            wrong
                .requirement
                .clone()
                .unwrap_or_else(|| element.show(&wrong.expected))
        }),
        on_driver: on_driver
            .filter(differs)
            .map(|theirs| element.show(&theirs)),
        findings: real
            .findings
            .iter()
            .filter(|finding| lies_on(&links, finding))
            .cloned()
            .collect(),
        element,
        links,
        parting,
    })
}

/// Where no expectation failed, a finding may still point at a texel.
fn choose<'a>(subject: &Subject, real: &'a Outcome) -> Result<(Subject, Option<&'a Wrong>)> {
    let &Subject::Failure(index) = subject else {
        return Ok((subject.clone(), None));
    };
    if let Some(wrong) = real.wrongs.iter().skip(index).flatten().next() {
        return Ok((subject.clone(), Some(wrong)));
    }
    let mut texels = real
        .findings
        .iter()
        .filter_map(|finding| finding.texel.clone());
    if let Some((image, level, at)) = texels.next().filter(|_| index == 0) {
        return Ok((
            Subject::Texel {
                image: Some(image),
                level,
                at,
            },
            None,
        ));
    }
    let state = match real.wrongs.iter().flatten().count() {
        0 => "no expectation found a wrong value".to_owned(),
        count => format!("only {} found a wrong value", counted(count, "expectation")),
    };
    let error = invalid!(
        "{state}; choose one with `--image NAME --at X,Y` or `--buffer NAME --member PATH`"
    );
    Err(error.with_help(Some(real.details().join("\n")).filter(|details| !details.is_empty())))
}

fn locate(subject: &Subject, session: &Session) -> Result<Element> {
    let (given, is_image) = match subject {
        Subject::Texel { image, .. } => (image, true),
        Subject::Member { buffer, .. } => (buffer, false),
        Subject::Failure(_) => unreachable!("a failure comes with its element"),
    };
    let resource = given
        .clone()
        .map_or_else(|| only_changed(session, is_image), Ok)?;
    match (
        subject,
        session.resources.facts(session.resources.id(&resource)?),
    ) {
        (&Subject::Texel { level, at, .. }, &Facts::Image { shape, .. }) => {
            let size = shape.view(level, None)?.size;
            if (0..3).any(|axis| at[axis] >= size[axis]) {
                return Err(invalid!(
                    "`{resource}` is {}, and has no such texel",
                    dimensions(size)
                ));
            }
            let channels = (0..shape.format.channels()).collect();
            Ok(Element {
                resource,
                position: Position::Texel {
                    shape,
                    level,
                    at,
                    channels,
                },
            })
        }
        (Subject::Member { path, .. }, Facts::Buffer { len, layout, .. }) => {
            let scalars = scalars_of(path, layout, *len)
                .map_err(|error| error.about(format!("`{resource}`")))?;
            Ok(Element {
                resource,
                position: Position::Scalars {
                    path: path.clone(),
                    scalars,
                },
            })
        }
        _ if is_image => Err(invalid!(
            "`{resource}` is a buffer; give `--buffer` and `--member`"
        )),
        _ => Err(invalid!(
            "`{resource}` is an image; give `--image` and `--at`"
        )),
    }
}

fn only_changed(session: &Session, is_image: bool) -> Result<String> {
    let resources = &session.resources;
    let is_candidate = |name: &&str| {
        resources.id(name).is_ok_and(|id| {
            resources.made(id).changed
                && matches!(resources.facts(id), Facts::Image { .. }) == is_image
        })
    };
    let (kind, names) = (if is_image { "image" } else { "buffer" }, resources.names());
    match &names.into_iter().filter(is_candidate).collect::<Vec<_>>()[..] {
        [only] => Ok((*only).to_owned()),
        [] => Err(invalid!("no step changes any {kind}")),
        several => Err(invalid!(
            "give `--{kind}`, as one of `{}`",
            joined(several, "`, `")
        )),
    }
}

/// The scalars of a member such as `items[3].position`, or of one component of it.
fn scalars_of(path: &str, layout: &Layout, len: usize) -> Result<Vec<(usize, Scalar)>> {
    const MOST_SCALARS: usize = 64;
    let whole = layout.resolve(path).map(|found| (found, false));
    let in_vector = || Some((layout.resolve(&path[..path.rfind(['.', '['])?])?, true));
    let in_matrix = || {
        Some((
            layout.resolve(&path[..path[..path.rfind('[')?].rfind('[')?])?,
            true,
        ))
    };
    let mut scalars = Vec::new();
    if let Some(((start, member), is_part)) = whole.or_else(in_vector).or_else(in_matrix) {
        member.for_each_scalar(start, len, &mut |offset, scalar| {
            let is_meant = || layout.describe(offset).starts_with(path);
            if scalars.len() <= MOST_SCALARS
                && (!is_part || (matches!(member, Layout::Leaf(_)) && is_meant()))
            {
                scalars.push((offset, scalar));
            }
        });
    }
    match scalars.len() {
        0 => Err(invalid!(
            "it has no member `{path}`; its first is `{}`",
            layout.describe(0)
        )),
        count if count > MOST_SCALARS => Err(invalid!(
            "`{path}` holds many values; name one, such as `{}`",
            layout.describe(scalars[0].0)
        )),
        _ => Ok(scalars),
    }
}

/// Whether a driver's values are the reference's, to within rounding.
fn agree(element: &Element, own: &[f64], theirs: &[f64], wrong: Option<&Wrong>) -> bool {
    let is_near = |index: usize, a: f64, b: f64| {
        let (default, ranks, is_float) = match &element.position {
            Position::Texel {
                shape, channels, ..
            } => {
                let channel = shape.format.channel(channels[index]);
                let [a, b] = [a, b].map(|value| channel.rank(channel.store(value)));
                (
                    Tolerance::of_format(shape.format),
                    a.abs_diff(b),
                    channel.class == Class::Float,
                )
            }
            Position::Scalars { scalars, .. } => (
                Tolerance::of_scalar(scalars[index].1),
                if a == b { 0 } else { u64::MAX },
                true,
            ),
        };
        // Under a tighter tolerance, rounding may be all that is wrong, and must then be told.
        let mut tolerances = wrong
            .and_then(|wrong| wrong.tolerance)
            .into_iter()
            .chain([default]);
        tolerances.all(|tolerance| tolerance.accepts(a, b, ranks, is_float))
    };
    own.iter()
        .zip(theirs)
        .enumerate()
        .all(|(index, (a, b))| is_near(index, *a, *b))
}

/// A finding names only the first invocation that met it, so for most a line must do.
fn lies_on(links: &[Link], finding: &Finding) -> bool {
    let places = finding
        .place
        .iter()
        .chain(finding.other.iter().map(|other| &other.place));
    let lines: Vec<_> = places.map(|place| (&*place.file, place.line)).collect();
    let has_kind = |kind| links.iter().any(|link| link.kind == kind);
    let is_there = |link: &Link| {
        let shows_it = match finding.code {
            Code::ImageBounds | Code::BufferBounds | Code::ArrayBounds => link.is_out_of_range,
            Code::UninitRead => has_kind(LinkKind::Unwritten),
            Code::UninitValue => link.kind == LinkKind::Unset,
            Code::NanStore => link.value.contains("NaN"),
            Code::InfiniteStore => link.value.contains("inf"),
            Code::DriverWarning | Code::InvalidGlsl => false,
            _ => true,
        };
        link.line().is_some_and(|line| lines.contains(&line)) && shows_it
    };
    let is_its_uniform = |link: &Link| {
        let name = finding
            .place
            .as_ref()
            .and_then(|place| place.excerpt.as_ref());
        link.kind == LinkKind::Uniform
            && name.is_some_and(|name| name.marked == root_of(&link.expression))
    };
    match finding.code {
        Code::UnsetUniform => links.iter().any(is_its_uniform),
        _ => links.iter().any(is_there),
    }
}
