#version 430
// Three octaves of value noise in a 3D image.
#include "include/hash.glsl"

layout(local_size_x = 4, local_size_y = 4, local_size_z = 4) in;
layout(r8) writeonly uniform image3D volume;

// From 0 to 255: the random values at the corners of p's cell, weighted by nearness.
uint value_noise(uvec3 p, uint cell) {
    uint sum = 0u;
    for (uint i = 0u; i < 8u; i++) {
        uvec3 side = uvec3(i, i >> 1, i >> 2) & 1u;
        uvec3 corner = p / cell + side;
        uvec3 weight = side * (p % cell) + (1u - side) * (cell - p % cell);
        sum += weight.x * weight.y * weight.z * (hash(corner.x + hash(corner.y + hash(corner.z + cell))) >> 24);
    }
    return sum / (cell * cell * cell);
}

void main() {
    uvec3 p = gl_GlobalInvocationID;
    if (any(greaterThanEqual(p, uvec3(imageSize(volume))))) return;

    uint density = (4u * value_noise(p, 16u) + 2u * value_noise(p, 8u) + value_noise(p, 4u)) / 7u;
    imageStore(volume, ivec3(p), vec4(float(density) / 255.0));
}
