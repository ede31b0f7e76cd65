//! Where a sampler's coordinates lead: wrap modes, and the faces of a cube (OpenGL 4.6, 8.13-8.14).

use crate::model::Wrap;

/// The texel that an index along one axis stands for, or `None` for the border.
pub fn wrapped(index: i64, size: u32, wrap: Wrap) -> Option<u32> {
    let size = i64::from(size);
    let mirror = |a: i64| if a >= 0 { a } else { -(1 + a) };
    let texel = match wrap {
        Wrap::ClampToEdge => index.clamp(0, size - 1),
        Wrap::ClampToBorder => Some(index).filter(|index| (0..size).contains(index))?,
        Wrap::Repeat => index.rem_euclid(size),
        Wrap::MirroredRepeat => size - 1 - mirror(index.rem_euclid(2 * size) - size),
        Wrap::MirrorClampToEdge => mirror(index).min(size - 1),
    };
    Some(texel as u32)
}

/// Table 8.19. For each face: the axis and the sign of its `sc`, its `tc` and its major direction.
const FACES: [[(usize, f32); 3]; 6] = [
    [(2, -1.0), (1, -1.0), (0, 1.0)],
    [(2, 1.0), (1, -1.0), (0, -1.0)],
    [(0, 1.0), (2, 1.0), (1, 1.0)],
    [(0, 1.0), (2, -1.0), (1, -1.0)],
    [(0, 1.0), (1, -1.0), (2, 1.0)],
    [(0, -1.0), (1, -1.0), (2, -1.0)],
];

/// The face that a direction points at.
pub fn face_of(direction: [f32; 3]) -> usize {
    let [x, y, z] = direction.map(f32::abs);
    let axis = match () {
        () if z >= x && z >= y => 2,
        () if y >= x => 1,
        () => 0,
    };
    2 * axis + usize::from(direction[axis] < 0.0)
}

/// A vector as one face sees it: its `sc`, its `tc`, and its length along the major direction.
pub fn on_face(face: usize, vector: [f32; 3]) -> [f32; 3] {
    FACES[face].map(|(axis, sign)| vector[axis] * sign)
}

/// The point of a face, from 0 to 1, that a direction leads to.
pub fn projected(face: usize, direction: [f32; 3]) -> [f32; 2] {
    let [s, t, major] = on_face(face, direction);
    [s, t].map(|along| 0.5 * (along / major + 1.0))
}

/// The face and the texel that lie one texel beyond an edge of `face`.
pub fn across_edge(face: usize, texel: [i64; 2], size: u32) -> (usize, [u32; 2]) {
    // The edge itself stands in for the texel beyond it, so that the row does not shift.
    let centre = |index: i64| (2.0 * (index as f32 + 0.5) / size as f32 - 1.0).clamp(-1.0, 1.0);
    let mut direction = [0.0; 3];
    let lengths = [centre(texel[0]), centre(texel[1]), 1.0];
    for ((axis, sign), length) in FACES[face].into_iter().zip(lengths) {
        direction[axis] = length * sign;
    }
    let mut outward = direction;
    outward[FACES[face][2].0] = 0.0;
    let next = face_of(outward);
    let index = |along: f32| ((along * size as f32) as u32).min(size - 1);
    (next, projected(next, direction).map(index))
}
