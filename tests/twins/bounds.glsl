//// a local array of arrays, through a function
float pick(float grid[3][4], int row, int column) { return grid[row][column]; } // <- array-bounds
void main() { float grid[3][4]; for (int i = 0; i < 12; i++) grid[i / 4][i % 4] = 1.0; reals[G] = pick(grid, 2, 3 + BAD + zero); }
//// a vector's component
void main() { vec3 v = vec3(1); v[int(G % (3u + BAD))] += 2.0; reals[G] = v.x; } // <- array-bounds
//// a matrix's column
uniform mat3x2 m = mat3x2(1.0);
void main() { reals[G] = m[G % (3u + BAD)][1]; } // <- array-bounds
//// a uniform array sized by constants
const int R = max(2, int(ceil(1.5 * 2.0))), N = 2 * R + 1;
uniform float weights[N] = float[](1, 2, 3, 4, 5, 6, 7);
void main() { float s = 0.0; for (int k = -R - BAD; k <= R; k++) s += weights[k + R]; reals[G] = s; } // <- array-bounds
//// a size that only the driver can work out
void main() { float a[int(length(vec2(3, 4)) + 0.5)]; a[G % (5u + BAD)] = 1.0; reals[G] = 1.0; } // <- array-bounds
//// a shared tile sized by the work group
shared uint tile[gl_WorkGroupSize.x + 1u];
void main() { tile[L + 1u + BAD] = G; } // <- array-bounds
//// a short-circuit guard
void main() {
    uint i = G + 5u;
    if ((BAD == 1 || i < data.length()) && data[i] > 3u) sums[G] = 1u; // <- buffer-bounds
}
//// a guard in a ternary
void main() { sums[G] = G >= 1u - BAD ? data[G - 1u] : 0u; } // <- buffer-bounds
//// a constant index into an unsized array
void main() { sums[G] = data[127 + BAD]; } // <- buffer-bounds
//// an atomic
void main() { atomicAdd(sums[G + BAD], 1u); } // <- buffer-bounds
//// an out argument
void set(out uint x) { x = 1u; }
void main() { set(sums[G + 128u * BAD]); } // <- buffer-bounds
//// a macro is reported where it is used
#define AT(i) data[i]
void main() {
    sums[G] = AT(G + BAD); // <- buffer-bounds
}
//// the result of a call
uint[2] pair() { return uint[2](1u, 2u); }
void main() { sums[G] = pair()[G % (2u + BAD)]; } // <- array-bounds
//// an image passed down two functions
vec4 inner(sampler2D s, ivec2 p) { return texelFetch(s, p, 0); } // <- image-bounds
vec4 outer(sampler2D s, ivec2 p);
void main() { reals[G] = outer(mips, P + BAD).x; }
vec4 outer(sampler2D t, ivec2 p) { return inner(t, p); }
//// a fetch's offset
void main() { reals[G] = texelFetchOffset(mips, P, 0, ivec2(BAD, 0)).x; } // <- image-bounds
//// a level that does not exist
void main() { reals[G] = texelFetch(mips, ivec2(0), 3 * BAD + zero).x; } // <- image-bounds
//// an image atomic
void main() { imageAtomicAdd(counts, P - BAD, 1u); } // <- image-bounds
//// so many sites fail that a loop sends their tallies
shared uint tile[64];
void main() {
    uint list[2] = uint[](1u, 2u), i = L % 2u + uint(zero + BAD);
    sums[G] = list[i]; // <- array-bounds
    tile[L + uint(zero + BAD)] = 1u; // <- array-bounds
    reals[G] = float(data[G + uint(BAD)]); // <- buffer-bounds
    imageStore(counts, P, uvec4(7u / (L + 1u - uint(BAD)))); // <- division-by-zero
    imageStore(colour, P, vec4(BAD * 2)); // <- clamped-store
}
//// a clamp to the size itself proves nothing
void main() {
    ivec2 last = imageSize(colour) - 1 + BAD;
    reals[G] = imageLoad(colour, clamp(P + 1, ivec2(0), last)).r; // <- image-bounds
}
//// a shader so long that the reference replays the group at fault
uint at(uint i) { return data[i]; } // <- buffer-bounds
#define FOUR(f, i) (f(i) + f(i) + f(i) + f(i))
uint four(uint i) { return FOUR(at, i); }
uint many(uint i) { return FOUR(four, i) + FOUR(four, i / 2u); }
void main() { sums[G] = FOUR(many, G + uint(BAD)); }
