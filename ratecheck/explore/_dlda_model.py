"""The rules of distributed LDA by name, and their simulated accuracy at a point of a grid."""

import math
from typing import Any

from ratecheck import dlda, montecarlo

RULES: dict[str, dict[str, Any]] = {
    "centralized": {"method": "centralized", "correct_bias": False},
    "one-shot": {"method": "one-shot", "correct_bias": False},
    "two-round": {"method": "two-round", "correct_bias": False},
    "one-shot corrected": {"method": "one-shot", "correct_bias": True},
    "two-round corrected": {"method": "two-round", "correct_bias": True},
}
Z_95 = 1.96
_MIN_REPLICATE_WORK = 100
"""What a simulation costs a replicate at the least, counted in machines."""


def choose_replicate_count(work: float, k: float) -> int:
    """How many replicates draw about `work` machines in all, or 0 if even a few cost more."""
    return min(max(int(work / k), 10), 4000) if 4 * max(k, _MIN_REPLICATE_WORK) <= work else 0


def estimate_accuracy(rule: str, replicates: int, seed: int, **point: float) -> tuple[float, float]:
    """The mean accuracy and its standard error, on a stream that belongs to this point."""
    rng = montecarlo.keyed_generator(seed, rule, sorted(point.items()))
    design: dict[str, Any] = point | {name: int(point[name]) for name in "npk"}
    draws = dlda.simulate_accuracy(**RULES[rule], **design, replicates=replicates, rng=rng)
    return float(draws.mean()), float(draws.std(ddof=1)) / math.sqrt(replicates)
