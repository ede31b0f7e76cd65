// Every twin follows this. It runs as 2 groups of 64, once with BAD as 0 and once as 1.
// The good one must be silent. The bad one must raise just what `// <- code` marks, on that line.
layout(local_size_x = 64) in;
layout(std430) readonly buffer In { uint data[]; };   // 0, 1, ... 127
layout(std430) buffer Out { uint sums[]; };           // 128 zeros
layout(std430) buffer Real { float reals[]; };        // 128 zeros
layout(std430) buffer Blank { vec4 blank[]; };        // 128, uninitialised
layout(rgba8) uniform image2D colour;                 // these three are 16x8, and zero
layout(r32ui) uniform uimage2D counts;
layout(rg8i) uniform iimage2D bytes;
layout(rgba16f) uniform image2D fresh;                // 16x8, uninitialised
uniform sampler2D mips;                               // 16x8 in 3 levels, of which only the first is written
uniform int zero = 0;
#define G gl_GlobalInvocationID.x
#define L gl_LocalInvocationIndex
#define P ivec2(G % 16u, G / 16u)
