#version 430
// One pass of a separable 9-tap blur. A group loads its run of texels, and a halo, into shared memory.
#include "include/bytes.glsl"

const int RUN = 64;
const int RADIUS = 4;
const int WEIGHTS[RADIUS + 1] = int[](70, 56, 28, 8, 1);

layout(local_size_x = 64) in;
layout(rgba8) readonly uniform image2D source;
layout(rgba8) writeonly uniform image2D target;
uniform bool vertical;

shared ivec4 tile[RUN + 2 * RADIUS];

ivec2 turned(ivec2 p) {
    return vertical ? p.yx : p;
}

void main() {
    ivec2 p = ivec2(gl_GlobalInvocationID.xy);
    int lane = int(gl_LocalInvocationID.x);
    int last = turned(imageSize(source)).x - 1;

    for (int i = lane; i < tile.length(); i += RUN) {
        int along = clamp(p.x - lane + i - RADIUS, 0, last);
        tile[i] = to_bytes(imageLoad(source, turned(ivec2(along, p.y))));
    }
    barrier();
    // Only now: those past the edge had to reach the barrier too.
    if (p.x > last) return;

    ivec4 sum = ivec4(128);
    for (int i = -RADIUS; i <= RADIUS; i++) {
        sum += WEIGHTS[abs(i)] * tile[lane + RADIUS + i];
    }
    imageStore(target, turned(p), from_bytes(sum >> 8));
}
