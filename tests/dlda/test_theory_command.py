import json
import subprocess
import sys

import pytest

DESIGN = ("--n", "2e3", "--p", 50, "--k", 20, "--prior", 0.2, "--delta", 2)


def test_json_holds_limits_and_predictions(cli):
    document = json.loads(cli("dlda", "theory", *DESIGN, "--json").out)
    rules = {(rule["method"], rule["correct_bias"]): rule for rule in document["rules"]}
    assert document["equivalent_scale"] == 2
    assert rules["two-round", False]["relative_efficiency"] == pytest.approx(0.98814, abs=1e-5)
    assert rules["two-round", False]["predicted_accuracy"] == pytest.approx(0.868648, abs=1e-6)
    assert rules["two-round", True]["relative_efficiency"] == 1


def test_digits_option_prints_normal_cdf_at_one(cli):
    printed = cli("dlda", "theory", "--c", "1/3", "--delta", 2, "--digits", 30).out
    assert printed.count("0.841344746068542948585232545632") == 5


def test_limits_are_printed_where_there_is_no_prediction(cli):
    done = cli("dlda", "theory", "--sizes", "12,40", "--p", 10, "--delta", 2)
    assert done.code == 0
    assert "no prediction" in done.out


@pytest.mark.parametrize(
    ("change", "message"),
    [(("--k", 40), "kγ"), (("--prior", "nan"), "prior"), (("--c", 0.5), "not both")],
)
def test_invalid_input_is_named_in_error(cli, change, message):
    done = cli("dlda", "theory", *DESIGN, *change)
    assert (done.code, done.out) == (2, "")
    assert message in done.err


def test_float_path_avoids_slow_imports():
    arguments = ["dlda", "theory", *map(str, DESIGN)]
    code = (
        f"import sys; from ratecheck.cli import main; main({arguments}); "
        "assert not {'sympy', 'scipy.stats', 'hypothesis', 'numba'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True, capture_output=True)
