/* One dispatch on a GLX context of the compatibility profile, with its result read too early. */
#define GL_GLEXT_PROTOTYPES
#include <GL/glx.h>
#include <stdio.h>

int main(void) {
    Display *display = XOpenDisplay(NULL);
    int count;
    GLXFBConfig config = *glXChooseFBConfig(display, DefaultScreen(display),
                                            (int[]){GLX_DRAWABLE_TYPE, GLX_PBUFFER_BIT, None}, &count);
    GLXPbuffer surface = glXCreatePbuffer(
        display, config, (int[]){GLX_PBUFFER_WIDTH, 1, GLX_PBUFFER_HEIGHT, 1, None});
    GLXContext context = glXCreateNewContext(display, config, GLX_RGBA_TYPE, NULL, True);
    glXMakeContextCurrent(display, surface, surface, context);

    const char *source = "#version 430\nlayout(local_size_x = 1) in;\n"
                         "layout(std430) buffer Word { uint word; };\n"
                         "void main() { word *= 6u; }\n";
    GLuint buffer, word = 7;
    glUseProgram(glCreateShaderProgramv(GL_COMPUTE_SHADER, 1, &source));
    glGenBuffers(1, &buffer);
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, buffer);
    glBufferData(GL_SHADER_STORAGE_BUFFER, sizeof word, &word, GL_DYNAMIC_READ);
    glDispatchCompute(1, 1, 1);
    glGetBufferSubData(GL_SHADER_STORAGE_BUFFER, 0, sizeof word, &word);
    printf("%u\n", word);
    return 0;
}
