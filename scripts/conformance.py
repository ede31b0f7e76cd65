"""Compares the verdicts of shader_runner and of glassay on piglit's compute-only tests."""

import argparse
import os
import re
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from piglit import Piglit
from reports import Cases, run_glassay

OUT_OF_SCOPE = re.compile("SPIR-V|bindless")

# For each kind of probe: the first number that it expects, after what leads up to it.
PROBES = [
    re.compile(r"^(probe rgba? \d+ \d+ )(\S+)", re.MULTILINE),
    re.compile(r"^(probe all rgba? )(\S+)", re.MULTILINE),
    re.compile(r"^(probe (?:ssbo|atomic counter) [^=\n]*== *)(\S+)", re.MULTILINE),
]


def compare(verdicts: dict[str, str], cases: Cases) -> bool:
    same: Counter[str] = Counter()
    skipped: Counter[str] = Counter()
    for test, verdict in verdicts.items():
        status, message = cases[test]["status"], cases[test].get("message", "")
        if status == verdict:
            same[verdict] += 1
        elif status == "skip" and (reason := OUT_OF_SCOPE.search(message)):
            skipped[reason.group()] += 1
        else:
            print(f"DIFFERS {test}: shader_runner says {verdict}, glassay {status}\n{message}")
    differing = len(verdicts) - same.total() - skipped.total()
    print(f"same verdict: {same.total()} of {len(verdicts)} ({listed(same)})")
    print(f"skipped by glassay alone: {skipped.total()} ({listed(skipped)})")
    print(f"other verdicts: {differing}")
    return differing == 0 and same["pass"] > 0


def listed(counts: Counter[str]) -> str:
    return ", ".join(f"{count} {name}" for name, count in counts.most_common()) or "none"


def with_wrong_probe(text: str) -> str | None:
    """The test with its last probe of one kind made wrong, or None if it has no probe."""
    for pattern in PROBES:
        if matches := list(pattern.finditer(text)):
            probe = matches[-1]
            wrong = "1" if float(probe.group(2)) < 0.5 else "0"
            return text[: probe.end(1)] + wrong + text[probe.end(2) :]
    return None


def check_wrong_probes(glassay: Path, piglit: Piglit, tests: list[str], flags: list[str]) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        changed = []
        for test in tests:
            if text := with_wrong_probe((piglit.folder / test).read_text(errors="replace")):
                Path(folder, test).parent.mkdir(parents=True, exist_ok=True)
                Path(folder, test).write_text(text)
                changed.append(test)
        cases = run_glassay(glassay, Path(folder), changed, flags)
    missed = [test for test in changed if cases[test]["status"] != "fail"]
    for test in missed:
        print(f"MISSED {test}: with a wrong probe, glassay says {cases[test]['status']}")
    print(f"with a probe made wrong: {len(changed) - len(missed)} of {len(changed)} fail")
    return not missed


def check_reference(glassay: Path, piglit: Piglit, tests: list[str], flags: list[str]) -> bool:
    """Of the tests that pass on the driver, 99% must pass on the reference, and none may fail."""
    flags = [*flags, "--driver", "reference"]
    cases = run_glassay(glassay, piglit.folder, tests, flags)
    passing = [test for test in tests if cases[test]["status"] == "pass"]
    for test in sorted(set(tests) - set(passing)):
        print(f"reference: {cases[test]['status']} {test}: {cases[test].get('message', '')}")
    statuses = Counter(cases[test]["status"] for test in tests)
    print(f"on the reference executor: {listed(statuses)}")
    if "--sanitize" in flags:
        list_findings(cases)
    holds = set(statuses) <= {"pass", "skip"} and len(passing) >= 0.99 * len(tests)
    return check_wrong_probes(glassay, piglit, passing, flags) and holds


def list_findings(cases: Cases) -> None:
    for key, name in (("findings", "code"), ("not_checked", "check")):
        counts: Counter[str] = Counter()
        for case in cases.values():
            counts.update({item[name] for item in case.get(key, [])})
        print(f"tests with {key}: {listed(counts)}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("glassay", type=Path, help="the glassay binary")
    parser.add_argument("--piglit", type=Path, help="piglit's folder, if it is not the package's")
    parser.add_argument("--sanitize", action="store_true", help="sanitize too, and count findings")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="run every N-th test")
    options = parser.parse_args()
    glassay, piglit = options.glassay.resolve(), Piglit(options.piglit)
    flags = ["--sanitize"] if options.sanitize else []

    tests = piglit.compute_tests()[:: options.every]
    print(f"running {len(tests)} compute-only tests from {piglit.folder}", flush=True)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        verdicts = dict(zip(tests, pool.map(piglit.verdict, tests), strict=True))
    cases = run_glassay(glassay, piglit.folder, tests, flags)
    agrees = compare(verdicts, cases)
    if options.sanitize:
        list_findings(cases)
    passing = [test for test in tests if cases[test]["status"] == "pass"]
    probes_fail = check_wrong_probes(glassay, piglit, passing, flags)
    reference_holds = check_reference(glassay, piglit, passing, flags)
    return 0 if agrees and probes_fail and reference_holds else 1


if __name__ == "__main__":
    sys.exit(main())
