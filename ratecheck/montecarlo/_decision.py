"""Turn a sequential test's state into a verdict that states its level and its power."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ratecheck.claims import Result, Verdict
from ratecheck.runtime.arguments import require_real

DEFAULT_POWER = 0.9999


@dataclass(frozen=True)
class Plan:
    """A test refutes a true claim with probability at most `alpha`, and supports one that is off
    by `tolerance` or more with probability at most 1 - `power`."""

    alpha: float
    power: float
    tolerance: float

    def __post_init__(self) -> None:
        require_real("tolerance", self.tolerance, 0)
        require_real("power", self.power, 0, 1)

    @property
    def miss_probability(self) -> float:
        return 1 - self.power

    def build_result(
        self,
        verdict: Verdict,
        finding: str,
        *,
        replicates: int,
        violation: float,
        approximate: bool = False,
        evidence: Mapping[str, Any] = {},
        inconclusive_reason: str | None = None,
    ) -> Result:
        """`finding` sets the measurement against the claim; `violation` is how far off it is."""
        size = f"a violation of {self.tolerance:.3g} or more"
        conclusion = {
            Verdict.REFUTED: f"rejected at level {self.alpha:.2g}",
            Verdict.SUPPORTED: f"{size} is ruled out with power {self.power:g}",
            Verdict.INCONCLUSIVE: inconclusive_reason
            or (
                f"too few to rule out {size} with power {self.power:g}: "
                "raise max_samples or the tolerance"
            ),
        }[verdict]
        caveat = " (approximate, since the values are not bounded)" if approximate else ""
        return Result(
            verdict,
            f"{finding}, in {replicates:,} replicates; {conclusion}{caveat}",
            evidence={
                **evidence,
                "replicates": replicates,
                "alpha": self.alpha,
                "power": self.power,
                "tolerance": self.tolerance,
                "approximate": approximate,
                "severity": violation / self.tolerance,
            },
        )


def decide_verdict(*, violated: bool, cleared: bool) -> Verdict:
    """Refuted once a violation is shown, and supported once a large one is ruled out."""
    if violated:
        return Verdict.REFUTED
    return Verdict.SUPPORTED if cleared else Verdict.INCONCLUSIVE
