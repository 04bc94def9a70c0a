"""Sets aside the nodes that no block model describes, and that would capture a fit.

Hubs and dangling cliques are outliers only while they are few: more are the nature of the graph.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.special import pdtrik

from ratecheck.sbm._blocks import BACKGROUND, Labels, Members
from ratecheck.sbm._division import induce_subgraph
from ratecheck.sbm._regrouping import Grouping
from ratecheck.sbm._search import search_communities
from ratecheck.sbm._variational import Fit

_MAX_SEARCHES = 3
_MAX_HUB_FRACTION = 0.05
_MAX_DANGLING_FRACTION = 0.2
# The probability that any node of a block-model graph is taken for a hub of its group.
_FALSE_POSITIVE_RATE = 1e-6


@dataclass(frozen=True)
class ScreenedFit:
    """The `fit` of the `ordinary` nodes. `cliques` numbers the dangling cliques, or is -1."""

    fit: Fit
    ordinary: Members
    hubs: Members
    cliques: Labels


def search_without_outliers(
    graph: csr_array, max_count: int, rng: np.random.Generator
) -> ScreenedFit:
    """Search, set aside the outliers that the fit shows, and search again."""
    hubs, cliques = find_hubs_by_degree_gap(graph), np.full(graph.shape[0], BACKGROUND)
    ordinary = ~hubs
    for remaining in reversed(range(_MAX_SEARCHES)):
        part = induce_subgraph(graph, ordinary)
        fit = search_communities(part, max_count, rng)
        is_sparse = _find_sparse_background(part, fit)
        if is_sparse.any():
            rest = induce_subgraph(part, ~is_sparse)
            inner = search_communities(rest, max_count, rng)
            # If the rest has no background of its own, the sparse nodes were the true one.
            if inner.n_communities and inner.sizes[-1] >= 0.1 * inner.sizes.sum():
                ordinary[np.flatnonzero(ordinary)[is_sparse]] = False
                part, fit = rest, inner
        dangling = _find_dangling_cliques(part, fit)
        more_hubs = _find_group_hubs(part, fit.labels) & ~dangling
        if not (remaining and (dangling | more_hubs).any()):
            break
        hubs[ordinary] = more_hubs
        cliques[ordinary] = np.where(dangling, cliques.max() + 1 + fit.labels, BACKGROUND)
        ordinary &= ~hubs & (cliques == BACKGROUND)
    return ScreenedFit(fit, ordinary, hubs, cliques)


def find_hubs_by_degree_gap(graph: csr_array) -> Members:
    """The nodes above a wide gap in the degrees, unless edges among themselves explain the gap."""
    degrees = np.diff(graph.indptr)
    top = np.sort(degrees)[::-1][: int(_MAX_HUB_FRACTION * len(degrees)) + 1]
    for gap in np.flatnonzero(top[:-1] > top[1:] + 3 * np.sqrt(top[1:] + 1))[::-1]:
        hubs: Members = degrees >= top[gap]
        inside = induce_subgraph(graph, hubs).nnz
        if degrees[hubs].sum() - inside > max(3 * inside, hubs.sum() * top[gap + 1]):
            return hubs
    return np.zeros(len(degrees), bool)


def _find_group_hubs(graph: csr_array, labels: Labels) -> Members:
    """The nodes whose degree is too high for a Poisson distribution with their group's mean."""
    degrees, groups = np.diff(graph.indptr), labels + 1
    means = np.bincount(groups, degrees) / np.maximum(np.bincount(groups), 1)
    high, too_high = (
        degrees > (pdtrik(1 - probability, np.maximum(means, 1)) + 1).take(groups)
        for probability in (1e-3, _FALSE_POSITIVE_RATE / len(labels))
    )
    hubs: Members = too_high & (high.mean() <= _MAX_HUB_FRACTION)
    return hubs


def _find_sparse_background(graph: csr_array, fit: Fit) -> Members:
    """The background, if it is hardly more than isolated nodes, leaves and paths.

    Beside such nodes the true background is dense, and passes for a community.
    """
    degrees, background = np.diff(graph.indptr), fit.labels == BACKGROUND
    if background.all() or not background.any():
        return np.zeros(len(degrees), bool)
    is_sparse: Members = background & (degrees[background].mean() <= min(2.5, degrees.mean() / 2))
    return is_sparse


def _find_dangling_cliques(graph: csr_array, fit: Fit) -> Members:
    """The communities with most of their pairs joined, and at most one edge a node leading out."""
    dense = fit.rates.diagonal() > 0.5
    dense[BACKGROUND] = False
    if dense.any():
        endpoints = Grouping.from_labels(graph, fit.labels).endpoints
        dense &= endpoints.sum(axis=1) - endpoints.diagonal() <= fit.sizes
    members = dense.take(fit.labels)
    dangling: Members = members & (members.mean() <= _MAX_DANGLING_FRACTION)
    return dangling
