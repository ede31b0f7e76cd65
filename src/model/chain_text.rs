//! A chain for people: its source lines with their values, from the store backwards.
//!
//! A line stands once for each step, however often it ran and in however many invocations. That
//! folds loops and long sums. Library functions fold into the values of their calls.

use std::collections::{BTreeSet, HashMap};
use std::fmt::{self, Write};
use std::path::Path;

use super::chain::{Chain, Link, LinkKind, Moment, Parting};
use super::words::{counted, joined, tuple};

/// Lines of source that fit on a screen beside the rest. Beyond that, the deepest calls fold.
const SCREEN_ROWS: usize = 36;
const SOURCE_WIDTH: usize = 56;
const VALUES_WIDTH: usize = 72;
const SHOWN_INPUTS: usize = 4;

/// What is shown that would otherwise be folded.
#[derive(Clone, Copy, Default)]
pub struct Unfolding {
    /// Each run of a line, in each invocation.
    pub loops: bool,
    pub calls: bool,
}

/// One line of the source, with the links that are on it.
struct Row<'a> {
    file: &'a Path,
    line: u32,
    /// Those of the invocation that is nearest to the store, in the order of time.
    own: Vec<&'a Link>,
    invocations: BTreeSet<[u32; 3]>,
}

/// One paragraph of a chain.
pub enum Part<'a> {
    Text(String),
    /// The lines of one dispatch, from the latest back.
    Step(Vec<ShownLine<'a>>),
}

pub struct ShownLine<'a> {
    /// The latest link on it, which has its place, its step and its invocation.
    pub link: &'a Link,
    pub source: String,
    /// Its values, and what else there is to say of it.
    pub remarks: String,
}

impl fmt::Display for Chain {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.text(Unfolding::default()))
    }
}

impl Chain {
    pub(crate) fn text(&self, unfolding: Unfolding) -> String {
        let paragraphs = self.parts(unfolding).into_iter().map(|part| match part {
            Part::Text(text) => text,
            Part::Step(lines) => paragraph(&lines),
        });
        joined(paragraphs, "\n\n")
    }

    pub(crate) fn parts(&self, unfolding: Unfolding) -> Vec<Part<'_>> {
        let mut parts = vec![Part::Text(self.headline())];
        for finding in &self.findings {
            parts.push(Part::Text(format!(
                "A finding lies on the chain, so start there:\n{finding}"
            )));
        }
        parts.extend(self.steps(unfolding));
        let parting = self
            .parting
            .as_ref()
            .map(|parting| self.parting_text(parting));
        parts.extend(
            self.ends(unfolding)
                .into_iter()
                .chain(parting)
                .map(Part::Text),
        );
        parts
    }

    fn headline(&self) -> String {
        let Self { element, value, .. } = self;
        let expected = self
            .expected
            .iter()
            .map(|expected| format!(", expected {expected}"));
        let expected: String = expected.collect();
        let is = element.verb();
        match &self.on_driver {
            None => format!("{element} {is} {value}{expected}"),
            Some(other) => format!(
                "The driver's value differs from the reference executor's, and this chain explains \
                 only the reference's.\n{element} {is} {other} on the driver and {value} on the \
                 reference{expected}"
            ),
        }
    }

    /// A paragraph for each dispatch, from the latest back.
    fn steps(&self, unfolding: Unfolding) -> Vec<Part<'_>> {
        let mut moments: Vec<Moment> = Vec::new();
        for link in self.links.iter().filter(|link| link.place.is_some()) {
            moments.extend(link.moment.filter(|moment| !moments.contains(moment)));
        }
        moments.sort_by_key(|moment| std::cmp::Reverse(moment.steps_before));
        let deepest = self.links.iter().map(|link| link.depth).max().unwrap_or(0);
        let rows_within = |depth: u32| {
            let is_shown =
                |link: &Link| unfolding.calls || (!link.is_in_library && link.depth <= depth);
            moments
                .iter()
                .map(|moment| self.rows(*moment, unfolding, is_shown))
                .collect::<Vec<_>>()
        };
        let fits = |steps: &Vec<Vec<Row>>| {
            let lines = steps.iter().flatten().map(|row| (row.file, row.line));
            lines.collect::<BTreeSet<_>>().len() <= SCREEN_ROWS
        };
        let steps = (1..=deepest)
            .rev()
            .map(rows_within)
            .find(fits)
            .unwrap_or_else(|| rows_within(0));

        let (mut paragraphs, mut shown, mut repeats) = (Vec::new(), BTreeSet::new(), Vec::new());
        for (moment, rows) in moments
            .iter()
            .zip(&steps)
            .filter(|(_, rows)| !rows.is_empty())
        {
            let known = shown.len();
            shown.extend(rows.iter().map(|row| (row.file, row.line)));
            match shown.len() > known || unfolding.loops {
                true => paragraphs.push(Part::Step(shown_lines(rows))),
                false => repeats.push(moment),
            }
        }
        if let Some(earliest) = repeats.last() {
            let count = counted(repeats.len(), "earlier dispatch");
            paragraphs.push(Part::Text(format!(
                "The same lines ran in {count}, back to {earliest}."
            )));
        }
        let lines = self
            .links
            .iter()
            .filter_map(Link::line)
            .collect::<BTreeSet<_>>();
        if lines.len() > shown.len() {
            let count = counted(lines.len() - shown.len(), "line");
            paragraphs.push(Part::Text(format!(
                "Calls hide {count} more; `--unfold calls` shows them."
            )));
        }
        paragraphs
    }

    fn rows(
        &self,
        moment: Moment,
        unfolding: Unfolding,
        is_shown: impl Fn(&Link) -> bool,
    ) -> Vec<Row<'_>> {
        let of_step = self.links.iter().filter(|link| link.moment == Some(moment));
        // The store is shown wherever it is.
        let is_first = |link: &Link| std::ptr::eq(link, &self.links[0]);
        let mut links: Vec<&Link> = of_step
            .filter(|link| is_shown(link) || is_first(link))
            .collect();
        if unfolding.loops {
            links.sort_by_key(|link| (link.invocation, link.time));
        }
        let (mut rows, mut by_line) = (Vec::<Row>::new(), HashMap::new());
        for link in links {
            let Some((file, line)) = link.line() else {
                continue;
            };
            let goes_on = |last: &Row| {
                (last.file, last.line, last.own[0].invocation) == (file, line, link.invocation)
                    && last.own.iter().all(|known| known.mark != link.mark)
            };
            let index = match unfolding.loops {
                true => rows.len() - usize::from(rows.last().is_some_and(goes_on)),
                false => *by_line.entry((file, line)).or_insert(rows.len()),
            };
            if index == rows.len() {
                rows.push(Row {
                    file,
                    line,
                    own: Vec::new(),
                    invocations: BTreeSet::new(),
                });
            }
            let row = &mut rows[index];
            row.invocations.extend(link.invocation);
            if row
                .own
                .first()
                .is_none_or(|first| first.invocation == link.invocation)
            {
                row.own.push(link);
            }
        }
        rows.iter_mut()
            .for_each(|row| row.own.sort_by_key(|link| link.time));
        // Within a loop, the lines of one turn then stand in the reverse of their order.
        rows.sort_by_key(|row| {
            let first = row
                .own
                .iter()
                .find(|link| is_result(link))
                .unwrap_or(&row.own[0]);
            std::cmp::Reverse((first.time, row.line))
        });
        rows
    }

    /// The links outside any shader: inputs, what nothing wrote, and cuts.
    fn ends(&self, unfolding: Unfolding) -> Option<String> {
        let mut lines = Vec::new();
        for kind in [LinkKind::Unwritten, LinkKind::Input, LinkKind::Cut] {
            let ends = self
                .links
                .iter()
                .filter(|link| link.kind == kind && link.place.is_none());
            let ends: Vec<&Link> = ends.collect();
            let most = match kind {
                _ if unfolding.loops => ends.len(),
                LinkKind::Cut => 1,
                _ => SHOWN_INPUTS,
            };
            for link in ends.iter().take(most) {
                let note = link.note.as_deref().unwrap_or_default();
                lines.push(match link.value.is_empty() {
                    true => format!("{}: {note}", link.expression),
                    false => format!("{} = {}: {note}", link.expression, link.value),
                });
            }
            if ends.len() > most {
                lines.push(format!("  and {} more like it", ends.len() - most));
            }
        }
        (!lines.is_empty()).then(|| lines.join("\n"))
    }

    fn parting_text(&self, Parting { neighbour, at }: &Parting) -> String {
        let is = neighbour.verb();
        let Some((index, theirs)) = at else {
            return format!("Beside it, {neighbour} {is} right, by the same lines and branches.");
        };
        let Link {
            place,
            expression,
            value,
            ..
        } = &self.links[*index];
        let place = joined(place, "");
        let difference = match theirs {
            Some(theirs) => format!("`{expression}` is {value} here, and {theirs} there"),
            None => format!("that one does not depend on `{expression}`"),
        };
        format!("Beside it, {neighbour} {is} right. The two first part at {place}: {difference}.")
    }
}

fn shown_lines<'a>(rows: &[Row<'a>]) -> Vec<ShownLine<'a>> {
    let invocation = rows[0].own[0].invocation;
    let shown = |row: &Row<'a>| {
        let mut remarks = vec![values(row)];
        let own = row.own[0].invocation.filter(|own| Some(*own) != invocation);
        remarks.extend(own.map(|own| format!("in {}", tuple(own))));
        if row.invocations.len() > 1 {
            remarks.push(format!(
                "{} too",
                counted(row.invocations.len() - 1, "other invocation")
            ));
        }
        remarks.extend(BTreeSet::from_iter(
            row.own.iter().filter_map(|link| link.note.clone()),
        ));
        ShownLine {
            link: row.own[row.own.len() - 1],
            source: source(row),
            remarks: remarks.join("; "),
        }
    };
    rows.iter().map(shown).collect()
}

impl ShownLine<'_> {
    /// What heads the lines of a dispatch, if this is the first.
    pub fn heading(&self) -> String {
        let Link {
            moment, invocation, ..
        } = self.link;
        format!(
            "{}, invocation {}",
            joined(moment, ""),
            joined(invocation.map(tuple), "")
        )
    }
}

fn paragraph(lines: &[ShownLine]) -> String {
    let mut text = lines[0].heading();
    let lengths = lines.iter().map(|line| line.source.chars().count());
    let width = lengths
        .filter(|length| *length <= SOURCE_WIDTH)
        .max()
        .unwrap_or(0);
    let mut last_file = None;
    for ShownLine {
        link,
        source,
        remarks,
    } in lines
    {
        let Some((file, number)) = link.line() else {
            continue;
        };
        if last_file.replace(file) != Some(file) {
            let _ = write!(text, "\n  --> {}", file.display());
        }
        let _ = write!(text, "\n{number:>4} | {source:width$}");
        // The values of a long line go beneath it.
        if source.chars().count() > width {
            let _ = write!(text, "\n     | {:width$}", "");
        }
        let _ = write!(text, "  {remarks}");
    }
    text
}

fn source(row: &Row) -> String {
    let excerpt = row.own[0]
        .place
        .as_ref()
        .and_then(|place| place.excerpt.as_ref());
    let line = excerpt.map(|line| [line.before.as_str(), &line.marked, &line.after].concat());
    line.unwrap_or_default().trim().replace('\t', " ")
}

fn is_result(link: &Link) -> bool {
    use LinkKind::{Assignment, Branch, Constant, Store, Unset};
    matches!(link.kind, Store | Assignment | Branch | Constant | Unset)
}

/// What the line came to, and then as many of its ingredients as there is room for.
fn values(row: &Row) -> String {
    let mut by_expression: Vec<(&Link, Vec<&str>)> = Vec::new();
    for link in &row.own {
        match by_expression
            .iter_mut()
            .find(|(first, _)| first.expression == link.expression)
        {
            Some((_, values)) => values.push(&link.value),
            None => by_expression.push((link, vec![&link.value])),
        }
    }
    // Inputs tell more than the operations on them, and the heading has the ids.
    by_expression.sort_by_key(|(link, _)| match link.kind {
        _ if is_result(link) => 0,
        LinkKind::Operation => 2,
        LinkKind::Argument | LinkKind::Id => 3,
        _ => 1,
    });
    let mut shown: Vec<(String, &Vec<&str>)> = Vec::new();
    for (link, values) in &by_expression {
        let text = format!("{} = {}", shortened(&link.expression), series(values));
        let used: usize = shown.iter().map(|(text, _)| text.chars().count() + 2).sum();
        // The right side of an assignment would only repeat its value. A uniform is shown
        // regardless, since a gain of zero is the cause of a zero, and stands nowhere else.
        let is_repeat = !is_result(link)
            && link.kind != LinkKind::Uniform
            && shown.iter().any(|(_, known)| *known == values);
        if shown.is_empty() || (!is_repeat && used + text.chars().count() <= VALUES_WIDTH) {
            shown.push((text, values));
        }
    }
    joined(shown.iter().map(|(text, _)| text), ", ")
}

/// Its line stands beside it, so its start and the components that it ends with will do.
fn shortened(expression: &str) -> String {
    const START: usize = 24;
    let end = expression.rfind(')').map_or("", |last| &expression[last..]);
    let start: String = expression.chars().take(START).collect();
    match expression.chars().count() > START + 12 && end.len() < 12 {
        true => format!("{start}…{end}"),
        false => expression.to_owned(),
    }
}

/// The values that one expression had, in turn.
fn series(values: &[&str]) -> String {
    let (first, last, count) = (values[0], values[values.len() - 1], values.len());
    match values {
        [_] => first.to_owned(),
        _ if values.iter().all(|value| *value == first) => format!("{first} ({count} times)"),
        [_, _] => format!("{first}, then {last}"),
        _ => format!("{first} … {last} ({count} times)"),
    }
}
