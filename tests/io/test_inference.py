"""Files whose first rows suggest a wrong reading give the right data, or name an option."""

import numpy as np
import pandas as pd
import pytest

from ratecheck import InputError, io

NETWORK = '*Vertices 3\n1 "a"\n2 "b"\n3 "c"\n'
PARTITION = "*Partition groups\n*Vertices 3\n1\n1\n2\n\n"
BANNER = "%%MatrixMarket matrix "
PATH_EDGES = [(node, node + 1) for node in range(30)]


def format_rows(rows, delimiter=","):
    return "".join(delimiter.join(map(str, row)) + "\n" for row in rows)


def read_features(path, **options):
    table = io.open_table(path, label="y", **options)
    return dict(zip(table.features, np.vstack([b.X for b in table]).T.tolist(), strict=True))


@pytest.mark.parametrize(
    "content",
    [
        f"{PARTITION}*Network web\n{NETWORK}*Arcs\n1 2\n2 3\n\n*Vector v\n*Vertices 3\n.5\n1\n2\n",
        f"*Network web\n{NETWORK}*Edges\n1 2\n2 3\n{PARTITION}",
        f'{NETWORK}*Arcs :1 "likes"\n1 2\n*Arcs :2 "advises"\n2 3\n',
        f'{NETWORK}*Arcs :1 "likes"\n*Edges :2 "knows"\n*Arcs\n1: 1 2\n2: 2 3\n',
        f'{NETWORK}*Matrix :1 "x"\n0 1 0\n0 0 0\n0 0 0\n*Matrix :2 "y"\n0 0 0\n0 0 1\n0 0 0\n',
        f"{NETWORK}*Edges\n1 2\n1 3 0\n2 3 4\n",
        BANNER + "coordinate integer symmetric\n% note\n3 3 2\n2 1 1\n3 2 0.5\n",
        BANNER + "array real symmetric\n3 3\n0\n1\n0\n0\n1\n0\n",
        "source,target,weight\na,b,1\na,c,0\nb,c,0.5\n",
        "weight;from;to\n1;1;2\n0,0;1;3\n0,5;2;3\n",
        "a b {'weight': 0.5}\na c {'weight': 0.0}\nb c {}\n",
        "0,5,0\n0,0,2\n0,0,0\n",
        "0 1 0\n0.25 0 0.75\n0 1 0\n",
        "source,target,start,end\na,b,1990,1991\nb,c,1991,1992\n",
    ],
)
def test_path_of_three_nodes_is_read(write_file, content):
    adjacency = io.read_graph(write_file(content)).adjacency
    assert adjacency.toarray().tolist() == [[0, 1, 0], [1, 0, 1], [0, 1, 0]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (f"*Network 1\n{NETWORK}*Edges\n1 2\n*Network 2\n{NETWORK}*Edges\n2 3\n", "2 networks"),
        ("graph [ node [ id 1 ] ]\ngraph [ node [ id 2 ] ]\n", "several graphs"),
        (BANNER + "coordinate real general\n2 2 1\n1 2 0,5\n", "character ','"),
        (BANNER + "array real symmetric\n3 3\n0\n1\n0\n0\n", "6 entries"),
        (BANNER + "coordinate real general\n2 2 1\n1 2 -1\n", "negative weight.*--weights"),
        ("p,q,start,end\na,b,1990,1991\nb,c,1991,1992\n", "'start'.*--columns"),
        ("a\tpp\tb\nc\tpp\td\ne\tpd\tf\n", "--columns 1 3"),
        ("time,i,j\n1,1,2\n2,2,3\n", "'time'.*--columns 2 3"),
        (format_rows((1000 + u, u, v) for u, v in PATH_EDGES), "--columns 2 3"),
        (format_rows((u, u % 9 + 1, (u + 4) % 9 + 1) for u in range(1, 10)), "adjacency lists"),
        ("1 2\n2 3 4\n3 4\n", "line 2.*--columns"),
        ("#rust #python\n#python numpy\nnumpy scipy\n", "line 1.*--comments"),
        ("1 2 1\n1 3 0\n2 3 1\n3 4 1\n", "line 2.*--weights"),
        ("1 2 0\n2 3 1\n3 1 4\n", "--format matrix"),
        (format_rows(np.triu(np.arange(36).reshape(6, 6))[:5]), "no square matrix"),
    ],
)
def test_ambiguous_or_invalid_graph_is_rejected(write_file, content, message):
    with pytest.raises(InputError, match=message):
        io.read_graph(write_file(content))


@pytest.mark.parametrize(("rule", "edge_count"), [("positive", 1), ("nonzero", 2), ("ignore", 3)])
@pytest.mark.parametrize(
    "content", ["a b 2\nb c -1\nc a 0\n", NETWORK + "*Edges\n1 2 2\n2 3 -1\n3 1 0\n"]
)
def test_weights_option_selects_edges(write_file, content, rule, edge_count):
    graph = io.read_graph(write_file(content), weights=rule)
    assert (graph.n_nodes, graph.n_edges, graph.loops) == (3, edge_count, 0)
    assert graph.excluded_count == 3 - edge_count


def test_graphml_numeric_names_are_exact(write_file):
    names = ["1234567890123456789", "9007199254740993"]
    nodes = "".join(f'<node id="n{name}"><data key="k">{name}</data></node>' for name in names)
    key = '<key id="k" for="node" attr.name="name" attr.type="long"/>'
    path = write_file(f'<graphml>{key}<graph edgedefault="undirected">{nodes}</graph></graphml>')
    assert io.read_graph(path).nodes == names


def test_utf8_is_read_when_first_accent_follows_detection_window(write_file, monkeypatch):
    monkeypatch.setattr("ratecheck.io._text._ENCODING_EVIDENCE", 64)
    assert "é" in io.read_graph(write_file("a,b\n" * 100 + "b,é\n")).nodes


def test_comment_lines_are_counted(write_file):
    assert io.read_graph(write_file("# one\n1 2\n% two\n2 3\n")).comment_count == 2
    table = io.open_table(write_file("# one\nx,y\n1,a\n# two\n2,b\n"), label="y")
    assert (sum(len(batch.X) for batch in table), table.comment_count) == (2, 2)


@pytest.mark.parametrize("delimiter", ",\t ")
def test_rows_that_start_with_comment_mark_are_data(write_file, delimiter):
    rows = [(f"#{row}", row / 4, "ab"[row % 2], "gift" * (row == 3)) for row in range(8)]
    width = 3 if delimiter == " " else 4
    content = format_rows((row[:width] for row in [("id", "x", "y", "notes"), *rows]), delimiter)
    assert read_features(write_file(content)) == {"x": [row / 4 for row in range(8)]}


def test_spreadsheet_error_in_first_column_is_missing_value(write_file):
    path = write_file("x,y,notes\n1,a,\n#DIV/0!,b,\n2,b,\n")
    (batch,) = io.open_table(path, label="y", ignore="notes", drop_incomplete=True)
    assert (len(batch.X), batch.dropped) == (2, 1)


@pytest.mark.parametrize("name", ["PassengerId", "index", "No.", "row"])
def test_row_counter_is_excluded(write_file, name):
    content = format_rows([(name, "x", "y"), *((row, row / 4, row // 6) for row in range(12))])
    assert list(read_features(write_file(content))) == ["x"]


def test_pandas_index_is_excluded(tmp_path):
    frame = pd.DataFrame({"key": [3, 9, 4], "x": [0.5, 1, 2], "y": list("aba")}).set_index("key")
    frame.to_parquet(tmp_path / "t.parquet")
    assert read_features(tmp_path / "t.parquet") == {"x": [0.5, 1, 2]}


def test_id_with_late_fraction_is_feature(write_file):
    values = [*range(300), 10.465]
    content = format_rows([("ID", "x", "y"), *((value, 0.5, "a") for value in values)])
    assert read_features(write_file(content))["ID"] == values


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (range(20), "may identify the rows.*--ignore 1"),
        ([""] * 300 + [7], "row 2, column 1.*missing"),
        (["male"] * 300 + ["female"] * 300, "row 2, column 1.*'male'"),
        ([916, 548, "1.046"], "'1.046'.*--decimal"),
        ([916] * 300 + ["1,046"], "'1,046'.*--decimal"),
    ],
)
def test_column_is_classified_from_whole_file(write_file, values, message):
    content = format_rows([("v", "x", "y"), *((value, 3, "a") for value in values)], ";")
    with pytest.raises(InputError, match=message):
        read_features(write_file(content))


@pytest.mark.parametrize(("decimal", "expected"), [(",", 1046), (".", 1.046)])
def test_decimal_option_resolves_thousands_separator(write_file, decimal, expected):
    path = write_file("x;y\n916;a\n1.046;b\n")
    assert read_features(path, dialect=io.Dialect(decimal=decimal)) == {"x": [916, expected]}


@pytest.mark.parametrize("node_count", [12, 100, 3000])
@pytest.mark.parametrize("time_fraction", [0.5, 0.9, 1])
def test_time_first_list_with_times_in_node_range_is_rejected(
    write_file, node_count, time_fraction
):
    rng = np.random.default_rng(0)
    times = np.sort(rng.integers(int(node_count * time_fraction), size=5 * node_count))
    pairs = rng.integers(node_count, size=(2, len(times)))
    path = write_file(format_rows(np.transpose([times, *pairs]) + 1))
    with pytest.raises(InputError, match="--columns 2 3"):
        io.read_graph(path)
    assert io.read_graph(path, columns=(2, 3)).n_nodes == len(np.unique(pairs))


@pytest.mark.parametrize(("node_count", "max_weight"), [(6, 4), (12, 5), (100, 50), (3000, 1000)])
def test_integer_weights_in_part_of_node_range_are_weights(write_file, node_count, max_weight):
    rng = np.random.default_rng(0)
    pairs = rng.integers(node_count, size=(2, 5 * node_count))
    rows = np.transpose([*pairs, rng.integers(max_weight, size=5 * node_count)]) + 1
    graph = io.read_graph(write_file(format_rows(rows)))
    assert graph.n_edges == len({frozenset(pair) for pair in pairs.T if pair[0] != pair[1]})
