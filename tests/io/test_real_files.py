"""Published data sets, as they circulate, against their published counts."""

from collections import Counter

import numpy as np
import pytest
from scipy.sparse.csgraph import connected_components

from ratecheck import io
from ratecheck.errors import InputError


@pytest.mark.parametrize(
    ("name", "nodes", "edges", "largest_component"),
    [
        ("polblogs.gml", 1490, 16715, 1222),
        ("polbooks.gml", 105, 441, 105),
        ("football.gml", 115, 613, 115),
        ("karate.gml", 34, 78, 34),
        ("email-Eu-core.txt", 1005, 16064, 986),
        ("dolphins.net", 62, 159, 62),
        ("dolphins.mtx", 62, 159, 62),
        ("political-books-network.graphml", 105, 441, 105),
        ("political-books-edges.csv", 105, 441, 105),
        ("out.ucidata-zachary", 34, 78, 34),
    ],
)
def test_real_graphs_have_expected_counts(shared_data, name, nodes, edges, largest_component):
    graph = io.read_graph(shared_data / name)
    assert (len(set(graph.nodes)), graph.n_edges, graph.notes) == (nodes, edges, ())
    assert np.bincount(connected_components(graph.adjacency)[1]).max() == largest_component


def test_real_graph_counts_sum_to_arc_count(shared_data):
    blogs = io.read_graph(shared_data / "polblogs.gml")
    assert (blogs.duplicates, blogs.loops, blogs.reciprocal) == (65, 3, 19090 - 16715 - 65 - 3)
    assert sum(name.endswith(" ") for name in blogs.nodes) == 2
    assert not any("&#38;" in name for name in blogs.nodes)
    email = io.read_graph(shared_data / "email-Eu-core.txt")
    assert (email.loops, email.reciprocal) == (642, 25571 - 16064 - 642)


def test_real_node_lists_are_parsed(shared_data):
    departments = io.open_table(shared_data / "email-Eu-core-department-labels.txt", ignore=1)
    X = np.vstack([batch.X for batch in departments])
    assert (len(X), len(np.unique(X))) == (1005, 42)
    books = io.open_table(shared_data / "political-books-nodes.csv", features=["Id"])
    assert sum(len(batch.X) for batch in books) == 105
    with pytest.raises(InputError, match="--columns"):
        io.read_graph(books.path)


@pytest.mark.parametrize(
    ("name", "options", "features", "classes"),
    [
        ("spambase.data", {}, 57, {"0": 2788, "1": 1813}),
        ("banknote_authentication.csv", {}, 4, {"0": 762, "1": 610}),
        ("wdbc.csv", {"label": "diagnosis"}, 30, {"B": 357, "M": 212}),
        ("ionosphere.csv", {}, 34, {"g": 225, "b": 126}),
        ("breast-cancer-wisconsin.data", {"ignore": [1, 7]}, 8, {"2": 458, "4": 241}),
        ("winequality-red.csv", {"threshold": 6}, 11, {"<6": 744, ">=6": 855}),
        ("winequality-red.decimal-comma.csv", {"threshold": 6}, 11, {"<6": 744, ">=6": 855}),
    ],
)
def test_real_tables_have_expected_counts(shared_data, name, options, features, classes):
    table = io.open_table(shared_data / name, **{"label": -1} | options)
    assert len(table.features) == features
    assert Counter(label for batch in table for label in batch.y) == classes


def test_incomplete_rows_are_rejected_or_counted(shared_data):
    path = shared_data / "breast-cancer-wisconsin.data"
    with pytest.raises(InputError, match="row 24, column 7: the value is missing"):
        list(io.open_table(path, label=-1, ignore=1))
    (batch,) = io.open_table(path, label=-1, ignore=1, drop_incomplete=True)
    assert (batch.X.shape, batch.dropped) == ((683, 9), 16)
