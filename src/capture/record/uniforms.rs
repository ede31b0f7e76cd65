//! The values that a program's uniforms have, as the driver holds them.

use crate::capture::paused::Paused;
use crate::capture::protocol::{UNIFORM_BYTES, UniformKind, UniformRead};
use crate::capture::state::program::LooseUniform;
use crate::capture::state::running::Running;
use crate::model::interface::root_of;
use crate::model::{Interface, Layout, Leaf, Scalar, Setting, Value};

pub fn read(running: &Running, paused: &mut Paused) -> Option<Vec<Setting>> {
    let uniforms = &running.executable.uniforms;
    let reads = uniforms.iter().flat_map(|uniform| {
        let kind = kind(uniform.member.leaf.ty.scalar);
        (uniform.locations.clone()).map(move |location| UniformRead { location, kind })
    });
    let bytes = paused.read_uniforms(running.name, reads.collect())?;
    let mut answers = bytes.chunks(UNIFORM_BYTES);
    let mut settings = Vec::new();
    for uniform in uniforms {
        let layout = Layout::Leaf(Leaf::tight(uniform.member.leaf.ty));
        let own = answers.by_ref().take(uniform.locations.len());
        let values = own.map(|bytes| layout.unpack(bytes, 0)).collect();
        settings.extend(name_values(uniform, values, &running.analysed.interface));
    }
    settings.extend(subroutines(running, paused)?);
    Some(settings)
}

/// A case selects a subroutine by its place in the source, where GL has numbers of its own.
fn subroutines(running: &Running, paused: &mut Paused) -> Option<Vec<Setting>> {
    let selectors = (running.kernel.understood.iter()).flat_map(|source| &source.selectors);
    let mut settings = Vec::new();
    for selector in selectors {
        let mut uniforms = running.analysed.interface.uniforms.iter();
        let uniform = uniforms.find(|uniform| uniform.name == *selector.name)?;
        for name in element_names(&uniform.name, &uniform.layout) {
            let answer = paused.read_subroutine(running.name, &name, &selector.functions)?;
            if let Ok(place) = answer.try_into().map(u32::from_ne_bytes) {
                settings.push(setting(name, Value::Int(place.into())));
            }
        }
    }
    settings.sort_by(|one, other| one.name.cmp(&other.name));
    Some(settings)
}

fn element_names(name: &str, layout: &Layout) -> Vec<String> {
    let Layout::Array { element, len, .. } = layout else {
        return vec![name.to_owned()];
    };
    let of_element = |index| element_names(&format!("{name}[{index}]"), element);
    (0..len.unwrap_or(0)).flat_map(of_element).collect()
}

fn setting(name: String, value: Value) -> Setting {
    Setting {
        name,
        value,
        place: None,
        from_group: false,
    }
}

fn kind(scalar: Scalar) -> UniformKind {
    match scalar {
        Scalar::Float => UniformKind::Float,
        Scalar::Double => UniformKind::Double,
        Scalar::Uint => UniformKind::Uint,
        Scalar::Int64 => UniformKind::Int64,
        Scalar::Uint64 => UniformKind::Uint64,
        _ => UniformKind::Int,
    }
}

/// An array is one list, unless the driver has dropped its last elements.
fn name_values(uniform: &LooseUniform, values: Vec<Value>, interface: &Interface) -> Vec<Setting> {
    let name = &uniform.member.name;
    let Some(array) = name.strip_suffix("[0]") else {
        return (values.into_iter().map(|it| setting(name.clone(), it))).collect();
    };
    let declared = (interface.uniforms.iter())
        .find(|declared| declared.name == root_of(array))
        .and_then(|declared| declared.layout.resolve(&array[declared.name.len()..]));
    if matches!(declared, Some((_, Layout::Array { len, .. })) if *len == Some(values.len())) {
        return vec![setting(array.to_owned(), Value::List(values))];
    }
    let elements = values.into_iter().enumerate();
    (elements.map(|(index, value)| setting(format!("{array}[{index}]"), value))).collect()
}
