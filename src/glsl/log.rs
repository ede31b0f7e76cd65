//! Reads a driver's compile or link log, and leads each of its lines back to the user's source.

use super::hints;
use super::program::Source;
use super::rendered::Rendered;
use super::token::Span;
use super::unit::Unit;
use crate::model::Place;
use crate::model::words::counted;

/// Errors that are spelt out. The rest are counted.
const SHOWN: usize = 5;

/// What marks the warnings that drivers also give for correct shaders. A log has no other means
/// to tell its entries apart.
const UNRELIABLE: [&str; 4] = [
    // Mesa and NVIDIA guess at unset variables without following loops, calls or conditions.
    // The sanitizer's `uninit-value` knows.
    "used uninitialized",
    "C7050",
    // Mesa doubts `index & 1` for a `uint`, which GLSL has allowed since 4.00.
    "some implementations may not support implicit int -> uint",
    // NVIDIA doubts a version that it goes on to compile.
    "C7568",
];

/// One line of a log.
#[derive(Debug, PartialEq)]
struct Entry<'a> {
    /// 0 where the driver gives none.
    line: usize,
    column: Option<usize>,
    text: &'a str,
    is_warning: bool,
}

impl<'a> Entry<'a> {
    /// Reads Mesa's `0:10(48): …`, NVIDIA's `0(10) : …`, and glslang's `ERROR: 0:10: …`.
    fn read(whole: &'a str) -> Self {
        let rest = whole
            .trim_start_matches("ERROR: ")
            .trim_start_matches("WARNING: ");
        let text = rest.trim_start_matches(|c: char| c.is_ascii_digit() || "():".contains(c));
        let position = rest[..rest.len() - text.len()].split(['(', ')', ':']);
        // The first number is that of the source string.
        let mut numbers = position.filter_map(|number| number.parse().ok()).skip(1);
        let text = text.trim_start_matches([' ', ':']);
        Self {
            line: numbers.next().unwrap_or(0),
            column: numbers.next(),
            text,
            is_warning: whole.starts_with("WARNING")
                || text
                    .trim_start_matches("preprocessor ")
                    .starts_with("warning"),
        }
    }

    fn all(log: &'a str) -> impl Iterator<Item = Self> {
        log.lines()
            .filter(|line| !line.trim().is_empty())
            .map(Self::read)
    }

    fn origin(&self, rendered: &Rendered) -> Option<Span> {
        rendered.origin(self.line, self.column)
    }
}

/// The errors in the log of `rendered`, which the driver refused, and what glassay can add.
pub fn explain(source: &Source, rendered: &Rendered, log: &str) -> String {
    let Source { unit, faults, .. } = source;
    let errors: Vec<Entry> = Entry::all(log).filter(|entry| !entry.is_warning).collect();
    let place_of = |entry: &Entry| Some(unit.sources.place(entry.origin(rendered)?));
    let mut parts = Vec::new();
    for entry in errors.iter().take(SHOWN) {
        parts.push(match place_of(entry) {
            Some(place) => quoted(entry.text, &place),
            None => entry.text.to_owned(),
        });
    }
    if errors.len() > SHOWN {
        let more = counted(errors.len() - SHOWN, "more line");
        parts.push(format!("and {more} of the driver's log"));
    }
    match (hints::foreign_text(unit), faults.first()) {
        (Some(hint), _) => parts.push(hint),
        (None, Some((place, fault))) => {
            let note = format!("note: glassay finds that {fault}");
            let mut shown = errors.iter().take(SHOWN).filter_map(place_of);
            let is_shown = shown.any(|at| (&at.file, at.line) == (&place.file, place.line));
            parts.push(if is_shown { note } else { quoted(&note, place) });
        }
        (None, None) => {}
    }
    parts.join("\n")
}

fn quoted(text: &str, place: &Place) -> String {
    format!("{text}\n{}--> {place}\n{}", place.gutter(), place.quote())
}

/// The warnings worth passing on in the log of `rendered`, which the driver accepted.
pub fn warnings(source: &Source, rendered: &Rendered, log: &str) -> Vec<(Option<Place>, String)> {
    let is_reliable = |entry: &Entry| !UNRELIABLE.iter().any(|mark| entry.text.contains(mark));
    let entries = Entry::all(log).filter(|entry| entry.is_warning && is_reliable(entry));
    let mut warnings = Vec::new();
    for entry in entries {
        let span = entry.origin(rendered);
        let is_noise =
            |span| is_optional_extension(&source.unit, span) || is_print(&source.unit, span);
        if !span.is_some_and(is_noise) {
            let place = span.map(|span| source.unit.sources.place(span));
            warnings.push((place, entry.text.to_owned()));
        }
    }
    warnings
}

/// The driver is given a `GLASSAY_PRINTF` as a list of values with no effect, which is no fault of
/// the user's.
fn is_print(unit: &Unit, line: Span) -> bool {
    let statements = unit.tokens.split_inclusive(|token| token.is(";"));
    let mut prints =
        statements.flat_map(|all| all.iter().skip_while(|token| !token.is("GLASSAY_PRINTF")));
    prints.any(|token| (token.span.file, token.span.line) == (line.file, line.line))
}

/// Whether the line enables an extension that the shader also tests for, and so can do without.
fn is_optional_extension(unit: &Unit, line: Span) -> bool {
    unit.directives.iter().any(|directive| {
        let is_tested = |(name, _): (&str, _)| unit.tested_macros.contains(name);
        (directive.span.file, directive.span.line) == (line.file, line.line)
            && directive.extension().is_some_and(is_tested)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_vendors_log_line_is_read() {
        for (whole, line, column, text, is_warning) in [
            (
                "3:10(48): error: `x' undeclared",
                10,
                Some(48),
                "error: `x' undeclared",
                false,
            ),
            (
                "0:2(9): preprocessor warning: odd",
                2,
                Some(9),
                "preprocessor warning: odd",
                true,
            ),
            (
                "3(10) : error C1503: undefined",
                10,
                None,
                "error C1503: undefined",
                false,
            ),
            (
                "0(4) : warning C7011: cast",
                4,
                None,
                "warning C7011: cast",
                true,
            ),
            (
                "ERROR: 0:7: 'x' : undeclared",
                7,
                None,
                "'x' : undeclared",
                false,
            ),
            ("WARNING: 0:7: 'x' : odd", 7, None, "'x' : odd", true),
            ("error: no main", 0, None, "error: no main", false),
        ] {
            assert_eq!(
                Entry::read(whole),
                Entry {
                    line,
                    column,
                    text,
                    is_warning
                }
            );
        }
    }
}
