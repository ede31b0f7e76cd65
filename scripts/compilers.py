"""Asks two independent compilers whether a compute shader is valid, given exactly as written."""

import ctypes
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

EGL_PLATFORM_SURFACELESS_MESA = 0x31DD
EGL_OPENGL_API = 0x30A2
EGL_CONTEXT_MAJOR_VERSION = 0x3098
EGL_CONTEXT_MINOR_VERSION = 0x30FB
EGL_NONE = 0x3038
GL_COMPUTE_SHADER = 0x91B9
GL_COMPILE_STATUS = 0x8B81

# glslangValidator takes longer to start than to compile, so it is given many files at once.
FILES_IN_A_RUN = 200


class Mesa:
    """Mesa's compiler, in a core context of this process."""

    def __init__(self) -> None:
        os.environ["MESA_SHADER_CACHE_DISABLE"] = "true"
        egl, self.gl = ctypes.CDLL("libEGL.so.1"), ctypes.CDLL("libOpenGL.so.0")
        egl.eglGetPlatformDisplay.restype = egl.eglCreateContext.restype = ctypes.c_void_p
        platform = EGL_PLATFORM_SURFACELESS_MESA
        display = ctypes.c_void_p(egl.eglGetPlatformDisplay(platform, None, None))
        egl.eglInitialize(display, None, None)
        egl.eglBindAPI(EGL_OPENGL_API)
        version = [EGL_CONTEXT_MAJOR_VERSION, 4, EGL_CONTEXT_MINOR_VERSION, 3, EGL_NONE]
        context = egl.eglCreateContext(display, None, None, (ctypes.c_int * 5)(*version))
        if not context or not egl.eglMakeCurrent(display, None, None, ctypes.c_void_p(context)):
            raise SystemExit("Mesa gave no OpenGL 4.3 context")

    def compile(self, text: str) -> tuple[bool, str]:
        """Whether it compiles, and the log."""
        shader = self.gl.glCreateShader(GL_COMPUTE_SHADER)
        self.gl.glShaderSource(shader, 1, (ctypes.c_char_p * 1)(text.encode()), None)
        self.gl.glCompileShader(shader)
        status, log = ctypes.c_int(), ctypes.create_string_buffer(4096)
        self.gl.glGetShaderiv(shader, GL_COMPILE_STATUS, ctypes.byref(status))
        self.gl.glGetShaderInfoLog(shader, len(log), None, log)
        self.gl.glDeleteShader(shader)
        return bool(status.value), log.value.decode(errors="replace")


def mesa_accepts(texts: Sequence[str]) -> list[bool | None]:
    """Mesa's verdict on each. It has none where it lacks an extension, or crashes its process."""
    verdicts: list[bool | None] = []
    while len(verdicts) < len(texts):
        rest = json.dumps(texts[len(verdicts) :])
        command = [sys.executable, __file__]
        run = subprocess.run(command, input=rest, stdout=subprocess.PIPE, text=True, check=False)
        if run.returncode > 0:
            raise SystemExit("Mesa could not be asked")
        verdicts += [json.loads(line) for line in run.stdout.split()]
        if run.returncode < 0 and len(verdicts) < len(texts):
            verdicts.append(None)
    return verdicts


def glslang_accepts(texts: Sequence[str]) -> list[bool]:
    """The verdict of the Khronos reference compiler on each."""
    verdicts = []
    for start in range(0, len(texts), FILES_IN_A_RUN):
        verdicts += run_glslang(texts[start : start + FILES_IN_A_RUN])
    return verdicts


def run_glslang(texts: Sequence[str]) -> list[bool]:
    with tempfile.TemporaryDirectory() as folder:
        names = [f"{index}.comp" for index in range(len(texts))]
        for name, text in zip(names, texts, strict=True):
            Path(folder, name).write_text(text)
        command = ["glslangValidator", *names]
        run = subprocess.run(command, cwd=folder, capture_output=True, check=False)
    if run.returncode < 0:
        # It crashed on one of them, which counts as a refusal.
        half = len(texts) // 2
        return run_glslang(texts[:half]) + run_glslang(texts[half:]) if half else [False]
    # It prints the name of each file that has a log, and then the log.
    accepted, current = dict.fromkeys(names, True), names[0]
    for line in run.stdout.decode(errors="replace").splitlines():
        if line in accepted:
            current = line
        elif line.startswith("ERROR"):
            accepted[current] = False
    return list(accepted.values())


if __name__ == "__main__":
    mesa = Mesa()
    for source in json.load(sys.stdin):
        compiles, log = mesa.compile(source)
        lacks_extension = not compiles and "unsupported in compute shader" in log
        print(json.dumps(None if lacks_extension else compiles), flush=True)
