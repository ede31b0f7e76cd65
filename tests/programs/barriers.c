/* Each scene writes something in a dispatch, and then uses it in one way. Its twin issues every
 * barrier bit but the one for that use.
 */
#include "scenes.h"

static GLuint scratch[256];

static void barrier(GLbitfield needed) {
    glMemoryBarrier(wrong ? 0xFFEF & ~needed : needed);
}

static GLuint written_buffer(void) {
    GLuint buffer = zeros(0, 256);
    use(SHADER(WORDS "void main() { word[" ID "] = 1u; }"));
    glDispatchCompute(1, 1, 1);
    return buffer;
}

static GLuint written_texture(int levels) {
    GLuint texture = blank(GL_RGBA8, levels);
    glBindImageTexture(0, texture, 0, GL_FALSE, 0, GL_WRITE_ONLY, GL_RGBA8);
    use(SHADER("layout(rgba8) writeonly uniform image2D target;\n"
               "void main() { imageStore(target, ivec2(gl_GlobalInvocationID), vec4(1.0)); }"));
    glDispatchCompute(1, 8, 1);
    return texture;
}

static void prepare_draw(void) {
    open_screen(8, 8);
    glUseProgram(graphics_program(FULL_SCREEN_VERTEX, WHITE_FRAGMENT));
}

static void indices(void) {
    GLuint buffer = written_buffer();
    prepare_draw();
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, buffer);
    barrier(GL_ELEMENT_ARRAY_BARRIER_BIT);
    glDrawElements(GL_POINTS, 3, GL_UNSIGNED_INT, NULL);
}

static void draw_arguments(void) {
    glBindBuffer(GL_DRAW_INDIRECT_BUFFER, written_buffer());
    prepare_draw();
    barrier(GL_COMMAND_BARRIER_BIT);
    glDrawArraysIndirect(GL_POINTS, NULL);
}

static void map(void) {
    GLuint buffer = written_buffer();
    barrier(GL_BUFFER_UPDATE_BARRIER_BIT);
    glMapNamedBufferRange(buffer, 0, 32, GL_MAP_READ_BIT);
}

static void copy(void) {
    GLuint buffer = written_buffer(), target = zeros(1, 8);
    barrier(GL_BUFFER_UPDATE_BARRIER_BIT);
    glCopyNamedBufferSubData(buffer, target, 0, 0, 32);
}

static void unpack(void) {
    GLuint texture = blank(GL_RGBA8, 1);
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, written_buffer());
    barrier(GL_PIXEL_BUFFER_BARRIER_BIT);
    glTextureSubImage2D(texture, 0, 0, 0, 8, 1, GL_RGBA, GL_UNSIGNED_BYTE, NULL);
}

static void uniform_block(void) {
    glBindBufferBase(GL_UNIFORM_BUFFER, 2, written_buffer());
    zeros(0, 8);
    use(SHADER(WORDS "layout(std140, binding = 2) uniform Given { uint given; };\n"
                     "void main() { word[" ID "] = given; }"));
    barrier(GL_UNIFORM_BARRIER_BIT);
    glDispatchCompute(1, 1, 1);
}

static void buffer_texture(void) {
    GLuint texture;
    glCreateTextures(GL_TEXTURE_BUFFER, 1, &texture);
    glTextureBuffer(texture, GL_R32UI, written_buffer());
    glBindTextureUnit(0, texture);
    zeros(0, 8);
    use(SHADER(WORDS "uniform usamplerBuffer given;\n"
                     "void main() { word[" ID "] = texelFetch(given, int(" ID ")).r; }"));
    barrier(GL_TEXTURE_FETCH_BARRIER_BIT);
    glDispatchCompute(1, 1, 1);
}

static void read_pixels(void) {
    GLuint framebuffer;
    glCreateFramebuffers(1, &framebuffer);
    glNamedFramebufferTexture(framebuffer, GL_COLOR_ATTACHMENT0, written_texture(1), 0);
    glBindFramebuffer(GL_READ_FRAMEBUFFER, framebuffer);
    barrier(GL_FRAMEBUFFER_BARRIER_BIT);
    glReadPixels(0, 0, 8, 8, GL_RGBA, GL_UNSIGNED_BYTE, scratch);
}

/* Level 1 was not written, so its view needs no barrier. */
static void view(void) {
    GLuint texture = written_texture(2), views[2];
    glGenTextures(2, views);
    for (int level = 0; level < 2; level++)
        glTextureView(views[level], GL_TEXTURE_2D, texture, GL_R32UI, level, 1, 0, 1);
    glClearTexImage(views[1], 0, GL_RED_INTEGER, GL_UNSIGNED_INT, NULL);
    barrier(GL_TEXTURE_UPDATE_BARRIER_BIT);
    glGetTextureImage(views[0], 0, GL_RED_INTEGER, GL_UNSIGNED_INT, sizeof scratch, scratch);
}

static void finish(void) {
    GLuint buffer = written_buffer();
    glFinish();
    barrier(GL_BUFFER_UPDATE_BARRIER_BIT);
    glGetNamedBufferSubData(buffer, 0, 32, scratch);
}

static void write_after_read(void) {
    GLuint given = zeros(1, 8);
    zeros(0, 8);
    use(SHADER(WORDS "layout(std430, binding = 1) readonly buffer Given { uint given[]; };\n"
                     "void main() { word[" ID "] = given[" ID "]; }"));
    glDispatchCompute(1, 1, 1);
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, given);
    zeros(1, 8);
    barrier(GL_SHADER_STORAGE_BARRIER_BIT);
    glDispatchCompute(1, 1, 1);
}

static void mapping(void) {
    GLuint buffer;
    glCreateBuffers(1, &buffer);
    glNamedBufferStorage(buffer, 32, scratch, GL_MAP_READ_BIT | GL_MAP_PERSISTENT_BIT);
    glMapNamedBufferRange(buffer, 0, 32, GL_MAP_READ_BIT | GL_MAP_PERSISTENT_BIT);
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, buffer);
    use(SHADER(WORDS "void main() { word[" ID "] = 1u; }"));
    glDispatchCompute(1, 1, 1);
    barrier(GL_CLIENT_MAPPED_BUFFER_BARRIER_BIT);
    glFinish();
}

/* No barrier at all: the dispatches keep to their own parts, unless the twin makes them overlap. */
static void tiles(void) {
    garbage(0, 32);
    use(SHADER(WORDS "layout(location = 0) uniform uint first;\n"
                     "void main() { word[first + " ID "] = first; }"));
    for (GLuint tile = 0; tile < 4; tile++) {
        glUniform1ui(0, tile * (wrong ? 4 : 8));
        glDispatchCompute(1, 1, 1);
    }
}

/* Which levels a sampler reads cannot be known. */
static void lower_level(void) {
    GLuint texture = blank(GL_RGBA8, 3);
    glClearTexImage(texture, 0, GL_RGBA, GL_UNSIGNED_BYTE, NULL);
    glBindTextureUnit(0, texture);
    use(SHADER("uniform sampler2D above;\nlayout(rgba8) writeonly uniform image2D below;\n"
               "void main() { if (" ID " == 0u) imageStore(below, ivec2(0), texelFetch(above, ivec2(0), 0)); }"));
    for (int level = 1; level < 3; level++) {
        glBindImageTexture(0, texture, level, GL_FALSE, 0, GL_WRITE_ONLY, GL_RGBA8);
        glDispatchCompute(1, 1, 1);
        barrier(GL_TEXTURE_FETCH_BARRIER_BIT);
    }
}

static void allowed(void) {
    GLuint buffer = written_buffer();
    /* glassay: allow(missing-barrier) */
    glGetNamedBufferSubData(buffer, 0, 32, scratch);
}

MAIN(SCENE(indices), SCENE(draw_arguments), SCENE(map), SCENE(copy), SCENE(unpack),
     SCENE(uniform_block), SCENE(buffer_texture), SCENE(read_pixels), SCENE(view), SCENE(finish),
     SCENE(write_after_read), SCENE(mapping), SCENE(tiles), SCENE(lower_level), SCENE(allowed))
