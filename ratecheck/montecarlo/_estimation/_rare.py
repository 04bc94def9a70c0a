"""Estimate a probability far below the reach of plain simulation, or refute a bound on it."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from ratecheck.claims import Result, Verdict
from ratecheck.montecarlo._estimation._splitting import Score, SplittingSampler
from ratecheck.montecarlo._replicates import Values
from ratecheck.montecarlo._sequential import BettingTest
from ratecheck.montecarlo._streams import allot, stream
from ratecheck.runtime.arguments import require_integer, require_real
from ratecheck.runtime.generators import Seed, make_generator

_RUN_COUNT = 10
_MIN_CHAIN_COUNT, _MAX_CHAIN_COUNT = 10, 100
_TEST_CHAIN_COUNT = 30


@dataclass(frozen=True, repr=False)
class ProbabilityEstimate:
    """An unbiased `estimate` with an approximate 95% `interval`, from `calls` scored rows.

    If no run reached the threshold, `estimate` is 0 and `interval` ends at the probability of the
    highest level that was reached.
    """

    estimate: float
    interval: tuple[float, float]
    standard_error: float
    calls: int

    def __repr__(self) -> str:
        return (
            f"probability {self.estimate:.3g}, approximate 95% interval "
            f"[{self.interval[0]:.3g}, {self.interval[1]:.3g}], in {self.calls:,} calls"
        )


def estimate_rare_probability(
    score: Score, *, dimension: int, threshold: float, calls: int = 100_000, rng: Seed = None
) -> ProbabilityEstimate:
    """Estimate P(score(Z) > `threshold`) for Z standard normal, by multilevel splitting.

    `score` maps an array of shape (rows, `dimension`) to one number a row, and should increase
    towards the event. About `calls` rows are scored, or more if the levels are too many for that.
    The interval is from the spread of independent runs. It is too low if they all miss a part of
    the event that the score does not increase towards.
    """
    calls = require_integer("calls", calls, least=1)
    splitting = SplittingSampler(
        score, dimension, threshold, stream("rare") if rng is None else make_generator(rng)
    )
    total = max(
        (calls - splitting.call_count) // splitting.count_calls(1), _RUN_COUNT * _MIN_CHAIN_COUNT
    )
    batch_count = math.ceil(total / (_RUN_COUNT * _MAX_CHAIN_COUNT))  # Bounds the memory.
    chain_count = total // (_RUN_COUNT * batch_count)
    runs = np.hstack([splitting.sample_runs(_RUN_COUNT, chain_count) for _ in range(batch_count)])
    return _combine_runs(runs, splitting.call_count)


def refute_tail_bound(
    score: Score,
    *,
    dimension: int,
    threshold: float,
    at_most: float,
    alpha: float | None = None,
    max_calls: int = 2_000_000,
    rng: Seed = None,
) -> Result:
    """Try to refute P(score(Z) > `threshold`) ≤ `at_most`; see `estimate_rare_probability`.

    Splitting runs are nonnegative and unbiased, so a betting test on them has level `alpha`
    exactly. Splitting can miss a part of the event, so the only other verdict is "inconclusive".
    """
    at_most = require_real("at_most", at_most, 0, 1)
    max_calls = require_integer("max_calls", max_calls, least=1)
    alpha, rng = allot(alpha, rng)
    splitting = SplittingSampler(score, dimension, threshold, rng)
    test = BettingTest(at_most, alpha, low=0, high=1, resolution=0.25)
    batches = []
    while True:
        batches.append(splitting.sample_runs(_RUN_COUNT, _TEST_CHAIN_COUNT))
        test.update(batches[-1][-1])
        found = _combine_runs(np.hstack(batches), splitting.call_count)
        is_futile = found.estimate + 3 * found.standard_error < at_most
        if test.rejected or is_futile or found.calls >= max_calls:
            break
    verdict, conclusion = Verdict.REFUTED, f"rejected at level {alpha:.2g}"
    if not test.rejected:
        reason = "splitting cannot confirm an upper bound" if is_futile else "raise max_calls"
        verdict, conclusion = Verdict.INCONCLUSIVE, f"not rejected; {reason}"
    return Result(
        verdict,
        f"{found}; the bound {at_most:.3g} is {conclusion}",
        evidence={**vars(found), "alpha": alpha, "severity": found.estimate / at_most - 1},
    )


def _combine_runs(runs: Values, calls: int) -> ProbabilityEstimate:
    """A t interval on the log scale, since the runs' estimates are skewed to the right."""
    reached = runs[runs.any(axis=1)]
    if not reached.size:  # The score was constant, so the runs were plain simulation.
        return ProbabilityEstimate(0.0, (0.0, min(1.0, 4 / calls)), 0.0, calls)
    mean, run_count = float(reached[-1].mean()), runs.shape[1]
    relative_error = math.sqrt(_estimate_relative_variance(reached) / run_count)
    factor = math.exp(stdtrit(run_count - 1, 0.975) * relative_error)
    upper = min(mean * factor, 1.0)
    if not runs[-1].any():
        return ProbabilityEstimate(0.0, (0.0, upper), 0.0, calls)
    return ProbabilityEstimate(mean, (mean / factor, upper), mean * relative_error, calls)


def _estimate_relative_variance(runs: Values) -> float:
    """The variance of one run's last estimate, divided by its squared mean.

    A few skewed runs usually miss their upper tail, so their sample variance is too low exactly
    when their mean is. Each level's conditional fraction is nearly symmetric, and a product of
    independent fractions has 1 + v = Π(1 + v_level). That omits the correlation between levels, so
    the larger of the two estimates is used.
    """

    def compute_relative_variance(values: Values) -> float:
        return float((values / values.mean()).var(ddof=1)) if values.size > 1 else 0.0

    previous = np.vstack([np.ones(runs.shape[1]), runs[:-1]])
    product = math.prod(
        1 + compute_relative_variance(after[before > 0] / before[before > 0])
        for before, after in zip(previous, runs, strict=True)
    )
    return max(product - 1, compute_relative_variance(runs[-1]))
