import csv
import json
from itertools import combinations
from pathlib import Path

import networkx as nx
import pytest

FIRST = ["007", "7", "1.10", "1.1", "=1+1", "José", "a, b", *"cdefg"]
SECOND = list("hijklmno")
ALONE = [f"alone {number}" for number in range(15)]


@pytest.fixture(autouse=True)
def _write_two_cliques(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = [*combinations(FIRST, 2), *combinations(SECOND, 2), *zip(ALONE, ALONE, strict=True)]
    with Path("g.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("Source", "Target"), *rows])


def test_json_has_counts_and_unmodified_names(cli):
    found = json.loads(cli("sbm", "extract", "g.csv", "--json").out)
    assert (found["nodes"], found["edges"], found["loops"]) == (35, 66 + 28, 15)
    assert (found["communities"], found["sizes"], found["background"]) == (2, [12, 8], 15)
    expected = dict.fromkeys(FIRST, 0) | dict.fromkeys(SECOND, 1) | dict.fromkeys(ALONE, -1)
    assert found["labels"] == expected


def test_csv_has_row_for_each_node_and_no_formula(cli):
    printed = cli("sbm", "extract", "g.csv", "--communities", 2, "--out", "out.csv").out
    header, *rows = csv.reader(Path("out.csv").read_text("utf-8").splitlines())
    assert (header, len(rows)) == (["node", "community"], 35)
    assert {("007", "0"), ("'=1+1", "0"), ("h", "1"), ("alone 0", "-1")} < set(map(tuple, rows))
    assert printed.startswith("35 nodes, 94 edges: directions dropped")
    assert [line.split()[:3] for line in printed.splitlines()[-3:]] == [
        ["0", "12", "1"],
        ["1", "8", "1"],
        ["background", "15", "0"],
    ]


def test_probability_column_matches_label(cli):
    cli("sbm", "extract", "g.csv", "--out", "out.csv", "--probability")
    rows = csv.DictReader(Path("out.csv").read_text("utf-8").splitlines())
    assert min(float(row["probability"]) for row in rows) > 0.99


def test_selected_model_is_reported(cli):
    assert "2 communities under the paper's model" in cli("sbm", "extract", "g.csv").out
    assert json.loads(cli("sbm", "extract", "g.csv", "--json").out)["model"] == "paper"
    nx.write_edgelist(nx.barabasi_albert_graph(500, 3, seed=0), "hubs.txt", data=False)
    assert "degree-corrected model" in cli("sbm", "extract", "hubs.txt").out
    found = json.loads(cli("sbm", "extract", "hubs.txt", "--json").out)
    assert (found["model"], found["communities"]) == ("degree-corrected", 0)


def test_graph_without_edges_has_no_community(cli):
    Path("empty.net").write_text("*Vertices 30\n")
    assert "No community" in cli("sbm", "extract", "empty.net").out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("g.csv --out ./g.csv", "it is also an input"),
        ("absent.csv --out out.csv", "absent.csv: no such file"),
        (".", "is a directory"),
        ("g.csv --communities 36 --out out.csv", "from 0 to 35"),
        ("g.csv --columns source sink", "no column is named 'sink'"),
        ("g.csv --probability", "--out"),
    ],
)
def test_invalid_input_prints_one_line_and_writes_no_file(cli, arguments, message):
    result = cli("sbm", "extract", *arguments.split())
    assert (result.code, result.out, result.err.count("\n")) == (2, "", 1)
    assert message in result.err
    assert [path.name for path in Path().iterdir()] == ["g.csv"]
