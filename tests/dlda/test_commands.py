"""`dlda fit`, `dlda predict` and the model file."""

import csv
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from ratecheck import dlda, io

# The pooled covariance is the identity, so the rule is 4·x − 12 > 0.
SQUARES = "x,y,side\n0,0,a\n2,0,a\n0,2,a\n2,2,a\n4,0,b\n6,0,b\n4,2,b\n6,2,b\n"


@pytest.fixture(autouse=True)
def _use_temporary_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "squares.csv").write_text(SQUARES)


@pytest.fixture
def model(cli, tmp_path):
    assert cli("dlda", "fit", "squares.csv", "--label", "SIDE", "--model", "model.json").code == 0
    return tmp_path / "model.json"


def parse_document(result):
    assert result.code == 0, result.err
    return json.loads(result.out)


def test_fit_prints_rule(cli):
    out = cli("dlda", "fit", "squares.csv", "--label", "-1").out
    assert "8 rows: 4 of class 'a' and 4 of class 'b'" in out
    assert [line.split() for line in out.splitlines()[-3:]] == [
        ["4", "x"],
        ["0", "y"],
        ["-12", "(intercept)"],
    ]


def test_predict_matches_columns_by_name_and_keeps_row_numbers(cli, model, tmp_path):
    (tmp_path / "new.csv").write_text("note,Y,x\nfar,9,0\ngap,,1\nedge,1,3.25\n")
    result = cli("dlda", "predict", "new.csv", "--model", model, "--drop-incomplete")
    header, *rows = csv.reader(result.out.splitlines())
    assert header == ["row", "prediction", "probability of b"]
    assert [row[:2] for row in rows] == [["2", "a"], ["4", "b"]]
    assert_allclose([float(row[2]) for row in rows], 1 / (1 + np.exp([12, -1])))
    assert "1 incomplete row dropped" in result.err


def test_predict_accepts_directory_and_copies_ids(cli, model, tmp_path):
    (tmp_path / "new").mkdir()
    (tmp_path / "new" / "1.csv").write_text("key,x,y\n007,0,0\n")
    (tmp_path / "new" / "2.csv").write_text("Y;X;KEY\n0;5,5;7\n")
    listed = parse_document(
        cli("dlda", "predict", "new", "--model", model, "--id", "key", "--json")
    )
    assert [list(row.values())[:4] for row in listed["predictions"]] == [
        [str(Path("new/1.csv")), 2, "007", "a"],
        [str(Path("new/2.csv")), 2, "7", "b"],
    ]


def test_names_print_in_ascii_locale(tmp_path):
    (tmp_path / "t.csv").write_text(SQUARES.replace("x", "größe"), "utf-8")
    command = [Path(sys.executable).with_name("ratecheck"), "dlda", "fit", "t.csv", "--label=side"]
    done = subprocess.run(command, env={"PYTHONIOENCODING": "ascii"}, capture_output=True)
    assert "größe" in done.stdout.decode()


def test_formula_like_class_is_escaped(cli, tmp_path):
    (tmp_path / "t.csv").write_text(SQUARES.replace(",b", ",=1+1"))
    cli("dlda", "fit", "t.csv", "--label", "side", "--model", "m.json")
    cli("dlda", "predict", "t.csv", "--model", "m.json", "--out", "p.csv")
    assert "\n9,'=1+1," in (tmp_path / "p.csv").read_text()


def test_numeric_classes_are_in_numeric_order(cli, tmp_path):
    (tmp_path / "t.csv").write_text(SQUARES.replace(",a", ",2").replace(",b", ",10"))
    fitted = parse_document(
        cli("dlda", "fit", "t.csv", "--label", "3", "--priors", 0.9, 0.1, "--json")
    )
    assert fitted["classes"] == ["2", "10"]
    assert fitted["intercept"] == pytest.approx(-12 - np.log(9))


@pytest.fixture
def shards():
    """Three files of different kinds and column orders, and the arrays that they hold."""
    rng = np.random.default_rng(0)
    arrays = [(rng.normal(size=(60, 3)) + y[:, None], y) for y in rng.integers(2, size=(3, 60))]
    frames = [pd.DataFrame(X, columns=list("abc")).assign(y=y) for X, y in arrays]
    frames[0].to_csv("0.csv", index=False)
    frames[1][list("ycab")].to_parquet("1.parquet")
    frames[2].rename(columns=str.upper).to_csv("2.csv", sep=";", decimal=",", index=False)
    return arrays, ["0.csv", "1.parquet", "2.csv"]


@pytest.mark.parametrize("machines", [None, 2])
def test_each_file_is_machine_unless_repartitioned(cli, shards, machines):
    arrays, files = shards
    options = ["--machines", machines] if machines else []
    fitted = parse_document(cli("dlda", "fit", *files, "--label", "y", "--json", *options))
    assert (fitted["rows"], fitted["machines"]) == (180, machines or 3)
    assert_allclose(fitted["coef"], dlda.fit(arrays, n_machines=machines).coef)


@pytest.mark.parametrize("options", [[], ["--machines", 2, "--method", "iterative"]])
def test_cluster_prints_same_document(cli, shards, dask_client, options):
    command = ["dlda", "fit", *shards[1], "--label", "y", "--json", *options]
    remote = cli(*command, "--scheduler", dask_client.scheduler.address)
    assert parse_document(remote) == parse_document(cli(*command))


def test_write_model_preserves_full_precision(shards):
    rule = dlda.fit(shards[0])
    io.write_model("m.json", rule)
    stored = io.read_model("m.json")
    assert (stored.coef.tolist(), stored.intercept) == (rule.coef.tolist(), rule.intercept)
    assert (stored.features[0], stored.classes) == ("column 1", ("0", "1"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("fit squares.csv --label side --model squares.csv", "it is also an input"),
        (
            "fit squares.csv --label x --ignore side --threshold 9",
            "'x' of squares.csv has only one",
        ),
        ("fit squares.csv squares.csv --label side", "squares.csv is given twice"),
        (
            "fit squares.csv --label side --machines 2 --method two-round",
            "machine 0 has too few rows",
        ),
        ("fit squares.csv --label side --scheduler nowhere://", "cannot reach a Dask scheduler"),
        ("predict squares.csv --model model.json --out model.json", "it is also an input"),
        ("predict squares.csv --model squares.csv", "is not a model file"),
        ("predict other.csv --model model.json --label side", "row 6, column 'side'"),
    ],
)
def test_invalid_input_prints_one_line_and_preserves_files(
    cli, model, tmp_path, arguments, message
):
    (tmp_path / "other.csv").write_text(SQUARES.replace(",b", ",c"))
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    result = cli("dlda", *arguments.split())
    assert (result.code, result.out, result.err.count("\n")) == (2, "", 1)
    assert message in result.err
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("format", None),
        ("schema", 2),
        ("features", ["x", "x"]),
        ("classes", ["a"]),
        ("coef", [4]),
        ("coef", [4, float("nan")]),
        ("coef", [4, "0"]),
        pytest.param("intercept", 10**400, id="huge"),
        ("threshold", "six"),
    ],
)
def test_corrupt_model_error_names_key(cli, model, key, value):
    model.write_text(json.dumps(json.loads(model.read_text()) | {key: value}))
    result = cli("dlda", "predict", "squares.csv", "--model", model)
    assert result.code == 2
    assert f'"{key}"' in result.err


# The last figure is the number of training errors of scikit-learn's LDA.
REAL_TABLES = [
    ("spambase.data", {"label": -1}, 4601, 512),
    ("banknote_authentication.csv", {"label": -1}, 1372, 32),
    ("wdbc.csv", {"label": 2, "ignore": 1}, 569, 20),
    ("ionosphere.csv", {"label": -1}, 351, 35),
    ("breast-cancer-wisconsin.data", {"label": -1, "ignore": 1, "drop_incomplete": True}, 683, 27),
    ("winequality-red.csv", {"label": "quality", "threshold": 6}, 1599, 407),
    ("winequality-red.decimal-comma.csv", {"label": "quality", "threshold": 6}, 1599, 407),
]


@pytest.mark.parametrize(("name", "options", "rows", "errors"), REAL_TABLES)
def test_real_tables_give_scikit_learns_rule(shared_data, name, options, rows, errors):
    table = io.open_table(shared_data / name, **options)
    X, y = np.vstack([batch.X for batch in table]), np.hstack([batch.y for batch in table])
    reference = LinearDiscriminantAnalysis(solver="svd").fit(X, y).decision_function(X)
    contiguous = list(zip(np.array_split(X, 10), np.array_split(y, 10), strict=True))
    for rule in [
        dlda.fit([table]),
        dlda.fit(contiguous, method="centralized"),
        dlda.fit(contiguous, method="iterative"),
    ]:
        # Releases of scikit-learn that divide by n - 2 scale the log odds by that much.
        assert_allclose(rule.log_odds(X), reference, rtol=3 / rows, atol=3 / rows)
        assert (len(y), ((rule.log_odds(X) > 0) != (y == rule.classes[1])).sum()) == (rows, errors)


def test_sorted_table_is_stratified(cli, shared_data):
    table = [shared_data / "spambase.data", "--label", -1, "--model", "m.json"]
    assert cli("dlda", "fit", *table, "--machines", 5).code == 0
    scored = parse_document(cli("dlda", "predict", *table, "--out", "p.csv", "--json"))
    assert scored["errors"] <= 1.05 * 512


def test_small_machines_produce_accuracy_warning(cli, shared_data):
    command = ["dlda", "fit", shared_data / "ionosphere.csv", "--label", -1, "--method", "one-shot"]
    assert "less accurate" in cli(*command, "--machines", 8).err
    assert "less accurate" not in cli(*command).err
