"""Proposition 1 and Lemma 4: the rule that knows p and q, from any start that is good enough."""

import math
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator
lazy from hypothesis import strategies as st

from proofs_checks.sbm import suite
from proofs_checks.sbm._regimes import build_regime
from proofs_checks.sbm._simulation import (
    REGIMES,
    check_across_regimes,
    check_relative_risk,
    draw_loss,
)
from ratecheck import Result, all_of, by_effort, montecarlo, sbm


@suite.claim(
    "lemma4.simulated",
    place="Lemma 4, (S6.10)",
    latex=r"\mathbb{P}(\hat c_{p,q}(i) \ne c(i)) \le \exp\left(-(n_1-1-m) I_{t^*}"
    r" + (m+1)\,t^*\frac{p-q}{1-p}\right)",
    given=[
        REGIMES,
        "the start is the truth with m = ⌈n₁/50⌉ nodes of each group swapped",
        "no graph counts for more than twice the bound",
    ],
    origin="reconstructed",
)
def check_perturbed_start() -> Result:
    """From a start of one's own that misplaces a few nodes, rule (3.12) obeys the finite-n bound
    that the proof of Lemma 4 derives."""

    def check_regime(r: sbm.strategies.Regime) -> Result:
        m = math.ceil(r.n1 / 50)

        def perturb_true_labels(graph: Any, n_communities: int, rng: Generator) -> Any:
            # The community comes first. When the absent node is of it, one more node is misplaced.
            labels = np.where(np.arange(r.n - 1) < r.n1, 0, -1)
            labels[:m], labels[-m:] = -1, 0
            return labels

        lost = (r.n1 - 1 - m) * sbm.chernoff_information(r.p, r.q)
        gained = (m + 1) * sbm.t_star(r.p, r.q) * (r.p - r.q) / (1 - r.p)
        options = {"init": perturb_true_labels, "known": True}
        limit = math.exp(gained - lost)
        return check_relative_risk(r, limit, cap=2, options=options, at_most=1, tolerance=0.1)

    return check_across_regimes(check_regime)


@suite.claim(
    "proposition1.simulated",
    place="proof of Proposition 1",
    latex=r"\beta n I_{t^*} \gtrless \log n",
    given=[
        "n is 400 or 600, β from 0.25 to 0.5, and p/q is 3 or 10 times n₂/n₁",
        "rule (3.12) starts from untrimmed ESC on the whole graph",
    ],
    origin="extension",
)
def check_exact_recovery() -> Result:
    """Exact recovery sets in as βnI* passes log n. Where βnI* is 1.5 log n, every label is right in
    at least 95% of graphs. Where it is 0.5 log n, in at most 20%."""

    def check_recovery(model: dict[str, int], multiple: float, **claim: Any) -> Result:
        r = build_regime(**model, exponent=multiple * math.log(model["n"]))
        method = partial(sbm.race, known=(r.p, r.q))
        return montecarlo.probability(lambda rng: draw_loss(method, r, rng) == 0, **claim)

    def check_model(model: dict[str, int]) -> Result:
        return all_of(
            {
                "above log n": check_recovery(model, 1.5, at_least=0.95, tolerance=0.1),
                "below log n": check_recovery(model, 0.5, at_most=0.2, tolerance=0.1),
            }
        )

    choices = {"n": [400, 600], "percent": [50, 35, 25], "contrast": [3, 10]}
    models = st.fixed_dictionaries({name: st.sampled_from(x) for name, x in choices.items()})
    return montecarlo.across(models, check_model, regimes=by_effort(quick=1, standard=3, deep=12))
