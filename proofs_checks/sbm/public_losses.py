"""The losses of `ratecheck.sbm` against their definitions."""

from itertools import permutations
from typing import Any

import numpy as np
lazy from scipy.special import entr

from proofs_checks.sbm import suite
from proofs_checks.sbm.algorithm_steps import ROUNDING
from ratecheck import Result, by_effort, montecarlo, prove, sbm


def compute_nmi(first: Any, second: Any) -> float:
    joint = np.eye(4)[first].T @ np.eye(4)[second] / len(first)
    entropies = entr(joint.sum(axis=0)).sum() + entr(joint.sum(axis=1)).sum()
    return float(2 * (entropies - entr(joint).sum()) / entropies)


@suite.claim(
    "api.losses",
    place="Section S4",
    latex=r"\tilde\ell = \min_\pi \frac1n \sum_i 1\{c_1(i) \ne \pi(c_2(i))\},\quad"
    r" NMI = \frac{2I(X; Y)}{H(X) + H(Y)}",
    given="drawn labellings of 30 nodes into four groups",
    origin="extension",
)
def check_losses() -> Result:
    """`extraction_loss` is ℓ of the background's indicator, `clustering_loss` is the least ℓ over
    all renamings, and `nmi` is the NMI of a node's two labels."""
    rng, errors = montecarlo.stream(), []
    for _ in range(by_effort(quick=6, standard=12, deep=200)):
        first, noise = rng.integers(-1, 3, (2, 30))
        second = np.where(rng.random(30) < 0.5, first, noise)
        scored = np.maximum(first, second) >= 0
        renamed = [np.array(names)[second] for names in permutations(range(-1, 3))]
        pairs = [
            (sbm.extraction_loss(first, second), np.mean((first < 0) != (second < 0))),
            (sbm.clustering_loss(first, second), np.mean(first != renamed, axis=1).min()),
            (sbm.nmi(first, second), compute_nmi(first, second)),
            (
                sbm.nmi(first, second, skip_shared_background=True),
                compute_nmi(first[scored], second[scored]),
            ),
        ]
        errors.append([abs(actual - expected) for actual, expected in pairs])
    return prove.at_most(errors, ROUNDING, function=np.arange(4))
