//! Directives: includes, conditionals and the version.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::macros::{Fault, Macros};
use super::token::{Kind, Lexed, Span, Token, spell, tokens_at};
use super::unit::Directive;
use super::{Unit, condition};
use crate::files;
use crate::model::words::joined;
use crate::model::{Error, Result, Shader, Source, bounds, failed, invalid};

/// Whether the driver defines a macro, under a `#version`.
pub type DriverMacros<'a> = &'a dyn Fn(&str, &str) -> bool;

/// glassay does the including, so drivers need not know these.
const INCLUDE_EXTENSIONS: [&str; 3] =
    ["GL_GOOGLE_include_directive", "GL_GOOGLE_cpp_style_line_directive", "GL_ARB_shading_language_include"];

/// Expands one source. Every file that it reads, or would have read, is added to `inputs`.
pub fn preprocess(shader: &Shader, source: &Source, driver: DriverMacros, inputs: &mut Vec<PathBuf>) -> Result<Unit> {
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
    super::on_deep_stack(|| reader.read_root(source))?;
    Ok(reader.unit)
}

struct Conditional {
    at: Span,
    active: bool,
    /// Whether no later branch may be taken.
    settled: bool,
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
            Source::Text { name, first_line, text } => {
                Rc::new(self.unit.sources.add(name.clone(), *first_line, text)?)
            }
        };
        let written = lexed.lines.iter().find(|line| line.len() > 2 && line[0].is("#") && line[1].is("version"));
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
        self.unit.version_span = written.map_or(Span::default(), |line| line[2].span);
        self.macros.version = self.unit.version_number();
        for (name, value) in [("GLASSAY".into(), "1".into())].iter().chain(&self.shader.defines) {
            let tokens = [tokens_at(name, Span::default()), tokens_at(value, Span::default())].concat();
            self.macros
                .define(Span::default(), &tokens)
                .map_err(|(_, message)| invalid!("cannot define `{name}`: {message}"))?;
        }
        self.read_file(0, &lexed)?;
        self.flush()
    }

    fn load(&mut self, path: &Path) -> Result<(u32, Rc<Lexed>)> {
        let identity = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        if !self.files.contains_key(&identity) {
            self.inputs.push(path.to_owned());
            let file = self.unit.sources.paths().count() as u32;
            let lexed = self.unit.sources.add(path.to_owned(), 1, &files::read_text(path, bounds::SOURCE_BYTES)?)?;
            self.files.insert(identity.clone(), (file, Rc::new(lexed)));
        }
        Ok(self.files[&identity].clone())
    }

    fn read_file(&mut self, file: u32, lexed: &Lexed) -> Result<()> {
        if let Some(span) = lexed.open_comment {
            return Err(self.fault((span, "this comment never ends".into())));
        }
        self.chain.push(file);
        let mut open: Vec<Conditional> = Vec::new();
        for line in &lexed.lines {
            let active = open.last().is_none_or(|innermost| innermost.active);
            self.bytes += if active { line.iter().map(|token| token.text.len()).sum() } else { 1 };
            if self.bytes > bounds::SOURCE_BYTES {
                return Err(too_long().at(&self.unit.sources.line(line[0].span)));
            }
            match line.as_slice() {
                [hash, name, rest @ ..] if hash.is("#") => match &*name.text {
                    "if" | "ifdef" | "ifndef" | "elif" | "else" | "endif" => {
                        self.conditional(&mut open, name, rest, active).map_err(|fault| self.fault(fault))?;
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
        open.last()
            .map_or(Ok(()), |unclosed| Err(self.fault((unclosed.at, "this conditional lacks its #endif".into()))))
    }

    fn conditional(
        &mut self,
        open: &mut Vec<Conditional>,
        name: &Token,
        rest: &[Token],
        active: bool,
    ) -> Result<(), Fault> {
        if name.text.starts_with("if") {
            open.push(Conditional { at: name.span, active: false, settled: !active });
        }
        let mut innermost = open.pop().ok_or_else(|| (name.span, format!("#{} has no #if", name.text)))?;
        let named = || {
            rest.first()
                .map(|name| self.is_defined(&name.text))
                .ok_or((name.span, "a macro's name must follow".to_owned()))
        };
        innermost.active = match &*name.text {
            "endif" => return Ok(()),
            _ if innermost.settled => false,
            "ifdef" => named()?,
            "ifndef" => !named()?,
            "else" => true,
            _ => self.evaluate(name.span, rest)? != 0,
        };
        innermost.settled |= innermost.active;
        open.push(innermost);
        Ok(())
    }

    fn is_defined(&self, name: &str) -> bool {
        let reserved = name.starts_with("GL_") || name.starts_with("__");
        self.macros.is_defined(name) || (reserved && (self.driver)(&self.unit.version, name))
    }

    fn evaluate(&mut self, at: Span, tokens: &[Token]) -> Result<i64, Fault> {
        let expanded = self.macros.expand(self.resolve_defined(tokens))?;
        // What is left is the driver's own macro, which is 1, or nobody's, which is 0.
        let settle =
            |token: Token| if token.kind == Kind::Word { flag(self.is_defined(&token.text), &token) } else { token };
        let numbers: Vec<Token> = self.resolve_defined(&expanded).into_iter().map(settle).collect();
        condition::evaluate(&numbers).ok_or((at, "this is not a valid integer expression".into()))
    }

    fn resolve_defined(&self, mut tokens: &[Token]) -> Vec<Token> {
        let mut resolved = Vec::new();
        while let Some(first) = tokens.split_off_first() {
            resolved.push(match tokens {
                [open, name, close, rest @ ..] if first.is("defined") && open.is("(") && close.is(")") => {
                    tokens = rest;
                    flag(self.is_defined(&name.text), first)
                }
                [name, rest @ ..] if first.is("defined") => {
                    tokens = rest;
                    flag(self.is_defined(&name.text), first)
                }
                _ => first.clone(),
            });
        }
        resolved
    }

    fn flush(&mut self) -> Result<()> {
        let expanded = self.macros.expand(std::mem::take(&mut self.pending)).map_err(|fault| self.fault(fault))?;
        self.unit.tokens.extend(expanded);
        Ok(())
    }

    fn directive(&mut self, name: &Token, rest: &[Token]) -> Result<()> {
        self.flush()?;
        let span = name.span.to(rest.last().unwrap_or(name).span);
        let subject = rest.first().map_or("", |subject| &*subject.text);
        match &*name.text {
            "version" => {}
            "define" => self.macros.define(span, rest).map_err(|fault| self.fault(fault))?,
            "undef" => self.macros.undefine(subject),
            "include" => self.include(span, rest)?,
            "error" => return Err(self.fault((span, format!("#error {}", spell(rest))))),
            "pragma" if subject == "once" => drop(self.once.insert(name.span.file)),
            "extension" if INCLUDE_EXTENSIONS.contains(&subject) => {}
            "line" => {
                let numbers = self.macros.expand(rest.to_vec()).map_err(|fault| self.fault(fault))?;
                let number = |index: usize| condition::evaluate(numbers.get(index..=index)?);
                self.macros.line_shift = number(0).map_or(0, |next| next.wrapping_sub(i64::from(span.line) + 1));
                self.macros.file_number = number(1).unwrap_or(self.macros.file_number);
            }
            _ => {
                let text = format!("#{} {}", name.text, spell(rest));
                self.unit.directives.push(Directive { before: self.unit.tokens.len(), text, span });
            }
        }
        Ok(())
    }

    fn include(&mut self, span: Span, rest: &[Token]) -> Result<()> {
        let place = self.unit.sources.place(span);
        let computed = rest.first().is_some_and(|first| first.kind == Kind::Word);
        let written = spell(&if computed {
            self.macros.expand(rest.to_vec()).map_err(|fault| self.fault(fault))?
        } else {
            rest.to_vec()
        });
        let quoted = written.strip_prefix('"').and_then(|name| name.strip_suffix('"'));
        let name = quoted.or(written.strip_prefix('<').and_then(|name| name.strip_suffix('>')));
        let name = name.ok_or_else(|| failed!("#include needs \"file\" or <file>").at(&place))?.replace('\\', "/");
        // GL's named strings start with a slash, and stand for the include folders.
        let relative = name.trim_start_matches('/');
        let mut candidates: Vec<PathBuf> = self.shader.include.iter().map(|folder| folder.join(relative)).collect();
        candidates.insert(if quoted.is_some() { 0 } else { candidates.len() }, files::beside(&place.file, relative));
        candidates.extend([files::beside(self.unit.sources.path(0), relative), files::beside(&place.file, &name)]);
        let Some(path) = candidates.iter().find(|candidate| candidate.is_file()) else {
            candidates.dedup();
            let tried = joined(candidates.iter().map(|candidate| candidate.display()), ", ");
            self.inputs.extend(candidates);
            return Err(failed!("cannot find the include `{name}`; tried {tried}").at(&place));
        };
        let (file, lexed) = self.load(path).map_err(|error| error.at(&place))?;
        if self.once.contains(&file) {
            return Ok(());
        }
        // A guarded file may be entered a second time, and then includes nothing more.
        if let Some(first) = self.chain.iter().position(|&open| open == file)
            && let Some(second) = self.chain.iter().rposition(|&open| open == file).filter(|&second| second > first)
        {
            let cycle = self.chain[first..=second].iter().map(|&file| self.unit.sources.path(file).display());
            return Err(failed!("the includes form a cycle: {}", joined(cycle, " -> ")).at(&place));
        }
        if self.chain.len() > bounds::INCLUDE_DEPTH {
            return Err(failed!("includes nest deeper than the limit of {}", bounds::INCLUDE_DEPTH).at(&place));
        }
        self.read_file(file, &lexed)
    }
}

fn flag(set: bool, at: &Token) -> Token {
    Token { kind: Kind::Number, text: if set { "1" } else { "0" }.into(), ..at.clone() }
}

fn too_long() -> Error {
    invalid!("the shader with its includes is larger than the limit of {} MiB", bounds::SOURCE_BYTES >> 20)
}
