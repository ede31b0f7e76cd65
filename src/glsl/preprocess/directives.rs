//! Builds a unit from the lines of a source, once its includes have been put in place.

use std::collections::BTreeSet;

use super::condition::Expression;
use super::conditionals::Conditionals;
use super::definitions::{Macro, check_end, check_name, name_in};
use super::includes;
use super::macros::{Macros, PREDEFINED};
use crate::glsl::token::{Fault, Kind, Span, Token, spell, tokens_at};
use crate::glsl::unit::{Directive, Unit};
use crate::glsl::written::Written;
use crate::model::{Result, Shader, invalid};

/// Whether the driver defines a macro, under a `#version`.
pub type DriverMacros<'a> = &'a dyn Fn(&str, &str) -> bool;

/// The version of a source that has none.
const DEFAULT_VERSION: &str = "430";

pub struct Directives<'a> {
    pub unit: Unit,
    pub macros: Macros,
    driver: DriverMacros<'a>,
    /// Whether the case replaces the source's `#version`.
    has_given_version: bool,
    /// Whether any line has been taken, after which `#version` comes too late.
    has_begun: bool,
    /// Whether an include extension lets `#line` name a file.
    has_named_files: bool,
    /// Code that awaits expansion, since a macro's call may span lines.
    pending: Vec<Token>,
    written: Written,
    /// Whether the case defines a name that only the driver could.
    has_reserved_define: bool,
}

impl<'a> Directives<'a> {
    /// Starts with the version and the macros that the case gives.
    pub fn new(shader: &Shader, driver: DriverMacros<'a>) -> Result<Self> {
        if let Some(given) = shader.version.as_ref().filter(|given| given.contains('.')) {
            return Err(invalid!(
                "`{given}` is no GLSL version; write it as #version does, such as 450"
            ));
        }
        let mut this = Self {
            unit: Unit::default(),
            macros: Macros::default(),
            driver,
            has_given_version: shader.version.is_some(),
            has_begun: false,
            has_named_files: false,
            pending: Vec::new(),
            written: Written::default(),
            has_reserved_define: false,
        };
        let version = shader.version.as_ref().or(shader.fallback_version.as_ref());
        let version = tokens_at(
            version.map_or(DEFAULT_VERSION, |text| text),
            Span::default(),
        );
        this.set_version(match &version[..] {
            [hash, _, number @ ..] if hash.is("#") => number,
            number => number,
        });
        let own = [("GLASSAY".to_owned(), "1".to_owned())];
        for (name, value) in own.iter().chain(&shader.defines) {
            let defined = this.predefine(name, value);
            defined.map_err(|fault| invalid!("cannot define `{name}`: {}", fault.message))?;
        }
        Ok(this)
    }

    fn predefine(&mut self, name: &str, value: &str) -> Result<(), Fault> {
        let at = Span::default();
        let line = [
            tokens_at(&format!("#define {name}"), at),
            tokens_at(value, at),
        ]
        .concat();
        let (name, rest) = name_in(at, &line[2..])?;
        self.has_reserved_define |= check_name(name).is_err();
        self.written.add(&line);
        self.macros.define(name, Macro::read(name, rest)?)
    }

    fn set_version(&mut self, tokens: &[Token]) {
        self.unit.version = spell(tokens);
        self.macros.version = self.unit.version_number();
    }

    pub fn into_unit(self) -> Unit {
        // The kept lines have other numbers than those of the user's files.
        let is_faithful = !self.macros.has_told_position && !self.has_reserved_define;
        Unit {
            written: is_faithful.then_some(self.written),
            ..self.unit
        }
    }

    /// Expands the code that has been taken so far.
    pub fn flush(&mut self) -> Result<(), Fault> {
        let expanded = self.macros.expand(std::mem::take(&mut self.pending))?;
        if let Some(hash) = expanded.iter().find(|token| token.is("#")) {
            let message = "`#` can only start a directive, at the start of a line";
            return Err(Fault::new(hash.span, message));
        }
        self.unit.tokens.extend(expanded);
        Ok(())
    }

    /// Takes a line that is neither skipped, nor a conditional, nor an include.
    pub fn take(&mut self, line: &[Token]) -> Result<(), Fault> {
        match line {
            [hash, name, rest @ ..] if hash.is("#") => {
                self.flush()?;
                let span = name.span.to(rest.last().unwrap_or(name).span);
                if self.take_directive(name, rest, span)? == MeantFor::Driver {
                    self.written.add(line);
                }
            }
            [hash] if hash.is("#") => {}
            _ => {
                self.pending.extend_from_slice(line);
                self.written.add(line);
            }
        }
        self.has_begun = true;
        Ok(())
    }

    fn take_directive(
        &mut self,
        name: &Token,
        rest: &[Token],
        at: Span,
    ) -> Result<MeantFor, Fault> {
        let subject = rest.first().map_or("", |subject| &*subject.text);
        match &*name.text {
            "version" => return self.version(rest, at).map(|()| MeantFor::Loader),
            "extension" if includes::EXTENSIONS.contains(&subject) => {
                self.has_named_files = true;
                return Ok(MeantFor::Loader);
            }
            "line" => return self.line(rest, at),
            "define" => self.define(rest, at)?,
            "undef" => self.undefine(rest, at)?,
            "error" => return Err(Fault::new(at, format!("#error {}", spell(rest)))),
            _ => self.pass_on(&name.text, rest, at),
        }
        Ok(MeantFor::Driver)
    }

    /// Keeps a directive that is the driver's to carry out.
    fn pass_on(&mut self, name: &str, rest: &[Token], span: Span) {
        let before = self.unit.tokens.len();
        match name {
            "pragma" => {}
            "extension" if !is_well_formed_extension(rest) => self.complain(
                span,
                "#extension takes a name, a colon, and `require`, `enable`, `warn` or `disable`; \
                 `all` takes only the last two",
            ),
            "extension" if before > 0 => {
                self.complain(span, "#extension must come before the first declaration");
            }
            "extension" => {}
            _ => self.complain(span, &format!("`#{name}` is not a directive")),
        }
        let text = format!("#{name} {}", spell(rest));
        self.unit.directives.push(Directive { before, text, span });
    }

    fn version(&mut self, rest: &[Token], at: Span) -> Result<(), Fault> {
        if self.has_begun {
            let message = "#version must stand once, before everything but comments";
            return Err(Fault::new(at, message));
        }
        self.unit.version_span = rest.first().map_or(at, |number| number.span);
        if self.has_given_version {
            return Ok(());
        }
        if rest
            .first()
            .is_none_or(|number| number.kind != Kind::Number)
        {
            return Err(Fault::new(at, "#version needs a number, such as 430"));
        }
        self.set_version(rest);
        Ok(())
    }

    fn define(&mut self, rest: &[Token], at: Span) -> Result<(), Fault> {
        let (name, rest) = name_in(at, rest)?;
        check_name(name)?;
        if self.unit.is_es() && PREDEFINED.contains(&&*name.text) {
            self.complain(
                name.span,
                "in GLSL ES, a predefined macro cannot be defined again",
            );
        }
        if let Some(paste) = rest
            .iter()
            .find(|token| token.is("##") && self.unit.is_es())
        {
            self.complain(paste.span, "`##` is not part of GLSL ES");
        }
        self.macros.define(name, Macro::read(name, rest)?)
    }

    fn undefine(&mut self, rest: &[Token], at: Span) -> Result<(), Fault> {
        let (name, rest) = name_in(at, rest)?;
        check_name(name)?;
        check_end(rest)?;
        if self.unit.is_es() && PREDEFINED.contains(&&*name.text) {
            let message = "in GLSL ES, a predefined macro cannot be undefined";
            return Err(Fault::new(name.span, message));
        }
        self.macros.undefine(&name.text);
        Ok(())
    }

    /// It changes only `__LINE__` and `__FILE__`. Messages always give the line in the file.
    fn line(&mut self, rest: &[Token], at: Span) -> Result<MeantFor, Fault> {
        let mut tokens = self.macros.expand(rest.to_vec())?;
        let file_name = tokens.pop_if(|last| last.kind == Kind::Quoted && self.has_named_files);
        if tokens.is_empty() {
            return Err(Fault::new(at, "#line needs a line number"));
        }
        let mut numbers = Expression {
            rest: &tokens,
            at,
            is_defined: &|_| false,
            allows_undefined: false,
        };
        self.macros.line_shift = numbers.read()?.wrapping_sub(i64::from(at.line) + 1);
        if !numbers.rest.is_empty() {
            self.macros.file_number = numbers.read()?;
        }
        numbers.finish()?;
        Ok(file_name.map_or(MeantFor::Driver, |_| MeantFor::Loader))
    }

    /// Takes `#if` or one of its kin, whether or not it is skipped.
    pub fn take_conditional(
        &mut self,
        line: &[Token],
        open: &mut Conditionals,
    ) -> Result<(), Fault> {
        self.written.add(line);
        self.has_begun = true;
        let (name, rest) = (&line[1], &line[2..]);
        let tested = rest.iter().filter(|token| token.text.starts_with("GL_"));
        self.unit
            .tested_macros
            .extend(tested.map(|token| token.text.clone()));
        open.take(name, rest, || match &*name.text {
            "if" | "elif" => self.condition(rest, name.span),
            _ => {
                let (subject, rest) = name_in(name.span, rest)?;
                check_end(rest)?;
                Ok(self.is_defined(&subject.text) == name.is("ifdef"))
            }
        })
    }

    fn is_defined(&self, name: &str) -> bool {
        let is_reserved = name.starts_with("GL_") || name.starts_with("__");
        self.macros.is_defined(name) || (is_reserved && (self.driver)(&self.unit.version, name))
    }

    fn condition(&mut self, tokens: &[Token], at: Span) -> Result<bool, Fault> {
        self.macros.is_in_condition = true;
        let expanded = self.macros.expand(tokens.to_vec())?;
        self.macros.is_in_condition = false;

        // A token from a macro has the span of the macro's call.
        let operators = |tokens: &[Token]| -> BTreeSet<Span> {
            let operators = tokens.iter().filter(|token| token.is("defined"));
            operators.map(|token| token.span).collect()
        };
        if let Some(&call) = operators(&expanded).difference(&operators(tokens)).next() {
            let message = "this macro expands to `defined`, whose meaning GLSL leaves open there";
            self.complain(call, message);
        }
        let mut expression = Expression {
            rest: &expanded,
            at,
            is_defined: &|name| self.is_defined(name),
            allows_undefined: !self.unit.is_es(),
        };
        let value = expression.read()?;
        expression.finish()?;
        Ok(value != 0)
    }

    /// Notes what GLSL forbids, but a driver may accept.
    fn complain(&mut self, span: Span, message: &str) {
        self.unit.faults.push(Fault::new(span, message));
    }
}

fn is_well_formed_extension(tokens: &[Token]) -> bool {
    let [name, colon, behaviour] = tokens else {
        return false;
    };
    let is_allowed = match &*behaviour.text {
        "require" | "enable" => !name.is("all"),
        other => matches!(other, "warn" | "disable"),
    };
    name.kind == Kind::Word && colon.is(":") && is_allowed
}

/// Whether an application would pass a directive on, or its own loader would act on it.
#[derive(PartialEq)]
enum MeantFor {
    Driver,
    Loader,
}
