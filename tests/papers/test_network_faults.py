"""The network paper's claims fail for a faulty algorithm, and for a baseline in its place."""

from dataclasses import replace

import numpy as np
import pytest

from ratecheck import Verdict, sbm


def flip_labels(labels, stride):
    return np.where(np.arange(len(labels)) % stride == 0, -1 - labels, labels)


def patch_labels(monkeypatch, name, compute_labels):
    refine = getattr(sbm, name)

    def refine_wrongly(*arguments, **options):
        fit = refine(*arguments, **options)
        return replace(fit, labels=compute_labels(fit))

    monkeypatch.setattr(sbm, name, refine_wrongly)


def patch_options(monkeypatch, name, **forced):
    function = getattr(sbm, name)
    monkeypatch.setattr(sbm, name, lambda *args, **options: function(*args, **options | forced))


def label_all_as_community(graph, n_communities, rng):
    return np.zeros(graph.shape[0], int)


@pytest.mark.parametrize(
    "name", ["algorithm-s1.oracle", "proposition1.simulated", "figure-s6.degrees"]
)
def test_race_with_a_tenth_of_labels_flipped_is_refuted(name, monkeypatch, check_claim):
    patch_labels(monkeypatch, "race", lambda fit: flip_labels(fit.labels, 10))
    assert check_claim(f"sbm.{name}").verdict == Verdict.REFUTED


@pytest.mark.parametrize("name", ["theorem3.simulated", "theorem3.communities"])
def test_theorem3_refutes_a_constant_labelling(name, monkeypatch, check_claim):
    patch_labels(monkeypatch, "racen", lambda fit: np.full_like(fit.labels, -1))
    assert check_claim(f"sbm.{name}").verdict == Verdict.REFUTED


@pytest.mark.parametrize("name", ["theorem1.simulated", "theorem1.regimes", "theorem3.regimes"])
def test_rate_refutes_a_constant_initialiser(name, monkeypatch, check_claim):
    patch_options(monkeypatch, "racen_risk", init=label_all_as_community)
    assert check_claim(f"sbm.{name}").verdict == Verdict.REFUTED


@pytest.mark.parametrize("name", ["theorem4.simulated", "theorem5.simulated"])
def test_initialiser_bound_refutes_degree_clustering(name, monkeypatch, check_claim):
    initialise = sbm.initialise
    monkeypatch.setattr(
        sbm, "initialise", lambda graph, *_, rng, trim: initialise(graph, 1, "degree", rng=rng)
    )
    assert check_claim(f"sbm.{name}").verdict == Verdict.REFUTED


@pytest.mark.parametrize("name", ["corollary-s1.simulated", "figure-s9.loss"])
def test_initialiser_with_half_of_labels_flipped_is_refuted(name, monkeypatch, check_claim):
    initialise = sbm.initialise
    monkeypatch.setattr(sbm, "initialise", lambda *a, **kw: flip_labels(initialise(*a, **kw), 2))
    assert check_claim(f"sbm.{name}").verdict == Verdict.REFUTED


@pytest.mark.parametrize(
    ("name", "log10_factor"),
    [
        ("lemma7.oracle", 1),
        ("lemma4.simulated", 2),
        ("theorem2.simulated", -2),
        ("corollary1.exponent", -2),
    ],
)
def test_scaled_risk_is_refuted(name, log10_factor, monkeypatch, check_claim):
    def scale_risk(*arguments, racen_risk=sbm.racen_risk, **options):
        risk = racen_risk(*arguments, **options)
        return replace(risk, log10_errors=risk.log10_errors + log10_factor)

    monkeypatch.setattr(sbm, "racen_risk", scale_risk)
    assert check_claim(f"sbm.{name}").verdict == Verdict.REFUTED


@pytest.mark.parametrize("factor", [0.5, 2])
@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("theorem1.regimes", Verdict.REFUTED),
        ("theorem2.regimes", Verdict.INCONCLUSIVE),  # A comparison of floats never refutes.
        ("theorem3.regimes", Verdict.REFUTED),
        ("theorem3.communities", Verdict.REFUTED),
    ],
)
def test_halved_or_doubled_exponent_fails(name, expected, factor, monkeypatch, check_claim):
    log_error_bound = sbm.log_error_bound
    monkeypatch.setattr(sbm, "log_error_bound", lambda *args: factor * log_error_bound(*args))
    assert check_claim(f"sbm.{name}").verdict == expected


@pytest.mark.parametrize(("function", "name"), [("race", "algorithm-s1"), ("racen", "algorithm1")])
def test_steps_fail_when_refinement_is_skipped(function, name, monkeypatch, check_claim):
    patch_labels(monkeypatch, function, lambda fit: fit.initial_labels)
    assert check_claim(f"sbm.{name}.steps").verdict == Verdict.INCONCLUSIVE
