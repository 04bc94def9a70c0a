"""Refuted claims grouped into distinct errors, and ordered by what they mean for the paper."""

from collections.abc import Iterable
from dataclasses import dataclass

from ratecheck.claims import Statement

# By origin, from the most serious to the least.
_HEADINGS = {
    "assumed": ("Gaps in proofs", "A proof relies on a step that its hypotheses do not give."),
    "printed": ("False as printed", "Each stands beside its correction and its effect."),
    "reconstructed": (
        "False on our reading",
        "These rest on a definition or a hypothesis that was inferred, and may have been misread.",
    ),
    "uncertain": (
        "Possible transcription errors",
        "These are false in our copy. The published text may be right, so they are not counted "
        "as the authors' errors.",
    ),
}
_OTHER_HEADING = (
    "Refuted, but not in the paper",
    "These statements go beyond the paper, so they are not its authors' errors.",
)


@dataclass(frozen=True)
class FindingGroup:
    """One kind of finding. Each of `errors` lists the claims that one error makes false."""

    title: str
    description: str
    errors: list[list[Statement]]


def group_findings(refuted: Iterable[Statement]) -> list[FindingGroup]:
    """Group refuted claims by origin, gaps first. Claims with one correction are one error."""
    errors: dict[tuple[str, str], dict[str, list[Statement]]] = {
        heading: {} for heading in [*_HEADINGS.values(), _OTHER_HEADING]
    }
    for claim in refuted:
        by_correction = errors[_HEADINGS.get(claim.origin, _OTHER_HEADING)]
        by_correction.setdefault(claim.correction or claim.id, []).append(claim)
    return [
        FindingGroup(*heading, list(by_correction.values()))
        for heading, by_correction in errors.items()
        if by_correction
    ]
