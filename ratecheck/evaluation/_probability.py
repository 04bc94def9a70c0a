"""E, Var, Cov and P: by moments, by enumeration, or through one statistic."""

import functools
import itertools
import math
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from flint import arb

from ratecheck.evaluation._arrays import apply_array_operation, make_matrix
from ratecheck.evaluation._bodies import Body, bind_value
from ratecheck.evaluation._distributions import Distribution, check_parameters
from ratecheck.evaluation._evaluator import Evaluator
from ratecheck.evaluation._events import compute_probability, decide_event
from ratecheck.evaluation._integrals import integrate
from ratecheck.evaluation._polynomials import OUTCOME, Expander, Polynomial
from ratecheck.evaluation._series import sum_series
from ratecheck.evaluation._statistics import reduce_to_statistic, replace_subtree
from ratecheck.evaluation._sums import evaluate_dimensions
from ratecheck.evaluation._values import (
    ONE,
    ZERO,
    DomainError,
    Point,
    UndecidedError,
    UndefinedError,
    UnsupportedError,
    is_finite,
    require,
    require_integer,
)
from ratecheck.expressions import Expression

MAX_OUTCOMES = 2**14
MAX_SUPPORT_SIZE = 200_000
_MAX_CHEAP_OUTCOMES = 64
_MAX_CONDITIONING_TRIALS = 1000
_FINITE_FAMILIES = ("Bernoulli", "Binomial", "Rademacher")


def evaluate_probability_operator(evaluator: Evaluator, node: Expression, point: Point) -> Any:
    """The value of E, Var, Cov or P. A body need only be defined almost surely."""
    first, last = node.arguments[0], node.arguments[-1]
    randoms = sorted(first.random_variables | last.random_variables, key=str)
    names = {x.name for x in randoms}
    if any(x.head == "variable" and x.name in names for x in node.walk()):
        raise UnsupportedError(f"a variable and a random variable share a name in {node!s:.60}")
    # The operator binds these afresh, even inside a sum over their outcomes.
    point = {name: point[name] for name in point.keys() - names}
    for random in randoms:
        check_parameters(evaluator, random.arguments[0], point)
    if node.head in ("E", "P"):
        return _compute_mean(evaluator, point, first)
    means = {x: _compute_mean(evaluator, point, x) for x in (first, last)}
    product = first**2 if first is last else first * last
    return _compute_mean(evaluator, point, product) - means[first] * means[last]


def _compute_mean(evaluator: Evaluator, point: Point, tree: Expression) -> Any:
    """The expectation of a value, or the probability of an event, by the first method to apply."""
    methods: list[Callable[[Evaluator, Expression, Point], Any]] = [
        functools.partial(_average_outcomes, limit=_MAX_CHEAP_OUTCOMES),
        _average_wishart,
        _average_polynomial,
        _average_statistic,
        functools.partial(_average_outcomes, limit=MAX_OUTCOMES),
        _average_conditionally,
    ]
    is_undecided = False
    for method in methods:
        try:
            value = method(evaluator, tree, point)
            require(is_finite(value))
        except UnsupportedError:
            continue
        except UndecidedError:
            is_undecided = True
            continue
        return value
    require(not is_undecided)
    raise UnsupportedError(f"only simulation can evaluate the mean of {tree!s:.60}")


def _average_outcomes(evaluator: Evaluator, tree: Expression, point: Point, limit: int) -> Any:
    """A sum over all joint outcomes of finite distributions."""
    randoms = sorted(tree.random_variables, key=str)
    outcome_count, tables = 1, []
    for random in randoms:
        if random.arguments[0].head not in _FINITE_FAMILIES:
            raise UnsupportedError(f"{random.name} has infinitely many outcomes")
        distribution = Distribution.from_tree(evaluator, random.arguments[0], point)
        shape = evaluate_dimensions(evaluator, random, point)
        size = require_integer(distribution.parameters[0]) + 1 if distribution.parameters else 2
        outcome_count *= min(size, limit + 1) ** min(math.prod(shape), limit.bit_length())
        if outcome_count > limit:
            raise UnsupportedError(f"a sum over outcomes may have {limit} terms")
        table = []
        for draws in itertools.product(distribution.compute_masses(), repeat=math.prod(shape)):
            evaluator.spend(len(draws))
            values, masses = zip(*draws, strict=True)
            value = make_matrix(*shape, values) if random.shape else values[0]
            table.append((random.name, value, math.prod(masses)))
        tables.append(table)
    total = None
    for outcome in itertools.product(*tables):
        scope = {**point, **{name: value for name, value, _ in outcome}}
        mass = math.prod((mass for _, _, mass in outcome), start=ONE)
        if tree.sort == "proposition":
            holds = decide_event(evaluator, tree, scope)
            term = mass * (arb(0.5, 0.5) if holds is None else int(holds))
        elif tree.shape:
            value = evaluator.evaluate_finite(tree, scope)
            term = apply_array_operation(2 * tree, evaluator.budget, mass, value)
        else:
            term = mass * evaluator.evaluate_finite(tree, scope)
        total = term if total is None else evaluator.limit_size(total + term)
    return total


def _average_conditionally(evaluator: Evaluator, tree: Expression, point: Point) -> Any:
    """The tower property, over the values of one finite scalar variable."""
    randoms = sorted(tree.random_variables, key=str)
    finite = [x for x in randoms if not x.shape and x.arguments[0].head in _FINITE_FAMILIES]
    if not finite or tree.shape:
        raise UnsupportedError(f"{tree!s:.60} has no finite variable to condition on")
    distribution = Distribution.from_tree(evaluator, finite[0].arguments[0], point)
    if distribution.support[1] > _MAX_CONDITIONING_TRIALS:
        raise UnsupportedError(f"conditioning allows {_MAX_CONDITIONING_TRIALS} trials")
    total, scope = ZERO, dict(point)
    for value, mass in distribution.compute_masses():
        conditional = replace_subtree(tree, finite[0], bind_value(scope, value))
        total = evaluator.limit_size(total + mass * _compute_mean(evaluator, scope, conditional))
    return total


def _average_wishart(evaluator: Evaluator, tree: Expression, point: Point) -> Any:
    """E[W] = m*Sigma, and E[inv(W)] = inv(Sigma)/(m - n - 1), which needs m > n + 1."""
    random = tree.arguments[0] if tree.head == "inv" else tree
    if random.head != "random" or random.arguments[0].head != "Wishart":
        raise UnsupportedError(f"{tree!s:.60} is not a Wishart matrix or its inverse")
    degrees, covariance = random.arguments[0].arguments
    if tree is random:
        return evaluator.evaluate_finite(degrees * covariance, point)
    divisor = degrees - covariance.shape[0] - 1
    require(require_integer(evaluator.evaluate_finite(divisor, point)) > 0, True)
    return evaluator.evaluate_finite(tree.with_arguments(covariance) / divisor, point)


def _average_polynomial(evaluator: Evaluator, tree: Expression, point: Point) -> Any:
    """By linearity and independence, from the moments of each source."""
    is_one_scalar = [x.shape for x in tree.random_variables] == [()] and tree.is_scalar
    expander = Expander(evaluator)
    rows = expander.expand(tree, point)
    if is_one_scalar and any(generator is not OUTCOME for _, generator in expander.generators):
        raise UnsupportedError("one sum or integral is cheaper than one for each term")

    @functools.cache
    def average_product(distribution: Distribution | None, product: Expression | int) -> Any:
        if isinstance(product, int) and distribution:
            return distribution.compute_moment(product)
        assert isinstance(product, Expression)
        if not distribution:
            return evaluator.evaluate_finite(product, expander.constants)
        with suppress(UndefinedError, DomainError):  # Another term may cancel a divergent one.
            return average_function(evaluator, product, distribution, expander.constants)
        raise UndecidedError

    def average_group(source: int, indices: list[int]) -> Any:
        distribution = expander.sources[source]
        if not distribution and len(indices) > 1:
            raise UnsupportedError("only the mean of an inverse Wishart matrix is known")
        is_power = all(expander.generators[index][1] is OUTCOME for index in indices)
        product = len(indices) if is_power else expander.build_product(indices)
        return average_product(distribution, product)

    def compute_mean(polynomial: Polynomial) -> Any:
        total = ZERO
        for monomial, coefficient in polynomial.items():
            evaluator.spend(3 * len(monomial))
            groups: dict[int, list[int]] = {}
            for index in monomial:
                groups.setdefault(expander.generators[index][0], []).append(index)
            total += math.prod(itertools.starmap(average_group, groups.items()), start=coefficient)
        return total

    means = [compute_mean(entry) for row in rows for entry in row]
    return make_matrix(len(rows), len(rows[0]), means) if tree.shape else means[0]


def _average_statistic(evaluator: Evaluator, tree: Expression, point: Point) -> Any:
    if tree.shape:
        raise UnsupportedError(f"{tree!s:.60} is not a scalar")
    scope = {**point, OUTCOME.name: ZERO}
    reduced, distribution = reduce_to_statistic(evaluator, tree, scope)
    if tree.sort == "value":
        return average_function(evaluator, reduced, distribution, scope)
    if distribution.family == "Rademacher":
        raise UnsupportedError("a Rademacher variable has no mass at 0")
    return compute_probability(Body.prepare(evaluator, reduced, OUTCOME.name, scope), distribution)


def average_function(
    evaluator: Evaluator, tree: Expression, distribution: Distribution, point: Point
) -> Any:
    """The expectation of a tree in OUTCOME, as a sum or an integral against the density."""
    low, high = distribution.support
    scope = {**point, OUTCOME.name: ZERO}
    if distribution.is_discrete and is_finite(high):
        if high - low > MAX_SUPPORT_SIZE:
            raise UnsupportedError(f"a finite distribution may have {MAX_SUPPORT_SIZE} values")
        total = ZERO
        for value, mass in distribution.compute_masses():
            term = mass * evaluator.evaluate_finite(tree, {**scope, OUTCOME.name: value})
            total = evaluator.limit_size(total + term)
        return total
    weighted = tree * distribution.build_density(OUTCOME, scope)
    body = Body.prepare(evaluator, weighted, OUTCOME.name, scope)
    if distribution.is_discrete:
        return sum_series(body, require_integer(low))
    return integrate(body, low, high, allows_null_sets=True)
