"""Grids of coordinates, with scales from 1e-2600 to 1e2600."""

import itertools
import math
import random
from collections.abc import Iterator, Sequence

from flint import fmpq

from ratecheck.prove.counterexamples._parametrization import Coordinate, Parametrization

_COARSE: list[Coordinate] = [0.0, -math.inf, math.inf, -1.1, 0.9, -2.7, 3.1, -6.0, 7.0, -14.0, 15.0]
_SIMPLE_VALUES: list[Coordinate] = [fmpq(0), fmpq(1), fmpq(1, 2), fmpq(-1), fmpq(2)]
_EXTREME: list[Coordinate] = [
    sign * z for z in (25, 40, 58, 120, 300, 800, 2000, 6000) for sign in (-1.0, 1.0)
]
_FINE = sorted((k / 6 for k in range(-72, 73)), key=abs)
_CENTERS = _COARSE[:3]


def generate_coarse_grid(
    parametrization: Parametrization, size: int, rng: random.Random
) -> Iterator[Sequence[Coordinate]]:
    """About `size` points of moderate scales, with the endpoints."""
    return _generate_grid(parametrization, [*_COARSE, *_SIMPLE_VALUES[:2]], size, rng)


def generate_fine_grid(
    parametrization: Parametrization, size: int, rng: random.Random
) -> Iterator[Sequence[Coordinate]]:
    """About `size` points of all scales."""
    fine = [z for z in _FINE if size > 200 or 2 * z == round(2 * z)]
    return _generate_grid(parametrization, [*_COARSE, *_SIMPLE_VALUES, *fine, *_EXTREME], size, rng)


def _generate_grid(
    parametrization: Parametrization, positions: list[Coordinate], size: int, rng: random.Random
) -> Iterator[Sequence[Coordinate]]:
    """The full grid if it is small, and otherwise its diagonal, a random part and its axes."""
    small_integers: list[Coordinate] = [math.log(k) for k in range(2, size // 8)]
    positions = [*parametrization.literals, *positions]
    choices = [positions + small_integers * axis.is_integer for axis in parametrization.axes]
    if math.prod(map(len, choices)) <= size:
        yield from itertools.product(*choices)
        return
    for z in [*_CENTERS, *_SIMPLE_VALUES[:2]]:
        yield [z] * len(choices)
    for _ in range(size if parametrization.literals else 0):
        yield [rng.choice(rng.choice((parametrization.literals, _COARSE))) for _ in choices]
    for _ in range(size):
        yield [rng.choice(pool if rng.random() < 0.5 else _COARSE) for pool in choices]
    for index, other, z in itertools.product(range(len(choices)), _CENTERS, _EXTREME):
        if size > 200:
            yield [z if i == index else other for i in range(len(choices))]
