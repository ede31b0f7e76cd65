#version 430
// The running sums within each group's 128 numbers, in place, and each group's total.
layout(local_size_x = 128) in;
layout(std430) buffer Numbers { uint numbers[]; };
layout(std430) writeonly buffer Totals { uint totals[]; };

shared uint sums[gl_WorkGroupSize.x];

void main() {
    uint i = gl_GlobalInvocationID.x, lane = gl_LocalInvocationID.x;
    bool inside = i < uint(numbers.length());
    sums[lane] = inside ? numbers[i] : 0u;

    for (uint reach = 1u; reach < gl_WorkGroupSize.x; reach *= 2u) {
        barrier();
        uint earlier = lane >= reach ? sums[lane - reach] : 0u;
        barrier();
        sums[lane] += earlier;
    }
    if (inside) numbers[i] = sums[lane];
    if (lane == gl_WorkGroupSize.x - 1u) totals[gl_WorkGroupID.x] = sums[lane];
}
