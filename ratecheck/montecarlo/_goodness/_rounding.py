"""Keep floating-point rounding, and a cdf's interpolation, from refuting a correct sampler."""

import math
import numbers
from collections.abc import Callable, Hashable, Sequence
from typing import Any

import numpy as np

from ratecheck.errors import InputError
from ratecheck.montecarlo._replicates import Values

type CheckedCdf = Callable[[Values], Values]

_MERGED_FLOAT_COUNT = 4096
_MIN_POLE_MASS = 1e-9
_RELATIVE_TOLERANCE, _FLOAT32_TOLERANCE = 1e-9, 2e-7
_AGREEMENT_LEVEL = 1e-6
_MAX_AGREEMENT_SAMPLES = 1_000_000


def find_float32_preimages(points: Values) -> tuple[Values, Values] | None:
    """If every point is a float32, the endpoints of the intervals of reals that round to them."""
    with np.errstate(over="ignore"):
        singles = points.astype(np.float32)
    if not np.array_equal(singles, points):
        return None
    lower, upper = ((points + np.nextafter(singles, end)) / 2 for end in (-np.inf, np.inf))
    return lower, upper


def find_merged_boundary(cdf: CheckedCdf, endpoint: float, opposite: float) -> float:
    """The inner limit of the floats near a support `endpoint` that count as one outcome.

    At a pole of the density, how a draw rounds changes the probability of the first floats, and the
    cdf cannot be evaluated between them. Elsewhere nothing is merged.
    """
    if math.isinf(endpoint):
        return endpoint
    step = math.nextafter(endpoint, opposite) - endpoint
    points = endpoint + step * np.array([0, 1, _MERGED_FLOAT_COUNT])
    first_mass, merged_mass = np.abs(cdf(points[1:]) - cdf(points[:1]))
    is_pole = first_mass > max(_MIN_POLE_MASS, merged_mass / math.sqrt(8 * _MERGED_FLOAT_COUNT))
    return float(points[2]) if is_pole else endpoint


def require_resolvable(cdf: CheckedCdf, values: Values) -> None:
    """Raise InputError if a continuous `cdf` rises so fast at a value that rounding matters."""
    points = np.unique(values)[:, None]
    offsets = np.array([2, 16, 30, 1002, 1016]) * np.spacing(np.abs(points))
    masses = cdf((points + offsets).ravel()) - cdf((points - offsets).ravel())
    first, second, _, far = np.diff(masses.reshape(offsets.shape)).T
    near = np.minimum(first, second)  # A step of a discrete cdf lies in at most one window.
    if np.any(is_unresolved := near > np.maximum(2 * far, _MIN_POLE_MASS)):
        point = points[np.argmax(near * is_unresolved), 0]
        raise InputError(
            f"the reference concentrates within a few float64 values of {point:.12g}, so rounding "
            "determines the draws there; shift the sampler and the reference to put that point at 0"
        )


def require_step_cdf(cdf: CheckedCdf, values: Values, draw_more: Callable[[int], Values]) -> None:
    """Raise InputError if `cdf` is right at each discrete value, and interpolates between them.

    Agreement is by the Dvoretzky-Kiefer-Wolfowitz bound, on enough draws to resolve half an atom.
    """
    atoms, counts = np.unique(values, return_counts=True)
    if not 1 < atoms.size <= 0.75 * values.size:
        return
    index = 1 + counts[1:].argmax()
    points = atoms[index] - (atoms[index] - atoms[index - 1]) * np.array([3e-3, 2e-3, 1e-3])
    if not np.all(np.diff(cdf(points)) > 0):
        return
    atom_mass = np.diff(cdf(atoms[index - 1 : index + 1]))[0]
    log_level = math.log(2 / _AGREEMENT_LEVEL)
    required_count = 8 * log_level / max(atom_mass, 1e-6) ** 2
    if required_count > _MAX_AGREEMENT_SAMPLES and not np.array_equal(atoms, atoms.round()):
        return
    sample_count = int(min(required_count, _MAX_AGREEMENT_SAMPLES))
    atoms, counts = np.unique(draw_more(sample_count), return_counts=True)
    distance = np.abs(counts.cumsum() / sample_count - cdf(atoms)).max()
    if distance <= math.sqrt(log_level / (2 * sample_count)):
        raise InputError(
            "the draws are discrete and match cdf at each value drawn, but cdf rises between those "
            "values, as stats.Binomial(...).cdf does; pass the distribution, or a step function "
            "such as lambda x: cdf(np.floor(x)). If cdf is meant to be continuous, the sampler "
            "rounds its values"
        )


class ApproximateIndex:
    """Finds the key that equals an outcome up to rounding, as 0.3 equals 0.1 * 3."""

    def __init__(self, keys: Sequence[Hashable]) -> None:
        groups: dict[Hashable, list[list[float]]] = {}
        for index, key in enumerate(keys):
            row = [float(index)]
            groups.setdefault(_extract_numbers(key, row), []).append(row)
        self._groups = {structure: np.array(rows) for structure, rows in groups.items()}

    def find_index(self, outcome: Hashable) -> int | None:
        """The index of the nearest such key, if there is one. Integers match only exactly."""
        extracted: list[float] = []
        group = self._groups.get(_extract_numbers(outcome, extracted))
        if group is None or not extracted:
            return None
        keys, values = group[:, 1:], np.array(extracted)
        is_single = find_float32_preimages(values) is not None
        # Cancellation leaves an error on the scale of the operands, as in 0.1 + 0.2 - 0.3.
        scales = np.where(keys == 0, np.abs(keys).max(axis=0) * 1e-3, np.abs(keys))
        tolerances = scales * (_FLOAT32_TOLERANCE if is_single else _RELATIVE_TOLERANCE)
        tolerances[(keys == keys.round()) & (values == values.round())] = 0
        distances = np.abs(keys - values)
        matches = np.flatnonzero((distances <= tolerances).all(axis=1))
        if not matches.size:
            return None
        return int(group[matches[distances[matches].sum(axis=1).argmin()], 0])


def _extract_numbers(outcome: Any, extracted: list[float]) -> Hashable:
    """Append the numbers in `outcome` to `extracted`, and return the structure that remains."""
    if isinstance(outcome, tuple):
        return tuple(_extract_numbers(item, extracted) for item in outcome)
    if isinstance(outcome, numbers.Real) and outcome < 2**53 and not outcome <= -(2**53):
        extracted.append(float(outcome))
        return numbers.Real
    return outcome  # type: ignore[no-any-return]
