//! Reads the `[test]` section.
//!
//! Its commands change GL's state, as an application does, while a case's steps carry nothing over.
//! So the state is tracked here, and each `compute` becomes a step that states all of it.

use std::sync::Arc;

use super::probes::{self, Target};
use super::textures;
use super::words::{self, whole, wholes};
use crate::model::packing::checked_size;
use crate::model::{
    Action, Barriers, Binding, Buffer, BufferContents, Case, Dispatch, Error, Expect, Extent,
    Place, Result, Scalar, Setting, Shader, Slot, Step, Upload, Value, invalid,
};

pub struct Script {
    case: Case,
    /// The uniforms and bindings so far.
    state: Dispatch,
    /// Whether the test expects its program to link.
    links: bool,
    /// The texture that probes read and `clear` clears.
    framebuffer: Option<String>,
    clear_colour: Value,
    /// Whether a dispatch has run since the last texture was made.
    is_texture_used: bool,
}

impl Script {
    pub fn new(case: Case, shader: Shader) -> Self {
        let state = Dispatch::new(&shader);
        Self {
            case,
            state,
            links: true,
            framebuffer: None,
            clear_colour: 0.into(),
            is_texture_used: false,
        }
    }

    /// Puts the build first, since a test with no `compute` still checks that.
    pub fn finish(mut self) -> Case {
        let build = Action::Build {
            shader: Arc::clone(&self.state.shader),
            succeeds: self.links,
        };
        self.case.steps.insert(0, build.into());
        self.case
    }

    pub fn command(&mut self, text: &str, place: &Place) -> Result<()> {
        let is_separator = |c: char| c.is_whitespace() || "(),;".contains(c);
        let words: Vec<&str> = text
            .split(is_separator)
            .filter(|word| !word.is_empty())
            .collect();
        let not_understood = || invalid!("the command `{text}` is not understood");
        let action = match words[..] {
            ["compute", x, y, z] => self.compute([x, y, z], None)?,
            ["compute", "group", "size", x, y, z, i, j, k] => {
                self.compute([x, y, z], Some(wholes([i, j, k])?))?
            }
            ["probe", ref probe @ ..] => {
                self.probe(probes::read(probe)?.ok_or_else(not_understood)?)?
            }
            ["memory", "barrier", ref bits @ ..] => Action::Barrier(barriers(bits)?),
            ["ssbo", unit, "subdata", ty, offset, ref values @ ..] => self.upload(
                Slot::StorageUnit(whole(unit)?),
                whole(offset)? as usize,
                words::numeric(ty)?.scalar,
                values,
            )?,
            ["atomic", "counter", unit, index, value] if unit != "buffer" => self.upload(
                Slot::CounterUnit(whole(unit)?),
                4 * whole(index)? as usize,
                Scalar::Uint,
                &[value],
            )?,
            ["clear"] => match self.framebuffer.clone() {
                Some(resource) => Action::Clear {
                    resource,
                    value: self.clear_colour.clone(),
                },
                // That clears the window, which no probe here can read.
                None => return Ok(()),
            },
            _ => return self.set_state(&words, place, not_understood),
        };
        self.case.steps.push(Step {
            action,
            place: Some(place.clone()),
        });
        Ok(())
    }

    /// A command that makes no step of its own.
    fn set_state(
        &mut self,
        words: &[&str],
        place: &Place,
        not_understood: impl Fn() -> Error,
    ) -> Result<()> {
        match *words {
            ["uniform", ty, name, ref values @ ..] => self.uniform(ty, name, values, place)?,
            ["link", outcome @ ("success" | "error")] => self.links = outcome == "success",
            ["clear", "color", red, green, blue, alpha] => {
                self.clear_colour = words::floats(&[red, green, blue, alpha])?
            }
            ["ssbo", unit, bytes] => {
                self.buffer(Slot::StorageUnit(whole(unit)?), whole(bytes)?.into(), place)?
            }
            ["atomic", "counters", count] => {
                self.buffer(Slot::CounterUnit(0), 4 * u64::from(whole(count)?), place)?
            }
            ["atomic", "counter", "buffer", unit, count] => {
                self.buffer(
                    Slot::CounterUnit(whole(unit)?),
                    4 * u64::from(whole(count)?),
                    place,
                )?;
            }
            ["texture", kind, unit, ref arguments @ ..] => {
                let mut image = textures::make(kind, arguments)?.ok_or_else(not_understood)?;
                image.place = Some(place.clone());
                let name = self.bind_new(Slot::TextureUnit(whole(unit)?), place);
                self.case.images.push((name, image));
                self.is_texture_used = false;
            }
            ["texparameter", "2D", name, ref values @ ..] => {
                self.texture_parameter(name, values)?
            }
            ["image", "texture", unit, format] => {
                let texture = self.bound(&Slot::TextureUnit(whole(unit)?))?;
                self.bind(
                    Slot::ImageUnit(whole(unit)?),
                    Binding::new(&texture).format(words::format(format)?),
                    place,
                );
            }
            ["fb", "tex", "2d", unit] => {
                self.framebuffer = Some(self.bound(&Slot::TextureUnit(whole(unit)?))?)
            }
            _ => return Err(not_understood()),
        }
        Ok(())
    }

    /// Parameters belong to the image in a case, so they cannot change once it has been used.
    fn texture_parameter(&mut self, name: &str, values: &[&str]) -> Result<()> {
        match self.case.images.last_mut() {
            Some((_, image)) if !self.is_texture_used => {
                textures::set_parameter(&mut image.sampling, name, values)
            }
            _ => Err(invalid!(
                "`texparameter` is understood only between its `texture` and the next `compute`"
            )),
        }
    }

    fn compute(&mut self, groups: [&str; 3], variable_size: Option<[u32; 3]>) -> Result<Action> {
        self.is_texture_used = true;
        Ok(Action::Dispatch(Dispatch {
            extent: Extent::Groups(wholes(groups)?),
            variable_size,
            ..self.state.clone()
        }))
    }

    fn probe(&self, (target, expect): (Target, Expect)) -> Result<Action> {
        let no_texture =
            || invalid!("there is no window to probe; `fb tex 2d` must name a texture first");
        let resource = match target {
            Target::Framebuffer => self.framebuffer.clone().ok_or_else(no_texture)?,
            Target::Buffer(slot) => self.bound(&slot)?,
        };
        Ok(Action::Expect(Expect { resource, ..expect }))
    }

    fn upload(&self, slot: Slot, offset: usize, scalar: Scalar, values: &[&str]) -> Result<Action> {
        let mut bytes = vec![0; values.len() * scalar.bytes()];
        for (index, word) in values.iter().enumerate() {
            scalar.write(
                &mut bytes,
                index * scalar.bytes(),
                words::bits(scalar, word)?,
            );
        }
        Ok(Action::Upload(
            Upload::slice(&self.bound(&slot)?, &bytes).offset(offset),
        ))
    }

    fn uniform(&mut self, ty: &str, name: &str, values: &[&str], place: &Place) -> Result<()> {
        let ty = words::numeric(ty)?;
        let value = match values.get(..ty.components()) {
            None => return Err(invalid!("{ty} needs {} numbers", ty.components())),
            Some([word]) => words::value(ty.scalar, word)?,
            Some(given) => given
                .iter()
                .map(|word| words::value(ty.scalar, word))
                .collect::<Result<_>>()?,
        };
        self.state.uniforms.retain(|setting| setting.name != name);
        self.state.uniforms.push(Setting {
            name: name.to_owned(),
            value,
            place: Some(place.clone()),
            from_group: false,
        });
        Ok(())
    }

    fn buffer(&mut self, slot: Slot, bytes: u64, place: &Place) -> Result<()> {
        let contents = BufferContents::Bytes(vec![0; checked_size(bytes)?].into());
        let name = self.bind_new(slot, place);
        self.case.buffers.push((
            name,
            Buffer {
                contents,
                place: Some(place.clone()),
                ..Buffer::new()
            },
        ));
        Ok(())
    }

    /// Names a new resource after its unit, and after its line too if it replaces another.
    fn bind_new(&mut self, slot: Slot, place: &Place) -> String {
        let name = if self.bound(&slot).is_ok() {
            format!("{}_line{}", label(&slot), place.line)
        } else {
            label(&slot)
        };
        self.bind(slot, Binding::new(&name), place);
        name
    }

    fn bind(&mut self, slot: Slot, binding: Binding, place: &Place) {
        self.state.bindings.retain(|(bound, _)| *bound != slot);
        self.state.bindings.push((
            slot,
            Binding {
                place: Some(place.clone()),
                ..binding
            },
        ));
    }

    fn bound(&self, slot: &Slot) -> Result<String> {
        let found = self.state.bindings.iter().find(|(bound, _)| bound == slot);
        found
            .map(|(_, binding)| binding.resource.clone())
            .ok_or_else(|| invalid!("`{}` has not been made", label(slot)))
    }
}

fn label(slot: &Slot) -> String {
    match slot {
        Slot::Name(name) => name.clone(),
        Slot::ImageUnit(unit) | Slot::TextureUnit(unit) => format!("texture{unit}"),
        Slot::StorageUnit(unit) => format!("ssbo{unit}"),
        Slot::CounterUnit(unit) => format!("counters{unit}"),
    }
}

/// `GL_COMMAND_BARRIER_BIT | GL_UNIFORM_BARRIER_BIT`, in however many words.
fn barriers(words: &[&str]) -> Result<Barriers> {
    let mut barriers = Barriers::empty();
    for bit in words.iter().flat_map(|word| word.split('|')) {
        if !bit.is_empty() {
            let name = words::gl_name(bit);
            barriers |= name.split("_barrier_bit").next().unwrap_or(&name).parse()?;
        }
    }
    Ok(barriers)
}
