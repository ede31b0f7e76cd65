//! Which qualifiers and types go together, and where (GLSL 4.60, sections 4.3 to 4.10).

use crate::glsl::ast::Storage;
use crate::glsl::dialect::{Dialect, Feature};
use crate::glsl::qualifiers::{
    LOCAL_SIZES, LayoutId, MATRIX_ORDERS, MEMORY, OF_OTHER_STAGES, PACKINGS, PRECISION, Qualifiers,
    STORAGE, format_named,
};
use crate::glsl::types::{Len, Type};
use crate::model::{SampledFormat, Scalar};

/// The image formats that GLSL ES has without an extension.
const ES_FORMATS: &str = "rgba32f rgba16f r32f rgba8 rgba8_snorm rgba32i rgba16i rgba8i r32i \
                          rgba32ui rgba16ui rgba8ui r32ui";

/// What is being declared.
#[derive(Clone, Copy, PartialEq)]
pub enum Site {
    Global,
    Local,
    Parameter,
    /// What a function returns.
    Result,
    StructMember,
    Block,
    BlockMember(Storage),
    /// Qualifiers alone, as in `layout(…) in;`.
    Defaults,
}

impl Site {
    fn describe(self) -> &'static str {
        match self {
            Self::Global => "a global variable of a compute shader",
            Self::Local => "a local variable",
            Self::Parameter => "a parameter",
            Self::Result => "a function's result",
            Self::StructMember => "a struct's member",
            Self::Block => "this block",
            Self::BlockMember(_) => "a member of this block",
            Self::Defaults => "this declaration of defaults",
        }
    }

    fn storage_words(self) -> &'static [&'static str] {
        match self {
            Self::Global => &["const", "uniform", "shared"],
            Self::Local => &["const"],
            Self::Parameter => &["const", "in", "out", "inout"],
            Self::Result | Self::StructMember => &[],
            Self::Block => &["uniform", "buffer"],
            Self::BlockMember(Storage::Buffer) => &["buffer"],
            Self::BlockMember(_) => &["uniform"],
            Self::Defaults => &["in", "uniform", "buffer"],
        }
    }
}

pub struct Declaration<'a> {
    pub site: Site,
    pub qualifiers: &'a Qualifiers,
    pub ty: &'a Type,
    /// Whether a `precision` statement has covered its type.
    pub has_default_precision: bool,
    pub dialect: &'a Dialect,
}

type Verdict = Result<(), String>;

fn ensure(holds: bool, fault: impl FnOnce() -> String) -> Verdict {
    if holds { Ok(()) } else { Err(fault()) }
}

impl Declaration<'_> {
    /// Gives the first fault.
    pub fn check(&self) -> Verdict {
        self.qualifiers
            .words
            .iter()
            .try_for_each(|word| self.check_word(word))?;
        self.check_repeats()?;
        self.qualifiers
            .layout
            .iter()
            .try_for_each(|id| self.check_layout(id))?;
        self.check_type()?;
        self.check_sizes()?;
        self.check_precision()?;
        if self.site == Site::Global && self.ty.is_image() {
            self.check_image()?;
        }
        Ok(())
    }

    fn has(&self, word: &str) -> bool {
        self.qualifiers.has(word)
    }

    fn check_word(&self, word: &str) -> Verdict {
        let (site, ty) = (self.site, self.ty);
        if MEMORY.contains(&word) {
            let is_memory = match site {
                Site::Block | Site::Defaults => self.has("buffer"),
                Site::BlockMember(storage) => storage == Storage::Buffer,
                _ => ty.is_image(),
            };
            return ensure(is_memory, || {
                format!("`{word}` is only for images and storage blocks")
            });
        }
        if PRECISION.contains(&word) {
            let takes_precision = match ty.innermost() {
                Type::Numeric(ty) => ty.scalar != Scalar::Bool,
                inner => !matches!(inner, Type::Struct(_)),
            };
            return ensure(takes_precision, || format!("a `{ty}` takes no precision"));
        }
        let is_allowed = match STORAGE.contains(&word) {
            true => site.storage_words().contains(&word),
            false => !OF_OTHER_STAGES.contains(&word),
        };
        ensure(is_allowed, || {
            format!("{} cannot be `{word}`", site.describe())
        })?;
        match word {
            "precise" => self.dialect.require(Feature::GPU_SHADER_5, "`precise`"),
            "buffer" => self.dialect.require(Feature::STORAGE_BLOCKS, "`buffer`"),
            _ => Ok(()),
        }
    }

    fn check_repeats(&self) -> Verdict {
        let words = &self.qualifiers.words;
        for kind in [&STORAGE[..], &PRECISION] {
            let is_of_kind = |word: &&str| kind.contains(word);
            let of_kind: Vec<&str> = words
                .iter()
                .map(|word| &**word)
                .filter(is_of_kind)
                .collect();
            match of_kind[..] {
                [] | [_] | ["const", "in"] | ["in", "const"] => {}
                [.., first, second] => return Err(format!("`{second}` cannot follow `{first}`")),
            }
        }
        let is_fixed = self.qualifiers.last_of(&LOCAL_SIZES).is_some();
        ensure(
            !is_fixed || !self.qualifiers.has_layout("local_size_variable"),
            || "a local size is either fixed or variable".into(),
        )
    }

    fn check_layout(&self, id: &LayoutId) -> Verdict {
        let name = &*id.name;
        let feature = self.layout_feature(name)?;
        self.dialect
            .require(feature, format_args!("`layout({name})`"))?;
        let least = match name {
            _ if LOCAL_SIZES.contains(&name) => 1,
            "align" => 1,
            "binding" | "location" | "offset" => 0,
            _ => return ensure(!id.has_value, || format!("`{name}` takes no value")),
        };
        ensure(id.has_value, || format!("`{name}` needs a value"))?;
        let value = id.value.unwrap_or(least);
        ensure(value >= least, || {
            format!("`{name}` must be at least {least}")
        })?;
        ensure(name != "align" || value.count_ones() == 1, || {
            "`align` must be a power of two".into()
        })?;
        ensure(name != "offset" || value % 4 == 0, || {
            "`offset` must be a multiple of 4".into()
        })
    }

    /// What provides a layout qualifier, if this declaration can take it at all.
    fn layout_feature(&self, name: &str) -> Result<Feature, String> {
        let site = self.site;
        let is_input = site == Site::Defaults && self.has("in");
        let is_block = site == Site::Block || (site == Site::Defaults && !is_input);
        let is_member = matches!(site, Site::BlockMember(_));
        let is_uniform = site == Site::Global && self.has("uniform");
        let takes_format = self.ty.is_image() || (site == Site::Defaults && self.has("uniform"));
        let (is_allowed, feature) = match name {
            // Compilers pass over a local size on a uniform.
            _ if LOCAL_SIZES.contains(&name) => (is_input || is_uniform, Feature::COMPUTE),
            "local_size_variable" => (is_input, Feature::VARIABLE_GROUP_SIZE),
            "derivative_group_quadsnv" | "derivative_group_linearnv" => {
                (is_input, Feature::DERIVATIVES)
            }
            "std430" => (is_block && self.has("buffer"), Feature::ALWAYS),
            _ if PACKINGS.contains(&name) => (is_block, Feature::ALWAYS),
            _ if MATRIX_ORDERS.contains(&name) => (is_block || is_member, Feature::ALWAYS),
            "binding" => {
                let is_bound = site == Site::Block || (is_uniform && self.ty.holds_opaque());
                (is_bound, Feature::BINDING)
            }
            "location" => (
                is_uniform && !self.ty.is_counter(),
                Feature::UNIFORM_LOCATIONS,
            ),
            "offset" if is_member => (true, Feature::ENHANCED_LAYOUTS),
            "offset" => (is_uniform && self.ty.is_counter(), Feature::ALWAYS),
            "align" => (site == Site::Block || is_member, Feature::ENHANCED_LAYOUTS),
            _ if let Some(sampled) = SampledFormat::from_name(name) => {
                return Err(sampled.why_not_an_image());
            }
            _ if format_named(name).is_none() => {
                return Err(format!(
                    "`{name}` is no layout qualifier of a compute shader"
                ));
            }
            _ if ES_FORMATS.split(' ').any(|format| format == name) => {
                (takes_format, Feature::ALWAYS)
            }
            _ => (takes_format, Feature::EXTRA_IMAGE_FORMATS),
        };
        ensure(is_allowed, || match site {
            Site::Global => format!("this `{}` cannot take `layout({name})`", self.ty),
            _ => format!("{} cannot take `layout({name})`", site.describe()),
        })?;
        Ok(feature)
    }

    fn check_type(&self) -> Verdict {
        let (site, ty) = (self.site, self.ty);
        let is_void = *ty.innermost() == Type::Void;
        ensure(
            !is_void || (site == Site::Result && *ty == Type::Void),
            || format!("{} cannot be `{ty}`", site.describe()),
        )?;
        let may_be_opaque = match site {
            Site::Global => self.has("uniform"),
            Site::Parameter => !self.qualifiers.passing().changes(),
            Site::StructMember => !self.ty.is_counter(),
            // Its members have been checked.
            Site::Block => true,
            _ => false,
        };
        ensure(may_be_opaque || !ty.holds_opaque(), || {
            format!("a `{ty}` can only be a uniform outside any block, or an `in` parameter")
        })?;
        if site == Site::Defaults {
            let has_storage = self.qualifiers.has_any(&STORAGE);
            ensure(has_storage || self.qualifiers.layout.is_empty(), || {
                "this layout needs `in`, `uniform` or `buffer` after it".into()
            })?;
        }
        let needs_binding = site == Site::Global && self.ty.is_counter();
        ensure(
            !needs_binding || self.qualifiers.has_layout("binding"),
            || "an atomic counter needs a `binding`".into(),
        )
    }

    /// Desktop GLSL lets the outermost size of a variable follow from the indices that are used.
    fn check_sizes(&self) -> Verdict {
        let must_be_sized: &Type = match (self.site, self.ty) {
            (Site::Parameter | Site::Result | Site::StructMember, _) => self.ty,
            (Site::BlockMember(Storage::Buffer), Type::Array(element, Len::Open)) => element,
            (_, Type::Array(element, Len::Open)) if !self.dialect.is_es => element,
            _ => self.ty,
        };
        ensure(!must_be_sized.is_unsized(), || {
            "this array needs a size".into()
        })
    }

    /// In GLSL ES, most opaque types have no precision until one is given.
    fn check_precision(&self) -> Verdict {
        let Type::Opaque(word) = self.ty.innermost() else {
            return Ok(());
        };
        let has_precision = self.has_default_precision
            || self.qualifiers.has_any(&PRECISION)
            || matches!(&**word, "sampler2D" | "samplerCube" | "atomic_uint");
        ensure(has_precision || !self.dialect.is_es, || {
            format!("in GLSL ES, a `{word}` needs a precision, such as `highp`")
        })
    }

    fn check_image(&self) -> Verdict {
        let Some(format) = self.qualifiers.format() else {
            ensure(!self.dialect.is_es, || {
                "in GLSL ES, an image needs a format".into()
            })?;
            let is_allowed =
                self.has("writeonly") || self.dialect.has(Feature::LOAD_WITHOUT_FORMAT);
            return ensure(is_allowed, || {
                "an image needs a format in its layout, unless it is `writeonly`".into()
            });
        };
        let scalar = self
            .ty
            .role()
            .and_then(|role| role.texture())
            .map(|(_, scalar)| scalar);
        ensure(
            scalar.is_none_or(|scalar| scalar == format.scalar()),
            || format!("the format `{format}` is not one for a `{}`", self.ty),
        )?;
        let is_one_way = self.qualifiers.has_any(&["readonly", "writeonly"]);
        ensure(
            !self.dialect.is_es || is_one_way || format.name().starts_with("r32"),
            || format!("in GLSL ES, an image of `{format}` must be `readonly` or `writeonly`"),
        )
    }
}
