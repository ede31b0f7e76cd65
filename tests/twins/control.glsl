//// a barrier under a condition
void main() { if (L < 64u - BAD) barrier(); } // <- divergent-barrier
//// one in each branch
void main() {
    if (L < 64u - 32u * BAD) barrier(); // <- divergent-barrier
    else barrier();
}
//// a loop whose bound differs
void main() { for (uint i = 0u; i < 5u + BAD * (L & 1u) + data[G] / 128u; i++) barrier(); } // <- divergent-barrier
//// as many barriers, in other iterations
void main() { for (uint i = 0u; i < 4u; i++) if ((i + L * BAD) % 2u == 0u) barrier(); } // <- divergent-barrier
//// one function from two calls
void sync() { barrier(); } // <- divergent-barrier
void main() { if (L < 64u - 8u * BAD) sync(); else sync(); }
//// behind a short circuit
bool sync() { barrier(); return true; } // <- divergent-barrier
void main() { sums[G] = uint(L < 64u - BAD && sync()); }
//// whole groups may leave
void main() {
    if (data[G] >= 64u + BAD) return;
    barrier(); // <- divergent-barrier
}
//// a loop steered by shared memory
shared uint remaining;
void main() {
    if (L == 0u) remaining = 20u;
    barrier();
    while (remaining > BAD * (L & 1u)) {
        barrier(); // <- divergent-barrier
        if (L == 0u) remaining--;
        barrier();
    }
}
//// the outer loop is the endless one
void main() {
    uint x = G;
    for (uint i = 0u; i != 9u; i += 1u + BAD) // <- runaway-loop
        for (int k = 0; k < 3; k++) x += i;
    sums[G] = x;
}
//// only some run away, and still reach the barrier
shared uint tile[64];
void main() {
    uint x = L;
    do x += 2u; while (x != 64u + (L & (1u - BAD))); // <- runaway-loop
    for (int i = 0; i < 2 + zero; i++) barrier();
}
//// a whole group runs away together
void main() { for (uint k = 8u; k >= 1u - BAD; k >>= 1) barrier(); } // <- runaway-loop
