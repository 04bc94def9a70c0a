"""First labellings: the paper's ESC and INIT, and its baselines SC and DegreeKmeans."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array

from ratecheck.errors import InputError
from ratecheck.runtime.arguments import require_choice, require_integer, require_real
from ratecheck.runtime.generators import Seed, make_generator
from ratecheck.sbm._adjacency import as_adjacency
from ratecheck.sbm._blocks import (
    BACKGROUND,
    Blocks,
    Floats,
    Labels,
    count_neighbours,
    validate_labels,
)
from ratecheck.sbm._eigen import compute_leading_eigenpairs
from ratecheck.sbm._kmeans import RESOLUTION, kmeans

type Initialiser = str | Callable[[csr_array, int, np.random.Generator], ArrayLike]
type Trim = float | Literal["paper"] | None

MAX_COMMUNITIES = 200


@dataclass(frozen=True)
class Spectral:
    """A spectral start: k-means on the rows of K - 1 + `extra` leading eigenvectors."""

    extra: int
    weighted: bool

    def cluster_nodes(
        self, values: Floats, vectors: Floats, n_communities: int, rng: np.random.Generator
    ) -> Labels:
        # The eigenvectors of eigenvalue 0 are arbitrary, and say nothing of the graph.
        weights = values if self.weighted else abs(values) > RESOLUTION
        return kmeans(vectors.T * weights, n_communities + 1, rng)


SPECTRAL = {
    "esc": Spectral(extra=0, weighted=False),
    "sc": Spectral(extra=1, weighted=False),
    # The rows of the rank-K approximation U Λ U' are as far apart as those of U Λ.
    "init": Spectral(extra=1, weighted=True),
}


def initialise(
    adjacency: Any,
    n_communities: int,
    init: Initialiser = "esc",
    *,
    trim: Trim = None,
    rng: Seed = None,
) -> Labels:
    """A first labelling into `n_communities` communities (the paper's K - 1) and a background.

    `init` is one of
    - "esc" (Algorithm 3): k-means on the K - 1 eigenvectors of largest absolute eigenvalue;
    - "init" (Algorithm 2): k-means on the rows of the best approximation of rank K;
    - "sc" (Section S.5.2): as "esc" with K eigenvectors;
    - "degree" (DegreeKmeans, Section S.5.1): k-means on the degrees;
    - a function `init(adjacency, n_communities, rng)` that returns labels.

    The spectral starts first ignore the edges of every node whose degree is above `trim`. The
    paper's level, twice the mean degree, is `trim="paper"`; it can erase a small dense community,
    so the default trims nothing. Their sparsest cluster becomes the background.
    """
    graph = as_adjacency(adjacency)
    n_communities = validate_initialiser(graph.shape[0], n_communities, init, trim)
    return compute_initial_labels(graph, n_communities, init, trim, make_generator(rng))[0]


def validate_initialiser(n: int, n_communities: int, init: Initialiser, trim: Trim) -> int:
    """Check the arguments of an initialiser on n nodes, and return `n_communities` as an int."""
    if isinstance(init, str):
        require_choice("init", init, [*SPECTRAL, "degree"])
    elif not callable(init):
        raise InputError(f"init must be a name or a function, got {type(init).__name__}")
    if isinstance(trim, str):
        require_choice("trim, unless it is a number,", trim, ["paper"])
    elif trim is not None:
        require_real("trim", trim, 0, ends="[]")
    if trim is not None and (callable(init) or init == "degree"):
        raise InputError(f"trim applies only when init is one of {', '.join(SPECTRAL)}")
    return require_integer("n_communities", n_communities, least=1, most=min(n, MAX_COMMUNITIES))


def compute_initial_labels(
    graph: csr_array, n_communities: int, init: Initialiser, trim: Trim, rng: np.random.Generator
) -> tuple[Labels, Floats]:
    """The initialiser's labels, with each node's count of neighbours in each group."""
    [start] = generate_starts(graph, [n_communities], init, trim, rng)
    return start


def generate_starts(
    graph: csr_array, counts: Sequence[int], init: Initialiser, trim: Trim, rng: np.random.Generator
) -> Iterator[tuple[Labels, Floats]]:
    """`compute_initial_labels` for each number of communities, from one set of eigenvectors."""
    degrees = graph.indptr[1:] - graph.indptr[:-1]
    if isinstance(init, str) and (method := SPECTRAL.get(init)):
        scale = compute_trim_mask(degrees, trim).astype(float)
        pairs = compute_leading_eigenpairs(graph, max(counts) + method.extra, rng, scale=scale)
        for count in counts:
            values, vectors = (part[: count + method.extra] for part in pairs)
            clusters = method.cluster_nodes(values, vectors, count, rng)
            links = count_neighbours(graph, clusters, count + 1)
            order = order_groups(Blocks.from_links(clusters, links))
            yield relabel_clusters(clusters, order), links.take(order, axis=1)
        return
    for count in counts:
        if callable(init):
            labels = validate_labels("init's labels", init(graph, count, rng), len(degrees))
            require_integer("init's largest label", labels.max(), least=-1, most=count - 1)
        else:
            labels = _cluster_degrees(degrees, count, rng)
        yield labels, count_neighbours(graph, labels, count + 1)


def compute_trim_mask(degrees: NDArray[np.integer], trim: Trim) -> NDArray[np.bool_]:
    """Which nodes keep their edges."""
    if trim == "paper":
        trim = 2 * int(degrees.sum()) / len(degrees)
    return degrees <= (np.inf if trim is None else trim)


def order_groups(clusters: Blocks) -> list[int]:
    """Clusters from the largest to the smallest, but with the sparsest last, as the background."""
    sizes, densities = clusters.sizes.tolist(), clusters.densities.diagonal().tolist()
    by_size = sorted(range(len(sizes)), key=sizes.__getitem__, reverse=True)
    background = min(by_size, key=densities.__getitem__)
    return [*(cluster for cluster in by_size if cluster != background), background]


def relabel_clusters(clusters: Labels, order: list[int]) -> Labels:
    """Call the clusters in `order` 0, 1, ..., and the last of them the background."""
    names = np.empty(len(order), np.int64)
    names[order] = [*range(len(order) - 1), BACKGROUND]
    return names[clusters]


def _cluster_degrees(
    degrees: NDArray[np.integer], n_communities: int, rng: np.random.Generator
) -> Labels:
    """Of 2 to K clusters of degrees, those of best silhouette; the lowest is the background."""
    fits = (kmeans(degrees[:, None].astype(float), k, rng) for k in range(2, n_communities + 2))
    best = max(fits, key=lambda clusters: _compute_silhouette(degrees, clusters))
    clusters = np.unique(best, return_inverse=True)[1]
    means = np.bincount(clusters, degrees) / np.bincount(clusters)
    return relabel_clusters(clusters, np.argsort(-means).tolist())


def _compute_silhouette(degrees: NDArray[np.integer], clusters: Labels) -> float:
    """The mean silhouette coefficient (Rousseeuw, 1987), summed over the distinct degrees."""
    values, first, counts = np.unique(degrees, return_index=True, return_counts=True)
    own = clusters[first, None] == np.unique(clusters)
    if own.shape[1] == 1:
        return 0.0
    sizes = counts @ own
    distances = abs(values[:, None] - values) @ (own * counts[:, None])
    others = own @ sizes - 1
    inside = distances[own] / np.maximum(others, 1)
    outside = np.where(own, np.inf, distances / sizes).min(axis=1)
    scores = (outside - inside) / np.maximum(inside, outside) * (others > 0)
    return float(np.average(scores, weights=counts))
