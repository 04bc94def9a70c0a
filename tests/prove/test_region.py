"""Regions and implications, against exponents compared directly."""

import itertools
import json
import operator
import threading
from dataclasses import replace
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ratecheck
from ratecheck import InputError
from ratecheck.certificates import InvalidCertificateError, check_certificate
from ratecheck.claims import Run
from ratecheck.errors import TimeLimitError
from ratecheck.prove import certify_region

SQUARE = ["a in [0, 1]", "b in [0, 1]"]
GRID = list(itertools.product([Fraction(k, 6) for k in range(7)], repeat=2))
small = st.integers(-2, 2)
# A sum of terms n^(i*a + j*b + k) log(n)^m.
sums = st.lists(
    st.tuples(small, small, st.integers(-1, 1), st.integers(-1, 1)), min_size=1, max_size=2
)


def format_terms(terms):
    return " + ".join(f"n^({i}*a + {j}*b + {k})*log(n)^({m})" for i, j, k, m in terms)


def compute_growth(terms, a, b):
    return max((i * a + j * b + k, m) for i, j, k, m in terms)


@settings(max_examples=20)
@given(sums, sums)
def test_region_contains_exactly_satisfying_points(f, g):
    region = ratecheck.region(f"{format_terms(f)} == o({format_terms(g)})", SQUARE)
    assert certify_region(region).verdict == "proved"
    for a, b in GRID:
        assert region.contains(a=a, b=b) == (compute_growth(f, a, b) < compute_growth(g, a, b))


@settings(max_examples=20)
@given(sums, sums)
def test_implication_is_proved_or_has_valid_witness(f, g):
    f = [*f, (1, 0, 0, 0)]  # So that the premise holds somewhere.
    result = ratecheck.implies(f"{format_terms(f)} -> oo", f"{format_terms(g)} -> oo", SQUARE)

    def is_counterexample(a, b):
        return compute_growth(f, a, b) > (0, 0) >= compute_growth(g, a, b)

    if result.verdict == "proved":
        assert not any(is_counterexample(a, b) for a, b in GRID)
    else:
        a, b = (Fraction(result.witness[name]) for name in "ab")
        assert 0 <= a <= 1
        assert 0 <= b <= 1
        assert is_counterexample(a, b)


@pytest.mark.parametrize(
    ("conditions", "expected"),
    [
        ("n^(1 - a)/log(n) -> oo", "a < 1"),
        ("n^(1 - 2*a)*log(n) -> oo", "a <= 1/2"),
        ("n^a + n^b == O(sqrt(n))", "a <= 1/2 and b <= 1/2"),
        ("n^a + n^b == Omega(sqrt(n))", "a >= 1/2 or b >= 1/2"),
        ("n^a ~ n^b + 1/n", "a == b"),
        (["n^a == o(n^b)", "n^b == o(n^a)"], "never"),
        ("n^a == o(exp(n))", "always"),
    ],
)
def test_region_is_formatted_in_simplified_form(conditions, expected):
    region = ratecheck.region(conditions, SQUARE)
    assert sorted(str(region).split(" or ")) == expected.split(" or ")
    assert ratecheck.recheck(certify_region(region).certificate)


@pytest.mark.parametrize(
    "other", ["n^a == Omega(sqrt(n))", "n^a + n^b == Omega(n^(1/3))", "n^a + n^b == omega(sqrt(n))"]
)
def test_region_of_other_conditions_is_not_certified(other):
    region = ratecheck.region("n^a + n^b == Omega(sqrt(n))", SQUARE)
    mismatched = replace(region, problem=ratecheck.region(other, SQUARE).problem)
    assert certify_region(mismatched).verdict == "inconclusive"


def test_region_command_stores_implications_in_both_directions(cli, tmp_path):
    path = tmp_path / "region.json"
    cli("region", "n^(1 - a) -> oo", "--for", "a in [0, 2]", "--certificate", path)
    assert [claim.split("  ")[:2] for claim in ratecheck.recheck(path).claims] == [
        ["proved a < 1", "assuming n^(1 - a) -> oo"],
        ["proved n^(1 - a) -> oo", "assuming a < 1"],
    ]


@settings(max_examples=20)
@given(small, small, small, st.sampled_from(["-> oo", "== Omega(1)", "~ 1"]))
def test_printed_region_round_trips(i, j, k, relation):
    region = ratecheck.region(f"n^({i}*a + {j}*b + {k}) {relation}", "a, b in reals")
    meaning = {"-> oo": operator.gt, "== Omega(1)": operator.ge, "~ 1": operator.eq}[relation]
    for a, b in itertools.product([Fraction(x, 2) for x in range(-5, 6)], repeat=2):
        printed = eval(str(region), {"a": a, "b": b, "always": True, "never": False})
        assert printed == meaning(i * a + j * b + k, 0)


def test_negative_bounds_keep_their_direction():
    assert str(ratecheck.region("n^a == omega(1/sqrt(n))", "a in [-1, 1]")) == "a > -1/2"
    assert str(ratecheck.region("n^(a + b + 1) -> oo", "a, b in reals")) == "a + b > -1"
    assert not str(ratecheck.region("n^((a^2 - 2)^2) -> oo", "a in [-3, 3]")).endswith("always")
    # It fails at the square roots of 2 alone.
    result = ratecheck.implies("n^(a^2 - 2) == O(1)", "n^(a^2 - 2) -> 0", "a in [-3, 3]")
    assert result.verdict == "inconclusive"


def test_budget_stops_unbounded_computation():
    class EndlessDomain(list):
        def __iter__(self):
            threading.Event().wait()

        def __reduce__(self):
            return EndlessDomain, ([None],)

    with pytest.raises(TimeLimitError):
        ratecheck.region("n^(7*a) -> oo", EndlessDomain(), time_limit=0.2)
    result = ratecheck.implies("n^(7*a) -> oo", "a > 0", EndlessDomain(), time_limit=0.2)
    assert result.verdict == "inconclusive"
    assert "time limit" in result.summary


def test_order_symbols_from_definitions_do_not_cancel():
    define = {"r": "O(1/n)", "s": "O(1/n)"}
    for right in ("r - O(1/n)", "r - s"):
        assert str(ratecheck.region(f"n^-a == {right}", "a > 0", define=define)) == "a >= 1"


def test_logarithm_decides_boundary():
    region = ratecheck.region("n*p/log(n) -> oo", "a, k in reals", define={"p": "n^-a*log(n)^k"})
    assert region.contains(a=1, k=1.01)
    assert not region.contains(a=1, k=1)
    assert region.contains(a=0.99, k=-100)


def test_undecided_cells_are_reported_separately():
    region = ratecheck.region("max(a - 1/2, 0)*n*sin(n^n) -> 0", "a in [0, 1]")
    assert not region.is_exact
    assert region.contains(a=0.25) is True
    assert region.contains(a=1) is None
    assert ratecheck.implies("a > 0", "max(a - 1/2, 0)*n*sin(n^n) -> 0", "a in [0, 1]").verdict == (
        "inconclusive"
    )


def test_implication_certificate_requires_premises():
    result = ratecheck.implies(["n^(1 - 3*a) -> oo", "b <= a"], "n^(1 - a - 2*b) -> oo", SQUARE)
    assert result.verdict == "proved"
    assert len(check_certificate(result.certificate).problem.premises) == 2
    first, second = result.certificate["assuming"]
    for premises in (
        [],
        [first],
        [second, first],
        [first, "b <= 2*a"],
        ["n^(1 - a) -> oo", second],
    ):
        with pytest.raises(InvalidCertificateError):
            check_certificate({**result.certificate, "assuming": premises})


def test_refutation_certificate_checks_premises():
    result = ratecheck.implies("n^(1 - a) -> oo", "n^(1 - 2*a) -> oo", SQUARE)
    assert check_certificate(result.certificate).verdict == "refuted"
    with pytest.raises(InvalidCertificateError):
        check_certificate({**result.certificate, "assuming": ["n^(1 - 3*a) -> oo"]})


def test_unsatisfiable_premises_give_no_proof():
    with pytest.raises(InputError, match="hold nowhere"):
        ratecheck.implies("n^-a -> oo", "a > 5", SQUARE)


@pytest.mark.parametrize("point", [{"a": 2, "b": 0}, {"a": 0}, {"a": "pi/4", "b": 0}])
def test_invalid_point_is_rejected(point):
    with pytest.raises(InputError):
        ratecheck.region("n^a -> oo", SQUARE).contains(**point)


def test_command_prints_region_or_verdict(cli):
    command = ["region", "n*p^2 -> oo", "--let", "p = n^-a", "--for", "a in [0, 1]"]
    assert cli(*command).out == "a < 1/2\n"
    assert json.loads(cli(*command, "--json").out)["pieces"] == ["a < 1/2"]
    assert cli(*command, "--assuming", "n*p^3 -> oo").code == 0
    refuted = cli(*command, "--assuming", "a <= 1/2", "--json")
    assert refuted.code == 1
    assert json.loads(refuted.out)["witness"]["a"] == "1/2"
    assert cli(*command, "--time-limit", "1e-6").code == 3


@pytest.mark.parametrize(
    "definitions",
    [["p"], ["p = 2 +"], ["p = q", "q = p"], ["p = 1", "p = 2"], ["q = 1"], ["a = 1"]],
)
def test_command_rejects_invalid_definition(cli, definitions):
    options = [part for text in definitions for part in ("--let", text)]
    run = cli("region", "n*p -> oo", "--for", "a in [0, 1]", *options)
    assert run.code == 2
    assert run.err.count("\n") == 1


@pytest.mark.parametrize(
    ("premises", "conclusion", "expected"),
    [
        ("sqrt(x) >= 0", "sqrt(-x) >= 0", "inconclusive"),
        ("sqrt(x) >= 0", "x > 0", "inconclusive"),
        (["sqrt(x) >= 0", "sqrt(-x) >= 0"], "x^2 > 0", "inconclusive"),
        ("a*x + 1 - a > 0", "sqrt(x) < 1 - a", "inconclusive"),
        ("sqrt(x) >= 0", "x^2 > 0", "proved"),
        ("x^a -> 0", "sqrt(x)*a > 0", "proved"),
    ],
)
def test_implication_requires_common_side(premises, conclusion, expected):
    with Run().active():
        result = ratecheck.implies(premises, conclusion, "a in [0, 1]", as_="x -> 0")
    assert result.verdict == expected


def test_region_requires_common_side():
    with Run().active():
        region = ratecheck.region(["sqrt(a*x) >= 0", "sqrt(x) >= 0"], "a in [-1, 1]", as_="x -> 0")
    assert (region.contains(a=1), region.contains(a=-1)) == (True, None)
