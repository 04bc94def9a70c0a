"""What the simulated claims share: regimes that grow, and checks that read the same replicates."""

import math
from collections import defaultdict, deque
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
lazy from hypothesis import strategies as st
lazy from scipy import special

from ratecheck import Plot, Result, Series, all_of, by_effort, dlda, montecarlo

Rng = np.random.Generator
Limit = Mapping[str, Any]

CONDITIONS = (
    "two Gaussian classes with a common covariance, whose eigenvalues stay in a fixed range",
    "k machines of m = n/k rows, each with the same mix of classes",
    "γ = p/n → 0 and m → ∞",
)
THEOREM_1 = (*CONDITIONS, "kγ → c in [0, 1)")
THEOREM_2 = (*CONDITIONS, "kγ → 0")
TWO_ROUND = "Σ̂_two is centred at the global means, our reading of a definition in the main text"
_BATCH_SIZE = 40  # A check of convergence needs 35 replicates if all are within its tolerance.


def make_percent_strategy(low: int, high: int) -> st.SearchStrategy[float]:
    return st.integers(low, high).map(lambda x: x / 100)


def make_limit_strategy(
    *, c: tuple[int, int] = (30, 70), prior: tuple[int, int] = (10, 90)
) -> st.SearchStrategy[Limit]:
    """What stays fixed as n grows: c = kγ and the prior of class 1, in hundredths, and δ."""
    return st.fixed_dictionaries(
        {
            "c": make_percent_strategy(*c),
            "prior": make_percent_strategy(*prior),
            "delta": make_percent_strategy(100, 300),
        }
    )


def build_growing_regime(limit: Limit, n: int) -> dlda.Regime:
    """∛n machines, so that γ → 0 and m → ∞. kγ stays at c, or falls like 1/k if c is 0."""
    k = round(n ** (1 / 3))
    p = round((limit["c"] or 1 / k) * n / k)
    return dlda.Regime(n=n, p=p, k=k, prior=limit["prior"], delta=limit["delta"])


def check_convergence(
    draw: Callable[[Rng, dlda.Regime], Mapping[str, ArrayLike]],
    limit: Limit,
    values: Mapping[str, float],
    *,
    within: float,
    further: int = 1,
) -> Result:
    """Check that each statistic tends to its value on the way `towards` the limit.

    The errors are O(γ) = O(1/k), so the tolerance is `within`/k at the largest k. A cheap
    simulation goes `further` times as far.
    """
    k = further * by_effort(quick=250, standard=1000, deep=5000)

    def select_statistic(name: str) -> Callable[..., float]:
        return split_statistics(lambda rng, n: draw(rng, build_growing_regime(limit, n)))(name)

    return all_of(
        {
            name: montecarlo.converges_in_probability(
                select_statistic(name),
                value,
                sizes=[10**3, 40**3, k**3],
                tolerance=within / k,
                max_size=k**3,
            )
            for name, value in values.items()
        }
    )


def draw_accuracies(
    method: str, regime: dlda.Regime, rng: Rng, *, correct_bias: bool = False
) -> Any:
    """A batch of the accuracies of a fitted rule: the paper's, unless it is corrected."""
    return dlda.simulate_accuracy(
        method, **regime.keywords, correct_bias=correct_bias, replicates=_BATCH_SIZE, rng=rng
    )


def check_efficiency_limit(
    value: float, method: str, limit: Limit, *, correct_bias: bool = False
) -> Result:
    """Check the limit of a rule's accuracy over the centralized rule's.

    The two are drawn independently. Each tends to a constant, so their joint distribution does not
    matter.
    """

    def draw_efficiency(rng: Rng, regime: dlda.Regime) -> dict[str, Any]:
        accuracy = draw_accuracies(method, regime, rng, correct_bias=correct_bias)
        return {"efficiency": accuracy / draw_accuracies("centralized", regime, rng)}

    # With c = 0, γ falls like 1/k², and so does the error.
    within, further = 1 if limit["c"] else 0.02, 5 if method == "one-shot" else 1
    return check_convergence(
        draw_efficiency, limit, {"efficiency": value}, within=within, further=further
    )


def plot_convergence(method: str, limit: Limit) -> Plot:
    """The accuracy of the paper's rule on the way to its limit, beside the prediction."""
    regimes = [build_growing_regime(limit, k**3) for k in (6, 9, 14, 22, 36, 60, 100)]
    n, rng = [regime.n for regime in regimes], montecarlo.stream("plot")
    drawn = [draw_accuracies(method, regime, rng) for regime in regimes]
    low, median, high = np.quantile(drawn, [0.25, 0.5, 0.75], axis=1).tolist()
    predicted = [dlda.predicted_accuracy(method, **r.keywords, correct_bias=False) for r in regimes]
    series = [
        Series("simulated median and quartiles", n, median, low, high, "points"),
        Series("predicted", n, predicted),
    ]
    for name in dict.fromkeys([method, "centralized"] if limit["c"] else ["centralized"]):
        value = dlda.limit_accuracy(name, **limit)
        series.append(Series(f"{name} limit", n, [value] * len(n), style="dashed"))
    title = f"{method}: kγ → {limit['c']}, prior {limit['prior']}, δ = {limit['delta']}"
    return Plot(title, "n", "accuracy", series, log_x=True)


def get_regime_count() -> int:
    """How many regimes Hypothesis draws for a costly check."""
    return by_effort(quick=2, standard=6, deep=40)


def split_statistics(
    draw: Callable[..., Mapping[str, ArrayLike]],
) -> Callable[[str], Callable[..., float]]:
    """Split a simulation of several named statistics, singly or in batches, into one for each.

    Each check still reads independent replicates. The checks depend on one another, which the
    union bound behind their false-alarm probability allows.
    """
    unread: dict[tuple[Any, ...], deque[float]] = defaultdict(deque)

    def select_statistic(name: str) -> Callable[..., float]:
        def draw_next_value(rng: Rng, *n: int) -> float:
            if not unread[name, n]:
                for other, values in draw(rng, *n).items():
                    unread[other, n].extend(np.atleast_1d(values))
            return unread[name, n].popleft()

        return draw_next_value

    return select_statistic


def draw_class_accuracies(method: str, regime: dlda.Regime, rng: Rng) -> dict[str, Any]:
    """A batch of the accuracies of the paper's rule on each class."""
    M, B, Q = dlda.simulate_rule(
        method, regime, correct_bias=False, replicates=_BATCH_SIZE, rng=rng
    )
    return compute_class_accuracies(M / Q**0.5, (compute_log_odds(regime.prior) + B) / Q**0.5)


def compute_class_accuracies(separation: Any, threshold: Any) -> dict[str, Any]:
    """The accuracies of a score with unit variance."""
    return {
        "class 1": special.ndtr(separation / 2 - threshold),
        "class 2": special.ndtr(separation / 2 + threshold),
    }


def compute_log_odds(prior: float) -> float:
    """L = log(π₂/π₁)."""
    return math.log((1 - prior) / prior)
