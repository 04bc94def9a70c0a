"""The sequential test behind a pass: it rules out an excess of small values in a uniform sample."""

import functools
import math

import numpy as np
from numpy.typing import NDArray

from ratecheck.montecarlo._decision import Plan
from ratecheck.montecarlo._replicates import Values

_CUTS_PER_TOLERANCE = 128
_MAX_CUT_COUNT = 1 << 18


def transform_arcsine(probabilities: Values) -> Values:
    """asin √p: the scale on which a frequency has the same variance at every p."""
    return np.asarray(np.arcsin(np.sqrt(np.clip(probabilities, 0, 1))))


class EquivalenceTest:
    """Rejects "asin √P(U ≤ t) ≥ asin √t + tolerance for some t", at level 1 - power.

    Such a t lies between two cuts of a grid, so the probability below the upper cut is at least
    one tolerance beyond the lower cut. Each cut has a Bernoulli likelihood ratio test of that, and
    all must reject: an intersection-union test, which needs no union bound (Berger 1982).
    """

    def __init__(self, plan: Plan) -> None:
        self._tolerance, self._threshold = plan.tolerance, -math.log(plan.miss_probability)
        cut_count = math.ceil(math.pi / 2 * _CUTS_PER_TOLERANCE / plan.tolerance)
        self._spacing = math.pi / 2 / min(cut_count, _MAX_CUT_COUNT)
        self._counts = np.zeros(min(cut_count, _MAX_CUT_COUNT), dtype=np.int64)
        self._is_cut_rejected: NDArray[np.bool] | bool = False
        self._count = 0
        self.rejected = False

    def update(self, uniforms: Values) -> None:
        if self.rejected or self._spacing >= self._tolerance:
            return
        indices = np.ceil(transform_arcsine(uniforms) / self._spacing).astype(np.intp) - 1
        np.add.at(self._counts, indices.clip(0, self._counts.size - 1), 1)
        self._count += uniforms.size
        # The first cut cannot reject before about threshold/tolerance² values.
        if 4 * self._count * self._tolerance**2 < self._threshold:
            return
        below, above = _compute_log_ratios(self._spacing, self._tolerance)
        counts = self._counts[: below.size].cumsum()
        log_ratios = counts * below + (self._count - counts) * above
        self._is_cut_rejected = (log_ratios >= self._threshold) | self._is_cut_rejected
        self.rejected = bool(np.all(self._is_cut_rejected))


@functools.lru_cache(maxsize=4)
def _compute_log_ratios(spacing: float, tolerance: float) -> tuple[Values, Values]:
    """The log likelihood ratio of a value below each cut, and of one above it."""
    lower_cuts = np.arange(0, math.pi / 2 - tolerance, spacing)
    uniform, violating = lower_cuts + spacing, np.minimum(lower_cuts + tolerance, math.pi / 2)
    return (
        2 * np.log(np.sin(uniform) / np.sin(violating)),
        2 * np.log(np.cos(uniform) / np.cos(violating)),
    )
