#version 430
// Each cell as a square of four by four texels.
#include "../include/bytes.glsl"

layout(local_size_x = 8, local_size_y = 8) in;
layout(r8ui) readonly uniform uimage2D cells;
layout(rgba8) writeonly uniform image2D picture;

void main() {
    ivec2 p = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(p, imageSize(picture)))) return;

    int cell = int(imageLoad(cells, p / 4).r);
    imageStore(picture, p, from_bytes(cell == 255 ? ivec4(255, 240, 170, 255) : ivec4(0, cell / 2, cell, 255)));
}
