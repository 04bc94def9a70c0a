"""Coverage and precision of estimate_rate, estimate_rare_probability and find_threshold.

`--long` runs 20 seeds of each rate problem. No figure here but the CPU time depends on the machine.
"""

import math
import time

import numpy as np
from scipy import linalg, optimize, special, stats

from benchmarks.harness import Row
from ratecheck import montecarlo

THREADS = 1
SIZES = [2**k for k in range(4, 15)]


def draw_top_eigenvalue(rng, row_count, dimension, spike=0.0):
    """The top eigenvalue of a spiked sample covariance, by Bloemendal and Virág's bidiagonal model.

    The top eigenvector decays within the first O(dimension^(1/3)) rows, so the rest are left out.
    """
    index = np.arange(min(dimension, round(20 * dimension ** (1 / 3))))
    diagonal, off_diagonal = rng.chisquare(row_count - index), rng.chisquare(dimension - index[1:])
    diagonal[0] *= 1 + spike
    tridiagonal = diagonal + np.r_[0, off_diagonal], np.sqrt(diagonal[:-1] * off_diagonal)
    top = linalg.eigvalsh_tridiagonal(*tridiagonal, "i", (index[-1], index[-1]), check_finite=False)
    return top[0] / row_count


def draw_maximum_spacing(rng, n):
    spacings = rng.standard_exponential(n + 1)
    return spacings.max() / spacings.sum()


def draw_cauchy_median(rng, n, size):
    return np.median(rng.standard_cauchy((size, n)), axis=1)


def draw_kde_error(rng, n, size, scale=1, decay=1 / 5):
    bandwidth = scale * n**-decay
    return np.exp(-0.5 * (rng.normal(size=(size, n)) / bandwidth) ** 2).mean(axis=1) / bandwidth - 1


def draw_shorth_midpoint(rng, n):
    x, half = np.sort(rng.normal(size=n)), n // 2
    start = np.argmin(x[half:] - x[:-half])
    return (x[start] + x[start + half]) / 2


def draw_kolmogorov_distance(rng, n):
    return np.abs(np.sort(rng.random(n)) - (np.arange(n) + 0.5) / n).max() + 0.5 / n


def draw_unit_root_error(rng, n):
    steps = rng.normal(size=n)
    walk = steps.cumsum()[:-1]
    return walk @ steps[1:] / (walk @ walk)


def draw_isotonic_error(rng, n):
    x = (np.arange(n) - n // 2) / n
    return optimize.isotonic_regression(4 * x + rng.normal(size=n)).x[n // 2]


def draw_hill_error(rng, n):
    """Hill's estimate of the tail index 1 of a Fréchet sample, from its top n^(2/3) values."""
    k = round(n ** (2 / 3))
    logs = -np.log(np.partition(rng.standard_exponential(n), k)[: k + 1])
    return logs[:k].mean() - logs[k] - 1


def draw_nearest_neighbour_distance(rng, n, size):
    return np.sqrt(np.square(rng.normal(size=(size, 3, n))).sum(axis=1).min(axis=1))


def draw_zero_fraction(rng, n, size):
    walks = np.where(rng.random((size, n)) < 0.5, 1, -1).cumsum(axis=1)
    return (walks == 0).mean(axis=1)


def draw_coupon_count(rng, n):
    return rng.geometric(np.arange(1, n + 1) / n).sum()


def draw_largest_link(rng, n):
    spacings = rng.standard_exponential(n)
    return np.minimum(spacings, np.roll(spacings, 1)).max() / spacings.sum()


def draw_oversmoothed_error(rng, n, size):
    return draw_kde_error(rng, n, size, scale=2, decay=1 / 6)


# The two maxima are drawn from their exact distributions, in constant time.
# name: (draw, exponent, log power, target widths with the log power given and unknown)
DESIGN_PROBLEMS = {
    "uniform maximum": (lambda rng, n, size: rng.beta(1, n, size), -1, 0, (0.026, 0.23)),
    "Cauchy median": (draw_cauchy_median, -0.5, 0, (0.055, 0.27)),
    "maximum spacing": (draw_maximum_spacing, -1, 1, (0.019, 0.08)),
    "KDE at a point": (draw_kde_error, -0.4, 0, (0.055, 0.2)),
    "Gaussian maximum": (
        lambda rng, n, size: -special.ndtri(rng.beta(1, n, size)) - math.sqrt(2 * math.log(n)),
        0,
        -0.5,
        (0.045, 0.23),
    ),
    "top Wishart eigenvalue": (
        lambda rng, n: draw_top_eigenvalue(rng, n, n) - 4,
        -2 / 3,
        0,
        (0.225, 0.38),
    ),
    "n^-1/2 (1 + 3 n^-1/4) Z": (
        lambda rng, n, size: n**-0.5 * (1 + 3 * n**-0.25) * rng.normal(size=size),
        -0.5,
        0,
        (0.076, 0.13),
    ),
}
# Written before any run of them, and never used to tune the method.
HELD_OUT_PROBLEMS = {
    "shorth midpoint": (draw_shorth_midpoint, -1 / 3, 0, (None, None)),
    "Kolmogorov distance": (draw_kolmogorov_distance, -0.5, 0, (None, None)),
    "unit root": (draw_unit_root_error, -1, 0, (None, None)),
    "Pareto(1.5) mean": (lambda rng, n: rng.pareto(1.5, n).mean() - 2, -1 / 3, 0, (None, None)),
    "minimum spacing": (lambda rng, n: np.diff(np.sort(rng.random(n))).min(), -2, 0, (None, None)),
    "isotonic regression": (draw_isotonic_error, -1 / 3, 0, (None, None)),
    "Hill estimator": (draw_hill_error, -1 / 3, 0, (None, None)),
    "nearest neighbour in 3D": (draw_nearest_neighbour_distance, -1 / 3, 0, (None, None)),
    "zeros of a random walk": (draw_zero_fraction, -0.5, 0, (None, None)),
    "Pareto(2) mean": (lambda rng, n: rng.pareto(2, n).mean() - 1, -0.5, 0.5, (None, None)),
}
# Maxima that were not used to design the test of the spread, and a bias that was.
SPREAD_PROBLEMS = {
    "coupon collector": (draw_coupon_count, 1, 1, (None, None)),
    "largest nearest-neighbour link": (draw_largest_link, -1, 1, (None, None)),
    "oversmoothed KDE": (draw_oversmoothed_error, -1 / 3, 0, (None, None)),
}
REPLICATES = {
    "top Wishart eigenvalue": 500,
}
"""The default counts random numbers, and an eigenvalue costs far more than they do."""


def measure_rates(label, problems, seed_count, target_coverage=None):
    covered = {"given": 0, "unknown": 0}
    for name, (draw, exponent, log_power, target_widths) in problems.items():
        started = time.process_time()
        options = {"sizes": SIZES, "log_power": log_power, "replicates": REPLICATES.get(name)}
        given = [montecarlo.estimate_rate(draw, **options, rng=seed) for seed in range(seed_count)]
        yield Row(f"{name}: CPU time", (time.process_time() - started) / seed_count, at_most=3)
        estimates = {"given": given, "unknown": [found.refit(None) for found in given]}
        for (case, runs), target in zip(estimates.items(), target_widths, strict=True):
            low, high = np.array([found.interval for found in runs]).T
            count = np.sum((low <= exponent) & (exponent <= high) & np.isfinite(high - low))
            covered[case] += count
            work = f"{name}, log power {case}: median width (covers {count} of {seed_count})"
            yield Row(work, np.median(high - low), unit="", at_most=target)
    run_count = seed_count * len(problems)
    for case, count in covered.items():
        work = f"{label}, log power {case}: coverage ({count} of {run_count})"
        yield Row(work, count / run_count, unit="", at_least=target_coverage)


def compute_wishart_tail(threshold, rows=4, columns=8):
    """P(top eigenvalue > threshold) far in the tail, as the mean number of eigenvalues above it.

    The joint density is integrated with that eigenvalue outermost. The other three lie below it
    up to a relative error of e^(-threshold/2), so each factor (x - λ) needs no absolute value, and
    E det(x - W) for the 3 × 7 Wishart matrix W is a Laguerre polynomial.
    """
    k = np.arange(rows)
    coefficients = (-1) ** k * special.comb(rows - 1, k) * special.perm(columns - 1, k)
    shapes = (columns - rows + 1) / 2 + rows - 1 - k
    integrals = 2**shapes * special.gamma(shapes) * special.gammaincc(shapes, threshold / 2)
    constant = math.sqrt(math.pi) / 2 ** ((rows + columns - 1) / 2)
    return constant * coefficients @ integrals / (math.gamma(rows / 2) * math.gamma(columns / 2))


def score_wishart(z):
    matrices = z.reshape(-1, 4, 8)
    return np.linalg.eigvalsh(matrices @ matrices.mT)[:, -1]


WISHART_THRESHOLD = optimize.brentq(lambda x: compute_wishart_tail(x) - 1e-12, 50, 150)
# name: (score, dimension, threshold, probability)
RARE_PROBLEMS = {
    "Gaussian sum": (lambda z: z.sum(axis=1), 50, math.sqrt(50) * stats.norm.isf(1e-12), 1e-12),
    "chi-square(50)": (lambda z: (z * z).sum(axis=1), 50, stats.chi2.isf(1e-12, 50), 1e-12),
    "top eigenvalue, Wishart 4 × 8": (score_wishart, 32, WISHART_THRESHOLD, 1e-12),
}


def measure_rare_probabilities(seed_count):
    for name, (score, dimension, threshold, probability) in RARE_PROBLEMS.items():
        options = {"dimension": dimension, "threshold": threshold}
        runs = [
            montecarlo.estimate_rare_probability(score, **options, rng=seed)
            for seed in range(seed_count)
        ]
        error = math.sqrt(np.mean([(found.estimate / probability - 1) ** 2 for found in runs]))
        count = sum(found.interval[0] <= probability <= found.interval[1] for found in runs)
        work = (
            f"{name} at {probability:.2g}: relative RMSE in at most "
            f"{max(found.calls for found in runs):,} calls (covers {count} of {seed_count})"
        )
        yield Row(work, error, unit="", at_most=0.3)


def measure_spiked_boundary(seed_count, row_count=200_000, dimension=100_000):
    """The spike at which the top eigenvalue leaves the bulk tends to √(dimension / row_count)."""
    boundary = math.sqrt(dimension / row_count)

    def exceeds_edge(rng, spike):
        return draw_top_eigenvalue(rng, row_count, dimension, spike) > (1 + boundary) ** 2

    runs = [
        montecarlo.find_threshold(exceeds_edge, 0.5, bracket=(0.1, 3.0), tolerance=0.1, rng=seed)
        for seed in range(seed_count)
    ]
    low, high = np.array([found.interval for found in runs]).T
    count = np.sum((low <= boundary) & (boundary <= high))
    work = f"spiked-covariance boundary: largest relative width (covers {count} of {seed_count})"
    yield Row(work, np.max(high - low) / boundary, unit="", at_most=0.1)


def run_short():
    yield from measure_rates("seven problems", DESIGN_PROBLEMS, 1)
    yield from measure_rare_probabilities(20)
    yield from measure_spiked_boundary(3)


def run_long():
    yield from measure_rates("seven problems", DESIGN_PROBLEMS, 20, target_coverage=133 / 140)
    yield from measure_rates("ten held-out problems", HELD_OUT_PROBLEMS, 20)
    yield from measure_rates("three problems with a small spread", SPREAD_PROBLEMS, 20)
    yield from measure_rare_probabilities(100)
    yield from measure_spiked_boundary(20)
