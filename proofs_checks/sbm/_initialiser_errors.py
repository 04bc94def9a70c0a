"""The count of nodes that INIT or ESC mislabels, against a bound, across drawn regimes."""

from collections.abc import Callable

from numpy.random import Generator
lazy from hypothesis.strategies import SearchStrategy

from proofs_checks.sbm._regimes import make_regime_strategy
from ratecheck import Result, by_effort, montecarlo, sbm
lazy from ratecheck.sbm.strategies import Regime

TRIMMED = "τ = 2(np + 1)"
SMALL_COMMUNITIES = (
    "400 ≤ n ≤ 800, a community with 5% to 25% of the nodes, and n₁I* from 6 to 7",
    "p/q is 1.1 or 1.25 times n₂/n₁, where clustering the degrees does not meet the bound",
)


def make_small_community_strategy() -> SearchStrategy[Regime]:
    """The strategy that `SMALL_COMMUNITIES` describes."""
    return make_regime_strategy(
        n=[400, 600, 800], percent=[20, 10, 5, 25], contrast=[1.25, 1.1], exponent=[6, 7]
    )


def check_error_count(
    init: str, regimes: SearchStrategy[Regime], compute_bound: Callable[[Regime], float]
) -> Result:
    """Check that `init` mislabels at most `compute_bound(regime)` nodes in 95% of graphs."""

    def check_regime(r: Regime) -> Result:
        bound = compute_bound(r)

        def is_within_bound(rng: Generator) -> bool:
            graph, truth = r.sample(rng)
            labels = sbm.initialise(graph, 1, init, trim=2 * (r.n * r.p + 1), rng=rng)
            return r.n * sbm.extraction_loss(truth, labels) <= bound

        tolerance = by_effort(quick=0.25, standard=0.1, deep=0.02)
        return montecarlo.probability(is_within_bound, at_least=0.95, tolerance=tolerance)

    return montecarlo.across(regimes, check_regime, regimes=by_effort(quick=2, standard=6, deep=48))
