import igraph
import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import sparse

from ratecheck import sbm
from ratecheck.errors import InputError

squares = st.integers(1, 7).flatmap(lambda n: arrays(int, (n, n), elements=st.integers(0, 2)))


@given(
    weights=squares,
    form=st.sampled_from(
        [
            np.ndarray.tolist,
            np.float16,
            np.bool_,
            sparse.csr_matrix,
            sparse.csc_array,
            sparse.coo_array,
            sparse.lil_array,
            lambda weights: sparse.csr_array(weights > 0),
            lambda weights: nx.from_numpy_array(weights, True, nx.MultiDiGraph),
            igraph.Graph.Adjacency,
        ]
    ),
)
def test_every_input_type_gives_simple_graph(weights, form):
    expected = (weights + weights.T > 0) & ~np.eye(len(weights), dtype=bool)
    adjacency = sbm.as_adjacency(form(weights))
    assert isinstance(adjacency, sparse.csr_array)
    assert adjacency.dtype == np.float64
    assert adjacency.has_canonical_format
    assert adjacency.nnz == expected.sum()
    assert np.array_equal(adjacency.toarray(), expected)


def test_directed_cycle_is_symmetrised():
    assert sbm.as_adjacency(np.roll(np.eye(5), 1, axis=1)).nnz == 10


def test_canonical_matrix_is_not_copied():
    clean = sparse.csr_array(1 - np.eye(4))
    assert np.shares_memory(sbm.as_adjacency(clean).data, clean.data)
    assert np.shares_memory(sbm.as_adjacency(clean, dtype=np.float32).indices, clean.indices)


def test_noncanonical_matrix_is_not_mutated():
    data, indices = [2.0, 0.0, 1.0, 1.0, 1.0], [2, 1, 2, 0, 1]
    untidy = sparse.csr_array((data, indices, [0, 4, 5, 5]), shape=(3, 3))
    assert sbm.as_adjacency(untidy).toarray().tolist() == [[0, 0, 1], [0, 0, 0], [1, 0, 0]]
    assert (untidy.data.tolist(), untidy.indices.tolist()) == (data, indices)


@pytest.mark.parametrize(
    ("graph", "cause"),
    [
        (np.ones((5, 2)), r"shape \(5, 2\)"),
        ([[0, 1], [1]], "different lengths"),
        ([["a", "b"], ["c", "d"]], "entries of type"),
        ([[0, np.nan], [1, 0]], r"nan at \[0, 1\]"),
        ([[0, 1], [-1, 0]], r"-1 at \[1, 0\]"),
        ("karate.gml", "read_graph"),
        (nx.Graph(), "got 0"),
        (sparse.coo_array((10**9, 10**9)), "got 1,000,000,000"),
    ],
)
def test_invalid_graph_raises_input_error(graph, cause):
    with pytest.raises(InputError, match=cause):
        sbm.as_adjacency(graph)


@pytest.mark.parametrize(
    ("sources", "targets", "cause"),
    [([0, 1], [1], "one length"), ([0], [3], "from 0 to 2"), ([0.5], [1], "integers")],
)
def test_invalid_endpoints_are_rejected(sources, targets, cause):
    with pytest.raises(InputError, match=cause):
        sbm.adjacency_from_edges(sources, targets, 3)


@pytest.mark.parametrize("n", [1, 2, 2**15, 2**16 + 1, 2**22, 2**22 + 1])
def test_merge_arcs_matches_set_of_pairs_at_each_key_width(n):
    rng = np.random.default_rng(0)
    nodes = np.append(rng.integers(n, size=30), [0, n - 1])
    sources, targets = rng.choice(nodes, (2, 600))
    arcs = {(u, v) for u, v in zip(sources, targets, strict=True) if u != v}
    reversed_arcs = {(v, u) for u, v in arcs}
    graph, two_way_count = sbm.merge_arcs(sources, targets, n)
    assert list(zip(*graph.tocoo().coords, strict=True)) == sorted(arcs | reversed_arcs)
    assert two_way_count == len(arcs & reversed_arcs) // 2
