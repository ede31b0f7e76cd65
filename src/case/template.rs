//! The case file that `glassay new` writes. Its comments show what to add.
//!
//! It spells out the case that `glassay run` would make for the shader, with one difference. What
//! the shader updates in place is left uninitialised: zeros would hide an application that never
//! clears it. Most lines carry a comment, so the file is put together as text, and not by `write`.

use std::path::Path;

use super::bare::BareShader;
use super::names::file_name;
use super::toml_text::{key, quoted};
use crate::files;
use crate::model::words::joined;
use crate::model::{
    Action, Buffer, BufferContents, Dispatch, Extent, Image, ImageContents, Interface, Layout,
    Role, Scalar, Shader, Slot, Value, Variable,
};

/// Elements shown of an array. Those left out are zero.
const SHOWN: usize = 4;

const UPDATED_IN_PLACE: &str =
    "# The shader updates this in place. Give it what your application does before the dispatch:";

/// The text of a case file that is to lie beside `shader`.
pub fn template(shader: &Path, interface: &Interface) -> String {
    let bare = BareShader {
        dispatch: Dispatch::new(&Shader::file(shader)),
        size: None,
        inputs: Vec::new(),
    };
    // Only a size or an input can be refused, and there is neither.
    let case = bare.case(interface).unwrap_or_default();
    let mut lines = vec![
        "# Run this with `glassay test`. With no [[expect]], it checks only for findings."
            .to_owned(),
        "# Paths are relative to this file.".to_owned(),
    ];
    for variable in &interface.variables {
        if let Some(image) = named(&case.images, &variable.name) {
            lines.extend(image_section(variable, image));
        }
        if let Some(buffer) = named(&case.buffers, &variable.name)
            && let Some(layout) = variable.role.layout()
        {
            lines.extend(buffer_section(variable, buffer, layout));
        }
    }
    for step in &case.steps {
        if let Action::Dispatch(dispatch) = &step.action {
            lines.extend(step_section(shader, dispatch, interface));
        }
    }
    lines.extend(uniforms_section(interface));
    lines.extend(expect_section(shader, interface));
    lines.join("\n") + "\n"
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

fn image_section(variable: &Variable, image: &Image) -> Vec<String> {
    let mut lines = heading("images", variable);
    lines.push(format!("size = [{}]", joined(&image.size, ", ")));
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

fn buffer_section(variable: &Variable, buffer: &Buffer, layout: &Layout) -> Vec<String> {
    let mut lines = heading("buffers", variable);
    for member in layout.listing() {
        lines.push(format!("#   {member}"));
    }
    if let Some((len, array)) = buffer.len.zip(layout.tail()) {
        lines.push(format!("len = {len} # elements of `{}`", array.name));
    }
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
    if interface.local_size_place.is_none() {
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
        _ => "# groups = [1, 1, 1] # your application's own count; \
              the default covers what is written"
            .into(),
    });
    lines
}

fn uniforms_section(interface: &Interface) -> Vec<String> {
    let mut lines = Vec::new();
    for uniform in interface.uniforms.iter().filter(|uniform| uniform.active) {
        let value = example(&uniform.layout);
        let line = format!(
            "{} = {value} # {}",
            key(&uniform.name),
            uniform.layout.type_name()
        );
        if uniform.has_initialiser {
            lines.push(format!("# {line}, which has an initialiser"));
        } else {
            lines.push(line);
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
fn example(layout: &Layout) -> Value {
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
