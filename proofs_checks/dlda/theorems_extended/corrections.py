"""The bias-corrected one-shot and two-round rules, which `correct_bias=True` selects."""

from typing import Any

import numpy as np
lazy import sympy

from proofs_checks.dlda import suite
from proofs_checks.dlda._formulas import compute_inflation
from proofs_checks.dlda._simulation import (
    CONDITIONS,
    THEOREM_1,
    Rng,
    check_efficiency_limit,
    get_regime_count,
    make_limit_strategy,
)
from ratecheck import Result, Table, all_of, by_effort, check, dlda, montecarlo

TRIED = "tried for c from 0.3 to 0.7 and π₁ from 0.1 to 0.25, where the paper's rules lose most"


def check_efficiency(method: str) -> Result:
    return montecarlo.across(
        make_limit_strategy(prior=(10, 25)),
        lambda limit: check_efficiency_limit(1, method, limit, correct_bias=True),
        regimes=get_regime_count(),
    )


@suite.claim(
    "beyond.debiased-two-round",
    place="beyond Theorem 1",
    latex=r"w = \sum_l \omega_l(\nu_l - p - 1)A_l^{-1}\hat\mu_d,\quad "
    r"b = -\hat\mu_a^\top w + pt/2 - L \implies \hat A/\hat A_{cen} \to_p 1",
    given=[*THEOREM_1, TRIED],
    origin="extension",
)
def check_two_round_efficiency() -> Result:
    """The corrected two-round rule is efficient even when c > 0 and the priors differ."""
    return check_efficiency("two-round")


@suite.claim(
    "beyond.debiased-one-shot",
    place="beyond Theorem 2",
    latex=r"v_l = (n_l - p - 3)W_l^{-1}\hat\mu_d^{(l)},\quad w = \sum_l \omega_l v_l,\quad "
    r"b = -\sum_l \omega_l(\hat\mu_a^{(l)\top}v_l - pt_l/2) - L"
    r" \implies \hat A/\hat A_{cen} \to_p 1",
    given=[*THEOREM_1, TRIED],
    origin="extension",
)
def check_one_shot_efficiency() -> Result:
    """The corrected one-shot rule is efficient even when c > 0 and the priors differ."""
    return check_efficiency("one-shot")


@suite.claim(
    "beyond.debiased-unbiased",
    place="beyond Theorem 2",
    latex=r"E\,w^\top\mu_d = \delta^2,\quad E(b + w^\top\mu_a) = -L",
    given=[CONDITIONS[0], "each machine has both classes and at least p + 6 rows"],
    origin="extension",
)
def check_unbiasedness() -> Result:
    """The corrected one-shot rule has the Bayes rule's separation and threshold on average, at any
    size."""

    def check_regime(regime: dlda.Regime) -> Result:
        def draw_errors(rng: Rng, size: int) -> tuple[Any, Any]:
            M, B, _ = dlda.simulate_rule("one-shot", regime, replicates=size, rng=rng)
            return (M - regime.delta**2) / regime.delta**2, B

        return all_of(
            {
                "separation": montecarlo.mean(
                    lambda rng, size: draw_errors(rng, size)[0],
                    equals=0,
                    tolerance=0.03,
                    light_tails=True,
                ),
                "threshold": montecarlo.mean(
                    lambda rng, size: draw_errors(rng, size)[1],
                    equals=0,
                    tolerance=0.05,
                    light_tails=True,
                ),
            }
        )

    strategy = dlda.strategies.regimes(
        p=(5, 20), k=(2, 5), c=(0.1, 0.4), prior=(0.1, 0.4), delta=(1, 2.5), equal_shards=False
    )
    return montecarlo.across(strategy, check_regime, regimes=get_regime_count())


@suite.claim(
    "beyond.debiased-two-round-weights",
    place="beyond Theorem 1",
    latex=r"\omega_l \propto 1/(g_l - 1) \text{ minimises } "
    r"EQ = (\delta^2 + ps)\left[1 + \sum_l \omega_l^2(g_l - 1)\right]",
    given="two machines of m ≥ p + 6 and 3m rows, with equal classes",
    origin="extension",
    expect="proved",
)
def check_two_round_weights() -> Result:
    """With any other weights, the two-round rule's predicted variance exceeds that of the default
    by a square."""
    m, p, delta = sympy.symbols("m p delta", positive=True)
    sizes = [m, 3 * m]
    n, half = sum(sizes), sympy.S.Half
    default = dlda.predicted_moments("two-round", sizes=sizes, p=p, prior=half, delta=delta)
    u, v = (compute_inflation(rows - 2 * rows / n, p) - 1 for rows in sizes)
    least = (delta**2 + 4 * p / n) * (1 + u * v / (u + v))
    ratio = sympy.QQ.frac_field(m, p, delta).from_sympy(default.variance / least).as_expr()
    return all_of(
        {
            "the least of ω²u + (1 − ω)²v is uv/(u + v)": check(
                "w^2*u + (1 - w)^2*v == u*v/(u + v) + (u + v)*(w - v/(u + v))^2",
                ["u > 0", "v > 0", "w in [0, 1]"],
            ),
            "the default attains it": check(
                "ratio == 1",
                ["p >= 1", "m >= p + 6", "delta > 0"],
                define={"ratio": ratio},
            ),
        }
    )


@suite.claim(
    "beyond.debiased-one-shot-weights",
    place="beyond Theorem 2",
    latex=r"EQ - \delta^2 \le 1.01\big/\sum_l [g_l(\delta^2 + ps_l) - \delta^2]^{-1}",
    given="five machines with the classes mixed 3 : 7, each with at least p + 30 rows",
    origin="extension",
)
def check_one_shot_weights() -> Result:
    """The optimal one-shot weights depend on the unknown δ. The default ones do not, and their
    excess variance is within 1% of the optimum."""

    def is_violated(rng: Rng) -> Any:
        p, delta = rng.integers(1, 100), rng.uniform(0.2, 6)
        counts = np.outer(np.ceil((p + 30) / 10 * 30 ** rng.random(5)), [3, 7])
        default = dlda.predicted_moments("one-shot", sizes=counts, p=p, prior=0.3, delta=delta)
        g, s = compute_inflation(counts.sum(axis=1) - 2, p), (1 / counts).sum(axis=1)
        least = 1 / np.sum(1 / (g * (delta**2 + p * s) - delta**2))
        return default.variance - delta**2 > 1.01 * least

    return montecarlo.probability(is_violated, at_most=0, tolerance=0.05)


@suite.claim(
    "beyond.debiased-excess-error",
    place="beyond Theorem 1",
    latex=r"E(\hat A_{cen} - \hat A_{corrected}) \le E(\hat A_{cen} - \hat A_{two})/20",
    given="n = 20,000, p = 100, k = 100, π₁ = 0.2 and δ = 1.5",
    origin="extension",
)
def check_excess_error() -> Result:
    """The default two-round rule loses at most a twentieth as much accuracy as the paper's."""
    design = dlda.Regime(n=20_000, p=100, k=100, prior=0.2, delta=1.5).keywords

    def draw_excess_error(rng: Rng, size: int, method: str, *, correct_bias: bool) -> Any:
        central, distributed = (
            dlda.simulate_accuracy(x, **design, correct_bias=correct_bias, replicates=size, rng=rng)
            for x in ("centralized", method)
        )
        return central - distributed

    def draw_error_difference(rng: Rng, size: int) -> Any:
        ours, paper = (
            draw_excess_error(rng, size, "two-round", correct_bias=x) for x in (True, False)
        )
        return ours - paper / 20

    rng, count = montecarlo.stream("table"), by_effort(quick=50, standard=300, deep=300)
    rows = [
        [
            method,
            *(draw_excess_error(rng, count, method, correct_bias=x).mean() for x in (False, True)),
        ]
        for method in ("two-round", "one-shot")
    ]
    table = Table(f"Excess error, in {count} replicates", ["method", "paper", "corrected"], rows)
    return montecarlo.mean(
        draw_error_difference, at_most=0, tolerance=1e-5, light_tails=True
    ).showing(table)
