"""Sums of radicals by Hölder's inequality, with weights that samples select.

Write the goal as Σs >= 1 or Σs <= 1, where each s^k is rational. For weights w > 0 with Σw = 1,
the first follows from Σ w·(w/s)^k <= 1, and the second from Σ w·(s/w)^k <= 1. Both come from the
tangent at s = w, so the closer w is to s, the less is lost.
"""

import itertools
import math
import random
from collections.abc import Iterator, Sequence
from contextlib import suppress

from flint import fmpq

from ratecheck.certificates import Fact, Lemma
from ratecheck.certificates.terms import NotApplicableError, Term
from ratecheck.prove.polynomials._cones import Groups, prove_on_orthant
from ratecheck.prove.polynomials._goal import AlgebraicGoal, get_roots, require_condition
from ratecheck.prove.polynomials._radicals import Point, approximate_term, split_radicals

type Row = tuple[list[float], list[float], list[list[float]]]
"""At one sample, for each summand: s, a base of the weight, and the permuted variables."""

_MAX_ORDER = 6
_MAX_ATTEMPTS = 3
_MAX_FACTORS = 5
_SAMPLE_COUNT = 90
_COEFFICIENTS = {2: range(9), 3: (0, 1, 2, 3, 4, 6, 9), 4: (0, 1, 2, 4)}
_TOLERANCE = 1e-13


def prove_by_means(goal: AlgebraicGoal, groups: Groups) -> Lemma:
    """On an orthant: one summand has the opposite sign to all the others."""
    require_condition(get_roots(goal.term), "this is no sum of radicals")
    if weak := next((x for x in goal.context if x.relation == goal.fact.relation == ">="), None):
        interior = goal.with_context(Fact(x.term, ">") if x == weak else x for x in goal.context)
        lemma = prove_by_means(interior, groups)
        return goal.derive("closure", name=weak.term.atoms[0].name, lemma=lemma)
    points = _draw_points(goal.variables)
    parts = split_radicals(goal.term.numerator)
    positive = [part for part in parts if approximate_term(part, points[0]) > 0]
    negative = [part for part in parts if part not in positive]
    single, others = sorted((negative, positive), key=len)
    require_condition(len(single) == 1 < len(others), "no single summand opposes the others")
    summands, side = [-part / single[0] for part in others], 1 if single is negative else -1
    orders = range(2, _MAX_ORDER + 1)
    order = next((k for k in orders if not any(get_roots(s**k) for s in summands)), 0)
    require_condition(order, "no power of the summands is rational")
    candidates = _iterate_weights(summands, -side * order, max(groups, key=len), points)
    for weights in itertools.islice(candidates, _MAX_ATTEMPTS):
        with goal.field.budget.limit_work(goal.field.budget.work / 2), suppress(NotApplicableError):
            scale = single[0] * -side / goal.term.denominator
            return _apply_tangents(goal, groups, scale, summands, weights, -side * order)
    raise NotApplicableError("no weights were found")


def _apply_tangents(
    goal: AlgebraicGoal,
    groups: Groups,
    scale: Term,
    summands: list[Term],
    weights: list[Term],
    power: int,
) -> Lemma:
    """u^p - 1 - p·(u - 1) is (u - 1)² times a positive term; add it up for u = s/w."""
    order, total = abs(power), sum(weights[1:], weights[0])
    rest, products = total**0, []
    for summand, weight in zip(summands, (x / total for x in weights), strict=True):
        u = summand / weight
        rest -= weight * u**power
        if power > 0:
            cofactor = sum((u**j * (order - 1 - j) for j in range(order - 1)), u * 0)
        else:
            cofactor = sum((u ** (j - 1) * j for j in range(1, order + 1)), u * 0) / u**order
        products.append([(u - 1, 2), (cofactor, 1), (weight, 1), (scale / order, 1)])
    lemma = prove_on_orthant(goal.with_term(rest), groups)
    return goal.combine([*products, [(rest, 1), (scale / order, 1)]], lemma)


def _draw_points(variables: Sequence[Term]) -> list[Point]:
    """Points near the diagonal and the faces, with two close coordinates at each odd index."""
    rng, points = random.Random(0), []
    for index in range(_SAMPLE_COUNT):
        spread = (0.1, 1, 2, 4, 8)[index % 5]
        values = [round(2**30 * math.exp(rng.uniform(-spread, spread))) for _ in variables]
        values[0] = values[-1] + 1 if index % 2 else values[0]
        rng.shuffle(values)
        points.append({x.atoms[0].name: fmpq(k) for x, k in zip(variables, values, strict=True)})
    return points


def _iterate_weights(
    summands: list[Term], power: int, variables: Sequence[Term], points: list[Point]
) -> Iterator[list[Term]]:
    """Weights that no sample contradicts: factors of s^k, times a linear form or its square."""
    one = summands[0] ** 0
    if not (shifts := _match_shifts(summands, variables, points[2])):
        yield [one] * len(summands)
        return

    def evaluate_all(terms: Sequence[Term]) -> list[list[float]]:
        return [[float(approximate_term(term, point)) for term in terms] for point in points]

    values, coordinates = evaluate_all(summands), list(zip(*map(evaluate_all, shifts), strict=True))
    bases = [
        [_permute_variables(base, variables, shift) for shift in shifts]
        for base in _list_bases(summands[0] ** abs(power), variables)
    ]
    tables = [
        list(zip(values, evaluate_all(x), map(list, coordinates), strict=True)) for x in bases
    ]
    numbers = itertools.product(_COEFFICIENTS.get(len(variables), (0, 1)), repeat=len(variables))
    forms = sorted((form for form in numbers if math.gcd(*form) == 1), key=sum)
    for exponent, candidates in ((0, forms[:1]), (1, forms), (2, forms), (-1, forms)):
        for base, rows in zip(bases, tables, strict=True):
            one.field.budget.spend(len(candidates) / 2)
            if form := next((x for x in candidates if _is_plausible(rows, x, exponent, power)), ()):
                linear = (
                    sum(map(Term.__mul__, shift, form, strict=True), one * 0) for shift in shifts
                )
                yield [x * y**exponent for x, y in zip(base, linear, strict=True)]


def _match_shifts(
    summands: list[Term], variables: Sequence[Term], point: Point
) -> list[list[Term]] | None:
    """For each summand, a rotation of the variables that takes the first summand to it."""
    names = [variable.atoms[0].name for variable in variables]
    plain, images = {name: x for name, x in point.items() if isinstance(name, str)}, []
    for shift in ([*variables[k:], *variables[:k]] for k in range(len(variables))):
        moved = {name: plain[x.atoms[0].name] for name, x in zip(names, shift, strict=True)}
        images.append((float(approximate_term(summands[0], plain | moved)), shift))
    values = [float(approximate_term(summand, point)) for summand in summands]
    shifts = [next((x for y, x in images if math.isclose(y, value)), []) for value in values]
    return shifts if all(shifts) else None


def _permute_variables(term: Term, variables: Sequence[Term], shift: Sequence[Term]) -> Term:
    """A quotient of plain polynomials, with each variable replaced by its image in `shift`."""
    images = {x.atoms[0]: y.atoms[0] for x, y in zip(variables, shift, strict=True)}
    numerator, denominator = (
        term.field.make_polynomial(
            (number, [(images.get(atom, atom), k) for atom, k in powers])
            for number, powers in part.monomials
        )
        for part in (term.numerator, term.denominator)
    )
    return numerator / denominator


def _list_bases(power: Term, variables: Sequence[Term]) -> list[Term]:
    """Products of at most two factors of s^k that are not cyclic, the lowest degree first."""
    rotated = [*variables[1:], variables[0]]
    factors = [
        x ** (1 if k > 0 else -1)
        for x, k in power.factors[1]
        if _permute_variables(x, variables, rotated) != x
    ][:_MAX_FACTORS]
    pairs = itertools.combinations_with_replacement([power**0, *factors], 2)
    products = dict.fromkeys([*(x * y for x, y in pairs), *variables])
    return sorted(products, key=lambda x: x.num.total_degree() + 2 * x.den.total_degree())


def _is_plausible(rows: list[Row], form: Sequence[int], exponent: int, power: int) -> bool:
    for index, (values, bases, coordinates) in enumerate(rows):
        weights = [
            base * math.sumprod(form, x) ** exponent
            for base, x in zip(bases, coordinates, strict=True)
        ]
        total = sum(weights)
        mean = sum(w * (s * total / w) ** power for s, w in zip(values, weights, strict=True))
        if not mean / total <= 1 + _TOLERANCE:
            rows.insert(0, rows.pop(index))  # The next candidate is likely to fail here too.
            return False
    return True
