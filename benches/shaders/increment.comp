#version 430
layout(local_size_x = 16, local_size_y = 16) in;
layout(r32ui, binding = 0) readonly uniform uimage2D source;
layout(r32ui, binding = 1) writeonly uniform uimage2D target;

void main() {
    ivec2 p = ivec2(gl_GlobalInvocationID.xy);
    imageStore(target, p, imageLoad(source, p) + 1u);
}
