// An integer hash. The usual fract(sin(x) * 43758.5453) gives each vendor a different picture.

uint hash(uint x) {
    x = (x ^ (x >> 16)) * 0x85EBCA6Bu;
    x = (x ^ (x >> 13)) * 0xC2B2AE35u;
    return x ^ (x >> 16);
}
