"""Draw a graph from a stochastic block model, in time and memory linear in its edges."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array

from ratecheck.errors import InputError
from ratecheck.runtime.arguments import require_integer
from ratecheck.runtime.generators import Seed, make_generator
from ratecheck.runtime.jit import compile_kernel
from ratecheck.sbm._adjacency import MAX_NODES
from ratecheck.sbm._blocks import BACKGROUND, Floats, Labels, build_planted_rates, count_pairs
from ratecheck.sbm._kernels import prefetch

type Nodes = NDArray[np.uint32]

MAX_EDGES = 500_000_000
MAX_GROUPS = 5000
_PREFETCH_DISTANCE = 32


def sample(
    sizes: Sequence[int] | NDArray[np.integer], probabilities: ArrayLike, *, rng: Seed = None
) -> tuple[csr_array, Labels]:
    """Draw a block-model graph, and return its CSR adjacency matrix and its labels.

    `sizes` gives the nodes of each group, in order. The last group is the background, labelled -1,
    and may be empty. `probabilities` is the symmetric matrix of edge probabilities between groups,
    or a pair (p, q): p inside each community and q for every other pair, the paper's model (2.1).
    The limits are 5,000 groups, 100 million nodes and 500 million expected edges.
    """
    return BlockModel(sizes, probabilities).sample(make_generator(rng))


class BlockModel:
    """The arguments of `sample`, validated once for many graphs."""

    def __init__(self, sizes: Any, probabilities: ArrayLike) -> None:
        self._sizes = _validate_sizes(sizes)
        self._probabilities = _validate_probabilities(probabilities, len(self._sizes))
        by_block = count_pairs(self._sizes) * self._probabilities
        expected = float(by_block.sum() + by_block.trace()) / 2
        if expected > MAX_EDGES:
            raise InputError(
                f"sizes and probabilities give about {expected:.3g} edges; "
                f"the limit is {MAX_EDGES:,}"
            )
        self._capacity = int(expected + 6 * expected**0.5) + 1

    def sample(self, rng: np.random.Generator) -> tuple[csr_array, Labels]:
        labels = np.array([*range(len(self._sizes) - 1), BACKGROUND]).repeat(self._sizes)
        return _draw_graph(self._sizes, self._probabilities, rng, self._capacity), labels


def _draw_graph(
    sizes: NDArray[np.int64], probabilities: Floats, rng: np.random.Generator, capacity: int
) -> csr_array:
    # The edges are listed where the matrix's entries will be, so the list takes no more memory.
    n, entries = int(sizes.sum()), np.empty(2 * capacity)
    edges, state = entries.view(np.uint32).reshape(-1, 2), rng.bit_generator.state
    edge_count = _list_edges(sizes, probabilities, rng, edges)
    if edge_count > capacity:
        rng.bit_generator.state = state  # A new graph would be biased towards few edges.
        return _draw_graph(sizes, probabilities, rng, edge_count)
    edges = edges[:edge_count]
    indices, indptr = np.empty(edges.size, np.uint32), np.zeros(n + 2, np.uint32)
    _fill_rows(edges, indices, indptr[1:])
    entries = entries[: edges.size]
    entries.fill(1)
    arrays = entries, indices.view(np.int32), indptr[:-1].view(np.int32)
    adjacency = csr_array(arrays, shape=(n, n))
    adjacency.has_canonical_format = True
    return adjacency


@compile_kernel(error_model="numpy")
def _list_edges(
    sizes: NDArray[np.int64], probabilities: Floats, rng: np.random.Generator, edges: Nodes
) -> int:
    """Jump from edge to edge of each block by geometric gaps (Batagelj and Brandes, 2005).

    Blocks and pairs are visited in row-major order, which leaves every row sorted. Return the
    number of edges, which can exceed what `edges` holds: rebinding it here would cost reference
    counting at every edge.
    """
    ends, count = sizes.cumsum(), 0
    for k in range(len(sizes)):
        for m in range(k, len(sizes)):
            if probabilities[k, m] == 0 or sizes[m] == 0:
                continue
            mean_gap = -1 / math.log1p(-probabilities[k, m])
            end, width, last_row = ends[m], sizes[m], ends[k] - 1
            row, column = ends[k] - sizes[k], end - width - (k != m)
            while True:
                # The cap keeps the gap an int64, and is beyond the end of any block.
                column += 1 + int(min(1e18, rng.standard_exponential() * mean_gap))
                while column >= end and row <= last_row:
                    rows = 1 if k == m else (column - end) // width + 1
                    row += rows
                    column -= end - row - 1 if k == m else rows * width
                if row > last_row:
                    break
                if count < len(edges):
                    edges[count, 0], edges[count, 1] = row, column
                count += 1
    return count


@compile_kernel()
def _fill_rows(edges: Nodes, indices: Nodes, cursor: Nodes) -> None:
    """Enter each edge in the rows of both its ends. `cursor` goes from zeros to where rows end."""
    degrees, last = cursor[1:], len(edges) - 1
    for edge in range(len(edges)):
        prefetch(degrees, edges[min(edge + _PREFETCH_DISTANCE, last), 1])
        degrees[edges[edge, 0]] += 1
        degrees[edges[edge, 1]] += 1
    for node in range(len(degrees)):
        cursor[node + 1] += cursor[node]
    for edge in range(len(edges)):
        prefetch(cursor, edges[min(edge + 2 * _PREFETCH_DISTANCE, last), 1])
        prefetch(indices, cursor[edges[min(edge + _PREFETCH_DISTANCE, last), 1]])
        row, column = edges[edge, 0], edges[edge, 1]
        indices[cursor[row]] = column
        indices[cursor[column]] = row
        cursor[row] += 1
        cursor[column] += 1


def _validate_sizes(sizes: Any) -> NDArray[np.int64]:
    if not np.iterable(sizes):
        raise InputError(f"sizes must list the number of nodes in each group, got {sizes!r}")
    counts = [require_integer("each of sizes", size) for size in sizes]
    require_integer("the number of groups in sizes", len(counts), least=1, most=MAX_GROUPS)
    require_integer("the sum of sizes", sum(counts), least=1, most=MAX_NODES)
    return np.array(counts)


def _validate_probabilities(probabilities: ArrayLike, groups: int) -> Floats:
    requirement = f"probabilities must be a pair (p, q) or a symmetric {groups} x {groups} matrix"
    try:
        matrix = np.array(probabilities, dtype=float, order="C")
    except TypeError, ValueError:
        raise InputError(f"{requirement}, got {probabilities!r}") from None
    outside = matrix[~((matrix >= 0) & (matrix <= 1))]
    if outside.size:
        raise InputError(f"probabilities must lie in [0, 1], got {outside[0]}")
    if matrix.shape == (2,):
        return build_planted_rates(matrix[0], matrix[1], groups - 1)
    if matrix.shape != (groups, groups):
        raise InputError(f"{requirement}, got shape {matrix.shape}")
    if (abs(matrix - matrix.T) > 1e-12 * matrix).any():
        raise InputError(f"{requirement}, got one that differs from its transpose")
    return matrix
