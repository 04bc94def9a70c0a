"""`sbm explore` and `dlda explore`. Any parameter may be a list, a range or a formula."""

from functools import partial
from pathlib import Path
from typing import Annotated, Literal

import typer

import ratecheck
from ratecheck import explore
from ratecheck.cli._output import AsJson, Seed, make_text_option, print_json
from ratecheck.errors import InputError

Replicates = Annotated[
    int | None,
    typer.Option(help="Replicates at each point; 0 for none. Default: a few seconds' worth."),
]
Outputs = Annotated[
    list[Path] | None,
    typer.Option(metavar="FILE", help="Write a .png, .svg, .pdf or .csv file. May be repeated."),
]


_setting = partial(make_text_option, kind="VALUES")


def explore_sbm(
    n: Annotated[str | None, _setting("Number of nodes.")] = None,
    p: Annotated[str | None, _setting("Edge probability within the community.")] = None,
    q: Annotated[str | None, _setting("Edge probability of every other pair.")] = None,
    beta: Annotated[str | None, _setting("The community's fraction.  [default: 1/2]")] = None,
    a: Annotated[str | None, _setting("In place of the above: the exponent in p = n^-a.")] = None,
    b: Annotated[str | None, _setting("The exponent in p - q = n^-b/2, or p/q = n^b/2.")] = None,
    c: Annotated[str | None, _setting("The exponent in beta = n^-c/4.")] = None,
    regime: Annotated[
        Literal["comparable", "separated"], typer.Option(help="Which of the two --b means.")
    ] = "comparable",
    replicates: Replicates = None,
    seed: Seed = 0,
    out: Outputs = None,
    as_json: AsJson = False,
) -> None:
    """Tabulate and draw the error: the rate, finite-n predictions, and RACEn simulated.

    VALUES is a number, a list (200,400), a range (200..3200, or 200..3200:5:log for 5 points in
    ratio) or a formula ("8*log(n)/n", "p/4"). Two ranges give a phase diagram.

    With --a, --b and --c, show which theorems' conditions hold at those exponents.
    """
    _check_outputs(out)
    if n and p and q and not (a or b or c):
        model = {"n": n, "p": p, "q": q, "beta": beta or "0.5"}
        found = explore.sbm_errors(**model, replicates=replicates, seed=seed, progress=True)
    elif a and b and c and not (n or p or q or beta):
        found = explore.sbm_conditions(a=a, b=b, c=c, regime=regime)
    else:
        raise InputError("give --n, --p and --q, or else the exponents --a, --b and --c")
    _print_exploration(found, out, as_json)


def explore_dlda(
    n: Annotated[str, _setting("Number of rows in all.")],
    p: Annotated[str, _setting("Number of features.")],
    k: Annotated[str, _setting("Number of machines.")],
    delta: Annotated[str, _setting("Mahalanobis distance between the classes.")],
    prior: Annotated[str, _setting("Probability of class 1.")] = "0.5",
    replicates: Replicates = None,
    seed: Seed = 0,
    out: Outputs = None,
    as_json: AsJson = False,
) -> None:
    """Tabulate and draw each rule's efficiency: its limit, its prediction and simulation.

    VALUES is a number, a list (10,20), a range (1..150, or 1e3..1e6:4:log for 4 points in ratio)
    or a formula ("sqrt(n)", "n/(2*p)"). Two ranges give a phase diagram.
    """
    _check_outputs(out)
    model = {"n": n, "p": p, "k": k, "delta": delta, "prior": prior}
    found = explore.dlda_efficiency(**model, replicates=replicates, seed=seed, progress=True)
    _print_exploration(found, out, as_json)


def _check_outputs(out: list[Path] | None) -> None:
    for path in out or []:
        explore.check_destination(path)


def _print_exploration(found: explore.Exploration, out: list[Path] | None, as_json: bool) -> None:
    if as_json:
        print_json(
            ratecheck.claims.to_json_value({"rows": found.table.records(), "notes": found.notes})
        )
    else:
        print(found)
    for path in out or []:
        found.save(path)
