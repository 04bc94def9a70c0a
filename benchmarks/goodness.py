"""The goodness-of-fit test: draws to refute eight bugs against Wald's bound, and false alarms."""

import itertools
import math
from functools import partial

import numpy as np
from joblib import Parallel, delayed
from scipy import special, stats

from benchmarks.harness import Row
from ratecheck import montecarlo
from tests.testing import samplers

THREADS = 1
ALPHA, SEED_COUNT, FALSE_ALARM_SEED_COUNT = 1e-6, 31, 200
RARE_COUNT, RARE_MASS = 50_000, 1e-3
COVARIANCE = np.array([[1, 0.343], [0.343, 1]])


def _compute_wald_bound(divergence):
    """No test at level ALPHA averages fewer draws, for this Kullback-Leibler divergence."""
    return -math.log(ALPHA) / divergence


def _compute_argsort_divergence(length):
    """Sorted keys must increase strictly at each descent of the permutation."""
    descents = [
        sum(a > b for a, b in itertools.pairwise(permutation))
        for permutation in itertools.permutations(range(length))
    ]
    masses = special.comb(15 + length - np.array(descents), length) / 16**length
    return stats.entropy(masses, np.ones(masses.size))


def _generate_bugs():
    """Each bug's name, sampler, reference and bound on the draws."""
    normal = stats.Normal()
    tail = 2 * special.ndtr(-samplers.ZIGGURAT_CUTOFF)
    yield (
        "ziggurat tail",
        partial(samplers.draw_ziggurat_tail, False),
        normal,
        _compute_wald_bound(stats.entropy([7.9e-3, 1 - 7.9e-3], [tail, 1 - tail])),
    )
    masses = [(1 - RARE_MASS) / 10] * 10 + [RARE_MASS / RARE_COUNT] * RARE_COUNT
    yield (
        "50,000 categories never drawn",
        lambda rng, size: rng.integers(10, size=size),
        dict(enumerate(masses)),
        _compute_wald_bound(-math.log1p(-RARE_MASS)),
    )
    atoms = np.arange(-30, 31)
    rounded = stats.laplace.cdf(atoms + 0.5) - stats.laplace.cdf(atoms - 0.5)
    yield (
        "rounded Laplace",
        partial(samplers.draw_discrete_laplace, False),
        stats.dlaplace(1),
        _compute_wald_bound(stats.entropy(rounded, stats.dlaplace.pmf(atoms, 1))),
    )
    yield (
        "permutations by argsort of 4-bit keys",
        partial(samplers.draw_argsort_permutation, False),
        samplers.build_uniform_mapping(itertools.permutations(range(5))),
        _compute_wald_bound(_compute_argsort_divergence(5)),
    )
    factor = np.linalg.cholesky(COVARIANCE)
    yield (
        "transposed Cholesky factor",
        partial(samplers.draw_cholesky, False, covariance=COVARIANCE),
        stats.multivariate_normal(cov=COVARIANCE),
        _compute_wald_bound(np.trace(np.linalg.solve(COVARIANCE, factor.T @ factor)) / 2 - 1),
    )
    student = stats.t(30)
    yield (
        "t(30) for a normal",
        lambda rng, size: rng.standard_t(30, size),
        normal,
        _compute_wald_bound((math.log(2 * math.pi) + student.var()) / 2 - student.entropy()),
    )
    yield (
        "mean 0.02 for 0",
        lambda rng, size: rng.normal(0.02, size=size),
        normal,
        _compute_wald_bound(0.02**2 / 2),
    )
    # The divergence is infinite, so the bound is the median index of the first negative value.
    yield (
        "negative with probability 1e-4",
        lambda rng, size: rng.exponential(size=size) * np.where(rng.random(size) < 1e-4, -1, 1),
        stats.expon(),
        math.log(2) / 1e-4,
    )


def _count_draws(draw, reference, tolerance, verdict):
    """The draws of each seed, or infinity where the verdict is not the expected one."""
    results = (
        montecarlo.same_distribution(draw, reference, tolerance=tolerance, alpha=ALPHA, rng=seed)
        for seed in range(SEED_COUNT)
    )
    return [r.evidence["replicates"] if r.verdict == verdict else math.inf for r in results]


def _is_rejected(name, is_fixed, seed):
    try:
        samplers.GALLERY[name](is_fixed, rng=seed)
    except AssertionError:
        return True
    return False


def run_short():
    for name, draw, reference, bound in _generate_bugs():
        median = np.median(_count_draws(draw, reference, 1e-6, "refuted"))
        work = f"{name}: median draws to refute ({median:,.0f}) / Wald's bound ({bound:,.0f})"
        yield Row(work, median / bound, unit="×", at_most=4.5 if "permutations" in name else 3.5)
    counts = _count_draws(
        lambda rng, size: rng.normal(size=size), stats.Normal(), 0.01, "supported"
    )
    work = "a correct sampler at tolerance 0.01"
    yield Row(f"{work}: median draws to pass", np.median(counts), unit="", at_most=170_000)
    yield Row(f"{work}: most draws in {SEED_COUNT} seeds", max(counts), unit="")


def run_long():
    names = list(samplers.GALLERY)
    caught = sum(_is_rejected(name, False, 0) for name in names)
    yield Row(f"{len(names)} sampler bugs: caught", caught, unit="", at_least=len(names))
    calls = (
        delayed(_is_rejected)(names[seed % len(names)], True, seed)
        for seed in range(FALSE_ALARM_SEED_COUNT)
    )
    work = f"their fixes, in rotation: false alarms in {FALSE_ALARM_SEED_COUNT} seeds"
    yield Row(work, sum(Parallel(n_jobs=-1)(calls)), unit="", at_most=0)
