//! A case's steps as the commands of a `[test]` section.

use std::collections::HashMap;

use super::{cannot, is_active};
use crate::model::format::complete;
use crate::model::interface::root_of;
use crate::model::words::joined;
use crate::model::{
    Action, Binding, Class, Contents, Dispatch, Expect, Expected, Extent, ImageKind, Interface,
    Layout, Output, Pixels, Result, Role, Scalar, Step, Tolerance, Value, Variable, failed,
};
use crate::plan::{bindings, groups};

/// More commands than anyone would read in a bug report.
const MOST_COMMANDS: usize = 2_000;

/// `initial` is every resource before the first step.
pub fn commands(steps: &[Step], interface: &Interface, initial: &[Output]) -> Result<Vec<String>> {
    let mut script = Script {
        interface,
        initial,
        commands: Vec::new(),
        made: HashMap::new(),
    };
    script.steps(steps)?;
    Ok(script.commands)
}

struct Script<'a> {
    interface: &'a Interface,
    initial: &'a [Output],
    commands: Vec<String>,
    /// The unit of each resource that has been made.
    made: HashMap<String, u32>,
}

impl<'a> Script<'a> {
    fn say(&mut self, command: String) -> Result<()> {
        self.commands.push(command);
        if self.commands.len() > MOST_COMMANDS {
            Err(cannot(
                "this much data or this many steps, at a readable length",
            ))
        } else {
            Ok(())
        }
    }

    fn contents(&self, resource: &str) -> Result<&'a Contents> {
        let found = self.initial.iter().find(|output| output.name == resource);
        found
            .map(|output| &output.contents)
            .ok_or_else(|| failed!("`{resource}` could not be read before the first step"))
    }

    fn steps(&mut self, steps: &[Step]) -> Result<()> {
        steps.iter().try_for_each(|step| match &step.action {
            Action::Dispatch(dispatch) => self.dispatch(dispatch),
            Action::Expect(expect) => self.expect(expect),
            Action::Repeat { times, steps } => (0..*times).try_for_each(|_| self.steps(steps)),
            Action::Each(steps) => self.steps(steps),
            // `compute` issues every barrier.
            Action::Barrier(_) | Action::Read(_) => Ok(()),
            _ => Err(cannot("a step that clears, copies, swaps or makes mipmaps")),
        })
    }

    fn dispatch(&mut self, dispatch: &Dispatch) -> Result<()> {
        let (interface, names) = (
            self.interface,
            self.initial
                .iter()
                .map(|output| &*output.name)
                .collect::<Vec<_>>(),
        );
        let chosen = bindings::choose(interface, dispatch, &names, false)?;
        let bound: Vec<_> = interface
            .variables
            .iter()
            .zip(&chosen)
            .filter_map(|(variable, binding)| {
                Some((variable, binding.as_ref().filter(|_| variable.active)?))
            })
            .collect();
        bound
            .iter()
            .try_for_each(|(variable, binding)| self.bind(variable, binding))?;
        for setting in dispatch
            .uniforms
            .iter()
            .filter(|setting| is_active(interface, &setting.name))
        {
            let uniform = interface
                .uniforms
                .iter()
                .find(|uniform| uniform.name == root_of(&setting.name));
            let part = uniform
                .and_then(|uniform| uniform.layout.resolve(&setting.name[uniform.name.len()..]));
            part.ok_or_else(|| cannot("this uniform"))?.1.place(
                &setting.name,
                &setting.value,
                &mut |placed| {
                    let ty = if placed.leaf.ty.scalar == Scalar::Bool {
                        placed.leaf.ty.of(Scalar::Int)
                    } else {
                        placed.leaf.ty
                    };
                    let numbers =
                        joined(placed.bits.iter().map(|bits| ty.scalar.decode(*bits)), " ");
                    self.commands
                        .push(format!("uniform {ty} {} {numbers}", placed.path));
                },
            )?;
        }
        let size = |resource: &str| match self.contents(resource).ok()? {
            Contents::Image(pixels) => Some(pixels.size),
            Contents::Buffer { layout, bytes } => {
                Some([layout.tail()?.len(bytes.len()) as u32, 1, 1])
            }
        };
        let covering = |threads| Some(groups::covering(threads, interface.local_size?));
        let counts = match &dispatch.extent {
            Extent::Groups(counts) => Some(*counts),
            Extent::Threads(threads) => covering(*threads),
            Extent::Over(resource) => size(resource).and_then(covering),
            Extent::Inferred => {
                let written = bound
                    .iter()
                    .filter(|(variable, _)| variable.access.changes());
                let sized = written.filter_map(|(variable, binding)| {
                    Some((variable.role.texture().is_none(), size(&binding.resource)?))
                });
                sized
                    .min_by_key(|(is_buffer, _)| *is_buffer)
                    .and_then(|(_, threads)| covering(threads))
            }
            Extent::Indirect { .. } => None,
        };
        self.say(format!(
            "compute {}",
            joined(counts.ok_or_else(|| cannot("an indirect dispatch"))?, " ")
        ))
    }

    fn bind(&mut self, variable: &Variable, binding: &Binding) -> Result<()> {
        let Binding {
            resource,
            level: 0,
            layer: None,
            format: None,
            offset: 0,
            size: None,
            ..
        } = binding
        else {
            return Err(cannot("a binding of part of a resource"));
        };
        match (&variable.role, self.contents(resource)?) {
            (Role::Storage(_), Contents::Buffer { bytes, .. }) => {
                self.make_buffer(resource, variable.binding.unwrap_or(0), bytes)
            }
            (role, Contents::Image(pixels))
                if role.texture() == Some((ImageKind::D2, Scalar::Float)) =>
            {
                let unit = self.make_image(resource, pixels)?;
                self.say(format!("uniform int {} {unit}", variable.name))
            }
            (role, _) => Err(cannot(&format!(
                "the {} `{}`",
                role.describe(),
                variable.name
            ))),
        }
    }

    fn make_buffer(&mut self, name: &str, unit: u32, bytes: &[u8]) -> Result<()> {
        let is_taken = self
            .commands
            .iter()
            .any(|command| command.starts_with(&format!("ssbo {unit} ")));
        match self.made.insert(name.to_owned(), unit) {
            Some(earlier) if earlier == unit => return Ok(()),
            None if !is_taken => self.say(format!("ssbo {unit} {}", bytes.len()))?,
            _ => return Err(cannot("buffers that share or change their binding points")),
        }
        let words = bytes
            .as_chunks()
            .0
            .iter()
            .map(|word| i32::from_le_bytes(*word))
            .enumerate();
        words
            .filter(|(_, word)| *word != 0)
            .try_for_each(|(index, word)| {
                self.say(format!("ssbo {unit} subdata int {} {word}", 4 * index))
            })
    }

    fn make_image(&mut self, name: &str, pixels: &Pixels) -> Result<u32> {
        if let Some(unit) = self.made.get(name) {
            return Ok(*unit);
        }
        let (unit, first) = (self.made.len() as u32, pixels.run([0; 3], 1));
        if pixels.format.class() == Class::Snorm
            || pixels.bytes.chunks(first.len()).any(|texel| texel != first)
        {
            return Err(cannot(&format!("the contents of `{name}`")));
        }
        let (format, [width, height, _]) = (pixels.format.name().to_uppercase(), pixels.size);
        self.made.insert(name.to_owned(), unit);
        self.commands.extend([
            format!("texture rgbw {unit} ({width}, {height}) GL_{format}"),
            format!("image texture {unit} GL_{format}"),
            format!("fb tex 2d {unit}"),
            format!(
                "clear color {}",
                joined(pixels.load([0; 3]).map(|channel| channel as f32), " ")
            ),
            "clear".into(),
        ]);
        Ok(unit)
    }

    fn expect(&mut self, expect: &Expect) -> Result<()> {
        let unit = *self
            .made
            .get(&expect.resource)
            .ok_or_else(|| cannot("a resource that the shader does not use"))?;
        match (&expect.expected, self.contents(&expect.resource)?) {
            (Expected::Values(values), Contents::Buffer { layout, .. }) if !expect.any_order => {
                self.probe_buffer(unit, layout, values, expect.tolerance)
            }
            (Expected::Colour(colour), Contents::Image(pixels)) if expect.level == 0 => {
                let given = colour.colour().unwrap_or_default();
                self.probe_image(
                    unit,
                    expect,
                    complete(&given[..given.len().min(pixels.format.channels())]),
                )
            }
            (Expected::Rgba8(bytes), _) => {
                self.probe_image(unit, expect, bytes.map(|byte| f64::from(byte) / 255.0))
            }
            _ => Err(cannot("a golden, a mip level, or values in any order")),
        }
    }

    fn probe_image(&mut self, unit: u32, expect: &Expect, colour: [f64; 4]) -> Result<()> {
        let colour = colour.map(|channel| channel as f32);
        self.say(format!("fb tex 2d {unit}"))?;
        self.say(match (expect.at, expect.rect) {
            (Some([x, y, _]), _) => format!("probe rgba {x} {y} {}", joined(colour, " ")),
            (_, Some(rect)) => format!(
                "probe rect rgba ({}) ({})",
                joined(rect, ", "),
                joined(colour, ", ")
            ),
            _ => format!("probe all rgba {}", joined(colour, " ")),
        })
    }

    /// A probe has no tolerance, so a value that has one gets two bounds.
    fn probe_buffer(
        &mut self,
        unit: u32,
        layout: &Layout,
        values: &Value,
        tolerance: Option<Tolerance>,
    ) -> Result<()> {
        let mut probes = Vec::new();
        layout.place("", values, &mut |placed| {
            let scalar = if placed.leaf.ty.scalar == Scalar::Bool {
                Scalar::Uint
            } else {
                placed.leaf.ty.scalar
            };
            let Tolerance {
                steps, abs, rel, ..
            } = tolerance.unwrap_or(Tolerance::of_scalar(scalar));
            for (offset, bits) in placed.components() {
                let value = scalar.decode(bits);
                let number = value.number().unwrap_or_default();
                let margin = steps.max(abs).max(rel * number.abs());
                let bounds = match scalar.is_float() && margin > 0.0 {
                    true => vec![
                        format!(">= {}", number - margin),
                        format!("<= {}", number + margin),
                    ],
                    false => vec![format!("== {value}")],
                };
                probes.extend(
                    bounds
                        .iter()
                        .map(|bound| format!("probe ssbo {scalar} {unit} {offset} {bound}")),
                );
            }
        })?;
        probes.into_iter().try_for_each(|probe| self.say(probe))
    }
}
