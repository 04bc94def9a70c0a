"""Graphs with heterogeneous degrees: five real networks, and random models."""

import random
import warnings
from itertools import pairwise

import igraph
import networkx as nx
import numpy as np
from scipy import sparse
from sklearn.metrics import adjusted_rand_score

from ratecheck import sbm

GML_ATTRIBUTES = {
    "polblogs": "value",
    "karate": "groundTruth",
    "polbooks": "value",
    "football": "value",
}


def read_real_networks(directory):
    """Yield each network's name, adjacency matrix and known groups."""
    for name, attribute in GML_ATTRIBUTES.items():
        with warnings.catch_warnings(action="ignore"):  # polblogs has unknown HTML entities.
            graph = igraph.Graph.Read_GML(str(directory / f"{name}.gml"))
        groups = np.unique(graph.vs[attribute], return_inverse=True)[1]
        yield name, sbm.adjacency_from_edges(*np.array(graph.get_edgelist()).T, len(groups)), groups
    edges = np.loadtxt(directory / "email-Eu-core.txt", int)
    groups = np.loadtxt(directory / "email-Eu-core-department-labels.txt", int)[:, 1]
    yield "e-mail", sbm.adjacency_from_edges(*edges.T, len(groups)), groups


def sample_power_law(n, exponent, min_degree, rng, *, group_count=1, mixing=1.0):
    """An erased configuration model with power-law degrees, and its equiprobable groups.

    Each edge endpoint is paired across the whole graph with probability `mixing`, and otherwise
    within its node's group.
    """
    degrees = (min_degree * (1 + rng.pareto(exponent - 1, n))).clip(max=n - 1).astype(int)
    groups = rng.integers(group_count, size=n)
    endpoints = rng.permutation(np.repeat(np.arange(n), degrees))
    pools = np.where(rng.random(len(endpoints)) < mixing, -1, groups[endpoints])
    endpoints = endpoints[np.argsort(pools, kind="stable")][: len(endpoints) // 2 * 2]
    return sbm.adjacency_from_edges(endpoints[::2], endpoints[1::2], n), groups


def sample_degree_corrected(sizes, p, q, rng):
    """The paper's model with each node's expected degree scaled by a power law of exponent 2.5."""
    weights = 1 + rng.pareto(1.5, sum(sizes))
    bounds = np.cumsum([0, *sizes])
    blocks = [(0, bounds[-1], q), *((*pair, p - q) for pair in pairwise(bounds[:-1]))]
    endpoints = []
    for start, stop, rate in blocks:
        shape = 2, rng.poisson(rate * (stop - start) ** 2 / 2)
        probabilities = weights[start:stop] / weights[start:stop].sum()
        endpoints.append(start + rng.choice(stop - start, shape, p=probabilities))
    return sbm.adjacency_from_edges(*np.hstack(endpoints), sum(sizes))


def sample_lfr(n, mixing, seed):
    """An LFR graph (Lancichinetti, Fortunato and Radicchi, 2008) and its communities."""
    graph = nx.LFR_benchmark_graph(
        n, 2.5, 1.5, mixing, min_degree=8, max_degree=50,
        min_community=n // 50 + 30, max_community=n // 5, max_iters=10_000, seed=seed,
    )  # fmt: skip
    groups = np.array([min(graph.nodes[node]["community"]) for node in range(n)])
    return sbm.adjacency_from_edges(*np.array(graph.edges).T, n), groups


def score_labels(graph, groups, labels):
    """The adjusted Rand index over the nodes that have an edge. The background is one group."""
    is_connected = np.diff(graph.indptr) > 0
    return adjusted_rand_score(groups[is_connected], labels[is_connected])


def score_leiden(graph, groups, seed):
    """`score_labels` for igraph's Leiden, maximising modularity."""
    random.seed(seed)  # igraph draws from the standard library's generator.
    network = igraph.Graph(graph.shape[0], np.array(sparse.triu(graph).coords).T)
    return score_labels(graph, groups, np.array(network.community_leiden("modularity").membership))
