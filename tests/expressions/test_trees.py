import pickle
import random

import mpmath
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ratecheck.evaluation import evaluate
from ratecheck.expressions import (
    FUNCTIONS,
    SortError,
    call,
    canonicalize,
    differentiate,
    number,
    substitute,
    variable,
)
from ratecheck.parsing import parse_expression
from tests.parsing.trees import DOMAIN, draw_scalar

x, y, k, n, u, A = variable("x"), variable("y"), variable("k"), *map(DOMAIN.variables.get, "nuA")
REFERENCES = {
    "Phi": mpmath.ncdf, "normpdf": mpmath.npdf, "Ei": mpmath.ei, "abs": abs,
    "log2": lambda t: mpmath.log(t, 2), "trigamma": lambda t: mpmath.psi(1, t),
}  # fmt: skip
SMOOTH = sorted(
    {name for name, f in FUNCTIONS.items() if 1 in f.arities} - {"floor", "ceil", "zeta"}
)


def parse_tree(text):
    return parse_expression(text, DOMAIN, is_open=True)


@pytest.mark.parametrize("name", SMOOTH)
def test_derivative_matches_mpmath(name):
    function, shift = REFERENCES.get(name) or getattr(mpmath, name), int(name == "acosh")
    derivative = differentiate(call(name, x**2 + shift) * x**x / (1 - x), "x")
    actual = evaluate(substitute(derivative, {"x": number(5) / 8}), {})
    expected = mpmath.diff(lambda t: function(t**2 + shift) * t**t / (1 - t), 0.625)
    assert float(actual) == pytest.approx(float(expected), rel=1e-10)


def test_substitution_is_simultaneous_and_avoids_capture():
    assert substitute(x - y, {"x": y, "y": x}) is y - x
    assert substitute(parse_tree("sum(k*x, k, 1, k)"), {"k": n}) is parse_tree("sum(k*x, k, 1, n)")
    assert substitute(parse_tree("sum(k*x, k, 1, n)"), {"x": k}) is parse_tree(
        "sum(k1*k, k1, 1, n)"
    )


@pytest.mark.parametrize(
    ("left", "right", "is_equal"),
    [
        ("sum(u[k + 1 - 1], k, 1, n)", "sum(u[j], j, 1, n)", True),
        ("sum(k*j, k, 1, n)", "sum(j*j, j, 1, n)", False),
        ("sum(sum(j/k, k, 1, n), j, 1, 2)", "sum(sum(k/j, k, 1, n), j, 1, 2)", False),
        ("u[n - 1]", "u[1 - n]", False),
    ],
)
def test_equivalent_trees_have_same_canonical_form(left, right, is_equal):
    assert (canonicalize(parse_tree(left)) is canonicalize(parse_tree(right))) == is_equal


@settings(max_examples=60)
@given(st.integers(0, 2**32))
def test_renaming_and_pickling_preserve_tree(seed):
    tree, fresh = draw_scalar(random.Random(seed), 3), variable("fresh")
    canonical = canonicalize(tree)
    assert canonicalize(canonical) is canonical
    assert canonicalize(substitute(substitute(tree, {"x": fresh}), {"fresh": x})) is canonical
    assert pickle.loads(pickle.dumps(tree)) is tree


def test_shapes_are_inferred():
    assert (A * u).shape == (n,)
    assert call("outer", u, variable("w", 3)).shape == (n, number(3))


@pytest.mark.parametrize(
    "arguments",
    [("+", u, A), ("*", u, u), ("exp", u), ("dot", u, variable("w", 3)), ("+", x < 1, 1), ("P", x)],
)
def test_ill_sorted_tree_is_rejected(arguments):
    with pytest.raises(SortError):
        call(*arguments)
