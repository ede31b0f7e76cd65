//! Reads `NAME.case.toml`. docs/case-files.md describes the format.
//!
//! The file is walked by hand and not through serde, so that each refusal has its line and the
//! nearest valid name. Resources are read first, so that every name in a step can be checked as it
//! is read.

mod declared;
mod dispatch;
mod document;
mod expect;
mod inherited;
mod keys;
mod known_failure;
mod ramps;
mod resources;
mod sampling;
#[cfg(feature = "cli")]
mod schema;
mod shader;
mod steps;
mod sweep;
mod transfers;
#[cfg(feature = "cli")]
mod value;

use std::collections::BTreeSet;
use std::path::Path;

use declared::{Declared, ResourceKind};
use document::{Document, Node, Table};
use inherited::Inherited;

#[cfg(feature = "cli")]
pub use schema::schema;
use toml::de::DeTable;

#[cfg(feature = "cli")]
pub use value::parse_value;

use crate::model::driver::version_number;
use crate::model::words::{choose, suggestion, thousands};
use crate::model::{Action, Case, Result, Rules, Step, bounds, invalid};

/// A year, in seconds.
const LONGEST_TIMEOUT: f64 = 3.2e7;

/// The label of each variant of the file's sweep. A file with no sweep has none.
pub fn variants(path: &Path, text: &str) -> Result<Vec<String>> {
    // Most files have none, and need not be parsed for this.
    if !text.contains(keys::SWEEP) {
        return Ok(Vec::new());
    }
    let document = Document::new(path, text);
    let root = parse_toml(text, &document)?;
    let variants = document
        .table(&root, 0)
        .read(keys::SWEEP, sweep::variants)?;
    Ok(variants
        .into_iter()
        .flatten()
        .map(|variant| variant.label)
        .collect())
}

/// `label` chooses among the variants of a file that has a sweep.
pub fn parse(path: &Path, text: &str, label: Option<&str>) -> Result<Case> {
    let document = Document::new(path, text);
    let mut root = parse_toml(text, &document)?;
    let Some(given) = root.remove(keys::SWEEP) else {
        return case(path, &document.table(&root, 0), Vec::new());
    };
    // This has the shorter life of what the sweep puts into it.
    let mut root: DeTable = root;
    let given = document.node(keys::SWEEP, &given);
    let variants = sweep::variants(given)?;
    let Some(variant) = variants
        .iter()
        .find(|variant| Some(&*variant.label) == label)
    else {
        return Err(given.locate(invalid!(
            "the sweep has no case `{}`",
            label.unwrap_or_default()
        )));
    };
    variant.substitute(&mut root, &document)?;
    let overrides = variant.overrides();
    case(
        path,
        &document.table(&root, 0),
        document.table(&overrides, 0).nodes,
    )
}

/// The parser takes a hundred times the memory of the numbers that it reads, so their count is
/// bounded first.
fn parse_toml<'a>(text: &'a str, document: &Document) -> Result<DeTable<'a>> {
    let mut tokens = toml_parser::Source::new(text).lex();
    let may_be_too_many = text.len() > bounds::CASE_TOKENS;
    if let Some(beyond) = may_be_too_many
        .then(|| tokens.nth(bounds::CASE_TOKENS))
        .flatten()
    {
        let limit = thousands(bounds::CASE_TOKENS);
        return Err(invalid!(
            "by here the case is past the limit of {limit} tokens of TOML\n\
             help: put long lists of numbers in a .npy file or a raw one, and name it with `file`, \
             or with `reference` in an [[expect]]"
        )
        .at(&document.place(beyond.span().start())));
    }
    let root = DeTable::parse(text).map_err(|error| {
        let place = document.place(error.span().map_or(0, |span| span.start));
        let line = text
            .lines()
            .nth(place.line as usize - 1)
            .unwrap_or_default();
        let refusal = invalid!("this is not valid TOML: {}", error.message().trim_end());
        refusal.with_help(lookalike(line)).at(&place)
    })?;
    Ok(root.into_inner())
}

/// Text that is copied from a web page or a chat has spaces, quotes and dashes that only look like
/// TOML's. The parser's own message then describes a line that seems to be right.
fn lookalike(line: &str) -> Option<String> {
    let plain_of = |letter: char| match letter {
        '\u{2018}'..='\u{201F}' => Some("a plain quote"),
        '\u{2010}'..='\u{2015}' | '\u{2212}' => Some("a plain minus"),
        '\u{200B}'..='\u{200F}' | '\u{2060}' | '\u{FEFF}' => Some("nothing"),
        _ if letter.is_whitespace() && !letter.is_ascii() => Some("a plain space"),
        _ => None,
    };
    // Within a string or a comment they are no fault.
    let tokens = toml_parser::Source::new(line).lex();
    let atoms = tokens.filter(|token| token.kind() == toml_parser::lexer::TokenKind::Atom);
    let mut letters = atoms.flat_map(|atom| line[atom.span().start()..atom.span().end()].chars());
    let (code, plain) = letters.find_map(|letter| Some((u32::from(letter), plain_of(letter)?)))?;
    Some(format!(
        "help: the line has the character U+{code:04X}; put {plain} in its place"
    ))
}

/// `overrides` are the keys that the sweep hands to every shader step.
fn case<'a>(path: &Path, root: &Table<'a>, overrides: Vec<Node<'a>>) -> Result<Case> {
    root.only("a case", &[keys::CASE, keys::SHARED].concat())?;
    let mut declared = Declared::default();
    let mut case = Case {
        path: path.to_owned(),
        api: root.read("api", Node::named)?,
        requires: root.read_list("requires", requirement)?,
        unsupported: None,
        rules: rules(root)?,
        timeout: root.read("timeout", timeout)?,
        known_failures: root.read_list("known_failure", known_failure::read)?,
        images: declared.read(root.get("images"), ResourceKind::Image, resources::image)?,
        buffers: declared.read(root.get("buffers"), ResourceKind::Buffer, resources::buffer)?,
        steps: Vec::new(),
    };
    let mut reader = steps::Reader::new(declared);
    let defaults = keys::SHARED
        .iter()
        .filter_map(|key| root.get(key))
        .collect();
    let inherited = Inherited {
        defaults,
        overrides,
    };
    case.steps = root.read_list("step", |step| reader.step(step, &inherited))?;
    let expectations = root.read_list("expect", |expect| reader.expectation(expect))?;
    case.steps.extend(expectations.into_iter().flatten());
    case.rules.expected_findings = reader.findings.into_iter().collect();
    check_length(&case.steps, root)?;
    steps::require_shader(
        &case.steps,
        &[inherited.defaults, inherited.overrides].concat(),
    )?;
    check_fences(&case.steps)?;
    Ok(case)
}

fn check_length(steps: &[Step], root: &Table) -> Result<()> {
    if steps.is_empty() {
        return Err(invalid!("the case does nothing: it needs a [[step]]").at(&root.place()));
    }
    let mut total = 0u64;
    for step in steps {
        total = total.saturating_add(Step::count(std::slice::from_ref(step)));
        if total > bounds::STEPS {
            let limit = thousands(bounds::STEPS);
            return Err(invalid!(
                "with repeats, the case has more than the limit of {limit} steps"
            )
            .at(&step.place));
        }
    }
    Ok(())
}

/// In a loop, a wait may stand before its fence, so the order is not checked.
fn check_fences(steps: &[Step]) -> Result<()> {
    let steps = Step::leaves(steps);
    let placed = steps.iter().filter_map(|step| match &step.action {
        Action::Fence(name) => Some(name),
        _ => None,
    });
    let placed: BTreeSet<&String> = placed.collect();
    for step in &steps {
        if let Action::Wait(name) = &step.action
            && !placed.contains(name)
        {
            let nearest = suggestion(name, &placed);
            return Err(invalid!("unknown fence `{name}`{nearest}").at(&step.place));
        }
    }
    Ok(())
}

fn rules(root: &Table) -> Result<Rules> {
    let barriers = |node: Node| {
        let choices = [("auto", false), ("manual", true)];
        choose("value of `barriers`", node.text()?, &choices).map_err(|error| node.locate(error))
    };
    let default = Rules::default();
    Ok(Rules {
        allow: root.read_list("allow", Node::named)?,
        origin: root.read("origin", Node::named)?.unwrap_or_default(),
        manual_barriers: root.read("barriers", barriers)?.unwrap_or_default(),
        loop_budget: root
            .read("loop_budget", Node::count)?
            .unwrap_or(default.loop_budget),
        ..default
    })
}

/// A requirement that no driver could meet would skip the case for ever, so its form is checked.
fn requirement(node: Node) -> Result<String> {
    let text = node.text()?;
    let is_valid = match text.split_once(' ') {
        Some((api, version)) => {
            ["GL", "GLES", "GLSL"].contains(&api)
                && version_number(version).is_some_and(|v| (100..1000).contains(&v))
        }
        None => text.contains('_') && shader::is_identifier(text.strip_prefix('!').unwrap_or(text)),
    };
    if is_valid {
        Ok(text.to_owned())
    } else {
        Err(node.wrong("an extension's name, or a version such as \"GL 4.6\""))
    }
}

fn timeout(node: Node) -> Result<f64> {
    let seconds = node
        .number()
        .ok()
        .filter(|seconds| *seconds > 0.0 && *seconds <= LONGEST_TIMEOUT);
    seconds.ok_or_else(|| node.wrong("a number of seconds, above 0 and up to a year"))
}
