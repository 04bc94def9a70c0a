"""The named distributions: valid parameters, support and density."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ratecheck.expressions._tree import INFINITY, MINUS_INFINITY, PI, Expression, Operand, call


@dataclass(frozen=True)
class Distribution:
    """A scalar distribution. Each callable takes the parameters; `density` takes the point first.

    The `support` is an open interval, or for a discrete distribution the integers of a closed one.
    """

    constraints: Callable[..., Sequence[Expression]]
    support: Callable[..., tuple[Operand, Operand]]
    density: Callable[..., Expression]
    is_discrete: bool = False


def _get_gamma_density(x: Expression, shape: Expression, rate: Expression) -> Expression:
    return rate**shape * x ** (shape - 1) * call("exp", -rate * x) / call("gamma", shape)


def _get_beta_density(x: Expression, a: Expression, b: Expression) -> Expression:
    scale = call("gamma", a + b) / (call("gamma", a) * call("gamma", b))
    return scale * x ** (a - 1) * (1 - x) ** (b - 1)


def _get_student_density(x: Expression, nu: Expression) -> Expression:
    scale = call("gamma", (nu + 1) / 2) / (call("sqrt", nu * PI) * call("gamma", nu / 2))
    return scale * (1 + x**2 / nu) ** (-(nu + 1) / 2)


DISTRIBUTIONS: dict[str, Distribution] = {
    "Bernoulli": Distribution(
        lambda p: [p >= 0, p <= 1],
        lambda _: (0, 1),
        lambda k, p: k * p + (1 - k) * (1 - p),
        is_discrete=True,
    ),
    # Its support is listed as -1..1, with no mass at 0.
    "Rademacher": Distribution(list, lambda: (-1, 1), lambda k: k**2 / 2, is_discrete=True),
    "Binomial": Distribution(
        lambda n, p: [call("integer", n), n >= 0, p >= 0, p <= 1],
        lambda n, _: (0, n),
        lambda k, n, p: call("binomial", n, k) * p**k * (1 - p) ** (n - k),
        is_discrete=True,
    ),
    "Poisson": Distribution(
        lambda rate: [rate >= 0],
        lambda _: (0, INFINITY),
        lambda k, rate: call("exp", -rate) * rate**k / call("factorial", k),
        is_discrete=True,
    ),
    "Geometric": Distribution(
        lambda p: [p > 0, p <= 1],
        lambda _: (1, INFINITY),
        lambda k, p: p * (1 - p) ** (k - 1),
        is_discrete=True,
    ),
    "Normal": Distribution(
        lambda _, variance: [variance > 0],
        lambda *_: (MINUS_INFINITY, INFINITY),
        lambda x, mean, variance: (
            call("exp", -((x - mean) ** 2) / (2 * variance)) / call("sqrt", 2 * PI * variance)
        ),
    ),
    "Uniform": Distribution(lambda a, b: [a < b], lambda a, b: (a, b), lambda _, a, b: 1 / (b - a)),
    "Exponential": Distribution(
        lambda rate: [rate > 0],
        lambda _: (0, INFINITY),
        lambda x, rate: rate * call("exp", -rate * x),
    ),
    "Gamma": Distribution(
        lambda shape, rate: [shape > 0, rate > 0], lambda *_: (0, INFINITY), _get_gamma_density
    ),
    "ChiSquared": Distribution(
        lambda k: [k > 0],
        lambda _: (0, INFINITY),
        lambda x, k: _get_gamma_density(x, k / 2, call("/", 1, 2)),
    ),
    "Beta": Distribution(lambda a, b: [a > 0, b > 0], lambda *_: (0, 1), _get_beta_density),
    "StudentT": Distribution(
        lambda nu: [nu > 0], lambda _: (MINUS_INFINITY, INFINITY), _get_student_density
    ),
    "Laplace": Distribution(
        lambda _, scale: [scale > 0],
        lambda *_: (MINUS_INFINITY, INFINITY),
        lambda x, mean, scale: call("exp", -call("abs", x - mean) / scale) / (2 * scale),
    ),
}


def get_parameter_constraints(distribution: Expression) -> Sequence[Expression]:
    """The conditions under which a distribution, scalar or multivariate, exists."""
    if not distribution.shape:
        return DISTRIBUTIONS[distribution.head].constraints(*distribution.arguments)
    first, matrix = distribution.arguments
    symmetric, smallest = call("==", call("transpose", matrix), matrix), call("lambda_min", matrix)
    if distribution.head == "Normal":
        return [symmetric, smallest >= 0]
    return [call("integer", first), first >= 1, symmetric, smallest > 0]
