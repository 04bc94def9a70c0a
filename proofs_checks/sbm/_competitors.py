"""The methods that Section S4 compares with RACE, for its graphs of 150 nodes.

The supplement names them without describing them, so these are their standard forms. Where it
reports missing values, these return labels, as each docstring says.
"""

from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
lazy from scipy.sparse.csgraph import connected_components

from proofs_checks.sbm._designs import Labels, Method, make_initialiser_method
from ratecheck import sbm

_KMEANS_RESTARTS = 10


def cluster_by_score(graph: Any, truth: Labels, rng: Generator) -> Labels:
    """SCORE (Jin, 2015): k-means on the ratios of the K leading eigenvectors to the first.

    The ratios are truncated at ±log n. They exist only on a connected graph, so nodes outside the
    largest component go to the background, which is the sparsest cluster. The eigensolver and
    k-means are those that RACE uses.
    """
    group_count = int(truth.max()) + 2
    components = connected_components(graph, directed=False)[1]
    connected = components == np.bincount(components).argmax()
    _, vectors = sbm.compute_leading_eigenpairs(
        graph, group_count, rng, scale=connected.astype(float)
    )
    limit = np.log(len(truth))
    ratios = np.clip(vectors[1:, connected] / vectors[0, connected], -limit, limit)
    clusters = sbm.kmeans(ratios.T, group_count, rng, starts=_KMEANS_RESTARTS)
    members = np.zeros((len(truth), group_count))
    members[connected, clusters] = 1
    densities = _estimate_densities(graph, members)
    labels = np.full(len(truth), -1)
    labels[connected] = (clusters - densities.diagonal().argmin() - 1) % group_count
    return np.where(labels == group_count - 1, -1, labels)


def make_gao_method(init: str) -> Method:
    """Gao, Ma, Zhang and Zhou's (2017) refinement of the start `init`."""
    initialise = make_initialiser_method(init)
    return lambda graph, truth, rng: refine_by_voting(
        graph, initialise(graph, truth, rng), int(truth.max()) + 2
    )


def refine_by_voting(graph: Any, initial_labels: Labels, group_count: int) -> Labels:
    """Move each node to the group that maximises its neighbours there, less ρ times its size.

    ρ = log((1 - q)/(1 - p)) / log(p(1 - q)/(q(1 - p))), where p is the least density within a group
    and q the greatest between two. At q = 0 or p = q, ρ is its limit, q. One start serves all
    nodes, as in RACE, and the background is a group like any other.
    """
    members = np.eye(group_count)[initial_labels]
    densities = _estimate_densities(graph, members)
    p, q = densities.diagonal().min(), densities[np.triu_indices(group_count, 1)].max()
    with np.errstate(divide="ignore", invalid="ignore"):
        log_ratio = np.log1p(-q) - np.log1p(-p)
        penalty = np.nan_to_num(log_ratio / (np.log(p / q) + log_ratio), nan=q)
    groups = np.argmax(graph @ members - penalty * (members.sum(axis=0) - members), axis=1)
    return np.where(groups == group_count - 1, -1, groups)


def _estimate_densities(graph: Any, members: NDArray[np.float64]) -> NDArray[np.float64]:
    sizes = members.sum(axis=0)
    pair_counts = np.outer(sizes, sizes) - np.diag(sizes)
    return np.asarray(members.T @ (graph @ members) / np.maximum(pair_counts, 1))
