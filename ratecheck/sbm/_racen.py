"""RACEn: each node is labelled from a start that never saw its edges (Algorithm 1)."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ratecheck.errors import InputError
from ratecheck.runtime.generators import Seed, make_generator
from ratecheck.runtime.jit import compile_kernel
from ratecheck.sbm._adjacency import as_adjacency
from ratecheck.sbm._blocks import BACKGROUND, Blocks, Labels, count_neighbours, get_unsigned_arrays
from ratecheck.sbm._deletion import TOLERANCE, compute_leave_one_out_eigenpairs
from ratecheck.sbm._eigen import compute_leading_eigenpairs
from ratecheck.sbm._floats import Floats
from ratecheck.sbm._initialisers import (
    SPECTRAL,
    Initialiser,
    Spectral,
    Trim,
    compute_initial_labels,
    compute_trim_mask,
    order_groups,
    validate_initialiser,
)
from ratecheck.sbm._race import Refinement, Rule

MAX_NODES_LEFT_OUT = 50_000


def racen(
    adjacency: Any,
    n_communities: int,
    init: Initialiser = "esc",
    *,
    trim: Trim = None,
    known: tuple[float, float] | None = None,
    floor: float = 0.5,
    rng: Seed = None,
) -> Refinement:
    """Extract communities with RACEn (Algorithm 1), the leave-one-out form of `race`.

    For each node the initialiser is run on the graph without it, and the node is labelled by the
    rule of `race` from that start. A community of such a start takes the name of the whole graph's
    community that it overlaps most, as in Gao, Ma, Zhang and Zhou (2017).

    Time grows as nodes times edges, and the limit is 50,000 nodes.
    """
    graph, rule, rng = as_adjacency(adjacency), Rule(known, floor), make_generator(rng)
    n = graph.shape[0]
    if not 2 <= n <= MAX_NODES_LEFT_OUT:
        raise InputError(
            f"racen takes from 2 to {MAX_NODES_LEFT_OUT:,} nodes, got {n:,}; race takes any number"
        )
    n_communities = validate_initialiser(n - 1, n_communities, init, trim)
    initial, links = compute_initial_labels(graph, n_communities, init, trim, rng)
    probabilities = rule.estimate_edge_probabilities(Blocks.from_links(initial, links))

    is_spectral = isinstance(init, str) and init in SPECTRAL
    starts = (
        _generate_spectral_starts(graph, n_communities, SPECTRAL[str(init)], trim, rng)
        if is_spectral
        else _generate_refitted_starts(graph, n_communities, init, rng)
    )
    groups, labels = n_communities + 1, np.empty(n, np.int64)
    for node, (clusters, blocks, links) in enumerate(
        _count_blocks_incrementally(graph, starts, groups)
    ):
        order = order_groups(blocks) if is_spectral else list(range(groups))
        blocks = Blocks(blocks.sizes.take(order), blocks.edges.take(order, 0).take(order, 1))
        label = rule.label_nodes(blocks, links.take(order)[None])[0]
        if label != BACKGROUND and n_communities > 1:
            overlaps = np.bincount(initial[clusters == order[label]] + 1, minlength=groups)
            label = overlaps[1:].argmax()
        labels[node] = label
    return Refinement(labels, initial, probabilities)


def _generate_refitted_starts(
    graph: csr_array, n_communities: int, init: Initialiser, rng: np.random.Generator
) -> Iterator[Labels]:
    """The initialiser's groups on the graph without each node in turn, the background last."""
    nodes = np.arange(graph.shape[0])
    for node in nodes:
        others = np.delete(nodes, node)
        labels, _ = compute_initial_labels(graph[others][:, others], n_communities, init, None, rng)
        yield labels % (n_communities + 1)


def _generate_spectral_starts(
    graph: csr_array, n_communities: int, method: Spectral, trim: Trim, rng: np.random.Generator
) -> Iterator[Labels]:
    """The clusters of a spectral start on the graph without each node in turn."""
    count, degrees = n_communities + method.extra, np.diff(graph.indptr)
    kept = compute_trim_mask(degrees, trim)
    for node, pairs in enumerate(compute_leave_one_out_eigenpairs(graph, count, kept, rng)):
        if pairs is None or trim is not None:
            kept_now = _compute_trim_mask_without(graph, node, trim)
            if pairs is None or (_delete_node(kept_now, node) != _delete_node(kept, node)).any():
                scale = kept_now.astype(float)
                pairs = compute_leading_eigenpairs(
                    graph, count, rng, scale=scale, tolerance=TOLERANCE
                )
        yield method.cluster_nodes(pairs[0], _delete_node(pairs[1], node), n_communities, rng)


def _compute_trim_mask_without(graph: csr_array, node: int, trim: Trim) -> NDArray[np.bool_]:
    degrees = np.diff(graph.indptr)
    degrees[graph.indices[graph.indptr[node] : graph.indptr[node + 1]]] -= 1
    return np.insert(compute_trim_mask(_delete_node(degrees, node), trim), node, False)


def _delete_node(array: NDArray[Any], node: int) -> NDArray[Any]:
    return np.concatenate((array[..., :node], array[..., node + 1 :]), axis=-1)


def _count_blocks_incrementally(
    graph: csr_array, starts: Iterator[Labels], groups: int
) -> Iterator[tuple[Labels, Blocks, Floats]]:
    """Each start, with its block counts and the absent node's neighbours in each cluster.

    The absent node sits in a spare cluster. One start differs little from the last, so the counts
    follow only the nodes that move.
    """
    clusters = np.zeros(graph.shape[0], np.int64)
    links, arrays = count_neighbours(graph, clusters, groups + 1), get_unsigned_arrays(graph)
    for node, start in enumerate(starts):
        previous, clusters = clusters, np.concatenate((start[:node], [groups], start[node:]))
        _update_neighbour_counts(*arrays, previous, clusters, links)
        blocks = Blocks.from_links(clusters, links)
        yield clusters, Blocks(blocks.sizes[:-1], blocks.edges[:-1, :-1]), links[node, :-1]


@compile_kernel()
def _update_neighbour_counts(
    indptr: NDArray[Any], indices: NDArray[Any], old: Labels, new: Labels, links: Floats
) -> None:
    for node in range(len(old)):
        if old[node] != new[node]:
            for position in range(indptr[node], indptr[node + 1]):
                links[indices[position], old[node]] -= 1
                links[indices[position], new[node]] += 1
