//! A case's steps as the commands of a `[test]` section.
//!
//! A resource is made by the first dispatch that binds it, from the contents that glassay read back
//! before the first step. So it does not matter how the case file gave those.

use std::collections::{HashMap, HashSet};

use super::support::{cannot, is_active};
use crate::model::format::complete;
use crate::model::interface::root_of;
use crate::model::words::joined;
use crate::model::{
    Action, Binding, Class, Contents, Dispatch, Expect, Expected, Extent, ImageKind, Interface,
    Layout, Output, Pixels, Result, Role, Scalar, Setting, Step, Tolerance, Value, Variable,
    failed,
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
        buffer_units: HashSet::new(),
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
    /// The storage binding points that are taken.
    buffer_units: HashSet<u32>,
}

impl<'a> Script<'a> {
    fn push(&mut self, command: String) -> Result<()> {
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
            Action::Barrier(_) | Action::Finish | Action::Fence(_) | Action::Wait(_) => Ok(()),
            // These change nothing.
            Action::Read(_) | Action::ReadMapped { .. } | Action::Draw(_) => Ok(()),
            _ => Err(cannot(
                "a step that clears, uploads, copies, swaps or makes mipmaps",
            )),
        })
    }

    fn dispatch(&mut self, dispatch: &Dispatch) -> Result<()> {
        let interface = self.interface;
        let names: Vec<&str> = self.initial.iter().map(|output| &*output.name).collect();
        let chosen = bindings::choose(interface, dispatch, &names, false)?;
        let mut bound = Vec::new();
        for (variable, binding) in interface.variables.iter().zip(&chosen) {
            if variable.active
                && let Some(binding) = binding
            {
                self.bind(variable, binding)?;
                bound.push((variable, binding));
            }
        }
        for setting in &dispatch.uniforms {
            if is_active(interface, &setting.name) {
                self.set_uniform(setting)?;
            }
        }
        let counts = self.group_counts(&dispatch.extent, &bound);
        let counts = counts.ok_or_else(|| cannot("an indirect dispatch"))?;
        self.push(format!("compute {}", joined(counts, " ")))
    }

    /// One command for each scalar, vector or matrix of the value.
    fn set_uniform(&mut self, setting: &Setting) -> Result<()> {
        let root = root_of(&setting.name);
        let uniform = self
            .interface
            .uniforms
            .iter()
            .find(|found| found.name == root);
        let part = uniform.and_then(|uniform| uniform.layout.resolve(&setting.name[root.len()..]));
        let (_, layout) = part.ok_or_else(|| cannot("this uniform"))?;
        layout.place(&setting.name, &setting.value, &mut |placed| {
            let mut ty = placed.leaf.ty;
            // piglit sets a `bool` as an `int`.
            if ty.scalar == Scalar::Bool {
                ty = ty.of(Scalar::Int);
            }
            let numbers = joined(placed.bits.iter().map(|bits| ty.scalar.decode(*bits)), " ");
            self.commands
                .push(format!("uniform {ty} {} {numbers}", placed.path));
        })
    }

    /// The counts that glassay dispatches, since piglit infers none.
    fn group_counts(&self, extent: &Extent, bound: &[(&Variable, &Binding)]) -> Option<[u32; 3]> {
        let threads = match extent {
            Extent::Groups(counts) => return Some(*counts),
            Extent::Indirect { .. } => return None,
            Extent::Threads(threads) => *threads,
            Extent::Over(resource) => self.size(resource)?,
            Extent::Inferred => {
                let mut written = bound.to_vec();
                written.retain(|(variable, _)| variable.access.changes());
                // Images come before buffers.
                written.sort_by_key(|(variable, _)| variable.role.texture().is_none());
                written
                    .iter()
                    .find_map(|(_, binding)| self.size(&binding.resource))?
            }
        };
        Some(groups::covering(threads, self.interface.local_size?))
    }

    /// An image's texels, or the elements of a buffer's unsized array.
    fn size(&self, resource: &str) -> Option<[u32; 3]> {
        match self.contents(resource).ok()? {
            Contents::Image(pixels) => Some(pixels.size),
            Contents::Buffer { layout, bytes } => {
                Some([layout.tail()?.len(bytes.len()) as u32, 1, 1])
            }
        }
    }

    fn bind(&mut self, variable: &Variable, binding: &Binding) -> Result<()> {
        let Binding {
            resource,
            level: 0,
            layer: None,
            format: None,
            view: None,
            sampler: None,
            swizzle: None,
            offset: 0,
            size: None,
            ..
        } = binding
        else {
            return Err(cannot(
                "a binding of part of a resource, or with its own sampler",
            ));
        };
        match (&variable.role, self.contents(resource)?) {
            (Role::Storage(_), Contents::Buffer { bytes, .. }) => {
                self.make_buffer(resource, variable.binding.unwrap_or(0), bytes)
            }
            (role, Contents::Image(pixels))
                if role.texture() == Some((ImageKind::D2, Scalar::Float)) =>
            {
                let unit = self.make_image(resource, pixels)?;
                self.push(format!("uniform int {} {unit}", variable.name))
            }
            (role, _) => Err(cannot(&format!(
                "the {} `{}`",
                role.describe(),
                variable.name
            ))),
        }
    }

    fn make_buffer(&mut self, name: &str, unit: u32, bytes: &[u8]) -> Result<()> {
        if self.made.get(name) == Some(&unit) {
            return Ok(());
        }
        if self.made.insert(name.to_owned(), unit).is_some() || !self.buffer_units.insert(unit) {
            return Err(cannot("buffers that share or change their binding points"));
        }
        self.push(format!("ssbo {unit} {}", bytes.len()))?;
        // The buffer starts as zeros.
        for (index, word) in bytes.as_chunks().0.iter().enumerate() {
            let word = i32::from_le_bytes(*word);
            if word != 0 {
                self.push(format!("ssbo {unit} subdata int {} {word}", 4 * index))?;
            }
        }
        Ok(())
    }

    /// piglit cannot upload texels, but it can clear a texture to one colour.
    fn make_image(&mut self, name: &str, pixels: &Pixels) -> Result<u32> {
        if let Some(unit) = self.made.get(name) {
            return Ok(*unit);
        }
        let unit = self.made.len() as u32;
        let first = pixels.run([0; 3], 1);
        if pixels.format.class() == Class::Snorm
            || pixels.bytes.chunks(first.len()).any(|texel| texel != first)
        {
            return Err(cannot(&format!("the contents of `{name}`")));
        }
        let format = pixels.format.name().to_uppercase();
        let [width, height, _] = pixels.size;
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
            _ => Err(cannot(
                "a golden, a property, a mip level, or values in any order",
            )),
        }
    }

    fn probe_image(&mut self, unit: u32, expect: &Expect, colour: [f64; 4]) -> Result<()> {
        let colour = colour.map(|channel| channel as f32);
        self.push(format!("fb tex 2d {unit}"))?;
        self.push(match (expect.at, expect.rect) {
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
                let probe = format!("probe ssbo {scalar} {unit} {offset}");
                if scalar.is_float() && margin > 0.0 {
                    probes.push(format!("{probe} >= {}", number - margin));
                    probes.push(format!("{probe} <= {}", number + margin));
                } else {
                    probes.push(format!("{probe} == {value}"));
                }
            }
        })?;
        probes.into_iter().try_for_each(|probe| self.push(probe))
    }
}
