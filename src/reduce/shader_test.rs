//! Writes piglit's `.shader_test`, which a driver's developers can run without glassay.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use super::draft::{Draft, shader_of};
use super::oracle::Oracle;
use crate::files;
use crate::model::interface::root_of;
use crate::model::words::joined;
use crate::model::{
    Action, Binding, Case, Class, Contents, Dispatch, Error, Expect, Expected, Extent, ImageKind, Interface, Layout,
    Output, Pixels, Result, Role, Scalar, Source, Step, Tolerance, Value, Variable, bounds, failed,
};
use crate::plan::{bindings, groups};
use crate::suite::Worker;

/// More commands than anyone would read in a bug report.
const MOST_COMMANDS: usize = 2_000;

/// The user's own `.shader_test`, with the reduced shaders and without the commands that went.
pub fn rewritten(path: &Path, draft: &Draft, worker: &mut Worker) -> Result<String> {
    let lines_of = |case: &Case| -> HashSet<u32> {
        Step::leaves(&case.steps).iter().filter_map(|step| Some(step.place.as_ref()?.line)).collect()
    };
    let dropped = &lines_of(&crate::case::read(path)?) - &lines_of(&draft.case);
    let mut replaced = HashMap::new();
    for listing in &draft.sources {
        if let Source::Text { first_line, text, .. } = &listing.original {
            replaced.extend((*first_line..).take(text.lines().count()).map(|line| (line, String::new())));
            replaced.insert(*first_line, listing.unit.plain_listing() + "\n");
        }
    }
    // `shader_runner` refuses to set a uniform that the program no longer has.
    let shader = Step::leaves(&draft.case.steps).into_iter().find_map(|step| shader_of(&step.action));
    let interface = shader.and_then(|shader| worker.interface(&draft.runnable_shader(shader)).ok());
    let is_needed = |line: &str| match (&line.split_whitespace().collect::<Vec<_>>()[..], &interface) {
        (["uniform", _, name, ..], Some(interface)) => is_active(interface, name),
        _ => true,
    };
    let text = files::read_text(path, bounds::CASE_BYTES)?;
    let kept = (1..).zip(text.lines()).filter(|(number, _)| !dropped.contains(number));
    let written =
        |(number, line): (u32, &str)| replaced.remove(&number).or_else(|| is_needed(line).then(|| format!("{line}\n")));
    Ok(kept.filter_map(written).collect())
}

fn is_active(interface: &Interface, path: &str) -> bool {
    interface.uniforms.iter().any(|uniform| uniform.active && uniform.name == root_of(path))
        || bindings::opaque_named(interface, path).is_some_and(|variable| variable.active)
}

fn cannot(what: &str) -> Error {
    failed!("piglit's format cannot express {what}")
}

/// A case file's draft in piglit's terms, or why it has none.
pub fn translated(draft: &Draft, oracle: &mut Oracle) -> Result<String> {
    let leaves = Step::leaves(&draft.case.steps);
    let shaders: HashSet<_> = leaves.iter().filter_map(|step| shader_of(&step.action)).collect();
    let ([shader], [listing]) =
        (&shaders.into_iter().collect::<Vec<_>>()[..], &draft.used_sources().collect::<Vec<_>>()[..])
    else {
        return Err(cannot("more than one shader"));
    };
    let (mut unit, mut commands) = (listing.unit.clone(), vec!["link success".to_owned()]);
    // A shader that does not build needs no more than that.
    if let Ok(interface) = oracle.worker().interface(&draft.runnable_shader(shader)) {
        if let (Some(size), None) = (interface.local_size, &listing.module.local_size_at) {
            unit.declare_local_size(size);
        }
        let initial = oracle.before_steps(draft)?.outputs;
        let mut script =
            Script { interface: &interface, initial: &initial, commands: Vec::new(), made: HashMap::new() };
        script.steps(&draft.case.steps)?;
        commands = script.commands;
    }
    let version = unit.version_number();
    let requires = draft.case.requires.iter().map(|requirement| requirement.replacen(' ', " >= ", 1) + "\n");
    Ok(format!(
        "[require]\nGL >= 4.3\nGLSL >= {}.{:02}\n{}\n[compute shader]\n{}\n[test]\n{}\n",
        version / 100,
        version % 100,
        requires.collect::<String>(),
        unit.plain_listing(),
        commands.join("\n")
    ))
}

struct Script<'a> {
    interface: &'a Interface,
    /// Every resource before the first step.
    initial: &'a [Output],
    commands: Vec<String>,
    /// The unit of each resource that has been made.
    made: HashMap<String, u32>,
}

impl<'a> Script<'a> {
    fn say(&mut self, command: String) -> Result<()> {
        self.commands.push(command);
        if self.commands.len() > MOST_COMMANDS {
            Err(cannot("this much data or this many steps, at a readable length"))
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
        let (interface, names) = (self.interface, self.initial.iter().map(|output| &*output.name).collect::<Vec<_>>());
        let chosen = bindings::choose(interface, dispatch, &names, false)?;
        let bound: Vec<_> = interface
            .variables
            .iter()
            .zip(&chosen)
            .filter_map(|(variable, binding)| Some((variable, binding.as_ref().filter(|_| variable.active)?)))
            .collect();
        bound.iter().try_for_each(|(variable, binding)| self.bind(variable, binding))?;
        for setting in dispatch.uniforms.iter().filter(|setting| is_active(interface, &setting.name)) {
            let uniform = interface.uniforms.iter().find(|uniform| uniform.name == root_of(&setting.name));
            let part = uniform.and_then(|uniform| uniform.layout.resolve(&setting.name[uniform.name.len()..]));
            part.ok_or_else(|| cannot("this uniform"))?.1.place(&setting.name, &setting.value, &mut |placed| {
                let ty =
                    if placed.leaf.ty.scalar == Scalar::Bool { placed.leaf.ty.of(Scalar::Int) } else { placed.leaf.ty };
                let numbers = joined(placed.bits.iter().map(|bits| ty.scalar.decode(*bits)), " ");
                self.commands.push(format!("uniform {ty} {} {numbers}", placed.path));
            })?;
        }
        let size = |resource: &str| match self.contents(resource).ok()? {
            Contents::Image(pixels) => Some(pixels.size),
            Contents::Buffer { layout, bytes } => Some([layout.tail()?.len(bytes.len()) as u32, 1, 1]),
        };
        let covering = |threads| Some(groups::covering(threads, interface.local_size?));
        let counts = match &dispatch.extent {
            Extent::Groups(counts) => Some(*counts),
            Extent::Threads(threads) => covering(*threads),
            Extent::Over(resource) => size(resource).and_then(covering),
            Extent::Inferred => {
                let written = bound.iter().filter(|(variable, _)| variable.access.changes());
                let sized = written.filter_map(|(variable, binding)| {
                    Some((variable.role.texture().is_none(), size(&binding.resource)?))
                });
                sized.min_by_key(|(is_buffer, _)| *is_buffer).and_then(|(_, threads)| covering(threads))
            }
            Extent::Indirect { .. } => None,
        };
        self.say(format!("compute {}", joined(counts.ok_or_else(|| cannot("an indirect dispatch"))?, " ")))
    }

    fn bind(&mut self, variable: &Variable, binding: &Binding) -> Result<()> {
        let Binding { resource, level: 0, layer: None, format: None, offset: 0, size: None, .. } = binding else {
            return Err(cannot("a binding of part of a resource"));
        };
        match (&variable.role, self.contents(resource)?) {
            (Role::Storage(_), Contents::Buffer { bytes, .. }) => {
                self.make_buffer(resource, variable.binding.unwrap_or(0), bytes)
            }
            (role, Contents::Image(pixels)) if role.texture() == Some((ImageKind::D2, Scalar::Float)) => {
                let unit = self.make_image(resource, pixels)?;
                self.say(format!("uniform int {} {unit}", variable.name))
            }
            (role, _) => Err(cannot(&format!("the {} `{}`", role.describe(), variable.name))),
        }
    }

    fn make_buffer(&mut self, name: &str, unit: u32, bytes: &[u8]) -> Result<()> {
        let is_taken = self.commands.iter().any(|command| command.starts_with(&format!("ssbo {unit} ")));
        match self.made.insert(name.to_owned(), unit) {
            Some(earlier) if earlier == unit => return Ok(()),
            None if !is_taken => self.say(format!("ssbo {unit} {}", bytes.len()))?,
            _ => return Err(cannot("buffers that share or change their binding points")),
        }
        let words = bytes.as_chunks().0.iter().map(|word| i32::from_le_bytes(*word)).enumerate();
        words
            .filter(|(_, word)| *word != 0)
            .try_for_each(|(index, word)| self.say(format!("ssbo {unit} subdata int {} {word}", 4 * index)))
    }

    fn make_image(&mut self, name: &str, pixels: &Pixels) -> Result<u32> {
        if let Some(unit) = self.made.get(name) {
            return Ok(*unit);
        }
        let (unit, first) = (self.made.len() as u32, pixels.run([0; 3], 1));
        if pixels.format.class() == Class::Snorm || pixels.bytes.chunks(first.len()).any(|texel| texel != first) {
            return Err(cannot(&format!("the contents of `{name}`")));
        }
        let (format, [width, height, _]) = (pixels.format.name().to_uppercase(), pixels.size);
        self.made.insert(name.to_owned(), unit);
        self.commands.extend([
            format!("texture rgbw {unit} ({width}, {height}) GL_{format}"),
            format!("image texture {unit} GL_{format}"),
            format!("fb tex 2d {unit}"),
            format!("clear color {}", joined(pixels.load([0; 3]).map(|channel| channel as f32), " ")),
            "clear".into(),
        ]);
        Ok(unit)
    }

    fn expect(&mut self, expect: &Expect) -> Result<()> {
        let unit = *self.made.get(&expect.resource).ok_or_else(|| cannot("a resource that the shader does not use"))?;
        match (&expect.expected, self.contents(&expect.resource)?) {
            (Expected::Values(values), Contents::Buffer { layout, .. }) if !expect.any_order => {
                self.probe_buffer(unit, layout, values, expect.tolerance)
            }
            (Expected::Colour(colour), Contents::Image(pixels)) if expect.level == 0 => {
                let given = colour.colour().unwrap_or_default();
                self.probe_image(
                    unit,
                    expect,
                    crate::model::format::complete(&given[..given.len().min(pixels.format.channels())]),
                )
            }
            (Expected::Rgba8(bytes), _) => self.probe_image(unit, expect, bytes.map(|byte| f64::from(byte) / 255.0)),
            _ => Err(cannot("a golden, a mip level, or values in any order")),
        }
    }

    fn probe_image(&mut self, unit: u32, expect: &Expect, colour: [f64; 4]) -> Result<()> {
        let colour = colour.map(|channel| channel as f32);
        self.say(format!("fb tex 2d {unit}"))?;
        self.say(match (expect.at, expect.rect) {
            (Some([x, y, _]), _) => format!("probe rgba {x} {y} {}", joined(colour, " ")),
            (_, Some(rect)) => format!("probe rect rgba ({}) ({})", joined(rect, ", "), joined(colour, ", ")),
            _ => format!("probe all rgba {}", joined(colour, " ")),
        })
    }

    /// A probe has no tolerance, so a value that has one gets two bounds.
    fn probe_buffer(&mut self, unit: u32, layout: &Layout, values: &Value, tolerance: Option<Tolerance>) -> Result<()> {
        let mut probes = Vec::new();
        layout.place("", values, &mut |placed| {
            let scalar = if placed.leaf.ty.scalar == Scalar::Bool { Scalar::Uint } else { placed.leaf.ty.scalar };
            let Tolerance { steps, abs, rel, .. } = tolerance.unwrap_or(Tolerance::of_scalar(scalar));
            for (offset, bits) in placed.components() {
                let value = scalar.decode(bits);
                let number = value.number().unwrap_or_default();
                let margin = steps.max(abs).max(rel * number.abs());
                let bounds = match scalar.is_float() && margin > 0.0 {
                    true => vec![format!(">= {}", number - margin), format!("<= {}", number + margin)],
                    false => vec![format!("== {value}")],
                };
                probes.extend(bounds.iter().map(|bound| format!("probe ssbo {scalar} {unit} {offset} {bound}")));
            }
        })?;
        probes.into_iter().try_for_each(|probe| self.say(probe))
    }
}
