//// an overflow
void main() { reals[G] = exp(float(G) * (BAD == 1 ? 1.0 : 0.5)); } // <- infinite-store
//// a constant is deliberate, even beside an infinity that arose
const float FAR = 1.0 / 0.0;
void main() {
    float inverse = 1.0 / float(data[G]), t = min(inverse, 5.0);
    if (G % 2u == 0u) t = BAD == 1 ? inverse : FAR + t;
    reals[G] = t; // <- infinite-store
}
//// so is one that is made from bits, or read
void main() {
    reals[G] = uintBitsToFloat(0x7F800000u + data[0]);
    reals[G] += 1.0;
    if (BAD == 1) reals[G] = 3e38;
    reals[G] *= 2.0; // <- infinite-store
}
//// through a struct, an array and a call
struct Ray { vec2 inverse; int depth; };
Ray make(float x) { return Ray(1.0 / vec2(1.0, x), 1); }
void main() {
    Ray rays[2] = Ray[](make(1.0), make(float(data[G] + 1u - BAD)));
    reals[G] = G == 9u ? -1.0 / 0.0 : rays[1 - zero].inverse.y; // <- infinite-store
}
//// through shared memory
shared float tile[64];
void main() {
    tile[L] = BAD == 1 ? 1.0 / float(data[L]) : 1.0 / 0.0;
    barrier();
    reals[G] = tile[63u - L]; // <- infinite-store
}
//// to an image
void main() {
    float x = BAD == 1 ? 1.0 / float(data[G]) : 1.0 / 0.0;
    imageStore(fresh, P, vec4(0.0, 0.0, x, 1.0)); // <- infinite-store
}
//// its bits are no infinity
void main() {
    float x = 1.0 / float(data[G]);
    sums[G] = floatBitsToUint(x);
    reals[G] = BAD == 1 ? x : 1.0 / 0.0; // <- infinite-store
}
//// the nearest hit stays the constant, even against a division by zero
void main() {
    float zero_ = 0.0, far = 1.0 / zero_, t = 1.0 / float(data[G]);
    reals[G] = BAD == 1 ? max(-far, t) : min(far, t); // <- infinite-store
}
