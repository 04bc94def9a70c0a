"""The four methods against their definitions, written here with plain matrix inverses."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.linalg import inv
from numpy.testing import assert_allclose
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from ratecheck import InputError, dlda, io

methods = pytest.mark.parametrize("method", dlda.METHODS)


def draw_gaussian_shards(counts, p=4, seed=0):
    rng = np.random.default_rng(seed)
    mixing = np.eye(p) + rng.normal(size=(p, p)) / (3 * p**0.5)
    labels = [rng.permutation(np.repeat([0, 1], pair)) for pair in counts]
    return [((rng.normal(size=(len(y), p)) + y[:, None] / p**0.5) @ mixing + 3, y) for y in labels]


SHARDS = draw_gaussian_shards([(30, 12), (20, 25), (60, 9)])


def pool_shards(shards):
    return np.vstack([X for X, _ in shards]), np.concatenate([y for _, y in shards])


def compute_class_means(X, y):
    return np.array([X[y == 0].mean(axis=0), X[y == 1].mean(axis=0)])


def compute_scatter(X, y, means):
    return (X - means[y]).T @ (X - means[y])


def assert_rule(rule, coef, intercept, rtol=1e-8):
    assert_allclose(np.append(rule.coef, rule.intercept), np.append(coef, intercept), rtol=rtol)


def test_one_shot_is_size_weighted_average_of_local_rules():
    w, b, n = 0, 0, 156
    for X, y in SHARDS:
        means = compute_class_means(X, y)
        local = inv(compute_scatter(X, y, means) / len(y)) @ (means[1] - means[0])
        w, b = w + len(y) / n * local, b - len(y) / n * means.mean(axis=0) @ local
    assert_rule(dlda.fit(SHARDS, method="one-shot", correct_bias=False), w, b + np.log(46 / 110))


def test_two_round_averages_inverse_covariances_about_global_means():
    means = compute_class_means(*pool_shards(SHARDS))
    precision = sum(len(y) / 156 * inv(compute_scatter(X, y, means) / len(y)) for X, y in SHARDS)
    w = precision @ (means[1] - means[0])
    rule = dlda.fit(SHARDS, method="two-round", correct_bias=False)
    assert_rule(rule, w, np.log(46 / 110) - means.mean(axis=0) @ w)


@pytest.mark.parametrize("method", ["one-shot", "two-round"])
def test_only_corrected_rules_are_unbiased(method):
    rng, gap = np.random.default_rng(1), np.array([1.5, 0, 0, 0, 0, 0])
    labels = [np.repeat([0, 1], pair) for pair in [(16, 4), (30, 10), (18, 6)]]
    fits = {True: [], False: []}
    for _ in range(600):
        shards = [(rng.normal(size=(len(y), 6)) + (y[:, None] - 0.5) * gap, y) for y in labels]
        for corrected, found in fits.items():
            rule = dlda.fit(shards, method=method, correct_bias=corrected, priors=(0.5, 0.5))
            found.append([rule.coef[0], rule.intercept])
    errors = {
        corrected: np.abs(np.mean(found, axis=0) - [1.5, 0]) / np.std(found, axis=0) * 600**0.5
        for corrected, found in fits.items()
    }
    assert errors[True].max() < 5 < errors[False].min()


@settings(max_examples=40)
@given(
    st.lists(st.tuples(st.integers(0, 12), st.integers(0, 12)), max_size=5),
    st.integers(1, 12),
    st.sampled_from(["centralized", "iterative"]),
)
def test_exact_methods_match_scikit_learn_on_any_split(counts, p, method):
    shards = draw_gaussian_shards([*counts, (10, 0), (0, 10)], p)
    reference = LinearDiscriminantAnalysis().fit(*pool_shards(shards))
    rule = dlda.fit(shards, method=method)
    # Releases of scikit-learn differ in the divisor of the covariance, n or n - 2.
    ratio = rule.coef[0] / reference.coef_[0, 0]
    n = sum(rule.counts)
    assert min(abs(ratio - 1), abs(ratio - n / (n - 2))) < 1e-8
    assert_allclose(rule.coef, ratio * reference.coef_[0], rtol=1e-7)


@methods
def test_one_machine_gives_centralized_rule(method):
    X, y = pool_shards(SHARDS)
    means = compute_class_means(X, y)
    w = inv(compute_scatter(X, y, means) / len(y)) @ (means[1] - means[0])
    assert_rule(dlda.fit([(X, y)], method=method), w, np.log(46 / 110) - means.mean(axis=0) @ w)


@methods
@settings(max_examples=15)
@given(st.lists(st.integers(-30, 30), min_size=4, max_size=4), st.integers(1, 50))
def test_fit_is_invariant_to_units_and_batching(method, exponents, size):
    units = 10.0 ** np.array(exponents)
    streams = [
        iter([(X[i : i + size] * units, y[i : i + size]) for i in range(0, len(y), size)])
        for X, y in SHARDS
    ]
    expected = dlda.fit(SHARDS, method=method)
    assert_rule(dlda.fit(streams, method=method), expected.coef / units, expected.intercept)


@methods
def test_constant_and_derived_column_change_no_prediction(method):
    def add_redundant_columns(X):
        return np.column_stack([np.full(len(X), 0.1), X, X @ [1, -2, 0, 0.3] + 7])

    X, _ = pool_shards(SHARDS)
    rule = dlda.fit([(add_redundant_columns(X), y) for X, y in SHARDS], method=method)
    assert rule.coef[0] == 0
    assert_allclose(
        rule.log_odds(add_redundant_columns(X)),
        dlda.fit(SHARDS, method=method).log_odds(X),
        atol=1e-7,
    )


@methods
def test_float32_rounding_of_derived_column_gets_no_weight(method):
    shards = [(np.c_[X, X.sum(axis=1)].astype(np.float32) + 1000, y) for X, y in SHARDS]
    assert np.abs(dlda.fit(shards, method=method).coef).max() < 2


def test_each_method_reports_its_traffic():
    p, k = 4, 3
    sent = {method: dlda.fit(SHARDS, method=method).traffic for method in dlda.METHODS}
    assert sent["centralized"] == dlda.Traffic(1, k * (p * (p + 1) // 2 + 2 * p + 2), 0)
    assert sent["one-shot"] == dlda.Traffic(1, k * (3 * p + 4), 0)
    assert sent["two-round"] == dlda.Traffic(2, k * (5 * p + 2), k * 2 * p)
    assert sent["iterative"].numbers_sent == k * (
        6 * p + 2 + 2 * p * (sent["iterative"].rounds - 2)
    )


def test_iteration_count_does_not_depend_on_conditioning():
    shards = draw_gaussian_shards([(300, 300)] * 5, p=60)
    rotation = np.linalg.qr(np.random.default_rng(0).normal(size=(60, 60)))[0]
    stretched = [(X * np.logspace(0, 3, 60) @ rotation, y) for X, y in shards]
    rounds = [dlda.fit(data, method="iterative").traffic.rounds for data in (shards, stretched)]
    assert rounds[0] == rounds[1] <= 24


@pytest.mark.parametrize("method", ["one-shot", "two-round"])
def test_partitioning_is_stratified_for_any_batch_size(method):
    X, y = pool_shards(SHARDS)
    X, y = X[np.argsort(y)], np.sort(y)
    machine = np.r_[np.arange(110) % 4, 3 - np.arange(46) % 4]
    expected = dlda.fit([(X[machine == i], y[machine == i]) for i in range(4)], method=method)
    pieces = [(X[i : i + 7], y[i : i + 7]) for i in range(0, 156, 7)]
    assert_rule(dlda.fit(pieces, method=method, n_machines=4), expected.coef, expected.intercept)


def test_frames_are_matched_by_column_name():
    frames = [(pd.DataFrame(X, columns=list("abcd")), y) for X, y in SHARDS]
    frames[1] = frames[1][0][list("cadb")], frames[1][1]
    for n_machines in (None, 2):
        expected = dlda.fit(SHARDS, n_machines=n_machines)
        assert_rule(dlda.fit(frames, n_machines=n_machines), expected.coef, expected.intercept)
    frames[2] = frames[2][0].rename(columns={"b": "z"}), frames[2][1]
    with pytest.raises(InputError, match="machine 2 lacks column 'b'"):
        dlda.fit(frames)


def replace_last_shard(change):
    X, y = SHARDS[-1]
    return [*SHARDS[:-1], change(X.copy(), y.copy())]


def assign_values(array, where, value):
    array[where] = value
    return array


@pytest.mark.parametrize("method", ["one-shot", "two-round"])
@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda X, y: (X[y == 0], y[y == 0]), "machine 2 holds only one class"),
        (lambda X, y: (X[:5], np.arange(5) % 2), "machine 2 has too few rows: 5"),
        (lambda X, y: (X[:7], np.arange(7) % 2), "machine 2 has too few rows: 7"),
        (lambda X, y: (assign_values(X, np.s_[:, :3], 0), y), "column.* on machine 2"),
    ],
)
def test_degenerate_machine_is_rejected_only_by_averaging(method, change, message):
    shards = replace_last_shard(change)
    with pytest.raises(InputError, match=message):
        dlda.fit(shards, method=method)
    expected = dlda.fit([pool_shards(shards)])
    for exact in ("centralized", "iterative"):
        assert_rule(dlda.fit(shards, method=exact), expected.coef, expected.intercept)


@pytest.mark.parametrize("method", ["one-shot", "two-round"])
def test_heterogeneous_machine_is_reported(method):
    shards = draw_gaussian_shards([(300, 300)] * 3)
    X, y = shards[1]
    means = compute_class_means(*pool_shards(shards))
    X[:, 0] = means[y, 0] + (X[:, 0] - means[y, 0]) / 100
    with pytest.raises(InputError, match=r"do not share a distribution.* apart on machine 1"):
        dlda.fit(shards, method=method)


@pytest.mark.parametrize("method", ["one-shot", "two-round"])
@pytest.mark.parametrize("factor", [10, 1000])
def test_unit_mismatch_is_reported(method, factor):
    shards = [(X + 50, y) for X, y in draw_gaussian_shards([(100, 100)] * 3)]
    shards[1][0][:, 2] /= factor
    with pytest.raises(InputError, match=r"column 2 is about .* than on machine 1; .* same units"):
        dlda.fit(shards, method=method)


@given(st.integers(0, 2**32), st.integers(15, 200), st.floats(0.1, 3))
def test_heavy_tails_are_not_unit_mismatch(seed, rows, sigma):
    rng = np.random.default_rng(seed)
    shards = [(rng.lognormal(0, sigma, (2 * rows, 3)), np.arange(2 * rows) % 2) for _ in range(20)]
    assert dlda.fit(shards, method="one-shot").machines == 20


@methods
def test_separating_linear_combination_is_reported(method):
    shards = [(np.c_[X, X[:, 1] + y], y) for X, y in SHARDS]
    with pytest.raises(InputError, match="combination of columns 1, 4 has no within-class"):
        dlda.fit(shards, method=method)


@pytest.mark.parametrize(
    ("shards", "options", "message"),
    [
        (
            replace_last_shard(lambda X, y: (assign_values(X, (5, 1), np.nan), y)),
            {},
            "2, row 5, column 1.*NaN",
        ),
        (
            replace_last_shard(lambda X, y: (assign_values(X, (0, 3), -np.inf), y)),
            {},
            "column 3 holds -inf",
        ),
        (
            replace_last_shard(lambda X, y: (assign_values(X, (7, 0), 1e200), y)),
            {},
            "row 7, column 0",
        ),
        (
            replace_last_shard(lambda X, y: (X, assign_values(y, 3, 2))),
            {},
            "machine 2 has a third class",
        ),
        (replace_last_shard(lambda X, y: (X, y + 1)), {}, "machine 2 has a third class"),
        (
            replace_last_shard(lambda X, y: (X, assign_values(y * 1.0, 3, np.nan))),
            {},
            "label is missing",
        ),
        (replace_last_shard(lambda X, y: (X[:, :3], y)), {}, "machine 2 has 3 columns"),
        (
            replace_last_shard(lambda X, y: (X, y[:-1])),
            {},
            r"machine 2 needs .* \(69, 4\) and \(68,\)",
        ),
        (replace_last_shard(lambda X, y: (X.astype(str), y)), {}, "real numbers on machine 2"),
        (SHARDS[0], {}, "machine 0 must be a pair"),
        ([], {}, "no rows"),
        ([(SHARDS[0][0], np.zeros(42))], {}, "only one class"),
        (SHARDS, {"method": "fast"}, "method must be one of"),
        (SHARDS, {"priors": (0.5, 0.6)}, "priors must add up to 1"),
        (SHARDS, {"priors": (0, 1)}, "each of priors"),
        (SHARDS, {"priors": 0.3}, "priors must be two"),
        (SHARDS, {"n_machines": 1000}, "156 rows are too few for 1000 machines"),
        (SHARDS, {"n_machines": 10**9}, "n_machines must be"),
    ],
)
def test_invalid_shards_raise_input_error(shards, options, message):
    with pytest.raises(InputError, match=message):
        dlda.fit(shards, **options)


def test_pandas_missing_label_is_rejected():
    X, y = SHARDS[0]
    with pytest.raises(InputError, match="machine 0 has a row whose label is missing"):
        dlda.fit([(X, pd.Series(np.where(y, "yes", None), dtype="string"))])


@pytest.mark.parametrize("separation", [0, 1e3, 1e7])
def test_precision_is_independent_of_class_separation(separation):
    [(noise, y)] = draw_gaussian_shards([(150, 150)])
    X = noise - 3 + separation * (y[:, None] - 0.5)
    means = compute_class_means(X, y)
    w = inv(compute_scatter(X, y, means) / len(y)) @ (means[1] - means[0])
    assert_allclose(dlda.fit([(X, y)]).coef, w, rtol=1e-11)


def test_single_class_error_names_label_column(tmp_path):
    path = tmp_path / "one.csv"
    path.write_text("x,kind\n1,a\n2,a\n4,a\n")
    with pytest.raises(InputError, match=r"column 'kind' of .*one\.csv has only one class"):
        dlda.fit([io.open_table(path, label="kind")])
