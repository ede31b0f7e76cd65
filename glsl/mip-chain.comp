#version 430
// One mip level from the level before: the mean of each two by two texels.
#include "include/bytes.glsl"

layout(local_size_x = 8, local_size_y = 8) in;
layout(rgba8) readonly uniform image2D larger;
layout(rgba8) writeonly uniform image2D smaller;

void main() {
    ivec2 p = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(p, imageSize(smaller)))) return;

    ivec4 sum = ivec4(2);
    for (int i = 0; i < 4; i++) {
        sum += to_bytes(imageLoad(larger, 2 * p + ivec2(i % 2, i / 2)));
    }
    imageStore(smaller, p, from_bytes(sum / 4));
}
