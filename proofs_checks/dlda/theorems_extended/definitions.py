"""The corrected rules and the predicted moments against their definitions, machine by machine.

Machine l has ν_l degrees of freedom, s_l = 1/n₁ + 1/n₂, t_l = 1/n₁ − 1/n₂, and the variance
inflation g_l of an inverse Wishart matrix. Two-round takes s and t from the counts of all rows.
"""

from itertools import product
from typing import Any, NamedTuple

import numpy as np
lazy import mpmath

from proofs_checks._forms import NUMERIC, Point, check_forms
from proofs_checks.dlda import suite
from proofs_checks.dlda._formulas import compute_inflation
from proofs_checks.dlda.estimators import (
    DRAWN,
    Shard,
    check_fit,
    compute_class_means,
    compute_local_rule,
)
from ratecheck import Result, all_of, dlda, montecarlo


class MachineTerms(NamedTuple):
    """One entry a machine. `weights` are the corrected rule's ω_l."""

    nu: Any
    g: Any
    s: Any
    t: Any
    weights: Any


def compute_machine_terms(method: str, n1: Any, n2: Any, p: int) -> MachineTerms:
    nu = n1 + n2 - 2
    if method == "two-round":
        nu = n1 + n2 - n1 / n1.sum() - n2 / n2.sum()
        n1, n2 = (np.full(len(counts), counts.sum()) for counts in (n1, n2))
    g, s = compute_inflation(nu, p), 1 / n1 + 1 / n2
    precisions = 1 / (g - 1) if method == "two-round" else 1 / (g * s)
    return MachineTerms(nu, g, s, 1 / n1 - 1 / n2, precisions / precisions.sum())


def compute_corrected_rule(method: str, shards: list[Shard]) -> Any:
    all_X, all_y = map(np.concatenate, zip(*shards, strict=True))
    n2, n1 = np.transpose([np.bincount(y) for _, y in shards])
    p = all_X.shape[1]
    terms = compute_machine_terms(method, n1, n2, p)
    sources = shards if method == "one-shot" else [(all_X, all_y)] * len(shards)
    local_rules = [
        compute_local_rule(*shard, compute_class_means(*source))
        for shard, source in zip(shards, sources, strict=True)
    ]
    rule = terms.weights * (terms.nu - p - 1) / (n1 + n2) @ local_rules
    rule[-1] += p * terms.weights @ terms.t / 2 + np.log(n1.sum() / n2.sum())
    return rule


@suite.claim(
    "beyond.debiased-steps",
    place="beyond Theorems 1 and 2",
    latex=r"w = \sum_l \omega_l \frac{\nu_l - p - 1}{n_l} w_l,\quad"
    r" \omega_l \propto 1/(g_l s_l) \text{ or } 1/(g_l - 1)",
    given=DRAWN,
    origin="extension",
)
def check_corrected_rules() -> Result:
    """The corrected one-shot and two-round fits are these means of the machines' rules, with
    Σ ω_l·p·t_l/2 added to b."""
    methods = "one-shot", "two-round"
    return all_of({m: check_fit(m, compute_corrected_rule, correct_bias=True) for m in methods})


def compute_prediction(
    method: str, sizes: Any, p: int, prior: Any, delta: Any, correct_bias: bool
) -> list[Any]:
    """EM, EB, EQ, and the accuracy at those values."""
    if method == "centralized":
        sizes, correct_bias = [np.sum(sizes, axis=0).tolist()], False
    n1, n2 = np.array([[mpmath.mpf(count) for count in pair] for pair in sizes]).T
    nu, g, s, t, weights = compute_machine_terms(method, n1, n2, p)
    scales = weights if correct_bias else (n1 + n2) ** 2 / sum(n1 + n2) / (nu - p - 1)
    M, B = scales.sum() * delta**2, 0 if correct_bias else p * scales @ t / 2
    if method == "two-round":
        Q = (delta**2 + p * s[0]) * (scales.sum() ** 2 + scales**2 @ (g - 1))
    else:
        Q = scales.sum() * M + scales**2 @ (g * (p * s + delta**2) - delta**2)
    T = mpmath.log((1 - prior) / prior) + B
    first, second = (mpmath.ncdf((M / 2 + sign * T) / mpmath.sqrt(Q)) for sign in (-1, 1))
    return [M, B, Q, prior * first + (1 - prior) * second]


@suite.claim(
    "beyond.prediction-definition",
    place="beyond Theorems 1 and 2",
    latex=r"EQ_{two} = (\delta^2 + ps)\left[\bar a^2 + \sum_l \omega_l^2 a_l^2(g_l - 1)\right]",
    given="drawn designs, to 11 digits in floats and to 24 with `digits=25`",
    origin="extension",
)
def check_prediction_definition() -> Result:
    """`predicted_moments` is this formula for two-round, and that of `prediction-one-shot-moments`
    for the other rules. `predicted_accuracy` is the accuracy at those moments."""
    rng = montecarlo.stream()

    def predict_moments(sizes: Any, **model: Any) -> list[Any]:
        is_equal = len(set(map(tuple, sizes))) == 1
        model |= {"n": int(np.sum(sizes)), "k": len(sizes)} if is_equal else {"sizes": sizes}
        return [*vars(dlda.predicted_moments(**model)).values(), dlda.predicted_accuracy(**model)]

    rules = [("centralized", True), *product(["one-shot", "two-round"], [False, True])]
    points: list[Point] = [
        {"method": method, "correct_bias": correct_bias, "sizes": sizes, "prior": 0.25}
        | {"p": int(rng.integers(2, 8)), "delta": rng.uniform(1, 3)}
        for method, correct_bias in rules
        for sizes in (rng.integers([7, 20], [20, 40], (3, 2)).tolist(), [[6, 18]] * 4)
    ]
    return check_forms(predict_moments, compute_prediction, points, NUMERIC)
