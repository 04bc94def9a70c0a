"""A regime of the model, a population that lies in it, and data drawn from that population."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ratecheck.dlda._layout import build_layout, read_design
from ratecheck.dlda._weights import Floats
from ratecheck.errors import InputError
from ratecheck.formulas import Arguments
from ratecheck.runtime.arguments import require_integer, require_real
from ratecheck.runtime.generators import Seed, make_generator
lazy from ratecheck.dlda._accuracy import rule_accuracy
lazy from ratecheck.dlda._theory import validate_covariance

MAX_MACHINES = 10**6
MAX_ENTRIES = 2 * 10**9


@dataclass(frozen=True, kw_only=True)
class Regime:
    """n rows of p features on k machines, from classes at Mahalanobis distance `delta`.

    `prior` is the probability of y = 1. The rows are dealt evenly, unless `sizes` gives each
    machine's rows, or its pair (rows with y = 1, rows with y = 0); then n and k may be left out.
    """

    n: int = 0
    p: int
    k: int = 0
    prior: float
    delta: float
    sizes: tuple[Any, ...] | None = None

    def __post_init__(self) -> None:
        require_integer("p", self.p, least=1)
        require_real("prior", self.prior, 0, 1)
        require_real("delta", self.delta, 0)
        n, k = require_integer("n", self.n), require_integer("k", self.k, most=MAX_MACHINES)
        design = read_design(**(self.keywords | {"n": n or None, "k": k or None}))
        settled: dict[str, Any] = {"n": n, "k": k or 1, "p": int(self.p)}
        if self.sizes is not None:
            sizes = design["sizes"].astype(np.int64)
            rows = sizes.tolist() if sizes.ndim == 1 else map(tuple, sizes.tolist())
            settled |= {"n": int(sizes.sum()), "k": len(sizes), "sizes": tuple(rows)}
        for name, value in settled.items():
            object.__setattr__(self, name, value)

    @property
    def keywords(self) -> dict[str, Any]:
        """The regime as arguments: `predicted_accuracy(method, **regime.keywords)`."""
        return {name: getattr(self, name) for name in self.__dataclass_fields__}

    @cached_property
    def counts(self) -> tuple[Floats, Floats]:
        """The rows of class 1 (y = 1), and of class 2 (y = 0), on each machine."""
        n1, n2, copies = build_layout(read_design(**self.keywords))
        return np.repeat(n1, copies.astype(int)), np.repeat(n2, copies.astype(int))

    def __repr__(self) -> str:
        shown = (f"{name}={value}" for name, value in self.keywords.items() if value is not None)
        return f"Regime({', '.join(shown)})"


@dataclass(frozen=True, eq=False)
class Population:
    """Two Gaussian classes: `means[y]`, their common `covariance`, and the probability of y = 1."""

    means: Floats
    covariance: Floats
    prior: float

    def __post_init__(self) -> None:
        require_real("prior", self.prior, 0, 1)
        covariance = validate_covariance(self.covariance)
        object.__setattr__(self, "covariance", covariance)
        object.__setattr__(
            self, "means", _validate_shape("means", self.means, (2, len(covariance)))
        )

    @classmethod
    def of(
        cls,
        regime: Regime,
        *,
        covariance: ArrayLike | None = None,
        direction: ArrayLike | None = None,
        midpoint: ArrayLike | None = None,
    ) -> Self:
        """Classes `regime.delta` apart along `direction`, on either side of `midpoint`.

        The defaults are the identity covariance, the first axis and the origin.
        """
        p = regime.p
        matrix = (
            np.eye(p) if covariance is None else _validate_shape("covariance", covariance, (p, p))
        )
        axis = (
            np.eye(1, p)[0] if direction is None else _validate_shape("direction", direction, (p,))
        )
        centre = np.zeros(p) if midpoint is None else _validate_shape("midpoint", midpoint, (p,))
        if not axis.any():
            raise InputError("direction must not be zero")
        length = np.sqrt(axis @ np.linalg.solve(validate_covariance(matrix), axis))
        half = regime.delta / (2 * length) * axis
        return cls(np.array([centre - half, centre + half]), matrix, regime.prior)

    @classmethod
    def random(cls, regime: Regime, *, condition: float = 25, rng: Seed = None) -> Self:
        """A random direction, midpoint and covariance, the last with this condition number."""
        rng = make_generator(rng)
        return cls.of(
            regime,
            covariance=random_covariance(regime.p, condition=condition, rng=rng),
            direction=rng.standard_normal(regime.p),
            midpoint=rng.standard_normal(regime.p),
        )

    def accuracy(self, w: ArrayLike, b: ArrayLike) -> Any:
        """The exact accuracy of the rule "y = 1 when w'x + b > 0"."""
        return rule_accuracy(w, b, means=self.means, covariance=self.covariance, prior=self.prior)

    def bayes_rule(self) -> tuple[Floats, float]:
        """The most accurate rule (w, b): w = Θμ_d and b = −μₐ'w − log(π₂/π₁)."""
        w = np.linalg.solve(self.covariance, self.means[1] - self.means[0])
        return w, float(np.log(self.prior / (1 - self.prior)) - self.means.mean(axis=0) @ w)

    def sample(self, regime: Regime, *, rng: Seed = None) -> list[tuple[Floats, NDArray[np.int64]]]:
        """One shard (X, y) for each machine of the regime, with its class counts, rows shuffled."""
        if regime.p != len(self.covariance):
            raise InputError(f"regime must have p = {len(self.covariance)}, got p = {regime.p}")
        require_integer("n·p, for generated data,", regime.n * regime.p, most=MAX_ENTRIES)
        rng = make_generator(rng)
        white = np.array_equal(self.covariance, np.eye(regime.p))
        root = None if white else np.linalg.cholesky(self.covariance).T
        shards = []
        for n1, n2 in zip(*regime.counts, strict=True):
            y = rng.permutation(np.repeat([1, 0], [int(n1), int(n2)]))
            noise = rng.standard_normal((len(y), regime.p))
            shards.append(((noise if root is None else noise @ root) + self.means[y], y))
        return shards


def random_covariance(p: int, *, condition: float = 25, rng: Seed = None) -> Floats:
    """A covariance with uniformly random axes, and eigenvalues from 1/√condition to √condition."""
    p = require_integer("p", p, least=1)
    condition = require_real("condition", condition, 1, 1e12, ends="[]")
    axes, _ = np.linalg.qr(make_generator(rng).standard_normal((p, p)))
    root = axes * condition ** np.linspace(-0.25, 0.25, p)
    return np.asarray(root @ root.T)


def _validate_shape(name: str, value: ArrayLike, shape: tuple[int, ...]) -> Floats:
    array = Arguments({name: value})[name].astype(float)
    if array.shape != shape:
        raise InputError(f"{name} must have shape {shape}, got {array.shape}")
    return array
