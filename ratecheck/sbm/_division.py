"""Finds structure inside one group of nodes: a community on a background, or two communities."""

import math
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.special import xlogy

from ratecheck.runtime.jit import compile_kernel
from ratecheck.sbm._blocks import (
    BACKGROUND,
    Floats,
    Labels,
    Members,
    get_unsigned_arrays,
    prefetch_neighbour,
)
from ratecheck.sbm._eigen import compute_leading_eigenpairs
from ratecheck.sbm._variational import compute_edge_density, fit_null_model, refine_labels


def is_small(graph: csr_array) -> bool:
    """Whether trials are cheap enough to make even those that seldom pay."""
    return bool(graph.shape[0] <= 3000 and graph.nnz <= 200_000)


def generate_divisions(graph: csr_array, rng: np.random.Generator) -> Iterator[Labels]:
    """Labellings that explain the graph better than one edge probability does, from each start."""
    plain, seen = fit_null_model(graph).evidence, set[int]()
    for start in generate_initial_labels(graph, rng, max_weak_cuts=int(is_small(graph))):
        fit = refine_labels(graph, start, tolerance=0.03)
        if fit.evidence > plain and round(fit.evidence) not in seen:
            seen.add(round(fit.evidence))
            yield fit.labels


def generate_initial_labels(
    graph: csr_array, rng: np.random.Generator, max_weak_cuts: int
) -> Iterator[Labels]:
    """Cuts along three directions, but only `max_weak_cuts` along one that noise could explain.

    The first is the top eigenvector of the adjacency matrix less its mean, which leaves a dense
    community its high degrees. The second subtracts what degrees explain, for a network whose
    degrees vary widely. The scaling keeps both off the nodes of high degree, and noise below 1: an
    eigenvalue passes 1 just when the Bethe Hessian (Saade, Krzakala and Zdeborová, 2014) has a
    negative one. The third is the degrees, which alone show a community of nearly all the nodes.
    """
    degrees, density = np.diff(graph.indptr).astype(float), compute_edge_density(graph)
    branching = degrees @ (degrees - 1) / max(graph.nnz, 1)
    noise = math.sqrt(max(branching * (1 - density), 1))
    scale = (noise + (1 - density) * (degrees - 1) / noise) ** -0.5
    guess = degrees - degrees.mean() + rng.random(len(degrees)) - 0.5
    for centre in (math.sqrt(density), degrees / math.sqrt(max(graph.nnz, 1))):
        (strength,), (vector,) = compute_leading_eigenpairs(
            graph,
            1,
            rng,
            by="value",
            scale=scale,
            centre=scale * centre,
            start=guess[None],
            tolerance=0.02,
        )
        yield from islice(
            _generate_cuts(graph, vector / scale), None if strength > 1 else max_weak_cuts
        )
        if strength <= 1:
            break
    # Three standard errors above the variance of a binomial degree.
    uneven = degrees.var() > degrees.mean() * (1 - density) * (1 + 3 * math.sqrt(2 / len(degrees)))
    yield from islice(_generate_cuts(graph, guess), None if uneven else max_weak_cuts)


def _generate_cuts(graph: csr_array, direction: Floats) -> Iterator[Labels]:
    """The likeliest cuts along `direction`, best first.

    The community may be the nodes below the cut, those above it, or both. Each kind is cut with and
    without the cost of naming the members, which favours small and large communities in turn.
    """
    order = np.argsort(direction)
    rank = np.empty(len(order), np.int32)
    rank[order] = np.arange(len(order))
    n, to_earlier = len(order), _count_earlier_neighbours(*get_unsigned_arrays(graph), rank)[order]
    cutoffs = _compute_cutoffs(n)
    below = np.cumsum(to_earlier)[cutoffs - 1]
    above = graph.nnz / 2 - np.cumsum(np.diff(graph.indptr)[order] - to_earlier)[cutoffs - 1]
    low, high = (
        np.array([below, cutoffs * (cutoffs - 1) / 2]),
        np.array([above, (n - cutoffs) * (n - cutoffs - 1) / 2]),
    )
    between = np.array([[graph.nnz / 2], [n * (n - 1) / 2]]) - low - high
    likelihoods = {
        (0, BACKGROUND): _compute_log_likelihood([low], high + between),
        (BACKGROUND, 0): _compute_log_likelihood([high], low + between),
        (0, 1): _compute_log_likelihood([low, high], between),
    }
    label_cost = xlogy(cutoffs, cutoffs / n) + xlogy(n - cutoffs, 1 - cutoffs / n)
    scores = {
        (sides, cutoffs[cut]): likelihood[cut] + label_cost[cut]
        for sides, likelihood in likelihoods.items()
        for cut in (likelihood.argmax(), (likelihood + label_cost).argmax())
        if likelihood[cut] > -np.inf
    }
    for sides, size in sorted(scores, key=scores.__getitem__, reverse=True):
        yield np.where(rank < size, *sides)


@lru_cache(maxsize=64)
def _compute_cutoffs(n: int) -> Labels:
    """Up to 199 sizes from 1 to n - 1, evenly spaced in their log-odds."""
    return np.unique(np.rint(n / (1 + np.geomspace(n, 1 / n, 199)))).astype(int).clip(1, n - 1)


def _compute_log_likelihood(communities: list[Floats], rest: Floats) -> Floats:
    """Each block is a row of edges and a row of pairs. A community must be denser than the rest."""
    edges, pairs = np.array([*communities, rest]).swapaxes(0, 1)
    density = edges / np.maximum(pairs, 1)
    total = (xlogy(edges, density) + xlogy(pairs - edges, 1 - density)).sum(axis=0)
    return np.where((density[:-1] > density[-1]).all(axis=0), total, -np.inf)


def induce_subgraph(graph: csr_array, members: Members) -> csr_array:
    """The graph among `members`."""
    if members.all():
        return graph
    renamed = np.where(members, np.cumsum(members, dtype=np.int32) - 1, -1)
    indices = np.empty(np.diff(graph.indptr) @ members + 1, graph.indices.dtype)
    indptr = np.zeros(members.sum() + 1, graph.indptr.dtype)
    _filter_edges(*get_unsigned_arrays(graph), renamed, indptr, indices)
    entries = (np.ones(indptr[-1], bool), indices[: indptr[-1]], indptr)
    return csr_array(entries, shape=(len(indptr) - 1,) * 2)


@compile_kernel()
def _filter_edges(
    indptr: NDArray[Any],
    indices: NDArray[Any],
    renamed: NDArray[np.int32],
    kept_indptr: NDArray[Any],
    kept_indices: NDArray[Any],
) -> None:
    count = 0
    for node in range(len(renamed)):
        if renamed[node] >= 0:
            for position in range(indptr[node], indptr[node + 1]):
                prefetch_neighbour(renamed, indices, position)
                # Writing first and counting afterwards avoids a branch that cannot be predicted.
                kept_indices[count] = neighbour = renamed[indices[position]]
                count += neighbour >= 0
            kept_indptr[renamed[node] + 1] = count


@compile_kernel()
def _count_earlier_neighbours(
    indptr: NDArray[Any], indices: NDArray[Any], rank: NDArray[np.int32]
) -> Floats:
    counts = np.zeros(len(rank))
    for node in range(len(rank)):
        count = 0
        for position in range(indptr[node], indptr[node + 1]):
            prefetch_neighbour(rank, indices, position)
            count += rank[indices[position]] < rank[node]
        counts[node] = count
    return counts
