//! Types as they are written: keywords, array sizes, and the bodies of structs and blocks.

use std::collections::HashSet;
use std::rc::Rc;

use super::parser::{Parsed, Parser};
use super::scopes::Symbol;
use crate::glsl::builtins;
use crate::glsl::dialect::Feature;
use crate::glsl::types::{Len, Member, Struct, Type};
use crate::glsl::validate::declarations::Site;

/// Structs that hold structs can describe more members than any memory has.
const MOST_LEAVES: usize = 1 << 16;

impl Parser<'_> {
    /// The type that the next token names.
    pub fn named_type(&self) -> Option<Type> {
        let word = self.word_at(0)?;
        match self.scopes.lookup(word) {
            Some(Symbol::Type(ty)) => Some(ty.clone()),
            Some(_) => None,
            None => Type::keyword(word).or_else(|| Type::sized_keyword(word)),
        }
    }

    pub fn type_specifier(&mut self) -> Parsed<Type> {
        let start = self.at;
        if self.eat("struct") {
            let ty = self.struct_definition()?;
            return self.dimensions(ty);
        }
        let ty = self.named_type().ok_or_else(|| self.unexpected("a type"))?;
        let word = self.word()?;
        if matches!(ty, Type::Struct(_)) {
            self.note_own_name(start);
        }
        let feature = match ty {
            Type::Struct(_) => Feature::ALWAYS,
            _ if Type::keyword(&word).is_none() => Feature("GL_NV_gpu_shader5"),
            _ => ty.feature(),
        };
        self.require(start..self.at, feature, format_args!("`{word}`"));
        self.dimensions(ty)
    }

    fn struct_definition(&mut self) -> Parsed<Type> {
        let token = self.at;
        let name = self.word_at(0).map(|_| self.new_name()).transpose()?;
        let ty = self.members(name.clone(), Site::StructMember)?;
        if let Some(name) = &name {
            self.bind(name, token, Symbol::Type(ty.clone()));
        }
        Ok(ty)
    }

    /// Wraps `element` in the array sizes that follow.
    pub fn dimensions(&mut self, element: Type) -> Parsed<Type> {
        let start = self.at;
        if !self.eat("[") {
            return Ok(element);
        }
        let len = match self.peek(0) {
            "]" => Len::Open,
            _ => self.array_size()?,
        };
        self.expect("]")?;
        let element = self.nested(|parser| parser.dimensions(element))?;
        if matches!(element, Type::Array(..)) {
            self.require(
                start..self.at,
                Feature::ARRAYS_OF_ARRAYS,
                "an array of arrays",
            );
        }
        Ok(Type::Array(Rc::new(element), len))
    }

    fn array_size(&mut self) -> Parsed<Len> {
        let size = self.conditional()?;
        Ok(match self.constant_integer(&size, "an array's size") {
            Some(len @ ..=0) => {
                self.complain(
                    size.tokens,
                    format!("an array's size must be positive, not {len}"),
                );
                Len::Unknown
            }
            Some(len) if len < 1 << 32 => Len::Known(len as usize),
            _ => Len::Unknown,
        })
    }

    /// The body of a struct or a block.
    pub fn members(&mut self, name: Option<Rc<str>>, site: Site) -> Parsed<Type> {
        let start = self.at;
        self.expect("{")?;
        let mut members = Vec::new();
        while !self.eat("}") {
            members.extend(self.member_declaration(site)?);
        }
        if members.is_empty() {
            self.complain(
                start..self.at,
                "a struct or a block needs at least one member",
            );
        }
        let mut names = HashSet::new();
        for Member { name, token, .. } in &members {
            if !names.insert(name) {
                self.complain(
                    *token..token + 1,
                    format!("there is already a member `{name}`"),
                );
            }
        }
        let types = || members.iter().map(|member| &member.ty);
        let depth = 1 + types().map(depth_of).max().unwrap_or(0);
        self.check_depth(depth)?;
        let leaves = types().map(leaves_of).sum();
        if leaves > MOST_LEAVES {
            let message = "this struct has more than 65,536 members in all";
            return Err(self.unsupported(start, message));
        }
        let is_global = self.scopes.is_global() && site == Site::StructMember;
        let global_name = name.as_ref().filter(|_| is_global);
        Ok(Type::Struct(Rc::new(Struct {
            global_name: global_name.map(|name| builtins::unhiding_name(name).into()),
            name,
            leaves,
            depth,
            opaques: types().map(Type::opaques).fold(0, usize::saturating_add),
            is_known: types().all(Type::is_known),
            members,
        })))
    }

    fn member_declaration(&mut self, site: Site) -> Parsed<Vec<Member>> {
        let (start, qualifiers) = (self.at, self.qualifiers()?);
        if self.peek(0) == "struct" {
            let message = "a struct cannot be defined inside another, or inside a block";
            self.complain(self.at..self.at + 1, message);
        }
        let base = self.nested(Self::type_specifier)?;
        if self.peek(0) == ";" {
            self.complain(start..self.at, "this member has no name");
        }
        self.list(";", |parser| {
            let (token, name) = (parser.at, parser.new_name()?);
            let ty = parser.dimensions(base.clone())?;
            parser.check_declaration(start..parser.at, site, &qualifiers, &ty);
            let qualifiers = qualifiers.clone();
            Ok(Member {
                name,
                ty,
                qualifiers,
                token,
            })
        })
    }
}

fn depth_of(ty: &Type) -> usize {
    match ty {
        Type::Array(element, _) => 1 + depth_of(element),
        Type::Struct(body) => body.depth,
        _ => 0,
    }
}

fn leaves_of(ty: &Type) -> usize {
    match ty.innermost() {
        Type::Struct(body) => body.leaves.max(1),
        _ => 1,
    }
}
