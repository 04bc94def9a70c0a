"""The contract for a distributed LDA rule: the method's own rule, at its predicted accuracy."""

import functools
import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from hypothesis import strategies as st

from ratecheck import dlda, montecarlo
from ratecheck.claims import Result
from ratecheck.dlda import Population, Regime
from ratecheck.runtime.arguments import require_choice, require_real
from ratecheck.runtime.generators import Seed
from ratecheck.testing._contract import (
    assert_contract,
    get_function_name,
    parse_regime,
    run_until_failure,
)
from ratecheck.testing._rules import Fit, RuleChecker, RuleDistance, Shards

_SLACK = 0.005
_MIN_TOLERANCE = 0.02
"""An exact test of the mean accuracy needs about 10/tolerance fits to pass."""
_SUMMARY_FITS = 20


def assert_attains_accuracy(
    fit: Fit,
    *,
    method: str,
    correct_bias: bool = False,
    accuracy_only: bool = False,
    slack: float = _SLACK,
    regime: Regime | dict[str, Any] | st.SearchStrategy[Regime] | None = None,
    alpha: float | None = None,
    rng: Seed = None,
) -> Result:
    """Fail unless `fit(shards)` gives the paper's `method`, with the accuracy predicted for it.

    `shards` is a list of (X, y) with y in {0, 1}, which `fit` must leave unchanged. It returns
    (w, b), for the rule "class 1 when w·x + b > 0" with priors from the class counts. The rule must
    not depend on the order of rows or machines, must follow affine changes of the features, and
    must be the method's own rule for that data, to within `slack` standard deviations of the score.
    Any positive multiple of (w, b) is the same rule, and so is a covariance divided by n - 2.

    A fitted model with `coef_` and `intercept_` may stand for (w, b). For a regularised rule,
    `accuracy_only=True` requires only a mean accuracy of at least the method's, less `slack`.
    `correct_bias=True` requires the corrected rule. `regime` gives a regime or a strategy.
    """
    __tracebackhide__ = True
    require_choice("method", method, dlda.METHODS)
    regime = parse_regime(regime, Regime)
    slack = require_real("slack", slack, 0)
    check = functools.partial(_check_regime, fit, method, correct_bias, accuracy_only, slack)
    options = ", correct_bias=True" * correct_bias + f", slack={slack}" * (slack != _SLACK)
    options += ", accuracy_only=True" * accuracy_only
    arguments = f"{get_function_name('fit', fit)}, method={method!r}{options}"
    call = f"testing.assert_attains_accuracy({arguments}, regime={{}})"
    regimes = functools.partial(dlda.strategies.regimes, p=(10, 16), k=(3, 6), delta=(1, 2.5))
    families = {
        "equal machines": (regimes(c=(0.15, 0.35), prior=(0.15, 0.3)), 3),
        "unequal machines": (regimes(c=(0.1, 0.2), prior=(0.65, 0.8), equal_shards=False), 3),
    }
    return assert_contract(check, families, regime=regime, alpha=alpha, rng=rng, call=call)


def _check_regime(
    fit: Fit, method: str, correct_bias: bool, accuracy_only: bool, slack: float, regime: Regime
) -> Result:
    population = Population.random(regime, rng=montecarlo.stream("population"))
    checker = RuleChecker(fit, population)
    predicted = dlda.predicted_accuracy(method, **regime.keywords, correct_bias=correct_bias)
    allowance = dlda.prediction_allowance(method, **regime.keywords, correct_bias=correct_bias)
    # The divisor m - 2 moves the threshold by 2|L|/m, where the accuracy's slope is under 1/4.
    allowance += abs(math.log(1 / regime.prior - 1)) / (2 * np.add(*regime.counts).min())

    def draw_accuracy(rng: np.random.Generator) -> float:
        return float(population.accuracy(*checker.fit_rule(population.sample(regime, rng=rng))))

    def check_minimum_accuracy() -> Result:
        minimum, tolerance = predicted - allowance - slack, max(allowance, slack, _MIN_TOLERANCE)
        return montecarlo.mean(draw_accuracy, at_least=minimum, tolerance=tolerance, bounds=(0, 1))

    accuracy_label = f"accuracy (predicted {predicted:.4f})"
    if accuracy_only:
        return run_until_failure([(accuracy_label, check_minimum_accuracy)])

    def check_accuracy() -> Result:
        return montecarlo.mean(
            draw_accuracy,
            at_least=predicted - allowance,
            at_most=predicted + allowance,
            tolerance=max(allowance, slack),
            light_tails=True,
        )

    def check_invariance(distance: Callable[[Shards, np.random.Generator], RuleDistance]) -> Result:
        distances = []

        def exceeds_slack(rng: np.random.Generator) -> bool:
            distances.append(distance(population.sample(regime, rng=rng), rng))
            return distances[-1].size > slack

        result = montecarlo.probability(
            exceeds_slack, at_most=0.001, tolerance=0.6, relative_tolerance=math.inf
        )
        worst = max(distances)
        summary = f"{worst}, where {slack:g} is allowed; too far apart with {result.summary}"
        if not result:
            rng = montecarlo.stream("accuracy")
            measured = np.mean([draw_accuracy(rng) for _ in range(_SUMMARY_FITS)])
            summary += f"; accuracy {measured:.4f} in {_SUMMARY_FITS} fits, "
            summary += f"predicted {predicted:.4f}"
        return replace(
            result,
            summary=summary,
            evidence={**result.evidence, "severity": worst.size / slack - 1},
        )

    def measure_reference_distance(shards: Shards, _: np.random.Generator) -> RuleDistance:
        return checker.measure_reference_distance(shards, method, correct_bias)

    return run_until_failure(
        [
            ("the order of rows", lambda: check_invariance(checker.measure_row_sorting)),
            ("the order of machines", lambda: check_invariance(checker.measure_machine_rotation)),
            (
                "an affine change of features",
                lambda: check_invariance(checker.measure_affine_change),
            ),
            (
                f"against the {method} rule on the same data",
                lambda: check_invariance(measure_reference_distance),
            ),
            (accuracy_label, check_accuracy),
        ]
    )
