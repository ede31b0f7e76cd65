//! A texture or a buffer, for code that treats both alike.

use crate::gpu::{Buffer, Context, Program, Texture};
use crate::model::{BlockTarget, Contents, Result, Role, Sampling};
use crate::plan::views::{Bound, Facts, View};

pub enum Object {
    Texture(Texture),
    Buffer(Buffer),
}

impl Object {
    /// An object whose contents are undefined.
    pub fn new(context: &Context, facts: &Facts, sampling: Sampling) -> Result<Self> {
        match facts {
            Facts::Image { shape, .. } => {
                Texture::new(context, *shape, sampling).map(Self::Texture)
            }
            Facts::Buffer { len, .. } => Buffer::new(context, *len).map(Self::Buffer),
        }
    }

    pub fn texture(&self) -> Option<&Texture> {
        if let Self::Texture(texture) = self {
            Some(texture)
        } else {
            None
        }
    }

    pub fn buffer(&self) -> Option<&Buffer> {
        if let Self::Buffer(buffer) = self {
            Some(buffer)
        } else {
            None
        }
    }

    pub fn copy_from(&self, source: &Self) {
        match (self, source) {
            (Self::Texture(target), Self::Texture(source)) => target.copy_from(source),
            (Self::Buffer(target), Self::Buffer(source)) => target.copy_from(source),
            _ => {}
        }
    }

    pub fn read(&self, facts: &Facts, level: u32) -> Result<Contents> {
        match (self, facts) {
            (Self::Buffer(buffer), Facts::Buffer { len, layout, .. }) => Ok(Contents::Buffer {
                layout: layout.clone(),
                bytes: buffer.read(0, *len)?.into(),
            }),
            (Self::Texture(texture), _) => texture
                .shape()
                .view(level, None)
                .and_then(|_| texture.read(level))
                .map(Contents::Image),
            (Self::Buffer(_), Facts::Image { .. }) => {
                unreachable!("an object is made from its facts")
            }
        }
    }

    pub fn bind(&self, program: &Program, Bound { variable, view, .. }: &Bound) {
        match (self, view) {
            (
                Self::Texture(texture),
                &View::Image {
                    level,
                    layer,
                    format,
                    ..
                },
            ) => program.bind_texture(&variable.name, texture, level, layer, format),
            (Self::Buffer(buffer), View::Buffer(range)) => {
                // Drivers round a fixed block's size up, and want that much bound.
                let is_fixed = variable
                    .role
                    .layout()
                    .is_some_and(|layout| layout.tail().is_none());
                let range = range.start..if is_fixed {
                    range.end.next_multiple_of(16).min(buffer.capacity())
                } else {
                    range.end
                };
                match variable.role {
                    Role::Counters(_) => program.bind_range(
                        BlockTarget::Counters,
                        variable.binding.unwrap_or(0),
                        buffer,
                        range,
                    ),
                    _ => program.bind_block(&variable.name, buffer, range),
                }
            }
            _ => {}
        }
    }
}
