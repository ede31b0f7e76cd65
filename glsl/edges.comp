#version 430
// Sobel's edge filter, on each channel.
#include "include/bytes.glsl"

layout(local_size_x = 8, local_size_y = 8) in;
layout(rgba8) readonly uniform image2D source;
layout(rgba8) writeonly uniform image2D target;

void main() {
    ivec2 p = ivec2(gl_GlobalInvocationID.xy);
    ivec2 size = imageSize(source);
    if (any(greaterThanEqual(p, size))) return;

    ivec3 across = ivec3(0), up = ivec3(0);
    for (int y = -1; y <= 1; y++) {
        for (int x = -1; x <= 1; x++) {
            ivec3 colour = to_bytes(imageLoad(source, clamp(p + ivec2(x, y), ivec2(0), size - 1))).rgb;
            across += colour * x * (2 - abs(y));
            up += colour * y * (2 - abs(x));
        }
    }
    imageStore(target, p, from_bytes(ivec4(min((abs(across) + abs(up)) / 2, 255), 255)));
}
