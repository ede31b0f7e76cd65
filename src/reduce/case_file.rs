//! Writes a case as a case file, with its shaders and inputs beside it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::draft::{Draft, free_name};
use crate::case::spelling::{Table, key, list, names, quoted, value};
use crate::files;
use crate::model::words::joined;
use crate::model::{
    Action, Barriers, Binding, Buffer, BufferContents, Case, Dispatch, Expect, Expected, Extent,
    Filter, Image, ImageContents, Origin, Result, Rules, Slot, Step, Tolerance, Value, Wrap,
    invalid,
};

pub fn write(draft: &Draft, comment: &str, path: &Path) -> Result<()> {
    let mut writer = Writer {
        case: &draft.case,
        path,
        copies: HashMap::new(),
    };
    for listing in draft.used_sources() {
        files::write(&path.with_file_name(&listing.name), listing.text.as_bytes())?;
    }
    files::write(
        path,
        (comment.to_owned() + writer.document()?.trim_start()).as_bytes(),
    )
}

fn unless<T: PartialEq>(default: T, given: T) -> Option<T> {
    (given != default).then_some(given)
}

struct Writer<'a> {
    case: &'a Case,
    path: &'a Path,
    /// The name of each input's copy.
    copies: HashMap<PathBuf, PathBuf>,
}

impl Writer<'_> {
    fn document(&mut self) -> Result<String> {
        let Case {
            requires,
            rules,
            timeout,
            images,
            buffers,
            steps,
            ..
        } = self.case;
        let top = Table::default()
            .maybe("requires", names(requires))
            .maybe("allow", names(&rules.allow))
            .maybe(
                "origin",
                unless(Origin::default(), rules.origin).map(quoted),
            )
            .maybe("barriers", rules.manual_barriers.then(|| quoted("manual")))
            .maybe(
                "loop_budget",
                unless(Rules::default().loop_budget, rules.loop_budget),
            )
            .maybe("timeout", *timeout);
        let mut text = joined(top.0.iter().map(|line| format!("{line}\n")), "");
        for (name, image) in images {
            text += &self.image(image)?.under(&format!("[images.{}]", key(name)));
        }
        for (name, buffer) in buffers {
            text += &self
                .buffer(buffer)?
                .under(&format!("[buffers.{}]", key(name)));
        }
        let last_work = steps
            .iter()
            .rposition(|step| !matches!(step.action, Action::Expect(_)));
        for (index, step) in steps.iter().enumerate() {
            text += &match &step.action {
                Action::Expect(expect) if Some(index) > last_work => {
                    self.expect(expect)?.under("[[expect]]")
                }
                _ => self.step(step)?.under("[[step]]"),
            };
        }
        for (code, _) in &rules.expected_findings {
            text += &Table::default()
                .with("finding", quoted(code))
                .under("[[expect]]");
        }
        Ok(text)
    }

    /// Copies an input into a folder of its own, and gives the path that the case knows it by.
    fn copy(&mut self, input: &Path) -> Result<String> {
        if !self.copies.contains_key(input) {
            let name = free_name(input, &files::safe_name(&files::extension(input)), |name| {
                self.copies.values().any(|taken| taken == name)
            });
            // A golden that is missing stays so.
            if input.exists() {
                files::write(
                    &self.path.with_file_name("inputs").join(&name),
                    &files::read(input)?,
                )?;
            }
            self.copies.insert(input.to_owned(), name);
        }
        Ok(quoted(format!("inputs/{}", self.copies[input].display())))
    }

    fn image(&mut self, image: &Image) -> Result<Table> {
        let sampling = image.sampling;
        let table = Table::default()
            .maybe("size", (!image.size.is_empty()).then(|| list(&image.size)))
            .maybe("format", image.format.map(quoted))
            .maybe("kind", image.kind.map(quoted))
            .maybe("levels", image.levels)
            .maybe(
                "filter",
                unless(Filter::default(), sampling.filter).map(quoted),
            )
            .maybe(
                "wrap",
                unless([Wrap::default(); 3], sampling.wrap).and_then(|wrap| names(&wrap)),
            )
            .maybe("border", unless([0.0; 4], sampling.border).map(Value::from));
        Ok(match &image.contents {
            ImageContents::Uninitialised => table,
            ImageContents::Fill(colour) => table.with("fill", colour),
            ImageContents::File(path) => table.with("file", self.copy(path)?),
            ImageContents::Random(seed) => table.with("random", seed),
            ImageContents::Pattern => table.with("pattern", true),
            ImageContents::Levels(_) => {
                return Err(invalid!("a case file cannot hold an image's texels"));
            }
        })
    }

    fn buffer(&mut self, buffer: &Buffer) -> Result<Table> {
        let table = Table::default()
            .maybe("len", buffer.len)
            .maybe("stride", buffer.stride);
        Ok(match &buffer.contents {
            BufferContents::Uninitialised => table,
            BufferContents::Values(members) => table.with("values", value(members)),
            BufferContents::Fill(number) => table.with("fill", number),
            BufferContents::Random(seed) => table.with("random", seed),
            BufferContents::File(path) => table.with("file", self.copy(path)?),
            BufferContents::Bytes(bytes) => table.with(
                "u32",
                list(
                    bytes
                        .as_chunks()
                        .0
                        .iter()
                        .map(|word| u32::from_le_bytes(*word)),
                ),
            ),
        })
    }

    fn step(&mut self, step: &Step) -> Result<Table> {
        let table = Table::default();
        Ok(match &step.action {
            Action::Dispatch(given) => self.dispatch(given),
            Action::Barrier(barriers) if *barriers == Barriers::all() => {
                table.with("barrier", list([quoted("all")]))
            }
            Action::Barrier(barriers) => {
                table.with("barrier", list(barriers.names().into_iter().map(quoted)))
            }
            Action::Read(resource) => table.with("read", quoted(resource)),
            Action::Clear { resource, value } => {
                table.with("clear", quoted(resource)).with("fill", value)
            }
            Action::Copy { from, to } => table.with("copy", list([from, to].map(quoted))),
            Action::Mipmaps(image) => table.with("mipmaps", quoted(image)),
            Action::Swap(first, second) => table.with("swap", list([first, second].map(quoted))),
            Action::Expect(expect) => table.with("expect", self.expect(expect)?.inline()),
            Action::Repeat { times, steps } => self.group(table.with("repeat", times), steps)?,
            Action::Each(steps) => self.group(table, steps)?,
            Action::Build { .. } | Action::Upload { .. } => {
                return Err(invalid!("only a .shader_test can hold this step"));
            }
        })
    }

    fn group(&mut self, table: Table, steps: &[Step]) -> Result<Table> {
        let lines = steps
            .iter()
            .map(|step| Ok(format!("    {},\n", self.step(step)?.inline())));
        Ok(table.with(
            "steps",
            format!("[\n{}]", lines.collect::<Result<String>>()?),
        ))
    }

    fn subject(&self, resource: &str) -> Table {
        let is_image = self.case.images.iter().any(|(name, _)| name == resource);
        Table::default().with(if is_image { "image" } else { "buffer" }, quoted(resource))
    }

    fn dispatch(
        &self,
        Dispatch {
            shader,
            uniforms,
            bindings,
            extent,
            ..
        }: &Dispatch,
    ) -> Table {
        let set = uniforms.iter().fold(Table::default(), |table, setting| {
            table.with(&setting.name, value(&setting.value))
        });
        let bound = bindings
            .iter()
            .fold(Table::default(), |table, (slot, binding)| match slot {
                Slot::Name(name) => table.with(name, self.binding(binding)),
                _ => table,
            });
        let table = Table::default()
            .with("shader", quoted(shader.name().display()))
            .maybe("local_size", shader.auto_local_size.then(|| quoted("auto")))
            .maybe("uniforms", (!uniforms.is_empty()).then(|| set.inline()))
            .maybe("bind", (!bindings.is_empty()).then(|| bound.inline()));
        match extent {
            Extent::Inferred => table,
            Extent::Over(resource) => table.with("over", quoted(resource)),
            Extent::Threads(threads) => table.with("threads", list(threads)),
            Extent::Groups(groups) => table.with("groups", list(groups)),
            Extent::Indirect { buffer, offset } => table.with(
                "indirect",
                self.subject(buffer).with("offset", offset).inline(),
            ),
        }
    }

    fn binding(&self, binding: &Binding) -> String {
        let table = self
            .subject(&binding.resource)
            .maybe("level", unless(0, binding.level))
            .maybe("layer", binding.layer)
            .maybe("format", binding.format.map(quoted))
            .maybe("offset", unless(0, binding.offset))
            .maybe("size", binding.size);
        if table.0.len() == 1 {
            quoted(&binding.resource)
        } else {
            table.inline()
        }
    }

    fn expect(&mut self, expect: &Expect) -> Result<Table> {
        let table = self.subject(&expect.resource);
        let table = match &expect.expected {
            Expected::Golden(path) => table.with("golden", self.copy(path)?),
            Expected::Colour(colour) => table.with("value", colour),
            Expected::Rgba8(bytes) => table.with("rgba8", list(bytes)),
            Expected::Values(members) => table.with("values", value(members)),
            Expected::Probe { .. } => return Err(invalid!("only a .shader_test can hold a probe")),
        };
        let tolerance = |Tolerance {
                             steps,
                             abs,
                             rel,
                             ulp,
                         }| match (abs, rel, ulp) {
            (0.0, 0.0, 0) => Value::Float(steps),
            _ => Value::table([
                ("abs", abs.into()),
                ("rel", rel.into()),
                ("ulp", ulp.into()),
            ]),
        };
        Ok(table
            .maybe(
                "at",
                expect
                    .at
                    .map(|at| list(&at[..if at[2] > 0 { 3 } else { 2 }])),
            )
            .maybe("rect", expect.rect.map(list))
            .maybe("level", unless(0, expect.level))
            .maybe("layer", expect.layer)
            .maybe("tolerance", expect.tolerance.map(tolerance))
            .maybe("max_pixels", unless(0, expect.max_pixels))
            .maybe("any_order", unless(false, expect.any_order)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const EVERY_KEY: &str = r#"requires = ["GL 4.5"]
allow = ["race"]
origin = "top-left"
barriers = "manual"
loop_budget = 9
timeout = 2.5

[images."图 1"]
size = [4, 4, 2]
format = "r32f"
kind = "2d-array"
levels = 2
filter = "linear"
wrap = ["repeat", "repeat", "clamp_to_border"]
border = [1.0, 0.0, 0.0, 0.5]
fill = [0.5]

[images.photo]
file = "inputs/photo.png"

[buffers.In]
stride = 8
u32 = [1, 4294967295]

[buffers.Out]
len = 3
random = 7

[[step]]
repeat = 3
steps = [
    { shader = "a.comp", local_size = "auto", uniforms = { "lights[1].on" = true }, groups = [2, 1, 1] },
    { shader = "a.comp", bind = { a = { image = "图 1", level = 1, layer = 0, format = "r32ui" }, b = "photo" } },
    { shader = "a.comp", bind = { C = { buffer = "In", offset = 4, size = 4 } }, indirect = { buffer = "Out", offset = 4 } },
    { swap = ["In", "Out"] },
    { expect = { buffer = "Out", values = { "data[2]" = [1, 2] }, tolerance = 2.0, any_order = true } },
    { barrier = ["command", "shader_storage"] },
    { clear = "Out", fill = 1 },
    { copy = ["In", "Out"] },
    { mipmaps = "photo" },
    { read = "Out" },
]

[[expect]]
image = "图 1"
value = [0.25]
at = [1, 2, 1]
level = 1
tolerance = { abs = 0.5, rel = 0.0, ulp = 2 }
max_pixels = 3

[[expect]]
finding = "nan-store"
"#;

    #[test]
    fn a_case_is_written_as_it_was_read_with_its_inputs() {
        let folder = tempfile::tempdir().unwrap();
        let [original, copy] =
            ["old/a.case.toml", "new/a.case.toml"].map(|path| folder.path().join(path));
        files::write(&original, EVERY_KEY.as_bytes()).unwrap();
        files::write(&folder.path().join("old/inputs/photo.png"), b"picture").unwrap();
        write(
            &Draft {
                case: crate::case::read(&original).unwrap(),
                sources: Vec::new(),
            },
            "",
            &copy,
        )
        .unwrap();
        let old_folder = format!("{}/", folder.path().join("old").display());
        assert_eq!(
            std::fs::read_to_string(copy)
                .unwrap()
                .replace(&old_folder, ""),
            EVERY_KEY
        );
        assert_eq!(
            std::fs::read(folder.path().join("new/inputs/photo.png")).unwrap(),
            b"picture"
        );
    }
}
