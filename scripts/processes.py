"""The time and memory of whole processes."""

import statistics
import subprocess
import time
from collections.abc import Callable, Mapping
from pathlib import Path


def seconds(work: Callable[[], object], runs: int = 1) -> float:
    """The median time of `work`."""
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def run(command: list[str], folder: Path, environment: Mapping[str, str] | None = None) -> None:
    """Runs a command that must succeed."""
    done = subprocess.run(
        command, cwd=folder, env=environment, capture_output=True, text=True, check=False
    )
    if done.returncode != 0:
        raise SystemExit(f"{command[0]} failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")


def peak_mebibytes(command: list[str], folder: Path) -> tuple[float, list[float]]:
    """The peak resident memory of a process, and of each of its children.

    Watching slows it, so it is not timed.
    """
    peaks: dict[int, float] = {}
    with subprocess.Popen(
        command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as process:
        while process.poll() is None:
            for path in Path("/proc").glob("[0-9]*/status"):
                status = read_status(path)
                if (
                    str(process.pid) in (status.get("Pid"), status.get("PPid"))
                    and "VmRSS" in status
                ):
                    pid, kibibytes = (
                        int(status["Pid"]),
                        status.get("VmHWM", status["VmRSS"]).split()[0],
                    )
                    peaks[pid] = max(peaks.get(pid, 0), int(kibibytes) / 1024)
            time.sleep(0.002)
    if process.returncode != 0:
        raise SystemExit(f"{command[0]} failed")
    return peaks.pop(process.pid), list(peaks.values())


def read_status(path: Path) -> dict[str, str]:
    try:
        lines = path.read_text(errors="replace").splitlines()
    except OSError:  # The process has ended since it was listed.
        return {}
    return {key: value.strip() for key, _, value in (line.partition(":") for line in lines)}
