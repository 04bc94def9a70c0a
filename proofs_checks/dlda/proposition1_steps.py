"""The steps of the proof of Proposition 1."""

from typing import Any

import numpy as np

from proofs_checks.dlda import suite
from proofs_checks.dlda._simulation import CONDITIONS, Rng
from proofs_checks.dlda._terms import compute_operator_norm
from ratecheck import Proposition, Result, Setting, dlda, montecarlo
from ratecheck.prove import Derivation
from ratecheck.prove.hints import cite_theorem, rewrite_term


@suite.claim("proposition1.fixed-point", place="S2, step 1.1", expect="proved", formal=True)
def state_fixed_point() -> Proposition:
    """The factor 1/(1 − γ) solves the equation that defines the deterministic equivalent."""
    return Proposition(Setting("gamma in (0, 1)", {"x": "1/(1 - gamma)"}), "x/(1 + gamma*x) == 1")


@suite.claim(
    "proposition1.tau-range",
    place="S2, step 1.2",
    given="x = ε/c₄ is in (0, 1]",
    expect="proved",
    formal=True,
)
def state_tau_range() -> Proposition:
    """Once γ is small, τ = ε/c₄ − 2√γ lies between ε/(2c₄) and ε/c₄."""
    return Proposition(
        Setting(["x in (0, 1]", "s in (0, 1)"], {"gamma": "s*x^2/16"}),
        "x/2 < x - 2*sqrt(gamma) < x",
    )


@suite.claim(
    "proposition1.summable-tails",
    place="S2, step 1.2",
    given="√γ ≤ t, which holds eventually",
    origin="corrected",
    expect="proved",
    formal=True,
)
def state_summable_tails() -> Proposition:
    """At this t, which does not depend on m, the corrected bound of Lemma 2 is at most ε. So the
    tails are summable, though not with the exponent that the proof takes from Lemma 2."""
    return Proposition(
        Setting(["t in (0, 1/2)", "s in [0, 1]"], {"epsilon": "(1 - 2*t)^(-2) - 1"}),
        "(1 - s*t - t)^(-2) - 1 <= epsilon",
    )


@suite.claim("proposition1.geometric-tail", place="S2, step 1.2", expect="proved", formal=True)
def state_geometric_tail() -> Proposition:
    """The tail of the geometric series has the printed closed form, which tends to 0."""
    return Proposition(
        Setting("a > 0, N in integers [0, oo)"),
        "sum(exp(-a*n), n, N + 1, oo) == exp(-a*N)/(exp(a) - 1)",
        "limit(exp(-a*x)/(exp(a) - 1), x, oo) == 0",
    )


@suite.claim("proposition1.trace-inequality", place="S2, step 1.2", expect="proved", formal=True)
def state_trace_inequality() -> Proposition:
    """A trace of a product is at most the nuclear norm of one factor times the operator norm of
    the other."""
    return Derivation(
        Setting("p in integers [1, oo), A, C in matrices(p, p)"),
        "abs(trace(C*A)) <= norm(C, nuclear)*norm(A)",
        rewrite_term("trace(C*A)", "trace(transpose(transpose(A))*C)"),
        rewrite_term("norm(A)", "norm(transpose(A))"),
        cite_theorem("norm duality", m="p", n="p", U="transpose(A)", W="C"),
    )


@suite.claim(
    "proposition1.small-load",
    place="S2, (S2.2)",
    latex=r"\|(\tilde\Sigma^{(l)})^{-1} - \Theta\| \to_p 0",
    given=[CONDITIONS[0], "p/m → 0"],
)
def check_small_load() -> Result:
    """When p/m → 0 the inverse covariance tends to Θ in norm, in probability. The proof rests on
    Lemma 2, but the claim stands."""

    def draw_error(rng: Rng, m: int) -> Any:
        p = round(m**0.2)
        Sigma = dlda.random_covariance(p, condition=4, rng=rng)
        root = np.linalg.cholesky(Sigma)
        S = root @ dlda.sample_wishart(m, p, rng=rng)[0] @ root.T / m
        return compute_operator_norm(np.linalg.inv(S) - np.linalg.inv(Sigma))

    return montecarlo.converges_in_probability(
        draw_error, 0, sizes=[10**2, 10**4, 10**8], max_size=10**8, tolerance=0.005
    )
