//// half a step is not clamping
void main() { imageStore(colour, P, vec4(1.0 + (0.4 + 0.2 * BAD) / 255.0, -0.4 / 255.0, 0, 1)); } // <- clamped-store
//// only the channels that the format has
void main() { imageStore(bytes, P, ivec4(127, -128 - BAD, 1000, -1000)); } // <- clamped-store
//// a constructor drops what it does not need
void main() { sums[G] = uvec3(vec2(G), BAD == 1 ? vec2(-5.0, G) : vec2(G, -5.0)).x; } // <- undefined-math
//// half floats overflow
void main() { imageStore(fresh, P, vec4(65504.0 + 100.0 * BAD)); } // <- clamped-store, infinite-store
//// NaN in a buffer
void main() { float x = float(G + 1u - BAD); reals[G] = normalize(vec2(x, 0)).x; } // <- nan-store
//// NaN in a swizzle
void main() { blank[G].zy = vec2(1.0, BAD == 1 ? uintBitsToFloat(0x7FC00000u + G) : 1.0); } // <- nan-store
//// NaN in shared memory is not stored
shared float kept[64];
void main() { kept[L] = uintBitsToFloat(0x7FC00000u + G); if (BAD == 1) reals[G] += kept[L]; } // <- nan-store
//// a compound division
void main() { uint x = 100u; x /= G + 1u - BAD; sums[G] = x; } // <- division-by-zero
//// a remainder in memory
void main() { sums[G] %= data[G] + 1u - BAD; } // <- division-by-zero
//// one component of a vector
void main() { sums[G] = uint((ivec2(8) / ivec2(1, zero + 1 - BAD)).x) + uint(1.0 / (float(zero) + 1.0)); } // <- division-by-zero
//// an overload decides the type
float half_of(float x) { return x; }
int half_of(int x) { return x / 2; }
void main() { reals[G] = min(1.0 / half_of(float(zero)), 1.0) + float(1 / half_of(zero + 2 - BAD)); } // <- division-by-zero
//// pow of a negative
void main() { sums[G] = uint(pow(float(G) + 1.0 - 9.0 * BAD, 1.5) > 1.0); } // <- undefined-math
//// a guarded square root
void main() { float x = float(G) - 4.0; sums[G] = x >= 0.0 - BAD ? uint(sqrt(x) > 1.0) : 0u; } // <- undefined-math
//// a rotate by zero
void main() { uint r = G & 31u; sums[G] = (G << r) | (G >> ((32u - r) & (31u + 32u * BAD))); } // <- undefined-math
//// a remainder of a negative
void main() { sums[G] = data[abs((int(G) - 1 + 128 * (1 - BAD)) % 128)]; } // <- undefined-math
//// a negative float made unsigned
void main() { sums[G] = uvec2(1.0, float(G) - 2.0 * BAD).y; } // <- undefined-math
//// reversed edges
void main() { reals[G] = smoothstep(float(zero + 2 * BAD), 1.0, 0.5); } // <- undefined-math
//// a wrap that travels through a variable and a call
bool above(uint x, uint low) { return x > low; }
void main() {
    uint low = G + 8u * (1u - BAD) - 8u; // <- unsigned-wrap
    sums[G] = uint(above(G, low));
}
//// a wrap in a vector
void main() { sums[G] = uint(any(lessThan(uvec2(5u, G + 1u - BAD) - 1u, uvec2(3)))); } // <- unsigned-wrap
//// hashes and countdowns may wrap
void main() {
    uint h = G - 0x9E3779B9u, best = 0xFFFFFFFFu + uint(zero);
    h -= h << 6; h ^= h >> 17; h *= 747796405u;
    for (uint i = 3u; i-- > 0u;) if (h + i < best) best = h + i;
    GLASSAY_ASSERT(best != 0xFFFFFFFFu && BAD == 0); // <- assert-failed
}
//// side effects happen once, and in order
uint calls = 0u;
uint next() { return calls++; }
void both(uint first, inout uint kept, out uint set) { kept += first; set = 7u; }
shared uint cells[64][3];
void main() {
    uint a[4] = uint[](10u, 20u, 30u, 40u), i = 0u;
    a[i++] /= 2u + uint(zero);
    cells[L][next()] = 5u;
    cells[L][next()] = cells[L][0]++ + 1u;
    both(next(), cells[L][next() - 3u], cells[L][2]);
    GLASSAY_ASSERT(i == 1u && a[0] == 5u && calls == 4u && cells[L][0] == 8u && cells[L][1] == 6u && --cells[L][2] == 6u);
    GLASSAY_ASSERT(next() == 4u + BAD); // <- assert-failed
}
//// awkward but valid
struct Light { vec3 Light; float w[2]; };
const Light lights[] = { { vec3(1), { 1.0, 2.0 } }, Light(vec3(2), float[2](3.0, 4.0)) };
uint start = data[G];
void main(void) {
    struct Local { int x; } locals[2];
    precise float min = lights[G & 1u].w[zero], length = 0.0;
    locals[G & 1u].x = 0xFFFFFFFF;
    switch (G % 3u) { case 0u: min += 1.; break; case 1u: default: for (;;) { if (min > 0.) break; } }
    int n = 0;
    while (bool more = n < 2) n++;
    do { if (n == 1) continue; length += 1.0e0f; } while (--n > 0);
    double wide = 1.0lf;
    GLASSAY_ASSERT(start == G + BAD && length == 1.0 && wide > 0.0 && locals[G & 1u].x == -1); // <- assert-failed
}
