//! What shaders say of a resource, for whatever the case leaves unsaid.

use crate::model::{Binding, Format, ImageKind, Layout, Role, Scalar, Variable};

#[derive(Clone, Default)]
pub struct Hints {
    pub format: Option<Format>,
    pub scalar: Option<Scalar>,
    pub kind: Option<ImageKind>,
    /// From a binding of one layer, which does not tell an array from a volume.
    pub layered_kind: Option<ImageKind>,
    pub layout: Option<Layout>,
}

impl Hints {
    /// What a variable says about the resource that is bound to it.
    pub fn of(variable: &Variable, binding: &Binding) -> Self {
        let (kind, scalar) = variable.role.texture().unzip();
        let layered_kind = match (kind, binding.layer) {
            (Some(ImageKind::D1), Some(_)) => Some(ImageKind::D1Array),
            (Some(ImageKind::D2), Some(_)) => Some(ImageKind::D2Array),
            _ => None,
        };
        Self {
            format: match variable.role {
                Role::Image { format, .. } => format.or(binding.format),
                _ => None,
            },
            scalar,
            kind: kind.filter(|_| layered_kind.is_none()),
            layered_kind,
            layout: variable.role.layout().cloned(),
        }
    }

    /// The first to say a thing stands.
    pub fn learn(&mut self, other: Self) {
        self.format = self.format.or(other.format);
        self.scalar = self.scalar.or(other.scalar);
        self.kind = self.kind.or(other.kind);
        self.layered_kind = self.layered_kind.or(other.layered_kind);
        self.layout = self.layout.take().or(other.layout);
    }
}
