"""k-means for points in a few dimensions."""

import numpy as np

from ratecheck.runtime.jit import compile_kernel
from ratecheck.sbm._blocks import Labels
from ratecheck.sbm._floats import Floats

CORESET = 4000
MAX_ROUNDS = 100
# Points closer than this, relative to the largest coordinate, differ only by rounding.
RESOLUTION = 1e-5
_BATCH = 512


def kmeans(points: Floats, k: int, rng: np.random.Generator, *, starts: int = 8) -> Labels:
    """Cluster the rows of `points`, and number the clusters in order of their first rows.

    With fewer than k distinct rows, the last clusters stay empty.
    Two clusters on a line are found exactly. Otherwise the result is the best of `starts` runs of
    Lloyd's algorithm from k-means++ seeds (Arthur and Vassilvitskii, 2007). For many points those
    runs use a lightweight coreset (Bachem, Lucic and Krause, 2018), and only the best uses all.
    """
    # Below, a point is a column, so that loops over points use vector instructions.
    axes = np.ascontiguousarray(points.T, dtype=float)
    resolution = RESOLUTION * abs(axes).max()
    if k == 2 and len(axes) == 1:
        ordered = np.sort(axes[0])
        cut = _find_best_cut(ordered) if ordered[-1] - ordered[0] > resolution else np.inf
        return np.asarray((axes[0] > cut) != (axes[0, 0] > cut), np.int64)
    labels, weights = np.empty(len(points), np.int64), np.ones(len(points))
    few, masses = _sample_coreset(axes, rng) if len(points) > CORESET else (axes, weights)
    _run_lloyd(
        axes, weights, _find_best_centres(few, masses, rng.random((starts, k)), resolution), labels
    )
    return _relabel_by_first_occurrence(labels, k)


@compile_kernel()
def _relabel_by_first_occurrence(labels: Labels, k: int) -> Labels:
    names, met = np.zeros(k, np.int64), 0
    for point in range(len(labels)):
        if not names[labels[point]]:
            met += 1
            names[labels[point]] = met
        labels[point] = names[labels[point]] - 1
    return labels


@compile_kernel(error_model="numpy")
def _find_best_cut(ordered: Floats) -> float:
    """The last value of the lower cluster, in the split with most variance between the two."""
    n, mean = len(ordered), ordered.sum() / len(ordered)
    cut, most, excess = 0.0, -1.0, 0.0
    for lower in range(1, n):
        excess += ordered[lower - 1] - mean
        between = excess**2 / (lower * (n - lower))
        if between > most:
            cut, most = ordered[lower - 1], between
    return cut


def _sample_coreset(axes: Floats, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """A weighted sample that favours far points, so that a small cluster is not missed."""
    spread = np.empty(axes.shape[1])
    _fill_squared_distances(axes, 0, axes.mean(axis=1), spread)
    importance = spread + (spread.mean() or 1.0)
    running = importance.cumsum()
    chosen = running.searchsorted(
        (np.arange(CORESET) + rng.random(CORESET)) / CORESET * running[-1]
    )
    return axes.take(chosen, axis=1), 1 / importance[chosen]


@compile_kernel()
def _find_best_centres(
    axes: Floats, weights: Floats, uniforms: Floats, resolution: float
) -> Floats:
    labels, best, least = np.empty(len(weights), np.int64), np.empty((0, 0)), np.inf
    for start in range(len(uniforms)):
        centres = _choose_initial_centres(axes, weights, uniforms[start], resolution)
        cost = _run_lloyd(axes, weights, centres, labels)
        if cost < least:
            best, least = centres, cost
    return best


@compile_kernel(fastmath={"reassoc"})
def _choose_initial_centres(
    axes: Floats, weights: Floats, uniforms: Floats, resolution: float
) -> Floats:
    """Pick each centre with probability proportional to its squared distance from those before."""
    dimensions, n = axes.shape
    centres, distances = np.empty((len(uniforms), dimensions)), np.empty(n)
    chances, total = np.ones(n), float(n)
    for cluster in range(len(uniforms)):
        if total == 0:
            return centres[:cluster]
        chosen, remaining = 0, uniforms[cluster] * total - chances[0]
        while remaining >= 0 and chosen < n - 1:
            chosen += 1
            remaining -= chances[chosen]
        for axis in range(dimensions):
            centres[cluster, axis] = axes[axis, chosen]
        _fill_squared_distances(axes, np.intp(0), centres[cluster], distances)  # type: ignore[arg-type]
        total = 0.0
        for point in range(n):
            chance = weights[point] * distances[point] * (distances[point] > resolution**2)
            chances[point] = min(chances[point], chance) if cluster else chance
            total += chances[point]
    return centres


@compile_kernel(fastmath={"reassoc"})
def _run_lloyd(axes: Floats, weights: Floats, centres: Floats, labels: Labels) -> float:
    """Move `centres` and `labels` in place until they settle, and return the cost."""
    (k, dimensions), n = centres.shape, len(weights)
    # Points start in a spare cluster, so the sums need only follow the points that move.
    sums, masses = np.zeros((k + 1, dimensions)), np.zeros(k + 1)
    labels[:] = k
    nearest, least, distances = np.empty(_BATCH, np.int64), np.empty(_BATCH), np.empty(_BATCH)
    for _ in range(MAX_ROUNDS):
        cost, moved = 0.0, 0
        for first in range(0, n, _BATCH):
            size = min(_BATCH, n - first)
            _find_nearest(axes, first, centres, nearest, least, distances[:size])
            for offset in range(size):
                point, old, new = first + offset, labels[first + offset], nearest[offset]
                cost += weights[point] * least[offset]
                if old != new:
                    labels[point], moved = new, moved + 1
                    masses[old] -= weights[point]
                    masses[new] += weights[point]
                    for axis in range(dimensions):
                        sums[old, axis] -= weights[point] * axes[axis, point]
                        sums[new, axis] += weights[point] * axes[axis, point]
        if moved <= n // 10_000:
            break
        for cluster in range(k):
            for axis in range(dimensions if masses[cluster] > 0 else 0):
                centres[cluster, axis] = sums[cluster, axis] / masses[cluster]
    return cost


@compile_kernel()
def _find_nearest(
    axes: Floats, first: int, centres: Floats, nearest: Labels, least: Floats, distances: Floats
) -> None:
    least[: len(distances)].fill(np.inf)
    for cluster in range(len(centres)):
        _fill_squared_distances(axes, first, centres[cluster], distances)
        for point in range(len(distances)):
            closer = distances[point] < least[point]
            nearest[point] = cluster if closer else nearest[point]
            least[point] = distances[point] if closer else least[point]


@compile_kernel()
def _fill_squared_distances(axes: Floats, first: int, centre: Floats, distances: Floats) -> None:
    """Fill `distances` with those of the points from `first` on."""
    distances.fill(0)
    for axis in range(len(centre)):
        coordinates, middle = axes[axis, first:], centre[axis]
        for point in range(len(distances)):
            distances[point] += (coordinates[point] - middle) ** 2
