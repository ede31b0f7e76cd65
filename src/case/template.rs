//! The case file that `glassay new` writes. Its comments show what to add.
//!
//! It spells out the case that `glassay run` would make for the shader, with one difference. What
//! the shader updates in place is left uninitialised: zeros would hide an application that never
//! clears it. Most lines carry a comment, so the file is put together as text, and not by `write`.

use std::path::Path;

use super::bare::BareShader;
use super::names::file_name;
use super::toml_text::{Table, key, quoted, quoted_list, value};
use crate::files;
use crate::model::interface::root_of;
use crate::model::words::joined;
use crate::model::{
    Action, Api, Buffer, BufferContents, Dispatch, Extent, Image, ImageContents, Interface, Layout,
    Result, Role, Scalar, Setting, Shader, Slot, Value, Variable,
};

/// Elements shown of an array. Those left out are zero.
const SHOWN: usize = 4;

const UPDATED_IN_PLACE: &str =
    "# The shader updates this in place. Give it what your application does before the dispatch:";

/// The text of a case file that is to lie beside the shader. `api` is the one that was chosen.
pub fn template(bare: &BareShader, interface: &Interface, api: Option<Api>) -> Result<String> {
    let case = bare.case(interface)?;
    let shader = bare.dispatch.shader.name();
    let mut lines = vec![
        "# Run this with `glassay test`. With no [[expect]], it checks only for findings."
            .to_owned(),
        "# Paths are relative to this file.".to_owned(),
    ];
    let source = source_keys(&bare.dispatch.shader, api).lines();
    if !source.is_empty() {
        lines.push(format!("\n{}", source.trim_end()));
    }
    for variable in &interface.variables {
        if let Some(image) = named(&case.images, &variable.name) {
            lines.extend(image_section(variable, image, shader));
        }
        if let Some(buffer) = named(&case.buffers, &variable.name)
            && let Some(layout) = variable.role.layout()
        {
            lines.extend(buffer_section(variable, buffer, layout, shader));
        }
    }
    for step in &case.steps {
        if let Action::Dispatch(dispatch) = &step.action {
            lines.extend(step_section(shader, dispatch, interface));
        }
    }
    lines.extend(uniforms_section(interface, &bare.dispatch.uniforms));
    lines.extend(expect_section(shader, interface));
    Ok(lines.join("\n") + "\n")
}

/// How the shader is built. These stand at the top, where they also serve steps that are added.
fn source_keys(shader: &Shader, api: Option<Api>) -> Table {
    let mut defines = Table::default();
    for (name, value) in &shader.defines {
        // Any other spelling, such as 010 or 1.0, is kept as it is.
        let is_plain = value
            .parse::<i64>()
            .is_ok_and(|number| number.to_string() == *value);
        defines = defines.with(
            name,
            if is_plain {
                value.clone()
            } else {
                quoted(value)
            },
        );
    }
    let folders = shader
        .include
        .iter()
        .map(|folder| files::relative_to(shader.name(), folder));
    let version = shader
        .version
        .as_ref()
        .map(|text| text.trim_start_matches("#version").trim());
    Table::default()
        .maybe("api", api.filter(|api| *api != Api::Gl).map(quoted))
        .maybe("version", version.map(quoted))
        .maybe("include", quoted_list(&folders.collect::<Vec<_>>()))
        .with_table("defines", defines)
}

fn file_line(input: &Path, shader: &Path) -> String {
    format!("file = {}", quoted(files::relative_to(shader, input)))
}

fn named<'a, T>(resources: &'a [(String, T)], wanted: &str) -> Option<&'a T> {
    let (_, resource) = resources.iter().find(|(name, _)| name == wanted)?;
    Some(resource)
}

fn heading(section: &str, variable: &Variable) -> Vec<String> {
    let usage = match (variable.access.observes(), variable.access.changes()) {
        (true, true) => "read and written",
        (false, true) => "written",
        _ => "read",
    };
    vec![
        String::new(),
        format!(
            "[{section}.{}] # {}, {usage}",
            key(&variable.name),
            variable.role.describe()
        ),
    ]
}

fn image_section(variable: &Variable, image: &Image, shader: &Path) -> Vec<String> {
    let mut lines = heading("images", variable);
    lines.push(match image.contents.files() {
        [input] => file_line(input, shader),
        _ => format!("size = [{}]", joined(&image.size, ", ")),
    });
    if let Role::Image {
        format: Some(format),
        ..
    } = variable.role
    {
        lines.push(format!(
            "format = \"{format}\" # the format of your application's texture"
        ));
    }
    if let Some(compare) = image.sampling.compare {
        lines.push(format!(
            "compare = \"{compare}\" # your application's GL_TEXTURE_COMPARE_FUNC"
        ));
    }
    if matches!(variable.role, Role::Sampler { .. }) {
        lines.push("# filter = \"linear\"".into());
        lines.push("# wrap = \"repeat\"".into());
    }
    if matches!(image.contents, ImageContents::Pattern) {
        let others = "random = 1, or file = \"input.png\"";
        if is_updated_in_place(variable) {
            lines.push(UPDATED_IN_PLACE.into());
            lines.push(format!("# fill = 0 # or pattern = true, {others}"));
        } else {
            lines.push(format!("pattern = true # or fill = [0, 0, 0, 1], {others}"));
        }
    }
    lines
}

fn buffer_section(
    variable: &Variable,
    buffer: &Buffer,
    layout: &Layout,
    shader: &Path,
) -> Vec<String> {
    let mut lines = heading("buffers", variable);
    for member in layout.listing() {
        lines.push(format!("#   {member}"));
    }
    if let Some((len, array)) = buffer.len.zip(layout.tail()) {
        lines.push(format!("len = {len} # elements of `{}`", array.name));
    }
    lines.extend(buffer.contents.file().map(|input| file_line(input, shader)));
    if matches!(buffer.contents, BufferContents::Fill(_)) {
        let contents = format!("fill = 0 # or random = 1, or values = {}", example(layout));
        if is_updated_in_place(variable) {
            lines.push(UPDATED_IN_PLACE.into());
            lines.push(format!("# {contents}"));
        } else {
            lines.push(contents);
        }
    }
    lines
}

pub fn is_updated_in_place(variable: &Variable) -> bool {
    variable.access.observes() && variable.access.changes()
}

fn step_section(shader: &Path, dispatch: &Dispatch, interface: &Interface) -> Vec<String> {
    let mut lines = vec![
        String::new(),
        "[[step]]".into(),
        format!("shader = {}", quoted(file_name(shader))),
    ];
    if interface.has_automatic_local_size {
        lines.push("local_size = \"auto\"".into());
    }
    let bound = dispatch
        .bindings
        .iter()
        .filter_map(|(slot, binding)| match slot {
            Slot::Name(name) => Some(format!("{} = {}", key(name), quoted(&binding.resource))),
            _ => None,
        });
    if !dispatch.bindings.is_empty() {
        lines.push(format!(
            "bind = {{ {} }} # these share a binding point",
            joined(bound, ", ")
        ));
    }
    lines.push(match dispatch.extent {
        Extent::Threads(threads) => {
            format!(
                "threads = [{}] # or your application's own `groups`",
                joined(threads, ", ")
            )
        }
        Extent::Groups(groups) => format!("groups = [{}]", joined(groups, ", ")),
        _ => "# groups = [1, 1, 1] # your application's own count; \
              the default covers what is written"
            .into(),
    });
    lines
}

/// `given` are the values of `--uniform`.
fn uniforms_section(interface: &Interface, given: &[Setting]) -> Vec<String> {
    let mut lines = Vec::new();
    for uniform in &interface.uniforms {
        let (name, ty) = (key(&uniform.name), uniform.layout.type_name());
        let own = given
            .iter()
            .filter(|setting| root_of(&setting.name) == uniform.name);
        let own: Vec<_> = own
            .map(|it| format!("{} = {}", key(&it.name), value(&it.value)))
            .collect();
        match named(&interface.initial_values, &uniform.name) {
            _ if !own.is_empty() => lines.extend(own),
            _ if !uniform.active => {}
            Some(initial) => lines.push(format!(
                "# {name} = {} # {ty}, from its initialiser",
                value(initial)
            )),
            None => lines.push(format!("{name} = {} # {ty}", example(&uniform.layout))),
        }
    }
    if !lines.is_empty() {
        lines.insert(0, "\n[step.uniforms]".into());
    }
    lines
}

fn expect_section(shader: &Path, interface: &Interface) -> Vec<String> {
    let stem = files::safe_name(&shader.file_stem().unwrap_or_default().to_string_lossy());
    let expectation = |variable: &Variable| {
        let (kind, ending) = match variable.role {
            Role::Image {
                format: Some(format),
                ..
            } if files::picture::png_is_exact(format) => ("image", "png"),
            Role::Image { .. } => ("image", "npy"),
            _ => ("buffer", "npy"),
        };
        let golden = quoted(format!(
            "{stem}.{}.{ending}",
            files::safe_name(&variable.name)
        ));
        [
            String::new(),
            "# [[expect]]".into(),
            format!("# {kind} = {}", quoted(&variable.name)),
            format!("# golden = {golden} # `glassay test --bless` writes it"),
        ]
    };
    interface
        .variables
        .iter()
        .filter(|variable| variable.access.changes())
        .flat_map(expectation)
        .collect()
}

/// Ones, which unlike zeros are safe to divide by, and the identity for a matrix.
pub fn example(layout: &Layout) -> Value {
    match layout {
        Layout::Leaf(leaf) => {
            let ty = leaf.ty;
            let number = |is_one: bool| match ty.scalar {
                Scalar::Bool => false.into(),
                scalar if scalar.is_float() => f64::from(is_one).into(),
                _ => i32::from(is_one).into(),
            };
            let column = |column| {
                (0..ty.rows)
                    .map(|row| number(row == column || !ty.is_matrix()))
                    .collect::<Vec<Value>>()
            };
            match (ty.columns, ty.rows) {
                (1, 1) => number(true),
                (1, _) => column(0).into(),
                (columns, _) => (0..columns).map(column).collect(),
            }
        }
        Layout::Array { element, len, .. } => {
            vec![example(element); len.unwrap_or(SHOWN).min(SHOWN)].into()
        }
        Layout::Struct(fields) => Value::table(
            fields
                .iter()
                .map(|field| (&*field.name, example(&field.layout))),
        ),
    }
}
