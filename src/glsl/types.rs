use std::rc::Rc;

use crate::model::{Access, Format, ImageKind, Numeric, Role, Scalar};

#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    Void,
    /// What the front end could not work out, such as the result of an extension's function.
    Unknown,
    Numeric(Numeric),
    /// An image, a sampler or `atomic_uint`, by its keyword.
    Opaque(Rc<str>),
    Struct(Rc<Struct>),
    Array(Rc<Type>, Len),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Len {
    Known(usize),
    /// Written `[]`.
    Open,
    /// A constant expression that the front end could not evaluate.
    Unknown,
}

/// A struct, or the body of a block.
#[derive(Debug)]
pub struct Struct {
    /// The name by which code outside functions can spell it.
    pub global_name: Option<Rc<str>>,
    pub members: Vec<Member>,
    /// Scalars, vectors and matrices in it, arrays counted once: the cost of walking it.
    pub leaves: usize,
    pub depth: usize,
}

impl PartialEq for Struct {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

#[derive(Debug)]
pub struct Member {
    pub name: Rc<str>,
    pub ty: Type,
    pub qualifiers: Qualifiers,
}

#[derive(Clone, Debug, Default)]
pub struct Qualifiers {
    pub words: Vec<Rc<str>>,
    /// What `layout(…)` holds. A value is `None` where there is none, or it could not be evaluated.
    pub layout: Vec<(Rc<str>, Option<i64>)>,
}

impl Qualifiers {
    pub fn has(&self, word: &str) -> bool {
        self.words.iter().any(|present| **present == *word)
    }

    /// Which of `choices` the layout names last.
    pub fn last_of<'a>(&self, choices: &[&'a str]) -> Option<&'a str> {
        self.layout.iter().rev().find_map(|(name, _)| {
            choices
                .iter()
                .find(|choice| name.eq_ignore_ascii_case(choice))
                .copied()
        })
    }

    /// How a block is laid out, if it says.
    pub fn packing(&self) -> Option<&'static str> {
        self.last_of(&["std140", "std430", "shared", "packed"])
    }

    pub fn number(&self, key: &str) -> Option<u32> {
        self.layout
            .iter()
            .rfind(|(name, _)| **name == *key)?
            .1?
            .try_into()
            .ok()
    }

    pub fn format(&self) -> Option<Format> {
        self.layout
            .iter()
            .rev()
            .find_map(|(name, _)| {
                Format::NAMED
                    .iter()
                    .find(|(known, _)| name.eq_ignore_ascii_case(known))
            })
            .map(|found| found.1)
    }

    pub fn is_coherent(&self) -> bool {
        self.has("coherent") || self.has("volatile")
    }

    /// What a function does to the argument of a parameter with these qualifiers.
    pub fn passing(&self) -> Access {
        match (self.has("in"), self.has("out"), self.has("inout")) {
            (true, true, _) | (_, _, true) => Access::READ | Access::WRITE,
            (false, true, _) => Access::WRITE,
            _ => Access::READ,
        }
    }
}

impl From<Scalar> for Type {
    fn from(scalar: Scalar) -> Self {
        Self::Numeric(scalar.into())
    }
}

impl From<Option<Numeric>> for Type {
    fn from(numeric: Option<Numeric>) -> Self {
        numeric.map_or(Self::Unknown, Self::Numeric)
    }
}

impl Type {
    /// The type that a keyword names.
    pub fn keyword(word: &Rc<str>) -> Option<Self> {
        let stem = word
            .strip_suffix("Shadow")
            .unwrap_or(word)
            .replace("2DMS", "2D");
        match &**word {
            "void" => Some(Self::Void),
            _ if &**word == "atomic_uint" || texture_role(&stem).is_some() => {
                Some(Self::Opaque(word.clone()))
            }
            _ => Numeric::parse(word).map(Self::Numeric),
        }
    }

    pub fn numeric(&self) -> Option<Numeric> {
        if let Self::Numeric(numeric) = self {
            Some(*numeric)
        } else {
            None
        }
    }

    pub fn scalar(&self) -> Option<Scalar> {
        self.numeric().map(|numeric| numeric.scalar)
    }

    pub fn members(&self) -> &[Member] {
        if let Self::Struct(body) = self {
            &body.members
        } else {
            &[]
        }
    }

    /// The type inside all array dimensions.
    pub fn innermost(&self) -> &Self {
        if let Self::Array(element, _) = self {
            element.innermost()
        } else {
            self
        }
    }

    /// Elements through all array dimensions: 1 for anything else.
    pub fn elements(&self) -> Option<usize> {
        match self {
            Self::Array(element, Len::Known(len)) => len.checked_mul(element.elements()?),
            Self::Array(..) => None,
            _ => Some(1),
        }
    }

    /// The type of `value[i]`, and how many there are.
    pub fn indexed(&self) -> (Self, Len) {
        match *self {
            Self::Array(ref element, len) => ((**element).clone(), len),
            Self::Numeric(ty) if ty.is_matrix() => (
                Self::Numeric(Numeric::vector(ty.scalar, ty.rows)),
                Len::Known(ty.columns),
            ),
            Self::Numeric(ty) => (ty.scalar.into(), Len::Known(ty.rows)),
            _ => (Self::Unknown, Len::Unknown),
        }
    }

    /// Scalars in a value of this type.
    pub fn scalars(&self) -> Option<usize> {
        let each = match self.innermost() {
            Self::Numeric(ty) => ty.components(),
            Self::Struct(body) => body
                .members
                .iter()
                .try_fold(0usize, |sum, member| sum.checked_add(member.ty.scalars()?))?,
            _ => return None,
        };
        each.checked_mul(self.elements()?)
    }

    pub fn is_opaque(&self) -> bool {
        matches!(self.innermost(), Self::Opaque(_))
    }

    /// The image or sampler that it is, or is an array of.
    pub fn role(&self) -> Option<Role> {
        if let Self::Opaque(word) = self.innermost() {
            texture_role(word)
        } else {
            None
        }
    }

    /// How a declaration outside any function would write it.
    pub fn spelling(&self) -> Option<String> {
        let (mut ty, mut sizes) = (self, String::new());
        while let Self::Array(element, Len::Known(len)) = ty {
            sizes += &format!("[{len}]");
            ty = element;
        }
        match ty {
            Self::Numeric(numeric) => Some(format!("{numeric}{sizes}")),
            Self::Struct(body) => Some(format!("{}{sizes}", body.global_name.as_ref()?)),
            _ => None,
        }
    }
}

fn texture_role(word: &str) -> Option<Role> {
    [Scalar::Float, Scalar::Int, Scalar::Uint]
        .into_iter()
        .find_map(|scalar| {
            let word = word.strip_prefix(scalar.vector_prefix())?;
            let kind = |suffix: &str| {
                ImageKind::NAMED
                    .iter()
                    .map(|(_, kind)| *kind)
                    .find(|kind| kind.suffix() == suffix)
            };
            match word.strip_prefix("image") {
                Some(suffix) => Some(Role::Image {
                    kind: kind(suffix)?,
                    scalar,
                    format: None,
                }),
                None => Some(Role::Sampler {
                    kind: kind(word.strip_prefix("sampler")?)?,
                    scalar,
                }),
            }
        })
}
