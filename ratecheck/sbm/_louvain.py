"""Modularity maximisation by the Louvain method (Blondel, Guillaume, Lambiotte, Lefebvre, 2008).

It only proposes partitions, which are refined and scored afterwards, so each level stops early.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ratecheck.runtime.jit import compile_kernel
from ratecheck.sbm._blocks import Floats, Int32s, Labels, get_unsigned_arrays, prefetch_neighbour
from ratecheck.sbm._division import is_small
from ratecheck.sbm._kernels import prefetch

# The indptr, indices and edge weights of a CSR matrix without a diagonal.
type WeightedGraph = tuple[NDArray[Any], NDArray[Any], Int32s]


def maximise_modularity(
    graph: csr_array, resolution: float, max_groups: int, rng: np.random.Generator
) -> Labels:
    """Partition a graph with at least one edge into at most `max_groups` groups."""
    level = *get_unsigned_arrays(graph), np.ones(graph.nnz, np.int32)
    volumes, labels = np.diff(graph.indptr).astype(float), np.arange(graph.shape[0])
    penalty = resolution / graph.nnz
    while True:
        # A large graph is visited in index order, which reads its edges sequentially.
        order = rng.permutation(len(volumes)) if is_small(graph) else np.arange(len(volumes))
        groups = _move_nodes(level, volumes, order, penalty, 20 if is_small(graph) else 4)
        is_used = np.bincount(groups) > 0
        if is_used.sum() == len(volumes):
            return _limit_groups(level, volumes, penalty, max_groups, np.argsort(-volumes))[labels]
        groups = (np.cumsum(is_used, dtype=np.int32) - 1)[groups]
        level = _contract_groups(level, groups, np.argsort(groups), int(is_used.sum()))
        volumes, labels = np.bincount(groups, volumes), groups[labels]


@compile_kernel(inline="always")
def _accumulate_links(
    graph: WeightedGraph, node: int, groups: Int32s, links: Int32s, adjacent: Int32s, count: int
) -> int:
    """Add `node`'s edge weights to `links` by group, and append new groups to adjacent[:count]."""
    indptr, indices, weights = graph
    for position in range(indptr[node], indptr[node + 1]):
        prefetch_neighbour(groups, indices, position)
        adjacent[np.uint32(count)] = group = groups[indices[position]]
        count += links[np.uint32(group)] == 0
        links[np.uint32(group)] += weights[position]
    return count


@compile_kernel()
def _move_nodes(
    graph: WeightedGraph, volumes: Floats, order: Labels, penalty: float, max_sweeps: int
) -> Int32s:
    """From singletons, move each node to the adjacent group with the greatest modularity gain."""
    n = len(volumes)
    groups, totals = np.arange(n).astype(np.int32), volumes.astype(np.float32)
    links, adjacent = np.zeros(n, np.int32), np.empty(n + 1, np.int32)
    for _ in range(max_sweeps):
        move_count = 0
        for node in order:
            count = _accumulate_links(graph, node, groups, links, adjacent, 0)
            best = current = groups[node]
            totals[current] -= volumes[node]
            cost = penalty * volumes[node]
            best_gain = links[current] - cost * totals[current]
            for index in range(count):
                group = np.uint32(adjacent[index])
                gain, links[group] = links[group] - cost * totals[group], 0
                if gain > best_gain:
                    best, best_gain = adjacent[index], gain
            totals[best] += volumes[node]
            groups[node] = best
            move_count += best != current
        if move_count <= n // 100:
            break
    return groups


@compile_kernel()
def _contract_groups(
    graph: WeightedGraph, groups: Int32s, order: Labels, group_count: int
) -> WeightedGraph:
    """Contract each group to one node. `order` sorts the nodes by group."""
    indptr = np.zeros(group_count + 1, graph[0].dtype)
    indices, weights = np.empty_like(graph[1]), np.empty_like(graph[2])
    links, adjacent = np.zeros(group_count, np.int32), np.empty(group_count + 1, np.int32)
    start = entry_count = 0
    for group in range(group_count):
        count = 0
        while start < len(order) and groups[order[start]] == group:
            # Rows are read out of order, so the hardware does not prefetch them.
            upcoming = graph[0][order[min(start + 8, len(order) - 1)]]
            prefetch(graph[1], upcoming)
            prefetch(graph[2], upcoming)
            count = _accumulate_links(graph, order[start], groups, links, adjacent, count)
            start += 1
        for other in adjacent[:count]:
            if other != group:
                indices[entry_count], weights[entry_count] = other, links[other]
                entry_count += 1
            links[other] = 0
        indptr[group + 1] = entry_count
    return indptr, indices[:entry_count], weights[:entry_count]


@compile_kernel()
def _limit_groups(
    graph: WeightedGraph, volumes: Floats, penalty: float, max_groups: int, order: Labels
) -> Labels:
    """Keep the first `max_groups` nodes of `order` apart, and merge each other node into one."""
    indptr, indices, weights = graph
    groups, totals = np.full(len(volumes), -1), np.zeros(max_groups)
    for rank, node in enumerate(order):
        best = rank
        if rank >= max_groups:
            gains = -penalty * volumes[node] * totals
            for position in range(indptr[node], indptr[node + 1]):
                if groups[indices[position]] >= 0:
                    gains[groups[indices[position]]] += weights[position]
            best = int(gains.argmax())
        groups[node] = best
        totals[best] += volumes[node]
    return groups
