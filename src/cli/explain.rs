//! `glassay explain`: prints the manual's section on one kind of finding.
//!
//! docs/findings.md is the only source. A code's section is what stands under the heading of its
//! name, and may have only paragraphs and blocks of code.

use anstyle::Style;
use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};

use super::console::Console;
use super::exit::Exit;
use crate::model::Code;
use crate::model::words::joined;
use crate::report::terminal::{BAD, FAINT, GOOD, paint};

const MANUAL: &str = include_str!("../../docs/findings.md");
const WIDTH: usize = 80;

/// Say what a finding means, with an example and its fix
#[derive(Args)]
#[command(after_help = "Example:\n  glassay explain divergent-barrier")]
pub struct Explain {
    /// What stands in a finding's brackets [default: list them all]
    #[arg(value_parser = codes(), hide_possible_values = true)]
    code: Option<Code>,
}

fn codes() -> impl TypedValueParser<Value = Code> {
    PossibleValuesParser::new(Code::NAMED.iter().map(|(name, _)| *name))
        .try_map(|name| name.parse::<Code>())
}

impl Explain {
    pub fn execute(self) -> Exit {
        Console::Stdout.say(match self.code {
            Some(code) => format!(
                "{}\n\n{}",
                paint(Style::new().bold(), code),
                joined(blocks(code), "\n\n")
            ),
            None => list(),
        });
        Exit::Success
    }
}

/// Each code with the sentence that defines it, which follows the one that gives its level.
fn list() -> String {
    let mut codes = Code::NAMED.to_vec();
    codes.sort();
    let entry = |(name, code): (&str, Code)| {
        let opening = blocks(code)
            .into_iter()
            .next()
            .unwrap_or_default()
            .replace('\n', " ");
        let definition = opening
            .split(". ")
            .nth(1)
            .unwrap_or_default()
            .trim_end_matches('.');
        let heading = paint(Style::new().bold(), name);
        format!(
            "{heading} ({})\n{}",
            code.level(),
            wrapped(&format!("{definition}."), "    ")
        )
    };
    let entries = joined(codes.into_iter().map(entry), "\n");
    format!("{entries}\n\nFor an example and its fix: glassay explain CODE")
}

/// The paragraphs and the code of a section, as text for a terminal.
fn blocks(code: Code) -> Vec<String> {
    let is_heading = |event: &Event| matches!(event, Event::Start(Tag::Heading { .. }));
    let mut events = Parser::new(MANUAL);
    while events.any(|event| is_heading(&event)) {
        if events.next() == Some(Event::Text(code.name().into())) {
            break;
        }
    }
    let (mut blocks, mut text, mut target) = (Vec::new(), String::new(), String::new());
    for event in events.take_while(|event| !is_heading(event)) {
        match event {
            Event::Text(words) => text += &words,
            Event::Code(words) => text += &format!("`{words}`"),
            Event::SoftBreak => text.push(' '),
            Event::Start(Tag::Link { dest_url, .. }) => target = dest_url.into_string(),
            Event::End(TagEnd::Link) => {
                let page = if target.starts_with('#') {
                    "findings.md"
                } else {
                    ""
                };
                text += &format!(" (docs/{page}{target})");
            }
            Event::End(TagEnd::Paragraph) => blocks.push(wrapped(&std::mem::take(&mut text), "")),
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(language))) => {
                target = language.into_string()
            }
            Event::End(TagEnd::CodeBlock) => {
                blocks.push(listing(&target, &std::mem::take(&mut text)))
            }
            _ => {}
        }
    }
    blocks
}

fn listing(language: &str, code: &str) -> String {
    let caption = match language {
        "glsl" => Some("// example.comp"),
        "toml" => Some("# example.case.toml"),
        _ => None,
    };
    let coloured = |line: &str| match (language, line.chars().next()) {
        ("diff", Some('-')) => paint(BAD, line),
        ("diff", Some('+')) => paint(GOOD, line),
        _ => line.to_owned(),
    };
    let lines = caption
        .map(|caption| paint(FAINT, caption))
        .into_iter()
        .chain(code.lines().map(coloured));
    joined(
        lines.map(|line| format!("    {line}").trim_end().to_owned()),
        "\n",
    )
}

fn wrapped(text: &str, indent: &str) -> String {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        match lines.last_mut() {
            Some(line) if line.chars().count() + word.chars().count() < WIDTH => {
                *line += &format!(" {word}")
            }
            _ => lines.push(format!("{indent}{word}")),
        }
    }
    lines.join("\n")
}
