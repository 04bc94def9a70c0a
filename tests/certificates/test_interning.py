"""Terms are equal exactly if their values are, whether they are interned or large."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ratecheck import check
from ratecheck.certificates import InvalidCertificateError, check_certificate
from ratecheck.certificates.terms import Field
from ratecheck.runtime.budget import Budget


@given(st.integers(1, 10), st.sampled_from([1, 2, 10**700]))
def test_equality_and_hash_do_not_depend_on_order_of_operations(power, scale):
    field = Field(Budget())
    x, y = map(field.make_variable, "xy")
    base = x * scale + y + 1
    first, second = base**power, base ** (power + 1) / (y + 1 + x * scale)
    assert len({first, second, first + x - x}) == 1
    assert len({first, first + 1, first * 2, first / x}) == 4


def test_shared_field_accepts_no_lemma_of_an_earlier_certificate():
    field = Field(Budget())
    valid = check("log(x) <= x - 1", "x > 0").certificate
    assert check_certificate(valid, field=field).verdict == "proved"
    nodes = [[*x[:3], "lookup", {}, []] if x[0] == "lemma" else x for x in valid["nodes"]]
    with pytest.raises(InvalidCertificateError, match="not established"):
        check_certificate(valid | {"nodes": nodes}, field=field)
