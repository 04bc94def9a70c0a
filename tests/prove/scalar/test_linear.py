"""Signs from a sum of hypotheses get a short proof, and false ones get none."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ratecheck import check
from ratecheck.certificates import Fact
from ratecheck.certificates.lemmas import check_lemma
from ratecheck.certificates.terms import Field
from ratecheck.claims import Run
from ratecheck.prove.inequalities import prove_by_hypothesis_sums
from ratecheck.runtime.budget import Budget

SMALL = st.integers(-2, 2)
ROWS = st.tuples(SMALL, SMALL, SMALL)


@pytest.mark.parametrize(
    ("statement", "domain"),
    [
        ("(m - p)^3 != 0", "m, p in integers [1, oo), m >= p + 5"),
        ("R^2 >= q^2", "0 < q < 1, R >= q"),
        ("d > 0", "0 < eps <= 1/2, 1 - eps <= d <= 1 + eps"),
    ],
)
def test_sum_of_hypotheses_needs_no_case_split(statement, domain):
    with Run().active():
        nodes = check(statement, domain).certificate["nodes"]
    assert {node[3] for node in nodes if node[0] == "lemma"} <= {"lookup", "combine"}


@given(
    st.lists(st.tuples(ROWS, st.booleans()), min_size=1, max_size=4),
    st.lists(st.integers(0, 2), min_size=4, max_size=4),
    SMALL,
    st.booleans(),
)
def test_direct_lemma_is_accepted_and_holds_on_grid(hypotheses, weights, shift, is_strict):
    field = Field(Budget())
    x, y = map(field.make_variable, "xy")

    def build_fact(row, is_strict):
        return Fact(x * row[0] + y * row[1] + row[2], ">" if is_strict else ">=")

    def is_satisfied(row, is_strict, point):
        return row[0] * point[0] + row[1] * point[1] + row[2] >= is_strict

    weighted = list(zip(weights, hypotheses, strict=False))
    total = [sum(k * row[index] for k, (row, _) in weighted) for index in range(3)]
    total[2] += shift
    context = tuple(build_fact(*entry) for entry in hypotheses)
    if lemma := prove_by_hypothesis_sums(field, context, build_fact(total, is_strict)):
        for part in (*lemma.premises, lemma):
            check_lemma(part)
        for point in ((a, b) for a in range(-6, 7) for b in range(-6, 7)):
            if all(is_satisfied(*entry, point) for entry in hypotheses):
                assert is_satisfied(total, is_strict, point)
