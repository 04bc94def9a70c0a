"""The distance between a user's linear rules on inputs that must give the same rule."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ratecheck import dlda
from ratecheck.dlda import Population
from ratecheck.testing._contract import ContractViolationError, MalformedOutputError

Shards = list[tuple[NDArray[np.float64], NDArray[np.int64]]]
Fit = Callable[[Shards], Any]
Rule = tuple[NDArray[np.float64], float]


class RuleDistance(NamedTuple):
    """The root mean square difference of two rules' scores, each scaled to unit variance."""

    size: float
    cause: str

    def __str__(self) -> str:
        return f"scores differ by {self.size:.2g} standard deviations, {self.cause}"


def _parse_rule(output: Any, feature_count: int) -> Rule:
    """(w, b) from a pair, or from a fitted scikit-learn or ratecheck model."""
    for suffix in ("_", ""):
        if hasattr(output, "coef" + suffix):
            output = getattr(output, "coef" + suffix), getattr(output, "intercept" + suffix, None)
    try:
        w, b = (np.ravel(np.asarray(part, dtype=float)) for part in output)
    except TypeError, ValueError:
        raise MalformedOutputError(
            f"fit must return a pair (w, b) or a fitted linear model, got {output!r:.60}"
        ) from None
    if (w.size, b.size) != (feature_count, 1):
        raise MalformedOutputError(
            f"fit must return {feature_count} weights and 1 intercept, got {w.size} and {b.size}"
        )
    if not np.isfinite([*w, *b]).all():
        raise MalformedOutputError("fit must return finite weights and intercept, got NaN or inf")
    if not w.any():
        raise ContractViolationError("fit returned weights that are all 0")
    return w, float(b[0])


@dataclass(frozen=True)
class RuleChecker:
    """A user's `fit` in one population. Each measurement is the RuleDistance between two rules."""

    fit: Fit
    population: Population

    def fit_rule(self, shards: Shards) -> Rule:
        """The user's (w, b), once its form is checked and its input found unchanged."""
        given = [(X.copy(), y.copy()) for X, y in shards]
        answer = self.fit(given)
        if len(given) != len(shards) or not all(
            np.array_equal(X, X_after) and np.array_equal(y, y_after)
            for (X, y), (X_after, y_after) in zip(shards, given, strict=True)
        ):
            raise ContractViolationError("fit changed the shards that it was given")
        return _parse_rule(answer, len(self.population.covariance))

    def compute_distance(self, first: Rule, second: Rule) -> RuleDistance:
        covariance, midpoint = self.population.covariance, self.population.means.mean(axis=0)
        one, other = (
            np.append(w, b + midpoint @ w) / math.sqrt(w @ covariance @ w)
            for w, b in (first, second)
        )
        weight_difference, shift = (one - other)[:-1], (one - other)[-1]
        direction_variance = weight_difference @ covariance @ weight_difference
        cause = (
            "mostly in the direction of w"
            if direction_variance > shift**2
            else "mostly in the intercept b"
        )
        return RuleDistance(
            math.sqrt(direction_variance + shift**2),
            "as w points the other way" if direction_variance > 3 else cause,
        )

    def measure_row_sorting(self, shards: Shards, rng: np.random.Generator) -> RuleDistance:
        by_class = [(X[np.argsort(y)], np.sort(y)) for X, y in shards]
        return self.compute_distance(self.fit_rule(shards), self.fit_rule(by_class))

    def measure_machine_rotation(self, shards: Shards, rng: np.random.Generator) -> RuleDistance:
        return self.compute_distance(self.fit_rule(shards), self.fit_rule([*shards[1:], shards[0]]))

    def measure_affine_change(self, shards: Shards, rng: np.random.Generator) -> RuleDistance:
        p = len(self.population.covariance)
        matrix, shift = dlda.random_covariance(p, condition=4, rng=rng), 5 * rng.standard_normal(p)
        w, b = self.fit_rule([(X @ matrix + shift, y) for X, y in shards])
        return self.compute_distance(self.fit_rule(shards), (matrix @ w, b + float(shift @ w)))

    def measure_reference_distance(
        self, shards: Shards, method: str, correct_bias: bool
    ) -> RuleDistance:
        """The distance to the method's own rule, with the divisor that suits the user's best.

        Dividing a covariance by m - 2 in place of m shrinks the rule against the priors' log odds,
        and reweights unequal machines by at most 2/min(m) - 2/max(m).
        """
        rule = self.fit_rule(shards)
        reference = dlda.fit(shards, method=method, correct_bias=correct_bias)
        odds = math.log(reference.counts[1] / reference.counts[0])
        rows = [len(y) for _, y in shards]
        nearest = min(
            self.compute_distance(
                rule, (scale * reference.coef, scale * (reference.intercept - odds) + odds)
            )
            for scale in 1 - np.linspace(0, 2, 11) / min(rows)
        )
        return nearest._replace(size=max(nearest.size - (2 / min(rows) - 2 / max(rows)), 0))
