#version 430
// Density as a glow, from red through yellow to white.
#include "../include/bytes.glsl"

layout(local_size_x = 8, local_size_y = 8) in;
layout(r32ui) readonly uniform uimage2D density;
layout(rgba8) writeonly uniform image2D picture;

void main() {
    ivec2 p = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(p, imageSize(picture)))) return;

    int hits = int(imageLoad(density, p).r);
    imageStore(picture, p, from_bytes(ivec4(min(hits * ivec3(48, 16, 5), 255), 255)));
}
