//! A texture or a buffer, for code that treats both alike.

use crate::gpu::{Buffer, Context, Program, Texture};
use crate::model::{BlockTarget, Contents, Result, Role};
use crate::plan::views::{Bound, Facts, View};

pub enum Object {
    Texture(Texture),
    Buffer(Buffer),
}

impl Object {
    /// An object whose contents are undefined.
    pub fn new(context: &Context, facts: &Facts) -> Result<Self> {
        Ok(match facts {
            &Facts::Image { shape, sampling } => {
                Self::Texture(Texture::new(context, shape, sampling)?)
            }
            Facts::Buffer { len, .. } => Self::Buffer(Buffer::new(context, *len)?),
        })
    }

    pub fn buffer(&self) -> Option<&Buffer> {
        match self {
            Self::Buffer(buffer) => Some(buffer),
            Self::Texture(_) => None,
        }
    }

    pub fn copy_from(&self, source: &Self) {
        match (self, source) {
            (Self::Texture(target), Self::Texture(source)) => target.copy_from(source),
            (Self::Buffer(target), Self::Buffer(source)) => target.copy_from(source),
            _ => unreachable!("exec refuses a copy between an image and a buffer"),
        }
    }

    pub fn read(&self, facts: &Facts, level: u32) -> Result<Contents> {
        match (self, facts) {
            (Self::Buffer(buffer), Facts::Buffer { len, layout, .. }) => Ok(Contents::Buffer {
                layout: layout.clone(),
                bytes: buffer.read(0, *len)?.into(),
            }),
            (Self::Texture(texture), _) => {
                // This refuses a level that the image does not have.
                texture.shape().view(level, None)?;
                texture.read(level).map(Contents::Image)
            }
            (Self::Buffer(_), Facts::Image { .. }) => {
                unreachable!("an object is made from its facts")
            }
        }
    }

    /// `name` is what the program calls the variable.
    pub fn bind(&self, program: &Program, name: &str, bound: &Bound) {
        let variable = bound.variable;
        match (self, &bound.view) {
            (
                Self::Texture(texture),
                &View::Image {
                    seen,
                    sampling,
                    level,
                    layer,
                    format,
                    ..
                },
            ) => {
                let view = texture.view(&seen, &sampling);
                let texture = view.as_deref().unwrap_or(texture);
                program.bind_texture(name, texture, level, layer, format);
            }
            (Self::Buffer(buffer), View::Buffer(range)) => {
                let mut range = range.clone();
                // Drivers round a fixed block's size up, and want that much bound.
                if variable
                    .role
                    .layout()
                    .is_some_and(|layout| layout.tail().is_none())
                {
                    range.end = range.end.next_multiple_of(16).min(buffer.capacity());
                }
                if let Role::Counters(_) = variable.role {
                    let unit = variable.binding.unwrap_or(0);
                    program.bind_range(BlockTarget::Counters, unit, buffer, range);
                } else {
                    program.bind_block(name, buffer, range);
                }
            }
            _ => unreachable!("plan refuses to bind a resource of the wrong kind"),
        }
    }
}
