"""What a scan returns."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from ratecheck.runtime.formatting import escape_control_characters

VERDICTS = ("refuted", "error", "inconclusive", "supported", "proved", "skipped")
"""A step's possible verdicts, with the most urgent first."""


@dataclass(frozen=True)
class Step:
    """One relation of a manuscript. `line` is that of its sign, and `latex` has no macros.

    `statement` and `hypotheses` are what was checked, in the language of `check`. `reason` says
    why the step has its verdict, and `proof` lists the lines of a proof or of what was tried.
    """

    file: str
    line: int
    latex: str
    statement: str
    verdict: str
    reason: str
    hypotheses: Sequence[str] = ()
    witness: Mapping[str, Any] | None = None
    proof: Sequence[str] = ()
    certificate: Mapping[str, Any] | None = None

    def __str__(self) -> str:
        lines = [f"{self.file}:{self.line}: {self.verdict}: {self.statement}"]
        if self.hypotheses:
            lines.append(f"  given {', '.join(self.hypotheses)}")
        point = ", ".join(f"{name} = {value}" for name, value in (self.witness or {}).items())
        if self.witness is not None and self.verdict == "refuted":
            lines += [f"  witness: {point}"] * bool(point) + [f"  {x}" for x in self.proof[:1]]
        elif self.verdict != "proved" or "no stated range" in self.reason:
            lines += [f"  possible counterexample: {point}"] * (
                bool(point) and self.verdict == "skipped"
            )
            lines.append(f"  {self.reason}")
        return escape_control_characters("\n".join(lines))


@dataclass(frozen=True)
class Scan:
    """The steps of a manuscript in reading order. `warnings` name what could not be read."""

    path: str
    steps: Sequence[Step]
    display_count: int
    checked_display_count: int
    cached_count: int
    warnings: Sequence[str]

    def select_steps(self, verdict: str) -> list[Step]:
        """The steps that have this verdict."""
        return [step for step in self.steps if step.verdict == verdict]

    def format_summary(self) -> str:
        """One line with the number of steps that have each verdict."""
        counts = Counter(step.verdict for step in self.steps)
        verdicts = ", ".join(f"{counts[name]} {name}" for name in VERDICTS if counts[name])
        return (
            f"{verdicts or 'no steps'}; "
            f"{self.checked_display_count} of {self.display_count} displays checked"
        )

    def to_json(self) -> dict[str, Any]:
        """The document that `ratecheck scan --json` prints."""
        return {"schema": 1, **asdict(self)}

    def __str__(self) -> str:
        return "\n".join([*map(str, self.steps), self.format_summary()])
