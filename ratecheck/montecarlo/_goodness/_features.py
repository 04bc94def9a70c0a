"""Features: the scalar functions of an outcome whose distributions are compared."""

import itertools
from collections.abc import Callable, Hashable
from dataclasses import dataclass

import numpy as np
lazy from scipy import special

from ratecheck.montecarlo._replicates import Values

type CdfLimits = Callable[[Values], tuple[Values, Values]]
"""Maps points x to P(X < x) and P(X ≤ x)."""

_MAX_PAIRED_DIMENSION = 8
_RANDOM_DIRECTION_COUNT = 32
_ZERO_VARIANCE = 1e-12
_MAX_SUBSPACE_DISTANCE = 1e-4


@dataclass(frozen=True)
class Feature:
    """`cdf_limits` is None if the reference is a sampler; `decode` maps a code to its outcome."""

    name: str = "X"
    project: Callable[[Values], Values] = lambda rows: rows[:, 0]
    cdf_limits: CdfLimits | None = None
    is_discrete: bool = False
    decode: Callable[[float], Hashable] | None = None


class Whitening:
    """Standardises vectors, then decorrelates them by the symmetric root of their correlation."""

    def __init__(self, mean: Values, covariance: Values) -> None:
        self._mean, self._variances = mean, np.diag(covariance)
        self._scales = np.sqrt(np.where(self._variances > 0, self._variances, 1))
        eigenvalues, vectors = np.linalg.eigh(covariance / np.outer(self._scales, self._scales))
        is_positive = eigenvalues > _ZERO_VARIANCE
        self._basis, self._null_basis = vectors[:, is_positive], vectors[:, ~is_positive]
        self._matrix = self._basis / np.sqrt(eigenvalues[is_positive])

    def is_outside_subspace(self, rows: Values) -> Values:
        """Whether each row is outside the support of a singular covariance, beyond rounding."""
        distances = np.linalg.norm(self._standardise_rows(rows) @ self._null_basis, axis=1)
        return np.asarray(distances > _MAX_SUBSPACE_DISTANCE)

    def build_features(self, rng: np.random.Generator) -> list[Feature]:
        """Coordinates, projections and the radius, with their distributions for a normal vector."""
        features = [
            self._build_coordinate(int(index)) for index in np.flatnonzero(self._variances > 0)
        ]
        for direction in self._generate_directions(rng) @ self._basis:
            if (norm := np.linalg.norm(direction)) ** 2 > _ZERO_VARIANCE:
                features.append(self._build_projection(self._matrix @ direction / norm))
        radius = Feature(
            "squared Mahalanobis distance",
            lambda rows: np.square(self._standardise_rows(rows) @ self._matrix).sum(axis=1),
            lambda points: (special.chdtr(self._basis.shape[1], points),) * 2,
        )
        return [*features, radius] if features else []

    def _standardise_rows(self, rows: Values) -> Values:
        return (rows - self._mean) / self._scales

    def _generate_directions(self, rng: np.random.Generator) -> Values:
        dimension = self._mean.size
        if dimension > _MAX_PAIRED_DIMENSION:
            random = rng.normal(size=(_RANDOM_DIRECTION_COUNT, dimension))
            return np.vstack([np.ones(dimension), random])
        axes = np.eye(dimension)
        pairs = [a + sign * b for a, b in itertools.combinations(axes, 2) for sign in (1, -1)]
        return np.array([*axes, *pairs])

    def _build_coordinate(self, index: int) -> Feature:
        mean, scale = self._mean[index], self._scales[index]
        return Feature(
            f"X[{index}]",
            lambda rows: rows[:, index],
            lambda points: (special.ndtr((points - mean) / scale),) * 2,
        )

    def _build_projection(self, direction: Values) -> Feature:
        weights = direction / self._scales
        shown = ", ".join(f"{weight:.3g}" for weight in weights[:_MAX_PAIRED_DIMENSION])
        return Feature(
            f"(X - mean)·[{shown}{', ...' * (weights.size > _MAX_PAIRED_DIMENSION)}]",
            lambda rows: (rows - self._mean) @ weights,
            lambda points: (special.ndtr(points),) * 2,
        )
