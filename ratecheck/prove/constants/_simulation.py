"""Estimates of the expectations that only simulation can evaluate. They guide the search."""

import math
from fractions import Fraction

import numpy as np

from ratecheck.certificates.goals import replace_subtree
from ratecheck.evaluation import UnsupportedError
from ratecheck.expressions import Domain, Expression, number
from ratecheck.prove.counterexamples import ArrayDomain, ExactPoint, build_experiment
from ratecheck.runtime.budget import Budget

_MIN_DRAWS, _MAX_DRAWS, _MAX_ENTRIES = 30, 4000, 200_000


def substitute_estimates(
    tree: Expression, point: ExactPoint, domain: Domain, budget: Budget
) -> Expression:
    """The scalar with sample means for its expectations. Raises UnsupportedError."""
    rng = np.random.default_rng(0)
    with np.errstate(all="ignore"):
        experiment = build_experiment(tree >= 0, point, ArrayDomain(domain), rng, budget)
        if not experiment or any(experiment.shapes) or math.isinf(experiment.entry_count):
            raise UnsupportedError(f"cannot simulate {tree!s:.60}")
        count = np.clip(_MAX_ENTRIES // (experiment.entry_count + 1), _MIN_DRAWS, _MAX_DRAWS)
        try:
            means = experiment.draw_statistics(int(count), rng, budget).mean(axis=0)
            for node, mean in zip(experiment.statistics, means.tolist(), strict=True):
                tree = replace_subtree(tree, node, number(Fraction(mean)))
        except (ValueError, OverflowError) as error:
            raise UnsupportedError(f"cannot simulate {tree!s:.60}") from error
    return tree
