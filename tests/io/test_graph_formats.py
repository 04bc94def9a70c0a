import contextlib
import gzip
import sys
import tracemalloc

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from scipy.io import mmwrite

from ratecheck import io
from ratecheck.errors import InputError

BANNER = "%%MatrixMarket matrix coordinate pattern general\n"
GML = """graph [ directed 1
  node [ id 1 ] node [ id 2 ] node [ id 3 ] node [ id 4 ]
  edge [ source 1 target 2 ] edge [ source 1 target 2 ]
  edge [ source 2 target 1 ] edge [ source 3 target 3 ]
]"""
PAJEK = '% dolphins\r\n*vertices 3\r\n1 "007"\r\n2 "7"\r\n3 "é"\r\n\r\n*arcs\r\n*edges\r\n1 2\r\n'

WRITERS = {
    "g.gml": nx.write_gml,
    "g.gml.gz": nx.write_gml,
    "g.graphml": nx.write_graphml,
    "g.net": nx.write_pajek,
    "igraph.gml": lambda graph, path: igraph.Graph(len(graph), graph.edges).write_gml(str(path)),
    "g.mtx": lambda graph, path: mmwrite(path, nx.to_scipy_sparse_array(graph)),
    "dense.mtx": lambda graph, path: mmwrite(path, nx.to_numpy_array(graph)),
    "g.npz": lambda graph, path: sparse.save_npz(path, nx.to_scipy_sparse_array(graph)),
    "dense.npz": lambda graph, path: np.savez(path, nx.to_numpy_array(graph)),
    "g.npy": lambda graph, path: np.save(path, nx.to_numpy_array(graph, dtype=bool)),
    "g.txt": lambda graph, path: np.savetxt(path, nx.to_numpy_array(graph)),
    "g.csv": lambda graph, path: nx.to_pandas_adjacency(graph, dtype=int).to_csv(path),
    "bare.csv": lambda graph, path: nx.to_pandas_adjacency(graph).to_csv(path, index=False),
}


@pytest.mark.parametrize("name", WRITERS)
@settings(max_examples=10)
@given(n=st.integers(4, 14), density=st.floats(0, 1), directed=st.booleans())
def test_graphs_written_by_other_libraries_round_trip(write_file, name, n, density, directed):
    graph, path = nx.gnp_random_graph(n, density, seed=n, directed=directed), write_file("", name)
    WRITERS[name](graph, path)
    read, first = io.read_graph(path), int(name.endswith(".mtx"))
    assert read.nodes == [str(node + first) for node in graph]
    assert np.array_equal(read.adjacency.toarray(), nx.to_numpy_array(graph.to_undirected()))


@pytest.mark.parametrize("writer", [nx.write_gml, nx.write_graphml])
def test_node_names_are_preserved(write_file, writer):
    names = ["007", "7", "1.10", "1.1", "José", "A & B", "&amp;", 'say "hi"', "<b>", " a ", "漢"]
    writer(nx.path_graph(names), path := write_file(""))
    assert io.read_graph(path).nodes == names


def test_matrix_header_gives_node_names(write_file):
    frame = pd.DataFrame(1 - np.eye(3, dtype=int), ["a b", "007", "c"], ["a b", "007", "c"])
    graph = io.read_graph(write_file(frame.to_csv()))
    assert (graph.nodes, graph.n_edges) == (["a b", "007", "c"], 3)


def test_duplicates_loops_and_isolated_nodes_are_counted(write_file):
    graph = io.read_graph(write_file(GML))
    assert (graph.nodes, graph.n_edges) == (list("1234"), 1)
    assert (graph.duplicates, graph.reciprocal, graph.loops) == (1, 1, 1)


@pytest.mark.parametrize(
    ("content", "nodes"),
    [
        (PAJEK, ["007", "7", "é"]),
        (PAJEK.encode("cp1252"), ["007", "7", "é"]),
        ("*Vertices 3\n*Edges\n1 2\n", ["1", "2", "3"]),
        (
            "graph [ node [ id 1 label 007 ] node [ id 2 label 7 ] edge [ source 1 target 2 ] ]",
            ["007", "7"],
        ),
        (
            'graph [ node [ id 5 label "a" ] node [ id 6 label "a" ] edge [ source 5 target 6 ] ]',
            ["5", "6"],
        ),
        (BANNER[1:] + "3 3 1\n1 2\n", ["1", "2", "3"]),
        (BANNER.replace("pattern", "real") + "3 3 2\n1 2 0.5\n1 3 0\n", ["1", "2", "3"]),
        (gzip.compress(f"{BANNER}3 3 1\n1 2\n".encode("utf-8-sig"), mtime=0), ["1", "2", "3"]),
    ],
)
def test_nonstandard_single_edge_file_is_read(write_file, content, nodes):
    graph = io.read_graph(write_file(content))
    assert (graph.nodes, graph.n_edges, graph.adjacency[0, 1]) == (nodes, 1, 1)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (BANNER + "3 4 1\n1 2\n", "must be square"),
        (BANNER + "3 3 2\n1 2\n", "Matrix Market.*Truncated"),
        (BANNER + "3 3 1\n1 4\n", "Line 3"),
        (BANNER.replace("pattern", "real") + "3 3 1\n1 2 nan\n", "row 1, column 2"),
        (GML[:-20], "GML.*unexpected end of file"),
        ("graph [ ]", "no nodes"),
        ("<graphml><graph></graph><graph></graph></graphml>", "several graphs"),
        ("*Vertices 2\n*Edges\n1 3\n", "Pajek"),
        (b"PK\x03\x04 cut short", "NumPy"),
    ],
)
def test_corrupt_file_raises_input_error(write_file, content, message):
    with pytest.raises(InputError, match=f"file.txt.*{message}"):
        io.read_graph(write_file(content))


@given(
    content=st.sampled_from([GML, PAJEK, BANNER + "3 3 2\n1 2\n2 3\n", "a,b\n1,2\n"]),
    data=st.data(),
)
@settings(max_examples=300)
def test_mutated_file_gives_simple_graph_or_input_error(write_file, content, data):
    at, length = data.draw(st.integers(0, len(content))), data.draw(st.integers(0, 20))
    corrupted = (
        content[:at] + data.draw(st.text('09-. \n"[]%*,x', max_size=4)) + content[at + length :]
    )
    with contextlib.suppress(InputError):
        matrix = io.read_graph(write_file(corrupted)).adjacency
        assert (matrix != matrix.T).nnz == matrix.diagonal().sum() == 0


def test_pickled_array_is_rejected(tmp_path):
    np.savez(tmp_path / "g.npz", np.array([[{}, 1], [1, 0]], dtype=object))
    with pytest.raises(InputError, match="pickle"):
        io.read_graph(tmp_path / "g.npz")


@pytest.mark.parametrize(
    "content",
    ["*Vertices 1000000000", BANNER + f"{10**9} {10**9} 0", BANNER + f"9 9 {10**9}", None],
)
def test_oversized_declaration_is_rejected_before_allocation(write_file, content):
    path = write_file(content or "", "huge.txt" if content else "huge.npz")
    if content is None:
        sparse.save_npz(path, sparse.coo_array((10**9, 10**9)))
    tracemalloc.start()
    with pytest.raises(InputError, match="declares 1,000,000,000"):
        io.read_graph(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 50e6


def test_large_node_id_does_not_set_node_count(write_file):
    assert io.read_graph(write_file("0 1000000000000\n")).nodes == ["0", "1000000000000"]


def test_missing_igraph_error_names_extra(write_file, monkeypatch):
    monkeypatch.setitem(sys.modules, "igraph", None)
    with pytest.raises(InputError, match=r"ratecheck\[graphs\]"):
        io.read_graph(write_file(GML))
