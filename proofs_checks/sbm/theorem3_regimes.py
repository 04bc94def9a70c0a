"""Theorem 3 across drawn regimes: the exponent from both sides, and several communities."""

import math

from numpy.random import Generator
lazy from hypothesis import strategies as st

from proofs_checks.sbm import suite
from proofs_checks.sbm._regimes import WIDE_REGIMES, build_regime, check_exponent
from proofs_checks.sbm._simulation import UNTRIMMED, compute_log_rate
from ratecheck import Result, all_of, by_effort, montecarlo, sbm


@suite.claim(
    "theorem3.regimes",
    place="Theorem 3 and Corollary 1",
    latex=r"\tfrac34 \le \frac{-\log\mathbb{P}(\check c(i) \ne c(i) \mid A^{-i})}{n_1 I_{t^*}}"
    r" \le \tfrac32",
    given=[*WIDE_REGIMES, UNTRIMMED],
    origin="extension",
)
def check_racen_exponent() -> Result:
    """In at least 90% of graphs, the exponent of RACEn's exact error given the rest of the graph is
    between 3/4 and 3/2 of n₁I*. A halved or doubled exponent, or a constant labelling, fails."""
    return check_exponent()


def check_community_model(model: dict[str, int]) -> Result:
    count, size = model["communities"], model["size"]
    regime = build_regime(2 * size, 50, model["ratio"], exponent=4)
    rate = math.exp(compute_log_rate(regime))

    def draw_loss(rng: Generator, *, leave_one_out: bool) -> float:
        graph, truth = sbm.sample([size] * (count + 1), (regime.p, regime.q), rng=rng)
        refine = sbm.racen if leave_one_out else sbm.race
        return sbm.clustering_loss(truth, refine(graph, count, rng=rng).labels)

    return all_of(
        {
            "RACE": montecarlo.mean(
                lambda rng: draw_loss(rng, leave_one_out=False) / rate,
                at_least=0.1,
                at_most=1,
                tolerance=by_effort(quick=0.08, standard=0.05, deep=0.02),
                light_tails=True,
            ),
            "RACEn": montecarlo.probability(
                lambda rng: draw_loss(rng, leave_one_out=True) <= rate**0.75,
                at_least=0.9,
                tolerance=by_effort(quick=0.7, standard=0.5, deep=0.05),
            ),
        }
    )


@suite.claim(
    "theorem3.communities",
    place="beyond Theorem 3",
    latex=r"\tfrac{1}{10} e^{-x} \le \mathbb{E}\,\tilde\ell_{\mathrm{RACE}} \le e^{-x},\quad"
    r" \mathbb{P}\{\tilde\ell_{\mathrm{RACEn}} \le e^{-3x/4}\} \ge 0.9,\quad x = n_1 I_{t^*}",
    given=[
        "two to four communities and a background, each of n₁ = 30 or 40 nodes",
        "p/q from 5 to 20, and n₁I* is about 4",
        UNTRIMMED,
    ],
    origin="extension",
)
def check_several_communities() -> Result:
    """The rate, which the paper proves for one community, also holds for several. RACE's mean loss
    is between exp(-x)/10 and exp(-x), and RACEn's is at most exp(-3x/4) in 90% of graphs."""
    choices = {"communities": [2, 3, 4], "size": [30, 40], "ratio": [5, 10, 20]}
    models = st.fixed_dictionaries({name: st.sampled_from(x) for name, x in choices.items()})
    regime_count = by_effort(quick=2, standard=3, deep=18)
    return montecarlo.across(models, check_community_model, regimes=regime_count)
