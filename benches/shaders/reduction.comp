#version 430
layout(local_size_x = 256) in;
layout(std430) readonly buffer source { float numbers[]; };
layout(std430) writeonly buffer target { float sums[]; };

shared float partial[256];

void main() {
    uint lane = gl_LocalInvocationID.x;
    partial[lane] = numbers[gl_GlobalInvocationID.x];
    for (uint reach = 128u; reach > 0u; reach /= 2u) {
        barrier();
        if (lane < reach) partial[lane] += partial[lane + reach];
    }
    if (lane == 0u) sums[gl_WorkGroupID.x] = partial[0];
}
