"""Random graphs and tables in each layout read back unchanged, or an option is requested."""

import csv
import re

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ratecheck import InputError, io

NAMES = ["007", "7", "1.0", "-3", "0x1F", "#tag", "%x", "#7", "NA", "José", "漢", "Mary Ann"]
NAMES += ["a,b", "a;b", "O'Neil", 'say "hi"', "=1+1", "9007199254740993", "two\nlines", "end"]


def write_rows(path, rows, delimiter):
    with path.open("w", newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows(rows)


def write_graph(path, graph, layout, delimiter):
    edges = list(graph.edges(data="weight"))
    match layout:
        case "pairs":
            write_rows(path, graph.edges, delimiter)
        case "triples":
            write_rows(path, edges, delimiter)
        case "header":
            write_rows(path, [("Source", "Target", "Weight"), *edges], delimiter)
        case "time first":
            rows = [(1990 + index, u, v) for index, (u, v, _) in enumerate(edges)]
            write_rows(path, [("year", "from", "to"), *rows], delimiter)
        case "named matrix":
            nx.to_pandas_adjacency(graph).to_csv(path, sep=delimiter.replace(" ", ","))
        case "gml" | "graphml":
            getattr(nx, f"write_{layout}")(graph, path)


@pytest.mark.parametrize(
    "layout", ["pairs", "triples", "header", "time first", "named matrix", "gml", "graphml"]
)
@settings(max_examples=15, derandomize=True)
@given(
    names=st.lists(st.sampled_from(NAMES), min_size=5, max_size=9, unique=True),
    seed=st.integers(0, 999),
    delimiter=st.sampled_from(",;\t "),
)
def test_graph_round_trips(write_file, layout, names, seed, delimiter):
    graph = nx.compose(nx.gnp_random_graph(len(names), 0.4, seed), nx.cycle_graph(len(names)))
    graph = nx.relabel_nodes(graph, dict(enumerate(names)))
    nx.set_edge_attributes(graph, {e: 0.5 + i for i, e in enumerate(graph.edges)}, "weight")
    write_graph(path := write_file(""), graph, layout, delimiter)
    try:
        actual = io.read_graph(path)
    except InputError as error:
        if not re.search("--comments|--no-header", str(error)):
            raise
        header = False if layout in ("pairs", "triples") else None
        actual = io.read_graph(path, dialect=io.Dialect(comments="", header=header))
    assert sorted(actual.nodes) == sorted(names)
    expected = nx.to_numpy_array(graph, actual.nodes, weight=None)
    assert np.array_equal(actual.adjacency.toarray(), expected)


@settings(max_examples=60, derandomize=True)
@given(
    ids=st.lists(st.sampled_from(NAMES), min_size=4, max_size=12),
    names=st.lists(st.sampled_from(NAMES[5:7] + NAMES[9:17]), min_size=2, max_size=2, unique=True),
    seed=st.integers(0, 999),
    layout=st.sampled_from([",.", ";,", ";.", "\t.", "\t,", "|.", " .", "parquet"]),
    order=st.permutations(range(4)),
)
def test_table_round_trips(write_file, ids, names, seed, layout, order):
    X = np.random.default_rng(seed).normal(size=(len(ids), 2)) * 1000
    labels = ["#no", "yes, é"] * len(ids)
    frame = pd.DataFrame(X, columns=names).assign(key=ids, y=labels[: len(ids)]).iloc[:, order]
    if layout == "parquet":
        frame.to_parquet(path := write_file(""))
    else:
        frame.to_csv(path := write_file(""), sep=layout[0], decimal=layout[1], index=False)
    batches = list(io.open_table(path, label="y", id="key", features=names))
    assert np.array_equal(np.vstack([batch.X for batch in batches]), X)
    assert [key for batch in batches for key in batch.ids] == ids
    assert [label for batch in batches for label in batch.y] == list(frame.y)
