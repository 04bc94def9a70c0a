"""A linear change of variables gives the same term as building the polynomial from the images."""

from hypothesis import given, settings
from hypothesis import strategies as st

from ratecheck.certificates.lemmas import Scope
from ratecheck.certificates.terms import Field, substitute_atoms
from ratecheck.runtime.budget import Budget

rows = st.tuples(*[st.integers(-2, 2)] * 4)


def build_polynomial(x, y):
    return x**3 * 2 - x * y**2 + y * 5 - 7


@settings(max_examples=50, derandomize=True, deadline=None, database=None)
@given(rows, rows)
def test_substitution_is_simultaneous_and_reduces_roots(first, second):
    field = Field(Budget())
    normalizer, x, y = Scope(field).normalizer, field.make_variable("x"), field.make_variable("y")
    root = normalizer.sqrt(2)
    u, v = (x * a + y * b + root * c + d for a, b, c, d in (first, second))
    image = substitute_atoms(build_polynomial(x, y), {x.atom: u, y.atom: v}, normalizer)
    assert image == build_polynomial(u, v)
