"""Turn each kind of reference into an encoder of outcomes and the features to compare."""

import copy
import functools
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ratecheck.errors import InputError
from ratecheck.montecarlo._goodness._features import CdfLimits, Feature, Whitening
from ratecheck.montecarlo._goodness._outcomes import (
    CategoryEncoder,
    Encoder,
    OutcomeReplicates,
    convert_to_floats,
    encode_arrays,
)
from ratecheck.montecarlo._goodness._rounding import (
    find_float32_preimages,
    find_merged_boundary,
    require_resolvable,
    require_step_cdf,
)
from ratecheck.montecarlo._replicates import Draw, Values
from ratecheck.runtime.arguments import require_real

type Cdf = Callable[[Values], ArrayLike]

_encode_numbers = functools.partial(encode_arrays, ())
_PILOT_SIZE = 256
_ATOM_TOLERANCE = 1e-9


@dataclass(frozen=True)
class Reference:
    """`is_outside_support` maps encoded rows to a mask; `sampler` is set for a two-sample test.

    `validate_refutation(values, draw_more)` raises InputError if the reference may be at fault.
    """

    encode: Encoder
    features: Sequence[Feature]
    is_outside_support: Callable[[Values], Any] = lambda rows: False
    sampler: Draw | None = None
    validate_refutation: Callable[[Values, Callable[[int], Values]], None] = lambda *_: None


def build_reference(source: Any, rng: np.random.Generator) -> Reference:
    if isinstance(source, Mapping):
        return _build_from_mapping(source, rng)
    if _is_univariate(source):
        return _build_from_univariate(source)
    if type(source).__name__ == "multivariate_normal_frozen":
        whitening = Whitening(source.mean, source.cov)
        if not (features := whitening.build_features(rng)):
            raise InputError("the reference's covariance matrix must not be zero")
        encode = functools.partial(encode_arrays, (source.dim,) if source.dim > 1 else ())
        return Reference(encode, features, whitening.is_outside_subspace)
    return _build_from_sampler(build_sampler(source), rng)


def build_cdf_reference(cdf: Cdf) -> Reference:
    if not callable(cdf):
        raise InputError(f"cdf must be a function, got {cdf!r:.60}")
    # SciPy's `Binomial.cdf` interpolates between atoms, so its left limits need the pmf.
    if _is_univariate(owner := getattr(cdf, "__self__", None)) and cdf == owner.cdf:  # type: ignore[union-attr]
        return _build_from_univariate(owner)
    return _build_from_function(cdf)


def build_sampler(source: Any) -> Draw:
    """A function of `rng` that draws from a mapping, a SciPy distribution or a sampler."""
    if isinstance(source, Mapping):
        outcomes, masses = _validate_mapping(source)
        cumulative = masses.cumsum()[:-1]
        return lambda rng, size: [
            outcomes[index] for index in np.searchsorted(cumulative, rng.random(size), "right")
        ]
    if hasattr(source, "rvs"):
        # SciPy's multivariate distributions drop the first axis if `size` is 1.
        return lambda rng, size: source.rvs(size=max(size, 2), random_state=rng)[:size]
    if _is_univariate(source):
        return lambda rng, size: source.sample(size, rng=rng)
    if not callable(source):
        raise InputError(
            "the reference must be a function of rng, a SciPy distribution, or a mapping from "
            f"outcomes to probabilities; got {source!r:.60}"
        )
    return source  # type: ignore[no-any-return]


def _is_univariate(source: Any) -> bool:
    return hasattr(source, "cdf") and hasattr(source, "support")


def _evaluate_cdf(cdf: Cdf, points: Values) -> Values:
    probabilities = np.asarray(cdf(points), dtype=float)
    if probabilities.shape != points.shape or not np.all(
        (probabilities >= 0) & (probabilities <= 1 + 1e-12)
    ):
        raise InputError("cdf must map an array of points to as many probabilities in [0, 1]")
    return probabilities


def _build_from_function(cdf: Cdf) -> Reference:
    def compute_limits(points: Values) -> tuple[Values, Values]:
        # A cdf that shifts its argument would round one ulp away at an atom.
        _, indices, counts = np.unique(points, return_inverse=True, return_counts=True)
        is_atom = (counts[indices] > 1) & (np.abs(points) > 1e-6)
        offsets = _ATOM_TOLERANCE * (is_atom | np.array_equal(points, np.rint(points)))
        previous = np.nextafter(points - offsets, -np.inf)
        return _evaluate_cdf(cdf, previous), _evaluate_cdf(cdf, points + offsets)

    def validate_refutation(values: Values, draw_more: Callable[[int], Values]) -> None:
        require_resolvable(functools.partial(_evaluate_cdf, cdf), values)
        require_step_cdf(functools.partial(_evaluate_cdf, cdf), values, draw_more)

    features = [Feature(cdf_limits=compute_limits)]
    return Reference(_encode_numbers, features, validate_refutation=validate_refutation)


def _build_from_univariate(distribution: Any) -> Reference:
    try:
        low, high = distribution.support()
    except TypeError as error:
        raise InputError(f"the reference distribution lacks its parameters: {error}") from error
    if np.ndim(low) or not low <= high:
        raise InputError(
            "the reference must be one distribution with valid scalar parameters, "
            f"but its support is {low} to {high}"
        )
    classes = type(getattr(distribution, "dist", distribution)).__mro__
    if {"rv_discrete", "DiscreteDistribution"} & {c.__name__ for c in classes}:
        return _build_from_discrete(distribution)
    return _build_from_continuous(distribution.cdf, low, high)


def _build_from_discrete(distribution: Any) -> Reference:
    location = 0
    if family := getattr(distribution, "dist", None):
        # SciPy finds no atom at 4.1 if loc = 0.1, since 4.1 - 0.1 is not exactly 4.
        shapes = dict(distribution.kwds)
        location = shapes.pop("loc", sum(distribution.args[family.numargs :]))
        if location:
            distribution = family(*distribution.args[: family.numargs], **shapes)

    def find_atoms(points: Values) -> tuple[Values, Any]:
        atoms, indices = np.unique(points - location, return_inverse=True)
        integers = np.rint(atoms)
        return np.where(abs(atoms - integers) < _ATOM_TOLERANCE, integers, atoms), indices

    def compute_limits(points: Values) -> tuple[Values, Values]:
        atoms, indices = find_atoms(points)
        upper = _evaluate_cdf(distribution.cdf, atoms)
        return (upper - distribution.pmf(atoms))[indices], upper[indices]

    def is_outside_support(rows: Values) -> Any:
        atoms, indices = find_atoms(rows[:, 0])
        return (distribution.pmf(atoms) == 0)[indices]

    feature = Feature(cdf_limits=compute_limits, is_discrete=True)
    return Reference(_encode_numbers, [feature], is_outside_support)


def _build_from_continuous(unchecked_cdf: Cdf, low: float, high: float) -> Reference:
    cdf = functools.partial(_evaluate_cdf, unchecked_cdf)
    start, end = find_merged_boundary(cdf, low, high), find_merged_boundary(cdf, high, low)
    start_level, end_level = cdf(np.array([start, end], dtype=float))

    def compute_limits(points: Values) -> tuple[Values, Values]:
        if (interval := find_float32_preimages(points)) is not None:
            return cdf(interval[0]), cdf(interval[1])
        levels, regions = cdf(points), [points <= start, points >= end]
        return np.select(regions, [0, end_level], levels), np.select(
            regions, [start_level, 1], levels
        )

    def validate_refutation(values: Values, _draw_more: object) -> None:
        require_resolvable(cdf, values[(start < values) & (values < end)])

    def is_outside_support(rows: Values) -> Any:
        lower, upper = find_float32_preimages(rows[:, 0]) or (rows[:, 0], rows[:, 0])
        margins = np.minimum(1e-7 * np.abs([low, high]), 1e-4 * (high - low))
        return (upper < low - margins[0]) | (lower > high + margins[1])

    features = [Feature(cdf_limits=compute_limits)]
    return Reference(
        _encode_numbers, features, is_outside_support, validate_refutation=validate_refutation
    )


def _validate_mapping(mapping: Mapping[Any, float]) -> tuple[list[Any], Values]:
    """The outcomes of positive probability, the likeliest first, and their probabilities."""
    masses = {
        outcome: require_real(f"the probability of {outcome!r:.40}", mass, 0, 1, ends="[]")
        for outcome, mass in mapping.items()
    }
    if abs((total := math.fsum(masses.values())) - 1) > 1e-6:
        raise InputError(f"the reference's probabilities must sum to 1, got {total:.9g}")
    outcomes = sorted(filter(masses.__getitem__, masses), key=masses.__getitem__, reverse=True)
    return outcomes, np.array([masses[outcome] for outcome in outcomes]) / total


def _build_step_limits(atoms: Values, masses: Values) -> CdfLimits:
    order = np.argsort(atoms)
    ordered, cumulative = atoms[order], np.r_[0, masses[order].cumsum()]
    return lambda points: (
        cumulative[np.searchsorted(ordered, points, "left")],
        cumulative[np.searchsorted(ordered, points, "right")],
    )


def _build_from_mapping(mapping: Mapping[Any, float], rng: np.random.Generator) -> Reference:
    outcomes, masses = _validate_mapping(mapping)
    encoder = CategoryEncoder(rng, outcomes)
    limits = _build_step_limits(np.arange(masses.size, dtype=float), masses)
    features = [Feature(cdf_limits=limits, is_discrete=True, decode=encoder.decode)]
    if (numbers := convert_to_floats(outcomes)) is not None and numbers.ndim == 1:
        by_value = _build_step_limits(numbers, masses)
        features.append(Feature("X", lambda rows: numbers[rows[:, 0].astype(int)], by_value))
    return Reference(encoder, features, lambda rows: rows[:, 0] < 0)


def _build_from_sampler(sampler: Draw, rng: np.random.Generator) -> Reference:
    """Choose the features on a pilot sample, which the test does not use."""
    pilot: list[Any] = []

    def record_outcomes(outcomes: Sequence[Any]) -> Values:
        pilot.extend(copy.deepcopy(outcomes))
        return np.zeros((len(outcomes), 1))

    replicates = OutcomeReplicates(sampler, rng, record_outcomes)
    replicates.take(16)
    if (array := convert_to_floats(pilot)) is not None and array.ndim > 1:
        replicates.take(max(_PILOT_SIZE, 4 * array[0].size))
        array = convert_to_floats(pilot)
    if array is None or not array.size:
        encoder = CategoryEncoder(rng)
        feature = Feature(is_discrete=True, decode=encoder.decode)
        return Reference(encoder, [feature], sampler=sampler)
    encode = functools.partial(encode_arrays, array.shape[1:])
    rows = encode(pilot)
    if rows.shape[1] == 1:
        return Reference(encode, [Feature()], sampler=sampler)
    return Reference(encode, _build_vector_features(rows, rng), sampler=sampler)


def _build_vector_features(pilot: Values, rng: np.random.Generator) -> list[Feature]:
    # Subtracting a row first makes the variance of a constant coordinate exactly 0.
    covariance = np.cov(pilot - pilot[0], rowvar=False)
    whitening = Whitening(pilot.mean(axis=0), covariance)
    # A generic direction separates the atoms of a discrete vector.
    scales = np.sqrt(np.diag(covariance))
    weights = rng.normal(size=scales.size) / np.where(scales > 0, scales, 1)
    constant = [
        Feature(f"X[{index}]", functools.partial(np.take, indices=index, axis=1))
        for index in np.flatnonzero(scales == 0)
    ]
    return [
        *(replace(feature, cdf_limits=None) for feature in whitening.build_features(rng)),
        *constant,
        Feature("a random projection of X", lambda rows: rows @ weights),
        Feature(
            "indicator that X is outside the reference's affine hull",
            lambda rows: whitening.is_outside_subspace(rows).astype(float),
        ),
    ]
