"""`verify`, `list`, `show` and `report`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

import ratecheck
from ratecheck.cli._output import AsJson, Seed, print_json
from ratecheck.cli._recheck import write_certificates
from ratecheck.errors import InputError

Targets = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="[SUITE | FILE.py]...", help="Suites, files or directories. Default: every suite."
    ),
]
Select = Annotated[str, typer.Option("-k", metavar="TEXT", help="Only the ids that contain this.")]
Html = Annotated[Path | None, typer.Option(metavar="FILE", help="Write a self-contained report.")]
Verbose = Annotated[bool, typer.Option("--verbose", "-v", help="Print every claim's evidence.")]


def verify(
    targets: Targets = None,
    select: Select = "",
    effort: Annotated[
        Literal["quick", "standard", "deep"], typer.Option(help="How hard to look.")
    ] = "standard",
    seed: Seed = 0,
    alpha: Annotated[float, typer.Option(help="False-alarm probability of the whole run.")] = 1e-6,
    jobs: Annotated[int | None, typer.Option(help="Processes. Default: one a core.")] = None,
    time_limit: Annotated[float | None, typer.Option(help="Seconds for each claim.")] = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Store the results.")] = None,
    html: Html = None,
    certificates: Annotated[
        Path | None, typer.Option(metavar="DIRECTORY", help="Store each claim's certificate.")
    ] = None,
    search: Annotated[
        bool, typer.Option("--search", help="Find each proof again, ignoring stored certificates.")
    ] = False,
    verbose: Verbose = False,
    as_json: AsJson = False,
) -> None:
    """Check claims. Exits 0 when each gets its expected verdict, 2 on an error, else 1."""
    sources = [Path(target) for target in targets or []]
    for path in filter(None, [out, html]):
        ratecheck.io.check_output(path, inputs=sources)
        if path.exists() and path.resolve().suffix == ".py":
            raise InputError(f"cannot write {path}: it is Python source; choose another name")
    if out and html and out.resolve() == html.resolve():
        raise InputError(f"--out and --html name the same file, {out}")
    if certificates:
        certificates.mkdir(parents=True, exist_ok=True)
    results = ratecheck.verify(
        *targets or [],
        select=select,
        effort=effort,
        seed=seed,
        alpha=alpha,
        jobs=jobs,
        time_limit=time_limit,
        search=search,
    )
    if out:
        _write_text(out, results.to_json(), sources)
    if certificates:
        write_certificates(certificates, results)
    _print_results(results, html, sources, verbose=verbose, as_json=as_json)


def write_report(
    stored: Annotated[Path, typer.Argument(metavar="RESULTS.json", help="From `verify --out`.")],
    html: Html = None,
    verbose: Verbose = False,
) -> None:
    """Show stored results again, without checking anything. Exits as `verify` did."""
    _print_results(ratecheck.Results.read(stored), html, [stored], verbose=verbose, as_json=False)


def list_claims(targets: Targets = None, select: Select = "", as_json: AsJson = False) -> None:
    """List claims, with the verdict that each expects."""
    claims = ratecheck.claims.load(*targets or [], select=select)
    if as_json:
        print_json([claim.to_dict() for claim in claims])
    else:
        print(ratecheck.report.format_claim_list(claims))


def show_claims(
    id: Annotated[str, typer.Argument(metavar="ID", help="A claim's id, or part of one.")],
    targets: Targets = None,
    as_json: AsJson = False,
) -> None:
    """Show what a claim states. `verify -k ID` gives its evidence."""
    claims = ratecheck.claims.load(*targets or [], select=id)
    if as_json:
        print_json([claim.to_dict() for claim in claims])
    else:
        print("\n\n".join(map(ratecheck.report.format_claim, claims)))


def _print_results(
    results: ratecheck.Results,
    html: Path | None,
    sources: list[Path],
    *,
    verbose: bool,
    as_json: bool,
) -> None:
    if as_json:
        print(results.to_json())
    else:
        ratecheck.report.print_results(results, verbose=verbose or len(results.claims) == 1)
    if html:
        _write_text(html, ratecheck.report.render_report_page(results), sources)
    raise typer.Exit(2 if ratecheck.Verdict.ERROR in results.counts else int(not results))


def _write_text(path: Path, text: str, sources: list[Path]) -> None:
    with ratecheck.io.write_atomically(path, inputs=sources) as draft:
        draft.write_text(text, encoding="utf-8")
