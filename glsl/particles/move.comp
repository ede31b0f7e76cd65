#version 430
// Moves each particle, lists those still in the air, and counts the groups that drawing them needs.
#include "particles.glsl"

layout(local_size_x = 64) in;
layout(std430) buffer Airborne { uint count; uint indices[]; };
layout(std430) buffer Command { uint groups[3]; };
uniform int gravity;

void main() {
    uint i = gl_GlobalInvocationID.x;
    if (i >= uint(particles.length())) return;

    Particle particle = particles[i];
    particle.velocity.y -= gravity;
    particle.position += particle.velocity;
    particles[i] = particle;
    if (particle.position.y >= 0) {
        uint slot = atomicAdd(count, 1u);
        indices[slot] = i;
        atomicMax(groups[0], slot / 64u + 1u);
    }
}
