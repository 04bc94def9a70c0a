"""Refute a statement that no check can take whole, through a consequence that one can."""

from dataclasses import replace

from ratecheck.claims._result import Result, Verdict


def by_consequence(reason: str, consequence: Result) -> Result:
    """A statement falls with a consequence of it, and one that stands leaves it inconclusive.

    `reason` says why the statement implies the consequence. It is shown, and not checked.
    """
    if consequence.verdict == Verdict.REFUTED:
        verdict, summary = Verdict.REFUTED, f"{reason}; but {consequence.summary}"
    else:
        verdict = Verdict.ERROR if consequence.verdict == Verdict.ERROR else Verdict.INCONCLUSIVE
        summary = f"{reason}, and that was not refuted: {consequence.summary}"
    certificate = consequence.certificate if verdict == Verdict.REFUTED else None
    steps = [f"argued in words, and not checked: {reason}", *consequence.steps]
    return replace(
        consequence, verdict=verdict, summary=summary, steps=steps, certificate=certificate
    )
