//// an accumulator
void main() {
    float sum;
    if (BAD == 0) sum = 0.0;
    for (uint i = 0u; i < 3u; i++) sum += float(data[i]);
    reals[G] = sum; // <- uninit-value
}
//// set and used under one condition
void main() {
    uint x;
    if (data[G] > 9u) x = G;
    if (data[G] > 9u - BAD) sums[G] = x; // <- uninit-value
}
//// each kind of use
void main() {
    int x;
    if (BAD == 0 || G != 70u) x = zero;
    if (x > 100) sums[G] = 1u; // <- uninit-value
    switch (x) { case 100: sums[G] = 1u; } // <- uninit-value
    while (x > 100 && zero > 0) sums[G] = 1u; // <- uninit-value
    float unused = x > 100 ? 1.0 : 2.0; // <- uninit-value
    uint loaded = data[x & 3]; // <- uninit-value
    unused = vec4(G)[x & 3]; // <- uninit-value
    unused = imageLoad(colour, ivec2(x & 3)).x; // <- uninit-value
    atomicOr(sums[G], uint(x)); // <- uninit-value
}
//// copying, passing, returning and discarding are no use
struct Hit { float t; vec3 normal; };
Hit miss() { Hit hit; hit.t = -1.0; return hit; }
float facing(Hit hit) { float unused = hit.normal.x * 2.0; return BAD == 1 ? unused : hit.t; }
void main() {
    Hit all[2] = Hit[](miss(), miss()), copy[2] = all;
    reals[G] = facing(copy[G & 1u]); // <- uninit-value
}
//// components are tracked one by one
void main() {
    vec4 v;
    v.zx = vec2(G);
    vec4 w = v.wzyx * 2.0 + vec4(1.0);
    mat2 m = transpose(mat2(w));
    reals[G] = BAD == 1 ? m[1][0] + m[0][0] : m[1][0] + m[1][1]; // <- uninit-value
}
//// a product of matrices mixes only what it must
void main() {
    mat2 m;
    m[0].x = 1.0;
    m[1].x = 2.0;
    reals[G] = (m * vec2(G))[BAD]; // <- uninit-value
}
//// only the channels that the format has are stored
void main() {
    ivec4 value;
    value.x = 1;
    if (BAD == 0) value.y = 2;
    imageStore(bytes, P, value); // <- uninit-value
}
//// a stack
void main() {
    uint stack[100];
    int top = 0;
    for (uint i = 0u; i <= G % 90u; i++) stack[top++] = i;
    uint sum = 0u;
    while (top > 0) sum += stack[--top + BAD];
    sums[G] = sum; // <- uninit-value
}
//// an array that a loop fills
void main() {
    float weights[3][3];
    for (int y = 0; y < 3; y++) for (int x = 0; x < 3 - BAD; x++) weights[y][x] = float(x);
    reals[G] = weights[G % 3u][G / 3u % 3u]; // <- uninit-value
}
//// a declaration in a loop starts afresh
void main() {
    for (int i = 0; i < 2 + zero; i++) {
        uint x;
        if (i == 0 || BAD == 0) x = G;
        sums[G] = x; // <- uninit-value
    }
}
//// in the head of a loop, and from an earlier declarator
void main() {
    uint first;
    if (data[G] >= BAD) first = 1u;
    for (uint i = 0u, a = first, b = a + 1u; i < 1u; i++) sums[G] = b; // <- uninit-value
}
//// an out parameter forgets the caller's value
void pick(bool on, out uint x) { if (on) x = 2u; }
void keep(bool on, inout uint x) { if (on) x = 2u; }
void main() {
    uint x = 1u;
    if (BAD == 1) pick(G > 5u, x); else keep(G > 5u, x);
    sums[G] = x; // <- uninit-value
}
//// and so does a buffer that is passed to one
void pick(bool on, out uint x) { if (on) x = 2u; }
void main() { pick(G >= BAD, sums[G]); } // <- uninit-value
//// one function, with a set and an unset argument
uint first(uint a, uint b) { return a; }
void main() {
    uint set = G, unset;
    sums[G] = first(BAD == 1 ? unset : set, first(unset, set)); // <- uninit-value
}
//// a missing return
float knee(uint x) { if (x < 128u - BAD) return 1.0; }
void main() { reals[G] = knee(data[G]); } // <- uninit-value
//// a global
uint seed;
uint next() { return seed = seed * 3u + 1u; }
void main() {
    if (BAD == 0) seed = G;
    sums[G] = next(); // <- uninit-value
}
//// a switch that jumps past an initialiser
void main() {
    switch (G & BAD) {
    case 0u: uint x = 1u;
    default: sums[G] = x; // <- uninit-value
    }
}
//// built-in functions set their results
void main() {
    float whole, other;
    float part = modf(float(G) / 2.0, whole);
    reals[G] = BAD == 1 ? other : whole + part; // <- uninit-value
}
//// shared memory may be given part of a struct, but not of a vector
struct Item { vec4 colour; float unused; };
shared Item items[64];
void main() {
    Item item;
    item.colour.xyz = vec3(G);
    if (BAD == 0) item.colour.w = 1.0;
    items[L] = item;
    items[L].colour = item.colour; // <- uninit-value
}
//// a selection takes only the labels of what it selects
void main() {
    vec2 t;
    bool is_hit = data[G] > 9u;
    if (is_hit) t = vec2(G);
    reals[G] = mix(vec2(0.0), t, bvec2(is_hit, is_hit || BAD == 1))[BAD]; // <- uninit-value
}
//// the first turn of a do loop always runs
void main() {
    uint x, y;
    do x = G; while (zero > 0);
    while (zero > 0) y = G;
    sums[G] = BAD == 1 ? y : x; // <- uninit-value
}
