"""Counts, class means and within-class scatter: all that LDA needs to know of a set of rows."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ratecheck.dlda._weights import Floats

_SAMPLED_ROWS = 64
_CHUNK_VALUES = 2**17  # A chunk of rows stays in the cache between its product and its sums.


class Moments(NamedTuple):
    """Sufficient statistics of two classes. An absent class has count 0 and mean 0."""

    counts: Floats  # [2]
    means: Floats  # [2, p]
    scatter: Floats  # [p, p], about `means`

    def compute_scatter_about(self, centres: Floats) -> Floats:
        """A = W + UU', the scatter of each class about its row of `centres`."""
        u = np.sqrt(self.counts)[:, None] * (self.means - centres)
        return self.scatter + u.T @ u

    def merge_with(self, other: Moments) -> Moments:
        """The moments of both sets of rows (Chan, Golub and LeVeque, 1983)."""
        counts = self.counts + other.counts
        fraction = other.counts / np.maximum(counts, 1)
        gap = other.means - self.means
        u = np.sqrt(self.counts * fraction)[:, None] * gap
        scatter = u.T @ u
        scatter += self.scatter
        scatter += other.scatter
        return Moments(counts, self.means + fraction[:, None] * gap, scatter)


@np.errstate(invalid="ignore", over="ignore")  # The caller finds and reports such values.
def compute_moments(rows: NDArray[Any], is_second: NDArray[np.bool_]) -> Moments:
    """The moments of some rows, in float64 whatever their type.

    A large offset would cancel the variance out of raw second moments. So unless every column lies
    about zero, each class is measured from its first row, which is exact for a constant column.
    """
    # Rows from the network may be unaligned, and NumPy then rounds their product differently.
    rows = np.require(rows, requirements="A")
    members = np.array([~is_second, is_second], dtype=float)
    head, p = rows[:_SAMPLED_ROWS], rows.shape[1]
    step = max(_CHUNK_VALUES // p, 4 * p)
    chunks = [slice(start, start + step) for start in range(0, len(rows), step)]
    if rows.dtype == float and len(rows) > len(head) and _is_near_zero(head.mean(0), head.var(0)):
        raw = _accumulate_moments((rows[chunk], members[:, chunk]) for chunk in chunks)
        if _is_near_zero(raw.means * raw.counts[:, None] ** 0.5, raw.scatter.diagonal()):
            return raw
    origins = rows[members.argmax(axis=1)] * members.any(axis=1, keepdims=True).astype(float)
    buffer = np.empty((min(step, len(rows)), p))

    def generate_shifted_chunks() -> Iterator[tuple[Floats, Floats]]:
        for chunk in chunks:
            shifted = buffer[: len(rows[chunk])]
            origins.take(is_second[chunk], axis=0, out=shifted, mode="clip")  # "raise" would copy.
            yield np.subtract(rows[chunk], shifted, out=shifted), members[:, chunk]

    counts, offsets, scatter = _accumulate_moments(generate_shifted_chunks())
    return Moments(counts, origins + offsets, scatter)


def _is_near_zero(means: Floats, variances: Floats) -> bool:
    """Whether raw moments lose no more digits than measuring from a typical row would."""
    return bool(np.all(means**2 <= 8 * variances))


def _accumulate_moments(chunks: Iterable[tuple[Floats, Floats]]) -> Moments:
    """The moments of one or more chunks, each a pair of rows and class indicators."""
    counts: Any = 0
    sums: Any = 0
    scatter: Any = 0
    for rows, members in chunks:
        scatter += rows.T @ rows
        sums += np.array([member @ rows for member in members])  # Faster than one matrix product.
        counts += members.sum(axis=1)
    means = sums / np.maximum(counts, 1)[:, None]
    u = np.sqrt(counts)[:, None] * means
    scatter -= u.T @ u
    return Moments(counts, means, scatter)


def pool_means(counts: Sequence[Floats], means: Sequence[Floats]) -> Floats:
    """The global class means from local ones, exact in a column that is constant."""
    weights, local = np.array(counts), np.array(means)
    origins = local[weights.argmax(axis=0), [0, 1]]
    offsets = np.einsum("lj,ljp->jp", weights / weights.sum(axis=0), local - origins)
    pooled: Floats = origins + offsets
    return pooled
