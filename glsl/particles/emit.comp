#version 430
// Throws each particle up from one point.
#include "../include/hash.glsl"
#include "particles.glsl"

layout(local_size_x = 64) in;
uniform ivec2 nozzle;

void main() {
    uint i = gl_GlobalInvocationID.x;
    if (i >= uint(particles.length())) return;

    uint noise = hash(i + 1u);
    particles[i] = Particle(nozzle * 256, ivec2(int(noise & 1023u) - 512, 800 + int(noise >> 22)));
}
