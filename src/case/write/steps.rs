//! Writes `[[step]]` and `[[expect]]`.

use super::folder::Folder;
use super::resources::{texels, with_bytes, with_sampling, with_values};
use crate::case::toml_text::{Table, list, quoted, unless, value};
use crate::model::{
    Action, Barriers, Binding, Case, Dispatch, DrawUse, Expect, Expected, Extent, Other, Property,
    Result, Shader, Slot, Step, TextureView, Tolerance, Upload, UploadData, Value, Via, invalid,
};

pub struct StepWriter<'a> {
    pub case: &'a Case,
    pub folder: &'a mut Folder,
}

impl StepWriter<'_> {
    pub fn step(&mut self, step: &Step) -> Result<Table> {
        let table = Table::default();
        Ok(match &step.action {
            Action::Dispatch(dispatch) => self.dispatch(dispatch)?,
            Action::Barrier(barriers) => table.with("barrier", barrier_names(*barriers)),
            Action::Read(resource) => table.with("read", quoted(resource)),
            Action::Clear { resource, value } => {
                table.with("clear", quoted(resource)).with("fill", value)
            }
            Action::Copy { from, to } => table.with("copy", list([from, to].map(quoted))),
            Action::Mipmaps(image) => table.with("mipmaps", quoted(image)),
            Action::Swap(first, second) => table.with("swap", list([first, second].map(quoted))),
            Action::Expect(expect) => table.with_table("expect", self.expectation(expect)?),
            Action::Repeat { times, steps } => table
                .with("repeat", times)
                .with("steps", self.group(steps)?),
            // The entries of `each` were merged when they were read, and are plain steps now.
            Action::Each(steps) => table.with("steps", self.group(steps)?),
            Action::Upload(upload) => self.upload(upload)?,
            Action::ReadMapped { buffer, coherent } => {
                let via = if *coherent {
                    Via::CoherentMapping
                } else {
                    Via::Mapping
                };
                table.with("read", quoted(buffer)).with("via", quoted(via))
            }
            Action::Draw(uses) => table.with("draw", draw(uses)),
            Action::Finish => table.with("finish", true),
            Action::Fence(name) => table.with("fence", quoted(name)),
            Action::Wait(name) => table.with("wait", quoted(name)),
            Action::Build { .. } => {
                return Err(invalid!("only a .shader_test can hold this step"));
            }
        })
    }

    /// A list with one step on each line.
    fn group(&mut self, steps: &[Step]) -> Result<String> {
        let mut lines = String::new();
        for step in steps {
            lines += &format!("    {},\n", self.step(step)?.inline());
        }
        Ok(format!("[\n{lines}]"))
    }

    fn is_image(&self, resource: &str) -> bool {
        self.case.images.iter().any(|(name, _)| name == resource)
    }

    /// A table that starts with `image = "NAME"` or `buffer = "NAME"`.
    fn naming(&self, resource: &str) -> Table {
        let key = if self.is_image(resource) {
            "image"
        } else {
            "buffer"
        };
        Table::default().with(key, quoted(resource))
    }

    fn upload(&mut self, upload: &Upload) -> Result<Table> {
        let name = &upload.resource;
        let table = Table::default()
            .with("upload", quoted(name))
            .maybe("via", unless(Via::Call, upload.via).map(quoted))
            .maybe("offset", unless(0, upload.offset))
            .maybe("level", unless(0, upload.level))
            .maybe("at", unless([0; 3], upload.at).map(coordinates));
        Ok(match &upload.data {
            UploadData::Values(members) => with_values(table, members),
            UploadData::File(path) => table.with("file", self.folder.copy(path)?),
            UploadData::Pixels(pixels) => table.with("file", texels(name, pixels, self.folder)?),
            UploadData::Bytes(blocks) if self.is_image(name) => {
                table.with("file", self.folder.data(name, "bin", blocks)?)
            }
            UploadData::Bytes(bytes) => with_bytes(table, name, bytes, self.folder)?,
        })
    }

    fn dispatch(&mut self, dispatch: &Dispatch) -> Result<Table> {
        let mut uniforms = Table::default();
        for setting in &dispatch.uniforms {
            uniforms = uniforms.with(&setting.name, value(&setting.value));
        }
        let mut bindings = Table::default();
        for (slot, binding) in &dispatch.bindings {
            let Slot::Name(variable) = slot else {
                return Err(invalid!("a case file binds by name, not by unit"));
            };
            bindings = bindings.with(variable, self.binding(binding));
        }
        let table = self
            .shader(&dispatch.shader)?
            .maybe("group_size", dispatch.variable_size.map(list))
            .with_table("uniforms", uniforms)
            .with_table("bind", bindings);
        Ok(match &dispatch.extent {
            Extent::Inferred => table,
            Extent::Over(resource) => table.with("over", quoted(resource)),
            Extent::Threads(threads) => table.with("threads", list(threads)),
            Extent::Groups(groups) => table.with("groups", list(groups)),
            Extent::Indirect { buffer, offset } => {
                table.with_table("indirect", self.naming(buffer).with("offset", offset))
            }
        })
    }

    fn shader(&mut self, shader: &Shader) -> Result<Table> {
        let mut paths = Vec::new();
        for source in &shader.sources {
            paths.push(self.folder.shader(source)?);
        }
        let sources = match &paths[..] {
            [only] => only.clone(),
            several => list(several),
        };
        let mut defines = Table::default();
        for (name, value) in &shader.defines {
            defines = defines.with(name, quoted(value));
        }
        let include = shader.include.iter().map(|path| self.folder.in_place(path));
        Ok(Table::default()
            .with("shader", sources)
            .with_table("defines", defines)
            .maybe(
                "include",
                (!shader.include.is_empty()).then(|| list(include)),
            )
            .maybe("version", shader.version.as_ref().map(quoted))
            .maybe(
                "local_size",
                shader
                    .local_size
                    .map(list)
                    .or(shader.auto_local_size.then(|| quoted("auto"))),
            ))
    }

    /// The resource's name alone, if the whole of it is bound.
    fn binding(&self, binding: &Binding) -> String {
        // A sampler with no keys still replaces the image's state, so it is written even so.
        let sampler = |sampling| with_sampling(Table::default(), &sampling).inline();
        let table = self
            .naming(&binding.resource)
            .maybe("view", binding.view.map(view))
            .maybe("level", unless(0, binding.level))
            .maybe("layer", binding.layer)
            .maybe("format", binding.format.map(quoted))
            .maybe("sampler", binding.sampler.map(sampler))
            .maybe("swizzle", binding.swizzle.map(quoted))
            .maybe("offset", unless(0, binding.offset))
            .maybe("size", binding.size);
        if table.len() == 1 {
            quoted(&binding.resource)
        } else {
            table.inline()
        }
    }

    fn other(&self, other: &Other) -> String {
        let table = self
            .naming(&other.resource)
            .maybe("member", other.member.as_ref().map(quoted))
            .maybe("level", other.level)
            .maybe("layer", other.layer);
        if table.len() == 1 {
            quoted(&other.resource)
        } else {
            table.inline()
        }
    }

    pub fn expectation(&mut self, expect: &Expect) -> Result<Table> {
        let table = self.naming(&expect.resource);
        let table = match &expect.expected {
            Expected::Golden(path) => table.with(expect.file_noun(), self.folder.copy(path)?),
            Expected::Equals(other) => table.with("equals", self.other(other)),
            Expected::Permutation(other) => table.with("permutation_of", self.other(other)),
            Expected::Property(Property::Range(ends)) => table.with("range", list(ends)),
            Expected::Property(Property::Finite) => table.with("finite", true),
            Expected::Property(Property::Sorted { descending: false }) => {
                table.with("sorted", true)
            }
            Expected::Property(Property::Sorted { descending: true }) => {
                table.with("sorted", quoted("descending"))
            }
            Expected::Property(Property::Sum(sum)) => table.with("sum", sum),
            Expected::Colour(colour) => table.with("value", colour),
            Expected::Rgba8(bytes) => table.with("rgba8", list(bytes)),
            Expected::Values(members) => with_values(table, members),
            Expected::Probe { .. } => return Err(invalid!("only a .shader_test can hold a probe")),
        };
        let part = if self.is_image(&expect.resource) {
            "channels"
        } else {
            "member"
        };
        Ok(table
            .maybe(part, expect.member.as_ref().map(quoted))
            .maybe("at", expect.at.map(coordinates))
            .maybe("rect", expect.rect.map(list))
            .maybe("level", unless(0, expect.level))
            .maybe("layer", expect.layer)
            .maybe("tolerance", expect.tolerance.map(tolerance))
            .maybe("max_pixels", unless(0, expect.max_pixels))
            .maybe("any_order", unless(false, expect.any_order))
            .maybe("ignore_unwritten", unless(false, expect.ignore_unwritten)))
    }
}

fn draw(uses: &[(DrawUse, String)]) -> String {
    let mut table = Table::default();
    for (key, purpose) in DrawUse::NAMED {
        let resources = uses.iter().filter(|(used_as, _)| used_as == purpose);
        table = match &resources.map(|(_, name)| quoted(name)).collect::<Vec<_>>()[..] {
            [] => table,
            [only] => table.with(key, only),
            several => table.with(key, list(several)),
        };
    }
    table.inline()
}

fn view(view: TextureView) -> String {
    Table::default()
        .maybe("kind", view.kind.map(quoted))
        .maybe("format", view.format.map(quoted))
        .maybe("level", unless(0, view.level))
        .maybe("levels", view.levels)
        .maybe("layer", unless(0, view.layer))
        .maybe("layers", view.layers)
        .inline()
}

fn barrier_names(barriers: Barriers) -> String {
    if barriers == Barriers::all() {
        list([quoted("all")])
    } else {
        list(barriers.names().into_iter().map(quoted))
    }
}

fn coordinates(at: [u32; 3]) -> String {
    match at {
        [x, y, 0] => list([x, y]),
        _ => list(at),
    }
}

fn tolerance(tolerance: Tolerance) -> Value {
    if tolerance == Tolerance::steps(tolerance.steps) {
        return Value::Float(tolerance.steps);
    }
    Value::table([
        ("abs", tolerance.abs.into()),
        ("rel", tolerance.rel.into()),
        ("ulp", tolerance.ulp.into()),
    ])
}
