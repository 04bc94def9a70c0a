"""Variational Bayes for the paper's model: label probabilities, and a bound on the evidence.

Each pair of communities has its own edge probability, and all pairs that touch the background
share one. The priors are Dirichlet(1) on the groups' fractions, Beta(1/2, 1/2) inside a community,
and elsewhere a Beta of half an edge whose mean is the graph's density. The bound adapts that of
Latouche, Birmelé and Ambroise (2012). A `tally` counts ordered pairs of nodes by group, the
background last: `tally[0]` those that are joined and `tally[1]` all of them.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ratecheck.runtime.jit import compile_kernel
from ratecheck.sbm._blocks import (
    BACKGROUND,
    Floats,
    Labels,
    count_neighbours,
    get_unsigned_arrays,
)

# A node whose probabilities would change by less than this does not disturb its neighbours.
_MIN_CHANGE = 2e-3
_NEGLIGIBLE_LOG_ODDS = -9.0

# Each node's label probabilities, their sums over its neighbours, its log-odds and its label.
type _State = tuple[Floats, Floats, Floats, Labels]


@dataclass(frozen=True)
class Fit:
    """A fitted model. `evidence` bounds the log-probability of the graph from below.

    `log_odds` has a row for each node and a column for each group, against the background.
    """

    labels: Labels
    log_odds: Floats
    rates: Floats
    evidence: float

    @property
    def n_communities(self) -> int:
        return len(self.rates) - 1

    @cached_property
    def sizes(self) -> Floats:
        """How many nodes have each label, the background last."""
        return np.roll(np.bincount(self.labels + 1, minlength=len(self.rates)), -1).astype(float)


def compute_edge_density(graph: csr_array) -> float:
    """The fraction of pairs that are joined, kept away from 0 and 1."""
    n = graph.shape[0]
    return float((graph.nnz + 1) / (n * (n - 1) + 2))


def fit_null_model(graph: csr_array) -> Fit:
    """The fit in which every node is background."""
    n, density = graph.shape[0], compute_edge_density(graph)
    sizes, tally = np.array([float(n)]), np.array([[[graph.nnz]], [[n * (n - 1)]]], dtype=float)
    evidence = compute_log_joint(sizes, tally, density)
    return Fit(np.full(n, BACKGROUND), np.zeros((n, 1)), np.array([[density]]), evidence)


def refine_labels(
    graph: csr_array, labels: Labels, *, tolerance: float = 0.01, sweeps: int = 40
) -> Fit:
    """Update one node at a time, from `labels`, until a sweep moves little probability.

    Little means `tolerance` times the size of the smallest community. A community that ends
    without a member is removed.
    """
    while True:
        labels = compact_labels(labels)
        groups = int(labels.max()) + 2
        if groups == 1:
            return fit_null_model(graph)
        beliefs = np.eye(groups).take(labels, axis=0)
        links, log_odds = count_neighbours(graph, labels, groups), np.zeros(beliefs.shape)
        state = beliefs, links, log_odds, labels
        rates, evidence = _run_sweeps(
            *get_unsigned_arrays(graph), state, compute_edge_density(graph), tolerance, sweeps
        )
        if np.bincount(labels + 1, minlength=groups)[1:].all():
            return Fit(labels, log_odds, rates, evidence)


def compact_labels(labels: Labels) -> Labels:
    """A copy in which the communities that have members are numbered 0, 1, ... in order."""
    present = np.bincount(labels + 1)[1:] > 0
    renamed: Labels = np.append(np.cumsum(present) - 1, BACKGROUND).take(labels)
    return renamed


@compile_kernel()
def compute_log_joint(sizes: Floats, tally: Floats, density: float) -> float:
    """The log-probability of a graph and its partition, with the parameters integrated out."""
    groups = len(sizes)
    # The second term counts the ways to name the communities.
    total = 2 * math.lgamma(groups) - math.lgamma(sizes.sum() + groups)
    for k in range(groups):
        total += math.lgamma(sizes[k] + 1)
        for m in range(k + 1 if k < groups - 1 else 1):
            joined, apart, prior_apart = _compute_block_posterior(tally, k, m, density)
            total += _compute_log_beta(joined, apart) - _compute_log_beta(0.5, prior_apart)
    return total


@compile_kernel()
def estimate_edge_rates(tally: Floats, density: float) -> Floats:
    """The posterior mean of the edge probability between each two groups."""
    groups = tally.shape[1]
    rates = np.empty((groups, groups))
    for k in range(groups):
        for m in range(k + 1):
            joined, apart, _ = _compute_block_posterior(tally, k, m, density)
            rates[k, m] = rates[m, k] = joined / (joined + apart)
    return rates


@compile_kernel()
def _compute_block_posterior(
    tally: Floats, k: int, m: int, density: float
) -> tuple[float, float, float]:
    """The Beta posterior of block (k, m), m <= k, and the second parameter of its prior."""
    last = tally.shape[1] - 1
    column = last if k == last else m
    factor = 0.5 if k == column else 1.0
    edges, pairs = factor * tally[0, k, column], factor * tally[1, k, column]
    for community in range(last if k == last else 0):
        edges += tally[0, k, community]
        pairs += tally[1, k, community]
    prior_apart = 0.5 if k == m != last else 0.5 * max(1 / density - 1, 1.0)
    return max(edges, 0.0) + 0.5, max(pairs - edges, 0.0) + prior_apart, prior_apart


@compile_kernel()
def _compute_log_beta(a: float, b: float) -> float:
    return math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)


@compile_kernel()
def _run_sweeps(
    indptr: NDArray[Any],
    indices: NDArray[Any],
    state: _State,
    density: float,
    tolerance: float,
    sweeps: int,
) -> tuple[Floats, float]:
    """Refine `state` in place, and return the edge probabilities and the evidence."""
    beliefs, links, _, _ = state
    groups = beliefs.shape[1]
    sizes, tally = _count_expected_pairs(beliefs, links)
    for _sweep_number in range(sweeps):
        rates = estimate_edge_rates(tally, density)
        moved = _sweep_nodes(indptr, indices, state, sizes, rates)
        sizes, tally = _count_expected_pairs(beliefs, links)
        smallest = sizes[0]
        for k in range(groups - 1):
            smallest = min(smallest, sizes[k])
        if moved <= tolerance * smallest:
            break
    entropy = 0.0
    for belief in beliefs.flat:
        if 0 < belief < 1:
            entropy -= belief * math.log(belief)
    return estimate_edge_rates(tally, density), compute_log_joint(sizes, tally, density) + entropy


@compile_kernel()
def _count_expected_pairs(beliefs: Floats, links: Floats) -> tuple[Floats, Floats]:
    n, groups = beliefs.shape
    sizes, tally = np.zeros(groups), np.zeros((2, groups, groups))
    for node in range(n):
        for k in range(groups):
            belief = beliefs[node, k]
            if belief > 0:
                sizes[k] += belief
                for m in range(k + 1):
                    tally[0, k, m] += belief * links[node, m]
                    tally[1, k, m] -= belief * beliefs[node, m]
    for k in range(groups):
        for m in range(k + 1):
            tally[1, k, m] += sizes[k] * sizes[m]
    return sizes, tally


@compile_kernel(fastmath=True)
def _sweep_nodes(
    indptr: NDArray[Any], indices: NDArray[Any], state: _State, sizes: Floats, rates: Floats
) -> float:
    """Give each node in turn its posterior given the others, and return the probability moved."""
    beliefs, links, log_odds, labels = state
    per_edge, per_pair, field = _compute_coefficients(sizes, rates)
    last, moved, posterior = len(field), 0.0, np.zeros(len(sizes))
    for node in range(len(beliefs)):
        for k in range(last):
            log_odds[node, k] = field[k]
        for m in range(last):
            linked, own = links[node, m], beliefs[node, m]
            for k in range(last if linked + own > 1e-9 else 0):
                log_odds[node, k] += linked * per_edge[m, k] - own * per_pair[m, k]
        best, change = _normalise_posterior(log_odds, beliefs, node, posterior)
        labels[node] = BACKGROUND if best == last else best
        if change < _MIN_CHANGE:
            continue
        moved += change
        for k in range(last + 1):
            step, beliefs[node, k] = posterior[k] - beliefs[node, k], posterior[k]
            if step != 0:
                for position in range(indptr[node], indptr[node + 1]):
                    links[indices[position], k] += step
                for m in range(last if k < last else 0):
                    field[m] += step * per_pair[k, m]
    return moved


@compile_kernel()
def _compute_coefficients(sizes: Floats, rates: Floats) -> tuple[Floats, Floats, Floats]:
    """What an edge and a pair add to the log-odds, and the log-odds of a node without edges.

    Links to the background have one distribution under every label, and drop out.
    """
    last = len(sizes) - 1
    per_edge, per_pair, field = np.zeros((last, last)), np.zeros((last, last)), np.zeros(last)
    q = rates[last, last]
    for k in range(last):
        field[k] = math.log((sizes[k] + 0.5) / (sizes[last] + 0.5))
        for m in range(last):
            per_pair[k, m] = math.log1p(-rates[k, m]) - math.log1p(-q)
            per_edge[k, m] = math.log(rates[k, m] / q) - per_pair[k, m]
            field[k] += per_pair[k, m] * sizes[m]
    return per_edge, per_pair, field


@compile_kernel(fastmath=True, inline="always")
def _normalise_posterior(
    log_odds: Floats, beliefs: Floats, node: int, posterior: Floats
) -> tuple[int, float]:
    """Fill `posterior`. Return the likeliest group, in a tie the last, and the change of belief."""
    best = 0
    for k in range(len(posterior)):
        if log_odds[node, k] >= log_odds[node, best]:
            best = k
    total = change = 0.0
    for k in range(len(posterior)):
        gap = log_odds[node, k] - log_odds[node, best]
        posterior[k] = 1.0 if k == best else math.exp(gap) if gap > _NEGLIGIBLE_LOG_ODDS else 0.0
        total += posterior[k]
    shrink = 1 / total
    for k in range(len(posterior)):
        posterior[k] *= shrink
        change += abs(posterior[k] - beliefs[node, k])
    return best, change / 2
