import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from ratecheck import InputError, sbm
from ratecheck.sbm._sample import _draw_graph

SIZES = st.lists(st.integers(0, 12), min_size=1, max_size=4).filter(sum)


def get_group_indices(sizes):
    return np.repeat(np.arange(len(sizes)), sizes)


@given(SIZES, st.floats(0, 1), st.floats(0, 1), st.integers(0, 2**32))
def test_sample_is_simple_graph_with_sorted_rows(sizes, p, q, seed):
    graph, labels = sbm.sample(sizes, (p, q), rng=seed)
    dense = graph.toarray()
    assert (dense == dense.T).all()
    assert not dense.diagonal().any()
    assert graph.indices.tolist() == dense.nonzero()[1].tolist()
    assert labels.tolist() == [-1 if k == len(sizes) - 1 else k for k in get_group_indices(sizes)]


@given(SIZES, st.data())
def test_certain_and_impossible_blocks_are_full_and_empty(sizes, data):
    cells = data.draw(st.lists(st.booleans(), min_size=len(sizes) ** 2, max_size=len(sizes) ** 2))
    upper = np.triu(np.reshape(cells, (len(sizes), -1)))
    matrix, groups = upper | upper.T, get_group_indices(sizes)
    expected = matrix[groups][:, groups] & ~np.eye(len(groups), dtype=bool)
    assert (sbm.sample(sizes, matrix, rng=0)[0].toarray() == expected).all()


def test_four_node_graph_frequencies_match_probabilities():
    matrix, groups, rng = np.array([[0.7, 0.3], [0.3, 0.5]]), [0, 0, 1, 1], np.random.default_rng(0)
    pairs, draws = np.triu_indices(4, 1), 6000
    chances = matrix[groups][:, groups][pairs]
    codes = [
        int(sbm.sample([2, 2], matrix, rng=rng)[0].toarray()[pairs] @ 2 ** np.arange(6))
        for _ in range(draws)
    ]
    edges = np.arange(64)[:, None] >> np.arange(6) & 1
    expected = draws * np.where(edges, chances, 1 - chances).prod(axis=1)
    assert stats.chisquare(np.bincount(codes, minlength=64), expected).pvalue > 1e-6


def test_block_above_two_billion_pairs_is_sampled_without_dense_matrix():
    sbm.sample([2, 2], (1, 0))
    tracemalloc.start()
    graph, _ = sbm.sample([100_000, 100_000], [[4e-5, 0], [0, 4e-5]], rng=0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert abs(graph.nnz / 2 - 399_996) < 5 * 632
    assert graph[:100_000, 100_000:].nnz == 0
    assert peak < 30e6


def test_graph_is_independent_of_initial_capacity():
    model = np.array([4, 5]), np.full((2, 2), 0.5)
    small, large = (_draw_graph(*model, np.random.default_rng(0), size) for size in (1, 36))
    assert small.nnz > 4
    assert (small != large).nnz == 0


def test_tiny_probability_gives_no_edge():
    assert sbm.sample([1000, 1000], (1e-300, 5e-324), rng=0)[0].nnz == 0


def test_seed_is_reproducible_and_generator_advances():
    def sample_edges(rng):
        return sbm.sample([20, 20], (0.5, 0.1), rng=rng)[0].indices.tolist()

    rng = np.random.default_rng(3)
    assert sample_edges(3) == sample_edges(3) == sample_edges(rng) != sample_edges(rng)


@pytest.mark.parametrize(
    ("sizes", "probabilities", "named"),
    [
        (10, (0.5, 0.1), "sizes"),
        ([], (0.5, 0.1), "sizes"),
        ([0, 0], (0.5, 0.1), "sizes"),
        ([5, -1], (0.5, 0.1), "sizes"),
        ([5, 2.5], (0.5, 0.1), "sizes"),
        ([1] * 5001, (0.5, 0.1), "groups"),
        ([5, 5], (1.5, 0.1), "1.5"),
        ([5, 5], (np.nan, 0.1), "nan"),
        ([5, 5], "dense", "probabilities"),
        ([5, 5, 5], np.eye(2), "3 x 3"),
        ([5, 5], [[0.5, 0.1], [0.2, 0.5]], "transpose"),
        ([10**6, 10**6], (0.5, 0.1), "limit"),
    ],
)
def test_invalid_model_raises_input_error(sizes, probabilities, named):
    with pytest.raises(InputError, match=named):
        sbm.sample(sizes, probabilities)
