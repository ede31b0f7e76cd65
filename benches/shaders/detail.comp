#version 430
// Waves with a little noise, which compress about as well as a photograph does.
layout(local_size_x = 16, local_size_y = 16) in;
layout(rgba8) writeonly uniform image2D target;

void main() {
    uvec2 p = gl_GlobalInvocationID.xy;
    uint hash = (p.x * 73856093u ^ p.y * 19349663u) * 2654435761u;
    uvec3 noise = uvec3(hash >> 29, hash >> 26, hash >> 23) & 7u;
    uvec3 waves = uvec3(p.x * p.y >> 9, (p.x * p.x + p.y * p.y) >> 10, (p.x ^ p.y) >> 2);
    imageStore(target, ivec2(p), vec4(vec3((waves + noise) & 255u) / 255.0, 1.0));
}
