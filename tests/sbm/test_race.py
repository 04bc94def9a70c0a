import itertools
import math

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.cluster import KMeans

from ratecheck import InputError, sbm

STARTS = ["esc", "init", "sc", "degree"]
METHODS = [sbm.race, sbm.racen]


def compute_printed_scores(dense, start, communities):
    """Step 2 of Algorithm S1, sum by sum, with the background numbered last."""
    members = [np.flatnonzero(start == k) for k in [*range(communities), -1]]
    sizes = np.array([len(group) for group in members])
    P = np.array([[dense[u][:, v].sum() for v in members] for u in members])
    P /= np.outer(sizes, sizes) - np.diag(sizes)
    weights = np.append(sizes[:-1], (sizes[-1] - 1) / 2)
    P[-1] = weights @ P[-1] / weights.sum()
    scores = np.zeros((len(dense), communities + 1))
    for i, j in itertools.permutations(range(len(dense)), 2):
        if start[j] != -1:
            scores[i] += np.log(P[:, start[j]] if dense[i, j] else 1 - P[:, start[j]])
    return scores, P


@pytest.mark.parametrize("communities", [1, 2, 4])
def test_refinement_matches_published_algorithm_s1(communities):
    rng = np.random.default_rng(communities)
    graph, truth = sbm.sample([14] * communities + [20], (0.6, 0.25), rng=rng)
    start = np.where(rng.random(len(truth)) < 0.2, rng.permutation(truth), truth)
    scores, P = compute_printed_scores(graph.toarray(), start, communities)
    fit = sbm.race(graph, communities, lambda *_: start, floor=0)
    assert (fit.labels % (communities + 1) == scores.argmax(axis=1)).all()
    assert (fit.labels != start).any()
    assert (fit.initial_labels == start).all()
    assert fit.edge_probabilities[-1] == pytest.approx(P[-1])


def test_known_parameter_rule_thresholds_edge_count():
    p, q = 0.4, 0.2
    graph, truth = sbm.sample([30, 50], (p, q), rng=0)
    edges, members = graph @ (truth == 0), 30 - (truth == 0)
    inside = edges * math.log(p / q) > (members - edges) * math.log((1 - q) / (1 - p))
    assert (sbm.race(graph, 1, lambda *_: truth, known=(p, q)).labels == inside - 1).all()


def test_tie_is_labelled_background():
    fit = sbm.race(nx.path_graph(3), 1, lambda *_: [0, 0, -1], known=(0.75, 0.25))
    assert fit.labels.tolist() == [0, 0, -1]


@pytest.mark.parametrize("init", ["esc", "init", "sc"])
@pytest.mark.parametrize("trim", [None, 28])
def test_spectral_initialisers_match_dense_reference(init, trim):
    graph, _ = sbm.sample([40, 40, 40], (0.5, 0.08), rng=0)
    kept = graph.sum(axis=1) <= (trim or 120)
    values, vectors = np.linalg.eigh(graph.toarray() * np.outer(kept, kept))
    leading = np.argsort(-abs(values))[: 2 if init == "esc" else 3]
    rows = vectors[:, leading]
    if init == "init":
        rows = rows * values[leading] @ rows.T
    labels = sbm.initialise(graph, 2, init, trim=trim, rng=0)
    ours = sum(((rows[labels == k] - rows[labels == k].mean(0)) ** 2).sum() for k in (-1, 0, 1))
    assert ours == pytest.approx(KMeans(3, n_init=20, random_state=0).fit(rows).inertia_, rel=0.01)
    assert sbm.block_densities(graph, labels).diagonal().argmin() == 2


def test_degree_kmeans_merges_communities_of_one_degree():
    graph, truth = sbm.sample([60, 60, 80], (0.9, 0.05), rng=0)
    assert (sbm.initialise(graph, 2, "degree", rng=0) == np.minimum(truth, 0)).all()


@pytest.mark.parametrize("init", ["esc", "init"])
@pytest.mark.parametrize("method", METHODS)
def test_five_communities_are_recovered(method, init):
    graph, truth = sbm.sample([25] * 5 + [35], (0.9, 0.03), rng=0)
    labels = method(graph, 5, init, rng=0).labels
    assert sbm.clustering_loss(truth, labels) == sbm.extraction_loss(truth, labels) == 0


@pytest.mark.parametrize(("init", "trim"), [("esc", None), ("esc", 17), ("esc", "paper")])
def test_racen_matches_leave_one_out_reference(init, trim):
    p, q, nodes = 0.3, 0.08, np.arange(90)
    graph, truth = sbm.sample([30, 60], (p, q), rng=1)
    expected = []
    for node in nodes:
        others = np.delete(nodes, node)
        fit = sbm.race(graph[others][:, others], 1, init, trim=trim, rng=0)
        row, chances = (
            graph.toarray()[node, others][fit.initial_labels == 0],
            fit.edge_probabilities[0],
        )
        inside, outside = (np.log(np.where(row, x, 1 - x)).sum() for x in chances)
        expected.append(0 if inside > outside else -1)
    assert sbm.racen(graph, 1, init, trim=trim, rng=0).labels.tolist() == expected != truth.tolist()


def test_racen_aligns_labels_of_custom_initialiser():
    graph, truth = sbm.sample([20, 20, 20, 20], (0.9, 0.03), rng=0)
    orders = []

    def permute_labels(adjacency, n_communities, rng):
        orders.append(adjacency.shape[0])
        names = np.append(rng.permutation(n_communities), -1)
        return names[sbm.initialise(adjacency, n_communities, rng=rng)]

    assert sbm.clustering_loss(truth, sbm.racen(graph, 3, permute_labels, rng=0).labels) == 0
    assert orders == [80] + [79] * 80


def test_default_keeps_small_dense_community_removed_by_trimming():
    graph, truth = sbm.sample([100, 1900], (0.2, 0.005), rng=0)
    assert sbm.extraction_loss(truth, sbm.race(graph, 1, rng=0).labels) < 0.002
    assert sbm.extraction_loss(truth, sbm.race(graph, 1, trim="paper", rng=0).labels) > 0.05


def test_single_edge_does_not_determine_label():
    graph, truth = sbm.sample([20, 30], (0.7, 0), rng=0)
    dense = graph.toarray()
    dense[0, -1] = 1
    assert (sbm.racen(dense, 1, rng=0).labels == truth).all()
    assert sbm.racen(dense, 1, floor=0, rng=0).labels[-1] == 0


@pytest.mark.parametrize("init", ["esc", "init"])
@pytest.mark.parametrize("method", METHODS)
def test_two_disjoint_cliques_get_same_labels_from_every_seed(method, init):
    graph, _ = sbm.sample([10, 10, 5], (1, 0))
    for seed in range(5):
        assert method(graph, 2, init, rng=seed).labels.tolist() == [0] * 10 + [1] * 10 + [-1] * 5


@pytest.mark.parametrize("init", STARTS)
@pytest.mark.parametrize("method", METHODS)
def test_graph_without_edges_is_all_background(method, init):
    assert method(np.zeros((30, 30)), 2, init, rng=0).labels.tolist() == [-1] * 30


@pytest.mark.parametrize("graph", [nx.path_graph(2), nx.path_graph(3000)], ids=len)
def test_one_edge_and_long_path_get_labels(graph):
    fit = sbm.race(graph, 2, rng=0)
    assert len(fit.labels) == len(graph)
    assert np.isfinite(fit.edge_probabilities).all()


@settings(max_examples=60)
@given(
    sbm.strategies.graphs(min_nodes=4),
    st.sampled_from(METHODS),
    st.integers(1, 3),
    st.sampled_from(STARTS),
    st.sampled_from([0, 0.5]),
)
def test_labels_are_valid_and_reproducible(graph, method, count, init, floor):
    before = graph.copy()
    fit, again = (method(graph, count, init, floor=floor, rng=7) for _ in range(2))
    assert set(fit.labels) <= set(range(-1, count))
    assert (fit.labels == again.labels).all()
    assert ((fit.edge_probabilities >= 0) & (fit.edge_probabilities <= 1)).all()
    assert (graph != before).nnz == 0


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ({"n_communities": 0}, "n_communities"),
        ({"n_communities": 7}, "n_communities"),
        ({"init": "louvain"}, "init"),
        ({"init": np.zeros(6)}, "init"),
        ({"init": lambda *_: [0, 0]}, "one label for each"),
        ({"init": lambda graph, *_: np.ones(graph.shape[0])}, "largest label"),
        ({"init": "degree", "trim": 3}, "trim"),
        ({"trim": "twice"}, "trim"),
        ({"trim": math.nan}, "trim"),
        ({"known": 0.5}, "known"),
        ({"known": (0.1, 0.5)}, "known q"),
        ({"floor": -1}, "floor"),
        ({"rng": "seed"}, "rng"),
    ],
)
def test_invalid_argument_raises_input_error(method, arguments, named):
    with pytest.raises(InputError, match=named):
        method(nx.cycle_graph(6), **{"n_communities": 1, **arguments})


def test_racen_rejects_graph_above_node_limit():
    with pytest.raises(InputError, match="50,000"):
        sbm.racen(sbm.sample([1, 50_000], (0, 0))[0], 1)
