"""Draw numbers, arrays and hashable outcomes, and encode each as a row of floats."""

import functools
import math
import numbers
from collections.abc import Callable, Hashable, Iterator, Sequence, Sized
from typing import Any

import numpy as np

from ratecheck.errors import ReplicateError
from ratecheck.montecarlo._goodness._rounding import ApproximateIndex
from ratecheck.montecarlo._replicates import Draw, Replicates, Values

type Encoder = Callable[[Sequence[Any]], Values]
"""Maps n outcomes to an array of n rows."""


def is_vectorised(draw: Draw, argument_count: int = 0) -> bool:
    """Whether `draw` has a parameter `size`, after `rng` and `argument_count` others."""
    return Replicates(draw, np.random.default_rng(0), *[None] * argument_count).is_vectorised


class OutcomeReplicates:
    """`Replicates` of any outcome. Its guards see the first column of each encoded row."""

    def __init__(self, draw: Draw, rng: np.random.Generator, encode: Encoder) -> None:
        self._rows: list[Values] = []
        has_size = is_vectorised(draw)

        @functools.wraps(draw)
        def draw_first_column(rng: np.random.Generator, **size: int) -> Any:
            drawn = draw(rng, **size)
            if has_size and not (isinstance(drawn, Sized) and len(drawn) == size["size"]):
                raise ReplicateError(
                    f"the simulation must return `size` = {size['size']} replicates at once, "
                    f"got {drawn!r:.60}"
                )
            rows = encode(drawn if has_size else [drawn])
            self._rows.append(rows)
            return rows[:, 0] if has_size else rows[0, 0]

        self.replicates = Replicates(draw_first_column, rng)

    def take(self, size: int) -> Values:
        self.replicates.take(size)
        return self._pop_rows()

    def iterate_batches(self, max_samples: int | None) -> Iterator[Values]:
        for _ in self.replicates.iterate_batches(max_samples, first=32):
            yield self._pop_rows()

    def _pop_rows(self) -> Values:
        rows = np.concatenate(self._rows)
        self._rows.clear()
        return rows


def convert_to_floats(outcomes: Sequence[Any]) -> Values | None:
    """The outcomes as a new array, or None unless they are real numbers or arrays of one shape."""
    try:
        array = np.asarray(outcomes)
    except ValueError:
        return None
    if array.dtype.kind in "biuf" or (
        array.dtype.kind == "O" and all(isinstance(item, numbers.Number) for item in array.flat)
    ):
        return array.astype(float)
    return None


def encode_arrays(shape: tuple[int, ...], outcomes: Sequence[Any]) -> Values:
    array = convert_to_floats(outcomes)
    if array is None or array.shape[1:] != shape:
        expected = f"a numeric array of shape {shape}" if shape else "one number"
        raise ReplicateError(
            f"each replicate must be {expected}, like the reference; got {outcomes!r:.80}"
        )
    if not (is_finite := np.isfinite(array)).all():
        raise ReplicateError(f"a replicate gave {array[~is_finite][0]}")
    return array.reshape(len(array), math.prod(shape))


class CategoryEncoder:
    """Encodes each distinct outcome as a code: its index in `outcomes`, up to rounding.

    Other outcomes get random negative codes. Codes in order of appearance would depend on the data,
    and would make independent replicates look dependent.
    """

    def __init__(self, rng: np.random.Generator, outcomes: Sequence[Hashable] = ()) -> None:
        self._rng, self._outcomes = rng, outcomes
        self._codes = {outcome: float(index) for index, outcome in enumerate(outcomes)}

    @functools.cached_property
    def _approximate_index(self) -> ApproximateIndex:
        return ApproximateIndex(self._outcomes)

    def __call__(self, outcomes: Sequence[Any]) -> Values:
        items = outcomes.tolist() if isinstance(outcomes, np.ndarray) else outcomes
        return np.array([self._get_code(_convert_to_key(item)) for item in items])[:, None]

    def decode(self, code: float) -> Hashable:
        return next(outcome for outcome, other in self._codes.items() if other == code)

    def _get_code(self, outcome: Hashable) -> float:
        if (code := self._codes.get(outcome)) is None:
            if outcome != outcome:
                raise ReplicateError(f"a replicate gave {outcome}")
            index = self._approximate_index.find_index(outcome) if self._outcomes else None
            code = self._codes[outcome] = self._rng.random() - 1 if index is None else float(index)
        return code


def _convert_to_key(outcome: Any) -> Any:
    if isinstance(outcome, np.ndarray | np.generic):
        outcome = outcome.tolist()
    if isinstance(outcome, list):
        is_nested = bool(outcome) and isinstance(outcome[0], list | np.ndarray)
        return tuple(map(_convert_to_key, outcome) if is_nested else outcome)
    return frozenset(outcome) if isinstance(outcome, set) else outcome
