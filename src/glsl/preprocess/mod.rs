//! Reads a source line by line, and carries out its directives.
//!
//! The driver is given the tokens that come out, so nothing may be mended on the way. What both
//! Mesa and the Khronos compiler refuse is an error here. Drivers differ over the rest, so the
//! lines are also kept as they were written, for the driver to judge: see [`Unit::written`].

mod condition;
mod conditionals;
mod definitions;
mod directives;
mod includes;
mod macros;
#[cfg(test)]
mod tests;

use std::path::PathBuf;
use std::rc::Rc;

use self::conditionals::Conditionals;
use self::directives::Directives;
pub use self::directives::DriverMacros;
use self::includes::Includes;
use super::sources::Size;
use super::stack::on_deep_stack;
use super::token::{Fault, Kind, Lexed, Token, spell};
use super::unit::Unit;
use crate::model::{Error, Result, Shader, Source, failed};

/// Expands one source. Every file that it reads, or would have read, is added to `inputs`.
pub fn preprocess(
    shader: &Shader,
    source: &Source,
    driver: DriverMacros,
    inputs: &mut Vec<PathBuf>,
) -> Result<Unit> {
    let mut reader = Reader {
        directives: Directives::new(shader, driver)?,
        includes: Includes::new(&shader.include, inputs),
        taken: Size::default(),
    };
    on_deep_stack(|| reader.read_root(source))?;
    Ok(reader.directives.into_unit())
}

/// Follows the includes and the conditionals, and hands the other lines to `directives`.
struct Reader<'a> {
    directives: Directives<'a>,
    includes: Includes<'a>,
    /// The source as it would be with its includes pasted in, without what is skipped.
    taken: Size,
}

impl Reader<'_> {
    fn error(&self, fault: Fault) -> Error {
        let place = self.directives.unit.sources.place(fault.span);
        failed!("{}", fault.message).at(&place)
    }

    fn read_root(&mut self, source: &Source) -> Result<()> {
        let sources = &mut self.directives.unit.sources;
        let lexed = match source {
            Source::File(path) => self.includes.load(path, sources)?.1,

            Source::Text {
                name,
                first_line,
                text,
            } => Rc::new(sources.add(name.clone(), *first_line, text)?),
        };
        self.read_file(0, &lexed)?;
        self.directives.flush().map_err(|fault| self.error(fault))
    }

    fn read_file(&mut self, file: u32, lexed: &Lexed) -> Result<()> {
        if let Some(span) = lexed.open_comment {
            return Err(self.error(Fault::new(span, "this comment never ends")));
        }
        self.includes.open.push(file);
        let mut conditionals = Conditionals::default();
        let (mut counted, end) = (0, self.directives.unit.sources.bytes(file));
        for line in &lexed.lines {
            // A line counts with the space and the comments before it.
            let line_end = line[line.len() - 1].span.end as usize;
            self.read_line(line, line_end - counted, &mut conditionals)?;
            counted = line_end;
        }
        self.taken.add(end - counted, 0)?;
        self.includes.open.pop();
        conditionals.finish().map_err(|fault| self.error(fault))
    }

    fn read_line(
        &mut self,
        line: &[Token],
        bytes: usize,
        conditionals: &mut Conditionals,
    ) -> Result<()> {
        let (name, rest) = match line {
            [hash, name, rest @ ..] if hash.is("#") => (&*name.text, rest),
            _ => ("", line),
        };
        let is_conditional = conditionals::DIRECTIVES.contains(&name);
        let is_skipped = !conditionals.are_active() && !is_conditional;
        let taken = if is_skipped {
            self.taken.add(1, 0)
        } else {
            self.taken.add(bytes, line.len())
        };
        taken.map_err(|error| error.at(&self.directives.unit.sources.line(line[0].span)))?;
        let done = match (name, rest) {
            _ if is_skipped => Ok(()),
            _ if is_conditional => self.directives.take_conditional(line, conditionals),
            ("include", _) => return self.include(&line[1], rest),
            ("pragma", [subject, ..]) if subject.is("once") => {
                self.includes.once.insert(subject.span.file);
                Ok(())
            }
            _ => self.directives.take(line),
        };
        done.map_err(|fault| self.error(fault))
    }

    fn include(&mut self, directive: &Token, rest: &[Token]) -> Result<()> {
        let span = directive.span.to(rest.last().unwrap_or(directive).span);
        let mut name = rest.to_vec();
        if rest.first().is_some_and(|first| first.kind == Kind::Word) {
            let expanded = self.directives.macros.expand(name);
            name = expanded.map_err(|fault| self.error(fault))?;
        }
        let sources = &mut self.directives.unit.sources;
        match self.includes.find(&spell(&name), span.file, sources) {
            Ok(Some((file, lexed))) => self.read_file(file, &lexed),
            Ok(None) => Ok(()),
            Err(error) => Err(error.at(&sources.place(span))),
        }
    }
}
