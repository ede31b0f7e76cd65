//// a read before the barrier
shared uint tile[64];
void main() {
    tile[L] = G;
    if (BAD == 0) barrier();
    sums[G] = tile[63u - L]; // <- race
}
//// a write after a read
shared uint tile[64];
void main() {
    tile[L] = G;
    barrier();
    uint x = tile[L ^ 1u]; // <- race
    if (BAD == 0) barrier();
    tile[L] = x;
}
//// components are separate locations
shared uvec4 packed_[16];
void main() { packed_[L / 4u][L % (4u - 2u * BAD)] = G; } // <- race
//// members are too
struct Pair { float a; mat2 m; };
shared Pair pairs[32];
void main() {
    if (L < 32u) pairs[L].m[1].x = 1.0;
    else if (BAD == 0) pairs[L - 32u].m[1].y = 2.0;
    else pairs[L - 32u] = Pair(0.0, mat2(2.0)); // <- race
}
//// a sum without an atomic
void main() {
    if (BAD == 0) atomicAdd(sums[0], G);
    else sums[0] = G; // <- race
}
//// a barrier does not reach another group
void main() { if (L == 0u) sums[gl_WorkGroupID.x * (1u - BAD)] = G; barrier(); } // <- race
//// texels
void main() { imageStore(colour, P / (1 + BAD), vec4(float(G) / 128.0)); } // <- race
//// clearing races with atomics
shared uint total;
void main() {
    if (L == 0u) total = 0u;
    if (BAD == 0) barrier();
    atomicAdd(total, 1u); // <- race
    barrier();
    sums[G] = total;
}
//// through an inout argument
shared uint tile[64];
void bump(inout uint x) { x += 1u; }
void main() { tile[L] = 0u; barrier(); bump(tile[L >> BAD]); } // <- race
//// one value from everyone
shared uint flag;
void main() { if (BAD == 1 || L == 0u) flag = 1u; barrier(); sums[G] = flag; } // <- possible-race
//// a plain read among atomics
void main() {
    atomicMax(sums[0], G);
    reals[G] = BAD == 1 ? float(sums[0]) : 0.0; // <- possible-race
}
//// a barrier without a fence
layout(std430) coherent buffer Spare { uint spare[]; };
void main() {
    spare[G] = G;
    if (BAD == 0) memoryBarrierBuffer();
    barrier();
    sums[G] = spare[G ^ 1u]; // <- possible-race
}
//// a barrier without coherent
void main() {
    sums[G] = G;
    memoryBarrierBuffer();
    barrier();
    reals[G] = float(sums[G ^ BAD]); // <- possible-race
}
//// reading before others overwrite needs only the barrier
void main() {
    uint x = sums[G ^ 1u]; // <- race
    if (BAD == 0) barrier();
    sums[G] = x;
}
//// a shared histogram that is not cleared
shared uint bins[4];
void main() {
    if (BAD == 0 && L < 4u) bins[L] = 0u;
    barrier();
    atomicAdd(bins[L & 3u], 1u); // <- uninit-read
}
//// copying a partly written vector is fine, computing with it is not
void main() {
    blank[G].x = 1.0;
    vec4 copy = blank[G];
    reals[G] = BAD == 1 ? dot(blank[G], vec4(0)) : copy.x; // <- uninit-read
}
//// copying a struct of which nothing is written
struct Item { vec3 at; float weight; };
shared Item items[64];
void main() { if (BAD == 0) items[L].weight = 1.0; Item item = items[L]; sums[G] = 1u; } // <- uninit-read
//// a whole array
shared uint big[200];
void main() { if (L == 0u) { if (BAD == 0) big[199] = 1u; uint copy[200] = big; sums[G] = copy[199]; } } // <- uninit-read
//// an image that accumulates
void main() { if (BAD == 0) imageStore(fresh, P, vec4(0)); imageStore(fresh, P, imageLoad(fresh, P) + 1.0); } // <- uninit-read
//// a level that was never made
void main() { reals[G] = textureLod(mips, (vec2(P) + 0.5) / vec2(16, 8), float(BAD)).x; } // <- uninit-read
//// an index that is the invocation's own, until it is assigned to
void main() {
    uint i = G;
#if BAD
    i /= 2u;
#endif
    sums[i] = G; // <- race
}
//// or changed through an argument
void halve(inout uint x) { x /= 2u; }
void main() {
    uint i = G, j = G;
#if BAD
    halve(i);
#endif
    halve(j);
    sums[i] = G + j; // <- race
}
//// a parameter that one caller gives another index
void put(uint i) { sums[i] = G; } // <- race
void indirectly(uint i) {
#if BAD
    put(i ^ 1u);
#endif
    put(i);
}
void main() { put(G); indirectly(G); }
//// its own element is written, and another is read
void main() {
    sums[G] = G;
#if BAD
    reals[G] = float(sums[L]); // <- race
#endif
}
//// an id that names the wrong axis
void main() {
    uvec3 id = gl_GlobalInvocationID;
#if BAD
    sums[id.y] = G; // <- race
#else
    sums[id.x] = G;
#endif
}
//// whole vectors that differ only in their last component
shared uvec4 tile[64];
void main() { tile[L >> BAD] = uvec4(0u, 0u, 0u, G); } // <- race
//// one component is read from a whole vector
shared uvec4 tile[64];
void main() {
    tile[L] = uvec4(G);
    if (BAD == 0) barrier();
    sums[G] = tile[L ^ 1u].w; // <- race
}
//// one component is written into a whole vector
shared uvec4 tile[64];
void main() {
    tile[L] = uvec4(G);
    if (BAD == 0) barrier();
    tile[L ^ 1u].w = 200u; // <- race
}
//// one component of a vector that was never written
shared uvec4 tile[64];
void main() { if (BAD == 0 || L > 0u) tile[L] = uvec4(G); sums[G] = tile[L].z; } // <- uninit-read
//// a later column of a matrix
shared mat3 turns[64];
void main() {
    turns[L] = mat3(1.0);
    if (BAD == 0) barrier();
    reals[G] = turns[L ^ 1u][2].y; // <- race
}
//// sampled on a texel's edge, and beyond the image's
void main() {
    reals[G] = textureLod(mips, vec2(P) / vec2(8, 4), float(BAD)).x; // <- uninit-read
    reals[G] += textureLod(mips, vec2(1.3), float(BAD)).x; // <- uninit-read
}
//// sampled with an offset or a projection
void main() {
    reals[G] = textureLodOffset(mips, vec2(0.3), 2 * BAD, ivec2(1)).x; // <- uninit-read
    reals[G] += textureProjLod(mips, vec3(0.3, 0.3, 1), float(BAD)).x + textureGather(mips, vec2(0.3), 1).x; // <- uninit-read
}
//// a float that the poison screens, read in many places
shared vec2 screened[66];
float at(uint i) { return screened[i].y; } // <- uninit-read
void main() {
    screened[L + uint(zero)] = vec2(1.0);
    if (L < 2u - uint(BAD)) screened[64u + L] = vec2(2.0);
    barrier();
    reals[G] = at(L) + at(L + 1u) + at(L + 2u);
}
//// a value that happens to be the poison is written all the same
shared float screened[64];
void main() {
    if (BAD == 0 || L != 9u) screened[L + uint(zero)] = uintBitsToFloat(0x00CDCDCDu);
    barrier();
    reals[G] = screened[63u - L]; // <- uninit-read
}
//// integers in a struct, in an array of arrays
struct Cell { uint key; ivec2 steps[2]; };
shared Cell cells[4][16];
int at(uint i) { return cells[i / 16u % 4u][i % 16u].steps[1].y; } // <- uninit-read
int four(uint i) { return at(i) + at(i + 1u) + at(i + 2u) + at(i + 3u); }
void main() {
    cells[L / 16u][L % 16u].steps[G == 77u ? 1 - BAD : 1] = ivec2(L);
    barrier();
    sums[G] = uint(four(L) + four(L + 4u) + four(L + 8u) + four(L + 12u));
}
//// one read of many shares an epoch with the writes
shared uint tile[64];
void main() {
    tile[L + uint(zero)] = 1u;
    barrier();
    uint sum = tile[63u - L];
    barrier();
    tile[L] = sum + G;
    if (BAD == 0) barrier();
    sum += tile[(L + 1u) % 64u]; // <- race
    barrier();
    sums[G] = sum + tile[0];
}
//// a race that only a later group has is not proved away by the first
shared uint tile[64];
void main() {
    tile[gl_WorkGroupID.x == uint(2 - BAD) ? 0u : L] = L; // <- race
}
//// a race among so many accesses that the reference looks first
shared uint tile[64];
uint at(uint i) { return tile[(i + uint(zero)) % 64u]; } // <- race
uint five(uint i) { return at(i) + at(i + 1u) + at(i + 2u) + at(i + 3u) + at(i + 4u); }
void main() {
    tile[L] = data[G];
    if (BAD == 0) barrier();
    sums[G] = five(L) + five(L + 5u) + five(L + 10u) + five(L + 15u);
}
