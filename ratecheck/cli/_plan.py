"""`sbm plan` and `dlda plan`."""

from functools import partial
from typing import Annotated, Any

import typer

import ratecheck
from ratecheck import explore
from ratecheck.cli._output import AsJson, Seed, make_text_option, print_json

Replicates = Annotated[
    int | None,
    typer.Option(help="Replicates to confirm with; 0 for none. Default: a few seconds' worth."),
]


_formula = partial(make_text_option, kind="FORMULA")


def plan_sbm(
    error: Annotated[float, typer.Option(help="The fraction of nodes that may be mislabelled.")],
    n: Annotated[str | None, _formula("Number of nodes.")] = None,
    p: Annotated[str | None, _formula("Edge probability within the community.")] = None,
    q: Annotated[str | None, _formula("Edge probability of every other pair.")] = None,
    beta: Annotated[str, _formula("The community's fraction of the nodes.")] = "0.5",
    replicates: Replicates = None,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Find the smallest n (leave out --n) or p/q (leave out --p or --q) for a target error."""
    plan = explore.sbm_plan(error=error, n=n, p=p, q=q, beta=beta, replicates=replicates, seed=seed)
    _print_plan(plan, as_json)


def plan_dlda(
    loss: Annotated[float, typer.Option(help="The accuracy that may be lost, such as 0.001.")],
    p: Annotated[float, typer.Option(help="Number of features.", metavar="INTEGER")],
    delta: Annotated[float, typer.Option(help="Mahalanobis distance between the classes.")],
    n: Annotated[float | None, typer.Option(help="Rows in all.", metavar="INTEGER")] = None,
    k: Annotated[float | None, typer.Option(help="Number of machines.", metavar="INTEGER")] = None,
    prior: Annotated[float, typer.Option(help="Probability of class 1.")] = 0.5,
    replicates: Replicates = None,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Find the most machines (give --n) or fewest rows (give --k) for a loss of accuracy."""
    design: dict[str, Any] = {"n": n, "k": k, "p": p, "delta": delta, "prior": prior}
    _print_plan(explore.dlda_plan(loss=loss, **design, replicates=replicates, seed=seed), as_json)


def _print_plan(plan: explore.Plan, as_json: bool) -> None:
    if as_json:
        print_json(ratecheck.claims.to_json_value(plan))
    else:
        print(plan)
