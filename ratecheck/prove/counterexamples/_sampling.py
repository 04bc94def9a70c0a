"""Unbiased single-draw estimates of expectations, variances and probabilities."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from ratecheck.evaluation import UnsupportedError
from ratecheck.expressions import PROBABILITY_OPERATORS, Expression
from ratecheck.prove.counterexamples._floats import Array, FloatEvaluator

_SAMPLERS: dict[str, Callable[..., Array]] = {
    "Rademacher": lambda rng, size: rng.choice([-1.0, 1.0], size),
    "Bernoulli": lambda rng, size, p: rng.random(size) < p,
    "Binomial": lambda rng, size, n, p: rng.binomial(int(n), p, size),
    "Poisson": lambda rng, size, rate: rng.poisson(rate, size),
    "Geometric": lambda rng, size, p: rng.geometric(p, size),
    "Normal": lambda rng, size, mean, variance: rng.normal(mean, np.sqrt(variance), size),
    "Uniform": lambda rng, size, low, high: rng.uniform(low, high, size),
    "Exponential": lambda rng, size, rate: rng.exponential(1 / rate, size),
    "Gamma": lambda rng, size, shape, rate: rng.gamma(shape, 1 / rate, size),
    "ChiSquared": lambda rng, size, k: rng.chisquare(k, size),
    "Beta": lambda rng, size, a, b: rng.beta(a, b, size),
    "StudentT": lambda rng, size, nu: rng.standard_t(nu, size),
    "Laplace": lambda rng, size, mean, scale: rng.laplace(mean, scale, size),
}
_MAX_ELEMENTS = 20_000_000


def has_probability_operator(node: Expression) -> bool:
    """Whether E, Var, Cov or P occurs in the tree."""
    return any(x.head in PROBABILITY_OPERATORS for x in node.walk())


def is_linear(node: Expression) -> bool:
    """Whether the tree is affine in its probability operators, so that `Sampler` is unbiased."""
    if node.head in PROBABILITY_OPERATORS:
        return True
    random = [x for x in node.arguments if has_probability_operator(x)]
    is_scaled = len(random) == 1 and (
        node.head == "*" or (node.head in ("/", "sum") and random[0] is node.arguments[0])
    )
    is_affine = not random or is_scaled or node.head in ("+", "-", "negate")
    return is_affine and all(map(is_linear, random))


@dataclass
class Sampler(FloatEvaluator):
    """At one point, each row of the batch is an independent draw.

    E[Y] is a draw of Y, and Var[Y] is (Y - Y')^2/2 for an independent copy Y'. An operator inside
    another must have its value in the cache.
    """

    rng: np.random.Generator = field(kw_only=True)
    size: int = field(kw_only=True)
    draws: dict[tuple[Expression, int], Array] = field(default_factory=dict)
    copy_index: int | None = None

    def compute_node(self, node: Expression) -> Array:
        """The draws of a node that is not in the cache."""
        if node.head == "random" and self.copy_index is not None:
            key = node, self.copy_index
            if key not in self.draws:
                self.draws[key] = self._draw_variable(node)
            return self.draws[key]
        if node.head not in PROBABILITY_OPERATORS or self.copy_index is not None:
            return super().compute_node(node)
        first = self._select_copy(0)
        if node.head in ("E", "P"):
            return first.evaluate(node.arguments[0]).astype(float)
        second = self._select_copy(1)
        differences = [first.evaluate(x) - second.evaluate(x) for x in node.arguments]
        return differences[0] * differences[-1] / 2

    def _select_copy(self, index: int) -> Sampler:
        constants = {x: value for x, value in self.cache.items() if value.ndim == len(x.shape)}
        return replace(self, copy_index=index, cache=constants)

    def _draw_variable(self, node: Expression) -> Array:
        distribution = node.arguments[0]
        parameters = [self.evaluate(x) for x in distribution.arguments]
        shape = [int(self.evaluate(n)) for n in node.shape]
        if distribution.head == "Wishart":
            shape[0] = int(parameters[0])
        if (count := self.size * math.prod(shape)) > _MAX_ELEMENTS:
            raise UnsupportedError(f"{node.name} has too many entries to simulate")
        self.budget.spend(2 + count / 400)
        size = (self.size, *shape)
        if not distribution.shape:
            return _SAMPLERS[distribution.head](self.rng, size, *parameters).astype(float)
        values, vectors = np.linalg.eigh(parameters[1])
        rows = self.rng.normal(size=size) @ (vectors * np.sqrt(abs(values))).T
        return parameters[0] + rows if distribution.head == "Normal" else rows.mT @ rows
