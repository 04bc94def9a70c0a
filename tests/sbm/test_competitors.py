"""The competitors of Section S4 do well on the models that they were designed for."""

import numpy as np
import pytest
from scipy import stats
from scipy.sparse import csr_array

from proofs_checks.sbm._competitors import cluster_by_score, refine_by_voting
from ratecheck import sbm


@pytest.mark.parametrize("seed", range(3))
def test_score_recovers_groups_whose_degrees_vary(seed):
    rng = np.random.default_rng(seed)
    truth = np.repeat([0, 1, -1], 100)
    weights = rng.uniform(0.5, 1, len(truth))
    blocks = np.diag([0.8, 0.7, 0.5]) + 0.1
    probabilities = np.outer(weights, weights) * blocks[np.ix_(truth, truth)]
    upper = np.triu(rng.random(probabilities.shape) < probabilities, 1)
    labels = cluster_by_score(csr_array(upper | upper.T), truth, rng)
    assert sbm.nmi(truth, labels) == pytest.approx(1)
    assert ((labels == -1) == (truth == -1)).all()


@pytest.mark.parametrize("seed", range(3))
def test_voting_maximises_planted_partition_likelihood(seed):
    graph, start = sbm.sample([20, 35, 50], np.eye(3) * 0.2 + 0.15, rng=seed)
    adjacency, groups = graph.toarray().astype(int), start % 3
    off_diagonal = ~np.eye(len(groups), dtype=bool)

    def compute_density(first, second):
        return adjacency[np.outer(groups == first, groups == second) & off_diagonal].mean()

    p = min(compute_density(k, k) for k in range(3))
    q = max(compute_density(*pair) for pair in [(0, 1), (0, 2), (1, 2)])
    likelihoods = [
        (stats.bernoulli.logpmf(adjacency, np.where(groups == k, p, q)) * off_diagonal).sum(axis=1)
        for k in range(3)
    ]
    labels = refine_by_voting(graph, start, 3)
    assert (labels % 3 == np.argmax(likelihoods, axis=0)).all()
    assert (labels != start).any()
