"""Edges and pairs of nodes, counted by group.

Communities are labelled 0, 1, ... and the background -1. Arrays over groups put the background
last, so a label indexes them directly.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array

from ratecheck.errors import InputError
from ratecheck.runtime.jit import compile_kernel
from ratecheck.sbm._floats import Floats as Floats
from ratecheck.sbm._kernels import prefetch

type Labels = NDArray[np.int64]
type Int32s = NDArray[np.int32]
type Members = NDArray[np.bool_]

BACKGROUND = -1


@dataclass(frozen=True)
class Blocks:
    """The nodes in each group, and the edges within and between groups, each counted once."""

    sizes: NDArray[np.int64]
    edges: Floats

    @classmethod
    def from_links(cls, labels: Labels, links: Floats) -> Self:
        """Add up `links`, each node's neighbours in each group, by the node's own label."""
        return cls(*_sum_by_label(labels, links))

    @property
    def pairs(self) -> Floats:
        """The pairs of distinct nodes that could be joined."""
        return count_pairs(self.sizes)

    @property
    def densities(self) -> Floats:
        """Edges over pairs, and 0 where there is no pair."""
        return self.edges / np.maximum(self.pairs, 1)


@compile_kernel()
def count_pairs(sizes: NDArray[np.int64]) -> Floats:
    """The pairs of distinct nodes within and between groups of these sizes."""
    pairs = np.empty((len(sizes), len(sizes)))
    for group in range(len(sizes)):
        for other in range(len(sizes)):
            pairs[group, other] = sizes[group] * sizes[other]
        pairs[group, group] = sizes[group] * (sizes[group] - 1) / 2
    return pairs


def build_planted_rates(p: float, q: float, n_communities: int) -> Floats:
    """The matrix of edge probabilities with p inside each community and q elsewhere."""
    matrix = np.full((n_communities + 1, n_communities + 1), float(q))
    np.fill_diagonal(matrix[:-1, :-1], p)
    return matrix


def count_neighbours(adjacency: csr_array, labels: Labels, groups: int) -> Floats:
    """How many neighbours each node has in each group: one row a node."""
    narrow = labels.astype(np.int16)  # Read in random order, so they should fit in the cache.
    return _fill_neighbour_counts(
        *get_unsigned_arrays(adjacency), narrow, np.zeros((len(labels), groups))
    )


def get_unsigned_arrays(adjacency: csr_array) -> tuple[NDArray[Any], NDArray[Any]]:
    """Views of indptr and indices that spare compiled loops the test for a negative index."""
    unsigned = f"u{adjacency.indices.itemsize}"
    return adjacency.indptr.view(unsigned), adjacency.indices.view(unsigned)


def validate_labels(name: str, labels: ArrayLike, n: int | None = None) -> Labels:
    """Return `labels` as integers from -1 up, one for each of the `n` nodes."""
    try:
        array = np.asarray(labels)
    except ValueError:
        raise InputError(f"{name} must hold one label for each node, got uneven lists") from None
    if array.ndim != 1 or array.size == 0 or (n is not None and len(array) != n):
        nodes = "node" if n is None else f"of the {n} nodes"
        raise InputError(f"{name} must hold one label for each {nodes}, got shape {array.shape}")
    requirement = f"{name} must be integers, -1 for the background and 0, 1, ... for communities"
    if array.dtype.kind not in "iuf":
        raise InputError(f"{requirement}, got values of type {array.dtype}")
    wrong = (array < BACKGROUND) | (array >= 2**62)
    if array.dtype.kind == "f":
        wrong |= array != np.floor(array)
    if np.count_nonzero(wrong):
        raise InputError(f"{requirement}, got {array[wrong][0]}")
    return array.astype(np.int64)


@compile_kernel(inline="always")
def prefetch_neighbour(by_node: NDArray[Any], indices: NDArray[Any], position: Any) -> None:
    """Start loading the entry of a neighbour that a pass over the edges will soon reach."""
    prefetch(by_node, indices[min(position + np.uint64(192), np.uint64(len(indices) - 1))])


@compile_kernel()
def _fill_neighbour_counts(
    indptr: NDArray[Any], indices: NDArray[Any], labels: NDArray[np.int16], links: Floats
) -> Floats:
    if links.shape[1] == 2:  # One counter can stay in a register.
        for node in range(len(labels)):
            count = 0
            for position in range(indptr[node], indptr[node + 1]):
                prefetch_neighbour(labels, indices, position)
                count += labels[indices[position]] == 0
            links[node, 0], links[node, 1] = count, indptr[node + 1] - indptr[node] - count
        return links
    counts = np.zeros(links.shape[1], np.int64)  # Integers are quicker to add to in memory.
    for node in range(len(labels)):
        for position in range(indptr[node], indptr[node + 1]):
            prefetch_neighbour(labels, indices, position)
            counts[labels[indices[position]]] += 1
        for group in range(len(counts)):
            links[node, group], counts[group] = counts[group], 0
    return links


@compile_kernel()
def _sum_by_label(labels: Labels, links: Floats) -> tuple[NDArray[np.int64], Floats]:
    groups = links.shape[1]
    sizes, endpoints = np.zeros(groups, np.int64), np.zeros((groups, groups))
    for node in range(len(labels)):
        sizes[labels[node]] += 1
        for group in range(groups):
            endpoints[labels[node], group] += links[node, group]
    for group in range(groups):
        endpoints[group, group] /= 2  # An edge inside a group has both endpoints there.
    return sizes, endpoints
