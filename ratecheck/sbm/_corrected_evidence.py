"""The evidence for a partition under the degree-corrected model, from its block statistics."""

import math

import numpy as np

from ratecheck.runtime.jit import compile_kernel
from ratecheck.sbm._blocks import Floats, Members

# The prior on log(ratio) is taken as flat, with density 1 / _PRIOR_WIDTH.
_PRIOR_WIDTH = 5.0


@compile_kernel()
def fit_parameters(
    volumes: Floats, squared_degrees: Floats, inside: float
) -> tuple[Floats, float, float]:
    """Maximise the likelihood by damped iterative scaling, with half an edge added to each rate."""
    edge_count, count = volumes.sum() / 2, len(volumes)
    outside, scales = edge_count - inside, np.ones(count)
    for iteration in range(41):
        total = total_squares = pairs_inside = null_pairs = 0.0
        for group in range(count):
            weight = scales[group] * volumes[group]
            total += weight
            total_squares += weight**2
            pairs_inside += (weight**2 - scales[group] ** 2 * squared_degrees[group]) / 2
            null_pairs -= squared_degrees[group] / 2
        pairs_outside = (total**2 - total_squares) / 2
        within = (inside + 0.5) / max(pairs_inside, 1e-9)
        between = (outside + 0.5) / max(pairs_outside, 1e-9)
        for group in range(count if iteration < 40 else 0):
            scale, volume = scales[group], volumes[group]
            rate = between * (total - scale * volume)
            rate += within * scale * (volume - squared_degrees[group] / volume)
            scales[group] = math.sqrt(scale / rate)
    log_likelihood = inside * math.log(within) + outside * math.log(between) - 1
    for group in range(count):
        log_likelihood += volumes[group] * math.log(scales[group])
    null = edge_count * math.log(edge_count / (null_pairs + 2 * edge_count**2))
    return scales, within / between, log_likelihood - null


@compile_kernel()
def compute_log_prior(sizes: Floats, endpoints: Floats) -> float:
    """The log-prior of the labels, plus the log of Laplace's Occam factor for log(ratio)."""
    count, inside = len(sizes), np.trace(endpoints) / 2
    variance = 1 / (inside + 0.5) + 1 / (endpoints.sum() / 2 - inside + 0.5)
    log_prior = math.log(math.sqrt(2 * math.pi * variance) / _PRIOR_WIDTH)
    # Dirichlet(1) on the groups' fractions, and a factor K! for the permutations of the labels.
    log_prior += math.lgamma(count) + math.lgamma(count + 1) - math.lgamma(sizes.sum() + count)
    for size in sizes:
        log_prior += math.lgamma(size + 1)
    return log_prior


@compile_kernel()
def find_spurious_groups(sizes: Floats, volumes: Floats, endpoints: Floats) -> Members:
    """Which groups have more edges to another group than inside, and too few to be named.

    The likelihood rewards such a group for holding nodes that lie between two communities.
    """
    is_spurious = np.zeros(len(sizes), np.bool_)
    for group, size in enumerate(sizes):
        inside = endpoints[group, group] / 2
        if inside == 0:
            is_spurious[group] = True
        elif 2 * inside < endpoints[group].max():
            expected = volumes[group] ** 2 / (2 * volumes.sum())
            gain = _compute_relative_entropy(inside, expected) - inside + expected
            is_spurious[group] = gain < size * math.log(sizes.sum() / size)
    return is_spurious


@compile_kernel()
def score_merges(sizes: Floats, volumes: Floats, endpoints: Floats) -> Floats:
    """The evidence after merging each pair, up to a constant, with θ fixed at the degrees."""
    total, count = volumes.sum(), len(sizes)
    fractions, scores = volumes / total, np.full((count, count), -np.inf)
    trace, concentration = np.trace(endpoints), (fractions**2).sum()
    log_factorials = np.array([math.lgamma(size + 1) for size in sizes])
    for group in range(count):
        for other in range(group):
            inside = (trace + 2 * endpoints[group, other]) / total
            expected = min(concentration + 2 * fractions[group] * fractions[other], 1 - 1e-12)
            score = _compute_relative_entropy(inside, expected)
            score += _compute_relative_entropy(1 - inside, 1 - expected)
            score = score * total / 2 + math.lgamma(sizes[group] + sizes[other] + 1)
            score -= log_factorials[group] + log_factorials[other]
            scores[group, other] = scores[other, group] = score
    return scores


@compile_kernel()
def score_linkage(_sizes: Floats, volumes: Floats, endpoints: Floats) -> Floats:
    """The edges between each pair of groups over the number that degrees predict, rescaled."""
    scores = endpoints / np.outer(volumes, volumes)
    np.fill_diagonal(scores, -np.inf)
    return scores


@compile_kernel(inline="always")
def _compute_relative_entropy(observed: float, expected: float) -> float:
    return observed * math.log(observed / expected) if observed > 0 else 0.0
