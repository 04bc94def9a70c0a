"""Points spread over a cell. They guide the search for a proof, and are never part of one."""

import functools
import random
from collections.abc import Callable
from typing import Any

from flint import arb

from ratecheck.certificates.terms import Atom, Term, build_call, get_placeholders
from ratecheck.errors import InputError
from ratecheck.evaluation import evaluate
from ratecheck.prove.inequalities._cell import Bounds, Cell

type Sample = dict[Any, arb]
"""The value of each variable by name, and of each atom that has been evaluated."""

_MARGINS = (1e-12, 1.3e-5, 0.0021, 0.017)
_FRACTIONS = (*_MARGINS, *((k + 0.37) / 14 for k in range(14)), *(1 - x for x in _MARGINS))
_MAX_DRAWS = 300
_FUNCTIONS: dict[str, Callable[[arb], arb]] = {
    kind: getattr(arb, kind) for kind in ("exp", "log", "sin", "cos", "atan", "erfc")
}


def evaluate_term(term: Term, sample: Sample) -> arb:
    """Enclose the term at a point. The result is NaN where it is undefined."""
    for atom in term.atoms:
        if atom not in sample:
            sample[atom] = _evaluate_atom(atom, sample)
    total = arb(0)
    for number, powers in term.monomials:
        product: Any = number
        for atom, power in powers:
            product = (sample[atom] if power == 1 else sample[atom] ** power) * product
        total += product
    return total if term.is_polynomial else total / evaluate_term(term.denominator, sample)


def _evaluate_atom(atom: Atom, sample: Sample) -> arb:
    if atom.kind == "variable":
        return sample[atom.name]
    values = [evaluate_term(argument, sample) for argument in atom.arguments]
    if atom.kind in _FUNCTIONS:
        return _FUNCTIONS[atom.kind](values[0] / atom.order)
    if atom.kind == "root":
        return values[0].root(atom.order)
    placeholders = get_placeholders(len(values))
    point = {x.name: value for x, value in zip(placeholders, values, strict=True)}
    try:
        return arb(evaluate(build_call(atom, placeholders), point))
    except InputError:
        return arb.nan()


def draw_samples(cell: Cell) -> list[Sample]:
    """Points near the boundary and inside."""
    count = len(_FRACTIONS) if len(cell.intervals) < 2 else 32
    samples = []
    for fractions in _get_sample_design(len(cell.bounds)):
        sample: Sample = {}
        for bounds, fraction in zip(cell.bounds, fractions, strict=True):
            sample[bounds.name] = _locate_in_bounds(bounds, fraction, sample)
        if not any(evaluate_term(fact.term, sample) < 0 for fact in cell.conditions):
            samples.append(sample)
        if len(samples) == count:
            break
    return samples


@functools.cache
def _get_sample_design(dimension: int) -> list[list[arb]]:
    if dimension <= 1:
        return [[arb(fraction)] * dimension for fraction in _FRACTIONS]
    rng = random.Random(dimension)
    return [
        [
            arb(rng.choice(_FRACTIONS) if rng.random() < 0.6 else rng.random())
            for _ in range(dimension)
        ]
        for _ in range(_MAX_DRAWS)
    ]


def _locate_in_bounds(bounds: Bounds, fraction: arb, sample: Sample) -> arb:
    low, high = (evaluate_term(end, sample) if end else None for end in (bounds.low, bounds.high))
    if low is not None and high is not None:
        return low + (high - low) * fraction
    if low is not None:
        return low + (1 + abs(low) / 8) * fraction / (1 - fraction)
    if high is not None:
        return high - (1 + abs(high) / 8) * fraction / (1 - fraction)
    return (fraction - 0.5) / (fraction * (1 - fraction))
