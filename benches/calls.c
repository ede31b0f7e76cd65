/* Makes one kind of GL call in a loop, and prints the nanoseconds that each took in the quickest
 * round.
 *
 *     ./calls dispatch|uniform|bind|drawing|unhooked COUNT ROUNDS
 */
#include "../tests/programs/scenes.h"
#include <time.h>

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1e9 + time.tv_nsec;
}

static void dispatch(int count) {
    for (int i = 0; i < count; i++) {
        glDispatchCompute(1, 1, 1);
        glMemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT);
    }
}

int main(int argc, char **argv) {
    if (argc != 4) die("usage: calls KIND COUNT ROUNDS");
    int count = atoi(argv[2]);
    open_context();
    use(SHADER(WORDS "layout(std430, binding = 1) readonly buffer Given { uint given[]; };\n"
                     "layout(r32ui) readonly uniform uimage2D image;\n"
                     "layout(location = 0) uniform uint more;\n"
                     "void main() {\n"
                     "    word[" ID "] = given[" ID "] + imageLoad(image, ivec2(0)).r + more;\n"
                     "}"));
    zeros(0, 8);
    zeros(1, 8);
    GLuint texture = blank(GL_R32UI, 1);
    glTextureParameteri(texture, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glTextureParameteri(texture, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    glClearTexImage(texture, 0, GL_RED_INTEGER, GL_UNSIGNED_INT, NULL);
    glBindImageTexture(0, texture, 0, GL_FALSE, 0, GL_READ_ONLY, GL_R32UI);
    glUniform1ui(0, 1);
    dispatch(3);
    if (!strcmp(argv[1], "drawing"))
        glUseProgram(graphics_program(FULL_SCREEN_VERTEX, "#version 450 core\n"
                                      "layout(location = 0) uniform uint shade;\n"
                                      "out vec4 colour;\nvoid main() { colour = vec4(shade); }\n"));

    double best = 1e18;
    for (int round = atoi(argv[3]); round > 0; round--) {
        glFinish();
        double start = now();
        if (!strcmp(argv[1], "dispatch"))
            dispatch(count);
        else if (!strcmp(argv[1], "bind"))
            for (int i = 0; i < count; i++) glBindTexture(GL_TEXTURE_2D, i & 1 ? texture : 0);
        else if (!strcmp(argv[1], "uniform") || !strcmp(argv[1], "drawing"))
            for (int i = 0; i < count; i++) glUniform1ui(0, i);
        else
            for (int i = 0; i < count; i++) glDepthMask(i & 1);
        double each = (now() - start) / count;
        if (each < best) best = each;
    }
    printf("%f\n", best);
    return 0;
}
