//! Draws a finding as a compiler would, with annotate-snippets.
//!
//! That crate quotes from a file's text, but a place holds only its own line. So the marked lines
//! of one file are set at their true line numbers in an otherwise empty text, which is folded away.

use annotate_snippets::{AnnotationKind, Element, Origin, Renderer, Snippet};

use super::place::Excerpt;
use super::{Code, Level, Place};

/// A place to point at, and what happens there.
#[derive(Clone, Copy)]
pub struct Mark<'a> {
    pub place: &'a Place,
    pub label: Option<&'a str>,
}

pub struct Diagnostic<'a> {
    pub level: Level,
    pub code: Code,
    pub message: &'a str,
    /// The first is the fault's own place.
    pub marks: Vec<Mark<'a>>,
    pub notes: Vec<String>,
    pub help: Option<&'a str>,
}

impl Diagnostic<'_> {
    pub fn draw(&self, renderer: &Renderer) -> String {
        use annotate_snippets::Level as Style;
        let style = match self.level {
            Level::Warning => Style::WARNING,
            Level::Error => Style::ERROR,
        };
        let notes = self
            .notes
            .iter()
            .map(|note| Style::NOTE.no_name().message(note));
        let help = self.help.map(|help| Style::HELP.message(help));
        let report = style
            .primary_title(self.message)
            .id(self.code.name())
            .elements(quotations(&self.marks).iter().map(Quotation::element))
            .elements(notes)
            .elements(help);
        renderer.render(&[report])
    }
}

/// Marks that are drawn together, under one file name. There is at least one.
struct Quotation<'a>(Vec<(AnnotationKind, Mark<'a>)>);

fn quotations<'a>(marks: &[Mark<'a>]) -> Vec<Quotation<'a>> {
    let mut quotations: Vec<Quotation> = Vec::new();
    for (index, &mark) in marks.iter().enumerate() {
        let kind = match index {
            0 => AnnotationKind::Primary,
            _ => AnnotationKind::Context,
        };
        match quotations
            .iter_mut()
            .find(|other| other.can_hold(mark.place))
        {
            Some(quotation) => quotation.0.push((kind, mark)),
            None => quotations.push(Quotation(vec![(kind, mark)])),
        }
    }
    quotations
}

impl<'a> Quotation<'a> {
    /// Two marks far apart on one long line keep different parts of it, and cannot share it.
    fn can_hold(&self, place: &Place) -> bool {
        self.0.iter().all(|(_, Mark { place: held, .. })| {
            let (Some(ours), Some(theirs)) = (&held.excerpt, &place.excerpt) else {
                return false;
            };
            held.file == place.file && (held.line != place.line || ours.line().0 == theirs.line().0)
        })
    }

    fn element(&self) -> Element<'a> {
        let first = self.0[0].1.place;
        let path = first.file.display().to_string();
        if first.excerpt.is_none() {
            return Origin::path(path).line(first.line as usize).into();
        }

        let mut in_order = self.0.clone();
        in_order.sort_by_key(|(_, mark)| mark.place.line);
        let first_line = in_order[0].1.place.line;
        let mut source = String::new();
        let mut annotations = Vec::new();
        // The number of the last line in `source`, and the byte at which it starts.
        let (mut line, mut line_start) = (first_line, 0);
        for (kind, Mark { place, label }) in in_order {
            let Some((text, marked)) = place.excerpt.as_ref().map(Excerpt::line) else {
                continue;
            };
            if place.line > line {
                source += &line_breaks(place.line - line);
                (line, line_start) = (place.line, source.len());
            }
            source.replace_range(line_start.., &text);
            let span = line_start + marked.start..line_start + marked.end;
            annotations.push(kind.span(span).label(label));
        }
        Snippet::source(source)
            .path(path)
            .line_start(first_line as usize)
            .annotations(annotations)
            .into()
    }
}

/// What leads from the end of one line to the start of the line `count` below it.
fn line_breaks(count: u32) -> String {
    match count {
        // A single line between two marks is shown, not folded, and must not pass for an empty one.
        2 => "\n...\n".to_owned(),
        _ => "\n".repeat(count as usize),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// A place whose marked part stands between `«` and `»`.
    fn place(file: &str, line: u32, text: &str) -> Place {
        let (before, rest) = text.split_once('«').unwrap();
        let (marked, after) = rest.split_once('»').unwrap();
        Place {
            excerpt: Some(Excerpt::new(before, marked, after)),
            ..Place::new(file, line)
        }
    }

    fn drawn(places: &[Place]) -> String {
        let marks = places.iter().zip(["writes", "reads"]);
        let diagnostic = Diagnostic {
            level: Level::Error,
            code: Code::Race,
            message: "they race",
            marks: marks
                .map(|(place, label)| Mark {
                    place,
                    label: Some(label),
                })
                .collect(),
            notes: vec!["a note".into()],
            help: Some("wait"),
        };
        diagnostic.draw(&Renderer::plain())
    }

    #[test]
    fn both_parties_stand_in_one_snippet() {
        let write = place("a.comp", 12, "    «s[i]» = 1;");
        let pairs = [
            [write.clone(), place("a.comp", 7, "    x = «s[j]»;")],
            [write.clone(), place("a.comp", 14, "    x = «s[j]»;")],
            [write.clone(), write.clone()],
            [
                place("a.comp", 3, "«s[i]» = s[j];"),
                place("a.comp", 3, "s[i] = «s[j]»;"),
            ],
            [write.clone(), place("b.glsl", 12, "return «s[j]»;")],
            [write.clone(), Place::new("a.case.toml", 4)],
            [Place::new("a.case.toml", 4), write],
        ];
        insta::assert_snapshot!(pairs.map(|pair| drawn(&pair)).join("\n\n"));
    }

    #[test]
    fn carets_and_columns_allow_for_tabs_wide_characters_and_long_lines() {
        let long = "x + ".repeat(500);
        let lines = [
            "\t\t«s[i]» = 1;".to_owned(),
            "/* 影の色 */ «s[i]» = 1;".to_owned(),
            format!("{long}«s[i]» + {long}1;"),
            format!("y = «{long}1»;"),
        ];
        insta::assert_snapshot!(
            lines
                .map(|line| drawn(&[place("a.comp", 1, &line)]))
                .join("\n\n")
        );
    }

    proptest! {
        #![proptest_config(crate::seeded(256))]

        #[test]
        fn any_two_places_can_be_drawn(
            parts in prop::array::uniform6("[ \ta影é\u{301}\r\u{202e}]{0,3}|[ a影\t]{100,300}"),
            lines in prop::array::uniform2(1u32..5),
        ) {
            let [a, b, c, d, e, f] = parts;
            let places = [
                place("a.comp", lines[0], &format!("{a}«{b}»{c}")),
                place("a.comp", lines[1], &format!("{d}«{e}»{f}")),
            ];
            let text = drawn(&places);
            prop_assert!(text.contains("writes") && text.contains("reads"), "{text}");
            prop_assert!(places[0].quote().contains('|'));
        }
    }
}
