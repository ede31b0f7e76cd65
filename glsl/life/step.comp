#version 430
// One generation of Conway's Game of Life on a torus. From 192 up a cell is alive; the dead fade.
layout(local_size_x = 8, local_size_y = 8) in;
layout(r8ui) readonly uniform uimage2D cells;
layout(r8ui) writeonly uniform uimage2D next;

void main() {
    ivec2 p = ivec2(gl_GlobalInvocationID.xy);
    ivec2 size = imageSize(cells);
    if (any(greaterThanEqual(p, size))) return;

    int alive = 0;
    for (int y = -1; y <= 1; y++) {
        for (int x = -1; x <= 1; x++) {
            alive += int(imageLoad(cells, (p + size + ivec2(x, y)) % size).r >= 192u);
        }
    }
    uint own = imageLoad(cells, p).r;
    bool lives = alive == 3 || (alive == 4 && own >= 192u);
    imageStore(next, p, uvec4(lives ? 255u : min(own, 191u) * 7u / 8u));
}
