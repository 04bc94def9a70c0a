"""The LDA paper's claims fail when a fault is injected into the function that they cover."""

from dataclasses import replace

import numpy as np
import pytest

from ratecheck import Verdict, dlda


def force_options(**forced):
    return lambda real: lambda *args, **options: real(*args, **options | forced)


def omit_inflation(_):
    return lambda covariance, **_: np.linalg.inv(covariance)


def force_method(method):
    return lambda real: lambda _, *args, **options: real(method, *args, **options)


def overload_machines(simulate):
    """The baseline of Theorem 2: the same rule at kγ = 1/2, where it is not efficient."""
    return lambda method, **options: simulate(
        method, **options | {"p": options["n"] // (2 * options["k"])}
    )


def decrement_dof(real):
    return lambda dof, *args, **options: real(np.subtract(dof, 1), *args, **options)


def substitute_limit(_):
    return dlda.limit_accuracy


@pytest.mark.parametrize(
    ("claim", "function", "fault"),
    [
        ("proposition1.simulated", "deterministic_equivalent", omit_inflation),
        ("proposition1.unequal-shards", "deterministic_equivalent", omit_inflation),
        ("theorem1.efficiency", "simulate_accuracy", force_method("centralized")),
        ("theorem2.efficiency", "simulate_accuracy", overload_machines),
        ("theorem1.class-accuracies", "simulate_rule", force_options(correct_bias=True)),
        ("theorem1.delta02-simulated", "sample_wishart", decrement_dof),
        ("beyond.limit-one-shot", "relative_efficiency", force_method("two-round")),
        ("beyond.limit-two-round-loss", "limit_accuracy", force_method("one-shot")),
        ("beyond.debiased-two-round", "simulate_accuracy", force_options(correct_bias=False)),
        ("beyond.debiased-one-shot", "simulate_accuracy", force_options(correct_bias=False)),
        ("beyond.debiased-unbiased", "simulate_rule", force_options(correct_bias=False)),
        ("beyond.debiased-excess-error", "simulate_accuracy", force_options(correct_bias=False)),
        (
            "beyond.debiased-one-shot-weights",
            "predicted_moments",
            force_options(correct_bias=False),
        ),
        ("beyond.prediction-centralized", "predicted_accuracy", substitute_limit),
        ("beyond.prediction-one-shot", "predicted_accuracy", force_method("two-round")),
        ("beyond.prediction-two-round", "predicted_accuracy", force_method("one-shot")),
        ("beyond.sampler-two-round", "simulate_rule", force_method("one-shot")),
        ("beyond.sampler-default-rule", "simulate_rule", force_options(correct_bias=False)),
        ("beyond.iterative-exact", "fit", force_options(method="two-round")),
    ],
)
def test_injected_fault_is_detected(monkeypatch, check_claim, claim, function, fault):
    monkeypatch.setattr(dlda, function, fault(getattr(dlda, function)))
    result = check_claim(f"dlda.{claim}")
    assert result.verdict in (Verdict.REFUTED, Verdict.INCONCLUSIVE), result.summary


@pytest.mark.parametrize("id", ["dlda.theorem1.fitted", "dlda.theorem2.fitted"])
def test_fitted_theorem_refutes_a_constant_rule(monkeypatch, check_claim, id):
    fit = dlda.fit

    def fit_constant_rule(shards, *, method, **options):
        rule = fit(shards, method="centralized", **options)
        if method == "centralized":
            return rule
        return replace(rule, coef=0 * rule.coef, intercept=rule.counts[1] - rule.counts[0])

    monkeypatch.setattr(dlda, "fit", fit_constant_rule)
    assert check_claim(id).verdict == "refuted"
