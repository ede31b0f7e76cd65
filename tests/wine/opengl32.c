// The system's OpenGL with faults added, for a folder that holds a copy of glassay.exe.
//
// A dispatch's group count in x picks the fault, as in tests/faulty-driver. With NO_COMPUTE set,
// it is as the OpenGL 1.1 that Windows has when no driver is installed.

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <windef.h>

#include <winbase.h>

enum { SEGFAULT = 101, CHATTER = 103, EXIT = 105, THROW = 106 };

static void *real(const char *name) {
    return (void *)GetProcAddress(LoadLibraryA("C:\\windows\\system32\\opengl32.dll"), name);
}

// None of these takes more than four arguments, and all of those are integers or pointers.
typedef intptr_t (*Call)(intptr_t, intptr_t, intptr_t, intptr_t);
#define PASS_ON(name)                                                                     \
    __declspec(dllexport) intptr_t name(intptr_t a, intptr_t b, intptr_t c, intptr_t d) { \
        static Call call;                                                                 \
        if (!call) call = (Call)real(#name);                                              \
        return call(a, b, c, d);                                                          \
    }
PASS_ON(wglChoosePixelFormat)
PASS_ON(wglCreateContext)
PASS_ON(wglDeleteContext)
PASS_ON(wglDescribePixelFormat)
PASS_ON(wglGetCurrentContext)
PASS_ON(wglGetCurrentDC)
PASS_ON(wglGetPixelFormat)
PASS_ON(wglMakeCurrent)
PASS_ON(wglSetPixelFormat)
PASS_ON(wglShareLists)
PASS_ON(wglSwapBuffers)

static void *lookup(const char *name) {
    void *found = ((void *(*)(const char *))real("wglGetProcAddress"))(name);
    return found ? found : real(name);
}

// Prints through the C runtime, and past it.
static void print(const char *text, int times) {
    for (int i = 0; i < times; i++) fputs(text, stdout);
    fflush(stdout);
    DWORD written;
    WriteFile(GetStdHandle(STD_OUTPUT_HANDLE), text, (DWORD)strlen(text), &written, NULL);
}

static void dispatch(unsigned x, unsigned y, unsigned z) {
    if (x == SEGFAULT) {
        print("the last words\n", 1);
        *(volatile int *)(uintptr_t)y = 0;
    }
    if (x == CHATTER) print("chatter ", 100000);
    if (x == EXIT) exit(0);
    if (x == THROW) RaiseException(0xE06D7363, EXCEPTION_NONCONTINUABLE, 0, NULL);
    ((void (*)(unsigned, unsigned, unsigned))lookup("glDispatchCompute"))(x, y, z);
}

__declspec(dllexport) void *wglGetProcAddress(const char *name) {
    if (getenv("NO_COMPUTE")) return real(name);
    return strcmp(name, "glDispatchCompute") == 0 ? (void *)dispatch : lookup(name);
}
