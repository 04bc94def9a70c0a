"""The leading eigenpairs of a graph without node i, for every i, at a fraction of n solves.

Deleting a node barely moves the leading eigenvectors, so a few steps of Chebyshev iteration from
those of the whole graph reach the new ones, and many nodes can share each pass over the edges.
"""

import itertools
import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ratecheck.runtime.jit import compile_kernel
from ratecheck.sbm._blocks import get_unsigned_arrays
from ratecheck.sbm._eigen import Singles, compute_leading_eigenpairs
from ratecheck.sbm._floats import Floats

type Eigenpairs = tuple[Floats, Floats]

TOLERANCE = 1e-5
MAX_STEPS = 60
_COLUMNS = 64


def compute_leave_one_out_eigenpairs(
    graph: csr_array, count: int, kept: NDArray[np.bool_], rng: np.random.Generator
) -> Iterator[Eigenpairs | None]:
    """For each node, the `count` leading eigenpairs of the graph on the other `kept` nodes.

    It gives None where it cannot show that the pairs it reached are the leading ones. The proof is
    Cauchy's interlacing: after a deletion at most `count` eigenvalues are larger in magnitude than
    the whole graph's next one.
    """
    n, scale = len(kept), kept.astype(float)
    values, vectors = compute_leading_eigenpairs(graph, count + 1, rng, scale=scale)
    bulk = 1.001 * abs(values[-1]) + 1e-3
    gain_per_step = math.acosh(max(1, abs(values[-2]) / bulk))
    # A typical node holds 1/n of an eigenvector's squared norm.
    gain_needed = math.log(10 / (TOLERANCE * math.sqrt(n)) + 10)
    if gain_per_step * MAX_STEPS < gain_needed:
        yield from itertools.repeat(None, n)
        return

    is_kept = kept.repeat(np.diff(graph.indptr)) & kept[graph.indices]
    doubled = csr_array((is_kept * np.float32(2 / bulk), graph.indices, graph.indptr), graph.shape)
    start, steps = vectors[:-1].T.astype(np.float32), math.ceil(gain_needed / gain_per_step)
    for first in range(0, n, batch := math.ceil(_COLUMNS / count)):
        nodes = np.arange(first, min(first + batch, n))
        for pairs in _compute_ritz_pairs(
            doubled, nodes, _apply_chebyshev_filter(doubled, nodes, start, steps)
        ):
            yield None if pairs is None else (pairs[0] * bulk / 2, pairs[1])


def _multiply_without_nodes(
    matrix: csr_array, nodes: NDArray[np.intp], vectors: Singles
) -> Singles:
    """Multiply each vectors[:, b], which is 0 at nodes[b], by the matrix without nodes[b]."""
    columns = np.ascontiguousarray(vectors).reshape(len(vectors), -1)
    product = np.zeros(vectors.shape, np.float32)
    _add_product(*get_unsigned_arrays(matrix), matrix.data, columns, product.reshape(columns.shape))
    product[nodes, np.arange(len(nodes))] = 0
    return product


@compile_kernel(fastmath=True)
def _add_product(
    indptr: NDArray[Any], indices: NDArray[Any], data: Singles, columns: Singles, product: Singles
) -> None:
    # SciPy's own loop for this is built without wide vector instructions.
    for row in range(len(product)):
        for position in range(indptr[row], indptr[row + 1]):
            entry, neighbour = data[position], indices[position]
            for column in range(columns.shape[1]):
                product[row, column] += entry * columns[neighbour, column]


def _apply_chebyshev_filter(
    doubled: csr_array, nodes: NDArray[np.intp], start: Singles, steps: int
) -> Singles:
    """T(M) start, for the Chebyshev polynomial T of degree `steps` and M = doubled / 2."""
    previous = np.repeat(start[:, None], len(nodes), axis=1)
    previous[nodes, np.arange(len(nodes))] = 0
    current = _multiply_without_nodes(doubled, nodes, previous) / np.float32(2)
    for step in range(1, steps):
        following = _multiply_without_nodes(doubled, nodes, current)
        following -= previous
        previous, current = current, following
        if step % 4 == 0:  # Against overflow.
            size = abs(current).max(initial=np.float32(1))
            previous, current = previous / size, current / size
    return current


def _compute_ritz_pairs(
    doubled: csr_array, nodes: NDArray[np.intp], spans: Singles
) -> Iterator[Eigenpairs | None]:
    bases = np.linalg.qr(spans.transpose(1, 0, 2)).Q
    bases[np.arange(len(nodes)), nodes] = 0
    images = (
        _multiply_without_nodes(doubled, nodes, bases.transpose(1, 0, 2))
        .transpose(1, 0, 2)
        .astype(float, "C")
    )
    values, rotations = np.linalg.eigh(bases.mT @ images)
    vectors = rotations.mT @ bases.mT
    residuals = np.linalg.norm(rotations.mT @ images.mT - values[..., None] * vectors, axis=2)
    sizes = abs(values)
    certain = (residuals.max(axis=1) <= TOLERANCE * sizes.max(axis=1)) & (sizes.min(axis=1) > 2)
    for index in range(len(nodes)):
        yield (values[index], vectors[index]) if certain[index] else None
