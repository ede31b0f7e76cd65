//// the last group gathers, and not the first
layout(std430) coherent buffer Spare { uint spare[]; };
void main() {
    if (L != 0u) return;
    spare[gl_WorkGroupID.x] = G + 1u;
    memoryBarrierBuffer();
    if (atomicAdd(sums[0], 1u) == 1u - BAD) reals[0] = float(spare[1u - gl_WorkGroupID.x]); // <- race
}
//// a reader that happens to come later does not wait
layout(std430) coherent buffer Spare { uint spare[]; };
void main() {
    if (L != 0u) return;
    spare[gl_WorkGroupID.x] = G + 1u;
    memoryBarrierBuffer();
    uint ticket = atomicAdd(sums[0], 1u);
    sums[G + 1u] = ticket * uint(zero);
#if BAD
    if (gl_WorkGroupID.x == 1u) reals[0] = float(spare[0]); // <- race
#endif
}
//// a fence for the group alone
layout(std430) coherent buffer Spare { uint spare[]; };
void main() {
    if (L != 0u) return;
    spare[gl_WorkGroupID.x] = G + 1u;
    if (BAD == 1) groupMemoryBarrier(); else memoryBarrier();
    if (atomicAdd(sums[0], 1u) == 1u) reals[0] = float(spare[0] + spare[1]); // <- race
}
//// a fence before the write, or for images
layout(std430) coherent buffer Spare { uint spare[]; };
void main() {
    if (L != 0u) return;
    memoryBarrierBuffer();
    spare[gl_WorkGroupID.x] = G + 1u;
    if (BAD == 1) memoryBarrierImage(); else memoryBarrierBuffer();
    if (atomicAdd(sums[0], 1u) == 1u) reals[0] = float(spare[1u - gl_WorkGroupID.x]); // <- race
}
//// data that is not coherent
#if BAD
layout(std430) buffer Spare { uint spare[]; };
#else
layout(std430) volatile buffer Spare { uint spare[]; };
#endif
void main() {
    if (L != 0u) return;
    spare[gl_WorkGroupID.x] = G + 1u;
    memoryBarrierBuffer();
    if (atomicAdd(sums[0], 1u) == 1u) reals[0] = float(spare[1u - gl_WorkGroupID.x]); // <- race
}
//// barriers pass both parts on, and the last group resets the counter
layout(std430) coherent buffer Spare { uint spare[]; };
shared bool is_last;
void main() {
    spare[G] = G + 1u;
    memoryBarrierBuffer();
    if (BAD == 0) barrier();
    if (L == 0u) is_last = atomicAdd(sums[0], 1u) == 1u;
    barrier();
    if (!is_last) return;
    reals[L] = float(spare[G ^ 64u]); // <- race
    if (L == 0u) sums[0] = 0u;
}
//// one invocation fences for its whole group
layout(std430) coherent buffer Spare { uint spare[]; };
shared uint ticket;
void main() {
    spare[G] = G + 1u;
    groupMemoryBarrier();
    barrier();
    if (L == 0u) {
        if (BAD == 0) memoryBarrierBuffer();
        ticket = atomicAdd(sums[0], 1u);
    }
    barrier();
    if (ticket == 1u) reals[L] = float(spare[G ^ 64u]); // <- race
}
//// the last invocation gathers, by a ticket in an image
layout(std430) coherent buffer Spare { uint spare[]; };
bool is_last() { return imageAtomicAdd(counts, ivec2(0), 1u) == 127u; }
void main() {
    spare[G] = G + 1u;
    if (BAD == 0) memoryBarrierBuffer();
    if (is_last()) for (uint i = 0u; i < 128u; i++) sums[i] = spare[i]; // <- race
}
//// a lock that is tried once
layout(std430) coherent buffer Spare { uint spare[]; };
void main() {
    if (L != 0u) return;
#if BAD
    atomicCompSwap(sums[0], 0u, 1u);
#else
    if (atomicCompSwap(sums[0], 0u, 1u) != 0u) return;
#endif
    spare[0] += G + 1u; // <- race
    memoryBarrierBuffer();
    atomicExchange(sums[0], 0u);
}
//// a plain first guess
void main() {
    uint seen = sums[0], assumed; // <- possible-race
#if BAD
    atomicCompSwap(sums[0], seen, max(seen, G));
#else
    do {
        assumed = seen;
        seen = atomicCompSwap(sums[0], assumed, floatBitsToUint(uintBitsToFloat(assumed) + 1.0));
    } while (seen != assumed);
#endif
}
//// a fresh guess on each turn, in an image
void main() {
    uint old;
    do old = imageLoad(counts, ivec2(0)).x;
    while (imageAtomicCompSwap(counts, ivec2(0), old, max(old, G)) != old);
    if (BAD == 1) sums[G] = imageLoad(counts, ivec2(0)).x; // <- possible-race
}
//// atomics, a barrier, and a read that is not coherent
layout(std430) coherent buffer Spare { uint spare[]; };
void main() {
    atomicAdd(spare[gl_WorkGroupID.x], L);
    atomicAdd(sums[gl_WorkGroupID.x], L);
    memoryBarrierBuffer();
    barrier();
    reals[G] = float(BAD == 1 ? sums[gl_WorkGroupID.x] : spare[gl_WorkGroupID.x]); // <- possible-race
}
//// a guess that is kept as data
void main() {
    uint old = sums[0], mine = old, seen; // <- possible-race
    while ((seen = atomicCompSwap(sums[0], old, old + 1u)) != old) {
        old = seen;
#if !BAD
        mine = seen;
#endif
    }
    reals[G] = float(mine);
}
//// a ticket that only guards against overflow waits for no one
layout(std430) coherent buffer Spare { uint spare[]; };
void main() {
    spare[G] = 7u;
    memoryBarrierBuffer();
    uint ticket = atomicAdd(sums[0], 1u);
    if (BAD == 1 ? ticket == 70u : ticket == 127u) reals[0] = float(spare[0] + spare[1]); // <- race
}
//// a count of reservations says nothing of what has been written
layout(std430) coherent buffer Spare { uint spare[]; };
void main() {
    if (L != 0u) return;
    spare[atomicAdd(sums[0], 1u)] = G + 1u;
    memoryBarrierBuffer();
    uint done = BAD == 1 ? atomicAdd(sums[0], 0u) : atomicAdd(sums[1], 1u) + 1u;
    if (done == 2u) reals[G] = float(spare[0] + spare[1]); // <- race
}
