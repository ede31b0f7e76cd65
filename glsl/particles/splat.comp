#version 430
// Counts the particles over each texel. Adding gives one result in whatever order they were listed.
#include "particles.glsl"

layout(local_size_x = 64) in;
layout(std430) readonly buffer Airborne { uint count; uint indices[]; };
layout(r32ui) uniform uimage2D density;

void main() {
    if (gl_GlobalInvocationID.x >= count) return;

    ivec2 p = particles[indices[gl_GlobalInvocationID.x]].position >> 8;
    if (all(greaterThanEqual(p, ivec2(0))) && all(lessThan(p, imageSize(density)))) {
        imageAtomicAdd(density, p, 1u);
    }
}
