from random import Random

import pytest
from hypothesis import find, given, settings
from hypothesis import strategies as st

from ratecheck import InputError, sbm
from ratecheck.sbm import strategies


def find_minimal_example(strategy, condition):
    return find(strategy, condition, settings=settings(max_examples=500), random=Random(0))


@pytest.mark.parametrize(
    ("family", "is_of_it"),
    [
        (strategies.comparable, lambda r: r.p < 4.01 * r.q),
        (strategies.dominant, lambda r: r.p > 9.99 * r.q),
        (strategies.unbalanced, lambda r: r.beta <= 0.2),
        (strategies.sparse, lambda r: r.p <= 0.05),
    ],
)
@settings(max_examples=30)
@given(data=st.data())
def test_regime_matches_family_and_exponent_range(family, is_of_it, data):
    regime = data.draw(family(exponent=(5, 7), max_nodes=2000))
    assert is_of_it(regime)
    assert 0 < regime.q < regime.p < 1
    assert regime.n <= 2000
    assert 5 <= regime.n1 * sbm.chernoff_information(regime.p, regime.q, digits=15) <= 7


def test_regimes_shrink_to_few_nodes_equal_groups_and_weak_signal():
    regime = find_minimal_example(strategies.regimes(), lambda r: r.n > 250)
    assert (regime.n1, regime.n2, regime.p / regime.q) == (130, 130, 4)
    assert regime.exponent < 3.2


def test_shrinking_gives_minimal_failing_regime():
    regime = find_minimal_example(strategies.regimes(), lambda r: r.beta < 0.25)
    assert regime.beta == 0.2
    assert regime.n <= 40


def test_graphs_shrink_to_triangle():
    graph = find_minimal_example(
        strategies.graphs(), lambda graph: (graph @ graph @ graph).trace() > 0
    )
    assert graph.toarray().tolist() == [[0, 1, 1], [1, 0, 1], [1, 1, 0]]


@settings(max_examples=20)
@given(strategies.planted_graphs())
def test_planted_graphs_include_labels(planted):
    graph, labels = planted
    assert graph.shape == (len(labels), len(labels))
    assert set(labels) == {0, -1}


@pytest.mark.parametrize(
    "bad", [{"exponent": 3}, {"exponent": (6, 3)}, {"max_nodes": 5}, {"exponent": (1e4, 1e5)}]
)
def test_unsatisfiable_arguments_raise_input_error(bad):
    with pytest.raises(InputError, match=next(iter(bad))):
        strategies.regimes(**bad)
