"""The block-model theory beside the formulas typed as printed, and its tails beside SciPy's."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy import stats

from benchmarks.harness import Row, measure_best_time, measure_command_time
from ratecheck import sbm


def compute_naive_t_star(p, q):
    L, B = np.log(p / q), np.log((1 - q) / (1 - p))
    return np.log(p * L / ((1 - p) * B)) / (L + B)


def compute_naive_information(p, q):
    t = compute_naive_t_star(p, q)
    return -np.log(q**t * p ** (1 - t) + (1 - q) ** t * (1 - p) ** (1 - t))


def run_short() -> Iterator[Row]:
    rng = np.random.default_rng(0)
    p = rng.uniform(0.001, 0.9, 10**6)
    # When p is within 1% of q, every pair takes the series as well.
    for kind, least in ("random", 0.01), ("close", 0.99):
        q = p * rng.uniform(least, 0.9999, p.size)
        for name, measured, naive in (
            ("t*", sbm.t_star, compute_naive_t_star),
            ("I_t*", sbm.chernoff_information, compute_naive_information),
        ):
            times = [
                measure_best_time(partial(function, p, q), repeat=9)
                for function in (measured, naive)
            ]
            work = f"{name} on a million {kind} pairs"
            yield Row(work, times[0], "the printed formula in NumPy", times[1], at_least=1 / 3)

    n = rng.integers(100, 5000, 10**5)
    k = rng.binomial(n, 0.1)
    yield Row(
        "100,000 log binomial tails",
        measure_best_time(lambda: sbm.log_binomial_at_least(k, n, 0.1)),
        "scipy.stats.binom.logsf, which underflows",
        measure_best_time(lambda: stats.binom.logsf(k - 1, n, 0.1)),
    )

    command = "sbm", "theory", "--p", 0.3, "--q", 0.1, "--n"
    yield Row("`sbm theory`, n = 1,000", measure_command_time(*command, 1000), at_most=1)
    yield Row("`sbm theory`, n = 1e12", measure_command_time(*command, 1e12), at_most=1)
    yield Row(
        "`sbm theory --digits 50`", measure_command_time(*command, 1000, "--digits", 50), at_most=1
    )
