"""`dlda.fit` against the paper's three rules, computed directly from all the rows."""

from collections.abc import Callable
from typing import Any

import numpy as np

from proofs_checks.dlda import suite
from proofs_checks.dlda._simulation import TWO_ROUND
from ratecheck import Result, by_effort, dlda, montecarlo, prove

type Shard = tuple[Any, Any]


def compute_class_means(X: Any, y: Any) -> Any:
    return np.array([X[y == label].mean(axis=0) for label in (0, 1)])


def compute_local_rule(X: Any, y: Any, means: Any) -> Any:
    """(w, b) before the priors enter, from the covariance about `means` with divisor len(y)."""
    residuals = X - means[y]
    w = np.linalg.solve(residuals.T @ residuals / len(y), means[1] - means[0])
    return np.append(w, -means.mean(axis=0) @ w)


def compute_rule(method: str, shards: list[Shard]) -> Any:
    all_X, all_y = map(np.concatenate, zip(*shards, strict=True))
    global_means = compute_class_means(all_X, all_y)
    machines = [(all_X, all_y)] if method == "centralized" else shards
    rules = [
        compute_local_rule(
            X, y, compute_class_means(X, y) if method == "one-shot" else global_means
        )
        for X, y in machines
    ]
    rule = np.average(rules, axis=0, weights=[len(y) for _, y in machines])
    rule[-1] += np.log(all_y.sum() / (1 - all_y).sum())
    return rule


def check_fit(
    method: str,
    compute_expected: Callable[[str, list[Shard]], Any] = compute_rule,
    *,
    correct_bias: bool = False,
) -> Result:
    rng, errors = montecarlo.stream(), []
    designs = rng.integers([1, 2], [7, 6], (by_effort(quick=5, standard=20, deep=300), 2))
    for p, k in designs.tolist():
        sizes = tuple(map(tuple, rng.integers(10, 40, (k, 2)).tolist()))
        regime = dlda.Regime(sizes=sizes, p=p, prior=0.5, delta=rng.uniform(1, 3))
        shards = dlda.Population.random(regime, rng=rng).sample(regime, rng=rng)
        fitted = dlda.fit(shards, method=method, correct_bias=correct_bias)
        expected = compute_expected(method, shards)
        difference = np.append(fitted.coef, fitted.intercept) - expected
        errors.append(np.linalg.norm(difference) / np.linalg.norm(expected))
    return prove.at_most(errors, 1e-9, p=designs[:, 0], k=designs[:, 1])


DRAWN = "drawn populations, on machines of unequal sizes and class mixes, to a relative 1e-9"


@suite.claim(
    "estimator.centralized",
    place="S3, part (3)",
    latex=r"w = \hat\Sigma^{-1}\hat\mu_d,\quad b = -\hat\mu_a^\top w - \hat L",
    given=DRAWN,
    origin="reconstructed",
)
def check_centralized_rule() -> Result:
    """The centralized fit is linear discriminant analysis on all the rows."""
    return check_fit("centralized")


@suite.claim(
    "estimator.one-shot",
    place="S4, (S4.1)",
    latex=r"w = \sum_l \omega_l w_l,\quad w_l = \hat\Sigma_l^{-1}\hat\mu_{dl},"
    r"\quad b = -\sum_l \omega_l \hat\mu_{al}^\top w_l - \hat L",
    given=DRAWN,
    origin="reconstructed",
)
def check_one_shot_rule() -> Result:
    """The uncorrected one-shot fit is the mean of the machines' own rules, weighted by rows."""
    return check_fit("one-shot")


@suite.claim(
    "estimator.two-round",
    place="S3, (S3.2)",
    latex=r"w = \sum_l \omega_l (\hat\Sigma_{two}^{(l)})^{-1}\hat\mu_d,"
    r"\quad b = -\hat\mu_a^\top w - \hat L",
    given=[DRAWN, TWO_ROUND],
    origin="reconstructed",
)
def check_two_round_rule() -> Result:
    """The uncorrected two-round fit applies the weighted mean of the machines' inverse covariances
    to the difference of the global class means."""
    return check_fit("two-round")
