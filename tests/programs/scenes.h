/* Programs that hold several small scenes: `./NAME SCENE` runs one, and `./NAME SCENE wrong` its
 * mistaken twin.
 */
#include "common.h"

#define SHADER(body) "#version 450 core\nlayout(local_size_x = 8) in;\n" body "\n"
#define ID "gl_GlobalInvocationID.x"
#define WORDS "layout(std430, binding = 0) buffer Words { uint word[]; };\n"

static int wrong;

typedef struct {
    const char *name;
    void (*run)(void);
} Scene;

#define SCENE(name) {#name, name}

static inline int run_scene(const Scene *scenes, int count, int argc, char **argv) {
    wrong = argc > 2;
    for (int i = 0; argc > 1 && i < count; i++) {
        if (strcmp(scenes[i].name, argv[1])) continue;
        scenes[i].run();
        return 0;
    }
    die("no such scene");
    return 1;
}

#define MAIN(...) \
    int main(int argc, char **argv) { \
        const Scene scenes[] = {__VA_ARGS__}; \
        open_context(); \
        return run_scene(scenes, sizeof scenes / sizeof *scenes, argc, argv); \
    }

static inline GLuint use(const char *source) {
    GLuint program = compute_program(source);
    glUseProgram(program);
    return program;
}

/* A buffer of zeros on a storage binding. */
static inline GLuint zeros(GLuint binding, int words) {
    GLuint buffer;
    glCreateBuffers(1, &buffer);
    glNamedBufferData(buffer, 4 * words, NULL, GL_DYNAMIC_COPY);
    glClearNamedBufferData(buffer, GL_R32UI, GL_RED_INTEGER, GL_UNSIGNED_INT, NULL);
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, binding, buffer);
    return buffer;
}

/* The same with nothing in it. */
static inline GLuint garbage(GLuint binding, int words) {
    GLuint buffer;
    glCreateBuffers(1, &buffer);
    glNamedBufferData(buffer, 4 * words, NULL, GL_DYNAMIC_COPY);
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, binding, buffer);
    return buffer;
}

/* An 8x8 texture with nothing in it. */
static inline GLuint blank(GLenum format, int levels) {
    GLuint texture;
    glCreateTextures(GL_TEXTURE_2D, 1, &texture);
    glTextureStorage2D(texture, levels, format, 8, 8);
    return texture;
}
