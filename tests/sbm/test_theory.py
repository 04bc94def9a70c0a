"""The closed forms, against stored 40-digit values and the printed formulas in Arb."""

import json
import math
import subprocess
import sys
from pathlib import Path

import mpmath
import numpy as np
import pytest
import sympy
from flint import arb, ctx
from scipy.special import expit

from ratecheck import InputError, sbm

STORED = json.loads(Path(__file__).with_name("theory_values.json").read_text())


def assert_digits(found, expected, digits):
    with mpmath.workdps(60):
        expected = mpmath.mpf(expected)
        if digits > 12 or abs(expected) >= sys.float_info.min:
            assert abs(found / expected - 1) < mpmath.mpf(10) ** -digits


def assert_twelve_digits(found, ball):
    assert ball.rel_accuracy_bits() > 60
    assert_digits(float(found), ball.str(20, radius=False), 12)


def draw_probability_pairs(count):
    """From subnormal to next to 1, and from adjacent floats to a ratio of 1e400."""
    rng = np.random.default_rng(0)
    logit = rng.uniform(rng.choice([-744, -40, -5], count), 37)
    apart = 10 ** rng.uniform(rng.choice([-16, -2], count), rng.choice([0, 3], count))
    p, q = (np.where(x < -700, np.exp(x), expit(x)) for x in (logit, logit - apart))
    valid = (q > 0) & (q < p) & (p < 1)
    return p[valid], q[valid]


def compute_printed_divergence(t, p, q):
    return -(q**t * p ** (1 - t) + (1 - q) ** t * (1 - p) ** (1 - t)).log()


@pytest.mark.parametrize(("digits", "correct"), [(None, 12), (38, 38)])
def test_formulas_match_stored_values(digits, correct):
    for p, q, t_star, information in STORED["chernoff"]:
        assert_digits(sbm.t_star(p, q, digits), t_star, correct)
        assert_digits(sbm.chernoff_information(p, q, digits), information, correct)
    for n1, n2, p, q, *expected in STORED["lemma8"]:
        found = vars(sbm.spectrum(n1, n2, p, q, digits)).values()
        for value, text in zip(found, expected, strict=True):
            assert_digits(value, text, correct)
    for n0, p, q, log10_error in STORED["testing"]:
        with mpmath.workdps(60):
            found = sbm.log_testing_error(n0, p, q, digits) / mpmath.log(10)
        assert_digits(found, log10_error, correct)


def test_t_star_and_information_keep_twelve_digits():
    ps, qs = draw_probability_pairs(1500)
    found = sbm.t_star(ps, qs), sbm.chernoff_information(ps, qs)
    with ctx.workprec(1600):
        for p, q, t_star, information in zip(map(arb, ps), map(arb, qs), *found, strict=True):
            L, B = (p / q).log(), ((1 - q) / (1 - p)).log()
            t = (p * L / ((1 - p) * B)).log() / (L + B)
            assert_twelve_digits(t_star, t)
            assert_twelve_digits(information, compute_printed_divergence(t, p, q))


def test_divergence_keeps_twelve_digits_near_its_zeros_and_far_outside_them():
    ps, qs = draw_probability_pairs(1000)
    rng = np.random.default_rng(1)
    ts = rng.choice([0, 1], ps.size) + rng.normal(size=ps.size) * 10 ** rng.uniform(-9, 3, ps.size)
    ps, qs = rng.permuted([ps, qs], axis=0)
    with ctx.workprec(1600):
        for found, *point in zip(sbm.chernoff_divergence(ts, ps, qs), ts, ps, qs, strict=True):
            assert_twelve_digits(found, compute_printed_divergence(*map(arb, point)))


def test_spectrum_keeps_twelve_digits():
    ps, qs = draw_probability_pairs(1000)
    n1s, n2s = np.floor(10 ** np.random.default_rng(2).uniform(0, 15, (2, ps.size)))
    n2s[::2] = np.ceil(n1s * (ps / np.maximum(qs, ps * 1e-30)))[::2]  # where n1 p - n2 q cancels
    rows = zip(*vars(sbm.spectrum(n1s, n2s, ps, qs)).values(), n1s, n2s, ps, qs, strict=True)
    with ctx.workprec(3000):
        for lambda1, lambda2, gap_squared, *point in rows:
            n1, n2, p, q = map(arb, point)
            x, half_gap, y = (n1 * p + n2 * q) / 2, (n1 * p - n2 * q) / 2, (n1 * n2).sqrt() * q
            z = (half_gap * half_gap + y * y).sqrt()
            gap = (half_gap + z) / n1.sqrt() - y / n2.sqrt()
            assert_twelve_digits(lambda1, x + z)
            assert_twelve_digits(lambda2, x - z)
            assert_twelve_digits(gap_squared, gap**2 / ((half_gap + z) ** 2 + y * y))


def test_spectrum_matches_mean_matrix_eigenvalues():
    matrix = np.full((20, 20), 0.1)
    matrix[:6, :6] = 0.5
    values, vectors = np.linalg.eigh(matrix)
    expected = values[-1], values[-2], (vectors[0, -1] - vectors[-1, -1]) ** 2
    assert list(vars(sbm.spectrum(6, 14, 0.5, 0.1)).values()) == pytest.approx(expected)


def test_explicit_bounds_of_lemmas_1_and_2_hold():
    p, q = draw_probability_pairs(3000)
    p, q = p[q > 1e-200], q[q > 1e-200]
    L, B = np.log1p((p - q) / q), np.log1p((p - q) / (1 - p))
    t_star, slack = sbm.t_star(p, q), 1 + 1e-12
    assert np.all((t_star * slack >= 1 / (2 + L)) & (t_star <= slack - 1 / (2 + B)))
    ratio = sbm.chernoff_information(p, q) / ((p - q) * ((p - q) / p))
    assert np.all((ratio * slack >= 1 / 8) & (ratio <= slack / (1 - p)))


def test_floats_give_floats_and_arrays_broadcast():
    assert type(sbm.t_star(0.75, 0.25)) is float
    assert sbm.t_star([], 0.1).shape == (0,)
    p = np.linspace(0.3, 0.9, 10_000)
    table = sbm.chernoff_information(p, [[0.1], [0.2]])
    assert table.shape == (2, 10_000)
    assert table[1, -1] == sbm.chernoff_information(0.9, 0.2)
    assert sbm.log_error_bound(100, 0.3, 0.75, 0.25) == pytest.approx(15 * math.log(3 / 4))


def test_symbolic_arguments_return_expressions():
    p, q = sympy.symbols("p q", positive=True)
    at = {p: 0.3, q: 0.1}
    assert float(sbm.t_star(p, q).subs(at)) == pytest.approx(sbm.t_star(0.3, 0.1))
    assert sbm.spectrum(20, 80, sympy.S.Half, sympy.Rational(1, 8)).lambda2 == 5


def test_float_path_does_not_import_sympy():
    code = (
        "import sys; from ratecheck import sbm; sbm.log_bayes_error(10, 20, .5, .1);"
        "sys.exit(bool({'sympy', 'numba', 'scipy.stats'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.parametrize("digits", [None, 20])
@pytest.mark.parametrize(
    ("function", "arguments", "message"),
    [
        ("t_star", (0.1, 0.1), "q must be below p"),
        ("t_star", ([0.5, 0.1], 0.25), "q must be below p, got p = 0.1"),
        ("chernoff_information", (math.nan, 0.1), "p must be a finite real number"),
        ("chernoff_information", (1, 0.1), r"p must be in \(0, 1\)"),
        ("chernoff_divergence", (0.5, 0.5, 0), r"q must be in \(0, 1\)"),
        ("chernoff_divergence", (math.inf, 0.5, 0.1), "t must be"),
        ("log_error_bound", (100, 1.5, 0.5, 0.1), "beta must be"),
        ("log_error_bound", (-1, 0.5, 0.5, 0.1), "n must be"),
        ("spectrum", (0, 5, 0.5, 0.1), "n1 must be an integer"),
        ("log_bayes_error", (5, 2.5, 0.5, 0.1), "n2 must be an integer"),
        ("log_sharp_error", (1, 5, 0.5, 0.1), "n1 must be an integer of at least 2"),
        ("log_testing_error", (1e16, 0.5, 0.1), "n0 must be at most|variance"),
    ],
)
def test_invalid_argument_raises_input_error(function, arguments, message, digits):
    with pytest.raises(InputError, match=message):
        getattr(sbm, function)(*arguments, digits=digits)
