"""Replicates of a simulation at several sizes n, and the extension of those sizes upwards."""

import math
import timeit
from collections.abc import Callable, Sequence

import numpy as np

from ratecheck.claims import Plot, Series
from ratecheck.errors import InputError
from ratecheck.montecarlo._replicates import Draw, Replicates, Values
from ratecheck.montecarlo._streams import WordCounter
from ratecheck.runtime.arguments import require_integer

_MAX_EXTRA_SIZES = 3
_MAX_COST = np.array([1 << 16, 0.02])
"""The random words and the seconds that a replicate may take at a size that was not given.

The words, about a millisecond's worth, decide alike on every machine. The time limit binds only a
simulation whose work is far above its random numbers, and which could otherwise hang.
"""
_PROBE_SIZE = 4
_MAX_COSTLY_SAMPLES = 10_000
_MAX_EXTENDED_BATCH = 128
"""Bounds the memory of a simulation that allocates a `size` × n array."""


def parse_sizes(sizes: Sequence[int]) -> list[int]:
    distinct = sorted({require_integer("each of sizes", n, least=2) for n in sizes})
    if len(distinct) < 2:
        raise InputError(f"sizes must hold at least two different sizes, got {list(sizes)}")
    return distinct


class SizedSample:
    """A statistic of the draws at each size. Values are cached, so comparisons share them."""

    def __init__(
        self,
        draw: Draw,
        statistic: Callable[[Values, int], Values],
        sizes: Sequence[int],
        max_size: int | None,
        rng: np.random.Generator,
    ) -> None:
        self.sizes = parse_sizes(sizes)
        self.first, self.last = self.sizes[0], self.sizes[-1]
        self.middle = self.sizes[(len(self.sizes) - 1) // 2]
        self.max_size = (
            None if max_size is None else require_integer("max_size", max_size, least=self.last)
        )
        self.is_truncated = False
        """Whether cost or a failure of the simulation ended `extend` early."""
        self._draw, self._statistic, self._rng = draw, statistic, rng
        self._replicates: dict[int, Replicates] = {}
        self._values: dict[int, list[float]] = {}

    def take(self, n: int, count: int) -> Values:
        """`count` new values at size n."""
        if n not in self._replicates:
            self._replicates[n], self._values[n] = Replicates(self._draw, self._rng, n), []
        step = count if n <= self.last else _MAX_EXTENDED_BATCH
        batches = [self._replicates[n].take(min(step, count - i)) for i in range(0, count, step)]
        values = self._statistic(np.concatenate(batches), n)
        self._values[n].extend(values.tolist())
        return values

    def get_count(self, n: int) -> int:
        return len(self._values.get(n, ()))

    def get_values(self, n: int, start: int, stop: int) -> Values:
        """The values at size n with indices in [start, stop). Missing ones are drawn."""
        if stop > self.get_count(n):
            self.take(n, stop - self.get_count(n))
        return np.array(self._values[n][start:stop])

    def extend(self) -> None:
        """Append larger sizes: up to `max_size`, or by default while a replicate stays cheap."""
        factor = min(max(round(self.sizes[-1] / self.sizes[-2]), 2), 10)
        if self.max_size is not None:
            while self.sizes[-1] < self.max_size:
                self.sizes.append(min(factor * self.sizes[-1], self.max_size))
            return
        previous, current = map(self._measure_cost, self.sizes[-2:])
        for _ in range(_MAX_EXTRA_SIZES):
            exponents = np.log(current / previous) / math.log(self.sizes[-1] / self.sizes[-2])
            if np.any(current * factor ** exponents.clip(1, 3) > _MAX_COST):
                break
            try:
                previous, current = current, self._measure_cost(factor * self.sizes[-1])
            except Exception:  # The user's functions need not accept a size that was not given.
                break
            self.sizes.append(factor * self.sizes[-1])
        else:
            return
        self.is_truncated = True

    def cap_samples(self, max_samples: int) -> int:
        return min(max_samples, _MAX_COSTLY_SAMPLES) if self.is_truncated else max_samples

    def require_randomness(self) -> None:
        for replicates in self._replicates.values():
            replicates.require_randomness()

    def require_independence(self, *sizes: int) -> None:
        for n in sizes:
            self._replicates[n].require_independence()

    def build_plot(self, y_label: str, min_count: int = 12) -> Plot:
        samples = [self.get_values(n, 0, max(self.get_count(n), min_count)) for n in self.sizes]
        quartiles = [np.quantile(values, [0.25, 0.5, 0.75]) for values in samples]
        low, median, high = np.transpose(quartiles).tolist()
        series = Series("median and quartiles", self.sizes, median, low, high, "points")
        return Plot(f"{y_label} against n", "n", y_label, [series], log_x=True, log_y=min(low) > 0)

    def _measure_cost(self, n: int) -> Values:
        """The random words and seconds of one replicate. A minimum time is insensitive to load."""
        counter = WordCounter(n)
        probe = Replicates(self._draw, counter.rng, n)
        times = timeit.repeat(
            lambda: self._statistic(probe.take(_PROBE_SIZE), n), repeat=3, number=1
        )
        return np.array([1 + counter.word_count / probe.count, min(times) / _PROBE_SIZE])
