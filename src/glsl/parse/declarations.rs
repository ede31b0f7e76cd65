//! Variables, structs, blocks and functions.

use std::rc::Rc;

use super::{Parsed, Parser, Symbol};
use crate::glsl::ast::{Expr, Function, Item, ItemKind, Stmt, StmtKind, Storage, VarId};
use crate::glsl::constant;
use crate::glsl::types::{Len, Member, Qualifiers, Struct, Type};

const QUALIFIERS: [&str; 17] = [
    "const",
    "in",
    "out",
    "inout",
    "uniform",
    "buffer",
    "shared",
    "coherent",
    "volatile",
    "restrict",
    "readonly",
    "writeonly",
    "precise",
    "invariant",
    "highp",
    "mediump",
    "lowp",
];

/// Structs that hold structs can describe more members than any memory has.
const MOST_LEAVES: usize = 1 << 16;

impl Parser<'_> {
    pub(super) fn item(&mut self) -> Parsed<Item> {
        let start = self.at;
        let kind = self.declaration()?;
        Ok(Item {
            tokens: start..self.at,
            kind,
        })
    }

    pub(super) fn at_qualifier(&self) -> bool {
        (QUALIFIERS.contains(&self.peek(0)) && self.lookup(self.peek(0)).is_none())
            || (self.peek(0), self.peek(1)) == ("layout", "(")
    }

    pub(super) fn declaration(&mut self) -> Parsed<ItemKind> {
        let start = self.at;
        let qualifiers = self.qualifiers()?;
        let variables = if self.eat(";") {
            self.set_defaults(qualifiers, start);
            Vec::new()
        } else if self.peek(0) == "precision"
            || (self.at > start && self.named_type().is_none() && matches!(self.peek(1), ";" | ","))
        {
            // A default precision, or `precise x;`.
            while !self.eat(";") {
                self.word()?;
                self.eat(",");
            }
            Vec::new()
        } else if self.peek(1) == "{"
            && (qualifiers.has("uniform") || qualifiers.has("buffer"))
            && self.peek(0) != "struct"
        {
            vec![(self.block(qualifiers)?, None)]
        } else {
            let ty = self.type_specifier()?;
            if self.word_at(0).is_some() && self.peek(1) == "(" {
                return self.function(ty);
            }
            self.declarators(&ty, &qualifiers)?
        };
        Ok(ItemKind::Declaration(Stmt {
            tokens: start..self.at,
            kind: StmtKind::Declare(variables),
        }))
    }

    pub(super) fn qualifiers(&mut self) -> Parsed<Qualifiers> {
        let mut qualifiers = Qualifiers::default();
        while self.at_qualifier() {
            if !self.eat("layout") {
                qualifiers.words.push(self.word()?);
                continue;
            }
            self.expect("(")?;
            while !self.eat(")") {
                let name = self.word()?;
                let value = if self.eat("=") {
                    Some(self.conditional()?)
                } else {
                    None
                };
                qualifiers.layout.push((
                    name,
                    value.and_then(|value| constant::integer(&self.module, &value)),
                ));
                self.eat(",");
            }
        }
        Ok(qualifiers)
    }

    fn set_defaults(&mut self, qualifiers: Qualifiers, start: usize) {
        if qualifiers
            .layout
            .iter()
            .any(|(name, _)| name.starts_with("local_size"))
        {
            let side = |key| {
                if qualifiers.last_of(&[key]).is_some() {
                    qualifiers.number(key)
                } else {
                    Some(1)
                }
            };
            let fixed = qualifiers.last_of(&["local_size_variable"]).is_none();
            let size = (|| {
                Some([
                    side("local_size_x")?,
                    side("local_size_y")?,
                    side("local_size_z")?,
                ])
            })()
            .filter(|_| fixed);
            self.module.local_size = size;
            self.module.local_size_at = Some(start..self.at - 1);
            // `gl_WorkGroupSize` is declared first.
            self.module.variables[0].value = size.map(|size| size.map(f64::from).into());
        } else if qualifiers.has("uniform") || qualifiers.has("buffer") {
            self.defaults[usize::from(qualifiers.has("buffer"))]
                .layout
                .extend(qualifiers.layout);
        }
    }

    pub(super) fn type_specifier(&mut self) -> Parsed<Type> {
        let ty = if self.eat("struct") {
            let name = self.word().ok();
            let ty = self.members(name.clone().filter(|_| self.scopes.len() == 1))?;
            name.into_iter()
                .for_each(|name| self.bind(name, Symbol::Type(ty.clone())));
            ty
        } else {
            let ty = self.named_type().ok_or_else(|| self.unexpected("a type"))?;
            self.at += 1;
            ty
        };
        self.dimensions(ty)
    }

    /// Wraps `element` in the array sizes that follow.
    fn dimensions(&mut self, element: Type) -> Parsed<Type> {
        if !self.eat("[") {
            return Ok(element);
        }
        let len = match self.peek(0) {
            "]" => Len::Open,
            _ => {
                let size = self.conditional()?;
                constant::integer(&self.module, &size)
                    .filter(|len| (1..1 << 32).contains(len))
                    .map_or(Len::Unknown, |len| Len::Known(len as usize))
            }
        };
        self.expect("]")?;
        Ok(Type::Array(
            Rc::new(self.nested(|parser| parser.dimensions(element))?),
            len,
        ))
    }

    fn members(&mut self, global_name: Option<Rc<str>>) -> Parsed<Type> {
        self.expect("{")?;
        let mut members = Vec::new();
        while !self.eat("}") {
            let qualifiers = self.qualifiers()?;
            let base = self.nested(Self::type_specifier)?;
            while !self.eat(";") {
                members.push(Member {
                    name: self.word()?,
                    ty: self.dimensions(base.clone())?,
                    qualifiers: qualifiers.clone(),
                });
                self.eat(",");
            }
        }
        let costs = members.iter().map(|member| cost(&member.ty));
        let (leaves, depth) = costs.fold((0, 0), |(leaves, depth), (more, inner)| {
            (leaves + more, depth.max(inner + 1))
        });
        self.check_depth(depth)?;
        if leaves > MOST_LEAVES {
            return Err(self.unexpected("a struct of at most 65,536 members in all"));
        }
        Ok(Type::Struct(Rc::new(Struct {
            global_name,
            members,
            leaves,
            depth,
        })))
    }

    fn block(&mut self, mut qualifiers: Qualifiers) -> Parsed<VarId> {
        let (token, block_name) = (self.at, self.word()?);
        let is_storage = qualifiers.has("buffer");
        qualifiers.layout.splice(
            0..0,
            self.defaults[usize::from(is_storage)]
                .layout
                .iter()
                .cloned(),
        );
        let body = self.members(None)?;
        let instance = self.word().unwrap_or_default();
        let ty = self.dimensions(body.clone())?;
        self.expect(";")?;
        let storage = if is_storage {
            Storage::Buffer
        } else {
            Storage::UniformBlock
        };
        let id = self.declare(instance.clone(), ty, storage, qualifiers, token);
        self.module.variables[id].block_name = Some(block_name);
        for (index, member) in body
            .members()
            .iter()
            .enumerate()
            .filter(|_| instance.is_empty())
        {
            self.bind(member.name.clone(), Symbol::Member(id, index));
        }
        Ok(id)
    }

    fn declarators(
        &mut self,
        base: &Type,
        qualifiers: &Qualifiers,
    ) -> Parsed<Vec<(VarId, Option<Expr>)>> {
        let mut variables = Vec::new();
        while !self.eat(";") {
            if !variables.is_empty() {
                self.expect(",")?;
            }
            variables.push(self.declarator(base, qualifiers)?);
        }
        Ok(variables)
    }

    pub(super) fn declarator(
        &mut self,
        base: &Type,
        qualifiers: &Qualifiers,
    ) -> Parsed<(VarId, Option<Expr>)> {
        let (token, name) = (self.at, self.word()?);
        let mut ty = self.dimensions(base.clone())?;
        // The name comes into scope only after its initialiser.
        let value = if self.eat("=") {
            Some(self.initialiser(&ty)?)
        } else {
            None
        };
        if let Some(value) = &value {
            ty = sized_like(&ty, &value.ty);
        }
        let storage = match () {
            () if qualifiers.has("uniform") => Storage::Uniform,
            () if qualifiers.has("shared") => Storage::Shared,
            () => Storage::Private,
        };
        let constant = value
            .as_ref()
            .filter(|value| value.is_constant && qualifiers.has("const"));
        let evaluated = constant.and_then(|value| constant::evaluate(&self.module, value));
        let id = self.declare(name, ty, storage, qualifiers.clone(), token);
        let variable = &mut self.module.variables[id];
        (
            variable.has_initialiser,
            variable.is_constant,
            variable.value,
        ) = (value.is_some(), constant.is_some(), evaluated);
        Ok((id, value))
    }

    fn function(&mut self, result: Type) -> Parsed<ItemKind> {
        let (name_token, name) = (self.at, self.word()?);
        self.expect("(")?;
        self.scoped(|parser| {
            let start = parser.at;
            let parameters = parser.parameters()?;
            let list = start..parser.at - 1;
            let mut overloads = match parser.scopes[0].get(&name) {
                Some(Symbol::Functions(overloads)) => overloads.clone(),
                _ => Vec::new(),
            };
            let module = &mut parser.module;
            let types = |parameters: &[VarId]| {
                parameters
                    .iter()
                    .map(|&id| module.variables[id].ty.clone())
                    .collect::<Vec<_>>()
            };
            let earlier = overloads
                .iter()
                .copied()
                .find(|&id| types(&module.functions[id].parameters) == types(&parameters));
            let id = earlier.unwrap_or(module.functions.len());
            if earlier.is_none() {
                module.functions.push(Function {
                    name: name.clone(),
                    result,
                    parameters: parameters.clone(),
                    body: None,
                });
                overloads.push(id);
                parser.scopes[0].insert(name, Symbol::Functions(overloads));
            }
            let defines = !parser.eat(";");
            if defines {
                if parser.peek(0) != "{"
                    || parser.scopes.len() > 2
                    || parser.module.functions[id].body.is_some()
                {
                    return Err(parser.unexpected("`;`"));
                }
                parser.module.functions[id].parameters = parameters;
                parser.module.functions[id].body = Some(parser.statement()?);
            }
            Ok(ItemKind::Function {
                id,
                name: name_token,
                parameters: list,
                defines,
            })
        })
    }

    fn parameters(&mut self) -> Parsed<Vec<VarId>> {
        let mut parameters = Vec::new();
        while !self.eat(")") {
            let qualifiers = self.qualifiers()?;
            let base = self.type_specifier()?;
            let (token, name) = (self.at, self.word().unwrap_or_default());
            let ty = self.dimensions(base)?;
            if ty != Type::Void {
                parameters.push(self.declare(name, ty, Storage::Parameter, qualifiers, token));
            }
            self.eat(",");
        }
        Ok(parameters)
    }
}

/// A type's leaves and depth.
fn cost(ty: &Type) -> (usize, usize) {
    match ty {
        Type::Array(element, _) => {
            let (leaves, depth) = cost(element);
            (leaves, depth + 1)
        }
        Type::Struct(body) => (body.leaves.max(1), body.depth),
        _ => (1, 0),
    }
}

/// `ty`, with each `[]` given the size that it has in `value`.
pub(super) fn sized_like(ty: &Type, value: &Type) -> Type {
    match (ty, value) {
        (Type::Array(element, len), Type::Array(given, given_len)) => Type::Array(
            Rc::new(sized_like(element, given)),
            if *len == Len::Open { *given_len } else { *len },
        ),
        _ => ty.clone(),
    }
}
