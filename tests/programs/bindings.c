/* Each scene sets a dispatch up in one of GL's ways, and its twin gets one call wrong. */
#include "scenes.h"

#define STORE WORDS "void main() { word[" ID "] = 1u; }"
#define GIVEN "layout(std430, binding = 1) buffer Given { uint given[]; };\n"
#define PAINT "layout(rgba8) writeonly uniform image2D target;\n" \
              "void main() { imageStore(target, ivec2(gl_GlobalInvocationID), vec4(1.0)); }"
#define SCALED WORDS "layout(location = 0) uniform float scale;\n" \
                     "void main() { word[" ID "] = uint(scale); }"

static void multi_bind(void) {
    GLuint buffers[] = {zeros(5, 8), zeros(5, 8)};
    glBindBuffersBase(GL_SHADER_STORAGE_BUFFER, 0, wrong ? 1 : 2, buffers);
    use(SHADER(WORDS GIVEN "void main() { word[" ID "] = given[" ID "]; }"));
    glDispatchCompute(1, 1, 1);
}

/* The name of a deleted buffer comes back, but its binding does not. */
static void reused_name(void) {
    GLuint buffer = zeros(0, 8);
    use(SHADER(STORE));
    glDeleteBuffers(1, &buffer);
    zeros(wrong ? 3 : 0, 8);
    glDispatchCompute(1, 1, 1);
}

static void untouched(void) {
    zeros(0, 8);
    if (!wrong) zeros(1, 8);
    use(SHADER(WORDS GIVEN "layout(location = 0) uniform bool masked = false;\n"
                           "void main() { word[" ID "] = masked ? given[" ID "] : 1u; }"));
    glDispatchCompute(1, 1, 1);
}

static void pipeline(void) {
    const char *source = SHADER(SCALED);
    GLuint pipeline, program = glCreateShaderProgramv(GL_COMPUTE_SHADER, 1, &source);
    glCreateProgramPipelines(1, &pipeline);
    glUseProgramStages(pipeline, GL_COMPUTE_SHADER_BIT, program);
    glActiveShaderProgram(pipeline, program);
    glBindProgramPipeline(pipeline);
    if (!wrong) glUniform1f(0, 3.0f);
    zeros(0, 8);
    glDispatchCompute(1, 1, 1);
}

static void block_binding(void) {
    GLuint program = use(SHADER("layout(std430) buffer Words { uint word[]; };\n"
                                "layout(std430) buffer Given { uint given[]; };\n"
                                "void main() { word[" ID "] = given[" ID "]; }"));
    GLuint given = glGetProgramResourceIndex(program, GL_SHADER_STORAGE_BLOCK, "Given");
    if (!wrong) glShaderStorageBlockBinding(program, given, 1);
    zeros(0, 8);
    zeros(1, 8);
    glDispatchCompute(1, 1, 1);
}

static void uniform_too_early(void) {
    GLuint program = compute_program(SHADER("layout(location = 0) uniform float scale = 1.0;\n"
                                            WORDS "void main() { word[" ID "] = uint(scale); }"));
    if (!wrong) glUseProgram(program);
    glUniform1f(0, 3.0f);
    glUseProgram(program);
    zeros(0, 8);
    glDispatchCompute(1, 1, 1);
}

/* The uniforms of a program that draws are none of glassay's business, but the next one's are. */
static void after_drawing(void) {
    GLuint program = compute_program(SHADER(SCALED));
    glUseProgram(graphics_program(FULL_SCREEN_VERTEX, WHITE_FRAGMENT));
    glUniform1f(0, 3.0f);
    glUseProgram(program);
    if (!wrong) glUniform1f(0, 3.0f);
    zeros(0, 8);
    glDispatchCompute(1, 1, 1);
}

static void relinked(void) {
    GLuint program = use(SHADER(SCALED));
    glUniform1f(0, 3.0f);
    if (wrong) glLinkProgram(program);
    zeros(0, 8);
    glDispatchCompute(1, 1, 1);
}

static void long_upload(void) {
    glNamedBufferSubData(zeros(0, 8), 0, wrong ? 36 : 32, (GLuint[9]){1});
    use(SHADER(STORE));
    glDispatchCompute(1, 1, 1);
}

static void static_upload(void) {
    GLuint buffer, words[8] = {0};
    glCreateBuffers(1, &buffer);
    glNamedBufferStorage(buffer, sizeof words, words, wrong ? 0 : GL_DYNAMIC_STORAGE_BIT);
    glNamedBufferSubData(buffer, 0, sizeof words, words);
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, buffer);
    use(SHADER(STORE));
    glDispatchCompute(1, 1, 1);
}

/* A member that nothing reads, and the end of an array, may stay unset. */
static void member(void) {
    GLuint program = use(SHADER(
        WORDS "struct Light { float power, colour, spare; };\nuniform Light lights[4];\n"
              "void main() { word[" ID "] = uint(lights[" ID " / 8u].power * "
              "lights[" ID " / 8u].colour); }"));
    glUniform1f(glGetUniformLocation(program, "lights[0].power"), 2);
    glUniform1f(glGetUniformLocation(program, wrong ? "lights[0].color" : "lights[0].colour"), 3);
    zeros(0, 8);
    glDispatchCompute(1, 1, 1);
}

static void element(void) {
    use(SHADER(WORDS "layout(location = 0) uniform vec2 weights[3];\n"
                     "void main() { word[" ID "] = uint(weights[0].x + weights[2][1]); }"));
    glUniform2fv(0, wrong ? 2 : 3, (float[]){1, 2, 3, 4, 5, 6});
    zeros(0, 8);
    glDispatchCompute(1, 1, 1);
}

static void one_layer(void) {
    GLuint texture;
    glCreateTextures(GL_TEXTURE_2D_ARRAY, 1, &texture);
    glTextureStorage3D(texture, 1, GL_RGBA8, 8, 8, 2);
    glBindImageTexture(0, texture, 0, wrong, 0, GL_WRITE_ONLY, GL_RGBA8);
    use(SHADER(PAINT));
    glDispatchCompute(1, 8, 1);
}

static void resized(void) {
    GLuint texture = blank(GL_RGBA8, 1);
    if (wrong) glTextureStorage2D(texture, 1, GL_RGBA8, 16, 16);
    glBindImageTexture(0, texture, 0, GL_FALSE, 0, GL_WRITE_ONLY, GL_RGBA8);
    use(SHADER(PAINT));
    glDispatchCompute(1, 8, 1);
}

static void no_groups(void) {
    GLuint buffer = garbage(0, 8), words[8];
    use(SHADER(STORE));
    glDispatchCompute(1, 1, wrong ? 0 : 1);
    glMemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT);
    glGetNamedBufferSubData(buffer, 0, sizeof words, words);
}

static void no_program(void) {
    GLuint program = compute_program(SHADER(STORE));
    glUseProgram(wrong ? 0 : program);
    zeros(0, 8);
    glDispatchCompute(1, 1, 1);
}

static void failed_link(void) {
    const char *source = wrong ? SHADER("void main() { misspelt(); }") : SHADER(STORE);
    GLuint shader = glCreateShader(GL_COMPUTE_SHADER), program = glCreateProgram();
    use(SHADER(STORE));
    glShaderSource(shader, 1, &source, NULL);
    glCompileShader(shader);
    glAttachShader(program, shader);
    glDeleteShader(shader);
    glLinkProgram(program);
    glUseProgram(program);
    zeros(0, 8);
    glDispatchCompute(1, 1, 1);
}

static void misaligned(void) {
    glBindBufferRange(GL_SHADER_STORAGE_BUFFER, 0, zeros(5, 128), wrong ? 2 : 256, 32);
    use(SHADER(STORE));
    glDispatchCompute(1, 1, 1);
}

/* A program may try a call to learn whether it works. */
static void probing(void) {
    GLuint buffer = zeros(0, 8);
    glBindBufferRange(GL_SHADER_STORAGE_BUFFER, 0, buffer, 0, 0);
    if (!wrong) glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, buffer);
    use(SHADER(STORE));
    glDispatchCompute(1, 1, 1);
}

static void short_block(void) {
    zeros(0, wrong ? 7 : 8);
    use(SHADER("layout(std430) buffer Words { uint word[8]; };\n"
               "void main() { word[" ID "] = 1u; }"));
    glDispatchCompute(1, 1, 1);
}

static void restricted(void) {
    GLuint buffer = zeros(0, 128);
    glBindBufferRange(GL_SHADER_STORAGE_BUFFER, 0, buffer, 0, 256);
    glBindBufferRange(GL_SHADER_STORAGE_BUFFER, 1, buffer, wrong ? 0 : 256, 256);
    use(SHADER("layout(std430, binding = 0) restrict buffer Words { uint word[]; };\n" GIVEN
               "void main() { word[" ID "] = given[" ID "]; }"));
    glDispatchCompute(1, 1, 1);
}

/* The texture's own filters would leave it incomplete, but a sampler object replaces them. */
static void sample_integers(GLuint unit_of_sampler, GLenum filter) {
    GLuint texture = blank(GL_R32UI, 1), sampler;
    glClearTexImage(texture, 0, GL_RED_INTEGER, GL_UNSIGNED_INT, NULL);
    glCreateSamplers(1, &sampler);
    glSamplerParameteri(sampler, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glSamplerParameteri(sampler, GL_TEXTURE_MAG_FILTER, filter);
    glBindTextures(2, 1, &texture);
    glBindSampler(unit_of_sampler, sampler);
    zeros(0, 8);
    use(SHADER(WORDS "layout(binding = 2) uniform usampler2D given;\n"
                     "void main() { word[" ID "] = texelFetch(given, ivec2(0), 0).r; }"));
    glDispatchCompute(1, 1, 1);
}

static void sampler_object(void) {
    sample_integers(wrong ? 0 : 2, GL_NEAREST);
}

static void sampler_filter(void) {
    sample_integers(2, wrong ? GL_LINEAR : GL_NEAREST);
}

/* The twin sets the filter only when it comes to sample the texture. */
static void late_filter(void) {
    GLuint texture;
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, 8, 8, 0, GL_RGBA, GL_UNSIGNED_BYTE, NULL);
    if (!wrong) glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    glBindImageTexture(0, texture, 0, GL_FALSE, 0, GL_WRITE_ONLY, GL_RGBA8);
    use(SHADER(PAINT));
    glDispatchCompute(1, 8, 1);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
}

static void unsized_storage(void) {
    GLuint texture = blank(wrong ? GL_RGBA : GL_RGBA8, 1);
    glBindImageTexture(0, texture, 0, GL_FALSE, 0, GL_WRITE_ONLY, GL_RGBA8);
    use(SHADER(PAINT));
    glDispatchCompute(1, 8, 1);
}

MAIN(SCENE(multi_bind), SCENE(reused_name), SCENE(untouched), SCENE(pipeline),
     SCENE(block_binding), SCENE(uniform_too_early), SCENE(no_program), SCENE(failed_link),
     SCENE(misaligned), SCENE(probing), SCENE(short_block), SCENE(restricted),
     SCENE(sampler_object), SCENE(relinked), SCENE(long_upload), SCENE(resized), SCENE(no_groups),
     SCENE(after_drawing), SCENE(late_filter), SCENE(unsized_storage),
     SCENE(static_upload), SCENE(member), SCENE(element), SCENE(one_layer),
     SCENE(sampler_filter))
