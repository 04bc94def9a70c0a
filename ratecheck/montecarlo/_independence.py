"""Detect dependence between the replicates that a vectorised simulation returns in one batch."""

import math

import numpy as np
from numpy.typing import NDArray

_FALSE_ALARM_LEVEL = 1e-9
_MAX_PAIRS_PER_BATCH = 8192


class IndependenceTest:
    """A runs test on paired differences, exact at any stopping time and for any distribution.

    Each batch is paired, in order, with the unpaired values of the previous one. For i.i.d. values
    the signs of the nonzero differences are independent and uniform, so consecutive signs agree
    with probability 1/2. Serial correlation, or a random effect that a batch shares, changes that
    probability. The likelihood ratio under a uniform prior on it is a martingale, and Ville's
    inequality bounds the false-alarm probability (Robbins 1970, Ann. Math. Statist. 41, 1397-1409).
    """

    def __init__(self) -> None:
        self.rejected = False
        self._log_ratio = 0.0
        self.agreement_count = self.comparison_count = 0
        self._unpaired: NDArray[np.float64] = np.empty(0)

    def update(self, values: NDArray[np.float64]) -> None:
        pair_count = min(self._unpaired.size, values.size)
        previous, current = self._unpaired[:pair_count], values[:pair_count]
        self._unpaired = values[pair_count:][:_MAX_PAIRS_PER_BATCH].copy()
        signs = (previous < current)[previous != current]
        if signs.size < 2:
            return
        self.agreement_count += int(np.count_nonzero(signs[1:] == signs[:-1]))
        self.comparison_count += signs.size - 1
        k, n = self.agreement_count, self.comparison_count
        log_beta = math.lgamma(k + 1) + math.lgamma(n - k + 1) - math.lgamma(n + 2)
        self._log_ratio = log_beta + n * math.log(2)
        self.rejected |= self._log_ratio >= -math.log(_FALSE_ALARM_LEVEL)

    @property
    def suggests_dependence(self) -> bool:
        return self._log_ratio >= math.log(20)

    @property
    def excludes_strong_dependence(self) -> bool:
        """Whether the likelihood ratio of agreement probability 1/2 to 0.7 has reached 1e6."""
        k, n = self.agreement_count, self.comparison_count
        return k * math.log(0.5 / 0.7) + (n - k) * math.log(0.5 / 0.3) >= math.log(1e6)
