import json
import math
from pathlib import Path

import pytest

from ratecheck import Results

VERSION_1 = Path(__file__).with_name("results_v1.json")


def test_version_1_document_loads_without_loss(cli, tmp_path):
    results = Results.read(VERSION_1)
    assert json.loads(results.to_json()) == json.loads(VERSION_1.read_text())
    assert results["old.wrong"].result.witness == {"x": "1/2"}
    assert results["old.wrong"].result.plots[0].series[0].y == [1, math.inf]
    assert cli("report", VERSION_1, "--html", tmp_path / "page.html").code == 0
    assert "Squaring enlarges." in (tmp_path / "page.html").read_text()


@pytest.mark.parametrize("field", ["hypotheses", "steps", "tables", "plots", "source", "verdict"])
@pytest.mark.parametrize("damage", [None, [None], 3])
def test_corrupt_document_prints_no_traceback(cli, tmp_path, field, damage):
    document = json.loads(VERSION_1.read_text())
    document["claims"][0][field] = damage
    (tmp_path / "damaged.json").write_text(json.dumps(document))
    done = cli("report", tmp_path / "damaged.json")
    assert done.code == 0 or "is not a results document" in done.err


@pytest.mark.parametrize(("field", "damage"), [("x", [1]), ("y", [1, 2, 3]), ("y", ["a", "b"])])
def test_corrupt_plot_reports_its_cause(cli, tmp_path, field, damage):
    document = json.loads(VERSION_1.read_text())
    [entry] = [claim for claim in document["claims"] if claim["id"] == "old.wrong"]
    entry["plots"][0]["series"][0][field] = damage
    (tmp_path / "damaged.json").write_text(json.dumps(document))
    done = cli("report", tmp_path / "damaged.json", "--html", tmp_path / "page.html")
    assert (done.code, done.err.count("\n")) == (2, 1)
    assert "cannot draw the plot" in done.err or "is not a results document" in done.err
