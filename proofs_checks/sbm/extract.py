"""What `sbm.extract` promises beyond the paper: the Bayes error, and the right number of groups."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator

from proofs_checks.sbm import suite
from ratecheck import Result, all_of, by_effort, montecarlo, sbm

# n₁, n₂, p and q. The oracle makes 10 to 30 errors a graph in each.
SMALL = 200, 1800, 0.055, 0.0055
LARGE = 1600, 400, 0.0065, 0.00065
SMALL_TEXT = "n = 2000, p/q = 10, and a community of 200 nodes with p = 0.055"
NEAR_ORACLE = r"E\,\ell(\text{extract}) \le 1.3\, E\,\ell(\text{oracle})"
COUNTED = "errors are counted up to 2.5 times the oracle's mean in each graph"


def check_oracle_ratio(model: tuple[int, int, float, float], label: Callable[..., Any]) -> Result:
    n1, n2, p, q = model
    oracle = (n1 + n2) * math.exp(sbm.log_bayes_error(n1, n2, p, q))

    def draw_relative_error(rng: Generator) -> float:
        graph, truth = sbm.sample([n1, n2], (p, q), rng=rng)
        return min(int(np.sum(label(graph, rng) != truth)) / oracle, 2.5)

    tolerance = by_effort(quick=0.7, standard=0.3, deep=0.05)
    return montecarlo.mean(draw_relative_error, at_most=1.3, tolerance=tolerance, bounds=(0, 2.5))


@suite.claim(
    "extract.bayes-error",
    place="Model (2.1)",
    latex=NEAR_ORACLE,
    given=[f"{SMALL_TEXT}, or of 1600 nodes with p = 0.0065", COUNTED],
    origin="extension",
)
def check_bayes_error() -> Result:
    """Told nothing but the graph, `extract` errs at most 1.3 times as often as the oracle that
    knows p, q, the groups' sizes and every other node's label."""

    def compute_labels(graph: Any, rng: Generator) -> Any:
        return sbm.extract(graph, rng=rng).labels

    models = {"a small community": SMALL, "a large community": LARGE}
    return all_of(
        {name: check_oracle_ratio(model, compute_labels) for name, model in models.items()}
    )


@suite.claim(
    "extract.outliers",
    place="Model (2.1)",
    latex=NEAR_ORACLE,
    given=[SMALL_TEXT, COUNTED],
    origin="extension",
)
def check_outliers() -> Result:
    """Five hubs of degree 400, and a clique of 30 nodes that hangs by one edge, do not capture
    `extract`: asked for one community, it still errs at most 1.3 times as often as the oracle."""

    def compute_labels(graph: Any, rng: Generator) -> Any:
        n = graph.shape[0]
        spokes = [(np.full(400, n + hub), rng.choice(n, 400, replace=False)) for hub in range(5)]
        clique = np.add(np.triu_indices(30, 1), n + 5)
        sources, targets = np.hstack([graph.nonzero(), *spokes, clique, [[n - 1], [n + 5]]])
        contaminated = sbm.adjacency_from_edges(sources, targets, n + 35)
        return sbm.extract(contaminated, 1, rng=rng).labels[:n]

    return check_oracle_ratio(SMALL, compute_labels)


@suite.claim(
    "extract.number",
    place="Section S.2.2",
    latex=r"P(\hat K = K) \ge 0.95",
    given="n = 600, p = 0.2, q = 0.02, and from 0 to 5 communities of 80 nodes, each as likely",
    origin="extension",
)
def check_community_count() -> Result:
    """`extract` chooses the true number of communities in at least 95% of graphs."""

    def is_count_correct(rng: Generator) -> bool:
        count = int(rng.integers(6))
        graph, _ = sbm.sample([80] * count + [600 - 80 * count], (0.2, 0.02), rng=rng)
        return sbm.extract(graph, rng=rng).n_communities == count

    tolerance = by_effort(quick=0.35, standard=0.1, deep=0.01)
    return montecarlo.probability(is_count_correct, at_least=0.95, tolerance=tolerance)
