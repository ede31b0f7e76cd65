"""What the sanitizer adds to a whole command, for shaders so long that compiling is the wait."""

import os
import re
import shutil
import subprocess
import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from piglit import ENVIRONMENT

SHADERS = Path(__file__).resolve().parent.parent / "benches/shaders"
RUNS = int(os.environ.get("BENCH_RUNS", "3"))

# libplacebo's polar scaler, as mpv runs it.
MPV = """xvfb-run -a mpv --no-config --quiet --no-audio --untimed --framedrop=no --frames=1
    --geometry=256x192 --vo=gpu-next --gpu-api=opengl --gpu-context=x11egl --gpu-sw=yes
    --scale=ewa_lanczos av://lavfi:testsrc=size=128x96:rate=10"""

IMAGES = """#version 430
layout(local_size_x = 16, local_size_y = 16) in;
layout(rgba8) readonly uniform image2D source;
layout(rgba32f) writeonly uniform image2D target;
"""
CASE = """images.source = { size = [256, 256], random = 1 }
images.target = { size = [256, 256] }
step = [{ shader = 'main.comp' }]
"""


@dataclass
class Cost:
    seconds: float
    cpu_seconds: float
    mebibytes: float


def cost(command: list[str], finding: str | None) -> Cost:
    """The median run of a command that must name `finding`, or else pass with nothing to say."""
    costs = []
    for _ in range(RUNS):
        start = time.perf_counter()
        with subprocess.Popen(command, env=ENVIRONMENT, stdout=subprocess.PIPE, text=True) as run:
            output = run.stdout.read() if run.stdout else ""
            _, status, usage = os.wait4(run.pid, 0)
        seconds = time.perf_counter() - start
        is_right = f"[{finding}]" in output if finding else status == 0
        if not is_right or "not checked" in output:
            raise SystemExit(f"{' '.join(command)} did not end as it should:\n{output[-3000:]}")
        costs.append(Cost(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024))
    return sorted(costs, key=lambda one: one.seconds)[RUNS // 2]


def unrolled_filter(taps: int) -> str:
    """One line a tap, each with its own clamped load."""
    lines = [
        f"sum += {1 / (tap + 2):.6f} * imageLoad(source, "
        f"clamp(p + ivec2({tap % 23 - 11}, {tap // 23 - 11}), ivec2(0), last));"
        for tap in range(taps)
    ]
    start = "ivec2 p = ivec2(gl_GlobalInvocationID.xy), last = imageSize(source) - 1;"
    return shader("", [start, "vec4 sum = vec4(0.0);", *lines, "imageStore(target, p, sum);"])


def exchanges(barriers: int) -> str:
    """Invocations pass a value on through shared memory, with two barriers each time."""
    lines = [
        f"tile[l] = v; barrier(); v = 0.5 * v + 0.25 * tile[(l + {turn + 1}u) % 256u]; barrier();"
        for turn in range(barriers // 2)
    ]
    start = "ivec2 p = ivec2(gl_GlobalInvocationID.xy); uint l = gl_LocalInvocationIndex;"
    body = [start, "float v = imageLoad(source, p).r;", *lines, "imageStore(target, p, vec4(v));"]
    return shader("shared float tile[256];", body)


def shader(declarations: str, lines: Iterable[str]) -> str:
    return IMAGES + "\n".join([declarations, "void main() {", *lines, "}\n"])


def with_fault(source: str, right: str, wrong: str) -> str:
    """Replaces the last match of a pattern."""
    *_, last = re.finditer(right, source)
    return source[: last.start()] + last.expand(wrong) + source[last.end() :]


class Bench:
    def __init__(self, glassay: str, scratch: Path) -> None:
        self.glassay, self.scratch = glassay, scratch

    def both(self, case: Path, finding: str | None = None) -> tuple[Cost, Cost]:
        command = [self.glassay, "test", "--timeout=600", f"--out={self.scratch}", str(case)]
        return cost(command, finding), cost([*command, "--no-sanitize"], None)

    def compare(self, work: str, case: Path, finding: str | None = None) -> None:
        sanitized, plain = self.both(case, finding)
        print(
            f"{work}: {sanitized.seconds:.2f} s; --no-sanitize: {plain.seconds:.2f} s; "
            f"{sanitized.seconds / plain.seconds:.1f}x "
            f"({sanitized.cpu_seconds / plain.cpu_seconds:.1f}x the CPU time)",
            flush=True,
        )

    def written(self, source: str) -> Path:
        (self.scratch / "main.comp").write_text(source)
        (self.scratch / "main.case.toml").write_text(CASE)
        return self.scratch / "main.case.toml"

    def growth(self, work: str, short: str, long: str) -> None:
        before, after = (self.both(self.written(source)) for source in (short, long))
        for name, old, new in zip(("sanitized", "plain"), before, after, strict=True):
            print(
                f"{work}, {name}: {old.seconds:.2f} s to {new.seconds:.2f} s, "
                f"{new.seconds / old.seconds:.1f}x; memory {new.mebibytes / old.mebibytes:.1f}x",
                flush=True,
            )

    def scaler(self) -> None:
        """BENCH_SCALER names an earlier capture, for a machine that has no mpv."""
        folder = self.scratch / "scaler"
        if kept := os.environ.get("BENCH_SCALER"):
            shutil.copytree(kept, folder)
        else:
            capture = [self.glassay, "capture", "--no-sanitize", f"--out={folder}", "--"]
            subprocess.run([*capture, *MPV.split()], capture_output=True, check=False)
        case, path = folder / "shader-1-dispatch-0.case.toml", folder / "shader-1.comp"
        # A fault changes the picture, and so may another driver.
        case.write_text(case.read_text().split("[[expect]]")[0])
        source = path.read_text()
        self.compare("libplacebo's scaler", case)
        for finding, right, wrong in [
            ("array-bounds", r"\* 3 \+ 3;", "* 9 + 3;"),
            ("uninit-read", r"x < (_iw_\w+)", r"x < \1 - 3"),
            ("race", r"barrier\(\);", ""),
        ]:
            path.write_text(with_fault(source, right, wrong))
            self.compare(f"the same with one fault, {finding}", case, finding)

    def filter(self) -> None:
        source = unrolled_filter(500)
        self.compare("an unrolled filter of 500 taps", self.written(source))
        faulty = with_fault(source, r"ivec2\(0\), last", "ivec2(0), last + 1")
        self.compare("the same with one fault", self.written(faulty), "image-bounds")

    def nested_calls(self) -> None:
        case = SHADERS / "nested-calls.case.toml"
        self.compare("a fault in nested calls", case, "buffer-bounds")

    def growths(self) -> None:
        self.growth("50 to 500 accesses", unrolled_filter(50), unrolled_filter(500))
        self.growth("20 to 200 barriers", exchanges(20), exchanges(200))


def measure(glassay: str, scratch: Path) -> None:
    bench = Bench(glassay, scratch)
    bench.scaler()
    bench.filter()
    bench.nested_calls()
    bench.growths()
