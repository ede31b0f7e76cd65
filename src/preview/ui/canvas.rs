//! The picture, what is drawn over it, and the mouse.
//!
//! There are three spaces: the picture's texels, the screen's pixels, and egui's points. A
//! [`Camera`] joins the first two, and a [`Placement`] adds the third. Rows count from the top of
//! the screen.

use egui::emath::GuiRounding;
use egui::{
    Align2, Color32, ColorImage, CursorIcon, FontId, Painter, Pos2, Rect, Response, Sense, Shape,
    Stroke, StrokeKind, TextureHandle, TextureOptions, Ui, Vec2, pos2, vec2,
};

use super::tiles::{Style, Tiles};
use super::view::{Mode, View};
use crate::model::words::joined;
use crate::preview::camera::Camera;
use crate::preview::look::{Look, Mark};
use crate::preview::scene::{Scene, Side};

const WHOLE_TEXTURE: Rect = Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0));
/// Points along one square of the checkerboard.
const CHECKER: f32 = 8.0;
/// Points to a texel when a finding is chosen.
const CLOSE_ZOOM: f32 = 16.0;
/// Points of scrolling that double the zoom.
const SCROLL_TO_DOUBLE: f32 = 120.0;

#[derive(Default)]
pub struct Canvas {
    /// `None` keeps the picture fitted to the window.
    camera: Option<Camera>,
    /// Where the picture was last drawn.
    last: Option<Placement>,
    /// The column and row of the chosen finding, or of the last click.
    pinned: Option<[u32; 2]>,
    /// How far the wipe is right of the middle, as a part of the width.
    wipe: f32,
    tiles: Tiles,
    checkerboard: Option<TextureHandle>,
}

/// Joins the camera's pixels to egui's points.
#[derive(Clone, Copy)]
struct Placement {
    camera: Camera,
    area: Rect,
    scale: f32,
}

impl Placement {
    fn size(self) -> Vec2 {
        self.area.size() * self.scale
    }

    fn pixel(self, point: Pos2) -> Pos2 {
        ((point - self.area.min) * self.scale).to_pos2()
    }

    fn point(self, in_picture: Pos2) -> Pos2 {
        self.area.min + self.camera.to_canvas(in_picture).to_vec2() / self.scale
    }

    fn rect(self, in_picture: Rect) -> Rect {
        Rect::from_min_max(self.point(in_picture.min), self.point(in_picture.max))
    }
}

impl Canvas {
    pub fn replace_scene(&mut self, size_differs: bool) {
        self.tiles = Tiles::default();
        if size_differs {
            self.fit();
        }
    }

    pub fn fit(&mut self) {
        (self.camera, self.pinned) = (None, None);
    }

    pub fn zoom(&self) -> f32 {
        self.camera
            .or(self.last.map(|last| last.camera))
            .map_or(1.0, |camera| camera.zoom)
    }

    pub fn zoom_by(&mut self, factor: f32) {
        self.camera = self.last.map(|last| {
            self.camera
                .unwrap_or(last.camera)
                .zoomed(factor, last.size().to_pos2() / 2.0)
        });
    }

    pub fn go_to(&mut self, [column, row]: [u32; 2]) {
        let middle = vec2(column as f32 + 0.5, row as f32 + 0.5);
        self.camera = self.last.map(|last| {
            Camera::centred(
                middle,
                self.zoom().max(CLOSE_ZOOM * last.scale),
                last.size(),
            )
        });
        self.pinned = Some([column, row]);
    }

    /// Gives the coordinates of a texel that was clicked.
    pub fn show(&mut self, ui: &mut Ui, scene: &Scene, view: View, look: Look) -> Option<[u32; 3]> {
        let area = ui.max_rect().round_to_pixels(ui.pixels_per_point());
        let response = ui.allocate_rect(area, Sense::CLICK | Sense::DRAG);
        let placement = self.follow_mouse(ui, &response, area, scene);

        let painter = ui.painter_at(area);
        self.paint_picture(ui, placement, scene, view, look);
        if let Some(local_size) = scene.local_size().filter(|_| view.grid) {
            paint_grid(&painter, placement, scene, local_size);
        }
        if view.mode != Mode::Actual && scene.golden.is_none() {
            let text = "This image has no golden here. Showing the actual one.";
            label(&painter, area.left_top(), Align2::LEFT_TOP, text.into());
        }
        let cursor = response.hover_pos().filter(|_| !response.dragged());
        let cell_under = |cursor| {
            placement
                .camera
                .cell_at(placement.pixel(cursor), scene.size())
        };
        let [width, height, _] = scene.actual.size;
        if let Some(cell) = cursor.and_then(cell_under) {
            paint_texel(&painter, placement, scene, cell, cursor);
        } else if let Some(cell) = self.pinned.filter(|&[x, row]| x < width && row < height) {
            paint_texel(&painter, placement, scene, cell, None);
        }
        let clicked = response
            .interact_pointer_pos()
            .filter(|_| response.clicked())
            .and_then(cell_under)?;
        self.pinned = Some(clicked);
        Some(scene.texel(clicked))
    }

    /// Pans and zooms as the mouse asks, and gives the placement for this frame.
    fn follow_mouse(
        &mut self,
        ui: &Ui,
        response: &Response,
        area: Rect,
        scene: &Scene,
    ) -> Placement {
        let scale = ui.pixels_per_point();
        let fitted = || Camera::fit(scene.size(), area.size() * scale);
        let before = self.camera.unwrap_or_else(fitted);
        let camera = before.panned(response.drag_delta() * scale);
        let mut placement = Placement {
            camera,
            area,
            scale,
        };
        let factor = ui.input(|input| {
            input.zoom_delta() * (input.smooth_scroll_delta.y / SCROLL_TO_DOUBLE).exp2()
        });
        if let Some(cursor) = response.hover_pos().filter(|_| factor != 1.0) {
            placement.camera = camera.zoomed(factor, placement.pixel(cursor));
        }
        if placement.camera != before {
            self.camera = Some(placement.camera);
        }
        let last = self.last.replace(placement);
        if last.is_none_or(|last| last.camera != placement.camera) {
            // The zoom in the toolbar was drawn before it changed.
            ui.ctx().request_repaint();
        }
        placement
    }

    fn paint_picture(
        &mut self,
        ui: &Ui,
        placement: Placement,
        scene: &Scene,
        view: View,
        look: Look,
    ) {
        let visible = placement.camera.visible(scene.size(), placement.size());
        if !visible.is_positive() {
            return;
        }
        let shown = placement.rect(visible).intersect(placement.area);
        let checkerboard = self.checkerboard.get_or_insert_with(|| {
            let squares = ColorImage::from_gray([2, 2], &[96, 144, 144, 96]);
            ui.ctx()
                .load_texture("checkerboard", squares, TextureOptions::NEAREST_REPEAT)
        });
        ui.painter_at(shown).image(
            checkerboard.id(),
            shown,
            shown / (2.0 * CHECKER),
            Color32::WHITE,
        );
        let sides = match view.mode {
            Mode::Wipe if scene.golden.is_some() => {
                let (left, right) = shown.split_left_right_at_fraction(0.5 + self.wipe);
                vec![(Side::Actual, left), (Side::Golden, right)]
            }
            Mode::Golden if scene.golden.is_some() => vec![(Side::Golden, shown)],
            Mode::Difference if scene.golden.is_some() => vec![(Side::Difference, shown)],
            _ => vec![(Side::Actual, shown)],
        };
        let marked = Mark::among(view.marks).filter(|mark| scene.mark_counts[*mark as usize] > 0);
        let style = Style {
            look,
            marks: marked.map(|mark| mark.bit()).sum(),
            stride: placement.camera.stride(),
        };
        for &(side, clip) in &sides {
            for (texture, part) in self.tiles.cover(ui.ctx(), scene, side, style, visible) {
                ui.painter_at(clip).image(
                    texture,
                    placement.rect(part),
                    WHOLE_TEXTURE,
                    Color32::WHITE,
                );
            }
        }
        if let [(_, left), _] = sides[..] {
            self.wipe_handle(ui, shown, left.right_top());
        }
    }

    fn wipe_handle(&mut self, ui: &Ui, shown: Rect, top: Pos2) {
        let handle = Rect::from_x_y_ranges(top.x - 6.0..=top.x + 6.0, shown.y_range());
        let response = ui
            .interact(handle, ui.scope_id().with("wipe"), Sense::DRAG)
            .on_hover_cursor(CursorIcon::ResizeHorizontal);
        if let Some(cursor) = response.interact_pointer_pos() {
            self.wipe = ((cursor.x - shown.center().x) / shown.width()).clamp(-0.5, 0.5);
        }
        let painter = ui.painter_at(ui.max_rect());
        painter.vline(top.x, shown.y_range(), Stroke::new(2.0, Color32::WHITE));
        label(&painter, top, Align2::RIGHT_TOP, "actual".into());
        label(&painter, top, Align2::LEFT_TOP, "golden".into());
    }
}

fn paint_grid(
    painter: &Painter,
    placement: Placement,
    scene: &Scene,
    [width, height, _]: [u32; 3],
) {
    const CLOSEST_LINES: f32 = 3.0;
    let visible = placement.camera.visible(scene.size(), placement.size());
    let shown = placement.rect(visible);
    // A light line on a dark one shows on any picture.
    let strokes = [
        Stroke::new(2.0, Color32::from_black_alpha(110)),
        Stroke::new(1.0, Color32::from_white_alpha(150)),
    ];
    let is_legible =
        |side: u32| side as f32 * placement.camera.zoom >= CLOSEST_LINES && visible.is_positive();
    if is_legible(width) {
        let columns = visible.left().ceil() as u32..=visible.right() as u32;
        for column in columns.filter(|column| column % width == 0) {
            let x = placement.point(pos2(column as f32, 0.0)).x;
            painter.extend(strokes.map(|stroke| Shape::vline(x, shown.y_range(), stroke)));
        }
    }
    if is_legible(height) {
        let starts_group = |row: &u32| scene.flip(row - 1) / height != scene.flip(*row) / height;
        let rows = (visible.top().ceil() as u32).max(1)..visible.bottom().ceil() as u32;
        for row in rows.filter(starts_group) {
            let y = placement.point(pos2(0.0, row as f32)).y;
            painter.extend(strokes.map(|stroke| Shape::hline(shown.x_range(), y, stroke)));
        }
    }
}

/// Outlines a texel, and says what is known of it beside it or the cursor.
fn paint_texel(
    painter: &Painter,
    placement: Placement,
    scene: &Scene,
    cell: [u32; 2],
    cursor: Option<Pos2>,
) {
    let corner = pos2(cell[0] as f32, cell[1] as f32);
    let texel = placement.rect(Rect::from_min_size(corner, Vec2::splat(1.0)));
    for (width, colour) in [(2.0, Color32::BLACK), (1.0, Color32::WHITE)] {
        painter.rect_stroke(texel, 0.0, Stroke::new(width, colour), StrokeKind::Outside);
    }
    let lines = scene
        .describe(cell)
        .into_iter()
        .map(|(name, text)| format!("{name:<11}{text}"));
    let anchor = cursor.unwrap_or(texel.center());
    let (align, gap) = match anchor.y < placement.area.center().y + 1.0 {
        true => (Align2::LEFT_TOP, vec2(12.0, 16.0)),
        false => (Align2::LEFT_BOTTOM, vec2(12.0, -16.0)),
    };
    label(painter, anchor + gap, align, joined(lines, "\n"));
}

/// Text on a dark plate, moved sideways as far as it takes to stay on the canvas.
fn label(painter: &Painter, at: Pos2, align: Align2, text: String) {
    const PADDING: Vec2 = Vec2::splat(6.0);
    let text = painter.layout_no_wrap(text, FontId::monospace(12.0), Color32::WHITE);
    let plate = align.anchor_size(at, text.size() + 2.0 * PADDING);
    let area = painter.clip_rect();
    let leftwards = (area.right() - plate.right()).min(0.0);
    let plate = plate.translate(vec2(leftwards.max(area.left() - plate.left()), 0.0));
    painter.rect_filled(plate, 3.0, Color32::from_black_alpha(225));
    painter.galley(plate.min + PADDING, text, Color32::WHITE);
}
