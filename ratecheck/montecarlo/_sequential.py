"""Tests of "the mean is at most m" that stay valid however often they are looked at."""

import math
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from ratecheck.montecarlo._replicates import Values


class SequentialTest(Protocol):
    """Gathers evidence against "the mean is at most `limit`". A rejection is final."""

    rejected: bool

    def update(self, values: Values) -> None: ...

    def predict_remaining_count(self) -> float:
        """How many more values a rejection may take: infinite if no earlier look is useful."""


class BettingTest:
    """Exact for values of at least `low`. `high` only selects the bets, and may be infinite.

    Under the hypothesis, the wealth Π(1 + λ(Xᵢ - m)) of a bet λ ≤ 1/(m - low) is a nonnegative
    supermartingale, and so is a weighted mean over bets. By Ville's inequality it ever reaches
    1/level with probability at most `level`. The bets span those that are best for gaps down to
    `resolution`/4 (Waudby-Smith and Ramdas 2024, JRSS B 86, 1-27). The largest has half the weight,
    since it is best for every distribution whose variance is below gap · (m - low).
    """

    def __init__(
        self, limit: float, level: float, *, low: float, high: float, resolution: float
    ) -> None:
        self.rejected = limit < low
        self._limit, self._room, self._goal = limit, limit - low, -math.log(level)
        span = high - limit if math.isfinite(high) else 16 * self._room
        halvings = math.ceil(math.log2(4 * max(span, resolution) / resolution))
        self._stakes = np.array([0.99, 0.8, *0.5 ** np.arange(1, halvings + 1)])
        weights = np.array([*[1] * (halvings - 1), 0.5, 0.25])  # The last two are for smaller gaps.
        self._log_wealth = np.log([0.5, *weights / (2 * weights.sum())])
        self._log_prior, self._count = self._log_wealth.copy(), 0

    def update(self, values: Values) -> None:
        if self.rejected or self._room <= 0:
            self.rejected |= bool(values.max() > self._limit)
            return
        returns = (values - self._limit) / self._room
        self._log_wealth += np.log1p(np.outer(self._stakes, returns)).sum(axis=1)
        self._count += values.size
        self.rejected = bool(np.logaddexp.reduce(self._log_wealth) >= self._goal)

    def predict_remaining_count(self) -> float:
        """Until the leading bet alone reaches the goal, at its mean growth so far."""
        leader = self._log_wealth.argmax()
        if (log_growth := self._log_wealth[leader] - self._log_prior[leader]) <= 0:
            return math.inf
        return float((self._goal - self._log_wealth[leader]) * self._count / log_growth)


class Moments:
    """Running mean, variance and kurtosis. Powers are taken about the first batch's mean."""

    def __init__(self) -> None:
        self.count = 0
        self.least, self.most = math.inf, -math.inf
        self._origin, self._unit = 0.0, 1.0
        self._sums = np.zeros(4)

    def update(self, values: Values) -> None:
        if not self.count:
            self._origin = float(values.mean())
            self._unit = float(np.ptp(values)) or abs(self._origin) or 1.0
        self.count += values.size
        self.least, self.most = min(self.least, values.min()), max(self.most, values.max())
        offsets = (values - self._origin) / self._unit
        squares = offsets * offsets
        self._sums += np.array([offsets.sum(), squares.sum(), squares @ offsets, squares @ squares])

    @property
    def mean(self) -> float:
        return float(self._origin + self._unit * self._sums[0] / self.count)

    @property
    def standard_error(self) -> float:
        first, second = self._sums[:2] / self.count
        return self._unit * math.sqrt(max(second - first**2, 0) / self.count)

    @property
    def effective_count(self) -> float:
        """count / kurtosis: about how many replicates the variance really rests on."""
        if self.least == self.most:
            return 0.0
        m1, m2, m3, m4 = self._sums / self.count
        return float(
            self.count * (m2 - m1**2) ** 2 / (m4 - 4 * m3 * m1 + 6 * m2 * m1**2 - 3 * m1**4)
        )


@dataclass(frozen=True)
class SampleRequirement:
    """When a sample's variance and range may be used in place of the true ones."""

    min_count: int = 100
    min_effective_count: int = 20
    sufficient_count: float = math.inf
    """From this count on, `min_effective_count` is waived."""
    sufficient_constant_count: float = math.inf
    """The same, for a constant sample only."""

    def is_met(self, moments: Moments) -> bool:
        if moments.count >= self.sufficient_count:
            return True
        if moments.least == moments.most:
            return moments.count >= self.sufficient_constant_count
        return (
            moments.count >= self.min_count and moments.effective_count >= self.min_effective_count
        )


class ApproximateTest:
    """For unbounded values, where no exact test of a mean exists (Bahadur and Savage 1956).

    This is Bernstein's inequality with the observed variance and range in place of the true ones,
    at level/(j(j+1)) on the j-th look. It looks only at samples that meet `requirement`.

    The hypothesis is E[sign·X] ≤ limit. The caller updates `moments` of X, which tests can share.
    """

    def __init__(
        self,
        limit: float,
        level: float,
        requirement: SampleRequirement,
        moments: Moments,
        sign: int,
    ) -> None:
        self.rejected = False
        self._limit, self._level, self._looks = limit, level, 0
        self._requirement, self._moments, self._sign = requirement, moments, sign

    def update(self, values: Values) -> None:
        seen = self._moments
        if not self.rejected and self._requirement.is_met(seen):
            self._looks += 1
            surprise = compute_log_threshold(self._level, self._looks)
            margin = seen.standard_error * math.sqrt(2 * surprise)
            margin += (seen.most - seen.least) * surprise / (3 * seen.count)
            rounding = 8 * math.ulp(self._limit)
            self.rejected = bool(self._sign * seen.mean - self._limit > margin + rounding)

    def predict_remaining_count(self) -> float:
        """Each look spends part of the level, so none is added."""
        return math.inf


def compute_log_threshold(level: float, look: int) -> float:
    """log(1/level) of the j-th look, when each gets level/(j(j+1)) so that all sum to `level`."""
    return math.log(look * (look + 1)) - math.log(level)
