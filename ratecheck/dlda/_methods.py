"""The three estimators of Li and Zhao (2022), each a summary on a machine and a combiner.

Machine l holds n_l rows. W_l is their scatter about the local class means and A_l about the global
ones; μ̂_d is the mean of class 1 less that of class 0, and μ̂ₐ the midpoint. A rule picks class 1
when w'x + b + log(π₁/π₀) > 0. The scale h_l is n_l²/n in the paper, and the shift is 0; the
corrected values are in `_weights`.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ratecheck.dlda._machines import Machine, Network
from ratecheck.dlda._moments import Moments, pool_means
from ratecheck.dlda._solver import Columns, Inverse, Scaling
from ratecheck.dlda._split_checks import (
    build_row_count_error,
    check_both_classes,
    check_column_units,
    check_finite_variance,
    check_homogeneity,
    compute_common_rank,
    compute_magnitudes,
)
from ratecheck.dlda._split_cost import Split
from ratecheck.dlda._weights import (
    Combination,
    Floats,
    compute_combination,
    compute_degrees_of_freedom,
    compute_mean_noise,
)


class Solution(NamedTuple):
    """A rule before the priors enter, with the global class counts, and the split it averages."""

    w: Floats
    b: float
    counts: Floats
    split: Split | None = None


class LocalSolution(NamedTuple):
    """A machine's (scatter)⁻¹(difference of means), and the columns that it found redundant."""

    direction: Floats
    redundant: list[int]


# Centralized: w = n(Σ A_l)⁻¹μ̂_d and b = −μ̂ₐ'w.


def pack_scatter(machine: Machine) -> Floats:
    """The lower triangle of a machine's scatter matrix."""
    scatter = machine.moments.scatter
    triangle: Floats = scatter[np.tri(len(scatter), dtype=bool)]
    return triangle


def _summarise_centralized(machine: Machine) -> tuple[Floats, Floats, Floats]:
    return *_summarise_means(machine), pack_scatter(machine)


def fit_centralized(network: Network) -> Solution:
    """Pool the scatter matrices, which gives the rule of one machine that holds every row."""
    counts, local_means, triangles = zip(
        *network.broadcast_and_gather(_summarise_centralized), strict=True
    )
    return solve_pooled(network.columns, counts, local_means, triangles)


def solve_pooled(
    columns: Columns,
    counts: Sequence[Floats],
    local_means: Sequence[Floats],
    triangles: Sequence[Floats],
) -> Solution:
    """The centralized rule from each machine's class counts, class means and `pack_scatter`."""
    means, total = pool_means(counts, local_means), np.sum(counts, axis=0)
    lower = np.tri(means.shape[1], dtype=bool)
    scatter = np.empty(lower.shape)
    scatter[lower] = scatter.T[lower] = sum(triangles)
    u = (np.sqrt(counts)[:, :, None] * (np.array(local_means) - means)).reshape(-1, len(scatter))
    pooled = Moments(total, means, scatter + u.T @ u)
    w = total.sum() * _solve_direction(pooled, columns, machine=None).direction
    return Solution(w, float(-means.mean(axis=0) @ w), total)


# One-shot: w = Σ h_l W_l⁻¹μ̂_dl and b = −Σ h_l μ̂_al'W_l⁻¹μ̂_dl + shift.


def _summarise_one_shot(machine: Machine) -> tuple[Floats, LocalSolution, Floats, Floats]:
    counts, means, _ = machine.moments
    check_both_classes(machine)
    local = _solve_direction(machine.moments, machine.columns, machine.name)
    return counts, local, means @ local.direction, compute_magnitudes(machine)


def fit_one_shot(network: Network, *, correct_bias: bool) -> Solution:
    """Average the machines' own rules."""
    counts, local, scores, magnitudes = zip(
        *network.broadcast_and_gather(_summarise_one_shot), strict=True
    )
    score0, score1 = np.array(scores).T
    h, split = _compute_combination(
        "one-shot", network, counts, local, magnitudes, score1 - score0, correct_bias
    )
    w = h.scale @ np.array([reply.direction for reply in local])
    return Solution(w, h.shift - h.scale @ (score0 + score1) / 2, np.sum(counts, axis=0), split)


# Two-round: w = Σ h_l A_l⁻¹μ̂_d and b = −μ̂ₐ'w + shift.


def _summarise_means(machine: Machine) -> tuple[Floats, Floats]:
    return machine.moments.counts, machine.moments.means


def exchange_means(network: Network) -> tuple[Sequence[Floats], Sequence[Floats]]:
    """The first round: each machine's class counts and class means."""
    counts, local_means = zip(*network.broadcast_and_gather(_summarise_means), strict=True)
    return counts, local_means


def _summarise_two_round(machine: Machine, means: Floats) -> tuple[LocalSolution, Floats]:
    check_both_classes(machine)
    recentred = Moments(machine.moments.counts, means, machine.moments.compute_scatter_about(means))
    return _solve_direction(recentred, machine.columns, machine.name), compute_magnitudes(machine)


def fit_two_round(network: Network, *, correct_bias: bool) -> Solution:
    """Share the global means, then average the directions that the local scatters give them."""
    counts, local_means = exchange_means(network)
    means = pool_means(counts, local_means)
    local, magnitudes = zip(*network.broadcast_and_gather(_summarise_two_round, means), strict=True)
    directions = np.array([reply.direction for reply in local])
    distances = directions @ (means[1] - means[0])
    h, split = _compute_combination(
        "two-round", network, counts, local, magnitudes, distances, correct_bias
    )
    w = h.scale @ directions
    return Solution(w, h.shift - means.mean(axis=0) @ w, np.sum(counts, axis=0), split)


def _solve_direction(moments: Moments, columns: Columns, machine: str | None) -> LocalSolution:
    """(scatter)⁻¹(difference of means) on one machine, or of all rows when `machine` is None."""
    counts, means, scatter = moments
    rows = counts.sum()
    scaling = Scaling(scatter.diagonal(), means, rows, columns)
    if max(scaling.varying_count, 1) > rows - 2:
        raise build_row_count_error(machine, rows, scaling.varying_count or len(scatter))
    inverse = Inverse(scatter, scaling)
    where = f"on {machine}" if machine else "in the data"
    return LocalSolution(
        inverse.solve(means[1] - means[0], where), inverse.find_redundant_columns()
    )


def _compute_combination(
    method: str,
    network: Network,
    counts: Sequence[Floats],
    local: Sequence[LocalSolution],
    magnitudes: Sequence[Floats],
    distances: Floats,
    correct_bias: bool,
) -> tuple[Combination, Split]:
    """The scales and the shift, once the machines are known to have solved the same problem."""
    n0, n1 = np.array(counts).T
    p = compute_common_rank(network, [reply.redundant for reply in local])
    check_column_units(network, magnitudes)
    if correct_bias:
        check_finite_variance(network, n0 + n1, compute_degrees_of_freedom(method, n1, n0), p)
    noise = compute_mean_noise(n1, n0) if method == "one-shot" else np.zeros(len(n0))
    check_homogeneity(network, n0 + n1, distances, noise, p)
    split = Split(method, correct_bias, n1, n0, p, distances)
    return compute_combination(method, n1, n0, p, correct_bias=correct_bias), split
