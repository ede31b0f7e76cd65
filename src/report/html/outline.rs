//! Draws a line around the texels that a reader must not miss.
//!
//! One texel of a large picture is smaller than a pixel of the screen. So the picture is divided
//! into a few dozen cells a side, and the line goes around the cells near such a texel. It leaves
//! out the edges between two of them, and so hides little where many texels are wrong.

use std::collections::BTreeSet;
use std::fmt::Write;

const CELLS: u32 = 32;

/// An SVG path, in texels of a picture of `size`. It is empty if there are no `texels`.
pub fn around(size: [u32; 2], texels: impl Iterator<Item = [u32; 2]>) -> String {
    let side = size[0].max(size[1]).div_ceil(CELLS);
    // With this margin, the line never covers the texel that it points out.
    let margin = side / 2;
    let mut cells = BTreeSet::new();
    for at in texels {
        let [columns, rows] = [0, 1].map(|axis| {
            at[axis].saturating_sub(margin) / side..=(at[axis] + margin).min(size[axis] - 1) / side
        });
        cells.extend(columns.flat_map(|column| rows.clone().map(move |row| [column, row])));
    }
    let mut path = String::new();
    for &[column, row] in &cells {
        let [left, right] = [column, column + 1].map(|edge| (edge * side).min(size[0]));
        let [top, bottom] = [row, row + 1].map(|edge| (edge * side).min(size[1]));
        let edges = [
            ([column.wrapping_sub(1), row], [left, top, left, bottom]),
            ([column + 1, row], [right, top, right, bottom]),
            ([column, row.wrapping_sub(1)], [left, top, right, top]),
            ([column, row + 1], [left, bottom, right, bottom]),
        ];
        for (neighbour, [from_x, from_y, to_x, to_y]) in edges {
            if !cells.contains(&neighbour) {
                let _ = write!(path, "M{from_x} {from_y}L{to_x} {to_y}");
            }
        }
    }
    path
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn neighbouring_cells_share_one_outline_which_ends_with_the_picture() {
        assert_eq!(
            around([320, 8], [[3, 2], [9, 7]].into_iter()),
            "M0 0L0 8M0 0L10 0M0 8L10 8M20 0L20 8M10 0L20 0M10 8L20 8"
        );
    }
}
