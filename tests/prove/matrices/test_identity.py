import ast

import numpy as np
import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st

from ratecheck import InputError
from ratecheck.certificates import check_certificate
from ratecheck.prove import average, matrix_identity

p, m = sp.symbols("p m", integer=True, positive=True)
r = sp.Symbol("r", positive=True)
A, B, S = (sp.MatrixSymbol(name, p, p) for name in "ABS")
x, y = (sp.MatrixSymbol(name, p, 1) for name in "xy")
Z = sp.MatrixSymbol("Z", m, p)
ONE = sp.Identity(1)


@pytest.mark.parametrize(
    ("left", "right"),
    [
        (B.I - A.I, A.I * (A - B) * B.I),
        ((A + r * B) ** 2, A**2 + r * (A * B + B * A) + r**2 * B**2),
        ((x + y).T * S * (x - y), x.T * S * x - y.T * S * y),
        (x * y.T * x * y.T, x * (x.T * y) * y.T),
        (sp.Trace(A * x * y.T), y.T * A * x),
        (sp.Trace(A * B * A.I + sp.Identity(p)), sp.Trace(B.T) + p),
        (
            average((x - average(x)) * (x - average(x)).T),
            average(x * x.T) - average(x) * average(x).T,
        ),
        (average(A * x + y), A * average(x) + y),
    ],
)
def test_true_identities_are_proved(left, right):
    indexed = [] if left.has(sp.Trace) else [x]
    result = matrix_identity(left, right, symmetric=[S], indexed=indexed)
    assert result.verdict == check_certificate(result.certificate).verdict == "proved"


def test_certificate_states_claim_with_its_conditions():
    certificate = matrix_identity(sp.MatMul(A, A.I, S), S.T, symmetric=[S]).certificate
    assert certificate["statement"] == "A*inv(A)*S == transpose(S)"
    assert certificate["domain"].endswith("A in matrices(p, p), S in symmetric(p), det(A) != 0")


@pytest.mark.parametrize(
    "name", ["e", "E", "I", "P", "T", "l", "gamma", "inv", "sum", "in", "μ̂₁", "2"]
)
def test_any_symbol_name_is_accepted(name):
    matrix, scale = sp.MatrixSymbol(name, p, p), sp.E * sp.Symbol(name, positive=True) ** r
    left = average(scale * A * matrix.I * (matrix + B))
    right = scale * (average(A) + average(A) * matrix.I * B)
    assert matrix_identity(left, right, indexed=[A]).verdict == "proved"


def test_indexed_matrix_cancels_its_inverse_inside_average():
    left = average(S.I * (S + B))
    result = matrix_identity(left, sp.Identity(p) + average(S.I) * B, symmetric=[S], indexed=[S])
    assert result.verdict == "proved"


@pytest.mark.parametrize(
    ("left", "right"),
    [
        (A * B, B * A),
        (x.T * A * y, y.T * A * x),
        (S * A, (S * A).T),
        ((A + B).I, A.I + B.I),
        (r * A, A),
        (sp.Trace(A * B * S), sp.Trace(B * A * S)),
        (average(x * x.T), average(x) * average(x).T),
        (average(x), x),
        (average(x * y.T * x), average(x) * y.T * average(x)),
    ],
)
def test_false_identities_are_refuted(left, right):
    result = matrix_identity(left, right, symmetric=[S], indexed=[x])
    assert result.verdict == check_certificate(result.certificate).verdict == "refuted"


def test_witness_with_indexed_matrices_of_different_shapes_is_certified():
    left, right = average(Z * S * x), average(Z) * average(S * x)
    result = matrix_identity(left, right, symmetric=[S], indexed=[x, S, Z])
    assert check_certificate(result.certificate).verdict == "refuted"


def test_identity_for_averages_of_two_terms_is_refuted():
    u = sp.MatrixSymbol("u", 1, 1)
    third_moment = average((u - average(u)) ** 3)
    assert matrix_identity(third_moment, sp.ZeroMatrix(1, 1), indexed=[u]).verdict == "refuted"


@pytest.mark.parametrize("symmetric", [S, {S}, iter([S])])
def test_symmetry_is_preserved(symmetric):
    assert matrix_identity(S, S.T, symmetric=symmetric).verdict == "proved"


def test_witness_may_contain_irrational_scalars():
    s = sp.Symbol("s", real=True)
    assert matrix_identity(sp.sqrt(s) * sp.sqrt(s**3) * A, s**2 * A).verdict != "refuted"
    assert matrix_identity(sp.sqrt(2) * A, A).verdict == "refuted"
    assert matrix_identity(sp.Function("f")(s) * A, A).verdict == "inconclusive"


def test_witness_violates_identity():
    witness = matrix_identity(A * B, B * A).witness
    a, b = (np.array(ast.literal_eval(witness[name])) for name in "AB")
    assert (a @ b != b @ a).any()


def test_identity_with_inverse_of_sum_is_proved():
    woodbury = A.I - A.I * x * (ONE + y.T * A.I * x).I * y.T * A.I
    assert matrix_identity((A + x * y.T).I, woodbury).verdict == "proved"


def test_nonsquare_matrix_has_no_inverse():
    assert matrix_identity(Z * (Z.T * Z).I * Z.T, sp.Identity(m)).verdict == "refuted"


def test_everywhere_undefined_identity_is_not_proved():
    u = sp.MatrixSymbol("u", 2, 1)
    singular = sp.Inverse(u * u.T)
    assert matrix_identity(singular, singular).verdict == "inconclusive"


expressions = st.recursive(
    st.sampled_from([A, B, S, x * y.T]),
    lambda inner: (
        st.builds(sp.MatAdd, inner, inner)
        | st.builds(sp.MatMul, inner, inner)
        | st.builds(sp.Transpose, inner)
    ),
    max_leaves=5,
)


@settings(max_examples=40)
@given(expressions, expressions)
def test_verdicts_agree_with_sympy_at_random_point(left, right):
    rng = np.random.default_rng(0)
    values = {
        name: sp.ImmutableMatrix(rng.integers(-99, 99, (3, 3 if name.is_square else 1)))
        for name in (A, B, S, x, y)
    }
    values[S] += values[S].T
    for other in (right, left.doit().expand()):
        equal = left.xreplace(values).doit() == other.xreplace(values).doit()
        verdict = matrix_identity(left, other, symmetric=[S]).verdict
        assert verdict == ("proved" if equal else "refuted")


@pytest.mark.parametrize(
    ("left", "right", "message"),
    [
        (A, x, "one shape"),
        ("A", A, "left must be"),
        (0.5 * A, A / 2, "exact numbers"),
        (sp.HadamardProduct(A, B), A, "cannot hold"),
        (sp.Determinant(A), sp.Determinant(A.T), "cannot hold"),
    ],
)
def test_invalid_identity_raises_input_error(left, right, message):
    with pytest.raises(InputError, match=message):
        matrix_identity(left, right)
