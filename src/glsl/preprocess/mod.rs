//! Reads a source line by line, and carries out its directives.

mod conditionals;
mod includes;

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::rc::Rc;

use self::conditionals::Conditional;
use crate::glsl::macros::{Fault, Macros};
use crate::glsl::token::{Lexed, Span, Token, spell, tokens_at};
use crate::glsl::unit::Directive;
use crate::glsl::{Unit, condition, on_deep_stack};
use crate::model::{Error, Result, Shader, Source, bounds, failed, invalid};

/// Whether the driver defines a macro, under a `#version`.
pub type DriverMacros<'a> = &'a dyn Fn(&str, &str) -> bool;

/// glassay does the including, so drivers need not know these.
const INCLUDE_EXTENSIONS: [&str; 3] = [
    "GL_GOOGLE_include_directive",
    "GL_GOOGLE_cpp_style_line_directive",
    "GL_ARB_shading_language_include",
];

/// Expands one source. Every file that it reads, or would have read, is added to `inputs`.
pub fn preprocess(
    shader: &Shader,
    source: &Source,
    driver: DriverMacros,
    inputs: &mut Vec<PathBuf>,
) -> Result<Unit> {
    let mut reader = Reader {
        shader,
        driver,
        inputs,
        unit: Unit::default(),
        macros: Macros::default(),
        pending: Vec::new(),
        chain: Vec::new(),
        files: HashMap::new(),
        once: HashSet::new(),
        bytes: 0,
    };
    on_deep_stack(|| reader.read_root(source))?;
    Ok(reader.unit)
}

struct Reader<'a> {
    shader: &'a Shader,
    driver: DriverMacros<'a>,
    inputs: &'a mut Vec<PathBuf>,
    unit: Unit,
    macros: Macros,
    /// Text that awaits expansion, since a macro's call may span lines.
    pending: Vec<Token>,
    /// The files being included, outermost first.
    chain: Vec<u32>,
    files: HashMap<PathBuf, (u32, Rc<Lexed>)>,
    once: HashSet<u32>,
    bytes: usize,
}

impl Reader<'_> {
    fn fault(&self, (span, message): Fault) -> Error {
        failed!("{message}").at(&self.unit.sources.place(span))
    }

    fn read_root(&mut self, source: &Source) -> Result<()> {
        let lexed = match source {
            Source::File(path) => self.load(path)?.1,
            Source::Text { name, text, .. } if text.len() > bounds::SOURCE_BYTES => {
                return Err(too_long().about(name.display()));
            }
            Source::Text {
                name,
                first_line,
                text,
            } => Rc::new(self.unit.sources.add(name.clone(), *first_line, text)?),
        };
        let written = lexed
            .lines
            .iter()
            .find(|line| line.len() > 2 && line[0].is("#") && line[1].is("version"));
        let version = self
            .shader
            .version
            .clone()
            .or(written.map(|line| spell(&line[2..])))
            .or(self.shader.fallback_version.clone());
        let version = tokens_at(version.as_deref().unwrap_or("430"), Span::default());
        self.unit.version = spell(if version.first().is_some_and(|first| first.is("#")) {
            version.get(2..).unwrap_or(&[])
        } else {
            &version
        });
        if let Some(given) = self
            .shader
            .version
            .as_ref()
            .filter(|given| given.contains('.'))
        {
            return Err(invalid!(
                "`{given}` is no GLSL version; write it as #version does, such as 450"
            ));
        }
        self.unit.version_span = written.map_or(Span::default(), |line| line[2].span);
        self.macros.version = self.unit.version_number();
        for (name, value) in [("GLASSAY".into(), "1".into())]
            .iter()
            .chain(&self.shader.defines)
        {
            let tokens = [
                tokens_at(name, Span::default()),
                tokens_at(value, Span::default()),
            ]
            .concat();
            self.macros
                .define(Span::default(), &tokens)
                .map_err(|(_, message)| invalid!("cannot define `{name}`: {message}"))?;
        }
        self.read_file(0, &lexed)?;
        self.flush()
    }

    fn read_file(&mut self, file: u32, lexed: &Lexed) -> Result<()> {
        if let Some(span) = lexed.open_comment {
            return Err(self.fault((span, "this comment never ends".into())));
        }
        self.chain.push(file);
        let mut open: Vec<Conditional> = Vec::new();
        for line in &lexed.lines {
            let active = open.last().is_none_or(|innermost| innermost.active);
            self.bytes += if active {
                line.iter().map(|token| token.text.len()).sum()
            } else {
                1
            };
            if self.bytes > bounds::SOURCE_BYTES {
                return Err(too_long().at(&self.unit.sources.line(line[0].span)));
            }
            match line.as_slice() {
                [hash, name, rest @ ..] if hash.is("#") => match &*name.text {
                    "if" | "ifdef" | "ifndef" | "elif" | "else" | "endif" => {
                        self.conditional(&mut open, name, rest, active)
                            .map_err(|fault| self.fault(fault))?;
                    }
                    _ if active => self.directive(name, rest)?,
                    _ => {}
                },
                [hash] if hash.is("#") => {}
                _ if active => self.pending.extend_from_slice(line),
                _ => {}
            }
        }
        self.chain.pop();
        open.last().map_or(Ok(()), |unclosed| {
            Err(self.fault((unclosed.at, "this conditional lacks its #endif".into())))
        })
    }

    fn flush(&mut self) -> Result<()> {
        let expanded = self
            .macros
            .expand(std::mem::take(&mut self.pending))
            .map_err(|fault| self.fault(fault))?;
        self.unit.tokens.extend(expanded);
        Ok(())
    }

    fn directive(&mut self, name: &Token, rest: &[Token]) -> Result<()> {
        self.flush()?;
        let span = name.span.to(rest.last().unwrap_or(name).span);
        let subject = rest.first().map_or("", |subject| &*subject.text);
        match &*name.text {
            "version" => {}
            "define" => self
                .macros
                .define(span, rest)
                .map_err(|fault| self.fault(fault))?,
            "undef" => self.macros.undefine(subject),
            "include" => self.include(span, rest)?,
            "error" => return Err(self.fault((span, format!("#error {}", spell(rest))))),
            "pragma" if subject == "once" => drop(self.once.insert(name.span.file)),
            "extension" if INCLUDE_EXTENSIONS.contains(&subject) => {}
            "line" => {
                let numbers = self
                    .macros
                    .expand(rest.to_vec())
                    .map_err(|fault| self.fault(fault))?;
                let number = |index: usize| condition::evaluate(numbers.get(index..=index)?);
                self.macros.line_shift =
                    number(0).map_or(0, |next| next.wrapping_sub(i64::from(span.line) + 1));
                self.macros.file_number = number(1).unwrap_or(self.macros.file_number);
            }
            _ => {
                let text = format!("#{} {}", name.text, spell(rest));
                self.unit.directives.push(Directive {
                    before: self.unit.tokens.len(),
                    text,
                    span,
                });
            }
        }
        Ok(())
    }
}

fn too_long() -> Error {
    invalid!(
        "the shader with its includes is larger than the limit of {} MiB",
        bounds::SOURCE_BYTES >> 20
    )
}
