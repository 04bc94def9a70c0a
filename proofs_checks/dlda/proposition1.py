"""Proposition 1 and (S3.1): deterministic equivalents of inverse sample covariances.

By Definition 1, Aₙ ≍ Bₙ when tr Cₙ(Aₙ − Bₙ) → 0 almost surely for all Cₙ of bounded nuclear norm.
Simulation and second moments give convergence in probability. A quadratic form in a machine's
inverse covariance is distributed as m/χ²(m − p + 1), and a test matrix is a bounded sum of such
forms. So a summable fourth moment makes the convergence almost sure, without Lemma 2.
"""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np
lazy from hypothesis import strategies as st

from proofs_checks.dlda import suite
from proofs_checks.dlda._simulation import (
    CONDITIONS,
    THEOREM_1,
    Rng,
    get_regime_count,
    make_percent_strategy,
)
from ratecheck import Proposition, Result, Setting, by_effort, dlda, montecarlo

Case = dict[str, Any]


def check_equivalence(case: Case, rows: Callable[[int], Sequence[int]], *, largest: int) -> Result:
    """Test Definition 1 as p grows, for the mean inverse covariance of machines with `rows(p)`.

    Σ has random axes. Cₙ is not symmetric, has the case's fraction of full rank (at least 1), and
    has nuclear norm at most 2.
    """

    @cache
    def build_setting(p: int) -> tuple[Any, float]:
        rng = montecarlo.stream("setting", p)
        Sigma = dlda.random_covariance(p, condition=case["condition"], rng=rng)
        U, V = rng.standard_normal((2, p, max(1, round(case["relative_rank"] * p))))
        C = U @ (U + V).T / (np.linalg.norm(U) * np.linalg.norm(U + V))
        equivalent = dlda.deterministic_equivalent(Sigma, sizes=rows(p))
        # A sample covariance is RWR'/m, so tr C(RWR')⁻¹ = tr (R⁻¹CR⁻ᵀ)W⁻¹.
        whiten = np.linalg.inv(np.linalg.cholesky(Sigma))
        return whiten @ C @ whiten.T, np.trace(C @ equivalent)

    def draw_difference(rng: Rng, p: int) -> float:
        (C, equivalent), m = build_setting(p), np.array(rows(p))
        inverses = np.linalg.inv(dlda.sample_wishart(m, p, rng=rng)[0])
        return float(np.sum(C.T * np.tensordot(m**2 / m.sum(), inverses, 1)) - equivalent)

    # Four standard deviations, and the bias of p + 1 for p, from the inverse Wishart's moments.
    C, m = build_setting(largest)[0], np.array(rows(largest))
    spare, scales = m - largest - 1, m**2 / m.sum() / (m - largest - 1)
    noise = np.linalg.norm(C + C.T) * np.sqrt(np.sum(scales**2 / spare) / 2)
    tolerance = 4 * noise + abs(np.trace(C)) * np.sum(scales / spare)
    sizes = [largest // 8, largest // 4, largest]
    return montecarlo.converges_in_probability(
        draw_difference, 0, sizes=sizes, max_size=sizes[-1], tolerance=tolerance
    )


def check_across_cases(check: Callable[[Case], Result], **more: st.SearchStrategy[Any]) -> Result:
    cases = {"condition": st.integers(1, 100), "relative_rank": make_percent_strategy(0, 100)}
    return montecarlo.across(
        st.fixed_dictionaries({**more, **cases}), check, regimes=get_regime_count()
    )


@suite.claim(
    "proposition1.simulated",
    place="S3, (S3.1)",
    latex=r"\tilde\Theta = k^{-1}\sum_l (\tilde\Sigma^{(l)})^{-1} \asymp \Theta/(1 - k\gamma)",
    given=THEOREM_1,
)
def check_average_equivalent() -> Result:
    """The mean of the machines' inverse covariances is equivalent to Θ/(1 − kγ), also as k → ∞,
    for simulated machines and the matrix that `deterministic_equivalent` returns."""
    largest = by_effort(quick=32, standard=56, deep=120)
    return check_across_cases(
        lambda case: check_equivalence(case, lambda p: [round(p / case["c"])] * p, largest=largest),
        c=make_percent_strategy(20, 60),
    )


@suite.claim(
    "proposition1.unequal-shards",
    place="S3, (S3.1)",
    latex=r"\sum_l \frac{n_l}{n}(\tilde\Sigma^{(l)})^{-1}"
    r" \asymp \sum_l \frac{n_l/n}{1 - p/n_l}\Theta",
    given=[CONDITIONS[0], "each p/n_l stays below 1"],
    origin="extension",
)
def check_unequal_shards() -> Result:
    """With machines of unequal sizes, the weighted mean of their inverse covariances is equivalent
    to the weighted mean of their equivalents."""
    largest = by_effort(quick=48, standard=112, deep=300)
    return check_across_cases(
        lambda case: check_equivalence(
            case, lambda p: [round(p / c) for c in case["loads"]], largest=largest
        ),
        loads=st.lists(make_percent_strategy(15, 65), min_size=3, max_size=6, unique=True),
    )


@suite.claim(
    "proposition1.fourth-moment",
    place="Proposition 1",
    given="p = cm with 0 ≤ c < 1",
    origin="extension",
    expect="proved",
    formal=True,
)
def state_fourth_moment() -> Proposition:
    """m/χ²(m − p + 1) has a fourth moment about 1/(1 − c) of order 1/m², which is summable."""
    moments = {
        "nu": "(1 - c)*m + 1",
        "E1": "m/(nu - 2)",
        "E2": "E1*m/(nu - 4)",
        "E3": "E2*m/(nu - 6)",
        "E4": "E3*m/(nu - 8)",
        "a": "1/(1 - c)",
    }
    return Proposition(
        Setting("c in [0, 1)", moments),
        "limit(m^2*(E4 - 4*a*E3 + 6*a^2*E2 - 4*a^3*E1 + a^4), m, oo) == 12*a^6",
    )
