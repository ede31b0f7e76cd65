#version 430
// One pass of a bitonic sort. Each invocation orders one pair of keys, `gap` apart.
layout(local_size_x = 32) in;
layout(std430) buffer Keys { uint keys[]; };
uniform uint run;
uniform uint gap;

void main() {
    uint pair = gl_GlobalInvocationID.x;
    uint low = pair / gap * 2u * gap + pair % gap, high = low + gap;
    uint a = keys[low], b = keys[high];
    bool rising = (low & run) == 0u;
    keys[low] = rising ? min(a, b) : max(a, b);
    keys[high] = rising ? max(a, b) : min(a, b);
}
