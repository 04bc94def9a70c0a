"""The named scalar distributions at given parameters: support, tails, density and moments."""

import functools
import math
from dataclasses import dataclass
from typing import Any

from flint import arb, ctx, fmpq

from ratecheck.evaluation._bodies import bind_value, evaluate_endpoint
from ratecheck.evaluation._evaluator import Evaluator
from ratecheck.evaluation._propositions import decide_atom
from ratecheck.evaluation._scalars import OPERATIONS, compute_power
from ratecheck.evaluation._values import (
    ONE,
    ZERO,
    Point,
    UndecidedError,
    UndefinedError,
    UnsupportedError,
    require,
    require_integer,
)
from ratecheck.expressions import (
    DISTRIBUTIONS,
    Expression,
    call,
    get_parameter_constraints,
    number,
    variable,
)

MAX_SHAPE_PARAMETER = 10**6
_MAX_EXACT_TRIALS = 256


def check_parameters(evaluator: Evaluator, distribution: Expression, point: Point) -> list[Any]:
    """The values of a distribution's parameters, which must certainly be valid."""
    parameters = [evaluator.evaluate_finite(x, point) for x in distribution.arguments]
    for constraint in get_parameter_constraints(distribution):
        is_valid = decide_atom(evaluator, constraint, point)
        if not is_valid:
            raise UndecidedError if is_valid is None else UndefinedError(distribution)
    return parameters


@dataclass(frozen=True, eq=False)
class Distribution:
    """A named distribution, or with `extremum` the "min" or "max" of `count` independent copies."""

    evaluator: Evaluator
    family: str
    parameters: tuple[Any, ...]
    extremum: str = ""
    count: int = 1

    @classmethod
    def from_tree(cls, evaluator: Evaluator, node: Expression, point: Point) -> Distribution:
        """The distribution that a tree denotes, in the most general family that contains it."""
        family, parameters = node.head, check_parameters(evaluator, node, point)
        if family == "Bernoulli":
            family, parameters = "Binomial", [ONE, *parameters]
        elif family == "ChiSquared":
            family, parameters = "Gamma", [parameters[0] / 2, ONE / 2]
        elif family == "Exponential":
            family, parameters = "Gamma", [ONE, *parameters]
        return cls(evaluator, family, tuple(parameters))

    @property
    def is_discrete(self) -> bool:
        """Whether its values are integers."""
        return DISTRIBUTIONS[self.family].is_discrete

    @functools.cached_property
    def support(self) -> tuple[Any, Any]:
        """The endpoints, between which the density is positive (but for Rademacher's at 0)."""
        point: dict[str, Any] = {}
        trees = DISTRIBUTIONS[self.family].support(*(bind_value(point, x) for x in self.parameters))
        low, high = (evaluate_endpoint(self.evaluator, number(x), point) for x in trees)
        if self.is_discrete and self.parameters:
            p = self.parameters[-1]
            if p == (1 if self.family == "Geometric" else 0):
                return low, low
            if p == 1 and self.family == "Binomial":
                return high, high
            require(p > 0 and (p < 1 or self.family == "Poisson"))
        return low, high

    def build_density(self, x: Expression, point: dict[str, Any]) -> Expression:
        """The density on the support as a tree, whose constants are added to `point`."""
        parameters = [bind_value(point, value) for value in self.parameters]
        density = DISTRIBUTIONS[self.family].density(x, *parameters)
        if self.is_discrete and self.support[0] == self.support[1]:
            return number(1)
        # Logarithms avoid large exact factorials and powers.
        if self.family == "Poisson":
            [rate] = parameters
            density = call("exp", x * call("log", rate) - rate - call("loggamma", x + 1))
        elif self.family == "Binomial" and self.parameters[0] > _MAX_EXACT_TRIALS:
            n, p = parameters
            top, left, right = (call("loggamma", k + 1) for k in (n, x, n - x))
            weights = x * call("log", p) + (n - x) * call("log", 1 - p)
            density = call("exp", top - left - right + weights)
        if not self.extremum:
            return density
        return self.count * self._build_tail(x, parameters) ** (self.count - 1) * density

    def _build_tail(self, x: Expression, parameters: list[Expression]) -> Expression:
        """P[X <= x] for a maximum and P[X > x] for a minimum, as a tree."""
        is_lower = self.extremum == "max"
        match self.family, parameters:
            case "Normal", [mean, variance]:
                return call("Phi", (x - mean if is_lower else mean - x) / call("sqrt", variance))
            case "Uniform", [low, high]:
                return (x - low if is_lower else high - x) / (high - low)
            case "Gamma", [shape, rate] if shape.rational == 1:
                return -call("expm1", -rate * x) if is_lower else call("exp", -rate * x)
        raise UnsupportedError(f"the density of a {self.extremum} of {self.family} is not known")

    def compute_masses(self) -> list[tuple[fmpq, Any]]:
        """Each value of a finite distribution that has positive probability, with that."""
        point: dict[str, Any] = {"$outcome": ZERO}
        density = self.build_density(variable("$outcome"), point)
        low, high = map(require_integer, self.support)
        values = map(fmpq, range(low, high + 1, 2 if self.family == "Rademacher" else 1))
        evaluate = self.evaluator.evaluate_finite
        return [(k, evaluate(density, {**point, "$outcome": k})) for k in values]

    def compute_tail(self, x: Any, *, is_lower: bool) -> Any:
        """P[X <= x], or P[X > x], at an exact x, which is an integer for a discrete one."""
        low, high = self.support
        if x >= high or (x < low if self.is_discrete else x <= low):
            return fmpq(int(bool(x >= high) == is_lower))
        if not self.extremum:
            return self._compute_single_tail(x, is_lower)
        if is_lower == (self.extremum == "max"):
            return compute_power(self._compute_single_tail(x, is_lower), fmpq(self.count))
        tail = arb(self._compute_single_tail(x, is_lower))
        if tail < 0.5:
            return -((-tail).log1p() * self.count).expm1()
        return 1 - compute_power(self._compute_single_tail(x, not is_lower), fmpq(self.count))

    def _compute_single_tail(self, x: Any, is_lower: bool) -> Any:
        self.evaluator.spend(300)
        sign = 1 if is_lower else -1
        match self.family, self.parameters:
            case "Normal", [mean, variance]:
                tail = OPERATIONS["Phi"](sign * (x - mean) / arb(variance).sqrt())
            case "Uniform", [low, high]:
                fraction = (x - low if is_lower else high - x) / (high - low)
                tail = OPERATIONS["min"](ONE, OPERATIONS["max"](ZERO, fraction))
            case "Laplace", [mean, scale]:
                z = arb(sign * (x - mean) / scale)
                tail = z.exp() / 2 if z <= 0 else (z.min(0).exp() - (-z.max(0)).expm1()) / 2
            case "Geometric", [p]:
                tail = compute_power(1 - p, x) if not is_lower else -(arb(-p).log1p() * x).expm1()
            case "Rademacher", []:
                tail = ONE / 2
            case "Gamma", [shape, rate]:
                tail = self._compute_gamma_tail(shape, rate * x, is_lower)
            case "Poisson", [rate]:
                tail = self._compute_gamma_tail(x + 1, rate, not is_lower)
            case "Beta", [a, b]:
                tail = self._compute_beta_tail(a, b, x, is_lower)
            case "Binomial", [n, p]:
                tail = self._compute_beta_tail(x + 1, n - x, p, not is_lower)
            case _, [nu]:  # Student's t
                outer = self._compute_beta_tail(nu / 2, ONE / 2, nu / (nu + x * x), True) / 2
                tail = ONE / 2 if x == 0 else outer if sign * x < 0 else 1 - outer
        require(arb(tail).is_finite())
        return tail

    def _spend_on_shape(self, shape: Any) -> None:
        if not shape <= MAX_SHAPE_PARAMETER:
            raise UnsupportedError(f"a tail's shape parameter may be {MAX_SHAPE_PARAMETER}")
        self.evaluator.spend(10 * abs(float(shape)) ** 0.5)

    def _compute_gamma_tail(self, shape: Any, x: Any, is_lower: bool) -> arb:
        self._spend_on_shape(shape)
        # Compute the smaller tail directly, since it alone needs relative accuracy.
        is_left = bool(x < shape)
        shape, x = arb(shape), arb(x)
        smaller = self._sum_lower_gamma(shape, x) if is_left else x.gamma_upper(shape, 1)
        return smaller if is_left == is_lower else 1 - smaller

    def _sum_lower_gamma(self, shape: arb, x: arb) -> arb:
        """DLMF 8.7.1, for x < shape. Arb's own sum loses all accuracy for a shape of 1000."""
        term, total, index = arb(1), arb(0), shape + 1
        while True:
            self.evaluator.spend(8)
            # The later ratios of terms are smaller, so a geometric series bounds the remainder.
            remainder = term * index / (index - x)
            if not remainder * 2**ctx.prec > total:
                break
            term, total, index = term * x / index, total + term, index + 1
        scale = (shape * x.log() - x - (shape + 1).lgamma()).exp()
        return scale * (total + remainder.union(arb(0)))

    def _compute_beta_tail(self, a: Any, b: Any, x: Any, is_lower: bool) -> arb:
        self._spend_on_shape(a + b)
        is_left = bool(x * (a + b + 2) < a + 1)
        a, b, x = map(arb, (a, b, x) if is_left else (b, a, 1 - x))
        # DLMF 8.17.8. All terms of this series are positive, so nothing cancels.
        log_beta = a.lgamma() + b.lgamma() - (a + b).lgamma()
        scale = (a * x.log() + b * (-x).log1p() - log_beta).exp() / a
        smaller = scale * x.hypgeom([a + b, 1], [a + 1])
        return arb(smaller if is_left == is_lower else 1 - smaller)

    def compute_moment(self, degree: int) -> Any:
        """E[X^degree], exact for rational parameters. Raises UndecidedError if it diverges."""
        self.evaluator.spend(degree**2)
        k, degrees = degree, range(degree + 1)
        match self.family, self.parameters:
            case "Rademacher", []:
                return fmpq(1 - k % 2)
            case "Uniform", [a, b]:
                return sum(
                    (_compute_power(a, j) * _compute_power(b, k - j) for j in degrees), ZERO
                ) / (k + 1)
            case "Gamma", [shape, rate]:
                return _multiply_sequence(shape, 1, k) / _compute_power(rate, k)
            case "Beta", [a, b]:
                return _multiply_sequence(a, 1, k) / _multiply_sequence(a + b, 1, k)
            case "StudentT", [nu]:
                require(nu > k)
                numerator = _multiply_sequence(nu, 2 * nu, k // 2)
                return ZERO if k % 2 else numerator / _multiply_sequence(nu - 2, -2, k // 2)
            case "Normal" | "Laplace", [mean, spread]:
                return sum(
                    math.comb(k, j)
                    * _compute_power(mean, k - j)
                    * self._compute_central_moment(spread, j)
                    for j in degrees[::2]
                )
        return sum(
            count * self._compute_factorial_moment(j)
            for j, count in enumerate(_count_partitions(k))
        )

    def _compute_central_moment(self, spread: Any, even_degree: int) -> Any:
        if self.family == "Normal":
            return _multiply_sequence(spread, 2 * spread, even_degree // 2)
        return _multiply_sequence(spread, spread, even_degree)

    def _compute_factorial_moment(self, degree: int) -> Any:
        p = self.parameters[-1]
        if self.family == "Binomial":
            return _multiply_sequence(self.parameters[0] * p, -p, degree)
        if self.family == "Poisson" or degree == 0:
            return _compute_power(p, degree)
        return (
            math.factorial(degree) * _compute_power(1 - p, degree - 1) / _compute_power(p, degree)
        )


def _compute_power(base: Any, exponent: int) -> Any:
    return compute_power(base, fmpq(exponent))


def _multiply_sequence(first: Any, step: Any, count: int) -> Any:
    return math.prod((first + step * index for index in range(count)), start=ONE)


def _count_partitions(size: int) -> list[int]:
    """Stirling numbers of the second kind, for each number of blocks up to `size`."""
    row = [1]
    for _ in range(size):
        row = [j * a + b for j, (a, b) in enumerate(zip([*row, 0], [0, *row], strict=True))]
    return row
