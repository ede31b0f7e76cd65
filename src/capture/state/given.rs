//! What each variable of a program is given, at the moment of a dispatch or a draw.

use std::rc::Rc;

use super::buffer::BoundRange;
use super::context::{Context, ImageBinding, Point};
use super::memory::{Part, Shared};
use super::parameters::Parameters;
use super::program::{Executable, Unit};
use super::texture::Texture;
use crate::capture::kernel::Analysed;
use crate::capture::protocol::{NO_SITE, SiteId};
use crate::gpu::enums;
use crate::model::{Role, Variable};

pub enum Given<'a> {
    Nothing,
    Buffer(&'a BoundRange),
    Image(&'a ImageBinding),
    /// The parameters are the sampler object's, if the unit has one.
    Sampled(&'a Shared<Texture>, Parameters),
}

/// An active variable, with what lies on its unit.
pub struct Connection<'a> {
    /// Its place in the interface.
    pub index: usize,
    pub variable: &'a Variable,
    pub unit: Unit,
    pub point: Point,
    pub given: Given<'a>,
}

pub fn connections<'a>(
    context: &'a Context,
    executable: &Executable,
    analysed: &'a Analysed,
) -> Vec<Connection<'a>> {
    let variables = analysed.interface.variables.iter().zip(&analysed.slots);
    let connect = |(index, (variable, slot)): (usize, (&'a Variable, &Option<usize>))| {
        let unit = executable.units[(*slot)?];
        let (point, given) = look_up(context, &variable.role, unit.index);
        Some(Connection {
            index,
            variable,
            unit,
            point,
            given: given.unwrap_or(Given::Nothing),
        })
    };
    variables.enumerate().filter_map(connect).collect()
}

fn look_up<'a>(context: &'a Context, role: &Role, unit: u32) -> (Point, Option<Given<'a>>) {
    let buffer = |target| {
        let range = context.ranges.get(&(target, unit));
        let index = unit;
        (Point::Buffer { target, index }, range.map(Given::Buffer))
    };
    match *role {
        Role::Storage(_) => buffer(glow::SHADER_STORAGE_BUFFER),
        Role::Uniform(_) => buffer(glow::UNIFORM_BUFFER),
        Role::Counters(_) => buffer(glow::ATOMIC_COUNTER_BUFFER),
        Role::Image { .. } => {
            let image = context.images.get(&unit);
            (Point::Image { unit }, image.map(Given::Image))
        }
        Role::Sampler { kind, .. } => {
            let sampled = |texture: &'a Shared<Texture>| {
                let own = texture.borrow().parameters;
                let sampler = context.samplers.get(&unit).map(|sampler| *sampler.borrow());
                Given::Sampled(texture, sampler.unwrap_or(own))
            };
            let is_real = |texture: &&Shared<Texture>| {
                let texture = texture.borrow();
                texture.name != Some(0) || texture.has_storage()
            };
            let texture = context.bound_texture(unit, enums::target(kind));
            (
                Point::Texture { unit },
                texture.filter(is_real).map(sampled),
            )
        }
    }
}

impl Given<'_> {
    /// Visits the memory that the variable can reach, and says whether that is several levels.
    pub fn for_each_part(&self, mut visit: impl FnMut(Part, bool)) {
        match self {
            Self::Nothing => {}
            Self::Buffer(range) => visit(range.part(), false),
            Self::Image(image) => {
                let part = image.texture.borrow().layer(image.level, image.layer);
                part.into_iter().for_each(|part| visit(part, false));
            }
            Self::Sampled(texture, sampler) => {
                let texture = texture.borrow();
                let levels = texture.sampled_levels(sampler);
                let are_several = levels.start() < levels.end();
                let parts = levels.filter_map(|level| texture.layer(level, None));
                parts.for_each(|part| visit(part, are_several));
            }
        }
    }

    pub fn texture(&self) -> Option<&Shared<Texture>> {
        match self {
            Self::Image(image) => Some(&image.texture),
            Self::Sampled(texture, _) => Some(texture),
            Self::Nothing | Self::Buffer(_) => None,
        }
    }

    pub fn title(&self) -> Rc<str> {
        match (self, self.texture()) {
            (Self::Buffer(range), _) => Rc::clone(&range.buffer.borrow().title),
            (_, Some(texture)) => Rc::clone(&texture.borrow().title),
            (_, None) => "nothing".into(),
        }
    }

    /// The call that bound it. Those that bind a texture for sampling are too common to be traced.
    pub fn bound_at(&self) -> SiteId {
        match self {
            Self::Buffer(range) => range.site,
            Self::Image(image) => image.site,
            Self::Nothing | Self::Sampled(..) => NO_SITE,
        }
    }

    pub fn allocated_at(&self) -> SiteId {
        match (self, self.texture()) {
            (Self::Buffer(range), _) => range.buffer.borrow().allocated_at,
            (_, Some(texture)) => texture.borrow().allocated_at,
            (_, None) => NO_SITE,
        }
    }
}
