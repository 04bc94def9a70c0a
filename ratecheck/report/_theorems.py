"""The rows of the report's opening table: one for each theorem, proposition, corollary or lemma."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from ratecheck.claims import CheckedClaim, Verdict
from ratecheck.report._findings import FindingGroup, group_findings

_KINDS = {
    "Theorem": "Theorems?",
    "Proposition": "Propositions?",
    "Corollary": "Corollar(?:y|ies)",
    "Lemma": "Lemmas?",
}
_NUMBER = r"[A-Z]?\.?\d+(?:\.\d+)*"
_INDIRECT_PLACE = re.compile(r"\b(proof of|beyond|before|after)\b|\d to \d", re.IGNORECASE)


@dataclass(frozen=True)
class TheoremRow:
    """A numbered statement with the claims about it and about its proof.

    `decisive` has the weakest verdict of the claims that check the statement itself, and is None
    if only its proof was checked. `exhibit` is a claim with a plot, or failing that a table.
    """

    suite: str
    name: str
    decisive: CheckedClaim | None
    exhibit: CheckedClaim | None
    claims: list[CheckedClaim]
    findings: list[FindingGroup]


def get_suite_name(checked: CheckedClaim) -> str:
    """The first component of the claim's id."""
    return checked.claim.id.partition(".")[0]


def build_theorem_rows(claims: Sequence[CheckedClaim]) -> list[TheoremRow]:
    """A row for each statement that a claim's `place` names, by suite, kind and number."""
    rows = []
    for suite in dict.fromkeys(map(get_suite_name, claims)):
        members = [checked for checked in claims if get_suite_name(checked) == suite]
        names = {name for checked in members for name in _parse_names(checked)}
        rows += [_build_row(suite, name, members) for name in sorted(names, key=_get_sort_key)]
    return rows


def _parse_names(checked: CheckedClaim) -> list[str]:
    """The names in the claim's `place`: "Lemmas 3 and 6" gives "Lemma 3" and "Lemma 6"."""
    return [
        f"{kind} {number}"
        for kind, pattern in _KINDS.items()
        for numbers in re.findall(
            rf"\b{pattern} ({_NUMBER})(?: and ({_NUMBER}))?", checked.claim.source.place
        )
        for number in numbers
        if number
    ]


def _get_sort_key(name: str) -> tuple[int, str]:
    kind, number = name.split()
    return list(_KINDS).index(kind), re.sub(r"\d+", lambda digits: digits[0].zfill(8), number)


def _build_row(suite: str, name: str, members: Sequence[CheckedClaim]) -> TheoremRow:
    def is_related(checked: CheckedClaim) -> bool:
        # A step that is cited by its equation number is found by its id, as in "sbm.lemma3.bias".
        id_component = checked.claim.id.split(".")[1:2]
        slugs = [name.lower().replace(" ", separator) for separator in ("", "-")]
        return name in _parse_names(checked) or any(slug in id_component for slug in slugs)

    related = list(filter(is_related, members))
    direct = [
        checked
        for checked in related
        if name in _parse_names(checked) and not _INDIRECT_PLACE.search(checked.claim.source.place)
    ]
    original = [c for c in direct if c.claim.origin not in ("corrected", "extension")]
    decisive = max(
        original or direct, key=lambda c: list(Verdict).index(c.result.verdict), default=None
    )
    candidates = [*([decisive] if decisive else []), *direct]
    exhibits = [c for c in candidates if c.result.plots] + [
        c for c in candidates if c.result.tables
    ]
    refuted = [checked.claim for checked in related if checked.result.verdict == Verdict.REFUTED]
    return TheoremRow(
        suite, name, decisive, next(iter(exhibits), None), related, group_findings(refuted)
    )
