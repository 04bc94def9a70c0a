"""The two tuning values of Section S2, outside the settings that they were chosen for."""

import math
from collections.abc import Callable
from statistics import fmean
from typing import Any

from numpy.random import Generator

from proofs_checks.sbm import suite
from ratecheck import Result, Table, by_effort, montecarlo, sbm

SMALL_AND_DENSE = "n = 5000, β = 0.1, p = 0.04, q = 0.001, where exp(-βnI*) = 4e-4"
SPARSE = "communities of 100 and 100 nodes among 1000, p = 0.14, q = 0.01, and K from 1 to 4"


def check_loss(is_expected: Callable[[float], bool], tolerance: float, **trimming: Any) -> Result:
    losses = []

    def draw_event(rng: Generator) -> bool:
        graph, truth = sbm.sample([500, 4500], (0.04, 0.001), rng=rng)
        losses.append(sbm.extraction_loss(truth, sbm.race(graph, 1, rng=rng, **trimming).labels))
        return is_expected(losses[-1])

    result = montecarlo.probability(draw_event, at_least=0.95, tolerance=tolerance)
    row = len(losses), fmean(losses), math.exp(sbm.log_error_bound(5000, 0.1, 0.04, 0.001))
    return result.showing(Table("RACE from ESC", ["graphs", "mean loss", "exp(-βnI*)"], [row]))


def check_community_count(expected: int, tolerance: float, **penalty: Any) -> Result:
    def draw_event(rng: Generator) -> bool:
        graph, _ = sbm.sample([100, 100, 800], (0.14, 0.01), rng=rng)
        return sbm.cbic(graph, 3, rng=rng, **penalty).n_communities == expected

    return montecarlo.probability(draw_event, at_least=0.9, tolerance=tolerance)


@suite.claim(
    "section-s2.trimming",
    place="Section S.2.1",
    latex=r"\tau = 2\bar d",
    given=SMALL_AND_DENSE,
    origin="extension",
    effect="This is why trimming is not our default, and is no error of the paper, which "
    "recommends the level only for its own simulations. Theorems 4 and 5 take τ of order np.",
)
def check_trimming() -> Result:
    """Twice the mean degree is below the degree of most nodes of a small dense community, so
    trimming there erases it: RACE from ESC mislabels over 5% of the nodes, in 95% of graphs."""
    tolerance = by_effort(quick=0.5, standard=0.2, deep=0.05)
    return check_loss(lambda loss: loss > 0.05, tolerance, trim="paper")


@suite.claim(
    "section-s2.no-trimming",
    place="Section S.2.1",
    latex=r"\tau = \infty",
    given=SMALL_AND_DENSE,
    origin="extension",
)
def check_no_trimming() -> Result:
    """Without trimming, which is the default here, RACE from ESC mislabels at most one node in a
    thousand, in 95% of graphs."""
    return check_loss(lambda loss: loss <= 1e-3, 0.1)


@suite.claim(
    "section-s2.kappa",
    place="Section S.2.2",
    latex=r"\kappa = 4.5",
    given=SPARSE,
    origin="extension",
    effect="This is why κ = 4.5 is not our default, and is no error of the paper, which sets it "
    "from experience at mean degrees of 30 or more, where it works. No theorem uses it.",
)
def check_kappa() -> Result:
    """In a sparse graph whose labels are easy to recover, the penalty with κ = 4.5 outweighs the
    evidence: CBIC finds no community in at least 90% of graphs."""
    return check_community_count(0, by_effort(quick=0.5, standard=0.2, deep=0.05), kappa=4.5)


@suite.claim(
    "section-s2.label-cost",
    place="Section S.2.2",
    latex=r"\sum_k n_k \log(n/n_k) \text{ in place of } \kappa n \log K",
    given=SPARSE,
    origin="extension",
)
def check_label_cost() -> Result:
    """With the cost of writing down the labels in place of κn log K, which is the default here,
    CBIC chooses the true K in at least 90% of graphs."""
    return check_community_count(2, 0.1)
