"""Draw replicates from a user's function, in order and in growing batches."""

import inspect
import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ratecheck.errors import InputError, ReplicateError
from ratecheck.montecarlo._independence import IndependenceTest
from ratecheck.runtime.arguments import require_integer

type Draw = Callable[..., Any]
type Values = NDArray[np.float64]

_MAX_BATCH_SIZE = 1 << 16
_MAX_INDEPENDENCE_SAMPLES = 2048


class Replicates:
    """The values of `draw(rng, *arguments)`, or many at once if `draw` has a parameter `size`.

    Each replicate has the given `shape`, which is a scalar by default.
    """

    def __init__(
        self, draw: Draw, rng: np.random.Generator, *arguments: Any, shape: tuple[int, ...] = ()
    ) -> None:
        if not callable(draw):
            raise InputError(f"a simulation must be a function of rng, got {draw!r:.60}")
        self._draw, self._shape = draw, shape
        self._arguments = (rng, *arguments)
        self.is_vectorised = (
            "size" in list(inspect.signature(draw).parameters)[1 + len(arguments) :]
        )
        self.count = 0
        self._rng, self._unused = rng, _format_state(rng)
        self._distinct: set[float] = set()
        self._independence = IndependenceTest()

    def require_randomness(self) -> None:
        """One value repeated is no sample, as when a simulation sets a global seed of its own."""
        if len(self._distinct) == 1 and _format_state(self._rng) == self._unused:
            raise ReplicateError(
                "the simulation never draws from `rng` and always gives the same value, so its "
                "replicates are not independent; draw from `rng`, and set no seed"
            )
        self._test_independence_while(lambda: self._independence.suggests_dependence)

    def require_independence(self) -> None:
        """Call before a refutation, which can need fewer replicates than detecting dependence."""
        self._test_independence_while(lambda: not self._independence.excludes_strong_dependence)

    def _test_independence_while(self, is_undecided: Callable[[], bool]) -> None:
        while self.is_vectorised and self.count < _MAX_INDEPENDENCE_SAMPLES and is_undecided():
            self.take(16)

    def take(self, size: int) -> Values:
        """The next `size` replicates."""
        if not self.is_vectorised:
            return np.array([self._call_draw(()) for _ in range(size)])
        values = self._call_draw((size,), size=size)
        self._independence.update(values.reshape(size, -1).sum(axis=1))
        if (test := self._independence).rejected:
            raise ReplicateError(
                "the replicates in a batch are dependent: consecutive differences between batches "
                f"have the same sign in {test.agreement_count:,} of {test.comparison_count:,} "
                "cases, expected half. Return `size` independent replicates, such as one value "
                "from each of `size` separate Markov chains"
            )
        return values

    def iterate_batches(
        self,
        max_samples: int | None,
        *,
        first: int = 1,
        predict_remaining_count: Callable[[], float] = lambda: math.inf,
    ) -> Iterator[Values]:
        """Batches that each add an eighth, or end where the test is predicted to be decided."""
        if max_samples is None:
            max_samples = 10_000_000 if self.is_vectorised else 1_000_000
        max_samples = require_integer("max_samples", max_samples, least=1)
        smallest = 16 if self.is_vectorised else 1
        largest = max(_MAX_BATCH_SIZE // math.prod(self._shape), smallest)
        while self.count < max_samples:
            size = max(self.count // 8, smallest)
            # A vectorised draw would otherwise follow this batch with a mostly needless one.
            if (remaining := predict_remaining_count()) < size + smallest - 1:
                size = math.ceil(remaining)
            size = max(size, smallest, first - self.count)
            yield self.take(min(size, largest, max_samples - self.count))

    def _call_draw(self, batch_shape: tuple[int, ...], **size: int) -> Values:
        try:
            drawn = self._draw(*self._arguments, **size)
            values = np.asarray(drawn, dtype=float)
        except ReplicateError:
            raise
        except Exception as error:
            problem = f"{type(error).__name__}: {error}"
            raise ReplicateError(f"replicate {self.count + 1} raised {problem}") from error
        if values.shape != (*batch_shape, *self._shape):
            expected = f"`size` = {size['size']} replicates at once" if size else "one number"
            if self._shape:
                expected = f"an array of shape {(*batch_shape, *self._shape)}"
            raise ReplicateError(f"the simulation must return {expected}, got shape {values.shape}")
        if not (np.isfinite(values).all() if values.ndim else math.isfinite(values)):
            index = int(np.argwhere(~np.isfinite(values))[0, 0]) if size else 0
            value = values[index] if size else drawn
            raise ReplicateError(f"replicate {self.count + index + 1} gave {value}")
        self.count += math.prod(batch_shape)
        if len(self._distinct) < 2:
            sums = values.reshape(math.prod(batch_shape), -1).sum(axis=1)
            self._distinct |= {float(sums.min()), float(sums.max())}
        # The simulation may overwrite its output buffer on the next call.
        return values.copy()


def _format_state(rng: np.random.Generator) -> str:
    """What changes when a generator is drawn from or spawns another."""
    return f"{rng.bit_generator.state} {rng.bit_generator.seed_seq}"
