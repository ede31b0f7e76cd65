#version 430
// The Mandelbrot set in fixed point. With floats, drivers would disagree along its edge.
#include "include/bytes.glsl"

layout(local_size_x = 8, local_size_y = 8) in;
layout(rgba8) writeonly uniform image2D target;

const int SHIFT = 12; // 4096 stands for 1.0.
uniform ivec2 corner;
uniform int pitch;

void main() {
    ivec2 p = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(p, imageSize(target)))) return;

    ivec2 c = corner + p * pitch, z = ivec2(0);
    int n = 0;
    while (n < ITERATIONS && z.x * z.x + z.y * z.y <= 4 << (2 * SHIFT)) {
        z = (ivec2(z.x * z.x - z.y * z.y, 2 * z.x * z.y) >> SHIFT) + c;
        n++;
    }
    ivec3 colour = n == ITERATIONS ? ivec3(0) : clamp(ivec3(14 * n - 30, 8 * n - 30, 40 + 9 * abs(n - 24) / 2), 0, 255);
    imageStore(target, p, from_bytes(ivec4(colour, 255)));
}
