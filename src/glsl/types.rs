//! GLSL's types. Two structs are one type only if they come from one definition.

use std::fmt;
use std::rc::Rc;

use super::dialect::Feature;
use super::qualifiers::Qualifiers;
use crate::model::{ImageKind, Numeric, Role, Scalar};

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
    pub name: Option<Rc<str>>,
    /// What generated code outside functions calls it, if it can name it at all.
    pub global_name: Option<Rc<str>>,
    pub members: Vec<Member>,
    /// Scalars, vectors and matrices in it, arrays counted once: the cost of walking it.
    pub leaves: usize,
    pub depth: usize,
    /// Images, samplers and counters in it, with each element of an array counted.
    pub opaques: usize,
    /// Whether the type of each member is wholly known.
    pub is_known: bool,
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
    pub token: usize,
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
        match &**word {
            "void" => Some(Self::Void),
            _ if is_opaque_keyword(word) => Some(Self::Opaque(word.clone())),
            _ => Numeric::parse(word).map(Self::Numeric),
        }
    }

    /// A type with its width in its name, as `GL_NV_gpu_shader5` and its kin have them.
    /// Those of 8 and 16 bits are unknown.
    pub fn sized_keyword(word: &str) -> Option<Self> {
        let (kind, rest) = word.split_at(word.find(|c: char| c.is_ascii_digit())?);
        let (bits, shape) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit())?);
        let plain = match (kind, bits, shape) {
            ("float", "64", "_t") => "double".to_owned(),
            ("f", "64", _) => format!("d{shape}"),
            ("int" | "uint" | "float", _, "_t") => kind.to_owned(),
            ("i" | "u" | "f", ..) => format!("{}{shape}", kind.trim_matches('f')),
            _ => return None,
        };
        let ty = Numeric::parse(&plain)?;
        match bits {
            "8" | "16" => Some(Self::Unknown),
            "32" | "64" => Some(Self::Numeric(ty)),
            _ => None,
        }
    }

    /// What provides the keyword that names it.
    pub fn feature(&self) -> Feature {
        match self {
            Self::Numeric(ty) if ty.scalar == Scalar::Double => Feature::DOUBLES,
            Self::Numeric(ty) if ty.scalar.bytes() == 8 => Feature::INT64,
            Self::Opaque(word) => match &**word {
                "atomic_uint" => Feature::ATOMIC_COUNTERS,
                _ if word.contains("1D") || word.contains("Rect") => Feature::DESKTOP,
                _ if word.contains("image2DMS") => Feature::DESKTOP,
                _ if word.contains("CubeArray") => Feature::CUBE_ARRAYS,
                _ if word.contains("Buffer") => Feature::BUFFER_TEXTURES,
                _ if word.contains("MSArray") => Feature::MULTISAMPLE_ARRAYS,
                _ if word.contains("image") => Feature::IMAGES,
                _ => Feature::ALWAYS,
            },
            _ => Feature::ALWAYS,
        }
    }

    /// Whether the two are equal, or might be if all of both were known.
    pub fn may_equal(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Unknown, _) | (_, Self::Unknown) => true,
            (Self::Array(element, len), Self::Array(other, other_len)) => {
                (len == other_len || [len, other_len].contains(&&Len::Unknown))
                    && element.may_equal(other)
            }
            _ => self == other,
        }
    }

    pub fn is_known(&self) -> bool {
        match self {
            Self::Unknown | Self::Array(_, Len::Unknown) => false,
            Self::Array(element, _) => element.is_known(),
            Self::Struct(body) => body.is_known,
            _ => true,
        }
    }

    /// Whether any of its dimensions is written `[]`.
    pub fn is_unsized(&self) -> bool {
        match self {
            Self::Array(element, len) => *len == Len::Open || element.is_unsized(),
            _ => false,
        }
    }

    /// Whether a value of this type can be assigned and compared.
    pub fn is_copyable(&self) -> bool {
        *self != Self::Void && !self.holds_opaque() && !self.is_unsized()
    }

    /// This type, with each `[]` given the size that it has in `value`.
    pub fn sized_like(&self, value: &Self) -> Self {
        match (self, value) {
            (Self::Array(element, len), Self::Array(given, given_len)) => Self::Array(
                Rc::new(element.sized_like(given)),
                if *len == Len::Open { *given_len } else { *len },
            ),
            _ => self.clone(),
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

    /// Whether it is opaque, or a struct with something opaque in it.
    pub fn holds_opaque(&self) -> bool {
        self.opaques() > 0
    }

    /// Images, samplers and counters in it, with each element of an array counted.
    pub fn opaques(&self) -> usize {
        let each = match self.innermost() {
            Self::Opaque(_) => 1,
            Self::Struct(body) => body.opaques,
            _ => 0,
        };
        each.saturating_mul(self.elements().unwrap_or(1))
    }

    /// How many handles it takes: one for each block, or for each of [`Self::opaques`].
    pub fn handles(&self) -> usize {
        self.opaques().max(self.elements().unwrap_or(1))
    }

    /// The handles that a struct's members take before this one.
    pub fn handles_before(&self, member: usize) -> usize {
        let before = self.members().iter().take(member);
        before.fold(0, |sum, member| sum.saturating_add(member.ty.opaques()))
    }

    pub fn is_counter(&self) -> bool {
        matches!(self.innermost(), Self::Opaque(word) if &**word == "atomic_uint")
    }

    pub fn is_image(&self) -> bool {
        matches!(self.innermost(), Self::Opaque(word) if word.contains("image"))
    }

    /// The image or sampler that it is, or is an array of.
    pub fn role(&self) -> Option<Role> {
        if let Self::Opaque(word) = self.innermost() {
            texture_role(word)
        } else {
            None
        }
    }

    /// How generated code outside any function would write it.
    pub fn spelling(&self) -> Option<String> {
        self.elements()?;
        match self.innermost() {
            Self::Numeric(_) => Some(self.to_string()),
            Self::Struct(body) => Some(format!("{}{}", body.global_name.as_ref()?, self.sizes())),
            _ => None,
        }
    }

    /// Its array dimensions, as they are written.
    fn sizes(&self) -> String {
        match self {
            Self::Array(element, Len::Known(len)) => format!("[{len}]{}", element.sizes()),
            Self::Array(element, _) => format!("[]{}", element.sizes()),
            _ => String::new(),
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.innermost() {
            Self::Void => f.write_str("void"),
            Self::Numeric(numeric) => numeric.fmt(f),
            Self::Opaque(word) => f.write_str(word),
            Self::Struct(body) => f.write_str(body.name.as_deref().unwrap_or("struct")),
            _ => f.write_str("?"),
        }?;
        f.write_str(&self.sizes())
    }
}

fn is_opaque_keyword(word: &str) -> bool {
    match word.strip_suffix("2DMS").or(word.strip_suffix("2DMSArray")) {
        Some(stem) => texture_role(&format!("{stem}2D")).is_some(),
        None => word == "atomic_uint" || texture_role(word).is_some(),
    }
}

fn texture_role(word: &str) -> Option<Role> {
    if let Some(stem) = word.strip_suffix("Shadow") {
        let Role::Sampler {
            kind,
            scalar: scalar @ Scalar::Float,
            shadow: false,
        } = texture_role(stem)?
        else {
            return None;
        };
        let exists = !matches!(kind, ImageKind::D3 | ImageKind::Buffer);
        return exists.then_some(Role::Sampler {
            kind,
            scalar,
            shadow: true,
        });
    }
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
                    shadow: false,
                }),
            }
        })
}
