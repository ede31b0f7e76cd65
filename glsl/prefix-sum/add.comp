#version 430
// Adds to each number the sum of all the groups before its own.
layout(local_size_x = 128) in;
layout(std430) buffer Numbers { uint numbers[]; };
layout(std430) readonly buffer Totals { uint totals[]; };

void main() {
    uint i = gl_GlobalInvocationID.x, group = gl_WorkGroupID.x;
    if (group > 0u && i < uint(numbers.length())) numbers[i] += totals[group - 1u];
}
