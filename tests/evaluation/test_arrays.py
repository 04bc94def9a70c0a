"""Vectors and matrices, against NumPy and closed forms."""

import numpy as np
import pytest
from flint import arb, fmpq, fmpq_mat

from ratecheck.errors import InputError
from ratecheck.evaluation import UndefinedError, decide, evaluate, use_precision
from ratecheck.parsing import parse_domain, parse_expression, parse_statement
from ratecheck.runtime.budget import Budget

DOMAIN = parse_domain(["n in integers [1, oo)", "A, B in matrices(n, n)", "x in reals^n"])


def make_point(**arrays):
    point = {name: fmpq_mat(np.c_[array].tolist()) for name, array in arrays.items()}
    return {**point, "n": fmpq(next(iter(point.values())).nrows())}


def evaluate_text(text, point, budget=None):
    with use_precision(128):
        return evaluate(parse_expression(text, DOMAIN), point, budget)


@pytest.mark.parametrize("n", [1, 2, 5])
def test_operations_agree_with_numpy(n):
    rng = np.random.default_rng(n)
    a, b, x = rng.integers(1, 99, (n, n)), rng.integers(-9, 9, (n, n)), rng.integers(-9, 9, n)
    eigenvalues, inverse = np.linalg.eigvalsh(a + a.T), np.linalg.inv(a)
    expected = {
        "norm(A)": np.linalg.norm(a, 2),
        "norm(sqrt(2)*A - B, nuclear)": np.linalg.norm(2**0.5 * a - b, "nuc"),
        "norm(B - A/pi, fro)": np.linalg.norm(b - a / np.pi),
        "norm(A + transpose(A), nuclear)": abs(eigenvalues).sum(),
        "lambda_min(A + transpose(A))": eigenvalues[0],
        "lambda_max(A + transpose(A))": eigenvalues[-1],
        "det(A*B + outer(x, x))": np.linalg.det(a @ b + np.outer(x, x)),
        "trace(inv(pi*A) + A^(-2)*B)": np.trace(inverse / np.pi + inverse @ inverse @ b),
        "dot(x, (A^3 - eye(n))*x)": x @ (a @ a @ a - np.eye(n)) @ x,
        "norm(x, 3) + norm(x, oo) + norm(x, 1)": sum(np.linalg.norm(x, p) for p in (3, np.inf, 1)),
        "max(x) - 2*min(x) + mean(x)": x.max() - 2 * x.min() + x.mean(),
        "sum(sqrt(k)*A[k, 1]*x, k, 1, n)[n]": np.sqrt(np.arange(1, n + 1)) @ a[:, 0] * x[-1],
    }
    point = make_point(A=a, B=b, x=x)
    for text, value in expected.items():
        assert float(evaluate_text(text, point)) == pytest.approx(value), text


def test_repeated_rational_eigenvalues_are_exact():
    point = make_point(A=np.ones((4, 4), int) + np.eye(4, dtype=int))
    assert evaluate_text("eigenvalues(A)", point).entries() == [1, 1, 1, 5]
    assert evaluate_text("norm(A, nuclear)", point) == 8


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("A <= B", True),
        ("A < B", False),
        ("A*A <= B*B", False),
        ("B <= A", False),
        ("inv(B) <= inv(A)", True),
        ("A/sqrt(2) < B + pi*A", True),
        ("sqrt(2)*A <= B", False),
        ("A*B == B*A", False),
        ("sqrt(2)*A == A*sqrt(2)", None),
    ],
)
def test_matrix_relation_has_expected_truth_value(text, expected):
    point = make_point(A=[[2, 2], [2, 3]], B=[[4, 2], [2, 3]])
    assert decide(parse_statement(text, DOMAIN), point) is expected


@pytest.mark.parametrize(
    "text", ["det(inv(A)) > 0", "A[n + 1, 1] > 0", "lambda_max(B) > 0", "A <= B", "A <= pi*B"]
)
def test_undefined_operation_raises_error(text):
    with pytest.raises(UndefinedError):
        decide(parse_statement(text, DOMAIN), make_point(A=[[1, 1], [1, 1]], B=[[1, 2], [3, 4]]))


def test_array_of_wrong_shape_is_rejected():
    with pytest.raises(InputError, match="x must be a vector of length n"):
        evaluate_text("norm(x)", {"n": fmpq(3), "x": fmpq_mat([[1], [2]])})


def test_prefix_sums_take_linear_work():
    n = 1000
    text = "sum(x[t]/sqrt(sum(x[s], s, 1, t)), t, 1, n)"
    value = evaluate_text(text, make_point(x=np.ones(n, int)), Budget(20 * n))
    assert value.overlaps(arb(sum(k**-0.5 for k in range(1, n + 1)), 1e-10))
