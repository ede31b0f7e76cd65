#version 430
// Red and green are the id modulo the period; blue marks every other work group.
layout(local_size_x = 16, local_size_y = 8) in;
layout(rgba8) writeonly uniform image2D target;
uniform uint period;

void main() {
    uvec2 id = gl_GlobalInvocationID.xy;
    if (any(greaterThanEqual(id, uvec2(imageSize(target))))) return;

    vec2 ramp = vec2(id % period) / float(period - 1u);
    float checker = float((gl_WorkGroupID.x + gl_WorkGroupID.y) % 2u);
    imageStore(target, ivec2(id), vec4(ramp, checker, 1.0));
}
