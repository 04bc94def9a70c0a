"""Lemmas 3 and 6: the start's estimates of p and q."""

import math

from numpy.random import Generator

from proofs_checks.sbm import suite
from proofs_checks.sbm._simulation import REGIMES, UNTRIMMED, check_across_regimes
from ratecheck import Result, by_effort, montecarlo, sbm


@suite.claim(
    "lemma3.simulated",
    place="Lemmas 3 and 6, (S6.4), (S6.17)",
    latex=r"\max\{|p^0-p|,|q^0-q|\} \le (\eta_1+\eta_2)(p-q),\quad \ell = \tilde\ell",
    given=[
        REGIMES,
        UNTRIMMED,
        "η₁ = √(p/(βn(p-q)²)) and η₂ = γ log(1/β)/β, where γ is the start's loss",
        "the unknown constant C' is taken as 1",
    ],
    origin="reconstructed",
)
def check_estimates() -> Result:
    """In at least 95% of graphs ESC names the background rightly, and its estimates of p and q are
    within (η₁ + η₂)(p - q) of the truth. Lemma 6 says this of a graph that lacks one node."""

    def is_accurate(r: sbm.strategies.Regime, rng: Generator) -> bool:
        graph, truth = r.sample(rng)
        fit = sbm.race(graph, 1, floor=0, rng=rng)
        gamma = sbm.extraction_loss(truth, fit.initial_labels)
        eta1 = math.sqrt(r.p / (r.beta * r.n * (r.p - r.q) ** 2))
        eta2 = gamma * math.log(1 / r.beta) / r.beta
        p, q = fit.edge_probabilities.diagonal()
        is_close = max(abs(p - r.p), abs(q - r.q)) <= (eta1 + eta2) * (r.p - r.q)
        return bool(is_close and gamma == sbm.clustering_loss(truth, fit.initial_labels))

    return check_across_regimes(
        lambda r: montecarlo.probability(
            lambda rng: is_accurate(r, rng),
            at_least=0.95,
            tolerance=by_effort(quick=0.25, standard=0.1, deep=0.02),
        )
    )
