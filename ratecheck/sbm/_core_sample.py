"""A sample of a large graph's nodes whose induced subgraph shows its communities in fewer edges."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ratecheck.runtime.jit import compile_kernel
from ratecheck.sbm._blocks import Int32s, Members, get_unsigned_arrays, prefetch_neighbour

_MIN_CORE_SIZE = 4000
_MIN_VOLUME_FRACTION = 0.3
_MAX_VOLUME_FRACTION = 0.8
_SUFFICIENT_MEAN_DEGREE = 20
# A random graph has no 3-core below a mean degree of 3.35 (Pittel, Spencer and Wormald, 1996).
_MIN_SAMPLE_DEGREE = 3


def sample_core(graph: csr_array) -> Members | None:
    """The nodes of highest degree and the regions that they miss, or None if that is most edges.

    A node is underrepresented if it has under half the expected number of neighbours in the core.
    Those that are so by chance are scattered, while a community without hubs has a 3-core of them.
    """
    degrees = np.diff(graph.indptr)
    is_core = degrees >= _choose_min_degree(degrees)
    fraction = degrees.sum(where=is_core) / graph.nnz
    if fraction > _MAX_VOLUME_FRACTION:
        return None
    arrays = get_unsigned_arrays(graph)
    is_candidate = _count_member_neighbours(*arrays, is_core) < fraction / 2 * degrees
    # A hub that is underrepresented belongs to a community with few other hubs.
    is_candidate |= _count_member_neighbours(*arrays, is_candidate & is_core) > 0
    is_candidate &= ~is_core
    # Peeling stops once it removes few nodes, since a superset of the 3-core serves as well.
    previous_count = math.inf
    while (count := np.count_nonzero(is_candidate)) < 0.9 * previous_count:
        is_candidate &= _count_member_neighbours(*arrays, is_candidate) >= _MIN_SAMPLE_DEGREE
        previous_count = int(count)
    is_sampled: Members = is_core | is_candidate
    return is_sampled


def _choose_min_degree(degrees: NDArray[Any]) -> int:
    """The highest cutoff at which the core is large, and nearly as dense as the whole graph."""
    histogram = np.bincount(degrees)
    values = np.flatnonzero(histogram)[::-1]
    sizes, volumes = histogram[values].cumsum(), (histogram[values] * values).cumsum()
    fractions = volumes / volumes[-1]
    required_degree = min(0.8 * volumes[-1] / sizes[-1], _SUFFICIENT_MEAN_DEGREE)
    is_valid = (sizes >= _MIN_CORE_SIZE) & (fractions >= _MIN_VOLUME_FRACTION)
    is_valid &= fractions * volumes / sizes >= required_degree
    return int(values[is_valid].max(initial=0))


@compile_kernel()
def _count_member_neighbours(
    indptr: NDArray[Any], indices: NDArray[Any], members: Members
) -> Int32s:
    """Each node's neighbours among `members`, from the rows of `members` alone."""
    counts = np.zeros(len(members), np.int32)
    for node in np.flatnonzero(members):
        for position in range(indptr[node], indptr[node + 1]):
            prefetch_neighbour(counts, indices, position)
            counts[indices[position]] += 1
    return counts
