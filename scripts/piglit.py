"""Finds piglit's compute-only tests, and runs piglit's own runner on them."""

import os
import re
import subprocess
from pathlib import Path

COMPUTE = re.compile(rb"^\[compute shader", re.MULTILINE)
GRAPHICS = re.compile(rb"^\[(vertex|fragment|geometry|tessellation)", re.MULTILINE)
GLES = re.compile(rb"^GL(SL)? ES\b", re.MULTILINE)
RESULT = re.compile(r'^PIGLIT: \{"result": "(\w+)"', re.MULTILINE)
SUBTEST = re.compile(r'^PIGLIT: \{"subtest": .* : "(\w+)"', re.MULTILINE)

# With the shader cache on, a second run would not compile anything.
ENVIRONMENT = os.environ | {
    "PIGLIT_PLATFORM": "surfaceless_egl",
    "MESA_SHADER_CACHE_DISABLE": "true",
    "__GL_SHADER_DISK_CACHE": "0",
}


class Piglit:
    """An installed piglit. Tests are named by their paths below its folder."""

    def __init__(self, folder: Path | None) -> None:
        found = folder or next(Path("/usr/lib").glob("*/piglit"), None)
        if found is None or not (found / "bin/shader_runner").exists():
            raise SystemExit("piglit was not found: install the package `piglit`, or pass --piglit")
        self.folder = found.resolve()

    def compute_tests(self) -> list[str]:
        tests = []
        for path in sorted(self.folder.rglob("*.shader_test")):
            text = path.read_bytes()
            if COMPUTE.search(text) and not GRAPHICS.search(text):
                tests.append(str(path.relative_to(self.folder)))
        if not tests:
            raise SystemExit(f"there are no compute tests in {self.folder}")
        return tests

    def is_gles(self, test: str) -> bool:
        return bool(GLES.search((self.folder / test).read_bytes()))

    def runner(self, test: str) -> str:
        return "shader_runner_gles3" if self.is_gles(test) else "shader_runner"

    def verdict(self, test: str) -> str:
        """Runs one test in a process of its own."""
        results = RESULT.findall(self._run(self.runner(test), [test]))
        return str(results[-1]) if results else "crash"

    def verdicts_in_one_process(self, tests: list[str]) -> list[str]:
        return SUBTEST.findall(self._run("shader_runner", [*tests, "-report-subtests"]))

    def _run(self, runner: str, arguments: list[str]) -> str:
        command = [str(self.folder / "bin" / runner), *arguments, "-auto", "-fbo"]
        return subprocess.run(
            command,
            cwd=self.folder,
            env=ENVIRONMENT,
            capture_output=True,
            text=True,
            errors="replace",
            check=False,
        ).stdout
