import itertools
import math

import numpy as np
import pytest
from scipy import stats

from ratecheck import InputError, sbm


def initialise_by_degree(graph, n_communities, rng):
    labels = np.full(graph.shape[0], -1)
    labels[np.argsort(-graph.sum(axis=1), kind="stable")[:2]] = 0
    return labels


def test_risk_matches_enumeration_of_five_node_graphs():
    p, q, truth, pairs = 0.8, 0.3, np.array([0, 0, -1, -1, -1]), np.triu_indices(5, 1)
    chances, exact = np.where(np.outer(truth == 0, truth == 0), p, q)[pairs], 0
    for edges in itertools.product([0, 1], repeat=10):
        graph = np.zeros((5, 5))
        graph[pairs] = edges
        loss = sbm.extraction_loss(truth, sbm.racen(graph, 1, initialise_by_degree).labels)
        exact += np.where(edges, chances, 1 - chances).prod() * loss
    risk = sbm.racen_risk(2, 3, p, q, replicates=2000, init=initialise_by_degree, rng=0)
    low, high = risk.interval(1e-6)
    assert low < math.log10(exact) < high < low + 0.05


@pytest.mark.parametrize("options", [{}, {"init": "degree"}, {"trim": 12, "floor": 0}])
def test_risk_agrees_with_counting_mislabelled_nodes(options):
    rng, losses = np.random.default_rng(0), []
    for _ in range(120):
        graph, truth = sbm.sample([14, 22], (0.6, 0.15), rng=rng)
        losses.append(sbm.extraction_loss(truth, sbm.racen(graph, 1, rng=rng, **options).labels))
    errors = (
        10 ** sbm.racen_risk(14, 22, 0.6, 0.15, replicates=500, rng=rng, **options).log10_errors
    )
    assert stats.ttest_ind(losses, errors, equal_var=False).pvalue > 1e-5


def test_exact_initialiser_gives_oracle_error_without_underflow():
    risk = sbm.racen_risk(1000, 20, 0.99, 0.02, replicates=2, known=True, rng=0)
    assert risk.log10 < -400
    assert risk.log10 * math.log(10) == pytest.approx(sbm.log_known_error(1000, 20, 0.99, 0.02))


def test_risk_matches_oracle_at_1e_minus_25():
    risk = sbm.racen_risk(1600, 1600, 0.3, 0.1, replicates=12, rng=0)
    oracle = (stats.binom.cdf(297, 1599, 0.3) + stats.binom.sf(297, 1600, 0.1)) / 2
    assert risk.log10 == pytest.approx(math.log10(oracle), abs=0.15)
    assert risk.failure_probability == 0
    assert risk.failure_bound(0.05) == pytest.approx(1 - 0.05 ** (1 / 24))


def test_initialiser_failures_are_reported_separately():
    def initialise_unreliably(graph, n_communities, rng):
        labels = sbm.initialise(graph, n_communities, rng=rng)
        return -1 - labels if rng.random() < 0.1 else labels

    risk = sbm.racen_risk(40, 40, 0.9, 0.1, replicates=250, init=initialise_unreliably, rng=0)
    assert risk.failure_probability == pytest.approx(0.1, abs=0.06)
    assert risk.failure_probability < risk.failure_bound() < 0.2
    assert risk.log10 > -2
    assert risk.log10_given_success < -8


def test_conditional_risk_is_undefined_if_initialiser_always_fails():
    risk = sbm.racen_risk(10, 30, 0.9, 0.1, init=lambda *_: np.full(39, -1), replicates=3)
    assert 10**risk.log10 == pytest.approx(0.25)
    assert math.isnan(risk.log10_given_success)
    assert risk.failure_bound() == 1


@pytest.mark.parametrize("model", [(1, 1, 0.5, 0.1), (1, 9, 0.5, 0), (9, 1, 1, 0.5), (9, 9, 1, 0)])
def test_extreme_models_give_probability(model):
    risk = sbm.racen_risk(*model, replicates=4, rng=0)
    low, high = risk.interval()
    assert low <= risk.log10 <= high <= 0


def test_risk_is_reproducible():
    first, again, other = (sbm.racen_risk(20, 20, 0.5, 0.2, replicates=9, rng=s) for s in (1, 1, 2))
    assert first.log10 == again.log10 != other.log10


@pytest.mark.parametrize(
    "bad",
    [{"n1": 0}, {"p": math.nan}, {"q": 0.5}, {"replicates": 1}, {"gamma": 2}, {"known": (1, 0)}],
)
def test_invalid_argument_raises_input_error(bad):
    with pytest.raises(InputError, match=f"^{next(iter(bad))} must"):
        sbm.racen_risk(**{"n1": 9, "n2": 9, "p": 0.5, "q": 0.1, **bad})
