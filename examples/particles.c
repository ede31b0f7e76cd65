/* Moves particles in a compute shader and draws them, with the wrong memory barrier between.
 *
 *     cc -g examples/particles.c -o particles -lEGL -lOpenGL
 *     glassay capture -- ./particles
 *
 * It needs no window and no GPU. GL raises no error, and on llvmpipe the picture is even right.
 */
#define EGL_NO_X11
#define GL_GLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/glcorearb.h>
#include <stdio.h>

enum { COUNT = 256, FRAMES = 240 };

static const char *move_source =
    "#version 450\n"
    "layout(local_size_x = 64) in;\n"
    "layout(std430, binding = 0) buffer Particles { vec2 position[]; };\n"
    "void main() { position[gl_GlobalInvocationID.x].y -= 0.005; }\n";
static const char *draw_source =
    "#version 450\n"
    "layout(location = 0) in vec2 position;\n"
    "out gl_PerVertex { vec4 gl_Position; };\n"
    "void main() { gl_Position = vec4(position, 0.0, 1.0); }\n";

static int open_context(void) {
    EGLDeviceEXT device;
    EGLint count = 0, version[] = {EGL_CONTEXT_MAJOR_VERSION, 4, EGL_CONTEXT_MINOR_VERSION, 5, EGL_NONE};
    ((PFNEGLQUERYDEVICESEXTPROC)eglGetProcAddress("eglQueryDevicesEXT"))(1, &device, &count);
    EGLDisplay display = count ? eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, device, NULL) : NULL;
    if (!eglInitialize(display, NULL, NULL) || !eglBindAPI(EGL_OPENGL_API)) return 0;
    EGLContext context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, version);
    if (!context || !eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context)) return 0;

    GLuint screen, vertices;
    glCreateFramebuffers(1, &screen);
    glBindFramebuffer(GL_FRAMEBUFFER, screen);
    glFramebufferParameteri(GL_FRAMEBUFFER, GL_FRAMEBUFFER_DEFAULT_WIDTH, 64);
    glFramebufferParameteri(GL_FRAMEBUFFER, GL_FRAMEBUFFER_DEFAULT_HEIGHT, 64);
    glCreateVertexArrays(1, &vertices);
    glBindVertexArray(vertices);
    return 1;
}

int main(void) {
    if (!open_context()) return fputs("there is no OpenGL 4.5 here\n", stderr), 1;
    GLuint move = glCreateShaderProgramv(GL_COMPUTE_SHADER, 1, &move_source);
    GLuint draw = glCreateShaderProgramv(GL_VERTEX_SHADER, 1, &draw_source);

    float start[COUNT][2];
    for (int i = 0; i < COUNT; i++) start[i][0] = 2.0f * i / COUNT - 1.0f, start[i][1] = 1.0f;
    GLuint particles;
    glCreateBuffers(1, &particles);
    glObjectLabel(GL_BUFFER, particles, -1, "particles");
    glNamedBufferData(particles, sizeof start, start, GL_DYNAMIC_COPY);
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, particles);
    glBindBuffer(GL_ARRAY_BUFFER, particles);
    glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, 0, NULL);
    glEnableVertexAttribArray(0);

    for (int frame = 0; frame < FRAMES; frame++) {
        glUseProgram(move);
        glDispatchCompute(COUNT / 64, 1, 1);
        glMemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT);
        glUseProgram(draw);
        glDrawArrays(GL_POINTS, 0, COUNT);
        glMemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT);
    }
    return 0;
}
