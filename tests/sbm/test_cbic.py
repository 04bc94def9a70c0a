import itertools
import math

import numpy as np
import pytest
from hypothesis import given, settings

from ratecheck import InputError, sbm


def test_densities_count_only_pairs_of_distinct_nodes():
    graph, labels = sbm.sample([4, 4, 0], (1, 0))
    assert sbm.block_densities(graph, labels).tolist() == [[1, 0, 0], [0, 1, 0], [0, 0, 0]]


@pytest.mark.parametrize("kappa", [None, 0.5])
def test_score_matches_published_criterion(kappa):
    graph, truth = sbm.sample([15, 15, 20], (0.95, 0.1), rng=0)
    dense, likelihood = graph.toarray(), 0
    for i, j in itertools.combinations(range(50), 2):
        block = np.outer(truth == truth[i], truth == truth[j]) & ~np.eye(50, dtype=bool)
        likelihood += math.log(dense[block].mean() if dense[i, j] else 1 - dense[block].mean())
    labels = 30 * math.log(50 / 15) + 20 * math.log(50 / 20) if kappa is None else 25 * math.log(3)
    chosen = sbm.cbic(graph, kappa=kappa, rng=0)
    assert sbm.clustering_loss(truth, chosen.labels) == 0
    assert chosen.scores[2] == pytest.approx(likelihood - labels - 6 * math.log(50))


@pytest.mark.parametrize("communities", range(1, 6))
def test_number_of_communities_is_found(communities):
    graph, _ = sbm.sample([60] * communities + [200], (0.4, 0.02), rng=0)
    assert sbm.cbic(graph, 6, rng=0).n_communities == communities


@pytest.mark.parametrize(
    ("n", "p"), [(1, 0), (30, 0), (30, 1), (40, 0.3), (800, 0.002), (800, 0.05)]
)
def test_graph_without_structure_has_no_community(n, p):
    chosen = sbm.cbic(sbm.sample([n], [[p]], rng=0)[0], 3, rng=0)
    assert chosen.n_communities == 0
    assert (chosen.labels == -1).all()


@pytest.mark.parametrize(
    ("sizes", "probabilities", "too_much"),
    [([1000, 1000, 8000], (0.014, 0.001), 4.5), ([100, 4900], (0.15, 0.001), 1)],
)
def test_default_finds_communities_missed_by_fixed_kappa(sizes, probabilities, too_much):
    graph, _ = sbm.sample(sizes, probabilities, rng=0)
    assert sbm.cbic(graph, 3, rng=0).n_communities == len(sizes) - 1
    assert sbm.cbic(graph, 3, kappa=too_much, rng=0).n_communities == 0


@settings(max_examples=40)
@given(sbm.strategies.graphs())
def test_selected_communities_are_nonempty(graph):
    chosen = sbm.cbic(graph, rng=0)
    assert set(chosen.labels) - {-1} == set(range(chosen.n_communities))
    assert np.isfinite(chosen.scores).all()


@pytest.mark.parametrize("bad", [{"kappa": -1}, {"max_communities": 0}, {"init": "none"}])
def test_invalid_argument_raises_input_error(bad):
    with pytest.raises(InputError, match=f"^{next(iter(bad))} must"):
        sbm.cbic(np.ones((5, 5)), **bad)
