"""Methods that use enclosures away from where the sides touch, and algebra near it."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from flint import arb

from ratecheck.certificates import Fact, Lemma
from ratecheck.certificates.lemmas import build_box_goal
from ratecheck.certificates.terms import (
    NotApplicableError,
    Term,
    build_expression,
    differentiate_term,
)
from ratecheck.evaluation import Interval, get_center, to_fraction
from ratecheck.prove.inequalities._bisection import Bisection, find_bisection, has_margin
from ratecheck.prove.inequalities._cell import Bounds, Cell
from ratecheck.prove.inequalities._monotone import LIMIT_DEPTH, build_interval_view
from ratecheck.prove.inequalities._prover import SignGoal, SignProver, complete_lemma
from ratecheck.prove.inequalities._samples import evaluate_term

_MAX_CONTACT_ORDER = 14
_LONG_TERM_SIZE = 5
_MARGIN_BOXES = 48
_STRIP_SCALES = (1, 3, 6, 12, 24)


def bisect_context(
    prover: SignProver, fact: Fact, context: tuple[Fact, ...], max_boxes: int
) -> Bisection:
    """Branch and bound for the fact, on a box that holds the context."""
    key = "bisection", fact, context
    tried, found = prover.cache.get(key, (0, None))
    if not found or (found.is_limit_reached and max_boxes > tried):
        prover.budget.spend(10 + 5 * fact.term.size)
        goal = build_box_goal(build_expression(fact.term), fact.relation != ">=", context)
        found = find_bisection(goal, prover.budget, max_boxes, 32)
        prover.cache[key] = max_boxes, found
    bisection: Bisection = found
    return bisection


def enclose_fact(
    prover: SignProver, fact: Fact, context: tuple[Fact, ...], max_boxes: int
) -> Lemma | None:
    """A lemma by enclosures on at most `max_boxes` boxes."""
    cuts = bisect_context(prover, fact, context, max_boxes).cuts
    return Lemma(context, fact, "enclose", {"cuts": cuts}) if cuts else None


def _enclose_goal(goal: SignGoal, max_boxes: int) -> Lemma | None:
    return enclose_fact(goal.prover, goal.fact, goal.cell.context, max_boxes)


def prove_by_enclosure(goal: SignGoal) -> Lemma | None:
    """Interval arithmetic on the whole cell."""
    return _enclose_goal(goal, 1)


def prove_by_boxes(goal: SignGoal) -> Lemma | None:
    """Interval arithmetic on many boxes."""
    is_line = len(goal.cell.intervals) == 1
    return _enclose_goal(goal, min(16 * (goal.depth + 1) ** 2, 400 if is_line else 2000))


def prove_by_margin(goal: SignGoal) -> Lemma | None:
    """A long term in one variable whose sides seem not to meet: boxes are quicker than calculus."""
    if len(goal.cell.bounds) > 1 or goal.term.size < _LONG_TERM_SIZE:
        return None
    box_goal = build_box_goal(build_expression(goal.term), True, goal.cell.context)
    return _enclose_goal(goal, _MARGIN_BOXES) if has_margin(box_goal, goal.prover.budget) else None


def _enclose_bounds(bounds: Bounds) -> Interval:
    return build_box_goal(build_expression(bounds.variable), True, bounds.facts).box[bounds.name]


def find_interior_zero(goal: SignGoal) -> Term | None:
    """In one variable: a simple exact point near where enclosures fail, at which the term is 0."""
    if len(goal.cell.bounds) > 1 or not goal.depth:
        return None
    [bounds] = goal.cell.bounds
    name, side = bounds.name, _enclose_bounds(bounds)
    center = get_center({name: side})[name]
    low, high = (
        goal.field.make_term(
            to_fraction(end + (center - end) / 64 if end.is_finite() else center + 32 * sign)
        )
        for end, sign in zip(side, (-1, 1), strict=True)
    )
    box = bisect_context(
        goal.prover, Fact(goal.term, ">"), Bounds(bounds.variable, low, high).facts, 120
    ).open_box
    normalizer, one = goal.normalizer, goal.field.make_term(1)
    for unit in (one, normalizer.pi, normalizer.exp(one), normalizer.exp(-one)) if box else ():
        ratio = to_fraction(
            get_center(box or {})[name] / evaluate_term(unit, {})
        ).limit_denominator(100)
        if abs(evaluate_term(goal.term, {name: evaluate_term(unit * ratio, {})})) < 1e-50:
            return unit * ratio
    return None


def prove_by_strips(goal: SignGoal) -> Lemma | None:
    """In one variable: a strip at each hard endpoint by itself, and the middle by boxes."""
    [bounds, *others] = goal.cell.bounds
    if others or ("strip", goal.term, goal.cell) in goal.prover.cache:
        return None
    goal, middle, strips = goal.with_term(goal.term, Cell((bounds,))), bounds, {}
    for side in (-1, 1):
        edges = [
            goal.field.make_term(to_fraction(x))
            for x in _iterate_strip_boundaries(_enclose_bounds(bounds), side)
        ]
        candidates = [
            goal.with_term(goal.term, Cell((bounds.with_endpoint(-side, x),))) for x in edges
        ]
        if not any(_enclose_goal(replace(strip, strict=True), 1) for strip in candidates[::-2]):
            if not (found := _prove_strip(candidates, side)):
                return None
            strips[side] = found[1]
            middle = middle.with_endpoint(side, edges[found[0]])
    middle = replace(middle, closed_sides=tuple(strips))
    if not (lemma := enclose_fact(goal.prover, Fact(goal.term, ">"), middle.facts, 600)):
        return None
    for side, strip in strips.items():
        edge = middle.get_endpoint(side)
        assert edge
        closed = tuple(other for other in middle.closed_sides if other != side)
        middle = replace(middle.with_endpoint(side, bounds.get_endpoint(side)), closed_sides=closed)
        arguments = {"term": (bounds.variable - edge) * side, "cases": [lemma, lemma, strip]}
        lemma = complete_lemma(Lemma(middle.facts, goal.fact, "split", arguments))
    return lemma


def _prove_strip(strips: list[SignGoal], side: int) -> tuple[int, Lemma] | None:
    """The index of a strip at the endpoint on which the goal is proved, and the lemma."""
    first = strips[0]
    name = first.cell.bounds[0].name
    derivatives = _list_vanishing_derivatives(first, name, side)
    for index, strip in enumerate(strips if len(derivatives) > 1 else ()):
        if lemma := _enclose_goal(strip.with_term(derivatives[-1], strict=True), 16):
            for term in reversed(derivatives[:-1]):
                goal = replace(strip, term=term, strict=True, depth=LIMIT_DEPTH)
                lemma = goal.derive("monotone", [lemma], name=name, side=side, length=0, point=None)
            return index, lemma
    for index, strip in enumerate(strips[: first.depth]):
        first.prover.cache["strip", strip.term, strip.cell] = True
        if lemma := strip.prove():
            return index, lemma
    return None


def _iterate_strip_boundaries(interval: Interval, side: int) -> Iterator[arb]:
    """Short numbers ever closer to one endpoint, all on its side of the center."""
    end, center = interval[side > 0], get_center({"x": interval})["x"]
    for scale in _STRIP_SCALES:
        if end.is_finite():
            step = arb(2) ** (math.floor(float(abs(center - end).log()) / math.log(2)) - scale)
            yield (side * ((side * end / step).mid().floor() - 1) * step).mid()
        else:
            yield (side * (abs(center).ceil() + 1) * 2**scale).mid()


def _list_vanishing_derivatives(goal: SignGoal, name: str, side: int) -> list[Term]:
    """The term and its inward derivatives, up to the first that is not 0 at the endpoint."""
    derivatives, line = [goal.term], build_interval_view(goal, name)
    with suppress(NotApplicableError):
        line.require_analytic(goal.term)
        while side in line.endpoints and len(derivatives) <= _MAX_CONTACT_ORDER:
            if line.get_limit(derivatives[-1], side, 0) != goal.term * 0:
                return derivatives
            derivatives.append(differentiate_term(derivatives[-1], name) * -side)
    return []
