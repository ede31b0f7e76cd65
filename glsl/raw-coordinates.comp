#version 430
// The classic first bug. rgba8 holds 0..1, so every coordinate from 1 up is stored as 255.
layout(local_size_x = 16, local_size_y = 16) in;
layout(rgba8) writeonly uniform image2D target;

void main() {
    ivec2 p = ivec2(gl_GlobalInvocationID.xy);
    imageStore(target, p, vec4(p, 0.0, 1.0));
}
