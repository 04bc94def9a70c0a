"""The claims about a public formula fail when any one of its forms is wrong."""

import pytest

from ratecheck import dlda, sbm


def scale_one_form(function, form, factor):
    def scale_value(*args, **kwargs):
        value = function(*args, **kwargs)
        is_symbolic = hasattr(value, "free_symbols")
        actual = "digits" if "digits" in kwargs else "SymPy" if is_symbolic else "floats"
        return value * factor if actual == form else value

    return scale_value


@pytest.mark.parametrize("form", ["floats", "digits", "SymPy"])
@pytest.mark.parametrize(
    ("module", "name", "id"),
    [
        (sbm, "t_star", "sbm.api.t-star"),
        (sbm, "chernoff_information", "sbm.api.information"),
        (sbm, "log_error_bound", "sbm.api.bound"),
        (sbm, "log_bayes_error", "sbm.api.oracles"),
        (dlda, "equivalent_scale", "dlda.api.equivalent"),
        (dlda, "limit_accuracy", "dlda.api.limits"),
    ],
)
def test_claim_fails_when_one_form_of_a_formula_is_wrong(
    monkeypatch, check_claim, module, name, id, form
):
    monkeypatch.setattr(module, name, scale_one_form(getattr(module, name), form, 1 + 1e-9))
    result = check_claim(id)
    assert not result
    assert f"{form}: " in result.summary
