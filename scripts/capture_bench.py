"""What `glassay capture` adds to a program's calls, beside apitrace. It is a row of bench.py."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from processes import peak_mebibytes, run

SOURCE = Path(__file__).resolve().parent.parent / "benches/calls.c"
TURNS = 5
ROUNDS = "8"
# Each kind of call, with how many make a round, and what it is.
CALLS = [
    ("dispatch", 20_000, "a dispatch with three resources, and its barrier"),
    ("uniform", 500_000, "glUniform of a compute program, which is followed"),
    ("bind", 500_000, "glBindTexture, which is followed"),
    ("drawing", 500_000, "glUniform of a program that draws"),
    ("unhooked", 500_000, "glDepthMask, which has no hook"),
]


def measure(glassay: str, scratch: Path, shrink: int) -> None:
    run(["cc", "-O2", "-g", str(SOURCE), "-o", "calls", "-lEGL", "-lOpenGL"], scratch)
    ways = {"alone": [], "glassay": [glassay, "capture", "--max-cases=0", "--"]}
    if shutil.which("apitrace"):
        ways["apitrace"] = ["apitrace", "trace", "--api=egl", "--output=calls.trace"]

    def nanoseconds(command: list[str]) -> float:
        return float(subprocess.run(command, cwd=scratch, capture_output=True, check=True).stdout)

    for kind, count, words in CALLS:
        # The ways take turns, and each keeps its best, so that a busy moment counts against none.
        program = ["./calls", kind, str(count // shrink), ROUNDS]
        turns = [[nanoseconds([*way, *program]) for way in ways.values()] for _ in range(TURNS)]
        best = dict(zip(ways, map(min, zip(*turns, strict=True)), strict=True))
        alone = best.pop("alone")
        added = "; ".join(f"{way} adds {time - alone:.0f} ns" for way, time in best.items())
        print(f"{words}: {alone:.0f} ns alone; {added}", flush=True)

    for count in (40_000 // shrink, 400_000 // shrink):
        program = ["./calls", "dispatch", str(count), "1"]
        own, children = peak_mebibytes([*ways["glassay"], *program], scratch)
        alone, _ = peak_mebibytes(program, scratch)
        peaks = f"glassay {own:.1f} MiB, the program {max(children):.1f} MiB ({alone:.1f} alone)"
        print(f"peak memory over {count} dispatches: {peaks}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        measure(str(Path(sys.argv[1]).resolve()), Path(folder), 1)
