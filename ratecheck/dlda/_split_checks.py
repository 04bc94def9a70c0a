"""Splits on which an average of local solutions would be a bad rule, each refused by name."""

from collections.abc import Sequence

import numpy as np
from scipy import special

from ratecheck.dlda._machines import Machine, Network
from ratecheck.dlda._weights import Floats
from ratecheck.errors import InputError

_EXACT_METHOD_HINT = "the centralized and iterative methods accept any split"
# Each bound on a machine's δ fails with this probability on Gaussian data.
_LEVEL = 1e-9
# Real data is not Gaussian, so the bounds must also be this factor apart.
_MIN_BOUND_RATIO = 2
# Units differ by a factor of 10 or more, which is told from noise once a mean is 10 errors from 0.
_MIN_UNIT_RATIO, _STANDARD_ERRORS, _MIN_CLASS_SIZE = 8, 10, 15


def build_row_count_error(machine: str | None, rows: float, p: int, spare: int = 2) -> InputError:
    """The error for a machine, or for all the data, that cannot estimate a covariance matrix."""
    advice = f"; use fewer machines ({_EXACT_METHOD_HINT})" if machine else ""
    return InputError(
        f"{machine or 'the data'} has too few rows: {rows:.0f}, where {p} "
        f"{'column needs' if p == 1 else 'columns need'} {p + spare}{advice}"
    )


def check_both_classes(machine: Machine) -> None:
    """Without both classes there is no local rule, and the scatter is that of one class only."""
    if not machine.moments.counts.all():
        raise InputError(
            f"{machine.name} holds only one class, so its solution cannot be averaged "
            f"({_EXACT_METHOD_HINT})"
        )


def check_column_units(network: Network, magnitudes: Sequence[Floats]) -> None:
    """Refuse a column whose class means and spread are all many times larger on one machine.

    A local weight is inversely proportional to its column's scale, so the average would follow the
    machine with the smallest. A column centred near 0 gives no sure sign, and is let through.
    """
    levels, spreads = np.stack(magnitudes, axis=1)
    large, small = (np.nan_to_num(x, nan=-np.inf).argmax(axis=0) for x in (levels, -levels))
    columns = np.arange(levels.shape[1])
    ratio, spread = (x[large, columns] / x[small, columns] for x in (levels, spreads))
    for column in np.flatnonzero((ratio >= _MIN_UNIT_RATIO) & (spread >= _MIN_UNIT_RATIO / 2)):
        name, more, less = network.columns.names[int(column)], large[column], small[column]
        raise InputError(
            f"column {name!r} is about {ratio[column]:,.0f} times larger on {network.names[more]} "
            f"than on {network.names[less]}; give it the same units on every machine, or if it "
            "has them, use the centralized or the iterative method"
        )


def compute_magnitudes(machine: Machine) -> Floats:
    """The size of each column's class means, and its spread. NaN where the size is unsure."""
    counts, means, scatter = machine.moments
    if counts.min() < _MIN_CLASS_SIZE:
        return np.full(means.shape, np.nan)
    spread = np.sqrt(scatter.diagonal() / counts.sum())
    is_sure = (abs(means) > _STANDARD_ERRORS * spread / np.sqrt(counts)[:, None]).all(axis=0)
    return np.where(is_sure & (spread > 0), [np.sqrt(abs(means)).prod(axis=0), spread], np.nan)


def check_finite_variance(network: Network, sizes: Floats, nu: Floats, p: int) -> None:
    """The corrected rules weight machines by their variance, which is finite when ν > p + 3."""
    least = int(nu.argmin())
    if nu[least] <= p + 3:
        spare = int(sizes[least] - nu[least]) + 4
        raise build_row_count_error(network.names[least], sizes[least], p, spare)


def compute_common_rank(network: Network, redundant: Sequence[list[int]]) -> int:
    """The number of columns that count, which every machine must agree on."""
    shared = set(redundant[0]).intersection(*redundant)
    for name, own in zip(network.names, redundant, strict=True):
        if len(own) > len(shared):
            column = network.columns.names[min(set(own) - shared)]
            raise InputError(
                f"column {column!r} is constant, or a combination of others, on {name} but not on "
                f"every machine; leave it out or use fewer machines ({_EXACT_METHOD_HINT})"
            )
    return len(network.columns.names) - len(shared)


def check_homogeneity(
    network: Network, sizes: Floats, distances: Floats, noise: Floats, p: int
) -> None:
    """Refuse machines whose distributions differ: the one of least variance would dominate.

    With a common Σ, distances[l] = d'(scatter)⁻¹d is d'Σ⁻¹d over a χ² with n_l − p ± 1 degrees of
    freedom. That bounds δ on each machine, allowing for a local d with covariance noise[l]·Σ.
    """
    distances, z = np.maximum(distances, 0), -special.ndtri(_LEVEL)
    lower = np.sqrt(distances * special.chdtri(sizes - p - 1, 1 - _LEVEL))
    lower -= np.sqrt(noise) * (p**0.5 + z)
    upper = np.sqrt(distances * special.chdtri(sizes - p + 1, _LEVEL)) + np.sqrt(noise) * z
    far, near = lower.argmax(), upper.argmin()
    if lower[far] > _MIN_BOUND_RATIO * upper[near]:
        delta = np.sqrt(distances * (sizes - p))
        raise InputError(
            f"the machines do not share a distribution: the classes are {delta[far]:.3g} standard "
            f"deviations apart on {network.names[far]} but {delta[near]:.3g} on "
            f"{network.names[near]}, so their solutions cannot be averaged ({_EXACT_METHOD_HINT})"
        )
