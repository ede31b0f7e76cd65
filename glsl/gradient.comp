#version 430
// raw-coordinates.comp, with the coordinates brought into 0..1.
layout(local_size_x = 16, local_size_y = 16) in;
layout(rgba8) writeonly uniform image2D target;

void main() {
    ivec2 p = ivec2(gl_GlobalInvocationID.xy);
    imageStore(target, p, vec4(vec2(p) / vec2(imageSize(target) - 1), 0.0, 1.0));
}
