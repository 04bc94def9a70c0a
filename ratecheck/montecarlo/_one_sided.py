"""Decide a conjunction of one-sided claims about expectations with sequential tests."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from ratecheck.claims import Result, Verdict
from ratecheck.montecarlo._decision import Plan, decide_verdict
from ratecheck.montecarlo._replicates import Replicates, Values
from ratecheck.montecarlo._sequential import (
    ApproximateTest,
    BettingTest,
    Moments,
    SampleRequirement,
    SequentialTest,
)
from ratecheck.montecarlo._vacuity import report_vacuous_regime

type Bounds = tuple[float, float]


@dataclass(frozen=True)
class OneSidedClaim:
    """The mean of `measure(X)` is at most `limit` (sign +1) or at least `limit` (sign -1)."""

    measure: Callable[[Values], Values]
    sign: int
    limit: float
    name: str
    statement: str


@dataclass(frozen=True)
class TailPolicy:
    """The sample that each approximate verdict requires."""

    refutation: SampleRequirement = field(default_factory=SampleRequirement)
    support: SampleRequirement = field(default_factory=SampleRequirement)

    @classmethod
    def select(cls, light_tails: bool, is_vectorised: bool, max_samples: int | None) -> TailPolicy:
        """An event of probability p can carry the mean, and is absent from fewer than 1/p draws.

        No statistic of the sample reveals that, so a refutation needs a large count.
        """
        if light_tails:
            requirement = SampleRequirement(sufficient_count=5000)
            return cls(requirement, requirement)
        min_count = 1_000_000 if is_vectorised else 100_000
        if max_samples is not None:
            min_count = min(min_count, max(max_samples, 10_000))
        return cls(
            SampleRequirement(min_count, min_effective_count=100),
            SampleRequirement(sufficient_constant_count=10_000_000),
        )


class _ClaimTests:
    """Two tests of one claim: that it is violated, and that it is not violated by the tolerance."""

    def __init__(
        self, claim: OneSidedClaim, plan: Plan, alpha: float, bounds: Bounds, policy: TailPolicy
    ) -> None:
        self.claim, self.moments = claim, Moments()

        def build_test(
            sign: int, limit: float, level: float, requirement: SampleRequirement
        ) -> SequentialTest:
            low, high = sorted(sign * bound for bound in bounds)
            if low == -math.inf:
                return ApproximateTest(sign * limit, level, requirement, self.moments, sign)
            return BettingTest(sign * limit, level, low=low, high=high, resolution=plan.tolerance)

        self.violation = build_test(claim.sign, claim.limit, alpha, policy.refutation)
        shifted_limit = claim.limit + claim.sign * plan.tolerance
        self.clearance = build_test(
            -claim.sign, shifted_limit, plan.miss_probability, policy.support
        )

    def update(self, values: Values) -> None:
        measured = self.claim.measure(values)
        self.moments.update(measured)
        self.violation.update(self.claim.sign * measured)
        self.clearance.update(-self.claim.sign * measured)

    @property
    def excess(self) -> float:
        return self.claim.sign * (self.moments.mean - self.claim.limit)


def check_claims(
    replicates: Replicates,
    claims: Sequence[OneSidedClaim],
    plan: Plan,
    bounds: Bounds,
    max_samples: int | None,
    policy: TailPolicy = TailPolicy(),
) -> Result:
    """Refutation splits alpha over the claims. Support needs all of them, so power is not split."""
    tests = [_ClaimTests(c, plan, plan.alpha / len(claims), bounds, policy) for c in claims]
    if all(test.clearance.rejected for test in tests):
        return report_vacuous_regime(
            f"nothing in {list(bounds)} misses the claim ({claims[0].statement}) by the tolerance "
            f"{plan.tolerance:g}, so this check could not fail"
        )
    first = 1 if any(map(math.isfinite, bounds)) else policy.support.min_count

    def predict_remaining_count() -> float:
        pending = (test.clearance for test in tests if not test.clearance.rejected)
        return max((test.predict_remaining_count() for test in pending), default=math.inf)

    for values in replicates.iterate_batches(
        max_samples, first=first, predict_remaining_count=predict_remaining_count
    ):
        for test in tests:
            test.update(values)
        violated = [test for test in tests if test.violation.rejected]
        # An early rejection does not count while the current estimate contradicts it.
        uncleared = [t for t in tests if not t.clearance.rejected or t.excess >= plan.tolerance]
        verdict = decide_verdict(violated=bool(violated), cleared=not uncleared)
        if verdict != Verdict.INCONCLUSIVE:
            break
    worst = max(violated or uncleared or tests, key=lambda test: test.excess)
    if verdict == Verdict.REFUTED:
        replicates.require_independence()
        decisive = [worst.violation]
    else:
        decisive = [test.clearance for test in tests]
    if verdict == Verdict.SUPPORTED:
        replicates.require_randomness()
    claim, estimate, error = worst.claim, worst.moments.mean, worst.moments.standard_error
    return plan.build_result(
        verdict,
        f"{claim.name} {estimate:.6g} ± {error:.2g} against the claim {claim.statement}",
        replicates=worst.moments.count,
        violation=worst.excess,
        approximate=any(isinstance(test, ApproximateTest) for test in decisive),
        evidence={"estimate": estimate, "standard_error": error, "claimed": claim.statement},
        inconclusive_reason=_describe_unmet_requirement(worst, policy),
    )


def _describe_unmet_requirement(tests: _ClaimTests, policy: TailPolicy) -> str | None:
    """Why the approximate test that the estimate favours could not use this sample, if so."""
    test, requirement = tests.clearance, policy.support
    if tests.excess > 3 * tests.moments.standard_error:
        test, requirement = tests.violation, policy.refutation
    if not isinstance(test, ApproximateTest) or requirement.is_met(tests.moments):
        return None
    return (
        f"a rare large value could change the mean: a verdict needs {requirement.min_count:,} "
        f"replicates and an effective count (replicates / kurtosis) of "
        f"{requirement.min_effective_count}, got {tests.moments.effective_count:.3g}; "
        "give bounds, raise max_samples, or set light_tails=True if no such value exists"
    )
