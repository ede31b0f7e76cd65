//! Where the picture lies on the canvas.
//!
//! Lengths are the screen's own pixels, whatever its scale factor.

use egui::{Pos2, Rect, Vec2};

const ZOOM_LIMITS: (f32, f32) = (1.0 / 65_536.0, 256.0);

/// Maps between the canvas and the picture, whose unit is a texel. Both start at their top left.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// Pixels to a texel.
    pub zoom: f32,
    corner: Vec2,
}

impl Camera {
    /// The largest view of the whole picture in which all texels are the same size.
    pub fn fit(picture: Vec2, canvas: Vec2) -> Self {
        let zoom = (canvas / picture).min_elem();
        let zoom = if zoom >= 1.0 { zoom.floor() } else { zoom };
        Self::centred(picture / 2.0, zoom, canvas)
    }

    pub fn centred(on: Vec2, zoom: f32, canvas: Vec2) -> Self {
        let zoom = zoom.clamp(ZOOM_LIMITS.0, ZOOM_LIMITS.1);
        Self {
            zoom,
            corner: canvas / 2.0 - on * zoom,
        }
    }

    /// Keeps what is under `anchor` where it is.
    pub fn zoomed(self, factor: f32, anchor: Pos2) -> Self {
        let zoom = (self.zoom * factor).clamp(ZOOM_LIMITS.0, ZOOM_LIMITS.1);
        Self {
            zoom,
            corner: anchor.to_vec2() - (anchor.to_vec2() - self.corner) * (zoom / self.zoom),
        }
    }

    pub fn panned(self, by: Vec2) -> Self {
        Self {
            corner: self.corner + by,
            ..self
        }
    }

    /// The corner is put on a whole pixel, so that texels have sharp edges.
    pub fn to_canvas(self, point: Pos2) -> Pos2 {
        point * self.zoom + self.corner.round()
    }

    pub fn to_picture(self, pixel: Pos2) -> Pos2 {
        (pixel - self.corner.round()) / self.zoom
    }

    /// The column and row that a pixel shows.
    pub fn cell_at(self, pixel: Pos2, picture: Vec2) -> Option<[u32; 2]> {
        let point = self.to_picture(pixel.floor() + Vec2::splat(0.5));
        let inside = (0.0..picture.x).contains(&point.x) && (0.0..picture.y).contains(&point.y);
        inside.then_some([point.x as u32, point.y as u32])
    }

    /// The part of the picture that is on the canvas.
    pub fn visible(self, picture: Vec2, canvas: Vec2) -> Rect {
        let seen = Rect::from_min_max(
            self.to_picture(Pos2::ZERO),
            self.to_picture(canvas.to_pos2()),
        );
        seen.intersect(Rect::from_min_size(Pos2::ZERO, picture))
    }

    /// Texels from one sample to the next, so that a huge picture costs no more than the canvas.
    pub fn stride(self) -> u32 {
        1 << (self.zoom.recip() as u32).max(1).ilog2()
    }
}

#[cfg(test)]
mod tests {
    use egui::{pos2, vec2};

    use super::*;

    const PICTURE: Vec2 = vec2(64.0, 48.0);
    const CANVAS: Vec2 = vec2(700.0, 501.0);

    #[test]
    fn fitting_keeps_texels_whole_and_centres_the_picture() {
        let camera = Camera::fit(PICTURE, CANVAS);
        assert_eq!(
            (camera.zoom, camera.to_canvas(Pos2::ZERO)),
            (10.0, pos2(30.0, 11.0))
        );
        let cells =
            [29.9, 30.0, 39.9, 40.0, 669.0, 670.0].map(|x| camera.cell_at(pos2(x, 11.0), PICTURE));
        assert_eq!(
            cells,
            [
                None,
                Some([0, 0]),
                Some([0, 0]),
                Some([1, 0]),
                Some([63, 0]),
                None
            ]
        );
    }

    #[test]
    fn the_texel_under_the_cursor_stays_there() {
        let (cursor, mut camera) = (pos2(205.0, 136.0), Camera::fit(PICTURE, CANVAS));
        for factor in [1.3, 7.0, 1000.0, 0.1] {
            camera = camera.zoomed(factor, cursor);
            assert_eq!(camera.cell_at(cursor, PICTURE), Some([17, 12]));
        }
    }

    #[test]
    fn only_what_is_on_the_canvas_is_visible() {
        let camera = Camera::fit(PICTURE, CANVAS).panned(vec2(-130.0, 0.0));
        assert_eq!(
            camera.visible(PICTURE, CANVAS),
            Rect::from_min_max(pos2(10.0, 0.0), pos2(64.0, 48.0))
        );
        assert!(
            !camera
                .panned(vec2(9000.0, 0.0))
                .visible(PICTURE, CANVAS)
                .is_positive()
        );
    }

    #[test]
    fn a_huge_picture_is_sampled_at_least_once_a_pixel() {
        let strides = [4.0, 1.0, 0.6, 0.5, 0.03]
            .map(|zoom| Camera::centred(Vec2::ZERO, zoom, CANVAS).stride());
        assert_eq!(strides, [1, 1, 1, 2, 32]);
    }
}
