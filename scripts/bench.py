"""Runs glassay beside its peers, and prints the ratios. docs/performance.md has the figures."""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import capture_bench
import compile_bench
from piglit import ENVIRONMENT, Piglit
from processes import peak_mebibytes, run, seconds

REPOSITORY = Path(__file__).resolve().parent.parent
PIGLIT_TURNS = 12
IN_PROCESS_ROWS = ["readback", "compare", "blur", "reduction", "ping-pong", "reference"]


@dataclass
class Bench:
    glassay: str
    python: str
    piglit: Path | None
    shrink: int
    scratch: Path


def report(work: str, ours: float, peer: str, theirs: float, unit: str = "s") -> None:
    ratio = f"{theirs / ours:.2f}x less" if ours < theirs else f"{ours / theirs:.2f}x as much"
    print(f"{work}: {ours:.3f} {unit}; {peer}: {theirs:.3f} {unit}; {ratio}", flush=True)


def piglit_row(bench: Bench) -> None:
    piglit = Piglit(bench.piglit)

    def statuses(tests: list[str], jobs: int, driver: str = "default") -> dict[str, str]:
        command = [
            bench.glassay,
            "test",
            "--jobs",
            str(jobs),
            f"--driver={driver}",
            "--json",
            "-",
            "--out",
            str(bench.scratch),
            *tests,
        ]
        done = subprocess.run(
            command, cwd=piglit.folder, env=ENVIRONMENT, capture_output=True, check=False
        )
        return {case["path"]: case["status"] for case in json.loads(done.stdout)["cases"]}

    # Only tests that pass are timed, so that no runner gains by skipping.
    first_run = statuses(piglit.compute_tests()[:: bench.shrink], 2)
    tests = [test for test, status in first_run.items() if status == "pass"]
    on_reference = [test for test, got in statuses(tests, 2, "reference").items() if got == "pass"]
    # shader_runner has one binary for desktop GL, and another for OpenGL ES.
    tests = [test for test in on_reference if not piglit.is_gles(test)]

    runners: list[Callable[[list[str]], Iterable[str]]] = [
        lambda part: statuses(part, 1).values(),
        lambda part: statuses(part, 2).values(),
        lambda part: map(piglit.verdict, part),
        piglit.verdicts_in_one_process,
        lambda part: statuses(part, 1, "reference").values(),
    ]

    def all_pass(runner: Callable[[list[str]], Iterable[str]], part: list[str]) -> None:
        if (verdicts := Counter(runner(part))) != {"pass": len(part)}:
            raise SystemExit(f"a runner did not pass all {len(part)} tests: {verdicts}")

    # The runners take turns, so that a machine whose speed drifts slows them all alike.
    parts = [tests[start::PIGLIT_TURNS] for start in range(min(PIGLIT_TURNS, len(tests)))]
    turns = [[seconds(partial(all_pass, runner, part)) for runner in runners] for part in parts]
    one_job, two_jobs, apart, together, reference = map(sum, zip(*turns, strict=True))
    report(f"{len(tests)} piglit tests on the reference", reference, "on the driver", one_job)
    report(
        f"{len(tests)} piglit tests, --jobs 1", one_job, "shader_runner, a process a test", apart
    )
    report(f"{len(tests)} piglit tests, --jobs 1", one_job, "shader_runner, one process", together)
    report(f"{len(tests)} piglit tests, --jobs 2", two_jobs, "shader_runner, one process", together)


def picture_case(shader: str, side: int, expectation: str) -> str:
    step = f"[[step]]\nshader = '{shader}'"
    image = f"[images.target]\nsize = [{side}, {side}]"
    return f"{image}\n{step}\n[[expect]]\nimage = 'target'\n{expectation}\n"


def golden_row(bench: Bench) -> None:
    side = 4096 // bench.shrink
    shutil.copy(REPOSITORY / "benches/shaders/detail.comp", bench.scratch)
    case = picture_case("detail.comp", side, "golden = 'large.png'")
    (bench.scratch / "large.case.toml").write_text(case)
    ours = [bench.glassay, "test", "--no-sanitize", "large.case.toml"]
    peer = [
        bench.python,
        str(REPOSITORY / "benches/golden_peer.py"),
        "detail.comp",
        "large.png",
        str(side),
    ]
    run([*ours, "--bless"], bench.scratch)
    our_time, peer_time = (
        seconds(partial(run, command, bench.scratch), runs=5) for command in (ours, peer)
    )
    report(f"a {side}x{side} golden check", our_time, "moderngl, numpy and Pillow", peer_time)
    own, workers = peak_mebibytes(ours, bench.scratch)
    report(
        "its peak memory, with workers",
        own + sum(workers),
        "theirs",
        peak_mebibytes(peer, bench.scratch)[0],
        "MiB",
    )
    # Without its digest the golden is decoded, as it is when any texel differs.
    golden = bench.scratch / "large.png"
    golden.write_bytes(golden.read_bytes() + b"\0")
    decoded_time = seconds(partial(run, ours, bench.scratch), runs=5)
    report("the same, decoding the golden", decoded_time, "moderngl, numpy and Pillow", peer_time)


def scaling_row(bench: Bench) -> None:
    def measure(count: int) -> tuple[float, float]:
        folder = bench.scratch / f"{count}-cases"
        folder.mkdir()
        shutil.copy(bench.scratch / "gradient.comp", folder)
        for index in range(count):
            corner = "at = [0, 0]\nrgba8 = [0, 0, 0, 255]"
            case = picture_case("gradient.comp", 16 + index % 17, corner)
            (folder / f"{index}.case.toml").write_text(case)
        command = [bench.glassay, "test", "--quiet", "."]
        # This run also warms the caches for the timed one.
        worker_memory = max(peak_mebibytes(command, folder)[1])
        return seconds(partial(run, command, folder), runs=3), worker_memory

    few, many = 1000 // bench.shrink, 10 * (1000 // bench.shrink)
    (few_time, few_memory), (many_time, many_memory) = measure(few), measure(many)
    report(f"{many} small cases", many_time, f"{few} cases", few_time)
    report("the largest worker's peak memory", many_memory, f"with {few} cases", few_memory, "MiB")


def why_row(bench: Bench) -> None:
    """One texel of a blur, and the memory of the reference executor at two sizes."""
    shutil.copy(REPOSITORY / "benches/shaders/blur.comp", bench.scratch)

    def measure(size: str, *command: str) -> tuple[float, float]:
        images = f"images.source = {{ size = {size}, random = 1 }}\nimages.target.size = {size}"
        (bench.scratch / "blur.case.toml").write_text(f"{images}\n[[step]]\nshader = 'blur.comp'")
        whole = [bench.glassay, *command, "blur.case.toml"]
        memory = max(peak_mebibytes(whole, bench.scratch)[1])
        return seconds(partial(run, whole, bench.scratch), runs=3), memory

    large, small = "[1920, 1080]", "[480, 270]"
    why_time, why_memory = measure(large, "why", "--at=300,200")
    report("`why` on a 1920x1080 blur", why_time, "running the case", measure(large, "test")[0])
    small_memory = measure(small, "why", "--at=300,200")[1]
    report("its worker's peak memory", why_memory, "at 480x270", small_memory, "MiB")
    large_memory, small_memory = (
        measure(size, "test", "--driver=reference")[1] for size in (large, small)
    )
    report("the reference's peak memory", large_memory, "at 480x270", small_memory, "MiB")


def capture_row(bench: Bench) -> None:
    capture_bench.measure(bench.glassay, bench.scratch, bench.shrink)


def compile_row(bench: Bench) -> None:
    compile_bench.measure(bench.glassay, bench.scratch)


PROCESS_ROWS = {
    "compile": compile_row,
    "why": why_row,
    "piglit": piglit_row,
    "golden": golden_row,
    "scaling": scaling_row,
    "capture": capture_row,
}


def build(profile: str) -> dict[str, str]:
    """Builds the command and the in-process rows, and gives each one's path."""
    targets = ["--bin", "glassay", "--bench", "in_process"]
    command = [
        "cargo",
        "build",
        "--locked",
        "--profile",
        profile,
        "--message-format=json-render-diagnostics",
        *targets,
    ]
    output = subprocess.run(
        command, cwd=REPOSITORY, stdout=subprocess.PIPE, text=True, check=True
    ).stdout
    messages = [json.loads(line) for line in output.splitlines()]
    return {
        message["target"]["name"]: message["executable"]
        for message in messages
        if message.get("executable")
    }


def main() -> None:
    all_rows = [*PROCESS_ROWS, *IN_PROCESS_ROWS]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "rows", nargs="*", metavar="ROW", help=f"{', '.join(all_rows)} (default: all)"
    )
    parser.add_argument(
        "--profile", default="release", help="cargo's profile; `dev` is what `cargo test` uses"
    )
    parser.add_argument(
        "--binaries", type=Path, help="a folder with `glassay` and `in_process`, to build nothing"
    )
    parser.add_argument(
        "--python", default=sys.executable, help="a Python with benches/requirements.txt installed"
    )
    parser.add_argument("--piglit", type=Path, help="piglit's folder, if it is not the package's")
    parser.add_argument(
        "--shrink", type=int, default=1, metavar="N", help="divide sizes and counts by N"
    )
    options = parser.parse_args()
    if unknown := set(options.rows) - set(all_rows):
        parser.error(f"unknown rows: {', '.join(sorted(unknown))}")
    rows = options.rows or all_rows
    if options.binaries:
        binaries = {
            name: str(options.binaries.resolve() / name) for name in ("glassay", "in_process")
        }
    else:
        binaries = build(options.profile)

    with tempfile.TemporaryDirectory() as scratch:
        shutil.copy(REPOSITORY / "glsl/gradient.comp", scratch)
        bench = Bench(
            binaries["glassay"], options.python, options.piglit, options.shrink, Path(scratch)
        )
        for row in rows:
            if row in PROCESS_ROWS:
                PROCESS_ROWS[row](bench)
    if inside := [row for row in rows if row in IN_PROCESS_ROWS]:
        flags = [f"--shrink={options.shrink}", f"--glassay={binaries['glassay']}"]
        sys.exit(subprocess.run([binaries["in_process"], *flags, *inside], check=False).returncode)


if __name__ == "__main__":
    main()
