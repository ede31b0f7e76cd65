"""Runs piglit's own programs alone and under `glassay capture`, and replays the captured cases."""

import argparse
import gzip
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from piglit import ENVIRONMENT, RESULT, Piglit

C_TESTS = (
    "arb_compute_",
    "arb_shader_storage_buffer_object-",
    "arb_shader_image_load_store-",
    "ext_shader_image_",
)
LEAST_REPLAYED = 0.99
TIMEOUT_SECONDS = 1800


@dataclass
class Trial:
    name: str
    alone: str
    captured: str
    report: dict[str, Any]


def shader_tests(piglit: Piglit) -> list[list[str]]:
    return [[piglit.runner(test), test] for test in piglit.compute_tests()]


def c_tests(piglit: Piglit) -> list[list[str]]:
    """The commands that piglit's own profile lists, in their quick form where they have one."""
    with gzip.open(piglit.folder / "tests/quick_gl.xml.gz") as file:
        options = ElementTree.parse(file).iterfind(".//option[@name='command']")
    commands = (
        json.loads(option.attrib["value"].replace("'", '"'))
        for option in options
        if is_wanted(option)
    )
    return sorted(commands)


def is_wanted(option: ElementTree.Element) -> bool:
    return option.attrib["value"].removeprefix("['").startswith(C_TESTS)


def verdict(command: list[str], folder: Path) -> str:
    try:
        done = subprocess.run(
            command,
            cwd=folder,
            env=ENVIRONMENT,
            capture_output=True,
            timeout=TIMEOUT_SECONDS,
            check=False,
        )
    except subprocess.TimeoutExpired:
        return "timeout"
    results = RESULT.findall(done.stdout.decode(errors="replace"))
    return str(results[-1]) if results else "crash"


def attempt(glassay: Path, piglit: Piglit, test: list[str], out: Path, flags: list[str]) -> Trial:
    command = [str(piglit.folder / "bin" / test[0]), *test[1:], "-auto", "-fbo"]
    report = out.with_suffix(".json")
    capture = [str(glassay), "capture", "--out", str(out), "--json", str(report), *flags, "--"]
    verdicts = verdict(command, piglit.folder), verdict([*capture, *command], piglit.folder)
    return Trial(
        " ".join(test), *verdicts, json.loads(report.read_text()) if report.exists() else {}
    )


def compare(trials: list[Trial]) -> bool:
    differing = [trial for trial in trials if trial.alone != trial.captured or not trial.report]
    for trial in differing:
        print(f"DIFFERS {trial.name}: {trial.alone} alone, and {trial.captured} under capture")
    verdicts = Counter(trial.alone for trial in trials)
    print(f"same verdict: {len(trials) - len(differing)} of {len(trials)} ({dict(verdicts)} alone)")
    return not differing and verdicts["pass"] > 0


def list_findings(trials: list[Trial], verbose: bool) -> None:
    counts: Counter[str] = Counter()
    for trial in trials:
        parts = [trial.report.get("application", {}), *trial.report.get("cases", [])]
        found = {
            f"{it['level']}[{it['code']}]": it["message"]
            for part in parts
            for it in part.get("findings", [])
        }
        found |= {
            f"not checked[{it['check']}]": it["reason"]
            for part in parts
            for it in part.get("not_checked", [])
        }
        counts.update(found.keys())
        for kind, message in found.items() if verbose else []:
            print(f"{trial.name}: {kind}: {message}")
    print(f"tests with each finding: {dict(counts)}")


def replay(glassay: Path, trials: list[Trial], folder: Path) -> bool:
    """A case replays if it passes as a file, and no output was dropped from it for differing."""
    cases = [(trial, case) for trial in trials for case in trial.report.get("cases", [])]
    if not cases:
        print("no case was captured")
        return False
    command = [
        str(glassay),
        "test",
        "--no-sanitize",
        "--json",
        "-",
        "--out",
        str(folder / "out"),
        str(folder),
    ]
    done = subprocess.run(command, env=ENVIRONMENT, capture_output=True, check=False)
    statuses = {case["path"]: case["status"] for case in json.loads(done.stdout)["cases"]}
    replayed = 0
    for trial, case in cases:
        differs = any(gap["check"] == "golden" for gap in case.get("not_checked", []))
        if statuses[case["path"]] == "pass" and not differs:
            replayed += 1
        else:
            print(f"DOES NOT REPLAY {trial.name}: {case['name']}")
    judged = sum("[[expect]]" in Path(case["path"]).read_text() for _, case in cases)
    print(f"cases that replay: {replayed} of {len(cases)}; {judged} have an expectation")
    return replayed >= LEAST_REPLAYED * len(cases)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("glassay", type=Path, help="the glassay binary")
    parser.add_argument("--piglit", type=Path, help="piglit's folder, if it is not the package's")
    parser.add_argument("--sanitize", action="store_true", help="sanitize the captured cases too")
    parser.add_argument(
        "--every", type=int, default=1, metavar="N", help="run only every N-th test"
    )
    parser.add_argument(
        "--only", choices=["shader", "c"], help="run only shader_runner's tests, or those in C"
    )
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), metavar="N")
    parser.add_argument("--verbose", action="store_true", help="print each test's findings")
    options = parser.parse_args()
    glassay, piglit = options.glassay.resolve(), Piglit(options.piglit)
    flags = [] if options.sanitize else ["--no-sanitize"]

    def check(tests: list[list[str]], must_replay: bool) -> bool:
        with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(options.jobs) as pool:
            outs = [Path(scratch, str(index)) for index in range(len(tests))]
            trials = list(
                pool.map(lambda test, out: attempt(glassay, piglit, test, out, flags), tests, outs)
            )
            agrees = compare(trials)
            list_findings(trials, options.verbose)
            return (replay(glassay, trials, Path(scratch)) or not must_replay) and agrees

    results = []
    for kind, find in (("shader", shader_tests), ("c", c_tests)):
        if options.only in (None, kind):
            tests = find(piglit)[:: options.every]
            print(f"capturing {len(tests)} {kind} tests from {piglit.folder}", flush=True)
            # Many tests in C do what is undefined on purpose, so their cases need not replay.
            results.append(check(tests, must_replay=kind == "shader"))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
