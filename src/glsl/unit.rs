//! A preprocessed source, and the text that the driver is given for it.

use std::collections::HashSet;
use std::ops::Range;
use std::rc::Rc;

use super::rendered::Rendered;
use super::sources::Sources;
use super::token::{Fault, Kind, Span, Token, group_len, spell, split_at_commas, tokens_at};
use super::written::Written;
use crate::model::Place;
use crate::model::words::joined;

/// The two functions that glassay adds. Any arguments will do for them.
pub const OWN_FUNCTIONS: [&str; 2] = ["GLASSAY_ASSERT", "GLASSAY_PRINTF"];

/// The uniforms through which one piece of a split dispatch learns of the whole.
pub const FIRST_GROUP: &str = "glassay_first_group";
pub const GROUP_COUNT: &str = "glassay_group_count";

/// An `#extension` or `#pragma`, which is the driver's to read.
#[derive(Clone)]
pub struct Directive {
    /// The token that it stands before.
    pub before: usize,
    pub text: String,
    pub span: Span,
}

impl Directive {
    /// The name and the behaviour of an `#extension`.
    pub fn extension(&self) -> Option<(&str, &str)> {
        let (name, behaviour) = self.text.strip_prefix("#extension ")?.split_once(':')?;
        Some((name.trim(), behaviour.trim()))
    }
}

#[derive(Clone, Default)]
pub struct Unit {
    pub sources: Sources,
    /// What follows `#version`.
    pub version: String,
    pub version_span: Span,
    pub directives: Vec<Directive>,
    pub tokens: Vec<Token>,
    /// What the preprocessor read past, though GLSL forbids it.
    pub faults: Vec<Fault>,
    /// The driver's macros that its conditionals name.
    pub tested_macros: HashSet<Rc<str>>,
    /// The lines before expansion. `None` where they would mean something else to the driver.
    pub written: Option<Written>,
}

impl Unit {
    pub fn version_number(&self) -> u32 {
        self.version
            .split(' ')
            .next()
            .and_then(|number| number.parse().ok())
            .unwrap_or(0)
    }

    pub fn is_es(&self) -> bool {
        self.version.ends_with("es")
    }

    /// Whether a driver may compute part of it in 16 bits. These two samplers are `lowp` unless
    /// they say otherwise.
    pub fn has_low_precision(&self) -> bool {
        let words = ["lowp", "mediump", "sampler2D", "samplerCube"];
        self.is_es() && words.iter().any(|word| self.mentions(word))
    }

    pub fn span(&self, tokens: &Range<usize>) -> Span {
        let span_of = |index: usize| {
            self.tokens
                .get(index)
                .or(self.tokens.last())
                .map(|token| token.span)
                .unwrap_or_default()
        };
        span_of(tokens.start).to(span_of(tokens.end.saturating_sub(1).max(tokens.start)))
    }

    pub fn place(&self, tokens: &Range<usize>) -> Place {
        self.sources.place(self.span(tokens))
    }

    /// The tokens as a message quotes them.
    pub fn quote(&self, tokens: &Range<usize>) -> String {
        const QUOTED_TOKENS: usize = 24;
        let shown = spell(&self.tokens[tokens.start..tokens.end.min(tokens.start + QUOTED_TOKENS)]);
        if tokens.len() > QUOTED_TOKENS {
            shown + "…"
        } else {
            shown
        }
    }

    pub fn mentions(&self, word: &str) -> bool {
        self.tokens.iter().any(|token| token.is(word))
    }

    /// Declares a local size after the leading directives.
    pub fn declare_local_size(&mut self, size: [u32; 3]) {
        let text = format!("layout({}) in;", local_size_qualifiers(size));
        let declaration = tokens_at(&text, self.version_span);
        if let (Some(written), Some(first)) = (&mut self.written, self.tokens.first()) {
            written.insert_before(first.span, text, self.version_span);
        }
        for directive in self
            .directives
            .iter_mut()
            .filter(|directive| directive.before > 0)
        {
            directive.before += declaration.len();
        }
        self.tokens.splice(0..0, declaration);
    }

    /// Gives each declaration of the local size this one instead. Tells whether there is any.
    pub fn replace_local_size(&mut self, size: [u32; 3]) -> bool {
        let mut found = false;
        // From the end, so that a replacement moves nothing that is still to be looked at.
        for at in (0..self.tokens.len()).rev() {
            let Some(list) = self.local_size_list(at) else {
                continue;
            };
            let qualifiers = tokens_at(&local_size_qualifiers(size), self.span(&list));

            let others = split_at_commas(&self.tokens[list.clone()]).into_iter();
            let others = others.filter(|part| !part.first().is_some_and(is_local_size));
            let comma = tokens_at(",", self.span(&list));
            let others = others.flat_map(|part| [&comma, part].concat());
            let qualifiers: Vec<Token> = qualifiers.into_iter().chain(others).collect();
            for directive in self
                .directives
                .iter_mut()
                .filter(|it| it.before > list.start)
            {
                directive.before = directive.before.max(list.end) - list.len() + qualifiers.len();
            }
            self.tokens.splice(list, qualifiers);
            self.written = None;
            found = true;
        }
        found
    }

    /// What stands between the brackets, if the token at `at` is a `layout` with a local size.
    fn local_size_list(&self, at: usize) -> Option<Range<usize>> {
        let [layout, open, ..] = &self.tokens[at..] else {
            return None;
        };
        let opens_list = layout.is("layout") && open.is("(");
        let list = at + 2..at + opens_list.then(|| group_len(&self.tokens[at + 1..]))??;
        self.tokens[list.clone()]
            .iter()
            .any(is_local_size)
            .then_some(list)
    }

    /// The uninstrumented shader. With `split`, its local size, it can run as one piece of a
    /// larger dispatch.
    pub fn render(&self, split: Option<[u32; 3]>) -> Rendered {
        let mut rendered = self.render_version();
        let mut directives = self.directives.iter().peekable();
        for (index, token) in self.tokens.iter().enumerate() {
            while let Some(directive) = directives.next_if(|directive| directive.before <= index) {
                rendered.add_line(&directive.text, directive.span);
            }
            if index == 0 && split.is_some() {
                rendered.add_line(&split_declarations(), token.span);
            }
            let shifted = split.and_then(|local_size| split_builtin(&token.text, local_size));
            rendered.add(
                shifted.as_deref().unwrap_or(self.plain_text(index)),
                token.span,
            );
        }
        for directive in directives {
            rendered.add_line(&directive.text, directive.span);
        }
        rendered.end_line();
        rendered
    }

    /// The text that comes closest to what an application would give the driver.
    pub fn render_written(&self) -> Rendered {
        let Some(written) = &self.written else {
            return self.render(None);
        };
        let mut rendered = self.render_version();
        for name in OWN_FUNCTIONS.into_iter().filter(|name| self.mentions(name)) {
            rendered.add_line(&format!("#define {name}"), self.version_span);
        }
        written.render(&mut rendered);
        rendered
    }

    fn render_version(&self) -> Rendered {
        let mut rendered = Rendered::default();
        rendered.add_line(&format!("#version {}", self.version), self.version_span);
        rendered
    }

    /// A token as the driver is given it. An assertion or a print becomes a comma expression, so
    /// its arguments are still evaluated once.
    pub fn plain_text(&self, index: usize) -> &str {
        let token = &self.tokens[index];
        let is_format =
            token.kind == Kind::Quoted && index >= 2 && self.tokens[index - 2].is("GLASSAY_PRINTF");
        match &*token.text {
            text if OWN_FUNCTIONS.contains(&text) => "",
            _ if is_format => "0",
            text => text,
        }
    }
}

fn local_size_qualifiers([x, y, z]: [u32; 3]) -> String {
    format!("local_size_x = {x}, local_size_y = {y}, local_size_z = {z}")
}

/// Whether it is one of the qualifiers that give a local size.
pub fn is_local_size(token: &Token) -> bool {
    matches!(
        token.text.strip_prefix("local_size_"),
        Some("x" | "y" | "z" | "variable")
    )
}

pub fn split_declarations() -> String {
    format!("uniform uvec3 {FIRST_GROUP}, {GROUP_COUNT};")
}

/// What a built-in would be if the dispatch were not split.
pub fn split_builtin(name: &str, local_size: [u32; 3]) -> Option<String> {
    match name {
        "gl_WorkGroupID" => Some(format!("({name} + {FIRST_GROUP})")),
        "gl_GlobalInvocationID" => Some(format!(
            "({name} + {FIRST_GROUP} * uvec3({}))",
            joined(local_size, ", ")
        )),
        "gl_NumWorkGroups" => Some(GROUP_COUNT.into()),
        _ => None,
    }
}
