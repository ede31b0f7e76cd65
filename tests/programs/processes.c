/* Programs that end badly, start others, or look closely at their own GL. */
#include "scenes.h"
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#define COUNT WORDS "void main() { word[" ID "] += 1u; }"

/* Forty dispatches, all but the first with a barrier missing. */
static void careless(void) {
    zeros(0, 8);
    use(SHADER(COUNT));
    for (int i = 0; i < 40; i++) glDispatchCompute(1, 1, 1);
}

static void idle(void) {}

static void crash(void) {
    careless();
    raise(SIGKILL);
}

static void endless(void) {
    careless();
    puts("waiting");
    fflush(stdout);
    for (;;) pause();
}

static void children(void) {
    for (int i = 0; i < 2; i++)
        if (!fork()) execl("/proc/self/exe", "child", "careless", (char *)NULL);
    while (wait(NULL) > 0) {}
}

static void APIENTRY print_message(GLenum source, GLenum type, GLuint id, GLenum severity,
                                   GLsizei length, const GLchar *text, const void *user) {
    (void)source, (void)type, (void)id, (void)severity, (void)length, (void)user;
    puts(text);
}

/* Prints its debug messages, its errors, and all the state that reading back has to change. */
static void watchful(void) {
    glEnable(GL_DEBUG_OUTPUT);
    glEnable(GL_DEBUG_OUTPUT_SYNCHRONOUS);
    glDebugMessageCallback(print_message, NULL);
    GLuint texture = blank(GL_R32F, 1), other = zeros(3, 8);
    glClearTexImage(texture, 0, GL_RED, GL_FLOAT, (float[]){5});
    glBindImageTexture(0, texture, 0, GL_FALSE, 0, GL_READ_ONLY, GL_R32F);
    glBindTexture(GL_TEXTURE_2D, blank(GL_R8, 1));
    glBindBuffer(GL_COPY_READ_BUFFER, other);
    glBindBuffer(GL_PIXEL_PACK_BUFFER, other);
    glPixelStorei(GL_PACK_ROW_LENGTH, 3);
    GLuint buffer = zeros(0, 8), word;
    use(SHADER(WORDS "layout(r32f) readonly uniform image2D given;\n"
                     "void main() { word[" ID "] = uint(imageLoad(given, ivec2(7)).r); }"));
    glEnable(0xBAD);
    glDispatchCompute(1, 1, 1);
    glMemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT);
    glGetNamedBufferSubData(buffer, 0, 4, &word);
    const GLenum names[] = {GL_TEXTURE_BINDING_2D, GL_COPY_READ_BUFFER_BINDING, GL_PACK_ALIGNMENT,
                            GL_PIXEL_PACK_BUFFER_BINDING, GL_PACK_ROW_LENGTH, GL_DEBUG_OUTPUT};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        GLint value;
        glGetIntegerv(names[i], &value);
        printf("%d, error %#x, word %u\n", value, glGetError(), word);
    }
}

/* Keeps its program's binary in a file, from one run to the next. */
static void cached(void) {
    static struct { GLenum format; GLint length; char bytes[1 << 20]; } binary;
    GLuint program = glCreateProgram();
    GLint linked = GL_FALSE;
    FILE *file = fopen("binary", "rb");
    if (file && fread(&binary, sizeof binary, 1, file) && binary.length > 0) {
        glProgramBinary(program, binary.format, binary.bytes, binary.length);
        glGetProgramiv(program, GL_LINK_STATUS, &linked);
    }
    puts(linked ? "from the binary" : "from the source");
    if (!linked) program = compute_program(SHADER(COUNT));
    glGetProgramBinary(program, sizeof binary.bytes, &binary.length, &binary.format, binary.bytes);
    if (!(file = fopen("binary", "wb")) || !fwrite(&binary, sizeof binary, 1, file)) die("no file");
    glUseProgram(program);
    zeros(0, 8);
    glDispatchCompute(1, 1, 1);
}

static void embedded(void) {
    eglBindAPI(EGL_OPENGL_ES_API);
    EGLint attributes[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_MINOR_VERSION, 1, EGL_NONE};
    EGLContext context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, attributes);
    if (!eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context)) die("no ES context");
    GLuint buffer, texture;
    glGenBuffers(1, &buffer);
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, buffer);
    glBufferData(GL_SHADER_STORAGE_BUFFER, 32, (GLuint[]){1, 2, 3, 4, 5, 6, 7, 8}, GL_STATIC_DRAW);
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexStorage2D(GL_TEXTURE_2D, 1, GL_R32F, 8, 1);
    glBindImageTexture(0, texture, 0, GL_FALSE, 0, GL_WRITE_ONLY, GL_R32F);
    use("#version 310 es\nlayout(local_size_x = 8) in;\n" WORDS
        "layout(r32f, binding = 0) writeonly uniform highp image2D target;\n"
        "void main() { imageStore(target, ivec2(" ID ", 0), vec4(word[" ID "]++)); }\n");
    glDispatchCompute(1, 1, 1);
}

static void spirv(void) {
    GLuint shader = glCreateShader(GL_COMPUTE_SHADER), program = glCreateProgram();
    /* SPIR-V 1.0: a compute shader whose `main` only returns. */
    const GLuint code[] = {
        0x07230203, 0x10000, 0, 5, 0, 0x20011, 1, 0x3000E, 0, 1, 0x5000F, 5, 1, 0x6E69616D, 0,
        0x60010, 1, 17, 1, 1, 1, 0x20013, 2, 0x30021, 3, 2, 0x50036, 2, 1, 0, 3, 0x200F8, 4,
        0x100FD, 0x10038,
    };
    glShaderBinary(1, &shader, GL_SHADER_BINARY_FORMAT_SPIR_V, code, sizeof code);
    ((PFNGLSPECIALIZESHADERPROC)eglGetProcAddress("glSpecializeShaderARB"))(shader, "main", 0, 0, 0);
    glAttachShader(program, shader);
    glLinkProgram(program);
    glObjectLabel(GL_PROGRAM, require_linked(program), -1, "precompiled");
    glUseProgram(program);
    glDispatchCompute(1, 1, 1);
}

MAIN(SCENE(careless), SCENE(idle), SCENE(crash), SCENE(endless), SCENE(children), SCENE(watchful),
     SCENE(cached), SCENE(embedded), SCENE(spirv))
