import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from ratecheck import montecarlo
from ratecheck.errors import InputError
from ratecheck.montecarlo._sweep._outcomes import Point


def build_sweep(*points):
    return montecarlo.Sweep("study", 0, [build_point(*point) for point in points], study=1)


def build_point(parameters, values):
    return Point(parameters, list(range(len(next(iter(values.values()))))), values)


def test_summarize_matches_closed_form_measures():
    sweep = build_sweep(({"mu": 2}, {"x": [1, 2, 3, 6, None], "se": [1, 1, math.nan, 1, None]}))
    (row,) = sweep.summarize("x", true_value="mu", standard_error="se").records()
    # Errors -1, 0, 1, 4 have variance 14/3; their squares have mean 4.5 and variance 59.
    assert row == pytest.approx(
        {
            "mu": 2,
            "bias": 1,
            "bias_standard_error": math.sqrt(14 / 3 / 4),
            "rmse": math.sqrt(4.5),
            "rmse_standard_error": math.sqrt(59 / 4) / (2 * math.sqrt(4.5)),
            "coverage": 0.5,
            "coverage_standard_error": 0.25,
            "replicates": 4,
            "failed": 1,
        }
    )


def test_summarize_matches_student_distribution():
    def estimate_mean(rng, n):
        x = rng.normal(3, size=n)
        return {"mean": x.mean(), "se": x.std(ddof=1) / math.sqrt(n)}

    sweep = montecarlo.sweep(estimate_mean, {"n": [4]}, replicates=3000, jobs=1)
    (row,) = sweep.summarize("mean", true_value=3, standard_error="se").records()
    expected = {"bias": 0, "rmse": 0.5, "coverage": 2 * stats.t.cdf(1.959964, 3) - 1}
    for name, value in expected.items():
        assert abs(row[name] - value) < 4 * row[f"{name}_standard_error"]
    assert row["rmse_standard_error"] == pytest.approx(0.5 / math.sqrt(2 * 3000), rel=0.15)


@given(st.lists(st.floats(-100, 100), min_size=2, max_size=20), st.floats(-100, 100))
def test_mse_is_squared_bias_plus_variance(values, truth):
    sweep = build_sweep(({"a": truth}, {"x": values, "truth": [truth] * len(values)}))
    for true_value in (truth, "a", "truth", lambda parameters: parameters["a"]):
        (row,) = sweep.summarize("x", true_value=true_value).records()
        assert row["rmse"] ** 2 == pytest.approx(row["bias"] ** 2 + np.var(values), abs=1e-8)


def test_plot_separates_series_by_independent_parameters_only():
    sweep = build_sweep(
        *(
            ({"method": method, "n": n, "p": n // 2}, {"x": [n * scale, 3 * n * scale]})
            for method, scale in [("a", 1), ("b", 2)]
            for n in (1000, 10, 100)
        )
    )
    (axes,) = sweep.plot().axes
    labels = [text.get_text() for text in axes.get_legend().get_texts()]
    assert labels == ["method = a", "method = b"]
    assert axes.lines[0].get_xydata().tolist() == [[10, 20], [100, 200], [1000, 2000]]
    assert (axes.get_xlabel(), axes.get_xscale()) == ("n", "log")
    (axes,) = sweep.plot("method", "x", by="n").axes
    assert [label.get_text() for label in axes.get_xticklabels()] == ["a", "b"]


def test_plot_shows_performance_measures(tmp_path):
    sweep = build_sweep(({"n": 1}, {"x": [1, 3], "s": [1, 1]}), ({"n": 2}, {"x": [None, None]}))
    figure = sweep.plot("n", "x", true_value=0, standard_error="s")
    values = {axes.get_ylabel(): axes.lines[0].get_ydata()[0] for axes in figure.axes}
    assert values == {"bias of x": 2, "rmse of x": math.sqrt(5), "coverage of x": 0.5}
    figure.savefig(tmp_path / "figure.png")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda sweep: sweep.summarize("y", true_value=0), "estimate must be one of x, got 'y'"),
        (lambda sweep: sweep.summarize("x", true_value="mu"), "true_value must be one of m, x"),
        (lambda sweep: sweep.summarize("x", true_value="m"), "true_value m must be a number"),
        (lambda sweep: sweep.plot("n", "x"), "x must be one of m, got 'n'"),
        (lambda sweep: sweep.plot("m", "x", by="k"), "by must be one of m, got 'k'"),
    ],
)
def test_invalid_names_raise_input_error(call, message):
    with pytest.raises(InputError, match=message):
        call(build_sweep(({"m": "a"}, {"x": [1, 2]})))
