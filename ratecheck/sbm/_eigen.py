"""Leading eigenpairs of a graph, by band Lanczos iteration with thick restarts.

It starts from as many vectors as there are pairs requested, so a repeated eigenvalue (two equal
components, say) is found as often as it occurs. It draws only from `rng`, and never gives up.
"""

from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import lapack
from scipy.sparse import csr_array

from ratecheck.runtime.jit import compile_kernel
from ratecheck.sbm._blocks import get_unsigned_arrays
from ratecheck.sbm._floats import Floats
from ratecheck.sbm._kernels import hash_uint64, prefetch

# The basis is kept in single precision, since memory traffic sets the pace.
type Singles = NDArray[np.float32]
type Pairs = NDArray[np.complex64]

MAX_RESTARTS = 200
# Above this many entries a product waits on memory, and costs more than a test of convergence.
LARGE = 500_000
# Below this many, such a test costs more than several products.
_SMALL = 25_000
# Random reads of a longer vector miss the L2 cache, and gain from prefetching.
_CACHE_BYTES = 2**18


def compute_leading_eigenpairs(
    adjacency: csr_array,
    count: int,
    rng: np.random.Generator,
    *,
    by: Literal["magnitude", "value"] = "magnitude",
    scale: Floats | None = None,
    centre: Floats | None = None,
    start: Floats | None = None,
    tolerance: float = 1e-4,
) -> tuple[Floats, Floats]:
    """The `count` leading eigenvalues of S A S - c c', and their unit eigenvectors as rows.

    A is a 0/1 matrix, S = diag(scale) and c = centre. `start` holds `count` guesses, as rows.
    Iteration stops once every residual is below `tolerance` times the spectral norm, or else with
    the best pairs after MAX_RESTARTS. At most six digits are right. Of two eigenvalues of one
    magnitude, the positive comes first.
    """
    n = adjacency.shape[0]
    scale = np.ones(n) if scale is None else scale
    centre = np.zeros(n) if centre is None else centre
    kept = 2 * count + 4
    # On a small graph the projected eigenproblem is most of the work, so it is kept smaller.
    capacity = kept + count * (12 if adjacency.nnz > LARGE else 8)
    if n <= capacity + count:
        matrix = scale[:, None] * adjacency.toarray() * scale - np.outer(centre, centre)
        values, vectors = _compute_sorted_eigenpairs(matrix, by, tolerance)
        return values[:count], vectors[:count]

    # Throughout, the matrix takes basis[:done] to projected[:done] @ basis.
    basis = np.empty((capacity + count, n), np.float32)
    basis[:count] = rng.random((count, n), np.float32) - 0.25 if start is None else start
    projected, done, restarts = np.zeros((capacity, capacity + count), np.float32), 0, 0
    operator = *get_unsigned_arrays(adjacency), scale, centre, np.empty((2, n), np.complex64)
    products = 12 if start is None and adjacency.nnz < _SMALL else 6
    stride = max(2, count) if adjacency.nnz > LARGE else count * products
    while True:
        first, done = done, min(done + stride, capacity)
        _extend_basis(*operator, basis, projected, first, done)
        values, weights = _compute_sorted_eigenpairs(projected[:done, :done], by, tolerance)
        residuals = weights @ projected[:done, done : done + count]
        if _is_converged(values, residuals[:count], tolerance) or restarts == MAX_RESTARTS:
            return values[:count].astype(float), (weights[:count] @ basis[:done]).astype(float)
        if done == capacity:
            basis[:kept] = weights[:kept] @ basis[:done]
            basis[kept : kept + count] = basis[done:]
            projected[:] = 0
            projected[:kept, :kept] = np.diag(values[:kept])
            projected[:kept, kept : kept + count] = residuals[:kept]
            done, restarts = kept, restarts + 1


def _compute_sorted_eigenpairs(
    matrix: NDArray[Any], by: str, tolerance: float
) -> tuple[NDArray[Any], NDArray[Any]]:
    # NumPy's `eigh` would convert single precision to double, which takes half as long again.
    solve = lapack.ssyevd if matrix.dtype == np.float32 else lapack.dsyevd
    values, vectors, _ = solve(matrix, lower=True)
    return _sort_eigenpairs(values, vectors.T, by == "magnitude", tolerance)


@compile_kernel()
def _sort_eigenpairs(
    values: NDArray[Any], vectors: NDArray[Any], by_magnitude: bool, tolerance: float
) -> tuple[NDArray[Any], NDArray[Any]]:
    """Leading pairs first, from ascending `values`. The positive wins a tie within `tolerance`."""
    order, low, high = np.empty(len(values), np.int64), 0, len(values) - 1
    for rank in range(len(values)):
        if by_magnitude and (tolerance - 1) * values[low] > values[high]:
            order[rank], low = low, low + 1
        else:
            order[rank], high = high, high - 1
    return values[order], vectors[order]


@compile_kernel()
def _is_converged(values: Singles, residuals: Singles, tolerance: float) -> bool:
    worst = (residuals**2).sum(axis=1).max()
    return bool(worst <= (tolerance * np.abs(values).max()) ** 2)


@compile_kernel(fastmath=True)
def _extend_basis(
    indptr: NDArray[Any],
    indices: NDArray[Any],
    scale: Floats,
    centre: Floats,
    scratch: Pairs,
    basis: Singles,
    projected: Singles,
    first: int,
    last: int,
) -> None:
    """Multiply basis[first:last] by the matrix, and append what is new in each product.

    Two vectors share each pass over the edges, as the parts of one complex vector.
    """
    n, band = len(scale), len(basis) - len(projected)
    for row in range(0 if first else band):
        _orthonormalise_row(basis, row, np.zeros(band, np.float32))
    for row in range(first, last, min(2, band)):
        twin = min(row + 1, row + band - 1, last - 1)
        if row == twin:
            scaled, product = scratch[0].view(np.float32)[:n], scratch[1].view(np.float32)[:n]
            for node in range(n):
                scaled[node] = scale[node] * basis[row, node]
            _multiply_adjacency(indptr, indices, scaled, product)
            _append_product(product, scale, centre, basis, row, projected)
        else:
            pairs, products = scratch[0], scratch[1]
            for node in range(n):
                pairs[node] = complex(
                    scale[node] * basis[row, node], scale[node] * basis[twin, node]
                )
            _multiply_adjacency(indptr, indices, pairs, products)
            _append_product(products.real, scale, centre, basis, row, projected)
            _append_product(products.imag, scale, centre, basis, twin, projected)


@compile_kernel(fastmath=True, inline="always")
def _append_product(
    product: Singles, scale: Floats, centre: Floats, basis: Singles, row: int, projected: Singles
) -> None:
    """Append (S A S - c c') basis[row], orthonormalised, given `product` = A S basis[row]."""
    target, overlap = row + len(basis) - len(projected), 0.0
    for node in range(len(scale)):
        overlap += centre[node] * basis[row, node]
    for node in range(len(scale)):
        basis[target, node] = scale[node] * product[node] - centre[node] * overlap
    _orthonormalise_row(basis, target, projected[row])


@compile_kernel(fastmath=True)
def _multiply_adjacency(
    indptr: NDArray[Any], indices: NDArray[Any], vector: NDArray[Any], product: NDArray[Any]
) -> None:
    distance = np.uint64(320)
    for node in range(len(vector)):
        total = vector.dtype.type(0)
        if vector.nbytes > _CACHE_BYTES and indptr[node + 1] + distance <= len(indices):
            for position in range(indptr[node], indptr[node + 1]):
                prefetch(vector, indices[position + distance])
                total += vector[indices[position]]
        else:
            for position in range(indptr[node], indptr[node + 1]):
                total += vector[indices[position]]
        product[node] = total


@compile_kernel(fastmath=True)
def _orthonormalise_row(basis: Singles, row: int, coordinates: Singles) -> None:
    """Make basis[row] a unit vector orthogonal to those before, and record what it was."""
    vector = basis[row].copy()  # A view may alias the other rows, and LLVM then emits scalar loops.
    before = _compute_dot_product(vector, vector)
    after = _project_out(vector, basis[:row], coordinates)
    if after < 1e-2 * before:  # Cancellation has magnified the rounding errors.
        after = _project_out(vector, basis[:row], coordinates)
    coordinates[row] = np.sqrt(after)
    if after <= 1e-13 * before:  # The basis spans an invariant subspace, so go on from anywhere.
        for node in range(len(vector)):
            vector[node] = hash_uint64(np.uint64(row << 32 | node)) / 2.0**64 - 0.5
        for _ in range(2):
            after = _project_out(vector, basis[:row], np.zeros(row, np.float32))
    shrink = np.float32(1 / np.sqrt(after))
    for node in range(len(vector)):
        basis[row, node] = shrink * vector[node]


@compile_kernel(fastmath=True)
def _project_out(vector: Singles, basis: Singles, coordinates: Singles) -> float:
    # With a decreasing `range`, LLVM's alias check fails and selects a scalar inner loop.
    for row in np.arange(len(basis))[::-1]:
        overlap = np.float32(_compute_dot_product(vector, basis[row]))
        coordinates[row] += overlap
        for node in range(len(vector)):
            vector[node] -= overlap * basis[row, node]
    return _compute_dot_product(vector, vector)


@compile_kernel(fastmath=True)
def _compute_dot_product(left: Singles, right: Singles) -> float:
    """Short runs are summed in single precision, and their totals in double."""
    total = 0.0
    for first in range(0, len(left), 2048):
        run = np.float32(0)
        for index in range(np.uint64(first), np.uint64(min(first + 2048, len(left)))):
            run += left[index] * right[index]
        total += float(run)
    return total
