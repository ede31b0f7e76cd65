#version 430
layout(local_size_x = 16, local_size_y = 16) in;
layout(rgba8) readonly uniform image2D source;
layout(rgba8) writeonly uniform image2D target;

void main() {
    ivec2 p = ivec2(gl_GlobalInvocationID.xy);
    ivec2 last = imageSize(source) - 1;
    vec4 sum = vec4(0.0);
    for (int y = -4; y <= 4; y++) {
        for (int x = -4; x <= 4; x++) {
            sum += imageLoad(source, clamp(p + ivec2(x, y), ivec2(0), last));
        }
    }
    imageStore(target, p, sum / 81.0);
}
