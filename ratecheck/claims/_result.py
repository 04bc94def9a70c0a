"""What a check returns: a verdict, and the evidence that travels with it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from enum import StrEnum
from typing import Any, Self

import ratecheck
from ratecheck.claims._exhibits import Plot, Table
from ratecheck.errors import InputError
from ratecheck.runtime.arguments import require_choice
from ratecheck.runtime.formatting import escape_control_characters


class Verdict(StrEnum):
    """The five outcomes of a check, from the strongest pass to the plainest failure."""

    PROVED = "proved"
    """The checker accepted a certificate for the whole stated domain."""
    SUPPORTED = "supported"
    """No violation was found; the result says what was tried."""
    INCONCLUSIVE = "inconclusive"
    """The budget ran out. Never a pass."""
    ERROR = "error"
    """The check itself failed. Never a pass."""
    REFUTED = "refuted"
    """There is an exact witness, a proved asymptotic, or a rejection at a stated level."""


@dataclass(frozen=True)
class Result:
    """A verdict with a one-sentence `summary` of why.

    `steps` are the lines of a proof or of what was tried, `witness` maps each variable to its exact
    value as text, and `evidence` holds any further figures in a form that JSON can store.
    `certificate` is the JSON document that the checker accepted, for `ratecheck.recheck`. It is
    stored in a file of its own, never in a results document.
    """

    verdict: Verdict
    summary: str
    _: KW_ONLY
    steps: Sequence[str] = ()
    witness: Mapping[str, str] | None = None
    evidence: Mapping[str, Any] = field(default_factory=dict)
    tables: Sequence[Table] = ()
    plots: Sequence[Plot] = ()
    certificate: Mapping[str, Any] | None = field(
        default=None, repr=False, compare=False, metadata={"is_stored": False}
    )

    def __post_init__(self) -> None:
        object.__setattr__(
            self, "verdict", Verdict(require_choice("verdict", self.verdict, list(Verdict)))
        )
        if isinstance(self.steps, str):
            object.__setattr__(self, "steps", self.steps.splitlines())

    @property
    def holds(self) -> bool:
        """Whether the statement was proved or supported."""
        return self.verdict in (Verdict.PROVED, Verdict.SUPPORTED)

    def __bool__(self) -> bool:
        # Without this, `assert check(...)` would pass on a refutation.
        return self.holds

    def showing(self, *exhibits: Table | Plot) -> Self:
        """The same result with tables or plots attached."""
        return replace(
            self,
            tables=[*self.tables, *(e for e in exhibits if isinstance(e, Table))],
            plots=[*self.plots, *(e for e in exhibits if isinstance(e, Plot))],
        )

    def __str__(self) -> str:
        lines = [f"{self.verdict}: {self.summary}", *(f"  {step}" for step in self.steps)]
        if self.witness:
            lines.append("  witness: " + ", ".join(f"{k} = {v}" for k, v in self.witness.items()))
        return escape_control_characters("\n".join(lines))

    def _repr_html_(self) -> str:
        return ratecheck.report.render_notebook_html(self)

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))


def all_of(parts: Mapping[str, Result] | Sequence[Result]) -> Result:
    """The conjunction of several results, named or in order: only as strong as its weakest part."""
    named = (
        parts if isinstance(parts, Mapping) else {f"part {i}": r for i, r in enumerate(parts, 1)}
    )
    if not named:
        raise InputError("all_of needs at least one result: a check of nothing is not a pass")
    name, weakest = max(named.items(), key=lambda part: list(Verdict).index(part[1].verdict))
    if weakest.holds and len(named) > 1:
        summary = f"all {len(named)} parts are {weakest.verdict}"
        if any(part.verdict != weakest.verdict for part in named.values()):
            summary += " or proved"
        summary += f": {'; '.join(named)}" if isinstance(parts, Mapping) else ""
    else:
        summary = f"{name}: {weakest.summary}"
    return Result(
        weakest.verdict,
        summary,
        steps=[line for label, part in named.items() for line in f"{label}: {part}".splitlines()],
        witness=weakest.witness,
        evidence={
            "severity": max(part.evidence.get("severity", 0) for part in named.values()),
            "parts": {label: dict(part.evidence) for label, part in named.items()},
        },
        tables=[table for part in named.values() for table in part.tables],
        plots=[plot for part in named.values() for plot in part.plots],
        certificate=join_certificates(named.values())
        if weakest.verdict == Verdict.PROVED
        else weakest.certificate,
    )


def join_certificates(results: Iterable[Result]) -> dict[str, Any] | None:
    """The last result's certificate with the others under "also", or None if any has none."""
    parts: list[dict[str, Any]] = []
    for result in results:
        if result.certificate is None:
            return None
        main = dict(result.certificate)
        parts += [*main.pop("also", []), main]
    return {**parts[-1], "also": parts[:-1]} if len(parts) > 1 else parts[0]
