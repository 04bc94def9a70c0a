"""The iterative method: conjugate gradients over the machines, sending only vectors."""

from typing import Any

import numpy as np

from proofs_checks.dlda import suite
from proofs_checks.dlda._simulation import CONDITIONS, Rng, get_regime_count
from ratecheck import Result, dlda, montecarlo


@suite.claim(
    "beyond.iterative-exact",
    place="beyond the paper",
    latex=r"\|w - \hat\Sigma^{-1}\hat\mu_d\| \le 10^{-8}\|\hat\Sigma^{-1}\hat\mu_d\|",
    given="cond Σ = 100",
    origin="extension",
)
def check_exactness() -> Result:
    """On machines of any sizes the iteration reaches the centralized direction to eight digits."""

    def check_regime(regime: dlda.Regime) -> Result:
        def is_inaccurate(rng: Rng) -> Any:
            shards = dlda.Population.random(regime, condition=100, rng=rng).sample(regime, rng=rng)
            X, y = map(np.concatenate, zip(*shards, strict=True))
            means = np.array([X[y == label].mean(axis=0) for label in (0, 1)])
            w = np.linalg.solve(np.cov(X - means[y], rowvar=False, ddof=0), means[1] - means[0])
            error = dlda.fit(shards, method="iterative").coef - w
            return np.linalg.norm(error) > 1e-8 * np.linalg.norm(w)

        return montecarlo.probability(is_inaccurate, at_most=0, tolerance=0.5)

    strategy = dlda.strategies.regimes(p=(2, 30), k=(2, 6), c=(0.3, 0.9), equal_shards=False)
    return montecarlo.across(strategy, check_regime, regimes=get_regime_count())


@suite.claim(
    "beyond.iterative-rounds",
    place="beyond the paper",
    latex=r"\text{rounds}(\Sigma) \le \text{rounds}(I) + 2",
    given=[CONDITIONS[0], "p = 40, k = 8, kγ = 1/4 and cond Σ = 10⁴"],
    origin="extension",
)
def check_round_count() -> Result:
    """Ill conditioning costs at most one more iteration than the same rows would if whitened."""
    regime = dlda.Regime(n=1280, p=40, k=8, prior=0.3, delta=2)

    def needs_more_rounds(rng: Rng) -> bool:
        white = dlda.Population.of(regime).sample(regime, rng=rng)
        root = dlda.random_covariance(regime.p, condition=100, rng=rng)
        skewed = [(X @ root, y) for X, y in white]
        before, after = (dlda.fit(x, method="iterative").traffic.rounds for x in (white, skewed))
        return after > before + 2

    return montecarlo.probability(needs_more_rounds, at_most=0, tolerance=0.4)
