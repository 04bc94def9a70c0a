"""Sweeps beside a plain joblib script, on one core and on two."""

import subprocess
import sys
import tempfile
from pathlib import Path

import ratecheck
from benchmarks.harness import Row, measure_best_time, measure_command_time

STUDY = """
def simulate_trivial(rng, n):
    return rng.random()

def simulate_cpu_bound(rng, n):
    return sum(i * i for i in range(400_000)) * rng.random()
"""
PLAIN = """
import csv, joblib, numpy as np
from study import simulate_trivial

def run_replicate(n, i):
    return n, i, simulate_trivial(np.random.default_rng([n, i]), n)

calls = (joblib.delayed(run_replicate)(n, i) for n in (1, 2) for i in range(50_000))
csv.writer(open("plain.csv", "w")).writerows(joblib.Parallel(n_jobs=-1)(calls))
"""


def run_short():
    with tempfile.TemporaryDirectory() as directory:
        Path(directory, "study.py").write_text(STUDY)

        def time_sweep(function, replicates, *options, fresh=True):
            if fresh:
                Path(directory, "s.db").unlink(missing_ok=True)
            command = f"sweep study.py:{function} --grid n=1,2 --store s.db --out rows.csv".split()
            return measure_command_time(
                *command, "--replicates", replicates, *options, repeat=1, cwd=directory
            )

        measured = min(time_sweep("simulate_trivial", 50_000) for _ in range(3))
        plain = measure_best_time(
            lambda: subprocess.run([sys.executable, "-c", PLAIN], cwd=directory)
        )
        yield Row("100,000 trivial replicates, command line", measured, at_most=10)
        yield Row(
            "100,000 trivial replicates",
            measured,
            "a joblib script with no store",
            plain,
            at_least=1,
        )
        yield Row(
            "100,000 that are stored already", time_sweep("simulate_trivial", 50_000, fresh=False)
        )
        yield Row(
            "100,000 replicates",
            measured,
            "ten times as many",
            time_sweep("simulate_trivial", 500_000),
            at_most=12,
        )
        two, one = (time_sweep("simulate_cpu_bound", 300, "--jobs", jobs) for jobs in (2, 1))
        yield Row("600 replicates of pure Python, two cores", two, "one core", one, at_least=1.7)
        small = measure_best_time(
            lambda: ratecheck.sweep(lambda rng, n: n, {"n": [1, 2]}, replicates=10)
        )
        yield Row("20 trivial replicates, Python", small)
