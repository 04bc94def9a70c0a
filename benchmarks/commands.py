"""Start-up and whole runs: `verify`, the pytest plugin, and each explore and plan example."""

import os
import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path
from unittest.mock import patch

import ratecheck
from benchmarks.harness import Row, measure_best_time, measure_command_time

ROOT = Path(__file__).parents[1]


def _time_python(*arguments, cwd=ROOT, repeat=5):
    command = [sys.executable, *arguments]
    return measure_best_time(
        lambda: subprocess.run(command, cwd=cwd, capture_output=True, check=True), repeat
    )


def run_short():
    yield Row("`import ratecheck`", _time_python("-c", "import ratecheck"))
    yield Row("`ratecheck --help`", measure_command_time("--help", repeat=5), at_most=0.3)
    yield Row("`ratecheck list`", measure_command_time("list"))
    quick = measure_command_time("verify", "--effort", "quick", repeat=2)
    yield Row(f"`verify`, {len(ratecheck.claims.load())} claims, quick effort", quick, at_most=20)
    with tempfile.TemporaryDirectory() as directory:
        standard = measure_command_time(
            "verify", "--out", Path(directory, "results.json"), repeat=1
        )
        yield Row("`verify`, standard effort", standard, at_most=60)
        with patch.dict(os.environ, NUMBA_CACHE_DIR=str(Path(directory, "compiled"))):
            first = measure_command_time("verify", "--effort", "quick", repeat=1)
        yield Row("`verify` the first time: added by compilation", first - quick, at_most=30)
        report = measure_command_time(
            "report", "results.json", "--html", "r.html", cwd=directory, repeat=1
        )
        yield Row("the HTML report of all claims", report)
        claims = ["proofs_checks", "-n", "auto", "--ratecheck-effort", "quick"]
        yield Row(
            "`pytest proofs_checks`, quick effort", _time_python("-m", "pytest", *claims, repeat=1)
        )
        Path(directory, "test_other.py").write_text("def test(): pass")
        bare = _time_python("-m", "pytest", "-p", "no:ratecheck", cwd=directory)
        with_plugin = _time_python("-m", "pytest", cwd=directory)
        yield Row("pytest in a project that ignores ratecheck", with_plugin, "no plugin", bare)
        manual = (ROOT / "docs/exploring.md").read_text()
        for example in re.findall(r"^\$ ratecheck (.*)$", manual, re.MULTILINE):
            seconds = measure_command_time(*shlex.split(example), repeat=1, cwd=directory)
            yield Row(f"`{example}`", seconds, at_most=15)
