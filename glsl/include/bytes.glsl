// Colours as whole numbers from 0 to 255. Integer maths gives the same picture on every driver.

ivec4 to_bytes(vec4 colour) {
    return ivec4(colour * 255.0 + 0.5);
}

vec4 from_bytes(ivec4 bytes) {
    return vec4(bytes) / 255.0;
}
