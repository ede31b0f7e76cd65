fn main() {
    glassay::harness("glsl")
}
