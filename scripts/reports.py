"""Runs `glassay test`, and reads its JSON report."""

import json
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from piglit import ENVIRONMENT

Case = dict[str, Any]
Cases = dict[str, Case]


def run_glassay(glassay: Path, folder: Path, tests: list[str], flags: list[str]) -> Cases:
    """Each case of the report, by its path below `folder`."""
    with tempfile.TemporaryDirectory() as out:
        report = Path(out, "report.json")
        command = [str(glassay), "test", "--json", str(report), "--out", out, *flags, *tests]
        run = subprocess.run(command, cwd=folder, env=ENVIRONMENT, capture_output=True, check=False)
        if not report.exists():
            raise SystemExit(f"glassay wrote no report:\n{run.stderr.decode()}")
        return {case["path"]: case for case in json.loads(report.read_text())["cases"]}
