"""One number, the level, that moves all constants in the direction that weakens the statement."""

import functools
import itertools
import math
from collections.abc import Callable, Sequence
from fractions import Fraction

from flint import fmpq

from ratecheck.evaluation import to_fraction
from ratecheck.expressions import Domain, variable
from ratecheck.prove.constants._values import find_short_decimal, find_simplest_fraction
from ratecheck.prove.counterexamples import ExactPoint, build_parametrizations, compute_value
from ratecheck.runtime.budget import Budget

type Predicate = Callable[[ExactPoint], bool]
"""Whether the statement holds at some points, for given values of the constants."""

MIN_LEVEL, MAX_LEVEL = -32.0, 32.0
RESOLUTION = 2**-10
_MIN_GROWTH = 4 * RESOLUTION
# The increments of a logarithm have the ratio 1, and those of a convergent power at most 1/2.
_MIN_INCREMENT_RATIO = 0.72
_MAX_DIRECTION_CHOICES = 16
_MAX_UNROUNDED = 1000
_ROUNDING_OFFSETS = (0, 0.01, 0.1, 0.3, 0.6)


class ConstantScale:
    """At the level z, a positive constant is exp(z) or exp(-z), by its entry of `directions`."""

    def __init__(self, constants: Domain) -> None:
        self._parametrization = build_parametrizations(constants)[0]
        self.names = [axis.name for axis in self._parametrization.axes]
        self.directions = (1,) * len(self.names)
        self._build_point = functools.cache(
            lambda coordinates: self._parametrization.build_point(coordinates, Budget())
        )

    def get_point(self, level: float) -> ExactPoint | None:
        """The values of the constants."""
        return self._build_point(tuple(level * sign for sign in self.directions))

    def choose_directions(self, predicates: Sequence[Predicate]) -> None:
        """Take the directions in which the most predicates hold at high levels."""

        def count_successes(directions: tuple[int, ...]) -> int:
            self.directions = directions
            return sum(self.is_sufficient(x, level) for x in predicates for level in (3.0, 20.0))

        choices = itertools.product((1, -1), repeat=len(self.names))
        self.directions = max(
            itertools.islice(choices, _MAX_DIRECTION_CHOICES), key=count_successes
        )

    def is_sufficient(self, predicate: Predicate, level: float) -> bool:
        point = self.get_point(min(level, MAX_LEVEL))
        return point is not None and predicate(point)

    def find_level(self, predicate: Predicate) -> float:
        """The least level at which the predicate holds, rounded up, or infinity."""
        low, high = MIN_LEVEL, MAX_LEVEL
        while high - low > RESOLUTION:
            middle = (low + high) / 2
            low, high = (low, middle) if self.is_sufficient(predicate, middle) else (middle, high)
        return high if high < MAX_LEVEL else math.inf

    def round_values(self, level: float) -> dict[str, Fraction] | None:
        """Simple values of the constants, at this level or slightly above it."""
        points = [self.get_point(level + offset) for offset in _ROUNDING_OFFSETS]
        if not all(points):
            return None
        values = {}
        for name in points[0] or ():
            start, *ends = (_convert_to_fraction(point, name) for point in points if point)
            options = [find_simplest_fraction(start, end) for end in ends]
            simple = (x for x in options if min(abs(x.numerator), x.denominator) <= 3)
            values[name] = next(simple, options[-1])
            if start != ends[-1] and abs(start) > _MAX_UNROUNDED:
                values[name] = find_short_decimal(start, ends[-1])
        return values


def _convert_to_fraction(point: ExactPoint, name: str) -> Fraction:
    value = compute_value(variable(name), point, Budget())
    return to_fraction(value if isinstance(value, fmpq) else value.mid())


def is_growing(levels: Sequence[float]) -> bool:
    """Whether the required levels at the points of a geometric sequence seem to be unbounded."""
    if levels and math.isinf(levels[-1]):
        return True
    if len(levels) < 3 or levels[-1] - levels[-2] < _MIN_GROWTH:
        return False
    first, second, third = map(math.exp, levels[-3:])
    return third - second > _MIN_INCREMENT_RATIO * (second - first)
