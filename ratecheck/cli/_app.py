"""The command tree."""

import pkgutil
from typing import Annotated
lazy from importlib import metadata

import typer

_COMMANDS = {
    "verify": "_claims:verify",
    "list": "_claims:list_claims",
    "show": "_claims:show_claims",
    "report": "_claims:write_report",
    "check": "_check:check",
    "recheck": "_recheck:recheck",
    "scan": "_scan:scan_manuscript",
    "region": "_region:print_region",
    "sweep": "_sweep:run_sweep",
    "rate": "_rate:print_rate",
    "sbm theory": "_sbm_theory:print_theory",
    "sbm explore": "_explore:explore_sbm",
    "sbm plan": "_plan:plan_sbm",
    "sbm extract": "_sbm_extract:extract_communities",
    "dlda theory": "_dlda_theory:print_theory",
    "dlda explore": "_explore:explore_dlda",
    "dlda plan": "_plan:plan_dlda",
    "dlda fit": "_dlda_fit:fit_model",
    "dlda predict": "_dlda_predict:predict_classes",
}
_GROUPS = {
    "": "Check theorems, test algorithms against their theory, and explore regimes.",
    "sbm": "Community extraction in stochastic block models.",
    "dlda": "Distributed linear discriminant analysis.",
}


def create_app(first_argument: str) -> typer.Typer:
    """The commands under `first_argument`, or all if it names none. Each costs time to build."""
    paths = [path for path in _COMMANDS if path.split()[0] == first_argument] or _COMMANDS
    groups = {"": _create_group("")}
    groups[""].callback(invoke_without_command=True)(_print_version)
    for path in paths:
        group, _, name = path.rpartition(" ")
        if group not in groups:
            groups[group] = _create_group(group)
            groups[""].add_typer(groups[group], name=group)
        # A statement may start with a minus sign.
        register = groups[group].command(
            name, context_settings={"ignore_unknown_options": name == "check"}
        )
        register(pkgutil.resolve_name(f"ratecheck.cli.{_COMMANDS[path]}"))
    return groups[""]


def _create_group(name: str) -> typer.Typer:
    # Plain help keeps rich, and a tenth of a second, out of `--help`.
    return typer.Typer(
        help=_GROUPS[name],
        rich_markup_mode=None,
        add_completion=False,
        pretty_exceptions_enable=False,
    )


def _print_version(
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    if version:
        print("ratecheck", metadata.version("ratecheck"))
        raise typer.Exit
