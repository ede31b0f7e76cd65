//! A control for a uniform of any type.

use egui::{DragValue, Ui};

use crate::model::{Layout, Scalar, Value};

/// Whether the user changed `value`.
pub fn control(ui: &mut Ui, name: &str, layout: &Layout, value: &mut Value) -> bool {
    let title = format!("{} {name}", layout.type_name());
    let parts: Vec<(String, &Layout, &mut Value)> = match (layout, value) {
        (Layout::Leaf(leaf), Value::List(columns)) if leaf.ty.is_matrix() => {
            ui.monospace(title);
            let rows = columns.iter_mut().map(|column| {
                ui.horizontal(|ui| scalars(ui, leaf.ty.scalar, column))
                    .inner
            });
            return any(rows);
        }
        (Layout::Leaf(leaf), value) => {
            let row = ui.horizontal_wrapped(|ui| {
                ui.monospace(title);
                scalars(ui, leaf.ty.scalar, value)
            });
            return row.inner;
        }
        (Layout::Array { element, .. }, Value::List(items)) => items
            .iter_mut()
            .enumerate()
            .map(|(index, item)| (format!("{name}[{index}]"), &**element, item))
            .collect(),
        (Layout::Struct(_), Value::Table(members)) => members
            .iter_mut()
            .filter_map(|(member, value)| {
                Some((
                    format!("{name}.{member}"),
                    &layout.field(member)?.layout,
                    value,
                ))
            })
            .collect(),
        _ => return false,
    };
    let opened = ui.collapsing(title, |ui| {
        any(parts
            .into_iter()
            .map(|(name, layout, value)| control(ui, &name, layout, value)))
    });
    opened.body_returned.unwrap_or(false)
}

/// Unlike `Iterator::any`, it goes on to draw the rest.
fn any(changes: impl Iterator<Item = bool>) -> bool {
    changes.filter(|changed| *changed).count() > 0
}

fn scalars(ui: &mut Ui, scalar: Scalar, value: &mut Value) -> bool {
    match value {
        Value::List(items) => any(items.iter_mut().map(|item| scalars(ui, scalar, item))),
        Value::Bool(flag) => ui.checkbox(flag, "").changed(),
        Value::Float(float) => {
            let speed = if float.is_normal() {
                float.abs().max(0.1) / 100.0
            } else {
                0.01
            };
            ui.add(
                DragValue::new(float)
                    .speed(speed)
                    .clamp_existing_to_range(false),
            )
            .changed()
        }
        Value::Int(int) => {
            let mut number = *int as f64;
            let response = ui.add(DragValue::new(&mut number).speed(0.1).fixed_decimals(0));
            let wanted = number.round() as i128;
            let changed = response.changed()
                && wanted != *int
                && scalar.encode(&Value::Int(wanted)).is_some();
            if changed {
                *int = wanted;
            }
            changed
        }
        Value::Table(_) => false,
    }
}
