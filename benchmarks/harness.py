"""Benchmark helpers: a row of the results table, and measurement of time and memory."""

import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

RATECHECK = Path(sys.executable).with_name("ratecheck")


@dataclass(frozen=True)
class Row:
    """One measurement of ratecheck, with that of a peer or baseline from the same run.

    `figure` is `peer_value / measured` when there is a peer, and otherwise `measured`.
    It meets its target when it is `at_least` or `at_most` the value given.
    """

    work: str
    measured: float
    peer: str = ""
    peer_value: float | None = None
    unit: str = "s"
    at_least: float | None = None
    at_most: float | None = None

    @property
    def figure(self):
        return self.measured if self.peer_value is None else self.peer_value / self.measured

    @property
    def is_met(self):
        too_low = self.at_least is not None and self.figure < self.at_least
        too_high = self.at_most is not None and self.figure > self.at_most
        return not (too_low or too_high)


def measure_best_time(work, repeat=3):
    """The least wall time, in seconds, of `repeat` calls of `work()`."""
    times = []
    for _ in range(repeat):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return min(times)


def measure_command_time(*arguments, repeat=3, exit_code=0, cwd=None):
    """The least wall time of `ratecheck ARGUMENTS`, start-up included."""

    def run_command():
        done = subprocess.run([RATECHECK, *map(str, arguments)], capture_output=True, cwd=cwd)
        if done.returncode != exit_code:
            raise RuntimeError(f"ratecheck {arguments} exited {done.returncode}: {done.stderr}")

    return measure_best_time(run_command, repeat)


def measure_peak_megabytes(code):
    """The peak resident memory of a fresh Python process that runs `code`, on Linux."""
    # VmHWM is reset in a new program, whereas ru_maxrss inherits the parent's peak.
    report = "\nprint(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    done = subprocess.run(
        [sys.executable, "-c", code + report], capture_output=True, check=True, env=os.environ
    )
    return int(done.stdout.split()[-1]) / 1024
