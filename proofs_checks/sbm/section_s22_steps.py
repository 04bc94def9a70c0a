"""Section S.2.2: `cbic` against its criterion, written out on dense matrices."""

from typing import Any

import numpy as np
lazy from scipy.special import xlogy

from proofs_checks.sbm import suite
from proofs_checks.sbm.algorithm_steps import ROUNDING, initialise_by_position
from ratecheck import Result, by_effort, montecarlo, prove, sbm


def compute_densities(A: Any, labels: Any, K: int) -> Any:
    Z = np.eye(K)[labels]
    return Z.T @ A @ Z / np.maximum(Z.T @ (1 - np.eye(len(A))) @ Z, 1)


def compute_cbic(A: Any, labels: Any, K: int, kappa: float | None) -> float:
    n, P = len(A), compute_densities(A, labels, K)[np.ix_(labels, labels)]
    log_likelihood = (xlogy(A, P) + xlogy(1 - A, 1 - P))[np.triu_indices(n, 1)].sum()
    group_sizes = (labels == labels[:, None]).sum(axis=1)
    label_cost = np.log(n / group_sizes).sum() if kappa is None else kappa * n * np.log(K)
    return float(log_likelihood - label_cost - K * (K + 1) / 2 * np.log(n))


@suite.claim(
    "section-s2.steps",
    place="Section S.2.2",
    latex=r"\hat K = \arg\max_K\ \log L - \kappa n \log K - \frac{K(K + 1)}{2}\log n",
    given=["drawn graphs with K from 2 to 4", "without κ, its term is Σ n_k log(n/n_k)"],
    origin="reconstructed",
)
def check_cbic_steps() -> Result:
    """`cbic` scores RACE's labels for each K by this criterion, at the `block_densities`, and
    returns the labels of the largest score."""
    rng, errors = montecarlo.stream(), []
    for index in range(by_effort(quick=6, standard=12, deep=200)):
        kappa = rng.uniform(0.2, 1) if index % 2 else None
        graph, truth = sbm.sample(rng.integers(12, 16, 2 + index % 3), (0.8, 0.1), rng=rng)
        A = graph.toarray()
        fits = [np.full(len(A), -1)]
        fits += [sbm.race(graph, count, initialise_by_position).labels for count in (1, 2, 3)]
        scores = [compute_cbic(A, labels, K, kappa) for K, labels in enumerate(fits, 1)]
        best = fits[int(np.argmax(scores))]
        names = np.unique(best[best >= 0])
        selection = sbm.cbic(graph, 3, initialise_by_position, kappa=kappa)
        densities = compute_densities(A, truth, int(truth.max()) + 2)
        errors.append(
            [
                abs(selection.scores - scores).max(),
                abs(selection.n_communities - len(names)),
                np.mean(np.append(names, -1)[selection.labels] != best),
                abs(sbm.block_densities(graph, truth) - densities).max(),
            ]
        )
    return prove.at_most(errors, ROUNDING, quantity=np.arange(4))
