import math

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.special import expit
from sklearn.base import clone
from sklearn.utils.estimator_checks import parametrize_with_checks

from ratecheck import InputError, sbm, testing
from ratecheck.sbm._outliers import find_hubs_by_degree_gap


def count_errors(truth, labels):
    return round(len(truth) * sbm.clustering_loss(truth, labels[: len(truth)]))


def compute_oracle_errors(n1, n2, p, q):
    return (n1 + n2) * math.exp(sbm.log_bayes_error(n1, n2, p, q))


def build_cliques(*sizes, isolated=0):
    return nx.disjoint_union_all([*map(nx.complete_graph, sizes), nx.empty_graph(isolated)])


def add_hubs(graph, degrees, rng, *, joined=False):
    n, hubs = graph.shape[0], len(degrees)
    spokes = [
        (np.full(degree, n + hub), rng.choice(n, degree, replace=False))
        for hub, degree in enumerate(degrees)
    ]
    among = np.add(np.triu_indices(hubs if joined else 0, 1), n)
    return sbm.adjacency_from_edges(*np.hstack([graph.nonzero(), *spokes, among]), n + hubs)


def add_clique(graph, size, *, stalk=0):
    """A clique that hangs from the last node by a path of `stalk` further nodes."""
    n = graph.shape[0]
    path = np.arange(n - 1, n + stalk) + np.array([[0], [1]])
    clique = np.add(np.triu_indices(size, 1), n + stalk)
    return sbm.adjacency_from_edges(*np.hstack([graph.nonzero(), path, clique]), n + stalk + size)


@pytest.mark.parametrize(
    ("n1", "n2", "p", "q"),
    [
        pytest.param(1000, 1000, 0.02, 0.005, id="equal groups"),
        pytest.param(500, 4500, 0.02, 0.001, id="erased by the paper's trimming"),
        pytest.param(100, 4900, 0.08, 0.0016, id="tiny"),
        pytest.param(800, 200, 0.0085, 0.00017, id="shown by degrees alone"),
        pytest.param(9500, 500, 0.0015, 0.00015, id="nearly every node"),
    ],
)
def test_errors_are_near_bayes_oracle(n1, n2, p, q):
    rng, graphs, made = np.random.default_rng(0), 25, 0
    for _ in range(graphs):
        graph, truth = sbm.sample([n1, n2], (p, q), rng=rng)
        made += np.sum(sbm.extract(graph, rng=rng).labels != truth)
    allowed = 1.3 * graphs * compute_oracle_errors(n1, n2, p, q)
    assert made <= allowed + 3 * math.sqrt(allowed)


def test_extract_satisfies_extractor_contract():
    assert testing.assert_attains_rate(lambda graph, rng: sbm.extract(graph, rng=rng).labels)


@pytest.mark.parametrize(
    ("sizes", "p", "q"),
    [
        ([1000, 1000, 8000], 0.014, 0.001),
        ([400, 150, 60, 1400], 0.2, 0.01),
        ([300, 300, 300, 0], 0.08, 0.005),
        ([25] * 4 + [900], 0.6, 0.01),
        ([200] * 20 + [2000], 0.15, 0.002),
    ],
)
@pytest.mark.parametrize("given_number", [False, True])
def test_several_communities_are_counted_and_recovered(sizes, p, q, given_number):
    graph, truth = sbm.sample(sizes, (p, q), rng=0)
    found = sbm.extract(graph, len(sizes) - 1 if given_number else None, rng=0)
    assert found.n_communities == len(sizes) - 1
    assert sbm.clustering_loss(truth, found.labels) < 0.005
    assert sbm.extraction_loss(truth, found.labels) < 0.005


@pytest.mark.parametrize(("n", "degree"), [(30, 5), (300, 1), (300, 150), (1000, 4), (20_000, 8)])
def test_random_graph_has_no_community(n, degree):
    for seed in range(10):
        graph, _ = sbm.sample([n], [[degree / n]], rng=seed)
        found = sbm.extract(graph, rng=seed)
        assert (found.n_communities, found.log_bayes_factor) == (0, 0)


def test_nearly_edgeless_background_is_not_second_community():
    graphs = (sbm.sample([500, 500], (0.01, 0.0002), rng=seed)[0] for seed in range(100))
    assert {sbm.extract(graph, rng=0).n_communities for graph in graphs} == {1}


def test_probabilities_are_fixed_point_of_bayes_rule():
    graph, _ = sbm.sample([300, 700], (0.04, 0.008), rng=0)
    found = sbm.extract(graph, rng=0)
    (p, q), member = found.edge_probabilities[0], found.probabilities[:, 0]
    links, others = graph @ member, member.sum() - member
    log_odds = links * math.log(p / q) + (others - links) * math.log((1 - p) / (1 - q))
    log_odds += math.log(member.mean() / (1 - member.mean()))
    assert member == pytest.approx(expit(log_odds), abs=0.01)
    assert p == pytest.approx(member @ links / (member @ others), rel=0.01)
    assert (p, q) == pytest.approx((0.04, 0.008), rel=0.1)


def test_probabilities_are_calibrated():
    graph, truth = sbm.sample([15_000, 35_000], (0.0016, 0.0005), rng=0)
    member = sbm.extract(graph, rng=0).probabilities[:, 0]
    for low in np.arange(0, 1, 0.2):
        chosen = (low <= member) & (member <= low + 0.2)
        predicted = member[chosen].mean()
        # Mean field is too sure of the doubtful nodes, by up to 0.03; the rest is sampling error.
        slack = 0.03 + 3 * math.sqrt(predicted * (1 - predicted) / chosen.sum())
        assert np.mean(truth[chosen] == 0) == pytest.approx(predicted, abs=slack)


def test_bayes_factor_matches_closed_form():
    def compute_log_beta(a, b):
        return math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)

    edges, inside, pairs = 190, 190, 50 * 49 / 2
    prior = 0.5 * (pairs - edges + 0.5) / (edges + 0.5)
    partition = (
        compute_log_beta(21, 31) + compute_log_beta(inside + 0.5, 0.5) - compute_log_beta(0.5, 0.5)
    )
    exact = partition + compute_log_beta(0.5, pairs - inside + prior)
    exact -= compute_log_beta(edges + 0.5, pairs - edges + prior)
    assert sbm.extract(build_cliques(20, isolated=30), rng=0).log_bayes_factor == pytest.approx(
        exact
    )


SPOILERS = {
    "one hub joined to nearly all": lambda graph, rng: add_hubs(graph, [1900], rng),
    "five hubs": lambda graph, rng: add_hubs(graph, [500] * 5, rng),
    "hubs of every degree": lambda graph, rng: add_hubs(graph, range(40, 340, 10), rng),
    "hubs joined together": lambda graph, rng: add_hubs(graph, [600] * 10, rng, joined=True),
    "small clique": lambda graph, _: add_clique(graph, 8),
    "large clique": lambda graph, _: add_clique(graph, 80),
    "clique on a stalk": lambda graph, _: add_clique(graph, 40, stalk=10),
    "a few isolated nodes": lambda graph, _: sparse.block_diag([graph, np.zeros((10, 10))]),
    "many isolated nodes": lambda graph, _: sparse.block_diag([graph, np.zeros((800, 800))]),
    "leaves": lambda graph, rng: add_hubs(graph, [1] * 100, rng),
    "two cliques and hubs": lambda graph, rng: add_clique(
        add_clique(add_hubs(graph, [400] * 3, rng), 30), 20
    ),
}


@pytest.mark.parametrize("spoiler", SPOILERS)
@pytest.mark.parametrize(
    ("sizes", "p", "q"),
    [([400, 1600], 0.04, 0.005), ([60, 1940], 0.3, 0.01), ([300, 300, 1400], 0.06, 0.005)],
)
@pytest.mark.parametrize("given_number", [False, True])
def test_extract_is_robust_to_outliers(spoiler, sizes, p, q, given_number):
    rng = np.random.default_rng(0)
    graph, truth = sbm.sample(sizes, (p, q), rng=rng)
    found = sbm.extract(
        SPOILERS[spoiler](graph, rng), len(sizes) - 1 if given_number else None, rng=rng
    )
    assert count_errors(truth, found.labels) <= 20
    assert sbm.extraction_loss(truth, found.labels[:2000]) <= 0.01


def test_dangling_clique_is_community_below_requested_count():
    graph = add_clique(sbm.sample([60, 1940], (0.3, 0.01), rng=0)[0], 30)
    for number, label in (None, 1), (2, 1), (1, -1):
        labels = sbm.extract(graph, number, rng=0).labels
        assert labels.tolist() == [0] * 60 + [-1] * 1940 + [label] * 30


def test_outliers_leave_random_graph_in_background():
    rng = np.random.default_rng(0)
    graph, _ = sbm.sample([2000], [[0.005]], rng=rng)
    assert sbm.extract(add_hubs(graph, range(40, 340, 10), rng), rng=0).n_communities == 0
    assert sbm.extract(add_clique(graph, 30), rng=0).labels.tolist() == [-1] * 2000 + [0] * 30


def test_hub_is_labelled_by_its_neighbours():
    graph, _ = sbm.sample([400, 1600], (0.04, 0.005), rng=0)
    spokes = np.full(300, 2000), np.arange(300)
    graph = sbm.adjacency_from_edges(*np.hstack([graph.nonzero(), spokes]), 2001)
    labels = sbm.extract(add_hubs(graph, [300], np.random.default_rng(0)), rng=0).labels
    assert labels[2000:].tolist() == [0, -1]


def test_high_degree_community_is_not_classified_as_hubs():
    # Its degrees stand above a wide gap, and only a fifth of its edges stay inside.
    size, n = 100, 2000
    order = np.random.default_rng(0).permutation(n)
    ring = [(order, np.roll(order, step)) for step in range(1, 200)]
    ends = np.hstack([*ring, np.triu_indices(size, 1)])
    assert not find_hubs_by_degree_gap(sbm.adjacency_from_edges(*ends, n)).any()


@pytest.mark.parametrize(
    "graph",
    [
        pytest.param(nx.empty_graph(1), id="one node"),
        pytest.param(nx.complete_graph(2), id="one edge"),
        pytest.param(nx.empty_graph(30), id="no edge"),
        pytest.param(nx.complete_graph(40), id="complete"),
        pytest.param(nx.complete_bipartite_graph(20, 30), id="bipartite"),
        pytest.param(nx.star_graph(100), id="star"),
        pytest.param(nx.disjoint_union_all([nx.star_graph(30)] * 5), id="stars"),
    ],
)
@pytest.mark.parametrize("number", [None, 0, 1])
def test_graph_without_dense_subgraph_is_all_background(graph, number):
    found = sbm.extract(graph, number, rng=0)
    assert found.labels.tolist() == [-1] * len(graph)
    assert found.probabilities.tolist() == [[1]] * len(graph)


def test_extract_converges_with_close_eigenvalues():
    assert sbm.extract(nx.path_graph(3000), rng=0).n_communities == 0


@pytest.mark.parametrize("number", [None, 2, 3])
@pytest.mark.parametrize("seed", range(3))
def test_cliques_are_communities_and_isolated_nodes_are_background(number, seed):
    labels = sbm.extract(build_cliques(10, 10, isolated=5), number, rng=seed).labels
    assert labels[20:].tolist() == [-1] * 5
    assert number == 3 or labels[:20].tolist() == [0] * 10 + [1] * 10


def test_max_communities_limits_count():
    graph = build_cliques(*[8] * 12)
    assert sbm.extract(graph, rng=0).n_communities == 12
    assert sbm.extract(graph, max_communities=5, rng=0).n_communities == 5
    assert sbm.extract(graph, 12, max_communities=5, rng=0).n_communities == 12


@st.composite
def draw_small_graphs(draw):
    sizes = draw(st.lists(st.integers(1, 25), min_size=1, max_size=4))
    entries = st.sampled_from([0, 0.03, 0.2, 0.5, 0.9, 1])
    matrix = np.triu([[draw(entries) for _ in sizes] for _ in sizes])
    return sbm.sample(sizes, np.maximum(matrix, matrix.T), rng=draw(st.integers(0, 99)))[0]


@given(draw_small_graphs(), st.none() | st.integers(0, 4))
def test_result_is_consistent_and_deterministic(graph, number):
    number, before = number and min(number, graph.shape[0]), graph.copy()
    with np.errstate(divide="raise", invalid="raise"):
        found = sbm.extract(graph, number, rng=7)
    probabilities, count = found.probabilities, found.n_communities
    assert probabilities.shape == (graph.shape[0], count + 1)
    assert probabilities.sum(axis=1) == pytest.approx(1)
    assert (probabilities[np.arange(graph.shape[0]), found.labels] == probabilities.max(1)).all()
    sizes = np.bincount(found.labels + 1, minlength=count + 1)[1:]
    assert sizes.all()
    assert (np.diff(sizes) <= 0).all()
    assert number is None or count <= number
    assert np.array_equal(sbm.extract(graph, number, rng=7).probabilities, probabilities)
    assert (graph != before).nnz == 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"n_communities": -1}, "n_communities"),
        ({"n_communities": 1.5}, "n_communities"),
        ({"n_communities": 11}, "from 0 to 10"),
        ({"max_communities": 0}, "max_communities"),
        ({"rng": "seed"}, "rng"),
    ],
)
def test_invalid_arguments_are_rejected(arguments, message):
    with pytest.raises(InputError, match=message):
        sbm.extract(nx.path_graph(10), **arguments)


def test_estimator_matches_extract():
    graph, _ = sbm.sample([100, 60, 300], (0.2, 0.02), rng=0)
    found = sbm.extract(graph, rng=3)
    for form in graph, graph.toarray(), nx.from_scipy_sparse_array(graph):
        model = clone(sbm.CommunityExtractor(random_state=3))
        assert np.array_equal(model.fit_predict(form), found.labels)
        assert np.array_equal(model.probabilities_, found.probabilities)
        assert (model.n_communities_, model.model_) == (2, "paper")
    legacy = sbm.CommunityExtractor(1, random_state=np.random.RandomState(0))
    assert legacy.fit(graph).n_communities_ == 1


@parametrize_with_checks(
    [sbm.CommunityExtractor()],
    expected_failed_checks=lambda _: {"check_clustering": "it passes points, not a graph"},
)
def test_estimator_passes_scikit_learn_checks(estimator, check):
    check(estimator)
