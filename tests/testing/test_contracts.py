from types import SimpleNamespace

import numpy as np
import pytest

from ratecheck import Result, dlda, sbm, testing
from ratecheck.errors import InputError
from ratecheck.testing._contract import run_until_failure
from tests.testing import classifiers, extractors

SMALL_REGIME = sbm.strategies.Regime(n1=60, n2=40, p=0.6, q=0.2)
LDA_REGIME = dlda.Regime(sizes=(40, 60, 90), p=10, prior=0.3, delta=2)
BUILTIN_EXTRACTORS = {
    "race": lambda adjacency, rng: sbm.race(adjacency, 1, rng=rng),
    "extract": lambda adjacency, rng: sbm.extract(adjacency, 1, rng=rng),
}


@pytest.mark.parametrize("extract", BUILTIN_EXTRACTORS.values(), ids=BUILTIN_EXTRACTORS)
def test_builtin_extractors_attain_rate(extract):
    assert testing.assert_attains_rate(extract).verdict == "supported"


def test_racen_attains_rate():
    assert testing.assert_attains_rate(lambda A, rng: sbm.racen(A, 1, rng=rng), regime=SMALL_REGIME)


@pytest.mark.parametrize("correct_bias", [False, True])
@pytest.mark.parametrize("method", dlda.METHODS)
def test_builtin_rules_attain_accuracy(method, correct_bias):
    def fit_rule(shards):
        rule = dlda.fit(shards, method=method, correct_bias=correct_bias)
        return rule.coef, rule.intercept

    options = {"method": method, "correct_bias": correct_bias, "regime": LDA_REGIME}
    assert testing.assert_attains_accuracy(fit_rule, **options)


def test_independent_extractor_passes():
    assert testing.assert_attains_rate(extractors.CORRECT["RACE from trimmed ESC"])


@pytest.mark.parametrize(("method", "fit"), classifiers.CORRECT.values(), ids=classifiers.CORRECT)
def test_independent_rule_passes(method, fit):
    assert testing.assert_attains_accuracy(fit, method=method)


@pytest.mark.parametrize("extract", extractors.BUGS.values(), ids=extractors.BUGS)
def test_faulty_extractor_fails(extract):
    with pytest.raises(AssertionError, match=r"^refuted"):
        testing.assert_attains_rate(extract)


@pytest.mark.parametrize(
    ("last", "expected"), [("refuted", "refuted"), ("supported", "inconclusive")]
)
def test_refutation_takes_precedence_over_inconclusive_part(last, expected):
    parts = [("a", lambda: Result("inconclusive", "")), ("b", lambda: Result(last, ""))]
    assert run_until_failure(parts).verdict == expected


@pytest.mark.parametrize(("label", "missed", "admitted"), [(-1, 60, 0), (0, 0, 40)])
def test_failure_reports_error_direction(label, missed, admitted):
    with pytest.raises(AssertionError, match=f"{missed} members missed and {admitted} others let"):
        testing.assert_attains_rate(lambda A, rng: np.full(100, label), regime=SMALL_REGIME)


@pytest.mark.parametrize(("method", "fit"), classifiers.BUGS.values(), ids=classifiers.BUGS)
def test_faulty_rule_fails(method, fit):
    with pytest.raises(AssertionError, match=r"^refuted"):
        testing.assert_attains_accuracy(fit, method=method)


@pytest.mark.parametrize(
    "call",
    [
        "testing.assert_attains_rate(extract)",
        "testing.assert_attains_accuracy(fit, method='two-round')",
    ],
)
def test_replay_call_reproduces_failure(call):
    names = {"testing": testing}
    names["extract"] = extractors.BUGS["refinement skipped"]
    names["fit"] = classifiers.BUGS["prior left out"][1]
    with pytest.raises(AssertionError, match=r"(?s)smallest.*worst") as first:
        eval(call, names)
    with pytest.raises(AssertionError) as again:
        eval(str(first.value).rpartition("replay: ")[2], names)
    assert str(again.value).splitlines()[0].removeprefix("refuted: ") in str(first.value)


ENCODINGS = {
    "booleans": lambda inside, rng: inside,
    "1 and 2, in either order": lambda inside, rng: 1 + (inside ^ (rng.random() < 0.5)),
    "signs": lambda inside, rng: np.where(inside, 1.0, -1.0) * rng.choice([-1, 1]),
    "strings and None": lambda inside, rng: ["core" if member else None for member in inside],
    "split background": lambda inside, rng: np.where(inside, 2, rng.choice([0, 1, 7], inside.size)),
    "node sets": lambda inside, rng: [set(np.flatnonzero(~inside)), set(np.flatnonzero(inside))],
    "dict": lambda inside, rng: dict(reversed(list(enumerate(inside)))),
    "estimator": lambda inside, rng: SimpleNamespace(labels_=inside[:, None]),
}


@pytest.mark.parametrize("encode", ENCODINGS.values(), ids=ENCODINGS)
def test_any_label_encoding_passes(encode):
    def extract_labels(adjacency, rng):
        return encode(extractors.extract_iteratively_with_prior(adjacency, rng) == 0, rng)

    assert testing.assert_attains_rate(
        extract_labels, regime={"n1": 40, "n2": 40, "p": 0.6, "q": 0.2}
    )


def test_several_communities_must_be_separated():
    def extract_labels(adjacency, rng):
        return sbm.race(adjacency, 2, rng=rng).labels

    options = {"communities": 2, "regime": {"n1": 50, "n2": 50, "p": 0.6, "q": 0.2}}
    assert testing.assert_attains_rate(extract_labels, **options)
    with pytest.raises(AssertionError, match=r"^refuted.* 50(\.\d)? members missed"):
        testing.assert_attains_rate(lambda A, rng: np.minimum(extract_labels(A, rng), 0), **options)


@pytest.mark.parametrize(
    ("extract", "message"),
    [
        (lambda A, rng: None, "labels, got None"),
        (lambda A, rng: [0, 1], r"labels, got shape \(2,\)"),
        (lambda A, rng: rng.random(A.shape[0]), "discrete labels"),
        (lambda A, rng: [{0, 1}, {1, 2}], "disjoint sets"),
    ],
)
def test_malformed_labels_raise_input_error(extract, message):
    with pytest.raises(InputError, match=message):
        testing.assert_attains_rate(extract)


@pytest.mark.parametrize("output", [None, "wb", ([1, 2], 0), ([np.nan] * 10, 0)])
def test_malformed_rule_raises_input_error(output):
    with pytest.raises(InputError, match=r"^fit must return"):
        testing.assert_attains_accuracy(lambda _: output, method="one-shot", regime=LDA_REGIME)


def test_accuracy_only_accepts_regularised_rule_and_rejects_inaccurate_one():
    options = {"method": "two-round", "accuracy_only": True, "regime": LDA_REGIME}

    def fit_rule(shards):
        w, b = classifiers.BUGS["a ridge of 0.1"][1](shards)
        return SimpleNamespace(coef_=w[None], intercept_=[b])

    assert testing.assert_attains_accuracy(fit_rule, **options)
    with pytest.raises(AssertionError, match=r"^refuted: accuracy"):
        testing.assert_attains_accuracy(classifiers.BUGS["prior's sign flipped"][1], **options)


def test_failure_states_each_finding_once():
    with pytest.raises(AssertionError) as failure:
        testing.assert_attains_accuracy(classifiers.fit_and_centre_input, method="two-round")
    assert str(failure.value).count("fit changed the shards") == 1


def test_crash_reports_user_source_line():
    def extract_labels(adjacency, rng):
        return np.zeros(3)[adjacency.shape[0]]

    with pytest.raises(AssertionError, match=r"(?s)IndexError.*np.zeros\(3\).*replay"):
        testing.assert_attains_rate(extract_labels)
