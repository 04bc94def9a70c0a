"""Arcs to the rows of a symmetric matrix by a bucket sort, several times faster than SciPy's way.

An arc gives two keys, one for each endpoint. From the top bit down, a key holds the row, the
column, and whether the arc runs from the column to the row. The high bits of the row select a
bucket and are not stored, so most graphs have 32-bit keys, and a bucket is sorted in the cache.
"""

from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray
from scipy import sparse

from ratecheck.runtime.jit import compile_kernel

_MAX_BUCKET_BITS = 13


def build_simple_graph(
    sources: NDArray[np.int32], targets: NDArray[np.int32], n_nodes: int, dtype: DTypeLike
) -> tuple[sparse.csr_array, int]:
    """Return the simple graph, and the number of pairs that have an arc in each direction."""
    node_bits = int(n_nodes - 1).bit_length()
    row_bits = max(31 - node_bits, node_bits - _MAX_BUCKET_BITS)
    keys = np.empty(2 * len(sources), np.uint32 if row_bits + node_bits < 32 else np.int64)
    bounds = _write_keys(sources, targets, keys, n_nodes, row_bits, node_bits)
    buckets = [keys[start:stop] for start, stop in pairwise(bounds)]
    with ThreadPoolExecutor(1) as pool:
        other_half = pool.submit(_sort_buckets, buckets[::2])
        _sort_buckets(buckets[1::2])
        other_half.result()
    index_type = np.dtype(np.int32 if len(keys) < 2**31 else np.int64)
    # The columns overwrite the keys where they can, since new memory is slow to fill.
    is_same_width = keys.itemsize == index_type.itemsize
    columns = keys.view(index_type) if is_same_width else np.empty(len(keys), index_type)
    indptr = np.zeros(n_nodes + 1, index_type)
    size, two_way_count = _read_keys(keys, bounds, row_bits, node_bits, indptr, columns)
    arrays = np.ones(size, dtype), columns[:size], np.cumsum(indptr, out=indptr)
    return sparse.csr_array(arrays, (n_nodes, n_nodes)), two_way_count // 2


def _sort_buckets(buckets: list[NDArray[Any]]) -> None:
    for bucket in buckets:
        bucket.sort()


@compile_kernel()
def _write_keys(
    sources: NDArray[Any],
    targets: NDArray[Any],
    keys: NDArray[Any],
    n_nodes: int,
    row_bits: int,
    node_bits: int,
) -> NDArray[np.int64]:
    """Fill `keys` bucket by bucket, and return the buckets' bounds."""
    counts = np.zeros((n_nodes >> row_bits) + 2, np.int64)
    for arc in range(len(sources)):
        counts[np.uint64((sources[arc] >> row_bits) + 1)] += 1
        counts[np.uint64((targets[arc] >> row_bits) + 1)] += 1
    bounds, row_mask = np.cumsum(counts), (1 << row_bits) - 1
    cursors = bounds.astype(np.uint64)
    for arc in range(len(sources)):
        source, target = np.int64(sources[arc]), np.int64(targets[arc])
        for row, column, is_reversed in (source, target, 0), (target, source, 1):
            bucket = np.uint64(row >> row_bits)
            keys[cursors[bucket]] = ((row & row_mask) << node_bits | column) << 1 | is_reversed
            cursors[bucket] += np.uint64(1)
    return bounds


@compile_kernel()
def _read_keys(
    keys: NDArray[Any],
    bounds: NDArray[np.int64],
    row_bits: int,
    node_bits: int,
    lengths: NDArray[Any],
    columns: NDArray[Any],
) -> tuple[int, int]:
    """Write the distinct entries off the diagonal. Return their count, and that of two-way ones."""
    size, two_way_count, column_mask = 0, 0, (1 << node_bits) - 1
    for bucket in range(len(bounds) - 1):
        previous = -1
        for stored in keys[bounds[bucket] : bounds[bucket + 1]]:
            key = int(np.int64(stored))
            row, column = bucket << row_bits | key >> node_bits + 1, key >> 1 & column_mask
            if row == column:
                continue
            if key >> 1 == previous >> 1:
                two_way_count += key != previous
            else:
                columns[np.uint64(size)] = column
                lengths[np.uint64(row + 1)] += 1
                size += 1
            previous = key
    return size, two_way_count
