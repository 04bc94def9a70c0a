import math

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import optimize, sparse
from sklearn.metrics import adjusted_rand_score

from benchmarks._networks import read_real_networks, sample_lfr, sample_power_law, score_leiden
from ratecheck import io, sbm
from ratecheck.sbm._adjacency import as_adjacency
from ratecheck.sbm._core_sample import sample_core
from ratecheck.sbm._corrected_evidence import score_linkage, score_merges
from ratecheck.sbm._corrected_model import (
    Partition,
    compute_posteriors,
    extend_partition,
    refine_partition,
)
from ratecheck.sbm._degrees import estimate_log_graph_count


@pytest.mark.parametrize("exponent", [2.1, 2.5, 3])
@pytest.mark.parametrize("n", [500, 2000, 20_000])
def test_power_law_configuration_model_has_no_community(n, exponent):
    rng = np.random.default_rng(0)
    for min_degree in 1, 2, 5:
        found = sbm.extract(sample_power_law(n, exponent, min_degree, rng)[0], rng=rng)
        assert (found.model, found.n_communities) == ("degree-corrected", 0)


@pytest.mark.parametrize(
    "graph",
    [
        pytest.param(nx.barabasi_albert_graph(500, 3, seed=0), id="preferential attachment"),
        pytest.param(nx.expected_degree_graph([4] * 800 + [30] * 200, seed=0), id="two degrees"),
        pytest.param(nx.random_regular_graph(3, 500, seed=0), id="regular"),
    ],
)
def test_degree_sequence_alone_is_no_community(graph):
    assert sbm.extract(graph, rng=0).n_communities == 0


def test_preferential_attachment_file_has_no_community(shared_data):
    graph = io.read_graph(shared_data.parent / "cases" / "inputs" / "preferential_attachment.txt")
    assert sbm.extract(graph, rng=0).n_communities == 0


@pytest.mark.parametrize(
    ("sizes", "p", "q"),
    [
        ([800, 200], 0.0085, 0.00017),
        ([400, 200, 100, 50, 25, 200], 0.3, 0.02),
        ([1000, 600, 300, 150, 80, 2000], 0.2, 0.002),
        ([3000, 2000, 1200, 600, 300, 5000], 0.02, 0.0003),
    ],
)
def test_paper_model_is_selected_on_its_own_graphs(sizes, p, q):
    assert sbm.extract(sbm.sample(sizes, (p, q), rng=0)[0], rng=0).model == "paper"


@pytest.mark.parametrize("n", [1000, 30_000])
@pytest.mark.parametrize("n_communities", [None, 4])
def test_groups_with_power_law_degrees_are_recovered(n, n_communities):
    graph, groups = sample_power_law(n, 2.5, 6, np.random.default_rng(0), group_count=4, mixing=0.2)
    found = sbm.extract(graph, n_communities, rng=0)
    assert (found.model, found.n_communities) == ("degree-corrected", 4)
    assert sbm.clustering_loss(groups, found.labels) < 0.03
    members = found.labels == 0
    density = graph[members][:, members].nnz / (members.sum() * (members.sum() - 1))
    assert found.edge_probabilities[0, 0] == pytest.approx(density)


@pytest.mark.parametrize("n_communities", [None, 1])
def test_community_on_power_law_background_is_extracted(n_communities):
    background, _ = sample_power_law(2000, 2.5, 3, np.random.default_rng(0))
    community, labels = sbm.sample([100, 1900], (0.2, 0), rng=0)
    found = sbm.extract(background + community, n_communities, rng=0)
    assert (found.model, found.n_communities) == ("degree-corrected", 1)
    assert np.mean(found.labels != labels) < 0.01


@pytest.mark.parametrize("mixing", [0.1, 0.3])
def test_lfr_communities_are_recovered(mixing):
    graph, groups = sample_lfr(1000, mixing, seed=1)
    assert adjusted_rand_score(groups, sbm.extract(graph, rng=0).labels) > 0.85


def test_mean_rand_index_on_real_networks_is_at_least_leidens(shared_data):
    scores, baselines = {}, []
    for name, graph, groups in read_real_networks(shared_data):
        is_connected = np.diff(graph.indptr) > 0
        labels = sbm.extract(graph, rng=0).labels
        assert (labels[~is_connected] == -1).all()
        scores[name] = adjusted_rand_score(groups[is_connected], labels[is_connected])
        baselines.append(score_leiden(graph, groups, seed=0))
        if name in {"polblogs", "polbooks", "karate"}:
            labels = sbm.extract(graph, 2, rng=0).labels
            assert adjusted_rand_score(groups[is_connected], labels[is_connected]) > 0.6
        if name == "football":
            assert sbm.nmi(groups, labels) > 0.9
    assert np.mean(list(scores.values())) >= np.mean(baselines), scores


def test_likelihood_ratio_matches_numerical_optimisation():
    graph = as_adjacency(nx.karate_club_graph())
    labels = np.digitize(np.arange(34), [8, 22])
    degrees, (rows, columns) = np.diff(graph.indptr), np.triu_indices(34, 1)
    edges = graph.toarray()[rows, columns]

    def compute_loss(parameters, labels):
        theta = degrees * np.exp(parameters[labels])
        ratios = np.exp(parameters[-1] * (labels[rows] == labels[columns]))
        means = theta[rows] * theta[columns] * ratios
        return means.sum() - edges @ np.log(means)

    null, fitted = (
        optimize.minimize(compute_loss, np.full(4, -2.0), (each,)) for each in (0 * labels, labels)
    )
    _, ratio, log_likelihood = Partition.from_labels(graph, labels).parameters
    # The half edge added to each rate moves the fit slightly off the maximum.
    assert log_likelihood == pytest.approx(null.fun - fitted.fun, abs=0.02)
    assert ratio == pytest.approx(math.exp(fitted.x[-1]), rel=0.02)


@pytest.mark.parametrize(
    ("degree", "n", "expected", "tolerance"),
    # Perfect matchings, and labelled 2-regular and 3-regular graphs (OEIS A001205 and A002829).
    [(1, 10, 945, 1e-9), (2, 12, 34_944_085, 0.1), (3, 10, 11_180_820, 0.5)],
)
def test_graph_count_approximates_known_counts(degree, n, expected, tolerance):
    estimate = estimate_log_graph_count(np.array([float(degree)]), np.array([float(n)]))
    assert estimate == pytest.approx(math.log(expected), abs=tolerance)


@settings(max_examples=40)
@given(
    n=st.integers(5, 300),
    group_count=st.integers(1, 6),
    mixing=st.sampled_from([0, 0.1, 0.5]),
    min_degree=st.integers(1, 4),
    n_communities=st.none() | st.integers(0, 5),
    max_communities=st.sampled_from([1, 2, 50]),
)
def test_result_is_consistent_on_power_law_graphs(
    n, group_count, mixing, min_degree, n_communities, max_communities
):
    rng = np.random.default_rng(n)
    graph, _ = sample_power_law(n, 2.2, min_degree, rng, group_count=group_count, mixing=mixing)
    graph = sparse.block_diag([graph, np.zeros((2, 2))])
    with np.errstate(divide="raise", invalid="raise"):
        found = sbm.extract(graph, n_communities, max_communities=max_communities, rng=0)
    assert found.n_communities <= (max_communities if n_communities is None else n_communities)
    assert found.probabilities.shape == (n + 2, found.n_communities + 1)
    assert found.probabilities.sum(axis=1) == pytest.approx(1)
    chosen = found.probabilities[np.arange(n + 2), found.labels]
    assert (chosen == found.probabilities.max(axis=1)).all()
    sizes = np.bincount(found.labels + 1, minlength=found.n_communities + 1)[1:]
    assert sizes.all()
    assert (np.diff(sizes) <= 0).all()
    assert math.isfinite(found.log_bayes_factor)


@settings(max_examples=30, deadline=None, derandomize=True)
@given(seed=st.integers(0, 2**32), group_count=st.integers(4, 40))
def test_incremental_statistics_equal_recount(seed, group_count):
    rng = np.random.default_rng(seed)
    graph, groups = sample_power_law(300, 2.5, 3, rng, group_count=4, mixing=0.2)
    labels = np.where(rng.random(300) < 0.3, rng.integers(group_count, size=300), groups)
    initial = Partition.from_labels(graph, labels)
    refined = refine_partition(graph, initial, 0)
    assert refined.log_bayes_factor > initial.log_bayes_factor
    merged = refined.contract_groups().merge_best_pair(score_merges).expand_groups(refined.labels)
    for partition in refined, merged:
        membership = (partition.labels[:, None] == np.arange(partition.group_count)).astype(float)
        np.testing.assert_array_equal(partition.sizes, membership.sum(axis=0))
        np.testing.assert_array_equal(partition.endpoints, membership.T @ graph @ membership)
        np.testing.assert_array_equal(
            partition.squared_degrees, graph.sum(axis=1) ** 2 @ membership
        )


@pytest.mark.parametrize("seed", range(3))
def test_refinement_skips_no_node_with_more_probable_label(seed):
    rng = np.random.default_rng(seed)
    graph, groups = sample_power_law(1000, 3, 8, rng, group_count=4, mixing=0.1)
    labels = np.where(rng.random(1000) < 0.7, rng.integers(4, size=1000), groups)
    refined = refine_partition(graph, Partition.from_labels(graph, labels), 0)
    recounted = Partition.from_labels(graph, refined.labels)
    expected, modes, _ = compute_posteriors(graph, recounted)
    np.testing.assert_array_equal(modes, refined.labels)
    np.testing.assert_allclose(compute_posteriors(graph, refined)[0], expected, atol=1e-12)


@settings(max_examples=20, deadline=None, derandomize=True)
@given(seed=st.integers(0, 2**32), background=st.integers(-1, 3), min_degree=st.integers(1, 6))
def test_extension_and_posterior_statistics_equal_recount(seed, background, min_degree):
    rng = np.random.default_rng(seed)
    graph, groups = sample_power_law(400, 2.5, min_degree, rng, group_count=4, mixing=0.2)
    is_sampled = rng.random(400) < 0.5
    sampled = Partition.from_labels(graph[is_sampled][:, is_sampled], groups[is_sampled])
    extended = extend_partition(graph, is_sampled, sampled)
    np.testing.assert_array_equal(extended.labels >= 0, graph.sum(axis=1) > 0)
    membership = (extended.labels[:, None] == np.arange(4)).astype(float)
    np.testing.assert_array_equal(extended.endpoints, membership.T @ graph @ membership)

    posteriors, modes, blocks = compute_posteriors(graph, extended, background)
    np.testing.assert_array_equal(posteriors[np.arange(400), modes], posteriors.max(axis=1))
    membership = np.eye(5)[modes]
    np.testing.assert_array_equal(blocks.edges * (1 + np.eye(5)), membership.T @ graph @ membership)


def test_large_graph_keeps_community_that_has_no_node_in_core():
    rng = np.random.default_rng(0)
    graph, groups = sample_power_law(40_000, 2.5, 7, rng, group_count=4, mixing=0.2)
    community = as_adjacency(nx.random_regular_graph(8, 1000, seed=0))
    bridges = sparse.eye_array(40_000, 1000)
    graph = as_adjacency(sparse.block_array([[graph, bridges], [bridges.T, community]]))
    assert sample_core(graph).mean() < 0.3
    found = sbm.extract(graph, rng=0)
    assert found.n_communities == 5
    assert (found.labels[40_000:] == 4).all()
    assert sbm.clustering_loss(groups, found.labels[:40_000]) < 0.01


def test_fragments_of_large_community_are_merged_before_small_communities():
    rng = np.random.default_rng(0)
    sizes = [1000, *[60] * 8]
    graph, _ = sbm.sample(sizes, np.diag([0.01, *[0.17] * 8]) + 0.002, rng=0)
    groups = np.repeat(np.arange(9), sizes)
    fragments = np.where(groups == 0, 9 + rng.integers(12, size=len(groups)), groups)
    partition = Partition.from_labels(graph, fragments)
    while partition.group_count > 9:
        partition = partition.merge_best_pair(score_linkage)
    assert adjusted_rand_score(groups, partition.labels) == 1
