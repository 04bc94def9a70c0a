import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.metrics import silhouette_score

from ratecheck import sbm
from ratecheck.sbm._deletion import compute_leave_one_out_eigenpairs
from ratecheck.sbm._eigen import compute_leading_eigenpairs
from ratecheck.sbm._initialisers import _compute_silhouette
from ratecheck.sbm._kmeans import kmeans


def sort_by_magnitude(matrix, count):
    values, vectors = np.linalg.eigh(matrix)
    leading = np.argsort(-abs(values))[:count]
    return values[leading], vectors.T[leading]


def compute_cost(points, labels):
    return sum(((points[labels == k] - points[labels == k].mean(0)) ** 2).sum() for k in {*labels})


@given(sbm.strategies.graphs(min_nodes=3, max_nodes=90), st.integers(1, 3))
def test_eigenpairs_match_dense_solver(graph, count):
    values, vectors = compute_leading_eigenpairs(graph, count, np.random.default_rng(0))
    expected, _ = sort_by_magnitude(graph.toarray(), count)
    slack = 1e-3 * max(1, abs(expected[0]))
    assert abs(values) == pytest.approx(abs(expected), abs=slack)
    assert vectors @ graph == pytest.approx(values[:, None] * vectors, abs=slack)
    assert vectors @ vectors.T == pytest.approx(np.eye(count), abs=1e-4)


def test_scaling_and_centring_are_applied():
    rng = np.random.default_rng(0)
    graph, _ = sbm.sample([60, 60, 80], (0.4, 0.05), rng=rng)
    scale, centre = rng.uniform(0.5, 1, 200), rng.uniform(0, 0.5, 200)
    matrix = scale[:, None] * graph.toarray() * scale - np.outer(centre, centre)
    values, _ = compute_leading_eigenpairs(graph, 2, rng, by="value", scale=scale, centre=centre)
    assert values == pytest.approx(np.linalg.eigvalsh(matrix)[:-3:-1], rel=1e-4)


@pytest.mark.parametrize("isolated", [5, 500])
def test_repeated_eigenvalue_is_found_twice(isolated):
    graph, _ = sbm.sample([10, 10, isolated], (1, 0))
    assert compute_leading_eigenpairs(graph, 2, np.random.default_rng(0))[0] == pytest.approx(
        [9, 9]
    )


def test_solver_converges_on_close_eigenvalues_of_long_path():
    path = sparse.diags_array([np.ones(2999)] * 2, offsets=[-1, 1], format="csr")
    values, _ = compute_leading_eigenpairs(path, 2, np.random.default_rng(0), by="value")
    assert values == pytest.approx([1.9999989041, 1.9999956164], abs=2e-4)


@pytest.mark.parametrize("count", [1, 2])
def test_leave_one_out_eigenpairs_match_subgraph(count):
    graph, _ = sbm.sample([30, 25, 35], (0.7, 0.1), rng=0)
    found = compute_leave_one_out_eigenpairs(
        graph, count, np.ones(90, bool), np.random.default_rng(0)
    )
    for node, (values, vectors) in enumerate(found):
        others = np.delete(np.arange(90), node)
        expected, directions = sort_by_magnitude(graph.toarray()[others][:, others], count)
        order = np.argsort(-abs(values))
        assert values[order] == pytest.approx(expected, rel=1e-5)
        assert abs(vectors[order][:, others]) == pytest.approx(abs(directions), abs=1e-4)


@given(st.lists(st.integers(-20, 20), min_size=2, max_size=8))
def test_one_dimensional_two_means_finds_optimal_split(values):
    points = np.array(values, float)[:, None]
    splits = itertools.product([0, 1], repeat=len(points))
    best = min(compute_cost(points, np.array(split)) for split in splits)
    assert compute_cost(points, kmeans(points, 2, np.random.default_rng(0))) == pytest.approx(best)


@pytest.mark.parametrize("sizes", [(40, 60, 200), (50, 400, 20_000)])
def test_kmeans_cost_matches_scikit_learn(sizes):
    rng = np.random.default_rng(0)
    points = np.repeat([[30, 0], [0, 12], [0, 0]], sizes, axis=0) + rng.normal(size=(sum(sizes), 2))
    theirs = KMeans(3, n_init=5, random_state=0).fit(points).inertia_
    assert compute_cost(points, kmeans(points, 3, rng)) <= 1.001 * theirs


@given(st.lists(st.integers(0, 15), min_size=4).filter(lambda x: min(x) < 5 <= max(x)))
def test_silhouette_matches_scikit_learn(values):
    degrees = np.array(values)
    clusters = np.digitize(degrees, [5, 10])
    expected = silhouette_score(degrees[:, None], clusters)
    assert _compute_silhouette(degrees, clusters) == pytest.approx(expected)
