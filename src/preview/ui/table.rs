//! A buffer as a table, one member a row.

use egui::{DragValue, Frame, Label, RichText, ScrollArea, TextStyle, Ui};

use crate::model::Layout;
use crate::model::words::{counted, thousands};
use crate::preview::members::{Member, Members};

/// The most rows that scrolling can place exactly. The rest are reached by starting further on.
const PAGE: usize = 100_000;

/// Gives the path of a member that was clicked.
pub fn show(ui: &mut Ui, layout: &Layout, bytes: &[u8], first_row: &mut usize) -> Option<String> {
    let mut clicked = None;
    let members = Members {
        layout,
        bytes: bytes.len(),
    };
    let count = members.count();
    Frame::NONE.inner_margin(8.0).show(ui, |ui| {
        ui.horizontal(|ui| {
            let (size, rows) = (thousands(bytes.len()), counted(count, "row"));
            ui.label(format!("{size} bytes, {rows}, from row"));
            ui.add(DragValue::new(first_row).range(0..=count.saturating_sub(1)));
        });
        ui.add(Label::new(columns("offset", "type", "member", "value").strong()).extend());
        let height = ui.text_style_height(&TextStyle::Monospace);
        let rows = count.saturating_sub(*first_row).min(PAGE);
        let scroll = ScrollArea::both().auto_shrink(false);
        scroll.show_rows(ui, height, rows, |ui, shown| {
            for member in shown.filter_map(|index| members.get(*first_row + index)) {
                let label = Label::new(row(&member, bytes))
                    .extend()
                    .sense(egui::Sense::CLICK);
                if ui.add(label).clicked() {
                    clicked = Some(member.path);
                }
            }
        });
    });
    clicked
}

fn row(member: &Member, bytes: &[u8]) -> RichText {
    let Member { offset, layout, .. } = *member;
    let value = match offset + layout.end() <= bytes.len() {
        true => layout.unpack(bytes, offset).to_string(),
        false => "past the end".into(),
    };
    columns(
        &offset.to_string(),
        &layout.type_name(),
        &member.path,
        &value,
    )
}

fn columns(offset: &str, ty: &str, path: &str, value: &str) -> RichText {
    RichText::new(format!("{offset:>10}  {ty:<8} {path:<32} {value}")).monospace()
}
