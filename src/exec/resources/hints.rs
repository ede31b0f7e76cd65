//! What shaders say of a resource, for whatever the case leaves unsaid.

use crate::model::{Binding, Format, ImageKind, Layout, Role, Scalar, TextureView, Variable};

#[derive(Clone, Default)]
pub struct Hints {
    pub format: Option<Format>,
    /// Whether a shadow sampler reads it.
    pub is_depth: bool,
    pub scalar: Option<Scalar>,
    pub kind: Option<ImageKind>,
    /// From a binding of some layers, which does not tell an array from a volume.
    pub layered_kind: Option<ImageKind>,
    pub layout: Option<Layout>,
}

impl Hints {
    /// What a variable says about the resource that is bound to it.
    pub fn of(variable: &Variable, binding: &Binding) -> Self {
        use ImageKind::*;
        let (kind, scalar) = variable.role.texture().unzip();
        let picks_layers =
            |view: TextureView| view.kind.is_some() || view.layer > 0 || view.layers.is_some();
        let layered_kind = match (kind, binding.layer, binding.view.is_some_and(picks_layers)) {
            (Some(D1), Some(_), _) | (Some(D1 | D1Array), _, true) => Some(D1Array),
            (Some(D2), Some(_), _) | (Some(D2 | D2Array | Cube | CubeArray), _, true) => {
                Some(D2Array)
            }
            _ => None,
        };
        Self {
            format: match variable.role {
                Role::Image { format, .. } => format.or(binding.format),
                _ => None,
            },
            is_depth: variable.role.is_shadow_sampler(),
            scalar,
            kind: kind.filter(|_| layered_kind.is_none()),
            layered_kind,
            layout: variable.role.layout().cloned(),
        }
    }

    /// Whether nothing has said anything of it.
    pub fn is_blank(&self) -> bool {
        self.scalar.is_none() && self.layout.is_none() && self.format.is_none()
    }

    /// The first to say a thing stands.
    pub fn learn(&mut self, other: Self) {
        self.format = self.format.or(other.format);
        self.is_depth |= other.is_depth;
        self.scalar = self.scalar.or(other.scalar);
        self.kind = self.kind.or(other.kind);
        self.layered_kind = self.layered_kind.or(other.layered_kind);
        self.layout = self.layout.take().or(other.layout);
    }
}
