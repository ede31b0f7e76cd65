//! A buffer as a table, one member a row.

use egui::{DragValue, Frame, Label, RichText, ScrollArea, TextStyle, Ui};

use crate::model::Layout;
use crate::model::words::{counted, thousands};
use crate::preview::members::{Member, Members};

/// The most rows that scrolling can place exactly. The rest are reached by starting further on.
const PAGE: usize = 100_000;

pub fn show(ui: &mut Ui, layout: &Layout, bytes: &[u8], first_row: &mut usize) {
    let members = Members {
        layout,
        bytes: bytes.len(),
    };
    let count = members.count();
    Frame::NONE.inner_margin(8.0).show(ui, |ui| {
        ui.horizontal(|ui| {
            ui.label(format!(
                "{} bytes, {}, from row",
                thousands(bytes.len()),
                counted(count, "row")
            ));
            ui.add(DragValue::new(first_row).range(0..=count.saturating_sub(1)));
        });
        let row = |offset: &str, ty: &str, path: &str, value: &str| {
            RichText::new(format!("{offset:>10}  {ty:<8} {path:<32} {value}")).monospace()
        };
        ui.add(Label::new(row("offset", "type", "member", "value").strong()).extend());
        let (height, rows) = (
            ui.text_style_height(&TextStyle::Monospace),
            count.saturating_sub(*first_row).min(PAGE),
        );
        ScrollArea::both()
            .auto_shrink(false)
            .show_rows(ui, height, rows, |ui, shown| {
                for Member {
                    path,
                    offset,
                    layout,
                } in shown.filter_map(|index| members.get(*first_row + index))
                {
                    let is_held = offset + layout.end() <= bytes.len();
                    let value = if is_held {
                        layout.unpack(bytes, offset).to_string()
                    } else {
                        "past the end".into()
                    };
                    ui.add(
                        Label::new(row(&offset.to_string(), &layout.type_name(), &path, &value))
                            .extend(),
                    );
                }
            });
    });
}
