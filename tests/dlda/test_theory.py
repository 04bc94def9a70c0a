from fractions import Fraction

import mpmath
import numpy as np
import pytest
import sympy as sp
from hypothesis import example, given, settings
from hypothesis import strategies as st

from ratecheck import InputError, dlda

DESIGN = {"n": 2000, "p": 50, "k": 20, "prior": 0.2, "delta": 2}


def compute_reference_limit(method, prior, delta, c):
    """The limits as the paper writes them, in mpmath at the caller's precision."""
    prior, delta, c = map(mpmath.mpf, (prior, delta, c))
    L = mpmath.log((1 - prior) / prior)
    T = {"centralized": L, "two-round": (1 - c) * L, "one-shot": (1 - c) * L + c * mpmath.sinh(L)}
    shift = max(min(T[method] / delta, 1e6), -1e6)
    return prior * mpmath.ncdf(delta / 2 - shift) + (1 - prior) * mpmath.ncdf(delta / 2 + shift)


methods = st.sampled_from(["centralized", "one-shot", "two-round"])
priors = st.floats(1e-300, 1, exclude_max=True) | st.floats(0.5 - 1e-9, 0.5 + 1e-9)


@given(methods, priors, st.floats(1e-300, 80), st.floats(0, 1, exclude_max=True))
@example("one-shot", 1e-300, 1e-300, 0.5)
@example("one-shot", 5e-324, 2.0, 0.5)
@example("two-round", 0.3, 5e-324, 0.5)
def test_float_limits_keep_twelve_digits(method, prior, delta, c):
    with mpmath.workdps(60):
        expected = float(compute_reference_limit(method, prior, delta, c))
    found = dlda.limit_accuracy(method, prior=prior, delta=delta, c=c)
    assert found == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize("method", ["centralized", "one-shot", "two-round"])
def test_high_precision_limits_have_correct_digits(method):
    model = {"prior": "1/5", "delta": "1.5", "c": Fraction(1, 3)}
    with mpmath.workdps(80):
        exact = mpmath.mpf(1) / 5, 1.5, mpmath.mpf(1) / 3
        limit, best = (
            compute_reference_limit(method, *exact),
            compute_reference_limit("centralized", *exact),
        )
        assert abs(dlda.limit_accuracy(method, **model, digits=60) / limit - 1) < 1e-60
        assert abs(dlda.relative_efficiency(method, **model, digits=60) * best / limit - 1) < 1e-60


def test_design_gives_same_limit_as_c():
    by_load = dlda.limit_accuracy("one-shot", prior=0.2, delta=2, c=0.5)
    for design in ({"n": 2000, "k": 20}, {"sizes": [100] * 20}, {"sizes": [(20, 80)] * 20}):
        found = dlda.limit_accuracy("one-shot", prior=0.2, delta=2, p=50, **design)
        assert found == pytest.approx(by_load, rel=1e-14)


def test_corrected_rules_tend_to_bayes_accuracy():
    assert dlda.relative_efficiency("two-round", **DESIGN, correct_bias=True) == 1


def test_equivalent_scale_matches_reference():
    n, p, k = sp.symbols("n p k", positive=True)
    assert sp.simplify(dlda.equivalent_scale(n=n, p=p, k=k) - 1 / (1 - k * p / n)) == 0
    assert dlda.equivalent_scale(n=10**15 + 1, p=10**6, k=10**9) == 10**15 + 1
    assert dlda.equivalent_scale(p=10, sizes=[20, 60]) == pytest.approx(2 / 4 + 1.2 * 3 / 4)


def test_deterministic_equivalent_agrees_in_each_arithmetic():
    covariance, design = [[2, 1], [1, 2]], {"n": 40, "k": 10}
    expected = sp.Matrix([[4, -2], [-2, 4]]) / 3
    floats = dlda.deterministic_equivalent(covariance, **design)
    np.testing.assert_allclose(floats, np.array(expected, dtype=float))
    assert dlda.deterministic_equivalent(sp.Matrix(covariance), **design) == expected
    with mpmath.workdps(50):
        corner = dlda.deterministic_equivalent(covariance, **design, digits=40)[0, 1]
        assert abs(3 * corner + 2) < 1e-39
    sigma = sp.MatrixSymbol("Sigma", 2, 2)
    assert dlda.deterministic_equivalent(sigma, **design) == 2 * sigma.inv()


def test_rule_accuracy_matches_counting():
    regime = dlda.Regime(n=200_000, p=3, prior=0.3, delta=1.5)
    population = dlda.Population.random(regime, rng=0)
    [(X, y)] = population.sample(regime, rng=1)
    w, b = population.bayes_rule()
    rules, intercepts = np.array([w, w + 0.5, -w, 0 * w]), np.array([b, b, 1, 1])
    counted = ((X @ rules.T + intercepts > 0) == y[:, None]).mean(axis=0)
    np.testing.assert_allclose(population.accuracy(rules, intercepts), counted, atol=0.005)
    best = dlda.limit_accuracy("centralized", prior=0.3, delta=1.5)
    assert population.accuracy(w, b) == pytest.approx(best, rel=1e-12)


def test_rule_accuracy_is_stable_at_large_offset():
    w, offset = [0.1, -0.1], 2.0**40
    model = {"covariance": np.eye(2), "prior": 0.25}
    means = np.array([[0.0, 1.0], [3.0, 0.0]])
    expected = dlda.rule_accuracy(w, -0.07, means=means, **model)
    found = dlda.rule_accuracy(w, -0.07, means=means + offset, **model)
    assert found == pytest.approx(expected, rel=1e-12)


def test_rule_accuracy_is_symbolic():
    d = sp.Symbol("d", positive=True)
    found = dlda.rule_accuracy([1], 0, means=[[-d], [d]], covariance=[[1]], prior=sp.S.Half)
    assert float(found.subs(d, 1)) == pytest.approx(0.8413447460685429)


# Six decimals from an independent implementation of the moment formulas.
@pytest.mark.parametrize(
    ("design", "expected"),
    [
        (DESIGN, (0.882968, 0.878263, 0.868648)),
        (
            {"n": 200_000, "p": 200, "k": 500, "prior": 0.05, "delta": 3},
            (0.978595, 0.964197, 0.969861),
        ),
        (
            {"sizes": [120] * 16 + [500, 1000, 2580, 4000], "p": 100, "prior": 0.3, "delta": 2},
            (0.859017, 0.832184, 0.841337),
        ),
    ],
)
def test_predictions_for_paper_rules_match_reference(design, expected):
    found = [dlda.predicted_accuracy(m, **design, correct_bias=False) for m in dlda.METHODS[:3]]
    assert found == pytest.approx(expected, abs=6e-7)


@settings(max_examples=25)
@given(methods, st.booleans(), dlda.strategies.regimes(equal_shards=False), st.integers(0, 12))
def test_float_predictions_keep_twelve_digits(method, correct_bias, regime, exponent):
    sizes = np.sum(regime.counts, axis=0) * 10**exponent
    design = {"sizes": sizes, "p": regime.p, "prior": regime.prior, "delta": regime.delta}
    exact = dlda.predicted_accuracy(method, **design, correct_bias=correct_bias, digits=20)
    found = dlda.predicted_accuracy(method, **design, correct_bias=correct_bias)
    assert found == pytest.approx(float(exact), rel=1e-12)


@given(methods, st.booleans(), st.integers(1000, 1100), st.integers(1, 30), st.floats(0.1, 0.9))
def test_even_split_matches_explicit_sizes(method, correct_bias, n, k, prior):
    model = {"p": 10, "prior": prior, "delta": 2}
    n1, n2 = dlda.Regime(n=n, k=k, **model).counts
    assert (n1 + n2).sum() == n
    assert max(np.ptp(n1), np.ptp(n1 + n2), abs(n1.sum() - n * prior)) <= 1
    model["correct_bias"] = correct_bias
    listed = dlda.predicted_accuracy(method, sizes=np.column_stack([n1, n2]), **model)
    assert dlda.predicted_accuracy(method, n=n, k=k, **model) == pytest.approx(listed, rel=1e-13)


@pytest.mark.parametrize(
    "function", [dlda.predicted_accuracy, dlda.limit_accuracy, dlda.prediction_allowance]
)
@pytest.mark.parametrize("method", dlda.METHODS)
def test_arguments_broadcast(function, method):
    ks, priors = [1, 3, 20], [0.2, 0.6]
    table = function(method, **DESIGN | {"k": np.array(ks)[:, None], "prior": priors})
    singly = [[function(method, **DESIGN | {"k": k, "prior": x}) for x in priors] for k in ks]
    np.testing.assert_allclose(table, singly, rtol=1e-13)


@pytest.mark.parametrize("function", [dlda.predicted_accuracy, dlda.limit_accuracy])
@pytest.mark.parametrize("method", dlda.METHODS[:3])
@pytest.mark.parametrize("correct_bias", [False, True])
def test_symbolic_forms_agree_with_floats(function, method, correct_bias):
    symbols = {name: sp.Symbol(name, positive=True) for name in DESIGN}
    formula = function(method, **symbols, correct_bias=correct_bias)
    found = formula.xreplace({symbols[name]: sp.Float(x, 30) for name, x in DESIGN.items()})
    expected = function(method, **DESIGN, correct_bias=correct_bias)
    assert float(found) == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize(
    "function", [dlda.predicted_accuracy, dlda.limit_accuracy, dlda.simulate_accuracy]
)
@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"k": 40}, "kγ.*below 1, got n = 2000, p = 50, k = 40"),
        ({"k": 2.5}, "k must be .* of at least 1"),
        ({"k": 0}, "k must be .* of at least 1"),
        ({"n": None}, "give n"),
        ({"p": None}, "p must be"),
        ({"prior": 1}, "prior must be"),
        ({"prior": np.nan}, "prior must be .* nan"),
        ({"delta": -1}, "delta must be"),
        ({"delta": "two"}, "delta must be .* 'two'"),
        ({"sizes": [1000, 1000]}, "k must agree with sizes"),
        ({"n": None, "k": None, "sizes": [50, 1000]}, "more rows than p"),
        ({"n": None, "k": None, "sizes": []}, "sizes must hold"),
    ],
)
def test_invalid_argument_is_named_in_error(function, change, message):
    with pytest.raises(InputError, match=message):
        function("two-round", **DESIGN | change)


def test_inconsistent_arguments_raise_input_error():
    with pytest.raises(InputError, match="method must be one of"):
        dlda.predicted_accuracy("three-round", **DESIGN)
    with pytest.raises(InputError, match=r"at least p \+ 6 rows"):
        dlda.predicted_accuracy("one-shot", **DESIGN | {"k": 38})
    with pytest.raises(InputError, match="both classes"):
        dlda.predicted_accuracy("one-shot", **DESIGN | {"prior": 0.001})
    with pytest.raises(InputError, match=r"kγ, must be in \[0, 1\), got c = 1"):
        dlda.limit_accuracy("two-round", prior=0.2, delta=2, c=[0.5, 1])
    with pytest.raises(InputError, match="needs c"):
        dlda.limit_accuracy("two-round", prior=0.2, delta=2)
    with pytest.raises(InputError, match="do not broadcast"):
        dlda.predicted_accuracy("one-shot", **DESIGN | {"k": [2, 4], "delta": [1, 2, 3]})
    with pytest.raises(InputError, match="positive definite"):
        dlda.deterministic_equivalent([[1, 2], [2, 1]], n=100, k=2)
    with pytest.raises(InputError, match="symmetric"):
        dlda.deterministic_equivalent([[1, 0.5], [0, 1]], n=100, k=2)
