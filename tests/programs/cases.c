/* Dispatches whose cases need more than whole buffers and plain textures. */
#include "scenes.h"

static GLubyte bytes[6 * 8 * 8 * 4];

static void dispatch(void) {
    glDispatchCompute(1, 1, 1);
    glMemoryBarrier(GL_ALL_BARRIER_BITS);
}

static void uniforms(void) {
    GLuint program = use(SHADER(
        WORDS "struct Light { vec2 at; bool lit; };\n"
              "uniform Light lights[2];\nuniform mat2x3 turn;\nuniform int steps[3];\n"
              "void main() {\n"
              "    Light light = lights[" ID " % 2u];\n"
              "    word[" ID "] = light.lit ? uint((turn * light.at).z) + steps[" ID " % 3u] : 9u;\n"
              "}"));
    glUniform2f(glGetUniformLocation(program, "lights[1].at"), 2, 3);
    glUniform1i(glGetUniformLocation(program, "lights[1].lit"), 1);
    glUniformMatrix2x3fv(glGetUniformLocation(program, "turn"), 1, 0, (float[]){1, 2, 3, 4, 5, 6});
    glUniform1iv(glGetUniformLocation(program, "steps"), 3, (int[]){10, 20, 30});
    zeros(0, 8);
    dispatch();
}

/* Samples whatever is on unit 0, between its texels and beyond its edge. */
static void sample(const char *type, const char *lookup) {
    char source[1024];
    snprintf(source, sizeof source,
             SHADER("layout(std430, binding = 0) buffer Colours { vec4 colour[]; };\n"
                    "uniform %s given;\n"
                    "void main() {\n"
                    "    vec2 at = vec2(" ID ", 3.3) * 0.17;\n"
                    "    colour[" ID "] = vec4(%s);\n"
                    "}"),
             type, lookup);
    use(source);
    garbage(0, 32);
    dispatch();
}

static GLuint filled(GLenum format, GLenum pixels, int levels) {
    GLuint texture = blank(format, levels);
    for (size_t i = 0; i < sizeof bytes; i++) bytes[i] = i * i * 7 + i;
    for (int level = 0; level < levels; level++)
        glTextureSubImage2D(texture, level, 0, 0, 8 >> level, 8 >> level, pixels, GL_UNSIGNED_BYTE,
                            bytes + level * 40);
    glTextureParameteri(texture, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_LINEAR);
    glBindTextureUnit(0, texture);
    return texture;
}

static void rgb(void) {
    GLuint texture = filled(GL_RGB8, GL_RGB, 1);
    glTextureParameteriv(texture, GL_TEXTURE_SWIZZLE_RGBA, (int[]){GL_BLUE, GL_ONE, GL_RED, GL_ALPHA});
    glTextureParameteri(texture, GL_TEXTURE_WRAP_S, GL_MIRRORED_REPEAT);
    sample("sampler2D", "textureLod(given, at, 0.0)");
}

static void srgb(void) {
    filled(GL_SRGB8_ALPHA8, GL_RGBA, 1);
    sample("sampler2D", "textureLod(given, at, 0.0)");
}

static void levels(void) {
    glTextureParameteri(filled(GL_RGBA8, GL_RGBA, 4), GL_TEXTURE_BASE_LEVEL, 1);
    sample("sampler2D", "textureLod(given, at, 0.6)");
}

static void shadow(void) {
    GLuint texture = filled(GL_DEPTH_COMPONENT16, GL_DEPTH_COMPONENT, 1);
    glTextureParameteri(texture, GL_TEXTURE_COMPARE_MODE, GL_COMPARE_REF_TO_TEXTURE);
    glTextureParameteri(texture, GL_TEXTURE_COMPARE_FUNC, GL_GREATER);
    sample("sampler2DShadow", "textureLod(given, vec3(at, 0.5), 0.0)");
}

static void compressed(void) {
    GLuint texture = blank(GL_COMPRESSED_RG_RGTC2, 1);
    for (size_t i = 0; i < sizeof bytes; i++) bytes[i] = i * 37;
    glCompressedTextureSubImage2D(texture, 0, 0, 0, 8, 8, GL_COMPRESSED_RG_RGTC2, 64, bytes);
    glBindTextureUnit(0, texture);
    sample("sampler2D", "texelFetch(given, ivec2(at * 5.0), 0)");
}

static void cube(void) {
    GLuint texture;
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_CUBE_MAP, texture);
    for (size_t i = 0; i < sizeof bytes; i++) bytes[i] = i * 11 + i / 256 * 40;
    for (int face = 0; face < 6; face++)
        glTexImage2D(GL_TEXTURE_CUBE_MAP_POSITIVE_X + face, 0, GL_RGBA, 8, 8, 0, GL_RGBA,
                     GL_UNSIGNED_BYTE, bytes + face * 256);
    glGenerateMipmap(GL_TEXTURE_CUBE_MAP);
    glTexParameteri(GL_TEXTURE_CUBE_MAP, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
    sample("samplerCube", "textureLod(given, vec3(at, 0.87), 0.0)");
}

/* One texture is sampled at level 0, and stored to at level 1. */
static void downsample(void) {
    GLuint texture = blank(GL_RGBA8, 2);
    glClearTexImage(texture, 0, GL_RGBA, GL_UNSIGNED_BYTE, (GLubyte[]){9, 8, 7, 6});
    glBindTextureUnit(0, texture);
    glBindImageTexture(0, texture, 1, GL_FALSE, 0, GL_WRITE_ONLY, GL_RGBA8);
    use(SHADER("uniform sampler2D above;\nlayout(rgba8) writeonly uniform image2D below;\n"
               "void main() {\n"
               "    ivec2 p = ivec2(" ID " % 4u, " ID " / 4u);\n"
               "    imageStore(below, p, texelFetch(above, p * 2, 0));\n"
               "}"));
    dispatch();
}

static void append(void) {
    GLuint list = garbage(0, 1024), zero = 0;
    glNamedBufferSubData(list, 0, 4, &zero);
    use(SHADER("layout(std430, binding = 0) buffer List { uint count, item[]; };\n"
               "void main() { if (" ID " % 3u == 0u) item[atomicAdd(count, 1u)] = " ID "; }"));
    glDispatchCompute(64, 1, 1);
    glMemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT);
    glGetNamedBufferSubData(list, 0, 1024, bytes);
}

/* Where each invocation's run starts depends on who came before it. */
static void allocate(void) {
    zeros(0, 513);
    use(SHADER("layout(std430, binding = 0) buffer Heap { uint used, start[]; };\n"
               "void main() { start[" ID "] = atomicAdd(used, " ID "); }"));
    glDispatchCompute(64, 1, 1);
}

/* The first dispatch writes 8 words of 16. The second, and then the program, read those, or more. */
static void half_written(void) {
    GLuint buffer = garbage(0, 16);
    use(SHADER(WORDS "void main() { word[" ID "] = " ID "; }"));
    dispatch();
    garbage(1, 8);
    use(SHADER(WORDS "layout(std430, binding = 1) buffer Copy { uint copy[]; };\n"
                     "layout(location = 0) uniform uint shift;\n"
                     "void main() { copy[" ID "] = word[" ID " + shift]; }"));
    glUniform1ui(0, wrong);
    dispatch();
    glGetNamedBufferSubData(buffer, 0, wrong ? 64 : 32, bytes);
}

static void copied_garbage(void) {
    GLuint copy = garbage(1, 8);
    garbage(0, 8);
    use(SHADER(WORDS "layout(std430, binding = 1) buffer Copy { uint copy[]; };\n"
                     "void main() { copy[" ID "] = word[" ID "]; }"));
    dispatch();
    glGetNamedBufferSubData(copy, 0, 32, bytes);
}

static void empty_block(void) {
    glBindBufferBase(GL_UNIFORM_BUFFER, 0, garbage(1, 4));
    zeros(0, 8);
    use(SHADER(WORDS "layout(std140, binding = 0) uniform Frame { uint time; };\n"
                     "void main() { word[" ID "] = time; }"));
    dispatch();
}

static void still_mapped(void) {
    glMapNamedBuffer(zeros(0, 8), GL_READ_ONLY);
    use(SHADER(WORDS "void main() { word[" ID "] = 1u; }"));
    dispatch();
}

static void subroutines(void) {
    GLuint program = use(SHADER(
        WORDS "subroutine uint Step(uint x);\n"
              "subroutine(Step) uint twice(uint x) { return 2u * x; }\n"
              "subroutine(Step) uint next(uint x) { return x + 1u; }\n"
              "subroutine(Step) uint square(uint x) { return x * x; }\n"
              "layout(location = 0) subroutine uniform Step first;\n"
              "layout(location = 1) subroutine uniform Step then[2];\n"
              "void main() { word[" ID "] = then[1](then[0](first(" ID "))); }"));
    const char *names[] = {"next", "square", "twice"};
    GLuint chosen[3];
    for (int i = 0; i < 3; i++)
        chosen[i] = glGetSubroutineIndex(program, GL_COMPUTE_SHADER, names[i]);
    glUniformSubroutinesuiv(GL_COMPUTE_SHADER, 3, chosen);
    zeros(0, 8);
    dispatch();
}

static void race(void) {
    zeros(0, 8);
    use(SHADER(WORDS "void main() {\n"
                     "    word[0] += " ID ";\n"
                     "}"));
    dispatch();
}

/* Two shaders take turns, with an upload before each turn. The twin leaves a barrier out. */
static void turns(void) {
    GLuint add = compute_program(SHADER(
        WORDS "layout(std140, binding = 0) uniform Step { uint step; };\n"
              "void main() { word[" ID "] += step; }"));
    GLuint twice = compute_program(SHADER(WORDS "void main() { word[" ID "] *= 2u; }"));
    GLuint step = zeros(1, 4);
    glBindBufferBase(GL_UNIFORM_BUFFER, 0, step);
    zeros(0, 8);
    for (GLuint turn = 1; turn <= 4; turn++) {
        glNamedBufferSubData(step, 0, 4, &turn);
        glUseProgram(add);
        glDispatchCompute(1, 1, 1);
        if (!wrong) glMemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT);
        glUseProgram(twice);
        glDispatchCompute(1, 1, 1);
        glMemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT);
    }
}

static void two_sources(void) {
    GLuint program = glCreateProgram();
    glAttachShader(program, compile_shader(GL_COMPUTE_SHADER, SHADER("void store();\nvoid main() { store(); }")));
    glAttachShader(program, compile_shader(GL_COMPUTE_SHADER, "#version 450 core\n" WORDS
                                           "void store() { word[" ID "] = 3u; }\n"));
    glLinkProgram(program);
    glUseProgram(program);
    garbage(0, 8);
    dispatch();
}

static void large(void) {
    zeros(0, 1 << 19);
    glObjectLabel(GL_PROGRAM, use(SHADER(WORDS "void main() { word[" ID "] = 1u; }")), -1, "../big one");
    dispatch();
}

MAIN(SCENE(uniforms), SCENE(rgb), SCENE(srgb), SCENE(levels), SCENE(shadow), SCENE(compressed),
     SCENE(cube), SCENE(downsample), SCENE(append), SCENE(allocate), SCENE(half_written),
     SCENE(copied_garbage), SCENE(race), SCENE(turns), SCENE(two_sources), SCENE(large),
     SCENE(empty_block), SCENE(still_mapped), SCENE(subroutines))
