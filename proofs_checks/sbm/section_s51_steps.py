"""Section S.5.1: DegreeKmeans against an exhaustive search."""

from itertools import combinations
from typing import Any

import numpy as np

from proofs_checks.sbm import suite
from ratecheck import Result, by_effort, montecarlo, sbm


def compute_silhouette(degrees: Any, clusters: Any) -> float:
    """The mean over nodes of (b - a)/max(a, b), which is 0 for a node alone in its cluster."""
    Z = np.eye(clusters.max() + 1, dtype=bool)[clusters]
    means = abs(degrees - degrees[:, None]) @ Z / np.maximum(Z.sum(axis=0) - Z, 1)
    a, b = means[Z], np.where(Z, np.inf, means).min(axis=1)
    return float(np.mean((b - a) / np.maximum(a, b) * (Z @ Z.sum(axis=0) > 1)))


def find_optimal_clusters(degrees: Any, count: int) -> Any:
    """The k-means optimum, from the lowest degrees up, or None if it is not unique."""
    cuts = np.array(list(combinations(np.unique(degrees)[1:], count - 1)))
    candidates = (degrees >= cuts[..., None]).sum(axis=1)
    Z = np.eye(count)[candidates]
    costs = degrees @ degrees - ((degrees @ Z) ** 2 / Z.sum(axis=1)).sum(axis=1)
    return candidates[costs.argmin()] if np.sum(np.isclose(costs, costs.min())) == 1 else None


@suite.claim(
    "section-s5.steps",
    place="Section S.5.1",
    latex=r"\arg\max_{2 \le k \le K} \text{silhouette}(k\text{-means}(d_1, \dots, d_n))",
    given=["K = 3", "drawn graphs of 12 nodes, whose k-means optima are unique"],
    origin="reconstructed",
)
def check_degree_kmeans_steps() -> Result:
    """In at least 95% of graphs, DegreeKmeans returns the k-means clusters of the degrees that have
    the best silhouette, with the lowest as the background. k-means can miss an optimum."""

    def is_optimal(rng: np.random.Generator) -> bool:
        while True:
            graph, _ = sbm.sample([5, 7], (0.9, 0.4), rng=rng)
            degrees = graph.sum(axis=1).astype(int)
            if len(set(degrees)) > 3:
                fits = [find_optimal_clusters(degrees, count) for count in (2, 3)]
                if all(fit is not None for fit in fits):
                    break
        best = max(fits, key=lambda clusters: compute_silhouette(degrees, clusters))
        expected = np.where(best == 0, -1, best.max() - best)
        return bool(np.array_equal(sbm.initialise(graph, 2, "degree", rng=rng), expected))

    tolerance = by_effort(quick=0.06, standard=0.04, deep=0.02)
    return montecarlo.probability(is_optimal, at_least=0.95, tolerance=tolerance)
