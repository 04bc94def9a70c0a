"""The Monte Carlo checks as assertions, which pass on "supported" alone."""

import functools
from collections.abc import Callable
from typing import Any, ParamSpec

from ratecheck import montecarlo
from ratecheck.claims import Result
from ratecheck.testing._budget import enter_assertion_run, enter_hypothesis_example

Arguments = ParamSpec("Arguments")


def _build_assertion[**Arguments](
    name: str, check: Callable[Arguments, Result]
) -> Callable[Arguments, Result]:
    @functools.wraps(check)
    def run_assertion(*arguments: Any, **options: Any) -> Result:
        __tracebackhide__ = True
        with enter_assertion_run(options.pop("alpha", None), options.pop("rng", None)) as run:
            result = check(*arguments, **{**options, "alpha": run.alpha, "rng": run.seed})
        if not result:
            raise AssertionError(f"{result}\n  replay with: rng={run.seed}, alpha={run.alpha!r}")
        return result

    run_assertion.__name__ = run_assertion.__qualname__ = name
    run_assertion.__doc__ = (
        f"Fail unless `montecarlo.{check.__name__}` supports the claim.\n\n{check.__doc__}"
    )
    return run_assertion


# The checks are imported here, on first use, which must not count against a Hypothesis deadline.
with enter_hypothesis_example():
    assert_mean = _build_assertion("assert_mean", montecarlo.mean)
    assert_probability = _build_assertion("assert_probability", montecarlo.probability)
    assert_quantile = _build_assertion("assert_quantile", montecarlo.quantile)
    assert_same_distribution = _build_assertion(
        "assert_same_distribution", montecarlo.same_distribution
    )
    assert_valid_pvalues = _build_assertion("assert_valid_pvalues", montecarlo.valid_pvalues)
    assert_stationary = _build_assertion("assert_stationary", montecarlo.stationary)
    assert_not_worse = _build_assertion("assert_not_worse", montecarlo.not_worse)
    assert_convergence_rate = _build_assertion(
        "assert_convergence_rate", montecarlo.order_in_probability
    )
    assert_converges = _build_assertion("assert_converges", montecarlo.converges_in_probability)
