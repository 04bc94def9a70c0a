"""Any graph as the matrix that the block model describes: symmetric, 0/1, without loops."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray
from scipy import sparse

from ratecheck.errors import InputError
lazy from ratecheck.sbm._arc_sort import build_simple_graph

# These load numba, which a file that is refused need not wait for.
lazy from ratecheck.sbm._blocks import get_unsigned_arrays
lazy from ratecheck.sbm._kernels import is_simple_graph

MAX_NODES = 100_000_000


def as_adjacency(graph: Any, *, dtype: DTypeLike = np.float64) -> sparse.csr_array:
    """Return a graph as a symmetric 0/1 CSR array with sorted indices and no loops.

    `graph` is a square dense or sparse array, a networkx graph (rows in the order of
    `graph.nodes`), an igraph graph, or what `io.read_graph` returns. Two nodes are joined when an
    edge runs either way between them, whatever its weight. The input is never changed, but a
    matrix that is clean already shares its memory with the result.
    """
    if hasattr(graph, "get_edgelist"):
        return _convert_pairs(graph.get_edgelist(), graph.vcount(), dtype)
    if hasattr(graph, "is_multigraph"):
        row = {node: position for position, node in enumerate(graph)}
        return _convert_pairs([(row[u], row[v]) for u, v in graph.edges()], len(row), dtype)

    matrix = _to_square_matrix(getattr(graph, "adjacency", graph))
    if _is_canonical(matrix):
        return _replace_entries(matrix, matrix.data.astype(dtype, copy=False))
    entries = matrix.tocoo()
    _check_entries(entries)
    present = entries.data != 0
    return adjacency_from_edges(
        entries.row[present], entries.col[present], matrix.shape[0], dtype=dtype
    )


def adjacency_from_edges(
    sources: ArrayLike, targets: ArrayLike, n_nodes: int, *, dtype: DTypeLike = np.float64
) -> sparse.csr_array:
    """Return the adjacency matrix of edges between nodes 0, ..., n_nodes - 1.

    Directions, repeats and loops are dropped.
    """
    return merge_arcs(sources, targets, n_nodes, dtype=dtype)[0]


def merge_arcs(
    sources: ArrayLike, targets: ArrayLike, n_nodes: int, *, dtype: DTypeLike = np.float64
) -> tuple[sparse.csr_array, int]:
    """Return `adjacency_from_edges`, and how many pairs of nodes have an arc in each direction."""
    _check_node_count(n_nodes)
    sources, targets = np.asarray(sources), np.asarray(targets)
    if sources.ndim != 1 or sources.shape != targets.shape:
        raise InputError(
            f"sources and targets must be lists of one length, got shapes {sources.shape} and "
            f"{targets.shape}"
        )
    for endpoints in (sources, targets):
        if endpoints.size and not (
            endpoints.dtype.kind in "iu" and 0 <= endpoints.min() <= endpoints.max() < n_nodes
        ):
            raise InputError(f"sources and targets must be integers from 0 to {n_nodes - 1}")
    return build_simple_graph(
        np.require(sources, np.int32, ["C", "W"]),
        np.require(targets, np.int32, ["C", "W"]),
        n_nodes,
        dtype,
    )


def _convert_pairs(
    pairs: list[tuple[int, int]], n_nodes: int, dtype: DTypeLike
) -> sparse.csr_array:
    sources, targets = np.array(pairs, dtype=np.int64).reshape(-1, 2).T
    return adjacency_from_edges(sources, targets, n_nodes, dtype=dtype)


def _check_node_count(n_nodes: int) -> None:
    if not 0 < n_nodes <= MAX_NODES:
        raise InputError(f"a graph must have from 1 to {MAX_NODES:,} nodes, got {n_nodes:,}")


def _to_square_matrix(graph: Any) -> sparse.csr_array:
    requirement = "the graph must be a square array of real numbers, or a networkx or igraph graph"
    try:
        matrix = graph if sparse.issparse(graph) else np.asarray(graph)
    except ValueError:
        raise InputError(f"{requirement}, got rows of different lengths") from None
    if matrix.ndim == 0:
        raise InputError(f"{requirement}, got {type(graph).__name__} (io.read_graph reads a file)")
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        raise InputError(f"{requirement}, got shape {matrix.shape}")
    if matrix.dtype.kind not in "biuf":
        raise InputError(f"{requirement}, got entries of type {matrix.dtype}")
    _check_node_count(matrix.shape[0])
    # SciPy has no sparse half-precision type.
    return sparse.csr_array(matrix, dtype=np.float32 if matrix.dtype == np.float16 else None)


def _check_entries(entries: sparse.coo_array) -> None:
    bad = np.flatnonzero(~np.isfinite(entries.data) | (entries.data < 0))
    if bad.size:
        row, column, value = entries.row[bad[0]], entries.col[bad[0]], entries.data[bad[0]]
        raise InputError(
            f"adjacency entries must be finite and not negative, got {value} at [{row}, {column}]"
        )


def _is_canonical(matrix: sparse.csr_array) -> bool:
    return bool(is_simple_graph(*get_unsigned_arrays(matrix)) and (matrix.data == 1).all())


def _replace_entries(matrix: sparse.csr_array, entries: NDArray[Any]) -> sparse.csr_array:
    if entries is matrix.data:
        return matrix
    return sparse.csr_array((entries, matrix.indices, matrix.indptr), shape=matrix.shape)
