import json

import pytest

from ratecheck import sbm


def test_json_holds_library_values(cli):
    run = cli("sbm", "theory", "--p", 0.5, "--q", 0.1, "--n", 100, "--beta", 0.3, "--json")
    values = json.loads(run.out)
    assert (values["n1"], values["n2"]) == (30, 70)
    assert values["lambda1"] == pytest.approx(17.08276253029822)
    assert values["log_bayes_error"] == sbm.log_bayes_error(30, 70, 0.5, 0.1)


def test_error_below_smallest_float_is_printed(cli):
    assert "2.041e-48808" in cli("sbm", "theory", "--p", 0.5, "--q", 0.1, "--n", "2e6").out


def test_digits_read_decimals_exactly(cli):
    run = cli("sbm", "theory", "--p", 0.9, "--q", 0.1, "--t", 0.5, "--digits", 30, "--json")
    values = json.loads(run.out)
    assert values["t_star"] == "0.5" + "0" * 29
    assert values["chernoff_divergence"] == "0.510825623765990683205514096304"  # log(5/3)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--p 0.1 --q 0.5", "q must be below p"),
        ("--p nan --q 0.5", "p must be"),
        ("--p 0.5 --q 0.1 --beta 0.2", "needs --n"),
        ("--p 0.5 --q 0.1 --n 10 --beta 0.01", "a node in each group"),
        ("--p 0.5 --q 0.1 --n 10 --beta half", "beta must be"),
        ("--p 0.5 --q 0.1 --n 10.5", "n must be"),
        ("--p 0.5 --q 0.1 --digits 0", "digits must be"),
    ],
)
def test_invalid_input_prints_one_error_line(cli, options, message):
    run = cli("sbm", "theory", *options.split())
    assert (run.code, run.out, run.err.count("\n")) == (2, "", 1)
    assert message in run.err
