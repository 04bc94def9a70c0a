"""Claims and results as text for a terminal."""

from collections.abc import Iterator, Sequence

from rich.console import Console
from rich.text import Text

from ratecheck.claims import CheckedClaim, Results, Statement, Verdict
from ratecheck.runtime.formatting import escape_control_characters

_COLOURS = {
    Verdict.PROVED: "green",
    Verdict.SUPPORTED: "cyan",
    Verdict.REFUTED: "magenta",
    Verdict.INCONCLUSIVE: "yellow",
    Verdict.ERROR: "red",
}


def print_results(results: Results, *, verbose: bool = False) -> None:
    """Print a line a claim, the evidence of each surprise (or of all), and the totals."""
    console = Console(soft_wrap=True, highlight=False)
    width = max((len(checked.claim.id) for checked in results.claims), default=0)
    console.print(Text("\n").join(_format_line(checked, width) for checked in results.claims))
    for checked in results.claims:
        if verbose or not checked.as_expected:
            console.print(Text("\n" + "\n".join(_format_evidence(checked))))
    console.print(Text("\n" + format_headline(results), style="bold" if results else "bold red"))


def format_headline(results: Results) -> str:
    """The totals of a run in one sentence."""
    counts = ", ".join(f"{count} {verdict}" for verdict, count in results.counts.items())
    unexpected_count = sum(not checked.as_expected for checked in results.claims)
    outcome = f"{unexpected_count} NOT as expected" if unexpected_count else "all as expected"
    claims = "1 claim" if len(results.claims) == 1 else f"{len(results.claims)} claims"
    settings = f"{results.effort} effort, seed {results.seed}, alpha {results.alpha:g}"
    return escape_control_characters(f"{claims}: {counts}; {outcome} ({settings})")


def format_claim_list(claims: Sequence[Statement]) -> str:
    """A line a claim: its id, expected verdict and place."""
    width = max(len(claim.id) for claim in claims)
    lines = (f"{c.id:<{width}}  {c.expected:<9}  {c.source.place}".rstrip() for c in claims)
    return escape_control_characters("\n".join(lines))


def format_claim(claim: Statement) -> str:
    """Everything that a claim states, a field a line."""
    rows = {
        "statement": claim.statement,
        "given": "; ".join(claim.hypotheses),
        "latex": claim.latex,
        "paper": claim.source.paper,
        "place": claim.source.place,
        "origin": claim.origin,
        "expected": claim.expected,
        "correction": claim.correction,
        "effect": claim.effect,
    }
    lines = [claim.id, *(f"  {name:<11}{text}" for name, text in rows.items() if text)]
    return escape_control_characters("\n".join(lines))


def _format_line(checked: CheckedClaim, width: int) -> Text:
    verdict, claim = checked.result.verdict, checked.claim
    line = Text.assemble(
        (f"{verdict:<13}", _COLOURS[verdict]), escape_control_characters(claim.id).ljust(width)
    )
    if checked.seconds is not None:
        line.append(f" {checked.seconds:5.1f} s", style="dim")
    if not checked.as_expected:
        line.append(f"  UNEXPECTED: expected {claim.expected}", style="bold red")
    elif verdict == Verdict.REFUTED:
        line.append("  as expected")
    return line


def _format_evidence(checked: CheckedClaim) -> Iterator[str]:
    yield format_claim(checked.claim)
    yield from (f"  {line}" for line in str(checked.result).splitlines())
    for table in checked.result.tables:
        yield from (f"  {line}" for line in str(table).splitlines())
    if checked.replay:
        yield f"  replay: {escape_control_characters(checked.replay)}"
